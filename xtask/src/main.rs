//! Development commands, run as `cargo xtask COMMAND`.

#[cfg(test)]
mod architecture;
mod bench;
mod binary;
mod compare;
mod data;
mod install;
mod machine;
#[cfg(test)]
mod manual;
mod progress;
mod reproduce;
mod scenarios;
mod statistics;
mod suites;
mod table;
mod timing;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::Parser;

/// Development commands.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Command {
    /// Measure speed, quality and memory, against the targets and other libraries
    Bench(bench::Options),
    /// Run optimizers on the same problems, at equal evaluations, over many seeds
    Compare(compare::Options),
    /// Build the MotionBenchMaker suites, for `bench`
    Data(data::Options),
    /// Measure one job's memory for `bench`, which needs a fresh process for that
    #[command(hide = true)]
    Footprint { job: String },
    /// Install in each way that users do, outside the checkout, and run the main job
    Install(install::Options),
    /// Measure the published claims about each method, and say which hold
    Reproduce(reproduce::Options),
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Bench(options) => bench::run(&options),
        Command::Compare(options) => compare::run(&options),
        Command::Data(options) => data::run(&options),
        Command::Footprint { job } => bench::footprint::run(&job),
        Command::Install(options) => install::run(&options),
        Command::Reproduce(options) => reproduce::run(&options),
    }
}

/// The Python that runs pip and the peers' scripts.
fn python() -> OsString {
    env::var_os("ELBOWROOM_PYTHON").unwrap_or_else(|| "python3".into())
}

/// The cargo that started this command, set to run in the repository.
fn cargo() -> std::process::Command {
    let mut cargo = std::process::Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(repository());
    cargo
}

/// A folder of `$ELBOWROOM_DATA`, if that is set and has it.
fn data_folder(name: &str) -> Option<PathBuf> {
    Some(Path::new(&env::var_os("ELBOWROOM_DATA")?).join(name)).filter(|folder| folder.is_dir())
}

/// The root of the repository.
fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is in the repository")
}
