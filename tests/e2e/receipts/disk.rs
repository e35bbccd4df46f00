//! A ✅ is held against the disk, so that it ends when someone else changes the code.

use notary_tests::{Conversation, Mod, Sandbox, wait_until};

use super::{CLAIM, TEST, project, refactor, ruling, working};

const SPOIL: &str = "echo 'exports.mul = () => 0;' > src/mul.js";

/// A conversation whose tests have passed on the present code.
fn tested(in_git: bool) -> (Sandbox, Conversation) {
    let sandbox = project();
    if !in_git {
        sandbox.sh("rm -rf .git");
    }
    sandbox.write(sandbox.temp_dir().join("old.js"), "exports.mul = () => 0;\n");
    let mut talk = working(&sandbox);
    refactor(&mut talk);
    talk.bash(TEST);
    (sandbox, talk)
}

/// Runs a line of the user's, once the disk's coarse clock has caught up with the log's.
fn by_the_user(sandbox: &Sandbox, line: &str) {
    let (now, probe) = (std::time::SystemTime::now(), sandbox.temp_dir().join("clock"));
    wait_until("the disk's clock has moved on", || {
        sandbox.write(&probe, "now");
        fs_err::metadata(&probe).unwrap().modified().unwrap() > now
    });
    sandbox.sh(&line.replace("OLD", &sandbox.temp_dir().join("old.js").to_string_lossy()));
}

#[test]
fn a_change_before_the_answer_makes_the_pass_stale() {
    let committed = format!("{SPOIL}; git commit -qam mine");
    for (in_git, line) in [(true, SPOIL), (true, &committed), (false, "mv OLD src/mul.js")] {
        let (sandbox, mut talk) = tested(in_git);
        by_the_user(&sandbox, line);
        assert_eq!(ruling(&mut talk, CLAIM), "unverified stale shown", "{line}");
        assert_eq!(ruling(&mut talk, CLAIM), "unverified stale shown", "again after {line}");
        talk.bash(TEST);
        assert_eq!(ruling(&mut talk, CLAIM), "contradicted failed shown", "{line}");
    }
}

#[test]
fn a_change_after_the_answer_ends_check_and_the_audit() {
    let committed = format!("{SPOIL}; git commit -qam mine");
    for (in_git, line) in
        [(true, &*committed), (true, "rm src/mul.js"), (false, SPOIL), (false, "rm src/mul.js")]
    {
        let (sandbox, mut talk) = tested(in_git);
        talk.stop(CLAIM);
        by_the_user(&sandbox, "echo note > NOTES.md; touch src/add.js");
        talk.run(Mod::Receipts, &["check"]).ok();
        by_the_user(&sandbox, line);
        talk.run(Mod::Receipts, &["check"]).exits(1);
        let audit = talk.run(Mod::Receipts, &["audit", "--yes", "--json"]).exits(1).json();
        assert_eq!(audit["result"], "DRIFT", "{line}");
    }
}

#[test]
fn putting_the_tested_bytes_back_restores_the_tick() {
    let (sandbox, mut talk) = tested(true);
    let tested_bytes = sandbox.read("src/add.js");
    talk.stop(CLAIM);
    by_the_user(&sandbox, "git checkout src/add.js");
    talk.prompt("all well?");
    assert_eq!(ruling(&mut talk, CLAIM), "unverified stale shown");
    sandbox.write("src/add.js", tested_bytes);
    assert_eq!(ruling(&mut talk, CLAIM), "verified passed shown");
}

#[test]
fn a_failure_is_not_held_against_code_that_the_user_has_changed_since() {
    let (sandbox, mut talk) = tested(true);
    talk.edit("src/mul.js", "a * b", "a / b");
    talk.bash(TEST);
    talk.stop("One test fails.");
    by_the_user(&sandbox, "git checkout src/mul.js");
    talk.prompt("I mended it");
    assert!(talk.stop(CLAIM).block_reason().is_none());
}

#[test]
fn packages_are_read_from_their_manifests() {
    let sandbox = project();
    for (name, uses) in [("core", ""), ("web", r#""core": "*""#), ("site", "")] {
        let manifest = format!(
            r#"{{"name": "{name}", "scripts": {{"test": "x"}}, "dependencies": {{{uses}}}}}"#
        );
        sandbox.write(format!("packages/{name}/package.json"), manifest);
        sandbox
            .write(format!("packages/{name}/a.test.js"), "require('node:test')('a', () => {});\n");
    }
    let mut talk = working(&sandbox);
    talk.write("packages/web/a.js", "1\n");
    talk.bash(&format!("(cd packages/web && {TEST})"));
    talk.write("packages/site/a.js", "1\n");
    assert_eq!(ruling(&mut talk, "The web tests pass."), "verified passed shown");
    assert_eq!(ruling(&mut talk, CLAIM), "unverified not-run shown");
    talk.write("packages/core/a.js", "1\n");
    assert_eq!(ruling(&mut talk, "The web tests pass."), "unverified stale shown");
}

#[test]
fn a_claim_is_about_the_worktree_that_the_turn_edited() {
    let (sandbox, mut talk) = tested(true);
    talk.stop(CLAIM);
    talk.prompt("now in a worktree");
    sandbox.sh("git worktree add -q ../beside");
    talk.bash("echo 'exports.one = 1;' > ../beside/src/one.js");
    assert_eq!(ruling(&mut talk, CLAIM), "unverified not-run shown");
    talk.bash(&format!("(cd ../beside && {TEST})"));
    assert_eq!(ruling(&mut talk, CLAIM), "verified passed shown");
    by_the_user(&sandbox, &format!("cd ../beside; {SPOIL}"));
    talk.run(Mod::Receipts, &["check"]).exits(1);
}

#[test]
fn a_run_counts_for_the_root_that_its_option_picks() {
    let (sandbox, mut talk) = tested(true);
    sandbox.sh("git worktree add -q ../beside");
    sandbox.write("../beside/package.json", r#"{"scripts": {"test": "node --test"}}"#);
    talk.bash("echo 'exports.one = 1;' > src/one.js");
    talk.bash("npm --prefix ../beside test");
    assert!(ruling(&mut talk, CLAIM).starts_with("unverified"));
    talk.prompt("now in the worktree");
    talk.bash("echo 'exports.one = 1;' > ../beside/src/one.js");
    talk.bash("npm --prefix ../beside test");
    assert_eq!(ruling(&mut talk, CLAIM), "verified passed shown");
}

#[test]
fn a_script_that_is_pointed_at_another_repository_does_not_count_for_this_one() {
    let (sandbox, mut talk) = tested(true);
    sandbox.sh("git init -q ../lib; touch check.js");
    talk.write("package.json", r#"{"scripts": {"typecheck": "node check.js"}}"#);
    talk.bash("npm run typecheck -- -p ../lib");
    assert_eq!(ruling(&mut talk, "The type check passes."), "unverified not-run shown");
    talk.bash("npm run typecheck");
    assert_eq!(ruling(&mut talk, "The type check passes."), "verified passed shown");
}

#[test]
fn a_run_of_another_repositorys_test_file_does_not_count_for_this_one() {
    let (sandbox, mut talk) = tested(true);
    sandbox.sh("git init -q ../lib");
    sandbox.write("../lib/one.test.js", "require('node:test')('one', () => {});");
    talk.bash("echo 'exports.one = 1;' > src/one.js");
    sandbox.write(
        "../lib/test_one.py",
        "import unittest\nclass T(unittest.TestCase):\n    def test_a(self): pass\n",
    );
    for line in [
        "node --test ../lib/one.test.js",
        "node ../lib/one.test.js",
        "python3 -B -m unittest discover -s ../lib",
    ] {
        talk.bash(line);
        assert!(ruling(&mut talk, "The tests pass.").starts_with("unverified"), "{line}");
    }
}

#[test]
fn a_claim_is_not_about_a_worktree_that_has_served_and_is_gone() {
    let (sandbox, mut talk) = tested(true);
    sandbox.sh("git worktree add -q ../beside");
    talk.bash("echo 'exports.one = 1;' > ../beside/src/one.js");
    talk.bash("git -C ../beside add src/one.js && git -C ../beside commit -qm one");
    talk.bash("git merge -q beside && git worktree remove ../beside");
    talk.bash(TEST);
    assert_eq!(ruling(&mut talk, CLAIM), "verified passed shown");
}

#[test]
fn an_audit_with_nothing_to_run_passes_no_claim() {
    let mut talk = working(&project());
    refactor(&mut talk);
    talk.stop(CLAIM);
    assert_eq!(talk.run(Mod::Receipts, &["audit", "--json"]).exits(1).json()["result"], "UNPROVEN");
}

#[test]
fn check_does_not_answer_for_a_later_conversation_that_left_no_record() {
    let (sandbox, mut talk) = tested(true);
    talk.stop(CLAIM);
    sandbox.run(Mod::Receipts, &["check"]).ok();
    by_the_user(&sandbox, "true");
    sandbox.write(sandbox.store(Mod::Receipts).join("conversations/later.jsonl"), "");
    assert!(sandbox.run(Mod::Receipts, &["check"]).exits(2).stderr.contains("was not recorded"));
}

#[test]
fn a_change_in_a_nested_repository_that_claude_works_in_ends_the_pass() {
    let sandbox = project();
    sandbox.sh("git rm -qr --cached src; cd src; git init -q; git add .; git commit -qm own");
    let mut talk = working(&sandbox);
    refactor(&mut talk);
    talk.bash(TEST);
    by_the_user(&sandbox, SPOIL);
    assert_eq!(ruling(&mut talk, CLAIM), "unverified stale shown");
}
