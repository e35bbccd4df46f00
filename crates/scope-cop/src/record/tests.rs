use notary_core::store::{self, Entry, Fold};

use super::state::ScopeState;
use super::*;

fn folded(records: &[&str]) -> ScopeState {
    let mut state = ScopeState::default();
    for json in records {
        let record = store::Record::Own(serde_json::from_str(json).unwrap());
        state.apply(&Entry {
            at: "2026-01-01T00:00:00Z".parse().unwrap(),
            turn: TurnNumber(1),
            record,
        });
    }
    state
}

#[test]
fn a_variant_of_a_later_version_costs_that_value_and_widens_nothing() {
    let state = folded(&[
        r#"{"approved":{"patterns":["a"],"by":"command"}}"#,
        r#"{"approved":{"patterns":["!a","b"],"by":"new"}}"#,
        r#"{"requested":{"files":[["c","new"],["d","named"]],"is_asking":true}}"#,
        r#"{"watching":{"step":{"call":"1","tool":"Bash"},"stage":"new","paths":[]}}"#,
        r#"{"reached":{"step":{"call":"2","tool":"Bash"},"files":[
            {"path":"e","standing":"new"},
            {"path":"f","standing":"flagged","seen":{"new":{"x":1}}}
        ]}}"#,
    ]);
    assert_eq!(state.approved.to_string(), "!a");
    assert_eq!(state.request.most_wanted(|name, _| Some(name.into())), ["d".into()]);
    assert_eq!(state.watches[0].stage, WatchStage::Running);
    assert_eq!(state.unannounced.flags[0].path, "f".into());
}
