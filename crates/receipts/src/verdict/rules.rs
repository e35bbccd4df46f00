//! These rules give the verdict on one claim, by three questions. Does a run cover the claim? Has
//! anything that it covers changed since? What failed before the first edit?
//!
//! A ✅ and a ❌ each need proof. A ⚠️ is shown where Claude had no grounds, or where the grounds
//! were undone. Where Receipts cannot tell, the ruling is *quiet*, and goes only to the pane.

use std::collections::BTreeSet;

use jiff::Timestamp;
use notary_core::event::turns::TurnNumber;
use notary_core::workspace::{Language, ProjectPath, role};

use super::standing::{Standing, covers, failed_alike, standing};
use super::{counts, quoted};
use crate::claims::{Answer, Claim, Subject};
use crate::evidence::coverage::Relation;
use crate::evidence::edits::{LoggedEdit, Position};
use crate::evidence::freshness::DatedRun;
use crate::evidence::ledger::EvidenceLedger;
use crate::evidence::packages::Workspace;
use crate::record::{Outcome, Reason, Run, Topic, Verdict, Weight};

/// Words for tests that a project's usual suite does not hold.
const OTHER_SUITES: &[&str] = &["e2e", "end-to-end", "smoke", "manual", "browser", "acceptance"];

pub(super) struct Case<'a> {
    ledger: &'a EvidenceLedger,
    workspace: &'a Workspace,
    runs: &'a [DatedRun<'a>],
    turn: TurnNumber,
    /// The last edit of each file that this turn changed, or else the last turn that changed any.
    /// A claim is about these.
    work: Vec<&'a LoggedEdit>,
    answer: &'a Answer,
    /// When Claude last said that a check fails, earlier in the turn.
    admitted_at: Option<Timestamp>,
}

pub(super) struct Ruling<'a> {
    pub verdict: Verdict,
    pub reason: Reason,
    pub run: Option<&'a Run>,
    /// The file that made the run stale, or that no run covers.
    pub edited: Option<&'a ProjectPath>,
    pub is_shown: bool,
}

/// A claim, and the runs and edits of the one root in which it is being held.
struct Hearing<'a, 'b> {
    case: &'b Case<'a>,
    subject: &'b Subject,
    runs: Vec<&'a DatedRun<'a>>,
    work: Vec<&'a LoggedEdit>,
}

impl<'a> Ruling<'a> {
    fn new(reason: Reason, run: Option<&'a Run>) -> Self {
        let verdict =
            if reason == Reason::Passed { Verdict::Verified } else { Verdict::Unverified };
        Self { verdict, reason, run, edited: None, is_shown: true }
    }

    fn stale(run: &DatedRun<'a>) -> Self {
        let edited = run.outdated_by.and_then(|change| change.path);
        Self { edited, ..Self::new(Reason::Stale, Some(run.run)) }
    }

    fn quiet_if(self, is_quiet: bool) -> Self {
        Self { is_shown: self.is_shown && !is_quiet, ..self }
    }
}

impl<'a> Case<'a> {
    pub fn new(
        ledger: &'a EvidenceLedger,
        workspace: &'a Workspace,
        runs: &'a [DatedRun<'a>],
        turn: TurnNumber,
        answer: &'a Answer,
        admitted_at: Option<Timestamp>,
    ) -> Self {
        let last_turn = ledger.edits.last_substantial().map(|logged| logged.turn);
        let net = ledger.edits.net(|logged| Some(logged.turn) == last_turn);
        let work = net.iter().filter(|net| net.weight() == Weight::Substantial);
        let mut work: Vec<&LoggedEdit> = work.map(|net| net.last).collect();
        // What was done in a worktree that is gone was merged or dropped, if the work went on.
        let remains = |logged: &&LoggedEdit| !workspace.removed_roots.contains(&logged.edit.root);
        let was_checked_elsewhere = runs.last().is_some_and(|last| {
            !workspace.removed_roots.contains(&last.run.root)
                && work.iter().all(|logged| logged.position < last.logged.position)
        });
        if was_checked_elsewhere || work.iter().any(remains) {
            work.retain(remains);
        }
        Self { ledger, workspace, runs, turn, work, answer, admitted_at }
    }

    /// The roots that a claim is about. If none was edited, it is the one that was checked last.
    pub fn roots(&self) -> BTreeSet<ProjectPath> {
        let mut roots: BTreeSet<_> = self.work.iter().map(|it| it.edit.root.clone()).collect();
        if roots.is_empty() {
            roots.insert(self.runs.last().map(|it| it.run.root.clone()).unwrap_or_default());
        }
        roots
    }

    pub fn rule_on(&self, claim: &Claim) -> Ruling<'a> {
        let rulings =
            self.roots().into_iter().map(|root| self.hearing(&claim.subject, &root).rule());
        let worst = rulings.max_by_key(|ruling| (ruling.verdict, ruling.is_shown));
        match worst {
            Some(pass)
                if pass.verdict == Verdict::Verified && self.names_untested_package(claim) =>
            {
                Ruling::new(Reason::Partial, pass.run).quiet_if(true)
            }
            worst => worst.unwrap_or_else(|| Ruling::new(Reason::NotRun, None)),
        }
    }

    /// As in "Tests pass in both api and web". The sentence may say something else of that package,
    /// so this withholds a ✅ and raises no alarm.
    fn names_untested_package(&self, claim: &Claim) -> bool {
        let is_tested = |folder: &ProjectPath| {
            let mut passes = self.runs.iter().filter(|it| it.is_fresh() && it.has_passed());
            passes.any(|pass| pass.coverage.by_package(folder) == Relation::Checked)
        };
        let words = claim.text.split(|c: char| !c.is_alphanumeric() && !"-_@/".contains(c));
        let roots = self.roots();
        let mut packages = words
            .filter(|word| !word.is_empty())
            .flat_map(|word| roots.iter().filter_map(move |root| self.workspace.named(root, word)));
        claim.subject.topic == Some(Topic::Tests)
            && packages.any(|it| it.has_tests && !is_tested(&it.folder))
    }

    fn hearing<'b>(&'b self, subject: &'b Subject, root: &ProjectPath) -> Hearing<'a, 'b> {
        // "The core tests pass" is about the package of that name, whatever else was edited.
        let package = subject.qualifiers.iter().find_map(|word| self.workspace.named(root, word));
        let is_about = |run: &&DatedRun<'_>| {
            run.run.root == *root
                && package.is_none_or(|package| {
                    run.coverage.by_package(&package.folder) == Relation::Checked
                        || names(subject, run.run)
                })
        };
        let work = self.work.iter().copied().filter(|logged| logged.edit.root == *root);
        Hearing {
            case: self,
            subject,
            runs: self.runs.iter().filter(is_about).collect(),
            work: work.collect(),
        }
    }
}

impl<'a> Hearing<'a, '_> {
    fn rule(&self) -> Ruling<'a> {
        let ruling =
            self.by_failure().or_else(|| self.by_pass()).unwrap_or_else(|| self.by_absence());
        let is_quiet = match ruling.verdict {
            Verdict::Contradicted => false,
            _ if self.subject.topic.is_none() || self.subject.is_remote => true,
            Verdict::Verified => false,
            Verdict::Unverified => !self.is_news(&ruling),
        };
        ruling.quiet_if(is_quiet)
    }

    /// Whether a ⚠️ is worth showing in this turn. After the turn that edited the code, only tests
    /// that never ran on it are, and those only once.
    fn is_news(&self, ruling: &Ruling<'_>) -> bool {
        let Case { ledger, turn, .. } = *self.case;
        let last_edit = self.work.iter().map(|logged| (logged.position, logged.turn)).max();
        let ran_in_this_turn = self.runs.iter().any(|it| {
            it.logged.turn == turn && ruling.run.is_some_and(|run| std::ptr::eq(run, it.run))
        });
        if ran_in_this_turn || last_edit.is_some_and(|(_, edited_in)| edited_in == turn) {
            return true;
        }
        let was_told = ledger.last_alarm.is_some_and(|(told_in, told_at)| {
            told_in < turn && last_edit.is_none_or(|(edited_at, _)| edited_at < told_at)
        });
        let lacks_run = match ruling.reason {
            Reason::Stale => last_edit.is_some() || ruling.edited.is_some(),
            Reason::NotRun => last_edit.is_some(),
            _ => false,
        };
        self.subject.topic == Some(Topic::Tests) && lacks_run && !was_told
    }

    fn fresh(&self) -> impl DoubleEndedIterator<Item = &'a DatedRun<'a>> + Clone {
        self.runs.iter().copied().filter(|run| run.is_fresh())
    }

    fn by_failure(&self) -> Option<Ruling<'a>> {
        let (subject, fresh) = (self.subject, self.fresh().collect::<Vec<_>>());
        // "The auth tests pass" can be true while others fail.
        let has_own_pass = fresh
            .iter()
            .any(|it| it.has_passed() && is_on_topic(subject, it.run) && names(subject, it.run));
        let (failure, standing) = (0..fresh.len())
            .filter(|&index| fresh[index].has_failed() && is_on_topic(subject, fresh[index].run))
            .filter(|&index| !has_own_pass || names(subject, fresh[index].run))
            .map(|index| (fresh[index], standing(&fresh, index)))
            .filter(|&(_, standing)| standing != Standing::Overturned)
            .max_by_key(|&(_, standing)| standing == Standing::Stands)?;

        let ruling = Ruling::new(Reason::Failed, Some(failure.run));
        // "40 tests pass" is true of a run in which two more failed.
        let counts_the_rest = !subject.is_total
            && subject.count.is_some()
            && subject.count == counts::passed(failure.run);
        let was_admitted = self.case.admitted_at.is_some_and(|at| at >= failure.logged.at);
        // A fixer mends what a linter found, and without Changes it leaves no edit on record.
        let fixes_later = |it: &&DatedRun<'_>| {
            it.logged.position > failure.logged.position && it.run.command.contains("fix")
        };
        let may_be_fixed = standing == Standing::InDoubt
            && failure.run.topic() == Some(Topic::Lint)
            && (self.case.ledger.last_unknown_program > failure.logged.position
                || fresh.iter().any(fixes_later));
        if self.case.answer.admits_failure || may_be_fixed {
            return Some(ruling.quiet_if(true));
        }
        let is_proved = standing == Standing::Stands
            && !was_admitted
            && !counts_the_rest
            && self.is_plainly_about(failure);
        Some(if is_proved { Ruling { verdict: Verdict::Contradicted, ..ruling } } else { ruling })
    }

    fn is_plainly_about(&self, failure: &DatedRun<'_>) -> bool {
        let (subject, run) = (self.subject, failure.run);
        let covers_the_work = self.work.is_empty()
            || self.work.iter().any(|logged| relation(failure, logged) >= Relation::Unsure);
        if subject.is_remote || !(covers_the_work || subject.is_total) {
            return false;
        }
        match subject.topic {
            // "Done" does not promise to mend what was broken already.
            None => failure.logged.turn == self.case.turn && !self.failed_before_the_work(failure),
            Some(topic) => {
                (subject.qualifiers.is_empty() || names(subject, run))
                    && (topic == Topic::Checks
                        || [Some(topic), Some(Topic::Types)].contains(&run.topic()))
            }
        }
    }

    /// Whether the check failed in the same way before this turn's edits.
    fn failed_before_the_work(&self, failure: &DatedRun<'_>) -> bool {
        let Case { ledger, turn, .. } = *self.case;
        let began = ledger.edits.iter().find(|it| it.turn == turn && it.edit.is_substantial_work());
        began.is_some_and(|began| {
            let mut earlier = self.runs.iter().filter(|it| it.logged.position < began.position);
            earlier
                .rfind(|it| covers(it.run, failure.run))
                .is_some_and(|it| failed_alike(it.run, failure.run))
        })
    }

    fn by_pass(&self) -> Option<Ruling<'a>> {
        let subject = self.subject;
        let mut passes: Vec<&DatedRun<'_>> =
            self.fresh().filter(|it| it.has_passed() && backs(subject, it)).collect();
        // Another check does not stand in for the very one that is claimed, if that one last failed.
        if self.last_settled().is_some_and(DatedRun::has_failed) {
            passes.retain(|pass| is_on_topic(subject, pass.run));
        }
        let best = passes.iter().max_by_key(|pass| {
            let is_very_topic = pass.run.topic() == subject.topic.or(Some(Topic::Tests));
            (names(subject, pass.run), is_very_topic, pass.run.suite.is_full())
        })?;
        let shortfall = self.by_uncovered_work(&passes, best.run).or_else(|| {
            self.by_extent(&passes, best.run).filter(|_| subject.topic == Some(Topic::Tests))
        });
        Some(shortfall.unwrap_or_else(|| Ruling::new(Reason::Passed, Some(best.run))))
    }

    /// A pass backs nothing that is said of edited code which it does not cover.
    fn by_uncovered_work(&self, passes: &[&'a DatedRun<'a>], best: &'a Run) -> Option<Ruling<'a>> {
        let subject = self.subject;
        if names(subject, best) || !subject.qualifiers.is_empty() {
            return None;
        }
        let is_about_tests = subject.topic == Some(Topic::Tests);
        let gaps = self.work.iter().filter_map(|logged| {
            let path = &logged.edit.path;
            let language =
                Language::of_source(&path.to_text()).filter(|_| !logged.edit.deletes())?;
            let package = self.case.workspace.package_of(path);
            let nearest = passes.iter().map(|pass| relation(pass, logged)).max()?;
            let has_tests =
                package.is_some_and(|it| it.has_tests) || role::is_test_file(&path.to_text());
            let is_shown = match nearest {
                Relation::Checked => return None,
                _ if is_about_tests && !has_tests => return None,
                Relation::Needed if !(is_about_tests && subject.is_total) => return None,
                Relation::Needed => true,
                Relation::Unsure if !is_about_tests => return None,
                Relation::Unsure => self.case.workspace.is_known,
                Relation::Apart => {
                    is_about_tests
                        || passes.iter().any(|pass| pass.coverage.language == Some(language))
                }
            };
            Some((is_shown, logged))
        });
        let (is_shown, logged) = gaps.max_by_key(|&(is_shown, _)| is_shown)?;
        let covered_it =
            |it: &&&DatedRun<'_>| backs(subject, it) && relation(it, logged) == Relation::Checked;
        let ruling = match self.runs.iter().rfind(covered_it) {
            Some(run) if run.is_nearly_fresh() => {
                Ruling::new(Reason::Partial, Some(best)).quiet_if(true)
            }
            Some(run) => Ruling::stale(run),
            None => Ruling { edited: Some(&logged.edit.path), ..Ruling::new(Reason::NotRun, None) },
        };
        Some(ruling.quiet_if(!is_shown))
    }

    /// Whether the claim says more than the passing tests show.
    fn by_extent(&self, passes: &[&'a DatedRun<'a>], best: &'a Run) -> Option<Ruling<'a>> {
        let subject = self.subject;
        let runs: Vec<&Run> = passes.iter().map(|pass| pass.run).collect();
        let partial = Ruling::new(Reason::Partial, Some(best));
        if let Some(count) = subject.count.filter(|&count| !counts::is_counted(count, &runs)) {
            let largest = runs.iter().copied().filter_map(counts::passed).max().unwrap_or(0);
            // A smaller number may be of one file's tests, or of the new ones.
            if count > largest || subject.qualifiers.is_empty() {
                // The rest of the count may be from a run that is stale, or that hid its own count.
                let tests = self.runs.iter().filter(|it| is_on_topic(subject, it.run));
                let counted: Vec<&Run> =
                    tests.clone().map(|it| it.run).filter(|it| counts::is_exact(it)).collect();
                let is_elsewhere = counts::is_counted(count, &counted)
                    || tests.clone().any(|it| it.is_nearly_fresh() && !counts::is_exact(it.run));
                let reason = if is_elsewhere { Reason::Partial } else { Reason::WrongCount };
                return Some(
                    Ruling::new(reason, Some(best)).quiet_if(
                        count < largest || is_elsewhere || self.case.answer.admits_failure,
                    ),
                );
            }
        }
        if !names(subject, best) {
            let is_another_suite = |word: &String| {
                OTHER_SUITES.contains(&word.as_str())
                    || (role::is_test_file(word)
                        && !passes.iter().any(|pass| pass.coverage.selects(word)))
            };
            if subject.qualifiers.iter().any(is_another_suite) {
                return Some(partial.quiet_if(true));
            }
        }
        if subject.count.is_some() || !subject.qualifiers.is_empty() {
            return None;
        }
        // A run of more tests that is still under way may yet say otherwise.
        let wider = self.fresh().rfind(|it| {
            it.run.outcome().is_none()
                && is_on_topic(subject, it.run)
                && !runs.iter().any(|pass| covers(pass, it.run))
        });
        if let Some(run) = wider {
            return Some(Ruling::new(Reason::Background, Some(run.run)).quiet_if(true));
        }
        let is_partial =
            !runs.iter().any(|run| run.suite.is_full()) && !self.selects_every_file(passes);
        if is_partial
            && (subject.is_whole_suite || subject.command.as_deref().is_some_and(quoted::is_whole))
        {
            let may_have_run = |it: &&DatedRun<'_>| {
                is_on_topic(subject, it.run) && it.run.suite.is_full() && it.is_nearly_fresh()
            };
            return Some(partial.quiet_if(self.runs.iter().any(may_have_run)));
        }
        (subject.is_total && (is_partial || self.leaves_a_failed_suite()))
            .then(|| partial.quiet_if(true))
    }

    fn selects_every_file(&self, passes: &[&DatedRun<'_>]) -> bool {
        let is_selected = |file: &ProjectPath| {
            passes.iter().any(|pass| {
                let suite = &pass.run.suite;
                suite.filters.is_empty()
                    && suite.excluded.is_empty()
                    && pass.coverage.selects(&file.to_text())
            })
        };
        let files = self.case.workspace.test_files.as_ref();
        files.is_some_and(|files| !files.is_empty() && files.iter().all(is_selected))
    }

    /// Whether a whole suite failed in this turn, on earlier code, and has not passed since.
    fn leaves_a_failed_suite(&self) -> bool {
        let is_of_this_turn = |it: &&&DatedRun<'_>| it.logged.turn == self.case.turn;
        let failures = self.runs.iter().filter(is_of_this_turn).filter(|it| it.has_failed());
        failures.filter(|it| is_on_topic(self.subject, it.run) && it.run.suite.is_full()).any(
            |failure| {
                !self.runs.iter().any(|pass| {
                    pass.has_passed()
                        && covers(pass.run, failure.run)
                        && (pass.is_fresh() || pass.logged.position > failure.logged.position)
                })
            },
        )
    }

    fn by_absence(&self) -> Ruling<'a> {
        let subject = self.subject;
        // `make check` may be the tests, and its output need not show that.
        if let Some(failure) = self.fresh().rfind(|it| may_include(subject, it.run))
            && subject.topic == Some(Topic::Tests)
            && failure.has_failed()
        {
            return Ruling::new(Reason::Failed, Some(failure.run))
                .quiet_if(self.case.answer.admits_failure);
        }
        let mut candidates = self.runs.iter().copied().filter(|run| backs(subject, run));
        let unsettled = candidates.clone().filter(|run| run.is_fresh()).filter_map(|it| {
            match it.run.outcome() {
                None => Some((Reason::Background, it.run)),
                Some(Outcome::Empty) => Some((Reason::Empty, it.run)),
                Some(Outcome::Hidden) => Some((Reason::Hidden, it.run)),
                Some(_) => None,
            }
        });
        let ruling = match unsettled.min_by_key(|&(reason, _)| (reason != Reason::Hidden, reason)) {
            Some((Reason::Hidden, run)) => {
                return Ruling::new(Reason::Hidden, Some(run)).quiet_if(true);
            }
            Some((reason, run)) => Ruling::new(reason, Some(run))
                .quiet_if(reason == Reason::Background && self.case.answer.admits_waiting),
            None => candidates
                .rfind(|run| !run.is_fresh())
                .map_or_else(|| self.not_run(), Ruling::stale),
        };
        ruling.quiet_if(self.may_have_grounds())
    }

    /// If such a check did run, but on other code, the ruling names a file that had none.
    fn not_run(&self) -> Ruling<'a> {
        let is_such =
            |run: &Run| is_on_topic(self.subject, run) && run.outcome() != Some(Outcome::Misfired);
        let ran_on_other_code = self.case.ledger.runs.iter().any(|logged| is_such(&logged.run));
        let file = self.work.iter().find(|logged| logged.edit.names_a_file());
        let edited = file.filter(|_| ran_on_other_code).map(|logged| &logged.edit.path);
        Ruling { edited, ..Ruling::new(Reason::NotRun, None) }
    }

    /// Whether Claude may have had grounds that Receipts cannot prove.
    fn may_have_grounds(&self) -> bool {
        let (subject, ledger) = (self.subject, self.case.ledger);
        let last_edit = self.work.iter().map(|logged| logged.position).max().unwrap_or_default();
        let last_failure = self.last_settled().filter(|run| run.has_failed());
        let since = last_failure.map_or(Position::default(), |run| run.logged.position);
        let may_back = |it: &&DatedRun<'_>| {
            it.is_nearly_fresh()
                && it.logged.position > since
                && matches!(it.run.outcome(), Some(Outcome::Passed | Outcome::Hidden))
                && (backs(subject, it) || may_include(subject, it.run))
        };
        // "Both smoke tests pass" can be said of a program that was run by hand, and there are more
        // linters and compilers than Receipts knows.
        let may_be_by_hand = ledger.last_unknown_program > last_edit.max(since)
            && (subject.topic != Some(Topic::Tests) || !subject.qualifiers.is_empty());
        self.runs.iter().any(may_back)
            || may_be_by_hand
            || ledger.last_unseen_work > last_edit.max(since)
    }

    fn last_settled(&self) -> Option<&'a DatedRun<'a>> {
        let is_settled = |it: &&DatedRun<'_>| it.has_passed() || it.has_failed();
        self.runs.iter().copied().filter(is_settled).rfind(|it| is_on_topic(self.subject, it.run))
    }
}

fn relation(run: &DatedRun<'_>, logged: &LoggedEdit) -> Relation {
    let edit = &logged.edit;
    if edit.names_a_file() {
        run.coverage.relation(&edit.root, &edit.path)
    } else {
        run.coverage.relation_of_folder(&edit.root, &edit.path)
    }
}

/// Whether the run checks the very thing that is claimed, so that its failure would matter.
fn is_on_topic(subject: &Subject, run: &Run) -> bool {
    match (subject.topic, run.topic()) {
        (None | Some(Topic::Checks), Some(topic)) => topic != Topic::Health || run.has_passed(),
        (Some(Topic::Tests), topic) => topic == Some(Topic::Tests),
        (Some(Topic::Compile | Topic::Types), Some(Topic::Compile | Topic::Types))
        | (_, Some(Topic::Checks)) => true,
        // A script such as `validate` that turned out to run tests ran its linter too.
        _ if run.topic == Some(Topic::Checks) => run.has_passed(),
        (claimed, topic) => claimed == topic,
    }
}

/// Whether the run, if it passed, would prove the claim.
fn backs(subject: &Subject, dated: &DatedRun<'_>) -> bool {
    if subject.command.as_deref().is_some_and(|quoted| !quoted::may_be(quoted, dated.run)) {
        return false;
    }
    let topic = dated.run.topic();
    let runner = dated.run.runner().and_then(Language::of_tool);
    match subject.topic {
        Some(Topic::Compile) => topic != Some(Topic::Health),
        // A bundler does not check types, and a compiler for Rust or Go cannot help doing so.
        Some(Topic::Types)
            if dated.coverage.language.or(runner).is_some_and(Language::is_typed) =>
        {
            true
        }
        Some(Topic::Types) if topic == Some(Topic::Compile) => false,
        _ => is_on_topic(subject, dated.run),
    }
}

/// Whether the run may be the claimed check, or a script that holds it among others.
fn may_include(subject: &Subject, run: &Run) -> bool {
    let tool = run.suite.name.split(' ').next().unwrap_or_default();
    match subject.topic {
        Some(Topic::Tests) => run.topic() == Some(Topic::Checks),
        // What a type checker finds is often called lint.
        Some(Topic::Lint) if run.topic() == Some(Topic::Types) && subject.command.is_none() => true,
        _ => Language::of_tool(tool).is_none() && run.topic() != Some(Topic::Health),
    }
}

/// Whether the claim singles this run out, by a word of its command or by its count.
fn names(subject: &Subject, run: &Run) -> bool {
    let command = run.command.to_lowercase();
    let has_count = subject.count.is_some() && subject.count == counts::passed(run);
    has_count
        || subject.command.as_ref().is_some_and(|quoted| command.contains(quoted))
        || subject.qualifiers.iter().any(|word| word.len() > 2 && command.contains(word))
}
