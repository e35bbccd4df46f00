//! What Changes asks of git, through nested repositories. Where git cannot answer, nothing is
//! tracked and nothing is ignored.

pub mod head;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use bstr::ByteSlice;
use git2::{ObjectType, Oid, Repository};
use notary_core::git;
use notary_core::sys::Stat;
use notary_core::workspace::{Project, ProjectPath};

/// The repositories in and around a project, each opened when first needed.
pub struct Repositories<'a> {
    project: &'a Project,
    opened: Mutex<HashMap<PathBuf, Option<Repository>>>,
    /// The folder last asked about, and its work tree. Questions come folder by folder.
    last: Mutex<Option<(PathBuf, Option<PathBuf>)>>,
}

impl<'a> Repositories<'a> {
    pub fn of(project: &'a Project) -> Self {
        Self { project, opened: Mutex::default(), last: Mutex::default() }
    }

    pub fn were_consulted(&self) -> bool {
        self.opened.lock().is_ok_and(|opened| !opened.is_empty())
    }

    pub fn ignores_folder(&self, folder: &ProjectPath) -> bool {
        // Asking about a file in it catches `dist/*` as well as `dist/`.
        self.ask(folder, |repository, path| {
            repository.is_path_ignored(path.join(b"any").to_path()).ok()
        }) == Some(true)
    }

    /// The folder's entries that are tracked, or lead to something that is. Sorted.
    pub fn tracked_names(&self, folder: &ProjectPath) -> Vec<Vec<u8>> {
        let names = self.ask(folder, |repository, path| {
            let (index, prefix) = (repository.index().ok()?, path.join(b""));
            let entries = (index.find_prefix(prefix.as_bytes().to_vec()).ok()?..)
                .map_while(|position| index.get(position));
            let name = |path: &[u8]| {
                Some(path.strip_prefix(&**prefix.as_bytes())?.split_str("/").next()?.to_vec())
            };
            Some(entries.map_while(|entry| name(&entry.path)).collect::<BTreeSet<_>>())
        });
        names.into_iter().flatten().collect()
    }

    /// The blob of a tracked file that looks unchanged.
    pub fn clean_blob(&self, file: &ProjectPath, stat: &Stat) -> Option<[u8; 20]> {
        self.ask(file, |repository, path| {
            let entry = repository.index().ok()?.get_path(&path.to_path(), 0)?;
            let is_unchanged = i64::from(entry.mtime.seconds()) == stat.modified / 1_000_000_000
                && u64::from(entry.file_size) == stat.size;
            is_unchanged.then(|| entry.id.as_bytes().try_into().ok())?
        })
    }

    /// A filter or a conversion of line ends gives a blob another size than its file's.
    pub fn blob_size(&self, file: &ProjectPath, id: [u8; 20]) -> Option<u64> {
        self.ask(file, |repository, _| {
            Some(repository.odb().ok()?.read_header(Oid::from_bytes(&id).ok()?).ok()?.0 as u64)
        })
    }

    pub fn blob(&self, file: &ProjectPath, id: [u8; 20]) -> Option<Vec<u8>> {
        self.ask(file, |repository, _| {
            Some(repository.find_blob(Oid::from_bytes(&id).ok()?).ok()?.content().to_vec())
        })
    }

    /// Whether git has these bytes, give or take its conversion of line ends.
    pub fn has_bytes(&self, file: &ProjectPath, bytes: &[u8]) -> bool {
        let found = self.ask(file, |repository, _| {
            let objects = repository.odb().ok()?;
            let has = |bytes: &[u8]| {
                Oid::hash_object(ObjectType::Blob, bytes).is_ok_and(|id| objects.exists(id))
            };
            Some(has(bytes) || has(&bytes.replace("\r\n", "\n")))
        });
        found == Some(true)
    }

    fn work_tree_of(&self, folder: &Path) -> Option<PathBuf> {
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|(known, _)| known != folder);
        last.get_or_insert_with(|| (folder.to_owned(), git::root(folder).map(Path::to_owned)))
            .1
            .clone()
    }

    /// Puts a question to the repository around a path, with the path as that one names it.
    fn ask<T>(
        &self,
        path: &ProjectPath,
        question: impl FnOnce(&Repository, ProjectPath) -> Option<T>,
    ) -> Option<T> {
        let absolute = self.project.absolute(path);
        let work_tree = &self.work_tree_of(absolute.parent()?)?;
        let mut opened = self.opened.lock().unwrap_or_else(PoisonError::into_inner);
        let repository =
            opened.entry(work_tree.to_owned()).or_insert_with(|| Repository::open(work_tree).ok());
        question(
            repository.as_ref()?,
            ProjectPath::from_path(absolute.strip_prefix(work_tree).ok()?),
        )
    }
}
