//! Turns, on inputs recorded from the real client.

use std::fmt::Write;

use notary_core::client::HookInput;
use notary_core::event::EventKind;
use notary_core::event::turns::{Mark, Turns};

/// Plays recordings as one conversation. Gives each prompt's, call's and answer's turn, with a line
/// for each turn that begins and `@` for a subagent.
fn play(recordings: &[&str]) -> String {
    let (mut turns, mut rebuilt) = (Turns::default(), Turns::default());
    let mut told = String::new();
    for name in recordings {
        for line in std::fs::read_to_string(super::fixture(&format!("payloads/{name}.jsonl")))
            .unwrap()
            .lines()
        {
            let Some(HookInput { event, .. }) = HookInput::parse(line.as_bytes()).unwrap() else {
                continue;
            };
            let (turn, marks) = turns.observe(&event);
            for mark in &marks {
                rebuilt.apply(turn, mark);
                match mark {
                    Mark::Began { prompt, .. } => write!(told, "\n{turn} {prompt:?}:").unwrap(),
                    Mark::Joined { prompts } => write!(told, " joined{prompts:?}").unwrap(),
                    _ => {}
                }
            }
            let word = match &event.kind {
                EventKind::CallEnd { call, .. } => call.tool_name.as_str(),
                EventKind::TasksEnded(_) => "notified",
                EventKind::Answer { .. } => "answer",
                EventKind::Interrupt { .. } => "esc",
                _ => continue,
            };
            write!(told, " {}{word}{turn}", if event.agent.is_some() { "@" } else { "" }).unwrap();
        }
    }
    assert_eq!(rebuilt, turns, "the marks alone rebuild the state");
    told.trim_start().to_owned()
}

#[test]
fn a_queued_prompt_joins_the_running_turn_or_runs_next() {
    insta::assert_snapshot!(play(&["queued-prompt-mid-turn", "queued-prompt-after-turn"]), @r#"
    #1 "slow": joined["queued"] Bash#1 Bash#1 answer#1
    #2 "slow2": answer#2
    #3 "hello": answer#3
    "#);
}

#[test]
fn a_notification_continues_the_turn_that_started_its_task() {
    insta::assert_snapshot!(play(&["bash-background", "bash-background-ends-mid-turn", "subagents-parallel"]), @r#"
    #1 "bg": Bash#1 answer#1 notified#1 answer#1
    #2 "bgmid": Bash#2 Bash#2 notified#2 Bash#2 answer#2
    #3 "two": Agent#3 Agent#3 answer#3 @Bash#3 @Bash#3 notified#3 answer#3 notified#3 answer#3
    "#);
}

#[test]
fn a_late_subagent_stays_with_its_turn() {
    insta::assert_snapshot!(play(&["subagent-background", "resume"]), @r#"
    #1 "bga": Agent#1 answer#1 @Write#1
    #2 "hello": answer#2 @Bash#1 @Write#1 notified#1 answer#1
    #3 "hello": answer#3
    "#);
}

#[test]
fn esc_ends_a_turn_and_a_bang_command_has_its_own() {
    insta::assert_snapshot!(play(&["queued-prompt-mid-turn", "user-shell-mode", "esc-mid-tool", "stop-block"]), @r#"
    #1 "slow": joined["queued"] Bash#1 Bash#1 answer#1
    #2 "": answer#2
    #3 "esc": esc#3
    #4 "block": answer#4 answer#4
    "#);
}

#[test]
fn built_in_commands_make_no_turn_and_custom_ones_do() {
    insta::assert_snapshot!(play(&["terminal-closed", "compact", "clear", "slash-commands"]), @r#"
    #1 "kill": Bash#1 answer#1
    #2 "hello": answer#2
    #3 "hello": answer#3
    #4 "/hi": answer#4
    #5 "/sh": answer#5
    "#);
}
