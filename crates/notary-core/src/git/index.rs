//! What git tracks and ignores. Outside a repository, that is nothing.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::process::Command;
use std::thread;

use bstr::ByteSlice;
use serde::{Deserialize, Serialize};

use super::program::{self, Dialogue, git};
use super::{ObjectId, Repositories, Repository, ask_once, names, root, shared_dir, stamp};
use crate::error::{Error, Result};
use crate::sys::Stat;
use crate::workspace::ProjectPath;

/// Fewer blobs than this are not worth another git process.
const LEAST_SHARE: usize = 1000;

/// Stays equal for as long as the same files are tracked. Taking one starts no process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct IndexStamp(Option<Stat>);

impl IndexStamp {
    pub fn now(folder: &Path) -> Result<Self> {
        root(folder).map_or(Ok(None), |work_tree| stamp(work_tree, "index")).map(Self)
    }
}

/// A file as it was when git last read it.
pub(super) struct Entry {
    blob: ObjectId,
    seconds: i64,
    /// Zero where git or the file system does not keep them.
    nanoseconds: i64,
    size: u64,
}

impl Repositories {
    /// Whether this is a tracked file, or a folder that holds one.
    pub fn tracks(&self, path: &Path) -> Result<bool> {
        if let Some((repository, name)) = self.of(path)
            && repository.tracked()?.binary_search(&name).is_ok()
        {
            return Ok(true);
        }
        Ok(!self.tracked_names(path)?.is_empty())
    }

    /// The names in a folder that are tracked, or lead to something that is.
    pub fn tracked_names(&self, folder: &Path) -> Result<BTreeSet<Vec<u8>>> {
        let Some((repository, folder)) = self.of_entries(folder) else {
            return Ok(BTreeSet::new());
        };
        let (tracked, prefix) = (repository.tracked()?, folder.join(b""));
        let below = tracked[tracked.partition_point(|path| *path < prefix)..]
            .iter()
            .map_while(|path| path.as_bytes().strip_prefix(&**prefix.as_bytes()));
        Ok(below.filter_map(|rest| rest.split_str("/").next()).map(<[u8]>::to_vec).collect())
    }

    /// Whether git would ignore a new file in this folder, as it does for `dist/` and for `dist/*`.
    pub fn ignores_folder(&self, folder: &Path) -> Result<bool> {
        let Some((repository, name)) = self.of(folder) else { return Ok(false) };
        let words = "check-ignore --no-index --stdin -z --verbose --non-matching";
        let start = || Dialogue::start(&mut git(&repository.work_tree, words));
        // With `./` before it, a name that starts with a colon is still a name.
        let request = [b"./", &**name.as_bytes(), b"/any\0"].concat();
        ask_once(&repository.check_ignore, start)?.ask(&request, |reply| {
            let mut field = || program::read_field(reply, 0);
            let [_source, _line, pattern, _path] = [field()?, field()?, field()?, field()?];
            Ok(!pattern.is_empty() && !pattern.starts_with(b"!"))
        })
    }

    /// The blob that holds this file's very bytes, going by its time and size as git does.
    pub fn unchanged_blob(&self, file: &Path, stat: &Stat) -> Result<Option<ObjectId>> {
        const SECOND: i64 = 1_000_000_000;
        let Some((repository, name)) = self.of(file) else { return Ok(None) };
        let entries = ask_once(&repository.staged, || repository.verbatim_entries())?;
        let Some(entry) = entries.get(&name) else { return Ok(None) };
        let is_unchanged = entry.size == stat.size
            && entry.seconds == stat.modified / SECOND
            && [0, stat.modified % SECOND].contains(&entry.nanoseconds);
        Ok(is_unchanged.then_some(entry.blob))
    }
}

impl Repository {
    /// Sorted, as the index is.
    fn tracked(&self) -> Result<&Vec<ProjectPath>> {
        ask_once(&self.tracked, || {
            let listing = read_index(&self.work_tree, &mut git(&self.work_tree, "ls-files -z"))?;
            Ok(program::records(&listing).map(ProjectPath::new).collect())
        })
    }

    /// The entries whose blob is at hand, and is not the work of a filter or a conversion.
    fn verbatim_entries(&self) -> Result<HashMap<ProjectPath, Entry>> {
        let mut list = git(&self.work_tree, "ls-files -z --stage --debug -- :(attr:!filter)");
        let listing = read_index(&self.work_tree, &mut list)?;
        let (mut rest, mut entries) = (listing.as_slice(), Vec::new());
        while !rest.is_empty() {
            let entry = take_entry(&mut rest);
            entries.push(entry.ok_or_else(|| Error::new("git lists its index in a new way"))?);
        }
        // Git opens the blobs one after the other, which can take as long as the rest of a scan.
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let share = entries.len().div_ceil(cores).max(LEAST_SHARE);
        let sizes = thread::scope(|scope| {
            let work_tree = &self.work_tree;
            let ask = |share| scope.spawn(move || blob_sizes(work_tree, share));
            let askers: Vec<_> = entries.chunks(share).map(ask).collect();
            let answers = askers.into_iter().map(|it| it.join().expect("asking does not panic"));
            answers.collect::<Result<Vec<_>>>()
        })?;
        let mut sizes = sizes.iter().flat_map(|answer| answer.lines());
        entries.retain(|(_, entry)| sizes.next() == Some(entry.size.to_string().as_bytes()));
        Ok(entries.into_iter().collect())
    }
}

/// One line for each entry, which is its blob's size if git has the blob.
fn blob_sizes(work_tree: &Path, entries: &[(ProjectPath, Entry)]) -> Result<Vec<u8>> {
    let ids: String = entries.iter().map(|(_, entry)| entry.blob.to_string() + "\n").collect();
    program::output(&mut git(work_tree, "cat-file --buffer --batch-check=%(objectsize)"), &ids)
}

/// The output of a command that reads all of the index. To unfold a sparse one, git writes tree
/// objects, so it is given a folder for them that is thrown away.
pub(super) fn read_index(work_tree: &Path, command: &mut Command) -> Result<Vec<u8>> {
    let objects = tempfile::tempdir()?;
    // The variable is a list, in which only a quoted path may hold the separator.
    let real_objects = ProjectPath::from_path(&shared_dir(work_tree)?.join("objects"));
    command.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", names::quoted("", &real_objects));
    program::output(command.env("GIT_OBJECT_DIRECTORY", objects.path()), "")
}

/// Takes `<mode> <id> <stage>\t<path>\0` off a listing, and the five lines of `key: value` after it.
fn take_entry(listing: &mut &[u8]) -> Option<(ProjectPath, Entry)> {
    let (heading, rest) = listing.split_once_str("\0")?;
    let (staged, path) = heading.split_once_str("\t")?;
    let details;
    (details, *listing) = rest.split_at(rest.find_iter("\n").nth(4)? + 1);
    let details = details.to_str().ok()?;
    let value = |key| details.split_once(key)?.1.split_whitespace().next();
    let (seconds, nanoseconds) = value("mtime:")?.split_once(':')?;
    let entry = Entry {
        blob: ObjectId::parse(staged.split_str(" ").nth(1)?).ok()?,
        seconds: seconds.parse().ok()?,
        nanoseconds: nanoseconds.parse().ok()?,
        size: value("size:")?.parse().ok()?,
    };
    Some((ProjectPath::new(path), entry))
}
