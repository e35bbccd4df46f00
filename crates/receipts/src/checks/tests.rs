use std::path::Path;

use notary_core::event::Dialect;
use notary_core::shell;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::checks::runners;
use crate::record::Outcome::{self, Doubtful, Empty, Failed, Hidden, Misfired, Passed};
use crate::record::Reading;
use crate::record::{Proof, TestNames};

fn parse(line: &str) -> (Script, Vec<Check>) {
    let script = shell::parse(line, Dialect::Bash, Path::new("/p"), None);
    let own = OwnCommands { tests: vec![vec!["./go".into(), "all".into()]], builds: Vec::new() };
    let checks = find(&script, &own);
    (script, checks)
}

fn readings(line: &str, exit_code: i32, output: &str) -> Vec<Reading> {
    let (script, checks) = parse(line);
    read(&script, &checks, Ending { exit_code: Some(exit_code), output, ..Ending::default() })
        .into_iter()
        .flatten()
        .collect()
}

#[track_caller]
fn check(line: &str, exit_code: i32, output: &str, expected: &[Outcome]) {
    let outcomes: Vec<Outcome> =
        readings(line, exit_code, output).iter().map(|reading| reading.outcome).collect();
    assert_eq!(outcomes, expected, "{line} printing {output}");
}

#[test]
fn every_runner_is_recognised_and_reads_its_samples_through_a_pipe() {
    for runner in runners::all() {
        for command in runner.commands {
            assert_eq!(
                parse(command).1.first().and_then(|check| check.topic),
                Some(runner.topic),
                "{command}"
            );
        }
        let script = if runner.topic == Topic::Tests { "npm test" } else { "npm run lint" };
        for command in runner.commands.first().into_iter().chain([&script]) {
            for (sample, expected) in runner.samples.into_iter().zip([Passed, Failed]) {
                let expected = if sample.is_empty() { Hidden } else { expected };
                check(&format!("{command} 2>&1 | tail -50"), 0, sample, &[expected]);
            }
        }
    }
}

#[test]
fn checks_are_found_through_wrappers() {
    let tests = [
        "cd api && FORCE=1 timeout 60 npx --yes vitest@3 run",
        "uv run --with mock python3 -m pytest",
        "T='cargo +nightly test'; $T",
        "docker compose -f ci.yml exec -T web bundle exec rspec",
        "docker exec app sh -c 'cd /a && go test ./...'",
        "pnpm -r --filter api run test:unit",
        "yarn workspace web jest",
        "make -j4 lint test",
        "just test",
        "mise run test:ci",
        "npx turbo run test --filter=web",
        "./gradlew :app:testDebugUnitTest",
        "bash scripts/run_tests.sh",
        "python manage.py test",
        "pwsh -Command 'Invoke-Pester'",
        "./go all",
        "npm test || true",
        "pixi run test",
        "terraform test",
        "npx wdio run",
    ];
    let builds = [
        "npm run type-check",
        "cargo test --no-run",
        "make",
        "./mvnw -q package -DskipTests",
        "curl -f localhost:8080/healthz",
        "npm run test:types",
    ];
    let others = [
        "cat <<EOF\nnpm test\nEOF",
        "git commit -m 'npm test passes'",
        "grep -r 'npm test' .",
        "echo pytest",
        "pytest --collect-only",
        "cargo --version",
        "npm ci",
        "npm install jest",
        "cargo fmt --check",
        "npm run format:check",
        "prettier --check .",
        "git status",
        "npm run test:watch",
        "npx playwright install",
        "curl example.com/health",
        "python /tmp/test_idea.py",
        "make -n test",
    ];
    for (lines, expected) in [(&tests[..], Some("test")), (&builds, Some("build")), (&others, None)]
    {
        for line in lines {
            assert_eq!(main_topic(&parse(line).1).map(Topic::kind), expected, "{line}");
        }
    }
}

#[test]
fn a_line_that_nests_shells_without_end_is_no_check() {
    assert!(parse(&format!("{}npm test", "docker exec a sh -c ".repeat(2000))).1.is_empty());
}

#[test]
fn only_so_many_checks_of_a_line_are_read() {
    assert_eq!(parse(&"npm test; ".repeat(100)).1.len(), MAX_CHECKS);
}

#[test]
fn a_filter_makes_a_run_partial() {
    for (line, selection) in [
        ("pytest -q --tb short -n 4 tests/", ""),
        ("go test -count=1 -timeout 30s ./...", ""),
        ("cargo test --workspace --features a", ""),
        ("pytest -k cart tests/test_a.py", "cart tests/test_a.py"),
        ("npm test -- --testNamePattern=cart", "cart"),
        ("cargo test --workspace cart", "cart"),
    ] {
        assert_eq!(parse(line).1[0].suite.selection.join(" "), selection, "{line}");
    }
}

#[test]
fn a_pipe_leaves_only_the_summary_to_go_by() {
    let cargo = |passed| format!("test result: ok. {passed} passed; 0 failed; 0 ignored");
    check("pytest | wc -l", 0, "14", &[Hidden]);
    check("pytest | grep passed", 0, "1 failed, 8 passed in 0.10s", &[Failed]);
    check("pytest | grep FAILED", 1, "", &[Hidden]);
    check("set -o pipefail; pytest | tail -1", 1, "", &[Failed]);
    check("set -o pipefail; pytest | sed 1q; exit", 1, "", &[Hidden]);
    check("pytest | head -1; echo ${PIPESTATUS[0]}!", 0, "1!", &[Hidden]);
    check("pytest || true", 0, "1 failed in 0.10s", &[Failed]);
    check("cargo test | tail -3", 0, &format!("running 0 tests\n\n{}", cargo(0)), &[Hidden]);
    check("cargo test | head -1", 0, &cargo(5), &[Hidden]);
    check("go test ./... | grep ^ok", 0, "ok  \ta/b\t0.1s", &[Hidden]);
    check("npx mocha | grep passing", 0, "  4 passing (3ms)", &[Hidden]);
    check("npm run lint | tail -1", 0, "See the manual for this rule.", &[Hidden]);
    check("npx tsc | grep error", 1, "", &[Hidden]);
    check("npx tsc | tail", 0, "", &[Hidden]);
    check("go vet ./... | grep error", 1, "", &[Hidden]);
    check("pytest > a.log; tail -1 a.log", 0, "8 passed in 0.10s", &[Passed]);
    check("pytest > a.log; echo \"code $?\"", 0, "code 1", &[Failed]);
    check("pytest | tail -1; echo \"code $?\"", 0, "code 0", &[Hidden]);
    check("npx eslint . && echo fine; ls", 0, "fine\nerror.js", &[Passed]);
}

#[test]
fn alarming_words_do_not_fail_a_pass() {
    check("pytest | tail", 0, "ERROR: 1 failed, retrying\n8 passed, 1 xfailed in 0.10s", &[Passed]);
    check("pytest", 0, "=== 8 passed, 1 skipped in 0.10s ===", &[Passed]);
    check(
        "go test -v ./...",
        0,
        "--- SKIP: TestA (0.00s)\n--- PASS: TestB (0.00s)\nok  \ta/b\t0.1s",
        &[Passed],
    );
    check(
        "npm test | tail",
        0,
        "test result: ok. 2 passed; 0 failed\n\x1b[31mError: failed\x1b[0m",
        &[Passed],
    );
}

#[test]
fn no_tests_is_no_pass() {
    check("pytest", 0, "=== 2 skipped, 1 warning in 0.10s ===", &[Empty]);
    check("pytest -k x", 5, "4 deselected in 0.10s", &[Empty]);
    check("npm test", 0, "# pass 0\n# fail 0", &[Empty]);
    check("go test ./...", 0, "?   \ta/b\t[no test files]", &[Empty]);
    check("go test -v ./...", 0, "--- SKIP: TestA (0.00s)\nok  \ta/b\t0.1s", &[Empty]);
    check("make test", 0, "make: Nothing to be done for 'test'.", &[Empty]);
}

#[test]
fn a_package_script_that_cannot_fail_proves_nothing_by_its_exit_code() {
    for (line, output, expected) in [
        ("npm run test:unit --if-present", "", Hidden),
        ("pnpm run --if-present build", "", Hidden),
        ("npm run build --if-present", "> shop@1.0.0 build\n> tsc", Passed),
        ("npm test --if-present", "8 passed in 0.10s", Passed),
        ("npm run e2e", "> e2e\n> echo 'to do' && exit 0\n\nto do", Hidden),
        ("npm test", "> a@1.0.0 test\n> true\n\n> b@1.0.0 test\n> ./suite", Passed),
        ("pnpm build", "> @shop/web@1.0.0 build /p\n> tsc || true", Hidden),
        ("npm test", "> test\n> pytest || true\n\n1 failed in 0.10s", Failed),
        ("npm test", "> test\n> pytest || true\n\n8 passed in 0.10s", Passed),
        ("npm run build", "> prebuild\n> echo go\n\ngo\n\n> build\n> rm -r out; tsc", Passed),
    ] {
        check(line, 0, output, &[expected]);
    }
}

#[test]
fn a_failure_is_laid_on_the_check_that_failed() {
    let both = " 9 pass\n 0 fail\n  × The file is not formatted\nFound 1 error.";
    check("bun run test && bun run lint", 1, both, &[Passed, Failed]);
    check(
        "npx tsc && npm test",
        2,
        "a.ts(1,1): error TS2304: Cannot find name 'b'.",
        &[Failed, Hidden],
    );
    check("./prepare && npm test", 1, "no database", &[Hidden]);
    check("npm test", 1, "  9 passing (3ms)\n✖ 1 problem (1 error, 0 warnings)", &[Hidden]);
    check("npm test", 1, "  9 passing (3ms)\nCoverage is too low", &[Doubtful]);
    check("npx tsc && bun test", 1, " 9 pass\n 1 fail", &[Passed, Failed]);
    check("npx tsc | cat && bun test", 1, " 9 pass\n 1 fail", &[Hidden, Failed]);
    check("timeout 5 npm test", 124, "", &[Doubtful]);
}

#[test]
fn a_wrong_command_says_nothing_about_the_code() {
    check("pytest tset", 4, "ERROR: file or directory not found: tset", &[Misfired]);
    check("npm test", 1, "npm error Missing script: \"test\"", &[Misfired]);
    check("rtk bun run test", 2, "error: unrecognized subcommand 'bun'", &[Misfired]);
    check(
        "ruff check a.py",
        1,
        "a.py:1:1: E902 No such file or directory (os error 2)\nFound 1 error.",
        &[Misfired],
    );
    check(
        "cd gone && npm test",
        1,
        "bash: line 1: cd: gone: No such file or directory",
        &[Misfired],
    );
}

#[test]
fn a_summary_counts_from_a_script_or_a_hook_but_not_from_cat_or_echo() {
    let summary = "Tests:       9 passed, 9 total";
    for line in ["git commit -m a", "./scripts/everything", "make ci"] {
        let reading = readings(line, 0, summary).remove(0);
        assert_eq!(
            (reading.topic, reading.outcome, reading.passed),
            (Topic::Tests, Passed, Some(9)),
            "{line}"
        );
    }
    check("turbo run test | tail", 0, &format!("web:test: {summary}"), &[Passed]);
    check("git commit -m a", 0, "OK\nPASS", &[]);
    check("anywrap --quiet npm test", 0, summary, &[Passed]);
    check("grep -A3 npm test notes", 0, summary, &[]);
    check("cat old.log", 0, summary, &[]);
    check("npm test >/dev/null; cat old.log", 0, summary, &[Hidden]);
    check(&format!("npm test >/dev/null; echo '{summary}'"), 0, summary, &[Hidden]);
}

/// Each file is a real run: `$ command`, its output, and `[exit N]`.
#[test]
fn recorded_runs_are_read_alike_when_they_are_named_and_behind_a_script() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/checks/runners/recorded");
    let mut paths = notary_core::sys::entries_of(&folder).unwrap();
    paths.sort();
    let mut table = Vec::new();
    for path in paths {
        let text = fs_err::read_to_string(&path).unwrap();
        let (command, rest) = text.strip_prefix("$ ").unwrap().split_once('\n').unwrap();
        let (output, code) =
            rest.trim_end().strip_suffix(']').unwrap().rsplit_once("[exit ").unwrap();
        let direct = readings(command, code.parse().unwrap(), output).remove(0);
        assert_eq!(direct.outcome, if code == "0" { Passed } else { Failed }, "{command}");

        let script = if direct.topic == Topic::Tests { "npm test" } else { "npm run lint" };
        let piped = readings(&format!("{script} 2>&1 | cat"), 0, output).remove(0);
        assert_eq!(
            piped.outcome,
            if output.is_empty() { Hidden } else { direct.outcome },
            "{command}"
        );

        let counts = [
            direct.passed,
            direct.failed,
            direct.skipped,
            direct.expected_failures,
            direct.deselected,
        ];
        let counts = counts.map(|count| count.map_or("-".to_owned(), |count| count.to_string()));
        let TestNames { failed, skipped, expected_to_fail } = &direct.names;
        let name = path.file_stem().unwrap().display();
        table.push(format!(
            "{name}: {} {failed:?} {skipped:?} {expected_to_fail:?}",
            counts.join(" ")
        ));
    }
    insta::assert_snapshot!(format!(
        "passed, failed, skipped, expected to fail, deselected; names\n{}",
        table.join("\n")
    ));
}

#[test]
fn a_watched_status_decides_what_the_output_cannot() {
    let no_doc_tests = "running 0 tests\n\ntest result: ok. 0 passed; 0 failed";
    for (line, status, output, outcome, proof) in [
        ("npx tsc | tail", 0, "", Passed, Proof::ExitCode),
        ("npm test | wc -l", 1, "40", Failed, Proof::ExitCode),
        ("npm test | tail -20", 0, "# pass 0\n# fail 0", Empty, Proof::Summary),
        ("pytest | wc -l", 5, "3", Empty, Proof::ExitCode),
        ("cargo test | tail -3", 0, no_doc_tests, Passed, Proof::ExitCode),
        ("cargo test cart | tail -3", 0, no_doc_tests, Hidden, Proof::None),
        ("dotnet test >/dev/null; ls", 0, "", Passed, Proof::ExitCode),
        ("npm test | head -1", 1, "TAP version 13", Hidden, Proof::None),
        ("npm test | grep -q ok", 1, "", Hidden, Proof::None),
        ("(npm test; ls) | cat | head", 1, "", Hidden, Proof::None),
        ("npm test | rg ok", 1, "bash: line 1: rg: command not found", Misfired, Proof::Summary),
        ("pytest | head", 1, "1 failed in 0.10s", Failed, Proof::Summary),
    ] {
        let (script, checks) = parse(line);
        let ending = Ending { exit_code: Some(0), output, is_cut: false, statuses: &[(0, status)] };
        let reading = read(&script, &checks, ending).remove(0).unwrap();
        assert_eq!((reading.outcome, reading.proof), (outcome, proof), "{line}");
    }
}

#[test]
fn a_runner_can_fail_or_run_nothing_under_a_clean_summary() {
    let swift_testing = "✔ Test run with 5 tests in 2 suites passed after 0.1 seconds.";
    let warning = "a.js:2:1: warning eslint(no-empty): Unexpected empty block";
    for (line, output, expected) in [
        ("./gradlew test", "> Task :test NO-SOURCE\n\nBUILD SUCCESSFUL in 2s", Empty),
        (
            "./gradlew test",
            "> Task :a:test NO-SOURCE\n> Task :b:test\n\nBUILD SUCCESSFUL in 2s",
            Passed,
        ),
        ("dotnet test --no-build", "", Empty),
        (
            "dotnet test | cat",
            "Test run summary: Failed!\n  total: 3\n  failed: 1\n  succeeded: 2",
            Failed,
        ),
        (
            "dotnet test | cat",
            "Bestanden!   : Fehler:     0, erfolgreich:     4, übersprungen:     0, gesamt:     4",
            Passed,
        ),
        (
            "pwsh -c Invoke-Pester",
            "Passed: 3 Failed: 2 Skipped: 0 Pending: 0 Inconclusive: 0",
            Failed,
        ),
        (
            "playwright test | cat",
            "  3 passed (2.0s)\n  2 errors were not a part of any test, see above",
            Failed,
        ),
        ("playwright test", "  3 skipped", Empty),
        (
            "jasmine | cat",
            "2 specs, 0 failures\nIncomplete: fit() or fdescribe() was found",
            Doubtful,
        ),
        ("ava | cat", "  3 tests passed\n  2 tests remained pending after a timeout", Failed),
        ("oxlint | cat", warning, Hidden),
        ("oxlint --deny-warnings | cat", warning, Failed),
        ("swift test | cat", swift_testing, Passed),
        ("swift test | tail -1", swift_testing, Hidden),
        ("dart test | cat", "+4 ~1 -2: Some tests failed.", Failed),
        ("npm test -ws | tail -2", "# pass 4\n# fail 0", Hidden),
        ("pnpm --filter typo test", "No projects matched the filters in \"/p\"", Misfired),
        ("npm run lint | tail", " Tasks:    3 successful, 3 total", Passed),
        ("npm run lint | tail", " Tasks:    2 successful, 3 total", Hidden),
        ("npm run build | tail", "✓ built in 1s\nTypeError: x is not a function", Doubtful),
        ("cargo run", "total: 3", Passed),
    ] {
        check(line, 0, output, &[expected]);
    }
    check("cargo run | cat", 0, "total: 3", &[]);
}

#[test]
fn the_words_pick_packages_files_and_tests() {
    for (line, expected) in [
        ("cargo test -p cart --lib sums -- --skip slow", "cart |  | --lib sums | slow"),
        ("cargo test --manifest-path api/Cargo.toml", "api |  |  | "),
        ("cargo test --workspace", "* |  |  | "),
        ("npm test -w web -- src/a.test.ts -t sums", "web | src/a.test.ts | sums | "),
        ("npm --prefix web run lint", "web |  |  | "),
        ("pnpm -r test", "* |  |  | "),
        ("npx turbo run test --filter=web", "web |  |  | "),
        ("yarn workspace web jest cart", "web |  | cart | "),
        ("make -C lib test", "lib |  |  | "),
        ("./gradlew :shop:cart:test --tests CartTest", "shop/cart |  | CartTest | "),
        ("mvn -pl api,web test", "api web |  |  | "),
        ("go test -p 1 ./cart/... -run Sums", " | cart/... | Sums | "),
        (
            "pytest -p no:xdist live a.py::test_b --deselect a.py::c",
            " | live a.py | test_b | a.py::c",
        ),
        ("dotnet test --filter Cart", " |  | Cart | "),
    ] {
        let suite = parse(line).1.remove(0).suite;
        let packages = if suite.all_packages { vec!["*".to_owned()] } else { suite.packages };
        let lists = [packages, suite.files, suite.filters, suite.excluded];
        assert_eq!(lists.map(|list| list.join(" ")).join(" | "), expected, "{line}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_lone_check_that_exits_nonzero_never_passes(
        output in r"(ok |FAIL|9{1,12} |passed|failed|Tests: |total|é|\x1b\[3|[ ,:\r\n\t#|\[\]]){0,30}",
        line in "(npm test|pytest|make|go test|npx tsc)",
    ) {
        prop_assert!(readings(&line, 1, &output).iter().all(|reading| reading.outcome != Passed));
    }

    #[test]
    fn no_line_panics(line in r"((npm|run|test|docker|exec|sh|-c|--|-w|mise|make|python|-m|tail|echo|\||&&|;|>a\.log|a\.log|é|\$\?) ){0,10}") {
        prop_assert!(readings(&line, 0, "ok").len() <= 10);
    }
}
