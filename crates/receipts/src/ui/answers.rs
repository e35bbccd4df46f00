//! The pane and `receipts log` list the judged answers. This module has that list, and its JSON.

use notary_core::event::turns::TurnNumber;
use notary_core::store::{self, Common, Entry, Log};
use notary_core::ui::view::{Line, Tone, View};
use serde::Serialize;

use super::wording;
use crate::record::{JudgedClaim, Judgement, Kind, Publication, Reason, Record, Verdict};

const EMPTY: &str = "No answer has been judged yet. Once Claude has edited code or run a check, \
    each claim such as “the tests pass” appears here, with the command that backs it or does not.";

#[derive(Clone)]
pub(crate) enum LogItem {
    Answer(TurnNumber, Judgement),
    Published(TurnNumber, Publication, Judgement),
    Gap(TurnNumber, String),
}

pub(crate) fn newest_first(log: &Log) -> impl Iterator<Item = LogItem> {
    log.entries().rev().filter_map(|Entry { turn, record, .. }| match record {
        store::Record::Own(Record::Judged(judgement)) => Some(LogItem::Answer(turn, judgement)),
        store::Record::Own(Record::Published { place, judgement }) => {
            Some(LogItem::Published(turn, place, judgement))
        }
        store::Record::Own(Record::Unread { why }) => Some(LogItem::Gap(turn, why.to_string())),
        store::Record::Common(Common::Gap(gap)) => Some(LogItem::Gap(turn, gap.to_string())),
        _ => None,
    })
}

pub(crate) fn view(items: impl Iterator<Item = LogItem>) -> View {
    let mut view = View::default();
    for item in items {
        view.gap();
        match item {
            LogItem::Answer(turn, judgement) => view.append(wording::answer(turn, &judgement)),
            LogItem::Published(turn, place, judgement) => {
                view.append(wording::publication(turn, place, &judgement));
            }
            LogItem::Gap(turn, why) => {
                view.push(Line::of(Tone::Warning, format!("Turn {turn}: {why}")).wrapping());
            }
        }
    }
    if view.weight() == 0 {
        view.push(Line::of(Tone::Dim, EMPTY).wrapping());
    }
    view
}

#[derive(Serialize)]
pub(crate) struct AnswerSummary {
    turn: TurnNumber,
    verdict: Verdict,
    shown: bool,
    sent_back: bool,
    claims: Vec<ClaimSummary>,
}

#[derive(Serialize)]
pub(crate) struct ClaimSummary {
    text: String,
    kind: Kind,
    verdict: Verdict,
    reason: Reason,
    command: Option<String>,
    line: Option<String>,
    shown: bool,
}

impl AnswerSummary {
    pub fn new(turn: TurnNumber, judgement: &Judgement) -> Self {
        Self {
            turn,
            verdict: judgement.verdict(),
            shown: judgement.headline().is_some(),
            sent_back: judgement.sent_back,
            claims: judgement.claims.iter().cloned().map(ClaimSummary::from).collect(),
        }
    }
}

impl From<JudgedClaim> for ClaimSummary {
    fn from(claim: JudgedClaim) -> Self {
        let JudgedClaim { text, kind, verdict, reason, command, line, shown, .. } = claim;
        Self { text, kind, verdict, reason, command, line, shown }
    }
}
