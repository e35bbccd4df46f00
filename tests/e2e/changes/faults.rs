//! Crashes, crowds and broken stores. Claude works on, and no file is ever half written.

use std::thread;

use notary_tests::faults::{
    assert_told_once, dying_at_file_size, kill_within, on_full_disk, set_clock_back, timed,
};
use notary_tests::{Conversation, Mod, Output, Running, Sandbox, Tool, wait_until};
use serde_json::json;

use super::{begin, changes, files, log_path, start, tree, turn};

#[test]
fn a_killed_revert_is_finished_by_the_next_command_that_writes() {
    let (sandbox, mut talk) = start(&[("swap", "a file")]);
    sandbox.sh("mkdir gone; for i in $(seq 12); do echo old $i | tee kept$i gone/$i; done");
    let old = tree(sandbox.project());
    talk.bash("rm -r gone swap; mkdir swap; for i in $(seq 12); do echo new $i | tee kept$i swap/$i; done");
    let new = tree(sandbox.project());
    let span = timed(|| changes(&talk, "revert 1 --yes").ok());

    let mut recoveries = 0;
    for round in 0..150 {
        let command: &[_] = if tree(sandbox.project()) == new {
            &["revert", "1", "--yes"]
        } else {
            &["redo", "--yes"]
        };
        kill_within(
            span * (2 + round / 30) / 2,
            round,
            sandbox.command(Mod::Changes.binary()).args(command),
            "",
        );
        for (path, entry) in tree(sandbox.project())
            .iter()
            .filter(|it| !it.0.to_string_lossy().contains(".notary-tmp-"))
        {
            let is_whole =
                [&old, &new].iter().any(|side| side.get(path).is_some_and(|it| it.1 == entry.1));
            assert!(is_whole, "{} is half written", path.display());
        }
        changes(&talk, "verify").exits(0);
        // There is nothing to restore under this name, so it writes only what was cut short.
        let said = changes(&talk, "restore kept1 --yes").exits(0).stderr;
        recoveries += usize::from(said.contains("was cut short"));
        assert!([&old, &new].contains(&&tree(sandbox.project())), "round {round}");
    }
    assert!(recoveries > 0, "no kill landed inside a rewrite");
}

#[test]
fn after_killed_hooks_and_clean_ups_the_next_hook_works_and_leftovers_are_swept() {
    let (sandbox, mut talk) = start(&[]);
    talk.bash("seq 200 | xargs touch");
    let span = timed(|| talk.bash("echo x > 1")) / 2;
    for round in 0..200 {
        sandbox.write((round % 200).to_string(), round.to_string());
        let call = json!({ "tool_name": "Bash", "tool_input": { "command": "make" }, "tool_use_id": format!("call{}", round / 2) });
        let input =
            talk.hook_input(if round % 2 == 0 { "PreToolUse" } else { "PostToolUse" }, call);
        kill_within(span, round, &mut talk.hook_command(Mod::Changes), &input.to_string());
        if round % 4 == 0 {
            sandbox.write(sandbox.store(Mod::Changes).join("cleanup.requested"), "");
            kill_within(span, round + 1, sandbox.command(Mod::Changes.binary()).arg("upkeep"), "");
        }
    }
    super::next_turn(&mut talk);
    assert!(talk.bash("echo last > 7").post.unwrap().is_silent());
    assert_eq!(files(&talk, 2), ["modified 7"]);
    changes(&talk, "verify").ok();

    sandbox.write(sandbox.store(Mod::Changes).join("copies-2/00/.notary-tmp-left"), "over");
    talk.end();
    let is_leftover = |path: &std::path::PathBuf| path.to_string_lossy().contains(".notary-tmp-");
    wait_until("leftovers are swept", || {
        !tree(&sandbox.store(Mod::Changes)).keys().any(is_leftover)
    });
}

#[test]
fn sixteen_hooks_at_once_in_each_of_four_conversations_lose_nothing() {
    let sandbox = Sandbox::new();
    let mut talks: Vec<_> = (0..4).map(|_| begin(&sandbox)).collect();
    talks[0].bash("touch x; rm x");
    thread::scope(|scope| {
        for (which, talk) in talks.iter_mut().enumerate() {
            for index in 0..16 {
                let (agent, mut talk) = (talk.spawn_agent("one of many"), talk.clone());
                let path = format!("{which}-{index:02}.txt");
                let tool = if index % 2 == 0 {
                    Tool::write(&path, &path)
                } else {
                    Tool::bash(&format!("echo {path} > {path}"))
                };
                scope.spawn(move || talk.as_agent(&agent, |talk| talk.call(tool)));
            }
        }
        for _ in 0..5 {
            sandbox.write(sandbox.store(Mod::Changes).join("cleanup.requested"), "");
            sandbox.run(Mod::Changes, &["upkeep"]).ok();
        }
    });
    for (which, talk) in talks.iter().enumerate() {
        let expected: Vec<_> =
            (0..16).map(|index| format!("created {which}-{index:02}.txt")).collect();
        assert_eq!(files(talk, 1), expected);
        changes(talk, "verify").ok();
    }
}

#[test]
fn the_users_git_commands_succeed_while_hooks_run() {
    let (sandbox, mut talk) = start(&[("node_modules/x.js", "makes a scan read the index")]);
    thread::scope(|scope| {
        let user = scope.spawn(|| {
            sandbox
                .sh("for i in $(seq 40); do echo $i > mine; git add mine; git commit -qm $i; done")
        });
        while !user.is_finished() {
            talk.bash("date > claude.txt");
        }
    });
    assert_eq!(sandbox.sh("git fsck --no-progress; git rev-list --count HEAD"), "40\n");
}

#[test]
fn an_unwritable_store() {
    let sandbox = Sandbox::new();
    // Permission bits would not stop root.
    sandbox.write(sandbox.config_dir().join("plugin-data"), "a file in the folder's place");
    assert_told_once(&mut Conversation::new(&sandbox, &[Mod::Changes]), "plugin-data");
    assert!(sandbox.run(Mod::Changes, &["doctor"]).exits(1).stdout.contains("NOTARY_HOME"));
}

#[test]
fn a_store_deleted_mid_conversation() {
    let (sandbox, mut talk) = start(&[]);
    talk.bash("touch a.txt");
    wait_until("the store is deleted", || {
        std::fs::remove_dir_all(sandbox.store(Mod::Changes)).is_ok()
    });
    assert_told_once(&mut talk, "was deleted");
    assert_eq!(files(&talk, 1), ["created t.txt", "created w.txt"]);
}

#[test]
fn a_torn_last_line_is_dropped_and_a_damaged_one_stops_reverts() {
    let (sandbox, mut talk) = start(&[]);
    let path = log_path(&sandbox, &talk);
    sandbox.write(&path, sandbox.read(&path) + r#"{"at":"20"#);
    assert!(talk.write("a.txt", "a").pre.is_silent());
    changes(&talk, "verify").ok();

    sandbox.write(&path, sandbox.read(&path) + "\0\0\0\n");
    assert_told_once(&mut talk, "damaged");
    assert_eq!(files(&talk, 2), ["created t.txt", "created w.txt"]);
    changes(&talk, "revert 2 --yes").exits(1);
    assert!(sandbox.exists("w.txt"));
}

#[test]
fn a_newer_versions_log_is_left_as_it_is() {
    let (sandbox, mut talk) = start(&[]);
    let path = log_path(&sandbox, &talk);
    let newer = sandbox.read(&path).replacen(r#""format":1"#, r#""format":99"#, 1);
    sandbox.write(&path, &newer);
    assert_told_once(&mut talk, "Update this mod");
    assert!(
        sandbox
            .run(Mod::Changes, &["revert", "1", "--yes"])
            .exits(2)
            .stderr
            .contains("newer Notary")
    );
    assert_eq!(sandbox.read(&path), newer);
}

#[test]
fn a_clock_that_jumps_back() {
    let (sandbox, mut talk) = start(&[("a.txt", "0")]);
    talk.bash("printf 1 > a.txt");
    set_clock_back(&sandbox, &talk, Mod::Changes);

    super::next_turn(&mut talk);
    assert!(talk.bash("printf 2 > a.txt").post.unwrap().is_silent());
    sandbox.run(Mod::Changes, &["upkeep"]).ok();
    super::assert_refused(&talk, "revert 1", "later-turn");
    changes(&talk, "revert 1 --with-later --yes").ok();
    assert_eq!(sandbox.read("a.txt"), "0");
}

#[test]
fn a_full_disk() {
    let (sandbox, mut talk) = start(&[("a.txt", "old"), ("z.txt", &"long\n".repeat(100_000))]);
    let old = tree(sandbox.project());
    talk.bash("echo new | tee a.txt z.txt");
    let new = tree(sandbox.project());

    let input = talk.hook_input("UserPromptSubmit", json!({ "prompt": "queued" })).to_string();
    let hook =
        || Output::with_input(&mut on_full_disk(&talk.hook_command(Mod::Changes), 0), &input);
    assert!(hook().json()["systemMessage"].as_str().unwrap().contains("missed"));
    assert_eq!(hook().ok(), "");

    let mut revert = sandbox.command(Mod::Changes.binary());
    let said = Output::of(&mut on_full_disk(revert.args(["revert", "1", "--yes"]), 50)).exits(2);
    assert!(said.stdout.contains("every file was left as it was"), "{said:?}");
    assert_eq!(tree(sandbox.project()), new);
    changes(&talk, "verify").ok();
    changes(&talk, "revert 1 --yes").ok();
    assert_eq!(tree(sandbox.project()), old);
}

#[test]
fn files_that_vanish_or_grow_during_a_scan() {
    let (sandbox, mut talk) = start(&[]);
    let churn = "while :; do mkdir -p t/u; seq 20 | (cd t/u; xargs touch); echo more >> growing; rm -rf t; done";
    let churning = Running::start(sandbox.command("sh").args(["-c", churn]), "");
    for round in 0..30 {
        let call = talk.bash(&format!("echo {round} > own.txt"));
        assert!(call.pre.is_silent() && call.post.unwrap().is_silent());
    }
    churning.kill();
    assert!(
        turn(&talk, 1)["steps"]
            .as_array()
            .unwrap()
            .iter()
            .all(|step| step["paths"].to_string().contains("own.txt"))
    );
    changes(&talk, "verify").ok();
    changes(&talk, "revert 1 own.txt --yes").ok();
}

#[test]
fn a_full_disk_is_named_as_the_cause_when_a_manifest_does_not_fit() {
    let (sandbox, mut talk) = start(&[]);
    talk.bash("seq 5000 | xargs touch");

    let mut talk = begin(&sandbox);
    talk.bash("touch again");
    sandbox.write("new", "");
    let call =
        json!({ "tool_name": "Bash", "tool_input": { "command": "make" }, "tool_use_id": "a" });
    let input = talk.hook_input("PreToolUse", call).to_string();
    let told = Output::with_input(&mut on_full_disk(&talk.hook_command(Mod::Changes), 50), input);
    assert!(told.stdout.contains("File too large"), "{told:?}");
}

#[test]
fn copies_that_were_deleted_are_made_again_in_every_project() {
    let (first, second) = (Sandbox::new(), Sandbox::new());
    second.set_env("CLAUDE_CONFIG_DIR", first.config_dir());
    let mut talks = [(&first, "one"), (&second, "two")].map(|(sandbox, content)| {
        sandbox.write("a.txt", content);
        let mut talk = begin(sandbox);
        talk.bash("touch b");
        talk
    });
    std::fs::remove_dir_all(first.store(Mod::Changes).join("copies-2")).unwrap();
    for talk in &mut talks {
        talk.bash("rm a.txt");
        changes(talk, "revert 1 a.txt --yes").ok();
    }
    assert_eq!([first.read("a.txt"), second.read("a.txt")], ["one", "two"]);
}

#[test]
fn wherever_the_hook_after_a_command_is_killed_the_step_is_logged_once() {
    let (sandbox, mut talk) = start(&[]);
    let span = timed(|| talk.bash("seq 100 | xargs touch"));
    for round in 0..40 {
        super::next_turn(&mut talk);
        let name = (round + 1).to_string();
        let call = json!({ "tool_name": "Bash", "tool_input": { "command": "make" }, "tool_use_id": name });
        talk.send("PreToolUse", call.clone());
        sandbox.sh(&format!("rm {name}"));
        let input = talk.hook_input("PostToolUse", call.clone()).to_string();
        kill_within(span / 3, round, &mut talk.hook_command(Mod::Changes), &input);
        talk.send("PostToolBatch", json!({ "tool_calls": [call] }));
        let steps = &turn(&talk, round + 2)["steps"];
        assert_eq!(
            (&steps[0]["paths"], &steps[1]),
            (&json!([name]), &json!(null)),
            "round {round}"
        );
    }
}

#[test]
fn an_approved_command_whose_last_hook_dies_is_not_taken_for_declined() {
    let (sandbox, mut talk) = start(&[]);
    sandbox.sh("mkdir ../near; head -c 99999 /dev/urandom > ../near/notes");
    let notes = sandbox.read_bytes("../near/notes");
    let mut call = talk.begin(Tool::bash("rm ../near/notes"));
    talk.request_permission(&call);
    talk.perform(&mut call);
    let fields =
        json!({ "tool_name": "Bash", "tool_input": call.tool.input, "tool_use_id": call.id });
    let input = talk.hook_input("PostToolUse", fields.clone()).to_string();
    let mut hook = dying_at_file_size(&talk.hook_command(Mod::Changes), 50);
    assert_eq!(Output::with_input(&mut hook, input).code, None);
    talk.send("PostToolBatch", json!({ "tool_calls": [fields] }));
    changes(&talk, "restore --yes").ok();
    assert_eq!(sandbox.read_bytes("../near/notes"), notes);
}

#[test]
fn a_first_scan_that_fails_is_said_once_shows_in_doctor_and_is_tried_again() {
    let sandbox = Sandbox::new();
    sandbox.write("a.txt", "mine");
    // A file stands where the copy's folder must be.
    let obstacle = super::copy_path(&sandbox, "mine").parent().unwrap().to_owned();
    sandbox.write(&obstacle, "");
    let mut talk = Conversation::new(&sandbox, &[Mod::Changes]);
    let mut replies = vec![talk.prompt("one")];
    replies.extend(["touch b", "touch c"].map(|command| talk.bash(command).pre));
    let said: Vec<_> = replies.iter().filter_map(notary_tests::Replies::system_message).collect();
    assert!(said.len() == 1 && said[0].contains("will not see"), "{said:?}");
    assert!(changes(&talk, "doctor").exits(1).stdout.contains("not watched"));

    std::fs::remove_file(obstacle).unwrap();
    super::next_turn(&mut talk);
    wait_until("it is scanned", || changes(&talk, "doctor").stdout.contains("files covered"));
    talk.bash("rm $(echo a.txt)");
    assert_eq!(files(&talk, 2), ["deleted a.txt"]);
}
