//! The solver, its metrics and its constraints, as their users see them.

use fgrad::problem::{Objective, from_fn};
use fgrad::{Affine, Descent, DescentSettings, Error, Functional, Metric, Step, Stop};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use testbed::{Conformance, gradient_error};

const POINTS: usize = 9;

/// Draws the middle one of some planar points toward (1, 2), and not quadratically.
fn middle() -> impl Objective {
    from_fn(2 * POINTS, |path, gradient| {
        gradient.fill(0.0);
        let (x, y) = (path[POINTS - 1] - 1.0, path[POINTS] - 2.0);
        (gradient[POINTS - 1], gradient[POINTS]) = (x.sinh(), 2.0 * y);
        x.cosh() + y * y
    })
}

/// The points after some fixed steps from the weights that are nearest to zero.
fn stepped(affine: Affine, metric: &Metric, steps: u64) -> Vec<f64> {
    let mut functional = Functional::new(affine, metric, middle()).unwrap();
    let mut weights = vec![0.0; functional.dimension()];
    functional.meet_constraints(&mut weights).unwrap();
    let mut descent = Descent::new(DescentSettings { step: Step::Fixed(0.01), ..Default::default() });
    assert_eq!(descent.minimize(&mut functional, &mut weights, steps).unwrap().evaluations, steps + 1);
    functional.affine().trajectory(&weights).unwrap()
}

fn points() -> Affine {
    Affine::of_points(2, POINTS).unwrap()
}

fn are_near(first: &[f64], second: &[f64]) -> bool {
    first.len() == second.len() && first.iter().zip(second).all(|(a, b)| (a - b).abs() < 1e-8)
}

#[test]
fn conforms() {
    let cases = vec![testbed::case("rosenbrock").unwrap()];
    let mut descent = Descent::default();
    let claims = Conformance { cases, max_iterations: 50_000, tolerance: 1e-6 };
    assert_eq!(claims.check(|problem, x, iterations| descent.minimize(problem, x, iterations)), []);
}

#[test]
fn the_plain_gradient_dents_and_a_smooth_metric_bends() {
    let heights = |metric: Result<Metric, Error>| -> Vec<f64> {
        stepped(points(), &metric.unwrap(), 1)[1..].iter().step_by(2).copied().collect()
    };
    assert!(are_near(&heights(Metric::identity(POINTS)), &[0.0, 0.0, 0.0, 0.0, 0.04, 0.0, 0.0, 0.0, 0.0]));
    // The least change of velocity is a tent.
    let tent = [1.0, 2.0, 3.0, 4.0, 5.0, 4.0, 3.0, 2.0, 1.0].map(|height| 0.02 * height);
    assert!(are_near(&heights(Metric::smoothness(POINTS, 1)), &tent));
}

#[test]
fn a_fisher_metric_gives_way_as_the_demonstrations_differ() {
    // They differ only in y, and there by a ramp.
    let ramp = |slope: f64| (0..POINTS).flat_map(|point| [0.0, slope * point as f64]).collect::<Vec<_>>();
    let metric = Metric::fisher(&[&ramp(0.9), &ramp(1.0), &ramp(1.1)], 2, 1e-3).unwrap();
    let path = stepped(points(), &metric, 1);
    for (found, expected) in path.iter().zip(ramp(0.04 * 0.01 * 4.0)) {
        assert!((found - expected).abs() < 1e-7, "{path:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_gradient_matches_finite_differences(basis in vec(-1.0..1.0, POINTS * 4), weights in vec(-1.0..1.0, 8)) {
        let affine = Affine::new(2, &basis, &[0.3; 2 * POINTS]).unwrap();
        let mut functional = Functional::new(affine, &Metric::identity(POINTS).unwrap(), middle()).unwrap();
        prop_assert!(gradient_error(&mut functional, &weights, 1e-6) < 1e-7);
    }

    #[test]
    fn steps_keep_the_ends_and_do_not_depend_on_the_basis(mut basis in vec(-0.2..0.2, POINTS * POINTS), ends in vec(-1.0..1.0, 4)) {
        basis.iter_mut().step_by(POINTS + 1).for_each(|entry| *entry += 2.0);
        let [direct, mixed] = [points(), Affine::new(2, &basis, &[0.0; 2 * POINTS]).unwrap()].map(|affine| {
            let affine = affine.pinned(0, &ends[..2]).unwrap().pinned(POINTS - 1, &ends[2..]).unwrap();
            stepped(affine, &Metric::smoothness(POINTS, 2).unwrap(), 5)
        });
        prop_assert!(are_near(&direct, &mixed));
        prop_assert!(are_near(&[&mixed[..2], &mixed[2 * POINTS - 2..]].concat(), &ends));
    }
}

#[test]
fn a_search_finds_the_minimum_within_any_linear_constraint() {
    // The middle point and the next add up to (0, 1).
    let factors = [0.0, 0.0, 0.0, 0.0, 3.0, 3.0, 0.0, 0.0, 0.0];
    let affine = points().constrained(&factors, &[0.0, 3.0]).unwrap();
    let mut functional = Functional::new(affine, &Metric::smoothness(POINTS, 3).unwrap(), middle()).unwrap();
    let mut path = [0.0; 2 * POINTS];
    functional.meet_constraints(&mut path).unwrap();
    let outcome = Descent::default().minimize(&mut functional, &mut path, 200).unwrap();
    assert!(outcome.stop != Stop::Budget && outcome.cost < 1.0 + 1e-10, "{outcome:?}");
    assert!(are_near(&[path[8] + path[10], path[9] + path[11]], &[0.0, 1.0]));
}

#[test]
fn a_fixed_step_that_diverges_leaves_the_best_point() {
    let mut bowl = from_fn(1, |x, gradient| {
        gradient[0] = 2.0 * x[0];
        x[0] * x[0]
    });
    let mut x = [1.0];
    let mut descent = Descent::new(DescentSettings { step: Step::Fixed(5.0), ..Default::default() });
    let outcome = descent.minimize(&mut bowl, &mut x, 1000).unwrap();
    assert_eq!((x, outcome.cost, outcome.stop), ([1.0], 1.0, Stop::Stalled));

    descent.settings = DescentSettings { max_change: 0.25, cost_threshold: 0.1, ..descent.settings };
    let outcome = descent.minimize(&mut bowl, &mut x, 1000).unwrap();
    assert_eq!((x, outcome.iterations, outcome.stop), ([0.25], 3, Stop::Target));
}

#[test]
fn bad_input_is_named() {
    #[track_caller]
    fn refused<T>(result: Result<T, Error>, words: &str) {
        let message = result.err().map(|error| error.to_string());
        assert!(message.as_ref().is_some_and(|message| message.contains(words)), "{message:?}");
    }
    let identity = Metric::identity(POINTS).unwrap();
    refused(Metric::identity(usize::MAX), "limit");
    refused(Metric::smoothness(5, 4), "order");
    refused(Metric::fisher(&[], 1, 0.1), "no demonstrations");
    refused(Metric::fisher(&[&[0.0; 4], &[0.0; 6]], 2, 0.1), "6 numbers");
    refused(Metric::fisher(&[&[0.0, f64::NAN]], 1, 0.1), "NaN");
    refused(Affine::new(0, &[], &[]), "no points");
    refused(Affine::new(1, &[1.0; 3], &[0.0; 2]), "whole rows");
    refused(points().pinned(POINTS, &[0.0; 2]), "point");
    refused(points().pinned(0, &[0.0; 2]).unwrap().pinned(0, &[1.0; 2]), "independent");
    refused(points().trajectory(&[0.0]), "weights");
    refused(Functional::new(points(), &Metric::identity(3).unwrap(), middle()), "metric");
    refused(
        Functional::new(Affine::new(2, &[0.0; POINTS], &[0.0; 2 * POINTS]).unwrap(), &identity, middle()),
        "singular",
    );
    let mut descent = Descent::new(DescentSettings { step: Step::Fixed(0.0), ..Default::default() });
    refused(descent.minimize(&mut middle(), &mut [0.0; 2 * POINTS], 1), "step");
}
