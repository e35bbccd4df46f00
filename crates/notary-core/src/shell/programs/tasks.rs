//! Package scripts, tasks and script files. Only their names tell what they do.

use super::{Call, with_options};
use crate::shell::EffectKind::{self, Builds, Checks, Formats, Installs, LeavesFiles, Unknown};
use crate::shell::{Arguments, Word};
use crate::words::{Words, words};

/// The words of a task's name that tell its kind. The first line that fits applies.
const TASK_WORDS: &[(EffectKind, Words)] = &[
    (
        Unknown,
        words(
            "update generate gen codegen snapshot snapshots bless clean create seed setup migrate",
        ),
    ),
    (Formats, words("fix write apply")),
    (Checks, words("check checks verify validate")),
    (Formats, words("fmt format prettier")),
    (Checks, words("t test tests spec e2e unit coverage lint typecheck vet analyze")),
    (Builds, words("build compile assemble package")),
];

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
        Some(Unknown | Formats) if call.program != "npm" && is_program(call, words) => {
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
    let words = task_words(task);
    let row = TASK_WORDS.iter().find(|(_, listed)| words.iter().any(|word| listed.has(word)));
    row.map_or(Unknown, |(kind, _)| *kind)
}

/// Options after `--` go to the task's own program, so they count too.
fn settle(call: &mut Call<'_>, kind: EffectKind) {
    let words: Vec<Word> = call.words.iter().filter(|word| word.text != "--").cloned().collect();
    let arguments = Arguments::parse(&words, "");
    let updates_snapshots = kind == Checks && arguments.has("-u");
    call.effect.kind = if updates_snapshots { Unknown } else { with_options(kind, &arguments, "") };
}
