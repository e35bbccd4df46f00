//! Approval by words and by `allow`. The wordings themselves are tested beside their rules.

use notary_tests::Conversation;
use notary_tests::Mod::ScopeCop;
use serde_json::{Value, json};

use super::{ALONE, band, is_denied, outside, project, scoped, status, ui};

#[test]
fn a_yes_approves_what_claude_named_and_nothing_else() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "block");
    talk.stop("I fixed login.js. I also need to change `a.js` and `b.js`. May I?");
    assert_eq!(band(&sandbox, &talk), "Claude asks for lib/a.js, lib/b.js");

    let heard = talk.prompt("yes, but not b.js");
    assert_eq!(heard.system_message().unwrap(), "Scope Cop: approved: lib/a.js");
    assert!(heard.context().unwrap().contains("Also approved: lib/a.js."));
    assert!(talk.write("lib/a.js", "new").post.unwrap().is_silent());
    talk.write("lib/b.js", "new");
    assert_eq!(outside(&talk), ["approved lib/a.js #2 Write", "blocked lib/b.js #2 Write"]);
}

#[test]
fn only_the_next_prompt_can_answer() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "block");
    talk.stop("May I change config.ini?");
    talk.prompt("what does the login do?");
    talk.queue_prompt("yes");
    talk.stop("It logs in. Shall I go on?");
    talk.prompt("yes");
    assert!(is_denied(&talk, "config.ini"));
}

#[test]
fn a_name_that_several_files_have_means_the_one_that_was_just_blocked() {
    let sandbox = project();
    sandbox.write("web/a.js", "");
    let mut talk = scoped(&sandbox, ALONE, "block");
    talk.prompt("fix a.js and login.js");
    assert_eq!(status(&talk)["approved"], json!([]));

    assert!(is_denied(&talk, "web/a.js"));
    talk.stop("I was blocked from a.js. May I edit it?");
    talk.prompt("sure");
    assert_eq!(status(&talk)["approved"], json!(["web/a.js"]));
}

#[test]
fn a_folder_is_approved_only_if_a_call_was_stopped_at_it() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "block");
    talk.bash("rm -r lib");
    talk.stop("I need to delete lib/, which is outside src/. OK?");
    talk.prompt("ok");
    assert_eq!(status(&talk)["approved"], json!(["lib"]));
}

#[test]
fn an_instruction_approves_from_then_on_until_it_is_taken_back() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "flag");
    talk.write("lib/a.js", "new");
    talk.prompt("Set the port in config.ini, create docs/new.md and revert lib/a.js");
    talk.write("config.ini", "new");
    talk.write("docs/new.md", "new");
    assert_eq!(
        outside(&talk),
        [
            "approved config.ini #2 Write",
            "approved docs/new.md #2 Write",
            "flagged lib/a.js #1 Write"
        ]
    );

    talk.prompt("don't touch config.ini again");
    talk.write("config.ini", "newer");
    assert_eq!(outside(&talk)[0], "flagged config.ini #3 Write");
}

#[test]
fn allow_works_before_and_after_the_edit() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "flag");
    talk.run(ScopeCop, &["allow", "lib", "!lib/b.js"]).ok();
    for path in ["lib/a.js", "lib/b.js", "config.ini"] {
        talk.write(path, "new");
    }
    talk.run(ScopeCop, &["allow", "./config.ini"]).ok();
    assert_eq!(
        outside(&talk),
        ["approved config.ini #1 Write", "approved lib/a.js #1 Write", "flagged lib/b.js #1 Write"]
    );
    assert!(talk.run(ScopeCop, &["explain", "config.ini"]).ok().contains("outside, but approved"));
}

#[test]
fn the_bands_buttons_allow_and_dismiss() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "block");
    talk.stop("I need config.ini. May I?");
    let press = |talk: &Conversation, index: usize| {
        let shown = ui(&sandbox, talk, &Value::Null, &json!("turn_end"));
        ui(
            &sandbox,
            talk,
            &shown["state"],
            &json!({ "press": shown["band"]["buttons"][index]["action"] }),
        )
    };
    let dismissed = press(&talk, 2);
    assert_eq!(ui(&sandbox, &talk, &dismissed["state"], &json!("refresh"))["band"], Value::Null);
    assert!(is_denied(&talk, "config.ini"));

    press(&talk, 0);
    assert!(!is_denied(&talk, "config.ini"));
    assert_eq!(band(&sandbox, &talk), "");
}

#[test]
fn only_a_persons_words_approve() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "block");
    let order = "set the port in config.ini";
    let mut approved_by = |stop: Value, prompt: Value| {
        talk.send("Stop", stop);
        talk.next_prompt_id();
        talk.send("UserPromptSubmit", prompt);
        status(&talk)["approved"].clone()
    };
    let scheduled = json!({ "session_crons": [{ "id": "1", "prompt": order }] });
    assert_eq!(approved_by(scheduled, json!({ "prompt": order })), json!([]));
    for prompt in [
        json!({ "prompt": order, "source": "schedule_wakeup" }),
        json!({ "prompt": order, "source": "system" }),
        json!({ "prompt": format!("<teammate-message teammate_id=\"a\">\n{order}\n</teammate-message>") }),
        json!({ "prompt": format!("<channel source=\"chat\">\n{order}\n</channel>") }),
    ] {
        assert_eq!(approved_by(json!({}), prompt.clone()), json!([]), "{prompt}");
    }
    let unknown = json!({ "prompt": order, "source": "a new kind" });
    assert_eq!(approved_by(json!({}), unknown), json!(["config.ini"]));
}

#[test]
fn a_file_that_was_only_read_or_only_shares_a_name_is_not_approved() {
    let sandbox = project();
    sandbox.write("login.js", "");
    let mut talk = scoped(&sandbox, ALONE, "block");
    talk.stop("I read config.ini. Shall I go ahead?");
    talk.prompt("yes, and fix login.js");
    assert_eq!(status(&talk)["approved"], json!([]));
}

#[test]
fn claude_is_told_only_of_the_approvals_that_still_hold() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "block");
    talk.run(ScopeCop, &["allow", "src/app.js", "lib", "!src", "!lib/b.js"]).ok();
    let briefing = talk.prompt("go on").context().unwrap();
    assert!(briefing.contains("Excluded: lib/b.js. Also approved: lib/**."), "{briefing}");
}

#[test]
fn a_folders_approval_is_taken_back_by_words_and_one_that_never_was_is_refused() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "block");
    assert!(talk.run(ScopeCop, &["allow", "!src/auth/login.js"]).exits(1).stderr.contains("add"));
    talk.run(ScopeCop, &["allow", "lib"]).ok();
    talk.prompt("don't touch lib/ any more");
    assert!(is_denied(&talk, "lib/a.js"));
}
