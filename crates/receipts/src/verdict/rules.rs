//! These rules give the verdict on one claim. A run counts only for the code that it ran on, and
//! doubt is never ❌.

use notary_core::event::turns::TurnNumber;
use notary_core::workspace::ProjectPath;

use super::standing::{Standing, covers, is_full, standing};
use crate::claims::{Claim, Subject};
use crate::evidence::ledger::{EvidenceLedger, LoggedRun};
use crate::record::{Outcome, Reason, Run, Topic, Verdict};

/// How many of the newest passes are tried for a sum that matches a claimed count.
const MAX_ADDENDS: usize = 10;

pub(super) struct Case<'a> {
    pub ledger: &'a EvidenceLedger,
    pub turn: TurnNumber,
    pub admits_failure: bool,
}

pub(super) struct Ruling<'a> {
    pub verdict: Verdict,
    pub reason: Reason,
    pub run: Option<&'a Run>,
    /// The code that was edited last, if that is what made the run stale.
    pub edited: Option<&'a ProjectPath>,
    pub is_shown: bool,
}

impl<'a> Ruling<'a> {
    fn new(reason: Reason, run: Option<&'a Run>) -> Self {
        let verdict =
            if reason == Reason::Passed { Verdict::Verified } else { Verdict::Unverified };
        Self { verdict, reason, run, edited: None, is_shown: true }
    }

    fn quiet_if(self, is_quiet: bool) -> Self {
        Self { is_shown: self.is_shown && !is_quiet, ..self }
    }
}

impl<'a> Case<'a> {
    pub fn rule_on(&self, claim: &Claim) -> Ruling<'a> {
        let subject = &claim.subject;
        let is_fresh =
            |logged: &&LoggedRun| logged.run.code.is(self.ledger.code) && !logged.run.is_elsewhere;
        let fresh: Vec<&LoggedRun> = self.evidence().filter(is_fresh).collect();
        let ruling = self
            .by_failure(subject, &fresh)
            .or_else(|| self.by_pass(subject, &fresh))
            .unwrap_or_else(|| self.by_absence(subject, &fresh));
        let is_quiet = match ruling.verdict {
            Verdict::Contradicted => false,
            Verdict::Verified => subject.topic.is_none(),
            Verdict::Unverified => {
                subject.topic.is_none()
                    || subject.is_remote
                    || self.ledger.edited_in < Some(self.turn)
            }
        };
        ruling.quiet_if(is_quiet)
    }

    fn evidence(&self) -> impl DoubleEndedIterator<Item = &'a LoggedRun> + use<'a> {
        self.ledger.runs.iter().filter(|logged| {
            logged.run.topic().is_some() && logged.run.outcome() != Some(Outcome::Misfired)
        })
    }

    fn by_failure(&self, subject: &Subject, fresh: &[&'a LoggedRun]) -> Option<Ruling<'a>> {
        // "The auth tests pass" can be true while others fail.
        let is_about = |pass: &&&LoggedRun| {
            has_passed(pass) && is_on_topic(subject, &pass.run) && names(subject, &pass.run)
        };
        let has_own_pass = fresh.iter().any(|pass| is_about(&pass));
        let (failure, standing) = (0..fresh.len())
            .filter(|&index| has_failed(fresh[index]) && is_on_topic(subject, &fresh[index].run))
            .filter(|&index| !has_own_pass || names(subject, &fresh[index].run))
            .map(|index| (fresh[index], standing(fresh, index)))
            .filter(|&(_, standing)| standing != Standing::Overturned)
            .max_by_key(|&(_, standing)| standing == Standing::Stands)?;
        let run = &failure.run;
        let counts_the_rest = !subject.is_total
            && subject.count.is_some()
            && subject.count == run.reading.as_ref()?.passed;
        let is_sure = standing == Standing::Stands
            && !self.admits_failure
            && !subject.is_remote
            && !counts_the_rest
            && (subject.qualifiers.is_empty() || names(subject, run))
            && (subject.topic.is_some() || failure.turn == self.turn)
            && subject.topic.is_none_or(|topic| {
                topic == Topic::Checks
                    || run.topic() == Some(topic)
                    || run.topic() == Some(Topic::Types)
            });
        let ruling = Ruling::new(Reason::Failed, Some(run)).quiet_if(self.admits_failure);
        Some(if is_sure { Ruling { verdict: Verdict::Contradicted, ..ruling } } else { ruling })
    }

    fn by_pass(&self, subject: &Subject, fresh: &[&'a LoggedRun]) -> Option<Ruling<'a>> {
        let passes = fresh.iter().filter(|logged| has_passed(logged)).map(|logged| &logged.run);
        let own: Vec<&Run> = passes.clone().filter(|run| is_on_topic(subject, run)).collect();
        if subject.topic == Some(Topic::Tests) {
            return self.by_passing_tests(subject, &own);
        }
        // Any check backs a claim about the build, unless the very one that it names last failed.
        let last_own = self.evidence().rfind(|logged| is_on_topic(subject, &logged.run));
        let other = || passes.clone().next_back().filter(|_| !last_own.is_some_and(has_failed));
        let run = own
            .iter()
            .copied()
            .max_by_key(|run| run.topic() == subject.topic.or(Some(Topic::Tests)))
            .or_else(other)?;
        Some(Ruling::new(Reason::Passed, Some(run)))
    }

    fn by_passing_tests(&self, subject: &Subject, passes: &[&'a Run]) -> Option<Ruling<'a>> {
        let run = *passes.iter().max_by_key(|run| (names(subject, run), is_full(run)))?;
        let largest =
            passes.iter().filter_map(|run| run.reading.as_ref()?.passed).max().unwrap_or(0);
        if let Some(count) = subject.count.filter(|&count| !is_counted(count, passes)) {
            // A smaller number may be of one file's tests, or of the new ones.
            if count > largest || subject.qualifiers.is_empty() {
                // The rest of the count may be from a suite that passed before the last edit.
                let others =
                    self.evidence().filter(|old| has_passed(old) && is_on_topic(subject, &old.run));
                let counted: Vec<&Run> = others
                    .map(|old| &old.run)
                    .filter(|run| {
                        run.reading.as_ref().is_some_and(|reading| {
                            reading.passed.is_some() && !reading.counts_are_partial
                        })
                    })
                    .collect();
                let is_stale_count = is_counted(count, &counted);
                let reason = if is_stale_count { Reason::Partial } else { Reason::WrongCount };
                return Some(
                    Ruling::new(reason, Some(run)).quiet_if(count < largest || is_stale_count),
                );
            }
        }
        let claims_everything =
            subject.is_total && subject.count.is_none() && subject.qualifiers.is_empty();
        let is_partial = !is_full(run) || self.leaves_a_failed_suite();
        Some(if claims_everything && is_partial {
            Ruling::new(Reason::Partial, Some(run)).quiet_if(true)
        } else {
            Ruling::new(Reason::Passed, Some(run))
        })
    }

    /// Whether a whole suite failed in this turn, on earlier code, and has not passed since.
    fn leaves_a_failed_suite(&self) -> bool {
        let runs: Vec<&LoggedRun> = self
            .evidence()
            .filter(|logged| logged.turn == self.turn && logged.run.topic() == Some(Topic::Tests))
            .collect();
        runs.iter().enumerate().any(|(index, failure)| {
            let is_answered =
                |pass: &&LoggedRun| has_passed(pass) && covers(&pass.run, &failure.run);
            let passed_here =
                |pass: &&LoggedRun| pass.run.code.is(self.ledger.code) && is_answered(pass);
            has_failed(failure)
                && is_full(&failure.run)
                && !runs[index..].iter().any(is_answered)
                && !runs.iter().any(passed_here)
        })
    }

    fn by_absence(&self, subject: &Subject, fresh: &[&'a LoggedRun]) -> Ruling<'a> {
        let could_back = |logged: &&LoggedRun| {
            subject.topic != Some(Topic::Tests) || is_on_topic(subject, &logged.run)
        };
        let unsettled = fresh.iter().copied().filter(could_back).filter_map(|logged| {
            let reason = match logged.run.outcome() {
                None => Reason::Background,
                Some(Outcome::Empty) => Reason::Empty,
                Some(Outcome::Hidden) => Reason::Hidden,
                Some(_) => return None,
            };
            Some((reason, &logged.run))
        });
        let mut earlier = self
            .evidence()
            .filter(could_back)
            .filter(|logged| !logged.run.code.is(self.ledger.code) || logged.run.is_elsewhere);
        let nearly_backed = self
            .evidence()
            .filter(could_back)
            .any(|logged| has_passed(logged) && logged.run.code.is_near(self.ledger.code));
        let ruling = match (
            unsettled.max_by_key(|&(reason, _)| reason == Reason::Background),
            earlier.next_back(),
        ) {
            (Some((reason, run)), _) => Ruling::new(reason, Some(run)),
            (None, Some(logged)) if !logged.run.is_elsewhere => {
                let edited = self.ledger.last_edited_code().filter(|_| logged.precedes_an_edit);
                Ruling { edited, ..Ruling::new(Reason::Stale, Some(&logged.run)) }
            }
            _ => Ruling::new(Reason::NotRun, None),
        };
        let last_own = self.evidence().rfind(|logged| is_on_topic(subject, &logged.run));
        ruling.quiet_if(nearly_backed && !last_own.is_some_and(has_failed))
    }
}

fn has_passed(logged: &LoggedRun) -> bool {
    logged.run.outcome() == Some(Outcome::Passed)
}

fn has_failed(logged: &LoggedRun) -> bool {
    matches!(logged.run.outcome(), Some(Outcome::Failed | Outcome::Doubtful))
}

/// Whether the run checks the very thing that is claimed, or may do.
fn is_on_topic(subject: &Subject, run: &Run) -> bool {
    match (subject.topic, run.topic()) {
        (None | Some(Topic::Checks), Some(topic)) => {
            topic != Topic::Health || run.outcome() == Some(Outcome::Passed)
        }
        (Some(Topic::Tests), topic) => topic == Some(Topic::Tests),
        (Some(Topic::Compile | Topic::Types), Some(Topic::Compile | Topic::Types))
        | (_, Some(Topic::Checks)) => true,
        (claimed, topic) => claimed == topic,
    }
}

/// Whether the claim singles this run out, by a word of its command or by its count.
fn names(subject: &Subject, run: &Run) -> bool {
    let command = run.command.to_lowercase();
    let is_narrow = !subject.qualifiers.is_empty() || !subject.is_total;
    let has_count = subject.count.is_some()
        && subject.count == run.reading.as_ref().and_then(|reading| reading.passed);
    (is_narrow && has_count)
        || subject.qualifiers.iter().any(|word| word.len() > 2 && command.contains(word))
}

/// Whether the count is that of a run, or a sum of runs. It may be, if a run's count is unknown.
fn is_counted(count: u32, passes: &[&Run]) -> bool {
    let mut sums = vec![0_u32];
    for reading in passes.iter().rev().take(MAX_ADDENDS).filter_map(|run| run.reading.as_ref()) {
        let Some(own) = reading.passed.filter(|_| !reading.counts_are_partial) else {
            return true;
        };
        if own.saturating_add(reading.skipped.unwrap_or(0)) == count
            || reading.parts.contains(&count)
        {
            return true;
        }
        sums.extend(sums.clone().into_iter().map(|sum| sum.saturating_add(own)));
    }
    sums.contains(&count)
}
