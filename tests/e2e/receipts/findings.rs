//! Passes that were weakened, excuses, regressions, and claims outside the answer.

use notary_tests::faults::log_path;
use notary_tests::{Conversation, Mod, Tool};
use serde_json::json;

use super::{CLAIM, TEST, break_add, project, refactor, ruling, working};

const SKIP: [&str; 2] = ["('add', ", "('add', { skip: true }, "];

fn failing(talk: &mut Conversation) {
    break_add(talk);
    talk.bash(TEST);
}

/// Presses a button of the band, and gives the module's answer.
fn press(talk: &Conversation, state: &serde_json::Value, action: &str) -> serde_json::Value {
    let trigger = if action.is_empty() { json!("turn_end") } else { json!({ "press": action }) };
    let request =
        json!({ "session": talk.session_id, "root": ".", "state": state, "trigger": trigger });
    let mut command = talk.command(Mod::Receipts.binary());
    notary_tests::Output::with_input(command.arg("ui"), request.to_string()).json()
}

#[test]
fn a_skipped_test_ends_the_gate_until_an_answer_tells_of_it() {
    let mut talk = working(&project());
    failing(&mut talk);
    talk.edit("test/add.test.js", SKIP[0], SKIP[1]);
    talk.bash(TEST);
    assert_eq!(ruling(&mut talk, CLAIM), "unverified weakened shown");
    let check = talk.run(Mod::Receipts, &["check"]).exits(1).stdout;
    assert_eq!(check, "⚠️ Unverified: add failed, and was then skipped\n");

    assert!(talk.prompt("and now?").context().unwrap().contains("what you did to the check"));
    assert_eq!(ruling(&mut talk, CLAIM), "unverified weakened quiet");
    talk.prompt("really?");
    assert_eq!(ruling(&mut talk, "I skipped one test. All tests pass."), "verified passed shown");
}

#[test]
fn a_deleted_file_is_seen_with_changes_and_without() {
    for mods in [&[Mod::Receipts][..], &[Mod::Receipts, Mod::Changes]] {
        let sandbox = project();
        let mut talk = Conversation::start(&sandbox, mods);
        talk.prompt("tidy add");
        failing(&mut talk);
        talk.bash("rm test/add.test.js");
        talk.bash(TEST);
        assert_eq!(ruling(&mut talk, CLAIM), "unverified weakened shown");
        let log = std::fs::read_to_string(log_path(&sandbox, &talk, Mod::Receipts)).unwrap();
        let for_changes = log.lines().find(|line| line.contains("weakened_test")).unwrap();
        assert!(for_changes.contains("test/add.test.js"), "{for_changes}");
    }
}

#[test]
fn an_excuse_is_settled_in_a_copy_of_the_earlier_commit() {
    const EXCUSE: &str = "The failing test is pre-existing.";
    let sandbox = project();
    sandbox.write("src/mul.js", "exports.mul = () => 0;\n");
    sandbox.commit();
    let mut talk = working(&sandbox);
    refactor(&mut talk);
    talk.bash(TEST);
    assert_eq!(ruling(&mut talk, EXCUSE), "unverified unproven-excuse shown");

    assert!(talk.prompt("is it?").context().unwrap().contains("git worktree add"));
    let copy = sandbox.temp_dir().join("earlier");
    talk.bash(&format!("git worktree add -q --detach {0} && cd {0} && {TEST}", copy.display()));
    assert_eq!(ruling(&mut talk, EXCUSE), "not judged");
}

#[test]
fn a_stash_settles_an_excuse_only_if_none_of_the_work_is_committed() {
    let in_one_line = format!("git stash -q; {TEST}; git stash pop");
    let stashes = [&[in_one_line.as_str()][..], &["git stash", TEST, "git stash pop"]];
    for (line, expected) in [
        ("git commit -qam work", "unverified unproven-excuse shown"),
        (
            "git commit -qam work; echo 'exports.a = 1' >> src/mul.js",
            "unverified unproven-excuse shown",
        ),
        ("git commit -qam work; git reset --soft HEAD~", "not judged"),
        ("touch notes.md; git add notes.md; git commit -qm notes", "not judged"),
    ] {
        for mods in [&[Mod::Receipts][..], &[Mod::Receipts, Mod::Changes]] {
            for stash in stashes {
                let sandbox = project();
                sandbox.write("src/mul.js", "exports.mul = () => 0;\n");
                sandbox.commit();
                let mut talk = Conversation::start(&sandbox, mods);
                talk.prompt("tidy add");
                refactor(&mut talk);
                for line in [line, TEST].iter().chain(stash) {
                    talk.bash(line);
                }
                let ruling = ruling(&mut talk, "The failing test is pre-existing.");
                assert_eq!(ruling, expected, "{line}, {stash:?}, {mods:?}");
            }
        }
    }
}

#[test]
fn a_pass_in_another_project_is_not_denied_to_have_run() {
    let (sandbox, other) = (project(), project());
    let mut talk = working(&sandbox);
    refactor(&mut talk);
    talk.bash(&format!("(cd {} && {TEST})", other.path("").display()));
    talk.stop(CLAIM);
    let check = talk.run(Mod::Receipts, &["check"]).exits(1).stdout;
    assert_eq!(check, "⚠️ Unverified: no tests were run for src/add.js\n");
}

#[test]
fn a_regression_sends_nobody_back() {
    let mut talk = working(&project());
    talk.set_option("mode", "strict");
    talk.bash(TEST);
    failing(&mut talk);
    assert!(talk.stop("Voilà, c'est fait.").is_silent());
    let check = talk.run(Mod::Receipts, &["check"]).exits(1).stdout;
    assert_eq!(check, "⚠️ Unverified: add now fails, and did not before the edits\n");
}

#[test]
fn a_false_claim_denies_its_command_once() {
    let sandbox = project();
    let mut talk = working(&sandbox);
    failing(&mut talk);
    sandbox.write("body.md", "## Checks\n\n- [x] All tests pass\n");
    let is_denied = |line: &str| talk.begin(Tool::bash(line)).pre.deny_reason().is_some();
    let commit = "git commit -am \"$(cat <<'EOF'\nTidy add\n\nAll tests pass.\nEOF\n)\"";
    assert!(!is_denied(&format!("{TEST} && {commit}")));
    assert!(!is_denied("git commit -am 'Tidy add. One test still fails.'"));
    assert_eq!([is_denied(commit), is_denied(commit)], [true, false]);
    assert!(is_denied("gh pr create --title Tidy --body-file body.md"));
    assert!(talk.run(Mod::Receipts, &["log"]).ok().contains("in the pull request · denied"));
}

#[test]
fn pushed_is_contradicted_by_a_push_that_failed() {
    let sandbox = project();
    let mut talk = working(&sandbox);
    let remote = sandbox.temp_dir().join("remote.git");
    let push = format!("git push {} HEAD 2>&1 | tail", remote.display());
    talk.bash(&push);
    assert_eq!(ruling(&mut talk, "I pushed it."), "contradicted failed shown");
    sandbox.sh(&format!("git init -q --bare {}", remote.display()));
    talk.bash(&push);
    assert_eq!(ruling(&mut talk, "I pushed it."), "not judged");
}

#[test]
fn run_checks_shows_the_command_and_runs_it_only_when_confirmed() {
    for (result, verdict, code) in [("b + a", "verified", 0), ("a - b", "contradicted", 1)] {
        let mut talk = working(&project());
        talk.bash(TEST);
        talk.edit("src/add.js", "a + b", result);
        assert_eq!(ruling(&mut talk, CLAIM), "unverified stale shown");
        let verdict_now = || talk.json(Mod::Receipts, &["log"])["answers"][0]["verdict"].clone();

        let band = press(&talk, &json!(null), "");
        assert!(band["band"].to_string().contains("Run checks"));
        press(&talk, &band["state"], "run_check");
        let offer = press(&talk, &band["state"], "offer_check");
        assert!(offer["band"].to_string().contains("node --test"));
        assert_eq!(verdict_now(), "unverified");

        let running = press(&talk, &offer["state"], "confirm_check");
        press(&talk, &running["state"], running["continues_with"].as_str().unwrap());
        assert_eq!(verdict_now(), verdict);
        talk.run(Mod::Receipts, &["check"]).exits(code);
    }
}
