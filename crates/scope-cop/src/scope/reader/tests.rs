use notary_core::sys;
use notary_core::workspace::Project;
use proptest::prelude::*;

use super::*;
use crate::record::pattern::Patterns;

fn project() -> (tempfile::TempDir, Project) {
    let folder = tempfile::Builder::new().prefix("my [1] app").tempdir().unwrap();
    for made in ["src/auth", "docs", "docs old", "my docs", "@types", "app/[user-id]", "a,b"] {
        fs_err::create_dir_all(folder.path().join(made)).unwrap();
    }
    sys::symlink(Path::new("src/auth"), &folder.path().join("short")).unwrap();
    let project = Project::at(folder.path());
    (folder, project)
}

fn read(project: &Project, text: &str) -> Result<Patterns> {
    PatternReader::of_arguments(project).each(text).collect()
}

#[test]
fn patterns_are_read_as_people_type_them() {
    let (_folder, project) = project();
    let absolute = format!("{}/src/auth/**", project.root().display());
    let auth =
        ["src/auth", "src/auth/", "./src/auth/**", "@src/auth", r"src\auth\", r".\src\auth\**"];
    let more = [
        "'src/auth'",
        "“src/auth”",
        "src//auth/.",
        "docs/../src/auth",
        "/src/auth",
        "short/**",
        &absolute,
    ];
    let others: &[(&str, &[&str])] = &[
        ("new.js", &["new.js"]),
        ("new/", &["new/**"]),
        (".", &["**"]),
        ("*.md", &["*.md"]),
        ("./*.md", &["./*.md"]),
        ("src/**.js", &["src/**/*.js"]),
        ("src/{a,b}/**,docs", &["src/{a,b}/**", "docs/**"]),
        ("src/** docs/**", &["src/**", "docs/**"]),
        ("src, docs,", &["src/**", "docs/**"]),
        ("src !src/auth", &["src/**", "!src/auth/**"]),
        ("src '!@src/auth'", &["src/**", "!src/auth/**"]),
        ("\"my docs\" src", &["my docs/**", "src/**"]),
        ("@\"my docs\"/a.md", &["my docs/a.md"]),
        (r"my\ docs", &["my docs/**"]),
        ("new docs/**", &["new docs/**"]),
        ("docs old/*.md", &["docs old/*.md"]),
        ("docs/it's.md", &["docs/it's.md"]),
        ("a,b", &["a,b/**"]),
        ("@types/x.d.ts", &["@types/x.d.ts"]),
        ("app/[user-id]/**", &["app/[user-id]/**"]),
    ];
    let cases = auth.into_iter().chain(more).map(|typed| (typed, &["src/auth/**"][..]));
    for (typed, expected) in cases.chain(others.iter().copied()) {
        let patterns = read(&project, typed).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(patterns.iter().map(|it| &it.text).collect::<Vec<_>>(), expected, "{typed}");
    }
}

#[test]
fn a_bad_pattern_is_refused_by_name() {
    let (_folder, project) = project();
    for (typed, reason) in [
        ("src/[a", "unclosed character class"),
        ("src/[z-a].js", "invalid range"),
        ("src/{a,b", "unclosed alternate group"),
        ("../other", "outside the project"),
        ("/etc/hosts", "outside the project"),
        ("src/*/../..", "`..` after a wildcard"),
        ("!", "names no path"),
        ("\"src", "never closed"),
        ("a\u{1b}b", "control character"),
    ] {
        let error = read(&project, typed).unwrap_err().to_string();
        assert!(error.starts_with(&format!("`{typed}`")) && error.contains(reason), "{error}");
    }
    assert!(read(&project, &"a".repeat(1025)).unwrap_err().to_string().contains("1024 bytes"));
}

#[test]
fn a_scope_covers_what_its_patterns_say() {
    let (_folder, project) = project();
    for (scope, inside, outside) in [
        ("src/auth", "src/auth src/auth/a/.b", "src/author.js src lib/src/auth/a"),
        ("new", "new new/a.js", "newer a/new"),
        ("src/*", "src/a.js", "src/a/b.js"),
        ("src/*/", "src/a/b.js", "src/a.js"),
        ("pkg/*/src", "pkg/a/src/b/c.js", "pkg/a/b/src/c.js"),
        ("*.md", "a.md docs/b.md", "a.mdx /etc/a.md"),
        ("./*.md", "a.md", "docs/b.md"),
        ("**", "a .b/c", "/etc/hosts"),
        ("src/**/*.{js,ts}", "src/a.ts src/b/c.js", "src/a.css"),
        ("{docs,lib}/**", "lib docs/a", "src/lib/a"),
        ("v[0-9].js", "v1.js", "va.js"),
        ("app/[id]/*.tsx", "app/[id]/page.tsx", "app/[other]/page.tsx"),
        ("app/[user-id]/*.tsx", "app/[user-id]/page.tsx", "app/u/page.tsx"),
        ("!docs", "a.js", "docs/a.md"),
        ("!src/auth, src", "src/a.js", "src/auth/a.js"),
        ("!*.snap, src", "src/a.js", "src/a.snap"),
        ("src, !src/auth, src/auth/a.js", "src/auth/a.js", "src/auth/b.js"),
    ] {
        let patterns =
            Patterns::scope(read(&project, scope).unwrap().iter().cloned().collect()).unwrap();
        for (paths, expected) in [(inside, true), (outside, false)] {
            for path in paths.split(' ') {
                assert_eq!(patterns.covering(path).is_some(), expected, "{path} in {scope}");
            }
        }
    }
}

#[test]
fn any_text_is_refused_or_stays_within_the_project() {
    let (_folder, project) = project();
    proptest!(crate::seeded(500), |(text in r#"(src|é|\.\.|\*\*|[/\\ ,!@*?{}\[\]"'“”~.-]|\PC){0,12}"#)| {
        for pattern in read(&project, &text).unwrap_or_default().iter() {
            prop_assert!(!pattern.matches("/etc/hosts"), "{}", pattern);
            prop_assert!(pattern.body().split('/').all(|part| part != ".."), "{}", pattern);
        }
    });
}
