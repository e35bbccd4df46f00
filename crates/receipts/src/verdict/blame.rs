//! These rules say whose fault a failing test is, by how it went on the *earlier code*: the code
//! before Claude's edits, whether a run came before those, under a stash, or in another checkout.
//! An excuse is held against that, and a regression is found by it.

use std::ops::Range;

use notary_core::event::turns::TurnNumber;

use super::names::{self, counts};
use super::standing::{Standing, covers, standing};
use crate::evidence::code;
use crate::evidence::edits::{LoggedEdit, Position};
use crate::evidence::freshness::DatedRun;
use crate::evidence::ledger::{EvidenceLedger, LoggedRun};
use crate::record::{Outcome, Precision, Run, TestChange, Topic, Weight};

#[derive(Debug, PartialEq)]
pub(super) enum Blame<'a> {
    /// The same tests failed on the earlier code, or passed on this code too. Or Claude made a run
    /// that may show as much, and Receipts could not read it.
    Cleared,
    /// These tests passed on the earlier code. The runner may have named none.
    TheEdits(Vec<&'a str>),
    /// No run tells.
    Unknown,
}

pub(super) fn is_test_failure(run: &Run) -> bool {
    run.topic() == Some(Topic::Tests) && run.outcome() == Some(Outcome::Failed)
}

/// Whether the failure is of Claude's code, and no later run has overtaken it with a pass.
pub(super) fn is_open(ledger: &EvidenceLedger, failure: &LoggedRun) -> bool {
    let mends_it = |later: &LoggedRun| {
        later.position > failure.position
            && later.run.has_passed()
            && later.run.root == failure.run.root
            && covers(&later.run, &failure.run)
            && !is_set_back(ledger, later)
    };
    let has_work = work(ledger, failure).next().is_some();
    has_work && !is_set_back(ledger, failure) && !ledger.checks().any(mends_it)
}

pub(super) fn of<'a>(ledger: &'a EvidenceLedger, failure: &'a LoggedRun) -> Blame<'a> {
    let Some(last_edit) = work(ledger, failure).next_back() else { return Blame::Cleared };
    let began = work(ledger, failure).find(|it| it.turn == last_edit.turn).unwrap_or(last_edit);
    let mut unexplained = names::failed(&failure.run);
    let mut blame = Blame::Unknown;
    let is_of_tests = |it: &&LoggedRun| {
        it.position != failure.position
            && it.run.topic() == Some(Topic::Tests)
            && it.run.outcome() != Some(Outcome::Misfired)
    };
    for other in ledger.runs.iter().filter(is_of_tests) {
        let run = &other.run;
        let is_apart = run.is_elsewhere || run.root != failure.run.root;
        let is_earlier_code = if is_apart {
            work(ledger, other).next().is_none() || run.is_elsewhere
        } else {
            other.position < began.position || is_set_back(ledger, other)
        };
        if !is_earlier_code {
            if !is_apart
                && is_same_code(ledger, other, failure)
                && clears_by_rerun(run, &failure.run)
            {
                return Blame::Cleared;
            }
            continue;
        }
        let is_whole = runs_as_much(run, &failure.run);
        let failed_then = names::failed(run);
        let had_names = !unexplained.is_empty();
        unexplained.retain(|name| !names::is_among(name, &failed_then));
        // Claude chose a run that it made after the failure, and so it most likely has those tests.
        let may_have_them = is_whole || other.position > failure.position;
        let is_read = run.has_passed()
            || (is_test_failure(run) && had_names && names::names_all_failures(run));
        match run.outcome() {
            _ if had_names && unexplained.is_empty() => return Blame::Cleared,
            _ if !is_apart && has_other_changes(ledger, other.position..failure.position) => {}
            _ if is_read && is_whole => blame = Blame::TheEdits(Vec::new()),
            Some(Outcome::Empty) => {}
            _ if may_have_them && !is_read => return Blame::Cleared,
            _ => {}
        }
    }
    match blame {
        Blame::TheEdits(_) => Blame::TheEdits(unexplained),
        Blame::Unknown if ledger.last_unseen_work > Position::default() => Blame::Cleared,
        other => other,
    }
}

/// A failure at the end of this turn, of tests that passed before its edits.
pub(super) fn regression<'a>(
    ledger: &'a EvidenceLedger,
    runs: &[DatedRun<'a>],
    turn: TurnNumber,
) -> Option<(&'a Run, Vec<&'a str>)> {
    let fresh: Vec<&DatedRun<'_>> = runs.iter().filter(|run| run.is_fresh()).collect();
    (0..fresh.len()).rev().find_map(|index| {
        let failure = fresh[index].logged;
        let began = work(ledger, failure).find(|edit| edit.turn == turn)?.position;
        if !is_test_failure(&failure.run)
            || standing(&fresh, index) != Standing::Stands
            || !is_open(ledger, failure)
        {
            return None;
        }
        let Blame::TheEdits(tests) = of(ledger, failure) else { return None };
        // A test that Claude has just written never passed, so then the counts must show a loss.
        let edits = ledger.history.check_edits.iter().filter(|it| it.position >= began);
        let declared: Vec<_> = edits.flat_map(|it| &it.edit.tests).collect();
        let wrote_tests = !declared.is_empty()
            || work(ledger, failure)
                .any(|it| it.position >= began && code::is_test_code(&it.edit.path));
        let passed = |run: &Run| counts(run).and_then(|reading| reading.passed);
        let earlier =
            runs.iter().rfind(|it| it.logged.position < began && it.run.suite == failure.run.suite);
        let counts = earlier.and_then(|it| passed(it.run)).zip(passed(&failure.run));
        let has_lost = counts.is_some_and(|(before, after)| after < before);
        let is_new = |name: &str| {
            declared
                .iter()
                .any(|(it, change)| *change == TestChange::Added && names::is_declared_as(name, it))
        };
        let tests = tests.into_iter().filter(|name| !is_new(name));
        (!wrote_tests || has_lost).then(|| (&failure.run, tests.collect()))
    })
}

/// Claude's edits of named files that came before a run, in the run's root.
fn work<'a>(
    ledger: &'a EvidenceLedger,
    run: &'a LoggedRun,
) -> impl DoubleEndedIterator<Item = &'a LoggedEdit> {
    ledger.edits.iter().filter(|logged| {
        logged.position < run.position
            && logged.edit.root == run.run.root
            && logged.edit.is_substantial_work()
            && logged.edit.names_a_file()
    })
}

/// Whether Claude's edits were put aside for a run: by a stash, a checkout, or by hand.
fn is_set_back(ledger: &EvidenceLedger, run: &LoggedRun) -> bool {
    let Some(last) = work(ledger, run).next_back() else { return false };
    let in_root = |it: &LoggedEdit| it.edit.root == run.run.root && it.position < run.position;
    let of_last_turn = ledger.edits.net(|it| in_root(it) && it.turn >= last.turn);
    if of_last_turn.iter().all(|net| net.weight() == Weight::Minor) {
        return true;
    }
    // A stash names no files, and leaves untracked ones. What tells it is that it is undone.
    let Some(latest) = ledger.edits.iter().rfind(|it| in_root(it)) else { return false };
    // Where only the words tell of a checkout, the next one is taken to come back.
    let is_checkout = |it: &LoggedEdit| it.edit.is_by_git && !it.edit.names_a_file();
    let next = ledger.edits.iter().find(|later| later.position > run.position);
    if is_checkout(latest) && next.is_some_and(is_checkout) {
        return true;
    }
    let undoes_it = |later: &LoggedEdit| {
        later.position > run.position
            && later.edit.path == latest.edit.path
            && later.edit.after == latest.edit.before
    };
    let is_gits = !latest.edit.names_a_file() || latest.edit.precision == Precision::Restored;
    let returns_to_work = work(ledger, run).any(|it| it.edit.after == latest.edit.before);
    (is_gits || returns_to_work) && !latest.edit.spares_work && ledger.edits.iter().any(undoes_it)
}

/// Whether a pull, a merge or a checkout has brought in other people's changes meanwhile.
fn has_other_changes(ledger: &EvidenceLedger, span: Range<Position>) -> bool {
    let net = ledger.edits.net(|logged| span.contains(&logged.position));
    net.iter().any(|net| net.last.edit.is_by_git)
}

fn is_same_code(ledger: &EvidenceLedger, one: &LoggedRun, other: &LoggedRun) -> bool {
    let span = one.position.min(other.position)..one.position.max(other.position);
    let net = ledger.edits.net(|logged| span.contains(&logged.position));
    net.iter().all(|net| net.weight() == Weight::Minor)
}

/// Whether another run of the same code ran the failed tests, and they did not fail in it.
fn clears_by_rerun(rerun: &Run, failure: &Run) -> bool {
    let failed = names::failed(failure);
    let selects = |name: &&str| {
        rerun.suite.selection.iter().any(|part| {
            let last = part
                .trim_end_matches(['/', '.'])
                .rsplit(['/', ' ', '='])
                .next()
                .unwrap_or_default();
            !last.is_empty() && name.contains(last.trim_matches(['^', '$', '\'', '"']))
        })
    };
    // Where the names have no file, Receipts cannot tell which tests a part of the suite holds.
    let may_select =
        !rerun.suite.selection.is_empty() && !failed.iter().any(|it| it.contains(['/', '.']));
    let failed_again = names::failed(rerun);
    match rerun.outcome() {
        Some(Outcome::Passed) => covers(rerun, failure) || may_select || failed.iter().any(selects),
        Some(Outcome::Failed) => {
            covers(rerun, failure)
                && names::names_all_failures(rerun)
                && !failed.is_empty()
                && !failed.iter().any(|name| names::is_among(name, &failed_again))
        }
        _ => false,
    }
}

/// Whether `run` has all the tests of `other`, though it may lie in another checkout.
fn runs_as_much(run: &Run, other: &Run) -> bool {
    let total = |run: &Run| counts(run).map(|it| it.passed.unwrap_or(0) + it.failed.unwrap_or(0));
    if !run.is_elsewhere && run.root == other.root {
        // A run that failed may have stopped there, as with `-x`.
        let has_stopped = is_test_failure(run) && total(run) < total(other);
        return covers(run, other) && !has_stopped;
    }
    (&run.suite.name, &run.suite.selection) == (&other.suite.name, &other.suite.selection)
        && total(run).is_some()
        && total(run) == total(other)
}
