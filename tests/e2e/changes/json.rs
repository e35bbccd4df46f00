//! Every command's `--json`, which scripts rely on. The history reports have their own.

use std::fmt::Write;

use notary_tests::Mod;

use super::{changes, next_turn, start, undated};

#[test]
fn every_command() {
    let (sandbox, mut talk) = start(&[("a.txt", "one\n"), ("gone.txt", "gone\n")]);
    talk.edit("a.txt", "one", "two");
    talk.bash("rm -r gone.txt; echo new > new.txt");
    next_turn(&mut talk);
    talk.edit("a.txt", "two", "three");
    talk.stop("Done.");

    let mut printed = String::new();
    for command in [
        "diff 1",
        "keep 1 new.txt",
        "revert 1",
        "revert 2",
        "revert 2 --yes",
        "log",
        "redo --yes",
        "restore --yes",
        "show",
        "show --share",
        "verify",
        "config",
        "config band false",
        "doctor",
        "forget",
    ] {
        let output = changes(&talk, &format!("{command} --json"));
        writeln!(printed, "$ {command}: exit {}\n{:#}", output.code.unwrap(), output.json())
            .unwrap();
    }
    let store = sandbox.store(Mod::Changes).display().to_string();
    let printed = undated(&printed)
        .replace(&talk.session_id, "<session>")
        .replace(&store, "<store>")
        .replace(env!("CARGO_PKG_VERSION"), "<version>");
    insta::assert_snapshot!(printed);
}
