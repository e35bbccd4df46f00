//! A claim that quotes a command, as in "`npm run test:e2e` passes", is about that check alone.

use std::path::Path;

use notary_core::event::Dialect;
use notary_core::shell;
use notary_core::workspace::Language;

use crate::checks::{self, Check, OwnCommands};
use crate::record::{Run, Suite};

/// Whether a run may be of the quoted command, which is in lower case.
pub(super) fn may_be(quoted: &str, run: &Run) -> bool {
    let claimed = checks_in(quoted);
    let runner = run.runner();
    let is_it = |suite: &Suite| {
        suite.name.eq_ignore_ascii_case(&run.suite.name)
            || runner == Some(&suite.name)
            || (is_usual_script(suite) && run.suite.is_main())
            || (is_usual_script(&run.suite) && suite.is_main() && !suite.name.contains(':'))
    };
    claimed.is_empty() || claimed.iter().any(|check| is_it(&check.suite))
}

/// Whether the quoted command is a check that picks no part of its tests.
pub(super) fn is_whole(quoted: &str) -> bool {
    checks_in(quoted).iter().any(|check| check.suite.selection.is_empty())
}

fn checks_in(quoted: &str) -> Vec<Check> {
    checks::find(&shell::parse(quoted, Dialect::Bash, Path::new(""), None), &OwnCommands::default())
}

/// A script such as `test` or `lint` may stand for any tool.
fn is_usual_script(suite: &Suite) -> bool {
    suite.is_main() && !suite.name.contains(':') && Language::of_tool(&suite.name).is_none()
}
