//! The Run checks button runs the check that a ⚠️ lacks, as the audit does, and has the answer
//! judged again. The user is shown the command first, and it runs only on a second press.

use std::time::Duration;

use notary_core::error::Result;
use notary_core::event::Dialect;
use notary_core::event::ids::{CallId, SessionId};
use notary_core::store::{self, Conversation, Journal, Log, Store};
use notary_core::workspace::ProjectPath;

use crate::commands::audit::rerun::{self, Rerunner};
use crate::evidence::disk::ProjectDisk;
use crate::evidence::inquiry::LiveInquiry;
use crate::evidence::ledger::EvidenceLedger;
use crate::evidence::observe::{self, EventObserver};
use crate::record::{Call, Command, JudgedClaim, Outcome, Reason, Record, Role, Run, Start, Topic};
use crate::settings::Settings;
use crate::verdict;

/// The client gives a press ten minutes.
const TIME_LIMIT: Duration = Duration::from_secs(300);

/// A file, a text in it, and the command that tests a project with such a file. The first one counts.
const USUAL_TESTS: &[(&str, &str, &str)] = &[
    ("Makefile", "\ntest:", "make test"),
    ("Cargo.toml", "", "cargo test"),
    ("go.mod", "", "go test ./..."),
    ("pnpm-lock.yaml", "", "pnpm test"),
    ("yarn.lock", "", "yarn test"),
    ("bun.lock", "", "bun run test"),
    ("package.json", "\"test\"", "npm test"),
    ("pytest.ini", "", "pytest"),
    ("pyproject.toml", "pytest", "pytest"),
];

/// The check that would settle a claim: the one that it cites, the last whole one of its kind, or
/// else the project's own. `None` if no such check can be run by itself.
pub(super) fn missing_check(
    claim: &JudgedClaim,
    log: &Log,
    observer: &EventObserver<'_>,
) -> Option<Run> {
    // The check has passed already, and would again.
    if claim.reason == Reason::Weakened {
        return None;
    }
    let topic = claim.topic.unwrap_or(Topic::Tests);
    // To run that one again would fall short in the same way.
    let cited =
        claim.command.as_ref().filter(|_| !matches!(claim.reason, Reason::Partial | Reason::Empty));
    let calls = log.entries::<Record>().rev().filter_map(|entry| match entry.record {
        store::Record::Own(Record::Called(call)) => Some(call),
        _ => None,
    });
    let mut runs = calls.flat_map(|call| call.runs.into_iter().rev()).filter(|run| {
        run.rerun.is_some() && !run.is_elsewhere && run.outcome() != Some(Outcome::Misfired)
    });
    let is_whole = |run: &Run| {
        run.topic() == Some(topic)
            && run.suite.is_full()
            && run.outcome() != Some(Outcome::Empty)
            && claim.edited.as_ref().is_none_or(|path| {
                path.is_within(&run.folder) && run.suite.package_names().is_empty()
            })
    };
    let earlier = runs.find(|run| cited.map_or_else(|| is_whole(run), |it| *it == run.command));
    earlier.or_else(|| {
        let line = own_command(topic, observer)?;
        observer.planned_runs(&line, Dialect::Bash).into_iter().find(|run| run.rerun.is_some())
    })
}

fn own_command(topic: Topic, observer: &EventObserver<'_>) -> Option<String> {
    let own = &observer.settings.own_commands;
    let is_tests = matches!(topic, Topic::Tests | Topic::Checks);
    if let Some(words) = if is_tests { own.tests.first() } else { own.builds.first() } {
        return shlex::try_join(words.iter().map(String::as_str)).ok();
    }
    let has = |(file, text, _): &&(&str, &str, &str)| {
        let content = observer.disk.text(&ProjectPath::from(*file));
        content.is_some_and(|content| format!("\n{content}").contains(text))
    };
    USUAL_TESTS.iter().filter(|_| is_tests).find(has).map(|row| row.2.to_owned())
}

/// The command as the band shows it, with its folder unless that is the project's.
pub(super) fn described(run: &Run) -> String {
    let is_in_project = run.folder == ProjectPath::default();
    let folder = if is_in_project { String::new() } else { format!(" in {}", run.folder) };
    rerun::spelled(run) + &folder
}

/// The log is not locked while the check runs, so that Claude's hooks can go on.
pub(super) fn run(
    check: &Run,
    store: &Store,
    session: &SessionId,
    conversation: &Conversation,
) -> Result<()> {
    let open = || Journal::<EvidenceLedger>::open(store, session, &conversation.project);
    let (settings, turn) = (Settings::from(&conversation.options), conversation.turns.current());
    let id =
        CallId::from(format!("run-checks-{}", jiff::Timestamp::now().as_millisecond()).as_str());
    let disk = ProjectDisk::live(&conversation.roots);
    let mut journal = open()?;
    // A revert since the answer must stand before the run, which is of the code that it left.
    if let Some(news) = observe::changes::news(session, journal.state(), &disk) {
        journal.append(turn, news)?;
    }
    let cwd = check.suite.dir.clone().unwrap_or_default();
    journal.append(turn, Record::Starting(Start::new(&id, cwd)))?;
    drop(journal);

    let ran = Rerunner::new(settings.own_commands.clone(), TIME_LIMIT)?.run(check)?;
    let mut journal = open()?;
    let command = Some(Command { text: check.command.clone(), exit_code: None });
    let call =
        Call { role: Role::Checks, command, runs: Vec::from_iter(ran.clone()), ..Call::new(&id) };
    journal.append(turn, Record::Called(call))?;

    let ledger = journal.state();
    let Some(earlier) =
        ledger.judged.as_ref().filter(|it| ledger.is_judgement_current && it.turn == turn)
    else {
        return Ok(());
    };
    let mut inquiry = LiveInquiry::new(&disk, ledger, None);
    let judgement = verdict::judge_again(
        &earlier.judgement,
        ran.as_ref(),
        turn,
        ledger,
        &settings,
        &mut inquiry,
    );
    let snapshots = inquiry.snapshots;
    if !snapshots.is_empty() {
        journal.append(turn, Record::Surveyed(snapshots))?;
    }
    judgement.map_or(Ok(()), |judgement| journal.append(turn, Record::Judged(judgement)))
}
