//! Transcripts as they really come: old, foreign, damaged and hostile to a terminal.

use notary_tests::faults::capped;
use notary_tests::{Mod, Output, Sandbox};
use serde_json::json;

use super::sample::{Sample, changes, export, undone};

fn sample() -> Sample {
    Sample::new("s", "/home/user/app")
}

#[test]
fn the_class_follows_the_mode_unless_an_approval_is_recorded() {
    let mut talk = sample();
    for mode in [None, Some("default"), Some("acceptEdits"), None, Some("auto"), Some("novel")] {
        talk.prompt("go", mode);
        talk.write("a", "");
    }
    talk.prompt("go", Some("default"));
    talk.write("a", "")["permissionDecision"] =
        json!({"source": "user_permanent", "reasonType": "rule"});
    talk.prompt("go", Some("plan"));
    talk.call("ExitPlanMode", &json!({}));
    talk.write("a", "");
    let expected = [
        "a Write 1 unknown inferred",
        "a Write 2 decided inferred",
        "a Write 3 auto-applied inferred",
        "a Write 4 auto-applied inferred",
        "a Write 5 auto-applied inferred",
        "a Write 6 unknown inferred",
        "a Write 7 auto-applied recorded",
        "a Write 8 unknown inferred",
    ];
    assert_eq!(changes(&export(talk.text())), expected);
}

#[test]
fn every_edit_tool_counts_and_no_edit_that_did_not_land() {
    let mut talk = sample();
    talk.prompt("go", None);
    for text in
        ["The user doesn't want to proceed.", "<tool_use_error>No match</tool_use_error>", "EACCES"]
    {
        let result = &mut talk.edit("failed", "a", "b")["message"]["content"][0];
        (result["content"], result["is_error"]) = (json!(text), json!(true));
    }
    talk.write("unanswered", "");
    talk.rows.pop();
    let edits =
        json!([{"old_string": "a", "new_string": "b"}, {"old_string": "c", "new_string": "d"}]);
    talk.call("MultiEdit", &json!({"file_path": "/home/user/app/m.py", "edits": edits}));
    talk.call("NotebookEdit", &json!({"notebook_path": "/home/user/n.ipynb", "new_source": "x"}));
    let expected =
        ["m.py MultiEdit 1 unknown inferred", "/home/user/n.ipynb NotebookEdit 1 unknown inferred"];
    assert_eq!(changes(&export(talk.text())), expected);
}

#[test]
fn a_windows_transcript_has_the_same_paths() {
    let mut talk = Sample::new("s", r"c:\Users\user\app");
    talk.call("Write", &json!({"file_path": r"C:\Users\user\app\src\a.cs", "content": "one"}));
    talk.call("Write", &json!({"file_path": "C:/Users/user/app/src/a.cs", "content": "two"}));
    assert_eq!(undone(&export(talk.text())), ["src/a.cs discarded null null"]);

    let sandbox = Sandbox::without_git();
    sandbox.write("t.jsonl", talk.text());
    let history = sandbox.run(Mod::Changes, &["file", "src/a.cs", "--transcript", "t.jsonl"]).ok();
    assert!(history.contains("discarded (1 line) at 09:03, (unattributed)"), "{history}");
}

#[test]
fn a_file_made_anew_is_not_blamed_for_what_was_deleted_unseen() {
    let mut talk = sample();
    talk.write("a", "first");
    talk.write("a", "second")["message"]["content"][0]["content"] =
        json!("File created successfully");
    assert_eq!(undone(&export(talk.text())), [""; 0]);
}

#[test]
fn the_rest_of_a_damaged_transcript_is_read_and_the_damage_counted() {
    let mut talk = sample();
    talk.prompt("one\u{2028}two", None);
    talk.write("a", "");
    talk.write("b", "");
    let rows: Vec<_> = talk.rows.iter().map(ToString::to_string).collect();
    let [prompt, call_a, result_a, call_b, result_b] = &rows[..] else { unreachable!() };
    let text = format!(
        "\u{feff}{prompt}\r\n{{\"type\":\"novelty\"}}\n\n{call_a}{result_a}\n{call_b}\n{result_b}\n{}",
        &prompt[..40]
    );
    let ledger = export(text);
    assert_eq!(changes(&ledger), ["a Write 1 unknown inferred", "b Write 1 unknown inferred"]);
    assert_eq!(
        (&ledger["skipped"]["damaged_lines"], &ledger["skipped"]["unknown_records"]),
        (&json!(1), &json!(1))
    );
    assert_eq!(
        ledger["unseen"][1],
        "Skipped in the transcript: 1 damaged line, 1 record of an unknown type."
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_huge_line_and_deep_nesting_are_passed_over_in_bounded_memory() {
    let sandbox = Sandbox::without_git();
    let mut talk = sample();
    talk.write("a", "");
    let nested = format!("{{\"type\":\"user\",\"message\":{}}}", "[".repeat(1_000_000));
    sandbox.write("rest", format!("\n{nested}\n{}", talk.text()));
    sandbox.sh("truncate -s 400M t.jsonl && cat rest >> t.jsonl");
    let mut export = sandbox.command(Mod::Changes.binary());
    export.args(["export", "--transcript", "t.jsonl"]);
    let ledger = Output::of(&mut capped(&export, 200, 60)).json();
    assert_eq!(changes(&ledger).len(), 1);
    assert_eq!(
        ledger["unseen"][1],
        "Skipped in the transcript: 1 damaged line, 1 line over 32 MiB."
    );
}

#[test]
fn a_file_too_large_to_follow_is_named() {
    let mut talk = sample();
    talk.write("data.csv", &"1,2\n".repeat(300_000));
    talk.write("data.csv", "3,4\n");
    let ledger = export(talk.text());
    assert_eq!((changes(&ledger).len(), undone(&ledger).len()), (2, 0));
    assert_eq!(ledger["unseen"][1], "Losses are not looked for in files over 1 MiB: data.csv.");
}

#[test]
fn a_message_is_counted_once_and_an_unknown_model_has_no_price() {
    let mut talk = sample();
    for output in [4, 4, 120] {
        talk.answer(
            "m1",
            "claude-opus-4-6",
            json!({"input_tokens": 1000, "output_tokens": output}),
        );
    }
    let usage = |talk: &Sample| {
        let usage = &export(talk.text())["usage"];
        json!([usage["input"], usage["output"], usage["cost_usd"], usage["cost_basis"]])
    };
    assert_eq!(usage(&talk), json!([1000, 120, 0.008, "estimated"]));
    talk.answer("m2", "claude-opus-4-61", json!({"input_tokens": 1, "output_tokens": 1}));
    assert_eq!(usage(&talk), json!([1001, 121, null, null]));
    talk.rows.push(json!({"type": "cost-state", "totalCostUSD": 0.25}));
    assert_eq!(usage(&talk), json!([1001, 121, 0.25, "recorded"]));
    talk.answer("m3", "claude-haiku-4-5", json!({"input_tokens": 1000, "output_tokens": 0}));
    assert_eq!(usage(&talk), json!([2001, 121, 0.251, "estimated"]));
}

#[test]
fn fast_mode_the_us_and_web_searches_cost_more() {
    for (model, extra, dollars) in [
        ("claude-fable-5-2", json!({}), 8.0),
        ("claude-fable-5-2", json!({"speed": "fast"}), 16.0),
        ("claude-sonnet-5-6", json!({"inference_geo": "us"}), 2.2),
        ("claude-sonnet-5-6", json!({"inference_geo": {"new": "shape"}}), 2.0),
        ("claude-sonnet-5-6", json!({"server_tool_use": {"web_search_requests": 30}}), 2.3),
    ] {
        let (mut talk, mut usage) = (sample(), extra.clone());
        usage["input_tokens"] = json!(1_000_000);
        talk.prompt("go", None);
        talk.answer("m1", model, usage);
        assert_eq!(export(talk.text())["usage"]["cost_usd"], dollars, "{model} {extra}");
    }
}

#[test]
fn no_escape_sequence_reaches_the_terminal() {
    const TRAP: &str = "x\u{1b}]0;title\u{7}\u{9b}2J";
    let sandbox = Sandbox::new();
    let mut talk = Sample::new(TRAP, sandbox.project());
    for content in [TRAP, "other"] {
        talk.prompt(TRAP, Some("default"));
        talk.write(TRAP, content);
    }
    talk.answer("m", TRAP, json!({"input_tokens": 1}));
    talk.save(&sandbox);
    let settings = json!({"permissions": {"allow": [format!("Edit({TRAP})")]}});
    sandbox.write(".claude/settings.json", settings.to_string());
    // Without this, the colour filter would strip what should never have got that far.
    sandbox.set_env("CLICOLOR_FORCE", "1");
    for arguments in [&["report"][..], &["undone"], &["file", TRAP], &["sessions"], &["export"]] {
        let output = sandbox.run(Mod::Changes, arguments).ok();
        assert!(output.contains("title"), "{output:?}");
        assert!(!output.contains("\u{1b}]") && !output.contains(['\u{7}', '\u{9b}']), "{output:?}");
    }
}
