//! How long history lasts, and that the store stays private and in bounds.

use std::fs::File;
use std::time::{Duration, SystemTime};

use notary_tests::{Conversation, Mod, Sandbox, Tool, wait_until};
use serde_json::json;

use super::{begin, changes, copy_path, files, log_path, start, tree, turn};

/// Text that takes about so many kilobytes in the store, as hashes do not compress.
pub(super) fn noise(seed: &str, kilobytes: usize) -> String {
    let line = |n| format!("{}\n", blake3::hash(format!("{seed} {n}").as_bytes()));
    (0..kilobytes * 30).map(line).collect()
}

/// Returns once a whole clean-up has run.
pub(super) fn clean_up(sandbox: &Sandbox) {
    let request = sandbox.store(Mod::Changes).join("cleanup.requested");
    // A clean-up that is already under way may take the first request away.
    for _ in 0..2 {
        sandbox.write(&request, "");
        wait_until("clean-up has run", || {
            sandbox.run(Mod::Changes, &["upkeep"]).ok();
            !request.exists()
        });
    }
}

pub(super) fn age(sandbox: &Sandbox, talk: &Conversation, days: u64) {
    let then = SystemTime::now() - Duration::from_secs(days * 24 * 60 * 60);
    File::options().write(true).open(log_path(sandbox, talk)).unwrap().set_modified(then).unwrap();
}

/// A closed conversation that wrote `content`, after which the user removed the file.
fn past_conversation(sandbox: &Sandbox, content: &str, options: &[(&str, &str)]) -> Conversation {
    let mut talk = Conversation::new(sandbox, &[Mod::Changes]);
    for (name, value) in options {
        talk.set_option(name, value);
    }
    talk.prompt("one");
    talk.bash("touch x; rm x");
    talk.write("made.txt", content);
    sandbox.sh("rm made.txt");
    talk.bash("touch x; rm x");
    talk.end();
    talk
}

#[test]
fn resume_and_compact_keep_the_timeline_and_clear_starts_empty() {
    let (sandbox, mut talk) = start(&[]);
    talk.write("a.txt", "a");
    talk.session_start("compact");
    talk.end();
    talk.session_start("resume");
    talk.prompt("two");
    talk.write("b.txt", "b");
    assert_eq!([files(&talk, 1), files(&talk, 2)], [["created a.txt"], ["created b.txt"]]);

    let cleared = talk.clear();
    assert_eq!(
        sandbox.json(Mod::Changes, &["log"]),
        json!({ "session": cleared.session_id, "turns": [] })
    );
}

#[test]
fn a_fork_whose_parent_shows_only_in_its_transcript_inherits_late() {
    let (sandbox, mut parent) = start(&[]);
    parent.write("a.txt", "a");
    parent.stop("Done.");
    let row = r#"{"type":"assistant","message":{"id":"msg_1"}}"#;
    sandbox.write(parent.transcript_path(), row);

    let mut fork = Conversation::new(&sandbox, &[Mod::Changes]);
    fork.send("SessionStart", json!({ "source": "fork", "seconds_since_last_response": 600 }));
    fork.prompt("forked");
    fork.write("b.txt", "b");
    sandbox.write(fork.transcript_path(), row);
    fork.stop("Done.");

    assert_eq!([files(&fork, 1), files(&fork, 2)], [["created a.txt"], ["created b.txt"]]);
    assert_eq!(turn(&fork, 2)["prompt"], "forked");
    assert!(turn(&parent, 2).is_null());
    changes(&fork, "verify").ok();
}

#[test]
fn each_conversation_expires_by_its_own_setting() {
    let sandbox = Sandbox::new();
    let brief = past_conversation(&sandbox, "brief", &[]);
    let lasting = past_conversation(&sandbox, "lasting", &[("keepHistoryDays", "30")]);
    age(&sandbox, &brief, 8);
    age(&sandbox, &lasting, 8);
    begin(&sandbox);
    wait_until("the expired copy is gone", || !copy_path(&sandbox, "brief").exists());
    assert!(!log_path(&sandbox, &brief).exists());
    changes(&lasting, "verify").ok();
}

#[test]
fn with_zero_days_all_goes_when_the_conversation_closes() {
    let sandbox = Sandbox::new();
    sandbox.write("baseline.txt", "baseline");
    let talk = past_conversation(&sandbox, "made", &[("keepHistoryDays", "0")]);
    assert!(!log_path(&sandbox, &talk).exists());
    wait_until("the copies are gone", || {
        ["made", "baseline"].iter().all(|it| !copy_path(&sandbox, it).exists())
    });
    assert_eq!(sandbox.read("baseline.txt"), "baseline");
}

#[test]
fn over_the_cap_the_oldest_history_goes_first() {
    let sandbox = Sandbox::new();
    let noise = |seed| noise(seed, 400);
    let [oldest, older] = ["a", "b"].map(|seed| past_conversation(&sandbox, &noise(seed), &[]));
    age(&sandbox, &oldest, 2);
    age(&sandbox, &older, 1);
    let newest = past_conversation(&sandbox, &noise("c"), &[("maxStoreMb", "1")]);

    wait_until("the oldest is gone", || !log_path(&sandbox, &oldest).exists());
    changes(&older, "verify").ok();
    changes(&newest, "verify").ok();
}

#[test]
fn forget_deletes_now_what_no_other_conversation_needs() {
    let (sandbox, mut talk) = start(&[(".env", "KEY=1")]);
    let other = past_conversation(&sandbox, "shared", &[]);
    talk.write("a.txt", "shared");
    talk.write("b.txt", "private");
    changes(&talk, "config neverCopy *.pem").ok();

    assert!(changes(&talk, "forget").ok().contains("starts afresh at the next call"));
    assert!(!copy_path(&sandbox, "private").exists() && !copy_path(&sandbox, "KEY=1").exists());
    changes(&other, "verify").ok();
    assert_eq!(talk.json(Mod::Changes, &["config"])["neverCopy"], "*.pem");

    assert!(talk.prompt("afresh").is_silent());
    talk.bash("rm .env");
    assert_eq!(files(&talk, 1), ["deleted .env"]);
}

#[test]
fn a_record_from_a_newer_version_keeps_its_copies() {
    for (known, newer) in [(r#"{"step":"#, r#"{"leap":"#), (r#"{"file":"#, r#"{"clone":"#)] {
        let (sandbox, mut talk) = start(&[]);
        let other = past_conversation(&sandbox, "wanted", &[]);
        talk.write("a.txt", "unwanted");
        let path = log_path(&sandbox, &other);
        let log = sandbox.read(&path);
        assert!(log.contains(known));
        sandbox.write(&path, notary_tests::rechained(&log.replace(known, newer)));

        changes(&talk, "forget").ok();
        assert!(!copy_path(&sandbox, "unwanted").exists());
        assert!(copy_path(&sandbox, "wanted").exists(), "{newer}");
    }
}

#[test]
fn copies_that_a_power_cut_damaged_are_saved_again_before_the_first_command() {
    for left in ["", "(\u{b5}/", "\0\0\0\0\0\0\0\0\0\0\0\0\0"] {
        let (sandbox, mut cut_off) = start(&[("a", "mine")]);
        cut_off.bash("touch b");
        // Once the file has settled, no scan has a reason to read it again.
        std::thread::sleep(Duration::from_millis(100));
        cut_off.bash("touch c");
        sandbox.write(copy_path(&sandbox, "mine"), left);

        let mut talk = begin(&sandbox);
        talk.bash("find . -name a | xargs rm");
        changes(&talk, "restore --yes").ok();
        assert_eq!(sandbox.read("a"), "mine");
    }
}

#[test]
fn the_store_is_the_users_alone() {
    let (sandbox, mut talk) = start(&[("a.txt", "a")]);
    talk.bash("rm a.txt");
    changes(&talk, "revert 1 --yes").ok();
    talk.end();
    let store = tree(&sandbox.store(Mod::Changes));
    assert!(store.len() > 5);
    for (path, (mode, _)) in store {
        assert!([0o040_700, 0o100_600].contains(&mode), "{} has mode {mode:o}", path.display());
    }
}

#[test]
fn verify_names_the_first_bad_record() {
    let (sandbox, mut talk) = start(&[]);
    talk.write("a.txt", "a");
    let path = log_path(&sandbox, &talk);
    let log = sandbox.read(&path);
    assert_eq!(
        changes(&talk, "verify --json").json(),
        json!({ "ok": true, "records": log.lines().count(), "copies": 1 })
    );

    let without_third: Vec<_> =
        log.split_inclusive('\n').enumerate().filter(|it| it.0 != 2).map(|it| it.1).collect();
    for (damaged, record) in
        [(without_third.concat(), 3), (log.replace("a.txt", "b.txt"), log.lines().count())]
    {
        sandbox.write(&path, damaged);
        assert_eq!(changes(&talk, "verify --json").exits(1).json()["record"], record);
    }
}

#[test]
fn the_released_changes_and_this_one_spare_each_others_copies() {
    let (new, old) = (Sandbox::new(), Sandbox::new());
    old.set_env("CLAUDE_CONFIG_DIR", new.config_dir());
    old.use_release_of(Mod::Changes);
    let mut talks = [(&new, "new"), (&old, "old")].map(|(sandbox, name)| {
        sandbox.write("large", noise(name, 20));
        sandbox.write("own", name);
        sandbox.write("shared", "shared");
        let mut talk = begin(sandbox);
        talk.bash("echo 1 >> large");
        let running = talk.begin(Tool::bash("rm own shared large"));
        (talk, running)
    });
    // A daily sweep is due, which each version runs in turn.
    for sandbox in [&old, &new] {
        let swept = new.store(Mod::Changes).join("cleanup.swept");
        wait_until("the first sweep", || std::fs::remove_file(&swept).is_ok());
        wait_until("the next", || {
            sandbox.run(Mod::Changes, &["upkeep"]).code == Some(0) && swept.exists()
        });
    }
    for (talk, running) in &mut talks {
        talk.finish(running.clone());
        changes(talk, "verify").ok();
        changes(talk, "revert 1 --yes").ok();
    }
    for (sandbox, name) in [(&new, "new"), (&old, "old")] {
        assert_eq!(sandbox.sh("cat own shared"), format!("{name}shared"));
        assert!(sandbox.read("large") == noise(name, 20));
    }
}
