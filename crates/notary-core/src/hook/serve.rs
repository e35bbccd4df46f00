//! A hook's process from start to end. Whatever happens it exits 0, and the user's work goes on.

use std::env;
use std::io::{self, IsTerminal, Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;

use super::marker::Marker;
use super::{Hook, debug_log, failure, unreported};
use crate::client::{self, HookInput, Reply};
use crate::error::{Error, Result};
use crate::event::EventKind;
use crate::store::Store;
use crate::{Mod, debug};

const INPUT_LIMIT_MB: u64 = 128;

/// A mod's own part of a hook.
pub type Handler = fn(&Hook, &mut Reply) -> Result<()>;

/// Answers the hook if the binary was started as one, and returns `None` if it was not. `main` asks
/// this first, since building the command-line parser would cost a hook a tenth of its time.
pub fn intercept(this: &'static Mod, handle: Handler) -> Option<ExitCode> {
    if env::args_os().skip(1).eq(["hook"]) {
        serve(this, handle);
    } else if !is_another_agents_hook() {
        return None;
    }
    Some(ExitCode::SUCCESS)
}

/// Runs `handle` on the input on stdin, and prints its reply.
pub fn serve(this: &'static Mod, handle: Handler) {
    debug_log::start(this);
    let mut reply = Reply::default();
    let mut event_name = String::new();
    match read_input() {
        Ok(Some(input)) => {
            event_name.clone_from(&input.event_name);
            let ends = unreported_ends(this, &input).unwrap_or_else(|error| {
                failure::report(this, &error, Some(&input.session), None, &mut reply);
                Vec::new()
            });
            for end in ends {
                run(&Hook::new(this, end), handle, &mut reply);
            }
            if matches!(input.event.kind, EventKind::Answer { .. }) {
                reply.drop_notes();
            }
            run(&Hook::new(this, input), handle, &mut reply);
        }
        Ok(None) => debug!("no mod acts on this event"),
        Err(error) => {
            let error =
                error.reworded(|cause| format!("the hook's input could not be read ({cause})"));
            failure::report(this, &error, client::env::session().as_ref(), None, &mut reply);
        }
    }
    match reply.into_json(&event_name) {
        Some(json) => {
            debug!("replied {json}");
            let _ = writeln!(io::stdout(), "{json}");
        }
        None => debug!("replied nothing"),
    }
}

fn run(hook: &Hook, handle: Handler, reply: &mut Reply) {
    let HookInput { session, event, event_name, .. } = &hook.input;
    debug!(
        "{event_name} in {session}{}",
        event.call().map(|call| format!(": {call}")).unwrap_or_default()
    );
    // The client would show a panic's message to the user as the hook's own words.
    panic::set_hook(Box::new(|panic| debug!("{panic}")));
    let result = panic::catch_unwind(AssertUnwindSafe(|| handle(hook, reply)));
    let panicked = |_| Err(Error::new("an internal error").hinted("Please report it."));
    if let Err(error) = result.unwrap_or_else(panicked) {
        failure::report(hook.this, &error, Some(session), event.agent.as_ref(), reply);
    }
    if event.kind == EventKind::SessionEnd {
        Marker::clear_all(hook.this, session);
    }
}

fn unreported_ends(this: &Mod, input: &HookInput) -> Result<Vec<HookInput>> {
    let store = Store::of(this.name)?;
    if input.has_no_end {
        unreported::put_by(&store, input)?;
    }
    unreported::take_ends(&store, input)
}

/// Other agents install this marketplace, drop the hooks' arguments, and would take the exit code
/// of a usage error as a denial. Their tools are not Claude Code's, so nothing is recorded.
fn is_another_agents_hook() -> bool {
    let is_json = |input: Vec<u8>| input.contains(&b'{');
    env::args_os().len() == 1 && !io::stdin().is_terminal() && read_stdin().is_ok_and(is_json)
}

fn read_input() -> Result<Option<HookInput>> {
    let json = read_stdin()?;
    if json.len() as u64 > INPUT_LIMIT_MB << 20 {
        return Err(Error::new(format!("it is over {INPUT_LIMIT_MB} MB")));
    }
    HookInput::parse(&json)
}

/// Stops one byte past the limit.
fn read_stdin() -> io::Result<Vec<u8>> {
    let mut input = Vec::new();
    io::stdin().take((INPUT_LIMIT_MB << 20) + 1).read_to_end(&mut input)?;
    Ok(input)
}
