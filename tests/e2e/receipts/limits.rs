//! Input past each limit, with every process under a cap on memory and time.

use notary_tests::faults::{capped, log_path};
use notary_tests::{Conversation, Mod, Output, Sandbox, Tool};
use serde_json::json;

use super::{CLAIM, TEST, answers, pretend, project, refactor, ruling, working};

const MEGABYTES: u32 = 200;
/// Ample for a debug build, and far short of what quadratic work on these inputs would take.
const SECONDS: u32 = 20;

/// A turn that has edited code, in a conversation whose hooks are capped.
fn edited(sandbox: &Sandbox) -> Conversation {
    let mut talk = working(sandbox);
    talk.divert(|talk, input| {
        let mut hook = capped(&talk.hook_command(Mod::Receipts), MEGABYTES, SECONDS);
        let reply = Output::with_input(&mut hook, input.to_string()).ok();
        assert!(!reply.contains("systemMessage"), "{reply}");
    });
    refactor(&mut talk);
    talk
}

#[test]
fn a_command_past_the_limits_is_a_gap_and_never_a_pass() {
    for command in [
        format!("{}{TEST}{}", "( ".repeat(5000), " )".repeat(5000)),
        format!("echo {}{TEST}{}", "$(".repeat(5000), ")".repeat(5000)),
        format!("{TEST} {}", "a ".repeat(1 << 20)),
        format!("{}{TEST}", "true; ".repeat(1000)),
    ] {
        let mut talk = edited(&project());
        pretend(&mut talk, &command, json!({ "stdout": "# pass 2\n# fail 0" }));
        assert_eq!(ruling(&mut talk, CLAIM), "unverified not-run shown");
        assert!(talk.run(Mod::Receipts, &["log"]).ok().contains("A command was not read"));
    }
}

#[test]
fn a_powershell_command_past_the_limits_is_a_gap() {
    let talk = edited(&project());
    let input = json!({ "command": ";".repeat(4 << 20) });
    let call = json!({ "tool_name": "PowerShell", "tool_use_id": "a", "tool_input": input });
    talk.send("PostToolUse", call);
    assert!(talk.run(Mod::Receipts, &["log"]).ok().contains("A command was not read"));
}

#[test]
fn a_here_document_does_not_count_towards_a_commands_length() {
    let mut talk = edited(&project());
    let command = format!("cat > notes.md <<'END'\n{}END\n{TEST}", "( it's\n".repeat(1 << 18));
    pretend(&mut talk, &command, json!({ "stdout": "# pass 2\n# fail 0" }));
    assert_eq!(ruling(&mut talk, CLAIM), "verified passed shown");
}

#[test]
fn only_the_start_of_an_answer_is_read_and_only_so_many_claims_are_kept() {
    let mut talk = edited(&project());
    let nested = [">".repeat(100_000), "[*".repeat(50_000), "tests pass and ".repeat(20_000)];
    let padded = format!("{}\n\n{}\n\n{CLAIM}", nested.join("\n\n"), "x".repeat(4 << 20));
    assert_eq!(ruling(&mut talk, &padded), "not judged");

    let claims: Vec<_> = (1..2000).map(|count| format!("All {count} tests pass.")).collect();
    assert_eq!(ruling(&mut talk, &claims.join(" ")), "unverified not-run shown");
    assert_eq!(answers(&talk)[0]["claims"].as_array().unwrap().len(), 20);
}

#[test]
fn only_the_end_of_an_output_is_read_so_its_count_proves_no_claim_wrong() {
    let summary = |passed| format!("test result: ok. {passed} passed; 0 failed\n");
    let chatter = "\n".repeat(4 << 20) + &("chatter ".repeat(100) + "\n").repeat(1400);
    let output = summary(5) + &chatter + &summary(2);
    let sandbox = project();
    sandbox.sh("dd of=../saved bs=1 seek=10000000000 count=0 2>&1");
    sandbox.write("../end", &output);
    sandbox.sh("cat ../end >> ../saved");
    let saved = json!({ "stdout": "", "persistedOutputPath": sandbox.path("../saved") });
    for response in [json!({ "stdout": output }), saved] {
        let mut talk = edited(&sandbox);
        pretend(&mut talk, "cargo test 2>&1 | cat", response);
        assert_eq!(ruling(&mut talk, "All 7 tests pass."), "verified passed shown");
        sandbox.sh("git checkout -q .");
    }
}

#[test]
fn a_write_to_a_huge_file_counts_as_a_change_without_being_read() {
    let sandbox = project();
    sandbox.sh("dd of=src/table.js bs=1 seek=10000000000 count=0 2>&1");
    let mut talk = edited(&sandbox);
    talk.bash(TEST);
    talk.bash("echo >> src/table.js");
    assert_eq!(ruling(&mut talk, CLAIM), "unverified stale shown");
}

#[test]
fn a_saved_output_or_a_target_that_is_a_fifo_is_not_waited_on() {
    let sandbox = project();
    sandbox.sh("mkfifo src/pipe.js");
    let mut talk = edited(&sandbox);
    let response = json!({ "stdout": "", "persistedOutputPath": sandbox.path("src/pipe.js") });
    pretend(&mut talk, &format!("echo > src/pipe.js; {TEST} | cat"), response);
    assert_eq!(ruling(&mut talk, CLAIM), "unverified hidden quiet");
}

#[test]
fn a_transcripts_line_that_is_too_long_or_too_deep_costs_that_line_alone() {
    let sandbox = project();
    let talk = working(&sandbox);
    let rows = [
        String::new(),
        r#"{"type":"user","toolUseResult":"#.to_owned() + &"[".repeat(1 << 20),
        json!({ "type": "user", "version": "2.1.999", "message": { "content": "hi" } }).to_string(),
    ];
    sandbox.write("../rows", rows.join("\n"));
    let path = talk.transcript_path();
    sandbox.write(&path, "");
    let path = path.display();
    sandbox
        .sh(&format!("dd of='{path}' bs=1 seek=300000000 count=0 2>&1; cat ../rows >> '{path}'"));

    // Each thread reserves address space of its own, which the cap would count.
    sandbox.set_env("RAYON_NUM_THREADS", "1");
    sandbox.set_env("MALLOC_ARENA_MAX", "1");
    let run = |name| {
        let mut command = sandbox.command(Mod::Receipts.binary());
        Output::of(&mut capped(command.args([name, "--json"]), MEGABYTES, SECONDS)).exits(0)
    };
    assert_eq!(run("replay").json()["skipped_lines"], 2);
    assert!(run("doctor").stdout.contains("Claude Code 2.1.999"));
}

#[test]
fn the_state_that_a_hook_loads_stops_growing() {
    let sandbox = project();
    let talk = working(&sandbox);
    let checkpoint = log_path(&sandbox, &talk, Mod::Receipts).with_extension("checkpoint");
    // The first round fills every list to its limit.
    let sizes = [100, 300].map(|first| {
        for number in first..first + 140 {
            let mut call =
                talk.begin(Tool::bash(&format!("echo > f{number}.js; pytest -k n{number}")));
            sandbox.write(format!("f{number}.js"), "");
            call.result = Some(Ok(json!({ "stdout": "1 passed in 0.10s" })));
            talk.post(&mut call);
        }
        talk.end();
        sandbox.read(&checkpoint).len()
    });
    assert!(sizes[1] < sizes[0] + sizes[0] / 20, "{sizes:?}");
}
