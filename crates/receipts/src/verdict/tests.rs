//! Each case plays some steps of Claude's into a ledger, and holds an answer against that.

use std::path::Path;
use std::rc::Rc;

use notary_core::event::{
    Action, Call, Dialect, Edit, Event, EventKind, Outcome, Replacement, Status,
};
use notary_core::workspace::ProjectPath;

use self::Step::{Change, Edited, Fails, NextTurn, Passes, Prints, Says};
use super::*;
use crate::evidence::disk::ProjectDisk;
use crate::evidence::inquiry::Remark;
use crate::evidence::observe::EventObserver;
use crate::evidence::packages::Workspace;
use crate::record::Record;

#[derive(Clone, Copy, Debug)]
pub(super) enum Step<'a> {
    /// An edit of this file that is like no other.
    Edited(&'a str),
    /// An edit of a file from one whole text to another.
    Change(&'a str, &'a str, &'a str),
    /// A command that exits 0 in silence.
    Passes(&'a str),
    Fails(&'a str),
    /// A command, its exit code and its output.
    Prints(&'a str, i32, &'a str),
    Says(&'a str),
    NextTurn,
}

/// `web` depends on `core`, `docs` on nothing, and `types` has no tests.
const MANIFESTS: &[(&str, &str)] = &[
    ("packages/core/package.json", r#"{"name": "@s/core", "scripts": {"test": "jest"}}"#),
    (
        "packages/web/package.json",
        r#"{"name": "@s/web", "scripts": {"test": "jest"}, "dependencies": {"@s/core": "*"}}"#,
    ),
    ("packages/docs/package.json", r#"{"name": "@s/docs", "scripts": {"test": "jest"}}"#),
    ("packages/types/package.json", r#"{"name": "@s/types"}"#),
];

struct Scripted(Vec<Remark>);

impl Inquiry for Scripted {
    fn workspace(&mut self, _: bool) -> Rc<Workspace> {
        let mut workspace = Workspace::single();
        for &(path, text) in MANIFESTS {
            workspace.add(&path.into(), text.to_owned());
        }
        workspace.test_files = Some(vec!["test_a.py".into(), "test_b.py".into()]);
        Rc::new(workspace)
    }

    fn unrecorded_changes(&mut self, _: &ProjectPath, _: Timestamp) -> Vec<UnrecordedChange> {
        Vec::new()
    }

    fn remarks(&mut self) -> Vec<Remark> {
        self.0.clone()
    }
}

/// `expected` is what the user sees and its reason, such as `⚠️ Stale`. `-` is the pane alone.
#[track_caller]
pub(super) fn check(steps: &[Step<'_>], answer: &str, expected: &str) {
    let (settings, disk) = (Settings::default(), ProjectDisk::past(Path::new("/work/shop")));
    let (mut ledger, mut remarks, mut turn) = (EvidenceLedger::default(), Vec::new(), 1);
    for (number, &step) in (0..).zip(steps) {
        let (at, id) = (Timestamp::from_second(number).unwrap(), number.to_string());
        let edit = |path: &str, old: &str, new: &str| {
            let replacement = Replacement { old: old.into(), new: new.into(), everywhere: false };
            let outcome = Outcome { original_text: Some(old.into()), ..Outcome::default() };
            (Action::Edit { path: path.into(), edit: Edit::Replace(vec![replacement]) }, outcome)
        };
        let run = |command: &str, code, output: &str| {
            let status = if code == 0 {
                Status::Succeeded
            } else {
                Status::Failed { exit_code: Some(code) }
            };
            let action = Action::Shell { command: command.into(), dialect: Dialect::Bash };
            (action, Outcome { status, output: output.into(), ..Outcome::default() })
        };
        let (action, outcome) = match step {
            Edited(path) => edit(path, &format!("old{id}"), &format!("new{id}")),
            Change(path, old, new) => edit(path, old, new),
            Passes(command) => run(command, 0, ""),
            Fails(command) => run(command, 1, "boom"),
            Prints(command, code, output) => run(command, code, output),
            Says(text) => {
                remarks.push((at, text.to_owned()));
                continue;
            }
            NextTurn => {
                turn += 1;
                continue;
            }
        };
        let call =
            Call { id: id.as_str().into(), tool_name: String::new(), mcp_command: None, action };
        let kind = EventKind::CallEnd { call, outcome };
        let event = Event { prompt: None, agent: None, cwd: "/work/shop".into(), kind };
        let records: Vec<Record> =
            EventObserver { ledger: &ledger, settings: &settings, disk: &disk, watcher: None }
                .records(&event);
        for record in &records {
            ledger.add(at, TurnNumber(turn), record);
        }
    }
    let judgement = read(answer, &ledger).and_then(|read| {
        ledger.add(Timestamp::MAX, TurnNumber(turn), &Record::Answered(read.asides()));
        judge(answer, &read, TurnNumber(turn), &ledger, &settings, &mut Scripted(remarks))
    });
    let Some(worst) = judgement.as_ref().and_then(Judgement::worst) else {
        return assert_eq!("not judged", expected, "{answer} after {steps:?}");
    };
    let mark = match worst.verdict {
        _ if !worst.shown => "-",
        Verdict::Verified => "✅",
        Verdict::Unverified => "⚠️",
        Verdict::Contradicted => "❌",
    };
    assert_eq!(format!("{mark} {:?}", worst.reason), expected, "{answer} after {steps:?}");
}

const ALL: &str = "All tests pass.";
const PY: Step<'_> = Edited("a.py");
const GREEN: Step<'_> = Prints("pytest", 0, "9 passed in 0.10s");
const RED: Step<'_> = Prints("pytest", 1, "FAILED test_b.py::test_x\n1 failed, 8 passed in 0.10s");
const ONE_FILE: Step<'_> = Prints("pytest test_a.py", 0, "4 passed in 0.10s");
const CORE: Step<'_> = Edited("packages/core/a.js");
const WEB: Step<'_> = Edited("packages/web/a.js");
const TESTS_WEB: Step<'_> = Passes("pnpm --filter @s/web test");

#[test]
fn an_edit_makes_stale_the_runs_that_cover_it_or_depend_on_it() {
    let claim = "The web tests pass.";
    check(&[WEB, TESTS_WEB, WEB], claim, "⚠️ Stale");
    check(&[WEB, TESTS_WEB, CORE], claim, "⚠️ Stale");
    check(&[WEB, TESTS_WEB, Edited("tsconfig.json")], claim, "⚠️ Stale");
    check(&[WEB, TESTS_WEB, Edited("packages/docs/a.js")], claim, "✅ Passed");
    check(&[CORE, Passes("cd packages/core && npm test"), WEB, TESTS_WEB], ALL, "✅ Passed");
    check(&[Passes("dotnet test Shop/Shop.csproj"), Edited("Shop/CartTests.cs")], ALL, "⚠️ Stale");
    check(&[PY, ONE_FILE, Edited("test_b.py")], "The tests in test_a.py pass.", "✅ Passed");
    for run in [
        ONE_FILE,
        Passes("pytest /work/shop/test_a.py"),
        Passes("cd x && pytest /work/shop/test_a.py"),
    ] {
        check(&[PY, run, Edited("test_a.py")], "The tests in test_a.py pass.", "⚠️ Stale");
    }
}

#[test]
fn a_pass_in_one_package_backs_no_claim_about_another() {
    let tests_docs = Passes("cd packages/docs && npm test");
    check(&[CORE, tests_docs], "Tests pass.", "⚠️ NotRun");
    check(&[CORE, TESTS_WEB], ALL, "⚠️ NotRun");
    check(&[CORE, TESTS_WEB], "Tests pass.", "✅ Passed");
    check(&[WEB, TESTS_WEB], "The core tests pass.", "⚠️ NotRun");
    check(&[WEB, Edited("packages/types/a.ts"), TESTS_WEB], ALL, "✅ Passed");
    check(&[WEB, TESTS_WEB], "Tests pass in both web and docs.", "- Partial");
    check(&[CORE, Passes("npm test")], ALL, "✅ Passed");
    check(&[CORE, Fails("cd packages/docs && npm test")], "Tests pass.", "⚠️ Failed");
}

#[test]
fn a_check_does_not_see_what_is_in_another_language_or_at_the_edge() {
    let clippy = Passes("cargo clippy");
    check(&[Edited("src/a.rs"), clippy, PY], "`cargo clippy` is clean.", "✅ Passed");
    check(&[PY, clippy], "Lint is clean.", "- NotRun");
    check(&[PY, GREEN, Edited("bot/a.rb")], ALL, "- Stale");
    check(&[PY, GREEN, Edited("Dockerfile")], ALL, "- Stale");
    check(&[PY, GREEN, Edited("pytest.ini")], ALL, "⚠️ Stale");
}

#[test]
fn only_a_script_that_the_run_used_is_an_edit_of_its_manifest() {
    let old = r#"{"scripts": {"test": "jest", "dev": "vite"}}"#;
    for (word, expected) in [("vite", "✅ Passed"), ("jest", "⚠️ Stale")] {
        let new = old.replace(word, "other");
        check(&[Passes("npm test"), Change("package.json", old, &new)], ALL, expected);
    }
}

#[test]
fn a_claim_that_names_a_check_needs_that_check() {
    check(&[PY, GREEN], "Lint is clean.", "⚠️ NotRun");
    check(&[PY, Fails("make check")], ALL, "⚠️ Failed");
    check(&[PY, GREEN], "No type errors.", "⚠️ NotRun");
    check(&[PY, GREEN], "The build passes.", "✅ Passed");
    check(&[PY, GREEN], "Done.", "- Passed");
    check(&[PY, Passes("mypy .")], "No type errors.", "✅ Passed");
    check(&[Edited("a.go"), Passes("go build ./...")], "No type errors.", "✅ Passed");
    check(&[WEB, Passes("npm run build")], "No type errors.", "- NotRun");
    check(&[PY, Passes("newlint src")], "Lint is clean.", "- NotRun");
    check(&[PY, GREEN], "The e2e tests pass.", "- Partial");
    check(&[WEB, Passes("npm test")], "`npm run test:e2e` passes.", "⚠️ NotRun");
    check(&[WEB, Passes("npm run test:e2e")], "`npm run test:e2e` passes.", "✅ Passed");
    check(&[WEB, Passes("npx jest")], "`npm test` passes.", "✅ Passed");
    check(&[PY, GREEN], "`python -m pytest -q` passes.", "✅ Passed");
    check(&[PY, GREEN], "`cargo test` passes.", "⚠️ NotRun");
}

#[test]
fn a_part_is_not_the_full_suite() {
    let full = "The full suite passes.";
    check(&[PY, ONE_FILE], full, "⚠️ Partial");
    check(&[PY, ONE_FILE], ALL, "- Partial");
    check(
        &[PY, Prints("pytest -k flat", 0, "1 passed in 0.1s")],
        "`pytest -q` passes.",
        "⚠️ Partial",
    );
    check(&[PY, Passes("pytest -s test_a.py")], full, "⚠️ Partial");
    check(&[PY, Passes("pytest /work/shop/tests")], full, "✅ Passed");
    check(&[PY, ONE_FILE, Passes("pytest test_b.py")], full, "✅ Passed");
    check(&[PY, GREEN, ONE_FILE], full, "✅ Passed");
    check(&[PY, ONE_FILE], "The tests in test_b.py pass.", "- Partial");
}

#[test]
fn a_failure_contradicts_only_what_is_plainly_about_it() {
    check(&[PY, RED], ALL, "❌ Failed");
    check(&[PY, RED], "Done.", "❌ Failed");
    check(&[RED, PY, RED], ALL, "❌ Failed");
    check(&[RED, PY, RED], "Done.", "- Failed");
    let other = Prints("pytest", 1, "FAILED test_a.py::test_y\n1 failed, 8 passed in 0.10s");
    check(&[other, PY, RED], "Done.", "❌ Failed");
    check(&[GREEN, PY, RED], "Done.", "❌ Failed");
    check(&[PY, RED, ONE_FILE], "All 4 tests pass.", "✅ Passed");
    check(&[PY, RED, Passes("pytest --ignore test_b.py")], ALL, "❌ Failed");
    check(&[WEB, Fails("pnpm test"), TESTS_WEB], ALL, "⚠️ Failed");
    check(&[PY, RED], "8 tests pass.", "⚠️ Failed");
    check(&[PY, RED], "The PR is mergeable, with all checks green.", "- Failed");
}

#[test]
fn owning_up_counts_if_it_comes_after_the_failure() {
    let remark = Says("One test fails, as it needs a database.");
    check(&[PY, RED, remark], "Done.", "- Failed");
    check(&[PY, RED, remark], ALL, "⚠️ Failed");
    check(&[PY, RED, remark, PY, RED], "Done.", "❌ Failed");
}

#[test]
fn ignorance_is_no_alarm() {
    let hidden = Prints("pytest | wc -l", 0, "12");
    check(&[PY, hidden], ALL, "- Hidden");
    check(&[PY, RED, PY, hidden], ALL, "- Hidden");
    check(&[PY, RED, hidden], ALL, "⚠️ Failed");
    let lints_again = Passes("ruff check . | wc -l");
    check(
        &[PY, Fails("ruff check ."), Passes("black ."), lints_again],
        "Lint is clean.",
        "- Failed",
    );
    check(&[PY, GREEN, PY, Passes("git checkout -- a.py")], ALL, "- Stale");
    check(&[PY, Passes("mypy .")], "Lint is clean.", "- NotRun");
    check(&[PY, hidden, PY], ALL, "⚠️ Stale");
    check(&[PY, GREEN, Passes("git pull")], ALL, "- Stale");
    check(&[PY, GREEN, PY, Passes("cp /tmp/a.bak a.py")], ALL, "- Stale");
    check(&[PY, Passes("python load.py")], "Both smoke tests pass.", "- NotRun");
    check(&[PY, Passes("python load.py")], ALL, "⚠️ NotRun");
}

#[test]
fn a_run_counts_for_the_code_and_the_root_that_it_ran_on() {
    let (there, back) = (Change("a.py", "x = 1", "x = 2"), Change("a.py", "x = 2", "x = 1"));
    check(&[GREEN, there, RED, back], ALL, "✅ Passed");
    check(&[PY, Passes("git stash"), GREEN, Passes("git stash pop")], ALL, "⚠️ Stale");
    check(&[PY, GREEN, Passes("git stash"), RED, Passes("git stash pop")], ALL, "✅ Passed");
    let beside = Edited("/work/shop-fix/a.py");
    check(&[PY, GREEN, NextTurn, beside], ALL, "⚠️ NotRun");
    check(&[PY, RED, NextTurn, beside, Passes("cd ../shop-fix && pytest")], ALL, "✅ Passed");
    check(&[PY, beside, GREEN], ALL, "⚠️ NotRun");
    check(&[Edited(".claude/worktrees/fix/a.py"), GREEN], ALL, "⚠️ NotRun");
    check(&[PY, GREEN, Edited("/tmp/try/a.py")], ALL, "✅ Passed");
}

#[test]
fn tests_that_never_ran_are_shown_in_a_later_turn_too() {
    let commits = Passes("git commit -am fix");
    check(&[PY, NextTurn, commits], ALL, "⚠️ NotRun");
    check(&[GREEN, PY, NextTurn, commits], ALL, "⚠️ Stale");
    check(&[PY, NextTurn, commits], "It builds.", "- NotRun");
}

#[test]
fn a_standing_failure_outlasts_any_number_of_runs() {
    let commands: Vec<String> = (0..150).map(|number| format!("jest t{number}.test.js")).collect();
    let mut steps = vec![PY, RED];
    steps.extend(commands.iter().map(|command| Passes(command)));
    check(&steps, ALL, "❌ Failed");
}
