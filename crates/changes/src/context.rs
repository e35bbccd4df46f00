//! A project's context is what its conversations share: its settings, copies and store folder.

use std::path::{Path, PathBuf};

use notary_core::event::ids::{CallId, SessionId};
use notary_core::git::Repositories;
use notary_core::store::shared::changes::ContentHash;
use notary_core::store::{Conversation, Store};
use notary_core::workspace::role::{self, Role};
use notary_core::workspace::{Location, Project, ProjectPath, Roots};
use serde::{Deserialize, Serialize};

use crate::copies::Copies;
use crate::copies::disk::Snapshot;
use crate::settings::Settings;

/// Where one conversation works, and under which settings.
pub struct ProjectContext {
    /// The first root, which the paths in records are relative to.
    pub project: Project,
    pub roots: Roots,
    pub settings: Settings,
    pub copies: Copies,
    pub folder: ProjectFolder,
}

impl ProjectContext {
    pub fn new(store: &Store, conversation: &Conversation) -> Self {
        Self {
            project: conversation.project.clone(),
            roots: conversation.roots.clone(),
            settings: Settings::new(&conversation.options).within(&conversation.roots),
            copies: Copies::of(store),
            folder: ProjectFolder::of(store, &conversation.project),
        }
    }

    /// A file's role in its own root, whatever folders that lies in. Where git cannot say what it
    /// tracks, the file is taken for the user's work and not for a by-product.
    pub fn role_of(&self, path: &ProjectPath, repositories: &Repositories) -> Role {
        let inside = match self.roots.locate(path) {
            Location::In(_, inside) => inside,
            Location::Elsewhere(_) => ProjectPath::new(path.name()),
        };
        role::of(&inside, || repositories.tracks(&self.project.absolute(path)).unwrap_or(true))
    }

    /// A file of the project as it is now, unless it is larger than `maxFileMb`.
    pub fn snapshot(&self, path: &ProjectPath) -> Snapshot {
        Snapshot::take(&self.project.absolute(path), self.settings.max_file_bytes)
    }
}

/// The names of the files in one project's folder of the store. It serves all the roots of the
/// conversations that started in that project, so they share one lock.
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

    /// A root's newest manifest. Its name has its layout's number, so that an older one counts as none.
    pub fn manifest(&self, root: &RootKey) -> PathBuf {
        self.0.join(format!("latest-3{}.manifest", root.0))
    }

    /// A hard link to the manifest that a call started from, which keeps that one alive.
    pub fn pin(&self, session: &SessionId, call: &CallId, root: &RootKey) -> PathBuf {
        self.of_call(session, call, &format!("{}.manifest", root.0))
    }

    /// What other calls changed while this one ran.
    pub fn claims(&self, session: &SessionId, call: &CallId) -> PathBuf {
        self.of_call(session, call, ".claims")
    }

    /// The folder that holds what a call is about to destroy, until it is known whether it did.
    pub fn held(&self, session: &SessionId, call: &CallId) -> PathBuf {
        self.of_call(session, call, ".held")
    }

    fn of_call(&self, session: &SessionId, call: &CallId, ending: &str) -> PathBuf {
        self.0.join(key(format!("{session} {call}").as_bytes()) + ending)
    }

    pub fn baseline_lock(&self, root: &RootKey) -> PathBuf {
        self.0.join(format!("baseline{}.lock", root.0))
    }

    /// Holds the reason why the last attempt at a root's baseline failed.
    pub fn baseline_failure(&self, root: &RootKey) -> PathBuf {
        self.0.join(format!("baseline{}.failed", root.0))
    }

    /// A rewrite that has begun, and is not yet in its conversation's log.
    pub fn intent(&self) -> PathBuf {
        self.0.join("intent.json")
    }

    /// Held while a rewrite writes its files.
    pub fn rewrite_lock(&self) -> PathBuf {
        self.0.join("rewrite.lock")
    }
}

/// What tells one root's files from another's in a project's folder. The first root's is the default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RootKey(String);

impl RootKey {
    pub fn of(description: &[u8]) -> Self {
        Self(format!("-{}", key(description)))
    }
}

fn key(name: &[u8]) -> String {
    ContentHash::of(name).to_string()[..24].to_owned()
}
