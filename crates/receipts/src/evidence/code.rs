//! This module tells which files, and which edits of them, can change how a check goes.

use std::collections::BTreeMap;

use notary_core::client::layout;
use notary_core::workspace::role::{self, Role, extension};
use notary_core::workspace::{Language, ProjectPath};
use serde_json::Value;

/// What is the project's own, but is read by no test or build.
const UNCHECKED_FOLDERS: &[&str] = &[".github", ".vscode", ".idea"];
const UNCHECKED_EXTENSIONS: &[&str] = &["pdf", "gitignore", "gitattributes", "gitkeep", "example"];
/// Languages in which indentation is code.
const INDENTED_EXTENSIONS: &[&str] = &[
    "py", "pyi", "yml", "yaml", "hs", "fs", "nim", "elm", "coffee", "sass", "pug", "haml", "gd",
    "mk",
];

/// Whether a change to this file could change how a check goes. The path is from the file's root.
pub(super) fn is_code(text: &str, is_tracked: impl FnOnce() -> bool) -> bool {
    let is_unchecked = text.split('/').next() == Some(layout::PROJECT_FOLDER)
        || role::is_image(&text.into())
        || UNCHECKED_EXTENSIONS.contains(&extension(text))
        || text.split('/').any(|name| UNCHECKED_FOLDERS.contains(&name));
    !is_unchecked
        && matches!(role::of(&text.into(), is_tracked), Role::Source | Role::Test | Role::Secret)
}

/// Whether a file is a test's source, by its name or its folder. Data and setup are not.
pub(crate) fn is_test_code(path: &ProjectPath) -> bool {
    role::of(path, || true) == Role::Test
        && Language::of_source(&path.to_text()).is_some()
        && !is_test_setup(path)
}

/// Whether a file can say which tests are run: a runner's configuration, a manifest or a script.
pub(crate) fn is_test_setup(path: &ProjectPath) -> bool {
    let name = String::from_utf8_lossy(path.name()).to_lowercase();
    #[rustfmt::skip]
    let names = [
        "makefile", "justfile", "package.json", "deno.json", "conftest.py", ".mocharc", ".rspec",
        "pom.xml", "phpunit.xml", "build.gradle", "taskfile",
    ];
    names.iter().any(|start| name.starts_with(start))
        || ([".config.", ".conf."].iter().any(|part| name.contains(part))
            && !role::is_test_file(&name))
        || ["toml", "ini", "cfg", "sh", "mk"].contains(&extension(&name))
}

/// Whether a file can say what a linter or a type checker reports.
pub(super) fn is_checker_setup(path: &ProjectPath) -> bool {
    #[rustfmt::skip]
    let names = [
        "pyproject.toml", "setup.cfg", "mypy.ini", "ruff.toml", "flake8", "pylintrc", "pyrightconfig",
        "tsconfig", "eslint", "oxlintrc", "biome.json", "golangci", "rubocop", "clippy.toml",
    ];
    let name = path.name().strip_prefix(b".").unwrap_or(path.name());
    names.iter().any(|start| name.starts_with(start.as_bytes()))
}

/// Whether two texts differ only in comments and layout. It goes by lines, and is rough.
pub(crate) fn is_cosmetic(path: &ProjectPath, old: &str, new: &str) -> bool {
    let markers: &[&str] = match extension(&path.to_text()) {
        "py" | "pyi" | "rb" | "sh" | "bash" | "zsh" | "ps1" | "pl" | "r" | "ex" | "exs" | "yml"
        | "yaml" | "toml" | "ini" | "cfg" | "tf" | "" => &["#"],
        "sql" | "lua" | "hs" => &["--"],
        "html" | "xml" => &["<!--"],
        _ => &["//", "/*", "{/*"],
    };
    let text = path.to_text();
    let indents_matter =
        INDENTED_EXTENSIONS.contains(&extension(&text)) || text.ends_with("akefile");
    substance(old, markers, indents_matter).eq(substance(new, markers, indents_matter))
}

/// The characters of the code. They come one by one, as most texts differ within a few.
fn substance(text: &str, markers: &[&str], indents_matter: bool) -> impl Iterator<Item = char> {
    let mut open_brackets = 0_usize;
    let code = text.lines().flat_map(move |line| {
        let code = without_comment(line.trim(), markers);
        // Inside brackets a line only continues the one before it.
        let starts_statement = indents_matter && open_brackets == 0 && !code.is_empty();
        let indent = line[..line.len() - line.trim_start().len()].chars().chain(['\n']);
        open_brackets += code.matches(['(', '[', '{']).count();
        open_brackets = open_brackets.saturating_sub(code.matches([')', ']', '}']).count());
        let mut quote = None;
        let kept = code.chars().filter(move |&c| {
            if matches!(c, '"' | '\'' | '`') && quote.is_none_or(|open| open == c) {
                quote = quote.xor(Some(c));
            }
            quote.is_some() || !c.is_whitespace()
        });
        indent.filter(move |_| starts_statement).chain(kept)
    });
    let mut code = code.peekable();
    // Formatters add a last comma when they wrap a list.
    std::iter::from_fn(move || match code.next()? {
        ',' => code.next_if(|next| matches!(next, ')' | ']' | '}')).or(Some(',')),
        other => Some(other),
    })
}

/// The line of one script in the text of a `package.json`.
pub(super) fn script_of(manifest: &str, name: &str) -> Option<String> {
    let manifest: Value = serde_json::from_str(manifest.trim_start_matches('\u{feff}')).ok()?;
    manifest["scripts"][name].as_str().map(str::to_owned)
}

/// If nothing in a `package.json` changed but its scripts, the scripts that now do something else.
pub(super) fn changed_scripts(path: &ProjectPath, old: &str, new: &str) -> Option<Vec<String>> {
    if path.name() != b"package.json" {
        return None;
    }
    let split = |text: &str| {
        let mut manifest: BTreeMap<String, Value> = serde_json::from_str(text).ok()?;
        let scripts = manifest.remove("scripts").map(serde_json::from_value);
        let scripts: BTreeMap<String, String> = scripts.transpose().ok()?.unwrap_or_default();
        Some((manifest, scripts))
    };
    let ((old_rest, old), (new_rest, new)) = (split(old)?, split(new)?);
    let names = old.keys().chain(new.keys().filter(|name| !old.contains_key(*name)));
    let (mut changed, mut others): (Vec<&String>, Vec<&String>) =
        names.partition(|&name| old.get(name) != new.get(name));
    let mut next = 0;
    while let Some(&script) = changed.get(next) {
        // `pretest` runs with `test`, and `run-s lint:*` runs `lint:css`.
        let family = script.split(':').next().unwrap_or_default();
        let runs_it = |other: &mut &String| {
            ["pre", "post"].iter().any(|hook| script.strip_prefix(hook) == Some(other))
                || new[*other]
                    .split([' ', '"', '\''])
                    .any(|word| word == script || (word.contains('*') && word.contains(family)))
        };
        changed.extend(others.extract_if(.., runs_it));
        next += 1;
    }
    (old_rest == new_rest).then(|| changed.into_iter().cloned().collect())
}

fn without_comment<'a>(line: &'a str, markers: &[&str]) -> &'a str {
    if markers.contains(&"/*") && (line == "*" || line.starts_with("* ") || line.starts_with("*/"))
    {
        return "";
    }
    let starts_comment = |&at: &usize| {
        let before = &line[..at];
        (at == 0 || before.ends_with(' '))
            && ['"', '\''].iter().all(|&quote| before.matches(quote).count().is_multiple_of(2))
    };
    let comment = |marker| line.match_indices(marker).take(8).map(|it| it.0).find(starts_comment);
    let present = markers.iter().filter(|marker| line.contains(*marker));
    &line[..present.filter_map(comment).min().unwrap_or(line.len())]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_projects_own_code_counts() {
        for path in
            ["src/a.rs", "Makefile", "package.json", "src/build/plan.ts", "requirements.txt"]
        {
            assert!(is_code(path, || false), "{path}");
        }
        for path in [
            "CLAUDE.md",
            "web/dist/a.js",
            "tmp/a.py",
            "run.log",
            "run.log.1",
            ".coverage",
            "Cargo.lock",
            ".claude/settings.json",
            "a/__snapshots__/b.js.snap",
        ] {
            assert!(!is_code(path, || false), "{path}");
        }
    }

    #[test]
    fn a_changed_script_changes_those_that_run_it() {
        let old = r#"{"main": "a", "scripts": {"dev": "vite", "pretest": "b", "test": "c", "ci": "npm run test"}}"#;
        let changed =
            |from, to| changed_scripts(&"package.json".into(), old, &old.replace(from, to));
        assert_eq!(changed("vite", "serve").unwrap(), ["dev"]);
        assert_eq!(changed("\"b\"", "\"d\"").unwrap(), ["pretest", "test", "ci"]);
        assert_eq!(changed("\"a\"", "\"d\""), None);
    }

    #[test]
    fn comments_and_layout_are_cosmetic() {
        for (path, old, new, expected) in [
            ("a.go", "x := 1", "// The first.\nx := 1 //nolint", true),
            ("a.ts", "f(a, b)", "/**\n * Why.\n */\nf(\n  a,\n  b,\n)", true),
            ("a.py", "x = 1  # old", "x = 1", true),
            ("a.py", "x = 4 // 2", "x = 4 // 3", false),
            ("a.py", "if a:\n    b()\nc()", "if a:\n    b()\n    c()", false),
            ("a.py", "f(a, b)", "# Why.\nf(\n    a,\n    b,\n)", true),
            ("a.yml", "a:\n  b: 1", "a:\nb: 1", false),
            ("a.js", "if (a) {\nb()\n}", "if (a) {\n  b()\n}", true),
            ("a.js", "f('a b')", "f('ab')", false),
            ("a.c", "#define N 1", "#define N 2", false),
            ("a.js", "f('a // b')", "f('a // c')", false),
            ("a.js", "run()", "// run()", false),
        ] {
            assert_eq!(is_cosmetic(&path.into(), old, new), expected, "{new}");
        }
    }
}
