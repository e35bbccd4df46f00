//! A baseline that failed leaves a note, so that no command waits for it and the user hears of it once.

use std::io::Write;

use jiff::{SignedDuration, Timestamp};
use notary_core::{debug, sys};
use serde::{Deserialize, Serialize};

use crate::capture::scan::ScannedRoot;
use crate::context::ProjectContext;

const LONGEST_PAUSE: SignedDuration = SignedDuration::from_hours(1);

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Failure {
    pub why: String,
    pub was_told: bool,
    pub at: Timestamp,
    /// How often it had failed before.
    pub repeats: u32,
}

impl Failure {
    pub fn read(context: &ProjectContext, root: &ScannedRoot) -> Option<Self> {
        let note = context.folder.baseline_failure(&root.key);
        let json = sys::if_present(fs_err::read(note)).transpose()?.unwrap_or_default();
        // A full disk may have had room for the note's name alone.
        Some(serde_json::from_slice(&json).unwrap_or_else(|_| Self {
            why: "the first scan could not be stored".to_owned(),
            was_told: true,
            at: Timestamp::UNIX_EPOCH,
            repeats: 0,
        }))
    }

    pub fn next(context: &ProjectContext, root: &ScannedRoot, why: String) -> Self {
        let earlier = Self::read(context, root);
        Self {
            why,
            was_told: earlier.as_ref().is_some_and(|it| it.was_told),
            at: Timestamp::now(),
            repeats: earlier.map_or(0, |it| it.repeats.saturating_add(1)),
        }
    }

    pub fn write(&self, context: &ProjectContext, root: &ScannedRoot) {
        let note = context.folder.baseline_failure(&root.key);
        let json = serde_json::to_vec(self).unwrap_or_default();
        let written = sys::write_atomically(&note, &json).or_else(|_| {
            sys::private_file()
                .write(true)
                .create(true)
                .truncate(true)
                .open(&note)?
                .write_all(&json)
        });
        if let Err(why) = written {
            debug!("a failed baseline could not be noted in full: {why}");
        }
    }

    /// The first retries come at once, since the user may have acted on the news. Then the pause
    /// doubles, for each try may walk half a million files.
    pub fn is_worth_another_try(&self) -> bool {
        let minutes = (1 << self.repeats.min(8)) / 4;
        let pause = SignedDuration::from_mins(minutes).min(LONGEST_PAUSE);
        Timestamp::now().duration_since(self.at).abs() >= pause
    }
}
