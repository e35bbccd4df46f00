//! The pane and the band, as the binary describes them to the module.

use notary_tests::{Conversation, Mod, Output, Sandbox};
use serde_json::{Value, json};

use super::{files, next_turn, numbered, start};

/// Plays the module's part.
struct Screen {
    sandbox: Sandbox,
    session: String,
    response: Value,
}

impl Screen {
    fn open(sandbox: &Sandbox, talk: &Conversation) -> Self {
        let mut screen = Self {
            sandbox: sandbox.clone(),
            session: talk.session_id.clone(),
            response: Value::Null,
        };
        screen.send(&json!({ "command": "" }));
        screen
    }

    fn send(&mut self, trigger: &Value) {
        let (root, state) = (self.sandbox.project(), &self.response["state"]);
        let request = json!({ "session": self.session, "root": root, "state": state, "is_pane_open": true, "trigger": trigger });
        self.response = Output::with_input(
            self.sandbox.command(Mod::Changes.binary()).arg("ui"),
            request.to_string(),
        )
        .exits(0)
        .json();
    }

    #[track_caller]
    fn press(&mut self, label: &str) {
        let buttons: Vec<_> =
            self.rows().filter_map(|row| row["buttons"].as_array()).flatten().collect();
        let keys: std::collections::HashSet<_> =
            buttons.iter().map(|button| button["key"].as_str()).collect();
        assert_eq!(keys.len(), buttons.len(), "two buttons share a key:\n{}", self.text());
        let button = buttons.into_iter().find(|button| button["label"] == label);
        let action =
            button.unwrap_or_else(|| panic!("no [{label}] in:\n{}", self.text()))["action"].clone();
        self.send(&json!({ "press": action }));
    }

    fn band_after_turn(&mut self) -> String {
        self.send(&json!("turn_end"));
        row_text(&self.response["band"])
    }

    fn rows(&self) -> impl Iterator<Item = &Value> {
        self.response["pane"]["rows"].as_array().unwrap().iter()
    }

    fn text(&self) -> String {
        self.rows().map(row_text).collect::<Vec<_>>().join("\n")
    }
}

fn row_text(row: &Value) -> String {
    let each = |key: &str| row[key].as_array().cloned().unwrap_or_default().into_iter();
    let mut text = " ".repeat(row["indent"].as_u64().unwrap_or_default().try_into().unwrap());
    text.extend(each("spans").map(|span| span["text"].as_str().unwrap().to_owned()));
    text.extend(each("buttons").map(|button| format!(" [{}]", button["label"].as_str().unwrap())));
    text + row["source"].as_str().unwrap_or_default().trim_end()
}

#[test]
fn turns_steps_and_diffs_with_secrets_folded() {
    let (sandbox, mut talk) = start(&[("a.js", "old\n")]);
    assert!(Screen::open(&sandbox, &talk).text().contains("will be listed here"));
    talk.write("a.js", "new\n");
    next_turn(&mut talk);
    talk.subagent("add files", |talk| {
        talk.bash(r"echo KEY=$((6*7)) > .env; printf '\0\1' > b.bin; echo hi > c.txt")
    });

    let mut screen = Screen::open(&sandbox, &talk);
    insta::assert_snapshot!(screen.text(), @r"
    #2 next
      Subagent add files
        Bash (subagent) [secret file] echo KEY=$((6*7)) > .env; printf '\0\1' > b.bin; echo hi > c.txt
      A .env +1 [Show] [Keep] [Revert]
      A b.bin binary, 0 → 2 bytes [Keep] [Revert]
      A c.txt +1 [Keep] [Revert]
    @@ -0,0 +1,1 @@
    +hi
      All 3 files of #2 [Keep turn] [Revert turn]

    #1 one
      Write a.js
      M a.js +1 -1 [Keep] [Revert]
    @@ -1,1 +1,1 @@
    -old
    +new
    ");
    screen.press("Show");
    assert!(screen.text().contains("+KEY=42"));
}

#[test]
fn keep_folds_and_the_second_press_of_revert_checks_again() {
    let (sandbox, mut talk) = start(&[("a.js", "old\n")]);
    talk.write("a.js", "new\n");
    let mut screen = Screen::open(&sandbox, &talk);
    screen.press("Keep");
    assert!(!screen.text().contains("+new") && files(&talk, 1) == ["modified a.js (kept)"]);

    screen.press("Revert");
    sandbox.write("a.js", "the user's\n");
    screen.press("Confirm revert (#1)");
    assert!(
        screen.text().contains("Declined a.js: it has changed since Claude left it"),
        "{}",
        screen.text()
    );
    assert_eq!(sandbox.read("a.js"), "the user's\n");

    sandbox.write("a.js", "new\n");
    for label in ["Cancel", "Revert", "Confirm revert (#1)"] {
        assert_eq!(sandbox.read("a.js"), "new\n");
        screen.press(label);
    }
    assert_eq!(sandbox.read("a.js"), "old\n");
    screen.press("Redo");
    screen.press("Confirm redo");
    assert_eq!(sandbox.read("a.js"), "new\n");
}

#[test]
fn a_later_turn_is_offered_and_a_merge_is_shown_first() {
    let (sandbox, mut talk) = start(&[("a.js", &numbered(20, &[]))]);
    talk.write("a.js", &numbered(20, &[(2, "one")]));
    next_turn(&mut talk);
    talk.edit("a.js", "18", "two");
    let mut screen = Screen::open(&sandbox, &talk);
    let first_turn = screen
        .rows()
        .filter_map(|row| row["buttons"].as_array())
        .flatten()
        .last()
        .unwrap()["action"]
        .clone();

    screen.send(&json!({ "press": first_turn }));
    screen.press("Merge around it");
    assert!(screen.text().contains("-one\n+2"));
    // What was shown is no longer what would be written.
    sandbox.write("a.js", numbered(20, &[(2, "one"), (10, "user"), (18, "two")]));
    screen.press("Confirm revert (#1)");
    assert!(
        screen.text().contains("changed since you looked") && sandbox.read("a.js").contains("one")
    );

    sandbox.write("a.js", numbered(20, &[(2, "one"), (18, "two")]));
    screen.send(&json!({ "press": first_turn }));
    screen.press("Revert with #2");
    screen.press("Confirm revert (#1 and later)");
    assert_eq!(sandbox.read("a.js"), numbered(20, &[]));
}

#[test]
fn a_hunk_and_a_whole_turn_have_buttons_too() {
    let (sandbox, mut talk) = start(&[("a.js", &numbered(30, &[]))]);
    talk.write("a.js", &numbered(30, &[(2, "x"), (28, "y")]));
    talk.write("b.js", "b");
    let mut screen = Screen::open(&sandbox, &talk);
    screen.press("Revert hunk");
    screen.press("Confirm revert (#1)");
    assert_eq!(sandbox.read("a.js"), numbered(30, &[(28, "y")]));
    screen.press("Revert turn");
    screen.press("Confirm revert (#1)");
    assert!(sandbox.read("a.js") == numbered(30, &[]) && !sandbox.exists("b.js"));
}

#[test]
fn turns_files_and_lines_all_page() {
    let (sandbox, mut talk) = start(&[]);
    for number in 1..=11 {
        talk.write("a.js", &number.to_string());
        next_turn(&mut talk);
    }
    talk.bash("seq 100000 > 0-long.txt; mkdir many; cd many; seq 5000 | xargs touch");
    let mut screen = Screen::open(&sandbox, &talk);
    assert!(
        screen.text().len() < 10_000 && screen.text().contains("files 1-20 of 5001"),
        "{}",
        screen.text()
    );
    screen.press("Next");
    assert!(
        screen.text().contains("@@ -0,0 +41,40 @@\n+41\n")
            && screen.text().contains("lines 41-80 of 100000")
    );
    screen.press("Older turns");
    assert!(
        screen.text().starts_with("#2 next") && screen.text().ends_with("[Newer turns]"),
        "{}",
        screen.text()
    );
}

#[test]
fn the_band_announces_code_and_losses_but_not_docs() {
    let (sandbox, mut talk) = start(&[("tracked.js", "t")]);
    sandbox.commit();
    sandbox.write("untracked.md", "u");
    let mut screen = Screen::open(&sandbox, &talk);
    let agent = talk.spawn_agent("late");
    let mut band_after = |talk: &mut Conversation, command: &str| {
        next_turn(talk);
        screen.send(&json!("prompt"));
        talk.bash(command);
        screen.band_after_turn()
    };
    assert_eq!(
        band_after(&mut talk, "touch a.js b.js c.md"),
        "Turn #2 changed 3 files [Open] [Dismiss]"
    );
    assert_eq!(band_after(&mut talk, "ls"), "");
    assert_eq!(band_after(&mut talk, "touch NOTES.md Cargo.lock"), "");
    assert_eq!(band_after(&mut talk, "rm tracked.js"), "Turn #5 changed 1 file [Open] [Dismiss]");
    assert!(band_after(&mut talk, "rm untracked.md").contains("; 1 deleted, not in git"));

    talk.as_agent(&agent, |talk| talk.write("late.js", "l"));
    assert_eq!(screen.band_after_turn(), "Turn #1 changed 1 file [Open] [Dismiss]");
    screen.send(&json!({ "command": "config band false" }));
    assert_eq!(screen.band_after_turn(), "");
}

#[test]
fn a_slash_commands_diff_goes_to_the_pane_and_never_into_its_text() {
    let (sandbox, mut talk) = start(&[]);
    talk.write("a b.js", "private content\n");
    let mut screen = Screen::open(&sandbox, &talk);
    for command in ["", "diff #1 'a b.js'", "diff 1 --json"] {
        screen.send(&json!({ "command": command }));
        assert!(screen.text().contains("+private content"), "{command}");
        assert!(
            !format!("{}{}", screen.response["output"], screen.response["pane_text"])
                .contains("private")
        );
    }
}

#[test]
fn after_a_failing_run_there_is_a_button_back_to_green() {
    let (sandbox, talk) = super::green::broken_since_green();
    let mut screen = Screen::open(&sandbox, &talk);
    assert!(screen.text().contains("✓ tests passed") && screen.text().contains("✗ tests failed"));
    screen.press("Back to green");
    screen.press("Confirm revert to green");
    assert!(sandbox.read("add.js").contains("a + b"));
}
