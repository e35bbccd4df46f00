//! A conversation's transcript. What follows a NUL byte is a subagent's.

#![no_main]

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use notary_core::client::transcript::{self, Entry, Facts, Transcript};
use notary_core::event::turns::Turns;

static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap().keep();
    fs::create_dir_all(folder.join("s/subagents")).unwrap();
    folder
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut files = bytes.splitn(2, |&byte| byte == 0);
    let (main, subagent) = (files.next().unwrap_or_default(), files.next().unwrap_or_default());
    fs::write(FOLDER.join("s/subagents/agent-a.jsonl"), subagent).unwrap();

    let (entries, facts) = read(main);
    let lines = bytes.split(|&byte| byte == b'\n').count() as u64;
    let mut turns = Turns::default();
    for entry in &entries {
        assert!((1..=lines).contains(&entry.line), "{entry:?}");
        assert!(turns.observe(&entry.event).0 <= turns.newest());
    }

    // A damaged line costs that line alone.
    let (after_damage, damaged) = read(&[b"{\"type\":\"us\n", main].concat());
    assert_eq!(damaged.skipped.damaged_lines, facts.skipped.damaged_lines + 1);
    assert_eq!((after_damage.len(), damaged.records), (entries.len(), facts.records));
});

fn read(bytes: &[u8]) -> (Vec<Entry>, Facts) {
    let path = FOLDER.join("s.jsonl");
    fs::write(&path, bytes).unwrap();
    let (_, offset) = transcript::approvals_since(&path, 0).unwrap();
    assert!(offset <= bytes.len() as u64);

    let transcript = Transcript::at(&path);
    transcript.last_active();
    let mut entries = Vec::new();
    let facts = transcript.read(|entry| entries.push(entry)).unwrap();
    (entries, facts)
}
