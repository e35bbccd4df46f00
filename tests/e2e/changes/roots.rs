//! Work in worktrees and other repositories, and the sandbox's placeholders.

use notary_tests::{Conversation, Sandbox, Tool};
use serde_json::json;

use super::{begin, changes, files, next_turn, turn, unseen};

/// No reading of this command tells what it removes.
const REMOVE: &str = "echo config.ini | sh -c 'read f; rm $f'";

fn project(set_up: &str) -> (Sandbox, Conversation) {
    let sandbox = Sandbox::new();
    sandbox.write("src/a.js", "1");
    sandbox.write("config.ini", "port");
    sandbox.commit();
    sandbox.sh(set_up);
    let talk = begin(&sandbox);
    (sandbox, talk)
}

/// A turn's files, with the sandbox's own folder as `..`.
fn listed(sandbox: &Sandbox, talk: &Conversation, number: u32) -> Vec<String> {
    let shorten = |file: String| file.replace(sandbox.root().to_str().unwrap(), "..");
    files(talk, number).into_iter().map(shorten).map(|it| it.replace('?', "")).collect()
}

#[test]
fn a_script_in_another_root_is_seen_and_reverted_with_the_rest() {
    for (set_up, folder) in [
        ("git worktree add -q ../exp", "../exp"),
        ("git worktree add -q .claude/worktrees/feat", ".claude/worktrees/feat"),
        ("git clone -q . ../lib", "../lib"),
    ] {
        let (sandbox, mut talk) = project(set_up);
        talk.bash(&format!("echo 2 > src/a.js; (cd {folder} && {REMOVE})"));
        let mut expected = [format!("deleted {folder}/config.ini"), "modified src/a.js".to_owned()];
        expected.sort();
        assert_eq!(listed(&sandbox, &talk, 1), expected);
        assert_eq!(unseen(&talk, 1), "");
        changes(&talk, "revert 1 --yes").ok();
        assert_eq!(
            [sandbox.read(format!("{folder}/config.ini")), sandbox.read("src/a.js")],
            ["port", "1"]
        );
    }
}

#[test]
fn a_call_is_not_blamed_for_a_root_that_it_cannot_reach() {
    let (sandbox, mut talk) = project("git worktree add -q trees/job");
    talk.write("trees/job/src/a.js", "2");
    next_turn(&mut talk);
    let call = talk.begin(Tool::bash("touch $(echo made)"));
    sandbox.write("trees/job/config.ini", "a subagent's");
    talk.finish(call);
    assert_eq!(listed(&sandbox, &talk, 2), ["created made"]);
}

#[test]
fn making_a_worktree_lists_no_files_and_work_in_the_same_command_is_a_gap() {
    let (_sandbox, mut talk) = project("true");
    talk.bash("git worktree add -q trees/one");
    assert!(turn(&talk, 1).is_null());
    talk.bash(&format!("git worktree add -q ../two && (cd ../two && {REMOVE})"));
    assert!(
        files(&talk, 1).is_empty() && unseen(&talk, 1).contains("/two"),
        "{}",
        unseen(&talk, 1)
    );
}

#[test]
fn what_a_removed_worktree_discarded_comes_back() {
    for by_tool in [false, true] {
        let (sandbox, mut talk) = project(
            "git worktree add -q trees/job; cd trees/job; echo work > n.txt; echo 2 > src/a.js",
        );
        let remove = "git worktree remove --force trees/job";
        if by_tool {
            let call = |event| {
                let folder = sandbox.path(if event == "PreToolUse" { "trees/job" } else { "" });
                let input = json!({ "action": "remove" });
                json!({ "tool_name": "ExitWorktree", "tool_input": input, "tool_use_id": "a", "cwd": folder })
            };
            talk.send("PreToolUse", call("PreToolUse"));
            sandbox.sh(remove);
            talk.send("PostToolUse", call("PostToolUse"));
        } else {
            talk.bash(remove);
        }
        assert_eq!(files(&talk, 1), ["deleted trees/job/n.txt", "deleted trees/job/src/a.js"]);
        assert_eq!(unseen(&talk, 1), "");
        changes(&talk, "restore --yes").ok();
        assert_eq!(sandbox.read("trees/job/n.txt"), "work\n");
    }
}

#[test]
fn never_copy_holds_from_the_top_of_each_root() {
    let sandbox = Sandbox::new();
    sandbox.sh("git init -q ../lib; mkdir ../lib/conf; printf hunter2 > ../lib/conf/prod");
    let mut talk = Conversation::new(&sandbox, &[notary_tests::Mod::Changes]);
    talk.set_option("neverCopy", "conf/prod");
    talk.prompt("one");
    talk.bash("rm ../lib/conf/prod");
    assert!(
        unseen(&talk, 1).contains("neverCopy") && !super::copy_path(&sandbox, "hunter2").exists()
    );
}

#[test]
fn the_sandboxes_placeholders_are_nobodys_and_a_real_write_there_counts() {
    let (sandbox, mut talk) = project("true");
    let names = ".bashrc .mcp.json .gitmodules .claude/settings.json";
    let call = talk.begin(Tool::bash("make"));
    sandbox.sh(&format!("mkdir -p .claude/.cc-writes; touch {names}; chmod 444 {names}"));
    talk.finish(call);
    assert!(turn(&talk, 1).is_null());

    talk.bash("rm -f .bashrc .claude/settings.json; chmod 644 .mcp.json; echo {} > .mcp.json");
    assert_eq!(files(&talk, 1), ["created .mcp.json"]);
}
