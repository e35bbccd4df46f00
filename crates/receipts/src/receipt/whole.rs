//! The whole receipt is of a conversation, for a pull request. It says how things stand now, and
//! leaves out the way there: failures that were mended, and claims that a later check settled.

use notary_core::event::turns::TurnNumber;
use notary_core::store::Log;

use super::{ListedClaim, Receipt};
use crate::evidence::disk::ProjectDisk;
use crate::evidence::freshness;
use crate::evidence::inquiry::{Inquiry, LiveInquiry};
use crate::evidence::ledger::EvidenceLedger;
use crate::record::{Reason, Record, Run, Topic, Verdict};

pub(crate) struct WholeReceipt {
    /// It lists only the claims and the guesses that are still open.
    pub total: Receipt,
    /// The last run of each check that stands for the present code.
    pub checks: Vec<Run>,
}

impl WholeReceipt {
    /// `None` if the conversation has had no turn.
    pub fn of(log: &Log, ledger: &EvidenceLedger, disk: &ProjectDisk) -> Option<Self> {
        let commit = ledger.began.as_ref().and_then(|(_, commit)| commit.clone());
        let mut total = Receipt { is_whole: true, ..Receipt::default() };
        for entry in log.entries::<Record>() {
            total.add(entry);
        }
        if total.turn == TurnNumber(0) {
            return None;
        }
        if !total.was_prompted {
            total.commit = commit;
        }

        let checks = standing_checks(ledger, disk);
        let all = total.claims.clone();
        total.claims.retain(|listed| is_open(listed, &all, &checks));
        if checks.iter().any(|(_, run)| is_full_pass(run) && run.topic() == Some(Topic::Tests)) {
            total.guesses.clear();
        }
        Some(Self { total, checks: checks.into_iter().map(|(_, run)| run).collect() })
    }
}

/// The disk is asked too, since the user may have changed the code after Claude's last run.
fn standing_checks(ledger: &EvidenceLedger, disk: &ProjectDisk) -> Vec<(TurnNumber, Run)> {
    let mut inquiry = LiveInquiry::new(disk, ledger, None);
    let workspace = inquiry.workspace(false);
    let mut roots = Vec::new();
    let mut unrecorded = Vec::new();
    for logged in ledger.checks() {
        if !roots.contains(&&logged.run.root) {
            roots.push(&logged.run.root);
            unrecorded.extend(inquiry.unrecorded_changes(&logged.run.root, logged.at));
        }
    }
    let mut checks: Vec<(TurnNumber, Run)> = Vec::new();
    for dated in freshness::dated_runs(ledger, &workspace, &unrecorded) {
        if dated.is_fresh() {
            checks.retain(|(_, earlier)| earlier.suite != dated.run.suite);
            checks.push((dated.logged.turn, dated.run.clone()));
        }
    }
    checks
}

fn is_full_pass(run: &Run) -> bool {
    run.has_passed() && run.suite.is_full()
}

fn is_open(listed: &ListedClaim, all: &[ListedClaim], checks: &[(TurnNumber, Run)]) -> bool {
    let claim = &listed.claim;
    let is_later =
        |turn: TurnNumber| turn > listed.turn || (turn == listed.turn && listed.was_refused);
    let is_on_topic = |topic: Option<Topic>| claim.topic.is_none() || topic == claim.topic;
    let is_restated = all.iter().any(|other| {
        other.claim.verdict == Verdict::Verified
            && is_later(other.turn)
            && is_on_topic(other.claim.topic)
    });
    // A pass is the very thing that a weakened claim already had.
    let has_passed = claim.reason != Reason::Weakened
        && checks
            .iter()
            .any(|(turn, run)| is_later(*turn) && is_full_pass(run) && is_on_topic(run.topic()));
    claim.verdict != Verdict::Verified && !is_restated && !has_passed
}
