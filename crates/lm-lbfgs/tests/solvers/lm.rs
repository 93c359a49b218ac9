use lm_lbfgs::problem::{Bounds, LeastSquares};
use lm_lbfgs::{Damping, Lm, LmSettings, Stop};
use proptest::collection::vec;
use proptest::prelude::*;
use testbed::{Conformance, Family};

use crate::{assert_iterations_allocate_nothing, cases, named, seeded};

/// The residuals `matrix` x − `target`, with no variable above `upper`.
pub struct Linear {
    pub matrix: Vec<f64>,
    pub target: Vec<f64>,
    pub upper: Vec<f64>,
}

impl LeastSquares for Linear {
    fn dimension(&self) -> usize {
        self.upper.len()
    }
    fn residual_count(&self) -> usize {
        self.target.len()
    }
    fn evaluate(&mut self, x: &[f64], residuals: &mut [f64], jacobian: &mut [f64]) {
        jacobian.copy_from_slice(&self.matrix);
        for (i, row) in self.matrix.chunks(x.len()).enumerate() {
            residuals[i] = row.iter().zip(x).map(|(a, x)| a * x).sum::<f64>() - self.target[i];
        }
    }
    fn bounds(&self) -> Option<Bounds<'_>> {
        Some(Bounds { lower: &[f64::NEG_INFINITY; 8][..self.upper.len()], upper: &self.upper })
    }
}

#[test]
fn conforms() {
    let mut solver = Lm::default();
    let claims = Conformance { cases: cases(&[Family::LeastSquares]), max_iterations: 1000, tolerance: 1e-9 };
    assert_eq!(claims.check(|problem, x, iterations| solver.minimize(problem, x, iterations)), []);
}

#[test]
fn conforms_as_gauss_newton() {
    let mut solver = Lm::new(LmSettings { gauss_newton: true, ..LmSettings::default() });
    let cases = named(&["rosenbrock", "helical-valley", "bard", "box-3d", "powell-singular", "wood"]);
    let claims = Conformance { cases, max_iterations: 300, tolerance: 1e-9 };
    assert_eq!(claims.check(|problem, x, iterations| solver.minimize(problem, x, iterations)), []);
}

#[test]
fn free_variables_make_up_for_one_that_is_held() {
    let mut sum = Linear { matrix: vec![10.0, 1.0], target: vec![3.0], upper: vec![0.0, 5.0] };
    let mut solver =
        Lm::new(LmSettings { gauss_newton: true, cost_threshold: 1e-18, ..LmSettings::default() });
    let mut x = [0.0; 2];
    let outcome = solver.minimize(&mut sum, &mut x, 1).unwrap();
    assert!(outcome.stop == Stop::Target && x[0] == 0.0 && (x[1] - 3.0).abs() < 1e-9, "{outcome:?} at {x:?}");
}

#[test]
fn iterations_allocate_nothing() {
    let damping = Damping { initial: 1e3, factor: 1.1, ..LmSettings::default().damping };
    let mut solver = Lm::new(LmSettings { damping, ..LmSettings::default() });
    let mut line = Linear { matrix: vec![1.0, 2.0], target: vec![3.0], upper: vec![9.0; 2] };
    assert_iterations_allocate_nothing(20, |iterations| {
        solver.minimize(&mut line, &mut [0.0; 2], iterations).unwrap()
    });
}

proptest! {
    #![proptest_config(seeded())]

    /// (JᵀJ + λI)δ = −Jᵀr is Jᵀ(r + Jδ) + λδ = 0, whichever of the two systems was solved.
    #[test]
    fn a_step_solves_the_damped_equations(rows in 1..9usize, columns in 1..9usize, numbers in vec(-2.0..2.0, 72)) {
        let (matrix, target) = (numbers[..rows * columns].to_vec(), numbers[64..][..rows].to_vec());
        let mut problem = Linear { matrix, target, upper: vec![f64::INFINITY; columns] };
        let (mut solver, mut x) = (Lm::default(), vec![0.0; columns]);
        solver.minimize(&mut problem, &mut x, 1).unwrap();
        let (mut residuals, mut jacobian) = (vec![0.0; rows], vec![0.0; rows * columns]);
        problem.evaluate(&x, &mut residuals, &mut jacobian);
        for j in 0..columns {
            let slope: f64 = (0..rows).map(|i| jacobian[i * columns + j] * residuals[i]).sum();
            prop_assert!((slope + solver.settings.damping.initial * x[j]).abs() < 1e-10);
        }
    }
}

#[test]
fn flat_steps_reach_the_end_of_rosenbrock_s_valley_or_its_bound() {
    for (upper, expected) in [(f64::INFINITY, [1.0, 1.0]), (0.5, [0.5, 0.25])] {
        let bounds = problem::Bounds { lower: &[f64::NEG_INFINITY; 2], upper: &[upper, f64::INFINITY] };
        let damping = lm_lbfgs::LockstepLmSettings::default().damping;
        let mut step = lm_lbfgs::LmStep::new(2, bounds, damping).unwrap();
        let mut state = step.begin::<f64>((), &[-1.2, 1.0]);
        for _ in 0..100 {
            step.advance::<f64>((), &mut state, |x, residuals, jacobian| {
                residuals.copy_from_slice(&[10.0 * (x[1] - x[0] * x[0]), 1.0 - x[0]]);
                jacobian.copy_from_slice(&[-20.0 * x[0], 10.0, -1.0, 0.0]);
            });
        }
        assert!(
            state.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 1e-6),
            "{state:?}"
        );
    }
}
