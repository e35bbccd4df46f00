//! Changes alone, in the real Claude Code.

use notary_tests::script::{bash, edit, say, subagent, write};
use notary_tests::{Client, Key, Mod, OLDEST_CLIENT, PINNED_CLIENT, Sandbox, wait_until};
use serde_json::{Value, json};

fn turns(sandbox: &Sandbox) -> Vec<(u64, String)> {
    let paths = |turn: &Value| {
        turn["files"]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["path"].as_str().unwrap())
            .collect::<Vec<_>>()
            .join(" ")
    };
    let log = sandbox.json(Mod::Changes, &["log"]);
    log["turns"]
        .as_array()
        .unwrap()
        .iter()
        .map(|turn| (turn["turn"].as_u64().unwrap(), paths(turn)))
        .collect()
}

#[test]
fn headless_turns_are_recorded_reverted_and_inherited_by_a_fork() {
    let sandbox = Sandbox::named("my café app");
    sandbox.write("a.js", "old\r\n");
    sandbox.write(".env", "KEY=1\n");
    let mut client = Client::with_mods(&sandbox, &[Mod::Changes]);
    client.model.on(
        "work",
        [
            edit("a.js", "old", "private words"),
            bash("rm .env; false"),
            subagent("help"),
            say("Done."),
        ],
    );
    client.model.on("help", [write("lib/b.js", "b"), say("Helped.")]);
    client.model.on("more", [write("c.js", "c"), say("Done.")]);

    client.ask("work");
    assert_eq!(turns(&sandbox), [(1, ".env a.js lib/b.js".to_owned())]);
    let requests = client.model.requests().len();
    let printed = client.ask("/changes");
    assert!(
        printed.contains("Subagent help")
            && printed.contains("auto-applied")
            && !printed.contains("private"),
        "{printed}"
    );
    assert!(client.ask("/changes revert 1 --yes").contains("Brought back .env"));
    assert_eq!(
        (sandbox.read("a.js").as_str(), client.model.requests().len()),
        ("old\r\n", requests)
    );

    client.ask_with("more", &["--fork-session"]).ok();
    assert_eq!(turns(&sandbox), [(2, "c.js".to_owned()), (1, ".env a.js lib/b.js".to_owned())]);
    assert!(client.model.saw("reverted changes to these files: .env, a.js, lib/b.js"));
}

#[test]
fn another_hooks_formatting_counts_as_part_of_the_edit() {
    let sandbox = Sandbox::new();
    sandbox.write("a.js", "let a=1\n");
    let mut client = Client::with_mods(&sandbox, &[Mod::Changes]);
    let formatter = json!({ "type": "command", "command": "sleep 0.3; echo 'let a = 2;' > a.js" });
    client.edit_settings(|settings| {
        settings["hooks"] = json!({ "PostToolUse": [{ "matcher": "Edit", "hooks": [formatter] }] });
    });
    client.model.on("bump", [edit("a.js", "1", "2"), say("Done.")]);
    client.ask("bump");
    assert_eq!(sandbox.read("a.js"), "let a = 2;\n");
    sandbox.run(Mod::Changes, &["revert", "1", "--yes"]).ok();
    assert_eq!(sandbox.read("a.js"), "let a=1\n");
}

#[test]
fn from_the_band_to_a_revert_by_mouse() {
    for (version, columns, rows) in
        [(PINNED_CLIENT, 160, 50), (PINNED_CLIENT, 80, 30), (OLDEST_CLIENT, 160, 50)]
    {
        let sandbox = Sandbox::new();
        sandbox.write("add.js", "a - b\n");
        let mut client = Client::new(&sandbox, version);
        client.install(&[Mod::Changes]);
        client.model.on("fix it", [edit("add.js", "a - b", "a + b"), say("Fixed.")]);
        client.model.on("go on", [say("Going on.")]);
        let mut terminal = client.terminal(columns, rows);
        terminal.submit("fix it");
        terminal.click_beside("Open", "Turn #1 changed 1 file");
        terminal.click("Revert");
        terminal.wait_for("Confirm revert (#1)");
        assert_eq!(sandbox.read("add.js"), "a + b\n");
        terminal.click("Confirm revert (#1)");
        terminal.wait_for("Read back and checked");
        assert_eq!(sandbox.read("add.js"), "a - b\n");

        terminal.keys(&[Key::Escape]);
        terminal.wait_until_gone("Read back and checked");
        terminal.submit("go on");
        assert!(!terminal.wait_for("Going on.").contains("reverted changes"));
        assert!(client.model.last_told().contains("reverted changes to these files: add.js"));
    }
}

#[test]
fn the_pane_follows_a_running_turn_which_esc_ends_and_the_keyboard_reverts() {
    let sandbox = Sandbox::new();
    let mut client = Client::with_mods(&sandbox, &[Mod::Changes]);
    client.model.on(
        "build",
        [write("first.js", "1\n"), bash("touch second.js; until [ -e never ]; do sleep 0.1; done")],
    );
    let mut terminal = client.terminal(160, 50);
    terminal.submit("/changes");
    terminal.wait_for("No changes yet");
    terminal.click("❯");
    terminal.submit("build");
    terminal.wait_for("A first.js");
    wait_until("the command runs", || sandbox.exists("second.js"));
    terminal.keys(&[Key::Escape]);
    terminal.wait_for("Turn #1 changed 2 files");

    terminal.submit("/changes");
    terminal.wait_for("A second.js");
    terminal.click("first.js");
    terminal.keys(&[Key::Char('r')]);
    terminal.wait_for("Would remove first.js");
    terminal.keys(&[Key::Char('y')]);
    terminal.wait_for("Removed first.js");
    assert!(!sandbox.exists("first.js") && sandbox.exists("second.js"));
}

#[test]
fn a_review_by_keys_in_a_small_window_ends_in_a_comment_that_is_sent() {
    for (version, columns, rows) in [(PINNED_CLIENT, 80, 24), (OLDEST_CLIENT, 160, 45)] {
        let sandbox = Sandbox::new();
        let mut client = Client::new(&sandbox, version);
        client.install(&[Mod::Changes]);
        client.model.on("go", [write("a.js", "first\n"), write("b.js", "second\n"), say("Done.")]);
        let mut terminal = client.terminal(columns, rows);
        terminal.submit("go");
        terminal.wait_for("Turn #1 changed 2 files");
        terminal.submit("/changes");
        terminal.wait_for("0 of 2 reviewed");
        // A letter that does nothing must not take the keyboard from a full pane.
        if version == PINNED_CLIENT {
            terminal.keys(&[Key::Char('w')]);
        }
        terminal.keys(&[Key::Char('a')]);
        assert!(terminal.wait_for("1 of 2 reviewed").contains("second"));
        terminal.keys(&[Key::Char('c')]);
        terminal.wait_for("submit");
        terminal.type_text("1: Why second?");
        terminal.wait_for("Why second?");
        terminal.keys(&[Key::Enter]);
        terminal.wait_for("1 comment for your next prompt");
        terminal.keys(&[Key::Char('s')]);
        wait_until("Claude has the review", || client.model.saw("Why second?"));
    }
}

#[test]
fn a_branch_inherits_the_timeline_and_clear_starts_empty() {
    let sandbox = Sandbox::new();
    let mut client = Client::with_mods(&sandbox, &[Mod::Changes]);
    client.model.on("one", [write("a.js", "a"), say("Done.")]);
    client.model.on("two", [write("b.js", "b"), say("Done.")]);
    let mut terminal = client.terminal(160, 50);
    terminal.submit("one");
    terminal.wait_for("Turn #1 changed");
    let parent = sandbox.json(Mod::Changes, &["log"])["session"].clone();
    terminal.submit("/branch");
    wait_until("the branch starts", || sandbox.json(Mod::Changes, &["log"])["session"] != parent);
    terminal.submit("two");
    terminal.wait_for("Turn #2 changed");
    assert_eq!(turns(&sandbox).len(), 2);

    terminal.submit("/clear");
    terminal.wait_until_gone("Turn #2 changed");
    terminal.submit("/changes");
    terminal.wait_for("No changes yet");
}

#[test]
fn what_a_slash_command_prints_is_not_taken_for_markdown() {
    for version in [PINNED_CLIENT, OLDEST_CLIENT] {
        let sandbox = Sandbox::new();
        let mut client = Client::new(&sandbox, version);
        client.install(&[Mod::Changes]);
        client.model.on("go", [write("__init__ [a](b) `c`.py", "x\n"), say("Done.")]);
        let mut terminal = client.terminal(80, 40);
        terminal.submit("go");
        terminal.wait_for("Turn #1 changed");
        terminal.submit("/changes log");
        terminal.wait_for("A __init__ [a](b) `c`.py +1");
    }
}
