//! Running the `git` program so that it only reads: it takes no lock, refreshes no index, fetches
//! nothing, and starts no hook or file system monitor.
//!
//! No one switch turns filters off. They run for subcommands that compare the work tree with the
//! index, such as `status` and `diff`: see [`super::status_without_filters`] before adding one.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::{env, thread};

use bstr::ByteSlice;

use crate::error::{Error, Result};
use crate::text;
use crate::workspace::ProjectPath;

/// A command for the repository of this work tree and no other. `words` are split at spaces.
pub(super) fn git(work_tree: &Path, words: &str) -> Command {
    let mut command = Command::new("git");
    for (name, _) in env::vars_os() {
        // `GIT_DIR` and its like would name another repository. Settings may hold `safe.directory`.
        let starts_with = |prefix: &str| name.as_encoded_bytes().starts_with(prefix.as_bytes());
        if starts_with("GIT_") && !starts_with("GIT_CONFIG_") && name != "GIT_EXEC_PATH" {
            command.env_remove(&name);
        }
    }
    command
        .env("GIT_CEILING_DIRECTORIES", work_tree.parent().unwrap_or(work_tree))
        .env("GIT_OPTIONAL_LOCKS", "0")
        .env("GIT_NO_LAZY_FETCH", "1")
        // This stops a git that is too old to know the variable above.
        .env("GIT_ALLOW_PROTOCOL", "none")
        .args(["-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null", "-C"])
        .arg(work_tree)
        .args(words.split(' '))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    command
}

/// What git prints, given this input. Any exit code but 0 is a failure.
pub(super) fn output(command: &mut Command, input: &str) -> Result<Vec<u8>> {
    output_if_found(command, input)?.ok_or_else(|| failure(b""))
}

/// The same for a subcommand that says "there is none" by exiting 1 in silence.
pub(super) fn output_if_found(command: &mut Command, input: &str) -> Result<Option<Vec<u8>>> {
    let mut child = spawn(command)?;
    let mut stdin = child.stdin.take().expect("it is piped");
    let output = thread::scope(|scope| {
        if input.is_empty() {
            drop(stdin);
        } else {
            // If git stops reading, its exit code tells why.
            scope.spawn(move || stdin.write_all(input.as_bytes()));
        }
        child.wait_with_output()
    })?;
    match output.status.code() {
        Some(0) => Ok(Some(output.stdout)),
        Some(1) if output.stderr.is_empty() => Ok(None),
        _ => Err(failure(&output.stderr)),
    }
}

/// The records that `-z` prints.
pub(super) fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split_str("\0").filter(|record| !record.is_empty())
}

pub(super) fn absolute(work_tree: &Path, name: &[u8]) -> PathBuf {
    work_tree.join(ProjectPath::new(name).to_path())
}

/// A git that stays to answer one request after another, where a process for each would be slow.
pub(super) struct Dialogue(Mutex<Speaker>);

struct Speaker {
    child: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
    stderr: Option<thread::JoinHandle<Vec<u8>>>,
    last_words: Vec<u8>,
}

impl Dialogue {
    pub fn start(command: &mut Command) -> Result<Self> {
        let mut child = spawn(command)?;
        let mut stderr = child.stderr.take().expect("it is piped");
        let stderr = thread::spawn(move || {
            let mut said = Vec::new();
            _ = stderr.read_to_end(&mut said);
            said
        });
        Ok(Self(Mutex::new(Speaker {
            requests: child.stdin.take().expect("it is piped"),
            replies: BufReader::new(child.stdout.take().expect("it is piped")),
            stderr: Some(stderr),
            last_words: Vec::new(),
            child,
        })))
    }

    /// `read` must take the whole reply. After one failure, every request fails.
    pub fn ask<T>(
        &self,
        request: &[u8],
        read: impl FnOnce(&mut dyn BufRead) -> io::Result<T>,
    ) -> Result<T> {
        let speaker = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let reply = speaker.requests.write_all(request).and_then(|()| read(&mut speaker.replies));
        reply.map_err(|_| failure(speaker.end()))
    }
}

impl Speaker {
    fn end(&mut self) -> &[u8] {
        if let Some(stderr) = self.stderr.take() {
            _ = (self.child.kill(), self.child.wait());
            self.last_words = stderr.join().unwrap_or_default();
        }
        &self.last_words
    }
}

impl Drop for Speaker {
    fn drop(&mut self) {
        self.end();
    }
}

/// One field of a reply, without the byte that ends it.
pub(super) fn read_field(replies: &mut dyn BufRead, end: u8) -> io::Result<Vec<u8>> {
    let mut field = Vec::new();
    replies.read_until(end, &mut field)?;
    if field.pop() == Some(end) { Ok(field) } else { Err(io::ErrorKind::UnexpectedEof.into()) }
}

fn spawn(command: &mut Command) -> Result<Child> {
    command.spawn().map_err(|error| {
        Error::new(format!("git could not be started: {error}"))
            .hinted("Install git, and put it on the PATH.")
    })
}

fn failure(stderr: &[u8]) -> Error {
    let said = text::excerpt(&stderr.to_str_lossy(), 400);
    Error::new(format!("git failed: {}", text::inert(&said)))
        .hinted("See whether `git status` works there.")
}
