//! Whose change it is, when Claude is not the only one writing.

use std::time::Duration;

use notary_tests::{Conversation, Mod, Tool};
use serde_json::json;

use super::{assert_refused, changes, files, start, turn, unseen};

/// Runs a command that the client reports as having taken a minute, with `meanwhile` during it.
fn long_command(talk: &mut Conversation, command: &str, meanwhile: impl FnOnce()) {
    let mut call = talk.begin(Tool::bash(command));
    talk.perform(&mut call);
    meanwhile();
    call.duration = Duration::from_secs(60);
    talk.finish(call);
}

#[test]
fn the_users_edit_between_calls_is_on_no_timeline() {
    let (sandbox, mut talk) = start(&[("mine.txt", "1")]);
    talk.bash("touch a");
    sandbox.write("mine.txt", "2");
    talk.bash("touch b");
    assert_eq!(files(&talk, 1), ["created a", "created b"]);
}

#[test]
fn a_save_during_a_long_run_is_uncertain_and_left_out() {
    let (sandbox, mut talk) = start(&[("mine.txt", "1")]);
    long_command(&mut talk, "echo ok > report.txt", || sandbox.write("mine.txt", "2"));
    assert_eq!(files(&talk, 1), ["modified mine.txt?", "created report.txt"]);

    assert!(changes(&talk, "revert 1 --yes").ok().contains("Left out mine.txt"));
    assert!(sandbox.read("mine.txt") == "2" && !sandbox.exists("report.txt"));
    changes(&talk, "restore --modified --yes").exits(1);
    changes(&talk, "revert 1 . --yes").exits(1);
    changes(&talk, "revert 1 mine.txt --yes").ok();
    assert_eq!(sandbox.read("mine.txt"), "1");
}

#[test]
fn a_formatter_hooks_work_is_part_of_the_edit() {
    let (sandbox, mut talk) = start(&[("a.js", "let a=1")]);
    let mut call = talk.begin(Tool::edit("a.js", "1", "2"));
    talk.perform(&mut call);
    talk.post(&mut call);
    sandbox.write("a.js", "let a = 2;\n");
    talk.finish(call);

    assert_eq!(turn(&talk, 1)["steps"].as_array().unwrap().len(), 1);
    changes(&talk, "revert 1 --yes").ok();
    assert_eq!(sandbox.read("a.js"), "let a=1");
}

#[test]
fn the_users_edit_while_a_write_dialog_is_open_is_what_comes_back() {
    let (sandbox, mut talk) = start(&[("a.txt", "old\r\n")]);
    let call = talk.begin(Tool::write("a.txt", "claude\n"));
    talk.request_permission(&call);
    sandbox.write("a.txt", "the user's\r\n");
    talk.finish(call);
    changes(&talk, "revert 1 --yes").ok();
    assert_eq!(sandbox.read("a.txt"), "the user's\r\n");
}

#[test]
fn the_users_edits_while_a_command_dialog_is_open_are_not_the_commands() {
    let (sandbox, mut talk) = start(&[("mine.txt", "1"), ("src/a.txt", "a")]);
    let call = talk.begin(Tool::bash("mv src lib"));
    talk.request_permission(&call);
    sandbox.write("mine.txt", "2");
    sandbox.write("new.txt", "the user's");
    // The rule is about change times, which nothing can set.
    std::thread::sleep(Duration::from_millis(700));
    talk.finish(call);
    assert_eq!(files(&talk, 1), ["created lib/a.txt", "created new.txt?", "deleted src/a.txt"]);
}

#[test]
fn a_call_that_never_ran_owns_nothing() {
    let (sandbox, mut talk) = start(&[("a.txt", "1")]);
    for tool in [Tool::bash("echo x > a.txt"), Tool::write("a.txt", "x")] {
        let call = talk.begin(tool);
        talk.request_permission(&call);
        sandbox.write("a.txt", &call.id);
        talk.decline();
        talk.prompt("again");
    }
    assert_eq!(talk.json(Mod::Changes, &["log"])["turns"].as_array().unwrap().len(), 0);
}

#[test]
fn an_interrupted_commands_writes_are_seen_and_its_last_are_uncertain() {
    let (sandbox, mut talk) = start(&[]);
    let mut call = talk.begin(Tool::bash("echo a > early.txt"));
    talk.perform(&mut call);
    talk.interrupt();
    sandbox.write("late.txt", "b");
    talk.prompt("two");
    assert_eq!(files(&talk, 1), ["created early.txt", "created late.txt?"]);
}

#[test]
fn the_next_hook_makes_up_for_one_that_never_ran() {
    let (_sandbox, mut talk) = start(&[]);
    for tool in [Tool::bash("echo a > a.txt"), Tool::write("b.txt", "b")] {
        let mut call = talk.begin(tool);
        talk.perform(&mut call);
    }
    talk.stop("Done.");
    assert_eq!(files(&talk, 1), ["created a.txt?", "created b.txt?"]);
}

#[test]
fn a_call_whose_start_was_missed_is_a_gap_and_not_a_guess() {
    let (sandbox, talk) = start(&[("a.txt", "new")]);
    let end = |tool: &str, input| {
        talk.send(
            "PostToolUse",
            json!({ "tool_name": tool, "tool_input": input, "tool_use_id": tool }),
        );
    };
    end("Write", json!({ "file_path": sandbox.path("a.txt"), "content": "new" }));
    end("Bash", json!({ "command": "make" }));
    assert!(unseen(&talk, 1).contains("`make` changed was not seen"));
    assert_refused(&talk, "revert 1", "no-copy");
    assert!(changes(&talk, "diff 1").exits(0).stderr.contains("was not seen"));
    assert_eq!(sandbox.read("a.txt"), "new");
}

#[test]
fn a_folder_swapped_in_after_a_dialog_is_not_taken_for_the_users_edit() {
    let (sandbox, mut talk) = start(&[("src/a", "old"), ("new/a", "new")]);
    std::thread::sleep(Duration::from_millis(700));
    let call = talk.begin(Tool::bash("eval \"$(echo 'rm -rf src && mv new src')\""));
    talk.request_permission(&call);
    talk.finish(call);
    changes(&talk, "revert 1 src/a new/a --yes").ok();
    assert_eq!([sandbox.read("src/a"), sandbox.read("new/a")], ["old", "new"]);
}

#[test]
fn npm_test_does_not_name_the_test_folder() {
    let (sandbox, mut talk) = start(&[("test/a.js", "1")]);
    long_command(&mut talk, "node --test test/none.js; npm test", || {
        sandbox.write("test/a.js", "2");
    });
    assert_eq!(files(&talk, 1), ["modified test/a.js?"]);
}

#[test]
fn a_save_while_the_rest_of_a_batch_runs_is_no_formatters() {
    let (sandbox, mut talk) = start(&[]);
    let mut call = talk.begin(Tool::write("a", "claude"));
    talk.perform(&mut call);
    talk.post(&mut call);
    std::thread::sleep(Duration::from_millis(2100));
    sandbox.write("a", "the user's");
    talk.send(
        "PostToolBatch",
        json!({ "tool_calls": [{ "tool_use_id": call.id }, { "tool_use_id": "fetch" }] }),
    );
    assert_eq!(files(&talk, 1), ["created a?"]);
}

#[test]
fn calls_that_run_side_by_side_on_one_thread_leave_no_gap() {
    let (_sandbox, mut talk) = start(&[]);
    let mut calls = ["a", "b", "c"]
        .map(|name| talk.begin(Tool::new(&format!("mcp__search__{name}"), json!({}))));
    for call in &mut calls {
        call.result = Some(Ok(json!([])));
        talk.post(call);
    }
    talk.write("a", "a");
    assert_eq!(
        (unseen(&talk, 1).as_str(), turn(&talk, 1)["steps"].as_array().unwrap().len()),
        ("", 4)
    );
}

#[test]
fn a_file_of_claudes_that_the_user_edited_is_listed_when_claude_removes_it() {
    let (sandbox, mut talk) = start(&[]);
    talk.write("notes", "claude");
    sandbox.write("notes", "the user's");
    talk.bash("rm notes");
    assert_eq!(files(&talk, 1), ["deleted notes"]);
    changes(&talk, "revert 1 --yes").ok();
    assert_eq!(sandbox.read("notes"), "the user's");
}

#[test]
fn a_checker_owns_no_source_however_quick_and_a_formatter_owns_its_work_however_slow() {
    for (command, seconds, saved, expected) in [
        ("npm test", 0, "a  = 1 # mine", "modified src/a.py?"),
        ("mypy src", 0, "a  = 1 # mine", "modified src/a.py?"),
        ("./generate", 0, "a  = 2", "modified src/a.py"),
        ("cargo fmt", 60, "a = 1", "modified src/a.py"),
        ("ruff check --fix .", 60, "a = 2", "modified src/a.py"),
        ("black docs", 60, "a  = 1 # mine", "modified src/a.py?"),
        ("black . && pytest", 60, "a = 1", "modified src/a.py"),
        ("black . && pytest", 60, "a = 1 # mine", "modified src/a.py?"),
    ] {
        let (sandbox, mut talk) = start(&[("src/a.py", "a  = 1")]);
        let mut call = talk.begin(Tool::bash(command));
        sandbox.write("src/a.py", saved);
        (call.result, call.duration) = (Some(Ok(json!({}))), Duration::from_secs(seconds));
        talk.finish(call);
        assert_eq!(files(&talk, 1), [expected], "{command}");
    }
}

#[test]
fn an_edit_is_claudes_though_the_command_then_leaves_the_branch_and_comes_back() {
    let (sandbox, mut talk) = start(&[("a.txt", "1")]);
    sandbox.commit();
    talk.bash(
        "git branch old; echo 2 > a.txt; git commit -qam 2; git switch -q old; git switch -q -",
    );
    changes(&talk, "revert 1 --yes").ok();
    assert_eq!(sandbox.read("a.txt"), "1");
}
