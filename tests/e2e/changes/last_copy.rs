//! No undo removes the last copy of a user's bytes, and none leaves a moved file under two names.

use notary_tests::{Conversation, Sandbox};

use super::{begin, changes, next_turn};

/// A project in which `a` is committed, after the user's set-up and a turn for each command.
fn after(setup: &str, commands: &[&str]) -> (Sandbox, Conversation) {
    let sandbox = Sandbox::new();
    sandbox.write("a", "x\n");
    sandbox.commit();
    sandbox.sh(setup);
    let mut talk = begin(&sandbox);
    for command in commands {
        assert_eq!(talk.bash(command).exit_code, Some(0), "{command}");
        next_turn(&mut talk);
    }
    (sandbox, talk)
}

fn listing(sandbox: &Sandbox) -> String {
    sandbox.sh("find . -type f -not -path './.git/*' | cut -c3- | sort | xargs").trim().to_owned()
}

#[test]
fn the_last_copy_is_left_out_until_forced() {
    for (setup, commands, path) in [
        ("echo mine >> a; git stash -q", &["git stash pop -q"][..], "a"),
        ("echo mine > notes", &["cp notes backup", "rm notes"], "backup"),
        ("mkdir d; echo mine > d/notes", &["tar czf d.tgz d", "rm -r d"], "d.tgz"),
        ("echo mine > notes; tar cf n.tar notes; rm notes", &["tar xf n.tar", "rm n.tar"], "notes"),
        ("echo mine >> a; git stash -q", &["git stash show -p > p && git stash drop"], "p"),
        ("seq 10 19 > notes", &["split -l 2 notes part", "rm notes"], "partab"),
        ("echo mine > notes", &["sort notes a > all", "rm notes"], "all"),
        (
            "echo mine >> a; git stash -q",
            &["git checkout stash@{0} -- a; git reset -q", "git stash drop"],
            "a",
        ),
        ("echo mine >> a; git diff > p; git checkout -q a", &["git apply p", "rm p"], "a"),
    ] {
        let (sandbox, talk) = after(setup, commands);
        let held = sandbox.read_bytes(path);
        for words in ["revert 1 --yes".to_owned(), format!("revert 1 {path} --yes")] {
            let said = changes(&talk, &words).exits(1).stdout;
            assert!(
                said.contains(&format!("Left out {path}")) && said.contains("last copy"),
                "{said}"
            );
            assert_eq!(sandbox.read_bytes(path), held);
        }
        changes(&talk, "revert 1 --force --yes").ok();
        assert!(!sandbox.exists(path) || sandbox.read_bytes(path) != held, "{commands:?}");
    }
}

#[test]
fn what_was_poured_out_of_a_file_goes_only_while_that_file_is_there() {
    for (setup, command) in [
        ("echo mine > ../source", "cat ../source > a"),
        ("echo mine | gzip > ../source", "gunzip -c < ../source > a"),
        ("echo mine > a; git diff > ../source; git checkout -q a", "git apply ../source"),
    ] {
        let (sandbox, talk) = after(setup, &[command]);
        changes(&talk, "revert 1 --yes").ok();
        changes(&talk, "redo --yes").ok();
        sandbox.sh("rm ../source");
        changes(&talk, "revert 1 --yes").exits(1);
        assert_eq!(sandbox.read("a"), "mine\n", "{command}");
    }
}

#[test]
fn a_revert_says_what_stays_as_the_command_left_it() {
    for (setup, command, words) in [
        (
            "mkdir ../d; echo mine > ../d/a; tar cf a.tar a",
            "gzip -c a.tar | tar xz -C ../d",
            "does not look",
        ),
        ("true", "rm -rf .git && git init -q", "only where none does"),
    ] {
        let (_sandbox, talk) = after(setup, &[command]);
        let said = changes(&talk, "revert 1 --yes").stdout;
        assert!(said.contains(words), "{command}: {said}");
    }
}

#[test]
fn what_is_still_somewhere_else_goes_back() {
    for (setup, command, files) in [
        (
            "echo mine > b; git add b; git stash -q; git stash -q -u $(touch c)",
            "git stash apply -q 1",
            "a",
        ),
        ("echo mine > ../notes", "cp -p ../notes .", "a"),
        ("echo mine > notes; tar cf n.tar notes; rm notes", "tar xf n.tar", "a n.tar"),
        ("echo mine > notes", "gzip notes", "a notes"),
        ("mkdir d; echo mine > d/notes", "tar czf d.tgz d", "a d/notes"),
        ("mkdir d; echo mine > d/notes", "mv d e && echo more >> e/notes", "a d/notes"),
    ] {
        let (sandbox, talk) = after(setup, &[command]);
        changes(&talk, "revert 1 --yes").ok();
        assert_eq!(listing(&sandbox), files, "{command}");
    }
}

#[test]
fn a_file_that_the_user_edited_before_it_was_renamed_is_not_claudes_to_remove() {
    let (sandbox, mut talk) = after("true", &["echo draft > d.md"]);
    sandbox.sh("echo mine >> d.md");
    talk.bash("mv d.md final.md");
    changes(&talk, "restore --include-created --yes").exits(1);
    assert_eq!(sandbox.read("final.md"), "draft\nmine\n");
}

#[test]
fn the_halves_of_a_rename_go_back_together() {
    for (command, named) in
        [("mv a b", "a"), ("mv a b", "b"), ("mv a b && echo more >> b", "b"), ("gzip a", "a.gz")]
    {
        let (sandbox, talk) = after("true", &[&format!("{command}; echo other > other")]);
        changes(&talk, &format!("revert 1 {named} --yes")).ok();
        assert_eq!(listing(&sandbox), "a other", "{command}");
    }
}

#[test]
fn a_file_that_was_moved_twice_and_then_deleted_comes_back_once() {
    let (sandbox, talk) = after("true", &["mv a b", "mv b c", "rm c"]);
    for (flags, files) in [
        ("--deleted", "c"),
        ("--deleted --modified", "c"),
        ("--deleted --modified --include-created", "a"),
        ("b", "b"),
    ] {
        changes(&talk, &format!("restore {flags} --yes")).ok();
        assert_eq!(listing(&sandbox), files, "{flags}");
        changes(&talk, "redo --yes").ok();
    }
}

#[test]
fn a_trip_to_another_branch_hides_no_edit() {
    let first = "echo 2 > a; git switch -qc side; git commit -qam 2";
    let (sandbox, mut talk) = after("echo 1 > b; git add b; git commit -qm b", &[first]);
    for command in ["git switch -q main", "echo 2 > b; git commit -qam b", "git switch -q side"] {
        talk.bash(command);
    }
    assert!(super::files(&talk, 2).iter().any(|file| file.starts_with("modified b")));
    next_turn(&mut talk);
    talk.bash("echo 3 > a");
    for words in ["revert 1 --with-later --yes", "restore --modified --yes"] {
        changes(&talk, words).ok();
        assert_eq!([sandbox.read("a"), sandbox.read("b")], ["x\n", "1\n"], "{words}");
        changes(&talk, "redo --yes").ok();
    }
}
