//! The built-in suites as the planner's own types, for work on its problems with other optimizers.

use std::f64::consts::PI;

use anyhow::{Context, Result};
use planner::{Cell, IkProblem, PoseGoal, Request, Robot};
use problem::Objective;
use rand::{Rng, RngExt};

use crate::suites::Kind;
use crate::suites::built_in::{self, Setting};
use crate::suites::cases::Case;

/// A cell, and two states in it that are free of collisions.
pub struct Scenario {
    pub cell: Cell,
    pub start: Vec<f64>,
    pub end: Vec<f64>,
}

impl Scenario {
    /// The first `count` of a suite.
    pub fn suite(robot: &str, setting: Setting, count: usize) -> Result<Vec<Self>> {
        let tasks = built_in::planning(robot, setting, Kind::Joints, count)?;
        let scenario = |Case { cell, request, end, .. }| Self { cell, start: request.start, end };
        Ok(Case::all(&tasks)?.into_iter().map(scenario).collect())
    }

    /// The motion from the start to the end.
    pub fn request(&self) -> Request {
        Request::new(self.start.clone(), self.end.clone())
    }

    /// The problem of putting the tool where the end has it, which therefore has a solution.
    pub fn ik_problem(&self) -> Result<IkProblem<'_>> {
        reaching(&self.cell, &self.end)
    }
}

/// The problem of putting the tool where `q` has it.
pub fn reaching<'a>(cell: &'a Cell, q: &[f64]) -> Result<IkProblem<'a>> {
    let robot = cell.robot();
    let pose = robot.tree().link_pose(q, robot.tool().context("the robot has no tool")?)?;
    Ok(cell.ik_problem(&[PoseGoal::pose(pose)])?)
}

/// Joint values in range, and within a turn about its middle. They may collide.
pub fn random_state(robot: &Robot, random: &mut impl Rng) -> Vec<f64> {
    let draw = |(&lower, &upper): (&f64, &f64)| {
        let middle = lower.midpoint(upper);
        random.random_range(lower.max(middle - PI)..=upper.min(middle + PI))
    };
    robot.limits().lower.iter().zip(&robot.limits().upper).map(draw).collect()
}

/// Hides a problem's preconditioner, so that a solver behaves as in the textbooks.
pub fn without_preconditioner(mut problem: impl Objective) -> impl Objective {
    let bounds = problem.bounds().map(|bounds| (bounds.lower.to_vec(), bounds.upper.to_vec()));
    let bare = problem::from_fn(problem.dimension(), move |x, gradient| problem.evaluate(x, gradient));
    match bounds {
        Some((lower, upper)) => bare.with_bounds(lower, upper),
        None => bare,
    }
}

#[cfg(test)]
mod tests {
    use testbed::{constraint_error, gradient_error, jacobian_error};

    use super::*;
    use crate::statistics::median;

    #[test]
    fn the_planners_derivatives_match_differences() {
        let errors_in = |scenario: &Scenario| {
            let mut ik = scenario.ik_problem().unwrap();
            assert!(ik.certify(&scenario.end).is_ok() && ik.certify(&scenario.start).is_err());
            let mut trajectory = scenario.cell.trajectory_problem(&scenario.request()).unwrap();
            // Moved into the shelf, so that collisions have a part in it.
            let shift = |x: &[f64]| x.iter().map(|x| x + 0.1).collect::<Vec<_>>();
            let (q, x) = (shift(&scenario.end), shift(&trajectory.first_guess()));
            let penalised = gradient_error(&mut trajectory.objective(), &x, 3e-4);
            let mut hard = trajectory.constrained();
            [
                jacobian_error(&mut ik, &q, 1e-6),
                gradient_error(&mut hard, &x, 1e-6),
                gradient_error(&mut ik, &q, 1e-4),
                penalised,
                constraint_error(&mut hard, &x, 3e-4),
            ]
        };
        let errors: Vec<_> =
            Scenario::suite("panda", Setting::Shelf, 9).unwrap().iter().map(errors_in).collect();
        // Collision terms are in `f32`, and have kinks that some differences straddle.
        for (index, tolerance) in [1e-8, 1e-7, 1e-3, 0.05, 0.05].into_iter().enumerate() {
            assert!(median(errors.iter().map(|errors| errors[index])) < tolerance, "{index}: {errors:?}");
        }
    }
}
