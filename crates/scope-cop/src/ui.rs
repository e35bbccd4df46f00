//! Gathers where a conversation stands into one report, which `status`, the pane and the band show.

mod band;
mod pane;
mod row;

use notary_core::error::Result;
use notary_core::store::Store;
use notary_core::store::options::Options;
use notary_core::ui::view::Button;
use notary_core::workspace::{Project, ProjectPath};
use serde::{Deserialize, Serialize, Serializer};

use self::row::FindingRow;
use crate::SCOPE_COP;
use crate::guard::findings::Findings;
use crate::guard::fingerprints;
use crate::guard::log::ScopeLog;
use crate::record::FileStanding;
use crate::record::pattern::Patterns;
use crate::record::state::Opening;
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
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    read_only: bool,
    /// The `.claude/scope` that waits for the user's word.
    #[serde(skip_serializing_if = "Option::is_none")]
    proposed: Option<Patterns>,
    outside: Vec<FindingRow>,
    uncertain: Vec<FindingRow>,
    approved: Patterns,
    /// The paths that Claude has stopped to ask for.
    #[serde(serialize_with = "as_texts")]
    requested: Vec<ProjectPath>,
    /// Why the lists may be short of the truth.
    unseen: Vec<String>,
    problems: Vec<String>,
    #[serde(skip)]
    opening: Option<Opening>,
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
    /// The version of `.claude/scope` that the user was shown.
    Accept(Patterns),
    /// The command to put into the prompt.
    Revert(String),
    Open,
    Dismiss,
}

impl StatusReport {
    pub fn of(log: &mut ScopeLog) -> Result<Self> {
        let (_, proposed) = log.review_default(false)?;
        let (state, rules) = (log.state(), log.rules());
        let records = Store::of(SCOPE_COP.name)?.log(log.session())?;
        let names = log.name_resolver(&rules.checkouts.working_folder);
        let mut requested = names.requested(&state.request.plain(), &rules);
        requested.retain(|path| !rules.is_approved(path) && !rules.scope.is_read_only());
        let Findings { mut paths, gaps } = Findings::fold(records.entries(), &rules);
        // Whoever put a file back, and by whatever means, it is no longer outside.
        paths.retain(|finding| {
            let is_restored = |original| {
                fingerprints::are_alike(&original, &fingerprints::take(log, &finding.path))
            };
            finding.standing == FileStanding::Blocked
                || !finding.original.clone().is_some_and(is_restored)
        });
        let rows = paths.into_iter().map(|finding| FindingRow::new(finding, &rules.checkouts));
        let (uncertain, outside) = rows.partition(|row| row.state == FileStanding::Uncertain);
        let gaps = gaps.iter().rev().take(LISTED_GAPS);
        let mut unseen: Vec<_> = gaps.map(|(turn, why)| format!("Turn {turn}: {why}")).collect();
        if log.has_scope() && !log.has_changes() {
            unseen.push(WITHOUT_CHANGES.to_owned());
        }
        let is_own = state.own_scope.is_some();
        let source = if is_own { ScopeSource::Conversation } else { ScopeSource::File };
        Ok(Self {
            read_only: rules.scope.is_read_only(),
            proposed,
            opening: state.opening,
            scope: rules.scope,
            source: log.has_scope().then_some(source),
            mode: log.mode(),
            outside,
            uncertain,
            approved: rules.approved,
            requested,
            unseen,
            problems: problems(&log.home(), &log.conversation().options),
        })
    }

    /// Reports on a project that has had no conversation.
    pub fn of_default(scope: Patterns) -> Self {
        Self {
            source: (!scope.is_empty()).then_some(ScopeSource::File),
            read_only: scope.is_read_only(),
            scope,
            ..Self::default()
        }
    }
}

fn as_texts<S: Serializer>(paths: &[ProjectPath], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(paths.iter().map(ProjectPath::to_text))
}

fn accept(shown: &Patterns) -> Button {
    Button::new("accept", "Accept", &Press::Accept(shown.clone()))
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
