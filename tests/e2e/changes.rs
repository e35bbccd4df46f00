//! Changes: recording, putting back, and keeping the store.

mod blame;
mod broken_revert;
mod client;
mod coverage;
mod faults;
mod forget;
mod green;
mod json;
mod last_copy;
mod limits;
mod overlap;
mod pane;
mod property;
mod recording;
mod repositories;
mod restore;
mod revert;
mod revert_bytes;
mod room;
mod roots;
mod saved_first;
mod spans;
mod store;
mod true_success;

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use notary_tests::{Conversation, Mod, Output, Sandbox};
use serde_json::Value;

/// A project with these files, and a conversation whose first turn has begun.
fn start(files: &[(&str, &str)]) -> (Sandbox, Conversation) {
    let sandbox = Sandbox::new();
    for (path, content) in files {
        sandbox.write(path, content);
    }
    let talk = begin(&sandbox);
    (sandbox, talk)
}

fn begin(sandbox: &Sandbox) -> Conversation {
    let mut talk = Conversation::start(sandbox, &[Mod::Changes]);
    talk.prompt("one");
    talk
}

/// Ends the turn and begins the next.
fn next_turn(talk: &mut Conversation) {
    talk.stop("Done.");
    talk.prompt("next");
}

/// `changes <words>`, for words without spaces.
fn changes(talk: &Conversation, words: &str) -> Output {
    talk.run(Mod::Changes, &words.split(' ').collect::<Vec<_>>())
}

/// Asserts that the command is refused, and that this is the reason for its first file.
#[track_caller]
fn assert_refused(talk: &Conversation, words: &str, reason: &str) {
    let output = changes(talk, &format!("{words} --yes --json")).exits(1);
    assert_eq!(output.json()["refused"][0]["reason"], reason, "{}", output.stderr);
    assert!(output.stderr.contains("Hint: "), "{}", output.stderr);
}

/// A turn as `log --json` has it, or null.
fn turn(talk: &Conversation, number: u32) -> Value {
    let log = talk.json(Mod::Changes, &["log"]);
    log["turns"]
        .as_array()
        .unwrap()
        .iter()
        .find(|turn| turn["turn"] == number)
        .cloned()
        .unwrap_or_default()
}

/// A turn's files, each as `modified a.txt`, with `?` if uncertain and its state unless open.
fn files(talk: &Conversation, number: u32) -> Vec<String> {
    let describe = |file: &Value| {
        let text = |key| file[key].as_str().unwrap();
        let doubt = if file["uncertain"] == true { "?" } else { "" };
        let state =
            if text("state") == "open" { String::new() } else { format!(" ({})", text("state")) };
        format!("{} {}{doubt}{state}", text("change"), text("path"))
    };
    turn(talk, number)["files"].as_array().into_iter().flatten().map(describe).collect()
}

fn unseen(talk: &Conversation, number: u32) -> String {
    let turn = turn(talk, number);
    turn["unseen"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .collect::<Vec<_>>()
        .join("\n")
}

/// Every entry below a folder but `.git`, with its mode (and so its kind) and its bytes or target.
fn tree(root: &Path) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let mut entries = BTreeMap::new();
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        for path in folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
            let Some(metadata) = path.symlink_metadata().ok().filter(|_| !path.ends_with(".git"))
            else {
                continue;
            };
            let content = match path.read_link() {
                Ok(target) => target.into_os_string().into_encoded_bytes(),
                Err(_) if metadata.is_file() => std::fs::read(&path).unwrap_or_default(),
                Err(_) => Vec::new(),
            };
            folders.extend(metadata.is_dir().then(|| path.clone()));
            entries.insert(
                path.strip_prefix(root).unwrap().to_owned(),
                (metadata.permissions().mode(), content),
            );
        }
    }
    entries
}

fn undated(text: &str) -> String {
    let time = regress::Regex::new(r"\d{4}-\d\d-\d\d[T ][\d:.]+Z?").unwrap();
    time.find_iter(text)
        .fold(text.to_owned(), |all, found| all.replacen(&text[found.range], "<time>", 1))
}

fn log_path(sandbox: &Sandbox, talk: &Conversation) -> PathBuf {
    notary_tests::faults::log_path(sandbox, talk, Mod::Changes)
}

/// Where the copy of these bytes is, or would be.
fn copy_path(sandbox: &Sandbox, content: &str) -> PathBuf {
    let hash = blake3::hash(content.as_bytes()).to_hex();
    sandbox.store(Mod::Changes).join("copies-2").join(&hash[..2]).join(hash.as_str())
}

/// Lines `1` to `count`, with these replaced by words.
fn numbered(count: usize, changed: &[(usize, &str)]) -> String {
    let line = |number: usize| {
        changed.iter().find(|it| it.0 == number).map_or(number.to_string(), |it| it.1.to_owned())
            + "\n"
    };
    (1..=count).map(line).collect()
}
