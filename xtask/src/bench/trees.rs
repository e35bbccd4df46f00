//! The scans that Changes makes around a shell command.

use std::path::{self, Path};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use anyhow::{Result, ensure};
use notary_tests::{Conversation, Mod, Sandbox};
use serde_json::json;

use super::figure::Figure;
use super::heading;
use super::source_text::SourceText;
use super::stopwatch::{STATUS, Stopwatch, around, baseline, peak_memory};
use crate::process::Run;

const FIRST_SCAN: &str = "the first scan";
const SAMPLES: usize = 21;
/// A script could write anywhere, so no reading of the command can spare the scan.
const COMMAND: &str = "sh generate.sh";
const FILES_PER_FOLDER: u32 = 16;

/// A git repository with everything committed.
pub struct Tree(Sandbox);

impl Tree {
    /// Files of about 4 kB, no two alike, three folders deep.
    pub fn generated(files: u32) -> Self {
        let sandbox = Sandbox::new();
        let mut text = SourceText::new();
        for file in 0..files {
            let folder = file / FILES_PER_FOLDER;
            let path =
                format!("package{}/part{}/module{folder}/{file}.js", folder / 256, folder / 16);
            sandbox.write(path, format!("// {file}\n{}", text.lines(120)));
        }
        Self::commit(sandbox)
    }

    pub fn copy_of(folder: &Path) -> Result<Self> {
        let sandbox = Sandbox::without_git();
        sandbox.command("cp").arg("-R").arg(path::absolute(folder)?.join(".")).arg(".").run()?;
        sandbox.sh("rm -rf .git && git init -q");
        Ok(Self::commit(sandbox))
    }

    fn commit(sandbox: Sandbox) -> Self {
        sandbox.write("generate.sh", "echo line >>generated.txt\n");
        // Both git and Changes read a file again if it is as new as their record of it.
        thread::sleep(Duration::from_secs(3));
        let script = "git config gc.auto 0 && git add -Af && git commit -qm start && sync";
        sandbox.command("sh").args(["-c", script]).run().expect("git commits the tree");
        heading(&format!("A tree of {} files", sandbox.sh("git ls-files | wc -l").trim()));
        Self(sandbox)
    }

    /// Starts a conversation in an empty store, and times that until its first scan has ended.
    fn start(&self, watch: &Stopwatch) -> Result<Conversation> {
        let store = self.0.store(Mod::Changes);
        if store.exists() {
            fs_err::remove_dir_all(store)?;
        }
        let talk = Conversation::new(&self.0, &[Mod::Changes]);
        // The scan's process inherits descriptor 3, and so holds our pipe open until it exits.
        let mut shell = talk.command("/bin/sh");
        shell.args(["-c", r#"exec "$@" 3>&1"#, "sh"]);
        let mut hook = around(shell, &watch.launcher(&talk, Mod::Changes, &["hook"]));
        let input = talk.hook_input("SessionStart", json!({ "source": "startup" }));
        watch.time(FIRST_SCAN, &mut hook, &input.to_string());
        Ok(talk)
    }
}

pub fn small(marketplace: &Path, tree: &Tree) -> Result<Vec<Figure>> {
    let watch = Stopwatch::new(marketplace);
    scans(&watch, &mut tree.start(&watch)?, 1.0)
}

pub fn large(marketplace: &Path, tree: &Tree) -> Result<Vec<Figure>> {
    let watch = Stopwatch::new(marketplace);
    tree.start(&watch)?;
    tree.start(&watch)?;
    let mut talk = tree.start(&watch)?;
    let mut figures = scans(&watch, &mut talk, 0.75)?;
    figures.push(Figure::size("a scan's memory", scan_memory(&watch, &mut talk)?, 64.0));
    let status = ("git status", watch.median(STATUS));
    figures.push(Figure::time(FIRST_SCAN, watch.median(FIRST_SCAN), status, 25.0));
    Ok(figures)
}

fn scans(watch: &Stopwatch, talk: &mut Conversation, limit: f64) -> Result<Vec<Figure>> {
    watch.time_hooks(talk, "scan");
    for _ in 0..SAMPLES {
        talk.prompt("generate");
        talk.bash(COMMAND);
        talk.stop("Done.");
        watch.time(STATUS, &mut baseline(talk, STATUS)?, "");
    }
    let last_turn = &talk.json(Mod::Changes, &["log"])["turns"][0];
    ensure!(last_turn["files"][0]["path"] == "generated.txt", "the scan saw nothing: {last_turn}");

    let status = ("git status", watch.median(STATUS));
    let figure = |what, event| {
        Figure::time(what, watch.median(&format!("changes: scan, {event}")), status, limit)
    };
    Ok(vec![
        figure("the scan before a command", "PreToolUse"),
        figure("the scan after a command", "PostToolUse"),
    ])
}

fn scan_memory(watch: &Stopwatch, talk: &mut Conversation) -> Result<f64> {
    let (sender, peaks) = mpsc::channel();
    let watch = watch.clone();
    talk.divert(move |talk, input| {
        let hook = watch.launcher(talk, Mod::Changes, &["hook"]);
        _ = sender.send(peak_memory(talk, &hook, &input.to_string()));
    });
    talk.prompt("generate");
    talk.bash(COMMAND);
    peaks.try_iter().try_fold(0.0, |highest, peak| Ok(peak?.max(highest)))
}
