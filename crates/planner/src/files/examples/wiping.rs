//! What a person's hand would give the `adapt` example, made up from a fixed seed.

use std::f64::consts::TAU;
use std::fmt::Write;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

const ENDS: [[f64; 7]; 2] = [[-0.8, 0.1, 0.0, -2.1, 0.0, 2.2, 0.785], [0.8, 0.1, 0.0, -2.1, 0.0, 2.2, 0.785]];
/// How far each joint swings in the two waves, in radians.
const WAVE: [f64; 7] = [0.0, 0.2, 0.0, 0.3, 0.0, -0.1, 0.0];
const SECONDS: f64 = 4.0;
/// The hand rests this long before the motion and after it.
const REST: f64 = 0.3;
const NOISE: f64 = 1e-3;

/// A CSV file of a Panda that sweeps from right to left in two waves, at an uneven 50 Hz.
pub(super) fn recording() -> String {
    let (mut random, mut time) = (Pcg64Mcg::seed_from_u64(1), 0.0);
    let mut text = (1..=7).fold("time".to_owned(), |text, joint| format!("{text},panda_joint{joint}"));
    while time < SECONDS + 2.0 * REST {
        let share = ((time - REST) / SECONDS).clamp(0.0, 1.0);
        let progress = share - (TAU * share).sin() / TAU;
        let _ = write!(text, "\n{time:.3}");
        for ((from, to), wave) in ENDS[0].iter().zip(ENDS[1]).zip(WAVE) {
            let value = from + (to - from) * progress + wave * (2.0 * TAU * progress).sin();
            let _ = write!(text, ",{:.4}", value + random.random_range(-NOISE..NOISE));
        }
        time += random.random_range(0.015..0.025);
    }
    text + "\n"
}
