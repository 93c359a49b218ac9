//! `cargo soak`: runs a range of seeds, and prints each fault and then the counts.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::thread::available_parallelism;
use std::time::Duration;

use clap::Parser;
use soak::{Options, Tally};

/// Gives the planner seeded random tasks, and checks every `ok` densely.
#[derive(Parser)]
struct Arguments {
    /// How many tasks to run
    #[arg(long, default_value_t = 100_000)]
    count: u64,
    /// The first task's seed
    #[arg(long, default_value_t = 0)]
    first: u64,
    /// Run only these seeds, and print their results
    #[arg(long, value_name = "SEED", num_args = 1.., conflicts_with_all = ["count", "first"])]
    replay: Vec<u64>,
    /// Keep the files of the tasks and their results in this folder
    #[arg(long, value_name = "FOLDER")]
    write: Option<PathBuf>,
    /// The share of tasks that are spoiled
    #[arg(long, value_name = "SHARE", default_value_t = 0.2)]
    bad: f64,
    /// How many tasks to run at once [default: one for each core]
    #[arg(long)]
    threads: Option<NonZeroUsize>,
    /// The seconds after which a task has hung
    #[arg(long, default_value_t = 120)]
    patience: u64,
    /// The seconds by which a timeout may be passed
    #[arg(long, default_value_t = 5.0)]
    grace: f64,
    /// Print each task's status, time and reason
    #[arg(short, long)]
    verbose: bool,
}

fn main() -> ExitCode {
    let Arguments { count, first, replay, write, bad, threads, patience, grace, verbose } =
        Arguments::parse();
    let threads = threads.or(available_parallelism().ok()).map_or(1, usize::from);
    let options = Options { threads, patience: Duration::from_secs(patience), bad_share: bad, keep: write };
    let seeds =
        if replay.is_empty() { (first..first.saturating_add(count)).collect() } else { replay.clone() };
    let mut tally = Tally::default();
    soak::run(&seeds, &options, |mut outcome| {
        let (seed, overrun) = (outcome.seed, outcome.overrun());
        if overrun > grace {
            outcome.fault.get_or_insert(format!("it goes on for {overrun:.1} s after its timeout"));
        }
        if !replay.is_empty() {
            println!("{}", outcome.result);
        } else if verbose {
            let [status, reason] =
                ["status", "reason"].map(|key| outcome.result[key].as_str().unwrap_or_default());
            let input = if outcome.is_mutated { "bad" } else { "sound" };
            println!("{seed} {input} {status} {:.4} s {reason}", outcome.planner_time.as_secs_f64());
        }
        outcome.fault.iter().for_each(|fault| println!("seed {seed}: {fault}"));
        tally.add(&outcome);
    });
    println!("{tally}");
    if tally.faults.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
