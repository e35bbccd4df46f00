use super::*;

fn parsed(text: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    for made in ["src/auth", "docs", "my notes"] {
        fs_err::create_dir_all(folder.path().join(made)).unwrap();
    }
    parse(text, &Project::at(folder.path())).map_or_else(|it| it.to_string(), |it| it.to_string())
}

#[test]
fn bullets_and_comments_are_no_patterns() {
    for text in [
        "* src/auth\n* docs",
        "- src/auth\n  -\tdocs",
        "• `src/auth`\n• docs",
        "1. src/auth\n2) docs",
        "- [x] src/auth\n- [X] docs",
        "// the login work\nsrc/auth // and no more\n//lib\ndocs",
        "/* the login work */\nsrc/auth\n<!-- lib -->\n; lib\ndocs",
        "\u{feff}src/auth\u{a0}\n\u{feff}docs\u{200b}",
        "src/auth docs",
    ] {
        assert_eq!(parsed(text), "src/auth/**, docs/**", "{text:?}");
    }
}

#[test]
fn what_only_looks_like_a_mark_stays_a_pattern() {
    for (text, expected) in [
        ("*", "*"),
        ("*\n!docs", "*, !docs/**"),
        ("* *.md", "*.md"),
        ("**\n- !docs", "**, !docs/**"),
        ("src/c#\n\"a #1\"", "src/c#, \"a #1\""),
        ("my notes\nnew docs/", "\"my notes/**\", \"new docs/**\""),
        ("**/gen/**", "**/gen/**"),
    ] {
        assert_eq!(parsed(text), expected);
    }
}

#[test]
fn a_line_that_could_mean_two_things_is_refused_by_its_number() {
    for (text, meaning) in [
        ("+ src\n- src/auth", "`-` takes away"),
        ("* src\n*", "every file"),
        ("docs\n* ", "every file"),
        ("/**\n */\ndocs", "every file"),
        ("src\n-src/auth", "`-` takes away"),
        ("docs\nsrc/auth *", "every file"),
        ("docs\n/* the login\n*/", "every file"),
        ("docs\n**src/auth**", "in bold"),
        ("docs\n- [ ] src", "not ticked"),
        ("docs\nsrc/auth but not the tests", "a note"),
        ("docs\nFiles for the login work.", "a note"),
        ("docs\nexclude:\n- src", "a note"),
        ("docs\n[exclude]\nsrc", "a note"),
        ("docs\nsrc;lib", "or several"),
    ] {
        let error = parsed(text);
        assert!(error.starts_with("line 2 of") && error.contains(meaning), "{text:?}: {error}");
    }
}
