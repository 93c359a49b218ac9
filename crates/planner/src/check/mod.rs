//! Certifying motion that comes from elsewhere, or that goes to a controller.

pub(crate) mod along;
mod cut;
mod export;
mod goals;
mod program;

use std::borrow::Cow;

use controller::{Motion, Replay};
use curves::BSpline;
use hyperframes::Checker;

use crate::certificate::{Curve, Demands, certify_against, examine};
use crate::failure::invalid;
use crate::ik::{check_goal_count, goal_name};
use crate::limits::check_values;
use crate::request::is_stop;
use crate::terms::Terms;
use crate::{Cell, Certificate, Failure, Fault, Goal, Playback, Request, Robot, Trajectory, evidence};
pub use export::Export;
use goals::Place;

/// How nearly a motion must take the time that it is asked to, in seconds.
pub(crate) const TIME_TOLERANCE: f64 = 1e-6;

/// A certificate and the goal that is reached, or each fault.
type Judgement = Result<(Certificate, Option<usize>), Vec<Fault>>;

/// What a motion is checked against, besides the cell. All of it is optional. For all that a plan was asked,
/// make one with `into()` from its [`Request`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CheckRequest {
    /// Where it must begin: at rest, unless `terms` give its rates.
    pub start: Option<Vec<f64>>,
    /// It must end at one of these, by its approach, if there are any. A stop may end anywhere.
    pub goals: Vec<Goal>,
    /// Judges only what comes from this time on, in seconds, and so not the start. Margins are still
    /// relaxed for the two ends of the whole motion, and not for the state at this time.
    pub from: Option<f64>,
    /// The start's rates, the retreat and its pairs, `keep`, `tool_speed`, `speed_scale` and `duration`.
    /// Its other fields are not read.
    pub terms: Request,
}

impl From<Request> for CheckRequest {
    fn from(mut terms: Request) -> Self {
        let (start, goals) = (std::mem::take(&mut terms.start), std::mem::take(&mut terms.goals));
        Self { start: Some(start), goals, from: None, terms }
    }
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
        let mut notes = Vec::new();
        let curve = self.curve(motion, request.from, &mut notes)?;
        evidence::note(|evidence| {
            evidence.checked.iter_mut().for_each(|checked| checked.speed_scale = request.terms.speed_scale)
        });
        let duration = (!matches!(motion, Motion::Path(_))).then(|| curve.end());
        let terms = &request.terms;
        let key = [
            ("tool_speed", terms.tool_speed),
            ("speed_scale", terms.speed_scale),
            ("duration", terms.duration),
        ]
        .into_iter()
        .find_map(|(key, value)| value.map(|_| key))
        .or(terms
            .start_velocity
            .as_ref()
            .or(terms.start_acceleration.as_ref())
            .map(|_| "start_velocity"));
        if let Some(key) = key.filter(|_| duration.is_none()) {
            return Err(invalid(format_args!("`{key}` needs a timed trajectory, and this is a path")));
        }
        let mut outcome = self.judge(request, &curve, &mut notes)?;
        if let Some(fault) = missed_duration(terms, curve.end()) {
            outcome = Err(outcome.err().into_iter().flatten().chain([fault]).collect());
        }
        let goal_index = outcome.as_ref().ok().and_then(|&(_, goal)| goal);
        Ok(Verdict { outcome: outcome.map(|(certificate, _)| certificate), goal_index, duration, notes })
    }

    /// Certifies an outside optimizer's answer to a request, on the terms of [`Cell::plan`]'s own.
    /// A spline that breaks one of them is a [`Failure::NoSolution`].
    pub fn certify(&self, request: &Request, spline: BSpline) -> Result<Trajectory, Failure> {
        check_goal_count(request.goals.len())?;
        let ends = [f64::MIN, f64::MAX].map(|time| spline.evaluate(time, 0));
        let judge = |robot: &Robot, checker: &mut Checker, demands: Demands| {
            let certified = certify_against(robot, checker, demands, spline.clone());
            certified.map_err(|refusal| refusal.failure(checker))
        };
        let (trajectory, _) = self.with_demands(&request.clone().into(), &ends, &mut Vec::new(), judge)??;
        missed_duration(request, trajectory.duration())
            .map_or(Ok(trajectory), |fault| Err(Failure::NoSolution(fault.reason)))
    }

    /// The part of a motion that is to be judged.
    fn curve(&self, motion: &Motion, from: Option<f64>, notes: &mut Vec<String>) -> Result<Curve, Failure> {
        let (mut curve, is_path) = (curve_of(&self.robot, motion, notes)?, matches!(motion, Motion::Path(_)));
        if !is_path {
            note_missing_limits(&self.robot, notes);
        }
        match from {
            Some(_) if is_path => return Err(invalid("a path has no times to check from")),
            Some(from) if from.is_nan() || from < 0.0 => {
                return Err(invalid(format_args!("the time to check from must be 0 or more, not {from}")));
            }
            Some(from) => curve.skip_to(from),
            None => {}
        }
        self.check_ends(&curve.ends)?;
        evidence::note(|evidence| evidence.checked = Some(Playback::of_curve(self, curve.clone())));
        Ok(curve)
    }

    fn check_ends(&self, [first, last]: &[Vec<f64>; 2]) -> Result<(), Failure> {
        check_values(self.robot.tree(), "the motion's first state", first)?;
        check_values(self.robot.tree(), "the motion's last state", last)
    }

    /// Unlike a plan, a check does without rate limits, unless it is to scale them.
    pub(crate) fn robot_under(&self, speed_scale: Option<f64>) -> Result<Cow<'_, Robot>, Failure> {
        match speed_scale {
            None => Ok(Cow::Borrowed(&self.robot)),
            Some(_) => self.robot_for(&Request { speed_scale, ..Request::default() }),
        }
    }

    /// Every condition but the duration.
    fn judge(
        &self,
        request: &CheckRequest,
        curve: &Curve,
        notes: &mut Vec<String>,
    ) -> Result<Judgement, Failure> {
        let judge = |robot: &Robot, checker: &mut Checker, demands: Demands| {
            examine(robot, checker, Demands { is_result: false, ..demands }, curve)
        };
        let outcome = self.with_demands(request, &curve.ends, notes, judge)?;
        Ok(outcome.map(|((certificate, _), goal)| (certificate, goal)))
    }

    /// Admits a request as `plan` does, for a motion with these ends. Goals at one place may differ in their
    /// approach, so `judge` is given each goal that is met until it accepts one; if none is met, it is given all.
    fn with_demands<T, E>(
        &self,
        request: &CheckRequest,
        ends: &[Vec<f64>; 2],
        notes: &mut Vec<String>,
        judge: impl Fn(&Robot, &mut Checker, Demands) -> Result<T, E>,
    ) -> Result<Result<(T, Option<usize>), E>, Failure> {
        self.robot.check_can_avoid(&self.scene)?;
        self.check_ends(ends)?;
        let (robot, mut checker, goals) =
            (self.robot_under(request.terms.speed_scale)?, self.checker(), &request.goals);
        let start = request.start.as_deref().filter(|_| request.from.is_none());
        let start = start.map(|start| robot.limits.admit(robot.tree(), "start", start, notes)).transpose()?;
        let mut terms = Terms::of(&robot, &checker, &request.terms, &ends[0]).map_err(invalid)?;
        if is_stop(goals) {
            terms.lines = Default::default();
        }
        let approach = |(index, goal)| {
            Terms::approach(&robot, &checker, goal)
                .map_err(|why| invalid(why).within(goal_name(index, goals.len())))
        };
        let approaches: Vec<_> = goals.iter().enumerate().map(approach).collect::<Result<_, _>>()?;
        let mut places = Place::of(&robot, goals, notes)?;
        evidence::note(|evidence| evidence.add_goals(goals));
        let met: Vec<_> = (0..places.len()).filter(|&goal| places[goal].meets(&robot, &ends[1])).collect();
        let places: Vec<_> = places.iter().map(Place::end).collect();
        let mut attempt = |goal: Option<usize>| {
            terms.lines[1] =
                goal.or((goals.len() == 1).then_some(0)).and_then(|goal| approaches[goal].clone());
            terms.admit_ends(&mut checker, [&ends[0], &ends[1]]);
            let goals = goal.map_or(&places[..], |goal| &places[goal..=goal]);
            let demands = Demands { start: start.as_deref(), goals, is_result: true, terms: &terms };
            judge(&robot, &mut checker, demands).map(|proven| (proven, goal))
        };
        let mut outcome = attempt(met.first().copied());
        for pair in met.windows(2).filter(|pair| approaches[pair[0]] != approaches[pair[1]]) {
            if outcome.is_err() {
                outcome = attempt(Some(pair[1])).or(outcome);
            }
        }
        Ok(outcome)
    }
}

fn fault(condition: &'static str, at: f64, reason: String) -> Fault {
    Fault { condition, reason, at: Some(at), ..Fault::default() }
}

fn missed_duration(request: &Request, taken: f64) -> Option<Fault> {
    let is_met = |wanted: &f64| (taken - wanted).abs() <= TIME_TOLERANCE;
    request.duration.filter(|wanted| !is_met(wanted)).map(|wanted| wrong_duration("", taken, taken, wanted))
}

fn wrong_duration(step: &str, at: f64, taken: f64, wanted: f64) -> Fault {
    let reason = format!("{step}the motion takes {taken:.6} s, and its `duration` is {wanted} s");
    Fault { excess: Some((taken - wanted).abs()), ..fault("duration", at, reason) }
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
