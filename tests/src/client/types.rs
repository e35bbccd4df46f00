//! The client's own type declarations, which are Anthropic's and so not in this repository.

use std::path::PathBuf;

use serde_json::json;

use crate::script::{bash, call, say};
use crate::{Client, PINNED_CLIENT, Sandbox, Tool, checkout};

/// Fetches them on first use. The client unpacks them when the model loads its skill for writing
/// plugins, and removes them as it exits.
pub fn client_types() -> PathBuf {
    let types = checkout().join("target/types/claude-code.d.ts");
    let is_pinned =
        |text: String| text.lines().next().is_some_and(|top| top.contains(PINNED_CLIENT));
    if !fs_err::read_to_string(&types).is_ok_and(is_pinned) {
        let sandbox = Sandbox::without_git();
        let mut client = Client::new(&sandbox, PINNED_CLIENT);
        let load = call(Tool::new("Skill", json!({ "skill": "plugin-authoring" })));
        let keep = bash(r#"cp "$(find "$CLAUDE_CODE_TMPDIR" -name claude-code.d.ts | head -1)" ."#);
        client.model.on("types", [load, keep, say("Copied.")]);
        client.ask("types");
        sandbox.write(&types, sandbox.read_bytes("claude-code.d.ts"));
    }
    types
}
