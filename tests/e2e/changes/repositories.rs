//! How the hooks use git. The core's own tests put each question to every kind of repository.

use notary_tests::{Conversation, Mod, Sandbox};

use super::{begin, changes, files, next_turn, tree, turn, unseen};

/// No reading of this command tells what it writes.
const REWRITE: &str = "sh -c 'for f in */t; do echo x >> $f; done'";

/// `main` and `side` differ in `a`, and a folder that looks like build output has a tracked file.
fn project(init: &str) -> Sandbox {
    let sandbox = Sandbox::without_git();
    sandbox.sh(&format!(
        "git init -q -b main {init}; mkdir target; echo t > target/t; echo a > a; git add .
         git commit -qm 1; git checkout -qb side; echo s > a; git commit -qam 2; git checkout -q main"
    ));
    sandbox
}

#[test]
fn a_sha256_repository_has_its_tracked_files_its_checkouts_and_its_patches() {
    let sandbox = project("--object-format=sha256");
    sandbox.write("binary", b"\0old");
    let mut talk = begin(&sandbox);
    talk.bash(&format!("{REWRITE}; printf '\\0new' > binary"));
    assert_eq!(files(&talk, 1), ["modified binary", "modified target/t"]);
    next_turn(&mut talk);
    talk.bash("git checkout -q side");
    assert_eq!(turn(&talk, 2)["steps"][0]["moved_head"], true);

    sandbox.write("../patch", changes(&talk, "diff 1").ok());
    sandbox.sh("git apply -R ../patch");
    assert_eq!(sandbox.read_bytes("binary"), b"\0old");
}

#[test]
fn while_git_fails_a_step_says_what_may_be_missing_and_then_it_is_covered() {
    let sandbox = project("");
    sandbox.write("build/t", "");
    sandbox.sh("cp .git/config ../config; git config core.repositoryformatversion 99");
    let mut talk = begin(&sandbox);
    talk.bash(REWRITE);
    assert_eq!(files(&talk, 1), ["modified build/t"]);
    let said = unseen(&talk, 1);
    assert!(
        said.contains("tracked files in target may be missing") && said.contains("99"),
        "{said}"
    );

    sandbox.sh("cp ../config .git/config");
    next_turn(&mut talk);
    talk.bash(REWRITE);
    assert_eq!(files(&talk, 2), ["modified build/t", "modified target/t"]);
    assert_eq!(unseen(&talk, 2), "");
}

#[test]
fn an_inherited_variable_does_not_lead_to_another_repository() {
    let sandbox = project("");
    sandbox.sh("git init -q ../other");
    sandbox.set_env("GIT_DIR", sandbox.path("../other/.git"));
    sandbox.set_env("GIT_INDEX_FILE", sandbox.path("../other/.git/index"));
    let mut talk = begin(&sandbox);
    talk.bash(REWRITE);
    assert_eq!(files(&talk, 1), ["modified target/t"]);
    sandbox.run(Mod::ScopeCop, &["check", "target"]).ok();
}

#[test]
fn no_hook_runs_a_filter_or_a_monitor_or_writes_to_the_repository() {
    let sandbox = project("");
    sandbox.sh(
        "echo '* filter=mark' > .git/info/attributes
         git config filter.mark.clean 'touch ../mark; cat'; git config core.fsmonitor 'touch ../mark; :'",
    );
    let before = tree(&sandbox.path(".git"));
    let mut talk = Conversation::start(&sandbox, &[Mod::Changes, Mod::Receipts, Mod::ScopeCop]);
    talk.run(Mod::ScopeCop, &["set", "src"]).ok();
    talk.prompt("one");
    talk.bash(&format!("{REWRITE}; touch a; mkdir dist; touch dist/b"));
    talk.stop("All tests pass.");
    assert!(!sandbox.exists("../mark") && tree(&sandbox.path(".git")) == before);

    sandbox.run(Mod::ScopeCop, &["check", "target", "dist"]).ok();
    assert!(sandbox.exists("../mark") && tree(&sandbox.path(".git")) == before);
}

#[test]
fn git_is_started_only_after_the_repository_has_changed() {
    let sandbox = project("");
    let (real_git, path) = (sandbox.sh("command -v git"), sandbox.sh("echo $PATH"));
    let script = format!("#!/bin/sh\necho \"$*\" >> ~/asked\nexec '{}' \"$@\"\n", real_git.trim());
    sandbox.write("../bin/git", script);
    sandbox.sh("chmod +x ../bin/git");
    sandbox.set_env("PATH", format!("{}:{}", sandbox.path("../bin").display(), path.trim()));
    let mut talk = Conversation::start(&sandbox, &[Mod::Changes, Mod::Receipts, Mod::ScopeCop]);
    talk.prompt("one");
    talk.bash(REWRITE);
    sandbox.sh("rm ~/asked; touch ~/asked");
    talk.bash(REWRITE);
    assert_eq!(sandbox.sh("cat ~/asked"), "");
}

#[test]
fn without_the_git_program_a_command_says_what_to_install() {
    let sandbox = project("");
    sandbox.set_env("PATH", sandbox.path("../nothing"));
    let said = sandbox.run(Mod::ScopeCop, &["check", "src"]).exits(2).stderr;
    assert!(said.contains("git could not be started") && said.contains("Install git"), "{said}");
}
