//! Declares the mod's options, and reads them as typed values.

use notary_core::error::Result;
use notary_core::store::options::{KEEP_HISTORY_DAYS, Kind, Options, Spec};
use notary_core::workspace::Project;
use serde::Serialize;

use crate::record::pattern::Pattern;
use crate::scope::reader::PatternReader;

const MODE: Spec =
    Spec { name: "mode", kind: Kind::Choice(&["flag", "ask", "block"]), default: "flag" };
const ALWAYS_ALLOW: Spec = Spec { name: "alwaysAllow", kind: Kind::List, default: "" };

pub const OPTIONS: &[Spec] = &[MODE, ALWAYS_ALLOW, KEEP_HISTORY_DAYS];

/// What happens to an edit outside the scope.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    #[default]
    Flag,
    Ask,
    Block,
}

impl Mode {
    pub fn of(options: &Options) -> Self {
        match options.text(&MODE) {
            "ask" => Self::Ask,
            "block" => Self::Block,
            _ => Self::Flag,
        }
    }
}

/// Each item of `alwaysAllow`. Nothing checks the option when it is set, so some may be bad.
pub fn always_allow(options: &Options, project: &Project) -> Vec<Result<Pattern>> {
    PatternReader::of_settings(project)
        .reaching_outside()
        .each(options.text(&ALWAYS_ALLOW))
        .collect()
}
