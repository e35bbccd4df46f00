//! A conversation's history is its changes in order, each with its prompt and who decided it.

mod recording;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use notary_core::client::transcript::{Entry, Facts, Transcript};
use notary_core::event::ids::{CallId, SessionId};
use notary_core::event::turns::{Mark, TurnNumber, Turns};
use notary_core::event::{Action, Call, Edit, EventKind, Outcome, Status};
use notary_core::secrets;
use notary_core::store::shared::changes::FileState;
use notary_core::workspace::{Project, ProjectPath};
use serde::Serialize;

use self::recording::Recording;
use super::oversight::Basis;
use crate::record::Oversight;

const PROMPT_CHARS: usize = 200;

pub struct ConversationHistory {
    pub session: SessionId,
    pub project: Project,
    /// The start of each prompt. A turn that no prompt began has none.
    pub prompts: BTreeMap<TurnNumber, String>,
    /// Claude's changes, and between them the reverts that Changes made.
    pub writes: Vec<HistoryChange>,
    /// How many commands and MCP calls ran without Changes watching.
    pub unwatched_calls: usize,
    /// How many steps Changes watched, but could not see or copy all of.
    pub partly_seen_steps: usize,
    pub is_recorded: bool,
    pub facts: Facts,
}

/// What one call did to one file.
#[derive(Serialize)]
pub struct HistoryChange {
    #[serde(serialize_with = "as_text")]
    pub path: ProjectPath,
    pub time: Option<Timestamp>,
    pub tool: String,
    #[serde(flatten)]
    pub origin: Origin,
    /// Someone else may have made it while the call ran.
    pub uncertain: bool,
    /// `None` for a revert, a restore or a redo.
    #[serde(skip)]
    pub call: Option<CallId>,
    /// The file before and after, where Changes recorded it.
    #[serde(skip)]
    pub states: Option<(FileState, FileState)>,
    #[serde(skip)]
    pub request: Option<EditRequest>,
}

#[derive(Clone, Copy, Serialize)]
pub struct Origin {
    pub prompt: Option<TurnNumber>,
    pub oversight: Oversight,
    pub basis: Basis,
}

/// An edit as the transcript tells it.
pub struct EditRequest {
    pub edit: Edit,
    /// The file's text before, or for a notebook the cell's. The client omits a large file's.
    pub original: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    CountsOnly,
    WithText,
}

#[derive(Clone, Copy, Default, Serialize)]
pub struct OversightCounts {
    pub decided: usize,
    pub auto_applied: usize,
    pub subagent: usize,
    pub unknown: usize,
}

impl ConversationHistory {
    pub fn read(transcript: &Transcript, detail: Detail) -> io::Result<Self> {
        let mut reading = Reading::default();
        let facts = transcript.read(|entry| reading.take(entry, detail))?;
        let Reading { prompts, mut edits, origins, commands, .. } = reading;

        let session = facts.session.clone().unwrap_or_else(|| transcript.session());
        let project = Project::unresolved(portable(&facts.project.clone().unwrap_or_default()));
        for edit in &mut edits {
            edit.path = project.relative(&edit.path.to_path());
        }
        // A log that `forget` emptied has nothing to add.
        let recording = Recording::of(&session)
            .filter(|log| origins.is_empty() || log.steps().next().is_some());
        let steps = || recording.iter().flat_map(Recording::steps);
        let watched: HashSet<_> = steps().map(|step| &step.call).collect();
        Ok(Self {
            session,
            project,
            prompts,
            unwatched_calls: commands.iter().filter(|call| !watched.contains(call)).count(),
            partly_seen_steps: steps().filter(|step| !step.unseen.is_empty()).count(),
            is_recorded: recording.is_some(),
            writes: match recording {
                Some(recording) => recording.merge(edits, &origins),
                None => edits,
            },
            facts,
        })
    }

    /// Claude's changes alone.
    pub fn changes(&self) -> impl Iterator<Item = &HistoryChange> {
        self.writes.iter().filter(|change| change.call.is_some())
    }

    pub fn by_file(&self) -> BTreeMap<&ProjectPath, OversightCounts> {
        let mut files = BTreeMap::<_, OversightCounts>::new();
        for change in self.changes() {
            *files.entry(&change.path).or_default().of(change.origin.oversight) += 1;
        }
        files
    }

    pub fn counts(&self) -> OversightCounts {
        let mut counts = OversightCounts::default();
        self.changes().for_each(|change| *counts.of(change.origin.oversight) += 1);
        counts
    }
}

impl OversightCounts {
    pub fn get(mut self, class: Oversight) -> usize {
        *self.of(class)
    }

    /// The classes that have any change.
    pub fn present(self) -> impl Iterator<Item = (Oversight, usize)> {
        Oversight::ALL.map(|class| (class, self.get(class))).into_iter().filter(|(_, n)| *n > 0)
    }

    fn of(&mut self, class: Oversight) -> &mut usize {
        match class {
            Oversight::Decided => &mut self.decided,
            Oversight::AutoApplied => &mut self.auto_applied,
            Oversight::Subagent => &mut self.subagent,
            Oversight::Unknown => &mut self.unknown,
        }
    }
}

#[derive(Default)]
struct Reading {
    turns: Turns,
    prompts: BTreeMap<TurnNumber, String>,
    /// With absolute paths, as the project is known only at the end.
    edits: Vec<HistoryChange>,
    origins: HashMap<CallId, Origin>,
    commands: Vec<CallId>,
}

impl Reading {
    fn take(&mut self, entry: Entry, detail: Detail) {
        let (turn, marks) = self.turns.observe(&entry.event);
        let began = marks.iter().any(|mark| matches!(mark, Mark::Began { .. }));
        match &entry.event.kind {
            EventKind::Prompt { text, .. } if began => {
                self.prompts.insert(turn, secrets::masked_excerpt(text, PROMPT_CHARS));
            }
            EventKind::CallEnd { call, outcome } if may_have_written(call, outcome) => {
                let (oversight, basis) = Oversight::of(&entry, call);
                let prompt = self.prompts.contains_key(&turn).then_some(turn);
                self.call_ended(entry, Origin { prompt, oversight, basis }, detail);
            }
            _ => {}
        }
    }

    fn call_ended(&mut self, entry: Entry, origin: Origin, detail: Detail) {
        let EventKind::CallEnd { call, outcome } = entry.event.kind else { return };
        self.origins.insert(call.id.clone(), origin);
        let Action::Edit { path, edit } = call.action else { return self.commands.push(call.id) };
        let original = match edit {
            Edit::Notebook { .. } => outcome.original_cell,
            _ if entry.created_file => Some(String::new()),
            _ => outcome.original_text,
        };
        let path = portable(&path);
        let path = if has_drive(&path) { path } else { portable(&entry.event.cwd).join(path) };
        self.edits.push(HistoryChange {
            path: ProjectPath::from_path(&path),
            time: entry.time,
            tool: call.tool_name,
            origin,
            uncertain: false,
            call: Some(call.id),
            states: None,
            request: (detail == Detail::WithText).then_some(EditRequest { edit, original }),
        });
    }
}

fn may_have_written(call: &Call, outcome: &Outcome) -> bool {
    match call.action {
        Action::Edit { .. } => outcome.status == Status::Succeeded,
        Action::Shell { .. } | Action::Unknown => outcome.status != Status::NeverRan,
        Action::Agent { .. } | Action::Harmless => false,
    }
}

/// One spelling for a path, such that a transcript from Windows reads the same on any system.
pub fn portable(path: &Path) -> PathBuf {
    let mut text = path.to_string_lossy().into_owned();
    if has_drive(path) {
        text = text.replace('\\', "/");
        text[..1].make_ascii_uppercase();
    }
    Path::new(&text).components().collect()
}

fn has_drive(path: &Path) -> bool {
    matches!(path.as_os_str().as_encoded_bytes(), [_, b':', b'\\' | b'/', ..])
}

pub fn as_text<S: serde::Serializer>(path: &ProjectPath, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&path.to_text())
}
