//! What a path is for, judged by its spelling alone.
//!
//! [`of`] gives a file's one [`Role`], and [`of_folder`] what a folder's own name says. A name is
//! only a hint, so a file that git tracks is never scratch or output: the caller brings that fact.

use bstr::ByteSlice;

use crate::words::{Words, words};
use crate::workspace::{Language, ProjectPath};

/// Where several apply, the first one here does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Put aside to be thrown away: `tmp/`, screenshots.
    Scratch,
    /// Kept by a tool to be quicker next time.
    Cache,
    VersionControl,
    /// Installed by a package manager.
    Dependencies,
    /// Made again by a compiler or a bundler.
    BuildOutput,
    /// Left by a run or an experiment: a log, a report, a backup, `tmp_check.py`.
    Leftover,
    Lockfile,
    /// Written by a tool, to be committed: a test's snapshot.
    Generated,
    Secret,
    Prose,
    Test,
    Source,
}

/// What a folder's name says of all that is in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FolderRole {
    pub role: Role,
    /// Nobody keeps their own work under the name. `build` and `vendor` often hold sources.
    pub is_certain: bool,
}

#[rustfmt::skip]
const FOLDERS: &[(Role, bool, Words)] = &[
    (Role::Scratch, false, words("tmp .tmp .temp .playwright-mcp .screenshots")),
    (Role::Cache, true, words("__pycache__ .mypy_cache .pytest_cache .ruff_cache .hypothesis .gradle .turbo \
        .parcel-cache .sass-cache .nyc_output .angular .zig-cache")),
    (Role::Cache, false, words(".cache")),
    (Role::VersionControl, true, words(".git .hg .svn .jj")),
    (Role::Dependencies, true, words("node_modules bower_components .pnpm-store .venv .tox .nox .dart_tool \
        .terraform .direnv")),
    (Role::Dependencies, false, words("vendor deps Pods venv")),
    (Role::BuildOutput, true, words("target .next .nuxt .svelte-kit .stack-work DerivedData")),
    (Role::BuildOutput, false, words("build _build .build dist out obj zig-out")),
    (Role::Leftover, false, words("coverage htmlcov test-results playwright-report")),
    (Role::Generated, false, words("__snapshots__")),
];
/// These are ordinary names anywhere but at the top.
const TOP_FOLDERS: &[(Role, Words)] =
    &[(Role::Scratch, words("temp screenshots")), (Role::Leftover, words("scratch logs"))];
/// Files that mark their folder as a cache or a virtual environment, whatever its name.
pub const FOLDER_MARKERS: &[&str] = &["CACHEDIR.TAG", "pyvenv.cfg", "conda-meta"];
/// Below one of these, `build` and `target` are names of modules.
const SOURCE_FOLDERS: Words = words("src lib app pkg internal cmd test tests");
const TEST_FOLDERS: Words =
    words("test tests spec specs __tests__ __mocks__ __snapshots__ testdata");
const TEST_PREFIXES: Words = words("test_ test-");
const TEST_SUFFIXES: &[&str] =
    &[".test", ".spec", "_test", "_spec", "-test", "_unittest", "Test", "Tests", "Spec"];

const EXTENSIONS: &[(Role, Words)] = &[
    (Role::Cache, words("ds_store eslintcache tsbuildinfo coverage")),
    (Role::BuildOutput, words("pyc o class")),
    (Role::Leftover, words("log out tmp bak orig rej swp pid lcov prof patch diff")),
    (Role::Generated, words("snap")),
];
const EXPERIMENT_PREFIXES: Words = words("tmp_ tmp- tmp. temp_ temp- scratch.");
const IMAGE_EXTENSIONS: Words = words("png jpg jpeg gif webp svg ico");
const PROSE_EXTENSIONS: Words = words("md mdx markdown rst adoc asciidoc org txt");
const PROSE_NAMES: Words = words(
    "readme license licence copying notice authors contributors changelog changes todo notes",
);
/// `.txt` files that a build or a test reads.
const CODE_TXT_PREFIXES: Words =
    words("requirements constraints cmakelists conanfile meson_options");
const LOCKFILES: Words = words(
    "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml bun.lockb go.sum \
    go.work.sum packages.lock.json package.resolved gradle.lockfile .terraform.lock.hcl",
);
const SECRET_NAMES: Words = words(
    ".env .envrc .netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials \
    .dev.vars credentials credentials.json secrets.json secrets.yaml secrets.yml secrets.toml \
    id_rsa id_dsa id_ecdsa id_ed25519",
);
const SECRET_EXTENSIONS: Words = words("env pem key p12 pfx jks keystore tfvars tfstate");
const TEMPLATE_EXTENSIONS: Words = words("example sample template dist");

impl Role {
    /// Whether it is a by-product, which nobody keeps as their own work.
    pub fn is_disposable(self) -> bool {
        self <= Self::Leftover
    }

    /// Whether a tool wrote it, and no person.
    pub fn is_generated(self) -> bool {
        self.is_disposable() || matches!(self, Self::Lockfile | Self::Generated)
    }
}

/// The role of a path in a project. `is_tracked` is asked only if the name says that it is disposable.
pub fn of(path: &ProjectPath, is_tracked: impl FnOnce() -> bool) -> Role {
    let text = path.to_text();
    let names: Vec<&str> = text.split('/').collect();
    let by_name = roles_by_name(&names);
    if let Some(&role) = by_name.iter().filter(|role| role.is_disposable()).min()
        && !is_tracked()
    {
        return role;
    }
    let name = names[names.len() - 1];
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let kept = [
        (Role::Lockfile, is_lockfile(path)),
        (Role::Generated, by_name.contains(&Role::Generated)),
        (Role::Secret, is_secret(path)),
        (Role::Prose, is_prose(path)),
        (Role::Test, tested_name(stem).is_some() || names.iter().any(|it| is_test_folder(it))),
    ];
    kept.into_iter().find(|(_, applies)| *applies).map_or(Role::Source, |(role, _)| role)
}

fn roles_by_name(names: &[&str]) -> Vec<Role> {
    let name = names[names.len() - 1].to_ascii_lowercase();
    let mut roles = Vec::new();
    for (at, &folder) in names.iter().enumerate() {
        let Some(FolderRole { role, is_certain }) = folder_named(folder) else { continue };
        // `src/build` is a module, `packages/build/src` a package, and `bin/build` a script.
        let is_among_sources = names[..at].iter().any(|it| SOURCE_FOLDERS.has(it))
            || names.get(at + 1).is_none_or(|&next| next == "src" && at > 0);
        let applies = match role {
            Role::BuildOutput | Role::Leftover => folder.starts_with('.') || !is_among_sources,
            // People patch the code that they vendor.
            Role::Dependencies => is_certain || folder == "venv",
            _ => true,
        };
        roles.extend(applies.then_some(role));
    }
    let listed = |table: &[(Role, Words)], name: &str| {
        table.iter().find(|row| row.1.has(name)).map(|row| row.0)
    };
    roles.extend(listed(TOP_FOLDERS, names[0]));
    roles.extend(listed(EXTENSIONS, extension(&name)));
    let is_experiment = names.len() == 1 && EXPERIMENT_PREFIXES.has_start_of(&name);
    let is_rotated_log = extension(&name).parse::<u32>().is_ok();
    roles.extend((is_experiment || is_rotated_log).then_some(Role::Leftover));
    let is_screenshot = names.contains(&"screenshots") && IMAGE_EXTENSIONS.has(extension(&name));
    roles.extend(is_screenshot.then_some(Role::Scratch));
    roles
}

/// What a folder's own name says, whatever lies around it.
pub fn of_folder(folder: &ProjectPath) -> Option<FolderRole> {
    // A compiler's `src/target` is code. Cargo's own has a marker, wherever it lies.
    if folder.name() == b"target" && folder.components().any(|name| name == b"src") {
        return None;
    }
    folder_named(folder.name().to_str().ok()?)
}

fn folder_named(name: &str) -> Option<FolderRole> {
    let row = FOLDERS.iter().find(|row| row.2.has(name));
    row.map(|&(role, is_certain, _)| FolderRole { role, is_certain })
}

pub fn is_test_folder(name: &str) -> bool {
    TEST_FOLDERS.has(name)
}

/// What a file's stem says that it is a test of: `cart` for `cart.test` and for `test_cart`.
pub fn tested_name(stem: &str) -> Option<&str> {
    let by_suffix = TEST_SUFFIXES.iter().find_map(|suffix| stem.strip_suffix(suffix));
    let name = by_suffix.or_else(|| TEST_PREFIXES.strip_from(stem));
    name.filter(|name| !name.is_empty())
}

/// Whether a file's own name says that it is a test's source.
pub fn is_test_file(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or_default();
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    tested_name(stem).is_some() && Language::of_source(name).is_some()
}

pub fn is_image(path: &ProjectPath) -> bool {
    IMAGE_EXTENSIONS.has(extension(&lowercase_name(path)))
}

/// Docs and notes: nothing that a build or a test depends on.
pub fn is_prose(path: &ProjectPath) -> bool {
    let name = lowercase_name(path);
    match name.rsplit_once('.') {
        Some((stem, "txt")) => !CODE_TXT_PREFIXES.iter().any(|prefix| stem.contains(prefix)),
        Some((_, extension)) => PROSE_EXTENSIONS.has(extension),
        None => PROSE_NAMES.has(&name),
    }
}

pub fn is_lockfile(path: &ProjectPath) -> bool {
    let name = lowercase_name(path);
    extension(&name) == "lock" || LOCKFILES.has(&name)
}

/// A file that usually holds keys or passwords.
pub fn is_secret(path: &ProjectPath) -> bool {
    let name = lowercase_name(path);
    SECRET_NAMES.has(&name)
        || SECRET_EXTENSIONS.has(extension(&name))
        || (name.starts_with(".env.") && !TEMPLATE_EXTENSIONS.has(extension(&name)))
}

/// What follows the last dot of the last name, even in `.gitignore`. Empty if there is no dot.
pub fn extension(path: &str) -> &str {
    path.rsplit_once('.').map_or("", |(_, end)| if end.contains('/') { "" } else { end })
}

fn lowercase_name(path: &ProjectPath) -> String {
    String::from_utf8_lossy(path.name()).to_ascii_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(role: fn(&ProjectPath) -> bool, has_it: &[&str], has_not: &[&str]) {
        for (paths, expected) in [(has_it, true), (has_not, false)] {
            for &path in paths {
                assert_eq!(role(&path.into()), expected, "{path}");
            }
        }
    }

    #[test]
    fn a_path_has_one_role() {
        for (expected, paths) in [
            (
                Role::Scratch,
                "tmp/a.py api/tmp/b temp/a e2e/screenshots/a.png tmp/node_modules/a.js",
            ),
            (Role::Cache, "lib/__pycache__/a.pyc .coverage node_modules/.cache/a a/.DS_Store"),
            (Role::Dependencies, "web/node_modules/a/README.md venv/lib/a.py"),
            (Role::BuildOutput, "web/dist/a.js target/debug/a dist/src/a.js app/.next/a.js a.o"),
            (Role::Leftover, "run.log run.log.1 logs/a.json tmp_check.py coverage/index.html"),
            (Role::Lockfile, "Cargo.lock"),
            (Role::Generated, "a/__snapshots__/b.js.snap"),
            (Role::Test, "tests/a.rs src/a.test.ts test_a.py"),
            (
                Role::Source,
                "src/temp_sensor.ts packages/build/src/a.ts services/logs/a.ts bin/build",
            ),
            (Role::Source, "src/build/plan.ts lib/target/a.rb vendor/a/b.go e2e/screenshots/a.js"),
        ] {
            for path in paths.split(' ') {
                assert_eq!(of(&path.into(), || false), expected, "{path}");
            }
        }
    }

    #[test]
    fn a_tracked_file_is_never_disposable_and_git_is_asked_only_then() {
        assert_eq!(of(&"tmp/a.py".into(), || true), Role::Source);
        assert_eq!(of(&"build/README.md".into(), || true), Role::Prose);
        assert_eq!(of(&"src/a.py".into(), || panic!("git was asked")), Role::Source);
    }

    #[test]
    fn roles() {
        check(
            is_prose,
            &["docs/a.MD", "LICENSE", "notes.txt"],
            &["docs/conf.py", "CMakeLists.txt", "dev-requirements.txt"],
        );
        check(
            is_lockfile,
            &["Cargo.lock", "web/package-lock.json", "go.sum"],
            &["package.json", "src/lock.rs"],
        );
        check(
            is_secret,
            &[".env", "api/.env.local", "tls/server.KEY"],
            &[".env.example", "src/env.ts", "id_rsa.pub"],
        );
    }
}
