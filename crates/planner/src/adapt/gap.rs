//! The distance between two motions.

use std::ops::Range;

use curves::BSpline;

use crate::joints::distance;

/// How far apart two motions are, at the same shares of their durations.
pub(super) struct Gap {
    /// In any one joint.
    pub(super) greatest: f64,
    /// Of the distance in joint space.
    pub(super) mean: f64,
}

impl Gap {
    pub(super) fn between(first: &BSpline, second: &BSpline) -> Self {
        Self::over(0.0..1.0, first, second)
    }

    pub(super) fn over(phases: Range<f64>, first: &BSpline, second: &BSpline) -> Self {
        let (count, mut gap) =
            (8 * first.rows().len().max(second.rows().len()), Self { greatest: 0.0, mean: 0.0 });
        let [mut own, mut other] = [0; 2].map(|_| vec![0.0; first.dimension()]);
        let pieces = [first.pieces(), second.pieces()];
        for share in
            (0..count).map(|step| (step as f64 + 0.5) / count as f64).filter(|share| phases.contains(share))
        {
            for (pieces, out) in pieces.iter().zip([&mut own, &mut other]) {
                let time = share * pieces.breaks()[pieces.len()];
                pieces.evaluate_into(pieces.locate(time), time, 0, out);
            }
            gap.greatest = own.iter().zip(&other).fold(gap.greatest, |most, (a, b)| most.max((a - b).abs()));
            gap.mean += distance(&own, &other) / count as f64;
        }
        gap
    }
}
