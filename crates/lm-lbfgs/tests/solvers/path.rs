//! A path in the plane from (−1, 0) to (1, 0) that must pass some discs: a small trajectory problem.

use lm_lbfgs::problem::{Bounds, Constrained, Entry, Objective};

const POINTS: usize = 65;
pub const VARIABLES: usize = 2 * POINTS;
/// The weight of a segment's squared length, which makes the straight path cost 2.
const STIFFNESS: f64 = (POINTS + 1) as f64;
/// Centre and radius.
const DISCS: [([f64; 2], f64); 8] = [
    ([-0.6, -0.1], 0.2),
    ([0.0, 0.12], 0.2),
    ([0.55, -0.08], 0.15),
    ([-0.6, 0.6], 0.2),
    ([0.0, -0.6], 0.2),
    ([0.6, 0.5], 0.2),
    ([-0.9, -0.6], 0.1),
    ([0.9, -0.6], 0.1),
];

#[derive(Clone, Debug, Default)]
pub struct Path {
    /// The weight of the squared depth in the discs, which is computed in `f32`.
    pub hinge: f32,
    /// What the inverse Hessian of the length is multiplied by, if it is offered.
    pub metric: Option<f64>,
    pub bounds: Option<(Vec<f64>, Vec<f64>)>,
}

pub fn straight() -> Vec<f64> {
    (1..=POINTS).flat_map(|i| [2.0 * i as f64 / STIFFNESS - 1.0, 0.0]).collect()
}

impl Objective for Path {
    fn dimension(&self) -> usize {
        VARIABLES
    }

    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64]) -> f64 {
        let mut cost = 0.5 * STIFFNESS * ((1.0 - x[VARIABLES - 2]).powi(2) + x[VARIABLES - 1].powi(2));
        for (i, slope) in gradient.iter_mut().enumerate() {
            let before = if i < 2 { [-1.0, 0.0][i] } else { x[i - 2] };
            let after = x.get(i + 2).copied().unwrap_or([1.0, 0.0][i % 2]);
            cost += 0.5 * STIFFNESS * (x[i] - before).powi(2);
            *slope = STIFFNESS * (2.0 * x[i] - before - after);
        }
        for (point, slope) in x.chunks(2).zip(gradient.chunks_mut(2)) {
            for (centre, radius) in DISCS {
                let offset = [0, 1].map(|axis| point[axis] as f32 - centre[axis] as f32);
                let distance = (offset[0] * offset[0] + offset[1] * offset[1]).sqrt();
                let depth = radius as f32 - distance;
                if depth > 0.0 {
                    cost += f64::from(0.5 * self.hinge * depth * depth);
                    slope[0] -= f64::from(self.hinge * depth * offset[0] / distance);
                    slope[1] -= f64::from(self.hinge * depth * offset[1] / distance);
                }
            }
        }
        cost
    }

    fn bounds(&self) -> Option<Bounds<'_>> {
        self.bounds.as_ref().map(|(lower, upper)| Bounds { lower, upper })
    }

    fn precondition(&mut self, vector: &mut [f64]) -> bool {
        let Some(factor) = self.metric else { return false };
        // Tridiagonal elimination of (−1, 2, −1), whose pivots are known.
        let inverse_pivot = |i: usize| (i / 2 + 1) as f64 / (i / 2 + 2) as f64;
        for i in 2..VARIABLES {
            vector[i] += vector[i - 2] * inverse_pivot(i - 2);
        }
        for i in (0..VARIABLES).rev() {
            vector[i] = (vector[i] + vector.get(i + 2).unwrap_or(&0.0)) * inverse_pivot(i);
        }
        vector.iter_mut().for_each(|value| *value *= factor / STIFFNESS);
        true
    }
}

impl Constrained for Path {
    fn equality_count(&self) -> usize {
        0
    }

    fn inequality_count(&self) -> usize {
        POINTS * DISCS.len()
    }

    fn constraints(&mut self, x: &[f64], values: &mut [f64], jacobian: &mut Vec<Entry>) {
        for (row, value) in values.iter_mut().enumerate() {
            let (first, (centre, radius)) = (2 * (row / DISCS.len()), DISCS[row % DISCS.len()]);
            let offset = [0, 1].map(|axis| x[first + axis] - centre[axis]);
            let distance = offset[0].hypot(offset[1]);
            *value = radius - distance;
            jacobian.extend([0, 1].map(|axis| Entry {
                row,
                column: first + axis,
                value: -offset[axis] / distance,
            }));
        }
    }

    fn hessian(&mut self, _: &[f64], _: &[f64], upper: &mut Vec<Entry>) -> bool {
        upper.extend((0..VARIABLES).map(|i| Entry { row: i, column: i, value: 2.0 * STIFFNESS }));
        upper.extend((2..VARIABLES).map(|i| Entry { row: i - 2, column: i, value: -STIFFNESS }));
        self.metric.is_some()
    }
}

#[test]
fn its_derivatives_are_right() {
    let mut path = Path { hinge: 10.0, ..Path::default() };
    assert!(testbed::gradient_error(&mut path, &straight(), 1e-4) < 1e-3);
    assert!(testbed::constraint_error(&mut path, &straight(), 1e-6) < 1e-7);
}
