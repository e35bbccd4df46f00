//! Several reports share these phrases: the heading, the times and the footnotes.

use std::collections::BTreeSet;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use notary_core::client::transcript::{MAX_LINE_BYTES, Skipped};
use notary_core::text::{count, excerpt, some_of};
use notary_core::ui::view::{Line, Tone, View};

use crate::history::conversation::{ConversationHistory, HistoryChange, OversightCounts};
use crate::history::losses::{MAX_FILE_BYTES, is_too_large};
use crate::ui::present;

const PROMPT_CHARS: usize = 48;

impl ConversationHistory {
    pub(super) fn heading(&self) -> Line {
        let about =
            format!("  {}, {}", date(self.facts.began), count(self.prompts.len(), "prompt"));
        Line::of(Tone::Strong, format!("Conversation {:.8}", self.session)).then(Tone::Dim, about)
    }

    /// The local time of a change, with `+1d` for the day after the conversation began.
    pub(super) fn clock(&self, change: &HistoryChange) -> String {
        let Some(time) = change.time else { return "--:--".to_owned() };
        let [began, time] = [self.facts.began.unwrap_or(time), time]
            .map(|it| it.to_zoned_datetime(TimeZone::system()));
        match (time.date() - began.date()).get_days() {
            0 => time.strftime("%H:%M").to_string(),
            days => format!("{} {days:+}d", time.strftime("%H:%M")),
        }
    }

    /// The prompt that a change was made for.
    pub(super) fn occasion(&self, change: &HistoryChange) -> String {
        match change.origin.prompt.and_then(|turn| self.prompts.get_key_value(&turn)) {
            Some((turn, prompt)) => format!("{turn} {}", excerpt(prompt, PROMPT_CHARS)),
            None => "(unattributed)".to_owned(),
        }
    }

    /// What the report could not see, each a sentence.
    pub(super) fn unseen(&self) -> Vec<String> {
        let mut unseen = Vec::new();
        if !self.is_recorded {
            unseen.push(
                "Changes has no record of this conversation, so only edit tools show: not what \
                 commands, formatters or you did to the files."
                    .to_owned(),
            );
        }
        if self.unwatched_calls > 0 {
            let calls = count(self.unwatched_calls, "shell or MCP call");
            unseen.push(format!("{calls} ran unrecorded, and may have changed files."));
        }
        if self.partly_seen_steps > 0 {
            let steps = count(self.partly_seen_steps, "step");
            unseen.push(format!("Changes could not see all of {steps}. `changes log` says why."));
        }
        let large = self.changes().filter(|change| is_too_large(change));
        let large: BTreeSet<_> = large.map(|change| &change.path).collect();
        if !large.is_empty() {
            let (limit, files) = (MAX_FILE_BYTES >> 20, some_of(large, 3));
            unseen.push(format!("Losses are not looked for in files over {limit} MiB: {files}."));
        }
        let Skipped { damaged_lines, long_lines, unknown_records, unreadable_files } =
            self.facts.skipped;
        let skipped: Vec<_> = [
            (damaged_lines, "damaged line", String::new()),
            (long_lines, "line", format!(" over {} MiB", MAX_LINE_BYTES >> 20)),
            (unknown_records, "record", " of an unknown type".to_owned()),
            (unreadable_files, "unreadable subagent file", String::new()),
        ]
        .into_iter()
        .filter(|(number, ..)| *number > 0)
        .map(|(number, noun, rest)| count(number, noun) + &rest)
        .collect();
        if !skipped.is_empty() {
            unseen.push(format!("Skipped in the transcript: {}.", skipped.join(", ")));
        }
        unseen
    }

    pub(super) fn footnotes(&self, view: &mut View) {
        view.gap();
        self.unseen().iter().for_each(|note| view.push(Line::of(Tone::Dim, note).wrapping()));
    }
}

/// Adds `2 decided, 1 subagent` to a line.
pub(super) fn with_counts(line: Line, counts: OversightCounts) -> Line {
    counts.present().enumerate().fold(line, |line, (position, (class, number))| {
        let line = line.then(Tone::Plain, if position == 0 { "" } else { ", " });
        line.then(class.tone(), format!("{number} {}", class.label()))
    })
}

pub(super) fn date(time: Option<Timestamp>) -> String {
    time.map_or_else(|| "undated".to_owned(), present::local_time)
}
