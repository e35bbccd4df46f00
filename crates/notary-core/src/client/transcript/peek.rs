//! Single facts from a transcript, found without parsing its rows.
//!
//! A key with bare quotes can only be the client's: in a message's text they would be escaped.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use serde::Deserialize;

use super::lines::{Line, Lines};

/// The ids of the model's messages, which a fork's copy keeps. None, if it cannot be read.
pub fn message_ids(transcript: &Path) -> HashSet<String> {
    let mut ids = HashSet::new();
    for_each_value(transcript, r#""id":"msg_"#, |id| _ = ids.insert(id));
    ids
}

/// The version of the client that wrote to it last.
pub fn client_version(transcript: &Path) -> Option<String> {
    let mut last = None;
    for_each_value(transcript, r#""version":""#, |version| last = Some(version));
    last
}

/// The folders that the client was given with `--add-dir` or in its settings. It lists them when it
/// starts, and again if they differ on a resume, so the two ends of the file are searched.
pub fn added_folders(transcript: &Path) -> Vec<PathBuf> {
    const KEY: &str = r#""additionalWorkingDirectories":"#;
    const WINDOW: u64 = 1 << 20;

    let mut folders = Vec::new();
    let mut search = || -> std::io::Result<()> {
        let last_window = fs_err::metadata(transcript)?.len().saturating_sub(WINDOW);
        let mut lines = Lines::open(transcript)?;
        while let Some(line) = lines.next()? {
            if let Line::Text { text, .. } = line
                && let Some((_, list)) = text.split_once(KEY)
            {
                let mut list = serde_json::Deserializer::from_str(list);
                folders = Vec::deserialize(&mut list).unwrap_or_default();
            }
            if (WINDOW..last_window).contains(&lines.position()) {
                lines.seek(last_window)?;
            }
        }
        Ok(())
    };
    // A transcript that is not written yet names no folder.
    let _ = search();
    folders
}

/// Visits the last value of the key on each row: the client's own fields follow the message.
fn for_each_value(transcript: &Path, key: &str, mut visit: impl FnMut(String)) {
    let each_row = |row: &str| {
        let start = row.as_bytes().rfind(key).map(|at| at + key.len());
        if let Some((value, _)) = start.and_then(|start| row[start..].split_once('"')) {
            visit(value.to_owned());
        }
    };
    // What could not be read has no values.
    let _ = Lines::open(transcript).and_then(|mut lines| lines.for_each(each_row));
}
