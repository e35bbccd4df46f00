//! Checks whose output does not come with a shell's call of them.

use notary_tests::Tool;
use serde_json::json;

use super::{CLAIM, TEST, break_add, pretend, project, refactor, ruling, working};

#[test]
fn a_log_that_is_shown_later_settles_the_run_that_wrote_it() {
    for (shows, expected) in [
        ("tail -20 ../run.log", "contradicted failed"),
        ("cd .. && grep -e '# pass' -e '# fail' run.log", "contradicted failed"),
        ("cp ../run.log ../other.log; cat ../other.log", "unverified hidden"),
        ("head -1 ../run.log", "unverified hidden"),
    ] {
        let mut talk = working(&project());
        talk.set_option("watchExitCodes", "false");
        break_add(&mut talk);
        talk.bash(&format!("{TEST} > ../run.log 2>&1; echo done"));
        talk.bash(shows);
        let ruling = ruling(&mut talk, CLAIM);
        assert!(ruling.starts_with(expected), "{ruling} after {shows}");
    }
}

#[test]
fn a_log_speaks_of_the_code_that_its_run_saw() {
    let mut talk = working(&project());
    talk.set_option("watchExitCodes", "false");
    talk.bash(&format!("{TEST} > ../run.log 2>&1; echo done"));
    refactor(&mut talk);
    talk.bash("cat ../run.log");
    assert_eq!(ruling(&mut talk, CLAIM), "unverified stale shown");
}

#[test]
fn a_failure_in_the_output_file_of_a_background_command_counts() {
    let mut talk = working(&project());
    refactor(&mut talk);
    pretend(&mut talk, "pytest | tail", json!({ "stdout": "", "backgroundTaskId": "b1" }));
    pretend(&mut talk, "cat /tasks/b1.output", json!({ "stdout": "1 failed, 2 passed in 0.20s" }));
    assert_eq!(ruling(&mut talk, CLAIM), "contradicted failed shown");
}

#[test]
fn a_check_through_an_mcp_tool_counts_by_its_output_alone() {
    let blocks = |text| json!([{ "type": "text", "text": text }]);
    for (input, response, expected) in [
        (json!({ "command": "pytest" }), json!("3 passed in 0.20s"), "verified passed"),
        (
            json!({ "language": "bash", "code": "pytest" }),
            blocks("1 failed in 0.20s"),
            "contradicted failed",
        ),
        (json!({ "command": "pytest" }), blocks("Started."), "unverified hidden"),
        (json!({ "query": "pytest" }), blocks("3 passed in 0.20s"), "unverified not-run"),
    ] {
        let mut talk = working(&project());
        refactor(&mut talk);
        let mut call = talk.begin(Tool::new("mcp__box__run", input));
        call.result = Some(Ok(response));
        talk.finish(call);
        let ruling = ruling(&mut talk, CLAIM);
        assert!(ruling.starts_with(expected), "{ruling}");
    }
}
