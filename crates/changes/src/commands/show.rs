//! `changes show` sums up a conversation on one page, which `--share` masks.

use jiff::Timestamp;
use notary_core::client::tools;
use notary_core::error::Result;
use notary_core::event::turns::TurnNumber;
use notary_core::store::shared::changes::{FileState, Risk, Step};
use notary_core::text;
use notary_core::ui::mask::Mask;
use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Exit, Report, Target};
use serde::Serialize;

use super::{Access, open};
use crate::history::cost::Cost;
use crate::record::ChangeKind;
use crate::record::Record;
use crate::session::Session;
use crate::timeline::{FileChange, Timeline};
use crate::ui::present;

const LISTED: usize = 10;

/// One page on the conversation: its files, its risky commands and how to restore
#[derive(Debug, clap::Args)]
pub struct ShowArgs {
    /// List every file and command
    #[arg(long)]
    all: bool,
    /// Mask paths and anything that could be a secret
    #[arg(long)]
    share: bool,
}

#[derive(Serialize)]
struct ShowReport {
    session: String,
    /// The times of the log's first and last record. `--share` leaves them out.
    began: Option<Timestamp>,
    ended: Option<Timestamp>,
    files: Vec<ShownFile>,
    commands: Vec<ShownCommand>,
    unseen: Vec<String>,
    usage: Option<Cost>,
    /// The most rows that a section of the view lists.
    #[serde(skip)]
    limit: usize,
    /// The restore command, as the user would type it here.
    #[serde(skip)]
    restore: String,
}

#[derive(Serialize)]
struct ShownFile {
    path: String,
    change: ChangeKind,
    /// The last step that changed it.
    turn: TurnNumber,
    tool: String,
    summary: String,
    restorable: bool,
    uncertain: bool,
    by_git: bool,
}

#[derive(Serialize)]
struct ShownCommand {
    turn: TurnNumber,
    summary: String,
    risks: Vec<Risk>,
}

impl ShowArgs {
    pub fn run(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        let session = open(target, Access::Read, console)?;
        let (timeline, mask) = (session.timeline()?, Mask::new(self.share));
        let (commands, unseen) = commands_and_gaps(&timeline, &mask);
        let log = session.log()?;
        let times = || log.entries::<Record>().map(|entry| entry.at).filter(|_| !self.share);
        console.report(&ShowReport {
            session: session.id.to_string(),
            began: times().next(),
            ended: times().next_back(),
            files: files(&session, &timeline, &mask),
            commands,
            unseen,
            usage: session.transcript.as_deref().and_then(|path| Cost::of_transcript(path).ok()),
            limit: if self.all { usize::MAX } else { LISTED },
            restore: console.as_typed("changes restore"),
        })?;
        Ok(Exit::Done)
    }
}

fn files(session: &Session, timeline: &Timeline, mask: &Mask) -> Vec<ShownFile> {
    let mut files = Vec::new();
    for path in timeline.paths() {
        let standing: Vec<_> =
            timeline.history(path).filter(|piece| !piece.marks.is_undone).collect();
        let (Some(last), Some(file)) = (standing.last().copied(), FileChange::new(standing)) else {
            continue;
        };
        let restores_to =
            if file.kind() == ChangeKind::Deleted { last.change.before } else { file.before };
        if file.after == FileState::Absent || !file.after.is(file.before) {
            files.push(ShownFile {
                path: mask.path(path).to_text(),
                change: file.kind(),
                turn: last.step.turn,
                tool: tool_name(&last.step.record, mask),
                summary: if tools::runs_command(&last.step.record.tool) {
                    mask.command(&last.step.record.summary)
                } else {
                    String::new()
                },
                restorable: session.context.copies.can_restore(restores_to),
                uncertain: file.is_uncertain(),
                by_git: file.is_by_git(),
            });
        }
    }
    files.sort_by_key(|file| file.change);
    files
}

fn commands_and_gaps(timeline: &Timeline, mask: &Mask) -> (Vec<ShownCommand>, Vec<String>) {
    let (mut commands, mut unseen) = (Vec::new(), Vec::new());
    for (&turn, record) in &timeline.turns {
        let calls = present::calls_of(turn, timeline, None);
        for call in calls.into_iter().filter(|call| tools::runs_command(call.tool)) {
            commands.push(ShownCommand {
                turn,
                summary: mask.command(call.summary),
                risks: Vec::from_iter(call.risks),
            });
        }
        unseen.extend(record.unseen.iter().map(|why| {
            // What was not seen is said with paths and commands in it.
            let vague = "Part of this turn could not be seen or copied.";
            format!("{turn} {}", if mask.is_on() { vague } else { why })
        }));
    }
    (commands, unseen)
}

impl Report for ShowReport {
    fn view(&self) -> View {
        let (limit, restore) = (self.limit, &self.restore);
        let mut view = View::from(Line::of(Tone::Strong, format!("Conversation {}", self.session)));
        if let (Some(began), Some(ended)) = (self.began, self.ended) {
            let [began, ended] = [began, ended].map(present::local_time);
            view.push(Line::of(Tone::Dim, format!("From {began} to {ended}")));
        }
        let own = |kind| self.files.iter().filter(move |file| file.change == kind && !file.by_git);
        for (kind, heading) in [
            (ChangeKind::Deleted, "Deleted"),
            (ChangeKind::Modified, "Modified"),
            (ChangeKind::Created, "Created"),
        ] {
            let lines: Vec<_> = own(kind).map(ShownFile::line).collect();
            let heading = format!("{heading}: {}", text::count(lines.len(), "file"));
            section(&mut view, &heading, lines, limit);
        }
        let by_git = self.files.iter().filter(|file| file.by_git).count();
        if by_git > 0 {
            let heading =
                format!("Rewritten by git as HEAD moved: {}", text::count(by_git, "file"));
            section(&mut view, &heading, Vec::new(), limit);
        }

        let risky = self.commands.iter().filter(|command| !command.risks.is_empty()).count();
        let listed =
            self.commands.iter().filter(|command| limit == usize::MAX || !command.risks.is_empty());
        let heading = format!("Commands: {}, {risky} of them risky", self.commands.len());
        section(&mut view, &heading, listed.map(ShownCommand::line).collect(), limit);
        if !self.unseen.is_empty() {
            let lines = self.unseen.iter().map(|why| Line::of(Tone::Warning, why));
            section(&mut view, "Not seen", lines.collect(), limit);
        }
        if let Some(usage) = &self.usage {
            view.gap();
            view.append(usage.view());
        }

        let flags = [
            (ChangeKind::Deleted, " --deleted"),
            (ChangeKind::Modified, " --modified"),
            (ChangeKind::Created, " --include-created"),
        ];
        let flags: String = flags
            .into_iter()
            .filter(|&(kind, _)| own(kind).any(|file| file.restorable))
            .map(|it| it.1)
            .collect();
        if !flags.is_empty() {
            view.gap();
            let session = self.session.split('-').next().unwrap_or_default();
            view.push(
                Line::plain("To restore: ")
                    .then(Tone::Accent, format!("{restore}{flags} --session {session}")),
            );
        }
        view
    }
}

impl ShownFile {
    fn line(&self) -> Line {
        let step = format!("  {} {} {}", self.turn, self.tool, text::excerpt(&self.summary, 50));
        let (tone, restorable) =
            if self.restorable { (Tone::Good, "  restorable") } else { (Tone::Bad, "  no copy") };
        let doubt = if self.uncertain { "  uncertain" } else { "" };
        Line::plain(&self.path)
            .then(Tone::Dim, step.trim_end())
            .then(tone, restorable)
            .then(Tone::Warning, doubt)
    }
}

impl ShownCommand {
    fn line(&self) -> Line {
        let line = Line::of(Tone::Dim, format!("{} ", self.turn))
            .then(Tone::Plain, text::excerpt(&self.summary, 80));
        self.risks.iter().fold(line, |line, &risk| {
            line.then(Tone::Warning, format!(" [{}]", present::risk_name(risk)))
        })
    }
}

fn section(view: &mut View, heading: &str, lines: Vec<Line>, limit: usize) {
    view.gap();
    view.push(Line::of(Tone::Strong, heading));
    let listed = present::first_of(lines.into_iter(), limit, Tone::Dim, "; --all lists them");
    view.append(listed.indented(2));
}

/// An MCP tool's name gives away its server's.
fn tool_name(step: &Step, mask: &Mask) -> String {
    if mask.is_on() && tools::is_mcp(&step.tool) { "MCP" } else { &step.tool }.to_owned()
}
