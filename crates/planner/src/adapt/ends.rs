//! From a request's start and goal to the joint values that each demonstration might run between.

use super::Job;
use super::taught::Taught;
use crate::admit::admit_state;
use crate::ik::{SAME_SOLUTION, Solver, Target};
use crate::joints::{differ, distance};
use crate::{Failure, Goal, IkRequest, Reach, Robot};

/// How many solutions of a pose are looked for near each demonstration's end.
const SOLUTIONS: usize = 3;

/// One demonstration between two ends.
#[derive(Clone, Debug)]
pub(super) struct Replay {
    pub(super) demonstration: usize,
    pub(super) ends: [Vec<f64>; 2],
    /// The mean of how far its two ends are from the taught ones.
    pub(super) shift: f64,
}

impl Replay {
    pub(super) fn ends(&self) -> [&[f64]; 2] {
        [&self.ends[0], &self.ends[1]]
    }
}

/// The poses of a goal, if it has any.
pub(super) fn target(robot: &Robot, goal: Option<&Goal>) -> Result<Option<Target>, String> {
    let Some(goal) = goal else { return Ok(None) };
    if !goal.is_bare() {
        return Err("adapt takes no `approach`, `retreat`, `touch` or `cost`".into());
    }
    match &goal.reach {
        Reach::Joints(_) => Ok(None),
        Reach::Poses(poses) => Target::new(robot, poses).map(Some),
        Reach::Stop => Err("adapt needs joint values or a pose, and not a stop".into()),
    }
}

/// The taught ends, by whole turns as near to `start` as the ranges let them be.
fn turned_toward(robot: &Robot, taught: &Taught, start: &[f64]) -> [Vec<f64>; 2] {
    let mut ends = taught.ends.clone();
    for joint in 0..robot.dof() {
        let turns = robot.nearest_turn(joint, ends[0][joint], start[joint]) - ends[0][joint];
        for end in &mut ends {
            end[joint] = robot.nearest_turn(joint, end[joint], end[joint] + turns);
        }
    }
    ends
}

impl Job<'_> {
    /// Every demonstration with each end that suits it, the least shifted first.
    pub(super) fn replays(&mut self) -> Result<Vec<Replay>, Failure> {
        let (robot, request, mut replays) = (self.robot, self.request, Vec::new());
        let mut admit = |name, q: &Vec<f64>| robot.limits.admit(robot.tree(), name, q, &mut self.notes);
        let start = request.start.as_ref().map(|start| admit("start", start)).transpose()?;
        let joints = match request.goal.as_ref().map(|goal| &goal.reach) {
            Some(Reach::Joints(joints)) => Some(admit("goal", joints)?),
            _ => None,
        };
        if let Some(start) = &start {
            self.admit_end("start", start, true)?;
        }
        for demonstration in 0..self.taught.len() {
            let taught = &self.taught[demonstration];
            let start = start.as_ref().unwrap_or(&taught.ends[0]).clone();
            let [_, near] = turned_toward(robot, taught, &start);
            let goals = match (&self.target, &joints) {
                (Some(_), _) => self.solutions(near)?,
                (None, Some(joints)) => vec![joints.clone()],
                (None, None) => vec![near],
            };
            replays.extend(goals.into_iter().map(|goal| self.replay(demonstration, [start.clone(), goal])));
        }
        replays.sort_by(|a, b| a.shift.total_cmp(&b.shift));
        Ok(replays)
    }

    /// An endless joint makes as many turns as it was taught.
    pub(super) fn replay(&self, demonstration: usize, mut ends: [Vec<f64>; 2]) -> Replay {
        let taught = turned_toward(self.robot, &self.taught[demonstration], &ends[0]);
        self.robot.turn_endless_toward(&mut ends[1], &taught[1]);
        let shift = (distance(&ends[0], &taught[0]) + distance(&ends[1], &taught[1])) / 2.0;
        Replay { demonstration, ends, shift }
    }

    /// The pose goal's solutions near some joint values.
    fn solutions(&mut self, mut near: Vec<f64>) -> Result<Vec<Vec<f64>>, Failure> {
        let request = IkRequest {
            goals: self.request.goal.iter().cloned().collect(),
            start: Some(near.clone()),
            solutions: SOLUTIONS,
            seed: self.request.seed,
            timeout: self.deadline.time_left(),
        };
        // Search keeps whichever solutions come first, so the one that the taught end leads to is added.
        let is_reached = |target| Solver::polish(self.robot, target, &mut near).is_within_tolerance();
        let is_usable =
            self.target.as_ref().is_some_and(is_reached) && self.checker.admit_end(&near, false).is_ok();
        let mut solutions = match self.cell.ik(&request) {
            Ok(found) => found.solutions,
            Err(_) if is_usable => Vec::new(),
            Err(failure) => return Err(failure),
        };
        if is_usable {
            solutions.retain(|other| differ(other, &near, SAME_SOLUTION));
            solutions.insert(0, near);
        }
        Ok(solutions)
    }

    /// Leaves the checker with the margins of a replay's ends.
    pub(super) fn admit(&mut self, replay: &Replay) -> Result<(), Failure> {
        let [start, goal] = replay.ends();
        let own = |name: &str, is_given: bool| {
            if is_given { name.into() } else { format!("the demonstration's {name}") }
        };
        self.checker.forget_ends();
        self.admit_end(&own("start", self.request.start.is_some()), start, true)?;
        if self.target.is_some() && self.admit_end("goal", goal, false).is_ok() {
            return Ok(());
        }
        self.admit_end(&own("goal", self.request.goal.is_some()), goal, true)
    }

    fn admit_end(&mut self, name: &str, q: &[f64], relax: bool) -> Result<(), Failure> {
        admit_state(self.robot, &mut self.checker, q, relax).map_err(|failure| failure.within(name))
    }
}
