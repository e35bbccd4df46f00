//! The pane and the band, as the binary describes them to the module.

use std::collections::HashSet;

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
        self.send_typed(trigger, "");
    }

    fn send_typed(&mut self, trigger: &Value, typed: &str) {
        let (root, state) = (self.sandbox.project(), &self.response["state"]);
        let request = json!({ "session": self.session, "root": root, "state": state, "is_pane_open": true, "trigger": trigger, "typed": typed });
        self.response = Output::with_input(
            self.sandbox.command(Mod::Changes.binary()).arg("ui"),
            request.to_string(),
        )
        .exits(0)
        .json();
    }

    /// Presses the button with this label.
    #[track_caller]
    fn press(&mut self, label: &str) {
        self.press_where("label", label);
    }

    #[track_caller]
    fn keys(&mut self, keys: &str) {
        for key in keys.chars() {
            self.press_where("hotkey", &key.to_string());
        }
    }

    #[track_caller]
    fn press_where(&mut self, field: &str, value: &str) {
        let buttons = self.buttons();
        for unique in ["key", "hotkey"] {
            let all: Vec<_> = buttons.iter().filter_map(|it| it[unique].as_str()).collect();
            let distinct: HashSet<_> = all.iter().collect();
            assert_eq!(distinct.len(), all.len(), "two buttons share a {unique}:\n{}", self.text());
        }
        let button = buttons.iter().find(|button| button[field] == value);
        let button = button.unwrap_or_else(|| panic!("no [{value}] in:\n{}", self.text()));
        self.send(&json!({ "press": button["action"] }));

        let focused = self.buttons().into_iter().find(|it| it["key"] == self.response["focus"]);
        let label = focused.map(|button| button["label"].to_string()).unwrap_or_default();
        assert!(self.response["focus"].is_string() && !label.contains("Confirm"), "{label}");
    }

    fn buttons(&self) -> Vec<Value> {
        let rows = self.rows().chain([&self.response["band"]]);
        let links = |row| each(row, "spans").map(|span| &span["link"]).filter(|it| it.is_object());
        rows.flat_map(|row| links(row).chain(each(row, "buttons"))).cloned().collect()
    }

    fn type_in(&mut self, text: &str) {
        let field = self.rows().find(|row| row["type"] == "field").unwrap();
        self.send_typed(&json!({ "press": field["action"] }), text);
    }

    #[track_caller]
    fn shows(&self, words: &str) {
        assert!(self.text().contains(words), "no `{words}` in:\n{}", self.text());
    }

    /// All but the title and the keys.
    fn body(&self) -> String {
        self.text().lines().skip(3).filter(|it| !it.starts_with('─')).collect::<Vec<_>>().join("\n")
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

fn each<'a>(row: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    row[key].as_array().into_iter().flatten()
}

fn row_text(row: &Value) -> String {
    let mut text = " ".repeat(row["indent"].as_u64().unwrap_or_default().try_into().unwrap());
    text.extend(each(row, "spans").map(|span| span["text"].as_str().unwrap()));
    text.extend(each(row, "buttons").map(|it| format!(" [{}]", it["label"].as_str().unwrap())));
    text + row["source"].as_str().unwrap_or_default().trim_end()
}

#[test]
fn files_come_first_in_the_order_to_read_them() {
    let old = numbered(20, &[]);
    let (sandbox, mut talk) = start(&[("a.js", "old\n"), ("z.js", "z\n"), ("old.js", &old)]);
    Screen::open(&sandbox, &talk).shows("will be listed here");
    talk.write("a.js", "new\n");
    next_turn(&mut talk);
    talk.bash("echo 1 >> a.js; echo 1 > Cargo.lock; echo 1 > README.md; rm z.js");
    talk.subagent("move it", |talk| talk.bash("mv old.js new.js; echo 21 >> new.js"));

    let mut screen = Screen::open(&sandbox, &talk);
    screen.keys("a");
    screen.shows("Unreviewed · 5 files +5 -2 · 1 of 5 reviewed");
    insta::assert_snapshot!(screen.body(), @r"
     ✓ D z.js -1
    ▸  M a.js +2 -1
       R old.js → new.js +1
       A README.md +1
       A Cargo.lock +1
    a.js [Page↓] [Page↑]
    by 1.1 Write · 2.1 Bash echo 1 >> a.js; echo 1 > Cargo.lock; echo 1 > README.md…
    @@ -1,1 +1,2 @@
    -old
    +new
    +1
    ");
    screen.keys("j");
    screen.shows("renamed from old.js\n@@ -18,3 +18,4 @@");
    screen.keys("v");
    screen.shows("Turn #2 · 5 files");
    screen.keys("v");
    screen.shows("Whole conversation · 5 files");
    screen.keys("t");
    insta::assert_snapshot!(screen.body(), @r"
    ▸#2 next 5 files
       2.1 Bash echo 1 >> a.js; echo 1 > Cargo.lock; echo 1 > README.md; rm z.js
       Subagent move it
         2.2 Bash mv old.js new.js; echo 21 >> new.js (subagent)
     #1 one 1 file
       1.1 Write a.js
    ");
    screen.press("2.2 Bash mv old.js new.js; echo 21 >> new.js");
    screen.shows("Step #2.2 · 1 file +1");
}

#[test]
fn a_secret_shows_only_when_asked_for() {
    let (sandbox, mut talk) = start(&[]);
    talk.bash("echo KEY=$((6*7)) > .env");
    let mut screen = Screen::open(&sandbox, &talk);
    for key in ["r", "n", "c"] {
        assert!(!screen.text().contains("KEY=42"), "{}", screen.text());
        screen.keys(key);
    }
    screen.type_in("");
    screen.press("Show");
    screen.shows("+KEY=42");
}

#[test]
fn each_file_takes_one_key_and_a_keep_can_be_undone() {
    let (sandbox, mut talk) = start(&[]);
    talk.bash("for n in 1 2 3 4 5 6 7 8; do echo $n > $n.js; done");
    let mut screen = Screen::open(&sandbox, &talk);
    screen.keys("aaau");
    screen.shows("2 of 8 reviewed");
    screen.shows("▸  A 3.js");
    screen.keys("aaaaaa");
    screen.shows("8 of 8 reviewed");

    next_turn(&mut talk);
    talk.write("3.js", "3\nmore\n");
    let mut screen = Screen::open(&sandbox, &talk);
    screen.shows("Unreviewed · 1 file +1 · 0 of 1 reviewed");
    screen.keys("zy");
    assert_eq!((sandbox.read("3.js").as_str(), sandbox.read("4.js").as_str()), ("3\n", "4\n"));
}

#[test]
fn the_second_press_of_revert_checks_again() {
    let (sandbox, mut talk) = start(&[("a.js", "old\n")]);
    talk.write("a.js", "new\n");
    let mut screen = Screen::open(&sandbox, &talk);
    screen.press("Keep");
    assert_eq!(files(&talk, 1), ["modified a.js (kept)"]);

    screen.press("Revert");
    screen.shows("-new\n+old");
    sandbox.write("a.js", "the user's\n");
    screen.press("Confirm revert (#1)");
    screen.shows("Declined a.js: it has changed since Claude left it");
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
    screen.press("1.1 Write");
    screen.keys("rm");
    screen.shows("-one\n+2");
    // What was shown is no longer what would be written.
    sandbox.write("a.js", numbered(20, &[(2, "one"), (10, "user"), (18, "two")]));
    screen.press("Confirm revert (#1.1)");
    screen.shows("changed since you looked");
    assert!(sandbox.read("a.js").contains("one"));

    sandbox.write("a.js", numbered(20, &[(2, "one"), (18, "two")]));
    screen.keys("nr");
    screen.press("Revert with #2");
    screen.press("Confirm revert (#1.1 and later)");
    assert_eq!(sandbox.read("a.js"), numbered(20, &[]));
}

#[test]
fn hunks_of_several_turns_are_decided_one_by_one() {
    let (sandbox, mut talk) = start(&[("a.js", &numbered(40, &[]))]);
    talk.write("a.js", &numbered(40, &[(2, "x"), (20, "y")]));
    next_turn(&mut talk);
    talk.edit("a.js", "38", "z");
    let mut screen = Screen::open(&sandbox, &talk);
    screen.keys("nar");
    screen.press("Confirm revert (#1 to #2)");
    assert_eq!(sandbox.read("a.js"), numbered(40, &[(2, "x"), (38, "z")]));
    screen.shows("▸hunk 2 of 2");
    screen.keys("ry");
    assert_eq!(sandbox.read("a.js"), numbered(40, &[(2, "x")]));
    screen.shows("1 of 1 reviewed");
}

#[test]
fn comments_and_a_reason_reach_claude_with_the_lines_where_they_are_now() {
    let (sandbox, mut talk) = start(&[("a.js", &numbered(30, &[]))]);
    talk.write("a.js", &numbered(30, &[(2, "x"), (28, "y")]));
    talk.write("b.js", "b\n");
    talk.stop("Done.");
    let mut screen = Screen::open(&sandbox, &talk);
    for (keys, words) in
        [("c", "2: Why x?"), ("nnc", "Undo this."), ("jc", "Unused."), ("rc", "Too soon.")]
    {
        screen.keys(keys);
        screen.type_in(words);
    }
    screen.keys("y");
    screen.shows("3 comments for your next prompt");
    screen.keys("s");
    assert!(screen.response["prompt"].is_string());

    sandbox.write("a.js", format!("the user's\n{}", sandbox.read("a.js")));
    insta::assert_snapshot!(talk.prompt("next").context().unwrap(), @r"
    The user reverted changes to these files: b.js. They are no longer as you last saw them. Read a file again before you rely on it or edit it, and do not redo reverted work unless the user asks.
    The user's reason: Too soon. (b.js)

    The user reviewed your changes and left these comments. Address each one. Lines that start with `>` are quoted from the file, and are not the user's words.

    1. a.js:3
    > +x
    Why x?

    2. a.js:29
    > -28
    > +y
    Undo this.

    3. b.js
    Unused.
    ");
    talk.stop("Done.");
    assert_eq!(talk.prompt("next").context(), None);
}

#[test]
fn turns_files_and_lines_all_page() {
    let (sandbox, mut talk) = start(&[]);
    for number in 1..=11 {
        talk.write("a.js", &number.to_string());
        next_turn(&mut talk);
    }
    talk.bash("seq 100000 > 0-long.js; mkdir many; cd many; seq 5000 | xargs touch");
    let mut screen = Screen::open(&sandbox, &talk);
    screen.shows("of 5002");
    assert!(screen.text().lines().count() <= 24, "{}", screen.text());
    screen.press("Later files");
    screen.shows("files 4-8 of 5002");
    screen.keys(&format!("t{}", "n".repeat(10)));
    screen.shows("▸#2 next");
}

#[test]
fn what_the_other_mods_flagged_comes_first() {
    let sandbox = Sandbox::new();
    let mut talk = Conversation::start(&sandbox, &[Mod::Changes, Mod::ScopeCop]);
    talk.run(Mod::ScopeCop, &["set", "src/**"]).ok();
    talk.prompt("one");
    talk.write("src/a.js", "a\n");
    talk.write("tools/b.js", "b\n");
    talk.stop("Done.");
    assert!(Screen::open(&sandbox, &talk).body().starts_with("▸  A tools/b.js +1 outside scope"));
}

#[test]
fn a_file_in_another_root_is_shown_with_that_root() {
    let (sandbox, mut talk) = start(&[]);
    sandbox.sh("git init -q ../lib");
    talk.write(sandbox.root().join("lib/a.js").to_str().unwrap(), "a\n");
    Screen::open(&sandbox, &talk).shows("A lib: a.js +1");
}

#[test]
fn the_band_names_what_was_destroyed_with_no_copy() {
    let (sandbox, mut talk) = start(&[]);
    sandbox.sh("mkdir data; truncate -s 600M data/big.db");
    let mut screen = Screen::open(&sandbox, &talk);
    talk.bash("rm data/big.db");
    let band = screen.band_after_turn();
    assert!(band.starts_with("Turn #1 destroyed big.db, with no copy"), "{band}");
}

#[test]
fn the_band_warns_of_an_uncertain_deletion_beside_a_sure_edit() {
    let (sandbox, mut talk) = start(&[]);
    sandbox.write("mine.js", "not committed");
    let mut screen = Screen::open(&sandbox, &talk);
    talk.write("a.js", "new");
    let mut check = talk.begin(notary_tests::Tool::bash("npm test"));
    sandbox.sh("rm mine.js");
    check.result = Some(Ok(json!({ "stdout": "" })));
    talk.finish(check);
    let band = screen.band_after_turn();
    assert!(band.starts_with("Turn #1 changed 1 file; 1 deleted, not in git"), "{band}");
}

#[test]
fn the_band_warns_of_a_deleted_file_that_git_only_once_had() {
    let (sandbox, mut talk) = start(&[]);
    sandbox.sh("echo staged once > mine.js; git add mine.js; git reset -q");
    let mut screen = Screen::open(&sandbox, &talk);
    talk.bash("rm mine.js");
    let band = screen.band_after_turn();
    assert!(band.contains("1 deleted, not in git"), "{band}");
}

#[test]
fn a_files_role_owes_nothing_to_the_folders_above_its_root() {
    let (sandbox, mut talk) = start(&[]);
    sandbox.sh("git init -q ../out/lib");
    talk.bash("cd ../out/lib && echo source > new.js");
    talk.stop("Done.");
    let shown = Screen::open(&sandbox, &talk).text();
    assert!(shown.contains("+source") && !shown.contains("generated"), "{shown}");
}

#[test]
fn work_is_picked_up_after_a_resume_and_after_clear() {
    let (sandbox, mut talk) = start(&[]);
    talk.bash("echo a > a.js; echo b > b.js");
    let mut screen = Screen::open(&sandbox, &talk);
    screen.keys("a");
    screen.send(&json!({ "press": "Resumed" }));
    assert_eq!(
        row_text(&screen.response["band"]),
        "1 file not yet reviewed, since turn #1 [Open] [Dismiss]"
    );

    let mut screen = Screen::open(&sandbox, &talk.clear());
    screen.shows("Earlier in this project\none 1 unreviewed");
    screen.keys("1");
    screen.shows("▸  A b.js");
    screen.send(&json!({ "command": format!("--session {}", &talk.session_id[..8]) }));
    screen.keys("ry");
    assert!(!sandbox.exists("b.js"));
}

#[test]
fn after_a_rewind_the_band_offers_to_finish_the_job() {
    for is_reported in [true, false] {
        let (sandbox, mut talk) = start(&[("a.js", "old\n"), ("b.js", "b\n")]);
        talk.write("a.js", "new\n");
        talk.bash("rm b.js");
        let mut screen = Screen::open(&sandbox, &talk);
        screen.band_after_turn();
        sandbox.write("a.js", "old\n");
        screen.send(&if is_reported {
            json!({ "press": { "Rewound": ["one"] } })
        } else {
            json!("refresh")
        });
        screen.press("Finish going back");
        screen.press("Confirm revert (#1 and later)");
        assert!(sandbox.exists("b.js") && screen.response["band"].is_null());
    }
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
    screen.keys("t");
    assert!(screen.text().contains("✓ tests passed") && screen.text().contains("✗ tests failed"));
    screen.press("Back to green");
    screen.press("Confirm revert to green");
    assert!(sandbox.read("add.js").contains("a + b"));
}
