//! Finding a conversation's new roots, before the first write in them.
//!
//! The client announces almost none of them, so they are found from where the work goes. Each mod
//! finds them for itself, by these same rules.

use std::path::{Path, PathBuf};

use crate::client::{self, transcript::peek};
use crate::error::Result;
use crate::event::turns::TurnNumber;
use crate::store::{Common, Fold, Gap, Journal};
use crate::workspace::{
    MAX_ROOTS, Project, Root, Roots, TemporaryFolders, is_home_or_above, real_path,
};
use crate::{debug, git};

impl<F: Fold> Journal<F> {
    /// Notes the root around a place that Claude is about to write, if that root is new.
    pub(crate) fn follow_work_to(&mut self, place: &Path, turn: TurnNumber) -> Result<()> {
        let conversation = self.conversation();
        match new_root_around(place, &conversation.roots, conversation.transcript.as_deref()) {
            Some(folder) => self.add_root(&folder, turn),
            None => Ok(()),
        }
    }

    /// Notes that the client now takes this folder for the project.
    pub fn move_to(&mut self, folder: &Path, turn: TurnNumber) -> Result<()> {
        let folder = Project::at(folder);
        if folder == self.conversation().roots.current().folder {
            return Ok(());
        }
        self.add_root(folder.root(), turn)?;
        if self.conversation().roots.at(folder.root()).is_none() {
            return Ok(());
        }
        self.note(turn, Common::MovedTo(folder))
    }

    pub(crate) fn add_root(&mut self, folder: &Path, turn: TurnNumber) -> Result<()> {
        let conversation = self.conversation();
        let roots = &conversation.roots;
        if roots.at(folder).is_some() || is_home_or_above(folder) || temporary().includes(folder) {
            return Ok(());
        }
        let folder = Project::unresolved(folder.to_owned());
        if roots.iter().filter(|root| root.path().exists()).count() < MAX_ROOTS {
            let mirrors = mirrored_folder(folder.root(), roots);
            return self.note(turn, Common::RootAdded(Root { folder, mirrors }));
        }
        if conversation.uncovered.contains(&(turn, folder.clone())) {
            return Ok(());
        }
        self.note(turn, Common::Gap(Gap::TooManyRoots { folder }))
    }
}

fn new_root_around(place: &Path, roots: &Roots, transcript: Option<&Path>) -> Option<PathBuf> {
    if let Some(known) = roots.around(place) {
        // A submodule or a nested repository is part of its root. Another work tree is not.
        let inner = place.ancestors().take_while(|folder| *folder != known.path());
        return inner.filter(|folder| git::is_linked_worktree(folder)).map(Path::to_owned).next();
    }
    let added = transcript.map(peek::added_folders).unwrap_or_default();
    if let Some(folder) = added.iter().map(|it| real_path(it)).find(|it| place.starts_with(it)) {
        return Some(folder);
    }
    let work_tree = git::root(place)?;
    let is_clients_own =
        client::env::client_config().is_ok_and(|config| work_tree.starts_with(real_path(&config)));
    let is_scratch = temporary().hold(work_tree, &roots.first().folder)
        && mirrored_folder(work_tree, roots).is_none();
    if is_clients_own || is_scratch {
        debug!("{} is no root: it is temporary, or the client's own", work_tree.display());
        return None;
    }
    Some(work_tree.to_owned())
}

/// The same folder in the work tree of the first root that shares its repository. A repository that
/// cannot be read shares nothing, which leaves the folder a root in its own right.
fn mirrored_folder(folder: &Path, roots: &Roots) -> Option<PathBuf> {
    let work_tree = git::root(folder)?;
    let repository = git::shared_dir(work_tree).ok()?;
    let mut work_trees = roots.iter().filter_map(|root| git::root(root.path()));
    let first = work_trees.find(|it| git::shared_dir(it).is_ok_and(|it| it == repository))?;
    let inside = folder.strip_prefix(work_tree).ok()?;
    (first != work_tree).then(|| first.join(inside).components().collect())
}

fn temporary() -> TemporaryFolders {
    TemporaryFolders::from_environment(client::env::temporary_folder())
}
