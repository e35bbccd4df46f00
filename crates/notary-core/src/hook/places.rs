//! The places on the disk that an event's work can touch, as far as its words tell.

use std::path::{Path, PathBuf};

use crate::event::{Action, Call, Event};
use crate::shell::{EffectKind, Script, Target};
use crate::workspace::{Root, Roots, real_path};

/// The folders in which a call works and the paths that it plainly writes, resolved.
pub(super) fn written(event: &Event, call: &Call, script: Option<&Script>) -> Vec<PathBuf> {
    let mut places = Vec::new();
    match (&call.action, script) {
        (Action::Edit { path, .. }, _) => places.push(event.cwd.join(path)),
        (Action::Unknown, _) => places.push(event.cwd.clone()),
        (_, Some(script)) => {
            let effects = script.commands.iter().zip(script.effects());
            for (command, effect) in effects.filter(|(_, it)| it.kind != EffectKind::Reads) {
                places.extend(command.picked_project());
                places.push(effect.dir.unwrap_or_else(|| event.cwd.clone()));
                places.extend(effect.targets.into_iter().map(|Target { path, .. }| path));
            }
            places.extend(script.gap.map(|_| event.cwd.clone()));
        }
        _ => {}
    }
    places.sort();
    places.dedup();
    places.iter().map(|place| real_path(place)).collect()
}

/// The paths in known roots that a line with an unknown program names. One may lie in a worktree
/// that is not a root yet, which the scan of the root around it leaves out.
pub(super) fn named_in(roots: &Roots, event: &Event, script: Option<&Script>) -> Vec<PathBuf> {
    let Some(script) = script else { return Vec::new() };
    if script.effects().all(|effect| effect.kind != EffectKind::Unknown) {
        return Vec::new();
    }
    named_paths(script, &event.cwd).filter(|path| roots.around(path).is_some()).collect()
}

/// The roots that a call can reach: those in which it writes, those inside a folder that it
/// changes, and those that its words name.
pub(super) fn reached<'a>(
    roots: &'a Roots,
    event: &Event,
    call: &Call,
    script: Option<&Script>,
) -> Vec<&'a Root> {
    let mut places = written(event, call, script);
    if places.is_empty() {
        return Vec::new();
    }
    let mut changed_folders = Vec::new();
    if call.action == Action::Unknown {
        // An MCP server stays in the folder in which the client started it.
        places.extend([roots.first(), roots.current()].map(|root| root.path().to_owned()));
    } else if let Some(script) = script {
        // A script can find its way back from wherever the line has moved to.
        places.push(real_path(&event.cwd));
        if roots.iter().nth(1).is_some() {
            changed_folders.extend(script.plain_targets().map(|target| real_path(&target.path)));
            places.extend(named_paths(script, &event.cwd));
        }
    }
    let is_reached = |root: &&Root| {
        places.iter().any(|place| roots.around(place) == Some(root))
            || changed_folders.iter().any(|folder| root.path().starts_with(folder))
            || matches!(&call.action, Action::Shell { command, .. } if spells_out(command, root, roots))
    };
    roots.iter().filter(is_reached).collect()
}

/// Whatever looks like a path in a line's words, even inside the code that an interpreter is given.
fn named_paths<'a>(script: &'a Script, cwd: &'a Path) -> impl Iterator<Item = PathBuf> + 'a {
    script.commands.iter().flat_map(move |command| {
        let is_delimiter = |c: char| c.is_whitespace() || "'\"`=,;()".contains(c);
        let pieces = command.words.iter().flat_map(move |word| word.text.split(is_delimiter));
        let folder = command.dir.as_deref().unwrap_or(cwd);
        pieces.filter(|piece| piece.contains('/')).map(|piece| real_path(&folder.join(piece)))
    })
}

/// Whether a command's text, here-documents included, holds a root's path or ends a relative path
/// to it. A root's own inner roots do not count for it.
fn spells_out(command: &str, root: &Root, roots: &Roots) -> bool {
    let Some(folder) = root.path().to_str() else { return false };
    let is_own = |(at, _)| roots.around(Path::new(&command[at..])).is_none_or(|it| it == root);
    let name = root.path().file_name().unwrap_or_default().to_string_lossy();
    command.match_indices(folder).any(is_own) || command.contains(&format!("../{name}"))
}
