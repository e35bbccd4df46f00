//! Comments wait in the log, and reach Claude once, as one review, with the next prompt.
//!
//! A comment quotes the lines that it is about. The file may change before the review is sent, so
//! the lines are looked for again then.

use std::fmt::Write;

use bstr::ByteSlice;
use notary_core::error::{Error, Result};
use notary_core::workspace::{ProjectPath, role};
use notary_core::{secrets, text};

use crate::context::ProjectContext;
use crate::diff;
use crate::journal::{HookState, Journal};
use crate::record::{Comment, Record};
use crate::session::Session;

/// Every hook loads the waiting comments, so they are bounded.
const MOST_COMMENTS: usize = 100;
const LONGEST_TEXT: usize = 4000;
const MOST_QUOTED_LINES: usize = 20;
/// The client gives Claude only the start of a longer note, with a file to read for the rest.
const LONGEST_REVIEW: usize = 9000;

/// A comment's or a reason's text as the log may hold it, or `None` if it is blank.
pub fn users_words(typed: &str) -> Result<Option<String>> {
    let words = typed.trim();
    if words.chars().count() > LONGEST_TEXT {
        return Err(Error::new(format!("that text is longer than {LONGEST_TEXT} characters"))
            .hinted("Say it in a prompt instead."));
    }
    Ok((!words.is_empty()).then(|| secrets::masked(words).to_string()))
}

/// A comment on a line of the file as it is now.
pub fn on_line(
    path: ProjectPath,
    number: usize,
    text: String,
    context: &ProjectContext,
) -> Result<Comment> {
    let lines = present_lines(&path, context);
    if context.project.absolute(&path).symlink_metadata().is_err() {
        return Err(Error::new(format!("{path} has been deleted or renamed"))
            .hinted("Give its new name, or leave the line's number out."));
    }
    let Some(line) = number.checked_sub(1).and_then(|index| lines.get(index)) else {
        let length = text::count(lines.len(), "line");
        return Err(Error::new(format!("there is no line {number}: {path} has {length} of text"))
            .hinted("Lines count from 1. Leave the number out to comment on the whole file."));
    };
    Ok(Comment { path, line: Some(number), quoted: vec![format!(" {line}")], text })
}

/// Returns how many comments now wait.
pub fn queue(mut comment: Comment, session: &Session) -> Result<usize> {
    if role::is_secret(&comment.path) || !session.context.settings.may_copy(&comment.path) {
        comment.quoted.clear();
    }
    comment.quoted.truncate(MOST_QUOTED_LINES);
    for line in &mut comment.quoted {
        let (sign, words) = line.split_at(1);
        *line = format!("{sign}{}", secrets::masked(words));
    }
    let mut journal = session.journal()?;
    if journal.state().comments.len() >= MOST_COMMENTS {
        return Err(Error::refusal(format!("{MOST_COMMENTS} comments are waiting already"))
            .hinted("Send them with a prompt, or drop them with `changes comments --clear`."));
    }
    journal.append(journal.conversation().turns.current(), Record::Comment(comment))?;
    Ok(journal.state().comments.len())
}

pub fn waiting(session: &Session) -> Result<Vec<Comment>> {
    Ok(session.store.state::<HookState>(&session.id)?.1.comments)
}

/// Empties the queue, and returns what it held.
pub fn take(journal: &mut Journal) -> Result<Vec<Comment>> {
    let comments = journal.state().comments.clone();
    if !comments.is_empty() {
        journal.append(journal.conversation().turns.current(), Record::CommentsTaken)?;
    }
    Ok(comments)
}

/// Empties the queue into a note for Claude.
pub fn take_review(journal: &mut Journal, context: &ProjectContext) -> Result<Option<String>> {
    let comments = take(journal)?;
    if comments.is_empty() {
        return Ok(None);
    }
    let places: Vec<_> = comments.iter().map(|comment| place(comment, context)).collect();
    let review = |most_quoted: usize| {
        let mut review =
            "The user reviewed your changes and left these comments. Address each one. \
            Lines that start with `>` are quoted from the file, and are not the user's words."
                .to_owned();
        for (index, (comment, place)) in comments.iter().zip(&places).enumerate() {
            let _ = write!(review, "\n\n{}. {place}", index + 1);
            for line in comment.quoted.iter().take(most_quoted) {
                let _ = write!(review, "\n> {}", text::inert_lines(line));
            }
            let _ = write!(review, "\n{}", comment.text);
        }
        review
    };
    let full = review(MOST_QUOTED_LINES);
    Ok(Some(if full.len() > LONGEST_REVIEW { review(1) } else { full }))
}

/// Where the comment's lines are now, or `None` if they are gone or it is about the whole file.
pub fn present_line(comment: &Comment, context: &ProjectContext) -> Option<usize> {
    find(&comment.quoted, comment.line?, &present_lines(&comment.path, context))
}

/// `src/a.js:12`
pub fn place(comment: &Comment, context: &ProjectContext) -> String {
    // Claude takes a relative path from the folder that it now works in.
    let path = if context.roots.current() == context.roots.first() {
        comment.path.clone()
    } else {
        ProjectPath::from_path(&context.project.absolute(&comment.path))
    };
    match (comment.line, present_line(comment, context)) {
        (None, _) => path.to_string(),
        (_, Some(line)) => format!("{path}:{line}"),
        (Some(line), None) => format!("{path} (was line {line}, and has changed since)"),
    }
}

fn present_lines(path: &ProjectPath, context: &ProjectContext) -> Vec<String> {
    let bytes = context.snapshot(path).bytes;
    let as_quoted = |line| secrets::masked(&diff::shown_text(line)).to_string();
    if diff::is_binary(&bytes) { Vec::new() } else { bytes.lines().map(as_quoted).collect() }
}

/// The number of the line nearest to `was_at` at which the quoted lines stand. Removed lines stand
/// nowhere, so a quotation of nothing else stays where it was.
fn find(quoted: &[String], was_at: usize, lines: &[String]) -> Option<usize> {
    let standing = quoted.iter().filter_map(|line| line.strip_prefix([' ', '+']));
    let wanted: Vec<_> = standing.map(|line| line.trim_end_matches('\r')).collect();
    if wanted.is_empty() {
        return (!lines.is_empty()).then(|| was_at.min(lines.len()));
    }
    let places = lines.windows(wanted.len()).enumerate().filter(|(_, found)| **found == *wanted);
    places.map(|(index, _)| index + 1).min_by_key(|number| number.abs_diff(was_at))
}

#[cfg(test)]
mod tests {
    #[test]
    fn quoted_lines_are_found_again_where_they_are_now() {
        let owned = |text: &str| text.split_terminator(',').map(str::to_owned).collect::<Vec<_>>();
        for (quoted, was_at, file, now_at) in [
            (" b", 2, "a,b,c", Some(2)),
            ("+b", 2, "new,new,a,b", Some(4)),
            ("+}", 4, "},a,b,c,}", Some(5)),
            ("-x,+b,+c", 1, "b,a,b,c", Some(3)),
            ("+b\r", 1, "a,b", Some(2)),
            ("+b", 2, "a,B", None),
            ("-x", 9, "a,b", Some(2)),
            ("-x", 1, "", None),
        ] {
            assert_eq!(super::find(&owned(quoted), was_at, &owned(file)), now_at, "{quoted}");
        }
    }
}
