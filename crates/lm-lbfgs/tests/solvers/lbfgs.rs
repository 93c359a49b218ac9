use lm_lbfgs::problem::{Objective, from_fn};
use lm_lbfgs::{Lbfgs, LbfgsSettings, LineSearch, Outcome, Stop};
use proptest::collection::vec;
use proptest::prelude::*;
use testbed::{Case, Conformance, Family};

use crate::path::{Path, VARIABLES, straight};
use crate::{assert_iterations_allocate_nothing, cases, named, seeded};

fn assert_conforms(settings: LbfgsSettings, cases: Vec<Case>) {
    let mut solver = Lbfgs::new(settings);
    let claims = Conformance { cases, max_iterations: 1000, tolerance: 1e-8 };
    assert_eq!(claims.check(|problem, x, iterations| solver.minimize(problem, x, iterations)), []);
}

fn bend(mut path: Path, settings: LbfgsSettings) -> Outcome {
    Lbfgs::new(settings).minimize(&mut path, &mut straight(), 2000).unwrap()
}

#[test]
fn conforms_with_either_line_search() {
    for line_search in [LineSearch::Backtracking, LineSearch::Batch(4)] {
        let settings = LbfgsSettings { line_search, ..LbfgsSettings::default() };
        assert_conforms(settings, cases(&[Family::LeastSquares, Family::Bounded]));
    }
}

#[test]
fn conforms_as_gradient_descent() {
    let settings = LbfgsSettings { history: 0, ..LbfgsSettings::default() };
    assert_conforms(settings, named(&["beale", "broyden-tridiagonal", "hs4", "hs5", "hs45"]));
}

#[test]
fn an_exact_metric_takes_one_step() {
    let mut x = [0.3; VARIABLES];
    let outcome =
        Lbfgs::default().minimize(&mut Path { metric: Some(1.0), ..Path::default() }, &mut x, 9).unwrap();
    assert_eq!((outcome.iterations, outcome.evaluations, outcome.stop), (1, 2, Stop::Gradient));
}

#[test]
fn a_metric_of_any_size_saves_work_on_noisy_hinges() {
    let settings = LbfgsSettings { progress_tolerance: 1e-6, cost_noise: 1e-8, ..LbfgsSettings::default() };
    let plain = bend(Path { hinge: 100.0, ..Path::default() }, settings);
    for size in [1e-3, 1.0, 1e3] {
        let helped = bend(Path { hinge: 100.0, metric: Some(size), bounds: None }, settings);
        assert!(helped.cost < plain.cost + 1e-4, "{helped:?} against {plain:?}");
        assert!(3 * helped.evaluations < 2 * plain.evaluations, "{helped:?} against {plain:?}");
    }
}

#[test]
fn a_metric_that_ignores_the_bounds_still_leads_to_the_minimum() {
    let bounds = Some(([-1.0, -0.05].repeat(VARIABLES / 2), [1.0, 0.06].repeat(VARIABLES / 2)));
    let [plain, helped] = [None, Some(1.0)]
        .map(|metric| bend(Path { hinge: 30.0, metric, bounds: bounds.clone() }, LbfgsSettings::default()));
    assert!((plain.cost - helped.cost).abs() < 1e-6, "{helped:?} against {plain:?}");
}

#[test]
fn noise_ends_a_solve_that_has_no_tolerances() {
    let settings =
        LbfgsSettings { gradient_tolerance: 0.0, progress_tolerance: 0.0, ..LbfgsSettings::default() };
    let outcome = bend(Path { hinge: 1000.0, metric: Some(1.0), bounds: None }, settings);
    assert!(outcome.stop != Stop::Budget && outcome.evaluations < 1500, "{outcome:?}");
}

/// Σ x⁴, with a metric that is `factor` times its inverse Hessian.
struct Quartic {
    factor: f64,
    evaluated: [f64; 2],
    asked_at: Vec<[f64; 2]>,
}

impl Objective for Quartic {
    fn dimension(&self) -> usize {
        2
    }
    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64]) -> f64 {
        self.evaluated.copy_from_slice(x);
        gradient.copy_from_slice(&self.evaluated.map(|x| 4.0 * x.powi(3)));
        x[0].powi(4) + x[1].powi(4)
    }
    fn precondition(&mut self, vector: &mut [f64]) -> bool {
        self.asked_at.push(self.evaluated);
        vector.iter_mut().zip(self.evaluated).for_each(|(value, x)| *value *= self.factor / (12.0 * x * x));
        true
    }
}

#[test]
fn the_metric_is_asked_once_an_iteration_at_the_current_point() {
    for line_search in [LineSearch::Backtracking, LineSearch::Batch(3)] {
        let run = |iterations| {
            let (mut problem, mut x) =
                (Quartic { factor: 50.0, evaluated: [0.0; 2], asked_at: Vec::new() }, [30.0, -7.0]);
            let settings = LbfgsSettings { line_search, scaling: false, ..LbfgsSettings::default() };
            Lbfgs::new(settings).minimize(&mut problem, &mut x, iterations).unwrap();
            (x, problem.asked_at)
        };
        assert_eq!(run(6).1, Vec::from_iter((0..6).map(|iterations| run(iterations).0)));
    }
}

#[test]
fn a_broken_metric_is_survived() {
    for factor in [-1.0, 0.0, f64::NAN, f64::INFINITY] {
        let mut problem = Quartic { factor, evaluated: [0.0; 2], asked_at: Vec::new() };
        let outcome = Lbfgs::default().minimize(&mut problem, &mut [3.0, -2.0], 200).unwrap();
        assert!(outcome.cost < 1e-8, "{outcome:?} with {factor}");
    }
}

#[test]
fn steps_keep_to_their_cap() {
    let mut slope = from_fn(2, |x, gradient| {
        gradient.copy_from_slice(&[-3.0, 1.0]);
        x[1] - 3.0 * x[0]
    });
    let mut x = [0.0; 2];
    Lbfgs::new(LbfgsSettings { max_step: 0.25, ..LbfgsSettings::default() })
        .minimize(&mut slope, &mut x, 8)
        .unwrap();
    assert!((x[0] - 2.0).abs() < 1e-12, "{x:?}");
}

#[test]
fn iterations_allocate_nothing() {
    for line_search in [LineSearch::Backtracking, LineSearch::Batch(4)] {
        let mut solver = Lbfgs::new(LbfgsSettings { line_search, ..LbfgsSettings::default() });
        let mut path = Path { hinge: 1000.0, metric: Some(1.0), bounds: None };
        assert_iterations_allocate_nothing(25, |iterations| {
            solver.minimize(&mut path, &mut [0.01; VARIABLES], iterations).unwrap()
        });
    }
}

proptest! {
    #![proptest_config(seeded())]

    /// At the minimum of a convex cost, a step downhill is all clipped away.
    #[test]
    fn reaches_the_minimum_of_a_boxed_quadratic(terms in vec((-3.0..3.0, 0.1..10.0, -1.0..0.0, 0.0..1.0), 1..40)) {
        let (lower, upper): (Vec<f64>, Vec<f64>) = terms.iter().map(|term: &(f64, f64, f64, f64)| (term.2, term.3)).unzip();
        let mut bowl = from_fn(terms.len(), |x, gradient| {
            let sum: f64 = x.iter().sum();
            let mut cost = 0.5 * sum * sum;
            for (i, &(centre, weight, ..)) in terms.iter().enumerate() {
                gradient[i] = weight * (x[i] - centre) + sum;
                cost += 0.5 * weight * (x[i] - centre).powi(2);
            }
            cost
        })
        .with_bounds(&lower[..], &upper[..]);
        let (mut x, mut gradient) = (upper.clone(), upper.clone());
        let outcome = Lbfgs::default().minimize(&mut bowl, &mut x, 100).unwrap();
        bowl.evaluate(&x, &mut gradient);
        for i in 0..x.len() {
            prop_assert!(((x[i] - gradient[i]).clamp(lower[i], upper[i]) - x[i]).abs() < 1e-4, "{outcome:?}");
        }
    }
}
