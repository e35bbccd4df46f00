//! A review is the list of files that the pane shows, in the order in which to read them.
//!
//! Making the list compares no file, so its cost stays near that of reading the log.

use std::collections::{HashMap, HashSet};

use notary_core::event::ids::CallId;
use notary_core::git::DOT_GIT;
use notary_core::git::Repositories;
use notary_core::store::shared::{receipts, scope_cop};
use notary_core::store::{Bookmark, Log};
use notary_core::workspace::role::{self, Role};
use notary_core::workspace::{Location, ProjectPath};

use super::state::{Cursor, Place};
use crate::context::ProjectContext;
use crate::diff::Comparison;
use crate::record::ChangeKind;
use crate::session::Session;
use crate::timeline::{FileChange, Span, Timeline};
use crate::ui::present::Standing;
use crate::undo::Selection;

/// In a longer list, the files are not all compared for a total.
pub const SHORT_LIST: usize = 200;

pub struct Review<'a> {
    pub timeline: &'a Timeline,
    pub context: &'a ProjectContext,
    /// All that the list is about.
    pub selection: Selection,
    pub entries: Vec<ReviewEntry<'a>>,
    /// How many files git rewrote. They are not listed.
    pub by_git: usize,
}

pub struct ReviewEntry<'a> {
    /// The file's path, or that of a whole `.git` folder, which is one entry.
    pub path: ProjectPath,
    /// For a folder, its first file.
    pub file: FileChange<'a>,
    pub standing: Standing,
    pub concerns: Vec<Concern>,
    role: Role,
}

/// Why a file needs a look before the others, the weightiest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Concern {
    Deleted,
    WeakenedTest,
    OutsideScope,
    Uncertain,
}

/// Reads as much of the log as this place's list needs.
pub fn read(log: &Log, place: &Place, context: &ProjectContext) -> Timeline {
    let numbered = if let Some(Span::Step(turn, _)) = place.span { Some(turn) } else { None };
    Timeline::outline(log, numbered).against_disk(context)
}

impl<'a> Review<'a> {
    pub fn new(timeline: &'a Timeline, place: &mut Place, session: &'a Session) -> Self {
        let context = &session.context;
        let since = *place.sitting_since.get_or_insert(timeline.decision_count);
        let mut selection = Selection::of(place.span.unwrap_or(Span::ALL), Vec::new());
        selection.open_since = place.span.is_none().then_some(since);

        let mut files = timeline.files_in(selection.span, selection.open_since, &context.copies);
        let by_git = files.iter().filter(|file| file.is_by_git()).count();
        files.retain(|file| !file.is_by_git() && file.renamed_to.is_none());
        let flagged = if files.is_empty() { HashMap::new() } else { flagged_by_siblings(session) };
        let repositories = Repositories::default();

        let (mut entries, mut listed_folders) = (Vec::new(), HashSet::new());
        for file in files {
            let git_folder =
                file.path.ancestors().filter(|it| it.name() == DOT_GIT.as_bytes()).last();
            if git_folder.as_ref().is_some_and(|folder| !listed_folders.insert(folder.clone())) {
                continue;
            }
            let role = if git_folder.is_some() {
                Role::Source
            } else {
                context.role_of(file.path, &repositories)
            };
            entries.push(ReviewEntry {
                path: git_folder.unwrap_or_else(|| file.path.clone()),
                standing: Standing::of(&file),
                concerns: concerns(&file, &flagged),
                role,
                file,
            });
        }
        entries.sort_by_key(|entry| rank(entry.role, entry.concerns.first().copied()));
        Self { timeline, context, selection, entries, by_git }
    }

    /// The index of the cursor's entry. A cursor whose file is not listed moves to the first open one.
    pub fn settle(&self, cursor: &mut Cursor) -> Option<usize> {
        let named = self.entries.iter().position(|it| Some(&it.path) == cursor.file.as_ref());
        if named.is_some() {
            return named;
        }
        let index = self.next_open(0).unwrap_or_default();
        *cursor = Cursor::on(&self.entries.get(index)?.path);
        Some(index)
    }

    /// The first open entry from this one on, or else before it.
    pub fn next_open(&self, from: usize) -> Option<usize> {
        let mut around = (from..self.entries.len()).chain(0..from);
        around.find(|&index| self.entries[index].standing == Standing::Open)
    }

    pub fn reviewed(&self) -> usize {
        self.entries.iter().filter(|entry| entry.standing != Standing::Open).count()
    }

    /// `None` for a folder, which has no lines to show.
    pub fn compare(&self, entry: &ReviewEntry<'_>) -> Option<Comparison> {
        (entry.path == *entry.file.path).then(|| entry.file.compare(&self.context.copies))
    }

    pub fn select(&self, entry: &ReviewEntry<'_>, hunk: Option<usize>) -> Selection {
        let (paths, hunk) = (vec![entry.path.clone()], hunk.map(|index| index + 1));
        Selection { paths, hunk, ..self.selection.clone() }
    }

    /// A path in another root than the first is named from there, after that root's name.
    pub fn name_of(&self, path: &ProjectPath) -> (Option<String>, String) {
        match self.context.roots.locate(path) {
            Location::In(root, inside) if root != self.context.roots.first() => {
                let name = root.path().file_name().unwrap_or_default().to_string_lossy();
                (Some(name.into_owned()), inside.to_string())
            }
            _ => (None, path.to_string()),
        }
    }
}

impl ReviewEntry<'_> {
    /// Why its diff shows only when asked for.
    pub fn fold(&self) -> Option<&'static str> {
        match self.role {
            _ if role::is_secret(&self.path) => Some("It may hold secrets."),
            Role::Lockfile => Some("It is a lockfile."),
            role if role.is_generated() => Some("It looks generated."),
            _ => None,
        }
    }
}

impl Concern {
    /// A deletion has its letter instead.
    pub fn label(self) -> Option<&'static str> {
        match self {
            Self::Deleted => None,
            Self::WeakenedTest => Some("weakened test"),
            Self::OutsideScope => Some("outside scope"),
            Self::Uncertain => Some("uncertain"),
        }
    }
}

/// Lower comes first. What a tool wrote is often uncertain, and needs no look for that alone.
fn rank(role: Role, concern: Option<Concern>) -> (u8, Option<Concern>) {
    match (role, concern) {
        (_, None | Some(Concern::Uncertain)) if role.is_generated() => (4, None),
        (_, Some(concern)) => (0, Some(concern)),
        (Role::Test, None) => (2, None),
        (Role::Prose, None) => (3, None),
        (_, None) => (1, None),
    }
}

type Flagged = HashMap<ProjectPath, Vec<(CallId, Concern)>>;

fn concerns(file: &FileChange<'_>, flagged: &Flagged) -> Vec<Concern> {
    let mut concerns = Vec::new();
    for (call, concern) in flagged.get(file.path).into_iter().flatten() {
        if file.pieces.iter().any(|piece| piece.step.record.call == *call) {
            concerns.push(*concern);
        }
    }
    concerns.extend((file.kind() == ChangeKind::Deleted).then_some(Concern::Deleted));
    concerns.extend(file.is_uncertain().then_some(Concern::Uncertain));
    concerns.sort();
    concerns.dedup();
    concerns
}

/// What Scope Cop and Receipts have found, if they are installed.
fn flagged_by_siblings(session: &Session) -> Flagged {
    let mut flagged = Flagged::new();
    let mut flag = |path, call, concern| flagged.entry(path).or_default().push((call, concern));
    let start = Bookmark::default();
    for entry in start.news(&session.id).into_iter().flat_map(|news| news.entries) {
        let scope_cop::Public::Reached { step, files } = entry.record;
        for file in files.into_iter().filter(scope_cop::OutsideFile::was_flagged) {
            flag(file.path, step.call.clone(), Concern::OutsideScope);
        }
    }
    for entry in start.news(&session.id).into_iter().flat_map(|news| news.entries) {
        let receipts::Finding::WeakenedTest(test) = entry.record;
        flag(test.path, test.call, Concern::WeakenedTest);
    }
    flagged
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_needs_a_look_comes_first_and_what_a_tool_wrote_last() {
        let in_order = [
            (Role::Lockfile, Some(Concern::Deleted)),
            (Role::Test, Some(Concern::WeakenedTest)),
            (Role::Prose, Some(Concern::OutsideScope)),
            (Role::Source, Some(Concern::Uncertain)),
            (Role::Source, None),
            (Role::Test, None),
            (Role::Prose, None),
            (Role::Lockfile, Some(Concern::Uncertain)),
        ];
        let ranks = in_order.map(|(role, concern)| rank(role, concern));
        assert!(ranks.is_sorted_by(|a, b| a < b), "{ranks:?}");
    }
}
