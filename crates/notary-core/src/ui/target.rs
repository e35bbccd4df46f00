//! Which project and conversation a command is about.

use std::env;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use clap::Args;

use crate::error::{Error, Result};
use crate::event::ids::SessionId;
use crate::store::{Conversation, FINDING_AN_ID, Listed, Store};
use crate::workspace::{Project, is_home_or_above, real_path};
use crate::{git, text};

const RECENTLY: Duration = Duration::from_secs(10 * 60);

/// The options that every subcommand takes.
#[derive(Clone, Debug, Default, Args)]
#[command(about = None, long_about = None)]
pub struct Target {
    /// The project's folder [default: the one that holds the current folder]
    #[arg(long, global = true, value_name = "DIR", display_order = 100)]
    pub project: Option<PathBuf>,
    /// The conversation: its id, the start of its id, or `last` [default: last]
    #[arg(long, global = true, value_name = "ID", display_order = 100)]
    pub session: Option<String>,
    /// Print JSON
    #[arg(long, global = true, display_order = 100)]
    pub json: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("no conversation is recorded for {}", .0.display())]
struct NoConversation(PathBuf);

impl Target {
    pub fn project(&self, store: &Store) -> Result<Project> {
        self.project_among(&store.list()?)
    }

    pub fn conversation(&self, store: &Store) -> Result<(SessionId, Conversation)> {
        let session = self.session(store)?;
        let conversation = store.conversation(&session)?;
        Ok((session, conversation))
    }

    /// The same, or `None` if the project has had no conversation, as in CI.
    pub fn conversation_if_any(&self, store: &Store) -> Result<Option<(SessionId, Conversation)>> {
        match self.conversation(store) {
            Err(error) if error.cause::<NoConversation>().is_some() => Ok(None),
            found => found.map(Some),
        }
    }

    /// The same for a command that changes something.
    pub fn conversation_to_write(&self, store: &Store) -> Result<(SessionId, Conversation)> {
        let session = self.session_to_write(store)?;
        let conversation = store.conversation(&session)?;
        Ok((session, conversation))
    }

    /// The conversation's id, for a command that changes something. It must not guess between two
    /// users of the project.
    pub fn session_to_write(&self, store: &Store) -> Result<SessionId> {
        if self.session.is_none() {
            let now = SystemTime::now();
            let active: Vec<_> = self
                .in_project(store)?
                .1
                .into_iter()
                .filter(|(listed, conversation)| {
                    conversation.is_open && listed.idle_for(now) < RECENTLY
                })
                .map(|(listed, _)| listed.session)
                .collect();
            if active.len() > 1 {
                return Err(Error::refusal(format!(
                    "several conversations are active in this project: {}",
                    text::some_of(active, usize::MAX)
                ))
                .hinted("Name one with --session."));
            }
        }
        self.session(store)
    }

    /// The conversation's id. If it was named, its log need not be readable.
    pub fn session(&self, store: &Store) -> Result<SessionId> {
        let Some(prefix) = self.session.as_deref().filter(|&named| named != "last") else {
            let (project, conversations) = self.in_project(store)?;
            let last =
                conversations.into_iter().max_by_key(|(_, conversation)| conversation.active_at);
            return last.map(|(listed, _)| listed.session).ok_or_else(|| none_in(store, &project));
        };
        let whole = SessionId::from(prefix);
        if store.log_path(&whole)?.exists() {
            return Ok(whole);
        }
        let sessions = store.list()?.into_iter().map(|listed| listed.session);
        let mut matches: Vec<_> = sessions.filter(|id| id.as_str().starts_with(prefix)).collect();
        match matches.len() {
            0 => Err(Error::new(format!("no recorded conversation's id starts with `{prefix}`"))
                .hinted(FINDING_AN_ID)),
            1 => Ok(matches.remove(0)),
            _ => Err(Self::ambiguous(prefix, &matches)),
        }
    }

    /// The error for the start of an id that fits several conversations.
    pub fn ambiguous(prefix: &str, matches: &[SessionId]) -> Error {
        let matches = text::some_of(matches, usize::MAX);
        Error::new(format!("several conversations' ids start with `{prefix}`: {matches}"))
            .hinted("Name one with --session.")
    }

    fn in_project(&self, store: &Store) -> Result<(Project, Vec<(Listed, Conversation)>)> {
        let all = store.list()?;
        let project = self.project_among(&all)?;
        let here = all.into_iter().filter_map(|mut listed| {
            let conversation = listed
                .conversation
                .take()
                .filter(|conversation| conversation.roots.at(project.root()).is_some())?;
            Some((listed, conversation))
        });
        let here = here.collect();
        Ok((project, here))
    }

    fn project_among(&self, all: &[Listed]) -> Result<Project> {
        if let Some(folder) = &self.project {
            return Ok(Project::at(folder));
        }
        let current = real_path(&env::current_dir()?);
        let recorded = all
            .iter()
            .flat_map(|listed| &listed.conversation)
            .flat_map(|it| it.roots.iter())
            .map(|root| &root.folder);
        // A conversation held in the home folder must not claim every repository below it.
        let holds =
            |root: &Path| current.starts_with(root) && (root == current || !is_home_or_above(root));
        let nearest = recorded
            .filter(|project| holds(project.root()))
            .max_by_key(|project| project.root().as_os_str().len());
        Ok(nearest.cloned().unwrap_or_else(|| Project::at(git::root(&current).unwrap_or(&current))))
    }
}

/// A log that cannot be read names no project, and may be the one that the user means.
fn none_in(store: &Store, project: &Project) -> Error {
    let newest = store.list().unwrap_or_default().into_iter().next();
    let unreadable = newest.and_then(|listed| store.conversation(&listed.session).err());
    unreadable.unwrap_or_else(|| {
        Error::new(NoConversation(project.root().to_owned())).hinted(
            "Use Claude Code there with this mod installed, or name another folder with --project.",
        )
    })
}
