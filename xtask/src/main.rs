//! Development commands, run as `cargo xtask COMMAND`.

mod bench;
mod binary;
mod machine;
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
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Bench(options) => bench::run(&options),
    }
}

/// The root of the repository.
fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the repository")
}
