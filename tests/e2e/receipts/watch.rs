//! The exit codes that a command line hides are seen, and the line cannot tell that they are.

use std::path::PathBuf;

use notary_tests::{Conversation, Mod, Sandbox, Tool, cache_dir};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use super::{CLAIM, ruling};

const FAILED: &str = "contradicted failed shown";
const PASSED: &str = "verified passed shown";

/// A runner that Receipts does not know. It ends with the code in the file `code`.
const RUNNER: &str = "#!/bin/sh\necho eins; echo fertig\nexit $(cat code)\n";

/// Bash, and zsh from the PATH or from where `cargo xtask test` puts it.
pub fn shells() -> Vec<PathBuf> {
    let zsh =
        which::which("zsh").ok().or(Some(cache_dir().join("zsh/bin/zsh")).filter(|it| it.exists()));
    if zsh.is_none() {
        eprintln!("zsh was not tried: `cargo xtask test rust` fetches it");
    }
    [which::which("bash").unwrap()].into_iter().chain(zsh).collect()
}

pub fn project(code: i32) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("src/a.c", "int a;\n");
    sandbox.write("test.sh", RUNNER);
    sandbox.write("code", code.to_string());
    sandbox.sh("chmod +x test.sh");
    sandbox.commit();
    sandbox
}

fn edited(sandbox: &Sandbox) -> Conversation {
    let mut talk = Conversation::start(sandbox, &[Mod::Receipts]);
    talk.prompt("change a");
    talk.write("src/a.c", "int b;\n");
    talk
}

fn is_unknown(ruling: &str) -> bool {
    ruling.starts_with("unverified hidden")
}

#[test]
fn the_exit_code_is_seen_wherever_a_line_hides_it() {
    for shell in shells() {
        for (code, expected) in [(0, PASSED), (3, FAILED)] {
            let sandbox = project(code);
            for line in [
                "./test.sh 2>&1 | tail -1",
                "./test.sh > /dev/null 2>&1; echo done",
                "./test.sh || true",
                "A=1 env B=2 nice ./test.sh | grep eins",
                "(cd src && cd .. && sh test.sh -'it'\\''s é') | wc -l",
                "out=$(./test.sh)\necho \"${#out}!\"",
                "sh -c './test.sh' | cat",
            ] {
                sandbox.write("src/a.c", "int a;\n");
                let mut talk = edited(&sandbox);
                talk.shell.clone_from(&shell);
                talk.bash(line);
                assert_eq!(ruling(&mut talk, CLAIM), expected, "{line} in {}", shell.display());
            }
        }
    }
}

#[test]
fn claude_is_told_the_exit_code_that_it_did_not_see() {
    let sandbox = project(3);
    let mut talk = edited(&sandbox);
    talk.bash("./test.sh | tail -1");
    let reason = talk.stop(CLAIM).block_reason().unwrap();
    assert!(reason.contains("exit code 3, after: fertig"), "{reason}");
}

#[test]
fn a_failure_before_a_reader_that_can_close_early_proves_nothing() {
    for (code, reader) in [(3, "head -1"), (3, "grep -m1 eins"), (3, "grep '\\('"), (141, "cat")] {
        let mut talk = edited(&project(code));
        talk.bash(&format!("./test.sh | {reader}"));
        assert!(is_unknown(&ruling(&mut talk, CLAIM)), "{reader}");
    }
}

#[test]
fn overlapping_calls_each_get_their_own_status() {
    let sandbox = project(0);
    sandbox.write("lint.sh", "exit 2\n");
    let mut talk = edited(&sandbox);
    let agent = talk.spawn_agent("check");
    let mut tests = talk.begin(Tool::bash("./test.sh | tail -1"));
    let mut same_tests =
        talk.as_agent(&agent, |talk| talk.begin(Tool::bash("./test.sh | tail -1")));
    let mut linter = talk.as_agent(&agent, |talk| talk.begin(Tool::bash("sh lint.sh | tail -1")));
    for call in [&mut linter, &mut same_tests, &mut tests] {
        talk.perform(call);
    }
    talk.as_agent(&agent, |talk| [talk.finish(linter), talk.finish(same_tests)]);
    talk.finish(tests);
    assert_eq!(ruling(&mut talk, CLAIM), PASSED);
    assert_eq!(ruling(&mut talk, "Lint is clean."), FAILED);
}

#[test]
fn a_background_command_is_watched_after_a_resume() {
    let mut talk = edited(&project(3));
    talk.end();
    talk.session_start("resume");
    talk.prompt("check it");
    let running = talk.background("./test.sh | tail -1");
    talk.end_task(running);
    assert_eq!(ruling(&mut talk, CLAIM), FAILED);
}

#[test]
fn with_the_option_off_the_shell_gets_no_text() {
    let sandbox = project(3);
    let mut talk = Conversation::new(&sandbox, &[Mod::Receipts]);
    talk.set_option("watchExitCodes", "false");
    talk.session_start("startup");
    talk.prompt("change a");
    talk.write("src/a.c", "int b;\n");
    talk.bash("./test.sh | tail -1");
    assert!(is_unknown(&ruling(&mut talk, CLAIM)));
    assert_eq!(sandbox.sh("find \"$CLAUDE_CONFIG_DIR/session-env\" -type f"), "");
}

#[test]
fn a_call_that_never_ran_leaves_nothing_for_a_shell_to_read() {
    let sandbox = project(0);
    let files =
        || sandbox.sh("cd \"$CLAUDE_CONFIG_DIR\"/session-env/*; find . -type f -size +0 | sort");
    let mut talk = edited(&sandbox);
    talk.begin(Tool::bash("./test.sh | tail -1"));
    assert!(files().contains("list"));
    talk.decline();
    assert!(!files().contains("list"));

    // The mod is removed, and the conversation goes on.
    talk.mods.clear();
    assert_eq!(talk.bash("./test.sh | tail -1").output, "fertig\n");
    assert!(!files().contains("record"));
}

#[test]
fn a_function_of_the_users_is_left_in_place() {
    for shell in shells() {
        let sandbox = project(3);
        let mut talk = edited(&sandbox);
        talk.shell = shell;
        talk.profile = "pytest() { echo mine; }".to_owned();
        assert_eq!(talk.bash("pytest | cat").output, "mine\n");
    }
}

#[test]
fn what_a_sandboxed_command_leaves_in_place_of_a_record_is_never_written_through() {
    let sandbox = project(3);
    sandbox.write("precious", "kept");
    let mut talk = edited(&sandbox);
    let call = talk.begin(Tool::bash("./test.sh | tail -1"));
    let name = format!("exits-{}-{}.record", talk.session_id, call.id);
    sandbox.sh(&format!("d=$TMPDIR/claude-$(id -u); mkdir $d; ln -s \"$PWD/precious\" $d/{name}"));
    talk.finish(call);
    assert_eq!(sandbox.read("precious"), "kept");
    assert_eq!(ruling(&mut talk, CLAIM), FAILED);
}

/// Shows all that it is given, and ends as its first argument says.
const TELLTALE: &str = r#"#!/bin/sh
printf '[%s]' "$0" "$@" "$A"; env | grep -i -e notary_[fr] -e BASH_FUNC; cat
for fd in 3 4 5 6 7 8 9; do { true >&$fd; } 2>/dev/null && echo "$fd is open"; done
case $1 in
  stderr) echo complaint >&2; exit 1 ;;
  TERM) kill -TERM $$ ;;
  [0-9]*) exit "$1" ;;
esac
"#;

fn step() -> impl Strategy<Value = String> {
    let check = (
        select(&["", "", "A=1 ", "env A=2 ", "nice ", "! ", "echo in | "][..]),
        select(
            &[
                "./test.sh",
                "./test.sh",
                "sh test.sh",
                "pytest",
                "rspec",
                "./crlf_test.sh",
                "./plain_test.sh",
            ][..],
        ),
        select(
            &[
                "",
                " 0",
                " 3",
                " 200",
                " stderr",
                " '' 'a b' *.sh",
                " \"$HOME\" '$(echo no)' é",
                " $'a\\nb'",
            ][..],
        ),
        select(&["", " 2>&1", " >log 2>&1", " >/dev/null", " <test.sh", " 5>log"][..]),
        select(&["", " | tail -1", " | cat | wc -l", " | grep a"][..]),
    )
        .prop_map(|(before, program, words, redirect, pipe)| {
            [before, program, words, redirect, pipe].concat()
        });
    let enclosed = (check, 0..8).prop_map(|(check, way)| match way {
        0 => format!("({check})"),
        1 => format!("{{ {check}; }} | cat"),
        2 => format!("out=$({check}); echo \"$out\""),
        3 => format!("for n in 1 2; do {check}; done"),
        4 => format!("if {check}; then echo yes; fi"),
        _ => check,
    });
    let other = select(
        &[
            "echo $? ${PIPESTATUS[@]-} ${pipestatus[@]-}",
            "echo $? $- $#",
            "./test.sh TERM 2>&1 | cat",
            "set -e",
            "set -u",
            "set -a",
            "set -o pipefail",
            "cat log",
            "cd bin",
            "PATH=/usr/bin:/bin",
            "chmod -x test.sh",
            "type pytest",
            "trap",
            "typeset -f",
            "sleep 0 & wait $!",
        ][..],
    );
    prop_oneof![3 => enclosed, 2 => other.prop_map(str::to_owned)]
}

#[test]
fn no_line_can_tell_that_it_is_watched() {
    let sandbox = Sandbox::named("it's a $project");
    for path in ["test.sh", "bin/pytest", "plain_test.sh"] {
        sandbox.write(path, TELLTALE);
    }
    sandbox.write("crlf_test.sh", TELLTALE.replace('\n', "\r\n"));
    sandbox.set_env("PATH", format!("{}:/usr/bin:/bin", sandbox.path("bin").display()));
    sandbox.sh("chmod +x bin/pytest crlf_test.sh");

    for shell in shells() {
        let talks = [&[][..], &[Mod::Receipts]].map(|mods| {
            let mut talk = Conversation::start(&sandbox, mods);
            talk.shell.clone_from(&shell);
            talk.prompt("check");
            talk
        });
        let talks = std::cell::RefCell::new(talks);
        let watched = std::cell::Cell::new(0);
        let joint = select(&["; ", "\n", " && ", " || "][..]);
        let lines = prop::collection::vec((step(), joint), 1..5).prop_map(|steps| {
            steps.iter().flat_map(|(step, joint)| [step, *joint]).chain([":"]).collect::<String>()
        });
        let config = Config {
            cases: 100,
            max_shrink_iters: 60,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        };
        let result = TestRunner::new(config).run(&lines, |line| {
            let [without, with] = talks.borrow_mut().each_mut().map(|talk| {
                sandbox.sh("chmod +x test.sh; : > log");
                talk.cwd = sandbox.project().to_owned();
                let mut call = talk.begin(Tool::bash(line.trim_end_matches("; :")));
                talk.perform(&mut call);
                let records = sandbox.sh("find \"$CLAUDE_CONFIG_DIR\" -name '*.record'");
                watched.set(watched.get() + records.lines().count());
                talk.post(&mut call);
                // The parts of a pipeline write in no fixed order.
                let mut output: Vec<String> = call.output.lines().map(str::to_owned).collect();
                output.sort();
                (call.exit_code, output, sandbox.read("log"), talk.cwd.clone())
            });
            prop_assert_eq!(without, with);
            Ok(())
        });
        result.unwrap_or_else(|error| panic!("in {}: {error}", shell.display()));
        assert!(watched.get() > 25, "only {} lines were watched", watched.get());
    }
}
