//! Lines that tell of a run gone wrong, whichever runner it was.

use std::sync::LazyLock;

use super::Template;

type Lines = LazyLock<Vec<Template>>;

/// Prepared at first use, and then once for a whole replay.
macro_rules! lines {
    ($($text:literal,)*) => { LazyLock::new(|| vec![$(Template::new($text)),*]) };
}

/// A task runner took the task for done, and ran nothing.
pub(crate) static TASK_SKIPPED: Lines =
    lines!["make…: '…' is up to date.", "make…: Nothing to be done for …",];

/// The command picked no package, which some tools count as a success.
pub(crate) static NOTHING_PICKED: Lines = lines![
    "No projects matched the filters…",
    "None of the selected packages has a … script",
    "No tasks were executed as part of this run.",
    "NX No tasks were run",
    "go: warning: … matched no packages",
];

/// A task runner's last word on all of its tasks. Any counts in it tell how they went.
pub(crate) static TASKS_ENDED: Lines =
    lines!["Tasks: {n} successful, {n} total", "…NX Successfully ran target…",];

/// A format check failed, which is no check to Receipts, though a test script may end in one.
pub(crate) static FORMAT_FAILED: Lines = lines![
    "[warn] Code style issues found in …",
    "{+} file… would be reformatted…",
    "Diff in ….rs…",
];

/// A task runner reports that what it ran has failed.
pub(crate) static TASK_FAILED: Lines = lines![
    "make…: *** …Error {+}",
    "npm error Lifecycle script …",
    "npm ERR! Test failed…",
    "npm ERR! code ELIFECYCLE",
    "ELIFECYCLE …",
    "ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL…",
    "error Command failed with exit code {+}.",
    "error: script … exited with code {+}",
    "error: Recipe … failed…",
    "[…] ERROR task failed",
    "task: Failed to run task …",
    "ERROR run failed: command exited…",
    "rake aborted!",
];

/// The command was wrong, so its failure says nothing about the code.
pub(crate) static MISFIRED: Lines = lines![
    "…: command not found…",
    "sh: …: not found",
    "…sh: …: No such file or directory",
    "…cd:…o such file or directory…",
    "… is not recognized as …",
    "npm … Missing script: …",
    "npm … enoent …",
    "npm error could not determine executable to run",
    "ERR_PNPM_NO_…",
    "ERR_PNPM_RECURSIVE_RUN_NO_SCRIPT…",
    "ERR_PNPM_RECURSIVE_EXEC_FIRST_FAIL Command … not found",
    "error: Script not found …",
    "error Command … not found.",
    "make…: *** No rule to make target …",
    "make…: *** No targets specified…",
    "error: Justfile does not contain recipe…",
    "mise ERROR no task…",
    "error: Failed to spawn: …",
    "…python…: No module named …",
    "ERROR: file or directory not found: …",
    "ERROR: not found: …",
    "ERROR: usage: …",
    "… E902 No such file or directory…",
    "Usage: …",
    "usage: …",
    "error: unrecognized subcommand …",
    "error: unknown command …",
    "…: error: unrecognized arguments: …",
    "error: unexpected argument …",
    "error: unknown option …",
    "error: no such command: …",
    "error: no test target named …",
    "error: package ID specification …",
    "error: could not find `Cargo.toml` …",
    "Error: unknown flag: …",
    "Error: Cannot find module '/…",
    "CACError: Unknown option …",
    "● Unrecognized CLI Parameter…",
    "Could not find '…'",
    "error TS5023: …",
    "error TS5058: …",
    "flag provided but not defined: …",
    "go: cannot find main module…",
    "go: go.mod file not found…",
    "stat …: directory not found",
    "pattern …: directory prefix …",
    "pattern …: lstat …",
    "no Go files in …",
    "package …: build constraints exclude all Go files…",
    "package … is not in std…",
    "MSBUILD : error MSB100…",
];

/// Something stopped the run before its end.
pub(crate) static KILLED: Lines = lines![
    "Killed",
    "Terminated",
    "…: line {n}: {n} Killed …",
    "!!!… KeyboardInterrupt !!!…",
    "(to show a full traceback on KeyboardInterrupt …",
    "Command timed out after …",
];

/// A crash in any language. A passing test may log the same, so these never settle a run.
pub(crate) static CRASHED: Lines = lines![
    "AssertionError…",
    "SyntaxError: …",
    "ReferenceError: …",
    "TypeError: …",
    "Node.js v{n}.{n}.{n}",
    "FATAL ERROR: …heap…",
    "ModuleNotFoundError: …",
    "Error: Cannot find module …",
    "code: 'ERR_ASSERTION',",
    "code: 'MODULE_NOT_FOUND',",
    "Traceback (most recent call last):",
    "PHP Fatal error: …",
    "thrown in … on line {n}",
    "Segmentation fault…",
];
