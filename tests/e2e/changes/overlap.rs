//! Calls that run at the same time each get their own changes.

use notary_tests::{Mod, Tool};
use serde_json::json;

use super::{begin, changes, files, next_turn, start, turn};

#[test]
fn a_background_commands_writes_go_to_its_turn_without_the_edits_made_meanwhile() {
    let (sandbox, mut talk) = start(&[("a.txt", "1")]);
    let running = talk.background(
        "until [ -e ../go ]; do sleep 0.02; done; echo x > named.txt; echo y > $(echo other).txt",
    );
    next_turn(&mut talk);
    talk.edit("a.txt", "1", "2");
    sandbox.write("../go", "");
    talk.end_task(running);
    assert_eq!(files(&talk, 1), ["created named.txt", "created other.txt?"]);
    assert_eq!(files(&talk, 2), ["modified a.txt"]);
}

#[test]
fn parallel_subagents_each_get_their_own_files() {
    let (_sandbox, mut talk) = start(&[]);
    let agents = [talk.spawn_agent("a"), talk.spawn_agent("b")];
    let mut calls = Vec::new();
    for (agent, name) in agents.iter().zip(["a", "b"]) {
        calls.push(talk.as_agent(agent, |talk| {
            talk.begin(Tool::bash(&format!("echo 1 > {name}.txt; touch $(echo {name})x")))
        }));
    }
    for call in &mut calls {
        talk.perform(call);
    }
    for (agent, call) in agents.iter().zip(calls) {
        talk.as_agent(agent, |talk| talk.finish(call));
    }
    assert_eq!(files(&talk, 1), ["created a.txt", "created ax?", "created b.txt", "created bx?"]);
    assert_eq!(turn(&talk, 1)["steps"][1]["paths"], json!(["b.txt"]));
}

#[test]
fn neither_of_two_conversations_is_blamed_for_the_others_work() {
    let (sandbox, mut first) = start(&[("shared.txt", "1")]);
    let mut second = begin(&sandbox);
    let mut slow = first.begin(Tool::bash("echo a > a.txt"));
    first.perform(&mut slow);
    second.bash("echo b > b.txt");
    second.edit("shared.txt", "1", "2");
    let mut pending = second.begin(Tool::write("c.txt", "c"));
    second.perform(&mut pending);
    first.finish(slow);
    second.finish(pending);

    assert_eq!(files(&first, 1), ["created a.txt"]);
    assert_eq!(files(&second, 1), ["created b.txt", "created c.txt", "modified shared.txt"]);
    let refusal = sandbox.run(Mod::Changes, &["revert", "1", "--yes"]).exits(1).stderr;
    assert!(
        refusal.contains(&first.session_id) && refusal.contains(&second.session_id),
        "{refusal}"
    );
    sandbox.run(Mod::Changes, &["revert", "1", "--yes", "--session", &first.session_id[..8]]).ok();
    assert!(!sandbox.exists("a.txt") && sandbox.exists("b.txt"));
}

#[test]
fn a_server_in_the_background_takes_no_other_calls_changes() {
    let (sandbox, mut talk) =
        start(&[("src/a", "a"), ("server.js", "1"), ("fix.sh", "echo 2 > server.js; rm src/a")]);
    let running =
        talk.background("until [ -e ../go ]; do sleep 0.02; done; awk 'BEGIN {}' src server.js");
    next_turn(&mut talk);
    talk.bash("sh fix.sh");
    sandbox.write("../go", "");
    talk.end_task(running);
    assert_eq!(files(&talk, 2), ["modified server.js?", "deleted src/a?"]);
    assert!(turn(&talk, 1).is_null());
}

#[test]
fn an_edit_that_waits_in_its_dialog_takes_no_other_calls_change() {
    let (sandbox, mut talk) = start(&[("a", "original")]);
    let agent = talk.spawn_agent("write");
    let waiting = talk.as_agent(&agent, |talk| talk.begin(Tool::write("a", "written")));
    talk.as_agent(&agent, |talk| talk.request_permission(&waiting));
    talk.bash("sed -i s/original/sed/ a");
    talk.as_agent(&agent, |talk| talk.finish(waiting));
    changes(&talk, "revert 1 --yes").ok();
    assert_eq!(sandbox.read("a"), "original");
}

#[test]
fn a_server_hides_no_later_change_to_what_its_line_once_wrote_but_keeps_its_log() {
    let (sandbox, mut talk) = start(&[("example", "KEY="), ("clean.sh", "rm .env")]);
    let mut server = talk.begin(Tool::background("cp example .env && npm run dev > dev.log"));
    server.result = Some(Ok(json!({ "backgroundTaskId": "server" })));
    talk.finish(server);
    sandbox.write(".env", "KEY=mine");

    // Its client crashes, and so the server never ends.
    let mut talk = begin(&sandbox);
    let call = talk.begin(Tool::bash("sh clean.sh"));
    sandbox.write("dev.log", "a request");
    talk.finish(call);
    assert_eq!(files(&talk, 1), ["deleted .env?"]);
    changes(&talk, "restore --yes").ok();
    assert_eq!(sandbox.read(".env"), "KEY=mine");
}

#[test]
fn a_change_that_is_left_to_a_call_which_never_lists_it_is_listed_after_all() {
    let (sandbox, crashed) = start(&[("a.txt", "mine"), ("clean.sh", "rm a.txt")]);
    crashed.begin(Tool::bash("sleep 600; rm a.txt"));
    let mut talk = begin(&sandbox);
    talk.bash("sh clean.sh");
    talk.stop("Done.");
    assert_eq!(files(&talk, 1), ["deleted a.txt?"]);
}
