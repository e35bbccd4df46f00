//! A trip to another branch and back changes files, and yet destroys nothing.

use notary_core::store::shared::changes::Change;

use super::ChangePiece;

/// Drops each stretch of a file's history that git began, and ended by putting back what it had
/// taken away. What happened to the file in between happened on another branch.
pub fn without_round_trips<'a, T: Copy>(
    history: &[T],
    change_of: impl Fn(T) -> &'a Change,
) -> Vec<T> {
    let mut kept: Vec<T> = Vec::new();
    for &item in history {
        let back = change_of(item);
        let is_departure = |&earlier: &T| {
            let away = change_of(earlier);
            away.by_git && away.before.is(back.after)
        };
        match back.by_git.then(|| kept.iter().rposition(is_departure)).flatten() {
            Some(departure) => kept.truncate(departure),
            None => kept.push(item),
        }
    }
    kept
}

/// Of a turn's pieces of one file, Claude's last unbroken work. Git's pieces count only if the turn
/// has no others, so that a switch of branches neither hides an edit nor makes it git's.
pub(super) fn on_one_branch(pieces: Vec<ChangePiece<'_>>) -> Vec<ChangePiece<'_>> {
    let is_own = |piece: &ChangePiece<'_>| !piece.change.by_git;
    let at_home = without_round_trips(&pieces, |piece| piece.change);
    let mut pieces = if at_home.iter().any(is_own) { at_home } else { pieces };
    if let Some(last_own) = pieces.iter().rposition(is_own) {
        pieces.truncate(last_own + 1);
        let first_own = pieces.iter().rposition(|piece| !is_own(piece)).map_or(0, |git| git + 1);
        pieces.drain(..first_own);
    }
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::copies::disk::Snapshot;

    /// Each word is a change from one letter to the next, with `!` if git made it.
    fn change(word: &str) -> Change {
        let state = |index| Snapshot::file(vec![word.as_bytes()[index]], 0o644).state;
        Change { by_git: word.ends_with('!'), ..Change::new("a".into(), state(0), state(1)) }
    }

    #[test]
    fn only_a_trip_that_comes_back_is_dropped() {
        for (history, kept) in [
            ("ab ba! ab! bc", "ab bc"),
            ("ab ba! ax xb! bc", "ab bc"),
            ("ab! bc! ca!", ""),
            ("ab bc! cd", "ab bc! cd"),
            ("ab ba!", "ab ba!"),
            ("ab! ba", "ab! ba"),
        ] {
            let changes: Vec<_> = history.split(' ').map(change).collect();
            let history: Vec<_> = history.split(' ').zip(&changes).collect();
            let words = without_round_trips(&history, |it| it.1).into_iter().map(|it| it.0);
            assert_eq!(words.collect::<Vec<_>>().join(" "), kept);
        }
    }
}
