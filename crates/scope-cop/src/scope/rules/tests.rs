use std::path::Path;

use notary_core::sys;
use notary_core::workspace::TemporaryFolders;
use proptest::prelude::*;

use super::*;
use crate::scope::reader::PatternReader;

fn patterns(list: &str) -> Patterns {
    let pattern = |text: &str| match text.strip_prefix('!') {
        Some(carved) => Pattern::rooted(carved).carved_out(),
        None => Pattern::rooted(text),
    };
    list.split_whitespace().map(pattern).collect()
}

/// The project is a worktree, in a home that is itself in a temporary folder.
fn rules(scope: &str) -> ScopeRules {
    ScopeRules {
        scope: patterns(scope),
        approved: Patterns::default(),
        always_allowed: patterns("CHANGELOG.md .claude/**"),
        checkouts: Checkouts::of(&Project::unresolved(
            "/tmp/home/app/.claude/worktrees/one".into(),
        )),
        sources: OnceCell::new(),
        places: Places {
            project: Project::unresolved("/tmp/home/app/.claude/worktrees/one".into()),
            client_config: Some("/tmp/home/.claude".into()),
            store: Some("/tmp/store".into()),
            temporary: TemporaryFolders(vec!["/tmp".into()]),
            repositories: std::sync::Arc::default(),
        },
    }
}

#[track_caller]
fn check(scope: &str, rule: &str, paths: &str) {
    let rules = rules(scope);
    for path in paths.split_whitespace() {
        assert_eq!(rules.judge(&path.into()).name(), rule, "{path} in {scope}");
    }
}

#[test]
fn a_scope_holds_its_own_tests_and_no_others() {
    for (scope, own, others) in [
        (
            "src/auth/**",
            "test/auth test/auth/a.js tests/auth/deep/data.json spec/auth/a_spec.rb \
             tests/unit/auth/test_a.py tests/test_auth.py tests/auth.rs src/auth.test.ts \
             src/__tests__/auth/a.js __tests__/auth/a.js",
            "test/billing/a.js test/author/a.js test/setup.js tests/test_billing.py src/auth.ts \
             other/test/auth/a.js test",
        ),
        (
            "src/ui/x.ts",
            "src/ui/x.test.ts src/ui/x.spec.tsx src/ui/__tests__/x.ts test/ui/x.test.js test/x.test.ts \
             src/ui/__snapshots__/x.test.ts.snap src/ui/__tests__/__snapshots__/x.test.ts.snap",
            "src/ui/x.js src/ui/y.test.ts src/ui/__tests__/y.ts src/ui/x_test.go lib/x.test.ts",
        ),
        (
            "pkg/x.py",
            "pkg/test_x.py pkg/tests/test_x.py tests/test_x.py tests/pkg/x_test.py",
            "tests/conftest.py",
        ),
        ("api/x.go", "api/x_test.go", "api/y_test.go x_test.go"),
        ("src/main/java/**", "src/test/java/a/BTest.java", "src/test/kotlin/B.kt"),
        (
            "m/src/main/java/a/B.java",
            "m/src/test/java/a/BTest.java",
            "m/src/test/java/a/CTest.java",
        ),
        ("web/src/{a,b}/**", "web/test/b/x.js", "web/test/c/x.js api/test/a/x.js"),
        ("src/** !src/gen/**", "test/a.test.js test/data/a.json", "test/gen/a.test.js"),
        ("config.ini", "", "tests/config.ini"),
    ] {
        check(scope, "own-test", own);
        check(scope, "unlisted", others);
    }
}

#[test]
fn a_test_belongs_to_the_source_that_it_is_named_after() {
    for (source, own, others) in [
        (
            "src/pkg/_width.py",
            "tests/test_width.py tests/unit/test_widths.py tests/test_width_errors.py src/pkg/test_width.py",
            "tests/test_widthless.py tests/test_max_width.py docs/tests/test_width.py tests/width.test.js",
        ),
        (
            "pkg/http/client.py",
            "tests/test_http_client.py tests/test_http/test_client.py",
            "tests/test_http.py",
        ),
        ("pkg/auth/__init__.py", "tests/test_auth.py", "tests/test_init.py"),
        (
            "lib/contentType.js",
            "test/content-type.test.js test/content-type/charset.js lib/contentType.e2e.spec.js",
            "test/content.test.js web/contentType.test.js",
        ),
        ("src/auth/index.ts", "test/auth.test.ts", "test/billing/index.test.ts"),
        ("src/parser.rs", "src/parser/tests.rs tests/test_parser.rs", "src/lexer/tests.rs"),
        (
            "src/Shop/Cart.cs",
            "tests/Shop.Tests/CartTests.cs src/Shop.Tests/CartTests.cs",
            "tests/Shop.Tests/TillTests.cs",
        ),
        (
            "Sources/Shop/Cart.swift",
            "Tests/ShopTests/CartTests.swift",
            "Tests/ShopTests/TillTests.swift",
        ),
    ] {
        check(source, "own-test", own);
        check(source, "unlisted", others);
    }
}

#[test]
fn a_folder_holds_the_tests_of_the_sources_that_are_in_it() {
    let folder = tempfile::tempdir().unwrap();
    fs_err::create_dir_all(folder.path().join("src/pkg/text")).unwrap();
    fs_err::create_dir_all(folder.path().join("src/pkg/gifts")).unwrap();
    fs_err::write(folder.path().join("src/pkg/text/wrap.py"), "").unwrap();
    let rules = ScopeRules::of_project(&Project::at(folder.path()), patterns("src/pkg/text/**"));
    assert_eq!(rules.judge(&"tests/test_wrap.py".into()).name(), "own-test");
    assert_eq!(rules.judge(&"tests/property/test_wrap.py".into()).name(), "own-test");
    assert_eq!(rules.judge(&"tests/gifts/test_wrap.py".into()).name(), "unlisted");
    assert_eq!(rules.judge(&"tests/test_cli.py".into()).name(), "unlisted");
}

#[test]
fn read_only_leaves_only_scratch_and_claudes_notes() {
    check("!**", "read-only", "src/a.js Cargo.lock tests/test_a.py CHANGELOG.md /etc/hosts");
    check("!**", "scratch", "/tmp/a.txt tmp/a");
    check("!**", "plans-and-memory", "/tmp/home/.claude/plans/a.md");
}

#[test]
fn a_scope_is_narrower_only_if_it_surely_is() {
    for (scope, narrower, wider) in [
        (
            "src/** docs/**",
            "src/**; src/a/** docs/*.md; src/** !src/gen/**; !**",
            "; src/** lib/**; **; srcs/**",
        ),
        (
            "src/** !src/gen/**",
            "src/a/**; src/** !src/gen/** !src/b",
            "src/**; src/gen/a.js; src/** !src/gen/** src/gen/a/**",
        ),
        ("src/* lib", "src/*; lib/**", "src/**; src/a/**"),
        ("src/** !Cargo.lock", "src/a/** !Cargo.lock", "src/a/**"),
        ("**", "src/**; *.md", "** .claude/scope"),
        ("!**", "", "src/**"),
        ("", "**", ""),
    ] {
        for (others, expected) in [(narrower, true), (wider, false)] {
            for other in others.split_terminator(';') {
                assert_eq!(
                    rules(scope).holds_all_of(&patterns(other)),
                    expected,
                    "{other} in {scope}"
                );
            }
        }
    }
}

#[test]
fn some_places_are_inside_every_scope() {
    check("src/**", "lockfile", "Cargo.lock web/package-lock.json");
    check("src/**", "always-allow", "CHANGELOG.md");
    check(
        "src/**",
        "plans-and-memory",
        "/tmp/home/.claude/plans/a.md /tmp/home/.claude/projects/p/memory/b.md",
    );
    check(
        "src/**",
        "scratch",
        "/tmp/a.txt /tmp/x/y tmp/a lib/__pycache__/a.pyc screenshots/a.html e2e/screenshots/a.png",
    );
    check(
        "src/**",
        "unlisted",
        "lib/cache/a.js lib/temp/a.js lib/screenshots/View.tsx CLAUDE.md /etc/Cargo.lock",
    );
    check("src/** !Cargo.lock", "carved-out", "Cargo.lock");
}

#[test]
fn a_project_in_a_temporary_folder_or_a_worktree_is_not_scratch() {
    check("src/**", "unlisted", "lib/a.js /tmp/home/app/lib/a.js /tmp/home/.bashrc");
    check("src/**", "listed", ".claude/worktrees/agent-1/src/a.js");
    check("src/**", "unlisted", ".claude/worktrees/agent-1/lib/a.js");
}

#[test]
fn what_could_switch_the_scope_off_is_inside_only_by_name() {
    let protected = ".claude/scope .claude/settings.json .claude/settings.local.json \
                     /tmp/home/.claude/settings.json /tmp/home/.claude.json /tmp/store/notary-changes/a";
    check("**", "protected", protected);
    check(".claude/scope", "listed", ".claude/scope");

    let approves = |list| rules("src/**").is_approved_by(&patterns(list), &".claude/scope".into());
    assert!(approves(".claude/scope") && !approves(".claude/**"));
}

/// Spells `path` with a detour before each of its parts.
fn spelled(root: &Path, path: &str, detours: &[u8], start: u8) -> String {
    let mut spelling = String::new();
    let parts: Vec<&str> = path.split('/').collect();
    for (depth, (part, detour)) in parts.iter().zip(detours).enumerate() {
        match detour {
            0 => spelling.push_str("./"),
            1 => spelling.push_str("nowhere/../"),
            2 if depth > 0 => spelling.push('/'),
            3 if depth > 0 => spelling.extend(["../", parts[depth - 1], "/"]),
            4 => spelling.push_str("here/"),
            _ => {}
        }
        spelling.extend([*part, if depth + 1 < parts.len() { "/" } else { "" }]);
    }
    match start {
        0 => format!("{}/{spelling}", root.display()),
        1 => format!("src/auth/top/{spelling}"),
        2 => format!("lib/door/../../{spelling}"),
        3 => spelling.replace('/', "\\"),
        4 => format!("@{spelling}"),
        5 => format!("\"{spelling}\""),
        _ => spelling,
    }
}

#[test]
fn no_spelling_of_a_path_changes_its_verdict() {
    let folder = tempfile::tempdir().unwrap();
    let project = Project::at(folder.path());
    let at = |path: &str| project.root().join(path);
    for made in ["src/auth/gen", "lib", "test/auth", "tmp", ".claude"] {
        fs_err::create_dir_all(at(made)).unwrap();
    }
    for folder in
        ["", "src", "src/auth", "src/auth/gen", "lib", "test", "test/auth", "tmp", ".claude"]
    {
        sys::symlink(Path::new("."), &at(folder).join("here")).unwrap();
    }
    sys::symlink(Path::new("../.."), &at("src/auth/top")).unwrap();
    sys::symlink(Path::new("../src/auth"), &at("lib/door")).unwrap();
    let rules = ScopeRules::of_project(&project, patterns("src/auth/** !src/auth/gen/**"));
    let verdicts = vec![
        ("src/auth/a.js", "listed"),
        ("src/auth/gen/a.js", "carved-out"),
        ("src/a.js", "unlisted"),
        ("lib/a.js", "unlisted"),
        ("test/auth/a.js", "own-test"),
        ("tmp/a", "scratch"),
        (".claude/scope", "protected"),
    ];

    proptest!(crate::seeded(500), |((path, rule) in prop::sample::select(verdicts), detours in prop::array::uniform4(0..7_u8), start in 0..7_u8)| {
        let spelling = spelled(project.root(), path, &detours, start);
        let located = PatternReader::of_settings(&project).path(&spelling);
        prop_assert_eq!(rules.judge(&located).name(), rule, "{}", spelling);
    });
}
