//! Draws the pane, which `status` prints too.

use notary_core::text;
use notary_core::ui::Report;
use notary_core::ui::view::{Line, Tone, View};

use super::{ScopeSource, StatusReport, allow};
use crate::guard::findings::Finding;
use crate::record::FileStanding;
use crate::record::pseudo_path;
use crate::scope::default_scope;
use crate::scope::settings::Mode;

const LISTED_FINDINGS: usize = 100;

impl Report for StatusReport {
    fn view(&self) -> View {
        let mut view = self.heading();
        for problem in &self.problems {
            view.push(Line::of(Tone::Bad, format!("Not used: {problem}")).wrapping());
        }
        view.gap();
        // A small screen shows six rows, so what awaits the user comes first.
        let mut findings: Vec<_> = self.outside.iter().chain(&self.uncertain).collect();
        findings.sort_by_key(|finding| finding.standing);
        for path in self.requested.iter().filter(|path| findings.iter().all(|it| it.path != **path))
        {
            let line = Line::of(Tone::Accent, "asked for ").then(Tone::Strong, path.to_string());
            view.push(line.button(allow(&format!("request {path}"), std::slice::from_ref(path))));
        }
        findings.iter().take(LISTED_FINDINGS).for_each(|finding| view.append(rows(finding)));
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

impl Finding {
    /// The slash command that takes the change back, if Changes saw it.
    pub(super) fn revert_command(&self) -> Option<String> {
        let history = self.history.filter(|_| self.standing == FileStanding::Flagged)?;
        let path = self.path.to_text();
        let path = if path.starts_with('-') { format!("./{path}") } else { path };
        let later = if history.last_turn > history.first_turn { " --with-later" } else { "" };
        Some(format!(
            "/changes revert {} {}{later}",
            history.first_turn.0,
            shlex::try_quote(&path).ok()?
        ))
    }
}

fn field(name: &str, value: &str) -> Line {
    Line::of(Tone::Dim, format!("{name:<10}")).then(Tone::Strong, value).wrapping()
}

fn rows(finding: &Finding) -> View {
    let Finding { path, turn, step, standing, .. } = finding;
    let (tone, word) = match standing {
        FileStanding::Flagged => (Tone::Warning, "flagged"),
        FileStanding::Approved => (Tone::Good, "approved"),
        FileStanding::Blocked => (Tone::Bad, "blocked"),
        FileStanding::Uncertain => (Tone::Dim, "uncertain"),
    };
    let what = match finding.rewritten_by_git {
        Some(files) => format!("HEAD moved, and with it {} outside", text::count(files, "file")),
        None => pseudo_path::name(path),
    };
    let mut title = Line::of(tone, format!("{word:<10}")).then(Tone::Strong, what);
    if *standing != FileStanding::Approved {
        title = title.button(allow(&format!("finding {path}"), std::slice::from_ref(path)));
    }

    let actor = if step.agent.is_some() { "a subagent's " } else { "" };
    let during = if *standing == FileStanding::Uncertain { "changed during " } else { "" };
    let command = step.command.as_deref().map(|it| format!(": {}", text::excerpt(it, 120)));
    let origin =
        format!("Turn {turn}, {during}{actor}{}{}", step.tool, command.unwrap_or_default());
    let mut view = View::from(title);
    view.push(Line::of(Tone::Dim, origin).indented(10));
    if let Some(command) = finding.revert_command() {
        view.push(Line::of(Tone::Accent, command).indented(10).wrapping());
    }
    view
}
