//! What a command is about to destroy is saved, wherever it lies.

use notary_tests::{Conversation, Mod, Sandbox, Tool, wait_until};
use serde_json::Value;

use super::{changes, copy_path, files, log_path, tree, turn, unseen};

/// A project in which any file over a kilobyte is too large for a scan to copy.
fn project(set_up: &str, options: &[(&str, &str)]) -> (Sandbox, Conversation) {
    let sandbox = Sandbox::new();
    sandbox.write(".gitignore", "out\nvendor\nnode_modules\n");
    sandbox.commit();
    sandbox.sh(set_up);
    let mut talk = Conversation::new(&sandbox, &[Mod::Changes]);
    for (name, value) in [("maxFileMb", "0.001")].iter().chain(options) {
        talk.set_option(name, value);
    }
    talk.prompt("one");
    (sandbox, talk)
}

/// The newest step as the log holds it.
fn last_step(sandbox: &Sandbox, talk: &Conversation) -> Value {
    let log = sandbox.read(log_path(sandbox, talk));
    let mut records = log.lines().rev().map(|line| serde_json::from_str::<Value>(line).unwrap());
    records.find_map(|record| record.pointer("/record/own/step").cloned()).unwrap()
}

fn holds(sandbox: &Sandbox, word: &str) -> bool {
    let store = tree(&sandbox.store(Mod::Changes));
    store.values().any(|(_, bytes)| String::from_utf8_lossy(bytes).contains(word))
}

#[test]
fn what_no_scan_has_comes_back() {
    let set_up = "mkdir -p ../near/empty out/runs new; echo mine | tee ../near/notes out/runs/1.csv
        ln -s notes ../near/link; seq 9999 > big.db; echo other > new/notes
        mkdir -p pack/v1; echo other | tee pack/v1/notes pack/v1/ñew pack/v1/big.db
        tar czf pack.tgz -C pack v1; tar cf flat.tar -C pack/v1 .
        echo mine > '../near/two\nlines'; echo other > 'pack/two\nlines'; (cd pack; tar cf ../odd.tar two*)
        echo mine > ../near/c.tar; gzip -c flat.tar > ../near/c.taz; ln -s ../near via";
    for command in [
        "rm -rf ../near",
        "echo x > ../near/notes; echo y > ../near/new",
        "cp -r new/. ../near",
        "rm -rf out",
        "rm $(ls ../near/n*)",
        "grep -rl mine out | xargs rm",
        "git clean -qfdX",
        "find out -name '*.csv' -delete",
        r"find ../near -type f ! \( -name keep -o -mtime +9 \) -delete",
        "find ../near -regex '.*/keep' -prune -o -type f -print0 | xargs -0 rm",
        r#"find ../near -name notes -exec sh -c 'rm "$1"' _ {} \;"#,
        r"find new -type f -exec cp {} ../near \;",
        "flock . -c 'rm ../near/notes'",
        "tar xf flat.tar -C ../near",
        "for each in fla*.tar; do tar xf $each -C ../near; done",
        "cd ../near && tar -xzf ../project/pack.tgz --strip-components=1",
        "tar xf flat.tar ./big.db",
        "tar xfC flat.tar ../near",
        "tar -C .. -C near -xf flat.tar",
        "tar x -C ../near < odd.tar",
        "gunzip -f ../near/c.taz",
        "find -L . -name notes -path './via/*' -delete",
        "rm big.db && touch big.db",
        "seq 5000 > big.db",
        "mv big.db old.db && rm old.db",
    ] {
        let (sandbox, mut talk) = project(set_up, &[]);
        let disk = || [tree(sandbox.project()), tree(&sandbox.path("../near"))];
        let before = disk();
        talk.bash(command);
        assert!(disk() != before, "{command}");
        assert_eq!(unseen(&talk, 1), "", "{command}");
        changes(&talk, "revert 1 --yes").ok();
        assert!(disk() == before, "{command}");
    }
}

#[test]
fn each_file_that_a_checkout_names_is_saved() {
    for line in ["git checkout -q a b", "git checkout -q '*'"] {
        let (sandbox, mut talk) = project(
            "seq 999 | tee a > b; git add .; git commit -qm ab; echo mine | tee -a a >> b",
            &[],
        );
        let before = tree(sandbox.project());
        talk.bash(line);
        changes(&talk, "revert 1 --yes").ok();
        assert!(tree(sandbox.project()) == before, "{line}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_folder_that_tar_empties_first_comes_back() {
    let set_up =
        "mkdir -p lib ../near/lib; echo mine > ../near/lib/own; touch lib/a; tar cf a.tar lib";
    let (sandbox, mut talk) = project(set_up, &[]);
    talk.bash("tar xf a.tar -C ../near --recursive-unlink");
    assert!(!sandbox.exists("../near/lib/own"));
    changes(&talk, "revert 1 --yes").ok();
    assert_eq!(sandbox.read("../near/lib/own"), "mine\n");
}

#[test]
fn an_archive_that_cannot_be_listed_beforehand_leaves_a_gap() {
    for line in ["tar c a | tar x -C ../near", "tar cf old.tar a && tar xf old.tar -C ../near"] {
        let set_up =
            "mkdir ../near; echo mine > ../near/a; echo other > a; tar cf old.tar .gitignore";
        let (_sandbox, mut talk) = project(set_up, &[]);
        talk.bash(line);
        assert!(unseen(&talk, 1).contains("near"), "{line}");
    }
}

#[test]
fn what_is_unpacked_into_a_new_folder_elsewhere_is_listed() {
    let (sandbox, mut talk) = project("echo 1 > a; tar cf a.tar a", &[]);
    talk.bash("mkdir ../new && tar xf a.tar -C ../new");
    changes(&talk, "revert 1 --yes").ok();
    assert!(!sandbox.exists("../new/a"));
}

#[test]
fn a_save_beside_what_a_slow_command_picks_is_not_claudes() {
    for folder in ["src", "../near"] {
        for line in [
            "tar xf both.tar -C FOLDER a",
            "tar xf a.tar -C FOLDER",
            "find FOLDER -type f -mtime +7 -delete",
            "find FOLDER -name a -exec perl -pi -e s/1/2/ {} +",
            "find FOLDER -type f -mtime +7 -exec perl -pi -e s/1/2/ {} +",
            r"find FOLDER -type f -exec grep -q 7 {} \; -exec perl -pi -e s/1/2/ {} +",
            r"find FOLDER -type f -exec sh -c 'if grep -q 7 $0; then echo > $0; fi' {} \;",
            r"find a -exec cp {} FOLDER \;",
        ] {
            let set_up = format!(
                "mkdir {folder}; echo 1 | tee {folder}/a > {folder}/notes
                echo 2 | tee a > notes; tar cf a.tar a; tar cf both.tar a notes"
            );
            let (sandbox, mut talk) = project(&set_up, &[]);
            let (line, notes) = (line.replace("FOLDER", folder), format!("{folder}/notes"));
            let mut call = talk.begin(Tool::bash(&line));
            sandbox.sh(&line);
            sandbox.write(&notes, "saved meanwhile");
            (call.result, call.duration) =
                (Some(Ok(serde_json::json!({ "stdout": "" }))), std::time::Duration::from_secs(5));
            talk.finish(call);
            changes(&talk, "revert 1 --yes");
            assert_eq!(sandbox.read(&notes), "saved meanwhile", "{line}");
        }
    }
}

#[test]
fn what_is_removed_through_a_linked_folder_comes_back() {
    for command in ["rm -rf data/ || true", "find -L data -name notes -delete"] {
        let (sandbox, mut talk) =
            project("mkdir ../far; echo mine > ../far/notes; ln -s ../far data", &[]);
        talk.bash(command);
        assert!(!sandbox.exists("../far/notes"), "{command}");
        changes(&talk, "restore --yes").ok();
        assert_eq!(sandbox.read("../far/notes"), "mine\n", "{command}");
    }
}

#[test]
fn a_repository_is_saved_whole_even_if_another_takes_its_place() {
    for command in ["rm -rf .git", "rm -rf .git && git init -q"] {
        let (sandbox, mut talk) = project("true", &[]);
        let head = sandbox.sh("git rev-parse HEAD");
        talk.bash(command);
        assert_eq!(unseen(&talk, 1), "");
        sandbox.sh("rm -rf .git");
        changes(&talk, "restore --yes").ok();
        assert_eq!(sandbox.sh("git fsck --no-progress; git rev-parse HEAD"), head);
    }
}

#[test]
fn what_a_tool_makes_again_is_not_saved() {
    let set_up = "mkdir node_modules vendor ../env; echo fetched | tee node_modules/a vendor/a ../env/pyvenv.cfg";
    let (sandbox, mut talk) = project(set_up, &[]);
    talk.bash("rm -rf node_modules vendor ../env");
    assert!(files(&talk, 1).is_empty() && !holds(&sandbox, "fetched"));
    assert_eq!(last_step(&sandbox, &talk)["lost"], Value::Null);
}

#[test]
fn nothing_stays_of_a_call_that_was_declined_or_changed_nothing() {
    let (sandbox, mut talk) = project("echo private > ../notes", &[]);
    let call = talk.begin(Tool::bash("rm ../notes"));
    assert!(holds(&sandbox, "private"));
    talk.request_permission(&call);
    talk.decline();
    assert!(!holds(&sandbox, "private"));

    talk.prompt("two");
    talk.bash("false && rm ../notes; sed -i s/none/none/ ../notes");
    assert!(!holds(&sandbox, "private") && turn(&talk, 2).is_null());
}

#[test]
fn the_user_is_asked_only_about_what_cannot_be_saved() {
    let set_up = "mkdir node_modules; echo 1 | tee a node_modules/x public.key; git add public.key
        git commit -qm key; echo only-here | tee prod.key ../far.key; seq 9999 > big; seq 999999 > huge";
    let options = [("askBeforeLoss", "true"), ("neverCopy", "*.key"), ("maxStoreMb", "1")];
    let (sandbox, mut talk) = project(set_up, &options);
    for (command, expected) in [
        ("rm a big", None),
        ("rm -rf node_modules", None),
        ("rm public.key", None),
        ("echo more >> prod.key; mv huge moved; touch ../far.key", None),
        ("rm prod.key", Some("prod.key")),
        ("echo new > ../far.key", Some("far.key")),
        ("git clean -fd", Some("huge")),
    ] {
        let reason = talk.begin(Tool::bash(command)).pre.ask_reason();
        assert_eq!(reason.is_some(), expected.is_some(), "{command}: {reason:?}");
        assert!(reason.unwrap_or_default().contains(expected.unwrap_or_default()), "{command}");
        assert!(!holds(&sandbox, "only-here"));
        talk.decline();
        talk.prompt("next");
    }
}

#[test]
fn a_step_names_what_it_destroyed_unsaved_and_by_default_nobody_is_asked() {
    let set_up = "mkdir out; echo 1 | tee a.key b.key c.key out/a; seq 9999 > big";
    let (sandbox, mut talk) = project(set_up, &[("neverCopy", "*.key")]);
    let call =
        talk.bash("rm a.key; echo 2 > b.key; echo 2 >> c.key; rm -r $(echo OUT BIG | tr A-Z a-z)");
    assert!(call.pre.is_silent());
    assert_eq!(last_step(&sandbox, &talk)["lost"].to_string(), r#"["a.key","b.key","big","out"]"#);
}

#[test]
fn a_change_says_where_its_bytes_came_from() {
    let set_up = "mkdir ../in; echo 1 | tee ../in/a ../in/b ../in/c d e; tar cf in.tar -C ../in c
        touch -t 200001010000 ../in/b; git add e; git stash -q";
    let (sandbox, mut talk) = project(set_up, &[]);
    for (command, path, way, source) in [
        ("cp -r ../in copy", "copy/a", Some("copied"), "/in/a"),
        ("mv ../in/a via && mv via a", "a", Some("moved"), "/in/a"),
        ("$(echo mv) ../in/b b", "b", Some("moved"), ""),
        ("tar xf in.tar", "c", Some("unpacked"), "in.tar"),
        ("gzip d", "d.gz", Some("packed"), "d"),
        ("git stash pop -q", "e", Some("unstashed"), ""),
        ("echo 2 > f", "f", None, ""),
        ("chmod +x b", "b", None, ""),
    ] {
        talk.bash(command);
        let step = last_step(&sandbox, &talk);
        let change = step["changes"].as_array().unwrap().iter().find(|it| it["path"] == path);
        let origin = &change.unwrap()["origin"];
        let found = origin["source"].as_str().unwrap_or_default();
        assert_eq!(origin["way"].as_str(), way, "{command}");
        assert!(
            found.ends_with(source) && found.is_empty() == source.is_empty(),
            "{command}: {found}"
        );
    }
}

#[test]
fn files_that_missed_a_scans_budget_are_copied_in_the_background() {
    let sandbox = Sandbox::new();
    let content = |index: usize| format!("{index:02}").repeat(2_500_000);
    for index in 0..44 {
        sandbox.write(format!("data/{index:02}"), content(index));
    }
    let _talk = super::begin(&sandbox);
    wait_until("all are copied", || copy_path(&sandbox, &content(43)).exists());
}

#[test]
fn a_folder_named_target_outside_any_project_is_saved() {
    let sandbox = Sandbox::new();
    sandbox.write("../plans/target/goals.md", "mine");
    let mut talk = Conversation::start(&sandbox, &[Mod::Changes]);
    talk.prompt("go");
    talk.bash("rm -rf ../plans");
    talk.stop("Done.");
    talk.run(Mod::Changes, &["revert", "1", "--yes"]).ok();
    assert_eq!(sandbox.read("../plans/target/goals.md"), "mine");
}
