//! Where a command's words go, and how it ends.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use serde::Serialize;

use crate::error::Result;
use crate::text;
use crate::ui::pane::Output;
use crate::ui::view::{Line, Tone, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    /// Or a check found something.
    Refused = 1,
}

/// All that a command has to say, as data. `--json` prints its fields, which are a released
/// interface, and a person is shown its view.
pub trait Report: Serialize {
    fn view(&self) -> View;
}

/// The terminal, or a view when a slash command runs a subcommand.
pub struct Console {
    captured: Option<View>,
    wants_json: bool,
}

impl Console {
    /// Runs a command on the process's own streams, and reports its error there.
    pub fn run(command: impl FnOnce(&mut Self) -> Result<Exit>) -> ExitCode {
        ExitCode::from(Self { captured: None, wants_json: false }.finish(command))
    }

    pub(crate) fn capture(command: impl FnOnce(&mut Self) -> Result<Exit>) -> Output {
        let mut console = Self { captured: Some(View::default()), wants_json: false };
        let exit_code = console.finish(command);
        let view = console.captured.unwrap_or_default();
        Output {
            text: view.clone().without_diffs().to_string().trim_end().to_owned(),
            exit_code,
            view,
        }
    }

    /// Sets how [`Self::report`] prints.
    pub fn use_json(&mut self, wants_json: bool) {
        self.wants_json = wants_json;
    }

    /// Whether a script reads the report, so that nothing else may go to stdout.
    pub fn wants_json(&self) -> bool {
        self.wants_json
    }

    pub fn report(&mut self, report: &impl Report) -> Result<()> {
        if self.wants_json { self.json(report) } else { self.show(report.view()) }
    }

    /// Shows a person something that is no part of the report. JSON output leaves it out.
    pub fn remark(&mut self, view: impl Into<View>) -> Result<()> {
        if self.wants_json { Ok(()) } else { self.show(view) }
    }

    pub fn show(&mut self, view: impl Into<View>) -> Result<()> {
        let view = view.into();
        match &mut self.captured {
            Some(captured) => captured.append(view),
            None => anstream::stdout().write_all(format!("{view:#}").as_bytes())?,
        }
        Ok(())
    }

    pub fn say(&mut self, words: impl AsRef<str>) -> Result<()> {
        self.show(Line::plain(words))
    }

    /// Like `show`, on stderr.
    pub fn warn(&mut self, view: impl Into<View>) -> Result<()> {
        if self.captured.is_some() {
            return self.show(view);
        }
        Ok(anstream::stderr().write_all(format!("{:#}", view.into()).as_bytes())?)
    }

    /// One line of JSON.
    pub fn json(&mut self, value: &impl Serialize) -> Result<()> {
        let mut line = String::new();
        // JSON escapes the C0 controls, and leaves the others for a terminal to act on.
        for c in serde_json::to_string(value)?.chars() {
            if text::is_active(c) {
                line.extend(format!("\\u{:04x}", u32::from(c)).chars());
            } else {
                line.push(c);
            }
        }
        line.push('\n');
        self.bytes(line.as_bytes())
    }

    /// Exact bytes, for another program. Ask `is_piped` first if they hold outside text.
    pub fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        match &mut self.captured {
            Some(captured) => String::from_utf8_lossy(bytes)
                .lines()
                .for_each(|line| captured.push(Line::plain(line))),
            None => io::stdout().write_all(bytes).and_then(|()| io::stdout().flush())?,
        }
        Ok(())
    }

    /// Whether the output goes to a file or a program, rather than to a person.
    pub fn is_piped(&self) -> bool {
        self.captured.is_none() && !io::stdout().is_terminal()
    }

    pub fn is_slash_command(&self) -> bool {
        self.captured.is_some()
    }

    /// What the user typed to get here, `/changes` or `changes`, for a next step to start with.
    pub fn as_typed(&self, command: &str) -> String {
        format!("{}{command}", if self.is_slash_command() { "/" } else { "" })
    }

    pub fn is_terminal(&self) -> bool {
        self.captured.is_none() && io::stdout().is_terminal()
    }

    /// Asks a yes-or-no question. `None` if nobody is there to ask, or the output is JSON.
    pub fn confirm(&mut self, question: &str) -> Result<Option<bool>> {
        if self.wants_json || !self.is_terminal() || !io::stdin().is_terminal() {
            return Ok(None);
        }
        self.bytes(format!("{question} [y/N] ").as_bytes())?;
        let mut answer = String::new();
        io::stdin().read_line(&mut answer)?;
        Ok(Some(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")))
    }

    fn finish(&mut self, command: impl FnOnce(&mut Self) -> Result<Exit>) -> u8 {
        match command(self) {
            Ok(exit) => exit as u8,
            Err(error) if error.is_closed_pipe() => 0,
            Err(error) => {
                let label = if error.is_refusal() { "Refused: " } else { "Error: " };
                let mut view =
                    View::from(Line::of(Tone::Bad, label).then(Tone::Plain, error.to_string()));
                if let Some(hint) = error.hint() {
                    view.push(Line::of(Tone::Accent, "Hint: ").then(Tone::Plain, hint));
                }
                let _ = self.warn(view);
                if error.is_refusal() { 1 } else { 2 }
            }
        }
    }
}
