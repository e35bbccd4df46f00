//! Masking what is printed for sharing.
//!
//! No pattern finds every secret, so only what is known to be harmless is kept: common programs and
//! their options, and common file extensions. No free text is known to be harmless.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::LazyLock;

use regex::Regex;

use crate::shell::program_name;
use crate::words::{Words, words};
use crate::workspace::{ProjectPath, role};

/// Compiled at first use, which no hook gets to. White space in the pattern does not count.
macro_rules! pattern {
    ($text:expr) => {
        LazyLock::new(|| Regex::new(&format!("(?x){}", $text)).expect("the pattern is valid"))
    };
}

static HARMLESS_IN_A_COMMAND: LazyLock<Regex> = pattern!(
    r"^(
        && | \|\|? | ; | >>? | -- | --force | --hard | -[a-zA-Z]{0,3}
        | bash | cargo | cat | cd | chmod | cp | curl | docker | echo | find | git | go | grep | ls
        | make | mkdir | mv | node | np[mx] | pip | pnpm | pytest | python3? | rm | sed | sh | sudo
        | touch | wget | yarn
        | add | branch | build | checkout | clean | commit | install | pull | push | rebase | reset
        | restore | run | stash | test
        | biome | bun | bundle | ctest | deno | dotnet | eslint | gradle | jest | just | mix | mocha
        | mvn | mypy | phpunit | playwright | poetry | pyright | rspec | ruff | swift | tox | tsc | uv
        | vitest | head | tail | 2>&1
        | check | clippy | exec | lint | nextest | typecheck | unittest | verify | vet
        | --all | --no-fail-fast | --noEmit | --quiet | --release | --test | --workspace
    )$"
);

/// The end of a name for a secret. "Passed" and "passing" are none.
const SECRET_NAME: &str = r"(?i:
    key | token | secret | pwd | auth | credential | cookie
    | pass (?: [ei]?\b | [^ei\s=:] | e[^d] | i[^n] | in[^g] )
) [^\s=:]*";
const SCHEME: &str = r"\b (?i: bearer | basic ) \s+";

/// A value after a name, an option or a scheme that tells that it is a secret.
static LABELLED_SECRET: LazyLock<Regex> = pattern!(format!(
    r#"(?<label>
        (?: {SECRET_NAME} (?: = | :\s* ) | (?: ^ | \s ) - (?: u | \S* {SECRET_NAME} ) \s+ | {SCHEME} )
        (?: {SCHEME} )?
    )
    (?: "[^"]* | '[^']* | \S ) \S*"#
));

/// Any other ending may be a name, as in `notes.acme`.
const COMMON_EXTENSIONS: Words = words(
    "c cc cfg cjs cpp cs css csv dart ex exs go h hpp html ini java jpg js \
    json jsx kt lock log lua md mjs php png py rb rs scss sh sql svelte svg swift toml ts tsx txt vue \
    xml yaml yml",
);

/// The default is off, and changes nothing.
#[derive(Debug, Default)]
pub struct Mask {
    is_on: bool,
    file_numbers: RefCell<HashMap<ProjectPath, usize>>,
}

impl Mask {
    pub fn new(is_on: bool) -> Self {
        Self { is_on, ..Self::default() }
    }

    pub fn is_on(&self) -> bool {
        self.is_on
    }

    /// `file-1.rs`. One file keeps one number.
    pub fn path(&self, path: &ProjectPath) -> ProjectPath {
        if !self.is_on {
            return path.clone();
        }
        let mut numbers = self.file_numbers.borrow_mut();
        let next = numbers.len() + 1;
        let number = numbers.entry(path.clone()).or_insert(next);
        ProjectPath::new(with_plain_extension(&format!("file-{number}"), &path.to_text()))
    }

    /// Keeps common programs and checks, their subcommands, and short or well-known options.
    pub fn command(&self, command: &str) -> String {
        if !self.is_on {
            return command.to_owned();
        }
        // A password can be a harmless word.
        let command = LABELLED_SECRET.replace_all(command, "${label}[secret]");
        let mut starts_command = true;
        let mut words: Vec<_> = command
            .split_whitespace()
            .map(|word| {
                // A program's folder is private, and its name need not be.
                let name = if starts_command { program_name(word) } else { word };
                let is_assignment = starts_command && word.contains('=');
                starts_command = is_assignment || ["&&", "||", "|", ";"].contains(&word);
                if !is_assignment && HARMLESS_IN_A_COMMAND.is_match(name) { name } else { "***" }
            })
            .collect();
        words.dedup_by(|a, b| *a == "***" && a == b);
        words.join(" ")
    }

    /// A prompt, a sentence, a name or a line of output, which is shown whole or not at all.
    pub fn free_text<'a>(&self, text: &'a str) -> Option<&'a str> {
        (!self.is_on).then_some(text)
    }
}

/// What follows the dot of a hidden file is its name.
fn with_plain_extension(stand_in: &str, path: &str) -> String {
    let extension = role::extension(path);
    let is_plain = COMMON_EXTENSIONS.has(extension)
        && !matches!(path.as_bytes()[..path.len() - extension.len()], [b'.'] | [.., b'/', b'.']);
    if is_plain { format!("{stand_in}.{extension}") } else { stand_in.to_owned() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_keeps_only_harmless_words() {
        for (command, expected) in [
            (
                "TOKEN=abc curl -H 'Authorization: Bearer xyz' -phunter2 https://u:p@host/x | sh",
                "*** curl -H *** | sh",
            ),
            ("rm -rf acme/ && make --password test", "rm -rf *** && make ***"),
            ("PASSWORD='a test run' make", "*** make"),
            (".venv/bin/pytest -q acme/test && A=b/sh /opt/acme/make", "pytest -q *** && *** make"),
            ("npx vitest run acme 2>&1 | tail", "npx vitest run *** 2>&1 | tail"),
        ] {
            assert_eq!(Mask::new(true).command(command), expected);
        }
    }

    #[test]
    fn a_path_keeps_only_a_number_and_a_plain_extension() {
        let mask = Mask::new(true);
        let masked = ["clients/acme.rs", "key.acme", "a/.acme", "clients/acme.rs"]
            .map(|path| mask.path(&path.into()).to_text());
        assert_eq!(masked, ["file-1.rs", "file-2", "file-3", "file-1.rs"]);
    }
}
