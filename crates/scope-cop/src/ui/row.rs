//! Turns a finding into an entry of `status --json`, and entries into the lines of the pane.

use notary_core::event::ids::TaskId;
use notary_core::event::turns::TurnNumber;
use notary_core::workspace::ProjectPath;
use serde::{Serialize, Serializer};

use crate::guard::findings::Finding;
use crate::record::{FileStanding, FlagCause};
use crate::scope::checkouts::Checkouts;

#[derive(Clone, Serialize)]
pub struct FindingRow {
    #[serde(serialize_with = "as_text")]
    pub path: ProjectPath,
    pub turn: TurnNumber,
    pub tool: String,
    pub command: Option<String>,
    pub agent: Option<TaskId>,
    pub state: FileStanding,
    #[serde(skip_serializing_if = "FlagCause::is_plain")]
    pub cause: FlagCause,
    pub rewritten_by_git: Option<usize>,
    pub revert: Option<String>,
    #[serde(skip)]
    pub is_news: bool,
    /// The folder that was removed whole with this file, and the command that brings it back.
    #[serde(skip)]
    folder: Option<(ProjectPath, Option<String>)>,
}

impl FindingRow {
    pub fn new(finding: Finding, checkouts: &Checkouts) -> Self {
        let revert = |path: &ProjectPath| revert_command(&finding, path, checkouts);
        Self {
            revert: revert(&finding.path),
            folder: finding.folder.as_ref().map(|folder| (folder.clone(), revert(folder))),
            path: finding.path,
            turn: finding.turn,
            tool: finding.step.tool,
            command: finding.step.command,
            agent: finding.step.agent,
            state: finding.standing,
            cause: finding.cause,
            rewritten_by_git: finding.rewritten_by_git,
            is_news: finding.is_news,
        }
    }
}

/// Makes one row of the files of a folder that was removed whole. Each row has its count of files.
pub fn by_folder<'a>(rows: impl Iterator<Item = &'a FindingRow>) -> Vec<(FindingRow, usize)> {
    let rows: Vec<_> = rows.collect();
    let go_together = |a: &&FindingRow, b: &&FindingRow| {
        a.folder.is_some() && (&a.folder, a.turn, a.state) == (&b.folder, b.turn, b.state)
    };
    let mut lines = Vec::new();
    for files in rows.chunk_by(go_together) {
        let mut row = files[0].clone();
        if let Some((folder, revert)) = row.folder.take().filter(|_| files.len() > 1) {
            (row.path, row.revert) = (folder, revert);
        }
        lines.push((row, files.len()));
    }
    lines
}

/// The slash command that takes the change back, if Changes saw it.
fn revert_command(finding: &Finding, path: &ProjectPath, checkouts: &Checkouts) -> Option<String> {
    let history = finding.history.filter(|_| finding.standing == FileStanding::Flagged)?;
    // The command is typed where Claude works, which need not be where the path starts.
    let path = if checkouts.working_folder == checkouts.project.root() {
        path.to_text()
    } else {
        ProjectPath::from_path(&checkouts.project.absolute(path)).to_text()
    };
    let path = if path.starts_with(['-', '@', '~']) { format!("./{path}") } else { path };
    let later = if history.last_turn > history.first_turn { " --with-later" } else { "" };
    Some(format!(
        "/changes revert {} {}{later}",
        history.first_turn.0,
        shlex::try_quote(&path).ok()?
    ))
}

fn as_text<S: Serializer>(path: &ProjectPath, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_text())
}
