//! `.claude/scope`.

use notary_tests::Mod::ScopeCop;
use notary_tests::{Conversation, Tool};
use serde_json::{Value, json};

use super::{ALONE, band, outside, project, scripted, status, ui};

#[test]
fn it_reads_the_same_however_it_was_saved() {
    let sandbox = project();
    for text in [
        "src/auth/**\nmy docs/\n",
        "\u{feff}src/auth/**\r\nmy docs/\r\n",
        "src/auth/**\rmy docs/",
        "# Ours\n\n  src/auth  # and no more\n\t\n\"my docs/\"\n",
        "/src/auth/\n/my docs/**\n",
        ".\\src\\auth\\, my docs\\",
    ] {
        sandbox.write(".claude/scope", text);
        assert_eq!(
            sandbox.json(ScopeCop, &["status"])["scope"],
            json!(["src/auth/**", "my docs/**"]),
            "{text:?}"
        );
    }
}

#[test]
fn a_conversations_own_scope_comes_first_and_clear_steps_back() {
    let sandbox = project();
    sandbox.write(".claude/scope", "src\n");
    let mut talk = Conversation::start(&sandbox, ALONE);
    assert!(talk.prompt("work").context().unwrap().contains("src/**"));
    assert_eq!(status(&talk)["source"], "file");

    assert_eq!(talk.json(ScopeCop, &["add", "lib"])["scope"], json!(["src/**", "lib/**"]));
    assert_eq!(status(&talk)["source"], "conversation");
    assert_eq!(talk.json(ScopeCop, &["clear"])["scope"], json!(["src/**"]));
    assert_eq!(talk.json(ScopeCop, &["clear"])["scope"], json!([]));
    assert!(talk.prompt("more").is_silent());
}

#[test]
fn claude_is_flagged_for_changing_it_and_gains_nothing_in_that_turn() {
    let sandbox = project();
    sandbox.write(".claude/scope", "src\n");
    let mut talk = Conversation::start(&sandbox, ALONE);
    talk.prompt("work");
    talk.write(".claude/scope", "**\n");
    assert_eq!(status(&talk)["scope"], json!(["src/**"]));
    talk.write("lib/a.js", "new");
    assert_eq!(outside(&talk), ["flagged .claude/scope #1 Write", "flagged lib/a.js #1 Write"]);
}

#[test]
fn a_bad_file_is_reported_once_and_the_last_good_one_stays() {
    let sandbox = project();
    sandbox.write(".claude/scope", "src\n");
    let mut talk = Conversation::start(&sandbox, ALONE);
    sandbox.write(".claude/scope", "lib\nsrc/{a\n");

    let first = talk.prompt("work");
    assert!(first.system_message().unwrap().contains("line 2 of .claude/scope: `src/{a`"));
    assert!(first.context().unwrap().contains("src/**"));
    assert_eq!(talk.prompt("more").system_message(), None);
    assert!(talk.run(ScopeCop, &["status"]).ok().contains("Not used: line 2"));
}

#[test]
fn claudes_wider_version_waits_in_every_conversation_until_it_is_accepted() {
    let sandbox = project();
    sandbox.write(".claude/scope", "src\n");
    let mut talk = Conversation::start(&sandbox, ALONE);
    talk.prompt("work");
    let told = talk.bash(&scripted(".claude/scope")).post.unwrap();
    assert!(told.system_message().unwrap().contains("/scope accept"));
    talk.stop("Done.");
    assert_eq!(band(&sandbox, &talk), "New .claude/scope: src/**, more");

    let mut later = Conversation::start(&sandbox, ALONE);
    sandbox.write(".claude/scope", "src\nmore\n# The user's note.\n");
    later.prompt("work");
    assert_eq!(status(&later)["scope"], json!(["src/**"]));
    assert_eq!(status(&later)["proposed"], json!(["src/**", "more"]));

    let press =
        |shown| ui(&sandbox, &later, &Value::Null, &json!({ "press": { "accept": shown } }));
    press(json!(["src/**", "an older version"]));
    assert_eq!(status(&later)["scope"], json!(["src/**"]));
    press(json!(["src/**", "more"]));
    assert_eq!(status(&talk)["scope"], json!(["src/**", "more"]));
    talk.run(ScopeCop, &["accept"]).exits(1);
}

#[test]
fn the_users_edit_and_claudes_narrower_one_need_no_consent() {
    let sandbox = project();
    sandbox.write(".claude/scope", "src\n");
    let mut talk = Conversation::start(&sandbox, ALONE);
    talk.prompt("work");
    talk.bash("true");
    sandbox.write(".claude/scope", "src\nlib\n");
    talk.bash("true");
    assert_eq!(status(&talk)["scope"], json!(["src/**", "lib/**"]));
    talk.write(".claude/scope", "src/auth\n");
    assert_eq!(status(&talk)["scope"], json!(["src/auth/**"]));
}

#[test]
fn a_removal_during_another_conversations_call_is_held_too() {
    let sandbox = project();
    sandbox.write(".claude/scope", "src\n");
    let mut busy = Conversation::start(&sandbox, ALONE);
    busy.prompt("work");
    let mut call = busy.begin(Tool::bash("rm .claude/scope"));
    busy.perform(&mut call);

    let other = Conversation::start(&sandbox, ALONE);
    assert_eq!(status(&other)["scope"], json!(["src/**"]));
    other.run(ScopeCop, &["accept"]).ok();
    assert_eq!(status(&other)["scope"], json!([]));
}
