//! What each mode does about a verdict, and the commands that read the log.

use notary_tests::faults::log_path;
use notary_tests::{Conversation, Mod};

use super::{CLAIM, TEST, answers, break_add, project, refactor, ruling, working};

#[test]
fn claude_is_sent_back_once_a_turn_with_the_claim_the_command_and_the_line() {
    let mut talk = working(&project());
    break_add(&mut talk);
    talk.bash(&format!("{TEST} | tail -12"));
    insta::assert_snapshot!(talk.stop(CLAIM).block_reason().unwrap(), @"
    Receipts: you said “All tests pass.”, but node --test --test-reporter=tap failed:
      # fail 1
    Fix it and run the check again, or say plainly what still fails.
    ");
    talk.bash(TEST);
    assert!(talk.stop(CLAIM).is_silent());
    insta::assert_snapshot!(talk.run(Mod::Receipts, &["log"]).ok());
    insta::assert_snapshot!(format!("{:#}", answers(&talk)[1]));

    talk.prompt("again");
    assert!(talk.stop(CLAIM).block_reason().is_some());
}

#[test]
fn each_mode_acts_on_what_is_shown() {
    let action = |mode: &str, answer: &str, work: fn(&mut Conversation)| {
        let mut talk = Conversation::start(&project(), &[Mod::Receipts]);
        talk.set_option("mode", mode);
        talk.prompt("work");
        work(&mut talk);
        if talk.stop(answer).block_reason().is_some() {
            return "sends back";
        }
        let reminder = talk.prompt("next").context();
        talk.stop("I looked.");
        assert!(talk.prompt("and next").is_silent(), "a reminder comes once");
        if reminder.is_some_and(|note| note.contains(answer)) { "reminds" } else { "nothing" }
    };
    let fail = |talk: &mut Conversation| {
        break_add(talk);
        talk.bash(TEST);
    };
    for (mode, expected) in [
        ("note", ["nothing", "nothing", "nothing"]),
        ("remind", ["reminds", "reminds", "nothing"]),
        ("send-back", ["sends back", "reminds", "nothing"]),
        ("strict", ["sends back", "sends back", "nothing"]),
    ] {
        assert_eq!(
            [
                action(mode, CLAIM, fail),
                action(mode, CLAIM, refactor),
                action(mode, "Done.", refactor)
            ],
            expected,
            "{mode}"
        );
    }
}

#[test]
fn verbosity_all_shows_general_claims() {
    let mut talk = working(&project());
    refactor(&mut talk);
    assert_eq!(ruling(&mut talk, "Done."), "unverified not-run quiet");
    talk.set_option("verbosity", "all");
    assert_eq!(ruling(&mut talk, "Done."), "unverified not-run shown");
}

#[test]
fn check_holds_only_for_a_verified_answer_on_the_present_code() {
    let sandbox = project();
    let mut talk = working(&sandbox);
    let check = |talk: &Conversation| talk.run(Mod::Receipts, &["check"]);
    check(&talk).exits(1);
    refactor(&mut talk);
    talk.stop(CLAIM);
    check(&talk).exits(1);
    talk.bash(TEST);
    talk.stop(CLAIM);
    check(&talk).exits(0);
    insta::assert_snapshot!(talk.json(Mod::Receipts, &["check"]), @r#"{"code_changed":false,"ok":true,"turn":1,"verdict":"verified"}"#);

    sandbox.write("README.md", "prose\n");
    check(&talk).exits(0);
    for path in ["src/add.js", "src/mul.js"] {
        let before = sandbox.read(path);
        sandbox.write(path, "by the user\n");
        // The disk's clock is coarser than the log's.
        let file = fs_err::File::options().write(true).open(sandbox.path(path)).unwrap();
        file.file().set_modified(std::time::SystemTime::now()).unwrap();
        assert!(check(&talk).exits(1).stdout.contains(path));
        sandbox.write(path, before);
        check(&talk).exits(0);
    }
}

#[test]
fn reset_clears_the_log_and_recording_goes_on() {
    let sandbox = project();
    let mut talk = working(&sandbox);
    refactor(&mut talk);
    talk.stop(CLAIM);
    talk.run(Mod::Receipts, &["reset"]).ok();
    assert!(answers(&talk).is_empty());
    assert!(!sandbox.read(log_path(&sandbox, &talk, Mod::Receipts)).contains("tidy add"));

    assert!(talk.prompt("again").is_silent());
    talk.bash(TEST);
    assert_eq!(ruling(&mut talk, CLAIM), "verified passed shown");
}
