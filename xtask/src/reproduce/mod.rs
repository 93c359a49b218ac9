//! `cargo xtask reproduce`: each published claim, what we measure, and whether the claim holds.
//!
//! To add an experiment, write a module with a `measure` function, and list it in [`EXPERIMENTS`].

mod blade;
mod collision_free_ik;
mod frames;
mod front;
mod functional_gradient;
mod ik_solvers;
pub mod runs;
mod seeding;
mod trajectory_solvers;

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;

use crate::machine;
use crate::table::Table;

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
}

impl Report {
    fn table(&mut self, table: impl Display) {
        self.tables += &table.to_string();
    }

    fn claim(&mut self, claim: Claim, measured: String, holds: bool) {
        let verdict = if holds { "yes" } else { "**no**" };
        self.claims.row([verdict.into(), claim.published.into(), claim.holds_if.into(), measured]);
    }
}

pub fn run(options: &Options) -> Result<()> {
    let claims = Table::new("Claims", ["holds", "published claim", "test", "measured"]);
    let mut report = Report { tables: String::new(), claims };
    report.claims.note(runs::CLEARLY);
    let mut chosen = EXPERIMENTS
        .iter()
        .filter(|(name, _)| options.only.is_empty() || options.only.iter().any(|only| only == name));
    // What was measured before a failure is still printed.
    let outcome = chosen.try_for_each(|(name, measure)| {
        eprintln!("measuring {name}");
        measure(&mut report).context(*name)
    });
    let Report { tables, claims } = report;
    write!(
        io::stdout(),
        "# Published claims\n\nOn one thread of: {}.\n{tables}{claims}",
        machine::describe()
    )?;
    outcome
}
