//! A receipt lists each sentence once, with the verdict that it ended on. A claim that was sent
//! back or denied stays, though the answer that followed no longer makes it.

use notary_core::event::turns::TurnNumber;

use crate::record::{JudgedClaim, Judgement, Publication, Verdict};

#[derive(Clone)]
pub(crate) struct ListedClaim {
    pub turn: TurnNumber,
    pub claim: JudgedClaim,
    /// `None` for an answer.
    pub place: Option<Publication>,
    /// Whether Claude was sent back for this sentence, or its command was denied.
    pub was_refused: bool,
}

pub(super) fn add(
    listed: &mut Vec<ListedClaim>,
    turn: TurnNumber,
    place: Option<Publication>,
    judgement: &Judgement,
) {
    let is_alarm = |claim: &JudgedClaim| claim.shown && claim.verdict != Verdict::Verified;
    for claim in &judgement.claims {
        // One sentence can make several claims, and goes by its worst.
        let alike = judgement.claims.iter().filter(|other| other.text == claim.text);
        let claim = alike.min_by_key(|other| other.rank()).unwrap_or(claim).clone();
        let mut was_refused = judgement.sent_back && is_alarm(&claim);
        if judgement.sent_back && !was_refused {
            continue;
        }
        if let Some(at) = listed.iter().position(|earlier| earlier.claim.text == claim.text) {
            let earlier = listed.remove(at);
            was_refused |= earlier.was_refused && earlier.turn == turn;
        }
        listed.push(ListedClaim { turn, claim, place, was_refused });
    }
}
