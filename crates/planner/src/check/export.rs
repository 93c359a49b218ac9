//! Points for a controller, certified as it will replay them.
//!
//! Quintics through the states at a spline's knots are the spline itself, up to degree 5. But a message's
//! times are whole nanoseconds, so each point is up to half of one off its knot, where the jerk steps.
//! That moves the replay's jerk by about 1e-8 s over the length of a piece, as a share of its limit,
//! and plans leave only 1e-7. So time is stretched, by ever more, until the replay is certified.

use controller::Points;
use curves::BSpline;

use super::invalid;
use crate::certificate::{Curve, Demands, End, Refusal, prove};
use crate::{Cell, Certificate, Failure};

/// The first stretch, and the most: each a share of the duration, or some seconds if that is more.
/// The seconds are for moves so small that the rounding of their positions shows in the jerk.
const FIRST_STRETCH: (f64, f64) = (1e-7, 1e-9);
const MOST_STRETCH: (f64, f64) = (0.05, 0.01);
/// Above degree 5, each piece is cut into at most this many.
const MOST_PARTS: usize = 256;

/// Points whose replay by a ROS controller is certified.
#[derive(Clone, Debug, PartialEq)]
pub struct Export {
    points: Points,
    certificate: Certificate,
}

impl Export {
    /// Positions, velocities and accelerations, on whole nanoseconds. The last point is exactly at rest.
    pub fn points(&self) -> &Points {
        &self.points
    }

    /// What was proven of the quintics through the points.
    pub fn certificate(&self) -> &Certificate {
        &self.certificate
    }
}

impl Cell {
    /// A point at every knot of a trajectory's spline, and above degree 5 more between them, such that
    /// the quintics through them are certified. It may take some microseconds longer than the spline.
    ///
    /// A spline that does not end at rest is [`Failure::Invalid`].
    pub fn export(&self, spline: &BSpline) -> Result<Export, Failure> {
        let _span = tracing::info_span!("export").entered();
        let (first, last) = (spline.evaluate(f64::MIN, 0), spline.evaluate(f64::MAX, 0));
        let mut checker = self.checker_between(&first, &last)?;
        // The first point is the spline's own first state, so nothing is demanded of it.
        let demands = Demands {
            start: None,
            goals: &[End::Joints(&last)],
            is_result: true,
            terms: &Default::default(),
        };
        let (duration, is_exact) = (spline.duration(), spline.degree() <= 5);
        let seconds = |(share, least): (f64, f64)| (share * duration).max(least);
        let (mut stretched, mut doublings) = (spline.clone(), 0);
        loop {
            let parts = if is_exact { 1 } else { MOST_PARTS.min(1 << (doublings / 2)) };
            let points = Points::at_knots(&stretched, parts).map_err(invalid)?;
            let curve = Curve::of_replay(&points.replay().map_err(invalid)?);
            let refusal = match prove(&self.robot, &mut checker, demands, &curve) {
                Ok(certificate) => return Ok(Export { points, certificate }),
                Err(refusal) => refusal,
            };
            let is_lasting = duration == 0.0 || is_exact && matches!(refusal, Refusal::Collision(_));
            let added = seconds(FIRST_STRETCH) * 2f64.powi(doublings);
            if is_lasting || added > seconds(MOST_STRETCH) {
                let reason = refusal.reason(&checker);
                return Err(Failure::NoSolution(format!("as a controller would replay it, {reason}")));
            }
            stretched.clone_from(spline);
            stretched.scale_time(1.0 + added / duration).map_err(invalid)?;
            doublings += 1;
        }
    }
}
