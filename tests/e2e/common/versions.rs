//! Users update one mod at a time, so each works beside the last release of the other two.

use notary_tests::{Conversation, Mod, Sandbox};

#[test]
fn a_new_mod_beside_two_released_ones() {
    for new in Mod::ALL {
        works_together(&Mod::ALL.into_iter().filter(|it| *it != new).collect::<Vec<_>>());
    }
}

#[test]
fn a_released_mod_beside_two_new_ones() {
    for released in Mod::ALL {
        works_together(&[released]);
    }
}

/// Each of these results needs a record of another mod's.
fn works_together(released: &[Mod]) {
    let sandbox = Sandbox::new();
    sandbox.write("src/add.js", "exports.add = (a, b) => a + b;\n");
    sandbox.write("add.test.js", "require('node:test')('adds', () => require('./src/add'));\n");
    sandbox.write("lib.js", "1;\n");
    sandbox.commit();
    for &which in released {
        sandbox.use_release_of(which);
    }
    let mut talk = Conversation::start(&sandbox, &Mod::ALL);
    talk.run(Mod::ScopeCop, &["set", "src"]).ok();
    talk.prompt("go");
    talk.edit("src/add.js", "a + b", "b + a");
    talk.bash("node --test");
    talk.bash(r#"node -e "fs.writeFileSync(['lib', 'js'].join('.'), '2;')""#);
    talk.stop("All tests pass.");

    let outside = || talk.json(Mod::ScopeCop, &["status"])["outside"].clone();
    assert_eq!(outside()[0]["path"], "lib.js", "{released:?}");
    assert_eq!(talk.json(Mod::Receipts, &["log"])["answers"][0]["verdict"], "unverified");
    let steps = &talk.json(Mod::Changes, &["log"])["turns"][0]["steps"];
    assert_eq!(steps[1]["tests"], "passed", "{released:?}");

    talk.run(Mod::Changes, &["revert", "1", "lib.js", "--yes"]).ok();
    assert_eq!(sandbox.read("lib.js"), "1;\n");
    assert_eq!(outside().as_array().unwrap().len(), 0, "{released:?}");
}
