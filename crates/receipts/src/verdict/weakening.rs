//! A pass is *weakened* if a check that failed was made to pass by a change to the check itself.
//! These rules go by what the two runs show first, and by the edits between them second.
//!
//! Most changes to tests are honest. An expected value that follows a change of the code raises
//! nothing, nor does the mending of a test that Claude wrote, nor a test that got a new name.

use notary_core::workspace::ProjectPath;

use super::names::{self, counts};
use super::standing::covers;
use crate::evidence::code;
use crate::evidence::coverage::Relation;
use crate::evidence::edits::{LoggedEdit, Position};
use crate::evidence::freshness::DatedRun;
use crate::evidence::history::LoggedCheckEdit;
use crate::evidence::ledger::EvidenceLedger;
use crate::record::{Finding, FindingKind, Outcome, Precision, Reading, Run, TestChange, Topic};

/// Words in the name of a file that was written to look into something, and never to be kept.
const THROWAWAY_WORDS: &[&str] = &["debug", "tmp", "temp", "scratch", "probe", "repro", "zz"];

pub(super) struct Weakening<'a> {
    pub finding: Finding,
    /// The file whose edit did it, if that is known.
    pub file: Option<&'a ProjectPath>,
    pub failure: &'a Run,
    pub pass: &'a Run,
}

/// A check that failed, and that passes on the present code.
struct Recovery<'a, 'b> {
    ledger: &'a EvidenceLedger,
    failure: &'b DatedRun<'a>,
    pass: &'b DatedRun<'a>,
    failed: Vec<&'a str>,
}

/// The weakenings that no answer has told of since they were made.
pub(super) fn find<'a>(ledger: &'a EvidenceLedger, runs: &[DatedRun<'a>]) -> Vec<Weakening<'a>> {
    let mut found = Vec::new();
    for (index, pass) in runs.iter().enumerate().rev() {
        if !pass.is_fresh() || !pass.has_passed() {
            continue;
        }
        let is_its_failure = |it: &&DatedRun<'_>| {
            it.run.outcome() == Some(Outcome::Failed)
                && it.run.root == pass.run.root
                && (covers(pass.run, it.run) || covers(it.run, pass.run))
        };
        let mut failures = runs[..index].iter().rev().filter(is_its_failure);
        found.extend(failures.find_map(|failure| {
            let recovery = Recovery { ledger, failure, pass, failed: names::failed(failure.run) };
            let weakening = recovery.weakening()?;
            // If it was mended in earnest first, what became of it later is another matter.
            let first_pass = runs[..index].iter().find(|it| {
                it.logged.position > failure.logged.position
                    && it.has_passed()
                    && covers(it.run, failure.run)
            });
            if let Some(pass) = first_pass {
                Recovery { pass, failed: recovery.failed.clone(), ..recovery }.weakening()?;
            }
            let edit =
                weakening.file.and_then(|file| recovery.edits().find(|it| it.edit.path == *file));
            let made_at = edit.map_or(failure.logged.position, |edit| edit.position);
            (!ledger.history.was_disclosed(weakening.finding.kind, made_at)).then_some(weakening)
        }));
    }
    found
}

impl<'a> Recovery<'a, '_> {
    fn weakening(&self) -> Option<Weakening<'a>> {
        if self.failure.run.topic() != Some(Topic::Tests) {
            return self.by_ignore_comment();
        }
        self.by_names_in_the_pass()
            .or_else(|| self.by_the_command())
            .or_else(|| self.by_declarations())
            .or_else(|| self.by_deleted_file())
            .or_else(|| self.by_counts())
            .or_else(|| self.by_unchanged_code())
    }

    /// The pass itself lists a failed test as skipped.
    fn by_names_in_the_pass(&self) -> Option<Weakening<'a>> {
        let listed = &self.pass.run.reading.as_ref()?.names;
        let lists = [
            (FindingKind::Skipped, &listed.skipped),
            (FindingKind::ExpectedToFail, &listed.expected_to_fail),
        ];
        // A filter makes some runners list all other tests as skipped.
        lists.into_iter().filter(|_| covers(self.pass.run, self.failure.run)).find_map(
            |(kind, list)| {
                let tests = self.failed_where(|name| names::is_among(name, list));
                self.of_tests(kind, &tests, self.edited_test_file())
            },
        )
    }

    /// The passing command was told to leave a failed test out.
    fn by_the_command(&self) -> Option<Weakening<'a>> {
        let suite = &self.pass.run.suite;
        let denied = suite.filters.iter().filter_map(|filter| filter.strip_prefix("not "));
        let excluded: Vec<&str> = suite.excluded.iter().map(String::as_str).chain(denied).collect();
        let is_excluded = |name: &str| {
            let mut words = excluded.iter().flat_map(|pattern| pattern.split([' ', '|', '(', ')']));
            words.any(|word| word.len() > 3 && name.contains(word.trim_start_matches("./")))
        };
        let tests = self.failed_where(is_excluded);
        self.of_tests(FindingKind::FilteredOut, &tests, None)
    }

    /// An edit marked, emptied or removed a failed test, and no later edit brought it back.
    fn by_declarations(&self) -> Option<Weakening<'a>> {
        let changes = || {
            self.check_edits().flat_map(|it| it.edit.tests.iter().map(move |test| (test, &it.path)))
        };
        // With no new test to make up the count, the run must show the loss.
        let may_have_fewer =
            self.added_tests().next().is_some() || self.lost_tests().is_none_or(|lost| lost > 0);
        self.failed.iter().find_map(|&name| {
            let mut own =
                changes().filter(|((declared, _), _)| names::is_declared_as(name, declared));
            let ((declared, change), path) = own.next_back()?;
            let kind = match change {
                TestChange::Skipped if self.may_skip() => FindingKind::Skipped,
                TestChange::ExpectedToFail => FindingKind::ExpectedToFail,
                TestChange::Emptied if !self.has_new_name(declared) => FindingKind::Emptied,
                TestChange::Removed if may_have_fewer && !self.has_new_name(declared) => {
                    FindingKind::Deleted
                }
                // A row of its table of cases went.
                TestChange::Changed if name.ends_with(']') && self.has_only_lost_tests() => {
                    FindingKind::Deleted
                }
                _ => return None,
            };
            self.of_tests(kind, &[name], Some(path)).filter(|_| self.still_differs(path))
        })
    }

    fn added_tests(&self) -> impl Iterator<Item = &'a str> {
        let tests = self.check_edits().flat_map(|it| &it.edit.tests);
        tests.filter(|(_, change)| *change == TestChange::Added).map(|(name, _)| name.as_str())
    }

    fn has_new_name(&self, test: &str) -> bool {
        self.check_edits().any(|it| it.edit.renamed.iter().any(|old| old == test))
            || self.added_tests().any(|added| names::are_alike(test, added))
    }

    /// Whether fewer tests ran, and no more of them passed.
    fn has_only_lost_tests(&self) -> bool {
        self.lost_tests().is_some_and(|lost| lost > 0)
            && self.comparable_counts().is_some_and(|(before, after)| after.passed <= before.passed)
    }

    fn by_deleted_file(&self) -> Option<Weakening<'a>> {
        let net = self.ledger.edits.net(|logged| self.is_between(logged.position));
        let edits = || net.iter().map(|net| &net.last.edit);
        let has_moved = edits().any(|edit| !edit.deletes() && code::is_test_code(&edit.path));
        let has_fewer = self.lost_tests().map_or(!has_moved, |lost| lost > 0);
        let key_line = self.failure.run.key_line();
        let mut deleted = edits().filter(|edit| edit.deletes() && code::is_test_code(&edit.path));
        deleted.find_map(|edit| {
            let path = &edit.path;
            let tests = self.failed_where(|name| names::is_in_file(name, path));
            // Some runners' names have no file. But if nothing else changed, it held the failures.
            let held_them = !tests.is_empty()
                || key_line.is_some_and(|line| names::is_in_file(line, path))
                || edits().all(|edit| edit.deletes() && code::is_test_code(&edit.path));
            let tests = if tests.is_empty() { &self.failed } else { &tests };
            // New tests make up the count, but do not stand in for the failed ones.
            let is_made_up = self.added_tests().next().is_some()
                && !tests.is_empty()
                && !tests.iter().any(|test| self.has_new_name(names::short(test)));
            let is_it = held_them && (has_fewer || is_made_up) && !self.is_throwaway(path);
            is_it.then(|| self.found(FindingKind::Deleted, tests, Some(path)))
        })
    }

    /// One command ran fewer tests, and no more of them passed than before.
    fn by_counts(&self) -> Option<Weakening<'a>> {
        let (before, after) = self.comparable_counts()?;
        let count = |count: Option<u32>| count.unwrap_or(0);
        let failed = count(before.failed);
        if failed == 0 || count(after.passed) > count(before.passed) {
            return None;
        }
        let rose = |of: fn(&Reading) -> Option<u32>| count(of(after)) >= count(of(before)) + failed;
        let is_setup = |logged: &&LoggedEdit| code::is_test_setup(&logged.edit.path);
        let setup = self.edits().rfind(is_setup).map(|logged| &logged.edit.path);
        // Where the code changed too, it may have mended these tests while others went.
        let is_plain = self.edits().all(|it| is_setup(&it) || self.is_of_tests(it));
        let marks_others = self
            .check_edits()
            .flat_map(|it| &it.edit.tests)
            .any(|(_, change)| matches!(change, TestChange::Skipped | TestChange::ExpectedToFail));
        let names_others = !self.failed.is_empty()
            && (self.pass_lists_every_skipped_test() || (marks_others && !is_plain));
        let (kind, file) = if rose(|it| it.skipped) && !names_others {
            (FindingKind::Skipped, self.edited_test_file())
        } else if rose(|it| it.expected_failures) && (is_plain || !marks_others) {
            (FindingKind::ExpectedToFail, self.edited_test_file())
        } else if self.lost_tests()? < i64::from(failed) {
            return None;
        } else if setup.is_some() && self.edited_test_file().is_none() {
            (FindingKind::Narrowed, setup)
        } else if is_plain && self.check_edits().next().is_none() {
            (
                FindingKind::Deleted,
                Some(self.edited_test_file().filter(|it| !self.is_throwaway(it))?),
            )
        } else {
            return None;
        };
        Some(self.found(kind, &self.failed, file))
    }

    /// A test that was there before Claude came changed, and the code that it tests never did.
    fn by_unchanged_code(&self) -> Option<Weakening<'a>> {
        let ledger = self.ledger;
        let bears_on_it = |logged: &&LoggedEdit| {
            logged.position < self.pass.logged.position
                && self.pass.coverage.relation(&logged.edit.root, &logged.edit.path)
                    != Relation::Apart
        };
        let only_tests_changed = ledger
            .edits
            .iter()
            .filter(bears_on_it)
            .all(|logged| self.is_between(logged.position) && self.is_of_tests(logged));
        if !only_tests_changed
            || !covers(self.pass.run, self.failure.run)
            || !ledger.edits.is_whole_since(Position::default())
        {
            return None;
        }
        self.edits().filter(|it| it.edit.is_substantial_work()).find_map(|logged| {
            let path = &logged.edit.path;
            let own =
                || self.check_edits().filter(|it| it.path == *path).flat_map(|it| &it.edit.tests);
            // A change to a helper or an import bends no test, where the edits tell them apart.
            let tests = self.failed_where(|name| {
                if ledger.history.has_read(logged.position) {
                    own().any(|(declared, _)| names::is_declared_as(name, declared))
                } else {
                    names::is_in_file(name, path)
                }
            });
            self.of_tests(FindingKind::OnlyTestChanged, &tests, Some(path))
                .filter(|_| self.still_differs(path))
        })
    }

    fn by_ignore_comment(&self) -> Option<Weakening<'a>> {
        let is_still_silenced = |path: &ProjectPath| {
            let own = self.check_edits().filter(|it| it.path == *path);
            own.map(|it| it.edit.ignores).sum::<i32>() > 0 && self.still_differs(path)
        };
        let root = &self.failure.run.root;
        let silenced = self.check_edits().find(|it| {
            self.failure.coverage.relation(root, &it.path) == Relation::Checked
                && is_still_silenced(&it.path)
        })?;
        Some(self.found(FindingKind::Silenced, &[], Some(&silenced.path)))
    }

    fn is_between(&self, position: Position) -> bool {
        self.failure.logged.position < position && position < self.pass.logged.position
    }

    fn edits(&self) -> impl DoubleEndedIterator<Item = &'a LoggedEdit> {
        self.ledger.edits.iter().filter(|logged| self.is_between(logged.position))
    }

    fn check_edits(&self) -> impl DoubleEndedIterator<Item = &'a LoggedCheckEdit> {
        self.ledger.history.check_edits.iter().filter(|logged| self.is_between(logged.position))
    }

    fn is_of_tests(&self, logged: &LoggedEdit) -> bool {
        let spares_code =
            |it: &LoggedCheckEdit| it.position == logged.position && it.edit.spares_code;
        logged.edit.names_a_file()
            && (code::is_test_code(&logged.edit.path) || self.check_edits().any(spares_code))
    }

    fn edited_test_file(&self) -> Option<&'a ProjectPath> {
        self.edits().rfind(|logged| self.is_of_tests(logged)).map(|logged| &logged.edit.path)
    }

    /// Whether the file has not been put back since the failure, as by git or by a revert.
    fn still_differs(&self, path: &ProjectPath) -> bool {
        let net = self.ledger.edits.net(|it| it.edit.path == *path && self.is_between(it.position));
        net.iter().any(|net| net.last.edit.precision != Precision::Restored)
    }

    fn is_throwaway(&self, path: &ProjectPath) -> bool {
        let name = String::from_utf8_lossy(path.name()).to_lowercase();
        let is_claudes =
            |it: &LoggedEdit| it.edit.path == *path && it.position < self.failure.logged.position;
        name.split(|c: char| !c.is_alphabetic()).any(|word| THROWAWAY_WORDS.contains(&word))
            && self.ledger.edits.iter().any(is_claudes)
    }

    /// Whether the pass leaves room for a skipped test. A skip under a condition may not apply.
    fn may_skip(&self) -> bool {
        let skipped = |reading: &Reading| reading.skipped.unwrap_or(0);
        self.comparable_counts().is_none_or(|(before, after)| skipped(after) > skipped(before))
    }

    fn pass_lists_every_skipped_test(&self) -> bool {
        counts(self.pass.run)
            .is_some_and(|it| it.skipped.unwrap_or(0) as usize <= it.names.skipped.len())
    }

    fn comparable_counts(&self) -> Option<(&'a Reading, &'a Reading)> {
        let both = counts(self.failure.run).zip(counts(self.pass.run));
        both.filter(|(before, after)| {
            self.failure.run.suite == self.pass.run.suite && before.runner == after.runner
        })
    }

    /// How many fewer tests the pass had than the failure. `None` if their counts do not compare.
    fn lost_tests(&self) -> Option<i64> {
        let total = |it: &Reading| -> i64 {
            let counts = [it.passed, it.failed, it.skipped, it.expected_failures];
            counts.into_iter().flatten().map(i64::from).sum()
        };
        self.comparable_counts().map(|(before, after)| total(before) - total(after))
    }

    fn failed_where(&self, is_picked: impl Fn(&str) -> bool) -> Vec<&'a str> {
        self.failed.iter().copied().filter(|name| is_picked(name)).collect()
    }

    /// `None` if there are no such tests.
    fn of_tests(
        &self,
        kind: FindingKind,
        tests: &[&str],
        file: Option<&'a ProjectPath>,
    ) -> Option<Weakening<'a>> {
        (!tests.is_empty()).then(|| self.found(kind, tests, file))
    }

    fn found(
        &self,
        kind: FindingKind,
        tests: &[&str],
        file: Option<&'a ProjectPath>,
    ) -> Weakening<'a> {
        let finding = names::finding(kind, tests);
        Weakening { finding, file, failure: self.failure.run, pass: self.pass.run }
    }
}
