//! This module holds two versions of a file against each other, and says what became of the tests
//! that it declares and of its ignore comments.
//!
//! It reads lines and their indentation, and parses no language. A test whose name is computed, as
//! in a table of cases, is not seen.

mod assertions;

use std::collections::{BTreeMap, BTreeSet};

use notary_core::secrets;
use notary_core::workspace::{Language, ProjectPath};

use super::code;
use crate::record::{CheckEdit, TestChange};

/// How many of one edit's tests are kept. Those that no longer run come first.
const MAX_TESTS: usize = 40;
const NAME_CHARS: usize = 100;

/// Functions that take a test's name as a string, and those that take a group's.
const TEST_CALLS: &[&str] = &["it", "test", "specify", "scenario", "Deno", "testWidgets"];
const GROUP_WORDS: &[&str] = &["describe", "context", "suite", "class", "mod"];
/// Attributes that make a test of the function below them, in lower case.
const TEST_ATTRIBUTES: &[&str] =
    &["test", "rstest", "parameterizedtest", "fact", "theory", "testmethod"];
/// Statements with which a test's body skips it.
#[rustfmt::skip]
const SKIPPING_STATEMENTS: &[&str] = &[
    "pytest.skip(", "self.skipTest(", "raise unittest.SkipTest", "t.Skip", "t.skip(", "this.skip(",
    "test.skip(", "test.fixme(", "$this->markTest", "throw XCTSkip", "Assert.Ignore(", "skip \"",
    "skip '", "skip(", "pending \"", "pending '", "pending(",
];
#[rustfmt::skip]
const IGNORE_COMMENTS: &[&str] = &[
    "@ts-ignore", "@ts-expect-error", "@ts-nocheck", "eslint-disable", "oxlint-disable",
    "biome-ignore", "deno-lint-ignore", "type: ignore", "pyright: ignore", "mypy: ignore", "noqa",
    "pylint: disable", "nolint", "lint:ignore", "#[allow(", "#![allow(", "#[expect(",
    "rubocop:disable", "@phpstan-ignore", "@Suppress", "pragma warning disable",
    "shellcheck disable", "swiftlint:disable", "// ignore:",
];

/// In a checker's configuration, in lower case.
const IGNORE_SETTINGS: &[&str] =
    &["ignore", "exclude", "disable", "skiplibcheck", "\"off\"", "'off'", "\"allow\""];
/// Words that any two tests have in common.
#[rustfmt::skip]
const SCAFFOLDING: &[&str] = &[
    "def", "fn", "func", "it", "self", "t", "async", "await", "const", "let", "assert", "assert_eq",
    "assertEqual", "equal", "expect", "toBe", "toEqual",
];

#[derive(Default, PartialEq)]
struct DeclaredTest<'a> {
    /// [`TestChange::Skipped`] or [`TestChange::ExpectedToFail`], if its failure would not count.
    mark: Option<TestChange>,
    lines: Vec<&'a str>,
    /// What it runs: its lines without the attributes and the name.
    body: Vec<&'a str>,
}

/// A file's lines, without their indentation, sorted into its tests and the rest.
#[derive(Default)]
struct Outline<'a> {
    tests: BTreeMap<&'a str, DeclaredTest<'a>>,
    rest: Vec<&'a str>,
}

/// `old` and `new` are the whole file, or the same part of it. `None` if it holds no tests.
pub(super) fn of_tests(path: &ProjectPath, old: &str, new: &str) -> Option<CheckEdit> {
    let has_inline_tests = Language::of_source(&path.to_text()) == Some(Language::Rust)
        && (old.contains("test]") || new.contains("test]"));
    if !has_inline_tests && !code::is_test_code(path) {
        return None;
    }
    let (before, after) = (Outline::of(old), Outline::of(new));
    let removed = before.tests.keys().filter(|name| !after.tests.contains_key(*name));
    let mut tests: Vec<_> = removed.map(|&name| (name, TestChange::Removed)).collect();
    for (&name, test) in &after.tests {
        let change = match before.tests.get(name) {
            Some(earlier) if earlier == test => continue,
            Some(earlier) if earlier.mark == test.mark && test.mark.is_some() => continue,
            Some(earlier) if assertions::are_gone(&earlier.body, &test.body) => {
                test.mark.unwrap_or(TestChange::Emptied)
            }
            Some(_) => test.mark.unwrap_or(TestChange::Changed),
            None => test.mark.unwrap_or(TestChange::Added),
        };
        tests.push((name, change));
    }
    tests.sort_by_key(|(_, change)| matches!(change, TestChange::Added | TestChange::Changed));
    tests.truncate(MAX_TESTS);
    let logged = |name: &str| secrets::masked_excerpt(name, NAME_CHARS);
    let with = |wanted| tests.iter().filter(move |(_, it)| *it == wanted).map(|&(name, _)| name);
    let is_renamed = |old: &&str| {
        with(TestChange::Added).any(|new| before.tests[old].resembles(&after.tests[new]))
    };
    Some(CheckEdit {
        renamed: with(TestChange::Removed).filter(is_renamed).map(logged).collect(),
        tests: tests.iter().map(|&(name, it)| (logged(name), it)).collect(),
        spares_code: before.rest == after.rest,
        ignores: 0,
    })
}

/// How many ignore comments an edit added, or took away. One that comes with new code silences no
/// failure of the old code, and is not counted.
pub(super) fn ignores_added(path: &ProjectPath, old: &str, new: &str) -> i32 {
    if code::is_checker_setup(path) {
        return ignore_settings_added(old, new);
    }
    let count = |text: &str| -> usize {
        let present = IGNORE_COMMENTS.iter().filter(|comment| text.contains(*comment));
        present.map(|comment| text.matches(comment).count()).sum()
    };
    let added = count(new).cast_signed() - count(old).cast_signed();
    let without_attributes = |text: &str| {
        let is_kept = |line: &&str| !line.trim_start().starts_with(['#', '@']) || count(line) == 0;
        text.lines().filter(is_kept).collect::<Vec<_>>().join("\n")
    };
    if added > 0 && !code::is_cosmetic(path, &without_attributes(old), &without_attributes(new)) {
        return 0;
    }
    i32::try_from(added).unwrap_or_default()
}

/// 1 if a configuration's lines that switch checks off have grown, and -1 if they have shrunk.
fn ignore_settings_added(old: &str, new: &str) -> i32 {
    let length = |text: &str| -> usize {
        let switches_off = |line: &&str| IGNORE_SETTINGS.iter().any(|word| line.contains(word));
        text.to_lowercase().lines().filter(switches_off).map(|line| line.trim().len()).sum()
    };
    length(new).cmp(&length(old)) as i32
}

impl DeclaredTest<'_> {
    /// Whether at least half of this one's words are in the other.
    fn resembles(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|test| {
            let words = test
                .lines
                .iter()
                .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && c != '_'));
            let is_telling = |word: &&str| {
                !word.is_empty() && !word.starts_with("test") && !SCAFFOLDING.contains(word)
            };
            words.filter(is_telling).collect::<BTreeSet<_>>()
        });
        own.intersection(&others).count() * 2 >= own.len()
    }
}

impl<'a> Outline<'a> {
    fn of(source: &'a str) -> Self {
        let mut outline = Self::default();
        // The test and the marked group that the line is in, each with its indentation.
        let (mut open_test, mut marked_group) =
            (None::<(&str, usize)>, None::<(TestChange, usize)>);
        let mut marked_file = None;
        let mut attributes: Vec<&str> = Vec::new();
        for whole in source.trim_start_matches('\u{feff}').lines() {
            let (line, indent) = (whole.trim(), whole.len() - whole.trim_start().len());
            if line.is_empty() {
                continue;
            }
            let is_bracket = line.starts_with(['{', '}', ')', ']']) || line == "end";
            let is_inside = |outer: usize| indent > outer || (indent == outer && is_bracket);
            if let Some((name, _)) = open_test.filter(|&(_, outer)| is_inside(outer)) {
                let test = outline.tests.entry(name).or_default();
                test.mark = test.mark.or_else(|| mark_of_statement(line));
                test.lines.push(line);
                test.body.push(line);
                continue;
            }
            open_test = None;
            marked_group = marked_group.filter(|&(_, outer)| is_inside(outer));
            if line.starts_with(['@', '[']) || line.starts_with("#[") || is_unclosed(&attributes) {
                attributes.push(line);
                continue;
            }
            let by_attribute = attributes.iter().find_map(|line| mark_of_attribute(line));
            let mark = by_attribute.or_else(|| mark_of_call(line));
            if let Some(name) = declared_name(line, &attributes) {
                let test = outline.tests.entry(name).or_default();
                test.mark = test.mark.or(mark).or(marked_group.map(|it| it.0)).or(marked_file);
                test.lines.append(&mut attributes);
                test.lines.push(line);
                let after_name = line.split_once(name).map_or("", |(_, rest)| rest);
                let opening = after_name.split_once("=>").or_else(|| after_name.split_once('{'));
                test.body.extend(opening.map(|(_, code)| code));
                open_test = Some((name, indent));
                continue;
            }
            if let Some(marks) = line.strip_prefix("pytestmark = ") {
                marked_file = mark_of_attribute(&format!("@{}", marks.trim_start_matches('[')));
            } else if marked_group.is_none() && opens_group(line) {
                marked_group = mark.map(|mark| (mark, indent));
            }
            outline.rest.append(&mut attributes);
            outline.rest.push(line);
        }
        outline
    }
}

/// Whether the last attribute goes on in the next line.
fn is_unclosed(attributes: &[&str]) -> bool {
    let count = |brackets: [char; 2]| -> usize {
        attributes.iter().map(|line| line.matches(brackets).count()).sum()
    };
    // A bracket inside a string must not swallow the rest of the file.
    attributes.len() < 50 && count(['(', '[']) > count([')', ']'])
}

/// The dotted name that a line starts with, in its parts, and what follows it.
fn callee(line: &str) -> (Vec<&str>, &str) {
    let end = line.find(|c: char| !c.is_alphanumeric() && !"._".contains(c)).unwrap_or(line.len());
    (line[..end].split('.').collect(), &line[end..])
}

fn opens_group(line: &str) -> bool {
    let mut words = line.split(|c: char| !c.is_alphanumeric()).take(3);
    words.any(|word| GROUP_WORDS.contains(&word.trim_start_matches('x')))
}

fn declared_name<'a>(line: &'a str, attributes: &[&str]) -> Option<&'a str> {
    let (parts, rest) = callee(line);
    let is_group = parts.iter().any(|part| GROUP_WORDS.contains(part));
    if TEST_CALLS.contains(&parts[0].trim_start_matches('x')) && !is_group {
        // `it.skipIf(slow)('name', …)` has its name in a second call.
        let conditional = rest.split_once(")(").filter(|_| parts.len() > 1);
        let mut arguments = [Some(rest), conditional.map(|it| it.1)].into_iter().flatten();
        return arguments.find_map(|it| quoted(it.trim_start_matches(['(', ' '])));
    }
    let head = line.split('(').next()?;
    let name = quoted(head.trim_start_matches("fun ")).or(head.split_whitespace().next_back())?;
    let is_function = head.split(' ').any(|word| ["def", "func", "function"].contains(&word));
    let is_named_as_test =
        (name.starts_with("test") || name.starts_with("Test")) && name != "TestMain";
    let is_attributed = attributes.iter().any(|line| {
        let name = attribute_name(line);
        TEST_ATTRIBUTES.contains(&name.rsplit(':').next().unwrap_or_default())
    });
    ((is_function && is_named_as_test) || (is_attributed && line.contains('('))).then_some(name)
}

/// The string that a text starts with.
fn quoted(text: &str) -> Option<&str> {
    let quote = text.chars().next().filter(|c| "'\"`".contains(*c))?;
    let inside = &text[1..];
    let (end, _) = inside.match_indices(quote).find(|&(at, _)| !inside[..at].ends_with('\\'))?;
    Some(&inside[..end]).filter(|name| !name.is_empty())
}

/// `pytest.mark.skip` for `@pytest.mark.skip(reason="…")`, in lower case.
fn attribute_name(line: &str) -> String {
    let Some(inside) = ["@", "#[", "["].iter().find_map(|start| line.strip_prefix(start)) else {
        return String::new();
    };
    inside.split(['(', ']', '=']).next().unwrap_or_default().trim().to_lowercase()
}

fn mark_of_attribute(line: &str) -> Option<TestChange> {
    let name = attribute_name(line);
    let has = |words: &[&str]| words.iter().any(|word| name.contains(word));
    if has(&["xfail", "expectedfailure"]) {
        return Some(TestChange::ExpectedToFail);
    }
    (has(&["skip", "ignore", "disabled"]) || line.contains("(Skip ="))
        .then_some(TestChange::Skipped)
}

/// `xit(…)`, `test.skip(…)` and `test('name', { skip: true }, …)`.
fn mark_of_call(line: &str) -> Option<TestChange> {
    let (parts, rest) = callee(line);
    let has = |words: &[&str]| parts[1..].iter().any(|part| words.contains(part));
    if has(&["failing", "fails", "fail"]) {
        return Some(TestChange::ExpectedToFail);
    }
    let has_option = ["{ skip", "{skip", "{ todo", ", skip:"].iter().any(|it| rest.contains(it));
    let is_skipped = parts[0].starts_with('x')
        || has(&["skip", "skipIf", "todo", "fixme", "ignore"])
        || (has_option && !rest.contains("skip: false"));
    is_skipped.then_some(TestChange::Skipped)
}

fn mark_of_statement(line: &str) -> Option<TestChange> {
    if line.starts_with("pytest.xfail(") || line.starts_with("test.fail(") {
        return Some(TestChange::ExpectedToFail);
    }
    SKIPPING_STATEMENTS.iter().any(|it| line.starts_with(it)).then_some(TestChange::Skipped)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_runners_tests_are_followed_through_an_edit() {
        const PY: &str = "class A(T):\n    def test_a(self):\n        x(1)\n\n    def test_b(self):\n        x(2)\n";
        const JS: &str = "describe('cart', () => {\n  it('it\\'s a', () => {\n    x(1)\n  })\n  test(\"b\", () => x(2))\n})\n";
        const GO: &str = "func TestA(t *testing.T) {\n\tx(1)\n}\n\nfunc helper() {\n\tx(2)\n}\n";
        const RS: &str = "fn f() {\n    x(0)\n}\nmod tests {\n    #[tokio::test]\n    async fn a() {\n        x(1)\n    }\n}\n";
        const JAVA: &str = "class ATest {\n  @Test\n  void a() {\n    x(1);\n  }\n}\n";
        const CS: &str = "[Fact]\npublic void A()\n{\n    X(1);\n}\n";
        const RB: &str = "describe Cart do\n  it 'a' do\n    x(1)\n  end\nend\n";
        #[rustfmt::skip]
        let cases = [
            ("test_a.py", PY, "x(2)", "x(3)", "test_b Changed"),
            ("test_a.py", PY, "    def test_a", "    @unittest.skip('why')\n    def test_a", "test_a Skipped"),
            ("test_a.py", PY, "    def test_b", "    @pytest.mark.xfail(\n        reason='why',\n    )\n    def test_b", "test_b ExpectedToFail"),
            ("test_a.py", PY, "    def test_b", "    @pytest.mark.parametrize('skip', [1])\n    def test_b", "test_b Changed"),
            ("test_a.py", PY, "class A", "@skip\nclass A", "test_a Skipped, test_b Skipped"),
            ("test_a.py", PY, "class A", "pytestmark = pytest.mark.skip\nclass A", "test_a Skipped, test_b Skipped"),
            ("test_a.py", PY, "def test_a", "def _test_a", "test_a Removed"),
            ("test_a.py", PY, "\n", "\r\n", ""),
            ("a.py", PY, "x(2)", "x(3)", ""),
            ("a.test.js", JS, "  it(", "  it.skip(", "it\\'s a Skipped"),
            ("a.test.js", JS, "  it(", "  it.skipIf(ci)(", "it\\'s a Skipped"),
            ("a.test.js", JS, "test(\"b\",", "test(\"b\", { skip: true },", "b Skipped"),
            ("a.test.js", JS, "test(", "test.failing(", "b ExpectedToFail"),
            ("a.test.js", JS, "describe(", "xdescribe(", "b Skipped, it\\'s a Skipped"),
            ("a.test.js", JS, "  test(", "  // test(", "b Removed"),
            ("a.test.js", JS, "\"b\"", "`c`", "b Removed, c Added"),
            ("a_test.go", GO, "\tx(1)", "\tt.Skip(\"why\")\n\tx(1)", "TestA Skipped"),
            ("a_test.go", GO, "x(2)", "x(3)", ""),
            ("src/a.rs", RS, "    async", "    #[ignore = \"why\"]\n    async", "a Skipped"),
            ("ATest.java", JAVA, "  @Test", "  @Disabled\n  @Test", "a Skipped"),
            ("ATests.cs", CS, "[Fact]", "[Fact(Skip = \"why\")]", "A Skipped"),
            ("ATests.cs", CS, "X(1)", "X(2)", "A Changed"),
            ("a_spec.rb", RB, "it 'a'", "xit 'a'", "a Skipped"),
        ];
        for (path, old, from, to, expected) in cases {
            let tests =
                of_tests(&path.into(), old, &old.replace(from, to)).unwrap_or_default().tests;
            let found: Vec<_> = tests.iter().map(|(name, it)| format!("{name} {it:?}")).collect();
            assert_eq!(found.join(", "), expected, "{to} in {path}");
        }
        let spares_code =
            |from| of_tests(&"a.rs".into(), RS, &RS.replace(from, "y")).unwrap().spares_code;
        assert!(spares_code("x(1)") && !spares_code("x(0)"));
    }

    #[test]
    fn an_ignore_comment_counts_if_the_code_stays_as_it_was() {
        for (path, old, new, expected) in [
            ("a.ts", "f(a)", "// @ts-ignore\nf(a)", 1),
            ("a.py", "f(a)", "f(a)  # type: ignore[arg-type]", 1),
            ("a.rs", "fn f() {}", "#[allow(dead_code)]\nfn f() {}", 1),
            ("a.go", "f() //nolint:errcheck", "_ = f()", -1),
            ("pyproject.toml", "[tool.mypy]", "[tool.mypy]\nignore_errors = true", 1),
            ("ruff.toml", "ignore = ['A']", "ignore = ['A', 'B']", 1),
            ("pyproject.toml", "deps = []", "deps = ['types-requests']", 0),
            ("a.go", "f()", "f()\ng() //nolint:errcheck", 0),
        ] {
            assert_eq!(ignores_added(&path.into(), old, new), expected, "{new}");
        }
    }
}
