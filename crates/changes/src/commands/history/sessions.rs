//! `changes sessions` lists the project's conversations, newest first.

use std::num::NonZeroUsize;

use jiff::Timestamp;
use notary_core::client::transcript::Transcript;
use notary_core::error::{Error, Result};
use notary_core::event::ids::SessionId;
use notary_core::text::{count, excerpt};
use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Report, Target, progress};
use rayon::prelude::*;
use serde::Serialize;

use super::choice;
use super::wording::{date, with_counts};
use crate::history::conversation::{ConversationHistory, Detail, OversightCounts};

const TITLE_CHARS: usize = 50;

#[derive(Debug, clap::Args)]
pub struct SessionsArgs {
    /// List only the newest N
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
}

#[derive(Serialize)]
struct SessionRow {
    #[serde(rename = "session")]
    id: SessionId,
    transcript: String,
    began: Option<Timestamp>,
    ended: Option<Timestamp>,
    first_prompt: Option<String>,
    prompts: usize,
    changes: usize,
    files: usize,
    #[serde(flatten)]
    counts: OversightCounts,
    recorded: bool,
}

pub(super) fn run(args: &SessionsArgs, target: &Target, console: &mut Console) -> Result<()> {
    let (project, mut transcripts) = choice::newest_first(target)?;
    let older = transcripts.len().saturating_sub(args.limit.map_or(usize::MAX, NonZeroUsize::get));
    transcripts.truncate(transcripts.len() - older);
    let mut sessions = Vec::new();
    let progress = progress::bar("Reading", transcripts.len());
    let read = transcripts.par_iter().map(SessionRow::read).inspect(|_| progress.inc(1));
    let results: Vec<_> = read.collect();
    drop(progress);
    for result in results {
        match result {
            Ok(session) => sessions.push(session),
            Err(error) => console.warn(Line::of(Tone::Warning, format!("Left out: {error}")))?,
        }
    }
    let if_none = transcripts.is_empty().then(|| choice::none_in(&project));
    console.report(&SessionsReport { sessions, older, if_none })
}

#[derive(Serialize)]
struct SessionsReport {
    sessions: Vec<SessionRow>,
    #[serde(skip)]
    older: usize,
    #[serde(skip)]
    if_none: Option<Error>,
}

impl Report for SessionsReport {
    fn view(&self) -> View {
        let mut view: View =
            self.if_none.iter().map(|why| Line::plain(format!("{why}."))).collect();
        self.sessions.iter().for_each(|session| session.describe(&mut view));
        if self.older > 0 {
            view.push(Line::of(Tone::Dim, format!("and {} older", self.older)));
        }
        view
    }
}

impl SessionRow {
    fn read(transcript: &Transcript) -> std::io::Result<Self> {
        let history = ConversationHistory::read(transcript, Detail::CountsOnly)?;
        Ok(Self {
            id: transcript.session(),
            transcript: transcript.path().display().to_string(),
            began: history.facts.began,
            ended: history.facts.ended,
            first_prompt: history.prompts.values().next().cloned(),
            prompts: history.prompts.len(),
            changes: history.changes().count(),
            files: history.by_file().len(),
            counts: history.counts(),
            recorded: history.is_recorded,
        })
    }

    fn describe(&self, view: &mut View) {
        let title = self.first_prompt.as_deref().unwrap_or("(no prompt)");
        view.push(
            Line::of(Tone::Accent, format!("{:<8.8}  ", self.id))
                .then(Tone::Dim, date(self.ended))
                .then(Tone::Plain, format!("  {}", excerpt(title, TITLE_CHARS))),
        );
        let work = match self.changes {
            0 => "no changes on record".to_owned(),
            changes => format!("{} to {}: ", count(changes, "change"), count(self.files, "file")),
        };
        let line = Line::plain(format!("{}, {work}", count(self.prompts, "prompt")));
        view.push(with_counts(line, self.counts).indented(10));
    }
}
