//! What a released version promised: its command line, and that its store stays readable.

use notary_tests::{Conversation, Mod, Sandbox};

/// What the stored logs have in place of the project's folder.
const RECORDED_PROJECT: &str = "/project";

#[test]
fn every_help_page() {
    let sandbox = Sandbox::new();
    for which in Mod::ALL {
        let overview = sandbox.run(which, &["--help"]).ok();
        let listed = overview
            .lines()
            .skip_while(|line| *line != "Commands:")
            .skip(1)
            .take_while(|line| !line.is_empty());
        let commands = listed
            .filter_map(|line| line.split_whitespace().next())
            .filter(|command| *command != "help");
        let pages: Vec<_> =
            commands.map(|command| sandbox.run(which, &[command, "--help"]).ok()).collect();
        insta::assert_snapshot!(
            which.name(),
            format!("{overview}\n---\n{}", pages.join("\n---\n"))
        );
    }
}

/// A sandbox with a stored format's project and store. A log names its project, so that one field
/// is filled in, and the chain worked out again once it is seen to hold.
fn unpack(format: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let stored = super::fixture(format);
    sandbox.sh(&format!(
        "cp -R '{0}/project/.' .; cp -R '{0}/plugin-data' '{1}'",
        stored.display(),
        sandbox.config_dir().display()
    ));
    sandbox.run(Mod::Changes, &["verify", "--project", RECORDED_PROJECT]).ok();
    for which in Mod::ALL.into_iter().filter(|&which| sandbox.store(which).exists()) {
        let path = sandbox.store(which).join("conversations/stored.jsonl");
        let moved = sandbox.read(&path).replace(
            &format!("\"{RECORDED_PROJECT}"),
            &format!("\"{}", sandbox.project().display()),
        );
        sandbox.write(path, notary_tests::rechained(&moved));
    }
    sandbox
}

#[test]
fn a_store_of_format_1_opens_and_reverts() {
    let sandbox = unpack("store-1");
    sandbox.sh("chmod 644 src/*.js config.ini");
    for (which, command) in
        [(Mod::Changes, "log"), (Mod::Receipts, "log"), (Mod::ScopeCop, "status")]
    {
        let json = serde_json::to_string_pretty(&sandbox.json(which, &[command])).unwrap();
        insta::assert_snapshot!(format!("store-1-{}", which.name()), json);
    }

    sandbox.run(Mod::Changes, &["redo", "--yes"]).ok();
    assert_eq!(sandbox.read("config.ini"), "port=9090\n");
    for turn in ["2", "1"] {
        sandbox.run(Mod::Changes, &["revert", turn, "--yes"]).ok();
    }
    let files = sandbox.sh("cat .env config.ini src/add.js; ls src");
    assert_eq!(files, "KEY=1\nport=8080\nexports.add = (a, b) => a - b;\nadd.js\n");
}

#[test]
fn a_store_of_format_2_opens_and_reverts() {
    let sandbox = unpack("store-2");
    sandbox.sh("chmod 644 table.txt");
    let table = sandbox.read("table.txt");
    for turn in ["2", "1"] {
        sandbox.run(Mod::Changes, &["revert", turn, "--yes"]).ok();
    }
    assert_eq!(sandbox.read("table.txt") + "one\ntwo\n", table);
    assert_eq!(sandbox.read("notes.txt"), "mine\n");
}

#[test]
fn a_store_of_version_0_1_1_opens_reverts_and_goes_on_recording() {
    let sandbox = unpack("store-0.1.1");
    sandbox.sh("chmod 644 src/*.js *.ini");
    let file_states = |turn: usize| {
        let log = sandbox.json(Mod::Changes, &["log"]);
        let turn = log["turns"].as_array().unwrap().iter().find(|it| it["turn"] == turn).unwrap();
        let files = turn["files"].as_array().unwrap().iter();
        files.map(|file| format!("{} {}", file["path"], file["state"])).collect::<Vec<_>>()
    };
    let verdicts = || {
        let log = sandbox.json(Mod::Receipts, &["log"]);
        let answers = log["answers"].as_array().unwrap().iter();
        answers.map(|answer| answer["verdict"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let outside = || {
        let status = sandbox.json(Mod::ScopeCop, &["status"]);
        let paths = status["outside"].as_array().unwrap().iter();
        let mut paths: Vec<_> = paths.map(|it| format!("{} {}", it["path"], it["state"])).collect();
        paths.sort();
        paths
    };
    assert_eq!(file_states(1), [r#""src/math.js" "open""#, r#""src/new.js" "kept""#]);
    assert_eq!(verdicts(), ["verified", "unverified", "verified", "contradicted"]);
    assert_eq!(outside(), [r#""config.ini" "approved""#, r#""deploy.ini" "flagged""#]);

    sandbox.run(Mod::Changes, &["redo", "--yes"]).ok();
    assert!(sandbox.read("src/math.js").contains("'sums'"), "the hunk comes back");
    sandbox.run(Mod::Changes, &["revert", "2", "--yes"]).ok();
    assert_eq!(sandbox.sh("cat deploy.ini src/old.js"), "host=a\nexports.old = true;\n");

    let mut talk = Conversation::new(&sandbox, &Mod::ALL);
    talk.session_id = "stored".to_owned();
    talk.session_start("resume");
    talk.prompt("go on");
    talk.edit("config.ini", "9090", "7070");
    talk.edit("src/math.js", "a + b", "a / b");
    talk.write("other.ini", "x\n");
    talk.bash("npm test");
    assert!(talk.stop("All tests pass.").block_reason().is_some());
    assert_eq!(verdicts().len(), 5);
    assert_eq!(outside(), [r#""config.ini" "approved""#, r#""other.ini" "flagged""#]);
    sandbox.run(Mod::Changes, &["revert", "4", "--yes"]).ok();
    assert_eq!(sandbox.read("config.ini"), "port=9090\n");
    sandbox.run(Mod::Changes, &["verify"]).ok();
}
