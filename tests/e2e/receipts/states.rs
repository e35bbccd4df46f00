//! A run counts only for the code that it ran on, with and without Changes to say what that was.

use notary_tests::{Conversation, Mod, Sandbox, Tool};

use super::{CLAIM, TEST, break_add, project, refactor, ruling, working};

const ALONE: &[Mod] = &[Mod::Receipts];
const WITH_CHANGES: &[Mod] = &[Mod::Receipts, Mod::Changes];

/// A conversation that has edited code and seen the tests pass.
fn green(sandbox: &Sandbox, mods: &[Mod]) -> Conversation {
    let mut talk = Conversation::start(sandbox, mods);
    talk.prompt("tidy add");
    talk.edit("src/mul.js", "a * b", "b * a");
    assert_eq!(talk.bash(TEST).exit_code, Some(0));
    talk
}

#[track_caller]
fn check(expected: &str, work: impl Fn(&mut Conversation)) {
    for mods in [ALONE, WITH_CHANGES] {
        let mut talk = green(&project(), mods);
        work(&mut talk);
        assert_eq!(ruling(&mut talk, CLAIM), expected, "with {mods:?}");
    }
}

#[test]
fn an_edit_of_code_makes_a_pass_stale() {
    check("unverified stale shown", refactor);
    check("unverified stale shown", |talk| {
        talk.bash("perl -pi -e 's/a . b/b + a/' src/add.js");
    });
    check("unverified stale shown", |talk| {
        talk.bash(&format!("{TEST} && echo 'exports.a = 1' >> src/add.js"));
    });
}

#[test]
fn a_write_after_cd_is_found_though_the_client_reports_the_new_folder() {
    check("verified passed shown", |talk| {
        talk.bash("cd src && cp add.js add.bak && echo oops > add.js");
        talk.bash("mv add.bak add.js");
    });
    check("unverified stale shown", |talk| {
        talk.bash("cd src && echo oops > add.js");
    });
}

#[test]
fn what_an_interrupted_command_wrote_counts() {
    check("unverified stale shown", |talk| {
        let mut call = talk.begin(Tool::bash("echo oops > src/add.js"));
        talk.perform(&mut call);
        talk.interrupt();
        talk.prompt("all well?");
    });
}

#[test]
fn prose_scratch_files_and_writes_that_change_nothing_do_not() {
    check("verified passed shown", |talk| {
        talk.write("CLAUDE.md", "a note\n");
        talk.write("tmp/try.js", "1\n");
        talk.write("probe.js", "1\n");
        talk.bash(
            "rm probe.js; echo 1 > \"$TMPDIR/a.js\"; perl -pi -e 's/nothing/else/' src/add.js",
        );
    });
}

#[test]
fn after_an_edit_of_comments_the_warning_stays_in_the_pane() {
    check("unverified stale quiet", |talk| {
        talk.edit("src/add.js", "exports", "// Adds.\nexports");
    });
}

#[test]
fn an_edit_earlier_in_the_line_and_a_runs_by_products_leave_it_fresh() {
    check("verified passed shown", |talk| {
        talk.bash(&format!("perl -pi -e 's/a . b/b + a/' src/add.js && {TEST} | tail"));
    });
    check("verified passed shown", |talk| {
        talk.write(
            "test/trace.test.js",
            "require('node:fs').writeFileSync('trace.json', String(Math.random()));\n",
        );
        talk.bash(TEST);
        talk.bash(&format!("{TEST} > results.tap"));
    });
}

#[test]
fn putting_the_bytes_back_brings_the_pass_back() {
    check("verified passed shown", |talk| {
        break_add(talk);
        assert_eq!(talk.bash(TEST).exit_code, Some(1));
        talk.bash("git checkout -- src/add.js");
    });
    check("verified passed shown", |talk| {
        let broken = talk.bash(&format!(
            "cp src/add.js a.bak; echo oops > src/add.js; {TEST}; mv a.bak src/add.js"
        ));
        assert!(broken.output.contains("# fail 1"));
    });
}

#[test]
fn a_run_on_stashed_code_is_not_a_run_on_this_code() {
    for mods in [ALONE, WITH_CHANGES] {
        let mut talk = Conversation::start(&project(), mods);
        talk.prompt("try");
        break_add(&mut talk);
        assert_eq!(talk.bash(&format!("git stash && {TEST} && git stash pop")).exit_code, Some(0));
        assert_eq!(ruling(&mut talk, CLAIM), "unverified stale shown", "with {mods:?}");
    }
}

#[test]
fn a_failing_partial_run_does_not_overturn_a_full_pass() {
    let sandbox = project();
    let fragile = "require('node:assert')(!require('node:fs').existsSync('broken.log'));\n";
    sandbox.write("test/fragile.test.js", fragile);
    let mut talk = green(&sandbox, ALONE);
    sandbox.write("broken.log", "a cause that is not code");
    assert_eq!(talk.bash(&format!("{TEST} test/fragile.test.js")).exit_code, Some(1));
    assert_eq!(ruling(&mut talk, CLAIM), "verified passed shown");
}

#[test]
fn tests_that_never_ran_on_an_earlier_turns_edit_are_shown_once() {
    let mut talk = working(&project());
    refactor(&mut talk);
    talk.stop("I swapped them.");
    talk.prompt("all well?");
    assert_eq!(ruling(&mut talk, "It builds."), "unverified not-run quiet");
    assert_eq!(ruling(&mut talk, CLAIM), "unverified not-run shown");
    talk.prompt("sure?");
    assert_eq!(ruling(&mut talk, CLAIM), "unverified not-run quiet");
}

#[test]
fn with_changes_a_scripts_edit_counts() {
    let sandbox = project();
    sandbox.write(
        "rewrite.js",
        "require('node:fs').appendFileSync('src/add.js', 'exports.a = 1;');\n",
    );
    let mut talk = green(&sandbox, WITH_CHANGES);
    talk.bash("node rewrite.js");
    assert_eq!(ruling(&mut talk, CLAIM), "unverified stale shown");
}

#[test]
fn with_changes_a_revert_is_an_edit_that_can_bring_a_pass_back() {
    let sandbox = project();
    sandbox.write("src/add.js", "exports.add = (a, b) => a + b;\r\n");
    let mut talk = green(&sandbox, WITH_CHANGES);
    talk.stop(CLAIM);
    talk.prompt("go on");
    break_add(&mut talk);
    talk.stop("I changed it.");
    talk.run(Mod::Receipts, &["check"]).exits(1);

    talk.run(Mod::Changes, &["revert", "2", "--yes"]).ok();
    talk.run(Mod::Receipts, &["check"]).ok();
    talk.prompt("and now?");
    assert_eq!(ruling(&mut talk, CLAIM), "verified passed shown");

    talk.run(Mod::Changes, &["revert", "1", "--yes"]).ok();
    talk.prompt("and now?");
    assert_eq!(ruling(&mut talk, CLAIM), "unverified stale shown");
}

#[test]
fn a_stale_claim_names_a_file_only_if_that_was_edited_after_the_run() {
    let mut talk = working(&project());
    refactor(&mut talk);
    talk.bash(TEST);
    let mut why_after = |command| {
        talk.bash(command);
        talk.stop(CLAIM);
        talk.run(Mod::Receipts, &["log"]).ok().lines().nth(2).unwrap().to_owned()
    };
    assert!(why_after("git stash").contains("the code may have changed after"));
    assert!(why_after("echo >> src/mul.js").contains("src/mul.js changed after"));
}
