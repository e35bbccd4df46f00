//! Over random histories: a revert writes exactly the earlier state or nothing, a redo undoes it,
//! and no bytes of the user's are ever lost.

mod commands;

use std::collections::BTreeMap;

use notary_tests::{Conversation, Sandbox};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{changes, next_turn, numbered, start};

const PATHS: [&str; 3] = ["a.txt", "b.txt", "dir/c.txt"];

type Disk = BTreeMap<&'static str, String>;

#[derive(Clone, Debug)]
enum Move {
    /// A file, and one of its five far-apart lines.
    ClaudeEdits(usize, usize),
    ShellEdits(usize, usize),
    ShellDeletes(usize),
    UserEdits(usize, usize),
    NextTurn,
    /// So many turns back, with these flags.
    Revert(usize, &'static str),
    Redo,
}

fn moves() -> impl Strategy<Value = Move> {
    let place = || (0..PATHS.len(), 0..5_usize);
    let flags =
        prop::sample::select(&["", "", " --with-later", " --merge", " --force", " --hunk 1"][..]);
    prop_oneof![
        3 => place().prop_map(|(file, line)| Move::ClaudeEdits(file, line)),
        2 => place().prop_map(|(file, line)| Move::ShellEdits(file, line)),
        1 => (0..PATHS.len()).prop_map(Move::ShellDeletes),
        2 => place().prop_map(|(file, line)| Move::UserEdits(file, line)),
        2 => Just(Move::NextTurn),
        4 => (0..3_usize, flags).prop_map(|(back, flags)| Move::Revert(back, flags)),
        1 => Just(Move::Redo),
    ]
}

struct World {
    sandbox: Sandbox,
    talk: Conversation,
    /// For each turn, how each of its files was before each of Claude's steps on it.
    earlier: Vec<Vec<(&'static str, Option<String>)>>,
    /// The disk before and after each revert that stands.
    reverts: Vec<(Disk, Disk)>,
}

impl World {
    fn disk(&self) -> Disk {
        PATHS
            .into_iter()
            .filter(|path| self.sandbox.exists(path))
            .map(|path| (path, self.sandbox.read(path)))
            .collect()
    }

    fn with_line(&self, file: usize, line: usize, words: &str) -> String {
        let text = self.disk().remove(PATHS[file]).unwrap_or_else(|| numbered(50, &[]));
        let lines = text
            .lines()
            .enumerate()
            .map(|(index, old)| if index == line * 10 { words } else { old });
        lines.collect::<Vec<_>>().join("\n") + "\n"
    }

    fn play(&mut self, step: usize, next: &Move) {
        if let Move::ClaudeEdits(file, _) | Move::ShellEdits(file, _) | Move::ShellDeletes(file) =
            *next
        {
            let found = self.disk().remove(PATHS[file]);
            self.earlier.last_mut().unwrap().push((PATHS[file], found));
        }
        match *next {
            Move::ClaudeEdits(file, line) => drop(
                self.talk
                    .write(PATHS[file], &self.with_line(file, line, &format!("claude {step}"))),
            ),
            Move::ShellEdits(file, line) => {
                let text = self.with_line(file, line, &format!("shell {step}"));
                self.talk.bash(&format!("mkdir -p dir; printf '{text}' > {}", PATHS[file]));
            }
            Move::ShellDeletes(file) => drop(self.talk.bash(&format!("rm -f {}", PATHS[file]))),
            Move::UserEdits(file, line) => {
                self.sandbox
                    .write(PATHS[file], self.with_line(file, line, &format!("user {step}")));
            }
            Move::NextTurn => {
                next_turn(&mut self.talk);
                self.earlier.push(Vec::new());
            }
            Move::Revert(back, flags) => {
                self.revert(self.earlier.len().saturating_sub(back).max(1), flags);
            }
            Move::Redo => self.redo(),
        }
    }

    fn revert(&mut self, turn: usize, flags: &str) {
        let before = self.disk();
        let output = changes(&self.talk, &format!("revert {turn}{flags} --yes --json"));
        let after = self.disk();
        if output.code != Some(0) || output.json()["written"] == false {
            assert_eq!(after, before, "{}", output.stderr);
            return;
        }
        for path in PATHS.into_iter().filter(|path| before.get(path) != after.get(path)) {
            let was_so = self.earlier[turn - 1].contains(&(path, after.get(path).cloned()));
            assert!(
                was_so || flags.contains("merge") || flags.contains("hunk"),
                "{path} is in no earlier state"
            );
            let users_lines = before
                .get(path)
                .into_iter()
                .flat_map(|text| text.lines())
                .filter(|line| line.starts_with("user"));
            for line in users_lines.filter(|_| !flags.contains("force")) {
                assert!(
                    after.get(path).is_some_and(|text| text.lines().any(|it| it == line)),
                    "`{line}` is lost from {path}"
                );
            }
        }
        changes(&self.talk, "redo --yes").ok();
        assert_eq!(self.disk(), before);
        changes(&self.talk, &format!("revert {turn}{flags} --yes")).ok();
        assert_eq!(self.disk(), after);
        self.reverts.push((before, after));
    }

    fn redo(&mut self) {
        let present = self.disk();
        if changes(&self.talk, "redo --yes").code != Some(0) {
            return assert_eq!(self.disk(), present);
        }
        let (before, after) = self.reverts.pop().unwrap();
        for path in PATHS {
            let was_reverted = before.get(path) != after.get(path);
            assert!(
                !was_reverted || [after.get(path), before.get(path)].contains(&present.get(path)),
                "an edit to {path} is lost"
            );
            assert_eq!(
                self.disk().get(path),
                if was_reverted { before.get(path) } else { present.get(path) }
            );
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(7), failure_persistence: None, max_shrink_iters: 100, ..Default::default() })]

    #[test]
    fn no_history_loses_the_users_bytes(history in prop::collection::vec(moves(), 8..24)) {
        let (sandbox, talk) = start(&[(PATHS[0], &numbered(50, &[])), (PATHS[2], &numbered(50, &[]))]);
        let mut world = World { sandbox, talk, earlier: vec![Vec::new()], reverts: Vec::new() };
        for (step, next) in history.iter().enumerate() {
            world.play(step, next);
        }
        changes(&world.talk, "verify").ok();
    }
}
