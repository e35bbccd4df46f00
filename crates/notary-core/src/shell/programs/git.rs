//! Git's command line: its global options, and the subcommands whose targets take some reading.

use std::path::{Path, PathBuf};

use super::Call;
use crate::git;
use crate::shell::Access::{Remove, Write};
use crate::shell::EffectKind::{DiscardsGitWork, LeavesFiles};
use crate::shell::{Command, Extent, Word};

/// A call of git, past its global options.
pub struct GitCall<'a> {
    pub subcommand: &'a str,
    pub args: &'a [Word],
    /// The folder that paths start from. `None` if it is not known.
    pub dir: Option<PathBuf>,
    pub(super) subcommand_at: usize,
    /// Whether the line sets git's configuration, which can name programs for it to run.
    pub(super) has_settings: bool,
}

impl Command {
    pub fn git(&self) -> Option<GitCall<'_>> {
        GitCall::parse(&self.words, self.dir.as_deref())
    }
}

impl<'a> GitCall<'a> {
    /// Whether it writes out work that git may not keep: a stash's, or with `is_output_saved`, a
    /// file of some branch.
    pub fn takes_out_unlisted_work(&self, is_output_saved: bool) -> bool {
        let revisions = || self.args.iter().map(|it| it.text.as_str()).take_while(|it| *it != "--");
        // As in `stash`, `stash@{1}`, `stash:a.py` or `--source=stash^3`.
        let is_stash = |word: &str| {
            word.trim_start_matches("--source=").split(['@', ':', '^']).next() == Some("stash")
        };
        match self.subcommand {
            "checkout" | "restore" => revisions().any(is_stash),
            "diff" => is_output_saved && revisions().any(is_stash),
            "show" => {
                is_output_saved
                    && revisions()
                        .any(|it| is_stash(it) || !it.starts_with('-') && it.contains(':'))
            }
            "stash" => is_output_saved && revisions().next() == Some("show"),
            _ => false,
        }
    }

    pub(super) fn parse(words: &'a [Word], dir: Option<&Path>) -> Option<Self> {
        const VALUED: &[&str] =
            &["-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env"];
        words.first().filter(|word| word.program() == "git")?;
        let (mut at, mut dir, mut has_settings) = (1, dir.map(Path::to_owned), false);
        while words.get(at)?.text.starts_with('-') {
            let word = &words[at];
            let (option, value) = match word.text.split_once('=') {
                Some((option, value)) => (option, word.with_text(value)),
                None if VALUED.contains(&word.text.as_str()) => {
                    at += 1;
                    (word.text.as_str(), words.get(at)?.clone())
                }
                None => (word.text.as_str(), Word::default()),
            };
            match option {
                "-C" | "--work-tree" => dir = value.resolve(dir.as_deref()),
                "-c" | "--config-env" | "--exec-path" => has_settings = true,
                _ => {}
            }
            at += 1;
        }
        let (subcommand, args) = (words[at].text.as_str(), &words[at + 1..]);
        Some(Self { subcommand, args, dir, subcommand_at: at, has_settings })
    }
}

pub(super) fn uncommitted(call: &mut Call<'_>) {
    call.effect.add(&Word::literal("."), Write, Extent::UncommittedInRepository);
}

/// Without `--`, the first operand is taken for a branch unless no branch could have that name. If it
/// could be a file's name too, that file's uncommitted changes are at stake.
pub(super) fn checkout(call: &mut Call<'_>) {
    let operands = &call.arguments.operands;
    let is_path = |word: &Word| {
        word.text.starts_with(['.', '/']) || word.text.ends_with('/') || word.text.contains('*')
    };
    let commits = call
        .arguments
        .dashes_at
        .unwrap_or_else(|| usize::from(!operands.first().is_some_and(is_path)));
    if operands.len() <= commits {
        if let [name] = &operands[..]
            && name.text.contains(['.', '/'])
            && name.is_literal()
            && call.words.len() == 1
        {
            call.effect.add(name, Write, Extent::Uncommitted);
        }
        return switch(call);
    }
    call.effect.kind = DiscardsGitWork;
    if commits == 1 && call.arguments.dashes_at.is_none() {
        call.effect.add(&operands[0], Write, Extent::Uncommitted);
    }
    call.add_operands(commits, Write, &Extent::Whole);
}

/// A new branch that starts where HEAD is changes no file.
pub(super) fn switch(call: &mut Call<'_>) {
    if call.arguments.has("-f --force --discard-changes") {
        call.effect.kind = DiscardsGitWork;
        uncommitted(call);
    } else if call.arguments.operands.is_empty() && !call.arguments.has("--orphan") {
        call.effect.kind = LeavesFiles;
    }
}

pub(super) fn clean(call: &mut Call<'_>) {
    let arguments = &mut call.arguments;
    let extent = if arguments.has("-e --exclude -i --interactive") {
        Extent::Part
    } else {
        Extent::Untracked {
            unignored: !arguments.has("-X"),
            ignored: arguments.has("-x -X"),
            folders: arguments.has("-d") || !arguments.operands.is_empty(),
        }
    };
    arguments.operands.extend(arguments.operands.is_empty().then(|| Word::literal(".")));
    call.add_operands(0, Remove, &extent);
}

/// Git takes the last folders of a worktree's path for its name, which only the repository can
/// resolve. Where that cannot be read, the operand is taken for a path.
pub(super) fn worktree_removed(call: &mut Call<'_>) {
    if let Some(work_tree) = call.effect.dir.as_deref().and_then(git::root)
        && let [name] = &mut call.arguments.operands[..]
        && name.resolve(call.effect.dir.as_deref()).is_some_and(|it| !git::is_linked_worktree(&it))
        && let Ok(Some(folder)) = git::worktree_ending_in(work_tree, Path::new(&name.text))
    {
        *name = Word::literal(folder.to_string_lossy());
    }
    super::operands::removed(call);
}

/// The operands of the old `git stash save` are a message.
pub(super) fn stash(call: &mut Call<'_>) {
    let arguments = &mut call.arguments;
    let ignored = arguments.has("-a --all");
    let takes_untracked = ignored || arguments.has("-u --include-untracked");
    if arguments.operands.first().is_none_or(|word| word.text == "save") {
        arguments.operands = vec![Word::literal(".")];
        uncommitted(call);
    } else {
        call.add_operands(0, Write, &Extent::Uncommitted);
    }
    if takes_untracked {
        call.add_operands(
            0,
            Remove,
            &Extent::Untracked { unignored: true, ignored, folders: true },
        );
    }
}

pub(super) fn apply(call: &mut Call<'_>) {
    let arguments = &call.arguments;
    let strip = arguments.value("-p").and_then(|count| count.text.parse().ok()).unwrap_or(1);
    let folder = arguments.value("--directory").cloned().unwrap_or_else(|| Word::literal("."));
    let mut patches: Vec<_> = arguments.operands.iter().chain(&call.command.input).collect();
    if arguments.has("--exclude --include") {
        patches.clear();
    }
    let patches = patches.iter().filter_map(|patch| patch.resolve(call.effect.dir.as_deref()));
    let mut extents: Vec<_> = patches.map(|patch| Extent::Patched { patch, strip }).collect();
    extents.extend(extents.is_empty().then_some(Extent::Part));
    for extent in extents {
        call.effect.add(&folder, Write, extent);
    }
}
