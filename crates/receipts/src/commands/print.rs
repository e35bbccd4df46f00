//! `receipts print` shows the receipts of the last turns.

use notary_core::error::Result;
use notary_core::event::ids::SessionId;
use notary_core::ui::mask::Mask;
use notary_core::ui::view::{Line, View};
use notary_core::ui::{Console, Exit, Report, Target};
use serde::Serialize;

use super::RecordedConversation;
use crate::receipt::{self, Receipt};
use crate::ui::page::Page;
use crate::ui::receipt::ReceiptSummary;

/// Show the receipts of the last turns: files, commands, tests and claims
#[derive(Debug, clap::Args)]
pub(super) struct PrintArgs {
    /// How many turns
    #[arg(value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    count: u32,
    /// Print Markdown, for a pull request
    #[arg(long)]
    markdown: bool,
    /// Mask paths, and whatever looks like a secret
    #[arg(long)]
    share: bool,
}

impl PrintArgs {
    pub fn run(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        let RecordedConversation { session, ledger, log, .. } = RecordedConversation::open(target)?;
        let mut receipts: Vec<Receipt> =
            receipt::newest_first(&log, &ledger).take(self.count as usize).collect();
        receipts.reverse();
        let mask = Mask::new(self.share);
        console.report(&PrintReport {
            session,
            receipts: receipts.iter().map(|receipt| receipt.summary(&mask)).collect(),
            pages: receipts.iter().map(|receipt| receipt.page(&mask)).collect(),
            is_markdown: self.markdown,
        })?;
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
