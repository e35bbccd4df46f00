//! What programs do to files: the one table, and how a command is looked up in it.
//!
//! `table` has a [`Row`] for each way to call a program. A row gives the kind of effect, and names a
//! function that picks the targets from the arguments, such as those of `operands` and `git`.

mod archivers;
mod find;
mod git;
mod operands;
mod project_folder;
mod table;
mod tasks;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::sync::LazyLock;

pub use self::git::GitCall;
pub use self::project_folder::ProjectOptions;
pub use self::tasks::{TaskSign, task_words};
use super::effect::is_stream;
use super::index::CommandIndex;
use super::{Access, Arguments, Command, Effect, EffectKind, Extent, MAX_DEPTH, Target};
use super::{Script, Word, WordCursor, WordKind, WrapperKind};

/// With one of these, any program changes nothing.
const IDLE_OPTIONS: &str = "--help --version --dry-run -WhatIf";
/// With one of these, a checker rewrites what it finds.
const FIXING_OPTIONS: &str = "--fix --fix-only --write --apply --apply-unsafe --autocorrect* \
    --auto-correct* --write-changes";
/// With one of these, a test run rewrites its expectations.
const UPDATING_OPTIONS: &str = "--update* -update --snapshot-update --bless --accept";
/// With one of these, a formatter only reports.
const REPORTING_OPTIONS: &str = "--check --check-only -check --diff --verify-no-changes --test";
/// Variables that name a program to run, or change which one is found.
const STEERING_VARIABLES: &[&str] =
    &["PATH", "LD_", "DYLD_", "GIT_", "PAGER", "BASH_ENV", "RIPGREP_"];
/// The wrappers that write nothing themselves, and leave the program's surroundings as they are.
const INERT_PREFIXES: &[&str] = &["bash", "sh", "command", "builtin", "timeout", "xargs"];

static ROWS: LazyLock<CommandIndex<Row>> =
    LazyLock::new(|| CommandIndex::of(table::ROWS, |row| row.commands));

/// One way to call some programs. Options are listed as [`Arguments`] takes them.
struct Row {
    /// As [`CommandIndex`] takes them.
    commands: &'static str,
    kind: EffectKind,
    /// The row applies only with one of these options, if any are listed.
    when: &'static str,
    /// With one of these options the command changes nothing.
    unless: &'static str,
    /// The options that take a value.
    valued: &'static str,
    /// The options whose value is the file or folder to write.
    output: &'static str,
    targets: fn(&mut Call<'_>),
}

/// A command that has been matched to its row, and its effect so far.
struct Call<'a> {
    command: &'a Command,
    program: &'a str,
    /// The words after the program and its subcommands.
    words: &'a [Word],
    arguments: Arguments,
    row: &'static Row,
    depth: usize,
    effect: Effect,
}

/// `feeder` is the command whose output this one reads.
fn effect(command: &Command, feeder: Option<&Command>) -> Effect {
    // `cat fix.diff | patch` is `patch < fix.diff`.
    if let Some(cat) = feeder.filter(|it| it.program() == "cat" && it.dir == command.dir)
        && let Some((file, _)) = cat.poured_file()
    {
        return effect(&Command { input: Some(file.clone()), ..command.clone() }, None);
    }
    let mut effect = feeder
        .and_then(|feeder| find::through_xargs(feeder, command))
        .unwrap_or_else(|| look_up(command, &command.words, command.dir.clone(), 0));
    if effect.kind == EffectKind::Reads {
        effect.kind = kind_of_reader(command);
    }
    if effect.kind == EffectKind::Formats {
        effect.dir = command.picked_project().or(effect.dir);
    }
    let mut redirected = Effect { dir: command.dir.clone(), ..Effect::default() };
    for file in &command.redirects {
        redirected.add(file, Access::Write, Extent::Whole);
    }
    effect.targets.splice(..0, redirected.targets);
    effect.has_computed_targets |= redirected.has_computed_targets;
    effect
}

/// A program that only reads does so for sure only if it is the usual one, run in the usual way.
fn kind_of_reader(command: &Command) -> EffectKind {
    let is_steering = |name: &str| STEERING_VARIABLES.iter().any(|start| name.starts_with(start));
    let is_bare = |word: &Word| word.kind == WordKind::Literal && word.text == command.program();
    if !command.words.first().is_none_or(is_bare) {
        EffectKind::Unknown
    } else if !command.redirects.is_empty()
        || command.assignments.iter().any(|(name, _)| is_steering(name))
        || command.prefixes.iter().any(|prefix| !INERT_PREFIXES.contains(&prefix.as_str()))
    {
        EffectKind::LeavesFiles
    } else {
        EffectKind::Reads
    }
}

/// The effect of `words`, which are the command's own or those of a command that it runs.
fn look_up(command: &Command, words: &[Word], dir: Option<PathBuf>, depth: usize) -> Effect {
    let mut effect = Effect { dir, ..Effect::default() };
    if words.is_empty() && depth == 0 {
        effect.kind = EffectKind::Reads;
    }
    if words.first().is_none_or(|word| word.program().is_empty()) || depth > MAX_DEPTH {
        return effect;
    }
    let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
    let mut cursor = WordCursor::new(&texts);
    let rest = |cursor: &WordCursor<'_>| &words[words.len() - cursor.rest.len()..];
    if let Some(wrapper) = cursor.enter_wrapper() {
        let dir = effect.dir.filter(|_| cursor.places.is_empty());
        return wrapped(look_up(command, rest(&cursor), dir, depth + 1), wrapper);
    }

    let program = cursor.program().to_ascii_lowercase();
    let git = GitCall::parse(words, effect.dir.as_deref());
    match &git {
        Some(git) => {
            cursor.advance(git.subcommand_at);
            effect.dir.clone_from(&git.dir);
        }
        None => cursor.advance(1),
    }
    // Whether an option could have made the command do something else.
    let mut has_other_uses = false;
    for (row, after) in ROWS.rows(family(&program), &cursor) {
        let arguments = Arguments::parse(rest(&after), &[row.valued, row.output].join(" "));
        if !row.when.is_empty() && !arguments.has(row.when) {
            has_other_uses = true;
            continue;
        }
        effect.kind = with_options(row.kind, &arguments, row.unless);
        effect.dir.take_if(|_| !after.places.is_empty());
        let words = rest(&after);
        let mut call = Call { command, program: &program, words, arguments, row, depth, effect };
        if call.effect.kind == row.kind || call.effect.kind == EffectKind::Formats {
            (row.targets)(&mut call);
        }
        let is_computed = words.iter().any(|word| word.kind == WordKind::Dynamic);
        let is_steered = git.is_some_and(|git| git.has_settings) || (has_other_uses && is_computed);
        if call.effect.kind == EffectKind::Reads && is_steered {
            call.effect.kind = EffectKind::LeavesFiles;
        }
        return call.effect;
    }

    if let Some(dashes) = texts.iter().position(|&text| text == "--") {
        let inner = look_up(command, &words[dashes + 1..], effect.dir.clone(), depth + 1);
        if ![EffectKind::Unknown, EffectKind::Reads].contains(&inner.kind) {
            return inner;
        }
    }
    Effect { unexplained: words[1..].to_vec(), ..effect }
}

/// The name that the table has for a program: `python` for `python3.12`.
fn family(program: &str) -> &str {
    let stem = program.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if ["python", "pypy", "pip"].contains(&stem) { stem } else { program }
}

/// What is left of a command's effect when a wrapper runs it.
fn wrapped(inner: Effect, wrapper: WrapperKind) -> Effect {
    use EffectKind::{Builds, Formats, LeavesFiles, Reads};
    let kind = if inner.kind == Reads { LeavesFiles } else { inner.kind };
    match wrapper {
        // The paths are another machine's, which may or may not have the project mounted.
        WrapperKind::Remote if kind.spares_source() || matches!(kind, Builds | Formats) => {
            Effect { kind, ..Effect::default() }
        }
        WrapperKind::Remote => Effect::default(),
        WrapperKind::Prefix | WrapperKind::Launcher => Effect { kind, ..inner },
    }
}

/// The kind of effect, once the options that mean the same to all programs are counted.
fn with_options(kind: EffectKind, arguments: &Arguments, idle_options: &str) -> EffectKind {
    use EffectKind::{Checks, Formats, LeavesFiles, Reads, Unknown};
    let is_idle = arguments.has(idle_options) || arguments.has(IDLE_OPTIONS);
    match kind {
        Reads | Unknown => kind,
        Formats if is_idle || arguments.has(REPORTING_OPTIONS) => Checks,
        _ if is_idle => LeavesFiles,
        Checks if arguments.has(FIXING_OPTIONS) => Formats,
        Checks if arguments.has(UPDATING_OPTIONS) => Unknown,
        _ => kind,
    }
}

impl Call<'_> {
    /// Takes the effect of a command that this one runs.
    fn run(&mut self, words: &[Word]) {
        let inner = look_up(self.command, words, self.effect.dir.clone(), self.depth + 1);
        self.effect = wrapped(inner, WrapperKind::Launcher);
    }

    /// The value of the row's `output` option, unless that is the standard output.
    fn output(&self) -> Option<Word> {
        self.arguments.value(self.row.output).filter(|word| word.text != "-").cloned()
    }

    fn add_operands(&mut self, skipped: usize, access: Access, extent: &Extent) {
        for word in self.arguments.operands.iter().skip(skipped) {
            self.effect.add(word, access, extent.clone());
        }
    }
}

impl Effect {
    fn add(&mut self, word: &Word, access: Access, extent: Extent) -> Option<&mut Target> {
        if word.text.is_empty() || is_stream(&word.text) {
            return None;
        }
        let path = word.resolve(self.dir.as_deref());
        self.has_computed_targets |= path.is_none();
        let is_glob = word.kind == WordKind::Glob;
        let follows_link = word.text.ends_with('/')
            || word.text.ends_with("/.")
            || matches!(extent, Extent::Part | Extent::Found(_));
        self.targets.push(Target {
            path: path?,
            is_glob,
            follows_link,
            access,
            extent,
            source: None,
        });
        self.targets.last_mut()
    }

    /// Adds a path that gets the bytes of `source`.
    fn add_from(&mut self, source: &Word, word: &Word, extent: Extent) {
        let source = source.resolve(self.dir.as_deref());
        if let Some(target) = self.add(word, Access::Write, extent) {
            target.source = source;
        }
    }
}

impl Script {
    /// The effect of each command, in order. It knows that `xargs` works on what a `find` before it
    /// prints.
    pub fn effects(&self) -> impl Iterator<Item = Effect> + '_ {
        self.commands.iter().enumerate().map(|(index, command)| {
            let feeder = self.commands[..index].last().filter(|_| command.reads_pipe);
            effect(command, feeder)
        })
    }

    /// The paths that the line plainly writes or removes. Any program may write more.
    pub fn plain_targets(&self) -> impl Iterator<Item = Target> + '_ {
        self.effects().flat_map(|effect| effect.targets).filter(Target::is_plain)
    }

    pub fn surely_writes_nothing(&self) -> bool {
        self.gap.is_none() && self.effects().all(|effect| effect.kind == EffectKind::Reads)
    }
}

impl Command {
    /// The one file whose content is all of its output, and whether it unpacks that on the way.
    pub fn poured_file(&self) -> Option<(&Word, bool)> {
        const UNPACKERS: [&str; 8] =
            ["zcat", "bzcat", "xzcat", "zstdcat", "gunzip", "bunzip2", "unxz", "unzstd"];
        let unpacks = UNPACKERS.contains(&self.program());
        let mut files =
            self.args().iter().filter(|it| !it.text.starts_with('-')).chain(&self.input);
        let file = files.next().filter(|_| files.next().is_none())?;
        (unpacks || self.program() == "cat").then_some((file, unpacks))
    }
}
