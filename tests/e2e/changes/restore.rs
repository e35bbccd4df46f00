//! `changes restore` and `changes show`, which both span a conversation.

use notary_tests::{Mod, Output, Sandbox, Tool};
use serde_json::json;

use super::{assert_refused, begin, changes, files, next_turn, start, tree, undated, unseen};

#[test]
fn all_that_was_deleted_comes_back_after_git_went_too() {
    let (sandbox, mut talk) =
        start(&[("src/a.js", "old"), (".gitignore", ".env\n"), (".env", "KEY=1")]);
    sandbox.commit();
    talk.write("src/a.js", "worked on");
    talk.write("src/new.js", "made");
    let before = tree(sandbox.project());
    next_turn(&mut talk);
    talk.bash("git clean -fdxq");
    talk.bash("rm -rf $(echo .git) .gitignore src");
    assert!(unseen(&talk, 2).contains(".git was removed"));

    changes(&talk, "restore --deleted").ok();
    assert!(tree(sandbox.project()).is_empty());
    changes(&talk, "restore --deleted --yes").ok();
    assert_eq!(tree(sandbox.project()), before);
    assert!(files(&talk, 2).iter().all(|file| file.ends_with("(reverted)")));
    changes(&talk, "redo --yes").ok();
    assert!(tree(sandbox.project()).is_empty());
}

#[test]
fn the_projects_own_folder_comes_back() {
    let (sandbox, talk) = start(&[("a.txt", "a"), ("src/b.txt", "b")]);
    let before = tree(sandbox.project());
    let call = talk.begin(Tool::bash("rm -rf \"$PWD\""));
    std::fs::remove_dir_all(sandbox.project()).unwrap();
    let post = json!({ "tool_name": "Bash", "tool_input": call.tool.input, "tool_use_id": call.id, "duration_ms": 5 });
    Output::with_input(
        talk.hook_command(Mod::Changes).current_dir(sandbox.root()),
        talk.hook_input("PostToolUse", post).to_string(),
    )
    .ok();

    let mut restore = sandbox.command(Mod::Changes.binary());
    Output::of(
        restore
            .current_dir(sandbox.root())
            .args(["restore", "--yes", "--project"])
            .arg(sandbox.project()),
    )
    .ok();
    assert_eq!(tree(sandbox.project()), before);
}

#[test]
fn each_flag_does_its_part_and_paths_narrow_it() {
    let (sandbox, mut talk) = start(&[("a/changed", "0"), ("b/changed", "0"), ("gone", "0")]);
    let found = tree(sandbox.project());
    for round in 1..3 {
        talk.bash(&format!(
            "echo {round} | tee a/changed b/changed; mkdir -p c; touch c/made{round}; rm -f gone"
        ));
        next_turn(&mut talk);
    }
    changes(&talk, "restore a --modified --yes").ok();
    assert_eq!(
        (sandbox.read("a/changed").as_str(), sandbox.read("b/changed").as_str()),
        ("0", "2\n")
    );
    assert!(!sandbox.exists("gone") && sandbox.exists("c/made1"));

    sandbox.write("b/changed", "the user's");
    assert_refused(&talk, "restore --deleted --modified --include-created", "edited-since");
    assert!(!sandbox.exists("gone"));
    changes(&talk, "restore --deleted --modified --include-created --force --yes").ok();
    assert_eq!(tree(sandbox.project()), found);
    changes(&talk, "redo --yes").ok();
    assert_eq!(sandbox.read("b/changed"), "the user's");
}

#[test]
fn one_file_without_a_copy_does_not_hold_the_others_back() {
    let sandbox = Sandbox::new();
    sandbox.write("data/big.bin", vec![0; 6 << 20]);
    sandbox.write("data/small.txt", "s");
    let mut talk = begin(&sandbox);
    talk.bash("rm -rf $(echo DATA | tr A-Z a-z)");
    assert!(changes(&talk, "restore --deleted --yes").ok().contains("Left out data/big.bin"));
    assert_eq!(sandbox.sh("ls data"), "small.txt\n");
}

#[test]
fn show_puts_a_conversation_on_one_page() {
    let (_sandbox, mut talk) =
        start(&[("clients/acme.js", "a"), (".env", "KEY=1"), ("old/x.txt", "x")]);
    talk.edit("clients/acme.js", "a", "b");
    talk.bash("ls");
    next_turn(&mut talk);
    talk.bash("API_TOKEN=sk-live-123456 rm -rf old .env && touch new.txt");

    let anonymous = |words| {
        undated(&changes(&talk, words).ok())
            .replace(&talk.session_id, "ID")
            .replace(&talk.session_id[..8], "ID")
    };
    insta::assert_snapshot!(anonymous("show"), @r"
    Conversation ID
    From <time> to <time>

    Deleted: 2 files
      .env  #2 Bash API_TOKEN=[secret] rm -rf old .env && touch new.t…  restorable
      old/x.txt  #2 Bash API_TOKEN=[secret] rm -rf old .env && touch new.t…  restorable

    Modified: 1 file
      clients/acme.js  #1 Edit  restorable

    Created: 1 file
      new.txt  #2 Bash API_TOKEN=[secret] rm -rf old .env && touch new.t…  restorable

    Commands: 2, 1 of them risky
      #2 API_TOKEN=[secret] rm -rf old .env && touch new.txt [recursive delete] [secret file]

    To restore: changes restore --deleted --modified --include-created --session ID
    ");
    insta::assert_snapshot!(anonymous("show --share --all"), @r"
    Conversation ID

    Deleted: 2 files
      file-1  #2 Bash *** rm -rf *** && touch ***  restorable
      file-4.txt  #2 Bash *** rm -rf *** && touch ***  restorable

    Modified: 1 file
      file-2.js  #1 Edit  restorable

    Created: 1 file
      file-3.txt  #2 Bash *** rm -rf *** && touch ***  restorable

    Commands: 2, 1 of them risky
      #1 ls
      #2 *** rm -rf *** && touch *** [recursive delete] [secret file]

    To restore: changes restore --deleted --modified --include-created --session ID
    ");
    insta::assert_snapshot!(anonymous("show --json"));
}

#[test]
fn a_moved_file_is_never_removed_unless_its_old_name_comes_back() {
    let (sandbox, mut talk) = start(&[("src/a", "a"), ("../notes", "mine")]);
    sandbox.write("big.db", vec![1; 6 << 20]);
    talk.bash("mv src lib; mv big.db moved.db");
    talk.bash("mv ../notes .");
    for command in [
        "revert 1 lib notes --yes",
        "restore --modified --include-created --yes",
        "restore lib --modified --include-created --yes",
    ] {
        changes(&talk, command).ok();
        assert_eq!(
            sandbox.sh("find . -type f -not -path './.git/*' | sort"),
            "./moved.db\n./notes\n./src/a\n",
            "{command}"
        );
        changes(&talk, "redo --yes").ok();
    }
}
