//! Package scripts, tasks and script files. Only their names tell what they do.

use super::{Call, with_options};
use crate::shell::EffectKind::{self, Builds, Checks, Formats, Installs, LeavesFiles, Unknown};
use crate::shell::{Arguments, Word};
use crate::words::{Words, words};

/// What a word in a task's name says of the task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskSign {
    /// It makes, removes or sets up something.
    Chore,
    /// It shows something, or runs until it is stopped.
    Serves,
    /// It may rewrite what it checks, such as the expectations of a test.
    Rewrites,
    Fixes,
    /// It checks, and its other words may tell what.
    Verifies,
    Formats,
    Tests,
    Types,
    Lint,
    Builds,
}

#[rustfmt::skip]
static SIGNS: &[(TaskSign, Words)] = &[
    (TaskSign::Chore, words("update generate gen clean create seed setup install deploy reset down up")),
    (TaskSign::Serves, words("watch dev serve start list open report")),
    (TaskSign::Rewrites, words("snapshot snapshots bless codegen migrate")),
    (TaskSign::Fixes, words("fix write apply")),
    (TaskSign::Verifies, words("check checks verify validate")),
    (TaskSign::Formats, words("fmt format prettier spotless")),
    (TaskSign::Tests, words("test tests spec specs e2e unit unittest pytest jest vitest coverage runtest runtests")),
    (TaskSign::Types, words("typecheck tsc mypy pyright")),
    (TaskSign::Lint, words("lint eslint clippy vet ruff biome analyze")),
    (TaskSign::Builds, words("build compile assemble")),
];

impl TaskSign {
    /// The signs in the words of one name, in their order.
    pub fn all_in(words: &[String]) -> Vec<Self> {
        let has = |wanted: &str| words.iter().any(|word| word == wanted);
        let sign = |word: &String| match word.as_str() {
            "t" if words.len() == 1 => Some(Self::Tests),
            "type" | "types" if words.len() == 1 || has("check") || has("test") => {
                Some(Self::Types)
            }
            word => SIGNS.iter().find(|(_, listed)| listed.has(word)).map(|&(sign, _)| sign),
        };
        words.iter().filter_map(sign).collect()
    }
}

/// The words of a name such as `test:unit`, `type-check` or `testDebugUnitTest`, in lower case.
pub fn task_words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_ascii_uppercase() && spaced.ends_with(|c: char| c.is_ascii_lowercase()) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_ascii_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// `npm run lint`. Yarn and pnpm also run a package's program by its name: `yarn eslint src`.
pub(super) fn script(call: &mut Call<'_>) {
    let texts: Vec<&str> = call.words.iter().map(|word| word.text.as_str()).collect();
    let mut cursor = super::WordCursor::new(&texts);
    cursor.skip_options();
    let words = &call.words[texts.len() - cursor.rest.len()..];
    call.effect.dir.take_if(|_| !cursor.places.is_empty());
    match words.first().map(|name| kind_of(&name.text)) {
        None if call.program == "yarn" && texts.is_empty() => call.effect.kind = Installs,
        Some(_) if call.program != "npm" && is_program(call, words) => {
            call.run(words);
        }
        kind => settle(call, kind.unwrap_or(LeavesFiles)),
    }
}

/// A script is more often called `install` or `rm` than `yarn` is used to run the system's.
fn is_program(call: &Call<'_>, words: &[Word]) -> bool {
    let effect = super::look_up(call.command, words, None, call.depth + 1);
    matches!(effect.kind, Checks | Formats | Builds)
}

/// `make lint test` is a check, and `make` alone a build. Tasks of mixed kinds may do anything.
pub(super) fn named(call: &mut Call<'_>) {
    let operands = &call.arguments.operands
        [..call.arguments.dashes_at.unwrap_or(call.arguments.operands.len())];
    let is_task =
        |text: &&str| !text.contains('=') && *text != "run" && text.parse::<u32>().is_err();
    let tasks = operands.iter().map(|word| word.text.as_str()).filter(is_task);
    let kinds: Vec<EffectKind> = tasks.map(kind_of).collect();
    let kind = match kinds[..] {
        [] if call.program.ends_with("make") => Builds,
        [] => Unknown,
        _ => [Unknown, Formats, Builds].into_iter().find(|it| kinds.contains(it)).unwrap_or(Checks),
    };
    settle(call, kind);
}

/// A script that runs tests is given tests to read, and not files to write.
pub(super) fn script_file(call: &mut Call<'_>, script: &Word) {
    if task_words(script.program()).iter().any(|word| word == "test" || word == "tests") {
        call.effect.unexplained.clear();
    }
}

fn kind_of(task: &str) -> EffectKind {
    use TaskSign as Sign;
    /// The first line that fits applies. A compiler that checks types may also write its output.
    const KINDS: &[(&[Sign], EffectKind)] = &[
        (&[Sign::Chore, Sign::Rewrites], Unknown),
        (&[Sign::Fixes], Formats),
        (&[Sign::Verifies], Checks),
        (&[Sign::Formats], Formats),
        (&[Sign::Tests, Sign::Lint], Checks),
        (&[Sign::Builds], Builds),
        (&[Sign::Types], Checks),
    ];
    let words = task_words(task);
    let mut signs = Sign::all_in(&words);
    // Maven's goal, which is also the word for a part of a workspace.
    signs.extend(words.iter().any(|word| word == "package").then_some(Sign::Builds));
    let row = KINDS.iter().find(|(listed, _)| signs.iter().any(|sign| listed.contains(sign)));
    row.map_or(Unknown, |&(_, kind)| kind)
}

/// Options after `--` go to the task's own program, so they count too.
fn settle(call: &mut Call<'_>, kind: EffectKind) {
    let words: Vec<Word> = call.words.iter().filter(|word| word.text != "--").cloned().collect();
    let arguments = Arguments::parse(&words, "");
    let updates_snapshots = kind == Checks && arguments.has("-u");
    call.effect.kind = if updates_snapshots { Unknown } else { with_options(kind, &arguments, "") };
}
