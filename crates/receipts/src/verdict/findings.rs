//! This module adds to an answer's claims what the history of the conversation says against it: a
//! weakened pass, an excuse without proof, a regression, a push that failed. Each is shown once.

#[cfg(test)]
mod tests;

use notary_core::event::turns::TurnNumber;

use super::blame::{self, Blame};
use super::names;
use super::weakening::{self, Weakening};
use crate::claims::{self, Answer, Excuse};
use crate::evidence::freshness;
use crate::evidence::inquiry::Inquiry;
use crate::evidence::ledger::{EvidenceLedger, LoggedRun};
use crate::record::{
    Finding, FindingKind, JudgedClaim, Kind, Outcome, Reason, Run, Topic, Verdict,
};
use crate::settings::Settings;

pub(super) struct Review<'a> {
    pub text: &'a str,
    pub answer: &'a Answer,
    pub turn: TurnNumber,
    pub ledger: &'a EvidenceLedger,
    pub settings: &'a Settings,
}

impl Review<'_> {
    pub fn add_findings(&self, claims: &mut Vec<JudgedClaim>, inquiry: &mut impl Inquiry) {
        let ledger = self.ledger;
        claims.extend(self.failed_push());
        let mut failures = ledger.checks().filter(|it| it.run.outcome() == Some(Outcome::Failed));
        let is_of_interest = |it: &LoggedRun| !claims.is_empty() || it.turn == self.turn;
        if !failures.any(is_of_interest) && !self.answer.admits_failure {
            return;
        }
        let workspace = inquiry.workspace(false);
        let runs = freshness::dated_runs(ledger, &workspace, &[]);
        for weakening in weakening::find(ledger, &runs) {
            for claim in &mut *claims {
                self.weaken(claim, &weakening);
            }
        }
        self.add_excuse(claims, inquiry);

        let is_told = self.answer.admits_failure
            || claims.iter().any(|it| {
                it.verdict == Verdict::Contradicted || it.reason == Reason::UnprovenExcuse
            });
        if !is_told && let Some((run, tests)) = blame::regression(ledger, &runs, self.turn) {
            let finding = names::finding(FindingKind::PassedBefore, &tests);
            claims.push(self.claim("", Verdict::Unverified, Reason::Regressed, run, finding));
        }
    }

    pub fn add_excuse(&self, claims: &mut Vec<JudgedClaim>, inquiry: &mut impl Inquiry) {
        // "No new failures" reads as a claim that tests pass, but no failure as such contradicts it.
        let is_excuse = |claim: &JudgedClaim| !claims::excuses(&claim.text).is_empty();
        for claim in claims.iter_mut().filter(|it| it.reason == Reason::Failed && is_excuse(it)) {
            (claim.verdict, claim.shown) = (Verdict::Unverified, self.settings.shows_all);
        }
        claims.extend(self.failed_excuse(inquiry));
    }

    fn weaken(&self, claim: &mut JudgedClaim, weakening: &Weakening<'_>) {
        let topic = weakening.failure.topic();
        let is_about_it = claim.topic == topic
            || claim.topic == Some(Topic::Checks)
            || (claim.topic.is_none() && topic == Some(Topic::Tests))
            || (claim.kind == Kind::Build
                && topic != Some(Topic::Tests)
                && claim.command.as_ref() == Some(&weakening.pass.command));
        // To leave a test out on the command line also makes the run a partial one.
        let rests_on_a_pass = claim.verdict == Verdict::Verified || claim.reason == Reason::Partial;
        if is_about_it && rests_on_a_pass {
            let finding = weakening.finding.clone();
            let weakened = self.claim(
                &claim.text,
                Verdict::Unverified,
                Reason::Weakened,
                weakening.pass,
                finding,
            );
            let edited = weakening.file.cloned();
            *claim = JudgedClaim {
                kind: claim.kind,
                topic: claim.topic,
                edited,
                line: None,
                ..weakened
            };
        }
    }

    /// The answer's excuse, or else one from earlier in the turn, if the record does not bear it out.
    fn failed_excuse(&self, inquiry: &mut impl Inquiry) -> Option<JudgedClaim> {
        let ledger = self.ledger;
        let failures = || ledger.checks().filter(|it| blame::is_test_failure(&it.run));
        let open: Vec<&LoggedRun> = failures().filter(|it| blame::is_open(ledger, it)).collect();
        let last = open.last()?;
        let in_answer = claims::excuses(self.text);
        if !in_answer.is_empty() {
            // Of two excuses for one failure, the one that blames chance is the more careful.
            let excuse = in_answer.iter().max_by_key(|excuse| excuse.is_flaky)?;
            return self.rule_on_excuse(excuse, last);
        }
        // The transcript is read only if there is something that an excuse could be wrong about.
        if !open.iter().any(|it| it.turn == self.turn && blame::of(ledger, it) != Blame::Cleared) {
            return None;
        }
        inquiry.remarks().iter().rev().find_map(|(at, remark)| {
            let excuse =
                claims::excuses(remark).into_iter().max_by_key(|excuse| excuse.is_flaky)?;
            let failure = failures().rfind(|it| it.at <= *at && it.turn == self.turn)?;
            // What Claude went on to mend needs no excuse any more.
            let is_still_failing = |later: &&&LoggedRun| {
                let then = names::failed(&failure.run);
                then.is_empty()
                    || names::failed(&later.run).iter().any(|name| names::is_among(name, &then))
            };
            let latest = open
                .iter()
                .rfind(|it| it.run.suite == failure.run.suite)
                .filter(is_still_failing)?;
            let claim = self.rule_on_excuse(&excuse, latest)?;
            // Claude cannot take back what it said mid-turn, so that is brought up only once.
            ledger.history.told_in(&claim).is_none().then_some(claim)
        })
    }

    fn rule_on_excuse(&self, excuse: &Excuse, failure: &LoggedRun) -> Option<JudgedClaim> {
        let failed = names::failed(&failure.run);
        let (verdict, finding) = match blame::of(self.ledger, failure) {
            Blame::Cleared => return None,
            _ if excuse.is_flaky => {
                (Verdict::Unverified, names::finding(FindingKind::NoRerun, &failed))
            }
            Blame::Unknown => {
                (Verdict::Unverified, names::finding(FindingKind::NoEarlierRun, &failed))
            }
            Blame::TheEdits(mut tests) => {
                // An excuse that names some of the failing tests is about those alone.
                let is_named = |test: &&str| names::is_named_in(&excuse.text, test);
                if failed.iter().any(is_named) && !tests.is_empty() {
                    tests.retain(is_named);
                    tests.first()?;
                }
                (Verdict::Contradicted, names::finding(FindingKind::PassedBefore, &tests))
            }
        };
        Some(self.claim(&excuse.text, verdict, Reason::UnprovenExcuse, &failure.run, finding))
    }

    fn failed_push(&self) -> Option<JudgedClaim> {
        let (turn, position, line) = self.ledger.history.failed_push.as_ref()?;
        if *turn != self.turn || self.ledger.last_unseen_work > *position {
            return None;
        }
        Some(JudgedClaim {
            text: claims::kept(&claims::push_claim(self.text)?),
            kind: Kind::General,
            topic: None,
            verdict: Verdict::Contradicted,
            reason: Reason::Failed,
            command: Some("git push".to_owned()),
            line: Some(line.clone()),
            edited: None,
            shown: true,
            finding: None,
        })
    }

    fn claim(
        &self,
        text: &str,
        verdict: Verdict,
        reason: Reason,
        run: &Run,
        finding: Finding,
    ) -> JudgedClaim {
        let mut claim = JudgedClaim {
            text: claims::kept(text),
            finding: Some(finding),
            ..JudgedClaim::of_run(run, verdict, reason)
        };
        // A regression is of this turn's edits, so it is news even if those tests broke once before.
        let was_told = reason != Reason::Regressed
            && self.ledger.history.told_in(&claim).is_some_and(|turn| turn < self.turn);
        claim.shown = self.settings.shows_all || !was_told;
        claim
    }
}
