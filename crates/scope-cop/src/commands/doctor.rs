//! `scope-cop doctor` adds a check of the user's patterns to the checks that every mod has.

use notary_core::error::Result;
use notary_core::store::Store;
use notary_core::ui::commands::{self, DoctorFinding};
use notary_core::ui::{Console, Exit, Target};

use crate::{SCOPE_COP, ui};

pub fn run(target: &Target, console: &mut Console) -> Result<Exit> {
    let store = Store::of(SCOPE_COP.name)?;
    let options = target.conversation(&store).map(|(_, it)| it.options).unwrap_or_default();
    let problems = target.project(&store).map(|it| ui::problems(&it, &options)).unwrap_or_default();
    let finding = if problems.is_empty() {
        DoctorFinding::fine("patterns", "no fault in .claude/scope or alwaysAllow")
    } else {
        DoctorFinding::wrong(
            "patterns",
            problems.join("; "),
            "Mend it there: until then it is not used.",
        )
    };
    commands::doctor(&SCOPE_COP, vec![finding], target, console)
}
