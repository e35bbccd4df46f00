//! Learns the real exit status of a check whose command line hides it, without changing the line.
//!
//! A *shadow* is a shell function that is named after a program. It runs that program, appends the
//! status and the words to the call's *record*, and ends as the program did. `shadow.sh` has it.
//!
//! The client's prelude gets one short line, which reads the *watch list* if that is not empty.
//! Before a call with such a check, the hook adds a line to the list. That line recognises the
//! call's own shell, and defines the shadows there and nowhere else. After the call, the hook takes
//! the line out and reads the record. Without the hook, the list stays empty.
//!
//! `plan` decides which lines can be watched unnoticed. What a status proves is left to `checks`.

mod plan;
mod statuses;

use std::fmt::Write;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use notary_core::client::prelude;
use notary_core::error::Result;
use notary_core::event::ids::{CallId, SessionId};
use notary_core::event::{Event, EventKind};
use notary_core::shell::Script;
use notary_core::{debug, sys};

use self::plan::WatchPlan;
use crate::checks::Check;

const SHADOW: &str = include_str!("watch/shadow.sh");
const MAX_RECORD_BYTES: u64 = 1 << 20;
/// Marks the lines of the main thread in the watch list.
const MAIN_THREAD: &str = "main";

/// One conversation's watch list and records. Use it only while the conversation's log is open,
/// whose lock keeps two hooks from rewriting the list at once.
pub(crate) struct ExitWatcher {
    folder: PathBuf,
    /// How the name of each of this conversation's records starts in the sandbox's folder.
    sandbox_prefix: String,
    is_on: bool,
    is_main_thread: bool,
}

impl ExitWatcher {
    pub fn new(session: &SessionId, event: &Event, is_on: bool) -> Result<Self> {
        Ok(Self {
            folder: prelude::folder(session)?.join("exits"),
            sandbox_prefix: format!("exits-{session}-"),
            // Git Bash has never been tried.
            is_on: is_on && cfg!(unix),
            is_main_thread: event.agent.is_none(),
        })
    }

    /// Sets up as a conversation starts, and tidies up as a turn or the conversation ends.
    pub fn keep_up(&self, event: &EventKind) {
        or_unwatched(self.try_keep_up(event));
    }

    /// Watches the checks of a call that is about to run in `cwd`, if there is a need and a way.
    pub fn watch(&self, call: &CallId, line: &str, cwd: &Path, script: &Script, checks: &[Check]) {
        if self.is_on
            && let Some(plan) = WatchPlan::of(line, script, checks)
        {
            debug!("watching {:?} in {call}", plan.shadows.keys());
            or_unwatched(self.add_to_list(call, line, cwd, plan));
        }
    }

    /// Ends the watch on a call. Gives each status that is known, with its command's index.
    pub fn finish(&self, call: &CallId, script: &Script) -> Vec<(usize, i32)> {
        let record = or_unwatched(self.take_record(call));
        statuses::of_commands(&String::from_utf8_lossy(&record), script)
    }

    fn try_keep_up(&self, event: &EventKind) -> Result<()> {
        match event {
            EventKind::SessionStart { .. } if self.is_on => {
                let list = quote_path(&self.list());
                prelude::add(&format!("{{ [ ! -s {list} ] || . {list}; }} 2>/dev/null || :"))?;
            }
            // A call that was denied or interrupted has no end.
            EventKind::Answer { .. } | EventKind::Interrupt { .. } | EventKind::ApiFailure
                if self.is_main_thread =>
            {
                self.rewrite_list(|thread, _| thread != MAIN_THREAD, "")?;
            }
            EventKind::SessionEnd if self.folder.exists() => self.remove_all()?,
            _ => {}
        }
        Ok(())
    }

    fn add_to_list(
        &self,
        call: &CallId,
        line: &str,
        cwd: &Path,
        plan: WatchPlan<'_>,
    ) -> Result<()> {
        // Without the client's folder there is no prelude to read the list.
        if !self.folder.parent().is_some_and(Path::is_dir) {
            return Ok(());
        }
        let shadow_file = self.folder.join("shadow");
        sys::write_atomically(&shadow_file, SHADOW.as_bytes())?;

        let [record, sandbox_record] = self.records(call).map(|path| quote_path(&path));
        let programs: Vec<String> = plan.programs.iter().map(quote).collect();
        let mut steps = vec![
            format!(". {}", quote_path(&shadow_file)),
            format!(
                "__notary_take_on {} {record} {sandbox_record} {} {}",
                quote_path(cwd),
                prelude::SANDBOX_SIGN,
                programs.join(" ")
            ),
        ];
        for (name, is_piped) in plan.shadows {
            let output = if is_piped { "piped" } else { "direct" };
            steps.push(format!("__notary_shadow {output} {}", quote(name)));
        }
        let entry = format!(
            "case {} in *{}*) {} ;; esac # {} {}\n",
            prelude::STARTING_TEXT,
            quote(prelude::sign_of(line)),
            steps.join(" && "),
            if self.is_main_thread { MAIN_THREAD } else { "subagent" },
            file_name(call),
        );
        Ok(self.rewrite_list(|_, _| true, &entry)?)
    }

    fn take_record(&self, call: &CallId) -> Result<Vec<u8>> {
        let name = file_name(call);
        self.rewrite_list(|_, call| call != name, "")?;
        let mut record = Vec::new();
        for path in self.records(call) {
            if let Some(file) = sys::if_present(sys::open_unfollowed(&path))? {
                file.take(MAX_RECORD_BYTES).read_to_end(&mut record)?;
                sys::remove_if_present(&path)?;
                break;
            }
        }
        Ok(record)
    }

    fn list(&self) -> PathBuf {
        self.folder.join("list")
    }

    /// Where a call's shell writes. Only a sandboxed one uses the second place, so that a link
    /// which a sandboxed command has left there is never followed with more rights than it had.
    fn records(&self, call: &CallId) -> [PathBuf; 2] {
        let name = file_name(call) + ".record";
        let in_sandbox = prelude::sandbox_folder().join(format!("{}{name}", self.sandbox_prefix));
        [self.folder.join(name), in_sandbox]
    }

    /// Keeps the lines whose thread and call `keeps` accepts, and adds `entry`.
    fn rewrite_list(&self, keeps: impl Fn(&str, &str) -> bool, entry: &str) -> io::Result<()> {
        let old = sys::if_present(fs_err::read_to_string(self.list()))?.unwrap_or_default();
        let is_kept = |line: &&str| {
            let mut last_words = line.split_ascii_whitespace().rev();
            last_words.next().zip(last_words.next()).is_some_and(|(call, of)| keeps(of, call))
        };
        let new: String = old.split_inclusive('\n').filter(is_kept).chain([entry]).collect();
        if new == old { Ok(()) } else { sys::write_atomically(&self.list(), new.as_bytes()) }
    }

    fn remove_all(&self) -> io::Result<()> {
        sys::if_present(fs_err::remove_dir_all(&self.folder))?;
        // The sandbox's folder may be another user's, and what is left there does no harm.
        for path in sys::entries_of(&prelude::sandbox_folder()).unwrap_or_default() {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with(&self.sandbox_prefix) {
                let _ = fs_err::remove_file(&path);
            }
        }
        Ok(())
    }
}

/// A watch that fails only leaves the output to decide, so it is no reason to miss the step.
fn or_unwatched<T: Default>(result: Result<T>) -> T {
    result.unwrap_or_else(|error| {
        debug!("exit codes are not watched: {error}");
        T::default()
    })
}

fn file_name(call: &CallId) -> String {
    call.as_str().replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

fn quote_path(path: &Path) -> String {
    quote(path.as_os_str().as_encoded_bytes())
}

/// One word on one line, which bash and zsh take for these bytes whatever their options or locale.
fn quote(text: impl AsRef<[u8]>) -> String {
    let mut word = String::from("$'");
    for &byte in text.as_ref() {
        if (b' '..=b'~').contains(&byte) && !b"'\\!".contains(&byte) {
            word.push(byte.into());
        } else {
            let _ = write!(word, "\\{byte:03o}");
        }
    }
    word + "'"
}
