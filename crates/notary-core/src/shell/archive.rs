//! Which paths unpacking an archive writes. Only the archive knows, so its own program is asked to
//! list it.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use bstr::ByteSlice;

use crate::workspace::ProjectPath;

/// A compressed `tar` has to be read to its end.
const MAX_TIME: Duration = Duration::from_secs(3);
const MAX_LISTING_BYTES: u64 = 16 << 20;

/// An archive that a command unpacks.
#[derive(Clone, Debug, PartialEq)]
pub struct Archive {
    pub(super) file: PathBuf,
    pub(super) format: Format,
    /// How many folders are taken off the start of each name. `None` if all of them are.
    pub(super) strip: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Format {
    Tar,
    Zip,
}

impl Archive {
    /// Where its members land if it is unpacked into a folder, though the command may pick only
    /// some. `None` if it cannot be listed, or not in time.
    pub fn members_in(&self, folder: &Path) -> Option<Vec<PathBuf>> {
        let listing = self.listing()?;
        let landing = |name: &[u8]| {
            let names: Vec<&[u8]> = name.split_str("/").filter(|it| !it.is_empty()).collect();
            let kept = names.get(self.strip.unwrap_or(names.len().saturating_sub(1))..)?;
            // Neither program lets a name climb out of the folder.
            let kept: Vec<&[u8]> =
                kept.iter().copied().filter(|it| !matches!(*it, b"." | b"..")).collect();
            (!kept.is_empty()).then(|| folder.join(ProjectPath::new(kept.join(&b'/')).to_path()))
        };
        Some(listing.lines().filter_map(landing).collect())
    }

    fn listing(&self) -> Option<Vec<u8>> {
        // A pipe would be used up, and `tar` takes `host:name` for another machine's file.
        if !self.file.is_file() || !self.file.starts_with("/") {
            return None;
        }
        let (program, option) = match self.format {
            Format::Tar => ("tar", "-tf"),
            Format::Zip => ("unzip", "-Z1"),
        };
        let mut child = Command::new(program)
            .arg(option)
            .arg(&self.file)
            .env("TAR_OPTIONS", "--quoting-style=literal")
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
        let names = receiver.recv_timeout(MAX_TIME).ok().and_then(Result::ok);
        let names = names.filter(|it| (it.len() as u64) < MAX_LISTING_BYTES);
        if names.is_none() {
            _ = child.kill();
        }
        child.wait().ok()?.success().then_some(names?)
    }
}
