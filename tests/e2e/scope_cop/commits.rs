//! Commits that take in files from outside the scope.

use notary_tests::Conversation;
use notary_tests::Mod::ScopeCop;

use super::{ALONE, WITH_CHANGES, outside, project, scoped, status};

#[test]
fn someone_elses_file_is_flagged_once_and_the_commit_goes_through() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "block");
    sandbox.write("essays/draft.md", "half a thought\n");
    talk.write("src/auth/login.js", "new\n");
    let told = talk.bash("cd src && git add -A .. && git commit -qm login").post.unwrap();
    assert_eq!(
        told.system_message().unwrap(),
        "Scope Cop: a commit took in files from outside the scope: essays/draft.md"
    );
    assert_eq!(status(&talk)["outside"][0]["cause"], "committed");
    talk.stop("Done.");

    talk.prompt("again");
    sandbox.write("essays/draft.md", "a whole thought\n");
    assert!(talk.bash("git commit -qa --amend --no-edit").post.unwrap().is_silent());
    assert_eq!(outside(&talk), ["flagged essays/draft.md #1 Bash"]);
}

#[test]
fn the_commit_is_looked_for_where_git_makes_it() {
    for line in [
        "cd ..; echo commit; git -C 'my café app/src' -C .. commit -qm draft",
        "git -C ../other commit -qm first --allow-empty && git commit -qm draft",
        r#"cd "$(git rev-parse --show-toplevel)" && git commit -qm draft"#,
    ] {
        let sandbox = project();
        let mut talk = scoped(&sandbox, ALONE, "block");
        sandbox.sh("git init -q ../other; echo half a thought > draft.md; git add draft.md");
        talk.bash(line);
        assert_eq!(outside(&talk), ["flagged draft.md #1 Bash"], "{line}");
    }
}

#[test]
fn the_conversations_own_work_and_a_merge_are_not_flagged() {
    let sandbox = project();
    sandbox.sh("git checkout -qb other; echo 1 > theirs.js; git add -A; git commit -qm theirs");
    sandbox.sh("git checkout -q main");
    let mut talk = Conversation::start(&sandbox, WITH_CHANGES);
    talk.prompt("work");
    talk.write("lib/a.js", "from before there was a scope\n");
    talk.run(ScopeCop, &["set", "src"]).ok();
    talk.bash("git commit -qam mine");
    sandbox.sh("git merge -q --no-commit other");
    talk.bash("git commit -qm merge");
    assert_eq!(outside(&talk), [""; 0]);
}
