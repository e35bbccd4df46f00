//! `changes revert`, `restore` and `redo`. Each makes a plan, shows it, asks, and only then writes.

mod report;

use std::path::PathBuf;

use notary_core::error::Result;
use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Exit, Target};

use self::report::{LISTED_FILES, RewriteEnding, RewriteReport};
use super::{Access, open};
use crate::capture::activity::Activity;
use crate::comments;
use crate::record::RewriteKind;
use crate::session::Session;
use crate::timeline::Span;
use crate::ui::present::outcome::{self, Tense};
use crate::undo::{
    self, FinishedRewrite, Plan, RefusedFiles, Restore, Selection, UndoManner, UndoRequest,
};

/// Take back a step, a turn or a range of turns, or some files or one hunk of that
///
/// A file is written only if the disk holds exactly what Claude left. The files go back together
/// or not at all.
#[derive(Debug, clap::Args)]
pub struct RevertArgs {
    /// A turn (3), a step (3.2), a range (2..5 or 2..) or `all`
    #[arg(required_unless_present = "to_green")]
    selection: Option<Span>,
    /// Only these files or folders
    paths: Vec<PathBuf>,
    /// Only this hunk, counting from 1 in the order of `diff`
    #[arg(long, value_name = "N", conflicts_with = "with_later")]
    hunk: Option<usize>,
    /// Take back the later turns' changes to these files too
    #[arg(long)]
    with_later: bool,
    /// Take back only Claude's lines, around later turns and your own edits
    #[arg(long)]
    merge: bool,
    /// Go back to when the tests last passed (needs Receipts)
    #[arg(long, conflicts_with_all = ["selection", "hunk", "with_later"])]
    to_green: bool,
    /// Tell Claude why
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    reason: Option<String>,
    #[command(flatten)]
    consent: Consent,
}

/// Put files back across the whole conversation
#[derive(Debug, clap::Args)]
pub struct RestoreArgs {
    /// Only these files or folders
    paths: Vec<PathBuf>,
    /// Bring back what it deleted, as it was when it went (the default)
    #[arg(long)]
    deleted: bool,
    /// Put the files that it modified back as it found them
    #[arg(long)]
    modified: bool,
    /// Remove the files that it made
    #[arg(long)]
    include_created: bool,
    #[command(flatten)]
    consent: Consent,
}

/// Take the last revert or restore back. Again, it takes the one before
#[derive(Debug, clap::Args)]
pub struct RedoArgs {
    #[command(flatten)]
    consent: Consent,
}

#[derive(Clone, Copy, Debug, clap::Args)]
#[command(about = None, long_about = None)]
struct Consent {
    /// Override a refusal. What is replaced is still saved, and `redo` brings it back
    #[arg(long)]
    force: bool,
    /// Write the files. Without it, only say what would be done
    #[arg(long, short)]
    yes: bool,
}

impl RevertArgs {
    pub fn run(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        let session = open(target, Access::Write, console)?;
        let request = self.selection.map_or(UndoRequest::ToGreen, |span| {
            let files = Selection::of(span, session.locate(&self.paths));
            let selection = Selection { hunk: self.hunk, ..files };
            UndoRequest::Revert { selection, with_later: self.with_later }
        });
        let reason = comments::users_words(self.reason.as_deref().unwrap_or_default())?;
        put_back(&session, &request, self.merge, reason, self.consent, console)
    }
}

impl RestoreArgs {
    pub fn run(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        let session = open(target, Access::Write, console)?;
        let request = UndoRequest::Restore(Restore {
            paths: session.locate(&self.paths),
            deleted: self.deleted || !self.modified,
            modified: self.modified,
            created: self.include_created,
        });
        put_back(&session, &request, false, None, self.consent, console)
    }
}

impl RedoArgs {
    pub fn run(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        let session = open(target, Access::Write, console)?;
        put_back(&session, &UndoRequest::Redo, false, None, self.consent, console)
    }
}

fn put_back(
    session: &Session,
    request: &UndoRequest,
    merge: bool,
    reason: Option<String>,
    Consent { force, yes }: Consent,
    console: &mut Console,
) -> Result<Exit> {
    if !force {
        undo::check_idle(&Activity::open(&session.context.folder)?)?;
    }
    let finished = finish_broken(session, Consent { force, yes }, console)?;
    // To run a redo again after it was killed is to ask for that one redo, and not for one more.
    if *request == UndoRequest::Redo
        && let Some(FinishedRewrite { kind: RewriteKind::Redo { .. }, is_whole, .. }) = finished
    {
        console.report(&RewriteReport::planned(
            &session.id,
            &Plan::default(),
            RewriteEnding::NoWork,
        ))?;
        return Ok(if is_whole { Exit::Done } else { Exit::Refused });
    }
    let mut plan = match Plan::new(request, UndoManner { merge, force }, session) {
        Ok(plan) => plan,
        Err(error) => {
            if let Some(refused) = error.cause() {
                console.report(&RewriteReport::refused(&session.id, refused))?;
                console.warn(refusals_view(refused))?;
            }
            return Err(error);
        }
    };
    plan.rewrite.reason = reason;

    let mut answer = yes.then_some(true);
    if plan.has_work() && !console.wants_json() {
        if merge {
            console.show(outcome::merge_view(&plan, &session.context))?;
        }
        if !yes {
            console.show(outcome::plan_view(&plan, Tense::Would, LISTED_FILES))?;
            answer = console.confirm("Go ahead?")?;
        }
    }
    let ending = match answer {
        _ if !plan.has_work() => RewriteEnding::NoWork,
        None => RewriteEnding::NotAsked,
        Some(false) => RewriteEnding::Declined,
        Some(true) => {
            plan.carry_out(session, force)?;
            let redo = (*request != UndoRequest::Redo).then(|| console.as_typed("changes redo"));
            RewriteEnding::Written { redo }
        }
    };
    console.report(&RewriteReport::planned(&session.id, &plan, ending))?;
    let is_done = plan.has_work() || (plan.left_out.is_empty() && plan.unseen.is_empty());
    Ok(if is_done { Exit::Done } else { Exit::Refused })
}

/// Finishes a rewrite that was cut short, with the consent that any write needs.
fn finish_broken(
    session: &Session,
    consent: Consent,
    console: &mut Console,
) -> Result<Option<FinishedRewrite>> {
    if !consent.yes
        && let Some(news) = undo::broken_rewrite(session)
    {
        console.warn(Line::of(Tone::Warning, news))?;
        if console.wants_json() || console.confirm("Finish it now?")? != Some(true) {
            return Ok(None);
        }
    }
    let Some(finished) = undo::finish_broken(session, consent.force)? else { return Ok(None) };
    console.warn(Line::of(Tone::Warning, &finished.news))?;
    Ok(Some(finished))
}

fn refusals_view(refused: &RefusedFiles) -> View {
    let lines = refused.files.iter().take(LISTED_FILES).flat_map(|(path, why)| {
        [
            Line::of(Tone::Strong, path.to_string()).then(Tone::Plain, format!(": {why}.")),
            Line::of(Tone::Accent, "Hint: ")
                .then(Tone::Plain, why.next_step(refused.can_merge))
                .indented(2),
        ]
    });
    lines.collect()
}
