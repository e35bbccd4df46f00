//! The history is the part of the ledger that findings need: what edits did to the checks, what
//! answers have told of that, and what the user has been told already. Its lists are bounded.

use std::collections::VecDeque;

use notary_core::event::turns::TurnNumber;
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

use super::edits::Position;
use super::push;
use crate::record::{
    Asides, Call, CheckEdit, Finding, FindingKind, JudgedClaim, Judgement, Publication, Reason,
    Verdict,
};

const MAX_CHECK_EDITS: usize = 24;
const MAX_TOLD: usize = 16;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct History {
    /// Of edit tools, which alone give both texts. An edit of a test file is here even if it
    /// changed no test.
    pub check_edits: VecDeque<LoggedCheckEdit>,
    /// The line that told why the last push failed, if it did.
    pub failed_push: Option<(TurnNumber, Position, String)>,
    /// Whether the last answer said that a check fails.
    pub admits_failure: bool,
    /// Where an answer last told of each kind of weakening.
    disclosed: Vec<(FindingKind, Position)>,
    told: VecDeque<ToldFinding>,
    denied: VecDeque<(TurnNumber, Publication, String)>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct LoggedCheckEdit {
    pub position: Position,
    pub path: ProjectPath,
    pub edit: CheckEdit,
}

#[derive(Serialize, Deserialize)]
struct ToldFinding {
    turn: TurnNumber,
    reason: Reason,
    command: Option<String>,
    finding: Finding,
}

impl History {
    pub(super) fn add_call(&mut self, position: Position, call: &Call) {
        for file in &call.files {
            if let Some(edit) = file.checks.clone() {
                let logged = LoggedCheckEdit { position, path: file.path.clone(), edit };
                push(&mut self.check_edits, logged, MAX_CHECK_EDITS);
            }
        }
    }

    pub(super) fn add_asides(&mut self, position: Position, asides: &Asides) {
        self.disclosed.retain(|(kind, _)| !asides.disclosed.contains(kind));
        self.disclosed.extend(asides.disclosed.iter().map(|&kind| (kind, position)));
        self.admits_failure = asides.admits_failure;
    }

    pub(super) fn add_judgement(&mut self, turn: TurnNumber, judgement: &Judgement) {
        for claim in judgement.claims.iter().filter(|claim| claim.shown) {
            if let Some(finding) = claim.finding.clone().filter(|_| self.told_in(claim).is_none()) {
                let (reason, command) = (claim.reason, claim.command.clone());
                push(&mut self.told, ToldFinding { turn, reason, command, finding }, MAX_TOLD);
            }
        }
    }

    pub(super) fn add_denial(
        &mut self,
        turn: TurnNumber,
        place: Publication,
        judgement: &Judgement,
    ) {
        for claim in judgement.claims.iter().filter(|it| it.verdict == Verdict::Contradicted) {
            push(&mut self.denied, (turn, place, claim.text.clone()), MAX_TOLD);
        }
    }

    /// Whether an edit tool made the edit at this position, so that its tests are known.
    pub fn has_read(&self, position: Position) -> bool {
        self.check_edits.iter().any(|logged| logged.position == position)
    }

    pub fn was_disclosed(&self, kind: FindingKind, since: Position) -> bool {
        self.disclosed.iter().any(|&(told, at)| told == kind && at > since)
    }

    pub fn was_denied(&self, turn: TurnNumber, place: Publication, claim: &JudgedClaim) -> bool {
        self.denied.iter().any(|it| (it.0, it.1) == (turn, place) && it.2 == claim.text)
    }

    /// The turn in which the user was first shown this claim's finding.
    pub fn told_in(&self, claim: &JudgedClaim) -> Option<TurnNumber> {
        let finding = claim.finding.as_ref()?;
        let is_same = |told: &&ToldFinding| {
            let is_disproved = |it: &Finding| it.kind == FindingKind::PassedBefore;
            told.reason == claim.reason
                && (is_disproved(&told.finding) || !is_disproved(finding))
                && if finding.tests.is_empty() {
                    told.command == claim.command
                } else {
                    finding.tests.iter().all(|test| told.finding.tests.contains(test))
                }
        };
        self.told.iter().find(is_same).map(|told| told.turn)
    }
}
