//! Which turn an event belongs to. A turn is one prompt of the user's and all that follows from it.
//!
//! The state changes only through [`Mark`]s, so a log of marks rebuilds it. It is bounded, so a
//! hook's cost does not grow with the conversation.

use std::collections::VecDeque;
use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::event::ids::{PromptId, TaskId};
use crate::event::{Action, Event, EventKind};
use crate::secrets;

/// How many prompt ids and tasks are remembered. The client runs far fewer tasks at once.
const MEMORY: usize = 64;
/// A pasted file is no use as a turn's title, and would be read again at every drawing.
const PROMPT_CHARS: usize = 2000;

/// A turn's number, from 1. Zero is the time before the first prompt.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct TurnNumber(pub u32);

impl fmt::Display for TurnNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

impl FromStr for TurnNumber {
    type Err = ParseIntError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.trim_start_matches('#').parse().map(Self)
    }
}

/// Something that an event taught about its turn.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    /// The prompt is empty after a `!` command, or if the mod was installed mid-turn.
    Began {
        id: Option<PromptId>,
        prompt: String,
    },
    /// A task's notification took the turn up again under a new id.
    Continued {
        id: PromptId,
    },
    /// The user typed while Claude was busy. It is not yet known which turn gets the prompt.
    Queued {
        prompt: String,
    },
    /// The queued prompts went to the running turn.
    Joined {
        prompts: Vec<String>,
    },
    /// A subagent was asked for, and has no id yet.
    Launching,
    AgentStarted {
        task: TaskId,
    },
    /// A call's result named the task that it started.
    Launched {
        task: TaskId,
    },
    WorkflowLaunched {
        task: TaskId,
    },
    WorkflowEnded {
        task: TaskId,
    },
}

impl Mark {
    pub(crate) fn without_words(mut self) -> Self {
        match &mut self {
            Self::Began { prompt, .. } | Self::Queued { prompt } => prompt.clear(),
            Self::Joined { prompts } => prompts.fill(String::new()),
            _ => {}
        }
        self
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Turns {
    newest: TurnNumber,
    current: TurnNumber,
    prompts: VecDeque<(PromptId, TurnNumber)>,
    tasks: VecDeque<(TaskId, TurnNumber)>,
    /// Those that are running, the newest first.
    workflows: VecDeque<(TaskId, TurnNumber)>,
    queued: Vec<String>,
    launching: VecDeque<TurnNumber>,
}

impl Turns {
    pub fn newest(&self) -> TurnNumber {
        self.newest
    }

    /// The turn that the main thread is on: an older one while it answers a task's notification.
    pub fn current(&self) -> TurnNumber {
        self.current
    }

    pub fn of_task(&self, task: &TaskId) -> Option<TurnNumber> {
        recall(&self.tasks, task)
    }

    /// Takes in the next event. Returns its turn, and the marks that it left on that turn.
    pub fn observe(&mut self, event: &Event) -> (TurnNumber, Vec<Mark>) {
        let (turn, opening) = self.place(event);
        if let Some(mark) = &opening {
            self.apply(turn, mark);
        }
        let mut marks = Vec::from_iter(opening);
        for mark in self.consequences(event) {
            self.apply(turn, &mark);
            marks.push(mark);
        }
        (turn, marks)
    }

    pub fn apply(&mut self, turn: TurnNumber, mark: &Mark) {
        match mark {
            Mark::Began { id, .. } => {
                (self.newest, self.current) = (turn, turn);
                self.queued.clear();
                self.launching.clear();
                if let Some(id) = id {
                    remember(&mut self.prompts, id, turn);
                }
            }
            Mark::Continued { id } => {
                self.current = turn;
                remember(&mut self.prompts, id, turn);
            }
            Mark::Queued { prompt } => self.queued.push(prompt.clone()),
            Mark::Joined { .. } => self.queued.clear(),
            Mark::Launching => self.launching.push_back(turn),
            Mark::AgentStarted { task } => {
                self.launching.pop_front();
                remember(&mut self.tasks, task, turn);
            }
            Mark::Launched { task } => remember(&mut self.tasks, task, turn),
            Mark::WorkflowLaunched { task } => remember(&mut self.workflows, task, turn),
            Mark::WorkflowEnded { task } => self.workflows.retain(|(running, _)| running != task),
        }
    }

    fn place(&self, event: &Event) -> (TurnNumber, Option<Mark>) {
        let known = event.prompt.as_ref().and_then(|id| recall(&self.prompts, id));
        let begin = |prompt| {
            (TurnNumber(self.newest.0 + 1), Some(Mark::Began { id: event.prompt.clone(), prompt }))
        };
        let take_up = |origin: Option<TurnNumber>| {
            let turn = origin.unwrap_or(self.current);
            let new_id = event.prompt.clone().filter(|_| known.is_none() && turn.0 > 0);
            (turn, new_id.map(|id| Mark::Continued { id }))
        };
        let is_work = matches!(
            event.kind,
            EventKind::CallStart(_) | EventKind::CallEnd { .. } | EventKind::Answer { .. }
        );

        match (&event.kind, &event.agent) {
            (EventKind::Prompt { text, .. }, _) => {
                // Masked before the last cut, which could leave too little of a secret to know it by.
                let opening: String = text.chars().take(2 * PROMPT_CHARS).collect();
                let prompt = secrets::masked(&opening).chars().take(PROMPT_CHARS).collect();
                match known {
                    Some(turn) => (turn, Some(Mark::Queued { prompt })),
                    None => begin(prompt),
                }
            }
            (EventKind::TasksEnded(ended), _) => {
                take_up(ended.iter().find_map(|end| self.of_task(&end.task)))
            }
            (EventKind::TaskOutput(task), _) => take_up(self.of_task(task)),
            _ if is_work && self.newest.0 == 0 => begin(String::new()),
            (EventKind::AgentStart { in_workflow }, Some(agent)) => {
                // The client does not say which workflow, so of two that run it is the newer.
                let of_workflow = self.workflows.front().filter(|_| *in_workflow).map(|it| it.1);
                let turn = of_workflow.or(self.launching.front().copied()).unwrap_or(self.current);
                (turn, Some(Mark::AgentStarted { task: agent.clone() }))
            }
            (_, Some(agent)) => (self.of_task(agent).unwrap_or(self.current), None),
            // Built-in slash commands make new ids too, but no work follows from them.
            _ if is_work && known.is_none() && event.prompt.is_some() => {
                begin(self.queued.join("\n"))
            }
            _ => (known.unwrap_or(self.current), None),
        }
    }

    fn consequences(&self, event: &Event) -> Vec<Mark> {
        let mut marks = Vec::new();
        match &event.kind {
            EventKind::CallStart(call) if matches!(call.action, Action::Agent { .. }) => {
                marks.push(Mark::Launching);
            }
            EventKind::CallEnd { outcome, .. } => {
                marks.extend(outcome.task.clone().map(|task| Mark::Launched { task }));
                let workflow = outcome.task.clone().filter(|_| outcome.is_workflow);
                marks.extend(workflow.map(|task| Mark::WorkflowLaunched { task }));
            }
            EventKind::TasksEnded(ended) => {
                let workflows =
                    ended.iter().filter(|end| recall(&self.workflows, &end.task).is_some());
                marks.extend(workflows.map(|end| Mark::WorkflowEnded { task: end.task.clone() }));
            }
            _ => {}
        }
        // The client hands queued prompts to the model along with a tool's result.
        let has_results =
            matches!(event.kind, EventKind::CallEnd { .. } | EventKind::BatchEnd { .. });
        if has_results && event.agent.is_none() && !self.queued.is_empty() {
            marks.push(Mark::Joined { prompts: self.queued.clone() });
        }
        marks
    }
}

fn recall<K: PartialEq>(memory: &VecDeque<(K, TurnNumber)>, key: &K) -> Option<TurnNumber> {
    memory.iter().find(|(known, _)| known == key).map(|&(_, turn)| turn)
}

fn remember<K: Clone + PartialEq>(
    memory: &mut VecDeque<(K, TurnNumber)>,
    key: &K,
    turn: TurnNumber,
) {
    memory.retain(|(known, _)| known != key);
    memory.truncate(MEMORY - 1);
    memory.push_front((key.clone(), turn));
}
