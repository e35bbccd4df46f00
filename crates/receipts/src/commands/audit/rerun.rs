//! This module runs one recorded check again. The check's words are passed as arguments, and are
//! never put into a shell line.

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use notary_core::error::{Error, Result};
use notary_core::event::Dialect;
use notary_core::ui::progress;
use notary_core::{shell, sys};

use crate::checks::{self, Ending, OwnCommands};
use crate::evidence::disk;
use crate::record::{Rerun, Run};

/// As `timeout` and a shell report them, which is how the rules know them.
const TIMED_OUT: i32 = 124;
const NOT_FOUND: i32 = 127;

/// The check in full, as it would be typed.
pub(crate) fn spelled(run: &Run) -> String {
    let Some(rerun) = &run.rerun else { return run.command.clone() };
    let quoted = |text: &str| shlex::try_quote(text).map(String::from).unwrap_or_default();
    let variables = rerun.variables.iter().map(|(name, value)| format!("{name}={}", quoted(value)));
    let words = rerun.words.iter().enumerate().map(|(index, word)| {
        if rerun.globs.contains(&index) { word.clone() } else { quoted(word) }
    });
    variables.chain(words).collect::<Vec<_>>().join(" ")
}

/// Runs checks, each in a process group of its own, so that it can be ended with all it started.
pub(crate) struct Rerunner {
    own_commands: OwnCommands,
    limit: Duration,
    /// Ctrl-C does not reach another group, so it is caught here and passed on.
    is_interrupted: Arc<AtomicBool>,
}

enum End {
    Exited(Option<i32>),
    TimedOut,
    Interrupted,
}

impl Rerunner {
    pub fn new(own_commands: OwnCommands, limit: Duration) -> io::Result<Self> {
        let is_interrupted = Arc::default();
        for &signal in signal_hook::consts::TERM_SIGNALS {
            signal_hook::flag::register(signal, Arc::clone(&is_interrupted))?;
        }
        Ok(Self { own_commands, limit, is_interrupted })
    }

    /// `None` if the check cannot be run by itself.
    pub fn run(&self, then: &Run) -> Result<Option<Run>> {
        let (Some(rerun), Some(dir)) = (&then.rerun, &then.suite.dir) else { return Ok(None) };
        let progress = progress::spinner(&format!("Running {}", then.command));
        // A file, because a pipe would stay open for as long as any child of the check lives.
        let output = tempfile::NamedTempFile::new()?;
        let end = start(rerun, dir, output.as_file()).and_then(|child| self.wait(child));
        drop(progress);
        let (exit_code, output) = match end {
            Ok(End::Exited(code)) => (code, disk::saved_output(output.path()).unwrap_or_default()),
            Ok(End::TimedOut) => {
                (Some(TIMED_OUT), format!("Command timed out after {} s", self.limit.as_secs()))
            }
            Ok(End::Interrupted) => {
                return Err(Error::new("the audit was interrupted, and its check stopped"));
            }
            Err(error) => (Some(NOT_FOUND), error.to_string()),
        };
        let line = shlex::try_join(rerun.words.iter().map(String::as_str)).unwrap_or_default();
        let script = shell::parse(&line, Dialect::Bash, dir, None);
        let ending = Ending { exit_code, output: &output, ..Ending::default() };
        let readings = checks::read(&script, &checks::find(&script, &self.own_commands), ending);
        let reading = readings.into_iter().flatten().next();
        Ok(reading.map(|reading| Run { reading: Some(reading), ..then.clone() }))
    }

    fn wait(&self, mut child: Child) -> io::Result<End> {
        let deadline = Instant::now() + self.limit;
        let end = loop {
            if let Some(status) = child.try_wait()? {
                return Ok(End::Exited(status.code()));
            } else if self.is_interrupted.load(Ordering::Relaxed) {
                break End::Interrupted;
            } else if Instant::now() >= deadline {
                break End::TimedOut;
            }
            std::thread::sleep(Duration::from_millis(20));
        };
        sys::kill_group(&child)?;
        child.wait()?;
        Ok(end)
    }
}

fn start(rerun: &Rerun, dir: &Path, output: &File) -> io::Result<Child> {
    let mut command = match rerun.dialect {
        Dialect::Bash => in_bash(rerun, dir)?,
        Dialect::PowerShell => in_powershell(&rerun.words),
    };
    command.envs(rerun.variables.iter().cloned()).current_dir(dir);
    command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output.try_clone()?);
    sys::spawn_in_own_group(&mut command)
}

/// The shell finds the program, on Windows too, and is given the words as its arguments.
fn in_bash(rerun: &Rerun, dir: &Path) -> io::Result<Command> {
    let mut bash = Command::new("bash");
    bash.args(["-c", r#"exec "$@""#, "bash"]);
    for (index, word) in rerun.words.iter().enumerate() {
        if rerun.globs.contains(&index) {
            bash.args(matches(word, dir)?);
        } else {
            bash.arg(word);
        }
    }
    Ok(bash)
}

/// A cmdlet takes its options only from a line, so it gets one in which no other word stands bare.
fn in_powershell(words: &[String]) -> Command {
    let mut pwsh = Command::new(if cfg!(windows) { "powershell" } else { "pwsh" });
    let mut line = vec!["&".to_owned()];
    for (index, word) in words.iter().enumerate() {
        let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        if word.starts_with('-') && is_plain {
            line.push(word.clone());
        } else {
            line.push(format!("$env:NOTARY_WORD_{index}"));
            pwsh.env(format!("NOTARY_WORD_{index}"), word);
        }
    }
    pwsh.args(["-NoProfile", "-Command", &format!("{}; exit $LASTEXITCODE", line.join(" "))]);
    pwsh
}

/// The names that Bash would put in a pattern's place.
fn matches(pattern: &str, dir: &Path) -> io::Result<Vec<String>> {
    let listed = Command::new("bash")
        .args(["-c", r"IFS=; printf '%s\0' $1", "bash", pattern])
        .current_dir(dir)
        .output()?;
    Ok(String::from_utf8_lossy(&listed.stdout).split_terminator('\0').map(str::to_owned).collect())
}
