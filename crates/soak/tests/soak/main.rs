//! A short soak, and proof that the dense check refutes what is wrong.

mod found;
mod refutes;

use std::time::Duration;

use soak::{BLOCK, Options, Tally};

#[test]
fn a_few_hundred_tasks_show_no_fault() {
    // Each kind has a place near the start of a block or at its end.
    let seeds: Vec<_> = (0..8 * BLOCK).filter(|seed| !(40..BLOCK - 3).contains(&(seed % BLOCK))).collect();
    let (options, mut tally) = (
        Options { threads: 2, patience: Duration::from_secs(600), bad_share: 0.2, keep: None },
        Tally::default(),
    );
    soak::run(&seeds, &options, |outcome| tally.add(&outcome));
    assert_eq!(tally.faults, [], "\n{tally}");
    assert_eq!(tally.rows.len(), 10, "\n{tally}");
    assert!(tally.rows.values().all(|row| row.sound[0] > 0), "a kind has no `ok` to check:\n{tally}");
    assert!(tally.rows.values().any(|row| row.mutated[2] > 0), "no bad input was refused:\n{tally}");
}

#[test]
fn a_task_that_outlasts_the_patience_is_reported_with_its_seed() {
    let options = Options { threads: 1, patience: Duration::ZERO, bad_share: 0.0, keep: None };
    let mut outcomes = Vec::new();
    soak::run(&[7, 8], &options, |outcome| outcomes.push((outcome.seed, outcome.fault)));
    assert_eq!(outcomes, [(7, Some("it hangs: there is no answer in 0ns".into()))]);
}
