//! Where a changed file's bytes came from, if the call brought them in and did not compose them.
//!
//! A *route* is a command's word for that: this path gets the bytes of that one. Where the words do
//! not tell, as in a script, the file's own time does, because moving and unpacking preserve it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use jiff::Timestamp;
use notary_core::shell::{Access, Archive, Command, Effect, EffectKind, Extent, Target};
use notary_core::store::shared::changes::{Arrival, FileState, Origin};
use notary_core::workspace::{Project, ProjectPath};
use serde::{Deserialize, Serialize};

use super::scan::{self, Difference};

/// Each is a destination, with how and from where the bytes come. They are in the line's order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Routes(Vec<(ProjectPath, Origin)>);

/// The routes by their destinations.
pub struct RouteMap(BTreeMap<ProjectPath, Origin>);

impl Routes {
    /// `targets` are the effect's, with their patterns expanded.
    pub fn add(
        &mut self,
        command: &Command,
        effect: &Effect,
        targets: &[Target],
        project: &Project,
    ) {
        if let Some((way, source)) = sole_supplier(command, effect) {
            let origin = Origin { way, source: source.map(|source| project.locate(&source)) };
            let written = targets.iter().filter(|target| target.access == Access::Write);
            self.0.extend(written.map(|it| (project.locate_entry(&it.path), origin.clone())));
            return;
        }
        let way = match effect.kind {
            EffectKind::Moves => Arrival::Moved,
            EffectKind::Copies => Arrival::Copied,
            EffectKind::Packs => Arrival::Packed,
            EffectKind::Unpacks => Arrival::Unpacked,
            EffectKind::Unstashes => Arrival::Unstashed,
            EffectKind::Mounts => Arrival::Mounted,
            _ => return,
        };
        if let (Arrival::Unstashed, Some(folder)) = (way, &effect.dir) {
            let work_tree = notary_core::git::root(folder).unwrap_or(folder);
            let path = project.locate(work_tree);
            let holds_project = project.root().starts_with(work_tree);
            let path = if holds_project { ProjectPath::default() } else { path };
            self.0.push((path, Origin { way, source: None }));
        }
        // An archive may be named by a pattern, or without its ending.
        let archives = effect.archive.as_ref().map(Archive::files).unwrap_or_default();
        let archive = archives.first().filter(|it| archives.len() == 1 && it.is_file());
        for target in targets.iter().filter(|target| target.access == Access::Write) {
            let source =
                archive.filter(|_| target.extent == Extent::Part).or(target.source.as_ref());
            let source = source.map(|source| project.locate_entry(source));
            self.0.push((project.locate_entry(&target.path), Origin { way, source }));
        }
    }

    pub fn to_map(&self) -> RouteMap {
        let mut map = RouteMap(BTreeMap::new());
        for (path, origin) in &self.0 {
            // What passes through a place on its way still comes from where it started.
            let earlier = match (origin.way, &origin.source) {
                (Arrival::Moved, Some(source)) => map.look_up(source),
                _ => None,
            };
            map.0.insert(path.clone(), earlier.unwrap_or_else(|| origin.clone()));
        }
        map
    }

    /// What the line moves, so that its bytes live on under another name.
    pub fn moved_sources(&self) -> impl Iterator<Item = &ProjectPath> {
        let moves = self.0.iter().filter(|(_, origin)| origin.way == Arrival::Moved);
        moves.filter_map(|(_, origin)| origin.source.as_ref())
    }
}

/// The stash, patch or poured-out file from which a command takes all that it writes. A file that
/// the line itself has yet to make holds nothing of the user's.
fn sole_supplier(command: &Command, effect: &Effect) -> Option<(Arrival, Option<PathBuf>)> {
    if command.git().is_some_and(|git| git.takes_out_unlisted_work(!command.redirects.is_empty())) {
        return Some((Arrival::Unstashed, None));
    }
    if let [Target { extent: Extent::Patched { patch, .. }, .. }] = effect.targets.as_slice() {
        return Some((Arrival::Unpacked, Some(patch.clone())));
    }
    let has_no_other_target = effect.targets.len() == command.redirects.len();
    if command.redirects.is_empty() || !has_no_other_target {
        return None;
    }
    let (file, is_packed) = command.poured_file()?;
    let (way, file) = (
        if is_packed { Arrival::Unpacked } else { Arrival::Copied },
        file.resolve(effect.dir.as_deref())?,
    );
    file.is_file().then_some((way, Some(file)))
}

impl RouteMap {
    /// `started` is when the call began.
    pub fn origin_of(&self, difference: &Difference, started: Timestamp) -> Option<Origin> {
        let Difference { path, before, after, stat } = difference;
        let keeps_bytes = before.hash().is_some() && before.hash() == after.hash();
        if *after == FileState::Absent || keeps_bytes {
            return None;
        }
        if let Some(origin) = self.look_up(path) {
            // `ln -s` names a source, and takes none of its bytes.
            let is_new_link =
                origin.way == Arrival::Copied && matches!(after, FileState::Link { .. });
            return (!is_new_link).then_some(origin);
        }
        let modified = stat.as_ref()?.modified;
        let is_older = modified < scan::nanoseconds(started) - scan::clock_tick(modified);
        is_older.then_some(Origin { way: Arrival::Moved, source: None })
    }

    fn look_up(&self, path: &ProjectPath) -> Option<Origin> {
        let first_root = (!path.is_outside()).then(ProjectPath::default);
        let mut places = [path.clone()].into_iter().chain(path.ancestors()).chain(first_root);
        let (place, origin) = places.find_map(|place| self.0.get_key_value(&place))?;
        let mut origin = origin.clone();
        if matches!(origin.way, Arrival::Moved | Arrival::Copied | Arrival::Mounted) {
            let below = || path.components().skip(place.components().count());
            origin.source =
                origin.source.map(|source| below().fold(source, |it, name| it.join(name)));
        }
        Some(origin)
    }
}
