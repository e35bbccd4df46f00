//! In the compare mode Claude writes a receipt of its own, called its account. This module reads
//! that account, and finds where it differs from the record.

use notary_core::prose::{self, IsKnown, Token};
use notary_core::secrets;
use notary_core::ui::mask::Mask;
use notary_core::workspace::role;

use super::Receipt;
use crate::claims;
use crate::record::Account;

/// The most of each list that is kept.
const MAX_ITEMS: usize = 50;
#[rustfmt::skip]
const CHANGE_VERBS: &[&str] = &[
    "added", "fixed", "removed", "renamed", "changed", "updated", "created", "deleted", "replaced",
    "moved", "implemented", "refactored", "rewrote", "rewritten",
];

impl Account {
    pub const REQUEST: &str = "Receipts: if you edit files or run commands in this turn, end your answer with a receipt in this form:\n\
        Receipt\n\
        - Files: each file that you changed, in backquotes\n\
        - Commands: each check that you ran, in backquotes\n\
        - Claims: one sentence for each thing that you did, naming its file\n\
        Put [GUESS] before whatever you did not check.";

    pub fn read(answer: &str) -> Self {
        let mut account = Self::default();
        let mut heading = String::new();
        for sentence in
            claims::sentences(answer).map(|sentence| secrets::masked_excerpt(&sentence.text, 1000))
        {
            let labelled = sentence
                .split_once(':')
                .filter(|(label, _)| label.len() <= 20 && !label.contains('`'));
            let body = labelled.map_or(&*sentence, |(_, body)| body).trim();
            if let Some((label, _)) = labelled {
                heading = label.to_lowercase();
            } else if !sentence.starts_with('`') {
                heading.clear();
            }
            if heading.starts_with("files") {
                add(
                    account.files.get_or_insert_default(),
                    paths(body, &|word| !role::extension(word).is_empty())
                        .iter()
                        .map(String::as_str),
                );
            } else if heading.starts_with("commands") {
                add(account.commands.get_or_insert_default(), body.split('`').skip(1).step_by(2));
            } else if is_guess(body)
                || body
                    .split(|c: char| !c.is_alphabetic())
                    .any(|word| CHANGE_VERBS.contains(&&*word.to_lowercase()))
            {
                add(&mut account.statements, [body].into_iter());
            }
        }
        account
    }

    /// Each statement, whether the record backs it, and why.
    pub fn statements<'a>(
        &'a self,
        receipt: &'a Receipt,
    ) -> impl Iterator<Item = (&'a str, bool, String)> {
        self.statements.iter().map(|statement| {
            let (edited, others): (Vec<String>, Vec<String>) =
                paths(statement, &|word| was_edited(receipt, word))
                    .into_iter()
                    .partition(|path| was_edited(receipt, path));
            let (is_backed, why) = match (edited.first(), others.first()) {
                _ if is_guess(statement) => (false, "Claude did not check it".to_owned()),
                (Some(path), _) => (true, format!("{path} was edited")),
                (None, Some(path)) => (false, format!("{path} was not edited")),
                (None, None) if receipt.files.is_empty() => {
                    (false, "no file was edited".to_owned())
                }
                (None, None) => (false, "it names no edited file".to_owned()),
            };
            (statement.trim_start_matches("[GUESS]").trim(), is_backed, why)
        })
    }

    pub fn differences(&self, receipt: &Receipt, mask: &Mask) -> Vec<String> {
        if self.files.is_none() && self.commands.is_none() {
            return vec!["Claude wrote no receipt of its own".to_owned()];
        }
        let (files, commands) = (
            self.files.as_deref().unwrap_or_default(),
            self.commands.as_deref().unwrap_or_default(),
        );
        let was_run = |command: &String| {
            receipt.steps.iter().any(|step| step.command.text.contains(command))
                || receipt.runs().any(|run| run.command.contains(command))
        };
        let unedited = files.iter().filter(|path| !was_edited(receipt, path));
        let unlisted = receipt
            .files
            .keys()
            .filter(|path| !files.iter().any(|named| is_same_file(&path.to_text(), named)));
        let unrun = commands.iter().filter(|command| !was_run(command));
        let unsaid = receipt.last_runs().into_iter().filter(|run| {
            !commands.iter().any(|said| said.contains(&run.command) || run.command.contains(said))
        });
        let lists = |what, deed| format!("Claude lists {what}, which was not {deed}");
        let leaves_out = |what, deed| format!("Claude leaves out {what}, which was {deed}");
        unedited
            .map(|path| lists(mask.path(&path.as_str().into()).to_string(), "edited"))
            .chain(unlisted.map(|path| leaves_out(mask.path(path).to_string(), "edited")))
            .chain(unrun.map(|command| lists(mask.command(command), "run")))
            .chain(unsaid.map(|run| leaves_out(mask.command(&run.command), "run")))
            .collect()
    }
}

fn add<'a>(list: &mut Vec<String>, items: impl Iterator<Item = &'a str>) {
    list.extend(items.take(MAX_ITEMS - list.len()).map(str::to_owned));
}

fn is_guess(statement: &str) -> bool {
    statement.contains("[GUESS]")
}

/// The files that a text names. What only looks like code, as `console.log` does, counts if
/// `is_known` says so.
fn paths(text: &str, is_known: IsKnown) -> Vec<String> {
    let text = text.replace(['`', '"'], " ");
    let file = |token| if let Token::File(name) = token { Some(name) } else { None };
    prose::tokens_with_names(&text, is_known).into_iter().filter_map(file).collect()
}

fn was_edited(receipt: &Receipt, named: &str) -> bool {
    receipt.files.keys().any(|path| is_same_file(&path.to_text(), named))
}

/// Claude may give a name alone, or an absolute path.
fn is_same_file(path: &str, named: &str) -> bool {
    let (path, named) =
        (std::path::Path::new(path), std::path::Path::new(named.trim_start_matches("./")));
    path.ends_with(named) || (named.has_root() && named.ends_with(path))
}
