//! Chooses what to measure, runs it, and writes the tables.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::baseline::{self, Run};
use super::session::Session;
use super::{benchmarks, crate_of, gpu};
use crate::progress::Progress;
use crate::suites::mbm;
use crate::table::Table;
use crate::{machine, repository};

#[derive(clap::Args)]
#[command(after_help = "\
ELBOWROOM_DATA    a folder that `cargo xtask data` has filled; without it, only the built-in suites run
ELBOWROOM_PYTHON  a Python with any of vamp-planner, pin, optik-py, pymoo and movement_primitives [default: python3]

After each benchmark, the tables so far are written to target/bench/latest.md, and their figures to latest.json.
A benchmark that fails changes the exit status, but does not stop the others. A missed target, or a figure that
is worse than its baseline, is only shown.")]
pub struct Options {
    /// Run only the benchmarks whose names contain one of these
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,
    /// Leave out the benchmarks whose names contain one of these
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    skip: Vec<String>,
    /// Run only the benchmarks of these crates
    #[arg(long = "crate", value_name = "A,B", value_delimiter = ',')]
    crates: Vec<String>,
    /// Show the benchmarks and their crates, and run none
    #[arg(long)]
    list: bool,
    /// Run a tenth of each suite
    #[arg(long)]
    quick: bool,
    /// Do not time other libraries; use their recorded figures
    #[arg(long)]
    no_peers: bool,
    /// Save the figures as a baseline, at the end
    #[arg(long, value_name = "FILE.json")]
    save: Option<PathBuf>,
    /// Compare with a saved run. Repeat it for several runs of one build, whose spread then counts as noise
    #[arg(long, value_name = "FILE.json")]
    baseline: Vec<PathBuf>,
}

impl Options {
    fn wants(&self, benchmark: &str) -> bool {
        (self.filters.is_empty() || self.filters.iter().any(|filter| benchmark.contains(filter)))
            && !self.skip.iter().any(|filter| benchmark.contains(filter))
            && (self.crates.is_empty() || self.crates.iter().any(|name| name == crate_of(benchmark)))
    }

    fn check(&self, names: &[&str]) -> Result<()> {
        const HINT: &str = "--list shows them, with the mbm suites if $ELBOWROOM_DATA is set";
        for filter in self.filters.iter().chain(&self.skip) {
            let is_known = names.iter().any(|name| name.contains(filter));
            ensure!(is_known, "no benchmark's name contains `{filter}`; {HINT}");
        }
        for wanted in &self.crates {
            let is_known = names.iter().any(|name| crate_of(name) == wanted);
            ensure!(is_known, "no benchmark is of the crate `{wanted}`; {HINT}");
        }
        ensure!(names.iter().any(|name| self.wants(name)), "these options leave no benchmark; {HINT}");
        Ok(())
    }
}

pub fn run(options: &Options) -> Result<()> {
    let folders = mbm::Folder::all()?;
    let mut chosen = benchmarks(&folders);
    options.check(&chosen.iter().map(|(name, _)| name.as_str()).collect::<Vec<_>>())?;
    chosen.retain(|(name, _)| options.wants(name));
    if options.list {
        let mut table = Table::new("Benchmarks", ["name", "crate"]);
        chosen.iter().for_each(|(name, _)| table.row([name.clone(), crate_of(name).into()]));
        return Ok(write!(io::stdout(), "{table}")?);
    }
    if chosen.iter().all(|(name, _)| crate_of(name) == "gpu") && !cfg!(feature = "gpu") {
        return gpu::run_with_feature();
    }

    let load = |path: &PathBuf| Run::load(path, options.quick).with_context(|| path.display().to_string());
    let baselines = options.baseline.iter().map(load).collect::<Result<Vec<_>>>()?;
    let folder = repository().join("target/bench");
    fs::create_dir_all(&folder).with_context(|| folder.display().to_string())?;
    let mut head = format!("# Benchmarks\n\n{}.\n", machine::describe());
    if options.quick {
        head +=
            "\nThis is a quick run, on a tenth of each suite. The targets are set for the whole suites.\n";
    }
    if folders.is_empty() {
        head +=
            "\n`ELBOWROOM_DATA` is not set, so the MotionBenchMaker suites and their targets are left out.\n";
    }

    let (mut session, mut progress) = (Session::new(options.quick, !options.no_peers), Progress::new());
    let (mut run, mut text) = (Run::new(options.quick), String::new());
    for (name, measure) in &chosen {
        progress.attempt(name, || measure(&mut session, name));
        run.add(name, session.targets.figures.drain(..));
        let Session { suites, interfaces, targets, unsolved, .. } = &session;
        let changes = baseline::compare(&run, &baselines);
        text = format!("{head}{suites}{interfaces}{}{unsolved}{}{changes}", targets.table, progress.table);
        fs::write(folder.join("latest.md"), &text).with_context(|| folder.display().to_string())?;
        run.save(&folder.join("latest.json"))?;
    }
    let saved = options.save.as_ref().map(|path| run.save(path));
    write!(io::stdout(), "{text}")?;
    saved
        .transpose()
        .with_context(|| format!("the figures are still in {}", folder.join("latest.json").display()))?;
    progress.finish()
}
