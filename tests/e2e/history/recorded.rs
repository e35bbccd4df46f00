//! Conversations that Changes recorded, so that the reports have its log and saved copies too.

use notary_tests::{Call, Conversation, Mod, Sandbox};
use serde_json::{Value, json};

use super::sample::{Sample, changes, undone};

/// Sends the hooks, and writes the transcript to match.
struct Both {
    sandbox: Sandbox,
    hooks: Conversation,
    rows: Sample,
}

impl Both {
    fn start(sandbox: &Sandbox) -> Self {
        let hooks = Conversation::start(sandbox, &[Mod::Changes]);
        let rows = Sample::new(&hooks.session_id, sandbox.project());
        Self { sandbox: sandbox.clone(), hooks, rows }
    }

    fn turn(&mut self, work: impl FnOnce(&mut Conversation) -> Call) {
        self.hooks.prompt("go");
        self.rows.prompt("go", Some("bypassPermissions"));
        let call = work(&mut self.hooks);
        self.rows.call_with_id(&call.id, &call.tool.name, &call.tool.input);
        self.hooks.stop("Done.");
    }

    fn export(&self) -> Value {
        self.rows.save(&self.sandbox);
        self.sandbox.json(Mod::Changes, &["export"])
    }
}

#[test]
fn commands_make_changes_and_lose_them() {
    let sandbox = Sandbox::new();
    let mut both = Both::start(&sandbox);
    both.turn(|talk| talk.write("a.ini", "port=80\nhost=here\n"));
    both.turn(|talk| talk.bash("sed -i.bak s/80/90/ a.ini && rm a.ini.bak"));
    both.turn(|talk| talk.bash("mv a.ini b.ini"));
    both.turn(|talk| talk.edit("b.ini", "here", "there"));
    both.turn(|talk| talk.bash("ls"));

    let ledger = both.export();
    let expected = [
        "a.ini Write 1 auto-applied inferred",
        "a.ini Bash 2 auto-applied inferred",
        "a.ini Bash 3 auto-applied inferred",
        "b.ini Bash 3 auto-applied inferred",
        "b.ini Edit 4 auto-applied inferred",
    ];
    assert_eq!(changes(&ledger), expected);
    assert_eq!(undone(&ledger), ["a.ini overwritten 1 2", "b.ini overwritten 3 4"]);
    assert_eq!(ledger["unseen"], json!([]));
}

#[test]
fn real_bytes_clear_a_write_of_what_the_user_removed() {
    let sandbox = Sandbox::new();
    let mut both = Both::start(&sandbox);
    both.turn(|talk| talk.write("a.txt", "by Claude\n"));
    sandbox.write("a.txt", "mine\n");
    both.turn(|talk| talk.write("a.txt", "afresh\n"));
    assert_eq!(undone(&both.export()), [""; 0]);

    both.hooks.end();
    both.hooks.run(Mod::Changes, &["forget"]).ok();
    assert_eq!(undone(&both.export()), ["a.txt discarded 1 2"], "the transcript alone cannot tell");
}

#[test]
fn the_users_revert_is_neither_lost_work_nor_a_change_of_claudes() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "old\n");
    let mut both = Both::start(&sandbox);
    both.turn(|talk| talk.edit("a.txt", "old", "new"));
    both.hooks.run(Mod::Changes, &["revert", "1", "--yes"]).ok();

    let ledger = both.export();
    assert_eq!(changes(&ledger).len(), 1);
    assert_eq!(undone(&ledger), [""; 0]);
}

#[test]
fn what_the_recording_missed_is_said() {
    let sandbox = Sandbox::new();
    let mut both = Both::start(&sandbox);
    both.hooks.mods.clear();
    both.turn(|talk| talk.write("early.txt", "a\n"));
    both.turn(|talk| talk.bash("echo b > missed.txt"));
    both.hooks.mods.push(Mod::Changes);
    both.turn(|talk| talk.write("early.txt", "c\n"));

    let ledger = both.export();
    assert_eq!(undone(&ledger), ["early.txt discarded 1 3"]);
    assert_eq!(
        ledger["unseen"],
        json!(["1 shell or MCP call ran unrecorded, and may have changed files."])
    );
}
