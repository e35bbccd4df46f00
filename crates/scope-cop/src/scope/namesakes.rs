//! Matches a test to a source by their names, wherever in its package the source lies.
//!
//! Most projects keep their tests flat, so `tests/test_width.py` is the test of
//! `src/pkg/_width.py`. Names are compared without case, `_`, `-` and a plural's `s`.

use notary_core::workspace::role;

/// A file with one of these names goes by the name of its folder.
const FOLDER_FILES: &[&str] = &["index", "mod", "init", "lib", "main", "test"];

/// Whether a path could be a test at all. Only then is it worth listing the sources.
pub fn may_be_test(path: &str) -> bool {
    TestPath::of(path).is_some()
}

/// Both paths are from the project's folder. Their languages are not compared.
pub fn is_test_of(test: &str, source: &str, is_folder: impl Fn(&str) -> bool) -> bool {
    let Some(test) = TestPath::of(test) else { return false };
    let (folders, stem) = split(source);
    let Some(below) = folders.strip_prefix(&test.package[..]) else { return false };
    if may_be_test(source) || (test.is_beside && !below.is_empty()) {
        return false;
    }
    let mut names: Vec<String> = folders.iter().map(|name| folded(name)).collect();
    if !FOLDER_FILES.contains(&folded(stem).as_str()) {
        names.push(folded(stem));
    }
    let Some((name, above)) = names.split_last() else { return false };

    // `tests/billing/test_utils.py` is no test of `src/auth/utils.py` if there is a `src/billing`.
    let is_another_part = |topic: &&str| {
        let beside = |depth| [&folders[..depth], &[*topic]].concat().join("/");
        !names.contains(&folded(topic))
            && (0..=folders.len()).any(|depth| is_folder(&beside(depth)))
    };
    if test.topics.iter().any(is_another_part) {
        return false;
    }
    // `test_parser_errors` is a test of `parser`, and `test_http_client` of `http/client`.
    let with_folder = above.last().map(|folder| format!("{folder}{name}"));
    let ends = test.subject.match_indices(['_', '-', '.']).map(|(at, _)| at);
    let mut starts = ends.chain([test.subject.len()]).map(|end| folded(&test.subject[..end]));
    test.topics.last().is_some_and(|topic| folded(topic) == *name)
        || starts.any(|start| start == *name || Some(start) == with_folder)
}

struct TestPath<'a> {
    /// The folders above the tests, in which the source must be too.
    package: Vec<&'a str>,
    /// Whether the test is in no folder of tests, and so lies next to its source.
    is_beside: bool,
    /// The folders that it is filed under.
    topics: Vec<&'a str>,
    /// The file's name, without its extension and the marks of a test.
    subject: &'a str,
}

impl<'a> TestPath<'a> {
    fn of(path: &'a str) -> Option<Self> {
        let (mut package, stem) = split(path.strip_suffix(".snap").unwrap_or(path));
        let subject = role::tested_name(stem);
        let is_tests = |name: &str| role::is_test_folder(&name.to_ascii_lowercase());
        // .NET keeps the tests of `Shop` in `Shop.Tests`.
        let at = package.iter().position(|name| is_tests(name) || name.ends_with(".Tests"));
        let Some(at) = at else {
            // Rust keeps the tests of `parser.rs` in `parser/tests.rs`.
            let subject = subject.or_else(|| package.pop().filter(|_| is_tests(stem)))?;
            return Some(Self { package, is_beside: true, topics: Vec::new(), subject });
        };
        let topics = package.split_off(at).into_iter();
        let topics = topics.filter(|name| !is_tests(name));
        let topics = topics
            .map(|name| role::tested_name(name).unwrap_or(name).trim_end_matches('.'))
            .collect();
        Some(Self { package, is_beside: false, topics, subject: subject.unwrap_or(stem) })
    }
}

/// A path's folders, and its file's name without the extension.
fn split(path: &str) -> (Vec<&str>, &str) {
    let mut names: Vec<&str> = path.split('/').collect();
    let file = names.pop().unwrap_or_default();
    (names, file.rsplit_once('.').map_or(file, |(stem, _)| stem))
}

fn folded(name: &str) -> String {
    let letters = name.chars().filter(|letter| letter.is_alphanumeric());
    let name: String = letters.flat_map(char::to_lowercase).collect();
    name.strip_suffix('s').map(str::to_owned).unwrap_or(name)
}
