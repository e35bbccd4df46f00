//! What a machine can do to a mod: kill it, run out of room, or set the clock back.

use std::path::PathBuf;
use std::process::Command;
use std::thread;
use std::time::{Duration, Instant};

use crate::{Conversation, Mod, Replies, Running, Sandbox, rechained};

/// How long the work takes on this machine just now, as the span for [`kill_within`].
pub fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// Starts a program, and sends it `kill -9` at a moment of `span` that `seed` fixes. Returns
/// whether it was still running.
pub fn kill_within(span: Duration, seed: u32, command: &mut Command, input: &str) -> bool {
    let share = f64::from(blake3::hash(&seed.to_le_bytes()).as_bytes()[0]) / 255.0;
    let running = Running::start(command, input);
    thread::sleep(span.mul_f64(share));
    running.kill().code.is_none()
}

/// The command with so much memory and processor time, past which it dies. macOS caps the time only.
pub fn capped(command: &Command, megabytes: u32, seconds: u32) -> Command {
    let kilobytes = megabytes * 1024;
    in_shell(command, &format!(r#"ulimit -t {seconds}; ulimit -v {kilobytes} 2>&-; exec "$@""#))
}

/// The command, where no file can grow past `kilobytes`. That fails writes as a full disk does, and
/// needs no mount. What it prints goes through a pipe, and all of it to stdout.
pub fn on_full_disk(command: &Command, kilobytes: u32) -> Command {
    let limited = format!(r#"(ulimit -f {kilobytes}; exec "$@") 2>&1 | cat"#);
    in_shell(command, &format!("set -o pipefail; trap '' XFSZ; {limited}"))
}

/// The command, which a signal kills once it writes a file past `kilobytes`.
pub fn dying_at_file_size(command: &Command, kilobytes: u32) -> Command {
    in_shell(command, &format!(r#"ulimit -c 0 -f {kilobytes}; exec "$@""#))
}

/// Puts all that a mod has recorded in the future, as it is after the clock jumps back.
pub fn set_clock_back(sandbox: &Sandbox, talk: &Conversation, of: Mod) {
    let log = log_path(sandbox, talk, of);
    let moved = sandbox.read(&log).replace(r#""at":"2"#, r#""at":"3"#);
    sandbox.write(log, rechained(&moved.replace(r#"_at":"2"#, r#"_at":"3"#)));
    let store = sandbox.store(of);
    sandbox.sh(&format!("find . '{}' -exec touch -c -t 209901010000 {{}} +", store.display()));
}

/// Where a mod keeps this conversation's log.
pub fn log_path(sandbox: &Sandbox, talk: &Conversation, of: Mod) -> PathBuf {
    sandbox.store(of).join(format!("conversations/{}.jsonl", talk.session_id))
}

/// Plays a turn that writes `w.txt` and `t.txt`. Asserts that nothing stops Claude, and that the
/// user hears one thing, which holds `words`.
#[track_caller]
pub fn assert_told_once(talk: &mut Conversation, words: &str) {
    let mut replies = vec![talk.prompt("go on")];
    for call in [talk.write("w.txt", "w"), talk.bash("touch t.txt")] {
        replies.extend([Some(call.pre), call.post, call.batch].into_iter().flatten());
    }
    replies.push(talk.stop("Done."));
    let stops = |reply: &Replies| reply.block_reason().or(reply.deny_reason());
    assert_eq!(replies.iter().find_map(stops), None);
    let told: Vec<_> = replies.iter().filter_map(Replies::system_message).collect();
    assert!(matches!(&told[..], [only] if only.contains(words)), "{told:?}");
}

/// A script that has the command as its arguments, in the command's folder and environment.
fn in_shell(command: &Command, script: &str) -> Command {
    let mut shell = Command::new("bash");
    shell.args(["-c", script, "bash"]).arg(command.get_program()).args(command.get_args());
    shell.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell.current_dir(command.get_current_dir().expect("a sandbox made the command"));
    shell
}
