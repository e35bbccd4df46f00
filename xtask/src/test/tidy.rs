//! Holds the source to the rules of `docs/architecture.md` that the compiler cannot check: imports
//! run one way, and only one module knows git or the client's formats. Unit tests are exempt.

mod imports;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use notary_tests::checkout;

/// A module of the core, what it alone may know, and the text that gives such knowledge away.
const SOLE_OWNERS: [(&str, &str, &[&str]); 2] = [
    ("git", "git", &["git2", r#"new("git")"#, r#"".git""#, r#"".git/"#, r#"env("GIT_"#]),
    (
        "client",
        "Claude Code's formats",
        &[
            r#""CLAUDE_"#,
            r#"".claude""#,
            r#"".claude/worktrees"#,
            r#""settings.json""#,
            r#""mcp__"#,
            r#""Bash""#,
            r#"== "Edit""#,
            r#""NotebookEdit""#,
            r#""Write""#,
            "hook_event_name",
            "hookSpecificOutput",
            "tool_use_id",
            "<task-notification>",
        ],
    ),
];

/// One file of a crate, without its comments and unit tests.
struct SourceFile {
    path: PathBuf,
    /// The names that lead to its module from the crate's root.
    module: Vec<String>,
    code: String,
}

pub fn check() -> Result<()> {
    let mut faults = Vec::new();
    for entry in fs_err::read_dir(checkout().join("crates"))? {
        let folder = entry?.path();
        let files = read_sources(&folder.join("src"), &[])?;
        let is_core = folder.ends_with("notary-core");
        faults.extend(files.iter().flat_map(|file| trespasses(file, is_core)));
        faults.extend(imports::faults(&files).map(|it| format!("{}: {it}", folder.display())));
    }
    ensure!(faults.is_empty(), "\n{}", faults.join("\n"));
    Ok(())
}

fn read_sources(folder: &Path, parent: &[String]) -> Result<Vec<SourceFile>> {
    let mut files = Vec::new();
    for entry in fs_err::read_dir(folder)? {
        let path = entry?.path();
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        if name == "tests" {
            continue;
        }
        let module = if name == "lib" { Vec::new() } else { [parent, &[name]].concat() };
        if path.is_dir() {
            files.extend(read_sources(&path, &module)?);
        } else if path.extension().is_some_and(|it| it == "rs") {
            let code = product_code(&fs_err::read_to_string(&path)?);
            files.push(SourceFile { path, module, code });
        }
    }
    Ok(files)
}

fn product_code(text: &str) -> String {
    let lines = text.lines().take_while(|line| *line != "mod tests {");
    lines.filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n")
}

fn trespasses(file: &SourceFile, is_core: bool) -> Vec<String> {
    let mut faults = Vec::new();
    for (owner, knowledge, signs) in SOLE_OWNERS {
        if is_core && file.module.first().is_some_and(|top| top == owner) {
            continue;
        }
        for sign in signs.iter().filter(|sign| file.code.contains(**sign)) {
            let path = file.path.display();
            faults.push(format!(
                "{path} has {sign}, but only the core's `{owner}` knows {knowledge}"
            ));
        }
    }
    faults
}

#[cfg(test)]
mod tests {
    use super::*;

    pub(super) fn file(module: &str, text: &str) -> SourceFile {
        let names = module.split("::").filter(|name| !name.is_empty()).map(str::to_owned);
        SourceFile { path: module.into(), module: names.collect(), code: product_code(text) }
    }

    #[test]
    fn git_and_the_client_are_known_only_in_their_modules() {
        for (module, is_core, code, faults) in [
            ("git::head", true, "use git2::Oid;", 0),
            ("git", false, "use git2::Oid;", 1),
            ("store", true, r#"Command::new("git"); tool == "Bash""#, 2),
            ("client::tools", true, r#"tool == "Bash""#, 0),
            ("undo", false, "// git2 is slow\nmod tests {\n git2::x", 0),
        ] {
            assert_eq!(trespasses(&file(module, code), is_core).len(), faults, "{module}: {code}");
        }
    }
}
