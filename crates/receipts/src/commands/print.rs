//! `receipts print`.

use notary_core::ui::mask::Mask;
use notary_core::ui::view::View;
use notary_core::ui::{Console, Exit, Target};
use serde_json::json;

use super::RecordedConversation;
use crate::error::Result;
use crate::receipt::{self, Receipt};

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
        let pages = receipts.iter().map(|receipt| receipt.page(&mask));
        if target.json {
            let receipts: Vec<_> = receipts.iter().map(|receipt| receipt.json(&mask)).collect();
            console.json(&json!({ "session": session, "receipts": receipts }))?;
        } else if receipts.is_empty() {
            console.say("This conversation has had no turn yet.")?;
        } else if self.markdown {
            console.bytes(
                pages.map(|page| page.markdown()).collect::<Vec<_>>().join("\n").as_bytes(),
            )?;
        } else {
            let mut view = View::default();
            for page in pages {
                view.gap();
                view.append(page.view());
            }
            console.show(view)?;
        }
        Ok(Exit::Done)
    }
}
