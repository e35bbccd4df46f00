//! Over random histories of moves, stashes, archives, branches and saves during a command: no undo
//! makes a line of the user's vanish, and a turn that was all Claude's goes back exactly.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::Duration;

use notary_tests::{Conversation, Sandbox, Tool};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::changes::{begin, changes, next_turn, tree};

/// In a command, `FILE` is one of the text files that are there, and `N` the number of the move.
const CLAUDES_ALONE: &[&str] = &[
    "echo claude N >> FILE",
    "echo claude N > made-N",
    "rm FILE",
    "mv FILE moved-N",
    "mv FILE moved-N && echo claude N >> moved-N",
    "cp FILE copy-N",
    "gzip FILE",
    "tar cf packed-N.tar FILE && rm FILE",
    "git stash -q -u",
];
/// These bring in bytes or leave them to git, so their turn may rightly not go back whole.
const WITH_OTHERS: &[&str] = &[
    "mv ../outside/N came-N",
    "tar xf ../outside/N.tar && rm ../outside/N.tar",
    "git stash pop -q",
    "git add -A && git commit -qm N --allow-empty && git switch -q -",
];
const UNDOS: &[&str] = &[
    "revert TURN",
    "revert TURN --with-later",
    "revert TURN --merge",
    "revert TURN FILE",
    "restore --include-created",
    "restore --modified --include-created",
];

#[derive(Clone, Debug)]
enum Move {
    Alone(&'static str),
    WithOthers(&'static str),
    InBackground(&'static str),
    UserSaves,
    UserSavesDuringCommand,
    NextTurn,
    RevertThisTurn,
    /// So many turns back.
    Undo(&'static str, usize),
}

fn moves() -> impl Strategy<Value = Move> {
    use prop::sample::select;
    prop_oneof![
        7 => select(CLAUDES_ALONE).prop_map(Move::Alone),
        3 => select(WITH_OTHERS).prop_map(Move::WithOthers),
        1 => select(CLAUDES_ALONE).prop_map(Move::InBackground),
        2 => Just(Move::UserSaves),
        1 => Just(Move::UserSavesDuringCommand),
        4 => Just(Move::NextTurn),
        2 => Just(Move::RevertThisTurn),
        4 => (select(UNDOS), 0..3_usize).prop_map(|(words, back)| Move::Undo(words, back)),
    ]
}

struct World {
    sandbox: Sandbox,
    talk: Conversation,
    turn: usize,
    /// The disk at the turn's start, for as long as nobody but Claude has had a part in the turn.
    undisturbed_since: Option<BTreeMap<PathBuf, (u32, Vec<u8>)>>,
    /// To name a file that was saved during a command is to say that the change was Claude's.
    has_doubtful_files: bool,
}

impl World {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        sandbox.sh("echo user a > a; git add a; git commit -qm a; git switch -qc side
                    echo user side >> a; git commit -qam side; echo user b > b; mkdir ../outside");
        let (undisturbed_since, talk) = (Some(tree(sandbox.project())), begin(&sandbox));
        Self { sandbox, talk, turn: 1, undisturbed_since, has_doubtful_files: false }
    }

    /// Each line of the user's that can be had without the store.
    fn users_lines(&self) -> BTreeSet<String> {
        let everywhere = "for f in * ../outside/*; do
                              case $f in *.gz) gzip -dc $f;; *.tar) tar xOf $f;; *) cat $f;; esac || true
                          done
                          git grep -h user $(git rev-list --all $(git stash list --format=%H)) || true
                          git grep -h --cached user || true";
        let text = self.sandbox.sh(everywhere);
        text.lines().filter(|line| line.starts_with("user")).map(str::to_owned).collect()
    }

    fn play(&mut self, number: usize, next: &Move, pick: prop::sample::Index) {
        let mut names: Vec<_> = tree(self.sandbox.project()).into_keys().collect();
        names.retain(|name| name.extension().is_none());
        let file = if names.is_empty() { "a" } else { pick.get(&names).to_str().unwrap() };
        let filled = |words: &str| words.replace("FILE", file).replace('N', &number.to_string());
        let undisturbed_since = self.undisturbed_since.take();
        match *next {
            Move::Alone(command) => {
                // With no file left, `tar` fails and leaves an archive of a source that is not there.
                if self.talk.bash(&filled(command)).exit_code == Some(0) {
                    self.undisturbed_since = undisturbed_since;
                }
            }
            Move::WithOthers(command) => {
                self.sandbox.sh(&filled(
                    "cd ../outside; echo user packed N > N; tar cf N.tar N; echo user N > N",
                ));
                self.talk.bash(&filled(command));
            }
            Move::InBackground(command) => {
                let task = self.talk.background(&filled(command));
                self.talk.end_task(task);
            }
            Move::UserSaves => drop(self.sandbox.sh(&filled("echo user N >> FILE"))),
            Move::UserSavesDuringCommand => {
                let mut call =
                    self.talk.begin(Tool::bash(&filled("sh -c : && echo claude N > log-N")));
                self.talk.perform(&mut call);
                self.sandbox.sh(&filled("echo user N >> FILE"));
                call.duration = Duration::from_secs(60);
                self.talk.finish(call);
                self.has_doubtful_files = true;
            }
            Move::NextTurn => self.next_turn(),
            Move::RevertThisTurn => {
                let said = self.undo(&format!("revert {}", self.turn));
                if let Some(start) = undisturbed_since {
                    assert!(
                        tree(self.sandbox.project()) == start,
                        "the turn did not go back: {said}"
                    );
                }
                self.next_turn();
            }
            Move::Undo(words, back) => {
                let turn = self.turn.saturating_sub(back).max(1).to_string();
                let path = if self.has_doubtful_files { "." } else { file };
                self.undo(&words.replace("TURN", &turn).replace("FILE", path));
            }
        }
    }

    fn next_turn(&mut self) {
        next_turn(&mut self.talk);
        self.turn += 1;
        self.undisturbed_since = Some(tree(self.sandbox.project()));
    }

    /// Returns what the command said.
    fn undo(&self, words: &str) -> String {
        let (lines, disk) = (self.users_lines(), tree(self.sandbox.project()));
        let output = changes(&self.talk, &format!("{words} --yes"));
        let said = format!("{words}: {}{}", output.stdout, output.stderr);
        if output.code != Some(0) {
            assert!(tree(self.sandbox.project()) == disk, "a refusal wrote: {said}");
        }
        let left = self.users_lines();
        let lost: Vec<_> = lines.difference(&left).collect();
        assert!(lost.is_empty(), "{lost:?} is lost by {said}");
        said
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, rng_seed: RngSeed::Fixed(7), failure_persistence: None, max_shrink_iters: 30, ..Default::default() })]

    #[test]
    fn no_command_makes_an_undo_lose_the_users_lines(
        history in prop::collection::vec((moves(), any::<prop::sample::Index>()), 8..20),
        last_turn in prop::collection::vec(prop::sample::select(CLAUDES_ALONE), 1..4),
    ) {
        let mut world = World::new();
        for (number, (next, pick)) in history.iter().enumerate() {
            world.play(number, next, *pick);
        }
        // Each history ends in a turn that has to go back, so refusing everything does not pass.
        world.next_turn();
        let ending = last_turn.into_iter().map(Move::Alone).chain([Move::RevertThisTurn]);
        for (number, (next, (_, pick))) in (history.len()..).zip(ending.zip(&history)) {
            world.play(number, &next, *pick);
        }
        changes(&world.talk, "verify").ok();
    }
}
