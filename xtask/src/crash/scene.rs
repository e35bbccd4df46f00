//! A scene is one conversation in a small project. Each of its turns has one call, and one victim.
//!
//! After the kill, the turn must either own up to a gap, or list each file that changed and go back
//! and forth byte for byte.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use notary_tests::faults::kill_within;
use notary_tests::{Conversation, Mod, Output, Sandbox, Tool};
use serde_json::Value;

const SMALL_FILES: [&str; 6] = ["a", "b", "c", "sub/d", "sub/e", "sub/f"];
/// Large enough to be stored as deltas.
const LARGE_FILE: &str = "large";
const LARGE_FILE_BYTES: usize = 40_000;

type Files = BTreeMap<String, Vec<u8>>;

#[derive(Clone, Copy, PartialEq)]
pub enum Victim {
    HookBefore,
    HookAfter,
    Revert,
    Cleanup,
}

/// For each victim, the time within which it is killed. A miss shortens it and a hit lengthens it,
/// so that on any machine it settles at a little more than the victim's life.
pub struct Spans([Duration; Victim::ALL.len()]);

pub struct PlayedTurn {
    pub victim: Victim,
    /// False if the victim had ended by then.
    pub was_killed: bool,
    pub has_gap: bool,
}

pub struct Scene {
    sandbox: Sandbox,
    talk: Conversation,
    random: fastrand::Rng,
    /// The store's cap is so low that clean-up drops old versions.
    is_cramped: bool,
    turn: u32,
}

impl Victim {
    pub const ALL: [Self; 4] = [Self::HookBefore, Self::HookAfter, Self::Revert, Self::Cleanup];

    pub fn name(self) -> &'static str {
        match self {
            Self::HookBefore => "the hook before a call",
            Self::HookAfter => "the hook after a call",
            Self::Revert => "a revert",
            Self::Cleanup => "clean-up",
        }
    }
}

impl Default for Spans {
    fn default() -> Self {
        Self([Duration::from_millis(10); Victim::ALL.len()])
    }
}

impl Scene {
    pub fn new(seed: u64) -> Self {
        let sandbox = Sandbox::without_git();
        let mut talk = Conversation::new(&sandbox, &[Mod::Changes]);
        let is_cramped = seed % 4 == 3;
        if is_cramped {
            talk.set_option("maxStoreMb", "0.4");
        }
        let mut scene =
            Self { sandbox, talk, random: fastrand::Rng::with_seed(seed), is_cramped, turn: 0 };
        scene.rewrite_large_file();
        scene.talk.session_start("startup");
        scene
    }

    pub fn play_turn(&mut self, spans: &mut Spans) -> Result<PlayedTurn> {
        self.turn += 1;
        let victim = Victim::ALL[self.random.usize(..Victim::ALL.len())];
        let span = &mut spans.0[victim as usize];
        let played = self.play_against(victim, *span);
        let played = played
            .with_context(|| format!("turn {}, after killing {}", self.turn, victim.name()))?;
        *span = span.mul_f64(if played.was_killed { 1.05 } else { 0.8 });
        Ok(played)
    }

    /// Checks the log, and every copy of every turn so far.
    pub fn verify(&self) -> Result<()> {
        self.succeed(&["verify"])
    }

    fn play_against(&mut self, victim: Victim, span: Duration) -> Result<PlayedTurn> {
        let moment = self.random.u32(..);
        self.talk.prompt("Go on");
        self.do_users_work(victim);
        let before = self.files()?;
        let mut was_killed = self.call(victim, span, moment);
        self.talk.stop("Done.");
        let after = self.files()?;

        if victim == Victim::Cleanup {
            self.sandbox.write(self.sandbox.store(Mod::Changes).join("cleanup.requested"), "");
            was_killed = kill_within(span, moment, &mut self.changes(&["upkeep"]), "");
            self.verify()?;
        }

        let logged = self.logged_turn()?;
        if logged["unseen"].as_array().is_some_and(|gaps| !gaps.is_empty()) {
            let may_have_gap =
                matches!(victim, Victim::HookBefore | Victim::HookAfter) && was_killed;
            ensure!(may_have_gap || self.is_cramped, "nothing explains the gap in {logged}");
            return Ok(PlayedTurn { victim, was_killed, has_gap: true });
        }
        let listed = logged["files"].as_array().into_iter().flatten();
        let listed: BTreeSet<_> = listed.filter_map(|file| file["path"].as_str()).collect();
        let changed = differing(&before, &after);
        ensure!(
            listed == changed,
            "{changed:?} changed, and without a word the turn lists {listed:?}"
        );

        // A step whose hook was killed is uncertain, and is taken back only by force.
        let revert = ["revert", &self.turn.to_string(), "--yes", "--force"];
        if victim == Victim::Revert {
            was_killed = kill_within(span, moment, &mut self.changes(&revert), "");
            let now = self.files()?;
            let mut torn = &differing(&now, &before) & &differing(&now, &after);
            torn.retain(|path| !path.contains(".notary-tmp-"));
            ensure!(torn.is_empty(), "{torn:?} are neither as before nor as after");
        }
        self.succeed(&revert)?;
        self.expect_files(&before).context("after the revert")?;
        self.succeed(&["redo", "--yes"])?;
        self.expect_files(&after).context("after the redo")?;
        Ok(PlayedTurn { victim, was_killed, has_gap: false })
    }

    /// Gives the next scan something to save, and clean-up a base that no log names.
    fn do_users_work(&mut self, victim: Victim) {
        for path in SMALL_FILES {
            if !self.sandbox.exists(path) || self.random.u8(..4) == 0 {
                self.sandbox.write(path, format!("{path} by the user, in turn {}\n", self.turn));
            }
        }
        if victim == Victim::Cleanup {
            self.rewrite_large_file();
            self.talk.bash("touch scanned; rm scanned");
            self.sandbox.write(LARGE_FILE, self.sandbox.read(LARGE_FILE) + "the user's line\n");
        }
    }

    fn rewrite_large_file(&mut self) {
        let text: String = (0..LARGE_FILE_BYTES).map(|_| self.random.alphanumeric()).collect();
        self.sandbox.write(LARGE_FILE, text);
    }

    /// Returns whether one of its hooks was killed.
    fn call(&mut self, victim: Victim, span: Duration, moment: u32) -> bool {
        let (turn, small) = (self.turn, SMALL_FILES[self.random.usize(..3)]);
        let tool = match self.random.u8(..4) {
            0 => Tool::write(LARGE_FILE, &format!("{turn}\n{}", self.sandbox.read(LARGE_FILE))),
            1 => Tool::bash(&format!("echo {turn} | tee -a {LARGE_FILE} {small} > new{turn}")),
            2 => Tool::bash(&format!("rm -r sub {small}; echo {turn} >> {LARGE_FILE}")),
            _ => Tool::bash(&format!("mv {small} sub/moved{turn}; echo {turn} >> sub/d")),
        };
        let doomed_event = match victim {
            Victim::HookBefore => Some("PreToolUse"),
            Victim::HookAfter => Some("PostToolUse"),
            Victim::Revert | Victim::Cleanup => None,
        };
        let was_killed = Arc::new(AtomicBool::new(false));
        let (mut talk, outcome) = (self.talk.clone(), was_killed.clone());
        talk.divert(move |talk, input| {
            if input["hook_event_name"].as_str() == doomed_event {
                let mut hook = talk.hook_command(Mod::Changes);
                outcome.store(
                    kill_within(span, moment, &mut hook, &input.to_string()),
                    Ordering::Relaxed,
                );
            } else {
                talk.send_raw(input.to_string());
            }
        });
        talk.call(tool);
        was_killed.load(Ordering::Relaxed)
    }

    /// Null if `log` does not list the turn.
    fn logged_turn(&self) -> Result<Value> {
        let log = self.talk.json(Mod::Changes, &["log"]);
        let turns = log["turns"].as_array().context("`log` failed")?;
        Ok(turns.iter().find(|turn| turn["turn"] == self.turn).cloned().unwrap_or_default())
    }

    fn changes(&self, arguments: &[&str]) -> Command {
        let mut command = self.sandbox.command(Mod::Changes.binary());
        command.args(arguments);
        command
    }

    fn succeed(&self, arguments: &[&str]) -> Result<()> {
        let output = Output::of(&mut self.changes(arguments));
        ensure!(output.code == Some(0), "{output:?}");
        Ok(())
    }

    fn expect_files(&self, expected: &Files) -> Result<()> {
        let found = self.files()?;
        ensure!(found == *expected, "{:?} are not as they were", differing(&found, expected));
        Ok(())
    }

    fn files(&self) -> Result<Files> {
        let mut files = Files::new();
        let mut folders = vec![self.sandbox.project().to_owned()];
        while let Some(folder) = folders.pop() {
            for entry in fs_err::read_dir(folder)? {
                let path = entry?.path();
                if path.is_dir() {
                    folders.push(path);
                } else {
                    let name = path.strip_prefix(self.sandbox.project())?.to_string_lossy();
                    files.insert(name.into_owned(), fs_err::read(&path)?);
                }
            }
        }
        Ok(files)
    }
}

fn differing<'a>(one: &'a Files, other: &'a Files) -> BTreeSet<&'a str> {
    let paths = one.keys().chain(other.keys());
    paths.filter(|&path| one.get(path) != other.get(path)).map(String::as_str).collect()
}
