//! The command that opens a file in the user's editor. The module runs it, with no shell between.

use std::env;
use std::path::Path;

use notary_core::error::{Error, Result};
use notary_core::ui::typed;

pub fn command(file: &Path, line: usize) -> Result<Vec<String>> {
    let Some(path) = file.to_str().filter(|_| file.is_file()) else {
        return Err(Error::refusal(format!("there is no file to edit at {}", file.display())));
    };
    let mut settings = ["VISUAL", "EDITOR"].into_iter().flat_map(env::var);
    let editor = settings.find(|setting| !setting.trim().is_empty());
    Ok(arguments(editor.as_deref().unwrap_or("vi"), path, line))
}

/// An editor that is not known gets no line, which it might take for the name of a file.
fn arguments(editor: &str, path: &str, line: usize) -> Vec<String> {
    let mut words = typed::arguments(editor);
    let program = words.first().and_then(|word| Path::new(word).file_stem()?.to_str());
    let rest = match program.unwrap_or_default() {
        "vi" | "vim" | "nvim" | "nano" | "emacs" | "emacsclient" | "micro" | "kak" | "joe" => {
            vec![format!("+{line}"), path.to_owned()]
        }
        "code" | "codium" | "cursor" => vec!["--goto".to_owned(), format!("{path}:{line}")],
        "hx" | "subl" | "zed" => vec![format!("{path}:{line}")],
        _ => vec![path.to_owned()],
    };
    words.extend(rest);
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_editor_is_told_the_line_in_its_own_way() {
        for (editor, expected) in [
            ("/usr/bin/vim", "/usr/bin/vim|+7|/a b;c"),
            ("code --wait", "code|--wait|--goto|/a b;c:7"),
            ("'/my apps/hx'", "/my apps/hx|/a b;c:7"),
            ("ed", "ed|/a b;c"),
        ] {
            assert_eq!(super::arguments(editor, "/a b;c", 7).join("|"), expected);
        }
    }
}
