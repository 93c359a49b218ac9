//! Stretching a motion in time until it is just within its limits.

use curves::BSpline;

use super::Job;
use crate::Trajectory;
use crate::certificate::{Ends, Refusal, certify};
use crate::pace::{FINE_SAMPLES, FIRST_SAMPLES, time_scale, tool_speed_share, torque_time_scale};

/// Factors on time for what peaks between the samples, once the certifier has objected.
const RESERVES: [f64; 3] = [1.002, 1.02, 1.2];

impl Job<'_> {
    /// The factors on time that the rates, and that torque and the tool's speed, each call for.
    pub(super) fn time_scales(&mut self, spline: &BSpline) -> Result<[f64; 2], Refusal> {
        Ok([time_scale(self.robot, spline), FIRST_SAMPLES.1 * self.sampled_scale(spline, FIRST_SAMPLES.0)?])
    }

    fn sampled_scale(&mut self, spline: &BSpline, samples_per_piece: usize) -> Result<f64, Refusal> {
        let by_tool = self
            .terms
            .tool
            .map_or(0.0, |tool| tool_speed_share(self.robot, &tool, spline, 2 * samples_per_piece));
        if !self.robot.limits.has_effort() {
            return Ok(by_tool);
        }
        let by_torque = torque_time_scale(self.robot, spline, samples_per_piece).map_err(|overload| {
            self.strictness.gravity = true;
            Refusal::Other(overload)
        })?;
        Ok(by_tool.max(by_torque))
    }

    /// Scales time until the nearest limit is just met, and then by `spare` more.
    pub(super) fn onto_limits(&mut self, mut spline: BSpline, spare: f64) -> Result<BSpline, Refusal> {
        if spline.duration() > 0.0 {
            let [by_rates, sampled] = self.time_scales(&spline)?;
            spline.scale_time(spare * by_rates.max(sampled))?;
        }
        Ok(spline)
    }

    /// Certifies a spline. One that starts at rest is slowed further if something peaks between the
    /// samples that timed it.
    pub(super) fn certify_slowing(
        &mut self,
        mut spline: BSpline,
        ends: &Ends,
    ) -> Result<Trajectory, Refusal> {
        for reserve in RESERVES {
            match certify(self.robot, &mut self.checker, ends, spline.clone()) {
                Err(refusal)
                    if refusal.is_too_fast()
                        && spline.duration() > 0.0
                        && ends.terms.moving_start.is_none() =>
                {
                    let scale = self.sampled_scale(&spline, FINE_SAMPLES)?.max(1.0);
                    spline.scale_time(scale * reserve)?;
                }
                outcome => return outcome,
            }
        }
        certify(self.robot, &mut self.checker, ends, spline)
    }

    /// Makes a trajectory take `seconds`: by slowing it, or if its start fixes its pace, by waiting at the goal.
    pub(super) fn last_for(
        &mut self,
        trajectory: &Trajectory,
        seconds: f64,
        ends: &Ends,
    ) -> Result<Trajectory, Refusal> {
        let (mut spline, spare) = (trajectory.spline().clone(), seconds - trajectory.duration());
        if spare < 0.0 {
            return Err(Refusal::too_short(seconds, trajectory.duration()));
        }
        if ends.terms.moving_start.is_none() && spline.duration() > 0.0 {
            spline.scale_time(seconds / spline.duration())?;
        } else if spare > 0.0 {
            let hold = BSpline::hold(&spline.evaluate(seconds, 0), spare);
            spline = hold.and_then(|hold| spline.then(&hold))?;
        }
        certify(self.robot, &mut self.checker, ends, spline)
    }
}
