//! What ordinary turns cost with all three mods installed: early, late, and on the disk.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use notary_tests::{Conversation, Mod, Sandbox, Tool};
use serde_json::{Value, json};

use super::figure::Figure;
use super::heading;
use super::source_text::SourceText;
use super::stopwatch::{STATUS, Stopwatch, baseline, megabytes};

const VERSION: &str = "git --version";
const SAMPLES: usize = 41;
const EDITED: &str = "src/app.js";
/// Changes scans around this, so it is no part of the figures for hooks that do not scan.
const TEST_RUN: &str = "a test run";

pub fn hooks(marketplace: &Path, lines: u32) -> Result<Vec<Figure>> {
    heading(&format!("Each mod's slowest hook, editing a file of {lines} lines"));
    let mut work = Work::new(marketplace, lines);
    for _ in 0..SAMPLES {
        work.turn();
        for command in [VERSION, STATUS] {
            work.watch.time(command, &mut baseline(&work.talk, command)?, "");
        }
    }
    work.check()?;

    let watch = &work.watch;
    let version = (VERSION, watch.median(VERSION));
    let mut figures = Vec::new();
    for each in Mod::ALL {
        for step in ["a prompt", "an edit", "a read-only command", TEST_RUN, "an answer"] {
            if (each, step) != (Mod::Changes, TEST_RUN) {
                let what = format!("{}: {step}", each.name());
                let medians = watch.labels(&what).into_iter().map(|label| watch.median(&label));
                // To grant a ✅, Receipts may also ask for one `git status`.
                let grants_a_tick = (each, step) == (Mod::Receipts, "an answer");
                let more = if grants_a_tick { watch.median(STATUS) / version.1 } else { 0.0 };
                let limit = 4.0 + (more * 10.0).round() / 10.0;
                figures.push(Figure::time(&what, medians.fold(0.0, f64::max), version, limit));
            }
        }
    }
    Ok(figures)
}

pub fn long(marketplace: &Path, turns: u32) -> Result<Vec<Figure>> {
    heading(&format!("Turn {turns}: the hook of each mod that has slowed most, and the panes"));
    let mut late = Work::at_turn(marketplace, turns);
    let early = Stopwatch::new(marketplace);
    // Each sample adds a turn, so each young conversation gives only its turns 8 to 12.
    let start_young = || Work { watch: early.clone(), ..Work::at_turn(marketplace, 8) };
    let mut young = start_young();
    for _ in 0..SAMPLES {
        if young.edits == 12 {
            young = start_young();
        }
        young.turn();
        late.turn();
        late.watch.time(VERSION, &mut baseline(&late.talk, VERSION)?, "");
        Mod::ALL.into_iter().try_for_each(|each| late.draw_pane(each))?;
    }
    late.check()?;

    let late = &late.watch;
    let slowing = |label: &str| late.median(label) / early.median(label);
    let mut figures = Vec::new();
    for name in Mod::ALL.map(Mod::name) {
        let labels = early.labels(name).into_iter();
        let worst =
            labels.max_by(|a, b| slowing(a).total_cmp(&slowing(b))).context("no hook ran")?;
        figures.push(Figure::time(
            &worst,
            late.median(&worst),
            ("turn 10", early.median(&worst)),
            1.5,
        ));
        let pane = format!("{name}: the pane");
        figures.push(Figure::time(
            &pane,
            late.median(&pane),
            (VERSION, late.median(VERSION)),
            30.0,
        ));
    }
    Ok(figures)
}

pub fn store(marketplace: &Path, edits: u32) -> Result<Vec<Figure>> {
    let mut work = Work::new(marketplace, 5_550);
    let kilobytes = work.sandbox.read(EDITED).len() / 1000;
    heading(&format!("{edits} small edits of a file of {kilobytes} kB"));
    for _ in 0..edits {
        work.talk.prompt("Raise the version");
        work.edit();
        work.talk.stop("Done.");
    }
    let usage = work.sandbox.sh(r#"du -sk "$CLAUDE_CONFIG_DIR/plugin-data" | cut -f1"#);
    Ok(vec![Figure::size("the store, on the disk", megabytes(usage.trim().parse()?), 20.0)])
}

/// A conversation, with a scope, in which each turn edits one file and runs the tests.
struct Work {
    sandbox: Sandbox,
    talk: Conversation,
    watch: Stopwatch,
    edits: u32,
}

impl Work {
    fn new(marketplace: &Path, lines: u32) -> Self {
        let sandbox = Sandbox::new();
        let text = SourceText::new().lines(lines as usize);
        sandbox.write(EDITED, format!("const version = 0;\n{text}"));
        sandbox.commit();
        let talk = Conversation::start(&sandbox, &Mod::ALL);
        talk.run(Mod::ScopeCop, &["set", "src/**", "test/**/*.js"]).ok();
        Self { sandbox, talk, watch: Stopwatch::new(marketplace), edits: 0 }
    }

    /// The turns before this one have been played, and their times dropped.
    fn at_turn(marketplace: &Path, turn: u32) -> Self {
        let mut work = Self::new(marketplace, 200);
        (1..turn).for_each(|_| work.turn());
        Self { watch: Stopwatch::new(marketplace), ..work }
    }

    fn turn(&mut self) {
        self.step("a prompt").prompt("Raise the version, and check that nothing breaks");
        self.step("an edit");
        self.edit();
        self.step("a read-only command");
        self.report_command("grep -rn version src | head -5", "src/app.js:1:const version = 1;");
        self.step(TEST_RUN);
        self.report_command("npm test", "Tests:       12 passed, 12 total\nTime:        1.2 s");
        self.step("an answer").stop("I raised the version in `src/app.js`.\n\nAll 12 tests pass.");
    }

    fn step(&mut self, label: &str) -> &mut Conversation {
        self.watch.time_hooks(&mut self.talk, label);
        &mut self.talk
    }

    fn edit(&mut self) {
        let [old, new] = [0, 1].map(|more| format!("version = {};", self.edits + more));
        self.talk.edit(EDITED, &old, &new);
        self.edits += 1;
    }

    /// Sends a command's hooks without running it, which would only slow the benchmark down.
    fn report_command(&mut self, command: &str, output: &str) {
        let mut call = self.talk.begin(Tool::bash(command));
        call.result = Some(Ok(json!({ "stdout": output, "stderr": "", "interrupted": false })));
        self.talk.finish(call);
    }

    /// What the bare slash command asks for.
    fn draw_pane(&self, of: Mod) -> Result<()> {
        let request = json!({
            "session": self.talk.session_id,
            "root": self.sandbox.project(),
            "state": null,
            "trigger": { "command": "" },
        });
        let mut ui = self.watch.launcher(&self.talk, of, &["ui"]);
        let label = format!("{}: the pane", of.name());
        let response: Value =
            serde_json::from_slice(&self.watch.time(&label, &mut ui, &request.to_string()))?;
        ensure!(response["pane"]["rows"][0].is_object(), "{label} is empty");
        Ok(())
    }

    /// A hook that gives up exits 0 too, and quickly.
    fn check(&self) -> Result<()> {
        let diff = self.talk.run(Mod::Changes, &["diff", &self.edits.to_string()]).ok();
        ensure!(
            diff.contains(&format!("+const version = {};", self.edits)),
            "no edit was recorded"
        );
        let verdict = self.talk.run(Mod::Receipts, &["check"]);
        ensure!(verdict.code == Some(0), "the last answer was not verified: {verdict:?}");
        Ok(())
    }
}
