//! A project's context is what its conversations share: its settings, copies and store folder.

use std::path::{Path, PathBuf};

use notary_core::event::ids::{CallId, SessionId};
use notary_core::store::shared::changes::ContentHash;
use notary_core::store::{Conversation, Store};
use notary_core::workspace::{Project, ProjectPath};

use crate::copies::Copies;
use crate::copies::disk::Snapshot;
use crate::settings::Settings;

/// Where one conversation works, and under which settings.
pub struct ProjectContext {
    pub project: Project,
    pub settings: Settings,
    pub copies: Copies,
    pub folder: ProjectFolder,
}

impl ProjectContext {
    pub fn new(store: &Store, conversation: &Conversation) -> Self {
        Self {
            project: conversation.project.clone(),
            settings: Settings::new(&conversation.options),
            copies: Copies::of(store),
            folder: ProjectFolder::of(store, &conversation.project),
        }
    }

    /// A file of the project as it is now, unless it is larger than `maxFileMb`.
    pub fn snapshot(&self, path: &ProjectPath) -> Snapshot {
        Snapshot::take(&self.project.absolute(path), self.settings.max_file_bytes)
    }
}

/// The names of the files in one project's folder of the store.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ProjectFolder(pub PathBuf);

impl ProjectFolder {
    pub fn of(store: &Store, project: &Project) -> Self {
        Self(Self::parent(store).join(key(project.root().as_os_str().as_encoded_bytes())))
    }

    pub fn parent(store: &Store) -> PathBuf {
        store.root().join("projects-2")
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn lock(&self) -> PathBuf {
        self.0.join("lock")
    }

    pub fn activity(&self) -> PathBuf {
        self.0.join("activity.json")
    }

    /// Where git's HEAD was before the last command.
    pub fn head_mark(&self) -> PathBuf {
        self.0.join("head.json")
    }

    /// The newest manifest. Its name has its layout's number, so that an older one counts as none.
    pub fn manifest(&self) -> PathBuf {
        self.0.join("latest-3.manifest")
    }

    /// A hard link to the manifest that a call started from, which keeps that one alive.
    pub fn pin(&self, session: &SessionId, call: &CallId) -> PathBuf {
        self.0.join(key(format!("{session} {call}").as_bytes())).with_extension("manifest")
    }

    /// What other calls changed while this one ran.
    pub fn claims(&self, session: &SessionId, call: &CallId) -> PathBuf {
        self.pin(session, call).with_extension("claims")
    }

    pub fn baseline_lock(&self) -> PathBuf {
        self.0.join("baseline.lock")
    }

    /// Holds the reason why the last attempt at a baseline failed.
    pub fn baseline_failure(&self) -> PathBuf {
        self.0.join("baseline.failed")
    }

    /// A rewrite that has begun, and is not yet in its conversation's log.
    pub fn intent(&self) -> PathBuf {
        self.0.join("intent.json")
    }
}

fn key(name: &[u8]) -> String {
    ContentHash::of(name).to_string()[..24].to_owned()
}
