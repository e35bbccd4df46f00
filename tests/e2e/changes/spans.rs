//! Steps, ranges and the whole conversation, in `diff`, `keep` and `revert`; renames; comments.

use notary_tests::{Conversation, Mod, Sandbox};
use serde_json::json;

use super::{changes, files, next_turn, numbered, start, turn};

fn three_turns() -> (Sandbox, Conversation) {
    let (sandbox, mut talk) = start(&[("a", "0\n"), ("b", "0\n"), ("c", "0\n")]);
    sandbox.commit();
    talk.bash("echo one >> a; echo debug >> b");
    next_turn(&mut talk);
    for command in ["echo 0 > b", "echo two >> a", "echo two >> c"] {
        talk.bash(command);
    }
    next_turn(&mut talk);
    talk.bash("echo three >> c");
    (sandbox, talk)
}

/// The lines that a `diff` adds and removes.
fn changed_lines(talk: &Conversation, words: &str) -> String {
    let patch = changes(talk, words).ok();
    let is_change =
        |line: &&str| line.starts_with(['+', '-']) && !line[1..].starts_with(['+', '-']);
    patch.lines().filter(is_change).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_diff_is_the_net_change_of_its_span() {
    let (_sandbox, talk) = three_turns();
    for (words, lines) in [
        ("diff", "+one +two +two +three"),
        ("diff c", "+two +three"),
        ("diff 2.1", "-debug"),
        ("diff 1..2", "+one +two +two"),
        ("diff 2.. b c", "-debug +two +three"),
    ] {
        assert_eq!(changed_lines(&talk, words), lines, "{words}");
    }
    assert_eq!(changes(&talk, "diff --stat").ok(), "M a +2\nM c +2\n2 files +4\n");
    let logged = turn(&talk, 2);
    assert_eq!(
        (&logged["steps"][2]["step"], &logged["files"][0]["steps"]),
        (&json!(3), &json!([2]))
    );
    for (words, cause) in [
        ("diff 4..", "there is no turn #4"),
        ("keep 2.4", "that turn has 3 steps"),
        ("revert 3..2", "from the earlier turn"),
        ("diff d", "no selection, and no path"),
    ] {
        assert!(changes(&talk, words).exits(2).stderr.contains(cause), "{words}");
    }
}

#[test]
fn what_is_kept_or_reverted_is_no_longer_open() {
    let (sandbox, mut talk) = three_turns();
    for (words, open) in [
        ("keep 1..2", "+three"),
        ("keep 2.3 --undo", "+two +three"),
        ("revert 3 --yes", "+two"),
        ("keep all --undo", "+one +two +two"),
        ("revert 2.2 --yes --reason why", "+one +two"),
    ] {
        changes(&talk, words).ok();
        assert_eq!(changed_lines(&talk, "diff --open"), open, "{words}");
    }
    assert_eq!(files(&talk, 2), ["modified a (reverted)", "modified b", "modified c"]);
    assert!(talk.prompt("next").context().unwrap().ends_with("The user's reason: why (a)"));
    changes(&talk, "revert 2.. --yes").ok();
    assert_eq!(["a", "b", "c"].map(|path| sandbox.read(path)), ["0\none\n", "0\ndebug\n", "0\n"]);
}

#[test]
fn hunks_that_were_decided_in_one_span_count_in_another() {
    let (sandbox, mut talk) = start(&[("a", &numbered(40, &[]))]);
    talk.write("a", &numbered(40, &[(2, "x"), (20, "y"), (38, "z")]));
    changes(&talk, "revert 1 --hunk 1 --yes").ok();
    changes(&talk, "keep 1 --hunk 2").ok();
    next_turn(&mut talk);
    talk.edit("a", "z", "Z");
    assert_eq!(changed_lines(&talk, "diff"), "-20 +y -38 +Z");
    assert_eq!(changed_lines(&talk, "diff --open"), "-38 +Z");
    changes(&talk, "revert all --yes").ok();
    assert_eq!(sandbox.read("a"), numbered(40, &[]));
}

#[test]
fn the_users_edits_in_between_are_in_no_diff_and_are_not_staged() {
    let (sandbox, mut talk) = start(&[("a", &numbered(9, &[]))]);
    sandbox.commit();
    talk.write("a", &numbered(9, &[(2, "x")]));
    talk.write("new", "n\n");
    next_turn(&mut talk);
    sandbox.write("a", numbered(9, &[(2, "x"), (4, "user")]));
    sandbox.write("new", "n\nuser\n");
    talk.edit("a", "8", "y");
    talk.edit("new", "n\n", "N\n");
    assert_eq!(changed_lines(&talk, "diff"), "-2 +x -8 +y +N");
    changes(&talk, "revert all --yes").exits(1);

    sandbox.write("../staged.patch", changes(&talk, "diff --stage").ok());
    let staged = sandbox.sh("git apply --cached ../staged.patch; git show :a :new");
    assert_eq!(staged, numbered(9, &[(2, "x"), (8, "y")]) + "N\n");
}

#[test]
fn a_rename_with_edits_is_one_small_patch() {
    let (sandbox, mut talk) = start(&[("old name", &numbered(50, &[]))]);
    talk.bash("mv 'old name' new; echo more >> new");
    assert_eq!(turn(&talk, 1)["files"][1]["renamed_to"], "new");
    assert_eq!(changed_lines(&talk, "diff 1"), "+more");
    sandbox.write("../1.patch", changes(&talk, "diff 1").ok());
    sandbox.sh("git apply -R ../1.patch; test ! -e new; git apply ../1.patch");

    changes(&talk, "revert 1 --hunk 1 --yes").ok();
    assert_eq!(sandbox.read("new"), numbered(50, &[]));
    changes(&talk, "revert 1 new --yes").ok();
    assert!(sandbox.read("old name") == numbered(50, &[]) && !sandbox.exists("new"));
}

#[test]
fn comments_are_checked_listed_and_dropped_and_quote_no_secret() {
    let (_sandbox, mut talk) = start(&[("a", "1\n2\n"), (".env", "KEY=42\n")]);
    for (words, cause) in [("comment a:3 why", "a has 2 lines"), ("comment b why", "no file b")] {
        assert!(changes(&talk, words).exits(2).stderr.contains(cause), "{words}");
    }
    changes(&talk, "comment a:2 why two").ok();
    let listed = json!([{ "path": "a", "line": 2, "text": "why two" }]);
    assert_eq!(talk.json(Mod::Changes, &["comments"])["comments"], listed);
    changes(&talk, "comments --clear").ok();
    changes(&talk, "comment .env:1 rotate").ok();
    assert!(talk.prompt("next").context().unwrap().ends_with("words.\n\n1. .env:1\nrotate"));
}

#[test]
fn work_that_went_back_by_other_means_is_in_no_span() {
    let (sandbox, mut talk) = start(&[("a", "0\n")]);
    talk.bash("echo 1 >> a");
    next_turn(&mut talk);
    talk.bash("echo 2 >> a; echo new > b");
    sandbox.sh("printf '0\\n1\\n' > a; rm b");
    let patch = changes(&talk, "diff --stage").ok();
    assert!(patch.contains("+1") && !patch.contains("+2") && !patch.contains("+new"), "{patch}");
    changes(&talk, "revert all --yes").ok();
    assert_eq!(sandbox.read("a"), "0\n");
}

#[test]
fn a_comment_keeps_the_words_that_look_like_options() {
    let (_sandbox, talk) = start(&[("a", "0\n")]);
    let queued = changes(&talk, "comment a:1 --force and --json need -h too --json").json();
    assert_eq!(queued["comments"][0]["text"], "--force and --json need -h too");
}
