//! Development commands, run as `cargo xtask COMMAND`.

mod bench;
mod binary;
mod compare;
mod machine;
mod reproduce;
mod scenarios;
mod statistics;
mod suites;
mod table;

use std::path::Path;

use clap::Parser;

/// Development commands.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    /// Measure speed, quality and memory, against the targets and other libraries
    Bench(bench::Options),
    /// Run optimizers on the same problems, at equal evaluations, over many seeds
    Compare(compare::Options),
    /// Measure the published claims about each method, and say which hold
    Reproduce(reproduce::Options),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Bench(options) => bench::run(&options),
        Command::Compare(options) => compare::run(&options),
        Command::Reproduce(options) => reproduce::run(&options),
    }
}

/// The root of the repository.
fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the repository")
}
