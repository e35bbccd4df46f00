//! `NOTARY_LOG=<file>`: a log of what each hook was told, what it decided and why.
//!
//! Any code that a hook runs can add to it with [`crate::debug!`], which costs nothing while the
//! variable is not set.

use std::io::Write;
use std::path::PathBuf;
use std::process;

use jiff::Timestamp;
use log::{LevelFilter, Metadata, Record};

use crate::{Mod, sys, text};

pub(super) fn start(this: &'static Mod) {
    let Some(path) = sys::path_variable("NOTARY_LOG") else { return };
    if log::set_logger(Box::leak(Box::new(DebugLog { this, path }))).is_ok() {
        log::set_max_level(LevelFilter::Debug);
    }
}

struct DebugLog {
    this: &'static Mod,
    path: PathBuf,
}

impl log::Log for DebugLog {
    /// Libraries log too, and their lines would drown ours.
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        let from_crate = metadata.target().split("::").next().unwrap_or_default();
        ["notary-core", self.this.name].contains(&from_crate.replace('_', "-").as_str())
    }

    fn log(&self, record: &Record<'_>) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let (now, name, id) = (Timestamp::now(), self.this.name, process::id());
        let line = format!("{now:.3} {name}[{id}] {}\n", text::inert(&record.args().to_string()));
        // Each line is one write, since the mods' hooks run side by side. A log that cannot be
        // written must not fail the hook.
        let file = sys::private_file().append(true).create(true).open(&self.path);
        let _ = file.and_then(|mut file| file.write_all(line.as_bytes()));
    }

    fn flush(&self) {}
}
