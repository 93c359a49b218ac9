//! The certificate of straight segments without timing.

use hyperframes::{Checker, Clearance, Segment, Violation};

use super::{Certificate, Ends, Refusal, clearance, limits};
use crate::Robot;
use crate::joints::distance;

/// Waypoints whose straight segments in joint space are proven clear and in range.
#[derive(Clone, Debug, PartialEq)]
pub struct ProvenPath {
    waypoints: Vec<Vec<f64>>,
    certificate: Certificate,
}

impl ProvenPath {
    /// From the start to the goal.
    pub fn waypoints(&self) -> &[Vec<f64>] {
        &self.waypoints
    }

    /// The Euclidean length in joint space.
    pub fn length(&self) -> f64 {
        self.waypoints.windows(2).map(|pair| distance(&pair[0], &pair[1])).sum()
    }

    /// What was proven.
    pub fn certificate(&self) -> &Certificate {
        &self.certificate
    }
}

/// A path that grows from its goal toward its start, one proven segment at a time.
pub(crate) struct PathProof {
    /// The goal first.
    waypoints: Vec<Vec<f64>>,
    clearance: Clearance,
}

impl PathProof {
    pub(crate) fn ending_at(robot: &Robot, goal: &[f64]) -> Self {
        Self { waypoints: vec![goal.to_vec()], clearance: clearance::first_look(robot, 0.1) }
    }

    /// The earliest waypoint so far.
    pub(crate) fn head(&self) -> &[f64] {
        &self.waypoints[self.waypoints.len() - 1]
    }

    /// Puts a waypoint in front, if the segment from it to the head is proven clear.
    pub(crate) fn prepend(&mut self, checker: &mut Checker, waypoint: &[f64]) -> Result<(), Violation> {
        let mut clearance = self.clearance;
        checker.prove(&Segment(waypoint, self.head()), &mut clearance)?;
        self.clearance = clearance;
        self.waypoints.push(waypoint.to_vec());
        Ok(())
    }

    /// Checks the ends and the ranges.
    pub(crate) fn finish(
        self,
        robot: &Robot,
        checker: &mut Checker,
        ends: &Ends,
    ) -> Result<ProvenPath, Refusal> {
        let Self { mut waypoints, clearance } = self;
        waypoints.reverse();
        let [first, .., last] = &waypoints[..] else {
            return Err(Refusal::Other("the path has no segment".into()));
        };
        ends.check(robot, first, last)?;
        let range = |joint: usize| {
            let values = waypoints.iter().map(|waypoint| waypoint[joint]);
            values.fold((f64::MAX, f64::MIN), |(least, greatest), value| {
                (least.min(value), greatest.max(value))
            })
        };
        let mut certificate = Certificate::default();
        let ranges: Vec<_> = (0..robot.dof()).map(range).collect();
        certificate.peak_use.position = limits::check_ranges(robot, &ranges, |joint, _, _, what| {
            Refusal::Other(format!("joint `{}` {what}", robot.joint_name(joint)))
        })?;
        let prove = |checker: &mut Checker, clearance: &mut Clearance| {
            waypoints
                .windows(2)
                .rev()
                .try_for_each(|pair| checker.prove(&Segment(&pair[0], &pair[1]), clearance))
        };
        clearance::record(robot, checker, clearance, prove, &mut certificate).map_err(Refusal::Collision)?;
        Ok(ProvenPath { waypoints, certificate })
    }
}
