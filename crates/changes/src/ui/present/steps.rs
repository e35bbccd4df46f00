//! A turn's calls are listed once each, however many steps they have, and grouped by subagent.

use std::collections::{BTreeSet, HashMap};

use notary_core::event::ids::TaskId;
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
    pub tool: &'a str,
    pub summary: &'a str,
    agent: Option<&'a TaskId>,
    #[serde(serialize_with = "as_texts")]
    paths: BTreeSet<&'a ProjectPath>,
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

/// A subagent's calls stand together, where its first one came.
pub fn step_lines(calls: &[CallRow<'_>], timeline: &Timeline) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut listed: BTreeSet<&TaskId> = BTreeSet::new();
    for call in calls {
        match call.agent {
            None => lines.push(line(call).indented(2)),
            Some(agent) if listed.insert(agent) => {
                let description = timeline.agents.get(agent).map_or("", String::as_str);
                let heading = format!("Subagent {}", text::excerpt(description, 80));
                lines.push(Line::of(Tone::Dim, heading).indented(2));
                let own = calls.iter().filter(|other| other.agent == Some(agent));
                lines.extend(own.map(|call| line(call).indented(4)));
            }
            Some(_) => {}
        }
    }
    lines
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

/// The marks come before the command, which a narrow pane cuts.
fn line(call: &CallRow<'_>) -> Line {
    let mut line = Line::of(Tone::Dim, format!("{} ", call.tool));
    match call.tests {
        Some(TestOutcome::Passed) => line = line.then(Tone::Good, "✓ tests passed "),
        Some(TestOutcome::Failed) => line = line.then(Tone::Bad, "✗ tests failed "),
        None => {}
    }
    if call.moved_head {
        line = line.then(Tone::Accent, "HEAD moved ");
    }
    if let Some(oversight) = call.oversight {
        line = line.then(Tone::Dim, format!("({}) ", oversight.label()));
    }
    for &risk in &call.risks {
        line = line.then(Tone::Warning, format!("[{}] ", risk_name(risk)));
    }
    // An MCP call's summary is only its tool's name.
    if call.summary == call.tool {
        line
    } else {
        line.then(Tone::Dim, text::excerpt(call.summary, 100))
    }
}
