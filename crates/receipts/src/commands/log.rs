//! `receipts log` lists every judged answer, as the pane does.

use notary_core::error::Result;
use notary_core::event::ids::SessionId;
use notary_core::ui::view::View;
use notary_core::ui::{Console, Exit, Report, Target};
use serde::Serialize;

use super::RecordedConversation;
use crate::ui::answers::{self, AnswerSummary, LogItem};

#[derive(Serialize)]
struct LogReport {
    session: SessionId,
    answers: Vec<AnswerSummary>,
    #[serde(skip)]
    items: Vec<LogItem>,
}

pub(super) fn run(target: &Target, console: &mut Console) -> Result<Exit> {
    let RecordedConversation { session, log, .. } = RecordedConversation::open(target)?;
    let items: Vec<_> = answers::newest_first(&log).collect();
    let answers = items.iter().filter_map(|item| match item {
        LogItem::Answer(turn, judgement) => Some(AnswerSummary::new(*turn, judgement)),
        LogItem::Published(..) | LogItem::Gap(..) => None,
    });
    console.report(&LogReport { session, answers: answers.collect(), items })?;
    Ok(Exit::Done)
}

impl Report for LogReport {
    fn view(&self) -> View {
        answers::view(self.items.iter().cloned())
    }
}
