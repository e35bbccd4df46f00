//! Which files and which edits can change how a check goes.

use notary_core::client::layout;
use notary_core::workspace::ProjectPath;
use notary_core::workspace::role::{self, Role, extension};

/// What is the project's own, but is read by no test or build.
const UNCHECKED_FOLDERS: &[&str] = &[".github", ".vscode", ".idea"];
const UNCHECKED_EXTENSIONS: &[&str] = &["pdf", "gitignore", "gitattributes", "gitkeep", "example"];

/// Whether a change to this file could change how a check goes, going by its name alone.
pub(crate) fn is_code(path: &ProjectPath) -> bool {
    is_code_given(path, || false)
}

/// The same, where it can be known whether git tracks the file.
pub(super) fn is_code_given(path: &ProjectPath, is_tracked: impl FnOnce() -> bool) -> bool {
    let text = path.to_text();
    // A worktree of the client's holds the project's own code.
    let text = layout::without_worktree(&text);
    let is_unchecked = path.is_outside()
        || text.split('/').next() == Some(layout::PROJECT_FOLDER)
        || role::is_image(path)
        || UNCHECKED_EXTENSIONS.contains(&extension(text))
        || text.split('/').any(|name| UNCHECKED_FOLDERS.contains(&name));
    !is_unchecked
        && matches!(role::of(&text.into(), is_tracked), Role::Source | Role::Test | Role::Secret)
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
    substance(old, markers).eq(substance(new, markers))
}

/// The characters of the code. They come one by one, as most texts differ within a few.
fn substance(text: &str, markers: &[&str]) -> impl Iterator<Item = char> {
    let code = text.lines().flat_map(|line| without_comment(line.trim(), markers).chars());
    let mut code = code.filter(|c| !c.is_whitespace()).peekable();
    // Formatters add a last comma when they wrap a list.
    std::iter::from_fn(move || match code.next()? {
        ',' => code.next_if(|next| matches!(next, ')' | ']' | '}')).or(Some(',')),
        other => Some(other),
    })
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
        for path in [
            "src/a.rs",
            "Makefile",
            "package.json",
            "src/build/plan.ts",
            ".claude/worktrees/a/lib/b.rb",
            "requirements.txt",
        ] {
            assert!(is_code(&path.into()), "{path}");
        }
        for path in [
            "CLAUDE.md",
            "/tmp/a.js",
            "web/dist/a.js",
            "tmp/a.py",
            "run.log",
            "run.log.1",
            ".coverage",
            "Cargo.lock",
            ".claude/settings.json",
            "a/__snapshots__/b.js.snap",
        ] {
            assert!(!is_code(&path.into()), "{path}");
        }
    }

    #[test]
    fn comments_and_layout_are_cosmetic() {
        for (path, old, new, expected) in [
            ("a.go", "x := 1", "// The first.\nx := 1 //nolint", true),
            ("a.ts", "f(a, b)", "/**\n * Why.\n */\nf(\n  a,\n  b,\n)", true),
            ("a.py", "x = 1  # old", "x = 1", true),
            ("a.py", "x = 4 // 2", "x = 4 // 3", false),
            ("a.c", "#define N 1", "#define N 2", false),
            ("a.js", "f('a // b')", "f('a // c')", false),
            ("a.js", "run()", "// run()", false),
        ] {
            assert_eq!(is_cosmetic(&path.into(), old, new), expected, "{new}");
        }
    }
}
