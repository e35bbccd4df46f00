//! `changes show`: one page on a conversation.

use notary_core::event::turns::TurnNumber;
use notary_core::store::shared::changes::{FileState, Risk, Step};
use notary_core::text;
use notary_core::ui::mask::Mask;
use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Exit, Target};
use serde::Serialize;

use super::{Access, open};
use crate::error::Result;
use crate::history::cost::Cost;
use crate::session::Session;
use crate::timeline::{ChangeKind, FileChange, Timeline};
use crate::ui::present::{self, Standings};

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
struct Page {
    session: String,
    files: Vec<File>,
    commands: Vec<Command>,
    unseen: Vec<String>,
    usage: Option<Cost>,
}

#[derive(Serialize)]
struct File {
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
struct Command {
    turn: TurnNumber,
    summary: String,
    risks: Vec<Risk>,
}

impl ShowArgs {
    pub fn run(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        let session = open(target, Access::Read, console)?;
        let page = Page::new(&session, &session.timeline()?, &Mask::new(self.share));
        if target.json {
            console.json(&page)?;
        } else {
            let limit = if self.all { usize::MAX } else { LISTED };
            console.show(page.view(limit, &console.as_typed("changes restore")))?;
        }
        Ok(Exit::Done)
    }
}

impl Page {
    fn new(session: &Session, timeline: &Timeline, mask: &Mask) -> Self {
        let standings = Standings::new(timeline, &session.context);
        let mut files = Vec::new();
        for path in timeline.paths() {
            let standing: Vec<_> =
                timeline.history(path).filter(|piece| !piece.marks.is_undone).collect();
            let (Some(last), Some(file)) = (standing.last().copied(), FileChange::new(standing))
            else {
                continue;
            };
            let restores_to =
                if file.kind() == ChangeKind::Deleted { last.change.before } else { file.before };
            if file.after == FileState::Absent || !standings.on_disk(path).is(file.before) {
                files.push(File {
                    path: mask.path(path).to_text(),
                    change: file.kind(),
                    turn: last.step.turn,
                    tool: tool_name(&last.step.record, mask),
                    summary: if is_command(&last.step.record) {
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

        let (mut commands, mut unseen) = (Vec::new(), Vec::new());
        for (&turn, record) in &timeline.turns {
            for call in present::calls_of(timeline.steps_of(turn))
                .into_iter()
                .filter(|call| is_command(call.step))
            {
                commands.push(Command {
                    turn,
                    summary: mask.command(&call.step.summary),
                    risks: Vec::from_iter(call.risks),
                });
            }
            unseen.extend(record.unseen.iter().map(|why| {
                // What was not seen is said with paths and commands in it.
                let vague = "Part of this turn could not be seen or copied.";
                format!("{turn} {}", if mask.is_on() { vague } else { why })
            }));
        }
        let usage = session
            .transcript
            .as_deref()
            .and_then(|transcript| Cost::of_transcript(transcript).ok());
        Self { session: session.id.to_string(), files, commands, unseen, usage }
    }

    fn view(&self, limit: usize, restore: &str) -> View {
        let mut view = View::from(Line::of(Tone::Strong, format!("Conversation {}", self.session)));
        let own = |kind| self.files.iter().filter(move |file| file.change == kind && !file.by_git);
        for (kind, heading) in [
            (ChangeKind::Deleted, "Deleted"),
            (ChangeKind::Modified, "Modified"),
            (ChangeKind::Created, "Created"),
        ] {
            let lines: Vec<_> = own(kind).map(File::line).collect();
            section(
                &mut view,
                &format!("{heading}: {}", text::count(lines.len(), "file")),
                lines,
                limit,
            );
        }
        let by_git = self.files.iter().filter(|file| file.by_git).count();
        if by_git > 0 {
            section(
                &mut view,
                &format!("Rewritten by git as HEAD moved: {}", text::count(by_git, "file")),
                Vec::new(),
                limit,
            );
        }

        let risky = self.commands.iter().filter(|command| !command.risks.is_empty()).count();
        let listed =
            self.commands.iter().filter(|command| limit == usize::MAX || !command.risks.is_empty());
        let heading = format!("Commands: {}, {risky} of them risky", self.commands.len());
        section(&mut view, &heading, listed.map(Command::line).collect(), limit);
        if !self.unseen.is_empty() {
            section(
                &mut view,
                "Not seen",
                self.unseen.iter().map(|why| Line::of(Tone::Warning, why)).collect(),
                limit,
            );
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

impl File {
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

impl Command {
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
    let more = lines.len().saturating_sub(limit);
    lines.into_iter().take(limit).for_each(|line| view.push(line.indented(2)));
    if more > 0 {
        view.push(Line::of(Tone::Dim, format!("and {more} more; --all lists them")).indented(2));
    }
}

/// An MCP tool's name gives away its server's.
fn tool_name(step: &Step, mask: &Mask) -> String {
    if mask.is_on() && step.tool.starts_with("mcp__") { "MCP" } else { &step.tool }.to_owned()
}

fn is_command(step: &Step) -> bool {
    matches!(step.tool.as_str(), "Bash" | "PowerShell")
}
