//! `receipts ui` answers the client's module, which draws the band, the stamp and the pane, and
//! passes on the slash command.

mod run_checks;

use jiff::Timestamp;
use notary_core::error::Result;
use notary_core::event::ids::SessionId;
use notary_core::store::{Conversation, Store};
use notary_core::ui::Exit;
use notary_core::ui::pane::{Request, Response, Trigger};
use notary_core::ui::typed;
use notary_core::ui::view::{Button, Line, Tone, View};
use serde::{Deserialize, Serialize};

use super::Cli;
use crate::RECEIPTS;
use crate::evidence::disk::ProjectDisk;
use crate::evidence::drift::Drift;
use crate::evidence::ledger::EvidenceLedger;
use crate::evidence::observe::{self, EventObserver};
use crate::record::{Run, Verdict};
use crate::settings::Settings;
use crate::ui::answers;
use crate::ui::wording;

/// How many answers the pane lists at first, and how many more at each press.
const PAGE: usize = 20;

#[derive(Default, Serialize, Deserialize)]
struct PaneState {
    has_band: bool,
    extra_pages: usize,
    /// When the answer that was stamped last was judged. If Stop's hook failed, it still is the last.
    stamped: Option<Timestamp>,
    /// Spares the module a process at each Stop while the option is off.
    smart_check: bool,
    /// The command that the band offers to run, as it shows it.
    offered: Option<String>,
    /// Whether the verdict came of that command. It has no stamp, so the band shows even a ✅.
    has_run_check: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Open,
    Dismiss,
    Older,
    OfferCheck,
    CancelCheck,
    /// The band says that the check is running, and the module then sends `RunCheck`.
    ConfirmCheck,
    RunCheck,
}

pub(super) fn run() -> Result<Exit> {
    let mut request = Request::<PaneState, Action>::from_stdin()?;
    let mut response =
        Response { state: request.state.take().unwrap_or_default(), ..Response::default() };
    let state = &mut response.state;
    match &request.trigger {
        Trigger::Prompt | Trigger::Press(Action::Dismiss) => {
            (state.has_band, state.offered) = (false, None);
        }
        Trigger::TurnEnd | Trigger::Press(Action::CancelCheck) => state.offered = None,
        Trigger::Press(Action::Open) => response.opens_pane = true,
        Trigger::Press(Action::Older) => state.extra_pages += 1,
        Trigger::Command(line) if line.trim().is_empty() => response.opens_pane = true,
        Trigger::Command(line) => {
            response.output =
                Some(request.run_subcommand(&RECEIPTS, typed::arguments(line), Cli::run)?);
        }
        Trigger::Press(_) | Trigger::Refresh | Trigger::AgentEnd => {}
    }
    if response.opens_pane {
        (state.has_band, state.extra_pages) = (false, 0);
    }

    let store = Store::of(RECEIPTS.name)?;
    let (conversation, mut ledger) = store.state::<EvidenceLedger>(&request.session)?;
    state.smart_check = Settings::from(&conversation.options).smart_check;
    // Only the very command that the user was shown is run.
    if matches!(request.trigger, Trigger::Press(Action::RunCheck))
        && let Some(offered) = state.offered.take()
        && let Some(check) = missing_check(&store, &request.session, &conversation, &ledger)?
        && run_checks::described(&check) == offered
    {
        run_checks::run(&check, &store, &request.session, &conversation)?;
        ledger = store.state::<EvidenceLedger>(&request.session)?.1;
        (state.stamped, state.has_run_check) = (ledger.judged.as_ref().map(|it| it.at), true);
    }
    let judged_at = ledger.judged.as_ref().map(|logged| logged.at);
    let is_news = matches!(request.trigger, Trigger::TurnEnd) && state.stamped != judged_at;
    if is_news {
        (state.has_band, state.stamped, state.has_run_check) = (true, judged_at, false);
    }
    let disk = ProjectDisk::live(&conversation.roots);
    if state.has_band
        && !is_news
        && let Some(news) = observe::changes::news(&request.session, &ledger, &disk)
    {
        ledger.add(Timestamp::now(), conversation.turns.current(), &news);
    }
    let current = ledger.judged.as_ref().filter(|_| ledger.is_judgement_current && state.has_band);
    if let Some(logged) = current
        && let Some(claim) = logged.judgement.headline()
    {
        let mut headline = wording::headline(claim);
        // The stamp says all that there is to say of a claim that holds.
        let mut needs_a_look = claim.verdict != Verdict::Verified;
        // The Stop hook has only just looked at the disk.
        if claim.verdict == Verdict::Verified && !is_news {
            let drift = Drift::since(logged.position, logged.at, &ledger, &disk)?;
            if drift.has_code_changed {
                (headline, needs_a_look) = (wording::outdated(drift.changed.first()), true);
            }
        }
        response.stamp = is_news.then(|| headline.to_string());
        if needs_a_look || state.has_run_check {
            let check = if needs_a_look {
                missing_check(&store, &request.session, &conversation, &ledger)?
            } else {
                None
            };
            if matches!(request.trigger, Trigger::Press(Action::OfferCheck)) {
                state.offered = check.as_ref().map(run_checks::described);
            }
            response.band = Some(match &state.offered {
                Some(command)
                    if matches!(request.trigger, Trigger::Press(Action::ConfirmCheck)) =>
                {
                    response.continues_with = Some(serde_json::to_value(Action::RunCheck)?);
                    Line::of(Tone::Dim, format!("Running {command} …"))
                }
                Some(command) => offer(command),
                None => band(headline, check.is_some()),
            });
        }
    }
    if response.opens_pane || request.is_pane_open {
        response.pane = Some(pane(
            answers::newest_first(&store.log(&request.session)?),
            PAGE * (1 + state.extra_pages),
        ));
    }
    response.print()
}

fn band(mut line: Line, has_check: bool) -> Line {
    if has_check {
        line = line.button(Button::new("receipts-check", "Run checks", &Action::OfferCheck));
    }
    line.button(Button::new("receipts-open", "Open", &Action::Open)).button(Button::new(
        "receipts-dismiss",
        "Dismiss",
        &Action::Dismiss,
    ))
}

/// It wraps, so that the user sees all of what would be run.
fn offer(command: &str) -> Line {
    Line::of(Tone::Strong, command)
        .wrapping()
        .button(Button::new("receipts-check", "Run it", &Action::ConfirmCheck))
        .button(Button::new("receipts-cancel", "Cancel", &Action::CancelCheck))
}

/// The check that the last answer's ⚠️ lacks, if it has one.
fn missing_check(
    store: &Store,
    session: &SessionId,
    conversation: &Conversation,
    ledger: &EvidenceLedger,
) -> Result<Option<Run>> {
    let headline = ledger.judged.as_ref().and_then(|logged| logged.judgement.headline());
    let Some(claim) = headline.filter(|claim| claim.verdict != Verdict::Contradicted) else {
        return Ok(None);
    };
    let (settings, disk) =
        (&Settings::from(&conversation.options), &ProjectDisk::live(&conversation.roots));
    let observer = EventObserver { ledger, settings, disk, watcher: None };
    Ok(run_checks::missing_check(claim, &store.log(session)?, &observer))
}

fn pane(mut items: impl Iterator<Item = answers::LogItem>, count: usize) -> View {
    let mut view = answers::view(items.by_ref().take(count));
    if items.next().is_some() {
        view.gap();
        view.push(Line::default().button(Button::new("older", "Older answers", &Action::Older)));
    }
    view
}
