//! `cargo xtask compare`: optimizers on the same problems, at equal evaluations, over many seeds.

mod adapter;
mod optimizers;
mod problems;
mod trial;

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use clap::value_parser;

use crate::statistics::{mean, median};
use crate::table::{BLANK, Table, Unit};
use optimizers::{OPTIMIZERS, Optimizer};
use trial::{Budget, Trial};

#[derive(clap::Args)]
pub struct Options {
    /// Names from --list [default: all]
    #[arg(long, value_delimiter = ',', value_name = "A,B")]
    optimizers: Vec<String>,
    /// Names from --list
    #[arg(long, value_delimiter = ',', value_name = "X,Y", required_unless_present = "list")]
    problems: Vec<String>,
    /// Runs of each optimizer on each problem
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = value_parser!(u64).range(1..=100_000))]
    seeds: u64,
    /// The most points that a run may evaluate
    #[arg(long, value_name = "M", default_value_t = 1000, value_parser = value_parser!(u64).range(1..))]
    evaluations: u64,
    /// Write each run's best cost, every time it falls, to this file
    #[arg(long, value_name = "FILE.csv")]
    out: Option<PathBuf>,
    /// Show the optimizers and the problems
    #[arg(long)]
    list: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let known = problems::all();
    if options.list {
        let mut optimizers = Table::new("Optimizers", ["name", "what it is"]);
        OPTIMIZERS.iter().for_each(|entry| optimizers.row([entry.name.into(), entry.about.into()]));
        let mut problems = Table::new("Problems", ["name", "what it is"]);
        known.iter().for_each(|entry| problems.row([entry.name.clone(), entry.about.into()]));
        return Ok(write!(io::stdout(), "{optimizers}{problems}")?);
    }
    let optimizers = choose("optimizer", &options.optimizers, OPTIMIZERS, |entry| entry.name)?;
    let problems = choose("problem", &options.problems, &known, |entry| &entry.name)?;
    let create = |path: &PathBuf| csv::Writer::from_path(path).with_context(|| path.display().to_string());
    let mut histories = options.out.as_ref().map(create).transpose()?;
    if let Some(file) = &mut histories {
        file.write_record(["problem", "optimizer", "seed", "evaluations", "cost"])?;
    }

    let mut table = Table::new(
        &format!("{} seeds, at most {} evaluations each", options.seeds, options.evaluations),
        ["problem", "optimizer", "solved", "best cost", "evaluations", "time"],
    );
    for problem in problems {
        eprintln!("running {}", problem.name);
        let instances = problem.instances(options.seeds).with_context(|| problem.name.clone())?;
        for optimizer in &optimizers {
            let mut trials = Vec::new();
            for (seed, instance) in (0..).zip(&instances) {
                let budget = Budget { evaluations: options.evaluations, seed };
                match instance.attempt(optimizer.method, budget) {
                    Ok(None) => break,
                    Ok(Some(trial)) => {
                        if let Some(file) = &mut histories {
                            trial.history.iter().try_for_each(|best| {
                                file.serialize((
                                    &problem.name,
                                    optimizer.name,
                                    seed,
                                    best.evaluations,
                                    best.cost,
                                ))
                            })?;
                        }
                        trials.push(trial);
                    }
                    Err(error) => table.note(format!("{}: seed {seed} is left out: {error}", problem.name)),
                }
            }
            summarise(&mut table, &problem.name, optimizer, &trials);
        }
    }
    histories.as_mut().map(csv::Writer::flush).transpose()?;
    table.note("Cost, evaluations and time are medians over the seeds.");
    Ok(write!(io::stdout(), "{table}")?)
}

/// The entries with these names, or all of them if none is named.
fn choose<'a, T>(what: &str, names: &[String], all: &'a [T], name: fn(&T) -> &str) -> Result<Vec<&'a T>> {
    let find = |wanted: &String| {
        let found = all.iter().find(|entry| name(entry) == wanted);
        found.ok_or_else(|| anyhow!("there is no {what} `{wanted}`; --list shows them"))
    };
    if names.is_empty() { Ok(all.iter().collect()) } else { names.iter().map(find).collect() }
}

fn summarise(table: &mut Table<6>, problem: &str, optimizer: &Optimizer, trials: &[Trial]) {
    if trials.is_empty() {
        table.note("An empty row is an optimizer that cannot take the problem: it needs residuals, or knows no constraints.");
    }
    if let Some(error) = trials.iter().find_map(|trial| trial.error.as_ref()) {
        let count = trials.iter().filter(|trial| trial.error.is_some()).count();
        table.note(format!(
            "{problem}: {} ended {count} runs with an error, such as: {error}",
            optimizer.name
        ));
    }
    // A run with no admissible point ranks last. The greatest finite number survives interpolation.
    let cost = median(trials.iter().map(|trial| trial.history.last().map_or(f64::MAX, |best| best.cost)));
    table.row([
        problem.into(),
        optimizer.name.into(),
        Unit::Share.show(mean(trials.iter().map(|trial| f64::from(trial.solved)))),
        if cost < f64::MAX / 4.0 { format!("{cost:.4e}") } else { BLANK.into() },
        Unit::Count.show(median(trials.iter().map(|trial| trial.evaluations as f64))),
        Unit::Latency.show(median(trials.iter().map(|trial| trial.seconds))),
    ]);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn attempt(optimizer: &Optimizer, problem: &str, evaluations: u64) -> Option<Trial> {
        let problem = problems::all().into_iter().find(|entry| entry.name == problem).unwrap();
        problem.instances(2).unwrap()[1].attempt(optimizer.method, Budget { evaluations, seed: 1 }).unwrap()
    }

    #[test]
    fn every_optimizer_descends_within_the_budget_and_repeats_itself() {
        for optimizer in OPTIMIZERS {
            for budget in [1, 7, 500] {
                let [trial, again] = [(); 2].map(|()| attempt(optimizer, "rosenbrock", budget).unwrap());
                assert!((1..=budget).contains(&trial.evaluations), "{}", optimizer.name);
                assert!(
                    budget < 500 || optimizer.name == "none" || trial.history.len() > 1,
                    "{}",
                    optimizer.name
                );
                assert_eq!((trial.history, trial.error), (again.history, None), "{}", optimizer.name);
            }
        }
    }

    #[test]
    fn a_contributed_optimizer_lowers_the_cost_of_each_job() {
        let optimizer = OPTIMIZERS.iter().find(|optimizer| optimizer.name == "cma-es").unwrap();
        for job in ["panda/shelf/ik", "panda/shelf/trajectory", "panda/shelf/adapt", "blade/follow"] {
            let trial = attempt(optimizer, job, 2000).unwrap();
            assert!(trial.error.is_none() && trial.history.len() > 1, "{job}");
        }
    }

    #[test]
    fn no_optimizer_is_given_constraints_that_it_would_ignore() {
        let case =
            testbed::cases().into_iter().find(|case| case.family == testbed::Family::Constrained).unwrap();
        for optimizer in OPTIMIZERS {
            let takes_them = matches!(optimizer.method, trial::Method::Constrained(_));
            assert_eq!(attempt(optimizer, case.name, 200).is_some(), takes_them, "{}", optimizer.name);
        }
    }
}
