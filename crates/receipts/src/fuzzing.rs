//! The targets in `fuzz/` hold Receipts' private code to the assertions in this module.

use std::path::Path;

use notary_core::event::Dialect;
use notary_core::shell::{self, Script};
use notary_core::store::Fold;
use notary_core::ui::mask::Mask;

use crate::checks::runners;
use crate::checks::{self, Ending, OwnCommands};
use crate::claims;
use crate::evidence::ledger::EvidenceLedger;
use crate::record::{Outcome, Reading};

pub fn answer(text: &str) {
    Mask::new(true).command(text);
    _ = (claims::excuses(text), claims::push_claim(text));
    let claims = |text: &str| claims::read(text).claims;
    let found = claims(text);
    assert!(found.iter().all(|claim| !claim.text.is_empty() && !claim.text.ends_with('?')));
    if !text.contains('\r') {
        let from_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        assert_eq!(claims(&from_windows), found, "a BOM or CRLF changed the claims");
    }
    if !text.contains("~~~~") {
        assert_eq!(claims(&format!("~~~~\n{text}")), [], "a code block made a claim");
    }
}

pub fn script(script: &Script) {
    for exit_code in [None, Some(0), Some(1)] {
        let counts = readings(script, exit_code, "").into_iter().filter_map(|it| it.passed);
        assert_eq!(counts.count(), 0, "tests were counted in no output");
    }
}

/// `choice` picks the command that printed `output`.
pub fn output(choice: u8, output: &str) {
    let runners = runners::all().filter_map(|runner| runner.commands.first().copied());
    let commands: Vec<_> = runners.chain(["npm test", "npm run lint", "make check"]).collect();
    let command = commands[usize::from(choice) % commands.len()];
    let parse = |line: &str| shell::parse(line, Dialect::Bash, Path::new("/p"), None);

    let failed = readings(&parse(command), Some(1), output);
    assert!(failed.iter().all(|it| it.outcome != Outcome::Passed), "`{command}` exited with 1");

    let piped = parse(&format!("{command} 2>&1 | tail -50"));
    let found = readings(&piped, Some(0), output);
    for reading in &found {
        assert!(reading.outcome != Outcome::Passed || reading.failed.unwrap_or(0) == 0);
        assert!(reading.line.iter().all(|line| !line.contains(['\x1b', '\n'])));
    }
    if !output.contains('\r') {
        let from_windows = readings(&piped, Some(0), &output.replace('\n', "\r\n"));
        assert_eq!(from_windows, found, "CRLF changed the reading of `{command}`");
    }
}

pub fn fold() -> impl Fold {
    EvidenceLedger::default()
}

fn readings(script: &Script, exit_code: Option<i32>, output: &str) -> Vec<Reading> {
    let checks = checks::find(script, &OwnCommands::default());
    let ending = Ending { exit_code, output, ..Ending::default() };
    checks::read(script, &checks, ending).into_iter().flatten().collect()
}
