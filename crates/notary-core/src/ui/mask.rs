//! Masking what is printed for sharing: paths, addresses and secrets.
//!
//! No pattern finds every secret, so of a path or a command only what is known to be harmless is
//! kept. Prose would be lost that way: it is masked by the look of each word, which can miss one.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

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

/// Without the marks around it, and the full stop or colon after it.
static WORD: LazyLock<Regex> = pattern!(r#"[^\s"'`“”=,;()<>|\&]* [^\s"'`“”=,;()<>|\&.:]"#);
static ADDRESS: LazyLock<Regex> = pattern!(r":// | .@.*\.");
static ISSUED_KEY: LazyLock<Regex> =
    pattern!("^( sk[-_] | gh[op]_ | github_pat_ | glpat- | xox | AKIA | AIza | eyJ | npm_ | hf_ )");
static PATH: LazyLock<Regex> = pattern!(r"\.\pL[\pL\pN]{0,5}$ | \pL.*[/\\] | [/\\].*\pL");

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
        let command = without_labelled_secrets(command);
        let mut words: Vec<_> = command
            .split_whitespace()
            .map(|word| if HARMLESS_IN_A_COMMAND.is_match(word) { word } else { "***" })
            .collect();
        words.dedup_by(|a, b| *a == "***" && a == b);
        words.join(" ")
    }

    /// Keeps all but what looks like a path, an address or a secret.
    pub fn prose(&self, prose: &str) -> String {
        if !self.is_on {
            return prose.to_owned();
        }
        let prose = without_labelled_secrets(prose);
        WORD.replace_all(&prose, |word: &Captures<'_>| masked_word(&word[0])).into_owned()
    }
}

fn without_labelled_secrets(text: &str) -> String {
    LABELLED_SECRET.replace_all(text, "${label}[secret]").into_owned()
}

fn masked_word(word: &str) -> String {
    let is_random = word.len() >= 20
        && word.contains(char::is_alphabetic)
        && word.contains(|c: char| c.is_ascii_digit());
    match word {
        _ if ADDRESS.is_match(word) => "[address]".to_owned(),
        _ if ISSUED_KEY.is_match(word) => "[secret]".to_owned(),
        _ if PATH.is_match(word) => with_plain_extension("[path]", word),
        _ if is_random => "[secret]".to_owned(),
        _ => word.to_owned(),
    }
}

/// What follows the dot of a hidden file is its name.
fn with_plain_extension(stand_in: &str, path: &str) -> String {
    let extension = role::extension(path);
    let is_plain = (1..=4).contains(&extension.len())
        && extension.bytes().all(|byte| byte.is_ascii_lowercase())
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
            ("npx vitest run acme 2>&1 | tail", "npx vitest run *** 2>&1 | tail"),
        ] {
            assert_eq!(Mask::new(true).command(command), expected);
        }
    }

    #[test]
    fn a_path_keeps_only_a_number_and_a_plain_extension() {
        let mask = Mask::new(true);
        let masked = ["clients/acme.rs", "key.Acme2026", "a/.acme", "clients/acme.rs"]
            .map(|path| mask.path(&path.into()).to_text());
        assert_eq!(masked, ["file-1.rs", "file-2", "file-3", "file-1.rs"]);
    }

    #[test]
    fn prose_loses_secrets_and_paths_and_keeps_the_rest() {
        for (prose, expected) in [
            ("API_KEY=abc npm test", "API_KEY=[secret] npm test"),
            ("PASSWORD='a b c' make", "PASSWORD=[secret] make"),
            ("pass=\"never closed", "pass=[secret]"),
            ("login -v --password hunter2 -u me", "login -v --password [secret] -u [secret]"),
            (
                "curl -H 'Authorization: Bearer abc' https://me:pw@example.com/a",
                "curl -H 'Authorization: Bearer [secret] [address]",
            ),
            ("use ghp_abc, or 0123456789abcdef0123456789.", "use [secret], or [secret]."),
            ("cat /home/me/plan.md src/lib config.ini", "cat [path].md [path] [path].ini"),
            ("(ask me@example.com)", "(ask [address])"),
            ("npm test passed: 12/12 in 0.4s.", "npm test passed: 12/12 in 0.4s."),
        ] {
            assert_eq!(Mask::new(true).prose(prose), expected);
        }
    }
}
