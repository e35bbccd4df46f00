//! The way back to green, with Receipts.

use notary_tests::{Conversation, Mod, Sandbox};

use super::{changes, start, turn};

const TEST: &str = "require('node:test').test('adds', () => require('node:assert').equal(require('./add')(2, 3), 5));\n";

/// The tests pass in the middle of turn 1, and fail in turn 2.
pub fn broken_since_green() -> (Sandbox, Conversation) {
    let sandbox = Sandbox::new();
    sandbox.write("add.js", "module.exports = (a, b) => a - b;\n\n// two\n\n// three\n");
    sandbox.write("add.test.js", TEST);
    let mut talk = Conversation::start(&sandbox, &[Mod::Changes, Mod::Receipts]);
    talk.prompt("fix it");
    assert!(changes(&talk, "diff --since-green").exits(1).stderr.contains("no passing test run"));
    talk.bash("sed -i 's/a - b/a + b/' add.js && node --test");
    talk.write("extra.js", "// later\n");
    talk.stop("It adds.");
    talk.prompt("improve it");
    talk.edit("add.js", "a + b", "a * b");
    talk.bash("node --test");
    talk.stop("It multiplies.");
    (sandbox, talk)
}

#[test]
fn all_since_the_last_passing_run_goes_back_and_receipts_sees_it() {
    let (sandbox, mut talk) = broken_since_green();
    assert_eq!(
        [&turn(&talk, 1)["steps"][0]["tests"], &turn(&talk, 2)["steps"][1]["tests"]],
        ["passed", "failed"]
    );
    let diff = changes(&talk, "diff --since-green").ok();
    assert!(
        diff.contains("+// later") && diff.contains("a * b") && !diff.contains("a - b"),
        "{diff}"
    );

    sandbox.write("extra.js", "the user's");
    super::assert_refused(&talk, "revert --to-green", "edited-since");
    sandbox.write("extra.js", "// later\n");
    changes(&talk, "revert --to-green --yes").ok();
    assert!(sandbox.read("add.js").contains("a + b") && !sandbox.exists("extra.js"));
    assert_eq!(changes(&talk, "diff --since-green").ok(), "");

    talk.prompt("and now?");
    talk.stop("All tests pass.");
    assert_eq!(talk.json(Mod::Receipts, &["log"])["answers"][0]["verdict"], "verified");
}

#[test]
fn the_users_edit_in_between_is_not_in_the_diff() {
    let (sandbox, mut talk) = broken_since_green();
    sandbox.write("add.js", sandbox.read("add.js").replace("two", "the user's"));
    talk.edit("add.js", "three", "claude's");
    assert!(!changes(&talk, "diff --since-green").ok().contains("+// the user's"));
    changes(&talk, "revert --to-green --merge --yes").ok();
    assert_eq!(changes(&talk, "diff --since-green").ok(), "");
}

#[test]
fn a_file_that_the_user_restored_since_is_not_removed_again() {
    let sandbox = Sandbox::new();
    sandbox.write("add.js", "module.exports = (a, b) => a + b;\n");
    sandbox.write("add.test.js", TEST);
    sandbox.write("notes.md", "mine\n");
    let mut talk = Conversation::start(&sandbox, &[Mod::Changes, Mod::Receipts]);
    talk.prompt("tidy up");
    talk.bash("rm notes.md");
    talk.bash("node --test");
    talk.stop("Done.");
    changes(&talk, "restore notes.md --yes").ok();
    assert!(changes(&talk, "revert --to-green --yes").exits(1).stdout.contains("last copy"));
    assert_eq!(sandbox.read("notes.md"), "mine\n");
}

#[test]
fn without_receipts_both_say_so() {
    let (_sandbox, talk) = start(&[]);
    for command in ["diff --since-green", "revert --to-green --yes"] {
        assert!(changes(&talk, command).exits(1).stderr.contains("Install the receipts mod"));
    }
}
