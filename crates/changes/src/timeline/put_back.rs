//! Work can go back without Changes: by the client's /rewind, by git or by hand. That leaves no
//! record. It shows as a file that is found, by the next step or now, as an earlier step found it.

use notary_core::store::shared::changes::{Change, FileState};
use notary_core::sys::{self, EntryKind};
use notary_core::workspace::ProjectPath;

use super::Timeline;
use crate::context::ProjectContext;

impl Timeline {
    /// Marks the pieces that were put back by other means as undone.
    #[must_use]
    pub fn against_disk(mut self, context: &ProjectContext) -> Self {
        for (path, slots) in &mut self.histories {
            let standing = slots.iter_mut().filter(|slot| !slot.marks.is_undone);
            let (changes, marks): (Vec<_>, Vec<_>) = standing
                .map(|slot| (&self.steps[slot.step].record.changes[slot.change], &mut slot.marks))
                .unzip();
            let are_put_back = put_back(&changes, state_if_earlier(path, &changes, context));
            for (marks, _) in marks.into_iter().zip(are_put_back).filter(|(_, it)| *it) {
                (marks.is_undone, marks.is_put_back) = (true, true);
            }
        }
        self
    }
}

/// The file's state on the disk. It is read only if its size allows it to be an earlier one.
fn state_if_earlier(
    path: &ProjectPath,
    changes: &[&Change],
    context: &ProjectContext,
) -> Option<FileState> {
    let stat = sys::stat(&context.project.absolute(path)).ok();
    let may_be =
        |change: &&Change| match (change.before, stat.filter(|it| it.kind == EntryKind::File)) {
            (FileState::File { size, .. }, Some(file)) => size == file.size,
            (_, file) => file.is_none(),
        };
    // Behind a folder that has become a link, it is another file.
    let is_itself = || context.project.locate_entry(&context.project.absolute(path)) == *path;
    (changes.iter().any(may_be) && is_itself()).then(|| context.snapshot(path).state)
}

/// For each of a file's changes in order, whether it was put back.
fn put_back(changes: &[&Change], on_disk: Option<FileState>) -> Vec<bool> {
    let (mut are_put_back, mut standing) = (vec![false; changes.len()], Vec::<usize>::new());
    for (index, found) in changes.iter().map(|it| it.before).chain(on_disk).enumerate() {
        // That a later step happened to undo a change does not count.
        if standing.last().is_some_and(|&last| changes[last].after != found)
            && let Some(first) = standing.iter().rposition(|&it| found.is(changes[it].before))
        {
            standing.drain(first..).for_each(|it| are_put_back[it] = true);
        }
        standing.push(index);
    }
    are_put_back
}

#[cfg(test)]
mod tests {
    use notary_core::store::shared::changes::ContentHash;

    use super::*;

    #[test]
    fn a_return_to_an_earlier_state_puts_back_what_came_after_it() {
        // Each pair of letters is a change from one state to another.
        for (history, on_disk, expected) in [
            ("ab bc", b'c', "--"),
            ("ab bc", b'b', "-x"),
            ("ab bc", b'a', "xx"),
            ("ab bc", b'z', "--"),
            ("ab bc bd", b'd', "-x-"),
            ("ab ba", b'a', "--"),
            ("ab zc", b'c', "--"),
        ] {
            let state =
                |letter| FileState::File { hash: ContentHash::of(&[letter]), size: 1, mode: 0o644 };
            let change = |pair: &[u8]| Change::new("f".into(), state(pair[0]), state(pair[1]));
            let changes: Vec<_> = history.as_bytes().chunks(3).map(change).collect();
            let found = put_back(&changes.iter().collect::<Vec<_>>(), Some(state(on_disk)));
            let found: String = found.iter().map(|&it| if it { 'x' } else { '-' }).collect();
            assert_eq!(found, expected, "{history}, then {}", char::from(on_disk));
        }
    }
}
