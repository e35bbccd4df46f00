//! A throwaway home and project, and programs that see nothing else of this machine's user.

use std::collections::BTreeMap;
use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tempfile::TempDir;

use crate::{Mod, Output, cache_dir, release};

/// Clones share the folders, which go with the last of them unless `NOTARY_KEEP_SANDBOX` is set.
#[derive(Clone)]
pub struct Sandbox {
    root: Arc<TempDir>,
    project: PathBuf,
    env: Arc<Mutex<BTreeMap<OsString, OsString>>>,
    released_mods: Arc<Mutex<Vec<Mod>>>,
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}

impl Sandbox {
    /// The project is a git repository with no commit yet.
    pub fn new() -> Self {
        Self::named("project")
    }

    /// As [`Self::new`], with this name for the project's folder.
    pub fn named(project: &str) -> Self {
        let sandbox = Self::empty(project);
        sandbox.sh("git init -q -b main");
        sandbox
    }

    pub fn without_git() -> Self {
        Self::empty("project")
    }

    fn empty(project: &str) -> Self {
        let mut root = TempDir::with_prefix_in("sandbox-", cache_dir()).unwrap();
        if env::var_os("NOTARY_KEEP_SANDBOX").is_some() {
            eprintln!("keeping {}", root.path().display());
            root.disable_cleanup(true);
        }
        let project = root.path().join(project);
        let sandbox = Self {
            root: Arc::new(root),
            project,
            env: Arc::default(),
            released_mods: Arc::default(),
        };
        for folder in [&sandbox.project, &sandbox.config_dir(), &sandbox.temp_dir()] {
            fs_err::create_dir_all(folder).unwrap();
        }
        sandbox.write(
            sandbox.home().join(".gitconfig"),
            "[user]\nname = Notary tests\nemail = tests@example.com\n",
        );
        sandbox.set_env("HOME", sandbox.home());
        sandbox.set_env("CLAUDE_CONFIG_DIR", sandbox.config_dir());
        sandbox.set_env("TMPDIR", sandbox.temp_dir());
        sandbox.set_env("PATH", env::var_os("PATH").expect("PATH is set"));
        sandbox.set_env("GIT_CONFIG_NOSYSTEM", "1");
        sandbox.set_env("GIT_CEILING_DIRECTORIES", sandbox.root());
        sandbox.set_env("LANG", "C.UTF-8");
        sandbox.set_env("TZ", "UTC");
        sandbox
    }

    /// The folder that holds the project, the home and the temp folder.
    pub fn root(&self) -> &Path {
        self.root.path()
    }

    pub fn project(&self) -> &Path {
        &self.project
    }

    pub fn home(&self) -> PathBuf {
        self.root().join("home")
    }

    pub fn config_dir(&self) -> PathBuf {
        self.home().join(".claude")
    }

    pub fn temp_dir(&self) -> PathBuf {
        self.root().join("tmp")
    }

    /// The mod's folder of the store.
    pub fn store(&self, of: Mod) -> PathBuf {
        self.config_dir().join("plugin-data").join(format!("notary-{}", of.name()))
    }

    /// Paths are relative to the project, here and in every method that takes one.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.project.join(path)
    }

    /// Makes the file's folders too.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs_err::create_dir_all(path.parent().unwrap()).unwrap();
        fs_err::write(path, content).unwrap();
    }

    #[track_caller]
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs_err::read_to_string(self.path(path)).unwrap()
    }

    #[track_caller]
    pub fn read_bytes(&self, path: impl AsRef<Path>) -> Vec<u8> {
        fs_err::read(self.path(path)).unwrap()
    }

    /// A dangling link exists.
    pub fn exists(&self, path: impl AsRef<Path>) -> bool {
        self.path(path).symlink_metadata().is_ok()
    }

    /// Sets a variable for every program that starts from now on.
    pub fn set_env(&self, name: &str, value: impl AsRef<OsStr>) {
        self.env.lock().unwrap().insert(name.into(), value.as_ref().to_owned());
    }

    /// From now on this mod is its last release, in hooks and in commands.
    pub fn use_release_of(&self, which: Mod) {
        self.released_mods.lock().unwrap().push(which);
    }

    pub(crate) fn binary(&self, which: Mod) -> PathBuf {
        self.in_release(which, "bin").unwrap_or_else(|| which.binary().to_owned())
    }

    pub(crate) fn plugin_dir(&self, which: Mod) -> PathBuf {
        self.in_release(which, "plugins").unwrap_or_else(|| which.plugin_dir())
    }

    fn in_release(&self, which: Mod, folder: &str) -> Option<PathBuf> {
        let is_released = self.released_mods.lock().unwrap().contains(&which);
        is_released.then(|| release::folder().join(folder).join(which.name()))
    }

    /// Lets cargo run here, offline, with this machine's toolchain and downloaded crates.
    pub fn lend_rust_toolchain(&self) {
        let home = env::home_dir().expect("HOME is set");
        for (name, default) in [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")] {
            self.set_env(name, env::var_os(name).unwrap_or_else(|| home.join(default).into()));
        }
        self.set_env("CARGO_NET_OFFLINE", "true");
    }

    /// A program to run in the project, with the sandbox's environment alone.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.project).env_clear().envs(self.env.lock().unwrap().iter());
        command
    }

    /// Runs a script as the user, asserts that it succeeds, and gives its stdout.
    #[track_caller]
    pub fn sh(&self, script: &str) -> String {
        Output::of(self.command("bash").args(["-ec", script])).ok()
    }

    /// Commits all that git does not ignore.
    pub fn commit(&self) {
        self.sh("git add -A && git commit -q --allow-empty -m work");
    }

    /// Runs a mod's binary, as the user would from a shell in the project.
    #[track_caller]
    pub fn run(&self, binary: Mod, arguments: &[&str]) -> Output {
        Output::of(self.command(self.binary(binary)).args(arguments))
    }

    /// As [`Self::run`], with `--json` added and the output parsed.
    #[track_caller]
    pub fn json(&self, binary: Mod, arguments: &[&str]) -> Value {
        self.run(binary, &[arguments, &["--json"]].concat()).json()
    }
}
