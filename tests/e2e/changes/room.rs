//! What the store costs, and what goes first when it is over its cap.

use std::os::unix::fs::MetadataExt;

use notary_tests::{Conversation, Mod, Sandbox, Tool};

use super::store::{age, clean_up, noise};
use super::{begin, changes, log_path, next_turn, start, tree, unseen};

/// The blocks that the store's files take, in kilobytes.
fn kilobytes(sandbox: &Sandbox) -> u64 {
    let store = sandbox.store(Mod::Changes);
    let files = tree(&store).into_keys().filter_map(|path| store.join(path).metadata().ok());
    files.filter(std::fs::Metadata::is_file).map(|file| file.blocks() / 2).sum()
}

/// A conversation with a cap of 1 MB, in a project of its own that shares the sandbox's store.
fn capped_beside(sandbox: &Sandbox) -> (Sandbox, Conversation) {
    let other = Sandbox::new();
    other.set_env("CLAUDE_CONFIG_DIR", sandbox.config_dir());
    let mut talk = Conversation::new(&other, &[Mod::Changes]);
    talk.set_option("maxStoreMb", "1");
    talk.prompt("one");
    (other, talk)
}

#[test]
fn small_changes_to_a_large_file_cost_little_and_each_comes_back() {
    let original = format!("version 0.\n{}", noise("large", 400));
    let (sandbox, mut talk) = start(&[("large", &original)]);
    for version in 0..5 {
        talk.call(Tool::edit(
            "large",
            &format!("version {version}."),
            &format!("version {}.", version + 1),
        ));
        talk.bash("echo more >> large");
        next_turn(&mut talk);
    }
    assert!(kilobytes(&sandbox) < 600, "{} kB", kilobytes(&sandbox));
    for turn in (1..=5).rev() {
        changes(&talk, &format!("revert {turn} --yes")).ok();
    }
    assert!(sandbox.read("large") == original);
}

#[test]
fn a_busy_files_old_versions_go_first_and_their_turns_say_so() {
    let (sandbox, mut closed) = start(&[("notes", "mine")]);
    closed.write("notes", "Claude's");
    closed.end();
    let (busy, mut talk) = capped_beside(&sandbox);
    for version in 1..=4 {
        talk.write("data", &noise(&version.to_string(), 400));
        next_turn(&mut talk);
    }
    let used_at = || log_path(&sandbox, &talk).metadata().unwrap().modified().unwrap();
    let before = used_at();
    clean_up(&sandbox);

    assert!(kilobytes(&sandbox) <= 1024);
    assert_eq!(unseen(&talk, 2), "Copies were deleted to keep the store within maxStoreMb: data.");
    assert_eq!((unseen(&talk, 4).as_str(), used_at()), ("", before));
    changes(&talk, "verify").ok();
    changes(&talk, "revert 4 --yes").ok();
    assert!(busy.read("data") == noise("3", 400));
    changes(&closed, "revert 1 --yes").ok();
    assert_eq!(sandbox.read("notes"), "mine");
}

#[test]
fn the_only_copy_of_a_deleted_file_outlasts_newer_history() {
    let thesis = noise("thesis", 400);
    let (sandbox, mut deleting) = start(&[("thesis", &thesis)]);
    deleting.bash("rm thesis");
    deleting.end();
    age(&sandbox, &deleting, 3);
    let mut ordinary = begin(&sandbox);
    ordinary.write("made", &noise("made", 400));
    ordinary.end();
    age(&sandbox, &ordinary, 2);
    let mut last = begin(&sandbox);
    last.write("small", "small");
    last.end();
    age(&sandbox, &last, 1);

    let (_other, mut talk) = capped_beside(&sandbox);
    talk.write("data", &noise("data", 400));
    clean_up(&sandbox);
    assert!(!log_path(&sandbox, &ordinary).exists());
    changes(&last, "verify").ok();
    changes(&deleting, "restore --yes").ok();
    assert!(sandbox.read("thesis") == thesis);
}
