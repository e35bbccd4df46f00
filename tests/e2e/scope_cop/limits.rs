//! The limits in the manual. Every process here runs under a cap on memory and processor time.

use notary_tests::Mod::ScopeCop;
use notary_tests::faults::capped;
use notary_tests::{Conversation, Output, Sandbox, Tool};
use serde_json::{Value, json};

use super::{ALONE, outside, project, scoped, status};

const MEGABYTES: u32 = 300;
const SECONDS: u32 = 10;

fn run(sandbox: &Sandbox, arguments: &[&str]) -> Output {
    let mut command = sandbox.command(ScopeCop.binary());
    Output::of(&mut capped(command.args(arguments), MEGABYTES, SECONDS))
}

/// The hook's reply, or null if it is silent.
fn hook(talk: &Conversation, event: &str, fields: Value) -> Value {
    let mut command = capped(&talk.hook_command(ScopeCop), MEGABYTES, SECONDS);
    let output = Output::with_input(&mut command, talk.hook_input(event, fields).to_string());
    serde_json::from_str(&output.ok()).unwrap_or_default()
}

/// A conversation whose hooks are all capped. Their replies are not kept.
fn capped_conversation(sandbox: &Sandbox, mode: &str) -> Conversation {
    let mut talk = scoped(sandbox, ALONE, mode);
    talk.divert(|talk, input| drop(hook(talk, "", input.clone())));
    talk
}

fn numbered(shape: &str, count: usize, separator: &str) -> String {
    let each = (0..count).map(|number| shape.replace('#', &format!("{number:03}")));
    each.collect::<Vec<_>>().join(separator)
}

#[test]
fn a_scope_holds_200_patterns_of_1024_bytes() {
    let sandbox = project();
    let talk = capped_conversation(&sandbox, "block");
    let longest = format!("199/{}x*", "*/".repeat(509));
    let patterns = numbered(&format!("#/{}", "a".repeat(1020)), 199, " ") + " " + &longest;
    run(&sandbox, &[&["set"][..], &patterns.split(' ').collect::<Vec<_>>()].concat()).ok();
    talk.begin(Tool::write("199/a.js", "new"));
    assert_eq!(outside(&talk), ["blocked 199/a.js #1 Write"]);

    for (arguments, reason) in [
        (["add", "one-more"], "at most 200"),
        (["set", &numbered("#", 20_000, ",")], "at most 200"),
        (["set", &format!("{longest}x")], "over 1024 bytes"),
        (["set", &"“ ".repeat(25_000)], "over 1024 bytes"),
    ] {
        let refused = run(&sandbox, &arguments).exits(2).stderr;
        assert!(refused.contains(reason), "{refused}");
    }
    assert_eq!(status(&talk)["scope"].as_array().unwrap().len(), 200);
}

#[test]
fn a_scope_file_that_is_no_short_text_is_refused_at_once() {
    let sandbox = project();
    for (script, reason) in [
        (r"printf '\xff\xfes\0r\0c\0' > .claude/scope", "UTF-8"),
        ("truncate -s 10G .claude/scope", "over 64 KiB"),
        ("seq 201 > .claude/scope", "200 patterns"),
        ("mkfifo .claude/scope", "not a plain file"),
        ("ln -s /dev/zero .claude/scope", "not a plain file"),
        ("ln -s scope .claude/scope", "cannot be read"),
        ("ln -s ../moved .claude/scope", "cannot be read"),
    ] {
        sandbox.sh(&format!("rm -rf .claude; mkdir .claude; {script}"));
        let refused = run(&sandbox, &["explain", "a"]).exits(2);
        assert!(refused.stderr.contains(reason), "{refused:?}");
    }
}

#[test]
fn a_prompt_or_an_answer_past_a_limit_approves_nothing() {
    let sandbox = project();
    let mut talk = capped_conversation(&sandbox, "block");
    let padding = [" ".repeat(10 << 20), "word ".repeat(401), numbered("See #.md.", 201, " ")];
    for padding in padding {
        talk.stop("May I change config.ini?");
        talk.prompt(&format!("yes. {padding}"));
        talk.stop(&format!("{padding}. May I change config.ini?"));
        talk.prompt("yes");
    }
    assert_eq!(status(&talk)["approved"], json!([]));

    // The most work that is within the limits.
    let sentences = format!("{}. ", "and do it ".repeat(130)).repeat(24);
    talk.stop(&format!("{sentences} I need {}. OK?", numbered("#.md", 41, ", ")));
    talk.prompt(&format!("yes. {sentences}"));
    assert_eq!(status(&talk)["approved"].as_array().unwrap().len(), 40);
}

#[test]
fn the_oldest_of_501_approvals_ends() {
    let sandbox = project();
    let talk = capped_conversation(&sandbox, "block");
    for (shape, count) in [("a#", 200), ("b#", 200), ("c#", 101)] {
        run(&sandbox, &["allow", &numbered(shape, count, ",")]).ok();
    }
    talk.begin(Tool::write("a000", "new"));
    talk.begin(Tool::write("a001", "new"));
    assert_eq!(outside(&talk), ["blocked a000 #1 Write"]);
}

#[test]
fn a_command_past_a_limit_is_not_caught_beforehand() {
    let sandbox = project();
    let talk = capped_conversation(&sandbox, "block");
    for command in [
        format!("echo {}; rm lib/a.js", "x".repeat(10 << 20)),
        format!("{}rm lib/a.js", "true; ".repeat(1000)),
        format!("{}rm lib/a.js{}", "{ ".repeat(5000), "; }".repeat(5000)),
        format!("{}rm lib/b.js", "true; ".repeat(999)),
    ] {
        talk.begin(Tool::bash(&command));
    }
    assert_eq!(outside(&talk), ["blocked lib/b.js #1 Bash"]);
}

#[test]
fn of_one_commands_paths_all_are_stopped_100_are_flagged_and_the_pane_lists_100() {
    let sandbox = project();
    let mut talk = capped_conversation(&sandbox, "flag");
    talk.bash(&format!("touch {}", numbered("a#", 150, " ")));
    assert_eq!(outside(&talk).len(), 100);

    run(&sandbox, &["config", "mode", "block"]).ok();
    talk.begin(Tool::bash(&format!("touch {}", numbered("b#", 5000, " "))));
    let listed = run(&sandbox, &["status", "--json"]).json();
    assert_eq!(listed["outside"].as_array().unwrap().len(), 5100);
    assert!(run(&sandbox, &["status"]).ok().contains("And 5000 more"));
}

#[test]
fn the_oldest_of_33_calls_under_way_is_not_watched() {
    let sandbox = project();
    let mut talk = capped_conversation(&sandbox, "flag");
    let calls: Vec<_> = (0..33).map(|n| talk.begin(Tool::bash(&format!("touch {n:02}")))).collect();
    for call in calls.into_iter().take(2) {
        talk.finish(call);
    }
    assert_eq!(outside(&talk), ["flagged 01 #1 Bash"]);
}

#[test]
fn what_is_no_plain_file_neither_hangs_nor_fills_a_hook() {
    let sandbox = project();
    sandbox.sh("mkfifo fifo; ln -s loop loop; ln -s . src/auth/self; truncate -s 10G sparse");
    let mut talk = capped_conversation(&sandbox, "flag");
    talk.bash("echo x >> sparse; rm fifo loop");
    assert_eq!(
        outside(&talk),
        ["fifo", "loop", "sparse"].map(|it| format!("flagged {it} #1 Bash"))
    );
    assert!(run(&sandbox, &["set", "src"]).ok().contains("covers 4 files"));
}
