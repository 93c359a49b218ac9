//! Checking a motion that must pass through places, at times that its file does not give.
//!
//! The times are only proposed here. The certifier then proves the motion at them, as it does a result.

use controller::Motion;

use super::Verdict;
use crate::certificate::{Curve, Demands, End, examine};
use crate::failure::invalid;
use crate::terms::Terms;
use crate::{Cell, Failure};

/// A curve is sampled this often in each piece at least, and this often in all.
const LEAST_SAMPLES: (usize, usize) = (4, 512);
/// They narrow the time between two samples to a billionth of it.
const DIP_STEPS: usize = 44;
/// The distance at the ends of a stay, which leaves room for rounding; and how nearly they are found, in seconds.
const NEAR: f64 = 0.99;
const FIRST_EDGE_STEP: f64 = 1e-8;

/// Where a motion must begin and end, if anywhere.
#[derive(Default)]
pub(crate) struct Homes<'a> {
    pub(crate) start: Option<&'a [f64]>,
    pub(crate) goal: Option<&'a [f64]>,
}

impl Cell {
    /// Judges a motion under each of the terms that `propose` finds for it, until it meets one; there is at
    /// least one. `what` it passes through is judged over all of it, even if the rest is only `from` a time on.
    pub(crate) fn check_along(
        &self,
        (motion, from): (&Motion, Option<f64>),
        (what, homes): (&str, Homes),
        mut notes: Vec<String>,
        propose: impl FnOnce(&Curve, &mut Vec<String>) -> Vec<Terms>,
    ) -> Result<Verdict, Failure> {
        let _span = tracing::info_span!("check").entered();
        if matches!(motion, Motion::Path(_)) {
            return Err(invalid(format_args!("`{what}` needs a timed trajectory, and this is a path")));
        }
        let (curve, mut checker) = (self.curve(motion, from, &mut notes)?, self.checker());
        let proposals = propose(&curve, &mut notes);
        let goals = Vec::from_iter(homes.goal.map(End::Joints));
        let mut judge = |terms: &Terms| {
            terms.admit_ends(&mut checker, [&curve.ends[0], &curve.ends[1]]);
            let is_from_rest = from.is_none() && terms.ends_at_rest();
            let start = is_from_rest.then(|| homes.start.unwrap_or(&curve.ends[0]));
            let demands = Demands { start, goals: &goals, is_result: false, terms };
            examine(&self.robot, &mut checker, demands, &curve).map(|(certificate, _)| certificate)
        };
        let outcome = judge(&proposals[0])
            .or_else(|faults| proposals[1..].iter().find_map(|terms| judge(terms).ok()).ok_or(faults));
        Ok(Verdict { outcome, goal_index: None, duration: Some(curve.end()), notes })
    }
}

/// The joint values at a time, or at the nearer end.
pub(crate) fn state_at(curve: &Curve, time: f64) -> Vec<f64> {
    let time = time.clamp(curve.breaks()[0], curve.end());
    curve.joints_at(time)
}

/// The first `most` times between two at which `distance` has a local minimum of at most 1. If there is
/// none, the error is when it is least.
pub(crate) fn visits(
    curve: &Curve,
    [from, to]: [f64; 2],
    most: usize,
    mut distance: impl FnMut(&[f64]) -> f64,
) -> Result<Vec<f64>, f64> {
    let breaks = curve.breaks();
    let parts = LEAST_SAMPLES.0.max(LEAST_SAMPLES.1 / breaks.len());
    let samples = breaks[curve.locate(from)..].windows(2).flat_map(|ends| {
        (1..=parts).rev().map(move |left| ends[1] - (ends[1] - ends[0]) * (left - 1) as f64 / parts as f64)
    });
    let mut at = |time: f64| distance(&state_at(curve, time));
    let (mut before, mut here) = ((from, f64::INFINITY), (from, at(from)));
    let (mut found, mut nearest) = (Vec::new(), here);
    let samples = samples.filter(|&time| time > from).take_while(|&time| time < to).chain([to]);
    for time in samples.map(Some).chain([None]) {
        let after = time.map_or((here.0, f64::INFINITY), |time| (time, at(time)));
        if here.1 < before.1 && here.1 <= after.1 {
            // A sample may be a knot, which is where results meet their places exactly.
            let dip =
                Some(least([before.0, after.0], DIP_STEPS, &mut at)).filter(|dip| dip.1 < here.1 - 0.01);
            let dip = dip.unwrap_or(here);
            nearest = if dip.1 < nearest.1 { dip } else { nearest };
            found.extend((dip.1 <= 1.0).then_some(dip.0));
            if found.len() == most {
                break;
            }
        }
        (before, here) = (here, after);
    }
    if found.is_empty() { Err(nearest.0) } else { Ok(found) }
}

/// The spans between two times in which `distance` stays under 1, in order.
pub(crate) fn stays(curve: &Curve, [from, to]: [f64; 2], distance: impl Fn(&[f64]) -> f64) -> Vec<[f64; 2]> {
    let is_near = |time: f64| distance(&state_at(curve, time)) <= NEAR;
    let edge = |mut inside: f64, limit: f64| {
        let mut step = FIRST_EDGE_STEP.copysign(limit - inside);
        while inside != limit && is_near((inside + step).clamp(from, to)) {
            (inside, step) = ((inside + step).clamp(from, to), 2.0 * step);
        }
        while inside != limit && step.abs() > FIRST_EDGE_STEP {
            step /= 2.0;
            inside = Some((inside + step).clamp(from, to)).filter(|&time| is_near(time)).unwrap_or(inside);
        }
        inside
    };
    let mut spans = Vec::<[f64; 2]>::new();
    for time in visits(curve, [from, to], usize::MAX, &distance).unwrap_or_default() {
        if spans.last().is_none_or(|span| span[1] < time) {
            spans.push([edge(time, from), edge(time, to)]);
        }
    }
    spans
}

/// Golden-section search: where in an interval a function with one dip is least, and its value there.
pub(crate) fn least(
    [mut from, mut to]: [f64; 2],
    steps: usize,
    mut value: impl FnMut(f64) -> f64,
) -> (f64, f64) {
    const SHARE: f64 = 0.618_033_988_749_895;
    let mut probe = |from: f64, to: f64| {
        let place = from + SHARE * (to - from);
        (place, value(place))
    };
    let mut best = probe(to, from);
    for _ in 0..steps {
        // `best` is always the probe that is nearer to `from`.
        let other = probe(from, to);
        if other.1 < best.1 {
            (from, best) = (best.0, other);
        } else {
            (from, to) = (other.0, from);
        }
    }
    best
}
