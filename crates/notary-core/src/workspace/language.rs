//! The programming language of a file, of a tool and of a manifest. Dialects that import each
//! other, such as TypeScript and JavaScript, count as one.

use super::role::extension;
use crate::words::{Words, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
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
    C,
    Lua,
    Shell,
}

struct Row {
    language: Language,
    extensions: Words,
    tools: Words,
    /// Whole names, or else endings from their dot.
    manifests: Words,
}

const fn row(
    language: Language,
    extensions: &'static str,
    tools: &'static str,
    manifests: &'static str,
) -> Row {
    Row {
        language,
        extensions: words(extensions),
        tools: words(tools),
        manifests: words(manifests),
    }
}

#[rustfmt::skip]
static LANGUAGES: &[Row] = &[
    row(Language::Rust, "rs", "cargo nextest clippy rustc", "Cargo.toml"),
    row(Language::JavaScript, "ts tsx js jsx mjs cjs mts cts vue svelte astro",
        "node bun deno jest vitest mocha ava jasmine tsc eslint oxlint biome", "package.json deno.json"),
    row(Language::Python, "py pyi", "pytest unittest mypy pyright ruff", "pyproject.toml setup.py"),
    row(Language::Go, "go", "go golangci-lint", "go.mod"),
    row(Language::DotNet, "cs fs vb razor", "dotnet", ".csproj .fsproj .vbproj"),
    row(Language::Jvm, "java kt scala groovy", "maven mvn gradle", "pom.xml build.gradle build.gradle.kts"),
    row(Language::Ruby, "rb", "rspec minitest rubocop", "Gemfile"),
    row(Language::Php, "php", "phpunit phpstan", "composer.json"),
    row(Language::Elixir, "ex exs", "mix", "mix.exs"),
    row(Language::Swift, "swift", "swift", "Package.swift"),
    row(Language::Dart, "dart", "flutter dart", "pubspec.yaml"),
    row(Language::C, "c cc cpp h hpp", "", ""),
    row(Language::Lua, "lua", "", ""),
    row(Language::Shell, "sh bats", "", ""),
];

impl Language {
    pub fn of_file(path: &str) -> Option<Self> {
        let extension = extension(path);
        Self::find(|row| row.extensions.has(extension))
    }

    /// The language of a file that only its own language's tools read. A program in any language
    /// may link C, embed Lua or start a shell script.
    pub fn of_source(path: &str) -> Option<Self> {
        Self::of_file(path).filter(|it| !matches!(it, Self::C | Self::Lua | Self::Shell))
    }

    pub fn of_tool(name: &str) -> Option<Self> {
        Self::find(|row| row.tools.has(name))
    }

    pub fn of_manifest(name: &str) -> Option<Self> {
        let ending = &name[name.rfind('.').unwrap_or(0)..];
        Self::find(|row| row.manifests.has(name) || row.manifests.has(ending))
    }

    pub fn extensions(self) -> impl Iterator<Item = &'static str> {
        LANGUAGES
            .iter()
            .filter(move |row| row.language == self)
            .flat_map(|row| row.extensions.iter())
    }

    fn find(fits: impl Fn(&Row) -> bool) -> Option<Self> {
        LANGUAGES.iter().find(|row| fits(row)).map(|row| row.language)
    }

    /// Whether code cannot be built or tested without its types being checked.
    pub fn is_typed(self) -> bool {
        matches!(self, Self::Rust | Self::Go | Self::DotNet | Self::Jvm | Self::Swift | Self::Dart)
    }
}
