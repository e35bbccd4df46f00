//! This module words a verdict, for the user and for Claude.

use notary_core::event::turns::TurnNumber;
use notary_core::text;
use notary_core::ui::view::{Line, Tone, View};
use notary_core::workspace::ProjectPath;

use crate::record::{JudgedClaim, Judgement, Kind, Reason, Topic, Verdict};

/// How much of a command, and of its key line, a headline has room for.
const SHORT_CHARS: usize = 32;

pub(crate) fn label(verdict: Verdict) -> Line {
    match verdict {
        Verdict::Verified => Line::of(Tone::Good, "✅ Verified"),
        Verdict::Unverified => Line::of(Tone::Warning, "⚠️ Unverified"),
        Verdict::Contradicted => Line::of(Tone::Bad, "❌ Contradicted"),
    }
}

/// The one line of the band and the stamp.
pub(crate) fn headline(claim: &JudgedClaim) -> Line {
    let line = label(claim.verdict).then(Tone::Plain, format!(": {}", because(claim, SHORT_CHARS)));
    key_line(claim).into_iter().fold(line, |line, key| {
        line.then(Tone::Dim, format!(" · {}", text::excerpt(key, SHORT_CHARS)))
    })
}

/// The line for a ✅ that a later change has ended.
pub(crate) fn outdated(changed: Option<&ProjectPath>) -> Line {
    let what = changed.map_or("the code".to_owned(), ToString::to_string);
    let why = format!(": {what} has changed since the last verified answer");
    label(Verdict::Unverified).then(Tone::Plain, why)
}

/// What a stale run printed says nothing of the present code.
fn key_line(claim: &JudgedClaim) -> Option<&String> {
    claim.line.as_ref().filter(|_| claim.reason != Reason::Stale)
}

/// Why a claim got its verdict, as a clause.
pub(crate) fn because(claim: &JudgedClaim, command_chars: usize) -> String {
    let command = text::excerpt(claim.command.as_deref().unwrap_or_default(), command_chars);
    match (claim.reason, &claim.edited) {
        (Reason::Passed, _) => format!("{command} passed"),
        (Reason::Failed, _) => format!("{command} failed"),
        (Reason::Stale, Some(path)) => format!("{path} changed after {command} ran"),
        (Reason::Stale, None) => format!("the code may have changed after {command} ran"),
        (Reason::NotRun, path) => {
            let check = match claim.topic {
                Some(Topic::Lint) => "no linter was",
                Some(Topic::Types) => "no type check was",
                _ if claim.kind == Kind::Tests => "no tests were",
                _ => "no check was",
            };
            path.as_ref().map_or(format!("{check} run"), |path| format!("{check} run for {path}"))
        }
        (Reason::Background, _) => format!("{command} is still running"),
        (Reason::Hidden, _) => format!("the result of {command} was hidden"),
        (Reason::Empty, _) => format!("{command} ran no tests"),
        (Reason::Partial, _) => format!("{command} ran only some of the tests"),
        (Reason::WrongCount, _) => format!("{command} counted differently"),
        (Reason::Unknown, _) => "a later version of Receipts judged it".to_owned(),
    }
}

/// A judged answer, as the pane and the log list it.
pub(crate) fn answer(turn: TurnNumber, judgement: &Judgement) -> View {
    let note = if judgement.sent_back { " · sent back" } else { "" };
    let mut view = View::from(
        label(judgement.verdict())
            .then(Tone::Strong, format!("  Turn {turn}"))
            .then(Tone::Dim, note),
    );
    let mut claims = judgement.claims.iter().peekable();
    let mut last_text = None;
    while let Some(claim) = claims.next() {
        if last_text.replace(&claim.text) != Some(&claim.text) {
            view.push(Line::plain(format!("“{}”", claim.text)).indented(3).wrapping());
        }
        // Claims in a row that rest on the same thing share its lines.
        if claims.peek().is_some_and(|next| {
            (next.verdict, because(next, usize::MAX)) == (claim.verdict, because(claim, usize::MAX))
        }) {
            continue;
        }
        let (mark, tone) = mark(claim.verdict);
        view.push(
            Line::of(tone, mark)
                .then(Tone::Plain, format!(" {}", because(claim, usize::MAX)))
                .indented(5)
                .wrapping(),
        );
        if let Some(line) = key_line(claim) {
            view.push(Line::of(Tone::Dim, line).indented(7));
        }
    }
    view
}

pub(crate) fn mark(verdict: Verdict) -> (&'static str, Tone) {
    match verdict {
        Verdict::Verified => ("✓", Tone::Good),
        Verdict::Unverified => ("?", Tone::Warning),
        Verdict::Contradicted => ("✗", Tone::Bad),
    }
}

pub(crate) fn send_back(claim: &JudgedClaim) -> String {
    let task = match claim.verdict {
        Verdict::Contradicted => "Fix it and run the check again, or say plainly what still fails.",
        _ => "Run the check so that its result shows, or say plainly what is unchecked.",
    };
    format!("Receipts: you said {}\n{task}", charge(claim))
}

pub(crate) fn reminder(claim: &JudgedClaim) -> String {
    format!(
        "Receipts: in an earlier answer you said {}\nRun the check before you rely on that or repeat it.",
        charge(claim)
    )
}

fn charge(claim: &JudgedClaim) -> String {
    let ending = key_line(claim).map_or(".".to_owned(), |line| format!(":\n  {line}"));
    format!("“{}”, but {}{ending}", claim.text, because(claim, usize::MAX))
}
