//! This module tells whether an edit left a test with nothing that can fail.

use notary_core::words::{Words, words};

/// The calls that assert, besides those with `assert` in their names.
const ASSERTING: Words = words("expect raises should");
/// A line of these words alone checks nothing: `pass`, `assert True`, `expect(1).toBe(1)`.
const IDLE: Words = words(
    "pass return true 1 self t assert asserttrue assertequal assertequals assert_eq equal \
    strictequal expect tobe toequal tobetruthy",
);

/// Takes a test's lines before and after, without their indentation. Any new line that does
/// something may assert through a helper, so then the answer is no.
pub(super) fn are_gone(before: &[&str], after: &[&str]) -> bool {
    before.iter().any(|line| asserts(line))
        && after.iter().all(|line| is_idle(line) || (before.contains(line) && !asserts(line)))
}

fn asserts(line: &str) -> bool {
    let callee = line.split(['(', '=', '"', '\'', '`']).next().unwrap_or_default();
    let is_asserting = |word: String| {
        !word.starts_with("test") && (word.contains("assert") || ASSERTING.has(&word))
    };
    // In Go, AVA and tape, an object has the assertions: `t.Errorf`, `t.is`, `require.Equal`.
    let is_method = callee.split_once('.').is_some_and(|(object, method)| {
        ["t", "require"].contains(&object) && !method.to_lowercase().starts_with("log")
    });
    !is_idle(line) && (is_method || words_of(callee).any(is_asserting))
}

fn is_idle(line: &str) -> bool {
    let is_comment = ["#", "//", "/*"].iter().any(|start| line.starts_with(start));
    // Elsewhere than in `assert.ok(`, that word is a variable.
    let has_only_idle_words = words_of(&line.replace(".ok(", "(")).all(|word| IDLE.has(&word));
    is_comment || (has_only_idle_words && !line.ends_with('('))
}

fn words_of(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| !word.is_empty()).map(str::to_lowercase)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_test_is_emptied_only_if_nothing_can_fail() {
        #[rustfmt::skip]
        let cases = [
            ("a = f(); assert a == 2", "a = f()", true),
            ("a = f(); assert a == 2", "a = f(); # assert a == 2; assert True", true),
            ("def test_asserts(self):; self.assertEqual(f(), 2)", "def test_asserts(self):; pass", true),
            ("it('expects a', () => {; await expect(f()).toBe(2); })", "it('expects a', () => {; expect(true).toBe(true); })", true),
            ("if f() != 2 {; t.Errorf(\"no\"); }", "if f() != 2 {; }", true),
            ("assert_eq!(; f(),; 2,; )", "assert!(true)", true),
            ("assert.ok(f())", "assert.ok(true)", true),
            ("assert f() == 2", "assert f() == 3", false),
            ("assert f() == 2", "check(f(), 2)", false),
            ("assert f() == 2; assert g()", "assert g()", false),
            ("assert ok; assert f() == 2", "assert ok", false),
            ("assert True; f()", "f()", false),
            ("f(); g()", "f()", false),
            ("check(t, f()); t.Logf(\"a\"); console.error(a)", "check(t, f())", false),
        ];
        for (before, after, expected) in cases {
            let [old, new] = [before, after].map(|it| it.split("; ").collect::<Vec<_>>());
            assert_eq!(super::are_gone(&old, &new), expected, "{before} to {after}");
        }
    }
}
