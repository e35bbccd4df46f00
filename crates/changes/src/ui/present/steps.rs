//! A turn's calls, each once, with a subagent's under it.

use std::collections::{BTreeSet, HashMap};

use notary_core::event::ids::TaskId;
use notary_core::store::shared::changes::{Risk, Step};
use notary_core::text;
use notary_core::ui::view::{Line, Tone};
use notary_core::workspace::ProjectPath;

use crate::record::Oversight;
use crate::timeline::green::TestRuns;
use crate::timeline::{Logged, Timeline};

/// One call, with what its further steps added.
pub struct Call<'a> {
    pub step: &'a Step,
    pub paths: BTreeSet<&'a ProjectPath>,
    pub risks: BTreeSet<Risk>,
    pub moved_head: bool,
}

impl Call<'_> {
    pub fn oversight(&self, timeline: &Timeline) -> Option<Oversight> {
        let by_subagent = self.step.agent.as_ref().map(|_| Oversight::Subagent);
        by_subagent
            .or_else(|| timeline.oversight.get(&self.step.call).copied())
            .filter(|_| !self.paths.is_empty())
    }
}

pub fn calls_of<'a>(steps: impl Iterator<Item = &'a Logged<Step>>) -> Vec<Call<'a>> {
    let mut calls: Vec<Call<'a>> = Vec::new();
    let mut index_of = HashMap::new();
    for step in steps.map(|step| &step.record) {
        let index = *index_of.entry(&step.call).or_insert_with(|| {
            calls.push(Call {
                step,
                paths: BTreeSet::new(),
                risks: BTreeSet::new(),
                moved_head: false,
            });
            calls.len() - 1
        });
        calls[index].paths.extend(step.changes.iter().map(|change| &change.path));
        calls[index].risks.extend(&step.risks);
        calls[index].moved_head |= step.moved_head;
    }
    calls
}

/// A subagent's calls stand together, where its first one came.
pub fn step_lines(calls: &[Call<'_>], timeline: &Timeline, tests: Option<&TestRuns>) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut listed: BTreeSet<&TaskId> = BTreeSet::new();
    for call in calls {
        match &call.step.agent {
            None => lines.push(line(call, timeline, tests).indented(2)),
            Some(agent) if listed.insert(agent) => {
                let description = timeline.agents.get(agent).map_or("", String::as_str);
                lines.push(
                    Line::of(Tone::Dim, format!("Subagent {}", text::excerpt(description, 80)))
                        .indented(2),
                );
                let own = calls.iter().filter(|other| other.step.agent.as_ref() == Some(agent));
                lines.extend(own.map(|call| line(call, timeline, tests).indented(4)));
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
fn line(call: &Call<'_>, timeline: &Timeline, tests: Option<&TestRuns>) -> Line {
    let mut line = Line::of(Tone::Dim, format!("{} ", call.step.tool));
    match tests.and_then(|tests| tests.passed(&call.step.call)) {
        Some(true) => line = line.then(Tone::Good, "✓ tests passed "),
        Some(false) => line = line.then(Tone::Bad, "✗ tests failed "),
        None => {}
    }
    if call.moved_head {
        line = line.then(Tone::Accent, "HEAD moved ");
    }
    if let Some(oversight) = call.oversight(timeline) {
        line = line.then(Tone::Dim, format!("({}) ", oversight.label()));
    }
    for &risk in &call.risks {
        line = line.then(Tone::Warning, format!("[{}] ", risk_name(risk)));
    }
    // An MCP call's summary is only its tool's name.
    if call.step.summary == call.step.tool {
        line
    } else {
        line.then(Tone::Dim, text::excerpt(&call.step.summary, 100))
    }
}
