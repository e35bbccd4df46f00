//! What `forget` and a new pattern in `neverCopy` leave in the store: nothing.

use std::path::PathBuf;

use notary_tests::faults::on_full_disk;
use notary_tests::{Conversation, Mod, Output, Sandbox, Tool, wait_until};

use super::store::{age, clean_up, noise};
use super::{assert_refused, begin, changes, copy_path, files, next_turn, start, tree, unseen};

/// The store's files that hold the word. zstd leaves a short file as it is.
fn holders(sandbox: &Sandbox, word: &str) -> Vec<PathBuf> {
    let mut files = tree(&sandbox.store(Mod::Changes));
    files.retain(|_, (_, bytes)| bytes.windows(word.len()).any(|it| it == word.as_bytes()));
    files.into_keys().collect()
}

#[track_caller]
fn assert_gone(sandbox: &Sandbox, word: &str) {
    assert_eq!(holders(sandbox, word), [] as [PathBuf; 0]);
}

#[test]
fn nothing_is_copied_again_until_the_next_call() {
    let (sandbox, mut talk) = start(&[(".env", "HUNTER2")]);
    talk.bash("touch a");
    changes(&talk, "forget").ok();
    talk.prompt("thanks");
    talk.stop("Done.");
    talk.session_start("compact");
    changes(&talk, "upkeep").ok();
    assert_gone(&sandbox, "HUNTER2");

    talk.prompt("go on");
    talk.bash("rm .env");
    assert_eq!(files(&talk, 2), ["deleted .env"]);
}

#[test]
fn a_client_that_crashed_in_a_call_days_ago_keeps_nothing_alive() {
    let (sandbox, crashed) = start(&[(".env", "HUNTER2")]);
    crashed.begin(Tool::bash("make"));
    age(&sandbox, &crashed, 2);
    let mut talk = begin(&sandbox);
    talk.bash("touch PELICAN");
    talk.end();
    assert_eq!(talk.json(Mod::Changes, &["forget"])["kept_baseline"], false);
    for word in ["HUNTER2", "PELICAN", &talk.session_id] {
        assert_gone(&sandbox, word);
    }
}

#[test]
fn beside_an_open_conversation_its_calls_under_way_go_too() {
    let (sandbox, mut other) = start(&[("a", "a")]);
    other.bash("touch b");
    let talk = begin(&sandbox);
    talk.begin(Tool::bash("make PELICAN"));
    assert_eq!(talk.json(Mod::Changes, &["forget"])["kept_baseline"], true);
    assert_gone(&sandbox, "PELICAN");
    other.bash("rm a");
    changes(&other, "revert 1 a --yes").ok();
}

#[test]
fn a_version_on_which_anothers_copies_are_built_goes_and_they_stay_whole() {
    let text = noise("text", 20);
    let secret = format!("HUNTER2\n{text}");
    let (sandbox, mut talk) = start(&[("a", &secret)]);
    talk.edit("a", "HUNTER2", "one");
    talk.end();
    let mut other = begin(&sandbox);
    other.edit("a", "one", "two");
    assert!(copy_path(&sandbox, &secret).exists());

    changes(&talk, "forget").ok();
    assert!(!copy_path(&sandbox, &secret).exists());
    changes(&other, "verify").ok();
    changes(&other, "revert 1 --yes").ok();
    assert!(sandbox.read("a") == format!("one\n{text}"));
}

#[test]
fn a_full_disk_does_not_stop_it() {
    let (sandbox, mut talk) = start(&[(".env", "HUNTER2")]);
    talk.bash("touch PELICAN");
    let mut forget = sandbox.command(Mod::Changes.binary());
    Output::of(&mut on_full_disk(forget.arg("forget"), 0)).ok();
    assert_gone(&sandbox, "HUNTER2");
    assert_gone(&sandbox, "PELICAN");
}

#[test]
fn a_new_pattern_deletes_the_copies_that_it_matches() {
    let by_command: fn(&mut Conversation) = |talk| _ = changes(talk, "config neverCopy *.env").ok();
    let in_settings: fn(&mut Conversation) = |talk| {
        talk.set_option("neverCopy", "*.env");
        next_turn(talk);
    };
    for add_pattern in [by_command, in_settings] {
        let project =
            [("a.env", "HUNTER2"), ("sub/b.env", "HUNTER3"), ("c.env", "same"), ("c", "same")];
        let (sandbox, mut talk) = start(&project);
        talk.bash("rm a.env c.env c");
        add_pattern(&mut talk);
        wait_until("the copies are gone", || holders(&sandbox, "HUNTER").is_empty());

        assert_eq!(unseen(&talk, 1), "Copies were deleted because of neverCopy: a.env.");
        changes(&talk, "verify").ok();
        assert_refused(&talk, "revert 1 a.env", "no-copy");
        changes(&talk, "revert 1 c --yes").ok();
        talk.bash("touch sub/b.env");
        assert_gone(&sandbox, "HUNTER");
    }
}

#[test]
fn a_pattern_that_cannot_be_read_deletes_nothing() {
    let (sandbox, mut talk) = start(&[("a", "mine")]);
    talk.bash("rm a");
    talk.set_option("neverCopy", "{a");
    next_turn(&mut talk);
    clean_up(&sandbox);
    assert!(copy_path(&sandbox, "mine").exists());
}
