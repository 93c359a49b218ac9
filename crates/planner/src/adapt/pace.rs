//! A rollout's duration, and its shape within the limits, before any obstacle is looked at.

use curves::BSpline;

use super::cost::{AIM, Cost};
use super::descend::{Draft, timed};
use super::ends::Replay;
use super::{Gap, Job};
use crate::Failure;
use crate::certificate::{Refusal, time_scale, torque_time_scale};

/// Peaks are brief if they are this far above what three quarters of a motion need, as factors on time.
/// Each longer duration that is tried is this much longer too.
const BRIEF: f64 = 1.25;
/// How far a shape may be moved, in radians or metres, to round its brief peaks off and keep its duration.
const MOST_EASING: f64 = 0.05;
/// Samples of each piece for torque, and the factor on time that allows for what lies between them.
const TORQUE_SAMPLES: (usize, f64) = (2, 1.003);

/// What the gradient starts from, and keeps near. Shapes run over phases from 0 to 1.
#[derive(Clone)]
pub(super) struct Footing {
    pub(super) replay: Replay,
    /// The demonstration between the new ends.
    pub(super) rollout: BSpline,
    /// The same, moved within the joints' limits.
    pub(super) shape: BSpline,
    pub(super) duration: f64,
    /// Where there are several demonstrations, the rollouts of them all.
    pub(super) others: Vec<BSpline>,
}

impl Job<'_> {
    /// The factors on a motion's time that its rates and its efforts call for. The second is infinite where
    /// gravity alone is too much.
    pub(super) fn time_scales(&self, motion: &BSpline) -> [f64; 2] {
        let by_effort =
            self.robot.limits.has_effort().then(|| torque_time_scale(self.robot, motion, TORQUE_SAMPLES.0));
        [
            time_scale(self.robot, motion),
            by_effort.map_or(0.0, |scale| TORQUE_SAMPLES.1 * scale.unwrap_or(f64::INFINITY)),
        ]
    }

    pub(super) fn footing(&mut self, replay: &Replay) -> Result<Footing, Failure> {
        self.admit(replay)?;
        let ([start, goal], limits) = (replay.ends(), &self.robot.limits);
        let least = curves::timing::least_time(start, goal, limits.rate_limits());
        if let Some(seconds) = self.request.duration.filter(|&seconds| seconds < least) {
            return Err(Failure::NoSolution(format!(
                "the duration of {seconds} s is too short: even a straight move takes {least:.4} s"
            )));
        }
        self.lay(replay).map_err(|refusal| Failure::NoSolution(refusal.reason(&self.checker)))
    }

    fn lay(&mut self, replay: &Replay) -> Result<Footing, Refusal> {
        let ([start, goal], limits) = (replay.ends(), &self.robot.limits);
        let rollouts = self.taught.iter().map(|taught| taught.primitive.roll_out(start, goal, 1.0));
        let others = rollouts.collect::<Result<Vec<_>, _>>()?;
        let rollout = others[replay.demonstration].clone();
        let taught = self.taught[replay.demonstration].primitive.duration();
        let (mut shape, mut duration) = (rollout.clone(), self.request.duration.unwrap_or(taught));
        let is_in_range =
            |row: &[f64]| (0..row.len()).all(|at| (limits.lower[at]..=limits.upper[at]).contains(&row[at]));
        if !shape.rows().all(is_in_range) {
            let mut draft = Draft::new(Cost::new(self.robot, &shape, &[], duration), &shape);
            self.descend(&mut draft, 20)?;
            shape = draft.shape()?;
        }
        let [by_rates, by_effort] = self.time_scales(&timed(&shape, duration)?);
        let enough = duration * by_rates.max(if by_effort.is_finite() { by_effort } else { 0.0 });
        if enough > duration && self.request.duration.is_some() {
            shape = self.ease(&shape, duration)?.unwrap_or(shape);
        } else if enough > duration {
            // A recording that stops dead, or is cut off at speed, is no reason to slow all of it.
            duration = duration.max(BRIEF * self.sustained_need(&shape));
            while duration < enough {
                match self.ease(&shape, duration)? {
                    Some(eased) if Gap::between(&eased, &shape).greatest <= MOST_EASING => {
                        shape = eased;
                        break;
                    }
                    _ => duration *= BRIEF,
                }
            }
            if duration >= enough {
                duration = enough / AIM;
            }
        }
        Ok(Footing { replay: replay.clone(), rollout, shape, duration, others })
    }

    /// The duration that is enough for the rates of three quarters of a shape's pieces.
    fn sustained_need(&self, shape: &BSpline) -> f64 {
        let (pieces, mut rates) = (shape.pieces(), vec![0.0; shape.dimension()]);
        let need = |(piece, pair): (usize, &[f64])| {
            let mut need = 0.0_f64;
            for ((_, limits), order) in self.robot.limits.rates().into_iter().zip(1..) {
                pieces.magnitude_bounds(piece, pair[0], pair[1], order, &mut rates);
                let share = rates.iter().zip(limits).map(|(rate, limit)| rate / limit).fold(0.0, f64::max);
                need = need.max(share.powf(1.0 / order as f64));
            }
            need
        };
        let mut needs: Vec<_> = pieces.breaks().windows(2).enumerate().map(need).collect();
        *needs.select_nth_unstable_by(pieces.len() * 3 / 4, f64::total_cmp).1
    }

    /// The nearest shape that is within the limits at a duration, if one is found.
    fn ease(&mut self, shape: &BSpline, duration: f64) -> Result<Option<BSpline>, Refusal> {
        let mut draft = Draft::new(Cost::new(self.robot, shape, &[], duration), shape);
        draft.cost.change.is_broad = true;
        let (shape, scale) = self.fit_limits(&mut draft)?;
        Ok((scale <= 1.0).then_some(shape))
    }
}
