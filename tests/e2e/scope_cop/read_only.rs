//! `read-only`.

use notary_tests::Mod::ScopeCop;
use notary_tests::Tool;

use super::{
    ALONE, WITH_CHANGES, is_denied, outside, project, scope_cop, scoped, scripted, status,
};

#[test]
fn it_blocks_in_any_mode_and_past_any_approval_until_the_next_scope() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "flag");
    talk.run(ScopeCop, &["allow", "config.ini"]).ok();
    talk.run(ScopeCop, &["read-only"]).ok();
    let prompt = talk.prompt("update lib/a.js");
    assert!(prompt.context().unwrap().contains("do not create, edit or delete any file"));
    assert_eq!(prompt.system_message(), None);

    for path in ["src/auth/login.js", "config.ini", "lib/a.js", "Cargo.lock", "test/auth/a.js"] {
        assert!(is_denied(&talk, path), "{path}");
    }
    assert!(!is_denied(&talk, "tmp/notes.txt"));
    let is_stopped = |line: &str| talk.begin(Tool::bash(line)).pre.deny_reason().is_some();
    assert!(is_stopped("echo 1 > src/app.js") && is_stopped(&scope_cop("clear")));
    assert!(!is_stopped("cat src/app.js"));
    talk.run(ScopeCop, &["allow", "lib"]).exits(1);
    talk.run(ScopeCop, &["add", "lib"]).exits(1);
    assert_eq!(status(&talk)["read_only"], true);

    talk.run(ScopeCop, &["set", "src"]).ok();
    assert!(!is_denied(&talk, "lib/a.js"));
    assert_eq!(status(&talk)["approved"][0], "config.ini");
}

#[test]
fn what_a_script_writes_is_flagged() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, WITH_CHANGES, "flag");
    talk.run(ScopeCop, &["read-only"]).ok();
    talk.bash(&scripted("src/auth/login.js"));
    assert_eq!(outside(&talk), ["flagged src/auth/login.js #1 Bash"]);
}
