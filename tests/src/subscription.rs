//! Which events the client sends a plugin, as its `hooks.json` asks for them.

use std::path::Path;

use serde_json::Value;

pub(crate) fn asks_for(plugin_dir: &Path, input: &Value) -> bool {
    let text = fs_err::read_to_string(plugin_dir.join("hooks/hooks.json")).unwrap();
    let manifest: Value = serde_json::from_str(&text).unwrap();
    let event = input["hook_event_name"].as_str().expect("an input names its event");
    let mut groups = manifest["hooks"][event].as_array().into_iter().flatten();
    groups.any(|group| match (group["matcher"].as_str(), input["tool_name"].as_str()) {
        (Some(matcher), Some(tool)) => matches(matcher, tool),
        _ => true,
    })
}

/// The client reads a matcher as a JavaScript pattern, which it does not anchor.
pub fn matches(matcher: &str, tool: &str) -> bool {
    regress::Regex::new(matcher).unwrap().find(tool).is_some()
}
