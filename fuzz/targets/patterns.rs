//! Scope Cop's patterns. The first line is a path to hold against the rest.

#![no_main]

use std::fs;
use std::sync::LazyLock;

use notary_core::sys;
use notary_core::workspace::Project;

/// What a pattern means depends on what is on the disk.
static PROJECT: LazyLock<Project> = LazyLock::new(|| {
    let root = tempfile::tempdir().unwrap().keep();
    for folder in ["src/auth", "docs", "my docs", "@types", "app/[id]", "a,b", "é]"] {
        fs::create_dir_all(root.join(folder)).unwrap();
    }
    for (link, target) in [("short", "src/auth"), ("loop", "loop"), ("up", "..")] {
        sys::symlink(target.as_ref(), &root.join(link)).unwrap();
    }
    Project::at(&root)
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (path, patterns) = text.split_once('\n').unwrap_or(("src/auth/a.js", text));
    scope_cop::fuzzing::patterns(patterns, path, &PROJECT);
});
