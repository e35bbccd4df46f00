//! What the client's sandbox leaves in a project.
//!
//! On Linux it can protect only a path that exists. So while any sandboxed command runs, it keeps a
//! *placeholder*, an empty and read-only file, at each protected path where the project has nothing.

use crate::workspace::ProjectPath;

const AT_THE_TOP: &str = ".bash_profile .bashrc .gitconfig .gitmodules .idea .mcp.json .profile \
    .ripgreprc .vscode .zprofile .zshrc";
const WORKING_FOLDER: &[u8] = b".cc-writes";

/// Any name directly in the client's own folder counts, since that list grows with each release.
pub fn is_placeholder(path: &ProjectPath, size: u64, mode: u32) -> bool {
    let is_protected = || {
        is_in_client_folder(path) || AT_THE_TOP.split(' ').any(|it| it.as_bytes() == path.name())
    };
    size == 0 && mode & 0o222 == 0 && is_protected()
}

/// Whether the sandbox makes this folder wherever a command runs, and leaves it there.
pub fn makes_folder(path: &ProjectPath) -> bool {
    is_client_folder(path) || (path.name() == WORKING_FOLDER && is_in_client_folder(path))
}

fn is_client_folder(path: &ProjectPath) -> bool {
    path.name() == super::layout::PROJECT_FOLDER.as_bytes()
}

fn is_in_client_folder(path: &ProjectPath) -> bool {
    path.ancestors().next().is_some_and(|folder| is_client_folder(&folder))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placeholder_is_told_by_its_name_its_size_and_its_mode() {
        for (path, size, mode, expected) in [
            (".bashrc", 0, 0o444, true),
            (".claude/settings.json", 0, 0o444, true),
            ("/work/lib/.mcp.json", 0, 0o400, true),
            (".mcp.json", 2, 0o444, false),
            (".mcp.json", 0, 0o644, false),
            (".gitkeep", 0, 0o444, false),
            (".claude/skills/.gitkeep", 0, 0o444, false),
        ] {
            assert_eq!(is_placeholder(&path.into(), size, mode), expected, "{path}");
        }
    }
}
