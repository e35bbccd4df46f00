//! After a revert that succeeds, a file is wholly back, or the user is told what is not.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use notary_tests::Sandbox;

use super::{assert_refused, begin, changes, next_turn, start, tree};

fn sql(statements: &str) -> String {
    let connect = "import sqlite3; db = sqlite3.connect('app.db', isolation_level=None)";
    format!(
        r#"python3 -c "{connect}; db.executescript('{statements}'); print(db.execute('select count(*) from t').fetchone()[0], flush=True); import sys; sys.stdin.read()""#
    )
}

#[test]
fn a_database_goes_back_only_while_it_is_closed_and_only_with_its_journal() {
    for mode in ["delete", "wal"] {
        let sandbox = Sandbox::new();
        let count = || sandbox.sh(&format!("{} < /dev/null", sql("")));
        sandbox.sh(&format!("{} < /dev/null", sql("create table t (a); insert into t values (1)")));
        let script = sql(&format!("pragma journal_mode={mode}; insert into t values (2)"));
        let mut app = sandbox.command("sh");
        let mut app =
            app.args(["-c", &script]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        BufReader::new(app.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();

        let mut talk = begin(&sandbox);
        talk.bash(&sql("delete from t"));
        assert_refused(&talk, "revert 1 --force", "database-open");
        app.wait().unwrap();
        if mode == "wal" {
            // In closing, the app has moved its journal into the main file.
            assert_refused(&talk, "revert 1 app.db-wal --force", "database-apart");
            assert_eq!(count(), "0\n");
        } else {
            changes(&talk, "revert 1 --force --yes").ok();
            assert_eq!(count(), "2\n");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_keeps_its_owner_and_attributes() {
    let (sandbox, mut talk) = start(&[("a", "old\n"), ("d/gone", "gone\n")]);
    // Only root can give a file away. For anyone else, the owner is theirs throughout.
    sandbox.sh(r#"chown -R 1234:5678 a d || true; python3 -c "import os; os.setxattr('a', 'user.tag', b'red')""#);
    let look = || {
        sandbox.sh(r#"stat -c %u:%g a d/gone; python3 -c "import os; print(os.getxattr('a', 'user.tag'))""#)
    };
    let before = look();
    talk.bash("echo new >> a; rm d/gone");
    changes(&talk, "revert 1 --yes").ok();
    assert_eq!((sandbox.read("a").as_str(), look()), ("old\n", before));
}

#[test]
fn another_hard_link_and_a_staged_change_are_mentioned() {
    let (sandbox, mut talk) = start(&[("linked", "1\n"), ("staged", "2\n"), ("mine", "3\n")]);
    sandbox.commit();
    sandbox.sh("ln linked ../link; echo staged by the user >> mine; git add mine");
    talk.bash("echo more | tee -a linked staged mine > new; git add staged new");
    insta::assert_snapshot!(changes(&talk, "revert 1 --yes").ok(), @r"
    Rewrote linked
    Rewrote mine
    Removed new
    Rewrote staged
    Another hard link keeps the changed content, and is parted from: linked.
    A change is still staged in git, until you run `git add` on: new, staged.
    `changes redo` takes this back.
    ");
}

#[test]
fn a_hard_link_that_goes_back_too_keeps_nothing() {
    let (sandbox, mut talk) = start(&[("a", "1\n"), ("c", "2\n")]);
    sandbox.sh("ln a b");
    talk.bash("echo more | tee -a a c && ln c d");
    insta::assert_snapshot!(changes(&talk, "revert 1 --yes --force").ok(), @r"
    Rewrote a
    Rewrote b
    Rewrote c
    Removed d
    Hard links to one file become separate files: a, b.
    `changes redo` takes this back.
    ");
}

#[test]
fn one_revert_across_roots_and_outside_them_is_all_or_nothing() {
    let (sandbox, mut talk) = start(&[("a", "1\n"), ("../neighbour/notes", "mine\n")]);
    sandbox.commit();
    sandbox.sh("git worktree add -q ../other; mkdir ../neighbour/empty");
    let all = || [".", "../other", "../neighbour"].map(|folder| tree(&sandbox.path(folder)));
    let before = all();
    talk.bash("echo 2 > a; rm -r ../neighbour; (cd ../other && echo 3 > a && mkdir made)");
    sandbox.write("../other/a", "the user's\n");
    let edited = all();
    assert_refused(&talk, "revert 1", "edited-since");
    assert_eq!(all(), edited);
    sandbox.write("../other/a", "3\n");
    changes(&talk, "revert 1 --yes").ok();
    assert_eq!(all(), before);
}

#[test]
fn a_large_file_that_was_saved_first_comes_back() {
    let sandbox = Sandbox::new();
    sandbox.write("big", vec![1; 6 << 20]);
    let before = tree(sandbox.project());
    let mut talk = begin(&sandbox);
    for (turn, command) in (1..).zip(["rm big", "head -c 7000000 /dev/zero > big"]) {
        talk.bash(command);
        changes(&talk, &format!("revert {turn} --yes")).ok();
        assert!(tree(sandbox.project()) == before, "{command}");
        next_turn(&mut talk);
    }
}

#[test]
fn a_repository_comes_back_only_where_none_stands() {
    let (sandbox, mut talk) = start(&[("a", "1\n")]);
    sandbox.commit();
    let old = tree(&sandbox.path(".git"));
    talk.bash("rm -rf .git; git init -q");
    let new = tree(&sandbox.path(".git"));
    assert!(changes(&talk, "restore --force --yes").exits(1).stdout.contains("Left out .git:"));
    assert!(tree(&sandbox.path(".git")) == new);

    sandbox.sh("rm -rf .git");
    changes(&talk, "restore --yes").ok();
    assert!(tree(&sandbox.path(".git")) == old);
    changes(&talk, "redo --yes").ok();
    assert!(tree(&sandbox.path(".git")) == old);
}

#[test]
fn a_discarded_worktrees_files_come_back_without_its_dead_pointer() {
    let (sandbox, mut talk) = start(&[("a", "1\n")]);
    sandbox.commit();
    sandbox.sh("git worktree add -q ../other; echo work > ../other/new");
    talk.bash("git worktree remove --force ../other");
    changes(&talk, "restore --yes").ok();
    assert!(sandbox.read("../other/new") == "work\n" && !sandbox.exists("../other/.git"));
}
