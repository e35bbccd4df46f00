//! Splits a file into lines of bounded length.

use std::borrow::Cow;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use bstr::ByteSlice;
use fs_err::File;

use super::MAX_LINE_BYTES;
use crate::client::field;

pub(super) struct Lines {
    reader: BufReader<File>,
    /// How much of the reader's buffer the last line was lent from.
    lent: usize,
    /// For a line that reaches past the reader's buffer.
    gathered: Vec<u8>,
    number: u64,
    position: u64,
}

pub(super) enum Line<'a> {
    Text { number: u64, text: Cow<'a, str> },
    TooLong,
}

impl Lines {
    pub fn open(path: &Path) -> io::Result<Self> {
        let reader = BufReader::with_capacity(128 << 10, File::open(path)?);
        Ok(Self { reader, lent: 0, gathered: Vec::new(), number: 0, position: 0 })
    }

    pub fn seek(&mut self, offset: u64) -> io::Result<()> {
        self.lent = 0;
        self.position = self.reader.seek(SeekFrom::Start(offset))?;
        Ok(())
    }

    /// The offset after the last line that was read to its newline.
    pub fn position(&self) -> u64 {
        self.position
    }

    pub fn next(&mut self) -> io::Result<Option<Line<'_>>> {
        self.reader.consume(std::mem::take(&mut self.lent));
        let buffered = self.reader.fill_buf()?;
        if buffered.is_empty() {
            return Ok(None);
        }
        self.number += 1;
        let bytes = if let Some(end) = buffered.find_byte(b'\n') {
            self.lent = end + 1;
            &self.reader.buffer()[..self.lent]
        } else {
            self.gathered.clear();
            let mut bounded = self.reader.by_ref().take(MAX_LINE_BYTES as u64 + 1);
            let length = bounded.read_until(b'\n', &mut self.gathered)?;
            if length > MAX_LINE_BYTES && !self.gathered.ends_with(b"\n") {
                self.position += (length + self.reader.skip_until(b'\n')?) as u64;
                return Ok(Some(Line::TooLong));
            }
            &self.gathered
        };
        if bytes.ends_with(b"\n") {
            self.position += bytes.len() as u64;
        }
        Ok(Some(Line::Text { number: self.number, text: field::well_formed(bytes) }))
    }

    /// Calls `visit` with the text of each line that is left, but for those that are too long.
    pub fn for_each(&mut self, mut visit: impl FnMut(&str)) -> io::Result<()> {
        while let Some(line) = self.next()? {
            if let Line::Text { text, .. } = line {
                visit(&text);
            }
        }
        Ok(())
    }
}
