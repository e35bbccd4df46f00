//! Hook input that is not as it should be.

use notary_tests::faults::capped;
use notary_tests::{Conversation, Mod, Output, Sandbox};
use serde_json::json;

#[test]
fn empty_cut_foreign_and_unknown_input_is_passed_over() {
    let sandbox = Sandbox::new();
    let talk = Conversation::start(&sandbox, &Mod::ALL);
    let whole = talk.hook_input("UserPromptSubmit", json!({ "prompt": "hello" })).to_string();
    let mut inputs: Vec<Vec<u8>> = vec![
        Vec::new(),
        b"\xff\xfe not json".to_vec(),
        b"[]".to_vec(),
        b"null".to_vec(),
        "[".repeat(100_000).into(),
        talk.hook_input("FromTheFuture", json!({})).to_string().into(),
        talk.hook_input(
            "PreToolUse",
            json!({ "tool_name": "Edit", "tool_use_id": "a", "tool_input": 7 }),
        )
        .to_string()
        .into(),
        talk.hook_input("PostToolUse", json!({ "tool_name": "Bash" })).to_string().into(),
    ];
    inputs.extend((1..whole.len()).step_by(40).map(|end| whole.as_bytes()[..end].to_vec()));
    for (input, which) in inputs.iter().flat_map(|input| Mod::ALL.map(|which| (input, which))) {
        let output = Output::with_input(&mut talk.hook_command(which), input).exits(0);
        assert_eq!(output.stdout + &output.stderr, "", "{}", input.escape_ascii());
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
