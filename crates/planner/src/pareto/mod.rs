//! The `pareto` job: the trade-offs of time, energy and jerk through waypoints.
//!
//! The variables are the times between the points of a layout: the waypoints, and what repairs have added.
//! Local search finds the front's ends, NSGA-II fills it in, and each member is certified on its own.

mod check;
mod choose;
mod gauge;
mod guess;
mod layout;
mod member;
mod open;
mod polish;
mod polynomial;
mod poses;
mod repair;
mod request;
mod search;
mod seeds;
mod select;
mod sketch;
mod slopes;

use std::sync::Arc;

use hyperframes::Checker;
use rayon::prelude::*;

use crate::admit::admit_state;
use crate::certificate::Station;
use crate::deadline::Deadline;
use crate::failure::unsolved;
use crate::ik::Target;
use crate::limits::check_values;
use crate::terms::{NamedLink, Terms};
use crate::{Cell, Failure, Robot};

pub use open::ParetoProblem;
pub use request::{Choice, Encoding, Front, FrontMember, ParetoRequest, Preference, SavedMember, Waypoint};

const MOST_WAYPOINTS: usize = 2_000;
const MOST_INDIVIDUALS: usize = 5_000;
const MOST_GENERATIONS: usize = 100_000;
/// The most waypoints times individuals, which a front's memory grows with.
const MOST_KNOTS: usize = 1_000_000;
/// The shortest time between two points that differ, in seconds. The rounding of a controller's points
/// would swamp the jerk of a shorter piece.
const SHORTEST: f64 = 1e-3;
const LONGEST: f64 = 1e5;
/// What screening keeps beyond the margins, in units of the cover's excess, for what is between its samples.
const SLACK: f64 = 0.25;

/// A request that has been checked.
struct Job<'a> {
    cell: &'a Cell,
    robot: &'a Robot,
    request: ParetoRequest,
    stations: Arc<[Station]>,
    /// Those that the poses are of.
    links: Arc<[NamedLink]>,
    deadline: Deadline,
}

impl<'a> Job<'a> {
    fn new(cell: &'a Cell, request: &ParetoRequest, notes: &mut Vec<String>) -> Result<Self, Failure> {
        let (robot, deadline) = (&*cell.robot, Deadline::after(request.timeout));
        robot.check_can_avoid(&cell.scene)?;
        robot.limits.require_rates(robot.tree())?;
        check_settings(request).map_err(|reason| Failure::Invalid(format!("pareto: {reason}")))?;
        request.choose.check(robot.tree().has_inertia())?;
        request.start.as_ref().map(|start| check_values(robot.tree(), "start", start)).transpose()?;
        if !robot.tree().has_inertia() {
            notes.push(
                "the robot has no inertias, so there is no energy: the front is of time and jerk".into(),
            );
        }
        let station = |(index, waypoint): (usize, &Waypoint)| match waypoint {
            Waypoint::Joints(joints) => {
                robot.limits.admit(robot.tree(), &waypoint_name(index), joints, notes).map(Station::Joints)
            }
            Waypoint::Pose(pose) => Target::new(robot, std::slice::from_ref(pose))
                .map(Station::Pose)
                .map_err(|fault| Failure::Invalid(fault).within(waypoint_name(index))),
        };
        let stations = request.waypoints.iter().enumerate().map(station).collect::<Result<_, _>>()?;
        let link = |waypoint: &Waypoint| match waypoint {
            Waypoint::Joints(_) => None,
            Waypoint::Pose(pose) => Some((pose.link.clone(), robot.frame(pose.link.as_deref()).ok()?)),
        };
        let links = request.waypoints.iter().filter_map(link).collect();
        Ok(Self { cell, robot, request: request.clone(), stations, links, deadline })
    }

    /// With the margins of a motion between these ends.
    fn checker(&self, ends: [&[f64]; 2]) -> Checker<'a> {
        let mut checker = self.cell.checker();
        checker.set_slack(SLACK * self.robot.model.cover_excess());
        checker.set_ask_solids(true);
        Terms::default().admit_ends(&mut checker, ends);
        checker
    }

    /// Refuses joint values, one row for each waypoint, that no motion could pass through.
    fn check_rows(&self, rows: &[Vec<f64>]) -> Result<(), Failure> {
        let last = rows.len() - 1;
        let mut checker = self.checker([&rows[0], &rows[last]]);
        for (index, row) in rows.iter().enumerate() {
            admit_state(self.robot, &mut checker, row, index == 0 || index == last)
                .map_err(|failure| failure.within(waypoint_name(index)))?;
        }
        Ok(())
    }

    /// Drops the members that another dominates, sorts the rest, and chooses.
    fn front(&self, members: Vec<FrontMember>, notes: Vec<String>) -> Result<Front, Failure> {
        let objectives: Vec<_> = members.iter().flat_map(FrontMember::objectives).collect();
        let kept = nsga2::non_dominated(&objectives, 3).map_err(unsolved)?;
        let mut members: Vec<_> = members.into_iter().map(Some).collect();
        let members: Vec<_> = kept.into_iter().filter_map(|index| members[index].take()).collect();
        Ok(Front {
            chosen: self.request.choose.pick(&members)?,
            members,
            cut_short: self.deadline.cut_short(),
            notes,
        })
    }
}

fn check_settings(request: &ParetoRequest) -> Result<(), String> {
    let counts = [
        ("the number of waypoints", request.waypoints.len(), 2, MOST_WAYPOINTS),
        ("population", request.population, 2, MOST_INDIVIDUALS),
        ("generations", request.generations, 1, MOST_GENERATIONS),
        ("waypoints × population", request.waypoints.len().saturating_mul(request.population), 4, MOST_KNOTS),
    ];
    if let Some((what, count, least, most)) =
        counts.iter().find(|(_, count, least, most)| count < least || count > most)
    {
        return Err(format!("{what} must be from {least} to {most}, not {count}"));
    }
    if ![3, 5, 7].contains(&request.degree) {
        return Err(format!("degree must be 3, 5 or 7, not {}", request.degree));
    }
    match request.segment_seconds {
        Some([least, most]) if !((0.0..=most).contains(&least) && (SHORTEST..=LONGEST).contains(&most)) => {
            Err(format!(
                "segment_seconds must be [least, most], with 0 ≤ least ≤ most and most from {SHORTEST} to {LONGEST}, \
             not [{least}, {most}]"
            ))
        }
        _ => Ok(()),
    }
}

fn waypoint_name(index: usize) -> String {
    format!("waypoints[{index}]")
}

fn segment_name(index: usize) -> String {
    format!("segment {index} (waypoints[{index}] to waypoints[{}])", index + 1)
}

impl Cell {
    /// Finds the front of smooth motions through waypoints, certifies every member, and chooses one.
    ///
    /// Where a spline would leave a joint's range or collide, stops and points are added, and noted.
    pub fn pareto(&self, request: &ParetoRequest) -> Result<Front, Failure> {
        let _span = tracing::info_span!("pareto").entered();
        let mut notes = Vec::new();
        let job = Arc::new(Job::new(self, request, &mut notes)?);
        let layout = job.lay_out(&mut notes)?;
        let members = match layout.standstill() {
            Some(q) => job.stand_still(q).map(|member| vec![member]),
            None => ParetoProblem::new(job.clone(), layout, &mut notes).and_then(ParetoProblem::solve),
        };
        members.and_then(|members| job.front(members, notes)).map_err(|failure| job.deadline.excuse(failure))
    }

    /// Chooses from a saved front without searching. Its members are proven again, in this cell and against
    /// the request's waypoints, and their objectives are measured again. Any that fails is left out, and noted.
    pub fn choose_again(&self, request: &ParetoRequest, saved: Vec<SavedMember>) -> Result<Front, Failure> {
        let _span = tracing::info_span!("choose_again").entered();
        let (mut notes, count) = (Vec::new(), saved.len());
        let job = Job::new(self, request, &mut notes)?;
        if !(1..=MOST_INDIVIDUALS).contains(&count) {
            let reason = format!("a saved front must have from 1 to {MOST_INDIVIDUALS} members, not {count}");
            return Err(Failure::Invalid(reason));
        }
        let prove = |(index, member)| {
            job.prove_saved(member).map_err(|why| why.within(format_args!("front[{index}]")))
        };
        let (mut members, mut refused, first) = (Vec::new(), None, saved[0].clone());
        for outcome in saved.into_par_iter().enumerate().map(prove).collect::<Vec<_>>() {
            match outcome {
                Ok(member) => members.push(member),
                Err(Failure::NoSolution(reason)) => refused = refused.or(Some(reason)),
                Err(invalid) => return Err(invalid),
            }
        }
        match refused {
            Some(reason) if members.is_empty() => {
                // The reason is the first member's, and evidence is kept only of what this thread sees.
                _ = job.prove_saved(first);
                return Err(unsolved(format!("no saved member is safe; {reason}")));
            }
            Some(reason) => notes.push(format!(
                "{} of the {count} saved members were left out; {reason}",
                count - members.len()
            )),
            None => {}
        }
        job.front(members, notes)
    }
}
