//! Answers as the records of a results file.

use std::time::Duration;

use curves::BSpline;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Answer, CheckAnswer, LoadedRobot, Solution, Status};
use crate::{Certificate, Failure, Followed, Front, FrontMember, Origin, Plan};

impl Solution {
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
        let reason = self.outcome.as_ref().err().map(Failure::to_string);
        write_outcome(&mut record, self.name.as_deref(), self.status(), reason)?;
        optional(&mut record, "seed", self.seed)?;
        optional(&mut record, "timeout", self.timeout.map(seconds))?;
        write_work(&mut record, self.robot.as_deref(), self.solve_time)?;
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

impl Serialize for CheckAnswer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (mut record, verdict) = (serializer.serialize_map(None)?, self.outcome.as_ref().ok());
        write_outcome(&mut record, self.name.as_deref(), self.status(), self.reason())?;
        write_work(&mut record, self.robot.as_deref(), self.solve_time)?;
        optional(&mut record, "from", self.from)?;
        optional(&mut record, "duration", verdict.and_then(|verdict| verdict.duration))?;
        optional(&mut record, "goal_index", verdict.and_then(|verdict| verdict.goal_index))?;
        let notes = verdict.map_or(&self.failure_notes, |verdict| &verdict.notes);
        optional(&mut record, "notes", Some(notes).filter(|notes| !notes.is_empty()))?;
        optional(&mut record, "faults", verdict.and_then(|verdict| verdict.outcome.as_ref().err()))?;
        optional(&mut record, "certificate", verdict.and_then(|verdict| verdict.outcome.as_ref().ok()))?;
        record.end()
    }
}

fn write_outcome<M: SerializeMap>(
    record: &mut M,
    name: Option<&str>,
    status: Status,
    reason: Option<String>,
) -> Result<(), M::Error> {
    optional(record, "name", name)?;
    record.serialize_entry("status", status.as_str())?;
    optional(record, "reason", reason)
}

fn write_work<M: SerializeMap>(
    record: &mut M,
    robot: Option<&LoadedRobot>,
    time: Duration,
) -> Result<(), M::Error> {
    optional(record, "joint_names", robot.map(|loaded| loaded.robot.joint_names().collect::<Vec<_>>()))?;
    record.serialize_entry("solve_seconds", &seconds(time))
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
