//! `receipts explain` shows how a sentence or a command is read, with no conversation around it.

use std::io::{self, BufRead, IsTerminal, Read};
use std::path::Path;

use notary_core::error::{Error, Result};
use notary_core::event::Dialect;
use notary_core::shell;
use notary_core::ui::view::{Line, View};
use notary_core::ui::{Console, Exit, Report, Target};
use serde::{Deserialize, Serialize};

use crate::checks::{self, Ending, OwnCommands};
use crate::claims;
use crate::record::{Kind, Outcome, Topic};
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
            console.report(&reading).map(|()| true)
        };
        let given = Sample {
            text: (!self.text.is_empty()).then(|| self.text.join(" ")),
            command: self.command,
            ..Sample::default()
        };
        if report(&given)? {
            return Ok(Exit::Done);
        } else if io::stdin().is_terminal() {
            return Err(nothing_to_explain());
        }
        let mut stdin = io::stdin().lock();
        for line in 1.. {
            let bad = |cause: String| bad_sample(line, &cause);
            let mut bytes = Vec::new();
            match stdin.by_ref().take(MAX_SAMPLE_BYTES + 1).read_until(b'\n', &mut bytes)? as u64 {
                0 if line == 1 => return Err(nothing_to_explain()),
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

fn nothing_to_explain() -> Error {
    Error::new("there is nothing to explain")
        .hinted("Give a sentence, or --command with a command line.")
}

fn bad_sample(line: usize, cause: &str) -> Error {
    Error::new(format!("line {line} of the input is not a sample: {cause}")).hinted(
        r#"Give one JSON object a line, such as {"text": "All tests pass."} or {"command": "npm test"}."#,
    )
}

#[derive(Serialize)]
#[serde(untagged)]
enum Explanation {
    Text {
        kind: &'static str,
        unsettled: bool,
    },
    Command {
        kind: &'static str,
        #[serde(flatten)]
        run: Option<ExplainedRun>,
        #[serde(skip_serializing_if = "Option::is_none")]
        gap: Option<String>,
    },
}

#[derive(Serialize)]
struct ExplainedRun {
    outcome: &'static str,
    passed: Option<u32>,
    failed: Option<u32>,
    line: Option<String>,
}

impl Sample {
    fn explain(&self, own: &OwnCommands) -> Option<Explanation> {
        if let Some(text) = &self.text {
            let answer = claims::read(text);
            let kind = match answer.claims.iter().map(claims::Claim::kind).min() {
                Some(Kind::Tests) => "tests",
                Some(Kind::Build) => "build",
                Some(Kind::General) => "general",
                None => "none",
            };
            return Some(Explanation::Text { kind, unsettled: !answer.unsettled.is_empty() });
        }
        let script =
            shell::parse(self.command.as_ref()?, Dialect::Bash, Path::new("/project"), None);
        let checks = checks::find(&script, own);
        let mut topic = checks::main_topic(&checks);
        let mut run = None;
        if self.exit.is_some() || self.output.is_some() {
            let ending = Ending {
                exit_code: self.exit.or(Some(0)),
                output: self.output.as_deref().unwrap_or_default(),
                ..Ending::default()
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
                _ if reading.is_some_and(|reading| reading.failed_after_tests) => Outcome::Failed,
                outcome => outcome.unwrap_or(Outcome::Hidden),
            };
            run = Some(ExplainedRun {
                outcome: outcome.name(),
                passed: reading.and_then(|reading| reading.passed),
                failed: reading.and_then(|reading| reading.failed),
                line: reading.and_then(|reading| reading.line.clone()),
            });
        }
        let gap = script.gap.map(|gap| gap.to_string());
        Some(Explanation::Command { kind: topic.map_or("none", Topic::kind), run, gap })
    }
}

impl Report for Explanation {
    fn view(&self) -> View {
        let mut parts = vec![match *self {
            Self::Text { kind: "tests", .. } => "A claim that tests pass",
            Self::Text { kind: "build", .. } => {
                "A claim that the build, the types or the linter are clean"
            }
            Self::Text { kind: "general", .. } => "A general claim of success",
            Self::Text { unsettled: true, .. } => {
                "Unsettled: it mixes success with something less, so only smart check judges it"
            }
            Self::Text { .. } => "No claim",
            Self::Command { kind: "test", .. } => "A run of tests",
            Self::Command { kind: "build", .. } => {
                "A build, a type check, a linter or a health probe"
            }
            Self::Command { .. } => "No check",
        }];
        if let Self::Command { run, gap, .. } = self {
            if let Some(run) = run {
                parts.push(run.outcome);
                parts.extend(run.line.as_deref());
            }
            parts.extend(gap.as_deref());
        }
        Line::plain(parts.join(" · ")).into()
    }
}
