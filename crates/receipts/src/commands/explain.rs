//! `receipts explain`: how a sentence or a command is read, with no conversation around it.

use std::io::{self, BufRead, IsTerminal, Read};
use std::path::Path;

use notary_core::event::Dialect;
use notary_core::shell;
use notary_core::ui::{Console, Exit, Target};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::checks::runners::Topic;
use crate::checks::{self, Ending, Outcome, OwnCommands};
use crate::claims;
use crate::error::{Error, Result};
use crate::settings::Settings;

const MAX_SAMPLE_BYTES: u64 = 16 << 20;

/// Show how a sentence or a command is read
///
/// With neither, it reads JSON Lines on stdin: {"text": …}, {"command": …}, or
/// {"command": …, "exit": …, "output": …}.
#[derive(Debug, clap::Args)]
pub(super) struct ExplainArgs {
    /// Words of an answer
    text: Vec<String>,
    /// A command line
    #[arg(long, value_name = "LINE", conflicts_with = "text")]
    command: Option<String>,
}

#[derive(Default, Deserialize)]
struct Sample {
    text: Option<String>,
    command: Option<String>,
    exit: Option<i32>,
    output: Option<String>,
}

impl ExplainArgs {
    pub fn run(self, target: &Target, console: &mut Console) -> Result<Exit> {
        // The conversation's own commands apply, if there is a conversation.
        let conversation = notary_core::store::Store::of(crate::RECEIPTS.name)
            .and_then(|store| target.conversation(&store));
        let settings = conversation
            .map(|(_, conversation)| Settings::from(&conversation.options))
            .unwrap_or_default();
        let mut report = |sample: &Sample| {
            let Some(reading) = sample.explain(&settings.own_commands) else { return Ok(false) };
            if target.json { console.json(&reading) } else { console.say(describe(&reading)) }
                .map(|()| true)
        };
        let given = Sample {
            text: (!self.text.is_empty()).then(|| self.text.join(" ")),
            command: self.command,
            ..Sample::default()
        };
        if report(&given)? {
            return Ok(Exit::Done);
        } else if io::stdin().is_terminal() {
            return Err(Error::NothingToExplain);
        }
        let mut stdin = io::stdin().lock();
        for line in 1.. {
            let bad = |cause: String| Error::BadSample { line, cause };
            let mut bytes = Vec::new();
            match stdin.by_ref().take(MAX_SAMPLE_BYTES + 1).read_until(b'\n', &mut bytes)? as u64 {
                0 if line == 1 => return Err(Error::NothingToExplain),
                0 => break,
                length if length > MAX_SAMPLE_BYTES => {
                    return Err(bad(format!("it is over {} MB", MAX_SAMPLE_BYTES >> 20)));
                }
                _ => {}
            }
            let text = String::from_utf8_lossy(&bytes);
            let json = text.trim_start_matches('\u{feff}').trim();
            if !json.is_empty()
                && !report(&serde_json::from_str(json).map_err(|error| bad(error.to_string()))?)?
            {
                return Err(bad("it has neither `text` nor `command`".to_owned()));
            }
        }
        Ok(Exit::Done)
    }
}

impl Sample {
    fn explain(&self, own: &OwnCommands) -> Option<Value> {
        if let Some(text) = &self.text {
            let answer = claims::read(text);
            let kind = answer.claims.iter().map(claims::Claim::kind).min();
            let kind = kind.map_or(json!("none"), |kind| json!(kind));
            return Some(json!({ "kind": kind, "unsettled": !answer.unsettled.is_empty() }));
        }
        let script =
            shell::parse(self.command.as_ref()?, Dialect::Bash, Path::new("/project"), None);
        let checks = checks::find(&script, own);
        let mut topic = checks::main_topic(&checks);
        let mut explained = json!({});
        if self.exit.is_some() || self.output.is_some() {
            let ending = Ending {
                exit_code: self.exit.or(Some(0)),
                output: self.output.as_deref().unwrap_or_default(),
                is_cut: false,
            };
            let readings = checks::read(&script, &checks, ending).into_iter().flatten();
            // Tests come first, and among them the worst result.
            let reading = readings.min_by_key(|reading| {
                (
                    reading.topic != Topic::Tests,
                    reading.outcome.name() != "fail",
                    reading.outcome == Outcome::Passed,
                )
            });
            let reading = reading.as_ref();
            topic = reading.map(|reading| reading.topic).or(topic);
            let outcome = match reading.map(|reading| reading.outcome) {
                Some(Outcome::Passed) if checks.iter().all(|check| check.skips_tests) => {
                    Outcome::Empty
                }
                outcome => outcome.unwrap_or(Outcome::Hidden),
            };
            explained = json!({
                "outcome": outcome.name(),
                "passed": reading.and_then(|reading| reading.passed),
                "failed": reading.and_then(|reading| reading.failed),
                "line": reading.and_then(|reading| reading.line.as_ref()),
            });
        }
        explained["kind"] = json!(topic.map_or("none", Topic::kind));
        if let Some(gap) = script.gap {
            explained["gap"] = json!(gap.to_string());
        }
        Some(explained)
    }
}

fn describe(reading: &Value) -> String {
    let kind = match (reading["kind"].as_str(), reading["unsettled"].as_bool()) {
        (Some("none"), Some(true)) => {
            "Unsettled: it mixes success with something less, so only smart check judges it"
        }
        (Some("none"), Some(false)) => "No claim",
        (Some("tests"), _) => "A claim that tests pass",
        (Some("build"), Some(_)) => "A claim that the build, the types or the linter are clean",
        (Some("general"), _) => "A general claim of success",
        (Some("test"), _) => "A run of tests",
        (Some("build"), _) => "A build, a type check, a linter or a health probe",
        _ => "No check",
    };
    let notes = ["outcome", "line", "gap"].into_iter().filter_map(|key| reading[key].as_str());
    [kind].into_iter().chain(notes).collect::<Vec<_>>().join(" · ")
}
