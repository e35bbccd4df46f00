//! The lines of a conversation's log, and the hash chain through them. It takes no lock.
//!
//! A line ends with the hash of its own text and of the hash before, so the last is covered too.

use std::io::{BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use bstr::io::BufReadExt;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::conversation::Common;
use crate::error::{Error, Result};
use crate::event::turns::TurnNumber;
use crate::sys::if_present;

pub(super) const FORMAT: u32 = 1;

const CHAIN_OPENING: &[u8] = br#","chain":""#;
const CHAIN_DIGITS: usize = 32;
const CHAIN_CLOSING: &[u8] = b"\"}\n";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry<R> {
    pub at: Timestamp,
    pub turn: TurnNumber,
    pub record: Record<R>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Record<R> {
    /// What every mod's log holds.
    Common(Common),
    Own(R),
}

/// A place between two lines, which knows if the log was replaced under it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cursor {
    pub(super) offset: u64,
    chain: String,
}

#[derive(Debug, thiserror::Error)]
#[error("record {line} of {} is damaged", .path.display())]
pub struct DamagedLog {
    pub path: PathBuf,
    pub line: usize,
}

impl From<DamagedLog> for Error {
    fn from(damage: DamagedLog) -> Self {
        Self::new(damage).hinted("Delete that file, or start a new conversation, to record afresh.")
    }
}

/// The whole lines of a log from some cursor on. A torn last line is not among them.
pub struct Log {
    path: PathBuf,
    start: Cursor,
    text: Vec<u8>,
}

impl Log {
    pub(super) fn read(path: PathBuf, cursor: &Cursor) -> Result<Self> {
        let (mut start, mut text) = (Cursor::default(), Vec::new());
        if let Some((mut file, found)) = open_at(&path, cursor)? {
            start = found;
            file.read_to_end(&mut text)?;
            text.truncate(text.rfind_byte(b'\n').map_or(0, |end| end + 1));
        }
        Ok(Self { path, start, text })
    }

    /// Whether this starts at the log's first line, whatever cursor was asked for.
    pub fn is_from_start(&self) -> bool {
        self.start.offset == 0
    }

    pub fn end(&self) -> Cursor {
        match self.lines().next_back() {
            None => self.start.clone(),
            Some(line) => Cursor {
                offset: self.start.offset + self.text.len() as u64,
                chain: chain_of(line).to_owned(),
            },
        }
    }

    /// The entries that can be read. Each is parsed when reached, so reading from the back is cheap.
    pub fn entries<R: DeserializeOwned>(&self) -> impl DoubleEndedIterator<Item = Entry<R>> {
        self.lines().filter_map(|line| serde_json::from_slice(line).ok())
    }

    /// Those of the entries whose line holds one of the texts. The others are not parsed.
    pub fn entries_holding<R: DeserializeOwned>(
        &self,
        texts: &[impl AsRef<str>],
    ) -> impl Iterator<Item = Entry<R>> {
        let finders: Vec<_> = texts.iter().map(|text| bstr::Finder::new(text.as_ref())).collect();
        let lines =
            self.lines().filter(move |line| finders.iter().any(|it| it.find(line).is_some()));
        lines.filter_map(|line| serde_json::from_slice(line).ok())
    }

    /// The lines as they are stored, with those that this version cannot read.
    pub fn bytes(&self) -> &[u8] {
        &self.text
    }

    /// Checks the chain, and returns the number of records.
    pub fn verify(&self) -> Result<usize> {
        let mut previous = self.start.chain.as_str();
        let mut count = 0;
        for line in self.lines() {
            count += 1;
            match split(line) {
                Some((body, chain)) if chain == link(previous, body) => previous = chain,
                _ => return Err(DamagedLog { path: self.path.clone(), line: count }.into()),
            }
        }
        Ok(count)
    }

    fn lines(&self) -> impl DoubleEndedIterator<Item = &[u8]> {
        self.text.lines_with_terminator()
    }
}

/// Some of a log's entries from a cursor on. Unlike a [`Log`], it never holds the other lines.
pub(super) struct LogExcerpt<R> {
    pub entries: Vec<Entry<R>>,
    /// As [`Log::is_from_start`].
    pub is_from_start: bool,
    pub end: Cursor,
}

impl<R: DeserializeOwned> LogExcerpt<R> {
    /// Reads the entries whose line holds `mark`. Returns `None` if the log has no whole line.
    pub fn read(path: &Path, cursor: &Cursor, mark: &str) -> Result<Option<Self>> {
        let Some((file, mut end)) = open_at(path, cursor)? else { return Ok(None) };
        let (is_from_start, mark) = (end.offset == 0, bstr::Finder::new(mark));
        let mut entries = Vec::new();
        BufReader::with_capacity(64 << 10, file).for_byte_line_with_terminator(|line| {
            let is_whole = line.ends_with(b"\n");
            if is_whole {
                end.offset += line.len() as u64;
                chain_of(line).clone_into(&mut end.chain);
                entries.extend(mark.find(line).and_then(|_| serde_json::from_slice(line).ok()));
            }
            Ok(is_whole)
        })?;
        Ok((end.offset > 0).then_some(Self { entries, is_from_start, end }))
    }
}

impl Cursor {
    /// Encodes the line that goes here, and moves past it. The first line also says the format.
    pub(super) fn encode<R: Serialize>(&mut self, entry: &Entry<R>) -> Result<Vec<u8>> {
        let mut line = serde_json::to_vec(entry)?;
        line.pop();
        if self.offset == 0 {
            line.splice(1..1, format!(r#""format":{FORMAT},"#).into_bytes());
        }
        self.chain = link(&self.chain, &line);
        line.extend([CHAIN_OPENING, self.chain.as_bytes(), CHAIN_CLOSING].concat());
        self.offset += line.len() as u64;
        Ok(line)
    }
}

/// Whether there is a log with a whole line in it.
pub(super) fn has_line(path: &Path) -> Result<bool> {
    let Some((file, _)) = open_at(path, &Cursor::default())? else { return Ok(false) };
    let mut line = Vec::new();
    BufReader::new(file).read_until(b'\n', &mut line)?;
    Ok(line.ends_with(b"\n"))
}

/// Opens a log at the cursor, or at its start if it has been replaced, and says at which.
fn open_at(path: &Path, cursor: &Cursor) -> Result<Option<(fs_err::File, Cursor)>> {
    let Some(mut file) = if_present(fs_err::File::open(path))? else { return Ok(None) };
    let mut opening = Vec::new();
    file.by_ref().take(64).read_to_end(&mut opening)?;
    check_format(path, &opening)?;

    let ending = [cursor.chain.as_bytes(), CHAIN_CLOSING].concat();
    let mut found = vec![0; ending.len()];
    file.seek(SeekFrom::Start(cursor.offset.saturating_sub(ending.len() as u64)))?;
    if cursor.offset > 0 && file.read_exact(&mut found).is_ok() && found == ending {
        return Ok(Some((file, cursor.clone())));
    }
    file.rewind()?;
    Ok(Some((file, Cursor::default())))
}

fn check_format(path: &Path, opening: &[u8]) -> Result<()> {
    let format = opening.strip_prefix(br#"{"format":"#).and_then(|rest| rest.split_once_str(","));
    match format.and_then(|(number, _)| number.to_str().ok()?.trim().parse::<u32>().ok()) {
        Some(format) if format > FORMAT => {
            let cause =
                format!("{} is in format {format}, which a newer Notary wrote", path.display());
            Err(Error::new(cause).hinted("Update this mod."))
        }
        _ => Ok(()),
    }
}

/// A line's text before its chain, and the chain.
fn split(line: &[u8]) -> Option<(&[u8], &str)> {
    let line = line.strip_suffix(CHAIN_CLOSING)?;
    let (rest, chain) = line.split_at_checked(line.len().checked_sub(CHAIN_DIGITS)?)?;
    Some((rest.strip_suffix(CHAIN_OPENING)?, chain.to_str().ok()?))
}

/// Empty for a damaged line.
fn chain_of(line: &[u8]) -> &str {
    split(line).map_or("", |(_, chain)| chain)
}

fn link(previous: &str, body: &[u8]) -> String {
    blake3::Hasher::new().update(previous.as_bytes()).update(body).finalize().to_hex()
        [..CHAIN_DIGITS]
        .to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn log_of(words: &[&str]) -> Vec<u8> {
        let mut cursor = Cursor::default();
        let entry = |word| Entry {
            at: Timestamp::UNIX_EPOCH,
            turn: TurnNumber(1),
            record: Record::Own(word),
        };
        words.iter().flat_map(|word| cursor.encode(&entry(word)).unwrap()).collect()
    }

    #[test]
    fn an_excerpt_is_what_the_whole_log_holds_however_that_was_cut_or_replaced() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let whole = |cursor| Log::read(file.path().to_owned(), cursor).unwrap();
        let (start, huge) = (Cursor::default(), format!("wanted {}", "x".repeat(200_000)));
        fs_err::write(&file, log_of(&["wanted"])).unwrap();
        let second_line = whole(&start).end();

        for first in ["wanted", "replaced"] {
            let text = log_of(&[first, "other", &huge, "wanted too", "other"]);
            for length in [0, 20, 300, text.len() - 1, text.len()] {
                fs_err::write(&file, &text[..length]).unwrap();
                assert_eq!(has_line(file.path()).unwrap(), length > 20);
                for cursor in [&start, &second_line] {
                    let log = whole(cursor);
                    let entries: Vec<Entry<String>> = log.entries_holding(&["wanted"]).collect();
                    let expected = (length > 20).then(|| (entries, log.is_from_start(), log.end()));
                    let excerpt = LogExcerpt::read(file.path(), cursor, "wanted").unwrap();
                    assert_eq!(excerpt.map(|it| (it.entries, it.is_from_start, it.end)), expected);
                }
            }
        }
    }
}
