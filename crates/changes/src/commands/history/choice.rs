//! A report is about one transcript, which is chosen here by its file, its id or its age.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use notary_core::client::env::client_config;
use notary_core::client::transcript::Transcript;
use notary_core::error::{Error, Result};
use notary_core::store::Store;
use notary_core::ui::{Target, progress};
use notary_core::workspace::{Project, is_home_or_above};

use crate::CHANGES;
use crate::history::conversation::{ConversationHistory, Detail};

#[derive(Debug, clap::Args)]
pub struct TranscriptArgs {
    /// Read this transcript file, from any project or machine
    #[arg(long, value_name = "FILE", conflicts_with = "session")]
    transcript: Option<PathBuf>,
}

impl TranscriptArgs {
    pub(super) fn read(&self, target: &Target) -> Result<ConversationHistory> {
        let transcript = match (&self.transcript, target.session.as_deref()) {
            (Some(path), _) if path.is_dir() || !path.exists() => {
                Err(not_a_transcript(path, "is not a file"))
            }
            (Some(path), _) => Ok(Transcript::at(path)),
            (None, Some(prefix)) if prefix != "last" => named(prefix, target),
            (None, _) => {
                let (project, transcripts) = newest_first(target)?;
                transcripts.into_iter().next().ok_or_else(|| none_in(&project))
            }
        }?;
        let _progress = progress::spinner("Reading the transcript");
        let history = ConversationHistory::read(&transcript, Detail::WithText)?;
        if history.facts.records == 0 {
            let why = "holds no record of a Claude Code transcript";
            return Err(not_a_transcript(transcript.path(), why));
        }
        Ok(history)
    }
}

pub(super) fn project(target: &Target) -> Result<Project> {
    target.project(&Store::of(CHANGES.name)?)
}

/// The project's conversations.
pub(super) fn newest_first(target: &Target) -> Result<(Project, Vec<Transcript>)> {
    let (config, mut project) = (client_config()?, project(target)?);
    let mut found = if is_home_or_above(project.root()) {
        Transcript::begun_in(&config, project.root())?
    } else {
        Transcript::begun_within(&config, project.root())?
    };
    // Outside git, only the transcripts tell that this is a subfolder of a project.
    if found.is_empty()
        && target.project.is_none()
        && let Some(above) = project.root().ancestors().skip(1).find_map(|folder| {
            let found = Transcript::begun_in(&config, folder).ok()?;
            (!found.is_empty() && !is_home_or_above(folder)).then(|| (Project::at(folder), found))
        })
    {
        (project, found) = above;
    }
    found.sort_by_cached_key(|it| (Reverse(it.last_active()), it.path().to_owned()));
    Ok((project, found))
}

/// Looks in the project first, and then in all of the user's.
fn named(prefix: &str, target: &Target) -> Result<Transcript> {
    let matching = |mut transcripts: Vec<Transcript>| {
        transcripts.retain(|it| it.session().as_str().starts_with(prefix));
        transcripts
    };
    let mut found = matching(newest_first(target)?.1);
    if found.is_empty() {
        found = matching(Transcript::of_user(&client_config()?)?);
    }
    let whole = found.iter().position(|it| it.session().as_str() == prefix);
    match whole.or((found.len() == 1).then_some(0)) {
        Some(index) => Ok(found.swap_remove(index)),
        None if found.is_empty() => {
            Err(Error::new(format!("no transcript's id starts with `{prefix}`"))
                .hinted("`changes sessions` lists the ids."))
        }
        None => {
            let matches: Vec<_> = found.iter().map(Transcript::session).collect();
            Err(Target::ambiguous(prefix, &matches))
        }
    }
}

pub(super) fn none_in(project: &Project) -> Error {
    let root = project.root().display();
    Error::new(format!("Claude Code has no transcript of a conversation in {root}"))
        .hinted("Name another folder with --project, or a file with --transcript.")
}

fn not_a_transcript(path: &Path, why: &str) -> Error {
    Error::new(format!("{} {why}", path.display())).hinted(
        "Name a .jsonl file, in UTF-8, from the `projects` folder of Claude Code's configuration.",
    )
}
