//! The criterion benchmarks of `benches/kernels`, one crate at a time.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::crate_of;
use super::session::Session;
use super::targets::{Measured, Target};
use crate::binary::executable;
use crate::statistics::least;
use crate::table::Unit;

/// As in `benches/kernels/main.rs`.
pub const GROUPS: [&str; 12] = [
    "lanes",
    "kin",
    "curves",
    "solids",
    "hyperframes",
    "search",
    "lm-lbfgs",
    "diffusion-opt",
    "nsga2",
    "fgrad",
    "cma-es",
    "planner",
];

/// For each function, after a quarter as long of warming up.
const SECONDS: f64 = 0.8;

pub fn measure(session: &mut Session, name: &str) -> Result<()> {
    let (group, home, seconds) = (crate_of(name), tempfile::tempdir()?, SECONDS / session.stride as f64);
    let output = Command::new(executable("benches")?)
        .args(["--bench", "--noplot", "--sample-size", "20", "--nresamples", "1001"])
        .args(["--warm-up-time", &(seconds / 4.0).to_string(), "--measurement-time", &seconds.to_string()])
        .arg(format!("^{group}/"))
        .env("CRITERION_HOME", home.path())
        .output()?;
    ensure!(output.status.success(), "criterion failed: {}", String::from_utf8_lossy(&output.stderr));
    let folders = fs::read_dir(home.path().join(group)).context("criterion measured nothing")?;
    let mut results =
        folders.map(|folder| result(&folder?.path().join("new"))).collect::<Result<Vec<_>>>()?;
    results.sort_by(|a, b| a.0.cmp(&b.0));
    for (what, seconds) in results {
        session.targets.add(name, Measured::new(what, Unit::Latency, seconds), Target::Unset);
    }
    session
        .targets
        .table
        .note("The `criterion` figures are the least of its samples, with the same input on every call.");
    Ok(())
}

/// A function's name, and its least seconds, which other work on the machine disturbs least.
fn result(folder: &Path) -> Result<(String, f64)> {
    let read = |file| anyhow::Ok(serde_json::from_slice::<Value>(&fs::read(folder.join(file))?)?);
    let (about, samples) = (read("benchmark.json")?, read("sample.json")?);
    let name = about["function_id"].as_str().context("criterion names no function")?;
    let [times, calls] = ["times", "iters"].map(|key| Vec::<f64>::deserialize(&samples[key]));
    let seconds = least(times?.into_iter().zip(calls?).map(|(nanoseconds, calls)| nanoseconds / calls / 1e9));
    Ok(match about["throughput"]["Elements"].as_f64() {
        Some(states) => (format!("{name}: per state"), seconds / states),
        None => (name.into(), seconds),
    })
}

#[cfg(test)]
#[test]
fn every_group_is_listed() {
    let source = include_str!("../../../benches/kernels/main.rs");
    let groups = source.lines().filter_map(|line| Some(line.trim().strip_prefix("(\"")?.split_once('"')?.0));
    assert_eq!(groups.collect::<Vec<_>>(), GROUPS);
}
