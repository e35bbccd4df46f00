//! Package scripts, task runners' targets and script files are judged by their names.

use std::path::Path;

use notary_core::shell::{self, TaskSign, WordCursor};
use notary_core::words::{Words, words};
use notary_core::workspace::TemporaryFolders;

use crate::record::Topic;

/// Programs whose operands are names of tasks.
const TASK_RUNNERS: Words = words(
    "make gmake just mise task turbo nx lerna moon rake composer gradle gradlew sbt lein bazel \
    bazelisk stack cabal dune meson hatch poe invoke mage forge gleam xtask",
);

/// Programs that run a project's test suite, whichever runner that uses.
const HARNESSES: Words = words("tox nox cypress behave cucumber cucumber-js busted");

/// Programs, and their subcommands that run tests. Receipts knows no line that these print.
const TEST_SUBCOMMANDS: &[(Words, Words)] = &[
    (
        words("terraform tofu dbt helm vp v nimble dub opa buck2 please fastlane scarb aiken sui"),
        words("test"),
    ),
    (words("rebar3"), words("eunit ct")),
    (words("crystal"), words("spec")),
    (words("wdio"), words("run")),
];

/// A package manager's own subcommands, which run no script of that name.
#[rustfmt::skip]
const NOT_SCRIPTS: &[&str] = &[
    "add", "audit", "ci", "create", "i", "info", "init", "install", "link", "list", "ls",
    "outdated", "pm", "rebuild", "remove", "show", "tasks", "uninstall", "update", "upgrade", "use",
    "view", "why",
];

pub(super) struct Task<'a> {
    pub name: &'a str,
    pub topic: Option<Topic>,
}

/// Reads a task's name, and leaves `words` at its arguments.
pub(super) fn read<'a>(words: &mut WordCursor<'a>) -> Option<Task<'a>> {
    let program = words.program();
    let path = *words.rest.first()?;
    let task = |name, topic| Some(Task { name, topic });
    words.advance(1);
    match program {
        "git" => {
            words.skip_options();
            words.eat(&["commit", "push"]).then_some(Task { name: super::GIT_HOOK, topic: None })
        }
        "pre-commit" | "prek" | "lefthook" => {
            words.eat(&["run"]).then_some(Task { name: program, topic: Some(Topic::Checks) })
        }
        "act" => task(program, None),
        "cypress" => {
            words.eat(&["run"]).then_some(Task { name: program, topic: Some(Topic::Tests) })
        }
        _ if HARNESSES.has(program) => {
            let environment = words.rest.iter().find_map(|word| topic_of_name(word));
            task(program, environment.or(Some(Topic::Tests)))
        }
        _ if TASK_RUNNERS.has(program) => target(program, words),
        _ if words.rest.first().is_some_and(|word| is_test_subcommand(program, word)) => {
            words.advance(1);
            task(program, Some(Topic::Tests))
        }
        _ if is_script(path) => {
            let stem = program.rsplit_once('.').map_or(program, |(stem, _)| stem);
            // `build.py` or `check_links.js` could be anything, but a shell script is named for its job.
            let is_shell = !program.contains('.')
                || [".sh", ".bash", ".ps1"].iter().any(|end| program.ends_with(end));
            let by_argument =
                || topic_of_name(words.rest.first()?).filter(|_| is_shell && stem != program);
            let topic = topic_of_name(stem).filter(|&topic| is_shell || topic == Topic::Tests);
            task(program, topic.or_else(by_argument))
        }
        _ => None,
    }
}

fn is_test_subcommand(program: &str, word: &str) -> bool {
    TEST_SUBCOMMANDS.iter().any(|(programs, words)| programs.has(program) && words.has(word))
}

/// Whether a launcher that also has tasks is given one, as in `pixi run test`, and not a program.
pub(super) fn is_task_of_launcher(words: &WordCursor<'_>) -> bool {
    match words.rest {
        [_, "run", name, ..] => {
            ["pixi", "pdm", "hatch", "rye", "pipenv", "devbox", "vp"].contains(&words.program())
                && topic_of_name(name).is_some()
        }
        _ => false,
    }
}

/// Moves past `npm run` and the like, to the script or the binary that it names.
pub(super) fn enter_package_manager(words: &mut WordCursor<'_>) -> bool {
    let mut inner = words.clone();
    let program = inner.program();
    inner.advance(1);
    inner.skip_options();
    let is_entered = match program {
        "npm" | "pnpm" | "yarn" | "bun" => {
            if inner.eat(&["workspace"]) {
                inner.places.extend(inner.rest.first());
                inner.advance(1);
            } else if inner.eat(&["workspaces"]) {
                inner.eat(&["foreach"]);
                inner.skip_options();
            }
            inner.eat(&["run", "run-script"])
                || !inner.rest.first().is_some_and(|word| NOT_SCRIPTS.contains(word))
        }
        "deno" => inner.eat(&["task"]),
        "cargo" => inner.eat(&["xtask", "make"]),
        _ => false,
    };
    if is_entered {
        inner.skip_options();
        *words = inner;
    }
    is_entered
}

/// What a task checks, going by a name such as `test:unit`, `type-check` or `testDebugUnitTest`.
pub(crate) fn topic_of_name(name: &str) -> Option<Topic> {
    let words = shell::task_words(name);
    let signs = TaskSign::all_in(&words);
    let topic_of = |sign: &TaskSign| match sign {
        TaskSign::Tests => Some(Topic::Tests),
        TaskSign::Types => Some(Topic::Types),
        TaskSign::Lint => Some(Topic::Lint),
        TaskSign::Builds => Some(Topic::Compile),
        _ => None,
    };
    let topics: Vec<Topic> = signs.iter().filter_map(topic_of).collect();
    let is_no_check =
        |sign| matches!(sign, &(TaskSign::Chore | TaskSign::Serves | TaskSign::Formats));
    // These run a project's checks, and whatever else it wants done at that point.
    let is_gate = |word: &String| matches!(word.as_str(), "ci" | "precommit" | "preflight");
    match topics[..] {
        _ if signs.iter().any(is_no_check) => None,
        [Topic::Tests, other @ (Topic::Types | Topic::Lint), ..] => Some(other),
        [first, ..] => Some(first),
        [] => (signs.contains(&TaskSign::Verifies) || words.iter().any(is_gate))
            .then_some(Topic::Checks),
    }
}

/// The most telling of a task runner's targets.
fn target<'a>(program: &'a str, words: &mut WordCursor<'a>) -> Option<Task<'a>> {
    let is_make = program.ends_with("make");
    if is_make && words.rest.contains(&"-n") {
        return None;
    }
    let mut targets = Vec::new();
    words.skip_options();
    if words.rest.first().is_some_and(|word| NOT_SCRIPTS.contains(word) && *word != "ci") {
        return None;
    }
    words.eat(&["run", "r", "run-many", "affected"]);
    while let Some(&word) = words.rest.first().filter(|&&word| word != "--" && word != "--tests") {
        // Gradle's `-x test` leaves a task out.
        words.advance(if word == "-x" { 2 } else { 1 });
        let word = word.strip_prefix("--target=").unwrap_or(word);
        if !word.starts_with('-')
            && !word.contains('=')
            && word.parse::<u32>().is_err()
            && !word.contains("$(")
        {
            targets.push(word);
        }
    }
    let by_name = targets.iter().filter_map(|name| Some((topic_of_name(name)?, *name))).min();
    Some(match (by_name, targets.first()) {
        (Some((topic, name)), _) => Task { name, topic: Some(topic) },
        (None, None | Some(&"all")) => {
            Task { name: program, topic: is_make.then_some(Topic::Compile) }
        }
        (None, Some(name)) => Task { name, topic: None },
    })
}

/// A script of the project's. One in a temporary folder is an experiment, and proves nothing.
fn is_script(path: &str) -> bool {
    let is_throwaway = TemporaryFolders::is_spelled_in(Path::new(path))
        || ["$TMP", "${TMP"].iter().any(|start| path.starts_with(start));
    let is_local = path.contains('/') && !path.starts_with(['/', '$', '~']);
    let endings = [".sh", ".bash", ".ps1", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb"];
    !is_throwaway && (is_local || endings.iter().any(|end| path.ends_with(end)))
}
