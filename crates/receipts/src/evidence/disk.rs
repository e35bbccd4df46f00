//! The rules ask the disk only through this module. In a replay the project's files are long gone,
//! and every question about one is answered with "unknown".

use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use bstr::{ByteSlice, ByteVec};
use notary_core::git::Repositories;
use notary_core::sys::{self, EntryKind};
use notary_core::workspace::{Project, ProjectPath, real_path, role, without_dots};

use super::code;
use crate::checks::MAX_OUTPUT_BYTES;
use crate::record::FileDigest;

/// A larger file is not read, and counts as changed if a command names it as its target.
const MAX_FILE_BYTES: u64 = 2 << 20;

pub(crate) struct ProjectDisk {
    pub project: Project,
    pub home: Option<PathBuf>,
    pub is_live: bool,
    repositories: Repositories,
}

impl ProjectDisk {
    pub fn live(project: &Project) -> Self {
        Self {
            project: project.clone(),
            home: std::env::home_dir(),
            is_live: true,
            repositories: Repositories::default(),
        }
    }

    pub fn past(folder: &Path) -> Self {
        // The transcript may be from another machine, so the home folder is told by its spelling.
        let folder = PathBuf::from(posix_spelling(folder));
        let is_home = |path: &&Path| {
            path.parent()
                .is_some_and(|parent| parent.ends_with("home") || parent.ends_with("Users"))
        };
        let home = folder.ancestors().find(is_home).map(Path::to_owned);
        Self {
            project: Project::unresolved(folder),
            home,
            is_live: false,
            repositories: Repositories::default(),
        }
    }

    /// A path of the client's, in the form that a command line is read in.
    pub fn spelled(&self, path: &Path) -> PathBuf {
        if self.is_live { path.to_owned() } else { posix_spelling(path).into() }
    }

    pub fn locate(&self, path: &Path) -> ProjectPath {
        if self.is_live {
            return self.project.locate(path);
        }
        self.project.relative(&without_dots(Path::new(&posix_spelling(path))))
    }

    /// Where git cannot say what it tracks, the file's name decides. It also does in folders such as
    /// `target`, where builds write too often for a hook to start git each time.
    pub fn is_code(&self, path: &ProjectPath) -> bool {
        let is_tracked = || self.repositories.tracks(&self.project.absolute(path)).unwrap_or(false);
        let is_a_tools = |folder| role::of_folder(&folder).is_some_and(|it| it.is_certain);
        code::is_code_given(path, || {
            self.is_live && !path.ancestors().any(is_a_tools) && is_tracked()
        })
    }

    /// Whether a check in this folder can be about the project's code.
    pub fn reaches_project(&self, folder: &Path) -> bool {
        let located = self.locate(folder);
        !located.is_outside() || self.project.root().starts_with(located.to_path())
    }

    /// A file as it is now, read as the edit tools read it. `None` if that cannot be known.
    pub fn digest(&self, path: &ProjectPath) -> Option<FileDigest> {
        let absolute = self.is_live.then(|| self.project.absolute(path))?;
        match sys::stat(&absolute) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                Some(FileDigest::of(path, None))
            }
            Ok(stat) if stat.kind == EntryKind::File && stat.size <= MAX_FILE_BYTES => {
                let bytes = read_end(&absolute, MAX_FILE_BYTES)?.replace("\r\n", "\n");
                Some(FileDigest::of(
                    path,
                    Some(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes)),
                ))
            }
            _ => None,
        }
    }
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
fn posix_spelling(path: &Path) -> String {
    let text = path.to_string_lossy();
    match text.split_once(':') {
        Some((drive, rest)) if drive.len() == 1 => {
            format!("/{}{}", drive.to_lowercase(), rest.replace('\\', "/"))
        }
        _ => text.into_owned(),
    }
}
