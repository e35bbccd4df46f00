//! `receipts print` shows the receipts of the last turns, or one for the whole conversation.

use notary_core::error::Result;
use notary_core::event::ids::SessionId;
use notary_core::ui::mask::Mask;
use notary_core::ui::view::{Line, View};
use notary_core::ui::{Console, Exit, Report, Target};
use serde::Serialize;

use super::RecordedConversation;
use crate::receipt::{self, ChangesLog, WholeReceipt};
use crate::ui::page::Page;
use crate::ui::summary::ReceiptSummary;

/// Show the receipts of the last turns: files, commands, tests and claims
#[derive(Debug, clap::Args)]
pub(super) struct PrintArgs {
    /// How many turns, or `all` for one receipt of the whole conversation
    #[arg(value_name = "N|all", default_value = "1", value_parser = Span::parse)]
    span: Span,
    /// Print Markdown, for a pull request
    #[arg(long)]
    markdown: bool,
    /// Show only what is known to be harmless: no paths, names or free text
    #[arg(long)]
    share: bool,
}

#[derive(Clone, Copy, Debug)]
enum Span {
    LastTurns(usize),
    All,
}

impl Span {
    fn parse(text: &str) -> Result<Self, &'static str> {
        match text.parse() {
            Ok(count @ 1..) => Ok(Self::LastTurns(count)),
            _ if text.eq_ignore_ascii_case("all") => Ok(Self::All),
            _ => Err("give a number of turns, from 1 on, or `all`"),
        }
    }
}

impl PrintArgs {
    pub fn run(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        let RecordedConversation { session, ledger, log, disk, .. } =
            RecordedConversation::open(target)?;
        let (mask, changes) = (Mask::new(self.share), ChangesLog::of(&session));
        let mut report = PrintReport {
            session,
            receipts: Vec::new(),
            pages: Vec::new(),
            is_markdown: self.markdown,
        };
        if let Span::LastTurns(count) = self.span {
            let receipts: Vec<_> = receipt::newest_first(&log, &ledger).take(count).collect();
            for mut receipt in receipts.into_iter().rev() {
                receipt.measure(&changes, &disk);
                report.receipts.push(receipt.summary(&mask));
                report.pages.push(receipt.page(&mask));
            }
        } else if let Some(mut whole) = WholeReceipt::of(&log, &ledger, &disk) {
            whole.total.measure(&changes, &disk);
            report.receipts.push(whole.summary(&mask));
            report.pages.push(whole.page(&mask));
        }
        console.report(&report)?;
        Ok(Exit::Done)
    }
}

#[derive(Serialize)]
struct PrintReport {
    session: SessionId,
    receipts: Vec<ReceiptSummary>,
    #[serde(skip)]
    pages: Vec<Page>,
    #[serde(skip)]
    is_markdown: bool,
}

impl Report for PrintReport {
    fn view(&self) -> View {
        if self.pages.is_empty() {
            return Line::plain("This conversation has had no turn yet.").into();
        }
        let mut view = View::default();
        for page in &self.pages {
            view.gap();
            if self.is_markdown {
                page.markdown().lines().for_each(|line| view.push(Line::plain(line)));
            } else {
                view.append(page.view());
            }
        }
        view
    }
}
