//! Draws the pane, which `status` prints too.

use notary_core::text;
use notary_core::ui::Report;
use notary_core::ui::view::{Button, Line, Tone, View};

use super::row::{self, FindingRow};
use super::{Press, ScopeSource, StatusReport, accept, allow};
use crate::guard::notes;
use crate::record::pseudo_path;
use crate::record::{FileStanding, FlagCause};
use crate::scope::default_scope;
use crate::scope::settings::Mode;

const LISTED_FINDINGS: usize = 100;

impl Report for StatusReport {
    fn view(&self) -> View {
        let mut view = self.heading();
        if let Some(proposed) = &self.proposed {
            let words =
                format!("{}. It is not in force until you accept it.", notes::proposal(proposed));
            view.push(Line::of(Tone::Warning, words).wrapping().button(accept(proposed)));
        }
        for problem in &self.problems {
            view.push(Line::of(Tone::Bad, format!("Not used: {problem}")).wrapping());
        }
        view.gap();
        // A small screen shows six rows, so what awaits the user comes first.
        let mut findings = row::by_folder(self.outside.iter().chain(&self.uncertain));
        findings.sort_by_key(|(row, _)| row.state);
        for path in
            self.requested.iter().filter(|path| findings.iter().all(|(it, _)| it.path != **path))
        {
            let line = Line::of(Tone::Accent, "asked for ").then(Tone::Strong, path.to_string());
            view.push(line.button(allow(&format!("request {path}"), std::slice::from_ref(path))));
        }
        findings
            .iter()
            .take(LISTED_FINDINGS)
            .for_each(|(row, files)| view.append(rows(row, *files, !self.read_only)));
        if let Some(rest @ 1..) = findings.len().checked_sub(LISTED_FINDINGS) {
            view.push(Line::of(
                Tone::Dim,
                format!("And {rest} more, which `status --json` lists."),
            ));
        }
        if findings.is_empty() && self.requested.is_empty() && self.source.is_some() {
            let words = "Nothing has left the scope. A file that does will appear here, with its turn and step.";
            view.push(Line::plain(words).wrapping());
        }
        if self.approved.iter().any(|pattern| !pattern.is_carve_out()) {
            view.gap();
            view.push(field("Approved", &self.approved.to_string()));
        }
        for why in &self.unseen {
            view.gap();
            view.push(Line::of(Tone::Dim, why).wrapping());
        }
        view
    }
}

impl StatusReport {
    fn heading(&self) -> View {
        let mut view = View::default();
        let Some(source) = self.source else {
            view.push(Line::of(Tone::Strong, "No scope is set."));
            let how = "Set one with /scope src/auth, or list patterns in .claude/scope. \
                       Files that Claude changes outside it will appear here.";
            view.push(Line::plain(how).wrapping());
            return view;
        };

        let origin = match source {
            ScopeSource::Conversation => "set in this conversation".to_owned(),
            ScopeSource::File => format!("from {}", default_scope::PATH),
        };
        let (mode, effect) = match self.mode {
            _ if self.read_only => {
                ("block", "every edit is denied, until you set or clear the scope")
            }
            Mode::Flag => ("flag", "edits outside go through, and are shown"),
            Mode::Ask => ("ask", "edits outside need your yes in a dialog"),
            Mode::Block => ("block", "edits outside are denied"),
        };
        let scope = self.scope.to_string();
        view.push(field("Scope", &scope).then(Tone::Dim, format!(" ({origin})")));
        view.push(field("Mode", mode).then(Tone::Dim, format!(" ({effect})")));
        view
    }
}

fn field(name: &str, value: &str) -> Line {
    Line::of(Tone::Dim, format!("{name:<10}")).then(Tone::Strong, value).wrapping()
}

/// `files` is how many files the row stands for.
fn rows(row: &FindingRow, files: usize, may_allow: bool) -> View {
    let FindingRow { path, turn, tool, state, .. } = row;
    let (tone, word) = match state {
        FileStanding::Flagged => (Tone::Warning, "flagged"),
        FileStanding::Approved => (Tone::Good, "approved"),
        FileStanding::Blocked => (Tone::Bad, "blocked"),
        FileStanding::Uncertain => (Tone::Dim, "uncertain"),
    };
    let detail = match (row.rewritten_by_git, row.cause) {
        (Some(files), _) => format!(" ({files}, in a checkout, pull or rebase)"),
        _ if files > 1 => format!("/ (removed, with {})", text::count(files, "file")),
        (_, FlagCause::Committed) => " (taken into a commit)".to_owned(),
        (_, FlagCause::MainCheckout) => " (in the main checkout)".to_owned(),
        (_, FlagCause::Changed) => String::new(),
    };
    let mut title = Line::of(tone, format!("{word:<10}"))
        .then(Tone::Strong, pseudo_path::name(path))
        .then(Tone::Dim, detail);
    if may_allow && *state != FileStanding::Approved {
        title = title.button(allow(&format!("finding {path}"), std::slice::from_ref(path)));
    }
    // Without --yes the command only shows what it would do. Sending the prompt is the yes.
    if let Some(command) = &row.revert {
        title = title.button(Button::new(
            format!("revert {path}"),
            "Revert",
            &Press::Revert(format!("{command} --yes")),
        ));
    }

    let actor = if row.agent.is_some() { "a subagent's " } else { "" };
    let during = if *state == FileStanding::Uncertain { "changed during " } else { "" };
    let command = row.command.as_deref().map(|it| format!(": {}", text::excerpt(it, 120)));
    let origin = format!("Turn {turn}, {during}{actor}{tool}{}", command.unwrap_or_default());
    let mut view = View::from(title);
    view.push(Line::of(Tone::Dim, origin).indented(10));
    if let Some(command) = &row.revert {
        view.push(Line::of(Tone::Accent, command).indented(10).wrapping());
    }
    view
}
