//! The spring, and the Gaussians that force it. Time is a share of the duration.

/// The spring's α and β, which damp it critically, and the phase variable's rate of decay.
const DAMPING: f64 = 25.0;
const STIFFNESS: f64 = DAMPING * DAMPING / 4.0;
const DECAY: f64 = 4.0;
/// A Gaussian has fallen to e to minus this at the nearer of its neighbours' centres. Beyond both it is cut off.
const OVERLAP: f64 = 1.5;

/// One normalised Gaussian of the phase variable at each knot.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Forcing {
    pub(super) knots: Vec<f64>,
    /// At each knot, the values of the Gaussian before it, its own, and the one after.
    kernels: Vec<[f64; 3]>,
}

/// The force that gives the spring this stretch, velocity and acceleration.
pub(super) fn force([stretch, velocity, acceleration]: [f64; 3]) -> f64 {
    acceleration + DAMPING * velocity + STIFFNESS * stretch
}

impl Forcing {
    pub(super) fn new(knots: Vec<f64>) -> Self {
        let centres: Vec<_> = knots.iter().map(|knot| (-DECAY * knot).exp()).collect();
        let apart = |a: usize, b: usize| Some((centres.get(a)? - centres.get(b)?).abs());
        let gaussian = |own: usize, at: usize| {
            let width = [own.wrapping_sub(1), own.wrapping_add(1)]
                .iter()
                .filter_map(|&next| apart(own, next))
                .reduce(f64::min)?;
            Some((-OVERLAP * (apart(own, at)? / width).powi(2)).exp())
        };
        let normalised = |at: usize| {
            let values =
                [gaussian(at.wrapping_sub(1), at).unwrap_or(0.0), 1.0, gaussian(at + 1, at).unwrap_or(0.0)];
            values.map(|value| value / values.iter().sum::<f64>())
        };
        Self { kernels: (0..knots.len()).map(normalised).collect(), knots }
    }

    /// Replaces a row of forces at each knot with the weights that give them.
    pub(super) fn solve(&self, rows: &mut [f64], width: usize) {
        // Tridiagonal and diagonally dominant, so elimination needs no pivoting.
        let mut ratios = Vec::with_capacity(self.kernels.len());
        for (knot, [before, own, after]) in self.kernels.iter().enumerate() {
            let inverse = 1.0 / (own - before * ratios.last().unwrap_or(&0.0));
            ratios.push(after * inverse);
            for at in knot * width..(knot + 1) * width {
                rows[at] = (rows[at] - before * rows[at.saturating_sub(width)]) * inverse;
            }
        }
        for at in (0..rows.len() - width).rev() {
            rows[at] -= ratios[at / width] * rows[at + width];
        }
    }

    /// The stretch, velocity and acceleration at each knot, from rest, for each column of `weights`.
    ///
    /// Acceleration is linear between knots, so the result is exactly a cubic spline that obeys the spring at each.
    pub(super) fn respond(&self, weights: &[f64], width: usize) -> Vec<[f64; 3]> {
        let mut states: Vec<[f64; 3]> = Vec::with_capacity(weights.len());
        for (knot, [before, own, after]) in self.kernels.iter().enumerate() {
            let step = self.knots[knot] - self.knots[knot.saturating_sub(1)];
            let gain = [step * step / 6.0, step / 2.0, 1.0];
            let compliance = 1.0 / force(gain);
            for at in knot * width..(knot + 1) * width {
                let weight = |at: usize| weights.get(at).unwrap_or(&0.0);
                let forced =
                    before * weight(at.wrapping_sub(width)) + own * weight(at) + after * weight(at + width);
                let [y, v, a] = states.get(at.wrapping_sub(width)).copied().unwrap_or_default();
                let coasting = [y + step * (v + step * a / 3.0), v + step * a / 2.0, 0.0];
                let next = (forced - force(coasting)) * compliance;
                states.push([0, 1, 2].map(|order| coasting[order] + gain[order] * next));
            }
        }
        states
    }
}
