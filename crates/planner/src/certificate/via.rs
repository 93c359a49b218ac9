//! A motion passes through its waypoints, in order, at the times that it states.

use std::sync::Arc;

use super::{Case, Fault, Refusal};
use crate::ik::Target;
use crate::terms::NamedLink;

/// How nearly the times keep to the motion's ends, and a result's to their bounds, in seconds.
const TIME_TOLERANCE: f64 = 1e-7;

/// A waypoint that has been checked against the robot.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Station {
    Joints(Vec<f64>),
    Pose(Target),
}

/// The waypoints of one motion. The first is its start, and the last its end.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Via {
    pub(crate) stations: Arc<[Station]>,
    /// Those that the poses are of.
    pub(crate) links: Arc<[NamedLink]>,
    /// One for each station.
    pub(crate) times: Vec<f64>,
    /// The least and the most time from one to the next.
    pub(crate) segment_seconds: Option<[f64; 2]>,
}

pub(super) fn passed(case: &mut Case) -> Result<(), Refusal> {
    let Some(Via { stations, times, segment_seconds, .. }) = &case.demands.terms.via else { return Ok(()) };
    let fault = |at, reason| Err(Fault { at, ..Fault::new("waypoint", reason) }.into());
    let (curve, [least, most]) = (case.curve, segment_seconds.unwrap_or([0.0, f64::INFINITY]));
    if times.len() != stations.len() {
        return fault(None, format!("there are {} times for {} waypoints", times.len(), stations.len()));
    }
    let meets = |time: Option<&f64>, end: f64| time.is_some_and(|time| (time - end).abs() <= TIME_TOLERANCE);
    if !(meets(times.first(), curve.breaks()[0]) && meets(times.last(), curve.end())) {
        return fault(None, "the waypoints' times do not run from the motion's start to its end".into());
    }
    let slack = if case.demands.is_result { TIME_TOLERANCE } else { crate::check::TIME_TOLERANCE };
    for (index, pair) in times.windows(2).enumerate() {
        let (seconds, middle) = (pair[1] - pair[0], (pair[0] + pair[1]) / 2.0);
        if !((least - slack).max(0.0)..=most + slack).contains(&seconds) {
            let took = format!("the way on from waypoints[{index}] takes {seconds:.6} s");
            return fault(
                Some(middle),
                format!("at {middle:.3} s, {took}, and must take {least} to {most} s"),
            );
        }
    }
    for (index, (station, &time)) in stations.iter().zip(times).enumerate() {
        let time = time.clamp(curve.breaks()[0], curve.end());
        let q = curve.joints_at(time);
        let miss = match station {
            Station::Joints(joints) => {
                let met = case.demands.same(case.robot, "waypoint", "is off by", &q, joints);
                met.err().map(|fault| fault.reason)
            }
            Station::Pose(target) => Some(target.miss(case.robot, &q))
                .filter(|miss| !miss.is_within_tolerance())
                .map(|miss| format!("the motion is {miss}")),
        };
        if let Some(miss) = miss {
            return fault(Some(time), format!("at {time:.3} s, waypoints[{index}] is missed: {miss}"));
        }
    }
    Ok(())
}
