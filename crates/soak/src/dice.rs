//! Seeded random choices.

use parry3d_f64::math::{Rotation, Vector};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

#[derive(Clone)]
pub(crate) struct Dice(Pcg64);

impl Dice {
    /// Each `purpose` of one seed has its own sequence.
    pub fn new(seed: u64, purpose: u8) -> Self {
        Self(Pcg64::seed_from_u64(seed.rotate_left(8) ^ u64::from(purpose)))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.0.random::<f64>()
    }

    /// Even in the logarithm.
    pub fn magnitude(&mut self, low: f64, high: f64) -> f64 {
        self.between(low.ln(), high.ln()).exp()
    }

    /// Both ends are included.
    pub fn count(&mut self, least: usize, most: usize) -> usize {
        self.0.random_range(least..=most)
    }

    pub fn chance(&mut self, share: f64) -> bool {
        self.0.random_bool(share)
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.count(0, choices.len() - 1)]
    }

    /// In a cube from `-half` to `half`.
    pub fn vector(&mut self, half: f64) -> Vector {
        Vector::from_array([(); 3].map(|()| self.between(-half, half)))
    }

    pub fn direction(&mut self) -> Vector {
        self.vector(1.0).normalize()
    }

    pub fn rotation(&mut self) -> Rotation {
        Rotation::from_array([(); 4].map(|()| self.between(-1.0, 1.0))).normalize()
    }
}
