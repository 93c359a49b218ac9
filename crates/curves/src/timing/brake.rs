//! Coming to rest from a moving state.

use super::RateLimits;
use crate::error::{check_count, check_each};
use crate::{BSpline, Error};

/// The share of each limit that is used, so that rounding cannot take a derivative beyond it.
const USED_SHARE: f64 = 1.0 - 2e-7;
/// No change from rest to full acceleration is quicker than this, in seconds.
const SHORTEST_RAMP: f64 = 2e-3;
/// The duration is doubled until it suffices, and then found to this many binary digits.
const MOST_DOUBLINGS: usize = 64;
const HALVINGS: u32 = 7;

/// One coordinate's start and limits.
#[derive(Clone, Copy)]
struct Axis {
    velocity: f64,
    acceleration: f64,
    most_acceleration: f64,
    most_jerk: f64,
}

impl Axis {
    /// The acceleration at each of `times` that heads for `level` at full jerk, and is back at zero by the last.
    fn accelerations(self, times: &[f64], level: f64) -> impl Iterator<Item = f64> {
        let end = times[times.len() - 1];
        times.iter().map(move |&time| {
            let (since, until) = (self.most_jerk * time, self.most_jerk * (end - time));
            level.clamp(self.acceleration - since, self.acceleration + since).clamp(-until, until)
        })
    }

    fn last_velocity(self, times: &[f64], level: f64) -> f64 {
        let pairs = self.accelerations(times, level).zip(self.accelerations(times, level).skip(1));
        self.velocity
            + pairs
                .zip(times.windows(2))
                .map(|((a, b), span)| (a + b) / 2.0 * (span[1] - span[0]))
                .sum::<f64>()
    }

    fn can_stop(self, times: &[f64]) -> bool {
        self.acceleration.abs() <= self.most_jerk * times[times.len() - 1]
            && self.last_velocity(times, -self.most_acceleration) <= 0.0
            && self.last_velocity(times, self.most_acceleration) >= 0.0
    }

    /// The level of acceleration that leaves no velocity. That is piecewise linear in the level, so
    /// secants find it in a few steps; every third step is a bisection, which bounds their number.
    fn level(self, times: &[f64]) -> f64 {
        let at = |level: f64| (level, self.last_velocity(times, level));
        let (mut low, mut high) = (at(-self.most_acceleration), at(self.most_acceleration));
        let precision = 1e-13 * (high.1 - low.1);
        for step in 0..200 {
            let share = if step % 3 == 2 { 0.5 } else { low.1 / (low.1 - high.1) };
            let next =
                at(if self.velocity == 0.0 && step == 0 { 0.0 } else { low.0 + share * (high.0 - low.0) });
            if next.1.abs() <= precision {
                return next.0;
            }
            *(if next.1 > 0.0 { &mut high } else { &mut low }) = next;
        }
        low.0
    }
}

/// Knots that are `step` apart at both ends, where the acceleration ramps, and wider between.
fn grid(duration: f64, step: f64) -> Vec<f64> {
    let mut half = vec![0.0];
    let widest = duration / 8.0;
    let mut time = step.min(duration / 4.0);
    while time < duration / 2.0 - step.min(widest) / 2.0 {
        half.push(time);
        time += time.min(widest.max(step));
    }
    half.iter()
        .copied()
        .chain([duration / 2.0])
        .chain(half.iter().rev().map(|time| duration - time))
        .collect()
}

/// A cubic from `[position, velocity, acceleration]` to rest, in nearly the least time that the limits
/// on acceleration and jerk allow. A velocity that is still rising may pass its limit.
///
/// The coordinate that needs longest sets the duration. Each other one takes all of that time if its
/// `haste` is 0, which keeps the path nearly straight, and stops as soon as it can if that is 1.
pub fn brake(state: [&[f64]; 3], limits: RateLimits, haste: &[f64]) -> Result<BSpline, Error> {
    let [position, velocity, acceleration] = state;
    limits.check(position.len())?;
    for (what, values) in [("velocities", velocity), ("accelerations", acceleration), ("hastes", haste)] {
        check_count(what, position.len(), values.len())?;
        check_each(what, values, "finite", |_, value| value.is_finite())?;
    }
    if velocity.iter().chain(acceleration).all(|&rate| rate == 0.0) {
        return BSpline::constant(3, position);
    }
    let axis = |index: usize| Axis {
        velocity: velocity[index],
        acceleration: acceleration[index],
        most_acceleration: limits.acceleration[index] * USED_SHARE,
        // An infinite jerk would leave the grid no step.
        most_jerk: limits.jerk[index].min(limits.acceleration[index] / SHORTEST_RAMP).min(f64::MAX)
            * USED_SHARE,
    };
    let axes: Vec<_> = (0..position.len()).map(axis).collect();
    let step = axes.iter().map(|axis| axis.most_acceleration / axis.most_jerk).fold(f64::MAX, f64::min) / 2.0;
    let least = axes
        .iter()
        .map(|axis| axis.velocity.abs() / axis.most_acceleration)
        .fold(4.0 * SHORTEST_RAMP, f64::max);
    let suffices = |duration: &f64| {
        let times = grid(*duration, step);
        axes.iter().all(|axis| axis.can_stop(&times))
    };
    let doubled = std::iter::successors(Some(least), |duration| Some(duration * 2.0)).take(MOST_DOUBLINGS);
    let mut duration =
        doubled.take_while(|duration| duration.is_finite()).find(suffices).ok_or(Error::CannotStop)?;
    for cut in (2..=HALVINGS).map(|halvings| duration / f64::from(1 << halvings)).collect::<Vec<_>>() {
        duration = Some(duration - cut).filter(suffices).unwrap_or(duration);
    }
    let times = grid(duration, step);
    let mut states = vec![[position.to_vec(), vec![0.0; axes.len()], vec![0.0; axes.len()]]; times.len()];
    for (index, axis) in axes.iter().enumerate() {
        let can_stop = |&count: &usize| haste[index] > 0.0 && axis.can_stop(&times[..count]);
        let soonest = (3..times.len()).find(can_stop).unwrap_or(times.len());
        let wanted =
            times.len() - ((times.len() - soonest) as f64 * haste[index].clamp(0.0, 1.0)).round() as usize;
        let own = if axis.can_stop(&times[..wanted]) { &times[..wanted] } else { &times };
        let (mut p, mut v, mut a) = (position[index], axis.velocity, axis.acceleration);
        let mut later = axis.accelerations(own, axis.level(own)).zip(own).skip(1).zip(own);
        for state in &mut states {
            (state[0][index], state[1][index], state[2][index]) = (p, v, a);
            if let Some(((next, end), start)) = later.next() {
                let width = end - start;
                p += width * (v + width * (2.0 * a + next) / 6.0);
                v = if *end == own[own.len() - 1] { 0.0 } else { v + width * (a + next) / 2.0 };
                a = next;
            }
        }
    }
    BSpline::along_states(&times, |index| states[index].clone())
}
