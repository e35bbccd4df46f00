//! `changes comment` queues a comment for Claude, and `changes comments` lists or drops the queue.

use clap::Parser;
use notary_core::error::{Error, Result};
use notary_core::event::ids::SessionId;
use notary_core::text;
use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Exit, Report, Target};
use notary_core::workspace::ProjectPath;
use serde::Serialize;

use super::{Access, open};
use crate::comments;
use crate::record::Comment;
use crate::session::Session;

/// Queue a comment on a file or a line. Claude gets it with your next prompt
#[derive(Debug, clap::Args)]
pub struct CommentArgs {
    /// The file, and the line's present number
    #[arg(value_name = "PATH[:LINE]")]
    place: String,
    /// What to say. It may hold words such as --force
    #[arg(required = true, allow_hyphen_values = true)]
    text: Vec<String>,
}

/// The options that may follow the text in a shell.
#[derive(clap::Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct TrailingOptions {
    #[command(flatten)]
    target: Target,
}

/// List the comments that wait for your next prompt
#[derive(Debug, clap::Args)]
pub struct CommentsArgs {
    /// Drop them
    #[arg(long)]
    clear: bool,
}

impl CommentArgs {
    pub fn run(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        let trailing =
            (1..self.text.len()).filter(|_| !console.is_slash_command()).find_map(|at| {
                Some((at, TrailingOptions::try_parse_from(&self.text[at..]).ok()?.target))
            });
        let (end, mut last) = trailing.unwrap_or((self.text.len(), Target::default()));
        last.project = last.project.or_else(|| target.project.clone());
        last.session = last.session.or_else(|| target.session.clone());
        console.use_json(target.json || last.json);
        // A comment must not reach the wrong conversation, so this does not guess between two.
        let session = open(&last, Access::Write, console)?;
        let Some(text) = comments::users_words(&self.text[..end].join(" "))? else {
            return Err(Error::new("the comment has no text").hinted("Say it after the path."));
        };
        let comment = match self.file_and_line(&session)? {
            (path, Some(line)) => comments::on_line(path, line, text, &session.context)?,
            (path, None) => Comment { path, line: None, quoted: Vec::new(), text },
        };
        comments::queue(comment, &session)?;
        console.report(&CommentsReport::new(&session, &comments::waiting(&session)?, false))?;
        Ok(Exit::Done)
    }

    /// A name can itself end in a colon and a number, so the whole word is tried first.
    fn file_and_line(&self, session: &Session) -> Result<(ProjectPath, Option<usize>)> {
        let timeline = session.timeline()?;
        let numbered =
            self.place.rsplit_once(':').and_then(|(name, line)| Some((name, line.parse().ok()?)));
        let whole = (self.place.as_str(), None);
        for (name, line) in [whole].into_iter().chain(numbered.map(|(name, it)| (name, Some(it)))) {
            let path = session.locate(&[name.into()]).remove(0);
            let is_there = session.context.project.absolute(&path).symlink_metadata().is_ok();
            if is_there || timeline.history(&path).next().is_some() {
                return Ok((path, line));
            }
        }
        let name = numbered.map_or(self.place.as_str(), |(name, _)| name);
        Err(Error::new(format!("there is no file {name}, and this conversation changed none"))
            .hinted("Paths are relative to the current folder, as in `src/app.js:12`."))
    }
}

impl CommentsArgs {
    pub fn run(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        let session = open(target, if self.clear { Access::Write } else { Access::Read }, console)?;
        let comments = if self.clear {
            comments::take(&mut session.journal()?)?
        } else {
            comments::waiting(&session)?
        };
        console.report(&CommentsReport::new(&session, &comments, self.clear))?;
        Ok(Exit::Done)
    }
}

#[derive(Serialize)]
struct CommentsReport<'a> {
    session: &'a SessionId,
    /// Those that wait now.
    comments: Vec<ListedComment>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cleared: Option<usize>,
}

#[derive(Serialize)]
struct ListedComment {
    path: String,
    line: Option<usize>,
    text: String,
    #[serde(skip)]
    place: String,
}

impl<'a> CommentsReport<'a> {
    fn new(session: &'a Session, comments: &[Comment], were_cleared: bool) -> Self {
        let listed = |comment: &Comment| ListedComment {
            path: comment.path.to_text(),
            line: comments::present_line(comment, &session.context),
            text: comment.text.clone(),
            place: comments::place(comment, &session.context),
        };
        Self {
            session: &session.id,
            comments: comments.iter().filter(|_| !were_cleared).map(listed).collect(),
            cleared: were_cleared.then_some(comments.len()),
        }
    }
}

impl Report for CommentsReport<'_> {
    fn view(&self) -> View {
        if let Some(count) = self.cleared {
            return Line::plain(format!("Dropped {}.", text::count(count, "comment"))).into();
        }
        if self.comments.is_empty() {
            return Line::plain("No comment is waiting.").into();
        }
        let line = |it: &ListedComment| {
            Line::of(Tone::Strong, &it.place).then(Tone::Plain, format!(" {}", it.text))
        };
        let mut view: View = self.comments.iter().map(line).collect();
        let count = text::count(self.comments.len(), "comment");
        view.push(Line::of(Tone::Dim, format!("Claude gets {count} with your next prompt.")));
        view
    }
}
