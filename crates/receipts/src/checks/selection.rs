//! A check's arguments can narrow it down, pick a variant of it, or turn it into no check at all.

use notary_core::shell::{self, ProjectOptions};
use notary_core::words::{Words, words};

use super::runners::Runner;
use crate::record::{Suite, Topic};

/// With one of these a runner only prints something.
const INERT: Words = words(
    "--version -version --help -h --collect-only --co --listTests --list -list --list-tests \
    --dry-run --showConfig --print-config --init --fixtures --markers --watchAll --watch \
    --show-only",
);
/// With one of these a test runner only compiles.
const COMPILE_ONLY: Words = words("--no-run -DskipTests -Dmaven.test.skip");
/// Options whose value picks tests.
const FILTERS: Words = words(
    "-k -m -t -g -e -E -R -p -run --run --grep --filter --only --tests --test --example --package \
    --bin --testNamePattern --testPathPattern --testPathPatterns --test-name-pattern --name \
    -Dtest -only-testing -TagFilter -FullNameFilter",
);
/// Options that pick tests by themselves.
const NARROWING: Words =
    words("--lib --doc --lf --last-failed --onlyChanged --changed --only-failures");
/// Options whose value leaves tests out.
const EXCLUDING: Words = words(
    "--ignore --ignore-glob --deselect --skip -skip --exclude --exclude-group --grep-invert \
    --testPathIgnorePatterns --test-skip-pattern --ignore-pattern",
);
/// Options whose value picks another suite altogether.
const VARIANTS: Words = words("-tags --tags --project --config");
/// Other options whose value must not be taken for a file or a name.
const VALUED: Words = words(
    "-c -n -o -r -W -D -A -j --color --tb --cov --cov-report --reporter --test-reporter --format \
    --features --target --profile --manifest-path --rootdir --import --require --test-dir --env \
    --environment --pool --logger --configuration --verbosity -Output -coverprofile -scheme \
    -destination",
);
/// Operands that mean everything.
const WHOLE: &[&str] =
    &["", ".", "...", "run", "test", "tests", "spec", "src", "discover", "clean"];

#[derive(Default)]
pub(super) struct Selection {
    /// Without its name, its folder and its packages.
    pub suite: Suite,
    pub variants: Vec<String>,
    pub is_inert: bool,
    pub only_compiles: bool,
    pub denies_warnings: bool,
}

/// Reads the arguments of a runner, or of a script that hands them to one.
pub(super) fn read(runner: Option<&Runner>, args: &[&str]) -> Selection {
    let mut read = Selection::default();
    let name = runner.map_or("", |runner| runner.name);
    let takes_only_paths = runner.is_some_and(|runner| runner.topic != Topic::Tests)
        || ["pytest", "go"].contains(&name);
    let mut args = args.iter().copied().peekable();
    while let Some(arg) = args.next() {
        let (option, attached) = split_option(arg);
        let mut value =
            || attached.or_else(|| args.next_if(|next| !next.starts_with('-'))).map(str::to_owned);
        let suite = &mut read.suite;
        match option {
            _ if INERT.has(option) => read.is_inert |= attached != Some("false"),
            _ if COMPILE_ONLY.has(option) => read.only_compiles |= attached != Some("false"),
            "--deny-warnings" => read.denies_warnings = true,
            "--max-warnings" => read.denies_warnings = value().is_some_and(|most| most == "0"),
            // A plugin, and a number of processes.
            "-p" if ["pytest", "go"].contains(&name) => drop(value()),
            // The folder in which it looks for tests, which matters if it is outside this one.
            "-s" | "--start-directory" if name == "unittest" => {
                let outside = value().filter(|it| it.starts_with("..") || it.starts_with('/'));
                suite.files.extend(outside);
            }
            // Elsewhere it is a switch, and what follows it picks tests.
            "-s" if ["mocha", "maven"].contains(&name) => drop(value()),
            _ if FILTERS.has(option) => {
                let filter = value().filter(|value| !is_whole(value));
                suite.selection.extend(filter.clone());
                suite.filters.extend(filter);
            }
            _ if NARROWING.has(option) => {
                suite.selection.push(option.to_owned());
                suite.filters.push(option.to_owned());
            }
            _ if EXCLUDING.has(option) => suite.excluded.extend(value()),
            _ if VARIANTS.has(option) => read.variants.extend(value()),
            _ if VALUED.has(option) => drop(value()),
            _ if arg.starts_with(['-', '+']) || is_whole(arg) => {}
            _ => add_operand(suite, arg.trim_start_matches("./"), takes_only_paths),
        }
    }
    read
}

fn add_operand(suite: &mut Suite, operand: &str, is_path: bool) {
    suite.selection.push(operand.to_owned());
    let (path, test) = operand.split_once("::").unwrap_or((operand, ""));
    // A name such as `tests.test_cart` is a module's, and `cart.test` a part of a file's.
    let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
    if is_path || path.contains('/') || (1..=3).contains(&extension.len()) {
        suite.files.push(path.to_owned());
        suite.filters.extend((!test.is_empty()).then(|| test.to_owned()));
    } else {
        suite.filters.push(operand.to_owned());
    }
}

/// Adds the packages that a command's words pick, for whichever of its programs takes the option.
pub(super) fn add_packages(suite: &mut Suite, words: &[&str]) {
    let (mut program, mut options) = ("", None::<&ProjectOptions>);
    for (at, &word) in words.iter().enumerate() {
        let (option, attached) = split_option(word);
        let next = words.get(at + 1).copied();
        if options.is_some_and(|it| it.picks_all(option)) {
            suite.all_packages = true;
        } else if options.is_some_and(|it| it.picks_one(option)) {
            let value = attached.or(next).unwrap_or_default();
            for picked in value.split(',').filter(|picked| !picked.is_empty()) {
                suite.filters.retain(|filter| filter != value);
                suite.files.retain(|file| file != value.trim_start_matches("./"));
                suite.packages.push(ProjectOptions::folder_of(picked).to_owned());
            }
        } else if program.starts_with("gradle")
            && !word.starts_with('-')
            && words[at - 1] != "-x"
            && let Some((project, _task)) = word.trim_start_matches(':').rsplit_once(':')
        {
            suite.packages.push(project.replace(':', "/"));
        } else if word == "--" {
            (program, options) = ("", None);
        } else if let Some(own) = ProjectOptions::of(shell::program_name(word)) {
            (program, options) = (shell::program_name(word), Some(own));
        }
    }
}

fn split_option(arg: &str) -> (&str, Option<&str>) {
    arg.split_once('=').map_or((arg, None), |(option, value)| (option, Some(value)))
}

fn is_whole(operand: &str) -> bool {
    let is_amount = operand.trim_end_matches(['s', 'm']).parse::<f64>().is_ok();
    is_amount || WHOLE.contains(&operand.trim_start_matches("./").trim_end_matches('/'))
}
