//! What a command does to files, as far as its words tell.
//!
//! An [`Effect`] has a kind, such as "formats" or "moves", and the [`Target`]s that the command
//! names. These are facts about programs. What to save, blame or forbid is each mod's own policy.

use std::path::PathBuf;

use super::{Archive, FindFilter, Word};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effect {
    pub kind: EffectKind,
    /// What the command's redirects and arguments name for it to change.
    pub targets: Vec<Target>,
    /// Whether it also changes paths that are only known when it runs, as `rm $OLD` does.
    pub has_computed_targets: bool,
    /// The folder that it works in, after options such as `git -C`. `None` if that is not known.
    pub dir: Option<PathBuf>,
    /// The arguments of an unknown program or script, any of which may be a path that it writes.
    pub unexplained: Vec<Word>,
    /// What it unpacks into the folder that is its target, if that can be listed.
    pub archive: Option<Archive>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum EffectKind {
    /// Surely writes nothing and starts no other program: `ls`, `git log`.
    Reads,
    /// Is not meant to change the work tree, though that is not certain: `git add`, `gh`, a dry run.
    LeavesFiles,
    /// Tests, lints or checks types. It may leave caches and reports, but edits no source.
    Checks,
    /// Compiles, and so writes what it can make again.
    Builds,
    /// Rewrites existing source, as a formatter or a linter's `--fix` does.
    Formats,
    /// Installs or removes packages.
    Installs,
    Writes,
    Removes,
    Moves,
    Copies,
    /// Applies a patch to the work tree.
    Patches,
    /// Makes an archive or a compressed file.
    Packs,
    Unpacks,
    /// Makes other files appear at a folder, or takes them away again.
    Mounts,
    /// Throws away work that no commit may hold: `git reset --hard`, `git clean`, `git stash drop`.
    DiscardsGitWork,
    /// Brings the work tree to another commit: `git switch`, `git pull`, `git rebase`.
    MovesHead,
    Stashes,
    Unstashes,
    Commits,
    /// May write anything.
    #[default]
    Unknown,
}

/// A path that a command changes. A [`super::TargetExpander`] turns it into the files that it stands for.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    /// A file or a folder, joined to the command's folder. It may hold `..`.
    pub path: PathBuf,
    /// Whether `path` is a pattern. If it is, so is the `source` of a copy or a move.
    pub is_glob: bool,
    /// Whether a link at the end of `path` stands for what it points to, as in `rm -r data/`.
    pub follows_link: bool,
    pub access: Access,
    pub extent: Extent,
    /// Where the bytes come from, for a move, a copy, an archive, a compressor or a mount.
    pub source: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Gets new contents.
    Write,
    /// Is created if it is missing, or gets a new mode or time: `touch`, `chmod`.
    Touch,
    MakeFolder,
    Remove,
}

/// Which of the files at or below a target's path are meant.
#[derive(Clone, Debug, PartialEq)]
pub enum Extent {
    Whole,
    /// The path, or the source's name inside it if the path is a folder: `cp a.js lib`.
    WholeOrInside,
    /// Some that only the program knows, as for a formatter or an archive.
    Part,
    Found(FindFilter),
    /// As `WholeOrInside`, for each source that this target finds: `find . -exec cp {} lib ;`.
    Gathered(Box<Target>),
    /// The tracked files with uncommitted changes.
    Uncommitted,
    /// The same, in all of the repository that the path lies in.
    UncommittedInRepository,
    /// What `git clean` removes. Without `folders`, it spares folders that hold nothing tracked.
    Untracked {
        unignored: bool,
        ignored: bool,
        folders: bool,
    },
    /// Those that a patch file names, without the first `strip` folders of each name.
    Patched {
        patch: PathBuf,
        strip: usize,
    },
}

impl EffectKind {
    /// Whether a change to existing source, beyond the command's targets, is someone else's.
    pub fn spares_source(self) -> bool {
        matches!(self, Self::Reads | Self::LeavesFiles | Self::Checks)
    }
}

impl Target {
    /// For the files that `find` picks, whether it is sure to pick all that they expand to.
    pub fn is_exactly_found(&self) -> Option<bool> {
        match &self.extent {
            Extent::Found(filter) => Some(filter.expression.is_exact()),
            Extent::Gathered(sources) => sources.is_exactly_found(),
            _ => None,
        }
    }

    /// Whether the command means this very path, rather than some of the files below it.
    pub fn is_plain(&self) -> bool {
        matches!(self.extent, Extent::Whole | Extent::WholeOrInside)
    }
}

/// Whether writing to this name stores nothing.
pub(super) fn is_stream(name: &str) -> bool {
    ["/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty"].contains(&name)
        || name.starts_with("/dev/fd/")
}
