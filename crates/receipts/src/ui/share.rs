//! With `--share`, a receipt shows only what is known to be harmless. No free text is, so this
//! module puts Receipts' own words in its place.

use notary_core::ui::mask::Mask;

use crate::record::{Finding, JudgedClaim, Kind};

pub(super) const GUESS: &str = "A guess";
pub(super) const GAP: &str = "Part of the work could not be seen.";

pub(super) fn claim(claim: &JudgedClaim, mask: &Mask) -> JudgedClaim {
    let stand_in = match claim.kind {
        _ if claim.text.is_empty() => "",
        Kind::Tests => "A claim about the tests",
        Kind::Build => "A claim about the build",
        Kind::General => "A claim about the work",
    };
    let without_names = |finding: &Finding| Finding { kind: finding.kind, tests: Vec::new() };
    JudgedClaim {
        text: mask.free_text(&claim.text).unwrap_or(stand_in).to_owned(),
        command: claim.command.as_deref().map(|command| mask.command(command)),
        line: claim.line.as_deref().and_then(|line| mask.free_text(line)).map(str::to_owned),
        edited: claim.edited.as_ref().map(|path| mask.path(path)),
        finding: if mask.is_on() {
            claim.finding.as_ref().map(without_names)
        } else {
            claim.finding.clone()
        },
        ..*claim
    }
}
