//! Options, and the commands that every mod has.

use notary_tests::{Conversation, Mod, Sandbox};
use serde_json::{Map, Value, json};

#[test]
fn the_binaries_defaults_are_those_of_the_manifests() {
    let sandbox = Sandbox::new();
    for which in Mod::ALL {
        let manifest: Value = serde_json::from_str(
            &sandbox.read(which.plugin_dir().join(".claude-plugin/plugin.json")),
        )
        .unwrap();
        let fields = manifest["userConfig"].as_object().unwrap();
        let defaults: Map<_, _> =
            fields.iter().map(|(name, field)| (name.clone(), field["default"].clone())).collect();
        assert_eq!(sandbox.json(which, &["config"]), Value::Object(defaults));
    }
}

#[test]
fn a_conversations_own_setting_wins_and_a_bad_one_is_named() {
    let sandbox = Sandbox::new();
    let mut talk = Conversation::new(&sandbox, &Mod::ALL);
    talk.set_option("keepHistoryDays", "30");
    talk.prompt("one");
    for which in Mod::ALL {
        assert_eq!(
            talk.run(which, &["config", "keepHistoryDays"]).ok(),
            "keepHistoryDays = 30  (/config)\n"
        );
        talk.run(which, &["config", "keephistorydays", " 2 "]).ok();
        assert!(
            talk.run(which, &["config", "keepHistoryDays", "soon"])
                .exits(2)
                .stderr
                .contains("takes a number")
        );
        assert!(talk.run(which, &["config", "colour"]).exits(2).stderr.contains("The options are"));
    }
    talk.prompt("two");
    for which in Mod::ALL {
        assert_eq!(talk.json(which, &["config"])["keepHistoryDays"], 2);
    }
}

#[test]
fn doctor_names_an_old_client_and_a_version_mismatch() {
    let sandbox = Sandbox::new();
    let talk = Conversation::start(&sandbox, &Mod::ALL);
    for which in Mod::ALL {
        talk.run(which, &["doctor"]).ok();
    }
    sandbox.write(talk.transcript_path(), r#"{"type":"user","version":"2.1.99"}"#);
    for which in Mod::ALL {
        let installed =
            json!({ "plugins": { format!("{}@notary", which.name()): [{ "version": "9.9.9" }] } });
        sandbox.write(
            sandbox.config_dir().join("plugins/installed_plugins.json"),
            installed.to_string(),
        );
        let said = talk.run(which, &["doctor"]).exits(1).stdout;
        assert!(
            said.contains("Run `claude update`") && said.contains("the plugin is 9.9.9"),
            "{said}"
        );
        let finding = &talk.json(which, &["doctor"])["findings"][0];
        assert_eq!(
            finding.as_object().unwrap().keys().collect::<Vec<_>>(),
            ["check", "cure", "detail", "ok"]
        );
    }
}

#[test]
fn completions_are_printed_and_a_closed_pipe_is_no_error() {
    let sandbox = Sandbox::new();
    for which in Mod::ALL {
        let binary = which.binary().display();
        assert!(
            sandbox
                .sh(&format!("source <('{binary}' completions bash); complete -p {}", which.name()))
                .contains("-F")
        );
        let closed =
            format!("mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; rm pipe; '{binary}' config 2>&1 >&4");
        assert_eq!(sandbox.sh(&closed), "");
    }
}

#[test]
fn doctor_sees_which_settings_turn_the_hooks_off() {
    let sandbox = Sandbox::new();
    sandbox.write(
        sandbox.config_dir().join("settings.json"),
        "\u{feff}{\"disableAllHooks\": true}\r\n",
    );
    for which in Mod::ALL {
        let said = sandbox.run(which, &["doctor"]).exits(1).stdout;
        assert!(said.contains("settings.json turns them all off"), "{said}");
    }
    sandbox.write(".claude/settings.local.json", r#"{"disableAllHooks": false}"#);
    sandbox.run(Mod::Receipts, &["doctor"]).ok();
}
