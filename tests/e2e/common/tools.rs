//! Which tools the hooks are run for, and the tools other than Bash that run commands.

use notary_core::client::tools::{EDIT_TOOLS, HARMLESS_TOOLS};
use notary_tests::{Conversation, Mod, Sandbox, Tool, client_types, subscription};
use serde_json::{Value, json};

#[test]
fn the_matchers_leave_out_the_harmless_tools_and_no_others() {
    for which in Mod::ALL {
        let text = fs_err::read_to_string(which.plugin_dir().join("hooks/hooks.json")).unwrap();
        let manifest: Value = serde_json::from_str(&text).unwrap();
        for event in ["PreToolUse", "PostToolUse", "PostToolUseFailure"] {
            let matcher = manifest["hooks"][event][0]["matcher"].as_str().unwrap();
            assert_eq!(matcher, format!("^(?!(?:{HARMLESS_TOOLS})$)"), "{which:?} {event}");
            for (tool, is_matched) in
                [("Read", false), ("ReadAndWrite", true), ("mcp__a__Read", true)]
            {
                assert_eq!(subscription::matches(matcher, tool), is_matched, "{tool}");
            }
        }
    }
}

#[test]
fn no_harmless_tool_takes_a_command_or_a_files_content_in_the_clients_types() {
    /// Tools of older clients, or of builds that search without a shell.
    const UNDECLARED: [&str; 8] =
        ["BashOutput", "Glob", "Grep", "KillShell", "LS", "NotebookRead", "TaskOutput", "TodoRead"];
    const WRITING_INPUTS: [&str; 8] = [
        "command",
        "script",
        "content",
        "new_string",
        "new_source",
        "edits",
        "out_dir",
        "destination",
    ];

    let types = fs_err::read_to_string(client_types()).unwrap();
    let (_, inputs) = types.rsplit_once("  interface BuiltinToolInputs {\n").unwrap();
    let inputs = format!("\n{}", inputs.split_once("\n  }\n").unwrap().0);
    let writes = |tool: &str| {
        let (_, rest) = inputs.split_once(&format!("\n    {tool}: "))?;
        let lines = rest.lines().skip(1).take_while(|line| line.starts_with("      "));
        let mut fields = lines.filter_map(|line| line[6..].split([':', '?']).next());
        Some(fields.any(|field| WRITING_INPUTS.contains(&field)))
    };
    for tool in HARMLESS_TOOLS.split('|') {
        assert_eq!(writes(tool), (!UNDECLARED.contains(&tool)).then_some(false), "{tool}");
    }
    for tool in EDIT_TOOLS.into_iter().chain(["Bash", "Monitor", "Workflow"]) {
        assert_eq!(writes(tool), (tool != "MultiEdit").then_some(true), "{tool}");
    }
}

#[test]
fn a_skills_commands_end_when_their_thread_moves_on() {
    let sandbox = Sandbox::new();
    sandbox.write("src/a.js", "1");
    sandbox.write("config.ini", "1");
    let mut talk = Conversation::start(&sandbox, &Mod::ALL);
    talk.run(Mod::ScopeCop, &["set", "src"]).ok();
    talk.prompt("/fix");
    let commands = ["rm config.ini", "PASSWORD=hunter2 touch src/b.js"];
    for (number, command) in commands.iter().enumerate() {
        let (id, input) = (format!("inner:preamble-{number}"), json!({ "command": command }));
        talk.send(
            "PreSkillShellCommand",
            json!({ "tool_name": "Bash", "tool_use_id": id, "tool_input": input }),
        );
    }
    assert_eq!(sandbox.sh("grep -rl hunter2 ~/.claude/plugin-data || test $? = 1"), "");
    sandbox.sh(&commands.join(";"));
    assert_eq!(talk.stop("Done.").context(), None, "a note at Stop would send Claude back");

    let steps = &talk.json(Mod::Changes, &["log"])["turns"][0]["steps"];
    assert_eq!(
        [&steps[0]["paths"], &steps[1]["paths"]],
        [&json!(["config.ini"]), &json!(["src/b.js"])]
    );
    assert_eq!(talk.json(Mod::ScopeCop, &["status"])["outside"][0]["path"], "config.ini");
}

#[test]
fn a_monitor_and_a_workflows_agents_work_for_the_turn_that_started_them() {
    let sandbox = Sandbox::new();
    let mut talk = Conversation::start(&sandbox, &[Mod::Changes]);
    talk.prompt("launch");
    let monitor = Tool::new("Monitor", json!({ "command": "sleep 9; touch watched" }));
    for (tool, task) in [(monitor, "m1"), (Tool::new("Workflow", json!({ "script": "" })), "w1")] {
        let mut call = talk.begin(tool);
        call.result = Some(Ok(json!({ "taskId": task })));
        talk.finish(call);
    }
    talk.stop("Launched.");
    talk.prompt("what is 2+2");
    talk.stop("Four.");

    let notice =
        |body| format!("<task-notification><task-id>m1</task-id>{body}</task-notification>");
    talk.prompt(&notice("<event>tick</event>"));
    sandbox.write("watched", "");
    talk.prompt(&notice("<status>completed</status>"));
    talk.prompt("and 3+3");
    for agent in ["a1", "a2"] {
        talk.send("SubagentStart", json!({ "agent_id": agent, "agent_type": "workflow-subagent" }));
        let input = json!({ "file_path": sandbox.path(agent), "content": "" });
        let call = json!({ "agent_id": agent, "tool_name": "Write", "tool_use_id": agent, "tool_input": input });
        talk.send("PreToolUse", call.clone());
        sandbox.write(agent, "");
        talk.send("PostToolUse", call);
    }
    let turns = talk.json(Mod::Changes, &["log"])["turns"].clone();
    let files = turns[0]["files"].as_array().unwrap().iter().map(|file| &file["path"]);
    assert_eq!(
        (&turns[0]["turn"], files.collect::<Vec<_>>()),
        (&json!(1), vec![&json!("a1"), &json!("a2"), &json!("watched")])
    );
}
