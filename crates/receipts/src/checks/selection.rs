//! A check's arguments can narrow it down, pick a variant of it, or turn it into no check at all.

/// With one of these a runner only prints something.
#[rustfmt::skip]
const INERT: &[&str] = &[
    "--version", "-version", "--help", "-h", "--collect-only", "--co", "--listTests", "--list",
    "-list", "--list-tests", "--dry-run", "--showConfig", "--print-config", "--init", "--fixtures",
    "--markers", "--watchAll", "--watch", "--show-only",
];
/// With one of these a test runner only compiles.
const COMPILE_ONLY: &[&str] = &["--no-run", "-DskipTests", "-Dmaven.test.skip"];
/// Options whose value picks tests.
#[rustfmt::skip]
const FILTERS: &[&str] = &[
    "-k", "-m", "-t", "-g", "-e", "-E", "-R", "-p", "-run", "--run", "--grep", "--filter", "--only",
    "--tests", "--test", "--example", "--package", "--bin", "--testNamePattern",
    "--testPathPattern", "--testPathPatterns", "--test-name-pattern", "--name", "-Dtest",
    "-only-testing", "-TagFilter", "-FullNameFilter",
];
/// Options that pick tests by themselves.
const NARROWING: &[&str] =
    &["--lib", "--doc", "--lf", "--last-failed", "--onlyChanged", "--changed", "--only-failures"];
/// Options whose value picks another suite altogether.
const VARIANTS: &[&str] = &["-tags", "--tags", "--project", "--config", "--manifest-path"];
/// Other options whose value must not be taken for a file or a name.
#[rustfmt::skip]
const VALUED: &[&str] = &[
    "-c", "-n", "-o", "-r", "-W", "-D", "-A", "-j", "--color", "--tb", "--cov", "--cov-report",
    "--reporter", "--test-reporter", "--format", "--features", "--target", "--profile", "--ignore",
    "--deselect", "--rootdir", "--import", "--require", "--test-dir", "--env", "--environment",
    "--pool", "--logger", "--configuration", "--verbosity", "-Output", "-coverprofile", "-scheme",
    "-destination", "-s", "--skip",
];
/// Operands that mean everything.
const WHOLE: &[&str] =
    &["", ".", "...", "run", "test", "tests", "spec", "src", "discover", "clean"];

#[derive(Default)]
pub(super) struct Arguments {
    pub selection: Vec<String>,
    pub variants: Vec<String>,
    pub is_inert: bool,
    pub only_compiles: bool,
}

pub(super) fn read(args: &[&str]) -> Arguments {
    let mut read = Arguments::default();
    let mut args = args.iter().copied().peekable();
    while let Some(arg) = args.next() {
        let (option, attached) =
            arg.split_once('=').map_or((arg, None), |(option, value)| (option, Some(value)));
        let mut value =
            || attached.or_else(|| args.next_if(|next| !next.starts_with('-'))).map(str::to_owned);
        match option {
            _ if INERT.contains(&option) => read.is_inert |= attached != Some("false"),
            _ if COMPILE_ONLY.contains(&option) => read.only_compiles |= attached != Some("false"),
            _ if FILTERS.contains(&option) => {
                read.selection.extend(value().filter(|value| !is_whole(value)));
            }
            _ if NARROWING.contains(&option) => read.selection.push(option.to_owned()),
            _ if VARIANTS.contains(&option) => read.variants.extend(value()),
            _ if VALUED.contains(&option) => drop(value()),
            _ if arg.starts_with(['-', '+']) || is_whole(arg) => {}
            _ => read.selection.push(arg.trim_start_matches("./").to_owned()),
        }
    }
    read
}

fn is_whole(operand: &str) -> bool {
    let is_amount = operand.trim_end_matches(['s', 'm']).parse::<f64>().is_ok();
    is_amount || WHOLE.contains(&operand.trim_start_matches("./").trim_end_matches('/'))
}
