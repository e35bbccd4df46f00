//! The printed receipt.

use notary_tests::{Conversation, Mod, Sandbox};

use super::{CLAIM, TEST, break_add, project, refactor, working};

fn one_turn(talk: &mut Conversation) {
    refactor(talk);
    talk.bash("echo 'exports.one = 1;' > src/one.js");
    talk.bash(&format!("{TEST} 2>&1 | tail -9"));
}

fn without_ids(text: &str, sandbox: &Sandbox, talk: &Conversation) -> String {
    let commit = sandbox.sh("git rev-parse HEAD");
    text.replace(commit.trim(), "[commit]")
        .replace(&commit[..12], "[commit]")
        .replace(&talk.session_id, "[session]")
}

#[test]
fn a_receipt_is_built_from_the_record() {
    let sandbox = project();
    let mut talk = working(&sandbox);
    one_turn(&mut talk);
    assert!(talk.stop("Done. I rewrote twelve files. All 3 tests pass.").is_silent());
    let json = format!("{:#}", talk.json(Mod::Receipts, &["print"]));
    talk.prompt("thanks");
    talk.stop("You are welcome.");

    let print = |flags: &[&str]| {
        without_ids(
            &talk.run(Mod::Receipts, &[&["print", "2"], flags].concat()).ok(),
            &sandbox,
            &talk,
        )
    };
    insta::assert_snapshot!(print(&[]));
    insta::assert_snapshot!(print(&["--markdown"]));
    insta::assert_snapshot!(without_ids(&json, &sandbox, &talk));
}

#[test]
fn one_receipt_says_how_a_conversation_left_things() {
    let sandbox = project();
    let first_commit = sandbox.sh("git rev-parse --short=12 HEAD");
    let mut talk = Conversation::start(&sandbox, &[Mod::Receipts, Mod::Changes]);
    talk.prompt("tidy add");
    break_add(&mut talk);
    talk.bash(TEST);
    assert!(talk.stop(CLAIM).block_reason().is_some());
    talk.edit("src/add.js", "a - b", "b + a");
    talk.write(
        "test/zero.test.js",
        "const test = require('node:test');\ntest('zero', () => {});\n",
    );
    talk.bash("node -e \"require('fs').writeFileSync('NOTES.md', 'a\\nb\\n')\"");
    talk.stop("Everything should be passing now.");
    talk.prompt("commit it");
    talk.bash("git add -A && git commit -qm add");
    talk.stop("Committed.");
    talk.prompt("drop mul");
    talk.bash("rm src/mul.js test/mul.test.js");
    talk.bash(TEST);
    talk.stop("All tests pass, and lint is clean.");

    let print = |arguments: &[&str]| {
        let printed = talk.run(Mod::Receipts, arguments).ok();
        without_ids(&printed.replace(first_commit.trim(), "[first commit]"), &sandbox, &talk)
    };
    insta::assert_snapshot!(print(&["print", "3"]));
    insta::assert_snapshot!(print(&["print", "all", "--markdown"]));
}

#[test]
fn forget_leaves_nothing_whether_or_not_the_conversation_has_ended() {
    for has_ended in [false, true] {
        let sandbox = project();
        let mut talk = working(&sandbox);
        one_turn(&mut talk);
        talk.stop(CLAIM);
        if has_ended {
            talk.end();
        }
        let store = sandbox.store(Mod::Receipts);
        let holders =
            || sandbox.sh(&format!("grep -rlE 'tidy|add.js' '{}' || true", store.display()));
        assert_ne!(holders(), "");
        talk.run(Mod::Receipts, &["forget"]).ok();
        assert_eq!(holders(), "");
        assert!(has_ended || talk.prompt("go on").is_silent());
    }
}

#[test]
fn it_is_shown_after_each_turn_unless_the_prompt_skips_it() {
    let mut talk = working(&project());
    talk.set_option("receipt", "print");
    one_turn(&mut talk);
    assert!(talk.stop("Done.").system_message().unwrap().contains("src/add.js · +1 −1"));
    talk.prompt("Look again. Skip the receipt this turn.");
    assert!(talk.stop("I looked.").is_silent());
    talk.prompt("Don't skip the receipt.");
    assert_eq!(
        talk.stop("I won't.").system_message().unwrap(),
        "Receipt for turn #3: no edits and no commands."
    );
    talk.prompt("dont skip the receipt");
    assert!(!talk.stop("I won't.").is_silent());
}

#[test]
fn compare_lists_where_claudes_own_receipt_differs() {
    let sandbox = project();
    let mut talk = Conversation::start(&sandbox, &[Mod::Receipts]);
    talk.set_option("receipt", "compare");
    assert!(talk.prompt("tidy add").context().unwrap().contains("[GUESS]"));
    one_turn(&mut talk);
    let own = "Receipt\n\
        - Files: `src/add.js`, `src/cart.js`\n\
        - Commands: `node --test`, `npm run lint`\n\
        - Claims:\n  - Changed the order in add.js.\n  - Null check added in `src/cart.js`.\n  - [GUESS] It is faster.";
    insta::assert_snapshot!(without_ids(
        &talk.stop(own).system_message().unwrap(),
        &sandbox,
        &talk
    ));
}

#[test]
fn compare_does_not_take_code_for_a_file() {
    let mut talk = Conversation::start(&project(), &[Mod::Receipts]);
    talk.set_option("receipt", "compare");
    talk.prompt("tidy add");
    one_turn(&mut talk);
    let told = talk.stop("Removed the `console.log` call.").system_message().unwrap();
    assert!(told.contains("it names no edited file"), "{told}");
}

#[test]
fn a_run_that_leaves_tests_out_closes_no_claim() {
    let mut talk = working(&project());
    refactor(&mut talk);
    talk.stop("Everything should be passing now.");
    talk.prompt("check");
    let mut print_after = |line: &str| {
        talk.bash(line);
        talk.run(Mod::Receipts, &["print", "all"]).ok()
    };
    assert!(print_after("node --test --test-skip-pattern add").contains("should be passing"));
    assert!(!print_after(TEST).contains("should be passing"));
}

#[test]
fn outside_text_stays_text() {
    let mut talk = Conversation::start(&project(), &[Mod::Receipts]);
    talk.prompt("a `` ` <img src=x> \x1b[2J\n\n# heading");
    talk.write("src/\x1b]0;a\x07`.js", "1\n");
    talk.bash("true '\x1b[31m'\n# ```");
    talk.stop("All tests pass \u{202e}\x1b[2J.");
    for arguments in [
        &["print"][..],
        &["print", "--markdown"],
        &["print", "--json"],
        &["log"],
        &["check"],
        &["audit"],
    ] {
        let printed = talk.run(Mod::Receipts, arguments).stdout;
        assert!(
            !printed.is_empty() && !printed.contains(['\x1b', '\x07', '\u{202e}']),
            "{printed:?}"
        );
    }
    let markdown = talk.run(Mod::Receipts, &["print", "--markdown"]).ok();
    assert!(
        markdown.contains("\n- ``` a `` ` <img src=x> \\u{1b}[2J # heading ```\n"),
        "{markdown}"
    );
}

#[test]
fn share_masks_paths_and_secrets() {
    let mut talk = working(&project());
    refactor(&mut talk);
    talk.write("Acmefile", "a name that does not look like a path\n");
    talk.bash(&format!("API_TOKEN=hunter2 {TEST} --test-name-pattern 'add|swordfish'"));
    talk.stop("All tests pass with the key ghp_abc. It should work on prod-db too.");
    for form in [&[][..], &["--markdown"], &["--json"], &["all", "--json"]] {
        let print =
            |flags: &[&str]| talk.run(Mod::Receipts, &[&["print"], form, flags].concat()).ok();
        let (plain, shared) = (print(&[]), print(&["--share"]));
        assert!(
            ["src/add", "Acmefile", "swordfish", "tidy add"].iter().all(|it| plain.contains(it))
        );
        assert!(
            ["hunter2", "ghp_abc", "prod-db", "src/add", "Acmefile", "swordfish", "tidy add"]
                .iter()
                .all(|private| !shared.contains(private)),
            "{shared}"
        );
    }
}
