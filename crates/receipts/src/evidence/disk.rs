//! The rules ask the disk only through this module. In a replay the project's files are long gone,
//! and every question about one is answered with "unknown".

use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use bstr::{ByteSlice, ByteVec};
use ignore::WalkBuilder;
use notary_core::client::layout;
use notary_core::git::{self, Repositories};
use notary_core::sys::{self, EntryKind};
use notary_core::workspace::{
    Language, Project, ProjectPath, Roots, TemporaryFolders, real_path, role, without_dots,
};

use super::code;
use crate::checks::MAX_OUTPUT_BYTES;
use crate::record::FileDigest;

/// A larger file is not read, and counts as changed if a command names it as its target.
const MAX_FILE_BYTES: u64 = 2 << 20;

pub(crate) struct ProjectDisk {
    pub project: Project,
    pub home: Option<PathBuf>,
    pub is_live: bool,
    /// `None` in a replay.
    roots: Option<Roots>,
    repositories: Repositories,
}

impl ProjectDisk {
    pub fn live(roots: &Roots) -> Self {
        Self {
            project: roots.first().folder.clone(),
            roots: Some(roots.clone()),
            home: std::env::home_dir(),
            is_live: true,
            repositories: Repositories::default(),
        }
    }

    pub fn past(folder: &Path) -> Self {
        // The transcript may be from another machine, so the home folder is told by its spelling.
        let folder = posix_spelling(folder);
        let is_home = |path: &&Path| {
            path.parent()
                .is_some_and(|parent| parent.ends_with("home") || parent.ends_with("Users"))
        };
        let home = folder.ancestors().find(is_home).map(Path::to_owned);
        Self {
            project: Project::unresolved(folder),
            roots: None,
            home,
            is_live: false,
            repositories: Repositories::default(),
        }
    }

    /// A path of the client's, in the form that a command line is read in.
    pub fn spelled(&self, path: &Path) -> PathBuf {
        if self.is_live { path.to_owned() } else { posix_spelling(path) }
    }

    pub fn locate(&self, path: &Path) -> ProjectPath {
        if self.is_live {
            return self.project.locate(path);
        }
        self.project.relative(&without_dots(&posix_spelling(path)))
    }

    /// The root that holds a path, if one does. The first root is the empty path.
    pub fn root_of(&self, path: &ProjectPath) -> Option<ProjectPath> {
        let Some(roots) = &self.roots else { return self.root_by_spelling(path) };
        let root = roots.around(&self.project.absolute(path))?;
        Some(self.project.relative(root.path()))
    }

    /// With no disk to ask, a root is one of the client's worktrees, or a folder beside one that
    /// holds the first root.
    fn root_by_spelling(&self, path: &ProjectPath) -> Option<ProjectPath> {
        if !path.is_outside() {
            let worktree = path.ancestors().chain([path.clone()]).find(|folder| {
                folder.ancestors().next().is_some_and(|parent| parent == layout::WORKTREES.into())
            });
            return Some(worktree.unwrap_or_default());
        }
        let (path, first) = (path.to_path(), self.project.root());
        let root =
            path.ancestors().find(|it| it.parent().is_some_and(|it| first.starts_with(it)))?;
        let is_temporary = TemporaryFolders::is_spelled_in;
        let is_hidden =
            root.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let is_root = !first.starts_with(root)
            && root.components().count() > 2
            && !is_hidden
            && (is_temporary(first) || !is_temporary(root));
        is_root.then(|| ProjectPath::from_path(root))
    }

    /// The root that a command in this folder works on. From above the first root, it is that one.
    pub fn root_of_folder(&self, folder: &Path) -> Option<ProjectPath> {
        let located = self.locate(folder);
        let absolute = self.project.absolute(&located);
        let Some(root) = self.root_of(&located) else {
            return self.project.root().starts_with(absolute).then(ProjectPath::default);
        };
        // A worktree inside a root holds other code, though it is no root until it is written to.
        let top = self.project.absolute(&root);
        let mut inner = absolute.ancestors().take_while(|it| *it != top).filter(|_| self.is_live);
        let worktree = inner.find(|folder| git::is_linked_worktree(folder));
        Some(worktree.map_or(root, |folder| self.project.relative(folder)))
    }

    /// Whether a path lies in a repository's work tree, and that is not the one around `folder`.
    pub fn is_in_other_work_tree(&self, path: &Path, folder: &Path) -> bool {
        let work_tree =
            |it| git::root(&self.project.absolute(&self.locate(it))).map(Path::to_owned);
        self.is_live && work_tree(path).is_some_and(|own| Some(own) != work_tree(folder))
    }

    /// Whether a folder lies above the first root, in the same work tree.
    pub fn holds_first_root(&self, folder: &Path) -> bool {
        let (first, folder) = (self.project.root(), self.project.absolute(&self.locate(folder)));
        self.is_live && first.starts_with(&folder) && git::root(first) == git::root(&folder)
    }

    /// Whether a root is gone whole, as a worktree is once it has served.
    pub fn is_removed(&self, root: &ProjectPath) -> bool {
        let is_added = self.is_live && *root != ProjectPath::default();
        is_added && matches!(self.project.absolute(root).try_exists(), Ok(false))
    }

    /// The root of a file, if a change to the file could change how a check goes there.
    pub fn root_of_code(&self, path: &ProjectPath) -> Option<ProjectPath> {
        let root = self.root_of(path).filter(|root| !self.is_removed(root))?;
        let text = path.to_text();
        let inside = text.strip_prefix(&root.to_text())?.trim_start_matches('/');
        // Where git cannot say what it tracks, the file's name decides.
        let is_tracked = || self.repositories.tracks(&self.project.absolute(path)).unwrap_or(false);
        // So it does in folders such as `target`, which are written too often to start git each time.
        let is_a_tools = |folder| role::of_folder(&folder).is_some_and(|it| it.is_certain);
        let asks_git = || self.is_live && !path.ancestors().any(is_a_tools);
        code::is_code(inside, || asks_git() && is_tracked()).then_some(root)
    }

    /// Where git cannot say, the file counts as one that it does not ignore.
    pub fn is_in_ignored_folder(&self, path: &ProjectPath) -> bool {
        let folder = path.ancestors().next().map(|folder| self.project.absolute(&folder));
        folder.is_some_and(|folder| self.repositories.ignores_folder(&folder).unwrap_or(false))
    }

    pub fn has_manifest(&self, folder: &ProjectPath) -> bool {
        let entries =
            fs_err::read_dir(self.project.absolute(folder)).into_iter().flatten().flatten();
        entries
            .into_iter()
            .any(|it| Language::of_manifest(&it.file_name().to_string_lossy()).is_some())
    }

    /// Walks a root's own files, without what is ignored, installed or built.
    pub fn walker(&self, root: &ProjectPath) -> WalkBuilder {
        let top = self.project.absolute(root);
        let mut walker = WalkBuilder::new(&top);
        walker.hidden(false).ignore(false).require_git(false).filter_entry(move |entry| {
            let Ok(inside) = entry.path().strip_prefix(&top) else { return true };
            let is_foreign = || {
                inside == Path::new(layout::PROJECT_FOLDER)
                    || git::is_linked_worktree(entry.path())
                    || role::of_folder(&ProjectPath::from_path(inside))
                        .is_some_and(|it| it.is_certain)
            };
            !(entry.file_type().is_some_and(|kind| kind.is_dir()) && is_foreign())
        });
        walker
    }

    /// A file as it is now, read as the edit tools read it. `None` if that cannot be known.
    pub fn digest(&self, path: &ProjectPath) -> Option<FileDigest> {
        self.digests(path).map(|[as_text, _]| as_text)
    }

    /// Whether a file has this content, as an edit tool or as Changes would see it.
    pub fn holds(&self, path: &ProjectPath, digest: FileDigest) -> bool {
        self.digests(path).is_some_and(|digests| digests.contains(&digest))
    }

    /// A file's text. `None` if it is missing, too large or unreadable.
    pub fn text(&self, path: &ProjectPath) -> Option<String> {
        self.digest(path)?;
        Some(read_end(&self.project.absolute(path), MAX_FILE_BYTES)?.into_string_lossy())
    }

    /// The version of a file that has this digest, if the disk or one of the commits holds it and it
    /// is text. An absent file's is empty.
    pub fn text_with(
        &self,
        path: &ProjectPath,
        digest: FileDigest,
        commits: &[&str],
    ) -> Option<String> {
        if digest == FileDigest::of(path, None) {
            return Some(String::new());
        }
        let absolute = self.project.absolute(path);
        // Where git fails, the receipt only goes without the file's lines.
        let committed =
            commits.iter().filter_map(|it| self.repositories.file_at(&absolute, it).ok()?);
        let on_disk =
            self.holds(path, digest).then(|| read_end(&absolute, MAX_FILE_BYTES)).flatten();
        let has_digest = |bytes: &Vec<u8>| digests_of(path, bytes).contains(&digest);
        let bytes = on_disk.into_iter().chain(committed).find(has_digest)?;
        String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'))
    }

    /// The digests of HEAD's version of a file. `None` if it has none, or git cannot say.
    pub fn committed_digests(&self, path: &ProjectPath) -> Option<[FileDigest; 2]> {
        let absolute = self.is_live.then(|| self.project.absolute(path))?;
        Some(digests_of(path, &self.repositories.file_at(&absolute, "HEAD").ok()??))
    }

    fn digests(&self, path: &ProjectPath) -> Option<[FileDigest; 2]> {
        let absolute = self.is_live.then(|| self.project.absolute(path))?;
        let Some(stat) = sys::if_present(sys::stat(&absolute)).ok()? else {
            return Some([FileDigest::of(path, None); 2]);
        };
        if stat.kind != EntryKind::File || stat.size > MAX_FILE_BYTES {
            return None;
        }
        Some(digests_of(path, &read_end(&absolute, MAX_FILE_BYTES)?))
    }
}

/// The digests of a file as an edit tool reads it, and of its exact bytes.
fn digests_of(path: &ProjectPath, bytes: &[u8]) -> [FileDigest; 2] {
    let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).replace("\r\n", "\n");
    let exact = FileDigest::of(path, Some(bytes));
    [if text == bytes { exact } else { FileDigest::of(path, Some(&text)) }, exact]
}

/// The end of the output that the client saved for a command.
pub(crate) fn saved_output(path: &Path) -> Option<String> {
    Some(read_end(&real_path(path), MAX_OUTPUT_BYTES as u64)?.into_string_lossy())
}

fn read_end(path: &Path, limit: u64) -> Option<Vec<u8>> {
    let mut file = sys::open_unfollowed(path).ok()?;
    let size = file.metadata().ok().filter(std::fs::Metadata::is_file)?.len();
    file.seek(SeekFrom::Start(size.saturating_sub(limit))).ok()?;
    let mut bytes = Vec::new();
    file.take(limit).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// `C:\a` as Git Bash spells it: `/c/a`.
fn posix_spelling(path: &Path) -> PathBuf {
    match path.as_os_str().as_encoded_bytes() {
        [drive, b':', rest @ ..] => format!(
            "/{}{}",
            char::from(*drive).to_ascii_lowercase(),
            rest.to_str_lossy().replace('\\', "/")
        )
        .into(),
        _ => path.to_owned(),
    }
}
