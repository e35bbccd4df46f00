//! A conversation's log, as each mod folds it and appends to it. Each line is a hook input too.

#![no_main]

use std::{env, fs};

use notary_core::client::HookInput;
use notary_core::event::ids::SessionId;
use notary_core::event::turns::{TurnNumber, Turns};
use notary_core::store::{Common, Fold, Journal, Store};
use notary_core::sys::write_atomically;
use notary_core::workspace::Project;
use serde_json::Value;

// rustfmt cannot read this form of the macro, so the code stands outside it.
libfuzzer_sys::fuzz_target!(init: use_throwaway_store(), |bytes: &[u8]| check(bytes));

fn use_throwaway_store() {
    // SAFETY: no other thread has started yet.
    unsafe { env::set_var("NOTARY_HOME", tempfile::tempdir().unwrap().keep()) };
}

fn check(bytes: &[u8]) {
    hook_inputs(bytes);
    log(bytes, &changes::fuzzing::fold());
    log(bytes, &receipts::fuzzing::fold());
    log(bytes, &scope_cop::fuzzing::fold());
}

fn hook_inputs(bytes: &[u8]) {
    let mut turns = Turns::default();
    for input in
        bytes.split(|&byte| byte == b'\n').filter_map(|line| HookInput::parse(line).ok()?)
    {
        assert!(turns.observe(&input.event).0 <= turns.newest());
        let store = Store::of("fuzz").unwrap();
        if let Ok(path) = store.log_path(&input.session) {
            assert_eq!(path.parent(), Some(store.root().join("conversations").as_path()));
        }
    }
}

fn log<F: Fold>(bytes: &[u8], _: &F) {
    let (store, session) = (Store::of("fuzz").unwrap(), SessionId::from("s"));
    let path = store.log_path(&session).unwrap();
    store.remove(&session).unwrap();
    write_atomically(&path, bytes).unwrap();
    let was_sound = store.log(&session).and_then(|log| log.verify()).is_ok();

    let project = Project::unresolved("/project".into());
    let Ok(mut journal) = Journal::<F>::open(&store, &session, &project) else {
        assert_eq!(fs::read(&path).unwrap(), bytes, "a log that was refused was changed");
        return;
    };
    journal.note(TurnNumber(1), Common::Closed).unwrap();
    let in_memory = json(journal.state());
    drop(journal);

    let whole_lines = bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    assert!(fs::read(&path).unwrap().starts_with(&bytes[..whole_lines]), "a record was lost");
    assert_eq!(store.log(&session).unwrap().verify().is_ok(), was_sound);

    let state = || json(&store.state::<F>(&session).unwrap().1);
    assert_eq!(state(), in_memory, "the checkpoint differs from the state that was saved");
    fs::remove_file(path.with_extension("checkpoint")).unwrap();
    assert_eq!(state(), in_memory, "the checkpoint was more than a cache");
}

fn json(state: &impl Fold) -> Value {
    serde_json::to_value(state).unwrap()
}
