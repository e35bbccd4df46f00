//! Gathers where a conversation stands into one report, which `status`, the pane and the band show.

mod band;
mod pane;

use notary_core::error::Result;
use notary_core::event::ids::TaskId;
use notary_core::event::turns::TurnNumber;
use notary_core::store::Store;
use notary_core::store::options::Options;
use notary_core::ui::view::Button;
use notary_core::workspace::{Project, ProjectPath};
use serde::{Deserialize, Serialize, Serializer};

use crate::SCOPE_COP;
use crate::guard::findings::{Finding, Findings};
use crate::guard::log::ScopeLog;
use crate::record::FileStanding;
use crate::record::pattern::Patterns;
use crate::scope::default_scope;
use crate::scope::settings::{self, Mode};

const LISTED_GAPS: usize = 5;
const WITHOUT_CHANGES: &str = "Without the Changes mod, Scope Cop cannot see what scripts, build \
    tools and MCP tools change. It sees edit tools, and plain shell writes such as >, sed -i and rm.";

#[derive(Default, Serialize)]
pub struct StatusReport {
    scope: Patterns,
    source: Option<ScopeSource>,
    mode: Mode,
    outside: Vec<Finding>,
    uncertain: Vec<Finding>,
    approved: Patterns,
    /// The paths that Claude has stopped to ask for.
    #[serde(serialize_with = "as_texts")]
    requested: Vec<ProjectPath>,
    /// Why the lists may be short of the truth.
    unseen: Vec<String>,
    problems: Vec<String>,
}

/// Where the scope came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum ScopeSource {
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
        let Findings { paths, gaps } = Findings::fold(records.entries(), &rules);
        let (uncertain, outside) =
            paths.into_iter().partition(|finding| finding.standing == FileStanding::Uncertain);
        let gaps = gaps.iter().rev().take(LISTED_GAPS);
        let mut unseen: Vec<_> = gaps.map(|(turn, why)| format!("Turn {turn}: {why}")).collect();
        if log.has_scope() && !log.has_changes() {
            unseen.push(WITHOUT_CHANGES.to_owned());
        }
        let is_own = state.own_scope.is_some();
        let source = if is_own { ScopeSource::Conversation } else { ScopeSource::File };
        Ok(Self {
            scope: rules.scope,
            source: log.has_scope().then_some(source),
            mode: log.mode(),
            outside,
            uncertain,
            approved: rules.approved,
            requested,
            unseen,
            problems: problems(log.project(), &log.conversation().options),
        })
    }

    /// Reports on a project that has had no conversation.
    pub fn of_default(scope: Patterns) -> Self {
        Self { source: (!scope.is_empty()).then_some(ScopeSource::File), scope, ..Self::default() }
    }
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct FindingRow<'a> {
            path: String,
            turn: TurnNumber,
            tool: &'a str,
            command: Option<&'a str>,
            agent: Option<&'a TaskId>,
            state: FileStanding,
            rewritten_by_git: Option<usize>,
            revert: Option<String>,
        }

        let row = FindingRow {
            path: self.path.to_text(),
            turn: self.turn,
            tool: &self.step.tool,
            command: self.step.command.as_deref(),
            agent: self.step.agent.as_ref(),
            state: self.standing,
            rewritten_by_git: self.rewritten_by_git,
            revert: self.revert_command(),
        };
        row.serialize(serializer)
    }
}

fn as_texts<S: Serializer>(paths: &[ProjectPath], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(paths.iter().map(ProjectPath::to_text))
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
