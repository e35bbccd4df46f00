//! Which paths unpacking an archive writes. Only the archive knows, so its own program is asked to
//! list it.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use bstr::ByteSlice;

use super::glob;
use crate::workspace::ProjectPath;

/// A compressed `tar` has to be read to its end.
const MAX_TIME: Duration = Duration::from_secs(3);
const MAX_LISTING_BYTES: u64 = 16 << 20;

/// An archive that a command unpacks.
#[derive(Clone, Debug, PartialEq)]
pub struct Archive {
    /// It may be a pattern, and a zip's may lack its ending.
    pub file: PathBuf,
    /// Whether the command may leave some of the members out.
    pub is_picked_from: bool,
    /// Whether a folder that is a member first loses all that it holds.
    pub empties_folders: bool,
    pub(super) format: Format,
    pub(super) landing: Landing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Format {
    Tar,
    Zip,
}

/// How a member's name becomes a path in the folder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Landing {
    /// Without so many of its first folders.
    Stripped(usize),
    /// Without any folder.
    Flat,
    /// As it stands, even if that leads out of the folder.
    Verbatim,
}

impl Archive {
    /// The files that its name stands for.
    pub fn files(&self) -> Vec<PathBuf> {
        let deadline = Instant::now() + MAX_TIME;
        let mut files = vec![self.file.clone()];
        if !self.file.is_file() {
            files = glob::expand(&self.file, &mut || Instant::now() < deadline);
            files.retain(|file| file.is_file());
        }
        if files.is_empty() {
            let mut with_ending = self.file.clone().into_os_string();
            with_ending.push(".zip");
            files.push(with_ending.into());
        }
        files
    }

    /// Where its members land if it is unpacked into a folder. `None` if it cannot be listed, or
    /// not in time.
    pub fn members_in(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        let deadline = Instant::now() + MAX_TIME;
        let mut members = Vec::new();
        for file in self.files() {
            for line in self.format.listing(&file, deadline)?.lines() {
                let name = if self.format == Format::Tar { unescaped(line) } else { line.to_vec() };
                members.extend(self.landing.of(&name).map(|it| folder.join(it.to_path())));
            }
        }
        Some(members)
    }
}

impl Landing {
    fn of(self, name: &[u8]) -> Option<ProjectPath> {
        let names: Vec<&[u8]> = name.split_str("/").filter(|it| !it.is_empty()).collect();
        let stripped = match self {
            Self::Stripped(count) => count,
            Self::Flat => names.len().saturating_sub(1),
            Self::Verbatim => return Some(ProjectPath::new(name)),
        };
        let mut kept = names.get(stripped..)?.to_vec();
        kept.retain(|it| !matches!(*it, b"." | b".."));
        (!kept.is_empty()).then(|| ProjectPath::new(kept.join(&b'/')))
    }
}

impl Format {
    fn listing(self, file: &Path, deadline: Instant) -> Option<Vec<u8>> {
        // A pipe would be used up, and `tar` takes `host:name` for another machine's file.
        if !file.is_file() || !file.starts_with("/") {
            return None;
        }
        let (program, option) = match self {
            Self::Tar => ("tar", "-tf"),
            Self::Zip => ("unzip", "-Z1"),
        };
        let mut child = Command::new(program)
            .arg(option)
            .arg(file)
            .env_remove("TAR_OPTIONS")
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .ok()?;
        let (stdout, (sender, receiver)) = (child.stdout.take()?, mpsc::channel());
        thread::spawn(move || {
            let mut names = Vec::new();
            _ = sender.send(stdout.take(MAX_LISTING_BYTES).read_to_end(&mut names).map(|_| names));
        });
        let names = receiver.recv_timeout(deadline.saturating_duration_since(Instant::now()));
        let names = names.ok().and_then(Result::ok);
        let names = names.filter(|it| (it.len() as u64) < MAX_LISTING_BYTES);
        if names.is_none() {
            _ = child.kill();
        }
        child.wait().ok()?.success().then_some(names?)
    }
}

/// `tar` lists a byte that it cannot print as C would write it.
fn unescaped(mut listed: &[u8]) -> Vec<u8> {
    let mut name = Vec::new();
    loop {
        let (byte, rest) = match listed {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', rest @ ..] => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), rest)
            }
            [b'\\', letter, rest @ ..] => {
                let control = b"abtnvfr".iter().zip(7..).find(|(it, _)| *it == letter);
                (control.map_or(*letter, |(_, byte)| byte), rest)
            }
            [byte, rest @ ..] => (*byte, rest),
            [] => return name,
        };
        name.push(byte);
        listed = rest;
    }
}
