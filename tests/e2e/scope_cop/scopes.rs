//! Setting a scope, how long it lasts, and what Claude is told of it.

use notary_tests::Mod::ScopeCop;
use notary_tests::{Conversation, Output, Tool};
use serde_json::json;

use super::{ALONE, band, outside, project, scoped, slash, status};

#[test]
fn with_no_scope_nothing_is_said_or_flagged() {
    let sandbox = project();
    let mut talk = Conversation::new(&sandbox, ALONE);
    talk.set_option("mode", "block");
    assert!(talk.session_start("startup").is_silent());
    assert!(talk.prompt("update config.ini").is_silent());
    let call = talk.write("lib/a.js", "new");
    assert!(
        call.pre.is_silent() && call.post.unwrap().is_silent() && call.batch.unwrap().is_silent()
    );
    assert!(talk.stop("May I change lib/b.js?").is_silent());
    assert_eq!(band(&sandbox, &talk), "");

    talk.run(ScopeCop, &["set", "src"]).ok();
    assert_eq!(outside(&talk), [""; 0]);
}

#[test]
fn setting_a_scope_counts_its_files_and_warns_of_a_pattern_with_none() {
    let sandbox = project();
    sandbox.write(".gitignore", ".env\n");
    sandbox.write(".env", "");
    let talk = Conversation::start(&sandbox, ALONE);
    let set = talk.run(ScopeCop, &["set", "src", "!src/app.js", ".env", "dcos/"]).exits(0);
    assert_eq!(set.stdout, "Scope: src/**, !src/app.js, .env, dcos/** (covers 3 files)\n");
    assert_eq!(set.stderr, "Warning: dcos/** matches no file yet.\n");

    let added = talk.run(ScopeCop, &["add", "src/app.js"]).ok();
    assert_eq!(added, "Scope: src/**, .env, dcos/**, src/app.js (covers 4 files)\n");
}

#[test]
fn a_bad_pattern_leaves_the_old_scope() {
    let sandbox = project();
    let talk = scoped(&sandbox, ALONE, "flag");
    assert!(talk.run(ScopeCop, &["set", "lib", "src/[a"]).exits(2).stderr.contains("`src/[a`"));
    assert_eq!(status(&talk)["scope"], json!(["src/auth/**"]));
}

#[test]
fn arguments_start_at_the_current_folder() {
    let sandbox = project();
    let talk = Conversation::start(&sandbox, ALONE);
    let in_src = |arguments: &[&str]| {
        Output::of(
            sandbox.command(ScopeCop.binary()).current_dir(sandbox.path("src")).args(arguments),
        )
    };
    in_src(&["set", "auth", "../lib/a.js", "*.css"]).ok();
    assert_eq!(status(&talk)["scope"], json!(["src/auth/**", "lib/a.js", "src/**/*.css"]));
    assert_eq!(
        in_src(&["explain", "app.js"]).exits(1).stdout,
        "src/app.js is outside: no pattern matches it.\n"
    );
}

#[test]
fn the_slash_command_takes_patterns_unless_it_is_given_a_subcommand() {
    let sandbox = project();
    sandbox.write("config/a b.ini", "");
    // It may come before the conversation's first hook.
    let talk = Conversation::new(&sandbox, ALONE);
    let slash = |line| slash(&sandbox, &talk, line);
    assert_eq!(
        slash(r#"@src\auth\, "config/a b.ini" lib/{a,b}.js"#),
        r#"Scope: src/auth/**, "config/a b.ini", lib/{a,b}.js (covers 5 files)"#
    );
    assert!(slash("explain 'config/a b.ini'").starts_with("config/a b.ini is inside"));
    assert!(slash("config").starts_with("mode = flag"));
    assert_eq!(slash("./config"), "Scope: config/** (covers 1 file)");
    assert!(slash("ui").starts_with("Scope: ui "));
    assert_eq!(slash("clear"), "No scope is set.");
}

#[test]
fn every_prompt_and_subagent_is_told_the_scope_in_under_100_words() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "flag");
    let told = talk.prompt("more").context().unwrap();
    assert!(told.contains("src/auth/**") && told.contains("stop and name it"), "{told}");
    let to_agent = talk.send("SubagentStart", json!({ "agent_id": "one" })).context().unwrap();
    assert!(
        to_agent.contains("src/auth/**") && to_agent.contains("stop and name it"),
        "{to_agent}"
    );

    let list = |shape: &str| {
        (0..60).map(|n| shape.replace('#', &n.to_string())).collect::<Vec<_>>().join(",")
    };
    talk.run(ScopeCop, &["add", &list("a#"), &list("!b#")]).ok();
    talk.run(ScopeCop, &["allow", &list("c#")]).ok();
    let told = talk.prompt("more").context().unwrap();
    assert!(told.split_whitespace().count() < 100, "{told}");
    assert!(told.contains("Excluded: b0, b1") && told.contains("Also approved: c59"), "{told}");
}

#[test]
fn a_scope_lasts_through_compaction_and_resume_but_not_past_clear() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "flag");
    assert!(talk.session_start("compact").context().unwrap().contains("src/auth/**"));
    talk.stop("Done.");
    talk.end();
    assert!(talk.session_start("resume").is_silent());
    assert!(talk.prompt("more").context().unwrap().contains("src/auth/**"));
    assert!(talk.clear().prompt("afresh").is_silent());
}

#[test]
fn a_flag_goes_when_the_scope_takes_its_file_in_or_is_cleared() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "flag");
    talk.write("lib/a.js", "new");
    talk.write("src/app.js", "new");
    talk.write("src/auth/login.js", "new");
    talk.run(ScopeCop, &["set", "lib"]).ok();
    assert_eq!(outside(&talk), ["flagged src/app.js #1 Write"]);
    talk.run(ScopeCop, &["clear"]).ok();
    assert_eq!(outside(&talk), [""; 0]);
}

#[test]
fn always_allow_adds_to_every_scope_and_a_bad_item_is_reported() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "block");
    talk.set_option("alwaysAllow", "*.md, lib/{a,c}.js, ~/notes/, [x");
    for path in ["docs/a.md", "lib/a.js", sandbox.home().join("notes/a").to_str().unwrap()] {
        assert!(talk.write(path, "new").pre.is_silent(), "{path}");
    }
    assert!(talk.write("lib/b.js", "new").pre.deny_reason().is_some());
    assert!(talk.run(ScopeCop, &["doctor"]).exits(1).stdout.contains("alwaysAllow: `[x`"));
}

#[test]
fn on_resume_the_band_names_the_scope_or_says_that_it_has_expired() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "flag");
    talk.stop("Done.");
    assert_eq!(band(&sandbox, &talk), "");
    talk.end();
    talk.session_start("resume");
    assert_eq!(band(&sandbox, &talk), "Scope: src/auth/**");

    talk.run(ScopeCop, &["config", "keepHistoryDays", "0"]).ok();
    talk.end();
    assert!(talk.session_start("resume").system_message().unwrap().contains("has expired"));
    assert_eq!(band(&sandbox, &talk), "This conversation's scope has expired. ");
    talk.prompt("more");
    assert_eq!(band(&sandbox, &talk), "");
}

#[test]
fn the_log_holds_no_prompt_and_forget_drops_the_rest() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "flag");
    talk.prompt("the codeword is HERON");
    talk.bash("echo PELICAN > lib/a.js");
    let log = || sandbox.read(notary_tests::faults::log_path(&sandbox, &talk, ScopeCop));
    assert!(log().contains("PELICAN") && !log().contains("HERON"));
    talk.run(ScopeCop, &["forget"]).ok();
    assert!(!log().contains("PELICAN") && !log().contains("src/auth"));
}

#[test]
fn carving_out_the_whole_scope_does_not_open_the_project() {
    let sandbox = project();
    let talk = scoped(&sandbox, ALONE, "block");
    for arguments in [&["add", "!src/auth"][..], &["set", "lib", "!lib"]] {
        let refusal = talk.run(ScopeCop, arguments).exits(2).stderr;
        assert!(refusal.contains("leaves nothing in the scope"), "{refusal}");
    }
    assert_eq!(status(&talk)["scope"], json!(["src/auth/**"]));
}

#[test]
fn a_folder_that_a_glob_matches_is_judged_by_its_files() {
    let sandbox = project();
    let talk = scoped(&sandbox, ALONE, "block");
    talk.run(ScopeCop, &["set", "src/*"]).ok();
    assert!(talk.begin(Tool::bash("rm -rf src/auth")).pre.deny_reason().is_some());
}

#[test]
fn a_command_that_changes_a_scope_does_not_guess_between_two_conversations() {
    let sandbox = project();
    let talks = [(); 2].map(|()| scoped(&sandbox, ALONE, "block"));
    for arguments in [&["add", "lib"][..], &["forget"]] {
        assert!(sandbox.run(ScopeCop, arguments).exits(1).stderr.contains("--session"));
    }
    assert!(talks.iter().all(|talk| status(talk)["scope"] == json!(["src/auth/**"])));
}
