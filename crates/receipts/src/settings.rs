//! This module declares the options as `plugin.json` does, and reads them into settings.

use notary_core::store::options::{KEEP_HISTORY_DAYS, Kind, Options, Spec};

use crate::checks::OwnCommands;

const MODE: Spec = Spec {
    name: "mode",
    kind: Kind::Choice(&["note", "remind", "send-back", "strict"]),
    default: "send-back",
};
const VERBOSITY: Spec =
    Spec { name: "verbosity", kind: Kind::Choice(&["quiet", "all"]), default: "quiet" };
const RECEIPT: Spec =
    Spec { name: "receipt", kind: Kind::Choice(&["off", "print", "compare"]), default: "off" };
const SMART_CHECK: Spec = Spec { name: "smartCheck", kind: Kind::Flag, default: "false" };
const WATCH_EXIT_CODES: Spec = Spec { name: "watchExitCodes", kind: Kind::Flag, default: "true" };
const TEST_COMMANDS: Spec = Spec { name: "testCommands", kind: Kind::List, default: "" };
const BUILD_COMMANDS: Spec = Spec { name: "buildCommands", kind: Kind::List, default: "" };

pub(crate) const OPTIONS: &[Spec] = &[
    MODE,
    VERBOSITY,
    RECEIPT,
    SMART_CHECK,
    WATCH_EXIT_CODES,
    TEST_COMMANDS,
    BUILD_COMMANDS,
    KEEP_HISTORY_DAYS,
];

pub(crate) struct Settings {
    pub mode: Mode,
    pub shows_all: bool,
    pub receipt: ReceiptMode,
    pub smart_check: bool,
    pub watches_exit_codes: bool,
    pub own_commands: OwnCommands,
}

/// Each does all that the one before it does.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mode {
    Note,
    Remind,
    SendBack,
    Strict,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum ReceiptMode {
    Off,
    Print,
    Compare,
}

impl From<&Options> for Settings {
    fn from(options: &Options) -> Self {
        let commands = |spec| options.list(spec).into_iter().filter_map(shlex::split).collect();
        Self {
            mode: match options.text(&MODE) {
                "note" => Mode::Note,
                "remind" => Mode::Remind,
                "strict" => Mode::Strict,
                _ => Mode::SendBack,
            },
            shows_all: options.text(&VERBOSITY) == "all",
            receipt: match options.text(&RECEIPT) {
                "print" => ReceiptMode::Print,
                "compare" => ReceiptMode::Compare,
                _ => ReceiptMode::Off,
            },
            smart_check: options.flag(&SMART_CHECK),
            watches_exit_codes: options.flag(&WATCH_EXIT_CODES),
            own_commands: OwnCommands {
                tests: commands(&TEST_COMMANDS),
                builds: commands(&BUILD_COMMANDS),
            },
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::from(&Options::default())
    }
}
