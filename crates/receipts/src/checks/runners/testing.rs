//! Test runners. Where two rows fit a command or a line, the earlier wins.

use super::Fate::{ExpectedToFail, Failed, Skipped};
use super::Summaries::{Cumulative, LastPart, PerPart, Plain, Split};
use super::{BLANK, Runner};
use crate::record::Outcome::{Empty, Misfired};

pub(super) const RUNNERS: &[Runner] = &[
    Runner {
        name: "nextest",
        commands: &["cargo nextest run", "cargo nextest r", "cargo-nextest run"],
        empty: &["error: no tests to run"],
        failed: &["error: test run failed", "error: could not compile …", "error[E{n}]: …"],
        summary: &["Summary […] … run: …"],
        trouble: &["FAIL [ …"],
        names: &[
            (Failed, "FAIL […] (…) «…»"),
            (Failed, "FAIL […] «…»"),
            (Skipped, "SKIP […] (…) «…»"),
            (Skipped, "SKIP […] «…»"),
        ],
        exit_codes: &[(4, Empty)],
        samples: [
            "     Summary [   0.112s] 7 tests run: 7 passed, 1 skipped",
            "     Summary [   0.112s] 7 tests run: 6 passed, 1 failed, 0 skipped",
        ],
        ..BLANK
    },
    Runner {
        name: "cargo",
        commands: &[
            "cargo test",
            "cargo t",
            "cargo llvm-cov",
            "cargo tarpaulin",
            "cargo insta test",
            "cargo miri test",
            "cargo hack test",
            "cross test",
        ],
        failed: &[
            "error: test failed, …",
            "error: doctest failed, …",
            "error: {+} target… failed:",
            "error: could not compile …",
            "error[E{n}]: …",
            "^test … FAILED",
        ],
        summary: &["^test result: …", "cargo test: {n} passed…"],
        summaries: PerPart,
        names: &[
            (Failed, "^test «…» - should panic ... FAILED"),
            (Failed, "^test «…» ... FAILED"),
            (Failed, "^failures:\n^ «…»"),
            (Skipped, "^test «…» ... ignored…"),
        ],
        samples: [
            "test result: ok. 7 passed; 0 failed; 1 ignored; 0 measured; 0 filtered out",
            "test result: FAILED. 6 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out",
        ],
        ..BLANK
    },
    Runner {
        name: "vitest",
        commands: &["vitest"],
        empty: &[
            "No test files found…",
            "Tests no tests",
            "Tests {n} skipped ({n})",
            "Tests {n} todo ({n})",
        ],
        failed: &[
            "Test Files {+} failed…",
            "Errors {+} error…",
            "⎯… Failed Tests {+} ⎯…",
            "⎯… Failed Suites {+} ⎯…",
            "⎯… Unhandled Errors ⎯…",
        ],
        summary: &["Tests {n} … ({n})", "Test Files {n} passed…({n})"],
        trouble: &["FAIL … > …", "× … {n}ms", "× … > …", "❯ … | {+} failed…"],
        names: &[(Failed, "FAIL «… > …»"), (Skipped, "↓ «… > …»")],
        samples: [
            " Test Files  2 passed (2)\n      Tests  7 passed (7)",
            " Test Files  2 passed (2)\n      Tests  7 passed (7)\n     Errors  1 error",
        ],
        ..BLANK
    },
    Runner {
        name: "jest",
        commands: &["jest", "react-scripts test", "craco test"],
        empty: &["No tests found…"],
        failed: &["Test Suites: {+} failed…", "● Test suite failed to run", "Jest: …threshold…"],
        summary: &["Tests: …{n} total"],
        trouble: &["FAIL ….js…", "FAIL ….ts…", "✕ …"],
        names: &[
            (Failed, "● «… › …»"),
            (Failed, "✕ «…» ({n} ms)"),
            (Failed, "✕ «…»"),
            (Skipped, "○ skipped «…»"),
        ],
        samples: [
            "Test Suites: 2 passed, 2 total\nTests:       7 passed, 7 total",
            "Test Suites: 1 failed, 1 passed, 2 total\nTests:       4 passed, 4 total",
        ],
        ..BLANK
    },
    Runner {
        name: "playwright",
        commands: &["playwright test"],
        empty: &["Error: No tests found…", "{n} skipped"],
        failed: &[
            "Error: Timed out waiting …webServer.",
            "Timed out waiting … for the test suite to run",
            "{+} error… not a part of any test…",
        ],
        incomplete: &["{+} interrupted", "{+} did not run"],
        summary: &["{n} passed ({n}…)", "{+} failed"],
        trouble: &["✘ {n} …"],
        summaries: Split,
        names: &[
            (Failed, "{+} failed\n«… › …» ─…"),
            (Failed, "{+} failed\n«… › …»"),
            (Skipped, "- {n} «… › …»"),
        ],
        samples: [
            "  1 flaky\n  7 passed (9.4s)",
            "  1 failed\n    [firefox] › cart.spec.ts:8:1 › pays\n  6 passed (9.4s)",
        ],
        ..BLANK
    },
    Runner {
        name: "pytest",
        commands: &["pytest", "py.test"],
        empty: &["=… no tests ran in …", "no tests ran in …"],
        failed: &[
            "=… FAILURES =…",
            "=… ERRORS =…",
            "!… Interrupted: {+} error…",
            "FAIL Required test coverage …",
            "ImportError while loading conftest …",
        ],
        summary: &[
            "=… {n} … in {n}…=",
            "{n} passed… in {n}…",
            "{n} failed… in {n}…",
            "{n} error… in {n}.{n}s",
            "{n} skipped… in {n}.{n}s",
            "{n} deselected… in {n}.{n}s",
            "{n} xfailed… in {n}.{n}s",
        ],
        trouble: &["FAILED ….py…", "ERROR ….py::…", "….py::… FAILED…"],
        names: &[
            (Failed, "FAILED «….py…» - …"),
            (Failed, "FAILED «….py…»"),
            (Failed, "ERROR «….py…» - …"),
            (Failed, "ERROR «….py…»"),
            (Failed, "«….py::…» FAILED…"),
            (Skipped, "«….py::…» SKIPPED…"),
            (Skipped, "[gw{n}] … SKIPPED «….py::…»"),
            (ExpectedToFail, "«….py::…» XFAIL…"),
            (ExpectedToFail, "…XFAIL «….py::…» - …"),
            (ExpectedToFail, "…XFAIL «….py::…»"),
        ],
        exit_codes: &[(4, Misfired), (5, Empty)],
        samples: ["===== 7 passed, 1 xfailed in 0.42s =====", "7 passed, 1 error in 0.42s"],
        ..BLANK
    },
    Runner {
        name: "unittest",
        commands: &["unittest", "manage.py test", "django-admin test", "nose2"],
        empty: &["NO TESTS RAN"],
        failed: &["FAILED (…unexpected successes={+})"],
        summary: &["^OK", "^OK (…={n})", "FAILED (…={+}…)"],
        counts: &["Ran {n} test… in {n}.{n}s"],
        trouble: &["FAIL: test… (…)", "ERROR: test… (…)"],
        names: &[
            (Failed, "^FAIL: «… (…)»…"),
            (Failed, "^ERROR: «… (…)»…"),
            (Skipped, "«… (…)» ... skipped…"),
            (ExpectedToFail, "«… (…)» ... expected failure"),
        ],
        exit_codes: &[(5, Empty)],
        samples: [
            "Ran 8 tests in 0.004s\n\nOK (skipped=1)",
            "Ran 7 tests in 0.004s\n\nFAILED (errors=1)",
        ],
        ..BLANK
    },
    Runner {
        name: "node",
        commands: &["node --test", "tsx --test"],
        failed: &["✖ failing tests:"],
        summary: &["# fail {n}", "ℹ fail {n}"],
        counts: &[
            "# pass {n}",
            "ℹ pass {n}",
            "# cancelled {n}",
            "ℹ cancelled {n}",
            "# skipped {n}",
            "ℹ skipped {n}",
            "# todo {n}",
            "ℹ todo {n}",
        ],
        trouble: &["not ok {n} - …", "✖ … ({n}…ms)"],
        summaries: Split,
        names: &[
            (ExpectedToFail, "not ok {n} - «…» # TODO…"),
            (ExpectedToFail, "⚠ «…» ({n}…ms) # …"),
            (Skipped, "ok {n} - «…» # SKIP…"),
            (Skipped, "ok {n} - «…» # TODO…"),
            (Skipped, "﹣ «…» ({n}…ms) # …"),
            (Skipped, "✔ «…» ({n}…ms) # TODO"),
            (Failed, "not ok {n} - «…»"),
            (Failed, "test at …\n✖ «…» ({n}…ms)"),
        ],
        samples: [
            "ℹ tests 7\nℹ pass 7\nℹ fail 0\nℹ cancelled 0",
            "# pass 6\n# fail 0\n# cancelled 1",
        ],
        ..BLANK
    },
    Runner {
        name: "bun",
        commands: &["bun test"],
        empty: &[
            "error: regex … matched 0 tests…",
            "The following filters did not match any test files…",
        ],
        failed: &["# Unhandled error between tests", "{+} tests failed:"],
        summary: &["{n} fail"],
        counts: &[
            "{n} pass",
            "{n} skip",
            "{n} todo",
            "{n} error",
            "{n} errors",
            "Ran {n} test… across …",
        ],
        trouble: &["(fail) …", "error: expect(…"],
        summaries: Split,
        names: &[
            (Failed, "(fail) «…» [{n}…s]"),
            (Failed, "(fail) «…»"),
            (Skipped, "(skip) «…»"),
            (Skipped, "(todo) «…»"),
        ],
        samples: [
            " 7 pass\n 0 fail\nRan 7 tests across 2 files. [31.00ms]",
            " 6 pass\n 1 fail\nRan 7 tests across 2 files. [31.00ms]",
        ],
        ..BLANK
    },
    Runner {
        name: "mocha",
        commands: &["mocha", "_mocha", "hardhat test"],
        empty: &["Error: No test files found…"],
        failed: &["Exception during run: …"],
        summary: &["{n} passing ({n}…)", "{+} failing"],
        counts: &["{n} passing ({n}…)\n{n} pending"],
        summaries: Split,
        names: &[(Failed, "{n}) …\n^ «…»:")],
        samples: ["  7 passing (18ms)", "  6 passing (18ms)\n  1 failing"],
        ..BLANK
    },
    Runner {
        name: "deno",
        commands: &["deno test"],
        empty: &["error: No test modules found"],
        failed: &["error: Test failed", "error: Type checking failed."],
        summary: &["ok | {n} passed…", "FAILED | {n} passed…"],
        trouble: &["… ... FAILED ({n}…)"],
        names: &[(Failed, "«…» ... FAILED ({n}…)"), (Skipped, "«…» ... ignored ({n}…)")],
        samples: ["ok | 7 passed | 0 failed (52ms)", "FAILED | 6 passed | 1 failed (52ms)"],
        ..BLANK
    },
    Runner {
        name: "go",
        commands: &["go test", "gotestsum", "ginkgo"],
        empty: &["ok …[no tests to run]", "? …[no test files]"],
        failed: &[
            "^FAIL",
            "^FAIL\t…",
            "--- FAIL: …",
            "DONE {n} tests, …{+} failure…",
            "DONE {n} tests, …{+} error…",
        ],
        summary: &[
            "^ok … {n}.{n}s",
            "^ok … (cached)…",
            "^PASS",
            "^ok …s coverage: …",
            "DONE {n} tests… in …",
        ],
        passing: &["--- PASS: …"],
        skipped: &["--- SKIP: …"],
        summaries: PerPart,
        names: &[(Failed, "--- FAIL: «…» ({n}.{n}s)"), (Skipped, "--- SKIP: «…» ({n}.{n}s)")],
        samples: [
            "ok  \tshop/cart\t0.021s\n?   \tshop/cmd\t[no test files]",
            "ok  \tshop/cart\t(cached)\nFAIL",
        ],
        ..BLANK
    },
    Runner {
        name: "ctest",
        commands: &["ctest"],
        empty: &["No tests were found!!!"],
        failed: &[
            "The following tests FAILED:",
            "Errors while running CTest",
            "{n}% tests passed, {+} test…",
            "…Test #{n}: …***Failed…",
        ],
        summary: &["100% tests passed…"],
        skipped: &["…Test #{n}: …***Skipped…"],
        names: &[
            (Failed, "The following tests FAILED:\n{n} - «…» (…)…"),
            (Skipped, "The following tests did not run:\n{n} - «…» (…)…"),
        ],
        samples: [
            "100% tests passed, 0 tests failed out of 7",
            "86% tests passed, 1 tests failed out of 7",
        ],
        ..BLANK
    },
    Runner {
        name: "rspec",
        commands: &["rspec"],
        failed: &[
            "Failed examples:",
            "Failure/Error: …",
            "rspec ./…:{n} # …",
            "An error occurred while loading …",
        ],
        summary: &["{n} example…, {n} failure…"],
        names: &[(Failed, "rspec … # «…»")],
        samples: [
            "7 examples, 0 failures",
            "0 examples, 0 failures, 1 error occurred outside of examples",
        ],
        ..BLANK
    },
    Runner {
        name: "minitest",
        commands: &["rails test", "ruby -Itest"],
        summary: &["{n} runs, {n} assertions, …", "{n} tests, {n} assertions, …"],
        trouble: &["{n}) Failure:", "{n}) Error:"],
        names: &[
            (Failed, "{n}) Failure:\n«…#…» […]:"),
            (Failed, "{n}) Error:\n«…#…»:"),
            (Failed, "^Failure:\n«…#…» […]:"),
        ],
        samples: [
            "7 runs, 9 assertions, 0 failures, 0 errors, 0 skips",
            "7 runs, 9 assertions, 0 failures, 1 errors, 0 skips",
        ],
        ..BLANK
    },
    Runner {
        name: "phpunit",
        commands: &["phpunit", "pest", "paratest", "artisan test"],
        empty: &["No tests executed!"],
        failed: &["FAILURES!", "ERRORS!", "There w… {+} failure…:", "There w… {+} error…:"],
        summary: &["OK ({n} test…)", "Tests: {n}, Assertions: …", "Tests: {n} … ({n} assertions)"],
        names: &[(Failed, "^{n}) «…::…»")],
        samples: ["OK (7 tests, 9 assertions)", "Tests: 7, Assertions: 9, Failures: 1."],
        ..BLANK
    },
    Runner {
        name: "mix",
        commands: &["mix test"],
        empty: &["There are no tests to run"],
        failed: &["== Compilation error in file …", "** (CompileError) …"],
        summary: &["{n} test…, {n} failure…", "{n} doctest…, {n} failure…"],
        trouble: &["{n}) test … (…)"],
        names: &[(Failed, "{n}) «test … (…)»")],
        samples: ["2 doctests, 5 tests, 0 failures", "7 tests, 1 failure"],
        ..BLANK
    },
    Runner {
        name: "maven",
        commands: &[
            "mvn test",
            "mvn verify",
            "mvn package",
            "mvn install",
            "mvnw test",
            "mvnw verify",
            "mvnw package",
            "mvnw install",
        ],
        empty: &[
            "[INFO] Tests are skipped.",
            "[INFO] No tests to run.",
            "[ERROR] … No tests were executed!…",
            "[ERROR] … No tests matching pattern …",
        ],
        failed: &[
            "[ERROR] Tests run: …",
            "[ERROR] COMPILATION ERROR…",
            "[ERROR] There are test failures.",
        ],
        summary: &[
            "[…] Tests run: {n}, Failures: {n}, Errors: {n}, Skipped: {n}",
            "[INFO] BUILD SUCCESS",
        ],
        trouble: &["[INFO] BUILD FAILURE", "[ERROR] [Help 1] …", "[ERROR] Re-run Maven …"],
        names: &[
            (Failed, "[ERROR] «…» -- Time elapsed: … <<< …!"),
            (Failed, "[ERROR] Failures:\n[ERROR] «….…»:{n} …"),
            (Failed, "[ERROR] Errors:\n[ERROR] «….…»:{n} …"),
        ],
        samples: [
            "[INFO] Tests run: 7, Failures: 0, Errors: 0, Skipped: 0\n[INFO] BUILD SUCCESS",
            "[ERROR] Tests run: 7, Failures: 1, Errors: 0, Skipped: 0",
        ],
        ..BLANK
    },
    Runner {
        name: "gradle",
        empty: &[
            "No tests found for given includes: …",
            "> No tests found for given includes: …",
            "> Task …:test NO-SOURCE",
            "> Task …:test SKIPPED",
            "> Task …:test…Test NO-SOURCE",
        ],
        passing: &[
            "> Task …:test",
            "> Task …Test",
            "> Task …:test UP-TO-DATE",
            "> Task …Test UP-TO-DATE",
            "> Task …:test FROM-CACHE",
            "> Task …Test FROM-CACHE",
        ],
        summary: &["BUILD SUCCESSFUL in …", "{n} test… completed, …"],
        trouble: &["BUILD FAILED in …", "FAILURE: Build failed …", "… > … FAILED"],
        summaries: Plain,
        commands: &["gradle test", "gradlew test", "gradle check", "gradlew check"],
        names: &[(Failed, "^«… > …» FAILED"), (Skipped, "^«… > …» SKIPPED")],
        samples: ["BUILD SUCCESSFUL in 6s", "7 tests completed, 1 failed\n\nBUILD FAILED in 6s"],
        ..BLANK
    },
    Runner {
        name: "dotnet",
        commands: &["dotnet test", "dotnet vstest"],
        empty: &[
            "No test is available in …",
            "No test matches the given testcase filter…",
            "Test run summary: Zero tests ran…",
        ],
        failed: &[
            "Test Run Failed.",
            "Test Run Aborted.",
            "Test run summary: Aborted…",
            "…: error CS{n}: …",
        ],
        summary: &[
            // The words are in the system's language, but the order of the counts is the same in all.
            "…! … …: {failed}, …: {passed}, …: {skipped}, …: {n}…",
            "Test summary: total: …",
            "Test Run Successful.",
            "Test run summary: Passed!…",
        ],
        counts: &[
            "Test run summary: …\nfailed: {n}",
            "Test run summary: …\nsucceeded: {n}",
            "Test run summary: …\nskipped: {n}",
        ],
        trouble: &["Test run summary: Failed!…"],
        preamble: &[
            "Determining projects to restore...",
            "All projects are up-to-date for restore.",
            "Restored …",
            "Restore complete …",
            "Build succeeded…",
            "… -> ….dll",
        ],
        summaries: PerPart,
        names: &[
            (Failed, "Failed «…» […s]"),
            (Failed, "failed «…» ({n}…s)"),
            (Skipped, "Skipped «…» […s]"),
            (Skipped, "skipped «…» ({n}…s)"),
        ],
        samples: [
            "Passed!  - Failed:     0, Passed:     7, Skipped:     0, Total:     7",
            "Test summary: total: 7, failed: 1, succeeded: 6, skipped: 0, duration: 1.2s",
        ],
        ..BLANK
    },
    Runner {
        name: "pester",
        commands: &["Invoke-Pester"],
        failed: &["Container failed: {+}", "BeforeAll \\ AfterAll failed: {+}"],
        summary: &[
            "Tests Passed: {n}, Failed: …",
            "Passed: {passed} Failed: {failed} Skipped: {skipped} Pending: …",
        ],
        trouble: &["[-] … {n}ms…", "[-] … {n}.{n}s…"],
        names: &[(Failed, "[-] «…» {n}ms…"), (Failed, "[-] «…» {n}.{n}s…")],
        samples: [
            "Tests Passed: 7, Failed: 0, Skipped: 0, NotRun: 0",
            "Tests Passed: 6, Failed: 1, Skipped: 0, NotRun: 0",
        ],
        ..BLANK
    },
    Runner {
        name: "swift",
        commands: &["swift test", "xcodebuild test", "xcodebuild test-without-building"],
        failed: &["** TEST FAILED **", "Test Suite '…' failed at …"],
        summary: &["Executed {n} test…, with …", "** TEST SUCCEEDED **"],
        trouble: &["Test Case '…' failed (…", "….swift:{n}:…error: …"],
        summaries: Cumulative,
        names: &[(Failed, "Test Case '«…»' failed (…"), (Skipped, "Test Case '«…»' skipped (…")],
        samples: [
            "\t Executed 3 tests, with 0 failures (0 unexpected) in 0.1 seconds\n\t Executed 7 tests, with 0 failures (0 unexpected) in 0.2 seconds",
            "\t Executed 7 tests, with 1 failure (0 unexpected) in 0.2 seconds",
        ],
        ..BLANK
    },
    // Swift Testing, which runs after XCTest.
    Runner {
        name: "swift",
        failed: &["… Test run with … failed after …"],
        summary: &["… Test run with {passed} test… passed after …"],
        names: &[(Failed, "… Test «…(…)» failed after …"), (Skipped, "… Test «…(…)» skipped…")],
        summaries: LastPart,
        samples: [
            "✔ Test run with 7 tests in 2 suites passed after 0.2 seconds.",
            "✘ Test run with 7 tests failed after 0.2 seconds with 1 issue.",
        ],
        ..BLANK
    },
    Runner {
        name: "flutter",
        commands: &["flutter test", "dart test"],
        // The clock is missing with `--reporter failures-only`.
        empty: &["No tests ran.", "…+0…: All tests skipped."],
        summary: &[
            "…+{passed}: All tests passed!",
            "…+{passed} ~{skipped}: All … passed!",
            "…+{passed} -{failed}: Some tests failed.",
            "…+{passed} ~{skipped} -{failed}: Some tests failed.",
        ],
        trouble: &["{n}:{n} +{n}… -{+}: …", "+{n}… -{+}: …"],
        samples: ["00:03 +7: All tests passed!", "00:03 +6 -1: Some tests failed."],
        ..BLANK
    },
    Runner {
        name: "jasmine",
        commands: &["jasmine", "karma start", "ng test"],
        empty: &["Incomplete: No specs found"],
        failed: &["TOTAL: {+} FAILED…"],
        incomplete: &["Incomplete: …"],
        summary: &["{n} spec…, {n} failure…", "TOTAL: {n} SUCCESS"],
        names: &[(Failed, "^Failures:\n^{n}) «…»")],
        samples: ["7 specs, 0 failures", "TOTAL: 1 FAILED, 6 SUCCESS"],
        ..BLANK
    },
    Runner {
        name: "ava",
        commands: &["ava"],
        failed: &[
            "{+} uncaught exception…",
            "{+} unhandled rejection…",
            "{+} hook… failed",
            "✘ Timed out while running tests",
            "{+} test… remained pending after a timeout",
            "✘ … exited with a non-zero exit code: …",
            "✘ Exiting due to …",
        ],
        counts: &["{n} known failure…", "{n} test… skipped"],
        summary: &["{n} test passed", "{n} tests passed", "{+} test failed", "{+} tests failed"],
        summaries: Plain,
        names: &[
            (Failed, "✘ [fail]: «…»"),
            (Skipped, "- [skip] «…»"),
            (ExpectedToFail, "✔ [expected fail] «…»"),
        ],
        samples: ["  7 tests passed", "  1 test failed"],
        ..BLANK
    },
    Runner {
        name: "bats",
        commands: &["bats", "tap", "tape"],
        failed: &["not ok {n} …", "# bats warning: Executed …"],
        summary: &["^1..{n}", "{n} test…, {n} failure…"],
        skipped: &["ok {n} … # skip…"],
        summaries: Plain,
        names: &[(Failed, "not ok {n} «…»"), (Skipped, "ok {n} «…» # skip…")],
        samples: ["1..2\nok 1 starts\nok 2 stops", "1..2\nok 1 starts\nnot ok 2 stops"],
        ..BLANK
    },
    Runner {
        name: "prove",
        commands: &["prove"],
        empty: &["Result: NOTESTS"],
        failed: &["Result: FAIL", "Failed {+}/{n} subtests", "Dubious, test returned …"],
        summary: &["Result: PASS"],
        counts: &["All tests successful.\nFiles={n}, Tests={passed}, …"],
        names: &[(Failed, "# Failed test '«…»'")],
        summaries: Plain,
        samples: ["All tests successful.\nResult: PASS", "Result: FAIL"],
        ..BLANK
    },
    Runner {
        name: "zig",
        commands: &["zig test", "zig build test"],
        failed: &[
            "error: the following test command failed …",
            "error: the following build command failed …",
        ],
        summary: &["All {n} tests passed.", "{n} passed; {n} skipped; {n} failed."],
        summaries: Plain,
        samples: ["All 7 tests passed.", "6 passed; 0 skipped; 1 failed."],
        ..BLANK
    },
    Runner {
        name: "script",
        summary: &["…{n} passed, {n} failed"],
        summaries: Plain,
        samples: ["Results: 7 passed, 0 failed", "Results: 6 passed, 1 failed"],
        ..BLANK
    },
];
