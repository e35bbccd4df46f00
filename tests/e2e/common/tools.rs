//! Which tools the hooks are run for.

use notary_core::client::tools::{EDIT_TOOLS, HARMLESS_TOOLS};
use notary_tests::{Mod, client_types, subscription};
use serde_json::Value;

#[test]
fn the_matchers_leave_out_the_harmless_tools_and_no_others() {
    for which in Mod::ALL {
        let text = fs_err::read_to_string(which.plugin_dir().join("hooks/hooks.json")).unwrap();
        let manifest: Value = serde_json::from_str(&text).unwrap();
        for event in ["PreToolUse", "PostToolUse", "PostToolUseFailure"] {
            let matcher = manifest["hooks"][event][0]["matcher"].as_str().unwrap();
            assert_eq!(matcher, format!("^(?!(?:{HARMLESS_TOOLS})$)"), "{which:?} {event}");
            for (tool, is_matched) in [("Read", false), ("ReadAndWrite", true), ("mcp__a__Read", true)] {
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
    const WRITING_INPUTS: [&str; 8] =
        ["command", "script", "content", "new_string", "new_source", "edits", "out_dir", "destination"];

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
