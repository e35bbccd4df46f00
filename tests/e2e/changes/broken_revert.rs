//! A revert that is stopped half-way holds nothing up, and only a command that writes finishes it.

use std::process::{Child, Stdio};

use notary_tests::{Conversation, Mod, Sandbox, Tool};

use super::{changes, files, start, tree};

const FILES: usize = 300;

/// A revert that is suspended after its first file and before its last.
fn suspended_revert() -> (Sandbox, Conversation, Child) {
    let (sandbox, mut talk) = start(&[]);
    let fill =
        |word| format!("for i in $(seq 1001 {}); do echo {word} $i > f$i; done", 1000 + FILES);
    sandbox.sh(&fill("old"));
    talk.bash(&fill("new"));
    talk.stop("Done.");
    loop {
        let mut revert = sandbox.command(Mod::Changes.binary());
        let mut revert =
            revert.args(["revert", "1", "--yes"]).stdout(Stdio::null()).spawn().unwrap();
        let id = revert.id();
        sandbox.sh(&format!(
            "until read word _ < f1001; [ $word = old ]; do :; done; kill -STOP {id}"
        ));
        if reverted(&sandbox) < FILES - 2 {
            return (sandbox, talk, revert);
        }
        sandbox.sh(&format!("kill -CONT {id}"));
        revert.wait().unwrap();
        changes(&talk, "redo --yes").ok();
    }
}

fn killed_revert() -> (Sandbox, Conversation) {
    let (sandbox, talk, mut revert) = suspended_revert();
    revert.kill().unwrap();
    revert.wait().unwrap();
    (sandbox, talk)
}

fn reverted(sandbox: &Sandbox) -> usize {
    sandbox.sh("cat f*").matches("old").count()
}

#[test]
fn a_revert_under_way_holds_up_no_hook_and_is_not_taken_for_claudes_work() {
    let (sandbox, mut talk, mut revert) = suspended_revert();
    assert!(talk.prompt("two").is_silent());
    assert_eq!(changes(&talk, "log").exits(0).stderr, "");
    let call = talk.begin(Tool::bash("touch other"));
    sandbox.sh(&format!("kill -CONT {}", revert.id()));
    assert!(revert.wait().unwrap().success());
    talk.finish(call);
    assert_eq!(files(&talk, 2), ["created other"]);
}

#[test]
fn reading_tells_of_a_broken_revert_and_writing_finishes_it_around_the_users_edit() {
    let (sandbox, mut talk) = killed_revert();
    let last = format!("f{}", 1000 + FILES);
    sandbox.write(&last, "mine\n");
    let broken = tree(sandbox.project());
    for words in ["log", "verify", "diff 1", "restore"] {
        assert!(changes(&talk, words).exits(0).stderr.contains("was cut short"), "{words}");
    }
    talk.prompt("two");
    let call = talk.begin(Tool::bash("make"));
    changes(&talk, "restore --yes").exits(1);
    talk.finish(call);
    assert!(tree(sandbox.project()) == broken);

    assert!(
        changes(&talk, "restore --yes").exits(0).stderr.contains(&format!("Not written: {last}."))
    );
    assert_eq!((reverted(&sandbox), sandbox.read(&last).as_str()), (FILES - 1, "mine\n"));
    assert_eq!(changes(&talk, "log").exits(0).stderr, "");
    changes(&talk, "redo --yes").ok();
    assert_eq!(reverted(&sandbox), 0);
}
