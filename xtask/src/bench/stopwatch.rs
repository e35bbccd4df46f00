//! Measures whole processes, and keeps their times by label.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::Instant;

use anyhow::{Context, Result};
use notary_tests::{Conversation, Mod, Output};
use serde_json::Value;

use crate::dist;

pub const STATUS: &str = "git status --porcelain -uall";

/// Clones share their samples.
#[derive(Clone)]
pub struct Stopwatch {
    marketplace: PathBuf,
    samples: Arc<Mutex<BTreeMap<String, Vec<f64>>>>,
}

impl Stopwatch {
    pub fn new(marketplace: &Path) -> Self {
        Self { marketplace: marketplace.to_owned(), samples: Arc::default() }
    }

    /// A mod's launcher, to run in this conversation.
    pub fn launcher(&self, talk: &Conversation, of: Mod, arguments: &[&str]) -> Command {
        let mut command = talk.command(dist::launcher(&self.marketplace, of));
        command.args(arguments);
        command
    }

    /// From now on the conversation's hooks run one at a time, each timed under
    /// `<mod>: <label>, <event>`.
    pub fn time_hooks(&self, talk: &mut Conversation, label: &str) {
        let (watch, label) = (self.clone(), label.to_owned());
        talk.divert(move |talk, input| {
            for &each in &talk.mods {
                let label = format!("{}: {label}, {}", each.name(), event_of(input));
                watch.time(&label, &mut watch.launcher(talk, each, &["hook"]), &input.to_string());
            }
        });
    }

    /// Runs a program, which must succeed, until it has exited and its stdout is closed.
    pub fn time(&self, label: &str, command: &mut Command, input: &str) -> Vec<u8> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let start = Instant::now();
        let mut child = command.spawn().expect("the program starts");
        child.stdin.take().expect("piped").write_all(input.as_bytes()).expect("it reads its input");
        let output = child.wait_with_output().expect("the program was started");
        let ms = start.elapsed().as_secs_f64() * 1000.0;
        assert!(output.status.success(), "{label} failed");
        self.samples.lock().unwrap().entry(label.to_owned()).or_default().push(ms);
        output.stdout
    }

    /// In milliseconds.
    pub fn median(&self, label: &str) -> f64 {
        let mut samples = self.samples.lock().unwrap()[label].clone();
        samples.sort_by(f64::total_cmp);
        samples[samples.len() / 2]
    }

    /// The labels that begin so.
    pub fn labels(&self, start: &str) -> Vec<String> {
        let samples = self.samples.lock().unwrap();
        samples.keys().filter(|label| label.starts_with(start)).cloned().collect()
    }
}

/// A program by its full path: Rust takes a slower way to start one that it has to search for.
pub fn baseline(talk: &Conversation, line: &str) -> Result<Command> {
    let (program, arguments) = line.split_once(' ').context("a baseline has arguments")?;
    let path = which::which(program).with_context(|| format!("the benchmark needs {program}"))?;
    let mut command = talk.command(path);
    command.args(arguments.split(' '));
    Ok(command)
}

/// `wrapper`, with the program and arguments of `inner` added.
pub fn around(mut wrapper: Command, inner: &Command) -> Command {
    wrapper.arg(inner.get_program()).args(inner.get_args());
    wrapper
}

/// The peak resident memory of one run, in megabytes.
pub fn peak_memory(talk: &Conversation, command: &Command, input: &str) -> Result<f64> {
    let mut measured = around(baseline(talk, "time -f %M")?, command);
    let report = Output::with_input(&mut measured, input).exits(0).stderr;
    let kibibytes: f64 =
        report.lines().last().unwrap_or_default().parse().context("not GNU time")?;
    Ok(megabytes(kibibytes))
}

pub fn megabytes(kibibytes: f64) -> f64 {
    kibibytes * 1024.0 / 1e6
}

fn event_of(input: &Value) -> &str {
    input["hook_event_name"].as_str().unwrap_or_default()
}
