//! The two published methods. Each keeps the first row of coefficients, and returns its best feasible point.

use anyhow::Result;
use diffusion_opt::{Diffusion, DiffusionSettings};
use problem::{Bounds, Objective};
use testbed::{Counted, Improvement};

use super::model::{Blade, JOINTS, SIZE, Score, TOLERANCE};

/// How far a coefficient may move from the guess, in radians.
const REACH: f64 = 0.065;
pub const DESCENT_STEPS: usize = 20_000;

/// The offsets from the guess, in units of [`REACH`].
struct Offsets<'a> {
    blade: &'a Blade,
    guess: &'a [f64],
}

impl Offsets<'_> {
    fn score(&self, offsets: &[f64]) -> Score {
        let mut x = self.guess.to_vec();
        x[JOINTS..].iter_mut().zip(offsets).for_each(|(x, offset)| *x += REACH * offset);
        self.blade.score(&x, None)
    }
}

impl Objective for Offsets<'_> {
    fn dimension(&self) -> usize {
        SIZE - JOINTS
    }

    fn evaluate(&mut self, x: &[f64], _: &mut [f64]) -> f64 {
        self.score(x).squared_time
    }

    fn bounds(&self) -> Option<Bounds<'_>> {
        Some(Bounds { lower: &[-1.0; SIZE - JOINTS], upper: &[1.0; SIZE - JOINTS] })
    }

    /// In millimetres, with a milliradian out of range as one.
    fn costs_and_violations(&mut self, points: &[f64], costs: &mut [f64], violations: &mut [f64]) {
        for ((offsets, cost), violation) in points.chunks(self.dimension()).zip(costs).zip(violations) {
            let Score { squared_time, error, overshoot } = self.score(offsets);
            (*cost, *violation) = (squared_time, 1e3 * (error - TOLERANCE).max(overshoot));
        }
    }
}

/// With the multiplier's sign corrected, and settings tuned for the Bernstein basis. The history is of the
/// squared duration.
pub fn diffusion(blade: &Blade, guess: &[f64]) -> Result<(Score, Vec<Improvement>)> {
    let settings = DiffusionSettings {
        temperature: [0.066; 2],
        multiplier: 0.0021,
        multiplier_rate: 1.1e-5,
        ..Default::default()
    };
    let (mut problem, mut offsets) = (Offsets { blade, guess }, [0.0; SIZE - JOINTS]);
    let mut counted = Counted::new(&mut problem, u64::MAX);
    Diffusion::new(settings).minimize(&mut counted, &mut offsets)?;
    let history = counted.history().to_vec();
    Ok((problem.score(&offsets), history))
}

/// Descent on the Lagrangian with a step that falls to zero, and ascent on its multipliers.
pub fn primal_dual(blade: &Blade, guess: &[f64], [step, ascent]: [f64; 2]) -> Score {
    let (mut x, mut gradients, mut multipliers) = (guess.to_vec(), [[0.0; SIZE]; 3], [1.0, 0.0, 0.0]);
    let mut best = blade.score(guess, None);
    for done in 0..DESCENT_STEPS {
        let score = blade.score(&x, Some(&mut gradients));
        if score.is_feasible() && (score.squared_time < best.squared_time || !best.is_feasible()) {
            best = score;
        }
        for (multiplier, violation) in
            multipliers[1..].iter_mut().zip([score.error - TOLERANCE, score.overshoot])
        {
            // Aiming just inside lets the iterates, which circle the boundary, be feasible.
            *multiplier = (*multiplier + ascent * (violation / TOLERANCE + 0.05).min(1.0)).max(0.0);
        }
        let step = step * (1.0 - done as f64 / DESCENT_STEPS as f64).powi(2);
        for (gradient, multiplier) in gradients.iter().zip(multipliers) {
            x.iter_mut().zip(gradient).skip(JOINTS).for_each(|(x, slope)| *x -= step * multiplier * slope);
        }
    }
    best
}
