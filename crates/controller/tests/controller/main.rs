//! The replay against the controller's formulas, and the files as people write them.

mod documents;
mod fuzz;
mod replay;
mod tables;

use controller::{Format, Motion, Points, Recording};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() }
}

#[track_caller]
fn points(format: Format, text: &str) -> Points {
    match Recording::parse(format, text).map(|recording| recording.motion) {
        Ok(Motion::Points(points)) => points,
        other => panic!("{text:?} gave {other:?}"),
    }
}

#[track_caller]
fn assert_refused(format: Format, text: &str, reason: &str) {
    let message = Recording::parse(format, text).expect_err(text).to_string();
    assert!(message.contains(reason), "`{reason}` is not in: {message}");
}
