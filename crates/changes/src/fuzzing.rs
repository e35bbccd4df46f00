//! What the targets in `fuzz/` hold Changes' private code to.

use notary_core::shell::Script;
use notary_core::store::Fold;
use notary_core::workspace::{Project, Roots};

use crate::capture::shell_line::{self, Names};
use crate::journal::HookState;

pub fn script(script: &Script, project: &Project) {
    shell_line::risks(script);
    Names::of(script, &Roots::new(project.clone())).naming(&"src/a.js".into());
    if script.surely_writes_nothing() {
        assert_eq!(script.plain_targets().count(), 0, "a line that writes would go unscanned");
    }
}

pub fn fold() -> impl Fold {
    HookState::default()
}
