//! Certifying motion that comes from elsewhere, or that goes to a controller.

mod export;

use controller::{Motion, Replay};
use curves::BSpline;
use hyperframes::Checker;

use crate::certificate::{Curve, Demands, End, certify_against, examine};
use crate::ik::{Target, check_goal_count, goal_name};
use crate::limits::check_values;
use crate::{Cell, Certificate, Failure, Fault, Goal, Reach, Request, Robot, Trajectory};
pub use export::Export;

/// What a motion is checked against, besides the cell. All of it is optional.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CheckRequest {
    /// Where it must begin, at rest.
    pub start: Option<Vec<f64>>,
    /// It must end at one of these, if there are any.
    pub goals: Vec<Goal>,
    /// Judges only what comes from this time on, in seconds, and so not the start. Margins are still
    /// relaxed for the two ends of the whole motion, and not for the state at this time.
    pub from: Option<f64>,
}

/// What [`Cell::check`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// What was proven, or else each condition that fails.
    pub outcome: Result<Certificate, Vec<Fault>>,
    /// The goal that a certified motion reaches, if it was given any.
    pub goal_index: Option<usize>,
    /// When the motion ends, in seconds; absent for a path.
    pub duration: Option<f64>,
    /// How the motion was read, and what could not be judged.
    pub notes: Vec<String>,
}

impl Cell {
    /// Certifies a motion from any planner, or says when, where and by how much it fails. Its joints are
    /// in the robot's order. Points are joined as a ROS controller joins them.
    ///
    /// An error is always [`Failure::Invalid`]: a motion that is not safe has a verdict with faults.
    pub fn check(&self, request: &CheckRequest, motion: &Motion) -> Result<Verdict, Failure> {
        let _span = tracing::info_span!("check").entered();
        let (robot, mut notes) = (&*self.robot, Vec::new());
        let mut curve = curve_of(robot, motion, &mut notes)?;
        let duration = (!matches!(motion, Motion::Path(_))).then(|| curve.end());
        if duration.is_some() {
            note_missing_limits(robot, &mut notes);
        }
        match request.from {
            Some(_) if duration.is_none() => return Err(invalid("a path has no times to check from")),
            Some(from) if from.is_nan() || from < 0.0 => {
                return Err(invalid(format_args!("the time to check from must be 0 or more, not {from}")));
            }
            Some(from) => curve.skip_to(from),
            None => {}
        }
        let start = request.start.as_deref().filter(|_| request.from.is_none());
        let [first, last] = &curve.ends;
        let mut checker = self.checker_between(first, last)?;
        let judge =
            |demands: Demands| examine(robot, &mut checker, Demands { is_result: false, ..demands }, &curve);
        let outcome = with_demands(robot, start, &request.goals, last, &mut notes, judge)?;
        let goal_index = outcome.as_ref().ok().and_then(|&(_, goal)| goal);
        Ok(Verdict { outcome: outcome.map(|(certificate, _)| certificate), goal_index, duration, notes })
    }

    /// Certifies an outside optimizer's answer to a request, on the terms of [`Cell::plan`]'s own.
    /// A spline that breaks one of them is a [`Failure::NoSolution`].
    pub fn certify(&self, request: &Request, spline: BSpline) -> Result<Trajectory, Failure> {
        check_goal_count(request.goals.len())?;
        let (first, last) = (spline.evaluate(f64::MIN, 0), spline.evaluate(f64::MAX, 0));
        let mut checker = self.checker_between(&first, &last)?;
        let judge = |demands: Demands| certify_against(&self.robot, &mut checker, demands, spline);
        with_demands(&self.robot, Some(&request.start), &request.goals, &last, &mut Vec::new(), judge)?
            .map_err(|refusal| Failure::NoSolution(refusal.reason(&checker)))
    }

    /// With the margins that a motion's two ends leave.
    fn checker_between(&self, first: &[f64], last: &[f64]) -> Result<Checker<'_>, Failure> {
        let mut checker = self.checker();
        for (what, end) in [("the motion's first state", first), ("the motion's last state", last)] {
            check_values(self.robot.tree(), what, end)?;
            // An end in contact relaxes nothing. If it is judged, the proof finds that contact.
            let _ = checker.admit_end(end, true);
        }
        Ok(checker)
    }
}

fn invalid(reason: impl std::fmt::Display) -> Failure {
    Failure::Invalid(reason.to_string())
}

fn curve_of(robot: &Robot, motion: &Motion, notes: &mut Vec<String>) -> Result<Curve, Failure> {
    match motion {
        Motion::Spline(spline) => Ok(Curve::of_spline(spline)),
        Motion::Points(points) => {
            let replay = points.replay().map_err(invalid)?;
            notes.extend(describe_replay(&replay));
            Ok(Curve::of_replay(&replay))
        }
        Motion::Path(rows) if rows.is_empty() => Err(invalid("the path has no waypoint")),
        Motion::Path(rows) => {
            for (index, row) in rows.iter().enumerate() {
                check_values(robot.tree(), &format!("waypoint {index}"), row)?;
            }
            notes.push("there are no times, so only the ends, the ranges and collisions were checked".into());
            Curve::of_path(rows).map_err(invalid)
        }
    }
}

fn describe_replay(replay: &Replay) -> Option<String> {
    let kinds =
        [(1, "lines (from positions only)"), (3, "cubics (from positions and velocities)"), (5, "quintics")];
    let used: Vec<_> =
        kinds.iter().filter(|kind| replay.degrees.contains(&kind.0)).map(|kind| kind.1).collect();
    (!used.is_empty())
        .then(|| format!("the points were joined by {}, as a ROS controller does", used.join(" and ")))
}

fn note_missing_limits(robot: &Robot, notes: &mut Vec<String>) {
    for (key, limits) in &robot.limits.rates()[..2] {
        let free = robot.joint_names().zip(*limits).filter(|(_, limit)| limit.is_infinite());
        let names: Vec<_> = free.map(|(name, _)| name).collect();
        if !names.is_empty() {
            notes.push(format!("there is no {key} limit to check for `{}`", names.join("`, `")));
        }
    }
}

/// Admits a start and goals as `plan` does, and hands them to `judge`. The motion ends at `last`.
fn with_demands<T>(
    robot: &Robot,
    start: Option<&[f64]>,
    goals: &[Goal],
    last: &[f64],
    notes: &mut Vec<String>,
    judge: impl FnOnce(Demands) -> T,
) -> Result<T, Failure> {
    enum Admitted {
        Joints(Vec<f64>),
        Poses(Target),
    }
    let start = start.map(|start| robot.limits.admit(robot.tree(), "start", start, notes)).transpose()?;
    let admit = |(index, goal): (usize, &Goal)| {
        let name = goal_name(index, goals.len());
        let joints = match &goal.reach {
            Reach::Stop => return Err(invalid("a stop is no place to check for")),
            Reach::Joints(joints) => joints,
            Reach::Poses(poses) => {
                let target = Target::new(robot, poses);
                return target.map(Admitted::Poses).map_err(|fault| invalid(format_args!("{name}: {fault}")));
            }
        };
        check_values(robot.tree(), &name, joints)?;
        // One goal that is out of range does not spoil a list: it is only never met.
        let mut joints = match robot.limits.admit(robot.tree(), &name, joints, notes) {
            Err(_) if goals.len() > 1 => joints.clone(),
            admitted => admitted?,
        };
        for joint in (0..joints.len()).filter(|&joint| robot.is_endless(joint)) {
            joints[joint] = robot.nearest_turn(joint, joints[joint], last[joint]);
        }
        Ok(Admitted::Joints(joints))
    };
    let goals = goals.iter().enumerate().map(admit).collect::<Result<Vec<_>, Failure>>()?;
    let ends = goals.iter().map(|goal| match goal {
        Admitted::Joints(joints) => End::Joints(joints),
        Admitted::Poses(target) => End::Poses(target),
    });
    Ok(judge(Demands {
        start: start.as_deref(),
        goals: &ends.collect::<Vec<_>>(),
        is_result: true,
        terms: &Default::default(),
    }))
}
