//! Compilers, type checkers and linters. Most print nothing when all is well.

use super::{BLANK, Runner};
use crate::record::Topic::{Compile, Lint, Types};

pub(super) const TOOLS: &[Runner] = &[
    Runner {
        name: "tsc",
        topic: Types,
        commands: &[
            "tsc",
            "vue-tsc",
            "tsgo",
            "svelte-check",
            "astro check",
            "deno check",
            "flow check",
        ],
        failed: &["…error TS{n}: …", "svelte-check found {+} error…"],
        samples: ["", "cart.ts(4,7): error TS2304: Cannot find name 'totl'."],
        ..BLANK
    },
    Runner {
        name: "mypy",
        topic: Types,
        commands: &["mypy", "pyright", "basedpyright", "ty check", "pyrefly check"],
        failed: &[
            "Found {+} error… in {n} file…",
            "{+} error…, {n} warning…, {n} …",
            "….py:{n}:… error: …",
            "error[…-…]: …",
        ],
        summary: &["Success: no issues found…", "0 errors, {n} warning…"],
        samples: [
            "Success: no issues found in 4 source files",
            "2 errors, 0 warnings, 0 informations",
        ],
        ..BLANK
    },
    Runner {
        name: "eslint",
        topic: Lint,
        commands: &["eslint", "next lint", "ng lint", "stylelint", "standard", "xo"],
        failed: &[
            "✖ {n} problem… ({+} error…",
            "{n}:{n} error …",
            "ESLint found too many warnings…",
        ],
        summary: &["✖ {n} problem… (0 errors…", "✔ No ESLint warnings or errors"],
        samples: ["✖ 2 problems (0 errors, 2 warnings)", "✖ 3 problems (1 error, 2 warnings)"],
        ..BLANK
    },
    Runner {
        name: "biome",
        topic: Lint,
        commands: &["biome check", "biome lint", "biome ci", "oxlint", "deno lint"],
        failed: &[
            "Checked {n} file…\nFound {+} error…",
            "Found {n} warning… and {+} error…",
            "Found {+} problem…",
            "× Some errors were emitted…",
            // For an agent, oxlint prints one line for each problem, and no summary.
            "…:{n}:{n}: error …(…): …",
        ],
        warnings: &["…:{n}:{n}: warning …(…): …"],
        summary: &["Checked {n} file…", "Found {n} warning… and 0 errors."],
        samples: [
            "Checked 9 files in 14ms. No fixes applied.",
            "Checked 9 files in 14ms. No fixes applied.\nFound 1 error.",
        ],
        ..BLANK
    },
    Runner {
        name: "ruff",
        topic: Lint,
        commands: &["ruff check"],
        failed: &[
            "Found {+} error.",
            "Found {+} errors.",
            "Found {n} error… fixed, {+} remaining).",
            "[*] {+} fixable with …",
            "F{n} [*] …",
        ],
        summary: &["All checks passed!", "Found {n} error… fixed, 0 remaining)."],
        samples: ["Found 2 errors (2 fixed, 0 remaining).", "Found 1 error."],
        ..BLANK
    },
    // Biome's count without the line above it, which behind a script is taken for Ruff's.
    Runner {
        name: "biome",
        topic: Lint,
        failed: &["Found {+} error.", "Found {+} errors."],
        samples: ["", "Found 2 errors."],
        ..BLANK
    },
    Runner {
        name: "golangci-lint",
        topic: Lint,
        commands: &["golangci-lint run", "go vet", "staticcheck", "govulncheck", "revive"],
        failed: &["{+} issues:", "^….go:{n}:{n}: …"],
        summary: &["0 issues.", "No vulnerabilities found."],
        samples: ["0 issues.", "cart.go:12:2: ineffectual assignment to total (ineffassign)"],
        ..BLANK
    },
    Runner {
        name: "clippy",
        topic: Lint,
        commands: &["cargo clippy"],
        failed: &["error: could not compile …", "error[E{n}]: …"],
        summary: &["Finished … target(s) in …"],
        samples: [
            "    Finished `dev` profile [unoptimized] target(s) in 1.04s",
            "error: could not compile `shop` (lib) due to 2 previous errors",
        ],
        ..BLANK
    },
    Runner {
        name: "linter",
        topic: Lint,
        commands: &[
            "flake8",
            "pylint",
            "rubocop",
            "shellcheck",
            "phpstan",
            "psalm",
            "phpcs",
            "swiftlint",
            "ktlint",
            "detekt",
            "hadolint",
            "actionlint",
            "yamllint",
            "clang-tidy",
            "cppcheck",
            "tflint",
            "mix credo",
            "flutter analyze",
            "dart analyze",
            "Invoke-ScriptAnalyzer",
        ],
        failed: &[
            "….py:{n}:{n}: E{n}…",
            "….py:{n}:{n}: F{n}…",
            "{n} file… inspected, {+} offense… detected",
            "[ERROR] Found {+} error…",
            "…^ SC{n} (…",
            "{+} issue… found.…",
        ],
        summary: &[
            "{n} file… inspected, no offenses detected",
            "[OK] No errors",
            "No issues found!…",
        ],
        samples: [
            "4 files inspected, no offenses detected",
            "cart.py:3:1: F401 'os' imported but unused",
        ],
        ..BLANK
    },
    Runner {
        name: "rustc",
        topic: Compile,
        commands: &["cargo build", "cargo b", "cargo check", "cargo c", "cargo doc", "rustc"],
        failed: &["error: could not compile …", "error[E{n}]: …", "error: aborting due to …"],
        summary: &["Finished … target(s) in …"],
        samples: [
            "    Finished `release` profile [optimized] target(s) in 9.10s",
            "error[E0425]: cannot find value `totl` in this scope",
        ],
        ..BLANK
    },
    Runner {
        name: "go build",
        topic: Compile,
        commands: &["go build"],
        failed: &["^….go:{n}:{n}: …"],
        samples: ["", "# shop\n./cart.go:9:2: undefined: totl"],
        ..BLANK
    },
    Runner {
        name: "bundler",
        topic: Compile,
        commands: &[
            "vite build",
            "next build",
            "nuxt build",
            "astro build",
            "ng build",
            "nest build",
            "webpack",
            "rollup",
            "esbuild",
            "tsup",
            "parcel build",
            "bun build",
            "docker build",
            "docker compose build",
        ],
        failed: &[
            "Failed to compile.",
            "error during build:",
            "> Build error occurred",
            "✘ [ERROR] …",
            "webpack … compiled with {+} error…",
            "ERROR: failed to solve: …",
            "ERROR: failed to build: …",
        ],
        summary: &[
            "✓ built in …",
            "✓ Compiled successfully…",
            "webpack … compiled successfully…",
            "…Build success in …",
            "○ (Static) …",
        ],
        samples: ["✓ built in 1.84s", "error during build:\nCould not resolve \"./cart\""],
        ..BLANK
    },
    // MSBuild counts its errors in the system's language.
    Runner {
        name: "compiler",
        topic: Compile,
        failed: &[
            "{+} Err…(s)",
            "{+} Errores",
            "{+} Fehler",
            "{+} 个错误",
            "{+} エラー",
            "Ошибок: {+}",
        ],
        summary: &["0 Err…(s)", "0 Errores", "0 Fehler", "0 个错误", "0 エラー", "Ошибок: 0"],
        samples: ["    0 Aviso(s)\n    0 Erro(s)", "    0 Warnung(en)\n    2 Fehler"],
        ..BLANK
    },
    Runner {
        name: "compiler",
        topic: Compile,
        commands: &[
            "gcc",
            "g++",
            "cc",
            "c++",
            "clang",
            "clang++",
            "cmake --build",
            "ninja",
            "meson compile",
            "javac",
            "kotlinc",
            "swift build",
            "xcodebuild",
            "dotnet build",
            "dotnet publish",
            "msbuild",
            "mvn compile",
            "mvnw compile",
            "mix compile",
            "zig build",
            "flutter build",
            "bazel build",
            "py_compile",
            "compileall",
            "node --check",
            "bash -n",
            "sh -n",
            "php -l",
            "ruby -c",
            "terraform validate",
        ],
        failed: &[
            "…:{n}: error: …",
            "…:{n}: fatal error: …",
            "…): error …{n}: …",
            "collect2: error: …",
            "ninja: build stopped…",
            "Build FAILED.",
            "** BUILD FAILED **",
            "BUILD FAILED in …",
            "[INFO] BUILD FAILURE",
        ],
        summary: &[
            "Build succeeded…",
            "Build complete!…",
            "** BUILD SUCCEEDED **",
            "BUILD SUCCESSFUL in …",
            "[INFO] BUILD SUCCESS",
            "[100%] Built target …",
        ],
        samples: [
            "Build succeeded.\n    0 Warning(s)\n    0 Error(s)",
            "cart.c:4:10: error: 'totl' undeclared",
        ],
        ..BLANK
    },
];
