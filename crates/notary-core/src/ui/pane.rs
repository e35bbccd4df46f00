//! `<mod> ui`: the exchange with the mod's module in the client, `plugins/common/notary.tsx`.
//!
//! The module sends what happened, with the state that it was last given, and draws the answer.
//! It decides nothing. The two ship together, so this is no public interface.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::Parser;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Mod;
use crate::error::Result;
use crate::event::ids::SessionId;
use crate::store::{Journal, Store, Unread};
use crate::ui::view::{Line, View};
use crate::ui::{Console, Exit};
use crate::workspace::Project;

/// The client draws 100,000 characters, and nothing after them.
const DRAWING_LIMIT: usize = 90_000;

/// `S` is what the mod remembers between requests, and `A` what its buttons carry.
#[derive(Debug, Deserialize)]
pub struct Request<S, A> {
    /// It may have no log yet.
    pub session: SessionId,
    root: PathBuf,
    /// `None` at first, and after `/clear`.
    pub state: Option<S>,
    #[serde(default)]
    pub is_pane_open: bool,
    #[serde(default)]
    pub size: PaneSize,
    pub trigger: Trigger<A>,
    /// What a field held when Enter was pressed in it.
    #[serde(default)]
    pub typed: String,
}

/// The room in the pane when it was last drawn.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct PaneSize {
    pub columns: usize,
    pub rows: usize,
}

impl Default for PaneSize {
    fn default() -> Self {
        Self { columns: 80, rows: 23 }
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trigger<A> {
    /// A call has ended while the pane is open.
    Refresh,
    /// The user sent a prompt. The hooks may not have recorded it yet.
    Prompt,
    /// The main thread has stopped, and its hooks have run.
    TurnEnd,
    /// The same for a subagent.
    AgentEnd,
    Press(A),
    /// The slash command, with whatever was typed after it.
    Command(String),
}

#[derive(Debug, Default, Serialize)]
pub struct Response<S> {
    pub state: S,
    /// Wanted whenever the pane is open or is to be.
    pub pane: Option<View>,
    pub opens_pane: bool,
    /// Whether a pane that opens asks for the whole window.
    pub takes_window: bool,
    /// A prompt to send for the user, who pressed a button for that.
    pub prompt: Option<String>,
    /// A program and its arguments, which is to have the terminal until it ends.
    pub editor: Option<Vec<String>>,
    /// The key of the button that the keyboard should move to.
    pub focus: Option<String>,
    /// A command to put into the prompt, for the user to send.
    pub fill: Option<String>,
    /// An action to send once this answer is drawn, for work that takes a while.
    pub continues_with: Option<serde_json::Value>,
    pub band: Option<Line>,
    /// On `TurnEnd`: a line under the answer.
    pub stamp: Option<String>,
    /// On `Command`. The model may get to read it, so it never holds a file's content.
    pub output: Option<Output>,
}

#[derive(Debug, Serialize)]
pub struct Output {
    pub text: String,
    pub exit_code: u8,
    /// The same with its diffs, which only a pane may show.
    #[serde(skip)]
    pub view: View,
}

impl Output {
    pub fn new(text: &str, exit_code: u8) -> Self {
        Self {
            text: crate::text::inert_lines(text.trim_end()).into(),
            exit_code,
            view: View::default(),
        }
    }
}

impl<S: DeserializeOwned, A: DeserializeOwned> Request<S, A> {
    pub fn from_stdin() -> Result<Self> {
        Ok(serde_json::from_str(&io::read_to_string(io::stdin())?)?)
    }

    pub fn project(&self) -> Project {
        Project::at(&self.root)
    }

    /// Runs a slash command's words as the subcommand that they spell, in this conversation.
    pub fn run_subcommand<C: Parser>(
        &self,
        this: &Mod,
        words: impl IntoIterator<Item = String>,
        run: impl FnOnce(C, &mut Console) -> Result<Exit>,
    ) -> Result<Output> {
        // The command can come before the conversation's first hook, or the first since `/cd`.
        let mut journal =
            Journal::<Unread>::open(&Store::of(this.name)?, &self.session, &self.project())?;
        journal.move_to(&self.root, journal.conversation().turns.current())?;
        drop(journal);

        let target =
            [this.name, "--session", self.session.as_str(), "--project"].map(OsString::from);
        let arguments = target
            .into_iter()
            .chain([self.root.clone().into()])
            .chain(words.into_iter().map(Into::into));
        Ok(match C::try_parse_from(arguments) {
            Ok(command) => Console::capture(|console| run(command, console)),
            Err(usage) => Output::new(&usage.to_string(), if usage.use_stderr() { 2 } else { 0 }),
        })
    }
}

impl<S: Serialize> Response<S> {
    pub fn print(mut self) -> Result<Exit> {
        #[derive(Serialize)]
        struct Wire<S> {
            #[serde(flatten)]
            response: Response<S>,
            /// For where no pane can be drawn.
            pane_text: Option<String>,
        }

        if let Some(pane) = &mut self.pane {
            pane.cut_at(DRAWING_LIMIT);
        }
        let opening = self.pane.clone().filter(|_| self.opens_pane);
        let pane_text = opening.map(|pane| pane.without_diffs().to_string().trim_end().to_owned());
        io::stdout().write_all(&serde_json::to_vec(&Wire { response: self, pane_text })?)?;
        Ok(Exit::Done)
    }
}
