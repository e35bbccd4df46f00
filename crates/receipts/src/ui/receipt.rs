//! This module lays a receipt out as a page. All outside text in it passes through the mask.

use notary_core::text;
use notary_core::ui::mask::Mask;

use super::page::{Page, Row};
use super::{share, wording};
use crate::evidence::code;
use crate::receipt::{FileChange, ListedClaim, Receipt, Step, WholeReceipt};
use crate::record::{Outcome, Publication, Reason, Run, TestChange, Topic, Verdict};

/// How many commands are listed at most. Checks are listed before other commands are.
const MAX_COMMANDS: usize = 20;
/// How many tests are named for one kind of change in one file.
const MAX_NAMES: usize = 5;

impl WholeReceipt {
    pub fn page(&self, mask: &Mask) -> Page {
        let total = &self.total;
        let checks =
            self.checks.iter().map(|run| Row::new(mask.command(&run.command), run_result(run)));
        let sections = vec![
            ("Began on", total.commit_rows(mask)),
            ("Files", or(total.file_rows(mask), "none")),
            ("Checks", or(checks.collect(), "none ran on the present code")),
            ("Tests", or(total.test_change_rows(mask), "no test file changed")),
            ("Open", or(total.claim_rows(mask), "no claim is open")),
            ("Not seen", total.gap_rows(mask)),
        ];
        let turns = text::count(total.turn.0 as usize, "turn");
        Page { title: format!("Receipt for the conversation, of {turns}"), sections }
    }
}

impl Receipt {
    pub fn page(&self, mask: &Mask) -> Page {
        let title = format!("Receipt for turn {}", self.turn);
        if self.is_idle() && self.gaps.is_empty() && self.claims.is_empty() {
            return Page {
                title: format!("{title}: no edits and no commands."),
                sections: Vec::new(),
            };
        }
        let task = mask.free_text(&self.task).filter(|task| !task.is_empty());
        let differences = self.account.iter().flat_map(|account| account.differences(self, mask));
        let next = [
            Row::new("", format!("If you trust it, {}", self.step_if_trusted())),
            Row::new("", format!("If you do not, run {}", self.missing_check(mask))),
        ];
        let sections = vec![
            ("Task", Vec::from_iter(task.map(|task| Row::new(text::excerpt(task, 160), "")))),
            ("Began on", self.commit_rows(mask)),
            ("Files", or(self.file_rows(mask), "none")),
            ("Commands", or(self.command_rows(mask), "none")),
            (
                "Tests",
                [or(self.test_run_rows(mask), "not run"), self.test_change_rows(mask)].concat(),
            ),
            ("Claims", self.claim_rows(mask)),
            ("Differs", differences.map(|difference| Row::new("", difference)).collect()),
            ("Not seen", self.gap_rows(mask)),
            ("Next", next.into()),
        ];
        Page { title, sections }
    }

    fn commit_rows(&self, mask: &Mask) -> Vec<Row> {
        let commit = self.commit.as_deref().and_then(|commit| mask.free_text(commit));
        Vec::from_iter(commit.map(|commit| Row::new(commit.get(..12).unwrap_or(commit), "")))
    }

    fn gap_rows(&self, mask: &Mask) -> Vec<Row> {
        let mut gaps: Vec<_> =
            self.gaps.iter().map(|gap| mask.free_text(gap).unwrap_or(share::GAP)).collect();
        gaps.dedup();
        gaps.into_iter().map(|gap| Row::new("", gap)).collect()
    }

    fn file_rows(&self, mask: &Mask) -> Vec<Row> {
        let rows = self.files.iter().map(|(path, file)| {
            let change = match file.change(path) {
                FileChange::Created => "created",
                FileChange::Modified => "modified",
                FileChange::Deleted => "deleted",
                FileChange::Written => "written by a command",
            };
            let remark = match (file.lines, file.edits) {
                (None, _) => change.to_owned(),
                (Some((added, removed)), 1) => format!("+{added} −{removed}, {change}"),
                (Some((added, removed)), edits) => {
                    format!("+{added} −{removed} over {edits} edits, {change}")
                }
            };
            Row::new(mask.path(path).to_string(), remark)
        });
        rows.collect()
    }

    fn command_rows(&self, mask: &Mask) -> Vec<Row> {
        let is_crowded = self.steps.len() > MAX_COMMANDS;
        let listed: Vec<_> =
            self.steps.iter().filter(|step| !is_crowded || !step.runs.is_empty()).collect();
        let row = |step: &&Step| {
            Row::new(text::excerpt(&mask.command(&step.command.text), 100), step_result(step))
        };
        let mut rows: Vec<Row> =
            listed[listed.len().saturating_sub(MAX_COMMANDS)..].iter().map(row).collect();
        if is_crowded {
            rows.push(Row::new(
                "",
                format!("and {}", text::count(self.steps.len() - rows.len(), "other command")),
            ));
        }
        rows
    }

    fn test_run_rows(&self, mask: &Mask) -> Vec<Row> {
        let tests = self.last_runs().into_iter().filter(|run| run.topic() == Some(Topic::Tests));
        let row = |run: &Run| {
            Row::new(
                mask.command(&run.command),
                run_result(run) + if self.is_stale(run) { ", before the last edit" } else { "" },
            )
        };
        tests.map(row).collect()
    }

    /// A row for each file that holds tests. Where a command changed it, their names are not known.
    fn test_change_rows(&self, mask: &Mask) -> Vec<Row> {
        const CHANGES: [(TestChange, &str); 6] = [
            (TestChange::Added, "added"),
            (TestChange::Changed, "changed"),
            (TestChange::Emptied, "emptied"),
            (TestChange::Removed, "removed"),
            (TestChange::Skipped, "skipped"),
            (TestChange::ExpectedToFail, "marked as expected to fail"),
        ];
        let rows = self.files.iter().filter_map(|(path, file)| {
            let phrases = CHANGES.iter().filter_map(|&(wanted, verb)| {
                let own = self.tests().filter(|it| it.0 == path && it.2 == wanted);
                let names: Vec<&str> = own.map(|(_, name, _)| name).collect();
                let listed = if mask.is_on() {
                    text::count(names.len(), "test")
                } else {
                    text::some_of(&names, MAX_NAMES)
                };
                (!names.is_empty()).then(|| format!("{verb} {listed}"))
            });
            let phrases: Vec<String> = phrases.collect();
            let remark = match file.change(path) {
                _ if !phrases.is_empty() => phrases.join("; "),
                _ if !code::is_test_code(path) => return None,
                FileChange::Created => "added".to_owned(),
                FileChange::Deleted => "removed, with all of its tests".to_owned(),
                FileChange::Modified | FileChange::Written => "changed".to_owned(),
            };
            Some(Row::new(mask.path(path).to_string(), remark))
        });
        rows.collect()
    }

    fn claim_rows(&self, mask: &Mask) -> Vec<Row> {
        let mut said: Vec<&str> = self.claims.iter().map(|listed| &*listed.claim.text).collect();
        let mut rows: Vec<Row> = self.claims.iter().map(|listed| claim_row(listed, mask)).collect();
        let guesses = self.guesses.iter().map(|text| (text.as_str(), false, String::new()));
        let statements = self.account.iter().flat_map(|account| account.statements(self));
        for (text, is_backed, why) in guesses.chain(statements) {
            if said.contains(&text) {
                continue;
            }
            said.push(text);
            let stand_in =
                if is_backed { "A statement about a file that was edited" } else { share::GUESS };
            let row = Row::new(
                mask.free_text(text).unwrap_or(stand_in),
                mask.free_text(&why).unwrap_or_default(),
            );
            rows.push(row.judged(if is_backed { Verdict::Verified } else { Verdict::Unverified }));
        }
        rows
    }

    fn has_fresh(&self, outcome: Outcome) -> bool {
        self.last_runs().iter().any(|run| run.outcome() == Some(outcome) && !self.is_stale(run))
    }

    fn step_if_trusted(&self) -> &'static str {
        if self.has_fresh(Outcome::Failed) {
            "ask Claude to fix what fails"
        } else if self.files.is_empty() {
            "carry on"
        } else if self.edits_code && !self.has_fresh(Outcome::Passed) {
            "run the tests and then commit"
        } else {
            "read the diff and commit"
        }
    }

    /// What would settle the worst claim, or else show the code as it was left.
    fn missing_check(&self, mask: &Mask) -> String {
        let claims = self.judgement.iter().flat_map(|judgement| &judgement.claims);
        let open =
            claims.filter(|claim| claim.verdict != Verdict::Verified).min_by_key(|it| it.rank());
        let Some(claim) = open else {
            let tests = self.last_runs().into_iter().rfind(|run| run.topic() == Some(Topic::Tests));
            return match tests {
                Some(run) if self.is_stale(run) => mask.command(&run.command),
                None if self.edits_code => "the tests".to_owned(),
                _ => "receipts audit".to_owned(),
            };
        };
        let command = claim.command.as_deref().map(|command| mask.command(command));
        match (claim.reason, command, claim.topic) {
            (Reason::Weakened, Some(command), _) => {
                format!("{command} with the checks as they were")
            }
            (Reason::UnprovenExcuse, Some(command), _) => {
                format!("{command} on the earlier commit")
            }
            (Reason::Partial | Reason::Empty, ..) => "all of the tests".to_owned(),
            (_, Some(command), _) if command != "git push" => command,
            (_, Some(_), _) => "git status".to_owned(),
            (_, None, Some(Topic::Lint)) => "the linter".to_owned(),
            (_, None, Some(Topic::Types)) => "the type check".to_owned(),
            (_, None, Some(Topic::Compile)) => "the build".to_owned(),
            (_, None, _) => "the tests".to_owned(),
        }
    }
}

fn claim_row(listed: &ListedClaim, mask: &Mask) -> Row {
    let claim = share::claim(&listed.claim, mask);
    let place = listed.place.map(|place| match place {
        Publication::Commit => ", in a commit",
        Publication::PullRequest => ", in a pull request",
    });
    let fate = match (listed.was_refused, claim.verdict) {
        (false, _) => "",
        (true, Verdict::Verified) => ", after Claude was sent back",
        (true, _) => ", and Claude was sent back",
    };
    let remark = format!("{}{}{fate}", wording::because(&claim, 60), place.unwrap_or_default());
    // A regression is a fact of the record, and no claim of Claude's.
    if claim.reason == Reason::Regressed {
        return Row::new("", format!("Not mentioned: {}", wording::because(&claim, 60)));
    }
    Row::new(&claim.text, remark).judged(claim.verdict)
}

/// "exit 0, 7 passed", or with several checks, "exit 1, the linter passed, the tests failed".
fn step_result(step: &Step) -> String {
    let exit = step.command.exit_code.map(|code| format!("exit {code}"));
    let mut phrases = vec![exit.unwrap_or("no exit code".to_owned())];
    for run in &step.runs {
        let Some(topic) = run.topic() else { continue };
        let subject = match topic {
            Topic::Tests => "the tests",
            Topic::Compile => "the build",
            Topic::Types => "the type check",
            Topic::Lint => "the linter",
            Topic::Health => "the probe",
            Topic::Checks => "the checks",
        };
        let result = run_result(run);
        if result.starts_with(|c: char| c.is_ascii_digit()) {
            phrases.push(result);
            continue;
        }
        let phrase = match run.outcome() {
            Some(Outcome::Hidden) => format!("the result of {subject} was hidden"),
            Some(Outcome::Empty) => "no tests ran".to_owned(),
            _ => format!("{subject} {result}"),
        };
        if !phrases.contains(&phrase) {
            phrases.push(phrase);
        }
    }
    phrases.join(", ")
}

fn or(rows: Vec<Row>, otherwise: &str) -> Vec<Row> {
    if rows.is_empty() { vec![Row::new("", otherwise)] } else { rows }
}

/// "7 passed", "1 failed", "passed" and so on.
pub(crate) fn run_result(run: &Run) -> String {
    let Some(reading) = &run.reading else { return "still running".to_owned() };
    let counts =
        [(reading.passed, "passed"), (reading.failed, "failed"), (reading.skipped, "skipped")]
            .into_iter();
    let counts: Vec<String> = counts
        .filter_map(|(count, word)| Some(format!("{} {word}", count.filter(|&count| count > 0)?)))
        .collect();
    let counts = counts.join(", ");
    match reading.outcome {
        Outcome::Passed if reading.passed > Some(0) && !reading.counts_are_partial => counts,
        Outcome::Failed if reading.failed > Some(0) => counts,
        Outcome::Passed => "passed".to_owned(),
        Outcome::Failed | Outcome::Doubtful => "failed".to_owned(),
        Outcome::Misfired => "could not start".to_owned(),
        Outcome::Empty => "ran no tests".to_owned(),
        Outcome::Hidden => "result hidden".to_owned(),
    }
}
