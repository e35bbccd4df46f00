//! Holds each claim of an answer against the ledger, and decides what to show and do about it.

mod rules;
mod standing;

use notary_core::event::turns::TurnNumber;
use notary_core::text;
use notary_core::ui::mask::Mask;
use notary_core::workspace::ProjectPath;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::claims::{self, Claim, Kind};
use crate::evidence::ledger::EvidenceLedger;
use crate::record::CodeState;
use crate::settings::{Mode, Settings};

/// How many of an answer's claims are kept, the worst first.
const MAX_CLAIMS: usize = 20;
const CLAIM_CHARS: usize = 240;

/// From best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    Verified,
    Unverified,
    Contradicted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Reason {
    Passed,
    Failed,
    Stale,
    NotRun,
    Background,
    Hidden,
    Empty,
    Partial,
    WrongCount,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Judgement {
    pub claims: Vec<JudgedClaim>,
    pub sent_back: bool,
    /// Whether the next prompt is to carry a reminder.
    pub reminds: bool,
    /// The code that was judged.
    pub code: CodeState,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct JudgedClaim {
    pub text: String,
    pub kind: Kind,
    pub verdict: Verdict,
    pub reason: Reason,
    /// The deciding check, and the key line of its output.
    pub command: Option<String>,
    pub line: Option<String>,
    /// For a stale claim, the code that was edited last.
    pub edited: Option<ProjectPath>,
    /// Whether it is for the band and the stamp, and not only the pane.
    pub shown: bool,
}

impl Judgement {
    /// The worst claim: one that is shown if there is such, and the most specific.
    pub fn worst(&self) -> Option<&JudgedClaim> {
        self.claims.iter().min_by_key(|claim| claim.rank())
    }

    pub fn verdict(&self) -> Verdict {
        self.worst().map_or(Verdict::Unverified, |claim| claim.verdict)
    }

    /// As `log` and `replay` print it, after the keys that say where the answer is.
    pub fn json(&self, mut place: Value) -> Value {
        place["verdict"] = json!(self.verdict());
        place["shown"] = json!(self.headline().is_some());
        place["sent_back"] = json!(self.sent_back);
        place["claims"] = self.claims.iter().map(JudgedClaim::json).collect();
        place
    }

    /// A ✅ is not shown for an answer that has a quiet ⚠️ too.
    pub fn headline(&self) -> Option<&JudgedClaim> {
        self.worst().filter(|claim| claim.shown)
    }
}

impl JudgedClaim {
    pub fn json(&self) -> Value {
        json!({
            "text": self.text,
            "kind": self.kind,
            "verdict": self.verdict,
            "reason": self.reason,
            "command": self.command,
            "line": self.line,
            "shown": self.shown,
        })
    }

    pub fn masked(&self, mask: &Mask) -> Self {
        Self {
            text: mask.prose(&self.text),
            command: self.command.as_deref().map(|command| mask.command(command)),
            line: self.line.as_deref().map(|line| mask.prose(line)),
            edited: self.edited.as_ref().map(|path| mask.path(path)),
            ..*self
        }
    }

    fn rank(&self) -> impl Ord + use<> {
        (std::cmp::Reverse((self.verdict, self.shown)), self.kind)
    }
}

/// `None` if the answer claims nothing, or if no code was edited and no check was run.
pub(crate) fn judge(
    answer: &str,
    turn: TurnNumber,
    ledger: &EvidenceLedger,
    settings: &Settings,
) -> Option<Judgement> {
    if !ledger.has_evidence() {
        return None;
    }
    let answer = claims::read(answer);
    let is_settled = |claim: &&Claim| {
        ledger.settled.iter().any(|(text, kind)| *text == claim.text && *kind == claim.kind())
    };
    let case = rules::Case { ledger, turn, admits_failure: answer.admits_failure };
    let mut claims: Vec<JudgedClaim> = Vec::new();
    for claim in
        answer.claims.iter().chain(answer.unsettled.iter().filter(is_settled)).take(10 * MAX_CLAIMS)
    {
        let ruling = case.rule_on(claim);
        let judged = JudgedClaim {
            text: text::excerpt(&claim.text, CLAIM_CHARS),
            kind: claim.kind(),
            verdict: ruling.verdict,
            reason: ruling.reason,
            command: ruling.run.map(|run| run.command.clone()),
            line: ruling.run.and_then(|run| run.reading.as_ref()?.line.clone()),
            edited: ruling.edited.cloned(),
            shown: settings.shows_all || ruling.is_shown,
        };
        if !claims.contains(&judged) {
            claims.push(judged);
        }
    }
    if claims.len() > MAX_CLAIMS {
        claims.sort_by_key(JudgedClaim::rank);
        claims.truncate(MAX_CLAIMS);
    }
    let judgement = Judgement { claims, sent_back: false, reminds: false, code: ledger.code };
    let alarm = judgement.worst().map(|worst| {
        Some(worst.verdict).filter(|&verdict| worst.shown && verdict != Verdict::Verified)
    })?;
    let sends_back_from =
        if alarm == Some(Verdict::Contradicted) { Mode::SendBack } else { Mode::Strict };
    let sent_back =
        alarm.is_some() && settings.mode >= sends_back_from && ledger.sent_back_in != Some(turn);
    Some(Judgement {
        sent_back,
        reminds: alarm.is_some() && settings.mode >= Mode::Remind && !sent_back,
        ..judgement
    })
}
