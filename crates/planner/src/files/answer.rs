//! The result of one task, and its JSON form.

use std::sync::Arc;
use std::time::Duration;

use curves::BSpline;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::LoadedRobot;
use crate::{
    Adapted, Certificate, Cycle, Event, Failure, Followed, Front, FrontMember, IkSolutions, Origin, Plan,
    ProvenPath, Trajectory,
};

/// The result of one task. It serialises to one record of a results file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer {
    /// The task's.
    pub name: Option<String>,
    /// The task's, or the one that replaced it.
    pub seed: Option<u64>,
    /// The task's, or the one that replaced it.
    pub timeout: Option<Duration>,
    /// Whether the task has a list of goals, so that the result must say which was reached.
    pub goal_is_list: bool,
    /// Absent if the task was refused before there was one.
    pub robot: Option<Arc<LoadedRobot>>,
    /// All of the task's work, but for reading files and preparing the robot.
    pub solve_time: Duration,
    /// What the job gave.
    pub outcome: Result<Solution, Failure>,
    /// What was noticed before a failure, and may explain it. A solution has its own notes.
    pub failure_notes: Vec<String>,
    /// Once a program is exported as points: its events, on their clock.
    pub export_events: Vec<Event>,
    /// Where it came from, if a GPU was asked.
    pub origin: Option<Origin>,
}

/// What each [`Job`](super::Job) gives.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
#[allow(clippy::large_enum_variant, reason = "there is one for each task, and most are the largest")]
pub enum Solution {
    Plan(Plan),
    Cycle(Cycle),
    Path(Plan<ProvenPath>),
    Ik(IkSolutions),
    Follow(Followed),
    Front(Front),
    Adapt(Adapted),
}

/// How a task ended, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    /// It has a certified solution.
    Ok,
    /// See [`Failure::NoSolution`].
    NoSolution,
    /// See [`Failure::Invalid`].
    Invalid,
}

impl Status {
    /// As results spell it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::NoSolution => "no_solution",
            Self::Invalid => "invalid",
        }
    }
}

impl Answer {
    /// For a task that could not be read.
    pub(super) fn refused(name: Option<String>, failure: Failure) -> Self {
        Self {
            name,
            seed: None,
            timeout: None,
            goal_is_list: false,
            robot: None,
            solve_time: Duration::ZERO,
            outcome: Err(failure),
            failure_notes: Vec::new(),
            export_events: Vec::new(),
            origin: None,
        }
    }

    /// How the task ended.
    pub fn status(&self) -> Status {
        match self.outcome {
            Ok(_) => Status::Ok,
            Err(Failure::NoSolution(_)) => Status::NoSolution,
            Err(Failure::Invalid(_)) => Status::Invalid,
        }
    }
}

impl Solution {
    /// Whether the timeout ended the work.
    pub fn cut_short(&self) -> bool {
        let (Self::Plan(Plan { cut_short, .. })
        | Self::Cycle(Cycle { cut_short, .. })
        | Self::Path(Plan { cut_short, .. })
        | Self::Follow(Followed { cut_short, .. })
        | Self::Front(Front { cut_short, .. })
        | Self::Adapt(Adapted { cut_short, .. })
        | Self::Ik(IkSolutions { cut_short, .. })) = self;
        *cut_short
    }

    /// What the caller should know.
    pub fn notes(&self) -> &[String] {
        let (Self::Plan(Plan { notes, .. })
        | Self::Cycle(Cycle { notes, .. })
        | Self::Path(Plan { notes, .. })
        | Self::Follow(Followed { notes, .. })
        | Self::Front(Front { notes, .. })
        | Self::Adapt(Adapted { notes, .. })
        | Self::Ik(IkSolutions { notes, .. })) = self;
        notes
    }

    /// Puts what was noticed in the task's files before the job's own notes.
    pub(super) fn with_notes(mut self, earlier: Vec<String>) -> Self {
        self.notes_mut().splice(..0, earlier);
        self
    }

    pub(super) fn notes_mut(&mut self) -> &mut Vec<String> {
        let (Self::Plan(Plan { notes, .. })
        | Self::Cycle(Cycle { notes, .. })
        | Self::Path(Plan { notes, .. })
        | Self::Follow(Followed { notes, .. })
        | Self::Front(Front { notes, .. })
        | Self::Adapt(Adapted { notes, .. })
        | Self::Ik(IkSolutions { notes, .. })) = self;
        notes
    }

    /// The timed motion, if there is one; of a front, the chosen member's.
    pub fn trajectory(&self) -> Option<&Trajectory> {
        match self {
            Self::Plan(Plan { motion, .. })
            | Self::Cycle(Cycle { motion, .. })
            | Self::Adapt(Adapted { motion, .. })
            | Self::Follow(Followed { motion, .. }) => Some(motion),
            Self::Front(front) => Some(front.motion()),
            Self::Path(_) | Self::Ik(_) => None,
        }
    }

    /// What was proven of a motion.
    pub fn certificate(&self) -> Option<&Certificate> {
        match self {
            Self::Path(path) => Some(path.motion.certificate()),
            _ => self.trajectory().map(Trajectory::certificate),
        }
    }

    fn write<M: SerializeMap>(&self, goal_is_list: bool, record: &mut M) -> Result<(), M::Error> {
        optional(record, "cut_short", self.cut_short().then_some(true))?;
        optional(record, "notes", Some(self.notes()).filter(|notes| !notes.is_empty()))?;
        if let Some(motion) = self.trajectory() {
            record.serialize_entry("duration", &motion.duration())?;
            record.serialize_entry("spline", &SplineRecord::of(motion.spline()))?;
        }
        let choice = match self {
            Self::Plan(Plan { goal_index, rejected_goals, .. }) => Some((goal_index, rejected_goals)),
            Self::Cycle(cycle) => {
                record.serialize_entry("events", &cycle.events)?;
                None
            }
            Self::Path(Plan { motion, goal_index, rejected_goals, .. }) => {
                record.serialize_entry("waypoints", motion.waypoints())?;
                Some((goal_index, rejected_goals))
            }
            Self::Follow(Followed { motion, process_window, speed, .. }) => {
                record.serialize_entry("process_window", process_window)?;
                record.serialize_entry("speed", speed)?;
                optional(record, "path_error", motion.certificate().path_error)?;
                None
            }
            Self::Front(Front { members, chosen, .. }) => {
                record.serialize_entry("chosen", chosen)?;
                record.serialize_entry("front", &members.iter().map(MemberRecord::of).collect::<Vec<_>>())?;
                None
            }
            Self::Adapt(adapted) => {
                record.serialize_entry("demonstration_index", &adapted.demonstration_index)?;
                record.serialize_entry("iterations", &adapted.iterations)?;
                optional(record, "energy_before", adapted.energy_before)?;
                optional(record, "energy_after", adapted.energy_after)?;
                record.serialize_entry("deviation", &adapted.deviation)?;
                record.serialize_entry("rerouted", &adapted.rerouted)?;
                None
            }
            Self::Ik(found) => {
                record.serialize_entry("solutions", &found.solutions)?;
                optional(record, "goal_indices", goal_is_list.then_some(&found.goal_indices))?;
                None
            }
        };
        if let Some((goal_index, rejected_goals)) = choice.filter(|_| goal_is_list) {
            record.serialize_entry("goal_index", goal_index)?;
            record.serialize_entry("rejected_goals", rejected_goals)?;
        }
        optional(record, "certificate", self.certificate())
    }
}

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut record = serializer.serialize_map(None)?;
        optional(&mut record, "name", self.name.as_ref())?;
        record.serialize_entry("status", self.status().as_str())?;
        optional(&mut record, "reason", self.outcome.as_ref().err().map(Failure::to_string))?;
        optional(&mut record, "seed", self.seed)?;
        optional(&mut record, "timeout", self.timeout.map(seconds))?;
        let joint_names = self.robot.as_ref().map(|loaded| loaded.robot.joint_names().collect::<Vec<_>>());
        optional(&mut record, "joint_names", joint_names)?;
        record.serialize_entry("solve_seconds", &seconds(self.solve_time))?;
        let cpu_reason = self.origin.map(Origin::cpu_reason);
        optional(&mut record, "device", cpu_reason.map(|reason| reason.map_or("gpu", |_| "cpu")))?;
        optional(&mut record, "cpu_reason", cpu_reason.flatten())?;
        optional(&mut record, "notes", Some(&self.failure_notes).filter(|notes| !notes.is_empty()))?;
        if let Ok(solution) = &self.outcome {
            solution.write(self.goal_is_list, &mut record)?;
            optional(
                &mut record,
                "export_events",
                Some(&self.export_events).filter(|events| !events.is_empty()),
            )?;
        }
        record.end()
    }
}

/// With a single rounding, so that a timeout comes back as it was typed.
fn seconds(duration: Duration) -> f64 {
    duration.as_nanos() as f64 / 1e9
}

fn optional<M: SerializeMap>(
    record: &mut M,
    key: &str,
    value: Option<impl Serialize>,
) -> Result<(), M::Error> {
    value.map_or(Ok(()), |value| record.serialize_entry(key, &value))
}

#[derive(serde::Serialize)]
struct MemberRecord<'a> {
    duration: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    energy: Option<f64>,
    jerk: f64,
    waypoint_times: &'a [f64],
    spline: SplineRecord<'a>,
    certificate: &'a Certificate,
}

impl<'a> MemberRecord<'a> {
    fn of(FrontMember { motion, energy, jerk, waypoint_times, .. }: &'a FrontMember) -> Self {
        let (spline, certificate) = (SplineRecord::of(motion.spline()), motion.certificate());
        Self {
            duration: motion.duration(),
            energy: *energy,
            jerk: *jerk,
            waypoint_times,
            spline,
            certificate,
        }
    }
}

/// The arguments of SciPy's `BSpline`.
#[derive(serde::Serialize)]
struct SplineRecord<'a> {
    degree: usize,
    knots: &'a [f64],
    control_points: Vec<&'a [f64]>,
}

impl<'a> SplineRecord<'a> {
    fn of(spline: &'a BSpline) -> Self {
        Self { degree: spline.degree(), knots: spline.knots(), control_points: spline.rows().collect() }
    }
}
