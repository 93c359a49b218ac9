//! Tests of the public interface.

mod clouds;
mod collada;
mod containment;
mod covers;
mod files;
mod fuzz;
mod groups;
mod meshes;
mod pcd;
mod ply;

use proptest::prelude::ProptestConfig;
use proptest::test_runner::RngSeed;

type Point = lanes::Vec3<f64>;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

fn point([x, y, z]: [f64; 3]) -> Point {
    Point::new(x, y, z)
}

#[track_caller]
fn assert_refused<T>(result: Result<T, solids::Error>, expected: &str) {
    let message = result.err().expect("a refusal").to_string();
    assert!(message.contains(expected), "{message}");
}
