//! What a file is for, judged by its path alone.

use crate::workspace::ProjectPath;

const PROSE_EXTENSIONS: &[&str] =
    &["md", "mdx", "markdown", "rst", "adoc", "asciidoc", "org", "txt"];
const PROSE_NAMES: &[&str] = &[
    "readme",
    "license",
    "licence",
    "copying",
    "notice",
    "authors",
    "contributors",
    "changelog",
    "changes",
    "todo",
    "notes",
];
/// `.txt` files that a build or a test reads.
const CODE_TXT_PREFIXES: &[&str] =
    &["requirements", "constraints", "cmakelists", "conanfile", "meson_options"];
const LOCKFILES: &[&str] = &[
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "bun.lockb",
    "go.sum",
    "go.work.sum",
    "packages.lock.json",
    "package.resolved",
    "gradle.lockfile",
    ".terraform.lock.hcl",
];
const SECRET_NAMES: &[&str] = &[
    ".env",
    ".envrc",
    ".netrc",
    ".npmrc",
    ".pypirc",
    ".pgpass",
    ".htpasswd",
    ".git-credentials",
    ".dev.vars",
    "credentials",
    "credentials.json",
    "secrets.json",
    "secrets.yaml",
    "secrets.yml",
    "secrets.toml",
    "id_rsa",
    "id_dsa",
    "id_ecdsa",
    "id_ed25519",
];
const SECRET_EXTENSIONS: &[&str] =
    &["env", "pem", "key", "p12", "pfx", "jks", "keystore", "tfvars", "tfstate"];
const TEMPLATE_EXTENSIONS: &[&str] = &["example", "sample", "template", "dist"];

/// Docs and notes: nothing that a build or a test depends on.
pub fn is_prose(path: &ProjectPath) -> bool {
    let name = lowercase_name(path);
    match name.rsplit_once('.') {
        Some((stem, "txt")) => !CODE_TXT_PREFIXES.iter().any(|prefix| stem.contains(prefix)),
        Some((_, extension)) => PROSE_EXTENSIONS.contains(&extension),
        None => PROSE_NAMES.contains(&name.as_str()),
    }
}

pub fn is_lockfile(path: &ProjectPath) -> bool {
    let name = lowercase_name(path);
    extension(&name) == "lock" || LOCKFILES.contains(&name.as_str())
}

/// A file that usually holds keys or passwords.
pub fn is_secret(path: &ProjectPath) -> bool {
    let name = lowercase_name(path);
    SECRET_NAMES.contains(&name.as_str())
        || SECRET_EXTENSIONS.contains(&extension(&name))
        || (name.starts_with(".env.") && !TEMPLATE_EXTENSIONS.contains(&extension(&name)))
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
