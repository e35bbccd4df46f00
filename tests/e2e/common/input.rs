//! Hook input that is not as it should be.

use notary_tests::faults::capped;
use notary_tests::{Conversation, Mod, Output, Sandbox, Tool};
use serde_json::json;

#[test]
fn input_that_cannot_be_read_is_told_once_and_leaves_a_gap_and_a_trace() {
    let sandbox = Sandbox::new();
    let mut talk = Conversation::start(&sandbox, &Mod::ALL);
    talk.prompt("hello");
    let whole = talk.hook_input("UserPromptSubmit", json!({ "prompt": "hello" })).to_string();
    let mut inputs: Vec<Vec<u8>> = vec![
        Vec::new(),
        b"\xff\xfe not json".to_vec(),
        b"[]".to_vec(),
        b"null".to_vec(),
        "[".repeat(100_000).into(),
    ];
    inputs.extend((1..whole.len()).step_by(80).map(|end| whole.as_bytes()[..end].to_vec()));
    inputs.push(talk.hook_input("PostToolUse", json!({ "tool_name": "Bash" })).to_string().into());

    for which in Mod::ALL {
        assert_eq!(sandbox.json(which, &["doctor"])["last_failure"], json!(null));
        for (index, input) in inputs.iter().enumerate() {
            let output = Output::with_input(&mut talk.hook_command(which), input).exits(0);
            assert_eq!(output.stderr, "");
            assert_eq!(output.stdout.contains("A step was missed"), index == 0, "{output:?}");
        }
        let failure = &sandbox.json(which, &["doctor"])["last_failure"];
        assert!(failure["cause"].as_str().unwrap().contains("`tool_use_id` is missing"));
    }
    let unseen = talk.json(Mod::Changes, &["log"])["turns"][0]["unseen"].to_string();
    assert!(unseen.contains("input could not be read"), "{unseen}");
}

#[test]
fn an_unknown_event_is_passed_over() {
    let sandbox = Sandbox::new();
    let talk = Conversation::start(&sandbox, &Mod::ALL);
    assert!(talk.send_raw(talk.hook_input("FromTheFuture", json!({})).to_string()).is_silent());
}

#[test]
fn a_field_with_a_new_shape_costs_that_field_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("src/a.js", "1");
    let mut talk = Conversation::start(&sandbox, &Mod::ALL);
    talk.run(Mod::ScopeCop, &["set", "src"]).ok();
    talk.run(Mod::ScopeCop, &["config", "mode", "block"]).ok();
    talk.prompt("go");
    let fields = "source reason prompt error duration_ms tool_calls agent_id prompt_id \
        transcript_path cwd session_id stop_hook_active";
    for field in fields.split_whitespace() {
        let input = json!({ "file_path": sandbox.path("a.ini"), "content": "", "description": [] });
        let mut call = json!({ "tool_name": "Write", "tool_use_id": field, "tool_input": input });
        call[field] = json!({ "kind": "new" });
        assert!(talk.send("PreToolUse", call).deny_reason().is_some(), "{field}");
    }
}

#[test]
fn a_tool_that_is_new_or_whose_input_cannot_be_read_may_write() {
    let sandbox = Sandbox::new();
    let mut talk = Conversation::start(&sandbox, &[Mod::Changes]);
    talk.prompt("go");
    for (name, input) in [("Sculpt", json!({})), ("Bash", json!({ "command": ["touch"] }))] {
        let mut call = talk.begin(Tool::new(name, input));
        sandbox.write(name, "made");
        call.result = Some(Ok(json!({})));
        talk.finish(call);
    }
    let files = &talk.json(Mod::Changes, &["log"])["turns"][0]["files"];
    assert_eq!([&files[0]["path"], &files[1]["path"]], ["Bash", "Sculpt"]);
}

#[test]
fn a_hook_whose_arguments_were_dropped_denies_nothing() {
    let sandbox = Sandbox::new();
    let talk = Conversation::start(&sandbox, &Mod::ALL);
    let input = talk.hook_input("PreToolUse", json!({})).to_string();
    for which in Mod::ALL {
        assert_eq!(Output::with_input(&mut talk.command(which.binary()), &input).ok(), "");
        sandbox.run(which, &[]).exits(2);
    }
    sandbox.set_env("NOTARY_BIN_DIR", sandbox.temp_dir());
    Output::with_input(&mut talk.command(Mod::Changes.launcher()), &input).exits(0);
}

#[test]
fn the_debug_log_says_what_each_hook_was_told_and_what_it_decided() {
    let sandbox = Sandbox::new();
    let log = sandbox.temp_dir().join("debug.log");
    sandbox.set_env("NOTARY_LOG", &log);
    let mut talk = Conversation::start(&sandbox, &Mod::ALL);
    talk.prompt("go");
    let call = talk.bash("touch made");
    let log = sandbox.read(log);
    for which in Mod::ALL {
        let is_its_own = |line: &&str| line.contains(&format!(" {}[", which.name()));
        let lines = log.lines().filter(is_its_own).collect::<Vec<_>>().join("\n");
        for expected in [&format!("Bash {}", call.id), "recorded {", "replied nothing"] {
            assert!(lines.contains(expected), "{expected} is not in:\n{lines}");
        }
    }
}

#[test]
fn a_byte_order_mark_and_half_an_emoji_do_no_harm() {
    let sandbox = Sandbox::new();
    let mut talk = Conversation::start(&sandbox, &Mod::ALL);
    talk.next_prompt_id();
    let input = talk.hook_input("UserPromptSubmit", json!({ "prompt": "cut HALF" })).to_string();
    assert!(talk.send_raw(format!("\u{feff}{}\r\n", input.replace("HALF", r"\ud83d"))).is_silent());
    talk.write("a.txt", "a");
    assert!(
        talk.json(Mod::Changes, &["log"])["turns"][0]["prompt"]
            .as_str()
            .unwrap()
            .starts_with("cut \u{fffd}")
    );
}

#[test]
fn a_session_id_is_never_a_path() {
    let sandbox = Sandbox::new();
    let talk = Conversation::new(&sandbox, &Mod::ALL);
    let replies = talk.send("SessionStart", json!({ "session_id": "../../escaped" }));
    assert!(replies.system_message().unwrap().contains("is not a conversation id"));
    assert_eq!(sandbox.sh("find .. -name 'escaped*'"), "");
}

#[test]
fn endless_input_is_refused_within_a_cap_on_memory_and_leaves_a_gap() {
    let sandbox = Sandbox::new();
    let mut talk = Conversation::start(&sandbox, &Mod::ALL);
    talk.prompt("one");
    for which in Mod::ALL {
        let mut hook = talk.command("sh");
        hook.args(["-c", r#"exec "$0" hook < /dev/zero"#]).arg(which.binary());
        let told = Output::of(&mut capped(&hook, 600, 60)).ok();
        assert!(told.contains("over 128 MB"), "{told}");
    }
    assert!(
        talk.json(Mod::Changes, &["log"])["turns"][0]["unseen"].to_string().contains("over 128 MB")
    );
}
