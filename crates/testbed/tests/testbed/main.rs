//! The problems and the tools themselves. The stated minima are confirmed by the solvers' own tests.

mod fronts;

use std::collections::HashSet;

use problem::{Bounds, Error, Objective, Outcome, Stop, from_fn};
use testbed::{Case, Conformance, Counted, Improvement, constraint_error, gradient_error, jacobian_error};

#[test]
fn names_are_unique() {
    let names: HashSet<_> = testbed::cases().iter().map(|case| case.name).collect();
    assert_eq!(names.len(), testbed::cases().len());
    assert!(testbed::case("no such problem").is_none());
}

#[test]
fn derivatives_match_differences() {
    for mut case in testbed::cases() {
        for shift in [0.01, 0.13] {
            let x: Vec<f64> = (1..).zip(&case.start).map(|(j, x)| x + shift * f64::from(j).sin()).collect();
            // Differences of a large cost are mostly rounding.
            let tolerance = 1e-5 + 1e-10 * case.cost(&x).abs();
            for error in
                [gradient_error, jacobian_error, constraint_error].map(|check| check(&mut case, &x, 1e-5))
            {
                assert!(error < tolerance, "{error} on {}", case.name);
            }
        }
    }
}

#[test]
fn a_wrong_gradient_is_caught() {
    for (slope, expected) in [(2.0, 0.0), (3.0, 0.5), (f64::NAN, f64::INFINITY)] {
        let mut line = from_fn(1, |x, gradient| {
            gradient[0] = slope;
            2.0 * x[0]
        });
        assert_eq!(gradient_error(&mut line, &[1.0], 0.5), expected);
    }
}

#[test]
fn counting_records_improvements_and_enforces_the_budget() {
    let mut counted = Counted::new(from_fn(1, |x, _| x[0]).with_bounds([0.0], [9.0]), 4);
    let mut costs = [0.0; 5];
    counted.costs(&[3.0, 4.0, -1.0, 2.0, 1.0], &mut costs);
    assert!(costs[3] == 2.0 && costs[4].is_nan());
    assert_eq!((counted.evaluations(), counted.strays()), (4, 1));
    assert_eq!(
        counted.history(),
        [Improvement { evaluations: 1, cost: 3.0 }, Improvement { evaluations: 4, cost: 2.0 }]
    );
}

#[test]
fn infeasible_points_can_be_kept_out_of_the_history() {
    let mut counted = Counted::new(testbed::case("hs10").unwrap(), 9).feasible_only(1e-9);
    counted.costs(&[-10.0, 10.0, 0.0, 1.0], &mut [0.0; 2]);
    assert_eq!(counted.history(), [Improvement { evaluations: 2, cost: -1.0 }]);
}

#[test]
fn counting_hides_neither_violations_nor_the_centre_of_the_noise() {
    struct Positive(f64);
    impl Objective for Positive {
        fn dimension(&self) -> usize {
            1
        }
        fn evaluate(&mut self, x: &[f64], _: &mut [f64]) -> f64 {
            x[0]
        }
        fn costs_and_violations(&mut self, points: &[f64], costs: &mut [f64], violations: &mut [f64]) {
            costs.copy_from_slice(points);
            violations.iter_mut().zip(points).for_each(|(violation, x)| *violation = -x);
        }
        fn centre_noise(&mut self, mean: &[f64]) {
            self.0 = mean[0];
        }
    }
    let (mut problem, mut costs, mut violations) = (Positive(0.0), [0.0; 3], [0.0; 3]);
    let mut counted = Counted::new(&mut problem, 2);
    counted.centre_noise(&[7.0]);
    counted.costs_and_violations(&[-1.0, 2.0, 1.0], &mut costs, &mut violations);
    assert!(costs[..2] == [-1.0, 2.0] && costs[2].is_nan() && violations[..2] == [1.0, -2.0]);
    assert_eq!(counted.history(), [Improvement { evaluations: 2, cost: 2.0 }]);
    assert_eq!(problem.0, 7.0);
}

/// Compass search, with one flaw or none.
fn compass(
    flaw: &str,
    problem: &mut Counted<Case>,
    x: &mut [f64],
    mut iterations: u64,
) -> Result<Outcome, Error> {
    Bounds::admit(problem.bounds(), problem.dimension(), x)?;
    let (mut cost, mut step) = (problem.cost(x), 1.0);
    if !cost.is_finite() && flaw != "took a start" {
        return Err(Error::UndefinedAtStart);
    }
    iterations += u64::from(flaw == "iterations of");
    for _ in 0..iterations {
        let before = cost;
        for index in 0..2 * x.len() {
            let mut trial = x.to_vec();
            trial[index / 2] += [step, -step][index % 2];
            if let Some(bounds) = problem.bounds().filter(|_| flaw != "out of bounds") {
                bounds.clip(&mut trial);
            }
            let found = problem.cost(&trial);
            if found < cost || (found.is_nan() && flaw == "reported a cost") {
                cost = found;
                x.copy_from_slice(&trial);
            }
        }
        step *= if cost < before || flaw == "missed the minimum" { 1.0 } else { 0.5 };
    }
    let evaluations = if flaw == "but made" { 1 } else { 1 + 2 * x.len() as u64 * iterations };
    Ok(Outcome { cost, iterations, evaluations, stop: Stop::Budget })
}

#[test]
fn conformance_passes_a_sound_optimizer_and_names_each_flaw() {
    let claims =
        Conformance { cases: vec![testbed::case("hs5").unwrap()], max_iterations: 80, tolerance: 1e-8 };
    assert_eq!(claims.check(|problem, x, iterations| compass("", problem, x, iterations)), []);
    for flaw in [
        "took a start",
        "iterations of",
        "out of bounds",
        "reported a cost",
        "missed the minimum",
        "but made",
    ] {
        let failures = claims.check(|problem, x, iterations| compass(flaw, problem, x, iterations));
        assert!(failures.iter().any(|failure| failure.fault.contains(flaw)), "{flaw}: {failures:?}");
    }
    let mut calls = 0;
    let failures = claims.check(|problem, x, iterations| {
        calls += 1;
        compass("", problem, x, iterations.saturating_sub(calls % 2))
    });
    assert!(failures.iter().any(|failure| failure.fault.contains("and then")), "{failures:?}");
}
