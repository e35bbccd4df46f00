//! What the commands print. Scripts rely on the JSON: keys may be added, and none may change.

use insta::assert_snapshot;
use notary_tests::Mod::ScopeCop;
use notary_tests::{Conversation, Sandbox, Tool};

use super::{ALONE, WITH_CHANGES, band, project, scoped, scripted};

const COMMANDS: &[&[&str]] = &[
    &["status"],
    &["explain", "test/auth/a.js"],
    &["explain", "src/app.js"],
    &["check"],
    &["config"],
    &["allow", "lib/b.js"],
    &["add", "docs/"],
    &["set", "src", "!*.snap"],
    &["clear"],
    &["status"],
];

fn eventful(sandbox: &Sandbox) -> Conversation {
    let mut talk = scoped(sandbox, ALONE, "flag");
    talk.bash("echo new > src/app.js");
    talk.stop("Done.");
    talk.set_option("mode", "block");
    talk.prompt("update config.ini");
    talk.write("config.ini", "new");
    talk.write("lib/a.js", "new");
    talk.stop("May I change lib/a.js?");
    talk
}

fn transcript(print: impl Fn(&Conversation, &[&str]) -> String) -> String {
    let sandbox = project();
    let talk = eventful(&sandbox);
    let entry =
        |command: &&[&str]| format!("$ scope-cop {}\n{}", command.join(" "), print(&talk, command));
    COMMANDS.iter().map(entry).collect::<Vec<_>>().join("\n")
}

#[test]
fn json() {
    assert_snapshot!(transcript(|talk, command| format!("{:#}\n", talk.json(ScopeCop, command))));
}

#[test]
fn json_of_doctor_and_of_one_option() {
    let sandbox = project();
    let talk = scoped(&sandbox, ALONE, "flag");
    let commands =
        [&["doctor"][..], &["config", "mode"], &["config", "alwaysAllow", "[x"], &["doctor"]];
    let printed = commands.map(|command| format!("{:#}", talk.json(ScopeCop, command))).join("\n");
    let printed = printed.replace(sandbox.root().to_str().unwrap(), "[sandbox]");
    assert_snapshot!(printed.replace(env!("CARGO_PKG_VERSION"), "[version]"));
}

#[test]
fn json_of_what_changes_saw() {
    let sandbox = project();
    sandbox.sh(
        "git checkout -qb other; touch lib/c.js; git add .; git commit -qm c; git checkout -q main",
    );
    let mut talk = scoped(&sandbox, WITH_CHANGES, "flag");
    talk.bash("git checkout -q other");
    talk.write("config.ini", "new");
    let mut slow = talk.begin(Tool::bash(&scripted("lib/a.js")));
    talk.perform(&mut slow);
    slow.duration = std::time::Duration::from_secs(30);
    talk.finish(slow);
    assert_snapshot!(format!("{:#}", talk.json(ScopeCop, &["status"])));
}

#[test]
fn text() {
    assert_snapshot!(transcript(|talk, command| talk.run(ScopeCop, command).stdout));
}

#[test]
fn escape_sequences_in_names_and_commands_stay_text() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "flag");
    let name = "a\x1b[2J\u{9b}\u{202e}\n.js";
    let told = talk.bash(&format!("echo \x1b > '{name}'")).post.unwrap();
    talk.stop("Done.");
    for shown in [
        told.system_message().unwrap(),
        band(&sandbox, &talk),
        talk.run(ScopeCop, &["status"]).stdout,
        talk.run(ScopeCop, &["explain", name]).stdout,
        talk.run(ScopeCop, &["check"]).stdout,
        talk.run(ScopeCop, &["set", "a\x1b[2J\u{9b}"]).stderr,
    ] {
        assert!(
            shown.contains(r"a\u{1b}[2J") && !shown.contains(['\x1b', '\u{9b}', '\u{202e}']),
            "{shown:?}"
        );
    }
}

#[test]
fn the_band_puts_first_what_a_narrow_screen_must_not_cut() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "flag");
    for number in 0..2 {
        talk.write(&format!("packages/web/components/forms/field-{number}.tsx"), "new");
    }
    assert_eq!(
        band(&sandbox, &talk),
        "Outside the scope: field-0.tsx, field-1.tsx in packages/web/components/forms/"
    );
    talk.stop("May I change config.ini?");
    assert_eq!(band(&sandbox, &talk), "Claude asks for config.ini · 2 flagged");
}
