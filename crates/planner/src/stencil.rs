//! A cubic B-spline's values, as linear functions of its control points.

pub(crate) const DEGREE: usize = 3;
/// How many control points shape one instant.
pub(crate) const SPAN: usize = DEGREE + 1;

/// One derivative at one instant, as weights on neighbouring control points.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Stencil {
    pub(crate) first: usize,
    pub(crate) weights: [f64; SPAN],
}

impl Stencil {
    pub(crate) fn new(knots: &[f64], at: f64, order: usize) -> Self {
        let mut weights = [0.0; SPAN];
        Self { first: curves::basis(DEGREE, knots, at, order, &mut weights), weights }
    }

    #[inline(always)]
    pub(crate) fn read(&self, points: &[f64], dof: usize, joint: usize) -> f64 {
        let ([a, b, c, d], own) = (self.weights, &points[self.first * dof + joint..][..=DEGREE * dof]);
        a * own[0] + b * own[dof] + c * own[2 * dof] + d * own[3 * dof]
    }
}
