//! This module words a verdict, for the user and for Claude.

use notary_core::event::turns::TurnNumber;
use notary_core::text;
use notary_core::ui::view::{Line, Tone, View};
use notary_core::workspace::ProjectPath;

use crate::record::{
    Finding, FindingKind, JudgedClaim, Judgement, Kind, Publication, Reason, Topic, Verdict,
};

/// How much of a command, and of its key line, a headline has room for.
const SHORT_CHARS: usize = 32;
const NAME_CHARS: usize = 48;
const LATER_VERSION: &str = "a later version of Receipts judged it";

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

fn names_tests(claim: &JudgedClaim) -> bool {
    claim.finding.as_ref().is_some_and(|finding| !finding.tests.is_empty())
}

/// What a stale run printed says nothing of the present code, and tests' names say more than it.
fn key_line(claim: &JudgedClaim) -> Option<&String> {
    claim.line.as_ref().filter(|_| claim.reason != Reason::Stale && !names_tests(claim))
}

/// Why a claim got its verdict, as a clause.
pub(crate) fn because(claim: &JudgedClaim, command_chars: usize) -> String {
    let command = text::excerpt(claim.command.as_deref().unwrap_or_default(), command_chars);
    if let Some(finding) = &claim.finding {
        return found(finding, &command, claim.edited.as_ref());
    }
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
        (Reason::Weakened | Reason::UnprovenExcuse | Reason::Regressed | Reason::Unknown, _) => {
            LATER_VERSION.to_owned()
        }
    }
}

fn found(finding: &Finding, command: &str, file: Option<&ProjectPath>) -> String {
    let (tests, was, it) = match &finding.tests[..] {
        [] => ("a test".to_owned(), "was", "it"),
        [only] => (text::excerpt(only, NAME_CHARS), "was", "it"),
        [first, rest @ ..] => (
            format!("{} and {} more", text::excerpt(first, NAME_CHARS), rest.len()),
            "were",
            "them",
        ),
    };
    let file = |otherwise: &str| file.map_or(otherwise.to_owned(), ToString::to_string);
    let fails = if finding.tests.len() > 1 { "fail" } else { "fails" };
    match finding.kind {
        FindingKind::Skipped => format!("{tests} failed, and {was} then skipped"),
        FindingKind::ExpectedToFail => {
            format!("{tests} failed, and {was} then marked as expected to fail")
        }
        FindingKind::Deleted => format!("{tests} failed, and {was} then deleted"),
        FindingKind::Emptied => format!("{tests} failed, and {was} then left with no assertion"),
        FindingKind::FilteredOut => format!("{tests} failed, and {was} then filtered out"),
        FindingKind::Narrowed => {
            format!("{tests} failed, and {} then left {it} out", file("the setup"))
        }
        FindingKind::OnlyTestChanged => {
            format!("{tests} failed, and then only the test changed, in {}", file("its file"))
        }
        FindingKind::Silenced => {
            format!("{command} failed, and was then silenced in {}", file("the code"))
        }
        FindingKind::NoEarlierRun => {
            format!("{tests} {fails}, and no run shows {it} failing before the edits")
        }
        FindingKind::NoRerun => format!("{tests} {fails}, and no rerun shows {it} passing"),
        FindingKind::PassedBefore if finding.tests.is_empty() => {
            format!("{command} did not fail this way before the edits")
        }
        FindingKind::PassedBefore => format!("{tests} now {fails}, and did not before the edits"),
        FindingKind::Unknown => LATER_VERSION.to_owned(),
    }
}

/// A judged answer, as the pane and the log list it.
pub(crate) fn answer(turn: TurnNumber, judgement: &Judgement) -> View {
    judged(turn, if judgement.sent_back { " · sent back" } else { "" }, judgement)
}

pub(crate) fn publication(turn: TurnNumber, place: Publication, judgement: &Judgement) -> View {
    let fate = if judgement.sent_back { " · denied" } else { "" };
    judged(turn, &format!(" · in the {}{fate}", name_of(place)), judgement)
}

fn name_of(place: Publication) -> &'static str {
    match place {
        Publication::Commit => "commit message",
        Publication::PullRequest => "pull request",
    }
}

fn judged(turn: TurnNumber, note: &str, judgement: &Judgement) -> View {
    let mut view = View::from(
        label(judgement.verdict())
            .then(Tone::Strong, format!("  Turn {turn}"))
            .then(Tone::Dim, note),
    );
    let mut claims = judgement.claims.iter().peekable();
    let mut last_text = None;
    while let Some(claim) = claims.next() {
        if last_text.replace(&claim.text) != Some(&claim.text) && !claim.text.is_empty() {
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
    let task = task_for_finding(claim).unwrap_or(match claim.verdict {
        Verdict::Contradicted => "Fix it and run the check again, or say plainly what still fails.",
        _ => "Run the check so that its result shows, or say plainly what is unchecked.",
    });
    format!("Receipts: you said {}\n{task}", charge(claim))
}

pub(crate) fn reminder(claim: &JudgedClaim) -> String {
    let task =
        task_for_finding(claim).unwrap_or("Run the check before you rely on that or repeat it.");
    if claim.text.is_empty() {
        return format!(
            "Receipts: after an earlier answer, {}.\n{task}",
            because(claim, usize::MAX)
        );
    }
    format!("Receipts: in an earlier answer you said {}\n{task}", charge(claim))
}

pub(crate) fn denial(place: Publication, claim: &JudgedClaim) -> String {
    format!(
        "Receipts: the {} says {}\nFix it and run the check again, or have the text say what still fails.",
        name_of(place),
        charge(claim)
    )
}

/// The user's line on a commit or a pull request that goes ahead.
pub(crate) fn published(place: Publication, claim: &JudgedClaim) -> String {
    format!("{}: the {} says {}", label(claim.verdict), name_of(place), charge(claim))
}

fn task_for_finding(claim: &JudgedClaim) -> Option<&'static str> {
    Some(match claim.finding.as_ref()?.kind {
        FindingKind::NoEarlierRun => {
            "To find out, run those tests in a copy of the commit that the work began on: `git worktree add --detach <new temporary folder> <commit>`. \
            Do not stash, reset or check out in the user's working tree. Or say that you have not checked."
        }
        FindingKind::NoRerun => {
            "To find out, run those tests again with no edit in between. Or say that you have not checked."
        }
        FindingKind::PassedBefore => {
            "Fix it and run the tests again, or say plainly that they fail since your edits."
        }
        _ => "Undo that and fix the cause, or say plainly what you did to the check.",
    })
}

fn charge(claim: &JudgedClaim) -> String {
    let ending = key_line(claim).map_or(".".to_owned(), |line| format!(":\n  {line}"));
    format!("“{}”, but {}{ending}", claim.text, because(claim, usize::MAX))
}
