//! `cargo xtask reproduce`: each published claim, what we measure, and whether the claim holds.
//!
//! To add an experiment, write a module with a `measure` function, and list it in [`EXPERIMENTS`].

mod blade;
mod collision_free_ik;
mod frames;
mod front;
mod functional_gradient;
mod ik_solvers;
mod plot;
pub mod runs;
mod seeding;
mod trajectory_solvers;

use std::fmt::Display;
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;

use crate::progress::Progress;
use crate::table::Table;
use crate::{machine, repository};
use plot::Plot;

type Measure = fn(&mut Report) -> Result<()>;

const EXPERIMENTS: [(&str, Measure); 9] = [
    ("ik-solvers", ik_solvers::measure),
    ("collision-free-ik", collision_free_ik::measure),
    ("trajectory-solvers", trajectory_solvers::measure),
    ("seeding", seeding::measure),
    ("blade", blade::measure),
    ("front", front::measure),
    ("functional-gradient", functional_gradient::measure),
    ("frames", frames::measure),
    ("hyperplanes", frames::hyperplanes),
];

#[derive(clap::Args)]
#[command(
    after_help = "A claim that does not hold is shown in the table, and does not change the exit status."
)]
pub struct Options {
    /// Run only these
    #[arg(value_name = "EXPERIMENT", value_parser = PossibleValuesParser::new(EXPERIMENTS.map(|(name, _)| name)))]
    only: Vec<String>,
    /// Write tables.md and plots.html here, after each experiment [default: target/reproduce]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// A published statement, and the test that it is put to.
struct Claim {
    published: &'static str,
    holds_if: &'static str,
}

/// What the experiments have found.
struct Report {
    tables: String,
    claims: Table<4>,
    plots: Vec<Plot>,
}

impl Report {
    fn table(&mut self, table: impl Display) {
        self.tables += &table.to_string();
    }

    fn plot(&mut self, plot: Plot) {
        self.plots.push(plot);
    }

    fn claim(&mut self, claim: Claim, measured: String, holds: bool) {
        let verdict = if holds { "yes" } else { "**no**" };
        self.claims.row([verdict.into(), claim.published.into(), claim.holds_if.into(), measured]);
    }
}

pub fn run(options: &Options) -> Result<()> {
    let folder = options.out.clone().unwrap_or_else(|| repository().join("target/reproduce"));
    fs::create_dir_all(&folder).with_context(|| folder.display().to_string())?;
    let claims = Table::new("Claims", ["holds", "published claim", "test", "measured"]);
    let mut report = Report { tables: String::new(), claims, plots: Vec::new() };
    report.claims.note(runs::CLEARLY);
    let (mut progress, mut sections, mut text) = (Progress::new(), Vec::new(), String::new());
    for (name, measure) in EXPERIMENTS {
        if !options.only.is_empty() && !options.only.iter().any(|only| only == name) {
            continue;
        }
        progress.attempt(name, || measure(&mut report));
        sections.push((name, std::mem::take(&mut report.plots)));
        let Report { tables, claims, .. } = &report;
        text = format!(
            "# Published claims\n\nOn one thread of: {}.\n{tables}{claims}{}",
            machine::describe(),
            progress.table
        );
        for (file, content) in [("tables.md", &text), ("plots.html", &plot::page(&sections))] {
            let path = folder.join(file);
            fs::write(&path, content).with_context(|| path.display().to_string())?;
        }
    }
    write!(io::stdout(), "{text}")?;
    eprintln!("tables.md and plots.html are in {}", folder.display());
    progress.finish()
}
