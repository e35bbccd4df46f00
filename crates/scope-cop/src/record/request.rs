//! A *request* is what Claude's last answer asked for. It is kept until the user replies.

use std::collections::BTreeSet;

use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Request {
    pub files: Vec<(String, Rank)>,
    /// Whether Claude has stopped to ask, and not just named the files.
    pub is_asking: bool,
    /// Whether it also offers another way.
    #[serde(default)]
    pub has_choice: bool,
    /// The edits that it speaks of, each by its verb.
    #[serde(default)]
    pub edits: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rank {
    /// "I read a.js", "I changed a.js".
    Reported,
    Named,
    /// "I need to change a.js."
    Wanted,
    /// A later version wrote it. No yes approves such a file.
    #[serde(other)]
    Unknown,
}

impl Request {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// The part of it that plainly asks.
    #[must_use]
    pub fn plain(&self) -> Self {
        let wanted = self.files.iter().filter(|(_, rank)| self.is_asking && *rank == Rank::Wanted);
        Self { files: wanted.cloned().collect(), ..self.clone() }
    }

    /// Of the files that `resolve` finds, those that are asked for most plainly.
    pub fn most_wanted(
        &self,
        resolve: impl Fn(&str, Rank) -> Option<ProjectPath>,
    ) -> Vec<ProjectPath> {
        let mut paths = Vec::new();
        for wanted in [Rank::Wanted, Rank::Named, Rank::Reported] {
            let names = self.files.iter().filter(|(_, rank)| *rank == wanted);
            for path in names.filter_map(|(name, _)| resolve(name, wanted)) {
                if !paths.contains(&path) {
                    paths.push(path);
                }
            }
            if !paths.is_empty() {
                break;
            }
        }
        paths
    }
}
