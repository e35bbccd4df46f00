//! The commands that read past conversations.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use notary_tests::{Conversation, Mod, Sandbox};
use serde_json::{Value, json};

use super::figure::Figure;
use super::heading;
use super::source_text::SourceText;
use super::stopwatch::{Stopwatch, baseline, peak_memory};

const JQ: &str = "jq -c .type";
const SAMPLES: usize = 3;
/// Each conversation is the same one, with its own id put in place of this.
const ID: &str = "00000000-0000-0000-0000-000000000000";
const BYTES_PER_FILE: usize = 2_000_000;

pub fn reports(marketplace: &Path, megabytes: u32) -> Result<Vec<Figure>> {
    heading(&format!("{megabytes} MB of transcripts"));
    let sandbox = Sandbox::new();
    let files = generate(&sandbox, megabytes as usize * 1_000_000 / BYTES_PER_FILE);
    let (watch, talk) = (Stopwatch::new(marketplace), Conversation::new(&sandbox, &[]));

    let all = files.len().to_string();
    let mut reports = [
        ("receipts replay", watch.launcher(&talk, Mod::Receipts, &["replay"])),
        ("changes sessions", watch.launcher(&talk, Mod::Changes, &["sessions", "--limit", &all])),
    ];
    for _ in 0..SAMPLES {
        watch.time(JQ, baseline(&talk, JQ)?.args(&files), "");
        for (label, command) in &mut reports {
            watch.time(label, command, "");
        }
    }
    let answers = sandbox.run(Mod::Receipts, &["replay", "--answers", "--json"]).ok();
    ensure!(answers.lines().count() >= files.len(), "the replay judged too few answers");

    let mut figures = Vec::new();
    for (label, command) in &reports {
        figures.push(Figure::time(label, watch.median(label), (JQ, watch.median(JQ)), 0.3));
        let memory = peak_memory(&talk, command, "")?;
        figures.push(Figure::size(&format!("{label}: memory"), memory, 200.0));
    }
    Ok(figures)
}

pub fn rewrites(marketplace: &Path, megabytes: u32) -> Result<Vec<Figure>> {
    heading(&format!("One conversation of {megabytes} MB, full of rewrites"));
    let sandbox = Sandbox::new();
    let (watch, talk) = (Stopwatch::new(marketplace), Conversation::new(&sandbox, &[]));
    let (mut transcript, mut files) =
        (Transcript::new(sandbox.project()), [""; 3].map(String::from));
    while transcript.text.len() < megabytes as usize * 1_000_000 {
        transcript.add_rewrites(&mut files);
    }
    let path = talk.transcript_path();
    sandbox.write(&path, transcript.text);

    let commands = ["report", "undone"];
    for _ in 0..SAMPLES {
        watch.time(JQ, baseline(&talk, JQ)?.arg(&path), "");
        for command in commands {
            let mut launcher = watch.launcher(&talk, Mod::Changes, &[command, "--transcript"]);
            watch.time(command, launcher.arg(&path), "");
        }
    }
    let found = sandbox.json(Mod::Changes, &["undone", "--transcript", &path.to_string_lossy()]);
    ensure!(found["undone"][0].is_object(), "no loss was found");
    let jq = (JQ, watch.median(JQ));
    Ok(commands.map(|it| Figure::time(&format!("changes {it}"), watch.median(it), jq, 3.0)).into())
}

fn generate(sandbox: &Sandbox, count: usize) -> Vec<PathBuf> {
    let mut transcript = Transcript::new(sandbox.project());
    while transcript.text.len() < BYTES_PER_FILE {
        transcript.add_turn();
    }
    let pieces: Vec<&str> = transcript.text.split(ID).collect();
    let write_one = |_| {
        let talk = Conversation::new(sandbox, &[]);
        let path = talk.transcript_path();
        sandbox.write(&path, pieces.join(&talk.session_id));
        path
    };
    (0..count).map(write_one).collect()
}

/// Rows in the client's format. They average 2.7 kB, as those of public transcripts do.
struct Transcript<'a> {
    project: &'a Path,
    source: SourceText,
    text: String,
    rows: u32,
}

impl<'a> Transcript<'a> {
    fn new(project: &'a Path) -> Self {
        Self { project, source: SourceText::new(), text: String::new(), rows: 0 }
    }

    fn add_turn(&mut self) {
        let path = self.project.join(format!("src/file{}.js", self.rows % 31));
        let (file, new) = (self.source.lines(150), self.source.lines(4));
        let old: String = file.split_inclusive('\n').take(4).collect();
        let log = format!("{}Tests:       12 passed, 12 total", self.source.lines(20));

        let prompt = json!({ "role": "user", "content": "Rename it, and run the tests" });
        self.add_row("user", json!({ "message": prompt, "permissionMode": "acceptEdits" }));
        let read = json!({ "type": "text", "file": { "filePath": path, "content": file } });
        self.add_call("Read", &json!({ "file_path": path }), &file, &read);
        let edit = json!({ "file_path": path, "old_string": old, "new_string": new });
        let edited =
            json!({ "filePath": path, "oldString": old, "newString": new, "originalFile": file });
        self.add_call("Edit", &edit, "The file has been updated.", &edited);
        let ran = json!({ "stdout": log, "stderr": "", "interrupted": false });
        self.add_call("Bash", &json!({ "command": "npm test 2>&1 | tail -30" }), &log, &ran);
        let answer = "I renamed it in `src`, and changed its callers.\n\nAll 12 tests pass.";
        self.add_message(&json!({ "type": "text", "text": answer }));
    }

    /// A turn that replaces all of one file and half of another, and a passage of a third whose
    /// text the transcript does not hold.
    fn add_rewrites(&mut self, [whole, half, passage]: &mut [String; 3]) {
        let prompt = json!({ "role": "user", "content": "Try it another way" });
        self.add_row("user", json!({ "message": prompt, "permissionMode": "acceptEdits" }));
        for (name, file, kept_lines) in [("whole.js", whole, 0), ("half.js", half, 100)] {
            let kept: String = file.split_inclusive('\n').skip(200 - kept_lines).collect();
            let content = kept + &self.source.lines(200 - kept_lines);
            let write = json!({ "file_path": self.project.join(name), "content": content });
            let original = std::mem::replace(file, content);
            let written = json!({ "type": "update", "content": file, "originalFile": original });
            self.add_call("Write", &write, "The file has been updated.", &written);
        }
        let (path, new) = (self.project.join("large.js"), self.source.lines(8));
        let old = if self.rows.is_multiple_of(3) && !passage.is_empty() {
            passage.clone()
        } else {
            self.source.lines(8)
        };
        let edit = json!({ "file_path": path, "old_string": old, "new_string": new });
        self.add_call("Edit", &edit, "The file has been updated.", &json!({ "filePath": path }));
        *passage = new;
        self.add_message(&json!({ "type": "text", "text": "Done." }));
    }

    fn add_call(&mut self, tool: &str, input: &Value, told: &str, result: &Value) {
        let id = self.next_id("toolu_");
        self.add_message(&json!({ "type": "tool_use", "id": id, "name": tool, "input": input }));
        let block = json!({ "type": "tool_result", "tool_use_id": id, "content": told });
        let message = json!({ "role": "user", "content": [block] });
        self.add_row("user", json!({ "message": message, "toolUseResult": result }));
    }

    fn add_message(&mut self, block: &Value) {
        let message = json!({
            "id": self.next_id("msg_"),
            "role": "assistant",
            "model": "claude-opus-4-6",
            "content": [block],
            "usage": { "input_tokens": 3, "cache_read_input_tokens": 60_000, "output_tokens": 250 },
        });
        self.add_row("assistant", json!({ "message": message }));
    }

    fn add_row(&mut self, kind: &str, mut row: Value) {
        row["type"] = json!(kind);
        row["parentUuid"] = json!(self.next_id(""));
        self.rows += 1;
        row["uuid"] = json!(self.next_id(""));
        row["sessionId"] = json!(ID);
        row["cwd"] = json!(self.project);
        row["version"] = json!(notary_tests::PINNED_CLIENT);
        row["isSidechain"] = json!(false);
        let (hours, minutes, seconds) =
            (self.rows / 3600 % 24, self.rows / 60 % 60, self.rows % 60);
        row["timestamp"] = json!(format!("2026-01-01T{hours:02}:{minutes:02}:{seconds:02}Z"));
        self.text.extend([row.to_string(), "\n".to_owned()]);
    }

    fn next_id(&self, prefix: &str) -> String {
        format!("{prefix}{ID}-{}", self.rows)
    }
}
