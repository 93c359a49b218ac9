//! The cost of leaving the taught shape.

use curves::BSpline;

use super::sum::{Sum, breaks, trapezoids};
use crate::joints::squared_distance;
use crate::stencil::{DEGREE, Stencil};

/// The share of the duration over which a change is smoothed.
const SMOOTHING: f64 = 0.04;
/// A detour is smoothed over no more than these seconds, or one piece, so that in a long recording it rejoins the
/// shape between one stroke and the next.
const DETOUR_SECONDS: f64 = 0.25;
/// For a detour, a piece is split into at most this many, and a shape into at most this many.
const MOST_PARTS: (usize, usize) = (4, 4096);
/// Beyond this distance from the taught shape, in radians or metres, the cost of straying is linear and not
/// quadratic. A detour then comes all the way back, where it would otherwise tail off.
const NEAR: f64 = 0.05;
/// Demonstrations that stay within this of each other, as a root mean square, are of the same motion.
const ALIKE: f64 = 0.3;
/// What is added to the standard deviation of a few demonstrations, which says little of the next.
const LEAST_SPREAD: f64 = 0.03;

pub(super) struct Change {
    /// The control points of the taught shape.
    taught: Vec<f64>,
    /// At each knot, the acceleration and the share of the duration.
    bends: Vec<(Stencil, f64)>,
    /// The share of the duration that each control point shapes.
    pub(super) shares: Vec<f64>,
    /// For each of their numbers, how firmly the demonstrations agree on it; 1 on average.
    precisions: Vec<f64>,
    offsets: Vec<f64>,
    /// The share of the duration over which a detour is smoothed.
    detour_smoothing: f64,
    /// Whether the cost is quadratic at any distance, which suits a change that is wanted all along the way.
    pub(super) is_broad: bool,
}

impl Change {
    /// `others` are demonstrations between the same ends as `taught`, over phases from 0 to 1.
    pub(super) fn new(taught: &BSpline, others: &[BSpline], duration: f64) -> Self {
        let knots = taught.knots();
        Self {
            taught: taught.control_points().to_vec(),
            bends: trapezoids(knots).map(|(phase, share)| (Stencil::new(knots, phase, 2), share)).collect(),
            shares: knots
                .windows(DEGREE + 2)
                .map(|near| (near[DEGREE + 1] - near[0]) / (DEGREE + 1) as f64)
                .collect(),
            precisions: precisions(taught, others),
            offsets: Vec::new(),
            detour_smoothing: (DETOUR_SECONDS / duration)
                .max(1.0 / taught.rows().len() as f64)
                .min(SMOOTHING),
            is_broad: false,
        }
    }

    #[inline(always)]
    pub(super) fn add_to(&mut self, sum: &mut Sum, points: &[f64]) {
        let (dof, smoothing) = (sum.dof, if self.is_broad { SMOOTHING } else { self.detour_smoothing });
        self.offsets.clear();
        self.offsets.extend(points.iter().zip(&self.taught).map(|(point, taught)| point - taught));
        for (stencil, share) in &self.bends {
            for joint in 0..dof {
                let weight = share * smoothing.powi(4) * self.precisions[(stencil.first + 1) * dof + joint];
                sum.square(stencil, joint, stencil.read(&self.offsets, dof, joint), weight);
            }
        }
        for (row, share) in self.shares.iter().enumerate() {
            let indices = row * dof..(row + 1) * dof;
            let square: f64 =
                indices.clone().map(|index| self.precisions[index] * self.offsets[index].powi(2)).sum();
            let root = if self.is_broad { 1.0 } else { (1.0 + square / (NEAR * NEAR)).sqrt() };
            // These squares have the slope of 2 NEAR² (root − 1), and bound its curvature.
            for index in indices {
                sum.square_of_one(index, self.offsets[index], share * self.precisions[index] / root);
            }
            sum.cost += share * square * (2.0 / (root + 1.0) - 1.0 / root);
        }
    }
}

/// The same shape, in pieces that are short enough for a detour.
pub(super) fn refined(shape: &BSpline, duration: f64) -> Result<BSpline, curves::Error> {
    let (phases, mut refined) = (breaks(shape.knots()), shape.clone());
    let most = (MOST_PARTS.1 / phases.len()).clamp(1, MOST_PARTS.0);
    for pair in phases.windows(2) {
        let width = pair[1] - pair[0];
        let parts = ((width * duration / DETOUR_SECONDS).round() as usize).min(most);
        for part in 1..parts {
            refined.insert_knot(pair[0] + width * part as f64 / parts as f64)?;
        }
    }
    Ok(refined)
}

/// The diagonal of the Fisher matrix of the demonstrations that are like `taught`, at its control points.
fn precisions(taught: &BSpline, others: &[BSpline]) -> Vec<f64> {
    let count = taught.control_points().len();
    if others.len() < 2 {
        return vec![1.0; count];
    }
    let phases = taught.knots()[1..=taught.rows().len() + DEGREE - 1].windows(DEGREE);
    let sample = |shape: &BSpline| -> Vec<f64> {
        phases.clone().flat_map(|near| shape.evaluate(near.iter().sum::<f64>() / DEGREE as f64, 0)).collect()
    };
    let (own, mut alike) = (sample(taught), others.iter().map(sample).collect::<Vec<_>>());

    alike.retain(|other| squared_distance(other, &own) <= ALIKE * ALIKE * taught.rows().len() as f64);
    let size = alike.len().max(1) as f64;
    let precision = |index: usize| {
        let mean = alike.iter().map(|other| other[index]).sum::<f64>() / size;
        let squares: f64 = alike.iter().map(|other| (other[index] - mean).powi(2)).sum();
        1.0 / (LEAST_SPREAD + (squares / (size - 1.0).max(1.0)).sqrt())
    };
    let precisions: Vec<_> = (0..count).map(|index| precision(index).powi(2)).collect();
    let mean = precisions.iter().sum::<f64>() / count as f64;
    precisions.iter().map(|precision| precision / mean).collect()
}
