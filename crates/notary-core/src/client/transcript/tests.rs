use std::fmt::Write as _;
use std::path::Path;

use proptest::prelude::*;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::event::turns::Turns;
use crate::event::{EventKind, Status};

fn user(text: &str) -> Value {
    json!({"type": "user", "cwd": "/p", "sessionId": "s", "message": {"content": text}})
}

fn assistant(block: &Value) -> Value {
    json!({"type": "assistant", "sessionId": "s", "message": {"content": [block]}})
}

fn say(text: &str) -> Value {
    assistant(&json!({"type": "text", "text": text}))
}

fn call(id: &str, name: &str) -> Value {
    let input = json!({"command": "make", "file_path": "/p/a", "content": "text"});
    assistant(&json!({"type": "tool_use", "id": id, "name": name, "input": input}))
}

fn result(id: &str, text: &str, is_error: bool) -> Value {
    let block =
        json!({"type": "tool_result", "tool_use_id": id, "content": text, "is_error": is_error});
    json!({"type": "user", "message": {"content": [block]}})
}

fn with(mut row: Value, key: &str, value: impl Into<Value>) -> Value {
    row[key] = value.into();
    row
}

fn at(second: u32, row: Value) -> Value {
    with(row, "timestamp", format!("2026-03-01T10:00:{second:02}Z"))
}

fn jsonl(rows: &[Value]) -> String {
    rows.iter().map(|row| row.to_string() + "\n").collect()
}

fn folder(files: &[(&str, String)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        fs_err::create_dir_all(path.parent().unwrap()).unwrap();
        fs_err::write(path, content).unwrap();
    }
    folder
}

fn read_files(files: &[(&str, String)]) -> (Vec<Entry>, Facts) {
    let folder = folder(files);
    let mut entries = Vec::new();
    let transcript = Transcript::at(&folder.path().join("s.jsonl"));
    let facts = transcript.read(|entry| entries.push(entry)).unwrap();
    (entries, facts)
}

fn read(text: String) -> (Vec<Entry>, Facts) {
    read_files(&[("s.jsonl", text)])
}

/// A line for each entry: its turn, its line, its subagent and its gist.
fn outline(entries: &[Entry]) -> String {
    let mut turns = Turns::default();
    entries.iter().fold(String::new(), |mut all, Entry { event, line, .. }| {
        let gist = match &event.kind {
            EventKind::CallStart(call) => format!("start {}", call.id),
            EventKind::CallEnd { call, outcome } => format!("end {} {:?}", call.id, outcome.status),
            EventKind::TasksEnded(ends) => format!("task {} {:?}", ends[0].task, ends[0].exit_code),
            other => format!("{other:?}"),
        };
        let agent = event.agent.as_ref().map(|id| format!("[{id}] ")).unwrap_or_default();
        writeln!(all, "{} L{line} {agent}{gist}", turns.observe(event).0).unwrap();
        all
    })
}

#[test]
fn the_answer_is_the_last_text_before_the_model_stops() {
    let (entries, _) = read(jsonl(&[
        user("<ide_selection>x</ide_selection>\nmend it"),
        say("Looking."),
        call("edit", "Write"),
        call("test", "Bash"),
        result("edit", "ok", false),
        result("test", "Exit code 2\nboom", true),
        say("Mended."),
        with(user("Stop hook feedback:\nit failed"), "isMeta", true),
        say("Not mended."),
        user("<command-name>/model</command-name>"),
        user("<local-command-stdout>Set</local-command-stdout>"),
        with(user("A summary of the above"), "isCompactSummary", true),
        user("<command-message>ship</command-message><command-name>/ship</command-name>"),
        say("I was about to"),
        user("[Request interrupted by user]"),
        user("<bash-input>ls</bash-input>"),
        say("Two files."),
    ]));
    insta::assert_snapshot!(outline(&entries), @r#"
    #1 L1 Prompt { text: "mend it", author: Person }
    #1 L3 start edit
    #1 L5 end edit Succeeded
    #1 L4 start test
    #1 L6 end test Failed { exit_code: Some(2) }
    #1 L7 Answer { text: "Mended.", was_sent_back: false }
    #1 L9 Answer { text: "Not mended.", was_sent_back: true }
    #2 L13 Prompt { text: "/ship", author: Person }
    #2 L15 Interrupt { call_was_declined: false }
    #3 L17 Answer { text: "Two files.", was_sent_back: false }
    "#);
}

#[test]
fn a_scheduled_prompt_begins_a_turn_and_is_no_persons() {
    let fired = with(with(user("again"), "isMeta", true), "wakeupSource", "schedule_wakeup");
    let (entries, _) = read(jsonl(&[user("go"), say("Later."), fired]));
    assert!(outline(&entries).ends_with("#2 L3 Prompt { text: \"again\", author: Program }\n"));
}

#[test]
fn a_remark_goes_with_the_next_call_and_a_result_may_come_before_its_call() {
    let (entries, _) = read(jsonl(&[
        user("go"),
        say("Looking."),
        call("first", "Bash"),
        result("first", "", false),
        result("early", "Exit code 2\nboom", true),
        call("early", "Bash"),
    ]));
    let remarks: Vec<_> = entries.iter().filter_map(|it| Some(&it.remark.as_ref()?.1)).collect();
    assert_eq!(remarks, ["Looking."]);
    assert!(outline(&entries).ends_with("end early Failed { exit_code: Some(2) }\n"));
}

#[test]
fn a_result_is_read_from_its_words() {
    let declined = "The user doesn't want to proceed with this tool use.";
    for (text, is_error, status) in [
        ("3 passed", false, Status::Succeeded),
        ("no rule to make target", true, Status::Failed { exit_code: None }),
        (
            "Exit code 1\nPermission to use sudo refused",
            true,
            Status::Failed { exit_code: Some(1) },
        ),
        (declined, true, Status::NeverRan),
        ("<tool_use_error>Sibling tool call errored</tool_use_error>", true, Status::NeverRan),
        ("PreToolUse:Bash hook error: no", true, Status::NeverRan),
        (&format!("{declined} This call was stopped while running."), true, Status::Interrupted),
        ("Exit code 137\n[Request interrupted by user for tool use]", true, Status::Interrupted),
        ("Command running in background with ID: b7. Output", false, Status::Background),
    ] {
        let (entries, _) = read(jsonl(&[call("c", "Bash"), result("c", text, is_error)]));
        let EventKind::CallEnd { outcome, .. } = &entries[1].event.kind else { panic!("{text}") };
        assert_eq!(outcome.status, status, "{text}");
    }
}

#[test]
fn a_background_command_ends_by_notification_or_by_being_polled() {
    let polled = |status| format!("<task_id>b2</task_id><status>{status}</status>");
    let (entries, _) = read(jsonl(&[
        user("start"),
        call("c", "Bash"),
        result("c", "Command running in background with ID: b1", false),
        user("next"),
        call("p", "TaskOutput"),
        result("p", &(polled("running") + "<output><status>failed</status></output>"), false),
        call("q", "TaskOutput"),
        result("q", &(polled("failed") + "<exit_code>4</exit_code><output>no</output>"), false),
        user("<task-notification><task-id>b1</task-id><summary>(exit code 0)</summary>"),
        say("It passed."),
    ]));
    let outline = outline(&entries);
    let ends: Vec<_> = outline.lines().filter(|line| line.contains("task")).collect();
    assert_eq!(ends, ["#2 L8 task b2 Some(4)", "#1 L9 task b1 Some(0)"]);
    assert!(outline.contains("#1 L10 Answer"), "{outline}");
}

#[test]
fn every_layout_of_subagents_gives_the_same_calls_once() {
    let work = [at(3, call("w", "Write")), at(4, result("w", "ok", false))];
    let main = |middle: &[Value]| {
        let before = [at(1, user("go")), at(2, call("t", "Task"))];
        let after = [at(5, result("t", "done", false)), at(6, say("Done."))];
        ("s.jsonl", jsonl(&[&before, middle, &after].concat()))
    };
    let inline = work.clone().map(|row| with(row, "isSidechain", true));
    let copies = work.clone().map(|row| {
        json!({"type": "progress", "data": {"type": "agent_progress", "agentId": "a1", "message": row}})
    });
    let filed = ("s/subagents/agent-a1.jsonl", jsonl(&work));
    let stranger =
        ("agent-a2.jsonl", jsonl(&work).replace("\"s\"", "\"t\"").replace("\"w\"", "\"x\""));
    for files in [
        vec![main(&inline)],
        vec![main(&[]), ("agent-a1.jsonl", jsonl(&work)), stranger],
        vec![main(&[]), filed.clone()],
        vec![main(&copies)],
        vec![main(&copies), filed],
    ] {
        let ends = read_files(&files).0.into_iter().filter_map(|entry| match entry.event.kind {
            EventKind::CallEnd { call, .. } => Some((call.id, entry.event.agent.is_some())),
            _ => None,
        });
        assert_eq!(
            ends.collect::<Vec<_>>(),
            [("w".into(), true), ("t".into(), false)],
            "{files:?}"
        );
    }
}

#[test]
fn a_late_subagent_stays_with_its_turn_and_comes_after_the_answer() {
    let launched = with(result("t", "launched", false), "toolUseResult", json!({"agentId": "a1"}));
    let main = [user("go"), call("t", "Agent"), launched, say("Begun."), user("other"), say("Ok.")];
    let main: Vec<_> =
        [1, 2, 3, 4, 8, 12].into_iter().zip(main).map(|(s, row)| at(s, row)).collect();
    let work = [at(5, call("w", "Write")), at(9, result("w", "ok", false))];
    let (entries, _) =
        read_files(&[("s.jsonl", jsonl(&main)), ("s/subagents/agent-a1.jsonl", jsonl(&work))]);
    insta::assert_snapshot!(outline(&entries), @r#"
    #1 L1 Prompt { text: "go", author: Person }
    #1 L2 start t
    #1 L3 end t Succeeded
    #1 L4 Answer { text: "Begun.", was_sent_back: false }
    #1 L1 [a1] AgentStart { in_workflow: false }
    #1 L1 [a1] start w
    #2 L5 Prompt { text: "other", author: Person }
    #1 L2 [a1] end w Succeeded
    #2 L6 Answer { text: "Ok.", was_sent_back: false }
    "#);
}

#[test]
fn damage_costs_only_its_own_line_and_is_counted() {
    let repeated = with(user("once"), "uuid", "u1");
    let text = format!(
        "\u{feff}{}\r\n\n{{\"type\":\"novelty\"}}\n{repeated}{}\n{repeated}\n{}\n{}\n{{\"type\":\"us",
        user("a\u{2028}b"),
        user("raced"),
        "x".repeat(MAX_LINE_BYTES + 1),
        r#"{"type":"user","message":{"content":"half \ud83d"}}"#,
    );
    let (entries, facts) = read(text);
    let lines: Vec<_> = entries.iter().map(|entry| entry.line).collect();
    assert_eq!(lines, [1, 4, 4, 7]);
    assert_eq!(
        entries[0].event.kind,
        EventKind::Prompt { text: "a\u{2028}b".into(), author: crate::event::Author::Person }
    );
    let skipped =
        Skipped { damaged_lines: 1, long_lines: 1, unknown_records: 1, unreadable_files: 0 };
    assert_eq!(facts.skipped, skipped);
}

#[test]
fn a_message_counts_once_and_the_clients_cost_covers_what_came_before_it() {
    let row = |id: &str, output: u64| {
        let usage = json!({"input_tokens": 7, "output_tokens": output});
        json!({"type": "assistant", "message": {"id": id, "usage": usage}})
    };
    let cost = json!({"type": "cost-state", "totalCostUSD": 0.5});
    let rows =
        [at(1, row("m", 4)), at(1, row("m", 4)), at(2, row("m", 120)), cost, at(3, row("n", 1))];
    let usage = read(jsonl(&rows)).1.usage;
    let counts: Vec<_> =
        usage.messages().iter().map(|m| (m.tokens.input, m.tokens.output)).collect();
    assert_eq!(counts, [(7, 120), (7, 1)]);
    assert_eq!(usage.client_cost(), Some(0.5));
    assert_eq!(usage.uncosted().map(|m| m.tokens.output).collect::<Vec<_>>(), [1]);
}

#[test]
fn approvals_are_read_on_from_an_offset() {
    let decided = |id, decision| with(result(id, "ok", false), "permissionDecision", decision);
    let first = jsonl(&[decided("a", json!({"source": "user_temporary"}))]);
    let second = jsonl(&[decided("b", json!({"source": "user_permanent", "reasonType": "rule"}))]);
    let folder = folder(&[("s.jsonl", first.clone() + &second[..20])]);
    let path = folder.path().join("s.jsonl");
    let (approvals, offset) = approvals_since(&path, 0).unwrap();
    assert_eq!(approvals, [("a".into(), Approval::Person)]);
    fs_err::write(&path, first + &second).unwrap();
    assert_eq!(approvals_since(&path, offset).unwrap().0, [("b".into(), Approval::Automatic)]);
}

#[test]
fn a_project_is_found_whatever_its_path_holds() {
    let began = |folder: &str| jsonl(&[with(user("hi"), "cwd", folder)]);
    let long = format!("/{}", "d".repeat(220));
    let cut = format!("projects/-{}-1x2y3z/long.jsonl", "d".repeat(199));
    let config = folder(&[
        ("projects/-my-app-v1-2/dots.jsonl", began("/my app/v1.2")),
        ("projects/-my-app-v1-2-web/below.jsonl", began("/my app/v1.2/web")),
        ("projects/-my-app-v1-2-web/sibling.jsonl", began("/my app/v1.2-web")),
        ("projects/-w-----/japan.jsonl", began("/w/日本😀")),
        ("projects/-w-----/china.jsonl", began("/w/中国😀")),
        ("projects/-w-----/china/subagents/agent-1.jsonl", began("/w/中国😀")),
        (&cut, began(&long)),
    ]);
    let names = |found: io::Result<Vec<Transcript>>| {
        let mut names: Vec<_> = found.unwrap().iter().map(|it| it.session().to_string()).collect();
        names.sort();
        names.join(" ")
    };
    for (project, expected) in [("/my app/v1.2", "dots"), ("/w/日本😀", "japan"), (&long, "long")]
    {
        assert_eq!(names(Transcript::begun_in(config.path(), Path::new(project))), expected);
    }
    let within = Transcript::begun_within(config.path(), Path::new("/my app/v1.2"));
    assert_eq!(names(within), "below dots");
    assert_eq!(names(Transcript::of_user(config.path())), "below china dots japan long sibling");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: prop::test_runner::RngSeed::Fixed(6),
        ..ProptestConfig::default()
    })]

    #[test]
    fn junk_in_one_line_never_hides_the_next(cut in 0..60usize, junk in "[^\n]{0,20}") {
        let damaged = format!("{}{junk}\n", &call("c", "Bash").to_string()[..cut]);
        let (entries, _) = read(damaged + &jsonl(&[user("still here")]));
        prop_assert_eq!(outline(&entries), "#1 L2 Prompt { text: \"still here\", author: Person }\n");
    }
}
