//! Which folders become a conversation's roots. Each mod finds them by the same rules.

use notary_tests::{Conversation, Mod, Output, Sandbox};
use serde_json::{Value, json};

/// A project with a worktree inside and one beside it, a submodule-like repository inside, another
/// repository and a plain folder beside it, and a clone in the temporary folder.
fn surroundings() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("src/a.js", "1");
    sandbox.commit();
    sandbox.sh(
        r#"git worktree add -q ../exp; git worktree add -q trees/job; git init -q vendor/dep
        git init -q ../lib; mkdir ../lib/src ../plain; git clone -q . "$TMPDIR/clone"
        git worktree add -q "$TMPDIR/base"; git init -q "$HOME""#,
    );
    sandbox
}

/// The roots after the first, by the last name in their paths.
fn added_roots(sandbox: &Sandbox, talk: &Conversation) -> Vec<String> {
    let log = format!("conversations/{}.jsonl", talk.session_id);
    let log = sandbox.read(sandbox.store(Mod::Receipts).join(log));
    let records = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let name = |record: Value| {
        let folder = record["record"]["common"]["root_added"]["folder"].as_str()?;
        Some(folder.rsplit('/').next()?.to_owned())
    };
    records.filter_map(name).collect()
}

#[test]
fn a_root_is_where_claude_writes() {
    let sandbox = surroundings();
    let cases: [(&str, &[&str]); 15] = [
        ("make -C ../lib clean", &["lib"]),
        ("npm run clean --prefix=../lib", &["lib"]),
        ("grep -C ../lib x src/a.js > found", &[]),
        (r#"node -e "fs.rmSync('trees/job/src/a.js')""#, &["job"]),
        ("node -e 1 ../lib/src/data", &[]),
        ("touch src/b vendor/dep/b", &[]),
        ("cat ../exp/src/a.js; cd ../lib && ls", &[]),
        ("touch ../exp/b", &["exp"]),
        ("cd trees/job/src && node -e 1", &["job"]),
        ("git -C ../lib commit -qm x", &["lib"]),
        ("echo > ../lib/src/b", &["lib"]),
        ("touch ../plain/b", &[]),
        ("touch ~/b", &[]),
        ("touch ../tmp/clone/b", &[]),
        ("touch ../tmp/base/b", &["base"]),
    ];
    for (command, expected) in cases {
        let mut talk = Conversation::start(&sandbox, &[Mod::Receipts]);
        talk.prompt("go");
        talk.bash(command);
        assert_eq!(added_roots(&sandbox, &talk), expected, "{command}");
    }
}

#[test]
fn a_folder_that_the_user_adds_is_a_root_and_the_commands_work_from_there() {
    let sandbox = surroundings();
    let (plain, given) = (sandbox.root().join("plain"), sandbox.root().join("given"));
    let mut talk = Conversation::start(&sandbox, &Mod::ALL);
    let row = json!({ "attachment": { "snapshot": { "additionalWorkingDirectories": [given] } } });
    sandbox.write(talk.transcript_path(), format!("{row}\n"));
    talk.prompt("go");
    for folder in [&plain, &sandbox.home(), &sandbox.temp_dir()] {
        talk.send("DirectoryAdded", json!({ "directory": folder }));
    }
    talk.write("../given/deep/a.txt", "1");
    assert_eq!(added_roots(&sandbox, &talk), ["plain", "given"]);

    for (which, command) in
        [(Mod::Changes, "log"), (Mod::Receipts, "log"), (Mod::ScopeCop, "status")]
    {
        let mut in_root = sandbox.command(which.binary());
        in_root.args([command, "--json"]).current_dir(given.join("deep"));
        assert_eq!(Output::of(&mut in_root).json(), talk.json(which, &[command]));
    }
}

#[test]
fn what_a_worktree_held_comes_back_when_it_was_removed_by_its_name() {
    let sandbox = surroundings();
    sandbox.write("../exp/notes.txt", "mine");
    let mut talk = Conversation::start(&sandbox, &[Mod::Changes]);
    talk.prompt("go");
    talk.bash("git worktree remove --force exp");
    talk.stop("Done.");
    assert!(!sandbox.root().join("exp").exists());
    talk.run(Mod::Changes, &["restore", "--yes"]).ok();
    assert_eq!(sandbox.read(sandbox.root().join("exp/notes.txt")), "mine");
}

#[test]
fn past_the_limit_on_roots_the_turn_says_once_what_is_not_covered() {
    let sandbox = Sandbox::new();
    let mut talk = Conversation::start(&sandbox, &[Mod::Changes]);
    talk.prompt("go");
    for number in (1..=32).chain([32]) {
        let folder = sandbox.root().join(format!("folder-{number}"));
        fs_err::create_dir_all(&folder).unwrap();
        talk.send("DirectoryAdded", json!({ "directory": folder }));
    }
    let unseen = talk.json(Mod::Changes, &["log"])["turns"][0]["unseen"].clone();
    assert_eq!(unseen.as_array().unwrap().len(), 1, "{unseen}");
    assert!(unseen.to_string().contains("folder-32 is not covered"), "{unseen}");
}

#[test]
fn removing_a_clean_worktree_is_within_any_scope() {
    let sandbox = surroundings();
    let mut talk = Conversation::start(&sandbox, &Mod::ALL);
    talk.run(Mod::ScopeCop, &["set", "docs"]).ok();
    talk.run(Mod::ScopeCop, &["config", "mode", "block"]).ok();
    talk.prompt("go");
    assert!(talk.bash("git worktree remove --force ../exp").pre.deny_reason().is_some());
    talk.bash("git worktree remove ../exp");
    talk.stop("Done.");
    assert!(!sandbox.exists("../exp"));
    let outside = talk.json(Mod::ScopeCop, &["status"])["outside"].to_string();
    assert!(!outside.contains("flagged"), "{outside}");
}
