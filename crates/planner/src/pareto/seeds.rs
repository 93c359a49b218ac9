//! The timings that evolution starts from: the front's ends by local search, and the ways between them.
//!
//! With many waypoints, evolution alone comes nowhere near these.

use super::guess::Timing;
use super::{ParetoProblem, polish};
use crate::joints::blend;

/// The share of the first population that is seeded. The rest is a Latin hypercube.
const SEEDED_SHARE: f64 = 0.75;
/// Energy and jerk are in balance at any pace with these weights, where most energy is gravity's.
const FRUGAL: [f64; 3] = [0.0, 1.0, 0.2];
/// The paces at which that balance is looked for, as shares of the way from the balanced to the slowest.
const FRUGAL_PACES: [f64; 2] = [0.1, 0.45];

impl ParetoProblem<'_> {
    /// The timing that local search finds best in one objective.
    pub(super) fn polish(&mut self, axis: usize, start: &[f64]) -> Timing {
        let weights = std::array::from_fn(|other| f64::from(other == axis));
        let method = if axis == 2 { polish::smoothly } else { polish::onto_limits };
        method(&mut self.fine, &self.ranges, weights, start, &self.job.deadline)
    }

    /// The best timing in each objective, blind to collisions.
    pub(super) fn ends(&mut self) -> Vec<Timing> {
        let mut ends = vec![self.fastest.clone()];
        for &axis in &self.axes()[1..] {
            let start = if axis == 2 { self.slowest() } else { self.fastest.clone() };
            ends.push(if self.job.deadline.has_passed() { start } else { self.polish(axis, &start) });
        }
        ends
    }

    /// The balanced timing, slowed until a span is at its upper bound.
    fn slowest(&self) -> Timing {
        let room = self.ranges.upper.iter().zip(&self.balanced).map(|(upper, own)| upper - own);
        self.ranges.scaled(&self.balanced, room.fold(f64::INFINITY, f64::min).exp())
    }

    /// The ends, and timings on the way to the smoothest: from the fastest, and from that of least energy.
    pub(super) fn seeds(&mut self, ends: &[Timing]) -> Vec<Timing> {
        let (slowest, smoothest) = (self.slowest(), &ends[ends.len() - 1]);
        let mut ways =
            vec![vec![self.fastest.clone(), self.balanced.clone(), slowest.clone(), smoothest.clone()]];
        if let [_, least_energy, _] = ends
            && !self.job.deadline.has_passed()
        {
            let [brisk, slow] = FRUGAL_PACES.map(|pace| {
                let start = blend(&self.balanced, &slowest, pace);
                polish::smoothly(&mut self.fine, &self.ranges, FRUGAL, &start, &self.job.deadline)
            });
            ways.push(vec![least_energy.clone(), brisk, slow, smoothest.clone()]);
        }
        let duration = |timing: &Timing| timing.iter().map(|span| span.exp()).sum::<f64>();
        let length = |leg: &[Timing]| (duration(&leg[1]) / duration(&leg[0])).ln().abs() + 1e-9;
        let legs = || ways.iter().flat_map(|way| way.windows(2));
        let density = SEEDED_SHARE * self.job.request.population as f64 / legs().map(length).sum::<f64>();
        let along = legs().flat_map(|leg| {
            let steps = (density * length(leg)) as usize;
            (0..steps).map(move |step| blend(&leg[0], &leg[1], step as f64 / steps as f64))
        });
        [&self.balanced].into_iter().chain(ends).cloned().chain(along).collect()
    }
}
