//! The `--json` outputs that no test of a feature has a snapshot of.

use notary_tests::Mod;

use super::{CLAIM, TEST, project, refactor, working};

#[test]
fn each_keeps_its_keys() {
    let sandbox = project();
    let mut talk = working(&sandbox);
    let before = talk.json(Mod::Receipts, &["check"]);
    refactor(&mut talk);
    talk.bash(TEST);
    talk.stop(CLAIM);

    let commands: [&[&str]; 9] = [
        &["log"],
        &["print", "--share"],
        &["audit"],
        &["explain", "Done, but one test still fails."],
        &["explain", "--command", "npm test 'unclosed"],
        &["config"],
        &["config", "mode", "strict"],
        &["doctor"],
        &["reset"],
    ];
    let printed = commands.map(|words| {
        format!("$ receipts {} --json\n{:#}", words.join(" "), talk.json(Mod::Receipts, words))
    });
    let page = format!("$ receipts check --json\n{before:#}\n\n{}", printed.join("\n\n"));
    insta::assert_snapshot!(
        page.replace(&talk.session_id, "[session]")
            .replace(&*sandbox.root().to_string_lossy(), "[sandbox]")
            .replace(notary_core::VERSION, "[version]")
    );
}
