//! The solvers, as their users see them.

mod argmin_use;
mod bad_input;
mod lbfgs;
mod lm;
mod lockstep;
mod path;
#[cfg(feature = "sqp")]
mod sqp;

use proptest::test_runner::{Config, RngSeed};
use testbed::{Case, Family};

fn cases(families: &[Family]) -> Vec<Case> {
    testbed::cases().into_iter().filter(|case| families.contains(&case.family)).collect()
}

fn named(names: &[&str]) -> Vec<Case> {
    names.iter().map(|name| testbed::case(name).unwrap()).collect()
}

fn seeded() -> Config {
    Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// Checks that a warm solver allocates no more in `many` iterations than in one.
fn assert_iterations_allocate_nothing(many: u64, mut solve: impl FnMut(u64) -> lm_lbfgs::Outcome) {
    let [_, one, more] = [1, 1, many].map(|iterations| {
        allocation_counter::measure(|| assert_eq!(solve(iterations).iterations, iterations)).count_total
    });
    assert_eq!(one, more);
    assert!(one <= 2, "a solve takes only the executor's flag and its copy of the point, not {one}");
}
