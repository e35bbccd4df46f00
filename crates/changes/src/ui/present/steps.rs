//! A turn's calls are listed once each, however many steps they have, and grouped by subagent.

use std::collections::{BTreeSet, HashMap};

use notary_core::event::ids::{CallId, TaskId};
use notary_core::event::turns::TurnNumber;
use notary_core::store::shared::changes::Risk;
use notary_core::text;
use notary_core::ui::view::{Line, Tone};
use notary_core::workspace::ProjectPath;
use serde::{Serialize, Serializer};

use crate::record::Oversight;
use crate::timeline::Timeline;
use crate::timeline::green::TestRuns;

/// One call, with what its further steps added. Its fields are the keys of a step in `log --json`.
#[derive(Serialize)]
pub struct CallRow<'a> {
    /// Its number in its turn, from 1.
    pub step: usize,
    #[serde(skip)]
    pub turn: TurnNumber,
    #[serde(skip)]
    pub call: &'a CallId,
    pub tool: &'a str,
    pub summary: &'a str,
    agent: Option<&'a TaskId>,
    #[serde(serialize_with = "as_texts")]
    pub paths: BTreeSet<&'a ProjectPath>,
    pub risks: BTreeSet<Risk>,
    moved_head: bool,
    /// Only a call that changed files has one.
    oversight: Option<Oversight>,
    tests: Option<TestOutcome>,
}

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum TestOutcome {
    Passed,
    Failed,
}

pub fn calls_of<'a>(
    turn: TurnNumber,
    timeline: &'a Timeline,
    tests: Option<&TestRuns>,
) -> Vec<CallRow<'a>> {
    let mut calls = Vec::new();
    let mut index_of = HashMap::new();
    for step in timeline.steps_of(turn).map(|step| &step.record) {
        let index = *index_of.entry(&step.call).or_insert(calls.len());
        if index == calls.len() {
            let passed = tests.and_then(|tests| tests.passed(&step.call));
            calls.push(CallRow {
                step: index + 1,
                turn,
                call: &step.call,
                tool: &step.tool,
                summary: &step.summary,
                agent: step.agent.as_ref(),
                paths: BTreeSet::new(),
                risks: BTreeSet::new(),
                moved_head: false,
                oversight: None,
                tests: passed.map(|it| if it { TestOutcome::Passed } else { TestOutcome::Failed }),
            });
        }
        let call = &mut calls[index];
        call.paths.extend(step.changes.iter().map(|change| &change.path));
        call.risks.extend(&step.risks);
        call.moved_head |= step.moved_head;
        if !step.changes.is_empty() {
            let recorded = timeline.oversight.get(&step.call).copied();
            call.oversight =
                if call.agent.is_some() { Some(Oversight::Subagent) } else { recorded };
        }
    }
    calls
}

fn as_texts<S: Serializer>(paths: &BTreeSet<&ProjectPath>, to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(paths.iter().map(|path| path.to_text()))
}

/// One row of a turn's list of calls.
pub enum StepRow<'a> {
    /// What the subagent was asked to do.
    Subagent(&'a str),
    Call(&'a CallRow<'a>),
}

/// A subagent's calls stand together, where its first one came.
pub fn step_rows<'a>(calls: &'a [CallRow<'a>], timeline: &'a Timeline) -> Vec<StepRow<'a>> {
    let mut rows = Vec::new();
    let mut listed: BTreeSet<&TaskId> = BTreeSet::new();
    for call in calls {
        match call.agent {
            None => rows.push(StepRow::Call(call)),
            Some(agent) if listed.insert(agent) => {
                rows.push(StepRow::Subagent(timeline.agents.get(agent).map_or("", String::as_str)));
                rows.extend(calls.iter().filter(|it| it.agent == Some(agent)).map(StepRow::Call));
            }
            Some(_) => {}
        }
    }
    rows
}

impl StepRow<'_> {
    pub fn line(&self) -> Line {
        match self {
            Self::Subagent(description) => {
                Line::of(Tone::Dim, format!("Subagent {}", text::excerpt(description, 80)))
                    .indented(2)
            }
            Self::Call(call) => Line::of(Tone::Dim, call.title(120))
                .followed_by(call.tags())
                .indented(call.indent()),
        }
    }
}

pub fn risk_name(risk: Risk) -> &'static str {
    match risk {
        Risk::RecursiveDelete => "recursive delete",
        Risk::SecretFile => "secret file",
        Risk::DiscardsGitWork => "discards git work",
        Risk::ForcePush => "force push",
        Risk::DownloadToShell => "download piped to a shell",
        Risk::Sudo => "sudo",
    }
}

impl CallRow<'_> {
    /// `3.2 Bash ruff format .`, in `limit` characters at most.
    pub fn title(&self, limit: usize) -> String {
        // An MCP call's summary is only its tool's name.
        let summary = if self.summary == self.tool { "" } else { self.summary };
        text::excerpt(&format!("{}.{} {} {summary}", self.turn.0, self.step, self.tool), limit)
    }

    pub fn indent(&self) -> usize {
        if self.agent.is_some() { 4 } else { 2 }
    }

    /// They follow the command, the weightiest first, since a narrow pane cuts a line's end.
    pub fn tags(&self) -> Line {
        let mut line = match self.tests {
            Some(TestOutcome::Passed) => Line::of(Tone::Good, " ✓ tests passed"),
            Some(TestOutcome::Failed) => Line::of(Tone::Bad, " ✗ tests failed"),
            None => Line::default(),
        };
        for &risk in &self.risks {
            line = line.then(Tone::Warning, format!(" [{}]", risk_name(risk)));
        }
        if self.moved_head {
            line = line.then(Tone::Accent, " HEAD moved");
        }
        match self.oversight {
            Some(oversight) => line.then(Tone::Dim, format!(" ({})", oversight.label())),
            None => line,
        }
    }
}
