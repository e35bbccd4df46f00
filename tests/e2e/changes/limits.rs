//! Input past a limit, under a cap on memory and time. The answer is clear, and shows the gap.

use std::os::unix::net::UnixListener;

use notary_tests::faults::capped;
use notary_tests::{Conversation, Mod, Output, Sandbox, Tool, wait_until};

use super::{changes, files, start, unseen};

const MEGABYTES: u32 = 800;
const SECONDS: u32 = 30;

/// From now on a hook that takes too much dies, which fails the test.
fn cap_hooks(talk: &mut Conversation) {
    talk.divert(|talk, input| {
        let mut hook = capped(&talk.hook_command(Mod::Changes), MEGABYTES, SECONDS);
        Output::with_input(&mut hook, input.to_string()).exits(0);
    });
}

fn run_capped(sandbox: &Sandbox, arguments: &[&str]) -> Output {
    let mut command = sandbox.command(Mod::Changes.binary());
    Output::of(&mut capped(command.args(arguments), MEGABYTES, SECONDS))
}

#[test]
fn over_half_a_million_files() {
    let (sandbox, mut talk) = start(&[("a.txt", "a")]);
    cap_hooks(&mut talk);
    let mut call = talk.begin(Tool::bash("make"));
    sandbox.sh("mkdir data");
    // Links are made far faster than files, but one file can have only so many.
    for index in 0..=500_000 {
        let [file, link] =
            [index - index % 1000, index].map(|it| sandbox.path(format!("data/{it}")));
        if file == link { std::fs::write(file, "") } else { std::fs::hard_link(file, link) }
            .unwrap();
    }
    call.result = Some(Ok(serde_json::json!({})));
    talk.finish(call);
    assert_eq!(
        unseen(&talk, 1),
        "What `make` changed was not seen: the project has over 500000 files."
    );

    talk.session_start("resume");
    wait_until("doctor knows", || run_capped(&sandbox, &["doctor"]).code == Some(1));
    assert!(changes(&talk, "doctor").stdout.contains("CACHEDIR.TAG"));
    talk.edit("a.txt", "a", "b");
    assert_eq!(files(&talk, 1), ["modified a.txt"]);
}

#[test]
fn a_diff_that_would_take_minutes_is_coarse_and_still_exact() {
    let shuffled = |seed: u8| -> String {
        let line = |number: u32| {
            let hash = blake3::keyed_hash(&[seed; 32], &number.to_le_bytes());
            format!("{:.2}\n", hash.to_hex().as_str())
        };
        (0..200_000).map(line).collect()
    };
    let (before, after) = (shuffled(0), shuffled(1));
    let (sandbox, mut talk) = start(&[("data.txt", &before)]);
    cap_hooks(&mut talk);
    sandbox.write("../after", &after);
    talk.bash("cp ../after data.txt");

    sandbox.write("../patch", run_capped(&sandbox, &["diff", "1"]).ok());
    sandbox.sh("git apply -R ../patch");
    assert!(sandbox.read("data.txt") == before);
}

#[test]
fn a_command_too_long_or_too_deep_to_parse_is_scanned() {
    let (_sandbox, mut talk) = start(&[]);
    cap_hooks(&mut talk);
    talk.bash(&format!("touch long; : {}", "word ".repeat(20_000)));
    talk.bash(&format!("echo {}touch deep{}", "$(echo ; ".repeat(40), ")".repeat(40)));
    assert_eq!(files(&talk, 1).join(", ").replace('?', ""), "created deep, created long");
}

#[test]
fn what_is_no_plain_file_neither_hangs_nor_fills_a_scan() {
    let (sandbox, mut talk) = start(&[("a.txt", "a")]);
    sandbox.sh("mkfifo fifo; ln -s loop loop; ln -s . self; ln -s /dev/zero zero; dd of=sparse bs=1 seek=10000000000 count=0 2>&1");
    let socket = sandbox.temp_dir().join("s");
    if let Ok(_listener) = UnixListener::bind(&socket) {
        std::fs::rename(socket, sandbox.path("socket")).unwrap();
    }
    cap_hooks(&mut talk);
    talk.bash("rm a.txt; mkfifo a.txt; echo x >> sparse; mkdir -p $(printf 'd/%.0s' $(seq 120))");
    assert_eq!(files(&talk, 1), ["deleted a.txt", "modified sparse"]);
    assert!(
        unseen(&talk, 1).contains("maxFileMb: sparse")
            && unseen(&talk, 1).contains("over 100 folders deep")
    );
    changes(&talk, "revert 1 a.txt --force --yes").exits(1);
}
