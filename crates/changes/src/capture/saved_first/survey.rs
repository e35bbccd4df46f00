//! A survey finds the files that a command threatens and that have no copy. It only reads stats.
//!
//! It leaves out what a tool makes again, temporary files, the store and the client's own folder.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use notary_core::client;
use notary_core::git::DOT_GIT;
use notary_core::sys::{self, EntryKind, Stat};
use notary_core::workspace::role::{self, FOLDER_MARKERS, Role};
use notary_core::workspace::{Location, ProjectPath, TemporaryFolders, real_path};
use serde::{Deserialize, Serialize};

use crate::capture::scan::{Keeping, View};
use crate::context::ProjectContext;
use crate::copies::disk;

const MAX_FILES: usize = 100_000;
const MAX_TIME: Duration = Duration::from_secs(3);
/// Their files are windows on the system, and reading one can block.
const SYSTEM_FOLDERS: [&str; 3] = ["/dev", "/proc", "/sys"];

/// What a command is about to do at a path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Threat<'a> {
    Removes,
    /// It removes a worktree in git's own way, after which the worktree's `.git` is of no use.
    DiscardsWorktree,
    /// It removes some of what is below a folder, and only the program knows which.
    MayRemove,
    /// The bytes come from this file or folder, if that is known.
    Overwrites(Option<&'a Path>),
    /// It adds to the file or makes it, and so destroys nothing.
    Extends,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct ThreatenedFile {
    pub path: ProjectPath,
    pub stat: Stat,
    /// Whether a scan sees it, though without a copy.
    pub is_covered: bool,
    pub is_borrowed: bool,
    /// Whether its bytes are sure to be destroyed if the command runs.
    pub is_doomed: bool,
}

pub struct Survey<'a> {
    context: &'a ProjectContext,
    view: &'a View,
    files: BTreeMap<ProjectPath, ThreatenedFile>,
    folders: BTreeMap<ProjectPath, u32>,
    unborn: Vec<ProjectPath>,
    /// How the files of each folder that was asked about are kept.
    keeping: HashMap<ProjectPath, HashMap<Vec<u8>, Keeping>>,
    deadline: Instant,
    /// The targets that were too large to go through, or of which a part could not be read.
    pub cut_short: Vec<ProjectPath>,
}

type Findings = (Vec<ThreatenedFile>, Vec<(ProjectPath, u32)>, Vec<ProjectPath>);

impl<'a> Survey<'a> {
    pub fn new(context: &'a ProjectContext, view: &'a View) -> Self {
        Self {
            context,
            view,
            files: BTreeMap::new(),
            folders: BTreeMap::new(),
            unborn: Vec::new(),
            keeping: HashMap::new(),
            deadline: Instant::now() + MAX_TIME,
            cut_short: Vec::new(),
        }
    }

    /// Returns whether what then happens at this path will be seen.
    pub fn add(&mut self, path: &Path, threat: Threat<'_>) -> bool {
        let project = &self.context.project;
        let entry = project.locate_entry(path);
        let is_seen = self.add_entry(&entry, threat);
        // Most programs write through a link, and some replace it.
        let is_write = matches!(threat, Threat::Overwrites(_) | Threat::Extends);
        match project.locate(path) {
            linked if is_write && linked != entry => self.add_entry(&linked, threat),
            _ => is_seen,
        }
    }

    pub fn is_spent(&self) -> bool {
        self.files.len() >= MAX_FILES || Instant::now() > self.deadline
    }

    pub(super) fn into_parts(mut self) -> Findings {
        // A new path below another is listed with that one.
        self.unborn.sort_by(|a, b| a.components().cmp(b.components()));
        self.unborn.dedup_by(|later, earlier| later.is_within(earlier));
        (self.files.into_values().collect(), self.folders.into_iter().collect(), self.unborn)
    }

    fn add_entry(&mut self, top: &ProjectPath, threat: Threat<'_>) -> bool {
        if !self.view.covers(top) && self.is_passed_over(top) {
            return false;
        }
        // Each path has its source, if it is overwritten by one.
        let source = if let Threat::Overwrites(source) = threat { source } else { None };
        let mut pending = vec![(top.clone(), source.map(Path::to_owned))];
        let mut is_whole = true;
        while let Some((path, source)) = pending.pop() {
            if self.is_spent() {
                is_whole = false;
                break;
            }
            match self.visit(path, source.as_deref(), threat) {
                Ok(below) => pending.extend(below),
                Err(_) => is_whole = false,
            }
        }
        self.cut_short.extend((!is_whole).then(|| top.clone()));
        let is_folder = self.context.project.absolute(top).is_dir();
        is_whole && !(is_folder && !self.view.covers_inside(top) && is_remade(top, self.context))
    }

    /// Returns the paths below this one that are threatened too.
    fn visit(
        &mut self,
        path: ProjectPath,
        source: Option<&Path>,
        threat: Threat<'_>,
    ) -> io::Result<Vec<(ProjectPath, Option<PathBuf>)>> {
        let is_write = matches!(threat, Threat::Overwrites(_) | Threat::Extends);
        let absolute = self.context.project.absolute(&path);
        let stat = match sys::stat(&absolute) {
            Ok(stat) => stat,
            Err(error) if disk::is_gone(&error) => {
                if is_write && !self.view.covers(&path) {
                    self.unborn.push(path);
                }
                return Ok(Vec::new());
            }
            Err(error) => return Err(error),
        };
        if path.name() == DOT_GIT.as_bytes() && threat != Threat::Removes {
            return Ok(Vec::new());
        }
        if stat.kind != EntryKind::Folder {
            self.add_file(path, stat, threat);
            return Ok(Vec::new());
        }
        let is_covered = self.view.covers_inside(&path);
        if !is_covered && (is_remade(&path, self.context) || is_own_folder(&absolute)) {
            return Ok(Vec::new());
        }
        if is_write {
            // A folder that is copied onto another overwrites only its namesakes.
            let Some(source) = source.filter(|it| it.is_dir()) else { return Ok(Vec::new()) };
            let namesake =
                |from: PathBuf| Some((path.join(from.file_name()?.as_encoded_bytes()), Some(from)));
            return Ok(sys::entries_of(source)?.into_iter().filter_map(namesake).collect());
        }
        let below = entries(&path, self.context)?;
        if !is_covered {
            self.folders.insert(path, stat.mode);
        }
        Ok(below.into_iter().map(|path| (path, None)).collect())
    }

    fn add_file(&mut self, path: ProjectPath, stat: Stat, threat: Threat<'_>) {
        let keeping = self.keeping_of(&path);
        let has_copy = match keeping {
            Some(Keeping::Saved) => true,
            Some(Keeping::Postponed(hash)) => self.context.copies.has(hash),
            Some(Keeping::Borrowed | Keeping::Not) | None => false,
        };
        // A log that grows would be saved whole at each line.
        let only_grows = threat == Threat::Extends
            && (keeping.is_some() || stat.size > self.context.settings.max_file_bytes);
        if has_copy || only_grows || stat.kind == EntryKind::Special {
            return;
        }
        let is_doomed = !matches!(threat, Threat::MayRemove | Threat::Extends) && stat.size > 0;
        let file = ThreatenedFile {
            path: path.clone(),
            stat,
            is_covered: keeping.is_some(),
            is_borrowed: keeping == Some(Keeping::Borrowed),
            is_doomed,
        };
        self.files.entry(path).or_insert(file).is_doomed |= is_doomed;
    }

    /// `None` if no scan has the file.
    fn keeping_of(&mut self, file: &ProjectPath) -> Option<Keeping> {
        let folder = file.ancestors().next().unwrap_or_default();
        let names = self.keeping.entry(folder).or_insert_with_key(|folder| {
            let around = self.view.around(folder);
            around.map(|(manifest, inside)| manifest.keeping_in(&inside)).unwrap_or_default()
        });
        names.get(file.name()).copied()
    }

    /// Whether a path that no scan covers lies where nothing is saved either.
    fn is_passed_over(&self, path: &ProjectPath) -> bool {
        let project = &self.context.project;
        let absolute = project.absolute(path);
        let is_uncovered_by_name = |folder: &ProjectPath| {
            let holds_project = project.root().starts_with(project.absolute(folder));
            !holds_project && !self.view.covers_inside(folder) && is_remade(folder, self.context)
        };
        is_scratch(path, self.context)
            || is_own_folder(&absolute)
            || path
                .ancestors()
                .any(|folder| folder.name() == DOT_GIT.as_bytes() || is_uncovered_by_name(&folder))
    }
}

/// Whether a path is a temporary file or a device, whose fate is nobody's concern.
pub fn is_scratch(path: &ProjectPath, context: &ProjectContext) -> bool {
    let Location::Elsewhere(path) = context.roots.locate(path) else { return false };
    let temporary = TemporaryFolders::from_environment(client::env::temporary_folder());
    temporary.hold(&path, &context.project)
        || path
            .ancestors()
            .any(|folder| temporary.includes(folder) && !context.project.root().starts_with(folder))
        || SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

/// Whether a package manager, a compiler or a cache makes a folder again. It is asked only of one
/// that no scan covers, so a `vendor` in a root is one that git ignores.
pub fn is_remade(folder: &ProjectPath, context: &ProjectContext) -> bool {
    if is_in_git_folder(folder) {
        return false;
    }
    let is_in_root = matches!(context.roots.locate(folder), Location::In(..));
    let by_name = role::of_folder(folder).is_some_and(|it| match it.role {
        Role::Dependencies | Role::Cache => it.is_certain || is_in_root,
        // Outside a project, `target` is an ordinary word. Cargo's own has a marker.
        Role::BuildOutput => it.is_certain && (is_in_root || folder.name() != b"target"),
        _ => false,
    });
    let absolute = context.project.absolute(folder);
    by_name || FOLDER_MARKERS.iter().any(|marker| absolute.join(marker).exists())
}

pub(super) fn is_in_git_folder(path: &ProjectPath) -> bool {
    path.components().any(|name| name == DOT_GIT.as_bytes())
}

pub(super) fn entries(
    folder: &ProjectPath,
    context: &ProjectContext,
) -> io::Result<Vec<ProjectPath>> {
    let entries = sys::entries_of(&context.project.absolute(folder))?;
    Ok(entries.iter().map(|entry| context.project.relative(entry)).collect())
}

/// Whether a path lies in the store, or in the client's folder, which holds its credentials.
fn is_own_folder(path: &Path) -> bool {
    let own = [client::env::client_config(), notary_core::store::home()];
    own.into_iter().flatten().any(|folder| path.starts_with(real_path(&folder)))
}
