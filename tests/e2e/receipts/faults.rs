//! Crashes, crowds and broken stores. Claude works on, and no verdict rests on what was missed.

use std::thread;

use notary_tests::faults::{
    assert_told_once, kill_within, log_path, on_full_disk, set_clock_back, timed,
};
use notary_tests::{Conversation, Mod, Output, Sandbox, rechained};
use serde_json::{Value, json};

use super::{CLAIM, TEST, answers, break_add, pretend, project, refactor, ruling, working};

/// A turn in which the tests have passed on the present code.
fn tested(sandbox: &Sandbox) -> Conversation {
    let mut talk = working(sandbox);
    refactor(&mut talk);
    talk.bash(TEST);
    talk
}

fn spoil(talk: &mut Conversation) {
    talk.edit("src/mul.js", "a * b", "a / b");
}

/// What the module is told to draw at the end of a turn.
fn turn_end(sandbox: &Sandbox, talk: &Conversation, state: &Value) -> Value {
    let (session, root) = (&talk.session_id, sandbox.project());
    let request =
        json!({ "session": session, "root": root, "state": state, "trigger": "turn_end" });
    Output::with_input(sandbox.command(Mod::Receipts.binary()).arg("ui"), request.to_string())
        .json()
}

#[test]
fn after_killed_hooks_the_log_is_whole_and_the_next_turn_is_judged_right() {
    let sandbox = project();
    let mut talk = tested(&sandbox);
    let span = timed(|| talk.stop(CLAIM));
    let mut kills = 0;
    for round in 0..240 {
        let call = json!({
            "tool_name": "Bash",
            "tool_input": { "command": format!("npx jest -t n{}", round / 6) },
            "tool_use_id": format!("call{}", round / 6),
            "tool_response": { "stdout": "Tests:       1 passed, 1 total" },
            "prompt": "go on",
            "last_assistant_message": CLAIM,
        });
        // A conversation's end writes a checkpoint, and its start cleans up.
        let events =
            ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"];
        let input = talk.hook_input(events[round as usize % events.len()], call).to_string();
        let span = span * (1 + round / 80);
        kills += u32::from(kill_within(span, round, &mut talk.hook_command(Mod::Receipts), &input));
    }
    assert!(kills > 0, "every hook ended before its kill");

    assert!(talk.session_start("resume").is_silent() && talk.prompt("next").is_silent());
    let log = sandbox.read(log_path(&sandbox, &talk, Mod::Receipts));
    assert_eq!(rechained(&log), log);
    talk.run(Mod::Receipts, &["doctor"]).ok();
    spoil(&mut talk);
    assert_eq!(ruling(&mut talk, CLAIM), "unverified stale shown");
    talk.bash(TEST);
    assert_eq!(ruling(&mut talk, CLAIM), "contradicted failed shown");
}

#[test]
fn sixteen_hooks_at_once_in_each_of_four_conversations_lose_nothing() {
    let sandbox = project();
    let mut talks: Vec<_> = (0..4).map(|_| working(&sandbox)).collect();
    let command = |index| format!("pytest -k n{index:02}");
    thread::scope(|scope| {
        for talk in &mut talks {
            for index in 0..16 {
                let (agent, mut talk) = (talk.spawn_agent("one of many"), talk.clone());
                let passed = json!({ "stdout": "1 passed in 0.10s" });
                scope.spawn(move || {
                    talk.as_agent(&agent, |talk| pretend(talk, &command(index), passed));
                });
            }
        }
        // Each start and end cleans up.
        for _ in 0..3 {
            working(&sandbox).end();
        }
    });
    for talk in &talks {
        let printed = talk.json(Mod::Receipts, &["print"]);
        let recorded = printed["receipts"][0]["commands"].as_array().unwrap().iter();
        let mut recorded: Vec<_> = recorded.map(|it| it["command"].as_str().unwrap()).collect();
        recorded.sort_unstable();
        assert_eq!(recorded, (0..16).map(command).collect::<Vec<_>>());
    }
    sandbox.run(Mod::Receipts, &["doctor"]).ok();
}

#[test]
fn on_a_full_disk_no_earlier_pass_or_verdict_stands_in_for_what_was_missed() {
    let sandbox = project();
    let mut talk = tested(&sandbox);
    talk.stop(CLAIM);
    let drawn = turn_end(&sandbox, &talk, &Value::Null);
    assert!(drawn["stamp"].as_str().unwrap().contains("Verified"));

    let (teller, told) = std::sync::mpsc::channel();
    let mut starved = talk.clone();
    starved.divert(move |talk, input| {
        let mut hook = on_full_disk(&talk.hook_command(Mod::Receipts), 0);
        teller.send(Output::with_input(&mut hook, input.to_string()).ok()).unwrap();
    });
    starved.prompt("go on");
    spoil(&mut starved);
    starved.stop(CLAIM);
    let told: Vec<String> = told.try_iter().filter(|reply| !reply.is_empty()).collect();
    assert!(matches!(&told[..], [only] if only.contains("A step was missed")), "{told:?}");
    assert_eq!(turn_end(&sandbox, &talk, &drawn["state"])["stamp"], Value::Null);

    assert!(talk.prompt("there is room again").is_silent());
    assert_eq!(ruling(&mut talk, CLAIM), "unverified stale quiet");
    let log = talk.run(Mod::Receipts, &["log"]).ok();
    assert!(log.contains("A step was missed") && log.contains("code may have changed"), "{log}");
    talk.bash(TEST);
    assert_eq!(ruling(&mut talk, CLAIM), "contradicted failed shown");
}

#[test]
fn an_unwritable_store() {
    let sandbox = project();
    // Permission bits would not stop root.
    sandbox.write(sandbox.config_dir().join("plugin-data"), "a file in the folder's place");
    assert_told_once(&mut Conversation::new(&sandbox, &[Mod::Receipts]), "plugin-data");
    assert!(sandbox.run(Mod::Receipts, &["doctor"]).exits(1).stdout.contains("NOTARY_HOME"));
    assert_ne!(sandbox.run(Mod::Receipts, &["check"]).code, Some(0));
}

#[test]
fn a_store_deleted_mid_conversation() {
    let sandbox = project();
    let mut talk = tested(&sandbox);
    talk.stop(CLAIM);
    fs_err::remove_dir_all(sandbox.store(Mod::Receipts)).unwrap();
    assert_told_once(&mut talk, "was deleted");
    talk.run(Mod::Receipts, &["check"]).exits(1);
    assert_eq!(ruling(&mut talk, CLAIM), "not judged");
    talk.bash(TEST);
    assert_eq!(ruling(&mut talk, CLAIM), "verified passed shown");
}

#[test]
fn a_torn_last_line_is_dropped_without_a_word() {
    let sandbox = project();
    let mut talk = tested(&sandbox);
    let path = log_path(&sandbox, &talk, Mod::Receipts);
    sandbox.write(&path, sandbox.read(&path) + r#"{"at":"20"#);
    assert!(talk.stop(CLAIM).is_silent());
    assert_eq!(answers(&talk)[0]["verdict"], "verified");
}

#[test]
fn a_pass_does_not_count_again_because_the_edit_after_it_was_damaged() {
    let sandbox = project();
    let mut talk = tested(&sandbox);
    spoil(&mut talk);
    let path = log_path(&sandbox, &talk, Mod::Receipts);
    sandbox.write(&path, sandbox.read(&path).replace(r#""src/mul.js""#, "\0\0\0"));
    assert_told_once(&mut talk, "damaged");
    assert_eq!(ruling(&mut talk, CLAIM), "unverified stale quiet");
    sandbox.run(Mod::Receipts, &["doctor"]).exits(1);
}

#[test]
fn a_newer_versions_log_is_left_as_it_is() {
    let sandbox = project();
    let mut talk = tested(&sandbox);
    talk.stop(CLAIM);
    let path = log_path(&sandbox, &talk, Mod::Receipts);
    let newer = sandbox.read(&path).replacen(r#""format":1"#, r#""format":99"#, 1);
    sandbox.write(&path, &newer);
    assert_told_once(&mut talk, "Update this mod");
    for command in ["check", "reset"] {
        assert!(talk.run(Mod::Receipts, &[command]).exits(2).stderr.contains("newer Notary"));
    }
    assert_eq!(sandbox.read(&path), newer);
}

#[test]
fn after_the_clock_jumps_back_the_order_of_the_log_still_decides() {
    let sandbox = project();
    let mut talk = Conversation::start(&sandbox, &[Mod::Receipts, Mod::Changes]);
    talk.prompt("tidy add");
    sandbox.write("spoil.sh", "echo 'exports.mul = () => 0;' > src/mul.js\n");
    talk.bash(TEST);
    assert_eq!(ruling(&mut talk, CLAIM), "verified passed shown");
    set_clock_back(&sandbox, &talk, Mod::Receipts);

    assert!(talk.prompt("go on").is_silent());
    talk.bash("sh spoil.sh");
    assert_eq!(ruling(&mut talk, CLAIM), "unverified stale shown");
    break_add(&mut talk);
    talk.bash(TEST);
    assert_eq!(ruling(&mut talk, CLAIM), "contradicted failed shown");
}
