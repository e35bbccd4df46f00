//! The words that name a check, a problem or a plan.

use notary_core::words::{Words, words};

use crate::record::Topic;

const PROBLEMS: Words = words(
    "error errors issue issues problem problems violations warning warnings findings offenses \
    diagnostics",
);
const FAILURES: Words = words("fail fails failed failing failure failures regression regressions");
/// Words in a heading or a lead-in that make the list below it a plan.
#[rustfmt::skip]
const PLANNING: &[&str] = &[
    "next step", "to do", "todo", "to verify", "to test", "test plan", "expected", "criteria",
    "checklist", "should", "will ", "'ll ", "would", "make sure", "ensure", "before merging",
    "requirements", "goal", "definition of done",
];

pub(super) fn topic(word: &str) -> Option<Topic> {
    Some(match word {
        "test" | "tests" | "suite" | "suites" | "specs" | "testsuite" | "e2e" | "doctests"
        | "unittests" | "pytest" | "jest" | "vitest" | "rspec" | "mocha" | "phpunit"
        | "playwright" | "pester" | "ctest" | "nextest" | "ci" | "ci/cd" => Topic::Tests,
        "build" | "builds" | "compile" | "compiles" | "compilation" | "compiler" | "syntax" => {
            Topic::Compile
        }
        "typecheck" | "typechecks" | "typechecking" | "typechecker" | "type-check"
        | "type-checks" | "type-checking" | "types" | "typescript" | "tsc" | "mypy" | "pyright"
        | "vue-tsc" | "svelte-check" => Topic::Types,
        "lint" | "lints" | "linter" | "linters" | "linting" | "eslint" | "ruff" | "clippy"
        | "biome" | "vet" | "golangci-lint" | "rubocop" | "flake8" | "pylint" | "shellcheck"
        | "staticcheck" | "oxlint" | "phpstan" | "analyzer" => Topic::Lint,
        "checks" | "gates" | "pre-commit" | "pre-push" | "verification" | "verifications" => {
            Topic::Checks
        }
        _ => return None,
    })
}

/// Whether the list under this heading or lead-in holds things to do or to expect.
pub(super) fn plans(lead_in: &str) -> bool {
    let lead_in = lead_in.to_lowercase().replace("as expected", "");
    PLANNING.iter().any(|words| lead_in.contains(words))
}

/// A word for something that is wrong.
pub(super) fn is_problem(word: &str) -> bool {
    is_failure(word) || PROBLEMS.has(word)
}

pub(super) fn is_failure(word: &str) -> bool {
    FAILURES.has(word)
}

pub(super) fn is_zero(word: &str) -> bool {
    matches!(word, "no" | "0" | "zero" | "without")
}
