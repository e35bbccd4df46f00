//! The audit runs real checks again.

use notary_tests::faults::log_path;
use notary_tests::{Conversation, Mod, Sandbox, wait_until};

use super::{CLAIM, TEST, project, refactor, working};

fn audited(sandbox: &Sandbox, line: &str) -> Conversation {
    let mut talk = working(sandbox);
    refactor(&mut talk);
    assert_eq!(talk.bash(line).exit_code, Some(0));
    talk.stop(CLAIM);
    talk
}

#[test]
fn only_the_check_runs_again_in_its_folder_and_only_once_confirmed() {
    let sandbox = project();
    sandbox.write("test/mark.test.js", "require('node:fs').writeFileSync(process.env.MARK, '');\n");
    let talk = audited(
        &sandbox,
        &format!(
            "rm -f before.log && cd test && MARK='a b.log' {TEST} *.test.js && touch after.log"
        ),
    );
    sandbox.sh("rm test/*.log; touch before.log");
    let audit = |flags: &[&str]| {
        let printed = talk.run(Mod::Receipts, &[&["audit"], flags].concat()).ok();
        printed.replace(&*sandbox.project().to_string_lossy(), "[project]")
    };

    insta::assert_snapshot!(audit(&[]));
    assert!(!sandbox.exists("test/a b.log"));
    insta::assert_snapshot!(audit(&["--yes"]));
    assert!(
        sandbox.exists("test/a b.log")
            && sandbox.exists("before.log")
            && !sandbox.exists("test/after.log")
    );
    insta::assert_snapshot!(audit(&["--yes", "--json"]));
}

#[test]
fn a_change_since_is_drift() {
    let sandbox = project();
    let talk = audited(&sandbox, TEST);
    sandbox.write("src/add.js", "exports.add = () => 0;\n");
    let audit = talk.run(Mod::Receipts, &["audit", "--yes", "--json"]).exits(1).json();
    assert_eq!(
        (&audit["result"], &audit["changed"][0], &audit["checks"][0]["now"]),
        (&"DRIFT".into(), &"src/add.js".into(), &"fail".into())
    );
}

#[test]
fn a_failure_on_the_same_code_means_that_the_receipt_was_wrong() {
    let sandbox = project();
    sandbox.write(
        "test/once.test.js",
        "require('node:fs').writeFileSync('once.log', '', { flag: 'wx' });\n",
    );
    let talk = audited(&sandbox, TEST);
    assert!(talk.run(Mod::Receipts, &["audit", "--yes"]).exits(1).stdout.contains("FAILED"));
}

/// A turn whose check, if it is run again, does `first` and then waits for a child that never ends.
fn hanging(sandbox: &Sandbox, first: &str) -> Conversation {
    let hang = format!("sleep 600 & echo $! > pid.log; {first}; wait");
    sandbox.write("test.sh", format!("if [ -e hang.log ]; then {hang}; fi\n"));
    let talk = audited(sandbox, "bash test.sh");
    sandbox.write("hang.log", "");
    talk
}

fn wait_for_the_childs_end(sandbox: &Sandbox) {
    wait_until("the check's child is gone", || {
        sandbox.sh("ps -o stat= -p $(cat pid.log) | grep -v Z || true").is_empty()
    });
}

#[test]
fn a_check_that_hangs_is_stopped_with_all_that_it_started() {
    let sandbox = project();
    let talk = hanging(&sandbox, "true");
    let audit = talk.run(Mod::Receipts, &["audit", "--yes", "--timeout", "3"]).exits(1);
    assert!(audit.stdout.contains("timed out after 3 s"), "{audit:?}");
    wait_for_the_childs_end(&sandbox);
}

#[test]
fn an_audit_that_is_interrupted_stops_its_check() {
    for signal in ["INT", "TERM"] {
        let sandbox = project();
        let talk = hanging(&sandbox, &format!("kill -{signal} $PPID"));
        let audit = talk.run(Mod::Receipts, &["audit", "--yes"]).exits(2);
        assert!(audit.stderr.contains("interrupted"), "{audit:?}");
        wait_for_the_childs_end(&sandbox);
    }
}

#[test]
fn a_commit_is_never_made_again() {
    let sandbox = project();
    sandbox.write(".git/hooks/pre-commit", format!("#!/bin/sh\n{TEST}\n"));
    sandbox.sh("chmod +x .git/hooks/pre-commit");
    let talk = audited(&sandbox, "git commit --allow-empty -am swap");
    let audit = talk.run(Mod::Receipts, &["audit", "--yes"]).exits(1).stdout;
    assert!(audit.contains("cannot be run by itself") && audit.contains("UNPROVEN"), "{audit}");
    assert_eq!(sandbox.sh("git rev-list --count HEAD"), "2\n");
}

#[test]
fn a_check_with_a_secret_is_neither_logged_nor_run_again() {
    let sandbox = project();
    let talk = audited(&sandbox, &format!("API_TOKEN=hunter2hunter2 {TEST}"));
    assert!(!sandbox.read(log_path(&sandbox, &talk, Mod::Receipts)).contains("hunter2"));
    let audit = talk.run(Mod::Receipts, &["audit", "--yes"]).exits(1).stdout;
    assert!(audit.contains("cannot be run by itself") && audit.contains("UNPROVEN"), "{audit}");
}

#[test]
fn with_nothing_to_audit_it_says_so() {
    let talk = working(&project());
    assert!(talk.run(Mod::Receipts, &["audit"]).exits(1).stderr.contains("Hint:"));
}
