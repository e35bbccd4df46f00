//! Where the client keeps transcripts, and which files make up one conversation.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use super::Transcript;
use super::ends::Opening;
use crate::event::ids::TaskId;
use crate::sys::if_present;

const AGENT_PREFIX: &str = "agent-";
/// The client cuts a longer folder name here, and adds a hash that differs between its builds.
const MAX_NAME: usize = 200;

impl Transcript {
    /// The conversation whose main file this is.
    pub fn at(path: &Path) -> Self {
        let folder = path.parent().filter(|folder| *folder != Path::new(""));
        let beside = Listing::of(folder.unwrap_or(Path::new("."))).unwrap_or_default();
        Self::new(path.to_owned(), &beside.agents_by_session())
    }

    /// Every conversation in a folder and below it, in order of path.
    pub fn under(folder: &Path) -> io::Result<Vec<Self>> {
        let listing = Listing::of(folder)?;
        let mut found = listing.conversations();
        for folder in listing.folders.iter().filter(|folder| !folder.ends_with("subagents")) {
            // One locked folder is no reason to give up on the others.
            found.extend(Self::under(folder).unwrap_or_default());
        }
        found.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(found)
    }

    /// Every conversation of the user whose Claude Code configuration this is.
    pub fn of_user(config_dir: &Path) -> io::Result<Vec<Self>> {
        Ok(if_present(Self::under(&config_dir.join("projects")))?.unwrap_or_default())
    }

    /// The conversations that began in exactly this folder.
    pub fn begun_in(config_dir: &Path, folder: &Path) -> io::Result<Vec<Self>> {
        Self::begun(config_dir, folder, false)
    }

    /// The conversations that began in this folder or below it.
    pub fn begun_within(config_dir: &Path, folder: &Path) -> io::Result<Vec<Self>> {
        Self::begun(config_dir, folder, true)
    }

    fn begun(config_dir: &Path, folder: &Path, or_below: bool) -> io::Result<Vec<Self>> {
        let wanted = folder_name(folder);
        let mut found = Vec::new();
        for candidate in
            if_present(Listing::of(&config_dir.join("projects")))?.unwrap_or_default().folders
        {
            let name = candidate.file_name().unwrap_or_default().to_string_lossy();
            let is_exact = name == wanted;
            if !(is_exact || (name.starts_with(&wanted) && (or_below || name.len() > MAX_NAME))) {
                continue;
            }
            // Many paths share a name (`a.b` and `a-b`, or any two words in another script), so
            // the rows decide. Rows that name some other place were moved here on purpose.
            found.extend(Listing::of(&candidate)?.conversations().into_iter().filter(|found| {
                let opening = Opening::of(&found.path).ok().flatten();
                opening.is_some_and(|opening| match opening.folder {
                    Some(began) if began == folder || (or_below && began.starts_with(folder)) => {
                        true
                    }
                    Some(began) => is_exact && folder_name(&began) != wanted,
                    None => is_exact,
                })
            }));
        }
        Ok(found)
    }

    fn new(path: PathBuf, beside: &[(String, PathBuf)]) -> Self {
        let is_ours = |(session, _): &&(String, _)| path.file_stem() == Some(OsStr::new(session));
        let mut subagents: Vec<_> =
            beside.iter().filter(is_ours).map(|(_, file)| file.clone()).collect();
        subagents.retain(|file| file.file_name() != path.file_name());
        let mut folders = vec![path.with_extension("").join("subagents")];
        while let Some(folder) = folders.pop() {
            let listing = Listing::of(&folder).unwrap_or_default();
            subagents.extend(listing.agents);
            folders.extend(listing.folders);
        }
        Self { path, subagents }
    }
}

/// The folder, from `cwd` up, under which the client has filed a transcript.
pub(crate) fn filed_under<'a>(transcript: &Path, cwd: &'a Path) -> Option<&'a Path> {
    let name = transcript.parent()?.file_name()?.to_str()?;
    cwd.ancestors().find(|folder| folder_name(folder) == name.get(..MAX_NAME).unwrap_or(name))
}

/// The subagent that a file is named after.
pub(super) fn agent_of(path: &Path) -> TaskId {
    path.file_stem().unwrap_or_default().to_string_lossy().trim_start_matches(AGENT_PREFIX).into()
}

/// The client's name for a project: a dash for each UTF-16 unit that is not a letter or digit.
fn folder_name(project: &Path) -> String {
    let spell =
        |unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    project.to_string_lossy().encode_utf16().take(MAX_NAME).map(spell).collect()
}

#[derive(Default)]
struct Listing {
    mains: Vec<PathBuf>,
    agents: Vec<PathBuf>,
    /// Without links, which could loop.
    folders: Vec<PathBuf>,
}

impl Listing {
    fn of(folder: &Path) -> io::Result<Self> {
        let mut listing = Self::default();
        for entry in fs_err::read_dir(folder)? {
            let entry = entry?;
            let (path, kind) = (entry.path(), entry.file_type()?);
            let is_jsonl = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("jsonl"));
            if kind.is_dir() {
                listing.folders.push(path);
            } else if is_jsonl && (kind.is_file() || path.is_file()) {
                let is_agent = entry.file_name().to_string_lossy().starts_with(AGENT_PREFIX);
                if is_agent { &mut listing.agents } else { &mut listing.mains }.push(path);
            }
        }
        Ok(listing)
    }

    fn conversations(&self) -> Vec<Transcript> {
        let beside = self.agents_by_session();
        self.mains.iter().map(|path| Transcript::new(path.clone(), &beside)).collect()
    }

    fn agents_by_session(&self) -> Vec<(String, PathBuf)> {
        let session = |path: &PathBuf| Some((Opening::of(path).ok()??.session?, path.clone()));
        self.agents.iter().filter_map(session).collect()
    }
}
