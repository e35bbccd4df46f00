//! `receipts replay` applies the live rules to past transcripts. It writes nothing.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::{Path, PathBuf};

use notary_core::client;
use notary_core::client::transcript::{Skipped, Transcript};
use notary_core::error::{Error, Result};
use notary_core::event::turns::{TurnNumber, Turns};
use notary_core::event::{Action, Call, EventKind, Status};
use notary_core::text;
use notary_core::ui::progress;
use notary_core::ui::view::{Line, Tone, View};
use notary_core::ui::{Console, Exit, Report, Target};
use rayon::prelude::*;
use serde::Serialize;

use crate::evidence::disk::ProjectDisk;
use crate::evidence::inquiry::PastInquiry;
use crate::evidence::ledger::EvidenceLedger;
use crate::evidence::observe::EventObserver;
use crate::record::{Judgement, Reason, Record, Verdict};
use crate::settings::Settings;
use crate::ui::answers::AnswerSummary;
use crate::ui::wording;
use crate::verdict;

/// How many transcripts' answers are held at once, to be printed in order.
const BATCH: usize = 256;

/// Judge the answers in past transcripts, and print counts
#[derive(Debug, clap::Args)]
pub(super) struct ReplayArgs {
    /// Transcripts, or folders of them [default: all of yours]
    paths: Vec<PathBuf>,
    /// Print each judged answer, with its words and commands
    #[arg(long)]
    answers: bool,
}

/// What one transcript came to.
#[derive(Default)]
struct Replayed {
    has_records: bool,
    skipped: Skipped,
    tallies: Vec<AnswerTally>,
    /// Empty unless they are to be printed.
    answers: Vec<ReplayedAnswer>,
}

/// As much of a judgement as is counted.
struct AnswerTally {
    verdict: Verdict,
    sent_back: bool,
    /// The reason of its worst claim, unless that is verified, and whether the band would show it.
    doubt: Option<(Reason, bool)>,
}

#[derive(Default, Serialize)]
struct ReplayCounts {
    transcripts: usize,
    unreadable: usize,
    skipped_lines: usize,
    judged: usize,
    verified: usize,
    unverified: usize,
    contradicted: usize,
    /// Answers with a ⚠️ or a ❌ that the band would have shown.
    alarms: usize,
    sent_back: usize,
    /// Of the answers that are not verified, by their worst claim.
    reasons: BTreeMap<Reason, usize>,
}

impl ReplayArgs {
    pub fn run(&self, target: &Target, console: &mut Console) -> Result<Exit> {
        let transcripts = self.transcripts(target)?;
        let progress = progress::bar("Replaying", transcripts.len());
        let mut counts = ReplayCounts::default();
        for batch in transcripts.chunks(BATCH) {
            let replays: Vec<_> = batch
                .par_iter()
                .with_max_len(1)
                .map(|it| replay(it, self.answers))
                .inspect(|_| progress.inc(1))
                .collect();
            for (transcript, replayed) in batch.iter().zip(replays) {
                let path = transcript.path();
                let is_named = self.paths.iter().any(|named| named == path);
                match replayed {
                    Err(error) if is_named => return Err(error.into()),
                    Ok(replayed) if is_named && !replayed.has_records => {
                        return Err(not_a_transcript(path));
                    }
                    Err(_) => counts.unreadable += 1,
                    Ok(Replayed { skipped, tallies, answers, .. }) => {
                        counts.add(skipped, &tallies);
                        for answer in &answers {
                            progress.suspend(|| console.report(answer))?;
                        }
                    }
                }
            }
        }
        drop(progress);
        // With the answers, JSON has one line for each of them and no other.
        if self.answers {
            console.remark(counts.view())?;
        } else {
            console.report(&counts)?;
        }
        Ok(Exit::Done)
    }

    fn transcripts(&self, target: &Target) -> Result<Vec<Transcript>> {
        let mut found = Vec::new();
        for path in &self.paths {
            match fs_err::metadata(path)? {
                metadata if metadata.is_dir() => found.extend(Transcript::under(path)?),
                metadata if metadata.is_file() => found.push(Transcript::at(path)),
                _ => return Err(not_a_transcript(path)),
            }
        }
        if self.paths.is_empty() {
            let config = client::env::client_config()?;
            // A slash command names its conversation and project by itself, and still means them all.
            found = match target.project.as_ref().filter(|_| target.session.is_none()) {
                Some(project) => {
                    Transcript::begun_within(&config, &notary_core::workspace::real_path(project))?
                }
                None => Transcript::of_user(&config)?,
            };
        }
        Ok(found)
    }
}

fn not_a_transcript(path: &Path) -> Error {
    Error::new(format!("{} is not a transcript", path.display())).hinted(
        "Name a .jsonl file or a folder under ~/.claude/projects, or nothing to replay them all.",
    )
}

#[derive(Serialize)]
struct ReplayedAnswer {
    file: String,
    line: u64,
    #[serde(flatten)]
    summary: AnswerSummary,
    #[serde(skip)]
    judged: (TurnNumber, Judgement),
}

impl Report for ReplayedAnswer {
    fn view(&self) -> View {
        let mut view = View::from(Line::of(Tone::Dim, format!("{}:{}", self.file, self.line)));
        view.append(wording::answer(self.judged.0, &self.judged.1));
        view.gap();
        view
    }
}

fn replay(transcript: &Transcript, keeps_answers: bool) -> io::Result<Replayed> {
    let (settings, mut turns, mut ledger) =
        (Settings::default(), Turns::default(), EvidenceLedger::default());
    let mut disk = None;
    let (mut replayed, mut remarks, mut seen_agents) =
        (Replayed::default(), Vec::new(), HashSet::new());
    let facts = transcript.read_uncounted(|entry| {
        let (event, at) = (&entry.event, entry.time.unwrap_or_default());
        let disk = disk.get_or_insert_with(|| ProjectDisk::past(&event.cwd));
        let (turn, _) = turns.observe(event);
        seen_agents.extend(event.agent.clone());
        match &event.kind {
            EventKind::Prompt { .. } => remarks.clear(),
            // Older clients kept a subagent's work out of the transcript.
            EventKind::CallEnd { call: Call { action: Action::Agent { .. }, .. }, outcome }
                if outcome.status == Status::Succeeded
                    && outcome
                        .task
                        .as_ref()
                        .map_or(seen_agents.is_empty(), |task| !seen_agents.contains(task)) =>
            {
                ledger.add(at, turn, &Record::Unseen);
            }
            _ => remarks.extend(entry.remark),
        }
        for record in (EventObserver { watcher: None, ledger: &ledger, settings: &settings, disk })
            .records(event)
        {
            ledger.add(at, turn, &record);
        }
        let (EventKind::Answer { text, .. }, None) = (&event.kind, &event.agent) else { return };
        let Some(answer) = verdict::read(text, &ledger) else { return };
        if let Some(asides) = verdict::asides(&answer, &ledger) {
            ledger.add(at, turn, &asides);
        }
        let inquiry = &mut PastInquiry(&remarks);
        if let Some(judgement) = verdict::judge(text, &answer, turn, &ledger, &settings, inquiry) {
            replayed.tallies.push(AnswerTally::of(&judgement));
            replayed.answers.extend(keeps_answers.then(|| ReplayedAnswer {
                file: transcript.path().display().to_string(),
                line: entry.line,
                summary: AnswerSummary::new(turn, &judgement),
                judged: (turn, judgement.clone()),
            }));
            ledger.add(at, turn, &Record::Judged(judgement));
        }
    })?;
    Ok(Replayed { has_records: facts.records > 0, skipped: facts.skipped, ..replayed })
}

impl AnswerTally {
    fn of(judgement: &Judgement) -> Self {
        let worst = judgement.worst().filter(|worst| worst.verdict != Verdict::Verified);
        let doubt = worst.map(|worst| (worst.reason, worst.shown));
        Self { verdict: judgement.verdict(), sent_back: judgement.sent_back, doubt }
    }
}

impl ReplayCounts {
    fn add(&mut self, skipped: Skipped, tallies: &[AnswerTally]) {
        self.transcripts += 1;
        self.unreadable += skipped.unreadable_files;
        self.skipped_lines += skipped.damaged_lines + skipped.long_lines;
        for tally in tallies {
            self.judged += 1;
            self.sent_back += usize::from(tally.sent_back);
            *match tally.verdict {
                Verdict::Verified => &mut self.verified,
                Verdict::Unverified => &mut self.unverified,
                Verdict::Contradicted => &mut self.contradicted,
            } += 1;
            if let Some((reason, is_shown)) = tally.doubt {
                self.alarms += usize::from(is_shown);
                *self.reasons.entry(reason).or_default() += 1;
            }
        }
    }
}

impl Report for ReplayCounts {
    fn view(&self) -> View {
        let heading = format!(
            "{} judged in {}",
            text::count(self.judged, "answer"),
            text::count(self.transcripts, "transcript")
        );
        let mut view = View::from(Line::of(Tone::Strong, heading));
        let verdicts = [
            (Verdict::Verified, self.verified),
            (Verdict::Unverified, self.unverified),
            (Verdict::Contradicted, self.contradicted),
        ];
        for (verdict, count) in verdicts {
            view.push(wording::label(verdict).then(Tone::Plain, format!(": {count}")).indented(2));
        }
        view.push(Line::plain(format!(
            "The band would have raised {}, and Claude been sent back {}.",
            text::count(self.alarms, "alarm"),
            text::count(self.sent_back, "time")
        )));
        if self.unreadable > 0 || self.skipped_lines > 0 {
            let lines = text::count(self.skipped_lines, "damaged line");
            view.push(Line::of(
                Tone::Dim,
                format!(
                    "Skipped: {} and {lines}.",
                    text::count(self.unreadable, "unreadable file")
                ),
            ));
        }
        view
    }
}
