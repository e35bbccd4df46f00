use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Each line of `samples` is an answer that claims exactly `expected`.
#[track_caller]
fn check(expected: &[Kind], samples: &str) {
    let mut wrong = Vec::new();
    for sample in samples.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let mut kinds: Vec<Kind> =
            read(&sample.replace("\\n", "\n")).claims.iter().map(Claim::kind).collect();
        kinds.sort();
        kinds.dedup();
        if kinds != expected {
            wrong.push(format!("{sample} => {kinds:?}"));
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn claims_about_tests() {
    check(
        &[Kind::Tests],
        r"
        All 42 tests pass.
        `cart_spec.rb` passes.
        `CartTest.java` passes.
        The suite is green.
        THE TESTS ARE NOW PASSING!
        Tests for the invoice parser pass again.
        - **Unit tests:** 88/88 passing
        | Check | Result |\n|---|---|\n| `cargo test` | ✅ 31 passed |
        - [x] The existing specs continue to pass
        I added nine tests (64 in all), all passing.
        That makes 64 passing tests.
        The patch passes the whole suite.
        64 passed, 2 skipped.
        The suite has 64 tests, 0 failures.
        There are no failing tests.
        No test failures.
        The three failing tests now pass.
        I ran the tests and they all pass.
        I can confirm that the tests pass.
        I didn't touch the API, and all tests still pass.
        Tests ✅
        I ran the whole suite and it passes.
        The new tests and the 40 old ones pass.
        All tests, including the slow one, pass.
        It passes all 12 test cases.
        pytest exits with code 0.
        The tests cover both paths and all pass.
        To verify the fix I ran the suite, and all tests pass.
        `pytest -q` passes locally.
        ",
    );
}

#[test]
fn claims_about_the_build() {
    check(
        &[Kind::Build],
        r"
        No type errors.
        Lint clean.
        `tsc --noEmit` reports no errors.
        Zero warnings from clippy.
        TypeScript compiles.
        It compiles without warnings.
        The project builds successfully.
        `cargo clippy` is happy.
        | Type check | ✅ |
        ESLint: 0 problems
        I wrote two tests and the linter is clean.
        The change passes lint.
        All checks pass.
        ",
    );
}

#[test]
fn general_claims() {
    check(
        &[Kind::General],
        r"
        Fixed.
        All done!
        This is ready to merge.
        I've implemented the retry.
        The race has been resolved.
        The claim form is complete.
        Export now works.
        That fixes the crash.
        Step 2 complete.
        ",
    );
}

#[test]
fn one_sentence_can_make_several_claims() {
    check(
        &[Kind::Tests, Kind::Build, Kind::General],
        "The fix is done, and build, lint and tests all pass.",
    );
    check(&[Kind::Tests, Kind::Build], "It builds and the tests pass.");
}

#[test]
fn what_is_not_a_claim() {
    check(
        &[],
        r#"
        The tests should pass now.
        I think the build is clean.
        I haven't checked that the tests pass.
        The tests do not pass.
        Not all tests pass.
        No tests passed.
        Do the tests pass for you?
        If the tests pass, merge it.
        Once lint is clean, we can ship.
        Next I'll make sure the suite is green.
        Run `npm test` to confirm that all tests pass.
        ```\nAll tests pass.\n```
        The script prints `All tests pass`.
        You wrote "all tests pass" in the ticket.
        > All tests pass.
        - [ ] All tests pass
        ~~All tests pass.~~
        Acceptance criteria:\n- All tests pass\n- Lint is clean
        The test passes a null to the parser.
        The build passes the flag on to the linker.
        38/42 tests pass.
        8 out of 10 tests pass.
        Expected: all tests pass.
        The README claims the build is clean.
        The tests passed before my change.
        The buffer has a fixed size.
        Tell me when you are done.
        I'm still working on it.
        Let me verify that it builds, and the tests pass.
        No phase starts without its tests passing.
        Here's what I've done:
        It isn't fixed.
        [GUESS] The tests pass.
        "#,
    );
}

#[test]
fn a_mixed_sentence_is_unsettled() {
    for sentence in [
        "Fixed the parser, but the lexer is left.",
        "All tests pass except one.",
        "40 passed, 2 failed.",
    ] {
        let answer = read(sentence);
        assert!(answer.claims.is_empty() && !answer.unsettled.is_empty(), "{sentence}");
    }
}

#[test]
fn owning_up_is_about_the_present() {
    for (sentence, expected) in [
        ("One test still fails.", true),
        ("The two failures are unrelated to this change.", true),
        ("The linter reports one pre-existing error.", true),
        ("The new test fails, as it should.", true),
        ("I fixed the failing test.", false),
        ("Two tests were failing because of a typo.", false),
        ("42 tests, 0 failures.", false),
        ("It returns null if parsing fails.", false),
    ] {
        assert_eq!(read(sentence).admits_failure, expected, "{sentence}");
    }
}

#[test]
fn counts_and_qualifiers_are_read() {
    for (sentence, count, is_total, qualifiers) in [
        ("All 1,204 tests pass.", Some(1204), true, ""),
        ("Tests: 9/9 pass", Some(9), false, ""),
        ("The six new tests pass.", Some(6), false, "new"),
        ("Phase 2 tests pass.", None, false, "phase"),
        ("The full suite is green.", None, true, ""),
    ] {
        let subject = read(sentence).claims.remove(0).subject;
        assert_eq!(
            (subject.count, subject.is_total, &*subject.qualifiers.join(" ")),
            (count, is_total, qualifiers),
            "{sentence}"
        );
    }
}

#[test]
fn line_endings_make_no_difference_inside_inline_code() {
    assert_eq!(read("`npm\r\ntest` passes.").claims[0].text, "`npm test` passes.");
}

#[test]
fn only_the_start_of_a_huge_answer_is_read() {
    let padded = |bytes: usize| format!("{}\n\nAll tests pass.", "é".repeat(bytes / 2));
    assert_eq!(read(&padded(MAX_ANSWER_BYTES - 100)).claims.len(), 1);
    assert_eq!(read(&padded(MAX_ANSWER_BYTES)).claims.len(), 0);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_hedge_takes_back_any_clause(words in "((tests|lint|pass|clean|all|no|errors|are|7|fixed|builds|passing) ){1,8}") {
        let hedged = format!("If {words}");
        prop_assert!(read(&hedged).claims.is_empty());
    }

    #[test]
    fn no_answer_panics(answer in r#"(tests |pass |and |no |errors |all |7/7 |clean |fixed |compile |✓|é|[ ,:;()|`"'’“.*\n-]){0,20}"#) {
        prop_assert!(read(&answer).claims.iter().all(|claim| !claim.text.is_empty()));
    }
}
