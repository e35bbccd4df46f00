//! Scope Cop: alone and with Changes, as a binary and in the real client.

mod approval;
mod check;
mod client;
mod commits;
mod default_scope;
mod faults;
mod limits;
mod modes;
mod output;
mod own_commands;
mod read_only;
mod scopes;
mod with_changes;
mod worktrees;

use notary_tests::{Conversation, Mod, Output, Sandbox, Tool};
use serde_json::{Value, json};

const ALONE: &[Mod] = &[Mod::ScopeCop];
const WITH_CHANGES: &[Mod] = &[Mod::Changes, Mod::ScopeCop];

fn project() -> Sandbox {
    let sandbox = Sandbox::named("my café app");
    for path in ["src/auth/login.js", "src/auth/token.js", "src/app.js", "lib/a.js", "lib/b.js"] {
        sandbox.write(path, "old\n");
    }
    sandbox.write("config.ini", "port=8080\n");
    sandbox.commit();
    sandbox
}

/// A conversation in its first turn, with `src/auth` for its scope.
fn scoped(sandbox: &Sandbox, installed: &[Mod], mode: &str) -> Conversation {
    let mut talk = Conversation::new(sandbox, installed);
    talk.set_option("mode", mode);
    talk.session_start("startup");
    talk.run(Mod::ScopeCop, &["set", "src/auth"]).ok();
    talk.prompt("work");
    talk
}

/// A write that no reading of the command line could find.
fn scripted(path: &str) -> String {
    format!(r#"node -e 'require("fs").appendFileSync("{path}", "more")'"#)
}

/// A command line that runs the real binary.
fn scope_cop(arguments: &str) -> String {
    format!("'{}' {arguments}", Mod::ScopeCop.binary().display())
}

fn is_denied(talk: &Conversation, path: &str) -> bool {
    talk.begin(Tool::write(path, "new")).pre.deny_reason().is_some()
}

fn status(talk: &Conversation) -> Value {
    talk.json(Mod::ScopeCop, &["status"])
}

/// Each entry as `state path #turn tool`.
fn entries(list: &Value) -> Vec<String> {
    let entry = |it: &Value| {
        let [state, path, tool] = ["state", "path", "tool"].map(|key| it[key].as_str().unwrap());
        format!("{state} {path} #{} {tool}", it["turn"])
    };
    list.as_array().unwrap().iter().map(entry).collect()
}

fn outside(talk: &Conversation) -> Vec<String> {
    entries(&status(talk)["outside"])
}

/// What the module in the client would be answered.
fn ui(sandbox: &Sandbox, talk: &Conversation, state: &Value, trigger: &Value) -> Value {
    let request = json!({
        "session": talk.session_id, "root": sandbox.project(), "state": state, "trigger": trigger,
    });
    let mut command = sandbox.command(Mod::ScopeCop.binary());
    Output::with_input(command.arg("ui"), request.to_string()).exits(0).json()
}

fn slash(sandbox: &Sandbox, talk: &Conversation, line: &str) -> String {
    let response = ui(sandbox, talk, &Value::Null, &json!({ "command": line }));
    response["output"]["text"].as_str().unwrap().to_owned()
}

/// The band's words at the end of a turn. Empty if there is no band.
fn band(sandbox: &Sandbox, talk: &Conversation) -> String {
    let response = ui(sandbox, talk, &Value::Null, &json!("turn_end"));
    let spans = response["band"]["spans"].as_array().into_iter().flatten();
    spans.map(|span| span["text"].as_str().unwrap()).collect()
}
