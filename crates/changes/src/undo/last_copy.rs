//! The one check against losing the last copy of something. Bytes that a plan removes must be
//! Claude's own work, or must still be on the disk or in git afterwards. A copy in the store does
//! not count, since it expires.
//!
//! Content is *found* if a step met it at a path where no step had left it: it is the user's.
//! So may that of an uncertain change be.
//! Content is *carried in* if a command moved, unpacked or mounted it. Any other content is
//! Claude's own, but it may hold what it was made from. So the check walks back through the steps,
//! and each walk ends at content that stays, at nothing, or at a loss:
//!
//! ```text
//! final.md ─ renamed from ─▶ draft.md ─ edited from ─▶ found, and nowhere else: a loss
//! ```
//!
//! This module reads neither the disk nor the store. It asks an [`Aftermath`].

mod dropped_text;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use notary_core::store::shared::changes::{Arrival, Change, ContentHash, FileState, Origin, Step};
use notary_core::workspace::ProjectPath;

use self::dropped_text::DroppedText;
use super::likeness;
use crate::timeline::Logged;

/// What would be lost with a file's present bytes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum LastCopy {
    #[error("it may hold the last copy of what was in {0}")]
    Of(ProjectPath),
    #[error("its bytes were brought in from elsewhere, and this may be their last copy")]
    CarriedIn,
}

/// How things will stand once a plan has been carried out.
pub(super) trait Aftermath {
    /// Whether the plan puts this content in some file, as it is or merged with other edits.
    fn brings_back(&self, content: ContentHash) -> bool;
    /// Whether the plan replaces what is in this file. For an uncertain one, the user has said so.
    fn replaces(&self, path: &ProjectPath) -> bool;
    /// Whether a file that the plan leaves alone has this content.
    fn leaves(&self, path: &ProjectPath, content: ContentHash) -> bool;
    /// Whether a folder is there, or a file that has not been written since the step.
    fn has_stood_since(&self, path: &ProjectPath, step: &Logged<Step>) -> bool;
    /// Whether the repository around the path will keep this content.
    fn is_in_git(&self, path: &ProjectPath, content: ContentHash) -> bool;
    fn bytes(&self, state: FileState) -> Option<Vec<u8>>;
}

/// One step's change to one file.
#[derive(Clone, Copy)]
struct Link<'a> {
    step: &'a Logged<Step>,
    change: &'a Change,
}

/// Where each content of a conversation came from. It keeps its answers, so it is for one plan.
pub(super) struct Lineage<'a> {
    steps: &'a [Logged<Step>],
    aftermath: &'a dyn Aftermath,
    by_path: HashMap<&'a ProjectPath, Vec<Link<'a>>>,
    /// The changes that left each content, and those that replaced it, in the log's order.
    left: HashMap<ContentHash, Vec<Link<'a>>>,
    replaced: HashMap<ContentHash, Vec<Link<'a>>>,
    on_disk: HashMap<ContentHash, bool>,
    losses: HashMap<(usize, &'a ProjectPath), Option<LastCopy>>,
    destroyed: HashMap<usize, Vec<(Link<'a>, LastCopy)>>,
    dropped_text: Option<DroppedText<'a>>,
}

impl<'a> Lineage<'a> {
    pub fn new(steps: &'a [Logged<Step>], aftermath: &'a dyn Aftermath) -> Self {
        let mut lineage = Self {
            steps,
            aftermath,
            by_path: HashMap::new(),
            left: HashMap::new(),
            replaced: HashMap::new(),
            on_disk: HashMap::new(),
            losses: HashMap::new(),
            destroyed: HashMap::new(),
            dropped_text: None,
        };
        for link in steps.iter().flat_map(links_of) {
            lineage.by_path.entry(&link.change.path).or_default().push(link);
            if let Some(content) = link.change.after.hash() {
                lineage.left.entry(content).or_default().push(link);
            }
            if let Some(content) = link.change.before.hash() {
                lineage.replaced.entry(content).or_default().push(link);
            }
        }
        lineage
    }

    /// What would be lost if the content that this change left were removed.
    pub fn loss(&mut self, step: &'a Logged<Step>, change: &'a Change) -> Option<LastCopy> {
        // A mounted file is no copy of the one in the mounted folder. It is that very file.
        if change.origin.as_ref().is_some_and(|origin| origin.way == Arrival::Mounted) {
            return Some(LastCopy::CarriedIn);
        }
        let link = Link { step, change };
        self.loss_of_left(link)
            .or_else(|| self.loss_of_archive(link))
            .or_else(|| self.loss_of_gained_text(link))
    }

    /// The same for content that a revert or a restore brought back.
    pub fn loss_of_restored(&mut self, content: FileState) -> Option<LastCopy> {
        let replaced = self.changes_with(content).1.to_vec();
        replaced.into_iter().find_map(|link| self.loss_of_replaced(link))
    }

    fn loss_of_left(&mut self, link: Link<'a>) -> Option<LastCopy> {
        let key = (link.step.position, &link.change.path);
        if let Some(known) = self.losses.get(&key) {
            return known.clone();
        }
        // Only content that is among its own sources comes back to this, and it is not vouched for.
        self.losses.insert(key, Some(LastCopy::CarriedIn));
        let Change { path, after, .. } = link.change;
        let loss = if self.is_on_disk(*after) { None } else { self.loss_of_origins(link) };
        let loss = loss.filter(|_| !self.is_in_git(path, *after));
        self.losses.insert(key, loss.clone());
        loss
    }

    fn loss_of_replaced(&mut self, link: Link<'a>) -> Option<LastCopy> {
        let Change { path, before, .. } = link.change;
        if self.is_on_disk(*before) {
            return None;
        }
        match self.maker_of_replaced(link) {
            Some(maker) => self.loss_of_left(maker),
            None if self.is_in_git(path, *before) => None,
            None => Some(LastCopy::Of(path.clone())),
        }
    }

    fn loss_of_origins(&mut self, link: Link<'a>) -> Option<LastCopy> {
        let Link { step, change } = link;
        if change.uncertain && !self.aftermath.replaces(&change.path) {
            return Some(LastCopy::Of(change.path.clone()));
        }
        let (left, replaced) = self.changes_with(change.after);
        let elsewhere = |other: &&Link<'_>| other.change.path != change.path;

        let replaced_elsewhere: Vec<_> = replaced.iter().filter(elsewhere).copied().collect();
        let was_found_here = replaced
            .iter()
            .any(|it| it.step.position < step.position && self.maker_of_replaced(*it).is_none());
        let copied_from =
            left.iter().filter(elsewhere).rfind(|it| it.step.position < step.position).copied();
        if let Some(found) =
            replaced_elsewhere.iter().find(|it| self.maker_of_replaced(**it).is_none())
        {
            return Some(LastCopy::Of(found.change.path.clone()));
        }
        if let Some(moved) = replaced_elsewhere.iter().find(|it| it.step.position == step.position)
        {
            return self.loss_of_replaced(*moved);
        }
        if let Some(original) = copied_from {
            return self.loss_of_left(original);
        }
        if is_carried_in(link)
            && let Some(loss) = self.loss_of_source(link)
        {
            return Some(loss);
        }
        // Claude wrote the user's own bytes back, and what it replaced does not hold them.
        if was_found_here && self.may_hold(change.before, change.after) != Some(true) {
            return Some(LastCopy::Of(change.path.clone()));
        }
        if let Some(loss) = self.loss_of_replaced(link)
            && self.may_hold(change.after, change.before).unwrap_or(true)
        {
            return Some(loss);
        }
        self.loss_among_destroyed(link, step, |_| true)
    }

    /// Carried bytes are safe in the file that they were copied from, or in the archive.
    fn loss_of_source(&mut self, link: Link<'a>) -> Option<LastCopy> {
        let Some(Origin { way, source: Some(source) }) = &link.change.origin else {
            return Some(LastCopy::CarriedIn);
        };
        if link.change.after.hash().is_some_and(|content| self.aftermath.leaves(source, content)) {
            return None;
        }
        let is_of_source = |change: &Change| change.path.is_within(source);
        let mut changing = self.steps_from(link.step).iter().collect::<Vec<_>>();
        changing.retain(|step| step.record.changes.iter().any(is_of_source));
        if changing.is_empty() {
            let stands =
                *way != Arrival::Moved && self.aftermath.has_stood_since(source, link.step);
            return (!stands).then_some(LastCopy::CarriedIn);
        }
        changing.into_iter().find_map(|step| self.loss_among_destroyed(link, step, is_of_source))
    }

    /// An archive may hold any file that was there when it was made, and has been destroyed since.
    fn loss_of_archive(&mut self, link: Link<'a>) -> Option<LastCopy> {
        let Change { path, after, .. } = link.change;
        let is_archive = self.aftermath.bytes(*after).is_some_and(|it| likeness::is_archive(&it));
        if !is_archive || self.is_on_disk(*after) {
            return None;
        }
        let mut later = self.steps_from(link.step).iter();
        let loss = later.find_map(|step| self.loss_among_destroyed(link, step, |_| true));
        loss.filter(|_| !self.is_in_git(path, *after))
    }

    /// The lines that go with this content may be ones that another file has lost, at any time.
    fn loss_of_gained_text(&mut self, link: Link<'a>) -> Option<LastCopy> {
        let Change { path, after, .. } = link.change;
        if self.is_on_disk(*after) {
            return None;
        }
        let mut first = link;
        while !self.is_on_disk(first.change.before)
            && let Some(maker) = self.maker_of_replaced(first)
        {
            first = maker;
        }
        let dropped = self.dropped_text.take().unwrap_or_else(|| self.read_dropped_text());
        let mut sources = dropped.gained(first.change.before, *after, self.aftermath);
        self.dropped_text = Some(dropped);
        sources.retain(|source| source.change.path != *path);
        let loss = sources.into_iter().find_map(|source| self.loss_of_replaced(source));
        loss.filter(|_| !self.is_in_git(path, *after))
    }

    fn read_dropped_text(&mut self) -> DroppedText<'a> {
        let mut dropped = DroppedText::default();
        for link in self.steps.iter().flat_map(links_of) {
            // Whatever replaced the user's text may have dropped it, however long it is.
            let is_users =
                link.change.before.hash().is_some() && self.maker_of_replaced(link).is_none();
            if !link.change.by_git
                && (is_users || DroppedText::shortens(link))
                && !self.is_on_disk(link.change.before)
            {
                dropped.add(link, self.aftermath);
            }
        }
        dropped
    }

    /// The first loss that `link`'s content may hold, among the files that a step destroyed.
    fn loss_among_destroyed(
        &mut self,
        link: Link<'a>,
        step: &'a Logged<Step>,
        is_candidate: impl Fn(&Change) -> bool,
    ) -> Option<LastCopy> {
        /// With more losses than this, comparing every pair would take too long.
        const MOST_COMPARED: usize = 100;
        self.find_destroyed(step);
        let destroyed = &self.destroyed[&step.position];
        let is_new = link.change.before == FileState::Absent || is_carried_in(link);
        let may_hold = |other: &Change| {
            if destroyed.len() > MOST_COMPARED {
                return is_new;
            }
            self.may_hold(link.change.after, other.before).unwrap_or(is_new)
        };
        let others = destroyed.iter().filter(|(other, _)| other.change.path != link.change.path);
        let mut candidates = others.filter(|(other, _)| is_candidate(other.change));
        candidates.find(|(other, _)| may_hold(other.change)).map(|(_, loss)| loss.clone())
    }

    /// Notes what a step deleted or wholly replaced, of that which would be a loss.
    fn find_destroyed(&mut self, step: &'a Logged<Step>) {
        if self.destroyed.contains_key(&step.position) {
            return;
        }
        let mut destroyed = Vec::new();
        for link in links_of(step).filter(|link| !link.change.by_git) {
            let Change { before, after, .. } = *link.change;
            if let Some(loss) = self.loss_of_replaced(link)
                && (after == FileState::Absent || self.may_hold(after, before) == Some(false))
            {
                destroyed.push((link, loss));
            }
        }
        self.destroyed.insert(step.position, destroyed);
    }

    /// The earlier change that left what this one replaced. Without one, that content was found.
    fn maker_of_replaced(&self, link: Link<'a>) -> Option<Link<'a>> {
        let content = link.change.before.hash()?;
        let is_maker = |earlier: &&Link<'_>| {
            earlier.step.position < link.step.position
                && earlier.change.after.hash() == Some(content)
        };
        self.by_path[&link.change.path].iter().rfind(is_maker).copied()
    }

    /// Where there are no bytes, there are none to lose.
    fn is_on_disk(&mut self, state: FileState) -> bool {
        if matches!(state, FileState::Absent | FileState::File { size: 0, .. }) {
            return true;
        }
        let Some(content) = state.hash() else { return false };
        if let Some(&known) = self.on_disk.get(&content) {
            return known;
        }
        let (left, replaced) = self.changes_with(state);
        let is_on_disk = self.aftermath.brings_back(content)
            || left
                .iter()
                .chain(replaced)
                .any(|it| self.aftermath.leaves(&it.change.path, content));
        self.on_disk.insert(content, is_on_disk);
        is_on_disk
    }

    fn is_in_git(&self, path: &ProjectPath, state: FileState) -> bool {
        state.hash().is_some_and(|content| self.aftermath.is_in_git(path, content))
    }

    /// `None` if either has no copy to look at.
    fn may_hold(&self, newer: FileState, older: FileState) -> Option<bool> {
        Some(likeness::may_hold(&self.aftermath.bytes(newer)?, &self.aftermath.bytes(older)?))
    }

    /// The changes that left this content, and those that replaced it.
    fn changes_with(&self, state: FileState) -> (&[Link<'a>], &[Link<'a>]) {
        let [left, replaced] = [&self.left, &self.replaced].map(|index| {
            state.hash().and_then(|content| index.get(&content)).map_or(&[][..], Vec::as_slice)
        });
        (left, replaced)
    }

    fn steps_from(&self, first: &Logged<Step>) -> &'a [Logged<Step>] {
        &self.steps[self.steps.partition_point(|step| step.position < first.position)..]
    }
}

fn links_of(step: &Logged<Step>) -> impl Iterator<Item = Link<'_>> {
    step.record.changes.iter().map(move |change| Link { step, change })
}

/// Older logs say only that the step moved something in, which may then be any of its files.
fn is_carried_in(Link { step, change }: Link<'_>) -> bool {
    let has_origin = |change: &Change| change.origin.is_some();
    has_origin(change) || (step.record.moved_in && !step.record.changes.iter().any(has_origin))
}
