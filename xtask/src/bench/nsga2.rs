//! NSGA-II on the testbed's problems, against pymoo.

use anyhow::{Result, ensure};
use nsga2::{MultiObjective, Nsga2, Nsga2Settings, hypervolume};
use serde::Deserialize;
use serde_json::json;
use testbed::{FrontCase, FrontFamily, front_cases};

use super::session::{Session, timed};
use super::targets::{Measured, Target};
use crate::binary::Batch;
use crate::statistics::median;
use crate::table::Unit;

pub const FAMILIES: [(&str, FrontFamily); 3] =
    [("zdt", FrontFamily::Zdt), ("dtlz", FrontFamily::Dtlz), ("constrained", FrontFamily::Constrained)];

const SEEDS: usize = 7;
const POPULATION: usize = 100;
/// The first population is one of them, as pymoo counts.
const GENERATIONS: u64 = 250;

#[derive(Deserialize)]
struct Run {
    hypervolume: f64,
    seconds: f64,
}

fn run(case: &mut FrontCase, population: usize, generations: u64, seed: u64) -> Result<Run> {
    let settings = Nsga2Settings { population, seed, ..Nsga2Settings::default() };
    let (solution, seconds) = timed(|| Nsga2::new(settings).minimize(case, &[], generations - 1));
    Ok(Run { hypervolume: hypervolume(solution?.front.objectives(), &case.reference)?, seconds })
}

pub fn measure(session: &mut Session, name: &str, family: FrontFamily) -> Result<()> {
    let seeds = 0..session.thin(SEEDS) as u64;
    for mut case in front_cases().into_iter().filter(|case| case.family == family) {
        let ours: Vec<_> =
            seeds.clone().map(|seed| run(&mut case, POPULATION, GENERATIONS, seed)).collect::<Result<_>>()?;
        let request = |seed| {
            json!({
                "name": case.name,
                "variables": case.bounds().lower.len(),
                "reference": case.reference,
                "population": POPULATION,
                "evaluations": POPULATION as u64 * GENERATIONS,
                "seed": seed,
            })
        };
        let requests = Batch::write(&seeds.clone().map(request).collect::<Vec<_>>())?;
        let theirs = session.peers.time::<Run>("time_pymoo.py", &[requests.path().as_ref()])?;
        ensure!(theirs.as_ref().is_none_or(|runs| runs.len() == ours.len()), "pymoo left out a run");
        let mut row = |what, unit, figure: fn(&Run) -> f64, target| {
            let measured =
                Measured::new(format!("{}, {what}", case.name), unit, median(ours.iter().map(figure)));
            match &theirs {
                Some(runs) => session.targets.add(
                    name,
                    measured.against(median(runs.iter().map(figure)), "pymoo"),
                    target,
                ),
                None => session.targets.add(name, measured, Target::Unset),
            }
        };
        row("hypervolume", Unit::Number, |run| run.hypervolume, Target::AsMany);
        row("time", Unit::Latency, |run| run.seconds, Target::FasterBy(10.0));
    }
    session.targets.table.note(format!(
        "NSGA-II and pymoo each run {POPULATION} individuals for {GENERATIONS} generations, with their default \
         operators, on one thread. Figures are medians over seeds; a whole run has {SEEDS}. pymoo computes its own \
         hypervolume, from the same reference point, and is timed once for each seed."
    ));
    Ok(())
}

/// The time for each evaluation, as the population grows, on fronts that are a curve and a surface.
pub fn growth(session: &mut Session, name: &str) -> Result<()> {
    const SMALL: usize = 200;
    const LARGE: usize = 4000;
    const GENERATIONS: u64 = 50;
    for mut case in front_cases().into_iter().filter(|case| ["zdt1", "dtlz2", "dtlz5"].contains(&case.name)) {
        let what =
            format!("{}, for each evaluation, {LARGE} individuals for {GENERATIONS} generations", case.name);
        let mut each = |size| {
            anyhow::Ok(run(&mut case, size, GENERATIONS, 0)?.seconds / (size as f64 * GENERATIONS as f64))
        };
        let measured =
            Measured::new(what, Unit::Latency, each(LARGE)?).against(each(SMALL)?, SMALL.to_string());
        session.targets.add(name, measured, Target::Unset);
    }
    Ok(())
}
