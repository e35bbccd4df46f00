//! A scope in the worktrees of its repository, and after `/cd`.

use notary_tests::Mod::ScopeCop;
use serde_json::json;

use super::{ALONE, is_denied, project, scoped, status};

#[test]
fn it_means_the_same_paths_in_each_and_the_main_checkout_is_outside_meanwhile() {
    for tree in ["../beside", ".claude/worktrees/job", ".trees/job"] {
        let sandbox = project();
        sandbox.sh(&format!("git worktree add -q {tree}"));
        let mut talk = scoped(&sandbox, ALONE, "block");
        let at = |path: &str| sandbox.project().join(path).display().to_string();
        assert!(!is_denied(&talk, &at(&format!("{tree}/src/auth/login.js"))), "{tree}");
        assert!(is_denied(&talk, &at(&format!("{tree}/lib/a.js"))), "{tree}");
        assert!(!is_denied(&talk, &at("src/auth/login.js")), "{tree}");

        talk.cwd = sandbox.project().join(tree);
        assert!(!is_denied(&talk, &at(&format!("{tree}/src/auth/login.js"))), "{tree}");
        assert!(is_denied(&talk, &at("src/auth/login.js")), "{tree}");
        assert_eq!(status(&talk)["outside"].as_array().unwrap().len(), 2, "{tree}");
        talk.cwd = sandbox.project().into();
        assert!(!is_denied(&talk, &at("src/auth/login.js")), "{tree}");
    }
}

#[test]
fn it_follows_the_users_move_and_not_claudes() {
    let sandbox = project();
    sandbox.sh("git clone -q . ../other");
    let mut talk = scoped(&sandbox, ALONE, "block");
    let (first, other) = (sandbox.project().to_owned(), sandbox.project().with_file_name("other"));
    let login = |root: &std::path::Path| root.join("src/auth/login.js").display().to_string();

    talk.cwd = other.clone();
    talk.bash("true");
    talk.stop("Done.");
    talk.prompt("go on");
    assert!(is_denied(&talk, &login(&other)) && !is_denied(&talk, &login(&first)));
    talk.stop("Done.");

    // All that a hook sees of /cd is that the client files the transcript under the new folder.
    let filed = other.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let transcript = sandbox.config_dir().join("projects").join(filed).join("moved.jsonl");
    talk.next_prompt_id();
    talk.send("UserPromptSubmit", json!({ "prompt": "now here", "transcript_path": transcript }));
    assert!(!is_denied(&talk, &login(&other)) && is_denied(&talk, &login(&first)));
    assert_eq!(talk.json(ScopeCop, &["status"])["scope"], json!(["src/auth/**"]));
}
