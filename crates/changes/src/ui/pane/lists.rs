//! The pane's small screens: the waiting comments, the project's conversations, and the help.

use std::time::SystemTime;

use notary_core::error::Result;
use notary_core::text;
use notary_core::ui::pane::PaneSize;
use notary_core::ui::view::{Button, Line, Tone, View};

use super::Sessions;
use super::band;
use super::layout::{Drawing, button};
use super::state::PaneAction;
use crate::comments;
use crate::session::Session;
use crate::timeline::Timeline;
use crate::ui::present;

/// Each has a digit for its key.
const LISTED_CONVERSATIONS: usize = 9;

const HELP: [(&str, &str); 14] = [
    ("j k", "Next and previous file."),
    ("n p", "Next and previous hunk. Before the first hunk comes the whole file."),
    ("f b", "Page through a long diff. The mouse wheel scrolls it."),
    ("a", "Keep the file or hunk at ▸, and move on. No file is written."),
    ("u", "Undo the keep of this file, or else the last keep."),
    ("r", "Revert the file or hunk. It shows what it would write; y confirms."),
    ("x z", "Keep or revert all that is listed."),
    ("c", "Comment on the file, the hunk or a line."),
    ("s m", "Send the comments now, or list them. Any prompt sends them too."),
    ("e", "Open the file in $VISUAL or $EDITOR."),
    ("v", "Switch between unreviewed, one turn and the whole conversation."),
    ("t", "The timeline: turns, steps, subagents, redo, other conversations."),
    ("✓ ↩", "Kept, and reverted."),
    ("Esc", "Back to the conversation."),
];

fn back() -> Button {
    button('q', "Back", &PaneAction::Back)
}

fn send() -> Button {
    button('s', "Send", &PaneAction::Send)
}

pub fn help() -> Drawing {
    let mut view = View::from(Line::of(Tone::Strong, "Keys").button(back()));
    view.extend(
        HELP.map(|(keys, words)| {
            Line::of(Tone::Accent, format!("{keys:5}")).then(Tone::Plain, words)
        }),
    );
    Drawing::new(view, "Back")
}

pub fn waiting_line(count: usize) -> Option<Line> {
    let words = format!("{} for your next prompt", text::count(count, "comment"));
    let list = button('m', "List", &PaneAction::Comments);
    (count > 0).then(|| Line::of(Tone::Accent, words).button(send()).button(list))
}

pub fn comments(session: &Session) -> Result<Drawing> {
    let drop_all = Button::new("drop", "Drop them", &PaneAction::DropComments);
    let title = Line::of(Tone::Strong, "Comments").button(back()).button(send()).button(drop_all);
    let mut view = View::from(title);
    for comment in comments::waiting(session)? {
        view.gap();
        view.push(Line::of(Tone::Accent, comments::place(&comment, &session.context)));
        view.extend(comment.text.lines().map(|line| Line::plain(line).wrapping().indented(2)));
    }
    Ok(Drawing::new(view, "Back"))
}

pub fn conversations(sessions: Sessions<'_>, size: PaneSize) -> Result<Drawing> {
    let mut view =
        View::from(Line::of(Tone::Strong, "This project's conversations").button(back()));
    let lines = other_conversations(sessions, size)?;
    view.extend(lines.is_empty().then(|| Line::of(Tone::Dim, "No other has changed a file.")));
    view.extend(lines);
    Ok(Drawing::new(view, "Back"))
}

/// What the pane shows before a file has changed, as after `/clear`.
pub fn nothing_yet(mut view: View, sessions: Sessions<'_>, size: PaneSize) -> Result<Drawing> {
    let words = "No changes yet. The files that Claude changes will be listed here, with their diffs, to keep or undo.";
    view.push(Line::of(Tone::Dim, words).wrapping());
    let lines = other_conversations(sessions, size)?;
    if !lines.is_empty() {
        view.gap();
        view.push(Line::of(Tone::Strong, "Earlier in this project"));
    }
    view.extend(lines);
    Ok(Drawing { is_empty: true, ..Drawing::new(view, "conversation 1") })
}

/// Those that changed files, the last used first.
fn other_conversations(sessions: Sessions<'_>, size: PaneSize) -> Result<Vec<Line>> {
    let Session { store, context, .. } = sessions.current;
    let mut lines = Vec::new();
    for listed in store.list()? {
        let Some(conversation) = &listed.conversation else { continue };
        if listed.session == sessions.shown.id
            || conversation.roots.at(context.project.root()).is_none()
        {
            continue;
        }
        let session = Session::new(store.clone(), listed.session.clone(), conversation);
        let log = session.log()?;
        let timeline = Timeline::outline(&log, None).against_disk(&session.context);
        let Some(&first) = timeline.turns.keys().next() else { continue };
        let details = Timeline::of_turns(&log, [first]);
        let prompt =
            present::prompt_title(details.turns.get(&first).map_or("", |turn| &turn.prompt));

        let age = match listed.idle_for(SystemTime::now()).as_secs() / 60 {
            _ if session.id == sessions.current.id => "this one".to_owned(),
            minutes @ ..60 => format!("{minutes} min ago"),
            minutes @ ..2880 => format!("{} h ago", minutes / 60),
            minutes => format!("{} days ago", minutes / 1440),
        };
        let facts =
            format!(" {} unreviewed · {age}", band::unreviewed(&timeline, &session.context).len());
        let number = lines.len() + 1;
        let title = text::excerpt(prompt, size.columns.saturating_sub(facts.len() + 4).max(10));
        let open = Button::new(
            format!("conversation {number}"),
            title,
            &PaneAction::Conversation(session.id),
        );
        let digit = number.to_string().remove(0);
        lines.push(Line::default().link(Tone::Plain, open.hotkey(digit)).then(Tone::Dim, facts));
        if lines.len() == LISTED_CONVERSATIONS {
            break;
        }
    }
    Ok(lines)
}
