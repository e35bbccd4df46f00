//! Installs in the real client, from outside the checkout and with no `NOTARY_BIN_DIR`.

use std::env::consts::{ARCH, OS};
use std::path::Path;
use std::time::Duration;

use notary_tests::script::{bash, say, write};
use notary_tests::{Client, Mod, OLDEST_CLIENT, Output, PINNED_CLIENT, Sandbox};
use notary_tests::{checkout, wait_up_to, xtask};

use super::{VERSION, data_dir, remove_compilers};

/// Git maps it to a folder of the sandbox, so nothing is fetched.
const URL: &str = "https://git.example.com/notary.git";
const NEXT_VERSION: &str = "999.0.0";
const BUILD_PATIENCE: Duration = Duration::from_secs(30 * 60);

#[test]
fn from_a_git_url_a_mod_builds_itself_then_updates_and_uninstalls() {
    let sandbox = Sandbox::new();
    publish_checkout(&sandbox);
    sandbox.lend_rust_toolchain();
    // Kept between runs, and not optimised: the build is real, but need not be slow.
    sandbox.set_env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("first-build"));
    sandbox.set_env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "0");
    sandbox.set_env("CARGO_PROFILE_RELEASE_LTO", "off");
    let mut client = Client::new(&sandbox, PINNED_CLIENT);
    client.model.on("first", [write("first.txt", "1\n"), say("Done.")]);
    client.model.on("second", [bash("echo 2 > second.txt"), say("Done.")]);
    client.install_from(URL, Mod::Changes);

    assert_set_up_is_announced(&mut client);
    wait_for_build(&sandbox, VERSION);
    client.new_conversation();
    client.ask("first");
    assert!(client.ask("/changes").contains("first.txt"));

    sandbox.sh(&format!(
        r#"cd ../origin
        sed -i.old 's/"{VERSION}"/"{NEXT_VERSION}"/' plugins/*/.claude-plugin/plugin.json
        sed -i.old 's/^version = "{VERSION}"/version = "{NEXT_VERSION}"/' Cargo.toml
        cargo update --quiet --workspace && git commit -qam release"#
    ));
    client.run(&["plugin", "marketplace", "update", "notary"]).ok();
    client.run(&["plugin", "update", "changes@notary"]).ok();
    assert_set_up_is_announced(&mut client);
    wait_for_build(&sandbox, NEXT_VERSION);
    client.ask("second");
    let timeline = client.ask("/changes");
    assert!(timeline.contains("first.txt") && timeline.contains("second.txt"), "{timeline}");

    client.run(&["plugin", "uninstall", "changes@notary"]).ok();
    assert!(!data_dir(&sandbox).exists(), "the builds are removed");
    let history = sandbox.json(Mod::Changes, &["log"]);
    client.ask("first");
    assert_eq!(sandbox.json(Mod::Changes, &["log"]), history, "it is kept, and no longer added to");
}

#[test]
fn from_the_archive_the_mods_work_at_once_with_no_cargo() {
    for version in [PINNED_CLIENT, OLDEST_CLIENT] {
        let sandbox = Sandbox::new();
        unpack_archive(&sandbox);
        remove_compilers(&sandbox);
        let mut client = Client::new(&sandbox, version);
        for each in Mod::ALL {
            client.install_from(sandbox.root().join("my downloads/notary"), each);
        }
        assert_all_three_work(&sandbox, &mut client);
    }
}

#[test]
fn from_the_dist_branch_a_mod_works_at_once_with_no_cargo() {
    let sandbox = Sandbox::new();
    unpack_archive(&sandbox);
    sandbox.sh(&format!(
        r#"cd "../my downloads/notary" && git init -q -b main && git commit -q --allow-empty -m main
        git checkout -q --orphan dist && git -c core.compression=0 add plugins/receipts .claude-plugin
        git commit -qm release && git symbolic-ref HEAD refs/heads/main
        git config --global "url.$PWD.insteadOf" {URL}"#
    ));
    let mut client = Client::new(&sandbox, PINNED_CLIENT);
    client.install_from(format!("{URL}#dist"), Mod::Receipts);
    remove_compilers(&sandbox);
    client.model.on("work", [write("a.js", "1\n"), say("All tests pass.")]);
    client.ask("work");
    assert_eq!(sandbox.json(Mod::Receipts, &["log"])["answers"][0]["verdict"], "unverified");
}

#[test]
fn xtask_install_can_be_run_again() {
    let sandbox = Sandbox::new();
    let mut client = Client::new(&sandbox, PINNED_CLIENT);
    let bin = sandbox.home().join("bin");
    fs_err::create_dir(&bin).unwrap();
    std::os::unix::fs::symlink(client.command().get_program(), bin.join("claude")).unwrap();
    let install = |mods: &[&str]| {
        let mut xtask = client.command_for(xtask());
        xtask.env("PATH", &bin).env("NOTARY_BIN_DIR", binaries()).arg("install").args(mods);
        Output::of(&mut xtask).ok();
    };

    install(&["receipts"]);
    let installed = client.run(&["plugin", "list"]).ok();
    assert!(
        installed.contains("receipts@notary") && !installed.contains("changes@"),
        "{installed}"
    );
    install(&[]);
    assert_all_three_work(&sandbox, &mut client);
}

#[test]
fn from_a_checkout_with_no_cargo_the_user_is_told_once_and_claude_works_on() {
    for version in [PINNED_CLIENT, OLDEST_CLIENT] {
        let sandbox = Sandbox::new();
        remove_compilers(&sandbox);
        let mut client = Client::new(&sandbox, version);
        client.install_from(checkout(), Mod::Changes);
        client.model.on("work", [write("a.txt", "1\n"), bash("rm a.txt"), say("It is done.")]);

        for _ in 0..2 {
            client.new_conversation();
            let mut terminal = client.terminal(200, 50);
            terminal.submit("work");
            let screen = terminal.wait_for("It is done.");
            assert_eq!(screen.matches("changes needs Rust").count(), 1, "{screen}");
            assert!(!screen.contains("error") && !screen.contains("failed"), "{screen}");
        }
    }
}

#[test]
fn with_plugin_dir_a_mod_runs_from_the_checkout_on_a_contributors_build() {
    let sandbox = Sandbox::new();
    sandbox.set_env("NOTARY_BIN_DIR", binaries());
    let mut client = Client::new(&sandbox, PINNED_CLIENT);
    client.model.on("work", [write("a.txt", "1\n"), say("Done.")]);
    let plugin = Mod::Changes.plugin_dir();
    let flags = ["--plugin-dir", plugin.to_str().unwrap()];
    client.ask_with("work", &flags).ok();
    assert!(client.ask_with("/changes", &flags).ok().contains("a.txt"));
}

#[track_caller]
fn assert_all_three_work(sandbox: &Sandbox, client: &mut Client) {
    client.model.on("work", [bash("echo 1 > stray.js"), say("All tests pass.")]);
    client.ask("/scope src/**");
    let mut terminal = client.terminal(160, 50);
    terminal.submit("work");
    terminal.click_beside("Open", "Turn #1 changed 1 file");
    terminal.wait_for("Revert");
    assert_eq!(sandbox.json(Mod::Receipts, &["log"])["answers"][0]["verdict"], "unverified");
    assert_eq!(sandbox.json(Mod::ScopeCop, &["status"])["outside"][0]["path"], "stray.js");
}

/// The client exits straight afterwards, which the build has to survive.
#[track_caller]
fn assert_set_up_is_announced(client: &mut Client) {
    let events = client.ask_with("hello", &["--output-format=stream-json", "--verbose"]).ok();
    assert!(events.contains("changes is being set up"), "{events}");
}

/// Watches the build's folder, as running the launcher would start a build that had died.
#[track_caller]
fn wait_for_build(sandbox: &Sandbox, version: &str) {
    let build = data_dir(sandbox).join(format!("{OS}-{ARCH}-{version}"));
    let has_ended = || build.join("build.log").exists() && !sandbox.exists(build.join("lock"));
    wait_up_to(BUILD_PATIENCE, "the first build has ended", has_ended);
    assert!(build.join("changes").exists(), "{}", sandbox.read(build.join("build.log")));

    let plugin = sandbox.config_dir().join("plugins/cache/notary/changes").join(version);
    let mut launcher = sandbox.command(plugin.join("libexec/changes"));
    assert_eq!(Output::of(launcher.arg("--version")).ok(), format!("changes {version}\n"));
}

/// Commits the checkout's files, as they are now, to a repository that [`URL`] stands for.
fn publish_checkout(sandbox: &Sandbox) {
    let script = r#"
        mkdir ../origin && cd ../origin && git init -q -b main
        tar -C "$1" -c .claude-plugin plugins crates tests xtask Cargo.toml Cargo.lock | tar -xm
        git add -A && git commit -qm release
        git config --global "url.$PWD.insteadOf" "$2""#;
    Output::of(sandbox.command("sh").args(["-ec", script, "sh"]).arg(checkout()).arg(URL)).ok();
}

fn unpack_archive(sandbox: &Sandbox) {
    let mut dist = sandbox.command(xtask());
    Output::of(dist.env("NOTARY_BIN_DIR", binaries()).args(["dist", "--out", "../dist"])).ok();
    sandbox.sh(r#"
        cd ../dist && shasum -a 256 -c SHA256SUMS
        mkdir "../my downloads" && tar -xzf notary-*.tar.gz -C "../my downloads" && rm -r ../dist"#);
}

/// The folder of this test run's binaries, which spares `xtask` a release build.
fn binaries() -> &'static Path {
    Mod::ALL.map(Mod::binary)[0].parent().unwrap()
}
