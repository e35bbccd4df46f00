//! Which paths are the client's own, in a project and in its configuration folder. It goes by
//! their names, and does not read the disk.

use std::path::Path;

/// The client's folder in a project.
pub const PROJECT_FOLDER: &str = ".claude";
/// Where in a project the client makes its worktrees.
pub const WORKTREES: &str = ".claude/worktrees";

pub(super) const SETTINGS_FILES: [&str; 2] = ["settings.json", "settings.local.json"];
const STATE_FILE: &str = ".claude.json";
const NOTES_FOLDERS: [&str; 4] = ["plans", "todos", "agent-memory", "agent-memory-local"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClientFile {
    /// It decides what Claude may do.
    Settings,
    /// Claude's plans, to-do lists and memory.
    Notes,
}

impl ClientFile {
    /// Takes the names in a path from the project, and those from the configuration folder, which
    /// are none if the path is not below it.
    pub fn of(from_project: &[&str], from_config: &[&str]) -> Option<Self> {
        let from_client = from_project.strip_prefix(&[PROJECT_FOLDER]).unwrap_or(from_config);
        match (from_project, from_client) {
            ([.., STATE_FILE], _) => Some(Self::Settings),
            ([.., PROJECT_FOLDER, name], _) | (_, [name]) if SETTINGS_FILES.contains(name) => {
                Some(Self::Settings)
            }
            (_, ["projects", _, "memory", ..]) => Some(Self::Notes),
            (_, [folder, ..]) if NOTES_FOLDERS.contains(folder) => Some(Self::Notes),
            _ => None,
        }
    }
}

/// Whether a path is a plan of Claude's. It may be from any system.
pub fn is_plan(path: &Path) -> bool {
    path.to_string_lossy().replace('\\', "/").contains("/.claude/plans/")
}

/// A path in one of the client's worktrees as that worktree names it. Any other is left as it is.
pub fn without_worktree(path: &str) -> &str {
    let below = path.strip_prefix(WORKTREES).and_then(|rest| rest.strip_prefix('/'));
    below.and_then(|rest| rest.split_once('/')).map_or(path, |(_, inside)| inside)
}
