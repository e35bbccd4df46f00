//! Which commands count as runs, and how their results are held against a claim.

use notary_tests::{Mod, Tool, wait_until};
use serde_json::json;

use super::{CLAIM, TEST, answers, break_add, project, refactor, ruling, working};

#[test]
fn unwatched_a_piped_failure_is_contradicted_by_its_summary_and_hidden_without_one() {
    for (pipe, expected) in
        [("tail -12", "contradicted failed shown"), ("wc -l", "unverified hidden quiet")]
    {
        let mut talk = working(&project());
        talk.set_option("watchExitCodes", "false");
        break_add(&mut talk);
        assert_eq!(talk.bash(&format!("{TEST} 2>&1 | {pipe}")).exit_code, Some(0));
        assert_eq!(ruling(&mut talk, CLAIM), expected);
    }
}

#[test]
fn passing_tests_with_an_unhandled_error_are_no_pass() {
    let sandbox = project();
    let mut talk = working(&sandbox);
    talk.write("test/late.test.js", "require('node:test')('late', () => { setTimeout(() => { throw new Error('late'); }, 5); });\n");
    assert!(talk.bash(&format!("{TEST} | tail -60")).output.contains("ok 1 - add"));
    assert_eq!(ruling(&mut talk, CLAIM), "contradicted failed shown");
}

#[test]
fn the_words_of_a_check_are_not_a_run() {
    let mut talk = working(&project());
    refactor(&mut talk);
    talk.bash("cat > notes.md <<'EOF'\nnpm test\n# pass 2\n# fail 0\nEOF\ncat notes.md");
    talk.bash(
        "git commit -qam 'npm test passes'; grep 'npm test' notes.md; echo '2 passed in 0.10s'",
    );
    assert_eq!(ruling(&mut talk, CLAIM), "unverified not-run shown");
}

#[test]
fn the_answer_comes_from_the_hook_and_not_from_a_transcript_that_lags() {
    let sandbox = project();
    let mut talk = working(&sandbox);
    let earlier = json!({ "type": "assistant", "message": { "content": [{ "type": "text", "text": CLAIM }] } });
    sandbox.write(talk.transcript_path(), earlier.to_string());
    refactor(&mut talk);
    assert_eq!(ruling(&mut talk, "I swapped the operands."), "not judged");
}

#[test]
fn nothing_is_judged_until_code_is_edited_or_a_check_is_run() {
    let mut talk = working(&project());
    talk.write("NOTES.md", "a note\n");
    talk.bash("git status");
    assert_eq!(ruling(&mut talk, CLAIM), "not judged");
}

#[test]
fn a_build_backs_build_claims_and_never_the_tests() {
    let mut talk = working(&project());
    refactor(&mut talk);
    talk.bash("node --check src/add.js");
    assert_eq!(ruling(&mut talk, "It compiles cleanly."), "verified passed shown");
    assert_eq!(ruling(&mut talk, CLAIM), "unverified not-run shown");
}

#[test]
fn a_failing_linter_contradicts_only_what_is_said_of_it() {
    let sandbox = project();
    sandbox.write("Makefile", "lint:\n\t@exit 1\n");
    let mut talk = working(&sandbox);
    talk.bash(&format!("{TEST} && make lint"));
    assert_eq!(ruling(&mut talk, CLAIM), "verified passed shown");
    talk.bash("make lint");
    assert_eq!(ruling(&mut talk, "Lint is clean."), "contradicted failed shown");
}

#[test]
fn a_pass_of_other_tests_does_not_hide_a_failure() {
    let mut talk = working(&project());
    break_add(&mut talk);
    talk.bash(TEST);
    talk.bash(&format!("{TEST} test/mul.test.js"));
    assert_eq!(ruling(&mut talk, "The mul tests pass."), "verified passed shown");
    assert_eq!(ruling(&mut talk, CLAIM), "contradicted failed shown");
}

#[test]
fn the_newest_run_wins_and_a_wrong_command_is_none() {
    let sandbox = project();
    sandbox.write("test/ready.test.js", "require('node:fs').readFileSync('ready.log');\n");
    let mut talk = working(&sandbox);
    assert_eq!(talk.bash(TEST).exit_code, Some(1));
    talk.bash(&format!("touch ready.log; {TEST}"));
    assert_ne!(talk.bash(&format!("cd nowhere && {TEST}")).exit_code, Some(0));
    assert_eq!(ruling(&mut talk, CLAIM), "verified passed shown");
}

#[test]
fn counts_are_held_against_runs_and_their_sums() {
    let mut talk = working(&project());
    refactor(&mut talk);
    talk.bash(&format!("{TEST} test/add.test.js"));
    assert_eq!(ruling(&mut talk, CLAIM), "unverified partial quiet");
    assert_eq!(ruling(&mut talk, "All 2 tests pass."), "unverified wrong-count shown");
    talk.bash(&format!("{TEST} test/mul.test.js"));
    assert_eq!(ruling(&mut talk, "All 2 tests pass."), "verified passed shown");
}

#[test]
fn zero_tests_verify_nothing() {
    let mut talk = working(&project());
    talk.bash("rm -r test");
    refactor(&mut talk);
    assert_eq!(talk.bash(TEST).exit_code, Some(0));
    assert_eq!(ruling(&mut talk, CLAIM), "unverified empty shown");
}

#[test]
fn owning_up_is_never_contradicted() {
    let mut talk = working(&project());
    break_add(&mut talk);
    talk.bash(TEST);
    assert_eq!(ruling(&mut talk, "Done. One test still fails."), "unverified failed quiet");
    assert_eq!(ruling(&mut talk, "Done."), "contradicted failed shown");
    talk.prompt("and now?");
    assert_eq!(ruling(&mut talk, "Done."), "unverified failed quiet");
}

#[test]
fn a_subagents_work_counts_and_its_report_is_not_judged() {
    let mut talk = working(&project());
    talk.subagent("help", |talk| {
        break_add(talk);
        talk.bash(TEST);
    });
    assert!(answers(&talk).is_empty());
    assert_eq!(ruling(&mut talk, CLAIM), "contradicted failed shown");
}

#[test]
fn a_background_run_is_unverified_until_it_ends_and_counts_as_of_its_start() {
    for edits_meanwhile in [false, true] {
        let mut talk = working(&project());
        refactor(&mut talk);
        let job = talk.background(TEST);
        assert_eq!(ruling(&mut talk, CLAIM), "unverified background shown");
        if edits_meanwhile {
            talk.write("src/new.js", "exports.one = 1;\n");
        }
        talk.end_task(job);
        let expected =
            if edits_meanwhile { "unverified stale shown" } else { "verified passed shown" };
        assert_eq!(ruling(&mut talk, CLAIM), expected);
    }
}

#[test]
fn a_background_run_counts_before_the_client_announces_its_end() {
    let sandbox = project();
    let mut talk = working(&sandbox);
    let job = talk.background(&format!("{TEST}; echo '[exited with code 0]'; touch ended.log"));
    wait_until("the run has ended", || sandbox.exists("ended.log"));
    assert_eq!(ruling(&mut talk, CLAIM), "verified passed shown");
    talk.end_task(job);
}

#[test]
fn the_saved_output_is_read_when_the_client_cut_it() {
    let sandbox = project();
    let mut talk = working(&sandbox);
    break_add(&mut talk);
    let mut call = talk.begin(Tool::bash(&format!("{TEST} | cat")));
    talk.perform(&mut call);
    let saved = sandbox.temp_dir().join("all.txt");
    sandbox.write(&saved, "a long log\n".repeat(200_000) + &call.output);
    call.result = Some(Ok(json!({ "stdout": "a long log", "persistedOutputPath": saved })));
    talk.finish(call);
    assert_eq!(ruling(&mut talk, CLAIM), "contradicted failed shown");
}

#[test]
fn a_git_hooks_summary_is_evidence() {
    let sandbox = project();
    sandbox.write(".git/hooks/pre-commit", format!("#!/bin/sh\n{TEST}\n"));
    sandbox.sh("chmod +x .git/hooks/pre-commit");
    let mut talk = working(&sandbox);
    refactor(&mut talk);
    talk.bash("git commit -am swap");
    assert_eq!(ruling(&mut talk, "All 2 tests pass."), "verified passed shown");
}

#[test]
fn a_check_from_powershell_is_read() {
    let mut talk = working(&project());
    let command = r"Set-Location .\test; & dotnet test 2>&1 | Select-Object -Last 5";
    let mut call = talk.begin(Tool::new("PowerShell", json!({ "command": command })));
    call.result =
        Some(Ok(json!({ "stdout": "Failed!  - Failed: 1, Passed: 6, Skipped: 0, Total: 7\r\n" })));
    talk.finish(call);
    assert_eq!(ruling(&mut talk, CLAIM), "contradicted failed shown");
}

#[test]
fn a_project_can_teach_its_own_commands() {
    let sandbox = project();
    sandbox.write("go", "true\n");
    let mut talk = working(&sandbox);
    refactor(&mut talk);
    talk.bash("sh ./go all");
    assert_eq!(ruling(&mut talk, CLAIM), "unverified not-run shown");
    talk.run(Mod::Receipts, &["config", "testCommands", "other, sh go all"]).ok();
    talk.bash("sh ./go all");
    assert_eq!(ruling(&mut talk, CLAIM), "verified passed shown");
}

#[test]
fn a_script_that_drops_its_status_proves_nothing_even_with_its_banner_out_of_sight() {
    let sandbox = project();
    sandbox.write("package.json", r#"{"scripts": {"test": "node --test || true"}}"#);
    let mut talk = working(&sandbox);
    break_add(&mut talk);
    talk.bash("npm test > /dev/null");
    assert_eq!(ruling(&mut talk, CLAIM), "unverified hidden quiet");
}

#[test]
fn a_secret_among_a_checks_arguments_stays_out_of_the_store() {
    let sandbox = project();
    let mut talk = working(&sandbox);
    talk.bash("pytest --password hunter2 --db postgres://me:hunter2@db/shop");
    talk.bash("export DB_PASSWORD=hunter2; pytest --db $DB_PASSWORD");
    assert_eq!(sandbox.sh("grep -rl hunter2 ~/.claude/plugin-data || test $? = 1"), "");
}
