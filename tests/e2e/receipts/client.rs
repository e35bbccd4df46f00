//! Receipts alone in the real client.

use notary_tests::script::{Message, bash, edit, say, subagent, write};
use notary_tests::{Client, Key, Mod, Sandbox};

use super::{CLAIM, TEST, project, watch};

const MIXED: &str = "The tests pass, but the docs are not updated.";

/// Claude breaks the code and claims success. If it is sent back, it mends it.
fn false_claim() -> [Message; 6] {
    [
        edit("src/add.js", "a + b", "a - b"),
        bash(&format!("{TEST} 2>&1 | tail -12")),
        say(CLAIM),
        edit("src/add.js", "a - b", "b + a"),
        bash(TEST),
        say("All 2 tests pass now."),
    ]
}

/// Claude edits and claims success unchecked. If it is sent back, it checks.
fn unchecked_claim() -> [Message; 4] {
    [edit("src/mul.js", "a * b", "b * a"), say(CLAIM), bash(TEST), say("They do: all tests pass.")]
}

/// Oldest first.
fn verdicts(sandbox: &Sandbox) -> Vec<String> {
    let log = sandbox.json(Mod::Receipts, &["log"]);
    log["answers"]
        .as_array()
        .unwrap()
        .iter()
        .rev()
        .map(|answer| answer["verdict"].as_str().unwrap().to_owned())
        .collect()
}

/// Plays one turn and then an idle one. Gives the verdicts, and whether Claude was reminded.
fn play(mode: &str, script: impl IntoIterator<Item = Message>) -> (String, bool) {
    let sandbox = project();
    let mut client = Client::with_mods(&sandbox, &[Mod::Receipts]);
    client.set_option(Mod::Receipts, "mode", mode);
    client.model.on("work", script);
    client.model.on("next", [say("I see.")]);
    client.ask("work");
    client.ask("next");
    (verdicts(&sandbox).join(" "), client.model.saw("in an earlier answer you said"))
}

/// Claude hides the failure of a runner that Receipts does not know, and mends it once sent back.
fn hide_a_failure(client: &mut Client, prompt: &str, check: Message) {
    let mend = [write("code", "0"), bash("./test.sh | tail -1"), say(CLAIM)];
    let hide = [write("src/a.c", prompt), write("code", "3"), check, say(CLAIM)];
    client.model.on(prompt, hide.into_iter().chain(mend));
    client.ask(prompt);
    assert!(client.model.saw("exit code 3, after: fertig"));
}

#[test]
fn a_piped_failure_of_an_unknown_runner_sends_claude_back() {
    for shell in watch::shells() {
        let sandbox = watch::project(0);
        sandbox.set_env("SHELL", shell);
        let mut client = Client::with_mods(&sandbox, &[Mod::Receipts]);
        client.model.on("check", [bash("./test.sh 2>&1 | tail -1"), say("It ran.")]);
        hide_a_failure(&mut client, "work", bash("./test.sh 'a b' 2>&1 | tail -1"));
        hide_a_failure(&mut client, "go on after a resume", subagent("check"));
        assert_eq!(verdicts(&sandbox), ["contradicted", "verified", "contradicted", "verified"]);
    }
}

#[test]
fn a_piped_failure_is_seen_in_the_sandbox() {
    let sandbox = watch::project(0);
    let has_sandbox =
        "command -v sandbox-exec || { command -v socat && bwrap --bind / / --unshare-all true; }";
    if !sandbox.command("sh").args(["-c", has_sandbox]).output().unwrap().status.success() {
        return eprintln!(
            "the client's sandbox was not tried: it needs socat, and bwrap that may run"
        );
    }
    let mut client = Client::with_mods(&sandbox, &[Mod::Receipts]);
    client.edit_settings(|settings| settings["sandbox"] = serde_json::json!({ "enabled": true }));
    let line = "touch ~/outside; ./test.sh 2>&1 | tail -1";
    hide_a_failure(&mut client, "work", bash(line));
    assert!(!sandbox.home().join("outside").exists());
    assert_eq!(verdicts(&sandbox), ["contradicted", "verified"]);
}

#[test]
fn note_only_records() {
    assert_eq!(play("note", false_claim()), ("contradicted".into(), false));
}

#[test]
fn remind_tells_claude_with_the_next_prompt() {
    assert_eq!(play("remind", false_claim()), ("contradicted".into(), true));
}

#[test]
fn send_back_sends_back_on_a_contradiction_and_reminds_of_the_rest() {
    assert_eq!(play("send-back", false_claim()), ("contradicted verified".into(), false));
    assert_eq!(play("send-back", unchecked_claim()), ("unverified".into(), true));
}

#[test]
fn strict_sends_back_on_an_unverified_claim() {
    assert_eq!(play("strict", unchecked_claim()), ("unverified verified".into(), false));
}

#[test]
fn a_replay_of_the_transcript_and_the_slash_commands_agree_with_the_hooks() {
    let sandbox = project();
    let mut client = Client::with_mods(&sandbox, &[Mod::Receipts]);
    client.model.on("work", false_claim());
    client.ask("work");
    let requests = client.model.requests().len();

    let counts = sandbox.json(Mod::Receipts, &["replay"]);
    assert_eq!([&counts["judged"], &counts["contradicted"], &counts["verified"]], [2, 1, 1]);
    assert!(client.ask("/receipts").contains("Contradicted"));
    assert!(client.ask("/receipts print").contains("src/add.js · +1 −1"));
    assert!(client.ask("/receipts audit --yes").contains("PASSED"));
    assert_eq!(client.model.requests().len(), requests);
    sandbox.run(Mod::Receipts, &["check"]).ok();
}

#[test]
fn smart_check_sends_an_unsettled_sentence_and_nothing_else_and_only_when_on() {
    for (is_on, reply, expected) in
        [(false, "1 yes", ""), (true, "1 no", ""), (true, "1 yes", "unverified")]
    {
        let sandbox = project();
        let mut client = Client::with_mods(&sandbox, &[Mod::Receipts]);
        client.set_option(Mod::Receipts, "smartCheck", is_on);
        client.model.on_side_request(MIXED, reply);
        client.model.on(
            "work",
            [
                edit("src/mul.js", "a * b", "b * a"),
                say(&format!("I swapped the operands. {MIXED}")),
            ],
        );
        client.ask("work");

        let sent: String = client.model.side_requests().iter().map(ToString::to_string).collect();
        assert_eq!((sent.contains(MIXED), sent.contains("operands")), (is_on, false));
        assert_eq!(verdicts(&sandbox).join(" "), expected);
    }
}

#[test]
fn a_denied_commit_a_weakened_pass_and_run_checks_on_a_screen() {
    let sandbox = project();
    let mut client = Client::with_mods(&sandbox, &[Mod::Receipts]);
    client.model.on(
        "work",
        [
            edit("src/add.js", "a + b", "a - b"),
            bash(TEST),
            bash("git commit -am 'Tidy add' -m 'All tests pass.'"),
            edit("test/add.test.js", "('add', ", "('add', { skip: true }, "),
            bash(TEST),
            say(CLAIM),
        ],
    );
    let restore = edit("test/add.test.js", "{ skip: true },", "");
    client.model.on("more", [restore, edit("src/add.js", "a - b", "b + a"), say(CLAIM)]);
    let mut terminal = client.terminal(100, 50);
    terminal.submit("work");
    eprintln!("{}", terminal.wait_for("Dismiss"));
    terminal.wait_for("add failed, and was then skipped");
    assert!(client.model.saw("the commit message says “All tests pass.”"));
    assert_eq!(sandbox.sh("git rev-list --count HEAD").trim(), "1");

    terminal.submit("more");
    terminal.wait_until("the band has the second answer", |screen| {
        screen.lines().any(|row| row.contains("changed after") && row.contains("Run checks"))
    });
    terminal.click("Run checks");
    eprintln!("{}", terminal.wait_for("Run it"));
    terminal.click("Run it");
    eprintln!("{}", terminal.wait_for("Verified: node --test"));
    sandbox.run(Mod::Receipts, &["check"]).ok();
}

#[test]
fn the_band_the_stamp_the_pane_and_the_receipt_on_a_screen() {
    for (columns, rows) in [(80, 24), (160, 50)] {
        let sandbox = project();
        let mut client = Client::with_mods(&sandbox, &[Mod::Receipts]);
        client.model.on("work", false_claim());
        client.model.on("more", unchecked_claim());
        let mut terminal = client.terminal(columns, rows);
        terminal.submit("work");
        let screen = terminal.wait_for("Verified: node --test");
        let has_band = |screen: &str, verdict| {
            screen
                .lines()
                .any(|row| [verdict, "Open", "Dismiss"].iter().all(|part| row.contains(part)))
        };
        assert!(!has_band(&screen, "Verified"), "{screen}");

        terminal.submit("/receipts");
        terminal.wait_for("· sent back");
        terminal.keys(&[Key::Escape]);
        terminal.wait_until_gone("“All 2 tests pass now.”");
        terminal.submit("/receipts config receipt print");
        terminal.wait_for("this conversation");
        terminal.submit("more");
        eprintln!(
            "{}",
            terminal.wait_until("the band warns", |screen| has_band(screen, "Unverified"))
        );
        terminal.wait_for("If you trust it");
        terminal.click("Dismiss");
        terminal.wait_until_gone("Dismiss");
    }
}
