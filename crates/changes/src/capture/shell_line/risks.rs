//! The kinds of command that a user would want pointed out afterwards.

use notary_core::shell::{Access, Arguments, Command, Effect, EffectKind, Extent, Script, Target};
use notary_core::store::shared::changes::Risk;
use notary_core::workspace::{ProjectPath, role};

const DOWNLOADERS: &[&str] =
    &["curl", "wget", "iwr", "irm", "invoke-webrequest", "invoke-restmethod"];
const INTERPRETERS: &[&str] =
    &["sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "iex", "invoke-expression"];

/// Sorted, each once.
pub fn risks(script: &Script) -> Vec<Risk> {
    let any = |holds: fn(&Command) -> bool| script.commands.iter().any(holds);
    let effects: Vec<Effect> = script.effects().collect();
    let mut with_effects = script.commands.iter().zip(&effects);
    let checks = [
        (
            Risk::RecursiveDelete,
            with_effects.any(|(command, effect)| deletes_recursively(command, effect)),
        ),
        (Risk::SecretFile, any(names_a_secret)),
        (Risk::DiscardsGitWork, effects.iter().any(|it| it.kind == EffectKind::DiscardsGitWork)),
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

fn deletes_recursively(command: &Command, effect: &Effect) -> bool {
    let has_option = || Arguments::parse(command.args(), "").has("-r -R --recursive -Recurse");
    let is_deep = |target: &Target| match target.extent {
        Extent::Found(_) => target.access == Access::Remove,
        Extent::Untracked { folders, .. } => folders && effect.kind != EffectKind::Stashes,
        _ => false,
    };
    let removes_trees = effect.kind == EffectKind::Removes
        && command.git().is_none()
        && (has_option() || command.program() == "rimraf");
    removes_trees || effect.targets.iter().any(is_deep)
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

fn pushes_by_force(command: &Command) -> bool {
    command.git().filter(|git| git.subcommand == "push").is_some_and(|git| {
        let arguments = Arguments::parse(git.args, "-o");
        arguments.has("-f --force*") || arguments.operands.iter().any(|it| it.text.starts_with('+'))
    })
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
