//! A publication is a text for others: a commit's message, or a pull request's title and body. This
//! module finds them in a command line that is about to run, wherever the line keeps the text.

use std::path::Path;

use notary_core::event::Dialect;
use notary_core::shell::{self, Arguments, Command, EffectKind, Script, Word, WordKind};

use super::disk::{self, ProjectDisk};
use crate::checks::{self, OwnCommands};
use crate::record::{Publication, Topic};

pub(crate) struct Draft {
    pub place: Publication,
    pub text: String,
    /// What the line checks before it gets to the publication.
    pub checked_first: Vec<Topic>,
}

/// Leaves out a publication whose line changes the code first, since no run tells of that code.
pub(crate) fn drafts(
    line: &str,
    dialect: Dialect,
    cwd: &Path,
    disk: &ProjectDisk,
    own: &OwnCommands,
) -> Vec<Draft> {
    if !line.contains("commit") && !line.contains("gh ") {
        return Vec::new();
    }
    let script = shell::parse(line, dialect, cwd, disk.home.as_deref());
    let checks = checks::find(&script, own);
    let mut drafts = Vec::new();
    for (index, (command, effect)) in script.commands.iter().zip(script.effects()).enumerate() {
        let is_here =
            || effect.dir.as_deref().is_some_and(|dir| disk.root_of_folder(dir).is_some());
        if let Some((place, text)) = text_of(command, line, &script).filter(|_| is_here()) {
            let earlier = checks.iter().filter(|check| check.index < index);
            drafts.push(Draft {
                place,
                text,
                checked_first: earlier.filter_map(|it| it.topic).collect(),
            });
        }
        let is_code = |path: &Path| disk.root_of_code(&disk.locate(path)).is_some();
        if effect.targets.iter().any(|target| is_code(&target.path))
            || matches!(
                effect.kind,
                EffectKind::Formats | EffectKind::Patches | EffectKind::MovesHead
            )
        {
            break;
        }
    }
    drafts
}

fn text_of(command: &Command, line: &str, script: &Script) -> Option<(Publication, String)> {
    let (place, words, texts, files) = match (command.git(), command.args()) {
        (Some(git), _) if git.subcommand == "commit" => {
            (Publication::Commit, git.args, "-m --message", "-F --file")
        }
        (_, [noun, verb, rest @ ..])
            if command.program() == "gh"
                && noun.text == "pr"
                && ["create", "edit"].contains(&&*verb.text) =>
        {
            (Publication::PullRequest, rest, "-t --title -b --body", "-F --body-file")
        }
        _ => return None,
    };
    let arguments = Arguments::parse(words, &format!("{texts} {files}"));
    let documents = shell::here_documents(line);
    let documents_where = |is_it: &dyn Fn(&str) -> bool| -> Vec<String> {
        documents.iter().filter(|it| is_it(it.opening)).map(|it| it.body.clone()).collect()
    };
    let from_file = |file: &Word| {
        if ["-", "/dev/stdin"].contains(&&*file.text) {
            return documents_where(&|opening| files.split(' ').any(|it| opening.contains(it)));
        }
        // The file on the disk is an old one if this very line writes it.
        let path = command.resolve(file);
        if script.plain_targets().any(|target| Some(&target.path) == path.as_ref()) {
            return documents_where(&|opening| opening.contains(shell::program_name(&file.text)));
        }
        Vec::from_iter(path.and_then(|path| disk::saved_output(&path)))
    };
    let mut parts = Vec::new();
    for word in arguments.values(texts) {
        let read = word.text.strip_prefix("$(cat ").and_then(|rest| rest.strip_suffix(')'));
        match read.map(|file| file.trim().trim_matches(['"', '\''])) {
            _ if word.kind != WordKind::Dynamic => parts.push(word.text.clone()),
            Some(file) if !file.starts_with('<') => {
                parts.extend(from_file(&Word { text: file.to_owned(), kind: WordKind::Literal }));
            }
            _ if word.text.starts_with('$') => {
                // A line may commit and then open a pull request, each with a text of its own.
                let is_commits =
                    |opening: &str| opening.contains("commit") || opening.contains("-m ");
                let is_own = |opening: &str| {
                    opening.contains("$(cat")
                        && is_commits(opening) == (place == Publication::Commit)
                };
                parts.extend(documents_where(&is_own));
            }
            _ => parts.push(word.text.clone()),
        }
    }
    parts.extend(arguments.values(files).flat_map(from_file));
    Some((place, parts.join("\n\n")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_is_found_wherever_the_line_keeps_it() {
        #[rustfmt::skip]
        let cases = [
            ("git add -A && git commit -qm One -m 'Two three'", "Commit One Two three"),
            ("git commit --message=One", "Commit One"),
            ("git commit -m \"$(cat <<'EOF'\nOne\n\nIt's two\nEOF\n)\"", "Commit One It's two"),
            ("git commit -F - <<EOF\nOne\nEOF", "Commit One"),
            ("cat > a.md <<EOF\nNotes\nEOF\ngit commit -am One", "Commit One"),
            ("gh pr create --title One \\\n --body \"$(cat <<EOF\nTwo\nEOF\n)\"", "PullRequest One Two"),
            ("cat > /tmp/pr.md <<EOF\nOne\nEOF\ngh pr edit 7 --body-file /tmp/pr.md", "PullRequest One"),
            ("git commit -m \"$(cat <<A\nOne\nA\n)\" && gh pr create -b \"$(cat <<B\nTwo\nB\n)\"", "Commit One; PullRequest Two"),
            ("sed -i s/a/b/ src/a.js && git commit -am One", ""),
            ("cd /opt && git commit -m One", ""),
            ("gh pr comment --body One; echo git commit -m Two", ""),
        ];
        let cwd = Path::new("/work/shop");
        for (line, expected) in cases {
            let drafts =
                drafts(line, Dialect::Bash, cwd, &ProjectDisk::past(cwd), &OwnCommands::default());
            let found: Vec<String> = drafts
                .iter()
                .map(|it| notary_core::text::excerpt(&format!("{:?} {}", it.place, it.text), 99))
                .collect();
            assert_eq!(found.join("; "), expected, "{line}");
        }
    }
}
