//! The packages of a workspace, as its own manifests tell them.
//!
//! A *package* is a folder below a root that has a manifest. One package *depends* on another if its
//! manifest mentions the other's name or folder. That one rule holds for every build system, and
//! errs toward too many dependencies, which can cost a ✅ but never grants one.

use std::io::Read;
use std::path::Path;

use bstr::ByteVec;
use notary_core::sys;
use notary_core::workspace::{Language, ProjectPath, role};

use super::disk::ProjectDisk;

/// How far below a root manifests are looked for.
const MAX_DEPTH: usize = 6;
const MAX_ENTRIES: usize = 100_000;
const MAX_MANIFEST_BYTES: u64 = 256 << 10;

#[derive(Debug, Default)]
pub(crate) struct Workspace {
    packages: Vec<Package>,
    /// `None` if they were not looked for, or not all were found.
    pub test_files: Option<Vec<ProjectPath>>,
    /// The edited files that lie in a folder which git ignores.
    pub ignored: Vec<ProjectPath>,
    /// The edited roots that are gone whole.
    pub removed_roots: Vec<ProjectPath>,
    /// False in a replay, which has no manifests to read.
    pub is_known: bool,
}

#[derive(Debug)]
pub(crate) struct Package {
    pub folder: ProjectPath,
    pub name: Option<String>,
    pub has_tests: bool,
    manifest: String,
}

impl Workspace {
    /// A workspace in which no package matters.
    pub fn single() -> Self {
        Self { is_known: true, ..Self::default() }
    }

    pub fn read(disk: &ProjectDisk, roots: &[&ProjectPath]) -> Self {
        let (mut workspace, mut test_files) = (Self::single(), Some(Vec::new()));
        for &root in roots {
            let walk = disk.walker(root).max_depth(Some(MAX_DEPTH + 1)).build();
            // A folder that cannot be listed adds no package, so its files count for every run.
            for (count, entry) in walk.flatten().enumerate() {
                if count == MAX_ENTRIES || entry.depth() > MAX_DEPTH {
                    test_files = None;
                }
                if count == MAX_ENTRIES {
                    break;
                }
                let name = entry.file_name().to_string_lossy();
                if entry.depth() > 1 && Language::of_manifest(&name).is_some() {
                    workspace.add(&disk.project.relative(entry.path()), read_start(entry.path()));
                } else if let Some(files) =
                    test_files.as_mut().filter(|_| role::is_test_file(&name))
                {
                    files.push(disk.project.relative(entry.path()));
                }
            }
        }
        Self { test_files, ..workspace }
    }

    pub fn add(&mut self, manifest: &ProjectPath, text: String) {
        let (Some(folder), file) = (manifest.ancestors().next(), manifest.to_text()) else {
            return;
        };
        let file = file.rsplit('/').next().unwrap_or_default();
        let json = serde_json::from_str::<serde_json::Value>(text.trim_start_matches('\u{feff}'));
        let (name, has_tests) = match json {
            Ok(json) => {
                let mut scripts = json["scripts"].as_object().into_iter().flatten();
                let has_tests = scripts.any(|(name, _)| name.contains("test"));
                (json["name"].as_str().map(str::to_owned), has_tests)
            }
            // The tests of a .NET project are a project of their own.
            Err(_) if file.ends_with("proj") => {
                (file.rsplit_once('.').map(|(stem, _)| stem.to_owned()), text.contains("Test"))
            }
            Err(_) => (declared_name(&text).map(str::to_owned), true),
        };
        self.packages.push(Package { folder, name, has_tests, manifest: text });
    }

    /// The innermost package that holds a path.
    pub fn package_of(&self, path: &ProjectPath) -> Option<&Package> {
        let holders = self.packages.iter().filter(|package| path.is_within(&package.folder));
        holders.max_by_key(|package| package.folder.as_bytes().len())
    }

    /// The package of a root that a command or a claim means by this word.
    pub fn named(&self, root: &ProjectPath, word: &str) -> Option<&Package> {
        let in_root = || self.packages.iter().filter(|package| package.folder.is_within(root));
        let last =
            |name: &'_ str| name.rsplit(['/', ':']).next().unwrap_or_default().to_lowercase();
        let by_name = in_root().find(|package| package.name.as_deref() == Some(word));
        by_name.or_else(|| {
            in_root().find(|package| {
                package.folder.name().eq_ignore_ascii_case(last(word).as_bytes())
                    || package.name.as_deref().is_some_and(|name| last(name) == last(word))
            })
        })
    }

    /// The folders of all the packages that those in these folders depend on, however indirectly.
    pub fn dependencies_of(&self, folders: &[ProjectPath]) -> Vec<&ProjectPath> {
        let (mut users, mut rest): (Vec<&Package>, Vec<&Package>) = (self.packages.iter())
            .partition(|package| folders.iter().any(|folder| package.folder.is_within(folder)));
        let mut found = Vec::new();
        while let Some(user) = users.pop() {
            let used: Vec<&Package> = rest.extract_if(.., |other| user.mentions(other)).collect();
            found.extend(used.iter().map(|package| &package.folder));
            users.extend(used);
        }
        found
    }
}

impl Package {
    fn mentions(&self, other: &Self) -> bool {
        let folder = String::from_utf8_lossy(other.folder.name());
        // Python treats a hyphen and an underscore as one.
        let names = other.name.iter().flat_map(|name| [name.replace('-', "_"), name.clone()]);
        let is_in_name = |c: char| c.is_alphanumeric() || c == '-' || c == '_';
        names.chain([folder.into_owned()]).any(|name| {
            self.manifest.match_indices(&name).any(|(at, _)| {
                !self.manifest[..at].ends_with(is_in_name)
                    && !self.manifest[at + name.len()..].starts_with(is_in_name)
            })
        })
    }
}

/// The name in a manifest of Cargo, Python, Go or Maven.
fn declared_name(manifest: &str) -> Option<&str> {
    let own = manifest.split_once("</parent>").map_or(manifest, |(_, rest)| rest);
    own.lines().map(str::trim).find_map(|line| {
        let value = match line.strip_prefix("name") {
            Some(rest) => rest.trim_start().strip_prefix('=')?,
            None => line.strip_prefix("module ").or_else(|| line.strip_prefix("<artifactId>"))?,
        };
        value.split(['"', '\'', '<', ' ']).find(|word| !word.is_empty())
    })
}

/// A manifest that cannot be read still marks a package, though one without a name.
fn read_start(path: &Path) -> String {
    let mut bytes = Vec::new();
    _ = sys::open_unfollowed(path)
        .and_then(|it| it.take(MAX_MANIFEST_BYTES).read_to_end(&mut bytes));
    bytes.into_string_lossy()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_build_system_names_its_packages_and_what_they_depend_on() {
        #[rustfmt::skip]
        let cases = [
            ("Cargo.toml", "[package]\r\nname = \"shop-base\"\r\n", "shop-base", "[dependencies]\nshop-base.workspace = true"),
            ("package.json", "\u{feff}{\"name\": \"@shop/base\"}", "@shop/base", r#"{"dependencies": {"@shop/base": "*"}}"#),
            ("go.mod", "module ex.com/base\n", "ex.com/base", "module ex.com/app\nrequire ex.com/base v0.0.0"),
            ("pyproject.toml", "[project]\nname = 'shop-base'", "shop-base", "dependencies = ['shop_base>=1']"),
            ("Base.csproj", "<Project/>", "Base", r#"<ProjectReference Include="..\lib\Base.csproj" />"#),
            ("build.gradle", "", ":libs:lib", "implementation project(':libs:lib')"),
            ("pom.xml", "<parent>\n<artifactId>all</artifactId>\n</parent>\n<artifactId>base</artifactId>", "base",
                "<artifactId>app</artifactId>\n<dependency><artifactId>base</artifactId></dependency>"),
        ];
        for (file, base, name, app) in cases {
            let mut workspace = Workspace::single();
            for (folder, text) in
                [("libs/lib", base), ("app", app), ("other", "# library, baseline")]
            {
                workspace.add(&format!("{folder}/{file}").as_str().into(), text.to_owned());
            }
            let base = ProjectPath::from("libs/lib");
            assert_eq!(workspace.named(&"".into(), name).unwrap().folder, base, "{file}");
            assert!(workspace.dependencies_of(&["app".into()]).contains(&&base), "{file}");
            assert!(workspace.dependencies_of(&["other".into()]).is_empty(), "{file}");
        }
    }
}
