//! `scope-cop ui` serves the module in the client: it runs `/scope`, acts on buttons, and answers
//! with the pane and the band.

use clap::CommandFactory;
use notary_core::error::Result;
use notary_core::text;
use notary_core::ui::pane::{Request, Response, Trigger};
use notary_core::ui::typed;
use notary_core::ui::view::{Line, Tone};
use notary_core::ui::{Exit, Report};
use serde::{Deserialize, Serialize};

use crate::SCOPE_COP;
use crate::commands::Cli;
use crate::commands::accept::AcceptReport;
use crate::guard::log::ScopeLog;
use crate::record::Approver;
use crate::record::pattern::Pattern;
use crate::record::pseudo_path;
use crate::ui::{Press, StatusReport};

/// These would wait for input that never comes, so as patterns they are folders like any other.
const PLUMBING: &[&str] = &["hook", "ui"];
/// These read their own quotes, which tell a space in a name from one between two names.
const TAKE_PATTERNS: &[&str] = &["set", "add", "allow"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct BandMemory {
    /// The edition of the band that the user has put away.
    dismissed: Option<u64>,
    /// The first line of what a command printed in mid-turn, which the client shows only later.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    mid_turn_output: Option<String>,
}

pub fn serve() -> Result<Exit> {
    let request = Request::<BandMemory, Press>::from_stdin()?;
    let mut response =
        Response { state: request.state.clone().unwrap_or_default(), ..Response::default() };
    match &request.trigger {
        Trigger::Command(line) if line.trim().is_empty() => response.opens_pane = true,
        Trigger::Command(line) => {
            ScopeLog::open(&request.session, &request.project())?.move_to(&request.project())?;
            response.output =
                Some(request.run_subcommand(&SCOPE_COP, arguments(line), Cli::run)?);
        }
        _ => {}
    }

    let mut log = ScopeLog::open(&request.session, &request.project())?;
    if !log.state().is_mid_turn || matches!(request.trigger, Trigger::Prompt | Trigger::TurnEnd) {
        response.state.mid_turn_output = None;
    } else if let Some(output) = &response.output {
        response.state.mid_turn_output = output.text.lines().next().map(str::to_owned);
    }
    let mut receipt = None;
    match &request.trigger {
        Trigger::Press(Press::Open) => response.opens_pane = true,
        Trigger::Press(Press::Dismiss) => response.state.dismissed = Some(log.state().edition),
        Trigger::Press(Press::Revert(command)) => response.fill = Some(command.clone()),
        Trigger::Press(Press::Accept(shown)) => {
            receipt = Some(match log.accept_default(Some(shown)) {
                Ok(accepted) => AcceptReport { accepted }.line(),
                Err(error) => Line::of(Tone::Bad, format!("Not accepted: {error}.")),
            });
        }
        Trigger::Press(Press::Allow(paths)) => {
            log.approve(paths.iter().map(Pattern::of_path).collect(), Approver::Command)?;
            let allowed =
                format!("Allowed {}.", text::some_of(paths.iter().map(pseudo_path::name), 2));
            receipt = Some(
                Line::of(Tone::Good, allowed)
                    .then(Tone::Dim, " Claude is told with your next prompt."),
            );
        }
        _ => {}
    }

    // Most turns have no news, and must not pay for reading the whole log.
    let state = log.state();
    let has_news = state.has_news
        || state.opening.is_some()
        || state.proposed_default.is_some()
        || !state.request.plain().is_empty();
    let wants_band = has_news
        && response.state.dismissed != Some(state.edition)
        && !matches!(request.trigger, Trigger::Prompt);
    let wants_pane = request.is_pane_open || response.opens_pane;
    if wants_band || wants_pane {
        let report = StatusReport::of(&mut log)?;
        response.band = report.band().filter(|_| wants_band);
        response.pane = wants_pane.then(|| report.view());
    }
    let typed = response.state.mid_turn_output.as_ref().map(Line::plain);
    response.band = typed.or(response.band).or(receipt);
    response.print()
}

/// `/scope <patterns>` is short for `set`, but a subcommand's name wins.
fn arguments(line: &str) -> Vec<String> {
    let mut words = typed::words(line);
    let is_subcommand = |word: &str| {
        !PLUMBING.contains(&word)
            && (word == "help" || Cli::command().find_subcommand(word).is_some())
    };
    if !words.first().is_some_and(|&word| is_subcommand(word) || word.starts_with('-')) {
        words.insert(0, "set");
    }
    if TAKE_PATTERNS.contains(&words[0]) {
        words.into_iter().map(str::to_owned).collect()
    } else {
        words.into_iter().map(|word| typed::unquote(word).into_owned()).collect()
    }
}
