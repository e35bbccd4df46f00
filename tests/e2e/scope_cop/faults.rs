//! Crashes, crowds and broken stores. Claude works on, and no scope is lost in silence.

use std::thread;

use notary_tests::Mod::{Changes, ScopeCop};
use notary_tests::faults::{
    assert_told_once, kill_within, log_path, on_full_disk, set_clock_back, timed,
};
use notary_tests::{Conversation, Output, Sandbox, Tool};
use serde_json::json;

use super::{ALONE, WITH_CHANGES, band, is_denied, outside, project, scoped, scripted, status};

const NO_SCOPE_LEFT: &str = "may have been lost with the log. No scope is set now.";

/// The hook input for a `Write` of this path.
fn write_input(talk: &Conversation, event: &str, path: &str) -> String {
    let input = json!({ "file_path": talk.cwd.join(path), "content": "" });
    let call = json!({ "tool_name": "Write", "tool_input": input, "tool_use_id": path });
    talk.hook_input(event, call).to_string()
}

fn delete_store(sandbox: &Sandbox) {
    fs_err::remove_dir_all(sandbox.store(ScopeCop)).unwrap();
}

#[test]
fn after_killed_hooks_and_commands_the_scope_is_the_old_or_the_new() {
    let sandbox = project();
    sandbox.write(".claude/scope", "src\n");
    let talk = scoped(&sandbox, ALONE, "block");
    let span = timed(|| talk.run(ScopeCop, &["set", "src/auth", "0"]).ok());
    let (mut scope, mut kills) = (status(&talk)["scope"].clone(), 0);
    for round in 1..=100 {
        let (name, mut set) = (round.to_string(), sandbox.command(ScopeCop.binary()));
        kills += u32::from(kill_within(span, round, set.args(["set", "src/auth", &name]), ""));
        let input = match round % 4 {
            0 => talk.hook_input("SessionEnd", json!({})).to_string(),
            1 => talk.hook_input("UserPromptSubmit", json!({ "prompt": "edit a.js" })).to_string(),
            2 => write_input(&talk, "PreToolUse", &format!("lib/{round}")),
            _ => write_input(&talk, "PostToolUse", &format!("lib/{round}")),
        };
        kills += u32::from(kill_within(span, !round, &mut talk.hook_command(ScopeCop), &input));

        let old = std::mem::replace(&mut scope, status(&talk)["scope"].clone());
        assert!([old, json!(["src/auth/**", name])].contains(&scope), "round {round}: {scope}");
    }
    assert!(kills > 0, "every process ended before its kill");
    assert!(talk.run(ScopeCop, &["doctor"]).ok().contains("logs: 1 intact"));
    assert!(is_denied(&talk, "config.ini"));
    assert_eq!(sandbox.sh("cat .claude/*"), "src\n");
}

#[test]
fn sixteen_hooks_at_once_in_each_of_four_conversations_lose_nothing() {
    let sandbox = project();
    let mut talks: Vec<_> = (0..4).map(|_| scoped(&sandbox, ALONE, "flag")).collect();
    let path = |which: usize, index: usize| format!("lib/{which}-{index:02}.txt");
    thread::scope(|threads| {
        for (which, talk) in talks.iter_mut().enumerate() {
            for index in 0..16 {
                let (agent, mut talk) = (talk.spawn_agent("one of many"), talk.clone());
                let path = path(which, index);
                let tools = [Tool::write(&path, "new"), Tool::bash(&format!("echo > {path}"))];
                threads
                    .spawn(move || talk.as_agent(&agent, |it| it.call(tools[index % 2].clone())));
            }
        }
        // Each start and end cleans up.
        for _ in 0..5 {
            assert!(Conversation::start(&sandbox, ALONE).end().is_silent());
        }
    });
    for (which, talk) in talks.iter().enumerate() {
        let entry =
            |index| format!("flagged {} #1 {}", path(which, index), ["Write", "Bash"][index % 2]);
        assert_eq!(outside(talk), (0..16).map(entry).collect::<Vec<_>>());
    }
    sandbox.run(ScopeCop, &["doctor"]).ok();
}

#[test]
fn a_full_disk() {
    let sandbox = project();
    let talk = scoped(&sandbox, ALONE, "block");
    let hook = || {
        let input = write_input(&talk, "PreToolUse", "config.ini");
        Output::with_input(&mut on_full_disk(&talk.hook_command(ScopeCop), 0), input)
            .exits(0)
            .json()
    };
    let [first, second] = [hook(), hook()];
    assert!(first["systemMessage"].as_str().unwrap().contains("may not be enforced"), "{first}");
    assert_eq!(second["systemMessage"], json!(null));
    assert_eq!(second["hookSpecificOutput"]["permissionDecision"], "deny");

    let mut set = sandbox.command(ScopeCop.binary());
    Output::of(&mut on_full_disk(set.args(["set", "lib"]), 0)).exits(2);
    assert_eq!(status(&talk)["scope"], json!(["src/auth/**"]));
    talk.run(ScopeCop, &["doctor"]).ok();
}

#[test]
fn an_unwritable_store() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "block");
    // Permission bits would not stop root.
    delete_store(&sandbox);
    sandbox.write(sandbox.store(ScopeCop), "a file in the folder's place");
    assert_told_once(&mut talk, "may not be enforced");
    sandbox.run(ScopeCop, &["set", "src"]).exits(2);
    assert!(sandbox.run(ScopeCop, &["doctor"]).exits(1).stdout.contains("NOTARY_HOME"));
}

#[test]
fn a_store_deleted_mid_conversation() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "block");
    delete_store(&sandbox);
    assert_told_once(&mut talk, NO_SCOPE_LEFT);

    sandbox.write(".claude/scope", "*.txt\n");
    delete_store(&sandbox);
    assert_told_once(&mut talk, "The scope is now *.txt.");
    assert!(is_denied(&talk, "config.ini"));
}

#[test]
fn a_deleted_store_is_told_of_whatever_comes_next() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "block");
    delete_store(&sandbox);
    band(&sandbox, &talk);
    assert_told_once(&mut talk, NO_SCOPE_LEFT);

    delete_store(&sandbox);
    assert!(talk.session_start("compact").system_message().unwrap().contains(NO_SCOPE_LEFT));

    // The user does not see what a subagent's hook says.
    let agent = talk.spawn_agent("help");
    delete_store(&sandbox);
    talk.as_agent(&agent, |talk| talk.bash("true"));
    assert_told_once(&mut talk, NO_SCOPE_LEFT);

    talk.end();
    talk.session_start("resume");
    delete_store(&sandbox);
    assert_told_once(&mut talk, NO_SCOPE_LEFT);
}

#[test]
fn a_torn_last_line_is_dropped_and_a_damaged_scope_is_told_of() {
    for is_status_first in [false, true] {
        let sandbox = project();
        let mut talk = scoped(&sandbox, ALONE, "block");
        let log = log_path(&sandbox, &talk, ScopeCop);
        sandbox.write(&log, sandbox.read(&log) + r#"{"at":"20"#);
        assert!(is_denied(&talk, "config.ini"));
        talk.run(ScopeCop, &["doctor"]).ok();

        sandbox.write(&log, sandbox.read(&log).replace(r#""set":"#, "\0\0\0"));
        if is_status_first {
            assert_eq!(status(&talk)["scope"], json!([]));
        }
        assert_told_once(&mut talk, NO_SCOPE_LEFT);
        talk.run(ScopeCop, &["set", "src"]).ok();
        assert!(is_denied(&talk, "config.ini"));
    }
}

#[test]
fn a_newer_versions_log_is_left_as_it_is() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "block");
    let log = log_path(&sandbox, &talk, ScopeCop);
    let newer = sandbox.read(&log).replacen(r#""format":1"#, r#""format":99"#, 1);
    sandbox.write(&log, &newer);
    assert_told_once(&mut talk, "may not be enforced. Update this mod.");
    for command in [&["set", "lib"][..], &["check"], &["status"]] {
        assert!(sandbox.run(ScopeCop, command).exits(2).stderr.contains("newer Notary"));
    }
    assert_eq!(sandbox.read(&log), newer);
}

#[test]
fn a_clock_that_jumps_back() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, WITH_CHANGES, "flag");
    talk.bash(&scripted("lib/a.js"));
    talk.stop("May I change config.ini?");
    set_clock_back(&sandbox, &talk, Changes);
    set_clock_back(&sandbox, &talk, ScopeCop);

    assert_eq!(talk.prompt("yes").system_message().unwrap(), "Scope Cop: approved: config.ini");
    talk.bash(&scripted("lib/b.js"));
    assert!(talk.end().is_silent());
    assert_eq!(outside(&talk), ["flagged lib/b.js #2 Bash", "flagged lib/a.js #1 Bash"]);
}
