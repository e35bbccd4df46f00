//! This module tells whether one command is a check, through whatever wraps it.

use std::path::Path;

use notary_core::event::Dialect;
use notary_core::shell::{self, Command, ExitReach, WordCursor};
use notary_core::words::{Words, words};

use super::{Check, OwnCommands, Suite, selection, tasks};
use crate::checks::runners::{self, Runner};
use crate::record::Topic;

/// Programs that are often given a check's words, and never run them.
const NOT_WRAPPERS: Words =
    words("echo printf cat grep rg ag git gh head tail ls find which man pgrep pkill");
const INTERPRETERS: Words = words("python py pypy node tsx ts-node ruby php pwsh powershell");
/// How many words a wrapper that is not in the table may put before the check.
const MAX_WRAPPER_WORDS: usize = 4;

pub(super) fn recognise(command: &Command, own: &OwnCommands) -> Option<Check> {
    let folder = command.dir.as_deref().and_then(Path::to_str).filter(|it| !it.is_empty());
    let texts: Vec<&str> = command.words.iter().map(|it| from_folder(&it.text, folder)).collect();
    // Whether an unknown program ran the tests that it names, only a summary can tell.
    let wrapped = || {
        if NOT_WRAPPERS.has(command.program()) {
            return None;
        }
        let after_dashes = texts.iter().position(|&text| text == "--").map(|at| at + 1);
        let check = (1..=MAX_WRAPPER_WORDS)
            .chain(after_dashes)
            .filter(|&start| texts.get(start).is_some_and(|text| !text.contains('.')))
            .find_map(|start| of_words(&texts[start..], own))?;
        (check.topic == Some(Topic::Tests)).then_some(Check { topic: None, runner: None, ..check })
    };
    let mut check = of_words(&texts, own).or_else(wrapped)?;
    if check.suite.name != super::GIT_HOOK {
        selection::add_packages(&mut check.suite, &texts);
    }
    check.hides_earlier_parts |= check.suite.all_packages && texts.contains(&"npm");
    check.may_be_missing |= texts.contains(&"--if-present");
    Some(check)
}

/// An absolute path picks the same tests as the one from the command's folder.
fn from_folder<'a>(word: &'a str, folder: Option<&str>) -> &'a str {
    match folder.and_then(|folder| word.strip_prefix(folder)) {
        Some("") => ".",
        Some(rest) => rest.strip_prefix('/').unwrap_or(word),
        None => word,
    }
}

fn of_words(texts: &[&str], own: &OwnCommands) -> Option<Check> {
    let mut words = WordCursor::new(texts);
    let mut is_package_script = false;
    // Real commands have two or three layers.
    for _ in 0..=shell::MAX_DEPTH {
        if let Some((topic, length)) = taught(words.rest, own) {
            let name = words.rest[..length].join(" ");
            words.advance(length);
            return check(Some(topic), None, &name, &words, words.rest);
        } else if let Some((runner, args)) = runner(&words) {
            return check(Some(runner.topic), Some(runner), runner.name, &words, &args);
        } else if let Some((line, dialect)) = inner_line(&words) {
            return inner_check(&line, dialect, own);
        } else if compiles_first(&words) {
            let check = check(None, None, words.program(), &words, &[]);
            return check.map(|check| Check { compiles_first: true, ..check });
        } else if is_health_probe(&words) {
            return check(Some(Topic::Health), None, "health", &words, &[]);
        } else if tasks::is_task_of_launcher(&words) {
            words.advance(2);
            is_package_script = true;
        } else if words.enter_wrapper().is_some() || enter_interpreter(&mut words) {
            is_package_script = false;
        } else if tasks::enter_package_manager(&mut words) {
            is_package_script = true;
        } else {
            break;
        }
    }
    let mut after_task = words.clone();
    if let Some(task) = tasks::read(&mut after_task) {
        let args = if task.name == super::GIT_HOOK { &[] } else { after_task.rest };
        return check(task.topic, None, task.name, &after_task, args);
    }
    let (name, args) = words.rest.split_first().filter(|_| is_package_script)?;
    check(tasks::topic_of_name(name), None, name, &words, args)
}

fn check(
    topic: Option<Topic>,
    runner: Option<&'static Runner>,
    name: &str,
    words: &WordCursor<'_>,
    args: &[&str],
) -> Option<Check> {
    let arguments = selection::read(runner, args);
    let is_go = runner.is_some_and(|runner| runner.name == "go");
    let only_compiles = arguments.only_compiles || (is_go && args.contains(&"-c"));
    let variants = arguments.variants.iter().map(String::as_str);
    let name: Vec<&str> = [name].into_iter().chain(variants).collect();
    (!arguments.is_inert).then(|| Check {
        topic: if only_compiles { Some(Topic::Compile) } else { topic },
        runner: runner.filter(|_| !only_compiles),
        suite: Suite {
            name: name.join(" "),
            package: words.places.last().map(|place| (*place).to_owned()),
            ..arguments.suite
        },
        skips_tests: only_compiles,
        denies_warnings: arguments.denies_warnings,
        ..Check::default()
    })
}

/// The topic and length of the project's own command that these words start with.
fn taught(words: &[&str], own: &OwnCommands) -> Option<(Topic, usize)> {
    let tests = own.tests.iter().map(|command| (Topic::Tests, command));
    let builds = own.builds.iter().map(|command| (Topic::Checks, command));
    tests.chain(builds).find_map(|(topic, taught)| {
        let is_same =
            |(a, b): (&String, &&str)| a.trim_start_matches("./") == b.trim_start_matches("./");
        ((1..=words.len()).contains(&taught.len()) && taught.iter().zip(words).all(is_same))
            .then_some((topic, taught.len()))
    })
}

/// The runner that is called, and its arguments without the words that name it.
fn runner<'a>(words: &WordCursor<'a>) -> Option<(&'static Runner, Vec<&'a str>)> {
    let program = words.program();
    let args = words.rest.get(1..).filter(|_| !program.is_empty())?;
    runners::called(program).find_map(|(runner, names)| {
        // Maven and Xcode take their goals in any order; elsewhere a subcommand comes first.
        let is_free = program.starts_with("mvn") || program == "xcodebuild";
        let mut rest = WordCursor::new(args);
        let mut left = args.to_vec();
        for name in names.split_ascii_whitespace() {
            if !name.starts_with('-') && !is_free {
                rest.skip_options();
                rest.eat(&[name]).then_some(())?;
            }
            left.remove(left.iter().position(|&arg| arg == name)?);
        }
        let is_query = left
            .first()
            .is_some_and(|first| ["list", "version", "init", "install"].contains(first));
        (!is_query).then_some((runner, left))
    })
}

/// Moves past `python` or `node` to the module or the file that it runs.
fn enter_interpreter(words: &mut WordCursor<'_>) -> bool {
    let program = words.program().trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    if !INTERPRETERS.has(program) && !shell::SHELLS.has(program) {
        return false;
    }
    let options =
        words.rest[1..].iter().take_while(|word| word.starts_with('-') || **word == "Bypass");
    let is_inline =
        options.clone().any(|option| ["-", "-c", "-e", "-p", "-r", "--eval"].contains(option));
    words.advance(if is_inline { words.rest.len() } else { 1 + options.count() });
    true
}

/// The line that a wrapped shell is given, as in `docker exec app sh -c '…'`.
fn inner_line(words: &WordCursor<'_>) -> Option<(String, Dialect)> {
    let (dialect, options): (_, &[&str]) = match words.program() {
        program if shell::SHELLS.has(program) => (Dialect::Bash, &["-c", "-lc", "-ec"]),
        "nix-shell" => (Dialect::Bash, &["--run"]),
        "pwsh" | "powershell" => (Dialect::PowerShell, &["-c", "-command"]),
        "cmd" => (Dialect::PowerShell, &["/c", "//c"]),
        _ => return None,
    };
    let option =
        words.rest.iter().position(|word| options.contains(&word.to_ascii_lowercase().as_str()))?;
    Some((words.rest[option + 1..].join(" "), dialect))
}

fn inner_check(line: &str, dialect: Dialect, own: &OwnCommands) -> Option<Check> {
    // Each level parses the rest again, so a line that names many shells is not followed.
    if ["sh", "cmd"].iter().map(|name| line.matches(name).count()).sum::<usize>()
        > 4 * shell::MAX_DEPTH
    {
        return None;
    }
    let script = shell::parse(line, dialect, Path::new(""), None);
    let checks = super::find(&script, own).into_iter();
    let mut check = checks.min_by_key(|check| (check.topic.is_none(), check.topic))?;
    check.hides_status |= script.commands[check.index].exit_reach != ExitReach::Binding;
    check.has_inner_line = true;
    Some(check)
}

/// Go is left out, since `go run` is as often given a tool or a throwaway file.
fn compiles_first(words: &WordCursor<'_>) -> bool {
    ["cargo", "dotnet", "swift"].contains(&words.program())
        && words.rest.get(1) == Some(&"run")
        && !words.rest.iter().any(|word| ["--no-build", "--skip-build"].contains(word))
}

fn is_health_probe(words: &WordCursor<'_>) -> bool {
    let is_health_url = |word: &&str| {
        let address = word.split_once("://").map_or(*word, |(_, address)| address);
        let (host, path) = address.split_once('/').unwrap_or((address, ""));
        let last = path.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
        ["localhost", "127.0.0.1", "0.0.0.0", "[::1]"].iter().any(|local| {
            host.strip_prefix(local).is_some_and(|port| port.is_empty() || port.starts_with(':'))
        }) && (path.contains("health")
            || ["ready", "readyz", "livez", "ping", "status", "up"].contains(&last))
    };
    let clients = ["curl", "wget", "http", "xh", "Invoke-WebRequest", "Invoke-RestMethod"];
    clients.contains(&words.program()) && words.rest.iter().any(is_health_url)
}
