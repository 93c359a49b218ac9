//! The problems that optimizers can be compared on: the testbed's and the planner's.

use anyhow::Result;
use planner::{Cell, FollowRequest};
use problem::Objective;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use testbed::{Case, Family};

use super::trial::{Budget, Form, Method, Trial};
use crate::bench::follow::example;
use crate::scenarios::Scenario;
use crate::suites::built_in::{ROBOTS, Setting};
use crate::suites::taught::reach;

/// The excess of cost, and the violation, within which a testbed problem is solved.
const TOLERANCE: f64 = 1e-6;
/// A trajectory's constraints are shares of limits, and partly computed in `f32`.
const TRAJECTORY_TOLERANCE: f64 = 1e-2;
/// How far seeds move each variable of a usual start, as a part of its size (at least 1).
const SCATTER: f64 = 0.5;

pub struct Problem {
    pub name: String,
    pub about: &'static str,
    source: Source,
}

enum Source {
    Testbed(Case),
    Planner(&'static str, Setting, Job),
    /// An example's process path, and whether its constraints are hard.
    Follow(&'static str, bool),
}

#[derive(Clone, Copy)]
pub enum Job {
    Pose,
    Ik,
    Trajectory,
    ConstrainedTrajectory,
    Adapt,
}

const JOBS: [(&str, &str, Job); 5] = [
    ("pose", "IK as residuals, ignoring collisions", Job::Pose),
    ("ik", "IK with a penalty on collisions", Job::Ik),
    ("trajectory", "least time, with penalties", Job::Trajectory),
    ("constrained", "least time, with hard constraints", Job::ConstrainedTrajectory),
    ("adapt", "a straight reach, bent around the obstacles", Job::Adapt),
];

const FOLLOW_FORMS: [(&str, &str, bool); 2] = [
    ("follow", "least time on a process path, with penalties", false),
    ("follow-constrained", "the same, with hard constraints", true),
];

pub fn all() -> Vec<Problem> {
    let mut all = Vec::new();
    for case in testbed::cases() {
        let about = match case.family {
            Family::LeastSquares => "residuals",
            Family::Bounded => "bounds",
            Family::Constrained => "nonlinear constraints",
            Family::Multimodal => "several minima",
        };
        all.push(Problem { name: case.name.into(), about, source: Source::Testbed(case) });
    }
    for robot in ROBOTS {
        for setting in Setting::ALL {
            all.extend(JOBS.map(|(name, about, job)| Problem {
                name: format!("{robot}/{}/{name}", setting.name()),
                about,
                source: Source::Planner(robot, setting, job),
            }));
        }
    }
    for example in ["weld", "spray", "blade"] {
        all.extend(FOLLOW_FORMS.map(|(name, about, is_hard)| Problem {
            name: format!("{example}/{name}"),
            about,
            source: Source::Follow(example, is_hard),
        }));
    }
    all
}

/// A problem as one seed poses it, which is the same for every optimizer.
pub enum Instance {
    Testbed(Case),
    Planner(Scenario, Job),
    Follow(Cell, Box<FollowRequest>, bool),
}

impl Problem {
    /// One for each seed: a start, of which the first is the usual one, or a task of the suite.
    pub fn instances(&self, seeds: u64) -> Result<Vec<Instance>> {
        Ok(match self.source {
            Source::Testbed(ref case) => {
                (0..seeds).map(|seed| Instance::Testbed(scattered(case, seed))).collect()
            }
            Source::Planner(robot, setting, job) => {
                let suite = Scenario::suite(robot, setting, seeds.try_into()?)?;
                suite.into_iter().map(|scenario| Instance::Planner(scenario, job)).collect()
            }
            Source::Follow(name, is_hard) => {
                let (cell, request) = example(name)?;
                let request = FollowRequest {
                    ramps: false,
                    speed: None,
                    pin_start: false,
                    from_start: false,
                    to_start: false,
                    ..request
                };
                let posed = |seed| Box::new(FollowRequest { seed, ..request.clone() });
                (0..seeds).map(|seed| Instance::Follow(cell.clone(), posed(seed), is_hard)).collect()
            }
        })
    }
}

fn scattered(case: &Case, seed: u64) -> Case {
    let (mut moved, mut random) = (case.clone(), Pcg64Mcg::seed_from_u64(seed));
    if seed > 0 {
        moved.start.iter_mut().for_each(|x| *x += x.abs().max(1.0) * random.random_range(-SCATTER..SCATTER));
    }
    if let Some(bounds) = case.bounds() {
        bounds.clip(&mut moved.start);
    }
    moved
}

impl Instance {
    /// Runs a method and judges its result. None if the method cannot take the problem, and an error if
    /// the planner cannot pose it.
    pub fn attempt(&self, method: Method, budget: Budget) -> Result<Option<Trial>> {
        let run = |form: Form, start: Vec<f64>| Trial::run(method, form, start, budget);
        Ok(match self {
            Self::Testbed(original) => {
                let mut case = original.clone();
                let form = match case.family {
                    Family::LeastSquares => Form::Squares(&mut case),
                    Family::Bounded | Family::Multimodal => Form::Plain(&mut case),
                    Family::Constrained => Form::Constrained(&mut case, TOLERANCE),
                };
                judged(run(form, original.start.clone()), |x| {
                    original.excess(case.cost(x)) <= TOLERANCE
                        && testbed::violation(&mut case, x) <= TOLERANCE
                })
            }
            Self::Planner(scenario, Job::Pose) => {
                let mut ik = scenario.ik_problem()?;
                judged(run(Form::Squares(&mut ik), scenario.start.clone()), |q| ik.reaches(q))
            }
            Self::Planner(scenario, Job::Ik) => {
                let mut ik = scenario.ik_problem()?;
                judged(run(Form::Plain(&mut ik), scenario.start.clone()), |q| ik.certify(q).is_ok())
            }
            Self::Planner(scenario, job @ (Job::Trajectory | Job::ConstrainedTrajectory)) => {
                let mut problem = scenario.cell.trajectory_problem(&scenario.request())?;
                let start = problem.first_guess();
                let trial = match job {
                    Job::Trajectory => run(Form::Plain(&mut problem.objective()), start),
                    _ => run(Form::Constrained(&mut problem.constrained(), TRAJECTORY_TOLERANCE), start),
                };
                judged(trial, |x| problem.certify(x).is_ok())
            }
            Self::Follow(cell, request, is_hard) => {
                let mut problem = cell.follow_problem(request)?;
                let start = problem.first_guess();
                let trial = match is_hard {
                    false => run(Form::Plain(&mut problem.objective()), start),
                    true => run(Form::Constrained(&mut problem.constrained(), TRAJECTORY_TOLERANCE), start),
                };
                judged(trial, |x| problem.certify(x).is_ok())
            }
            Self::Planner(scenario, Job::Adapt) => {
                let request = reach(&scenario.start, &scenario.end);
                let mut problem = scenario.cell.adapt_problem(&request)?;
                let start = problem.first_guess();
                let trial = run(Form::Plain(&mut problem.objective()), start);
                judged(trial, |x| problem.certify(x).is_ok())
            }
        })
    }
}

fn judged(trial: Option<Trial>, solves: impl FnOnce(&[f64]) -> bool) -> Option<Trial> {
    trial.map(|trial| Trial { solved: solves(&trial.x), ..trial })
}
