//! Where a scan looks and what it copies, and that the rest is owned up to.

use notary_tests::{Conversation, Mod, Sandbox};

use super::{
    assert_refused, begin, changes, copy_path, files, next_turn, start, tree, turn, unseen,
};

#[test]
fn dependency_folders_are_left_out_but_for_their_tracked_files() {
    let sandbox = Sandbox::new();
    for path in [
        "node_modules/x/i.js",
        "node_modules/x/patched.js",
        "dist/out.js",
        "src/target/arm.rs",
        "env/pyvenv.cfg",
    ] {
        sandbox.write(path, "old");
    }
    sandbox.sh("printf 'node_modules\ndist/*\nenv\n' > .gitignore; git add -f src node_modules/x/patched.js");
    let mut talk = begin(&sandbox);
    // The words name no file, so nothing is saved first and the scan alone tells.
    talk.bash("for f in $(find . -type f -not -path './.git*'); do echo new > $f; done; touch src/target/new.rs");
    assert_eq!(
        files(&talk, 1),
        [
            "modified node_modules/x/patched.js",
            "modified src/target/arm.rs",
            "created src/target/new.rs"
        ]
    );

    // A file that comes into view is not new, and one that git stops tracking stays in view.
    next_turn(&mut talk);
    talk.bash("git add -f dist/out.js; git rm -q --cached -f node_modules/x/patched.js");
    assert!(turn(&talk, 2).is_null());
    next_turn(&mut talk);
    talk.bash("echo newer > dist/out.js; rm -r node_modules");
    assert_eq!(files(&talk, 3), ["modified dist/out.js", "deleted node_modules/x/patched.js"]);
    assert!(unseen(&talk, 3).contains("node_modules was removed"), "{}", unseen(&talk, 3));
}

#[test]
fn a_plain_write_where_no_scan_looks_is_owned_up_to() {
    let (_sandbox, mut talk) = start(&[("node_modules/x.js", "a")]);
    talk.bash("sed -i s/a/b/ node_modules/x.js; echo x > ../elsewhere; echo x > $TMPDIR/scratch");
    assert_eq!(unseen(&talk, 1), "A command wrote where Changes does not look: node_modules/x.js.");
    assert!(matches!(&files(&talk, 1)[..], [file] if file.ends_with("/elsewhere")));
}

#[test]
fn nested_repositories_are_covered_and_no_git_folder_is_touched() {
    let sandbox = Sandbox::new();
    sandbox
        .sh("git init -q ../lib && cd ../lib && echo a > a.txt && git add . && git commit -qm a");
    sandbox.sh("git -c protocol.file.allow=always submodule -q add ../lib sub; git clone -q ../lib nested; git commit -qm s");
    let git_folders = || [tree(&sandbox.path(".git")), tree(&sandbox.path("nested/.git"))];
    let before = (tree(sandbox.project()), git_folders());
    let mut talk = begin(&sandbox);
    talk.bash("echo b | tee sub/a.txt nested/a.txt");
    assert_eq!(files(&talk, 1), ["modified nested/a.txt", "modified sub/a.txt"]);
    changes(&talk, "revert 1 --yes").ok();
    assert!((tree(sandbox.project()), git_folders()) == before);
}

#[test]
fn what_is_not_copied_is_listed_and_said() {
    let sandbox = Sandbox::new();
    sandbox.write("big.bin", vec![1; 3000]);
    sandbox.write("keys/Prod.PEM", "hunter2");
    let mut talk = Conversation::new(&sandbox, &[Mod::Changes]);
    talk.set_option("maxFileMb", "0.001");
    talk.set_option("neverCopy", ".env, *.pem");
    talk.prompt("one");
    talk.bash("echo more >> big.bin; rm keys/Prod.PEM");
    talk.write(".env", "TOKEN=1");

    assert_eq!(files(&talk, 1), ["created .env", "modified big.bin", "deleted keys/Prod.PEM"]);
    let listed = turn(&talk, 1);
    assert_eq!(
        [&listed["files"][1]["restorable"], &listed["files"][2]["restorable"]],
        [false, false]
    );
    let said = unseen(&talk, 1);
    assert!(
        said.contains("maxFileMb: big.bin") && said.contains("neverCopy: keys/Prod.PEM"),
        "{said}"
    );
    assert!(!copy_path(&sandbox, "hunter2").exists() && !copy_path(&sandbox, "TOKEN=1").exists());
    assert_refused(&talk, "revert 1 keys/Prod.PEM", "no-copy");
    assert_refused(&talk, "revert 1 .env --force", "unsavable");
    changes(&talk, "verify").ok();
}

#[test]
fn past_the_budget_clean_tracked_files_are_borrowed_from_git() {
    let sandbox = Sandbox::new();
    let content = |name: &str| name.repeat(300_000);
    for name in ["a", "b", "c", "d"] {
        sandbox.write(name, content(name));
    }
    sandbox.commit();
    sandbox.write("u", content("u"));
    let before = tree(sandbox.project());
    let mut talk = Conversation::new(&sandbox, &[Mod::Changes]);
    talk.set_option("maxStoreMb", "0.5");
    talk.prompt("one");
    talk.bash("touch nothing; rm nothing");
    assert!(
        copy_path(&sandbox, &content("u")).exists() && !copy_path(&sandbox, &content("a")).exists()
    );

    talk.bash("rm a b c d u");
    changes(&talk, "revert 1 --yes").ok();
    assert!(tree(sandbox.project()) == before);
}

#[test]
fn in_a_home_folder_only_plain_writes_are_recorded_and_the_user_is_told() {
    let sandbox = Sandbox::new();
    sandbox.set_env("HOME", sandbox.project());
    sandbox.write("photos/a.jpg", "holiday");
    let mut talk = Conversation::new(&sandbox, &[Mod::Changes]);
    assert!(
        talk.session_start("startup").system_message().unwrap().contains("home or root folder")
    );
    talk.prompt("one");
    talk.write("a.txt", "a");
    talk.bash("echo b > b.txt; touch $(echo c.txt)");
    assert_eq!(files(&talk, 1), ["created a.txt", "created b.txt"]);
    assert!(unseen(&talk, 1).contains("was not seen"));
    assert!(!copy_path(&sandbox, "holiday").exists());
    assert!(changes(&talk, "doctor").exits(1).stdout.contains("smaller folder"));
}

#[test]
fn one_edit_among_30_000_files_is_recorded_or_said_to_be_unseen() {
    let sandbox = Sandbox::new();
    for index in 0..30_000 {
        let name = if index % 100 == 0 { ".gitignore".to_owned() } else { index.to_string() };
        sandbox.write(format!("d{}/e{}/{name}", index / 1000, index / 100), "*7\n");
    }
    let mut talk = begin(&sandbox);
    talk.bash("echo x >> d7/e77/7777");
    assert!(
        files(&talk, 1) == ["modified d7/e77/7777"] || unseen(&talk, 1).contains("was not seen")
    );
}

#[test]
fn git_rm_in_an_ignored_folder_is_seen() {
    let sandbox = Sandbox::new();
    sandbox.sh("mkdir dist; echo dist > .gitignore; touch dist/k dist/l; git add -f .; git commit -qm a; echo work > dist/k");
    let mut talk = begin(&sandbox);
    talk.bash("git rm -qf dist/k");
    changes(&talk, "restore --yes").ok();
    assert_eq!(sandbox.read("dist/k"), "work\n");
}

#[test]
fn folders_are_judged_by_what_they_are_now() {
    let (_sandbox, mut talk) = start(&[("env/pyvenv.cfg", "")]);
    talk.bash(
        "mkdir -p src/target target; echo a | tee src/target/mod.rs target/x; rm env/pyvenv.cfg",
    );
    assert_eq!(files(&talk, 1), ["created src/target/mod.rs"]);
    assert!(unseen(&talk, 1).contains(" target/x"));
    next_turn(&mut talk);
    talk.bash("touch env/prod.yaml");
    assert_eq!(files(&talk, 2), ["created env/prod.yaml"]);
}
