//! A check that reads one language cannot see a file in another. This module tells the language of
//! a file, of a runner and of a manifest.
//!
//! C and its kin have no row, since a program in any language may link them.

use notary_core::workspace::role::extension;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Language {
    Rust,
    JavaScript,
    Python,
    Go,
    DotNet,
    Jvm,
    Ruby,
    Php,
    Elixir,
    Swift,
    Dart,
}

/// A language, the extensions of its sources, its tools, and the names or endings of its manifests.
/// Each list is apart by spaces.
#[rustfmt::skip]
const LANGUAGES: &[(Language, &str, &str, &str)] = &[
    (Language::Rust, "rs", "cargo nextest clippy rustc", "Cargo.toml"),
    (Language::JavaScript, "js jsx mjs cjs ts tsx mts cts vue svelte astro",
        "node bun deno jest vitest mocha ava jasmine tsc eslint oxlint biome", "package.json deno.json"),
    (Language::Python, "py pyi", "pytest unittest mypy pyright ruff", "pyproject.toml setup.py"),
    (Language::Go, "go", "go golangci-lint", "go.mod"),
    (Language::DotNet, "cs fs vb razor", "dotnet", ".csproj .fsproj .vbproj"),
    (Language::Jvm, "java kt scala groovy", "maven mvn gradle", "pom.xml build.gradle build.gradle.kts"),
    (Language::Ruby, "rb", "rspec minitest rubocop", "Gemfile"),
    (Language::Php, "php", "phpunit phpstan", "composer.json"),
    (Language::Elixir, "ex exs", "mix", "mix.exs"),
    (Language::Swift, "swift", "swift", "Package.swift"),
    (Language::Dart, "dart", "flutter dart", "pubspec.yaml"),
];

impl Language {
    pub fn of_source(path: &str) -> Option<Self> {
        let extension = extension(path);
        LANGUAGES.iter().find(|row| row.1.split(' ').any(|it| it == extension)).map(|row| row.0)
    }

    pub fn of_tool(name: &str) -> Option<Self> {
        LANGUAGES.iter().find(|row| row.2.split(' ').any(|it| it == name)).map(|row| row.0)
    }

    pub fn of_manifest(name: &str) -> Option<Self> {
        let is_it = |it: &str| it == name || (it.starts_with('.') && name.ends_with(it));
        LANGUAGES.iter().find(|row| row.3.split(' ').any(is_it)).map(|row| row.0)
    }

    /// Whether code cannot be built or tested without its types being checked.
    pub fn is_typed(self) -> bool {
        matches!(self, Self::Rust | Self::Go | Self::DotNet | Self::Jvm | Self::Swift | Self::Dart)
    }
}
