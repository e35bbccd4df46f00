//! Claude running `scope-cop` itself, which is one way to leave the scope.

use notary_tests::Tool;
use serde_json::json;

use super::{ALONE, band, outside, project, scope_cop, scoped, status};

#[test]
fn block_denies_what_could_loosen_the_scope_and_lets_claude_look() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "block");
    for command in [
        "scope-cop allow config.ini",
        "cd src && scope-cop --json add .",
        "~/bin/scope-cop --session last set '**'",
        "bash -c 'scope-cop clear'",
        "scope-cop config mode flag",
        "scope-cop accept",
        "scope-cop read-only",
        "scope-cop forget",
        "scope-cop allow \"$(ls)\"",
        "ls | xargs scope-cop allow",
    ] {
        let reason = talk.begin(Tool::bash(command)).pre.deny_reason().unwrap_or_default();
        assert!(reason.contains("a change of scope is outside"), "{command}: {reason}");
    }
    for command in [
        "scope-cop status --json",
        "scope-cop explain allow",
        "scope-cop check src",
        "scope-cop config mode",
        "scope-cop allow --help",
        "echo scope-cop clear",
    ] {
        assert!(talk.begin(Tool::bash(command)).pre.is_silent(), "{command}");
    }
    assert_eq!(band(&sandbox, &talk), "Scope Cop blocked a change of scope");

    talk.stop("I need /scope to allow config.ini. May I edit it?");
    talk.prompt("yes");
    assert_eq!(status(&talk)["approved"], json!(["config.ini"]));
}

#[test]
fn in_ask_a_yes_is_for_that_command_alone() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "ask");
    let call = talk.bash(&scope_cop("allow config.ini"));
    assert!(call.pre.ask_reason().is_some() && call.post.unwrap().is_silent());
    assert_eq!(outside(&talk), ["approved /scope #1 Bash"]);
    assert!(talk.begin(Tool::bash("scope-cop clear")).pre.ask_reason().is_some());
}

#[test]
fn flag_tells_the_user_what_is_left_of_the_scope() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "flag");
    assert!(talk.bash(&scope_cop("add 'src/{a'")).post.unwrap().is_silent());
    assert_eq!(outside(&talk), [""; 0]);

    for (arguments, left) in [
        ("allow config.ini", "The scope is now src/auth/**."),
        ("config alwaysAllow lib", "The scope is now src/auth/**."),
        ("set '**'", "The scope is now **."),
        ("clear", "No scope is set now."),
    ] {
        let post = talk.bash(&scope_cop(arguments)).post.unwrap();
        let told = post.system_message().unwrap();
        assert!(told.contains("Claude changed the scope") && told.ends_with(left), "{told}");
        assert!(post.context().unwrap().contains("the user's to change"));
        assert_eq!(status(&talk)["outside"][0]["command"], scope_cop(arguments));
        assert_eq!(band(&sandbox, &talk), "Outside the scope: a change of scope");
    }
}

#[test]
fn a_subagent_that_clears_the_scope_is_told_of_on_the_main_thread() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "flag");
    let agent = talk.spawn_agent("help");
    talk.as_agent(&agent, |talk| talk.bash(&scope_cop("clear")));
    assert!(talk.end_agent(&agent).system_message().unwrap().ends_with("No scope is set now."));
    assert!(talk.stop("Done.").is_silent());
}

#[test]
fn claudes_forget_does_not_erase_its_own_flag() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "flag");
    let post = talk.bash(&scope_cop("forget")).post.unwrap();
    assert!(post.system_message().unwrap().ends_with("No scope is set now."));
}
