//! Works out where each path outside the scope now stands, as a pure fold over the whole log.
//!
//! Only the pane, the band and `status` need this. Hooks use the smaller `ScopeState`.

use std::collections::BTreeMap;

use notary_core::event::turns::{Mark, TurnNumber};
use notary_core::store::Gap;
use notary_core::store::shared::changes::{Change, FileState};
use notary_core::store::{self, Common, Entry};
use notary_core::workspace::ProjectPath;

use crate::guard::fingerprints;
use crate::record::{
    Approver, FileStanding, Fingerprint, FlagCause, OutsideFile, OutsideStep, Record, SeenChange,
    Step,
};
use crate::scope::default_scope;
use crate::scope::rules::ScopeRules;

#[derive(Clone, Debug)]
pub struct Finding {
    pub path: ProjectPath,
    pub turn: TurnNumber,
    pub step: Step,
    pub standing: FileStanding,
    /// If HEAD moved: how many files outside the scope git rewrote.
    pub rewritten_by_git: Option<usize>,
    /// Whether it came about since the last prompt.
    pub is_news: bool,
    pub history: Option<FileHistory>,
    /// How the file was before it left the scope, if that is known.
    pub original: Option<Fingerprint>,
    pub cause: FlagCause,
    /// The folder that was removed whole with it.
    pub folder: Option<ProjectPath>,
}

/// What Changes saw of a file since it left the scope.
#[derive(Clone, Copy, Debug)]
pub struct FileHistory {
    /// As Changes counts turns, which is how its commands take them.
    pub first_turn: TurnNumber,
    pub last_turn: TurnNumber,
    original: FileState,
    present: FileState,
    is_undone: bool,
}

pub struct Findings {
    /// Newest turn first. A file that is back as it was, or is now inside, is not among them.
    pub paths: Vec<Finding>,
    /// What a hook missed, by turn.
    pub gaps: Vec<(TurnNumber, Gap)>,
}

impl Findings {
    pub fn fold(entries: impl Iterator<Item = Entry<Record>>, rules: &ScopeRules) -> Self {
        let mut fold = Fold::default();
        entries.for_each(|entry| fold.apply(entry, rules));

        let prompts = fold.prompts;
        let current = fold.by_path.into_values().filter(|(finding, _)| {
            let is_now_inside = !rules.scope.is_empty()
                && finding.cause != FlagCause::MainCheckout
                && !rules.is_outside(&finding.path);
            !finding.is_undone() && (!is_now_inside || finding.rewritten_by_git.is_some())
        });
        let mut paths: Vec<_> = current
            .map(|(finding, prompt)| Finding { is_news: prompt == prompts, ..finding })
            .collect();
        paths.sort_by_key(|finding| std::cmp::Reverse(finding.turn));
        Self { paths, gaps: fold.gaps }
    }
}

impl Finding {
    fn is_undone(&self) -> bool {
        self.history.is_some_and(|history| history.is_undone)
    }

    /// An attempt or a doubt does not take the place of a change that is still on the disk.
    fn outweighs(&self, later: FileStanding) -> bool {
        self.standing == FileStanding::Flagged
            && !self.is_undone()
            && matches!(later, FileStanding::Blocked | FileStanding::Uncertain)
    }
}

#[derive(Default)]
struct Fold {
    /// Each with the count of prompts when it came about.
    by_path: BTreeMap<ProjectPath, (Finding, usize)>,
    prompts: usize,
    gaps: Vec<(TurnNumber, Gap)>,
}

impl Fold {
    fn apply(&mut self, entry: Entry<Record>, rules: &ScopeRules) {
        use store::Record::{Common as Shared, Own};
        match entry.record {
            Shared(Common::Turn(Mark::Began { .. })) => self.prompts += 1,
            Shared(Common::Gap(gap)) => self.gaps.push((entry.turn, gap)),
            Own(Record::Cleared) => *self = Self::default(),
            Own(Record::Accepted) => {
                let file = rules.checkouts.home.root().join(default_scope::PATH);
                if let Some((finding, _)) =
                    self.by_path.get_mut(&rules.checkouts.project.relative(&file))
                {
                    finding.standing = FileStanding::Approved;
                }
            }
            Own(Record::Reached(outside)) => {
                outside.files.iter().for_each(|file| self.note_file(entry.turn, &outside, file));
            }
            Own(Record::Rewritten(changes)) => {
                for change in &changes {
                    self.rewrite(change);
                }
            }
            Own(Record::Approved { patterns, by }) if by != Approver::Unknown => {
                for (finding, _) in self.by_path.values_mut() {
                    let applies = match finding.standing {
                        FileStanding::Approved => false,
                        FileStanding::Blocked => true,
                        FileStanding::Flagged | FileStanding::Uncertain => {
                            by != Approver::Instruction
                        }
                    };
                    if applies && rules.is_approved_by(&patterns, &finding.path) {
                        finding.standing = FileStanding::Approved;
                    }
                }
            }
            _ => {}
        }
    }

    fn note_file(&mut self, turn: TurnNumber, outside: &OutsideStep, file: &OutsideFile) {
        let held = self.by_path.get(&file.path).map(|(finding, prompt)| (finding, *prompt));
        let is_same_call = held.is_some_and(|(held, _)| held.step.call == outside.step.call);
        // A flag starts a history of its own, so that reverting the flagged part is enough.
        let continued = held.map(|(held, _)| held).filter(|held| {
            !held.is_undone()
                && (held.standing == FileStanding::Flagged
                    || file.standing != FileStanding::Flagged)
        });
        let mut history = continued.and_then(|held| held.history);
        if let (Some(SeenChange::File { before, after }), Some(last_turn)) =
            (&file.seen, outside.changes_turn)
        {
            let (first_turn, original) =
                history.map_or((last_turn, *before), |it| (it.first_turn, it.original));
            let is_undone = after.is(original);
            history =
                Some(FileHistory { first_turn, last_turn, original, present: *after, is_undone });
        }

        let original = continued.and_then(|held| held.original.clone()).or(match &file.seen {
            Some(SeenChange::Watched { before }) => Some(before.clone()),
            Some(SeenChange::File { before, .. }) => fingerprints::of_state(*before),
            _ => None,
        });

        let finding = match held {
            Some((held, prompt)) if is_same_call || held.outweighs(file.standing) => {
                let prompt =
                    if file.standing == FileStanding::Blocked { self.prompts } else { prompt };
                (Finding { history, ..held.clone() }, prompt)
            }
            _ => {
                let finding = Finding {
                    path: file.path.clone(),
                    turn,
                    step: outside.step.clone(),
                    standing: file.standing,
                    rewritten_by_git: match file.seen {
                        Some(SeenChange::HeadMoved { files }) => Some(files),
                        _ => None,
                    },
                    is_news: false,
                    history,
                    original,
                    cause: file.cause,
                    folder: file.folder.clone(),
                };
                (finding, self.prompts)
            }
        };
        self.by_path.insert(file.path.clone(), finding);
    }

    fn rewrite(&mut self, change: &Change) {
        let held = self.by_path.get_mut(&change.path);
        if let Some(history) = held.and_then(|(finding, _)| finding.history.as_mut()) {
            // A revert that is merged with the user's own edits does not bring the old bytes back.
            let is_merged = !history.is_undone && !change.before.is(history.present);
            history.is_undone = is_merged || change.after.is(history.original);
            history.present = change.after;
        }
    }
}
