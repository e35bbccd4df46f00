//! What the start and the end of a file tell, without reading what lies between.

use std::convert::identity;
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::lines::{Line, Lines};
use super::rows::{Row, parse};

/// Looks through ever more of the file's end, since one row can be of any length.
pub(super) fn last_time(path: &Path) -> io::Result<Option<Timestamp>> {
    let (length, mut window) = (fs_err::metadata(path)?.len(), 8 << 10);
    let mut lines = Lines::open(path)?;
    loop {
        lines.seek(length.saturating_sub(window))?;
        let mut last = None;
        lines.for_each(|text| {
            last = parse(text).map_while(identity).find_map(|row| row.time()).or(last);
        })?;
        if last.is_some() || window >= length {
            return Ok(last);
        }
        window *= 8;
    }
}

/// Where and when a file's conversation began.
pub(super) struct Opening {
    pub session: Option<String>,
    pub folder: Option<PathBuf>,
    pub time: Option<Timestamp>,
}

impl Opening {
    /// Reads no further than the first message.
    pub fn of(path: &Path) -> io::Result<Option<Self>> {
        let mut lines = Lines::open(path)?;
        while let Some(line) = lines.next()? {
            let Line::Text { text, .. } = line else { continue };
            let is_message = |row: &Row| matches!(row.kind(), "user" | "assistant");
            if let Some(row) = parse(&text).map_while(identity).find(is_message) {
                return Ok(Some(Self {
                    session: row.session_id.text().map(str::to_owned),
                    folder: row.cwd.text().map(PathBuf::from),
                    time: row.time(),
                }));
            }
        }
        Ok(None)
    }
}
