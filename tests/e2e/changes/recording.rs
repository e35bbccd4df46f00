//! What is seen, and under which turn.

use notary_tests::{Mod, Sandbox, Tool};
use serde_json::json;

use super::{begin, changes, files, next_turn, start, turn};

#[test]
fn edits_and_commands_are_listed_under_their_turn() {
    let (sandbox, mut talk) =
        start(&[("a.txt", "one\ntwo\n"), (".gitignore", ".env\n"), (".env", "KEY=1\n")]);
    assert!(talk.edit("a.txt", "two", "2\n3").pre.is_silent());
    talk.bash("ls");
    talk.bash("rm -rf build .env; cat > new.txt <<E\nhello\nE\nexit 3");
    next_turn(&mut talk);
    talk.bash("cat a.txt");

    let mut log = sandbox.json(Mod::Changes, &["log"]);
    log["session"].take();
    insta::assert_snapshot!(serde_json::to_string_pretty(&log).unwrap());
    insta::assert_snapshot!(changes(&talk, "log").ok(), @r"
    #1 one
      1.1 Edit a.txt
      1.2 Bash ls
      1.3 Bash rm -rf build .env; cat > new.txt <<E E exit 3 [recursive delete] [secret file]
      D .env -1
      M a.txt +2 -1
      A new.txt +1
    ");
    assert!(changes(&talk, "diff 1 new.txt").ok().ends_with("@@ -0,0 +1,1 @@\n+hello\n"));
}

#[test]
fn a_project_need_not_be_in_git() {
    let sandbox = Sandbox::without_git();
    sandbox.write("a.txt", "a");
    let mut talk = begin(&sandbox);
    talk.bash(
        "mkdir build node_modules; echo b > build/b.txt; echo c > node_modules/c.js; rm a.txt",
    );
    assert_eq!(files(&talk, 1), ["deleted a.txt", "created build/b.txt"]);
}

#[test]
fn notebooks_powershell_and_mcp_calls_are_seen() {
    let notebook = r#"{"cells":[{"cell_type":"code","id":"c1","source":["x=1"]}]}"#;
    let (sandbox, mut talk) = start(&[("n.ipynb", notebook)]);
    talk.call(Tool::notebook_edit("n.ipynb", "c1", "x=2"));
    for (tool, input, path) in [
        ("PowerShell", json!({ "command": "Set-Content p.txt hi" }), "p.txt"),
        ("mcp__files__put", json!({ "path": "m.txt" }), "m.txt"),
    ] {
        let mut call = talk.begin(Tool::new(tool, input));
        sandbox.write(path, "hi");
        call.result = Some(Ok(json!([])));
        talk.finish(call);
    }
    assert_eq!(files(&talk, 1), ["created m.txt", "modified n.ipynb", "created p.txt"]);
    changes(&talk, "revert 1 --yes").ok();
    assert_eq!(sandbox.read("n.ipynb"), notebook);
}

#[test]
fn a_second_write_in_the_same_tick_with_the_same_size_is_seen() {
    let (_sandbox, mut talk) = start(&[("a.txt", "0")]);
    for number in 1..=9 {
        talk.bash(&format!(
            "cp -p a.txt $TMPDIR/was; printf {number} > a.txt; touch -r $TMPDIR/was a.txt"
        ));
        assert_eq!(files(&talk, number), ["modified a.txt"]);
        next_turn(&mut talk);
    }
}

#[test]
fn a_checkout_is_one_folded_step_that_revert_leaves_to_git() {
    let sandbox = Sandbox::new();
    let fill = |text| {
        sandbox.sh(&format!(
            "for i in $(seq 500); do echo {text} > f$i.txt; done; git add .; git commit -qm {text}"
        ))
    };
    fill("main");
    sandbox.sh("git checkout -qb other");
    fill("other");
    sandbox.sh("git checkout -q main");
    let mut talk = begin(&sandbox);
    talk.bash("git checkout -q other && echo mine > own.txt");

    assert_eq!(turn(&talk, 1)["steps"][0]["moved_head"], true);
    let log = changes(&talk, "log").ok();
    assert!(log.contains("HEAD moved: git rewrote 500 files") && log.lines().count() < 6, "{log}");
    changes(&talk, "revert 1 --yes").ok();
    changes(&talk, "restore --modified --yes").exits(1);
    assert_eq!(sandbox.sh("git status --porcelain"), "");
}

#[test]
fn a_commit_is_no_move_and_work_that_a_reset_drops_comes_back() {
    let (sandbox, mut talk) = start(&[("a.txt", "1\n")]);
    sandbox.commit();
    talk.bash("echo 2 > a.txt && git commit -qam two");
    assert_eq!(turn(&talk, 1)["steps"][0]["moved_head"], false);
    next_turn(&mut talk);
    sandbox.write("a.txt", "uncommitted\n");
    talk.bash("git reset -q --hard HEAD~1");
    changes(&talk, "revert 2 --yes").ok();
    assert_eq!(sandbox.read("a.txt"), "uncommitted\n");
}

#[test]
fn a_subagents_late_work_belongs_to_the_turn_that_started_it() {
    let (sandbox, mut talk) = start(&[]);
    let agent = talk.spawn_agent("write helpers");
    next_turn(&mut talk);
    talk.write("main.txt", "m");
    // As the client does for a subagent with a worktree of its own.
    sandbox.write(".claude/worktrees/agent-1/old.txt", "checked out");
    talk.as_agent(&agent, |talk| {
        talk.write("helper.txt", "h");
        talk.bash("cd .claude/worktrees/agent-1 && echo w > w.txt");
    });
    talk.end_agent(&agent);

    assert_eq!(files(&talk, 1), ["created .claude/worktrees/agent-1/w.txt", "created helper.txt"]);
    assert_eq!(files(&talk, 2), ["created main.txt"]);
    assert!(
        changes(&talk, "log")
            .ok()
            .contains("  Subagent write helpers\n    1.1 Write helper.txt (subagent)\n")
    );
}

#[test]
fn escape_sequences_never_reach_the_terminal() {
    let (_sandbox, mut talk) = start(&[]);
    talk.stop("");
    talk.prompt("a \x1b]0;title\x07 prompt \u{9b}2J");
    talk.bash("printf '\x1b[2J' > '\x1b[31mname'");
    for command in ["log", "log --json", "show --all", "revert 2", "diff 2 --json"] {
        let text = changes(&talk, command).ok();
        assert!(
            text.contains("name") && !text.contains(['\x1b', '\x07', '\u{9b}']),
            "{command}: {text:?}"
        );
    }
}

#[test]
fn claudes_edit_after_a_checkout_is_its_own() {
    let sandbox = Sandbox::new();
    sandbox.sh("echo main > a; git add a; git commit -qm a; git checkout -qb b; echo branch > a; git commit -qam b; git checkout -q -");
    let mut talk = begin(&sandbox);
    talk.bash("git checkout -q b");
    talk.write("a", "claude\n");
    for command in ["revert 1 --yes", "restore --modified --yes"] {
        changes(&talk, command).ok();
        assert_eq!(sandbox.read("a"), "branch\n");
        changes(&talk, "redo --yes").ok();
    }
}
