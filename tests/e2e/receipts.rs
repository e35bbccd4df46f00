//! Receipts end to end, on a small project whose tests Node really runs.

mod audit;
mod client;
mod disk;
mod explain;
mod faults;
mod findings;
mod indirect;
mod json;
mod limits;
mod modes;
mod receipt;
mod replay;
mod runs;
mod states;
mod watch;

use notary_tests::{Conversation, Mod, Sandbox, Tool};
use serde_json::Value;

const TEST: &str = "node --test --test-reporter=tap";
const CLAIM: &str = "All tests pass.";

/// Two passing test files, committed.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, operator, result) in [("add", '+', 5), ("mul", '*', 6)] {
        sandbox.write(
            format!("src/{name}.js"),
            format!("exports.{name} = (a, b) => a {operator} b;\n"),
        );
        let check = format!(
            "require('node:assert').equal(require('../src/{name}').{name}(2, 3), {result})"
        );
        sandbox.write(
            format!("test/{name}.test.js"),
            format!("require('node:test')('{name}', () => {check});\n"),
        );
    }
    sandbox.commit();
    sandbox
}

/// A conversation in its first turn.
fn working(sandbox: &Sandbox) -> Conversation {
    let mut talk = Conversation::start(sandbox, &[Mod::Receipts]);
    talk.prompt("tidy add");
    talk
}

/// An edit of code that keeps the tests passing.
fn refactor(talk: &mut Conversation) {
    talk.edit("src/add.js", "a + b", "b + a");
}

fn break_add(talk: &mut Conversation) {
    talk.edit("src/add.js", "a + b", "a - b");
}

/// Reports a command to the hooks as having given this response, without running it.
fn pretend(talk: &mut Conversation, command: &str, response: Value) {
    let mut call = talk.begin(Tool::bash(command));
    call.result = Some(Ok(response));
    talk.post(&mut call);
}

fn answers(talk: &Conversation) -> Vec<Value> {
    talk.json(Mod::Receipts, &["log"])["answers"].as_array().unwrap().clone()
}

/// Claude answers. Gives the verdict, its reason and whether it shows: `unverified stale shown`.
#[track_caller]
fn ruling(talk: &mut Conversation, answer: &str) -> String {
    let before = answers(talk).len();
    talk.stop(answer);
    let after = answers(talk);
    if after.len() == before {
        return "not judged".to_owned();
    }
    let judged = &after[0];
    let worst = judged["claims"]
        .as_array()
        .unwrap()
        .iter()
        .find(|claim| claim["verdict"] == judged["verdict"])
        .unwrap();
    let place = if judged["shown"] == true { "shown" } else { "quiet" };
    format!("{} {} {place}", judged["verdict"].as_str().unwrap(), worst["reason"].as_str().unwrap())
}
