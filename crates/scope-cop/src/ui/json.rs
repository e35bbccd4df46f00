//! `status --json`.

use notary_core::workspace::ProjectPath;
use serde_json::{Value, json};

use super::StatusReport;
use crate::guard::findings::Finding;
use crate::record::FileStanding;

impl StatusReport {
    pub fn to_json(&self) -> Value {
        let (uncertain, outside): (Vec<_>, Vec<_>) = self
            .findings
            .paths
            .iter()
            .partition(|finding| finding.standing == FileStanding::Uncertain);
        json!({
            "scope": self.rules.scope,
            "source": self.source,
            "mode": self.mode,
            "outside": outside.into_iter().map(entry).collect::<Vec<_>>(),
            "uncertain": uncertain.into_iter().map(entry).collect::<Vec<_>>(),
            "approved": self.rules.approved,
            "requested": self.requested.iter().map(ProjectPath::to_text).collect::<Vec<_>>(),
            "unseen": self.unseen(),
            "problems": self.problems,
        })
    }
}

fn entry(finding: &Finding) -> Value {
    json!({
        "path": finding.path.to_text(),
        "turn": finding.turn,
        "tool": finding.step.tool,
        "command": finding.step.command,
        "agent": finding.step.agent,
        "state": finding.standing,
        "rewritten_by_git": finding.rewritten_by_git,
        "revert": finding.revert_command(),
    })
}
