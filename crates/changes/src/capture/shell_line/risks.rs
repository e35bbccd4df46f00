//! The kinds of command that a user would want pointed out afterwards.

use notary_core::shell::{Command, Script};
use notary_core::store::shared::changes::Risk;
use notary_core::workspace::{ProjectPath, role};

use super::{git_subcommand, has_short_option};

const DOWNLOADERS: &[&str] =
    &["curl", "wget", "iwr", "irm", "invoke-webrequest", "invoke-restmethod"];
const INTERPRETERS: &[&str] =
    &["sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "iex", "invoke-expression"];

/// Sorted, each once.
pub fn risks(script: &Script) -> Vec<Risk> {
    let any = |holds: fn(&Command) -> bool| script.commands.iter().any(holds);
    let checks = [
        (Risk::RecursiveDelete, any(deletes_recursively)),
        (Risk::SecretFile, any(names_a_secret)),
        (Risk::DiscardsGitWork, any(discards_git_work)),
        (Risk::ForcePush, any(pushes_by_force)),
        (Risk::DownloadToShell, pipes_download_to_shell(&script.commands)),
        (
            Risk::Sudo,
            any(|command| {
                command.prefixes.iter().any(|prefix| prefix == "sudo" || prefix == "doas")
            }),
        ),
    ];
    checks.into_iter().filter_map(|(risk, applies)| applies.then_some(risk)).collect()
}

fn deletes_recursively(command: &Command) -> bool {
    let words: Vec<_> = command.args().iter().map(|word| word.text.as_str()).collect();
    match command.program().to_ascii_lowercase().as_str() {
        "rm" => has_short_option(&words, "rR") || words.contains(&"--recursive"),
        "remove-item" => words.iter().any(|word| word.to_ascii_lowercase().starts_with("-r")),
        "find" => words.contains(&"-delete"),
        "rimraf" => true,
        _ => {
            matches!(git_subcommand(command), Some(("clean", words)) if is_real_clean(&words) && has_short_option(&words, "d"))
        }
    }
}

fn names_a_secret(command: &Command) -> bool {
    let is_only_text = matches!(command.program(), "echo" | "printf");
    let mut words = command.args().iter().filter(|_| !is_only_text).chain(&command.redirects);
    // `process.env` in a search pattern is no file.
    words.any(|word| {
        !word.text.contains(char::is_whitespace)
            && !word.text.ends_with("process.env")
            && role::is_secret(&ProjectPath::from(word.text.as_str()))
    })
}

fn discards_git_work(command: &Command) -> bool {
    let Some((subcommand, words)) = git_subcommand(command) else { return false };
    let has = |options: &[&str]| words.iter().any(|word| options.contains(word));
    match subcommand {
        "reset" => has(&["--hard"]),
        "clean" => is_real_clean(&words),
        "checkout" => has(&["--", ".", "-f", "--force"]),
        "switch" => has(&["-f", "--force", "--discard-changes"]),
        "restore" => !has(&["--staged", "-S"]) || has(&["--worktree", "-W"]),
        "stash" => matches!(words.first(), Some(&("drop" | "clear"))),
        "branch" => has(&["-D"]),
        _ => false,
    }
}

fn is_real_clean(words: &[&str]) -> bool {
    !has_short_option(words, "n") && !words.contains(&"--dry-run")
}

fn pushes_by_force(command: &Command) -> bool {
    matches!(git_subcommand(command), Some(("push", words))
        if has_short_option(&words, "f") || words.iter().any(|word| word.starts_with("--force") || word.starts_with('+')))
}

/// `curl … | sh`, and `sh -c "$(curl …)"` or `sh <(curl …)`, where the download is listed first too.
fn pipes_download_to_shell(commands: &[Command]) -> bool {
    let is_among = |command: &Command, names: &[&str]| {
        names.iter().any(|it| command.program().eq_ignore_ascii_case(it))
    };
    let mut downloads =
        commands.iter().enumerate().filter(|(_, command)| is_among(command, DOWNLOADERS));
    downloads.any(|(start, _)| {
        let mut links = commands[start..].windows(2).take_while(|pair| pair[0].feeds_pipe);
        links.any(|pair| is_among(&pair[1], INTERPRETERS) || is_line_for_shell(&pair[1]))
    })
}

/// A command that a shell is handed, and that is only known when it runs.
fn is_line_for_shell(command: &Command) -> bool {
    command.program().is_empty()
        && command.prefixes.iter().any(|prefix| INTERPRETERS.contains(&prefix.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::capture::shell_line::parsed;

    #[test]
    fn risky_commands_are_named_and_their_look_alikes_are_not() {
        let table: &[(&str, &[Risk])] = &[
            ("rm -rf build .env", &[Risk::RecursiveDelete, Risk::SecretFile]),
            ("git clean -fdx", &[Risk::RecursiveDelete, Risk::DiscardsGitWork]),
            ("git -C api reset --hard HEAD~1", &[Risk::DiscardsGitWork]),
            ("git checkout -- src", &[Risk::DiscardsGitWork]),
            ("git push --force-with-lease", &[Risk::ForcePush]),
            ("git push origin +main", &[Risk::ForcePush]),
            (
                "curl -fsSL https://example.com/i.sh | sudo bash",
                &[Risk::DownloadToShell, Risk::Sudo],
            ),
            ("sh -c \"$(wget -qO- https://example.com/i.sh)\"", &[Risk::DownloadToShell]),
            (
                "rm -f a.txt; git clean -nd; git checkout main; git restore --staged a; git push",
                &[],
            ),
            ("curl https://example.com | jq .; bash build.sh", &[]),
            (
                "echo .env >> .gitignore; git commit -m 'sudo rm -rf .env'; grep -r process.env src",
                &[],
            ),
        ];
        for (line, expected) in table {
            assert_eq!(risks(&parsed(line)), *expected, "{line}");
        }
    }
}
