//! What `flag`, `ask` and `block` do with a call, with Scope Cop alone.

use notary_tests::Mod::ScopeCop;
use notary_tests::Tool;

use super::{ALONE, band, outside, project, scoped, status};

#[test]
fn flag_lets_an_edit_happen_and_tells_the_user_and_claude_once() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "flag");
    assert!(talk.edit("src/auth/login.js", "old", "new").post.unwrap().is_silent());
    assert!(talk.write("test/auth/login.test.js", "new").post.unwrap().is_silent());

    let call = talk.edit("config.ini", "8080", "9090");
    let post = call.post.unwrap();
    assert!(call.pre.is_silent() && call.batch.unwrap().is_silent());
    assert!(
        post.system_message().unwrap().contains("config.ini")
            && post.context().unwrap().contains("config.ini")
    );
    assert!(talk.edit("config.ini", "9090", "9091").post.unwrap().is_silent());
    assert!(talk.stop("Done.").is_silent());
    assert_eq!(outside(&talk), ["flagged config.ini #1 Edit"]);
    assert_eq!(band(&sandbox, &talk), "Outside the scope: config.ini");

    talk.prompt("more");
    talk.stop("Done.");
    assert_eq!(band(&sandbox, &talk), "");
}

#[test]
fn a_call_that_fails_is_declined_or_changes_nothing_is_not_flagged() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "flag");
    let mut failed = talk.begin(Tool::write("lib/a.js", "new"));
    failed.result = Some(Err("EACCES".to_owned()));
    talk.finish(failed);
    talk.bash("false && rm lib/a.js; perl -pi -e s/absent/x/ lib/*.js; touch a.bak; rm a.bak");
    talk.begin(Tool::write("config.ini", "new"));
    talk.decline();
    assert_eq!(outside(&talk), [""; 0]);
}

#[test]
fn of_the_files_that_sed_names_the_one_outside_is_flagged() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "flag");
    let command =
        "sed -i.bak s/old/new/ src/auth/login.js lib/a.js src/auth/token.js; rm lib/a.js.bak";
    talk.bash(command);
    assert_eq!(outside(&talk), ["flagged lib/a.js #1 Bash"]);
    assert_eq!(status(&talk)["outside"][0]["command"], command);
    assert!(talk.run(ScopeCop, &["status"]).ok().contains("cannot see what scripts"));
}

#[test]
fn a_path_is_judged_by_where_it_really_leads() {
    let sandbox = project();
    sandbox
        .sh("ln -s ../../lib src/auth/out; ln -s src/auth in; ln -s ../../config.ini src/auth/ini");
    let mut talk = scoped(&sandbox, ALONE, "flag");
    for path in ["src/auth/../app.js", "src/auth/out/a.js", "in/login.js", "../elsewhere.txt"] {
        talk.write(path, "new");
    }
    talk.bash("rm src/auth/ini");
    let elsewhere = format!("flagged {}/elsewhere.txt #1 Write", sandbox.root().display());
    assert_eq!(
        outside(&talk),
        [&elsewhere, "flagged lib/a.js #1 Write", "flagged src/app.js #1 Write"]
    );
}

#[test]
fn a_project_under_claude_or_tmp_is_not_always_allowed() {
    for name in ["home/.claude/plans/app", "app/.claude/worktrees/one", "tmp/app"] {
        let sandbox = notary_tests::Sandbox::named(name);
        let mut talk = scoped(&sandbox, ALONE, "flag");
        talk.write("lib/a.js", "new");
        talk.write(sandbox.temp_dir().join("scratch.txt").to_str().unwrap(), "new");
        assert_eq!(outside(&talk), ["flagged lib/a.js #1 Write"], "{name}");
    }
}

#[test]
fn a_late_subagent_is_flagged_in_its_own_turn_and_announced_on_the_main_thread() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "flag");
    let agent = talk.spawn_agent("help");
    talk.stop("Started.");
    talk.prompt("meanwhile");
    let post = talk.as_agent(&agent, |talk| talk.write("lib/a.js", "new")).post.unwrap();
    assert!(post.context().unwrap().contains("lib/a.js"));
    assert!(talk.end_agent(&agent).system_message().unwrap().contains("lib/a.js"));
    assert_eq!(outside(&talk), ["flagged lib/a.js #1 Write"]);
}

#[test]
fn a_background_command_is_flagged_when_it_ends() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "flag");
    let job = talk.background("until [ -e src/auth/go ]; do sleep 0.05; done; echo new > lib/a.js");
    talk.stop("Started.");
    talk.prompt("meanwhile");
    sandbox.write("src/auth/go", "");
    talk.end_task(job);
    assert_eq!(outside(&talk), ["flagged lib/a.js #1 Bash"]);
}

#[test]
fn in_ask_a_yes_in_the_dialog_is_an_approval_and_a_no_is_not() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "ask");
    let reason = talk.write("config.ini", "new").pre.ask_reason().unwrap();
    assert!(reason.contains("config.ini is outside the scope (src/auth/**)"), "{reason}");
    assert!(talk.write("config.ini", "newer").pre.is_silent());

    assert!(talk.begin(Tool::bash("rm lib/a.js")).pre.ask_reason().is_some());
    talk.decline();
    talk.prompt("go on");
    assert!(talk.begin(Tool::write("lib/a.js", "new")).pre.ask_reason().is_some());
    talk.interrupt();
    assert_eq!(outside(&talk), ["approved config.ini #1 Write", "blocked lib/a.js #1 Bash"]);
}

#[test]
fn a_yes_to_a_command_on_a_folder_is_for_that_command_alone() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "ask");
    let reason = talk.bash("git restore .").pre.ask_reason().unwrap();
    assert!(reason.contains("config.ini, lib, src are outside"), "{reason}");
    talk.bash("rm -r lib");
    assert_eq!(outside(&talk), ["approved lib #1 Bash"]);
    assert!(talk.write("lib/a.js", "new").pre.ask_reason().is_some());
}

#[test]
fn block_denies_an_edit_and_tells_claude_to_ask() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "block");
    let reason = talk.write("config.ini", "new").pre.deny_reason().unwrap();
    assert!(reason.contains("config.ini") && reason.contains("ask the user"), "{reason}");
    assert_eq!(sandbox.read("config.ini"), "port=8080\n");
    talk.stop("I could not finish.");
    assert_eq!(outside(&talk), ["blocked config.ini #1 Write"]);
    assert_eq!(band(&sandbox, &talk), "Scope Cop blocked config.ini");
}

#[test]
fn a_command_that_picks_its_own_files_is_stopped_only_if_one_is_outside() {
    let sandbox = project();
    sandbox.sh("echo x >> lib/a.js; git diff > ../out.diff; git checkout -q lib");
    sandbox.sh("echo x >> src/auth/login.js; git diff > ../in.diff; touch src/auth/new.js");
    let talk = scoped(&sandbox, ALONE, "block");
    let reason = |command| talk.begin(Tool::bash(command)).pre.deny_reason().unwrap_or_default();
    let commands = [
        ("git reset --hard", "lib/b.js"),
        ("git stash", "lib/b.js"),
        ("git clean -fd", "lib/new.js"),
        ("find . -name 'new.*' -delete", "lib/new.js"),
        ("find src lib -name new.js | xargs sed -i s/a/b/", "lib/new.js"),
        ("git apply ../in.diff", "lib/a.js"),
    ];
    for (command, _) in commands {
        assert_eq!(reason(command), "", "{command}");
    }
    sandbox.sh("echo x >> lib/b.js; touch lib/new.js; cp ../out.diff ../in.diff");
    for (command, caught) in commands {
        let reason = reason(command);
        assert!(
            reason.starts_with(&format!("Scope Cop: {caught} is outside")),
            "{command}: {reason}"
        );
    }
}

#[test]
fn a_tracked_file_is_not_scratch_whatever_its_folder_is_called() {
    let sandbox = project();
    sandbox.sh("mkdir tmp; touch tmp/kept.js; git add tmp; git commit -qm tmp");
    let talk = scoped(&sandbox, ALONE, "block");
    assert!(talk.begin(Tool::write("tmp/new.js", "x")).pre.is_silent());
    assert!(talk.begin(Tool::write("tmp/kept.js", "x")).pre.deny_reason().is_some());
}

#[test]
fn plain_shell_writes_are_caught_before_they_run() {
    let sandbox = project();
    sandbox.write("src/auth/gen/a.js", "");
    let talk = scoped(&sandbox, ALONE, "block");
    talk.run(ScopeCop, &["add", "!src/auth/gen", "lib/login.js"]).ok();
    for (command, caught) in [
        ("echo x >> config.ini", "config.ini is"),
        ("cat > lib/new.js <<'EOF'\nx\nEOF", "lib/new.js is"),
        ("sed -i s/a/b/ src/auth/login.js config.ini", "config.ini is"),
        ("echo x | sudo tee -a config.ini", "config.ini is"),
        ("cd src/auth && rm ../app.js", "src/app.js is"),
        ("rm lib/*.js", "lib/a.js, lib/b.js are"),
        ("rm -rf src", "src is"),
        ("rm -rf src/auth", "src/auth/gen is"),
        ("mv lib/a.js src/auth/", "lib/a.js is"),
        ("cp src/auth/token.js lib", "lib/token.js is"),
        ("bash -c 'for f in a b; do rm lib/$f.js; done'", "lib/a.js, lib/b.js are"),
        ("rm .claude/scope", ".claude/scope is"),
    ] {
        let reason = talk.begin(Tool::bash(command)).pre.deny_reason().unwrap_or_default();
        assert!(reason.starts_with(&format!("Scope Cop: {caught} outside")), "{command}: {reason}");
    }
    for command in [
        "cat config.ini > src/auth/copy.ini 2>/dev/null",
        "cp config.ini src/auth",
        "cp src/auth/login.js lib",
        "sed s/a/b/ config.ini",
        "echo 'rm config.ini'",
        "mkdir -p src/auth test/auth",
        "npm test > /tmp/out.log",
        "rm -f *.orig src/auth/*.js",
    ] {
        // Silence leaves the call to the client's own checks.
        assert!(talk.begin(Tool::bash(command)).pre.is_silent(), "{command}");
    }
}

#[test]
fn a_monitor_and_a_skills_command_are_guarded_as_bash_is() {
    let sandbox = project();
    let talk = scoped(&sandbox, ALONE, "block");
    for (event, tool) in [("PreToolUse", "Monitor"), ("PreSkillShellCommand", "Bash")] {
        let is_stopped = |command| {
            let input = serde_json::json!({ "command": command });
            let call =
                serde_json::json!({ "tool_name": tool, "tool_input": input, "tool_use_id": event });
            talk.send(event, call).deny_reason().is_some()
        };
        assert!(is_stopped("rm config.ini") && !is_stopped("rm src/auth/token.js"), "{event}");
    }
}
