//! What Scope Cop learns from Changes' log.

use notary_tests::Mod::{Changes, ScopeCop};
use notary_tests::faults::log_path;
use notary_tests::{Conversation, Tool};

use super::{ALONE, WITH_CHANGES, band, entries, outside, project, scoped, scripted, status};

#[test]
fn a_script_that_gets_round_a_denial_is_flagged_and_tied_to_its_command() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, WITH_CHANGES, "block");
    assert!(talk.write("config.ini", "new").pre.deny_reason().is_some());
    let batch = talk.bash(&scripted("config.ini")).batch.unwrap();
    assert!(batch.context().unwrap().contains("config.ini") && batch.system_message().is_some());
    talk.write("config.ini", "new");

    assert_eq!(outside(&talk), ["flagged config.ini #1 Bash"]);
    assert_eq!(status(&talk)["outside"][0]["command"], scripted("config.ini"));
    assert!(!talk.run(ScopeCop, &["status"]).ok().contains("cannot see"));
}

#[test]
fn what_both_mods_see_is_one_flag_told_once() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, WITH_CHANGES, "flag");
    let call = talk.bash("perl -pi -e s/old/new/ src/auth/login.js src/app.js");
    assert!(call.post.unwrap().context().is_some() && call.batch.unwrap().context().is_none());
    talk.bash("rm -r lib");
    assert_eq!(
        outside(&talk),
        ["flagged lib/a.js #1 Bash", "flagged lib/b.js #1 Bash", "flagged src/app.js #1 Bash"]
    );
}

#[test]
fn the_offered_revert_takes_the_flag_away_and_redo_brings_it_back() {
    let sandbox = project();
    sandbox.write("my notes.js", "old\n");
    // Scope Cop comes a turn late, so the two mods count differently.
    let mut talk = Conversation::start(&sandbox, &[Changes]);
    talk.prompt("first");
    talk.bash(&scripted("lib/a.js"));
    talk.stop("Done.");
    talk.mods = WITH_CHANGES.into();
    talk.prompt("second");
    talk.run(ScopeCop, &["set", "src"]).ok();
    talk.write("my notes.js", "new\n");
    talk.stop("Done.");
    talk.prompt("third");
    talk.bash(&scripted("my notes.js"));
    talk.stop("Done.");
    assert_eq!(
        status(&talk)["outside"][0]["revert"],
        "/changes revert 2 'my notes.js' --with-later"
    );

    talk.run(Changes, &["revert", "3", "--yes"]).ok();
    assert_eq!(outside(&talk).len(), 1);
    talk.run(Changes, &["revert", "2", "my notes.js", "--with-later", "--yes"]).ok();
    assert_eq!(outside(&talk), [""; 0]);
    assert_eq!(band(&sandbox, &talk), "");
    talk.run(Changes, &["redo", "--yes"]).ok();
    assert_eq!(outside(&talk).len(), 1);
}

#[test]
fn a_revert_that_is_merged_with_the_users_edit_takes_the_flag_away() {
    let sandbox = project();
    sandbox.write("lib/a.js", "1\n2\n3\n4\n5\n");
    let mut talk = scoped(&sandbox, WITH_CHANGES, "flag");
    talk.edit("lib/a.js", "1", "one");
    talk.stop("Done.");
    sandbox.write("lib/a.js", "one\n2\n3\n4\nfive\n");
    talk.run(Changes, &["revert", "1", "--merge", "--yes"]).ok();
    assert_eq!(outside(&talk), [""; 0]);
}

#[test]
fn a_removed_folder_is_one_line_whose_revert_brings_it_back() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, WITH_CHANGES, "flag");
    let told = talk.bash("rm -rf lib").batch.unwrap();
    assert_eq!(told.system_message().unwrap(), "Scope Cop: changed outside the scope: lib");
    talk.stop("Done.");
    assert_eq!(band(&sandbox, &talk), "Outside the scope: lib");
    let pane = talk.run(ScopeCop, &["status"]).ok();
    assert!(
        pane.contains("lib/ (removed, with 2 files)") && pane.contains("/changes revert 1 lib\n")
    );
    talk.run(Changes, &["revert", "1", "lib", "--yes"]).ok();
    assert_eq!(outside(&talk), [""; 0]);
}

#[test]
fn a_file_that_the_user_restores_leaves_the_band() {
    for mods in [ALONE, WITH_CHANGES] {
        let sandbox = project();
        let mut talk = scoped(&sandbox, mods, "flag");
        talk.write("lib/a.js", "new\n");
        talk.bash("rm lib/b.js; touch lib/c.js");
        talk.stop("Done.");
        sandbox.sh("git checkout lib/a.js; rm lib/c.js");
        assert_eq!(band(&sandbox, &talk), "Outside the scope: lib/b.js");
    }
}

#[test]
fn an_uncertain_change_shows_in_the_pane_only() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, WITH_CHANGES, "flag");
    let mut call = talk.begin(Tool::bash("node -e 0"));
    sandbox.write("lib/a.js", "saved by the user");
    talk.perform(&mut call);
    call.duration = std::time::Duration::from_secs(30);
    assert!(talk.finish(call).batch.unwrap().is_silent());
    talk.stop("Done.");

    assert_eq!(outside(&talk), [""; 0]);
    assert_eq!(band(&sandbox, &talk), "");
    assert_eq!(entries(&status(&talk)["uncertain"]), ["uncertain lib/a.js #1 Bash"]);
    assert!(talk.run(ScopeCop, &["status"]).ok().contains("uncertain lib/a.js"));
}

#[test]
fn a_step_that_moved_head_is_one_entry() {
    let sandbox = project();
    sandbox.sh("git checkout -qb other; for n in $(seq 50); do echo $n > lib/$n.js; done");
    sandbox.commit();
    sandbox.sh("git checkout -q main");
    let mut talk = scoped(&sandbox, WITH_CHANGES, "flag");
    talk.bash("git checkout -q other");
    assert_eq!(outside(&talk), ["flagged .git/HEAD #1 Bash"]);
    assert_eq!(status(&talk)["outside"][0]["rewritten_by_git"], 50);
}

#[test]
fn a_background_script_is_tied_to_the_turn_that_started_it() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, WITH_CHANGES, "flag");
    let job = talk
        .background(&format!("until [ -e ../go ]; do sleep 0.05; done; {}", scripted("lib/a.js")));
    talk.stop("Started.");
    talk.prompt("meanwhile");
    sandbox.write("../go", "");
    talk.end_task(job);
    talk.stop("Done.");
    let status = status(&talk);
    let found = [entries(&status["outside"]), entries(&status["uncertain"])].concat();
    assert!(matches!(&found[..], [entry] if entry.ends_with("lib/a.js #1 Bash")), "{found:?}");
}

#[test]
fn a_damaged_or_newer_log_of_changes_is_only_less_knowledge() {
    let sandbox = project();
    let mut talk = scoped(&sandbox, ALONE, "flag");
    let log = log_path(&sandbox, &talk, Changes);
    for text in ["{\"format\":999,\"x\":1}\n", "\0\0 not JSON\n"] {
        sandbox.write(&log, text);
        assert!(talk.bash("true").batch.unwrap().is_silent());
        assert_eq!(outside(&talk), [""; 0]);
    }
}
