//! Where a conversation stands: what `status` prints, and the pane shows.

mod band;
mod json;
mod pane;

use notary_core::store::Store;
use notary_core::store::options::Options;
use notary_core::ui::view::Button;
use notary_core::workspace::{Project, ProjectPath};
use serde::{Deserialize, Serialize};

use crate::SCOPE_COP;
use crate::error::Result;
use crate::guard::findings::Findings;
use crate::guard::log::ScopeLog;
use crate::scope::default_scope;
use crate::scope::rules::ScopeRules;
use crate::scope::settings::{self, Mode};

pub struct StatusReport {
    rules: ScopeRules,
    source: Option<Source>,
    mode: Mode,
    findings: Findings,
    /// The paths that Claude has stopped to ask for.
    requested: Vec<ProjectPath>,
    /// `None` if there is no conversation to tell by.
    has_changes: Option<bool>,
    problems: Vec<String>,
}

/// Where the scope came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Source {
    Conversation,
    File,
}

/// What a button asks for.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Press {
    Allow(Vec<ProjectPath>),
    Open,
    Dismiss,
}

impl StatusReport {
    pub fn of(log: &ScopeLog) -> Result<Self> {
        let (state, rules) = (log.state(), log.rules());
        let records = Store::of(SCOPE_COP.name)?.log(log.session())?;
        let names = log.name_resolver(log.project().root());
        let mut requested = names.requested(&state.request.plain(), &rules);
        requested.retain(|path| !rules.is_approved(path));
        let source = if state.own_scope.is_some() { Source::Conversation } else { Source::File };
        Ok(Self {
            source: log.has_scope().then_some(source),
            mode: log.mode(),
            findings: Findings::fold(records.entries(), &rules),
            requested,
            has_changes: Some(log.has_changes()),
            problems: problems(log.project(), &log.conversation().options),
            rules,
        })
    }

    /// For a project that has had no conversation.
    pub fn of_default(rules: ScopeRules) -> Self {
        Self {
            source: (!rules.scope.is_empty()).then_some(Source::File),
            rules,
            mode: Mode::of(&Options::default()),
            findings: Findings::default(),
            requested: Vec::new(),
            has_changes: None,
            problems: Vec::new(),
        }
    }
}

fn allow(key: &str, paths: &[ProjectPath]) -> Button {
    let label = if paths.len() > 1 { format!("Allow {}", paths.len()) } else { "Allow".to_owned() };
    Button::new(format!("allow {key}"), label, &Press::Allow(paths.to_vec()))
}

/// What the user has written and Scope Cop cannot use.
pub fn problems(project: &Project, options: &Options) -> Vec<String> {
    let in_file = default_scope::read(project).err().map(|bad| bad.to_string());
    let in_option = settings::always_allow(options, project).into_iter().filter_map(Result::err);
    in_file.into_iter().chain(in_option.map(|bad| format!("alwaysAllow: {bad}"))).collect()
}
