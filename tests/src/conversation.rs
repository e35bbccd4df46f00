//! Plays the client's part: does a conversation's work on the disk, and sends the real binaries
//! the hook inputs that Claude Code would. A mod gets only the events that its `hooks.json`
//! asks for. No transcript is written.

mod calls;
mod replies;
mod tasks;
mod work;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use serde_json::{Value, json};
use uuid::Uuid;

pub use self::calls::Call;
pub use self::replies::Replies;
pub use self::tasks::{Agent, Task};
use crate::{Mod, Output, Running, Sandbox, subscription};

/// One conversation. A clone has the same id, and can send hooks from another thread.
#[derive(Clone)]
pub struct Conversation {
    pub session_id: String,
    pub prompt_id: Option<String>,
    /// Claude's folder, which follows its `cd`.
    pub cwd: PathBuf,
    pub permission_mode: &'static str,
    /// The mods that are installed just now.
    pub mods: Vec<Mod>,
    /// The shell that runs Claude's commands.
    pub shell: PathBuf,
    /// The user's own shell text, which runs before each command.
    pub profile: String,
    sandbox: Sandbox,
    options: BTreeMap<String, String>,
    acting_agent: Option<String>,
    running_tasks: BTreeMap<String, Value>,
    is_busy: bool,
    was_sent_back: bool,
    receiver: Option<Arc<Receiver>>,
}

type Receiver = dyn Fn(&Conversation, &Value) + Send + Sync;

impl Conversation {
    /// A conversation whose SessionStart has been sent.
    #[track_caller]
    pub fn start(sandbox: &Sandbox, mods: &[Mod]) -> Self {
        let conversation = Self::new(sandbox, mods);
        conversation.session_start("startup");
        conversation
    }

    /// A conversation that has sent nothing yet.
    pub fn new(sandbox: &Sandbox, mods: &[Mod]) -> Self {
        Self {
            session_id: Uuid::new_v4().to_string(),
            prompt_id: None,
            cwd: sandbox.project().to_owned(),
            permission_mode: "acceptEdits",
            mods: mods.to_owned(),
            shell: "bash".into(),
            profile: ":".into(),
            sandbox: sandbox.clone(),
            options: BTreeMap::new(),
            acting_agent: None,
            running_tasks: BTreeMap::new(),
            is_busy: false,
            was_sent_back: false,
            receiver: None,
        }
    }

    /// Sets an option, such as `maxFileMb`, as `/config` would.
    pub fn set_option(&mut self, name: &str, value: &str) {
        let variable = format!("CLAUDE_PLUGIN_OPTION_{}", name.to_uppercase());
        self.options.insert(variable, value.to_owned());
    }

    /// `source` is `startup`, `resume`, `compact`, `clear` or `fork`.
    #[track_caller]
    pub fn session_start(&self, source: &str) -> Replies {
        self.send("SessionStart", json!({ "source": source }))
    }

    #[track_caller]
    pub fn end(&self) -> Replies {
        self.send("SessionEnd", json!({ "reason": "other" }))
    }

    /// The new conversation that `--fork-session` makes.
    #[must_use]
    pub fn fork(&self) -> Self {
        self.successor("fork")
    }

    /// Ends this conversation as `/clear` does, and gives the one that follows.
    #[must_use]
    pub fn clear(&self) -> Self {
        self.send("SessionEnd", json!({ "reason": "clear" }));
        self.successor("clear")
    }

    fn successor(&self, source: &str) -> Self {
        let next = Self { options: self.options.clone(), ..Self::new(&self.sandbox, &self.mods) };
        next.session_start(source);
        next
    }

    #[track_caller]
    pub fn prompt(&mut self, text: &str) -> Replies {
        self.next_prompt_id();
        self.queue_prompt(text)
    }

    /// A prompt typed while Claude is busy, which comes under the running prompt's id.
    #[track_caller]
    pub fn queue_prompt(&self, text: &str) -> Replies {
        self.send("UserPromptSubmit", json!({ "prompt": text }))
    }

    /// Moves on with no event, as the client does for a queued prompt or a `!` command.
    pub fn next_prompt_id(&mut self) {
        self.prompt_id = Some(Uuid::new_v4().to_string());
        self.is_busy = true;
        self.was_sent_back = false;
    }

    /// Claude answers. If a hook sends it back, the turn goes on.
    #[track_caller]
    pub fn stop(&mut self, answer: &str) -> Replies {
        let replies = self.send("Stop", self.stop_fields(answer));
        self.was_sent_back = replies.block_reason().is_some() || replies.context().is_some();
        self.is_busy = self.was_sent_back;
        replies
    }

    fn stop_fields(&self, answer: &str) -> Value {
        json!({
            "stop_hook_active": self.was_sent_back,
            "last_assistant_message": answer,
            "background_tasks": self.running_tasks.values().collect::<Vec<_>>(),
            "session_crons": [],
        })
    }

    /// Esc. A call that has begun gets no further event.
    #[track_caller]
    pub fn interrupt(&mut self) -> Replies {
        self.interrupt_for("stop")
    }

    /// No, in a permission dialog.
    #[track_caller]
    pub fn decline(&mut self) -> Replies {
        self.interrupt_for("permission_denied")
    }

    #[track_caller]
    fn interrupt_for(&mut self, reason: &str) -> Replies {
        self.is_busy = false;
        self.send("Interrupt", json!({ "source": "user", "reason": reason, "via": "terminal" }))
    }

    /// Runs a mod's binary with `--session` set to this conversation.
    #[track_caller]
    pub fn run(&self, binary: Mod, arguments: &[&str]) -> Output {
        self.sandbox.run(binary, &[arguments, &["--session", &self.session_id]].concat())
    }

    /// As [`Self::run`], with `--json` added and the output parsed.
    #[track_caller]
    pub fn json(&self, binary: Mod, arguments: &[&str]) -> Value {
        self.run(binary, &[arguments, &["--json"]].concat()).json()
    }

    /// Sends any event. `fields` are added to those that all events have, or replace them.
    #[track_caller]
    pub fn send(&self, event: &str, fields: Value) -> Replies {
        let input = self.hook_input(event, fields);
        let Some(receiver) = &self.receiver else {
            let asks =
                |each: &&Mod| subscription::asks_for(&self.sandbox.plugin_dir(**each), &input);
            return self.send_to(
                self.mods.iter().filter(asks),
                input.to_string(),
                event == "SessionStart",
            );
        };
        receiver(self, &input);
        Replies::default()
    }

    /// From now on each hook input goes to `receiver`, in place of the mods.
    pub fn divert(&mut self, receiver: impl Fn(&Self, &Value) + Send + Sync + 'static) {
        self.receiver = Some(Arc::new(receiver));
    }

    /// Gives these bytes to all the mods at once, and asserts that each exits 0.
    #[track_caller]
    pub fn send_raw(&self, input: impl AsRef<[u8]>) -> Replies {
        self.send_to(self.mods.iter(), input, false)
    }

    #[track_caller]
    fn send_to<'a>(
        &self,
        mods: impl Iterator<Item = &'a Mod>,
        input: impl AsRef<[u8]>,
        is_start: bool,
    ) -> Replies {
        let start = |&each: &Mod| {
            let (mut hook, prelude) = (self.hook_command(each), self.prelude_file(each));
            // A test may have made the client's folder unwritable.
            if is_start && fs_err::create_dir_all(prelude.parent().unwrap()).is_ok() {
                hook.env("CLAUDE_ENV_FILE", prelude);
            }
            Running::start(&mut hook, &input)
        };
        let hooks: Vec<Running> = mods.map(start).collect();
        Replies::from_outputs(hooks.into_iter().map(Running::wait))
    }

    pub fn hook_input(&self, event: &str, fields: Value) -> Value {
        let mut input = json!({
            "session_id": self.session_id,
            "transcript_path": self.transcript_path(),
            "cwd": self.cwd,
            "hook_event_name": event,
        });
        if let Some(id) = &self.prompt_id {
            input["prompt_id"] = json!(id);
        }
        if !matches!(event, "SessionStart" | "SessionEnd" | "SubagentStart" | "Interrupt") {
            input["permission_mode"] = json!(self.permission_mode);
        }
        if let Some(id) = &self.acting_agent {
            input["agent_id"] = json!(id);
            input["agent_type"] = json!("general-purpose");
        }
        let Value::Object(fields) = fields else { panic!("an event's fields are an object") };
        for (name, value) in fields {
            input[name] = value;
        }
        input
    }

    /// `<mod> hook`, in the folder and environment that the client gives it.
    pub fn hook_command(&self, of: Mod) -> Command {
        let mut command = self.command(self.sandbox.binary(of));
        command.arg("hook").env("CLAUDE_PLUGIN_ROOT", self.sandbox.plugin_dir(of));
        command
    }

    /// Any program, such as a launcher, started as a hook of this conversation would be.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.sandbox.command(program);
        command
            .env("CLAUDE_PROJECT_DIR", self.sandbox.project())
            .env("CLAUDE_CODE_SESSION_ID", &self.session_id)
            .env("CLAUDE_CODE_SESSION_ATTENDED", "1")
            .envs(&self.options);
        // Claude may have removed the folder that it was in.
        command.current_dir(self.cwd.ancestors().find(|folder| folder.is_dir()).unwrap());
        command
    }

    /// Where a mod's SessionStart hook may leave shell text to run before each command.
    fn prelude_file(&self, of: Mod) -> PathBuf {
        self.sandbox.config_dir().join(format!("session-env/{}/{}.sh", self.session_id, of.name()))
    }

    /// Where the client would keep the transcript.
    pub fn transcript_path(&self) -> PathBuf {
        let project = self.sandbox.project().to_string_lossy();
        let folder = project.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        self.sandbox.config_dir().join(format!("projects/{folder}/{}.jsonl", self.session_id))
    }
}
