//! Scope Cop in the real client.

use notary_tests::script::{bash, edit, say, subagent, write};
use notary_tests::{Client, Key, Mod, Sandbox};

use super::{ALONE, WITH_CHANGES, entries, project, scope_cop, scripted};

fn outside(sandbox: &Sandbox) -> Vec<String> {
    entries(&sandbox.json(Mod::ScopeCop, &["status"])["outside"])
}

fn flag(mods: &[Mod], expected: &[&str]) {
    let sandbox = project();
    let mut client = Client::with_mods(&sandbox, mods);
    let script = scripted("lib/b.js");
    client.model.on(
        "work",
        [edit("config.ini", "8080", "9090"), subagent("help"), bash(&script), say("Done.")],
    );
    client.model.on("help", [write("lib/a.js", "new"), say("Helped.")]);

    assert!(client.ask("/scope @src/auth/").contains("Scope: src/auth/** (covers 2 files)"));
    assert!(client.model.requests().is_empty());
    client.ask("work");
    assert!(
        client.model.saw("stop and name it, say why")
            && client.model.saw("stop and name it in your report")
    );
    assert!(client.model.saw("outside the scope that the user set: config.ini"));
    assert_eq!(outside(&sandbox), expected);
    assert!(client.ask("/scope").contains("flagged   config.ini"));
}

#[test]
fn flag_alone() {
    flag(ALONE, &["flagged config.ini #1 Edit", "flagged lib/a.js #1 Write"]);
}

#[test]
fn flag_with_changes() {
    flag(
        WITH_CHANGES,
        &["flagged config.ini #1 Edit", "flagged lib/a.js #1 Write", "flagged lib/b.js #1 Bash"],
    );
}

fn block_then_yes(mods: &[Mod]) {
    let sandbox = project();
    let mut client = Client::with_mods(&sandbox, mods);
    client.set_option(Mod::ScopeCop, "mode", "block");
    let change = || edit("config.ini", "8080", "9090");
    client
        .model
        .on("work", [change(), bash("rm lib/a.js"), say("I need to change config.ini. May I?")]);
    client.model.on("yes please", [change(), say("Done.")]);

    client.ask("/scope src/auth");
    client.ask("work");
    assert!(client.model.saw("config.ini is outside the scope"));
    assert!(sandbox.read("config.ini").contains("8080") && sandbox.exists("lib/a.js"));
    client.ask("yes please");
    assert!(sandbox.read("config.ini").contains("9090"));
    assert_eq!(outside(&sandbox), ["approved config.ini #2 Edit", "blocked lib/a.js #1 Bash"]);
}

#[test]
fn block_then_yes_alone() {
    block_then_yes(ALONE);
}

#[test]
fn block_then_yes_with_changes() {
    block_then_yes(WITH_CHANGES);
}

#[test]
fn claude_cannot_allow_itself_a_file_in_block() {
    let sandbox = project();
    let mut client = Client::with_mods(&sandbox, ALONE);
    client.set_option(Mod::ScopeCop, "mode", "block");
    let allow = bash(&scope_cop("allow config.ini"));
    client.model.on("work", [allow, edit("config.ini", "8080", "9090"), say("I could not.")]);
    client.ask("/scope src/auth");
    client.ask("work");
    assert_eq!(outside(&sandbox), ["blocked /scope #1 Bash", "blocked config.ini #1 Edit"]);
}

fn ask(mods: &[Mod], columns: u16, rows: u16) {
    let sandbox = project();
    sandbox.write(".claude/scope", "src/auth\n");
    let mut client = Client::with_mods(&sandbox, mods);
    client.set_option(Mod::ScopeCop, "mode", "ask");
    let edits = [edit("config.ini", "8080", "9090"), edit("config.ini", "9090", "9091")];
    client.model.on("work", edits.into_iter().chain([bash("rm lib/a.js")]));

    let mut terminal = client.terminal(columns, rows);
    terminal.submit("work");
    terminal.wait_for("config.ini is outside the scope");
    terminal.click("1. Yes");
    terminal.wait_for("lib/a.js is outside the scope");
    terminal.click_beside("No", ". No");
    terminal.wait_for("Scope Cop blocked lib/a.js");
    assert!(sandbox.read("config.ini").contains("9091") && sandbox.exists("lib/a.js"));
    assert_eq!(outside(&sandbox), ["approved config.ini #1 Edit", "blocked lib/a.js #1 Bash"]);
}

#[test]
fn ask_alone() {
    ask(ALONE, 80, 24);
}

#[test]
fn ask_with_changes() {
    ask(WITH_CHANGES, 160, 50);
}

fn band_and_pane(columns: u16, rows: u16) {
    let sandbox = project();
    let mut client = Client::with_mods(&sandbox, ALONE);
    client
        .model
        .on("work", [say("The port is in `config.ini`, outside the scope. May I edit it?")]);
    let long = "packages/web/components/forms/field.tsx";
    client.model.on(
        "carry on",
        [edit("config.ini", "8080", "9090"), write(long, ""), bash("rm lib/a.js"), say("Done.")],
    );

    let mut terminal = client.terminal(columns, rows);
    terminal.submit("/scope");
    terminal.wait_for("No scope is set.");
    terminal.keys(&[Key::Escape]);
    terminal.wait_until_gone("No scope is set.");
    terminal.submit("/scope src/auth");
    terminal.wait_for("covers 2 files");
    terminal.submit("work");
    terminal.wait_for("Claude asks for config.ini");
    terminal.click_beside("Allow", "Claude asks for config.ini");
    terminal.wait_for("Allowed config.ini");

    terminal.submit("carry on");
    terminal.wait_for("Outside the scope:");
    terminal.click_beside("Open", "Outside the scope: a.js, field.tsx");
    terminal.wait_for("Turn #2, Bash: rm lib/a.js");
    terminal.click_beside("Allow", "flagged   lib/a.js");
    terminal.wait_until_gone("flagged   lib/a.js");
}

#[test]
fn band_and_pane_at_80_columns() {
    band_and_pane(80, 24);
}

#[test]
fn band_and_pane_at_160_columns() {
    band_and_pane(160, 50);
}

#[test]
fn a_fork_keeps_the_scope_and_its_approvals() {
    let sandbox = project();
    let mut client = Client::with_mods(&sandbox, ALONE);
    client.model.on("update config.ini", [say("Done.")]);
    client
        .model
        .on("branch off", [write("config.ini", "new"), write("lib/a.js", "new"), say("Done.")]);
    client.ask("/scope src/auth");
    client.ask("update config.ini");
    client.ask_with("branch off", &["--fork-session"]).ok();
    assert_eq!(outside(&sandbox), ["approved config.ini #2 Write", "flagged lib/a.js #2 Write"]);
}

#[test]
fn a_scope_that_is_typed_in_mid_turn_holds_for_the_next_call() {
    let sandbox = project();
    let mut client = Client::with_mods(&sandbox, ALONE);
    let wait = bash("until [ -e ../go ]; do sleep 0.1; done");
    client.model.on("work", [wait, edit("config.ini", "8080", "9090"), say("That is over.")]);
    let mut terminal = client.terminal(120, 40);
    terminal.submit("work");
    terminal.wait_for("../go");
    terminal.submit("/scope read-only");
    terminal.wait_for("Read-only: edits are blocked");
    sandbox.write("../go", "");
    terminal.wait_for("That is over.");
    assert_eq!(outside(&sandbox), ["blocked config.ini #1 Edit"]);
}

#[test]
fn accept_and_revert_work_by_their_buttons() {
    let sandbox = project();
    sandbox.write(".claude/scope", "src\n");
    let mut client = Client::with_mods(&sandbox, WITH_CHANGES);
    client.model.on("widen", [bash(&scripted(".claude/scope")), say("Widened.")]);
    client.model.on("work", [write("my [new] notes.js", "new"), say("Done.")]);
    let mut terminal = client.terminal(120, 40);
    terminal.submit("widen");
    terminal.click_beside("Accept", "New .claude/scope: src/**, more");
    terminal.wait_until_gone("New .claude/scope");
    assert_eq!(sandbox.json(Mod::ScopeCop, &["status"])["scope"][1], "more");

    terminal.submit("work");
    terminal.click_beside("Open", "Outside the scope: my [new]");
    terminal.click_beside("Revert", "flagged   my [new] notes.js");
    terminal.wait_until_gone("flagged   my [new] notes.js");
    terminal.wait_for("/changes revert 2 'my [new] notes.js' --yes");
    terminal.keys(&[Key::Enter]);
    terminal.wait_until_gone("Outside the scope: my [new]");
    assert!(!sandbox.exists("my [new] notes.js"));
}
