//! `receipts check` is a gate for scripts: it exits 0 only while a ✅ still holds.

use notary_core::error::{Error, Result};
use notary_core::event::ids::SessionId;
use notary_core::event::turns::TurnNumber;
use notary_core::store::Store;
use notary_core::ui::view::{Line, View};
use notary_core::ui::{Console, Exit, Report, Target};
use notary_core::workspace::{Project, ProjectPath};
use serde::Serialize;

use super::RecordedConversation;
use crate::RECEIPTS;
use crate::evidence::drift::Drift;
use crate::record::{JudgedClaim, Verdict};
use crate::ui::wording;

pub(super) fn run(target: &Target, console: &mut Console) -> Result<Exit> {
    let RecordedConversation { session, ledger, disk, .. } = RecordedConversation::open(target)?;
    if target.session.as_deref().is_none_or(|named| named == "last") {
        refuse_if_outlived(&session)?;
    }
    let judged = ledger.judged.as_ref();
    let worst = judged.and_then(|logged| logged.judgement.worst());
    let drift = judged.map(|logged| Drift::since(logged.position, logged.at, &ledger, &disk));
    let drift = drift.transpose()?.unwrap_or_default();
    let verdict = worst.map(|claim| claim.verdict);
    let holds = verdict == Some(Verdict::Verified) && !drift.has_code_changed;
    console.report(&CheckReport {
        ok: holds,
        turn: judged.map(|logged| logged.turn),
        verdict,
        code_changed: drift.has_code_changed,
        worst,
        changed: drift.changed.first(),
    })?;
    Ok(if holds { Exit::Done } else { Exit::Refused })
}

/// A log that is empty or unreadable names no project, and so may be of this one.
fn refuse_if_outlived(session: &SessionId) -> Result<()> {
    let listed = Store::of(RECEIPTS.name)?.list()?;
    for newer in listed.iter().take_while(|listed| listed.session != *session) {
        if newer.conversation.as_ref().is_none_or(|it| it.project == Project::default()) {
            let cause = format!("a later conversation, {}, was not recorded", newer.session);
            return Err(Error::new(cause)
                .hinted("Run `receipts doctor`, or name a conversation with --session."));
        }
    }
    Ok(())
}

#[derive(Serialize)]
struct CheckReport<'a> {
    ok: bool,
    turn: Option<TurnNumber>,
    verdict: Option<Verdict>,
    code_changed: bool,
    #[serde(skip)]
    worst: Option<&'a JudgedClaim>,
    #[serde(skip)]
    changed: Option<&'a ProjectPath>,
}

impl Report for CheckReport<'_> {
    fn view(&self) -> View {
        View::from(match self.worst {
            None => Line::plain("No answer has been judged, so nothing is verified."),
            Some(claim) if claim.verdict == Verdict::Verified && self.code_changed => {
                wording::outdated(self.changed)
            }
            Some(claim) => wording::headline(claim),
        })
    }
}
