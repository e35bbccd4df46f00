//! The real Claude Code in a sandbox, with a dummy key and a scripted model on loopback.

mod download;
mod slot;
mod terminal;
mod types;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use uuid::Uuid;

pub use self::download::{OLDEST_CLIENT, PINNED_CLIENT};
pub use self::terminal::{Key, Terminal};
pub use self::types::client_types;
use crate::{Mod, Model, Output, Sandbox, checkout};

const DUMMY_KEY: &str = "not-a-key-the-model-is-scripted";

/// Starts in acceptEdits mode, with the shell and the edit tools allowed.
pub struct Client {
    pub model: Model,
    /// The conversation that the next [`Self::ask`] or [`Self::terminal`] starts or resumes.
    pub session_id: String,
    has_started: bool,
    binary: PathBuf,
    sandbox: Sandbox,
    slot: slot::Slot,
}

impl Client {
    /// The pinned client, with these mods installed.
    pub fn with_mods(sandbox: &Sandbox, mods: &[Mod]) -> Self {
        let client = Self::new(sandbox, PINNED_CLIENT);
        client.install(mods);
        client
    }

    /// A client with no mod installed.
    pub fn new(sandbox: &Sandbox, version: &str) -> Self {
        let client = Self {
            model: Model::start(sandbox.project()),
            session_id: Uuid::new_v4().to_string(),
            has_started: false,
            binary: download::binary(version),
            sandbox: sandbox.clone(),
            slot: slot::acquire(),
        };
        client.edit_json(".claude.json", |state| {
            state["hasCompletedOnboarding"] = json!(true);
            // The client remembers a key by its last 20 characters.
            state["customApiKeyResponses"]["approved"] = json!([DUMMY_KEY[DUMMY_KEY.len() - 20..]]);
            state["projects"][&*sandbox.project().to_string_lossy()]["hasTrustDialogAccepted"] =
                json!(true);
        });
        client.edit_settings(|settings| {
            settings["theme"] = json!("dark");
            settings["permissions"] = json!({
                "defaultMode": "acceptEdits",
                // Otherwise an offer of auto mode takes the first prompt's keys.
                "disableAutoMode": "disable",
                "allow": ["Bash", "Edit", "Write", "NotebookEdit"],
            });
        });
        client
    }

    /// Installs mods from this checkout, to run on [`Mod::binary`].
    pub fn install(&self, mods: &[Mod]) {
        for &each in mods {
            self.sandbox.set_env("NOTARY_BIN_DIR", each.binary().parent().unwrap());
            self.install_from(checkout(), each);
        }
    }

    /// Installs a mod as a user would, from a marketplace's folder or URL.
    #[track_caller]
    pub fn install_from(&self, marketplace: impl AsRef<Path>, which: Mod) {
        let arguments = ["plugin", "install", which.name(), "--marketplace"];
        Output::of(self.command().args(arguments).arg(marketplace.as_ref())).ok();
    }

    /// Changes the user's `settings.json`, for clients that start afterwards.
    pub fn edit_settings(&self, change: impl FnOnce(&mut Value)) {
        self.edit_json("settings.json", change);
    }

    /// Sets an option, as `/config` would.
    pub fn set_option(&self, of: Mod, name: &str, value: impl Into<Value>) {
        let plugin = format!("{}@notary", of.name());
        self.edit_settings(|all| all["pluginConfigs"][plugin]["options"][name] = value.into());
    }

    /// One headless turn, or a slash command. Asserts exit 0, and gives what was printed.
    #[track_caller]
    pub fn ask(&mut self, prompt: &str) -> String {
        self.ask_with(prompt, &[]).ok()
    }

    #[track_caller]
    pub fn ask_with(&mut self, prompt: &str, flags: &[&str]) -> Output {
        Output::of(self.conversation_command().args(["-p", prompt]).args(flags))
    }

    /// Opens the conversation on a screen of this size, and waits for the prompt.
    #[track_caller]
    pub fn terminal(&mut self, columns: u16, rows: u16) -> Terminal {
        let command = self.conversation_command();
        Terminal::open(&command, columns, rows, self.sandbox.clone(), self.slot.clone())
    }

    pub fn new_conversation(&mut self) {
        self.session_id = Uuid::new_v4().to_string();
        self.has_started = false;
    }

    /// `claude <arguments>`.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> Output {
        Output::of(self.command().args(arguments))
    }

    /// `claude`, with no arguments yet.
    pub fn command(&self) -> Command {
        self.command_for(&self.binary)
    }

    /// Any program, in the client's environment.
    pub fn command_for(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = self.sandbox.command(program);
        command
            .env("ANTHROPIC_BASE_URL", self.model.url())
            .env("ANTHROPIC_API_KEY", DUMMY_KEY)
            .env("CLAUDE_CODE_TMPDIR", self.sandbox.temp_dir())
            .env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
            .env("CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL", "1")
            .env("DISABLE_AUTOUPDATER", "1")
            .env("SHELL", "/bin/bash");
        command
    }

    fn conversation_command(&mut self) -> Command {
        let flag = if self.has_started { "--resume" } else { "--session-id" };
        self.has_started = true;
        let mut command = self.command();
        command.args([flag, &self.session_id]);
        command
    }

    fn edit_json(&self, file_name: &str, change: impl FnOnce(&mut Value)) {
        let path = self.sandbox.config_dir().join(file_name);
        let text = if path.exists() { self.sandbox.read(&path) } else { "{}".to_owned() };
        let mut value = serde_json::from_str(&text).unwrap();
        change(&mut value);
        self.sandbox.write(path, format!("{value:#}"));
    }
}
