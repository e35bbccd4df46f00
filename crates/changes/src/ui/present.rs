//! The timeline's parts are put into words here, the same for the pane and for the commands.

pub mod outcome;
mod standing;
mod steps;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use notary_core::event::turns::TurnNumber;
use notary_core::store::shared::changes::FileState;
use notary_core::text;
use notary_core::ui::view::{Line, Tone, View};
use notary_core::workspace::ProjectPath;

pub use self::standing::Standing;
pub use self::steps::{CallRow, StepRow, calls_of, risk_name, step_rows};
use crate::context::ProjectContext;
use crate::diff::Comparison;
use crate::timeline::{FileChange, NetChange};

pub fn prompt_title(prompt: &str) -> &str {
    if prompt.is_empty() { "(no prompt on record)" } else { prompt }
}

pub fn turn_heading(number: TurnNumber, prompt: &str, follow_ups: &[String]) -> View {
    let title = prompt_title(prompt);
    let first =
        Line::of(Tone::Accent, format!("{number} ")).then(Tone::Strong, text::excerpt(title, 100));
    let rest = follow_ups.iter().map(|prompt| {
        Line::of(Tone::Dim, "and then: ").then(Tone::Plain, text::excerpt(prompt, 100)).indented(2)
    });
    std::iter::once(first).chain(rest).collect()
}

pub fn unseen_lines(unseen: &[String]) -> impl Iterator<Item = Line> {
    unseen.iter().map(|why| Line::of(Tone::Warning, format!("! {why}")).wrapping().indented(2))
}

/// The files to list one by one, and a line that stands for all those that git rewrote.
pub fn fold_git<'a, 't>(files: &'a [FileChange<'t>]) -> (Vec<&'a FileChange<'t>>, View) {
    let (by_git, own): (Vec<_>, Vec<_>) =
        files.iter().filter(|file| file.renamed_to.is_none()).partition(|file| file.is_by_git());
    let words = format!("HEAD moved: git rewrote {}", text::count(by_git.len(), "file"));
    let line = (!by_git.is_empty()).then(|| Line::of(Tone::Dim, words).indented(2));
    (own, line.map(View::from).unwrap_or_default())
}

/// `M src/a.js +1 -1`
pub fn change_line(change: &NetChange<'_>, comparison: &Comparison) -> Line {
    let name = match change.renamed_from {
        Some(old) => format!("{old} → {}", change.path),
        None => change.path.to_string(),
    };
    letter(change).then(Tone::Plain, name).followed_by(sizes(change, comparison))
}

/// What happened to a file, as git's letter and a space.
pub fn letter(change: &NetChange<'_>) -> Line {
    match (change.renamed_from, change.before, change.after) {
        (Some(_), ..) => Line::of(Tone::Accent, "R "),
        (None, FileState::Absent, _) => Line::of(Tone::Good, "A "),
        (None, _, FileState::Absent) => Line::of(Tone::Bad, "D "),
        _ => Line::of(Tone::Warning, "M "),
    }
}

/// What the user should know before trusting or reverting a file's change.
pub fn caveats(file: &FileChange<'_>, context: &ProjectContext) -> Vec<&'static str> {
    let caveats = [
        (file.is_uncertain(), "uncertain: may not be Claude's"),
        (file.was_edited_between(), "other edits came in between"),
        (!context.copies.can_restore(file.before), "no copy to restore"),
    ];
    caveats.into_iter().filter_map(|(applies, words)| applies.then_some(words)).collect()
}

/// ` +3 -1`
pub fn counts((added, removed): (usize, usize)) -> Line {
    let mut line = Line::default();
    for (count, tone, sign) in [(added, Tone::Good, '+'), (removed, Tone::Bad, '-')] {
        if count > 0 {
            line = line.then(tone, format!(" {sign}{count}"));
        }
    }
    line
}

/// How much changed: lines for text, bytes for anything else, and the mode if that did.
pub fn sizes(change: &NetChange<'_>, comparison: &Comparison) -> Line {
    let mut line = counts(comparison.counts());
    if let Comparison::Binary { before: old, after: new } = comparison {
        line = line.then(Tone::Dim, format!(" binary, {} → {} bytes", old.len(), new.len()));
    }
    match (change.before, change.after) {
        (FileState::File { mode: old, .. }, FileState::File { mode: new, .. }) if old != new => {
            line.then(Tone::Dim, format!(" mode {old:o} → {new:o}"))
        }
        (FileState::Link { .. }, _) | (_, FileState::Link { .. }) => line.then(Tone::Dim, " link"),
        _ => line,
    }
}

/// A whole diff for a screen, in blocks that are small enough for a pane to stop between.
pub fn diff_view(path: &ProjectPath, comparison: &Comparison) -> View {
    const BLOCK_LINES: usize = 200;

    let mut view = View::default();
    let Comparison::Text(diff) = comparison else { return view };
    for hunk in diff.hunks() {
        for start in (0..hunk.len()).step_by(BLOCK_LINES) {
            let block = hunk.part(start..hunk.len().min(start + BLOCK_LINES));
            view.diff(&path.to_text(), &block.shown());
        }
    }
    view
}

/// The first `limit` lines, and then one such as `and 3 more`, in this tone and with this ending.
pub fn first_of(
    lines: impl ExactSizeIterator<Item = Line>,
    limit: usize,
    tone: Tone,
    ending: &str,
) -> View {
    let more = lines.len().saturating_sub(limit);
    let last = (more > 0).then(|| Line::of(tone, format!("and {more} more{ending}")));
    lines.take(limit).chain(last).collect()
}

/// `2026-03-01 09:14`
pub fn local_time(time: Timestamp) -> String {
    time.to_zoned_datetime(TimeZone::system()).strftime("%F %H:%M").to_string()
}
