//! This module tells whether an edit left a test with no assertion.
//!
//! A helper can assert under any name. So every statement counts as one that may assert, unless it
//! plainly only sets something up, prints, or is what a lost assertion used to look at.

use std::sync::LazyLock;

use notary_core::words::{Words, words};
use regex::Regex;

/// A longer test is not read, since each of its lines is held against all the others.
const MAX_LINES: usize = 200;
/// A statement of these words alone checks nothing: `pass`, `assert True`, `expect(1).toBe(1)`.
const IDLE: Words = words(
    "pass return end true 1 self t assert asserttrue assertequal assertequals assert_eq equal \
    strictequal expect tobe toequal tobetruthy",
);
const PRINTING: Words = words("print println printf dbg log logf");
const ASSERTING: Words = words("assert expect raises should verify");

static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)(?s:/\*.*?\*/|^""".*?""")|(^| )(#|//).*"#).expect("it is valid")
});

/// Takes the lines of a test's body before and after, without their indentation.
pub(super) fn are_gone(before: &[&str], after: &[&str]) -> bool {
    if before.len().max(after.len()) > MAX_LINES {
        return false;
    }
    let [mut lost, left] = [before, after].map(possible_assertions);
    lost.retain(|it| !left.contains(it));
    let was_looked_at =
        |it: &String| !plainly_asserts(it) && lost.iter().any(|assertion| assertion.contains(it));
    !lost.is_empty() && left.iter().all(was_looked_at)
}

/// Each without its comment, and without the brackets of a block.
fn possible_assertions(lines: &[&str]) -> Vec<String> {
    let text = lines.join("\n");
    let code = COMMENT.replace_all(&text, "");
    let is_edge = |c: char| c.is_whitespace() || "{};".contains(c);
    let statements = code.lines().map(|line| line.trim_matches(is_edge));
    let variables: Vec<&str> = statements.clone().filter_map(assigned_variable).collect();
    statements.filter(|it| may_assert(it, &variables)).map(str::to_owned).collect()
}

fn assigned_variable(statement: &str) -> Option<&str> {
    let (left, _) = statement.split_once(" = ").or_else(|| statement.split_once(" := "))?;
    let is_plain = left.chars().all(|c| c.is_alphanumeric() || "_ ".contains(c));
    left.rsplit(' ').next().filter(|_| is_plain)
}

fn may_assert(statement: &str, variables: &[&str]) -> bool {
    let callee = statement.split('(').next().unwrap_or_default();
    let sets_up = assigned_variable(statement).is_some()
        || callee.split_once('.').is_some_and(|(object, _)| variables.contains(&object));
    let function = callee.rsplit('.').next().unwrap_or_default().trim_end_matches('!');
    let prints = callee.starts_with("console.")
        || (!callee.contains(' ') && PRINTING.has(&function.to_lowercase()));
    !prints && !is_idle(statement) && (plainly_asserts(statement) || !sets_up)
}

fn plainly_asserts(statement: &str) -> bool {
    let code = statement.split(['"', '\'', '`']).next().unwrap_or_default();
    let is_asserting = |word: String| {
        !word.starts_with("expected") && ASSERTING.iter().any(|it| word.contains(it))
    };
    !is_idle(statement) && words_of(code).any(is_asserting)
}

fn is_idle(statement: &str) -> bool {
    // Elsewhere than in `assert.ok(`, that word is a variable.
    !statement.ends_with('(')
        && words_of(&statement.replace(".ok(", "(")).all(|word| IDLE.has(&word))
}

fn words_of(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| !word.is_empty()).map(str::to_lowercase)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_test_is_emptied_only_if_nothing_in_it_may_assert() {
        #[rustfmt::skip]
        let cases = [
            ("a = f() ¦ assert a == 2", "a = f()", true),
            ("a = f() ¦ assert a == 2", "a = f() ¦ # assert a == 2 ¦ assert True", true),
            ("expected = 2 ¦ c = C() ¦ c.add(1) ¦ assert c.n == expected", "expected = 2 ¦ c = C() ¦ c.add(1)", true),
            ("self.assertEqual(f(2), 2)", "f(2)", true),
            ("self.assertEqual(f(2), 2)", "print(f(2)) ¦ pass  # assert it again", true),
            ("self.assertEqual(f(2), 2)", r#""""Checked by hand.""""#, true),
            ("{ ¦ await expect(f()).toBe(2); ¦ })", "{ ¦ expect(true).toBe(true); ¦ })", true),
            ("assert.ok(f())", "/* ¦ assert.ok(f()) ¦ */ ¦ assert.ok(true)", true),
            ("strictEqual(f(), 2));", "{});", true),
            ("assert_eq!( ¦ f(), ¦ 2, ¦ );", "assert!(true);", true),
            ("assert f() == 2", "assert f() == 3", false),
            ("assert f() == 2", "check(f(), 2)", false),
            ("check(f()) ¦ assert f() == 2", "check(f())", false),
            ("assert f() == 2 ¦ assert g()", "assert g()", false),
            ("assert ok ¦ assert f() == 2", "assert ok", false),
            ("m = M() ¦ m.assert_called() ¦ assert f()", "m = M() ¦ m.assert_called()", false),
            ("assert f() ¦ log.assert_called() ¦ assert self.log", "log.assert_called()", false),
            ("assert f() ¦ assert self.log", "assert self.log", false),
            ("assert f()", "e = assertThrows(f)", false),
            ("assert True ¦ a = f()", "a = f()", false),
            ("a = f() ¦ t.Logf(a) ¦ console.assert(a)", "a = f()", false),
        ];
        for (before, after, expected) in cases {
            let [old, new] = [before, after].map(|it| it.split(" ¦ ").collect::<Vec<_>>());
            assert_eq!(super::are_gone(&old, &new), expected, "{before} to {after}");
        }
    }
}
