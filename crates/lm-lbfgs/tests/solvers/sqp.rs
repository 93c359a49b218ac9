use lm_lbfgs::problem::{Constrained, Entry, Objective};
use lm_lbfgs::{Error, Sqp, Stop};
use testbed::{Conformance, Family};

use crate::path::{Path, straight};
use crate::{cases, named};

/// Minimises 2(‖x‖² − 1) − x₀ where ‖x‖² = `radius_squared`. On the unit circle, whole steps near
/// the answer raise both the cost and the violation (the Maratos effect).
struct Circle {
    radius_squared: f64,
    hessian: Vec<Entry>,
}

fn circle(radius_squared: f64) -> Circle {
    Circle { radius_squared, hessian: (0..2).map(|i| Entry { row: i, column: i, value: 1.0 }).collect() }
}

impl Objective for Circle {
    fn dimension(&self) -> usize {
        2
    }
    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64]) -> f64 {
        gradient.copy_from_slice(&[4.0 * x[0] - 1.0, 4.0 * x[1]]);
        2.0 * (x[0] * x[0] + x[1] * x[1] - 1.0) - x[0]
    }
}

impl Constrained for Circle {
    fn equality_count(&self) -> usize {
        1
    }
    fn inequality_count(&self) -> usize {
        0
    }
    fn constraints(&mut self, x: &[f64], values: &mut [f64], jacobian: &mut Vec<Entry>) {
        values[0] = x[0] * x[0] + x[1] * x[1] - self.radius_squared;
        jacobian.extend((0..2).map(|column| Entry { row: 0, column, value: 2.0 * x[column] }));
    }
    fn hessian(&mut self, _: &[f64], _: &[f64], upper: &mut Vec<Entry>) -> bool {
        upper.extend(&self.hessian);
        true
    }
}

#[test]
fn conforms() {
    let mut solver = Sqp::default();
    let cases = [cases(&[Family::Constrained, Family::Bounded]), named(&["rosenbrock", "wood"])].concat();
    let claims = Conformance { cases, max_iterations: 200, tolerance: 1e-7 };
    assert_eq!(claims.check(|problem, x, iterations| solver.minimize(problem, x, iterations)), []);
}

#[test]
fn corrections_keep_convergence_fast_along_a_curved_constraint() {
    let (mut solver, mut x) = (Sqp::default(), [0.3f64.cos(), 0.3f64.sin()]);
    let outcome = solver.minimize(&mut circle(1.0), &mut x, 50).unwrap();
    assert!(outcome.stop == Stop::Progress && outcome.iterations <= 5, "{outcome:?}");
    assert!((x[0] - 1.0).abs() < 1e-7 && (solver.multipliers()[0] + 1.5).abs() < 1e-5);
}

#[test]
fn starts_where_the_linearised_constraint_cannot_be_met() {
    let mut x = [0.0; 2];
    Sqp::default().minimize(&mut circle(1.0), &mut x, 50).unwrap();
    assert!((x[0] - 1.0).abs() < 1e-7, "{x:?}");
}

#[test]
fn an_impossible_constraint_is_reported_at_its_least_violation() {
    let mut solver = Sqp::default();
    let outcome = solver.minimize(&mut circle(-1.0), &mut [2.0, 1.0], 200).unwrap();
    assert_eq!(outcome.stop, Stop::Infeasible);
    assert!((solver.violation() - 1.0).abs() < 1e-4);
}

#[test]
fn clears_a_path_with_either_hessian() {
    let [estimated, given] = [None, Some(1.0)].map(|metric| {
        let (mut path, mut x) = (Path { metric, ..Path::default() }, straight());
        let outcome = Sqp::default().minimize(&mut path, &mut x, 600).unwrap();
        assert!(outcome.stop == Stop::Progress && testbed::violation(&mut path, &x) <= 1e-8, "{outcome:?}");
        outcome
    });
    assert!(
        (estimated.cost - given.cost).abs() < 1e-3 && given.iterations < estimated.iterations,
        "{given:?} against {estimated:?}"
    );
}

#[test]
fn misplaced_entries_are_refused() {
    let refusal = |row, column, value| {
        let mut problem = Circle { radius_squared: 1.0, hessian: vec![Entry { row, column, value }] };
        Sqp::default().minimize(&mut problem, &mut [1.0; 2], 5).unwrap_err()
    };
    assert!(matches!(refusal(0, 2, 1.0), Error::EntryOutside { row: 0, column: 2, .. }));
    assert!(matches!(refusal(1, 0, 1.0), Error::HessianEntry { row: 1, column: 0, .. }));
    assert!(matches!(refusal(0, 0, f64::NAN), Error::HessianEntry { .. }));
}
