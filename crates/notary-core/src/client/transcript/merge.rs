//! Weaves subagents' files into the main one. Each file keeps its order of lines, since its
//! times can go backwards; time only decides between files.

use std::collections::HashSet;
use std::io;
use std::path::Path;

use jiff::Timestamp;

use super::ends::Opening;
use super::lines::{Line, Lines};
use super::thread::{Thread, UNNAMED_AGENT};
use super::{Entry, Facts, Transcript, find, rows};
use crate::event::ids::{CallId, PromptId, TaskId};
use crate::event::{Action, Event, EventKind};

/// The parser and the visitor are both quicker if each runs for a while, with its code in the
/// processor's caches, than if they take turns at every row.
const READ_AHEAD_BYTES: u64 = 256 << 10;

pub(super) fn read(
    transcript: &Transcript,
    mut facts: Facts,
    visit: impl FnMut(Entry),
) -> io::Result<Facts> {
    let mut waiting = Vec::new();
    for path in &transcript.subagents {
        match Opening::of(path) {
            Ok(opening) => waiting.extend(opening.map(|opening| (opening.time, path))),
            Err(_) => facts.skipped.unreadable_files += 1,
        }
    }
    waiting.sort_unstable_by(|a, b| b.cmp(a));

    let filed_agents = waiting.iter().map(|(_, path)| find::agent_of(path)).collect();
    let mut open = vec![Source::open(&transcript.path, Thread::main(filed_agents), &mut facts)?];
    let mut output = Output::new(visit);
    loop {
        open.retain(|source| source.head.is_some());
        let earliest = open.iter_mut().min_by_key(|source| source.time());
        // A file is opened only when its time has come: there can be hundreds.
        let is_due =
            |(start, _): &mut _| earliest.as_ref().is_none_or(|next| *start <= next.time());
        if let Some((_, path)) = waiting.pop_if(is_due) {
            open.push(Source::open(path, Thread::subagent(find::agent_of(path)), &mut facts)?);
        } else if let Some(source) = earliest {
            source.advance(&mut facts)?.into_iter().for_each(|entry| output.send(entry));
        } else {
            return Ok(facts);
        }
    }
}

/// A file, and its next entry.
struct Source {
    lines: Lines,
    thread: Thread,
    head: Option<Entry>,
}

impl Source {
    fn open(path: &Path, thread: Thread, facts: &mut Facts) -> io::Result<Self> {
        let mut source = Self { lines: Lines::open(path)?, thread, head: None };
        source.advance(facts)?;
        Ok(source)
    }

    fn time(&self) -> Option<Timestamp> {
        self.head.as_ref()?.time
    }

    /// Returns the head, and reads on to the next one.
    fn advance(&mut self, facts: &mut Facts) -> io::Result<Option<Entry>> {
        let next = loop {
            match self.thread.pop() {
                None if self.read_ahead(facts)? => {}
                None => break self.thread.pop(),
                entry => break entry,
            }
        };
        Ok(std::mem::replace(&mut self.head, next))
    }

    /// Hands the thread some more rows. Returns false at the end of the file.
    fn read_ahead(&mut self, facts: &mut Facts) -> io::Result<bool> {
        let enough = self.lines.position() + READ_AHEAD_BYTES;
        while self.lines.position() < enough {
            match self.lines.next()? {
                Some(Line::Text { number, text }) => {
                    for row in rows::parse(&text) {
                        let Some(row) = row else {
                            facts.skipped.damaged_lines += 1;
                            break;
                        };
                        self.thread.take(row, number, facts);
                    }
                }
                Some(Line::TooLong) => facts.skipped.long_lines += 1,
                None => {
                    self.thread.stop();
                    return Ok(false);
                }
            }
        }
        Ok(true)
    }
}

/// Adds what only the whole conversation shows, and drops calls that two files both hold.
struct Output<V> {
    visit: V,
    prompt: Option<PromptId>,
    agents: HashSet<TaskId>,
    /// How many subagents calls have asked for that have not been seen yet.
    awaited_agents: usize,
    ended_calls: HashSet<CallId>,
}

impl<V: FnMut(Entry)> Output<V> {
    fn new(visit: V) -> Self {
        let agents = HashSet::from([UNNAMED_AGENT.into()]);
        Self { visit, prompt: None, agents, awaited_agents: 0, ended_calls: HashSet::new() }
    }

    fn send(&mut self, mut entry: Entry) {
        let is_repeat = match &entry.event.kind {
            EventKind::CallStart(call) => self.ended_calls.contains(&call.id),
            EventKind::CallEnd { call, .. } if call.action != Action::Harmless => {
                !self.ended_calls.insert(call.id.clone())
            }
            _ => false,
        };
        if is_repeat {
            return;
        }
        if let EventKind::CallStart(call) = &entry.event.kind {
            self.awaited_agents += usize::from(matches!(call.action, Action::Agent { .. }));
        }
        match &entry.event.agent {
            None if self.prompt == entry.event.prompt => {}
            None => self.prompt.clone_from(&entry.event.prompt),
            Some(agent) => {
                entry.event.prompt.clone_from(&self.prompt);
                if self.agents.insert(agent.clone()) {
                    // A transcript does not tell. Any agent that no call asked for is a workflow's.
                    let kind = EventKind::AgentStart { in_workflow: self.awaited_agents == 0 };
                    self.awaited_agents = self.awaited_agents.saturating_sub(1);
                    let event = Event { kind, ..entry.event.clone() };
                    (self.visit)(Entry { event, approval: None, remark: None, ..entry });
                }
            }
        }
        (self.visit)(entry);
    }
}
