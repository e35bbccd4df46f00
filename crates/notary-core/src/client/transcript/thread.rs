//! Turns the rows of one file into entries.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::BuildHasher;
use std::path::PathBuf;

use jiff::Timestamp;

use super::prompts::UserText;
use super::rows::{Block, Row};
use super::{Entry, Facts, PermissionMode, results};
use crate::client::tools;
use crate::event::ids::{PromptId, TaskId};
use crate::event::{Action, Author, Call, Event, EventKind, Outcome, Status};

/// Stands in for the id that the oldest clients did not give their subagents.
pub(super) const UNNAMED_AGENT: &str = "unnamed";

#[derive(Default)]
pub(super) struct Thread {
    /// The subagent whose file this is.
    owner: Option<TaskId>,
    /// Subagents with a file of their own, whose copies in this one add nothing.
    filed_agents: HashSet<TaskId>,
    seen_rows: foldhash::HashSet<u64>,

    line: u64,
    time: Option<Timestamp>,
    cwd: PathBuf,
    agent: Option<TaskId>,
    mode: Option<PermissionMode>,
    prompt: Option<PromptId>,
    prompt_count: u64,

    open_calls: HashMap<String, OpenCall>,
    last_call_never_ran: bool,
    slash_command: Option<Entry>,
    has_answered: bool,
    /// Where in `entries` the newest text stands. It is the answer unless more work follows.
    draft: Option<usize>,
    /// The newest text that turned out to be no answer, until a call takes it along.
    remark: Option<(Timestamp, String)>,
    /// A result that was written down before its call.
    early_result: Option<(String, Outcome)>,
    entries: VecDeque<Entry>,
}

struct OpenCall {
    call: Call,
    /// The result's row has the folder that the call's `cd` led to.
    cwd: PathBuf,
    line: u64,
    time: Option<Timestamp>,
}

impl Thread {
    pub fn main(filed_agents: HashSet<TaskId>) -> Self {
        Self { filed_agents, ..Self::default() }
    }

    pub fn subagent(owner: TaskId) -> Self {
        Self { owner: Some(owner), ..Self::default() }
    }

    /// The next entry, unless later rows could still take it back.
    pub fn pop(&mut self) -> Option<Entry> {
        if self.draft.is_some() { None } else { self.entries.pop_front() }
    }

    /// The model has stopped, so its newest text was an answer.
    pub fn stop(&mut self) {
        self.has_answered |= self.draft.take().is_some();
    }

    pub fn take(&mut self, row: Row, line: u64, facts: &mut Facts) {
        self.line = line;
        self.mode = row.permission_mode.cloned().or(self.mode);
        match row.kind() {
            "user" | "assistant" | "attachment" | "system" => self.message(&row, facts),
            "progress" => {
                let time = row.time();
                let Some(copy) = row.into_copied_row() else { return };
                if !copy.agent_id.text().is_some_and(|id| self.is_filed(id)) {
                    self.time = time.or(self.time);
                    self.message(&copy, facts);
                }
            }
            "cost-state" => {
                // For a model that it does not know, the client guesses a price.
                let is_exact = !row.has_unknown_model_cost.is_true() && self.owner.is_none();
                if let Some(dollars) = row.total_cost_usd.cloned().filter(|_| is_exact) {
                    facts.usage.record_cost(dollars, self.time);
                }
            }
            _ if row.is_bookkeeping() => {}
            _ => return facts.skipped.unknown_records += 1,
        }
        facts.records += 1;
    }

    fn is_filed(&self, agent: &str) -> bool {
        self.filed_agents.contains(&agent.into())
    }

    fn message(&mut self, row: &Row, facts: &mut Facts) {
        let uuid = row.uuid.text().map(|uuid| self.seen_rows.hasher().hash_one(uuid));
        if uuid.is_some_and(|uuid| !self.seen_rows.insert(uuid)) {
            return;
        }
        self.locate(row, facts);
        match row.kind() {
            "assistant" => self.assistant(row, facts),
            "user" => self.user(row),
            _ if self.agent.is_some() => {}
            "attachment" => {
                if let Some(queued) =
                    row.attachment.get().filter(|a| a.kind.text() == Some("queued_command"))
                {
                    self.queued(&queued.prompt.joined());
                }
            }
            _ => {
                if matches!(row.subtype.text(), Some("stop_hook_summary" | "turn_duration")) {
                    self.stop();
                }
            }
        }
    }

    fn locate(&mut self, row: &Row, facts: &mut Facts) {
        self.time = row.time().or(self.time);
        if let Some(cwd) = row.cwd.text().filter(|cwd| self.cwd.as_os_str() != *cwd) {
            self.cwd = cwd.into();
        }
        let inline = row.is_sidechain.is_true().then_some(UNNAMED_AGENT);
        let named = row.agent_id.text().or(inline).map(TaskId::from);
        self.agent = self.owner.clone().or(named);

        facts.ended = facts.ended.max(self.time);
        if self.owner.is_none() {
            facts.began = facts.began.or(self.time);
            if facts.project.is_none() {
                facts.project = row.cwd.text().map(PathBuf::from);
            }
            // A resumed conversation may open with rows of the one that it was copied from.
            if let Some(id) = row.session_id.text()
                && facts.session.as_ref().is_none_or(|known| known.as_str() != id)
            {
                facts.session = Some(id.into());
            }
        }
    }

    fn assistant(&mut self, row: &Row, facts: &mut Facts) {
        let Some(body) = row.message.get() else { return };
        let is_main = self.agent.is_none();
        if body.model.text() == Some("<synthetic>") {
            if is_main && row.is_api_error_message.is_true() {
                self.drop_draft();
                self.emit(EventKind::ApiFailure);
            }
            return;
        }
        facts.usage.record(body, self.time);
        if let Some(mut command) = self.slash_command.take_if(|_| is_main) {
            self.next_prompt();
            command.event.prompt.clone_from(&self.prompt);
            self.entries.push_back(command);
        }
        for block in row.blocks() {
            match (block.kind.text(), block.text.text()) {
                (Some("tool_use"), _) => self.open_call(block),
                (Some("text"), Some(text)) if is_main && !text.trim().is_empty() => {
                    self.drop_draft();
                    self.draft = Some(self.entries.len());
                    let was_sent_back = self.has_answered;
                    self.emit(EventKind::Answer { text: text.to_owned(), was_sent_back });
                }
                _ => {}
            }
        }
    }

    fn user(&mut self, row: &Row) {
        let results = row.blocks().iter().filter(|block| block.kind.text() == Some("tool_result"));
        let has_results = results.map(|result| self.close_call(row, result)).count() > 0;
        let texts: Vec<_> = row.blocks().iter().filter_map(|block| block.text.text()).collect();
        if self.agent.is_some() || (has_results && texts.is_empty()) {
            return;
        }
        let author = if row.is_scheduled() { Author::Program } else { Author::Person };
        match UserText::read(&texts.join("\n"), row.is_injected() && !row.is_scheduled()) {
            UserText::Interrupt => {
                self.drop_draft();
                self.emit(EventKind::Interrupt { call_was_declined: self.last_call_never_ran });
            }
            UserText::Notification(kind) => {
                if !has_results {
                    self.next_prompt();
                }
                self.emit(*kind);
            }
            _ if has_results => {}
            UserText::Prompt(text) => {
                self.next_prompt();
                self.emit(EventKind::Prompt { text, author });
            }
            UserText::SlashCommand(text) => {
                self.stop();
                self.slash_command = Some(self.entry(EventKind::Prompt { text, author }));
            }
            UserText::SlashOutput => self.slash_command = None,
            UserText::Nudge => self.next_prompt(),
            UserText::SendBack => self.stop(),
            UserText::Noise => {}
        }
    }

    /// Input that reached the model in the middle of a turn.
    fn queued(&mut self, text: &str) {
        match UserText::read(text, false) {
            UserText::Notification(kind) => self.emit(*kind),
            UserText::Prompt(text) => self.emit(EventKind::Prompt { text, author: Author::Person }),
            _ => {}
        }
    }

    fn open_call(&mut self, block: &Block) {
        let (Some(id), Some(name)) = (block.id.text(), block.name.text()) else { return };
        if self.agent.is_none() {
            self.drop_draft();
        }
        let call = tools::call(id.into(), name.to_owned(), block.input.get().map(Box::as_ref));
        if matches!(call.action, Action::Agent { .. }) {
            self.emit(EventKind::CallStart(call.clone()));
        }
        if let Some((_, outcome)) = self.early_result.take_if(|(early, _)| early == id) {
            if !matches!(call.action, Action::Agent { .. }) {
                self.emit(EventKind::CallStart(call.clone()));
            }
            return self.emit(EventKind::CallEnd { call, outcome });
        }
        let open = OpenCall { call, cwd: self.cwd.clone(), line: self.line, time: self.time };
        self.open_calls.insert(id.to_owned(), open);
    }

    fn close_call(&mut self, row: &Row, result: &Block) {
        let open = result.tool_use_id.text().and_then(|id| self.open_calls.remove(id));
        let Some(OpenCall { call, cwd, line, time }) = open else {
            let id = result.tool_use_id.text().map(str::to_owned);
            self.early_result = id.map(|id| (id, results::outcome_of_any_call(row, result)));
            return;
        };
        // A message's calls are all written down before the first one runs, but they run one by
        // one. So each starts only here, once the one before it has ended.
        if !matches!(call.action, Action::Agent { .. }) {
            let start = self.entry_in(cwd, EventKind::CallStart(call.clone()));
            self.entries.push_back(Entry { line, time, remark: self.remark.take(), ..start });
        }
        let outcome = results::outcome(&call, row, result);
        let polled = results::polled_end(&call, row, result);
        self.last_call_never_ran = outcome.status == Status::NeverRan;
        // Accepting a plan picks the next mode, and the choice is not written down.
        if call.tool_name == "ExitPlanMode" && outcome.status == Status::Succeeded {
            self.mode = self.mode.filter(|mode| *mode != PermissionMode::Plan);
        }
        let created_file = results::created_file(&call, result);
        let end = self.entry(EventKind::CallEnd { call, outcome });
        self.entries.push_back(Entry { approval: row.approval(), created_file, ..end });
        if let Some(end) = polled {
            self.emit(EventKind::TasksEnded(vec![end]));
        }
    }

    fn next_prompt(&mut self) {
        self.stop();
        self.remark = None;
        self.prompt_count += 1;
        self.prompt = Some(self.prompt_count.to_string().as_str().into());
        (self.has_answered, self.last_call_never_ran, self.slash_command) = (false, false, None);
    }

    fn drop_draft(&mut self) {
        let draft = self.draft.take().and_then(|index| self.entries.remove(index));
        if let Some(Entry {
            event: Event { kind: EventKind::Answer { text, .. }, .. }, time, ..
        }) = draft
        {
            self.remark = Some((time.unwrap_or_default(), text));
        }
    }

    fn emit(&mut self, kind: EventKind) {
        self.entries.push_back(self.entry(kind));
    }

    fn entry(&self, kind: EventKind) -> Entry {
        self.entry_in(self.cwd.clone(), kind)
    }

    fn entry_in(&self, cwd: PathBuf, kind: EventKind) -> Entry {
        let event = Event { prompt: self.prompt.clone(), agent: self.agent.clone(), cwd, kind };
        let Self { line, time, mode, .. } = *self;
        Entry { event, line, time, mode, approval: None, created_file: false, remark: None }
    }
}
