//! Kills Changes' hooks, reverts and clean-up at random moments, and fails if a byte is lost or a
//! step is silently gone. `docs/store.md` describes the method.

mod scene;

use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::thread;
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use notary_tests::{Build, Mod};

use self::scene::{Scene, Spans, Victim};

/// A new project and store after this many turns keep the cost of a kill from growing.
const TURNS_IN_SCENE: u32 = 25;

#[derive(clap::Args)]
pub struct Args {
    /// How many running processes to kill
    #[arg(default_value_t = 10_000)]
    count: u32,
    /// Fixes the work that is done, though not where each kill lands
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

#[derive(Default)]
struct Tally {
    /// In the order of [`Victim::ALL`].
    kills: [u32; Victim::ALL.len()],
    /// The turns that owned up to a gap, and so were not reverted.
    gaps: u32,
    scenes: u64,
    has_failed: bool,
}

pub fn run(args: &Args) -> Result<()> {
    Build::Portable.choose();
    Mod::Changes.binary();
    let (tally, start) = (Mutex::new(Tally::default()), Instant::now());
    thread::scope(|scope| {
        let count = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let workers: Vec<_> = (0..count).map(|_| scope.spawn(|| work(args, &tally))).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("scenes catch their panics"))
    })?;

    let tally = tally.into_inner()?;
    for (victim, kills) in Victim::ALL.iter().zip(tally.kills) {
        println!("{kills:>6} kills of {}", victim.name());
    }
    let (kills, gaps, seconds) = (tally.total(), tally.gaps, start.elapsed().as_secs());
    println!("{kills:>6} kills in {seconds} s. Nothing was lost, and {gaps} turns told of a gap.");
    Ok(())
}

fn work(args: &Args, tally: &Mutex<Tally>) -> Result<()> {
    let mut spans = Spans::default();
    loop {
        let seed = {
            let mut tally = tally.lock().unwrap();
            if tally.has_failed || tally.total() >= args.count {
                return Ok(());
            }
            tally.scenes += 1;
            args.seed.wrapping_add(tally.scenes - 1)
        };
        // The harness panics on what it does not expect, and the other workers must then stop too.
        let played =
            thread::scope(|scope| scope.spawn(|| play(seed, args.count, &mut spans, tally)).join());
        let played = played.unwrap_or_else(|_| Err(anyhow!("a hook or a command failed")));
        tally.lock().unwrap().has_failed |= played.is_err();
        played.with_context(|| format!("in the scene that `--seed {seed}` plays first"))?;
    }
}

fn play(seed: u64, count: u32, spans: &mut Spans, tally: &Mutex<Tally>) -> Result<()> {
    let mut scene = Scene::new(seed);
    for _ in 0..TURNS_IN_SCENE {
        if tally.lock().unwrap().total() >= count {
            break;
        }
        let turn = scene.play_turn(spans)?;
        let mut tally = tally.lock().unwrap();
        tally.kills[turn.victim as usize] += u32::from(turn.was_killed);
        tally.gaps += u32::from(turn.has_gap);
    }
    scene.verify()
}

impl Tally {
    fn total(&self) -> u32 {
        self.kills.iter().sum()
    }
}
