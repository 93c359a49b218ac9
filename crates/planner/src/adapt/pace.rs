//! A rollout's duration, and its shape within the limits, before any obstacle is looked at.

use std::ops::Range;

use curves::BSpline;

use super::cost::{AIM, Cost};
use super::descend::{Draft, timed};
use super::ends::Replay;
use super::taught::Taught;
use super::{Gap, Job};
use crate::Failure;
use crate::certificate::Refusal;
use crate::joints::distance;
use crate::pace::{FIRST_SAMPLES, time_scale, torque_time_scale};

/// Peaks are brief if they need this many times the duration that the rest of a motion does.
const BRIEF: f64 = 1.5;
/// Each duration that is tried is this many times the one before.
const LENGTHENING: f64 = 1.25;
/// Below this share of its greatest speed, a motion pauses.
const PAUSED: f64 = 0.1;
/// The phases that coming to rest at the ends does not reach.
const MIDDLE: Range<f64> = 0.15..0.85;
/// How far a shape may be moved, in radians or metres, to round its brief peaks off and keep its duration.
/// Near its ends it may be moved more, since it must come to rest there however it was recorded.
const MOST_EASING: [(Range<f64>, f64); 2] = [(MIDDLE, 0.05), (0.0..1.0, 0.25)];
/// The same for peaks that are not brief, which are better met by slowing down.
const UNNOTICED: [(Range<f64>, f64); 1] = [(0.0..1.0, 0.003)];
/// How many demonstrations, those with the nearest ends, say where the taught shape gives way.
const MOST_COMPARED: usize = 16;

/// What the gradient starts from, and keeps near. Shapes run over phases from 0 to 1.
#[derive(Clone)]
pub(super) struct Footing {
    pub(super) replay: Replay,
    /// The demonstration between the new ends.
    pub(super) rollout: BSpline,
    /// The same, moved within the joints' limits.
    pub(super) shape: BSpline,
    pub(super) duration: f64,
    /// The rollouts of the demonstrations that it is compared with, its own among them.
    pub(super) others: Vec<BSpline>,
}

impl Job<'_> {
    /// The factors on a motion's time that its rates and its efforts call for. The second is infinite where
    /// gravity alone is too much.
    pub(super) fn time_scales(&self, motion: &BSpline) -> [f64; 2] {
        let by_effort =
            self.robot.limits.has_effort().then(|| torque_time_scale(self.robot, motion, FIRST_SAMPLES.0));
        [
            time_scale(self.robot, motion),
            by_effort.map_or(0.0, |scale| FIRST_SAMPLES.1 * scale.unwrap_or(f64::INFINITY)),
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
        self.lay(replay).map_err(|refusal| refusal.failure(&self.checker))
    }

    fn lay(&mut self, replay: &Replay) -> Result<Footing, Refusal> {
        let ([start, goal], limits) = (replay.ends(), &self.robot.limits);
        let own = &self.taught[replay.demonstration];
        let apart =
            |other: &Taught| (0..2).map(|end| distance(&other.ends[end], &own.ends[end])).sum::<f64>();
        let mut nearest: Vec<_> = self.taught.iter().filter(|&other| !std::ptr::eq(other, own)).collect();
        nearest.sort_by(|a, b| apart(a).total_cmp(&apart(b)));
        let compared = [own].into_iter().chain(nearest).take(MOST_COMPARED);
        let others = compared
            .map(|taught| taught.primitive.roll_out(start, goal, 1.0))
            .collect::<Result<Vec<_>, _>>()?;
        let rollout = others[0].clone();
        let taught = own.primitive.duration();
        let (mut shape, mut duration) = (rollout.clone(), self.request.duration.unwrap_or(taught));
        if !shape.rows().all(|row| limits.is_in_range(row)) {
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
            let sustained = self.sustained_need(&shape);
            let allowed = if enough > BRIEF * sustained { &MOST_EASING[..] } else { &UNNOTICED };
            duration = duration.max(sustained / AIM);
            while duration < enough {
                let is_near = |eased: &BSpline| {
                    allowed
                        .iter()
                        .all(|(phases, most)| Gap::over(phases.clone(), eased, &shape).greatest <= *most)
                };
                if let Some(eased) = self.ease(&shape, duration)?.filter(is_near) {
                    shape = eased;
                    break;
                }
                duration *= LENGTHENING;
            }
            if duration >= enough {
                duration = enough / AIM;
            }
        }
        Ok(Footing { replay: replay.clone(), rollout, shape, duration, others })
    }

    /// The duration that is enough for a shape's velocity away from its ends, and for all of its rates in
    /// three quarters of the pieces in which it moves.
    fn sustained_need(&self, shape: &BSpline) -> f64 {
        let (pieces, mut rates, mut cruising) = (shape.pieces(), vec![0.0; shape.dimension()], 0.0_f64);
        let needs_of = |(piece, pair): (usize, &[f64])| {
            let needs = [1, 2, 3].map(|order| {
                let (_, limits) = self.robot.limits.rates()[order - 1];
                pieces.magnitude_bounds(piece, pair[0], pair[1], order, &mut rates);
                let share = rates.iter().zip(limits).map(|(rate, limit)| rate / limit).fold(0.0, f64::max);
                share.powf(1.0 / order as f64)
            });
            if MIDDLE.contains(&pair[0]) {
                cruising = cruising.max(needs[0]);
            }
            needs
        };
        let all: Vec<_> = pieces.breaks().windows(2).enumerate().map(needs_of).collect();
        let moving = all.iter().filter(|needs| needs[0] >= PAUSED * cruising);
        let mut needs: Vec<_> = moving.map(|needs| needs.iter().copied().fold(0.0, f64::max)).collect();
        needs.sort_by(f64::total_cmp);
        needs.get(needs.len() * 3 / 4).map_or(cruising, |need| need.max(cruising))
    }

    /// The nearest shape that is within the limits at a duration, if one is found.
    fn ease(&mut self, shape: &BSpline, duration: f64) -> Result<Option<BSpline>, Refusal> {
        let mut draft = Draft::new(Cost::new(self.robot, shape, &[], duration), shape);
        draft.cost.change.is_broad = true;
        let (shape, scale) = self.fit_limits(&mut draft)?;
        Ok((scale <= 1.0).then_some(shape))
    }
}
