//! The real launcher and the real cargo, on a plugin whose source builds in a moment.

use std::env::consts::{ARCH, OS};
use std::path::PathBuf;

use notary_tests::{Conversation, Mod, Output, Running, Sandbox, wait_until};
use serde_json::json;

use super::{data_dir, remove_compilers};

/// Counts each build, and holds it for as long as the home has a file named `hold`.
const BUILD_SCRIPT: &str = r#"fn main() {
    let script = "cd; echo >>builds; while [ -e hold ]; do sleep 0.05; done";
    std::process::Command::new("sh").args(["-c", script]).status().unwrap();
}"#;

struct Plugin {
    sandbox: Sandbox,
    folder: PathBuf,
    build: PathBuf,
}

impl Plugin {
    fn new() -> Self {
        let sandbox = Sandbox::without_git();
        sandbox.lend_rust_toolchain();
        Self::of_version(&sandbox, "1.0.0")
    }

    /// Its binary prints its version and its arguments.
    fn of_version(sandbox: &Sandbox, version: &str) -> Self {
        let plugin = Self {
            sandbox: sandbox.clone(),
            folder: sandbox.root().join("my \"café\" plugins").join(version),
            build: data_dir(sandbox).join(format!("{OS}-{ARCH}-{version}")),
        };
        let package = format!("name = \"changes\"\nversion = \"{version}\"\n");
        plugin.write("source/Cargo.toml", "[workspace]\nmembers = [\"crates/changes\"]\n");
        plugin.write("source/Cargo.lock", &format!("version = 4\n\n[[package]]\n{package}"));
        plugin.write("source/crates/notary-core/README.md", "");
        plugin.write("source/crates/changes/Cargo.toml", &format!("[package]\n{package}"));
        plugin.write("source/crates/changes/build.rs", BUILD_SCRIPT);
        plugin.write_main(version);
        plugin.write_program("libexec/changes", &sandbox.read(Mod::Changes.launcher()));
        plugin
    }

    fn write(&self, path: &str, content: &str) {
        self.sandbox.write(self.folder.join(path), content);
    }

    fn write_main(&self, greeting: &str) {
        let arguments = "std::env::args().skip(1).collect::<Vec<_>>()";
        let main = format!(r#"fn main() {{ print!("{greeting} {{:?}}", {arguments}); }}"#);
        self.write("source/crates/changes/src/main.rs", &main);
    }

    /// Another process writes it: a file that a thread of ours has open cannot be run by another.
    fn write_program(&self, path: &str, script: &str) {
        let path = self.folder.join(path);
        let mut shell = self.sandbox.command("sh");
        shell.args(["-c", r#"mkdir -p "${0%/*}" && cat >"$0" && chmod +x "$0""#]).arg(path);
        Output::with_input(&mut shell, script).ok();
    }

    fn launcher(&self) -> PathBuf {
        self.folder.join("libexec/changes")
    }

    fn run(&self, arguments: &[&str]) -> Output {
        Output::of(self.sandbox.command(self.launcher()).args(arguments))
    }

    fn conversation(&self) -> Conversation {
        Conversation::new(&self.sandbox, &[])
    }

    fn start_hook(&self, talk: &Conversation, event: &str) -> Running {
        let input = talk.hook_input(event, json!({})).to_string();
        Running::start(talk.command(self.launcher()).arg("hook"), input)
    }

    /// What a hook tells the user.
    fn hook(&self, talk: &Conversation) -> Option<String> {
        message(self.start_hook(talk, "PreToolUse").wait())
    }

    fn builds(&self) -> usize {
        let counter = self.sandbox.home().join("builds");
        if counter.exists() { self.sandbox.read(counter).len() } else { 0 }
    }

    fn hold_builds(&self) {
        self.sandbox.sh("touch ~/hold");
    }

    fn release_builds(&self) {
        self.sandbox.sh("rm ~/hold");
    }

    fn wait_for(&self, file: &str) {
        let exists = |name| self.sandbox.exists(self.build.join(name));
        wait_until(&format!("the build leaves `{file}`"), || exists(file) && !exists("lock"));
    }

    fn build_now(&self) {
        self.run(&["log"]).exits(2);
        self.wait_for("changes");
    }
}

#[track_caller]
fn message(hook: Output) -> Option<String> {
    let hook = hook.exits(0);
    assert_eq!(hook.stderr, "");
    (!hook.stdout.is_empty()).then(|| hook.json()["systemMessage"].as_str().unwrap().to_owned())
}

#[test]
fn builds_once_in_the_background_and_tells_each_conversation_once() {
    let plugin = Plugin::new();
    let plugin_files = || plugin.sandbox.sh("find ../my* | sort");
    let before = plugin_files();
    plugin.hold_builds();

    let talk = plugin.conversation();
    let hooks: Vec<_> = (0..8).map(|_| plugin.start_hook(&talk, "PreToolUse")).collect();
    let told: Vec<_> = hooks.into_iter().filter_map(|hook| message(hook.wait())).collect();
    assert!(matches!(&told[..], [only] if only.contains("is being set up")), "{told:?}");
    assert_eq!(plugin.hook(&plugin.conversation()).as_ref(), told.first());
    assert_eq!(plugin.run(&["ui"]).exits(2).stderr.trim(), told[0]);
    assert_eq!(plugin.run(&["doctor"]).exits(1).stdout.trim(), told[0]);

    plugin.release_builds();
    plugin.wait_for("changes");
    assert_eq!(plugin.run(&["diff", "a b", ""]).ok(), r#"1.0.0 ["diff", "a b", ""]"#);
    assert_eq!(plugin.builds(), 1);
    assert_eq!(plugin_files(), before);
    let left = Output::of(plugin.sandbox.command("ls").arg(&plugin.build)).ok();
    assert_eq!(left, "build.log\nchanges\nchecksum\nfolders\nplugin\nstamp\n");
}

#[test]
fn starts_again_after_a_killed_build() {
    let plugin = Plugin::new();
    plugin.hold_builds();
    let talk = plugin.conversation();
    plugin.hook(&talk);
    wait_until("cargo is building", || plugin.builds() == 1);
    let builder = fs_err::read_link(plugin.build.join("lock")).unwrap();
    plugin.sandbox.sh(&format!("kill -9 -- -$(ps -o pgid= -p {} | tr -d ' ')", builder.display()));

    plugin.release_builds();
    wait_until("a later hook has built it", || {
        plugin.start_hook(&talk, "PreToolUse").wait().ok().starts_with("1.0.0")
    });
}

#[test]
fn reports_a_failed_build_and_tries_again_in_the_next_conversation() {
    let plugin = Plugin::new();
    plugin.write("source/crates/changes/src/main.rs", r#"compile_error!("a \"flaw\"");"#);
    let talk = plugin.conversation();
    plugin.hook(&talk);
    plugin.wait_for("failed");

    let told = plugin.hook(&talk).unwrap();
    assert!(told.contains(r#"could not be built (error: a "flaw")"#), "{told}");
    assert!(told.contains("build.log"), "{told}");
    assert_eq!(plugin.hook(&talk), None);
    assert_eq!(plugin.builds(), 1);

    plugin.write_main("mended");
    assert!(plugin.hook(&plugin.conversation()).unwrap().contains("trying again"));
    plugin.wait_for("changes");
    assert_eq!(plugin.run(&[]).ok(), "mended []");
}

#[test]
fn an_update_never_runs_the_old_binary_and_clears_away_removed_versions() {
    let removed = Plugin::new();
    removed.build_now();
    let in_use = Plugin::of_version(&removed.sandbox, "2.0.0");
    in_use.build_now();
    fs_err::remove_dir_all(&removed.folder).unwrap();

    let newest = Plugin::of_version(&removed.sandbox, "3.0.0");
    newest.build_now();
    assert_eq!(newest.run(&[]).ok(), "3.0.0 []");
    assert_eq!(in_use.run(&[]).ok(), "2.0.0 []");
    assert!(!removed.build.exists());
}

#[test]
fn a_checkout_is_built_again_only_when_its_source_changes() {
    let plugin = Plugin::new();
    plugin.sandbox.sh("cd ../my*/1.0.0/source && mv crates ../.. && ln -s ../../crates");
    plugin.build_now();

    let pull = |greeting| {
        plugin.sandbox.sh("rm ../my*/crates/changes/src/main.rs");
        plugin.write_main(greeting);
    };
    pull("1.0.0");
    assert_eq!(plugin.run(&[]).ok(), "1.0.0 []");
    pull("pulled");
    plugin.run(&[]).exits(2);
    wait_until("the new source runs", || plugin.run(&[]).stdout == "pulled []");
    assert_eq!(plugin.builds(), 2);
}

#[test]
fn a_folder_replaced_by_one_with_older_times_is_built_again() {
    let plugin = Plugin::new();
    plugin.build_now();
    plugin.write_main("unpacked");
    plugin.sandbox.sh("find ../my* -exec touch -t 202001010000 {} +");
    plugin.run(&[]).exits(2);
    wait_until("the new source runs", || plugin.run(&[]).stdout == "unpacked []");
}

#[test]
fn reaches_a_ready_binary_without_any_other_program() {
    let built = Plugin::new();
    built.build_now();
    let shipped = Plugin::of_version(&built.sandbox, "2.0.0");
    shipped.write_program("libexec/plan9-mips/changes", "#!/bin/sh\necho wrong");
    shipped.write_program(&format!("libexec/{OS}-{ARCH}/changes"), "#!/bin/sh\necho shipped");

    let bash = built.sandbox.sh("command -v bash");
    for (plugin, expected) in [(&built, "1.0.0 []"), (&shipped, "shipped\n")] {
        let mut command = built.sandbox.command(bash.trim());
        // As tcsh exports them.
        command.env("HOSTTYPE", format!("{ARCH}-{OS}")).env("OSTYPE", "other");
        let output = Output::of(command.arg(plugin.launcher()).env("PATH", "/nowhere"));
        assert_eq!((&*output.stdout, &*output.stderr), (expected, ""));
    }
    assert_eq!(built.sandbox.sh("../my*/2.0.0/libexec/changes"), "shipped\n");
    assert_eq!(
        built.sandbox.sh(r#"ln -s ../my*/2.0.0/libexec/changes; "$PWD/changes""#),
        "shipped\n"
    );
}

#[test]
fn names_what_is_missing() {
    let plugin = Plugin::of_version(&Sandbox::without_git(), "1.0.0");
    let check = |expected: &str| {
        let talk = plugin.conversation();
        let told = plugin.hook(&talk).unwrap();
        assert!(told.contains(expected), "{told}");
        assert_eq!(plugin.hook(&talk), None);
        assert_eq!(plugin.run(&["doctor"]).exits(1).stdout.trim(), told);
        assert_eq!(plugin.run(&["log"]).exits(2).stderr.trim(), told);
    };
    plugin.write_program("../../home/cargo", "#!/bin/sh\n");
    remove_compilers(&plugin.sandbox);
    check("needs Rust");
    fs_err::rename(plugin.sandbox.home().join("cargo"), plugin.sandbox.path("../bin/cargo"))
        .unwrap();
    check("needs a C compiler");
    fs_err::remove_dir_all(plugin.folder.join("source")).unwrap();
    check(&format!("no binary for {OS}-{ARCH}"));
    plugin.sandbox.set_env("NOTARY_BIN_DIR", r#"/no/"such"\folder"#);
    check(r#"NOTARY_BIN_DIR (/no/"such"\folder)"#);
}

#[test]
fn with_nowhere_to_write_it_speaks_only_as_a_conversation_starts() {
    let plugin = Plugin::new();
    plugin.sandbox.write(data_dir(&plugin.sandbox), "a file, where a folder should be");
    let talk = plugin.conversation();
    let told = message(plugin.start_hook(&talk, "SessionStart").wait()).unwrap();
    assert!(told.contains("is not writable"), "{told}");
    assert_eq!(plugin.hook(&talk), None);
}
