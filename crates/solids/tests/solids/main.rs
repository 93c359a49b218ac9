//! Tests of the public interface.

mod containment;
mod covers;
mod files;
mod groups;
mod meshes;

use proptest::prelude::ProptestConfig;
use proptest::test_runner::RngSeed;

type Point = lanes::Vec3<f64>;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

fn point([x, y, z]: [f64; 3]) -> Point {
    Point::new(x, y, z)
}
