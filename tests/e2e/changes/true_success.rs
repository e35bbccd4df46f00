//! After a revert that succeeds, a file is wholly back, or the user is told what is not.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use notary_tests::Sandbox;

use super::{assert_refused, begin, changes, start};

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
