//! A test problem: its formulas, written once, and their derivatives.

use problem::{Bounds, Constrained, Entry, LeastSquares, Objective};

/// Formulas take complex numbers: a tiny imaginary step carries a derivative without cancellation.
pub(crate) type Number = num_complex::Complex64;
type Formulas = fn(&[Number]) -> Vec<Number>;

const IMAGINARY_STEP: f64 = 1e-30;

/// What a problem asks of an optimizer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Moré, Garbow and Hillstrom's residuals. The cost is ½‖r‖², half of their figure.
    LeastSquares,
    /// Hock and Schittkowski's problems with bounds alone.
    Bounded,
    /// Hock and Schittkowski's problems with other constraints.
    Constrained,
    /// Several local minima in a box, and a start outside the basin of the best.
    Multimodal,
}

#[derive(Clone, Copy, Debug)]
enum Cost {
    Plain(fn(&[Number]) -> Number),
    Squares { residuals: Formulas, count: usize },
}

/// A problem with a known answer. Only those that are sums of squares have any residuals.
#[derive(Clone, Debug)]
pub struct Case {
    /// Unique, in lower case.
    pub name: &'static str,
    /// What it asks of an optimizer.
    pub family: Family,
    /// The usual starting point, which may be outside the bounds.
    pub start: Vec<f64>,
    /// The least cost, to seven digits or better.
    pub minimum: f64,
    cost: Cost,
    lower: Vec<f64>,
    upper: Vec<f64>,
    equalities: Formulas,
    inequalities: Formulas,
}

impl Case {
    fn new(name: &'static str, family: Family, start: &[f64], minimum: f64, cost: Cost) -> Self {
        let none: Formulas = |_| Vec::new();
        let (start, lower, upper) = (start.to_vec(), Vec::new(), Vec::new());
        Self { name, family, start, minimum, cost, lower, upper, equalities: none, inequalities: none }
    }

    pub(crate) fn plain(
        name: &'static str,
        family: Family,
        start: &[f64],
        minimum: f64,
        cost: fn(&[Number]) -> Number,
    ) -> Self {
        Self::new(name, family, start, minimum, Cost::Plain(cost))
    }

    /// `least_sum` is of the squares, not halved.
    pub(crate) fn squares(name: &'static str, start: &[f64], least_sum: f64, residuals: Formulas) -> Self {
        let cost = Cost::Squares { residuals, count: residuals(&complex(start)).len() };
        Self::new(name, Family::LeastSquares, start, 0.5 * least_sum, cost)
    }

    pub(crate) fn within(self, lower: &[f64], upper: &[f64]) -> Self {
        Self { lower: lower.to_vec(), upper: upper.to_vec(), ..self }
    }

    pub(crate) fn with_zero(self, equalities: Formulas) -> Self {
        Self { equalities, ..self }
    }

    pub(crate) fn with_at_most_zero(self, inequalities: Formulas) -> Self {
        Self { inequalities, ..self }
    }

    /// How far `cost` is above the minimum: relative where the minimum's size is above 1.
    pub fn excess(&self, cost: f64) -> f64 {
        (cost - self.minimum) / self.minimum.abs().max(1.0)
    }

    fn cost_at(&self, x: &[Number]) -> Number {
        match self.cost {
            Cost::Plain(cost) => cost(x),
            Cost::Squares { residuals, .. } => 0.5 * residuals(x).iter().map(|r| r * r).sum::<Number>(),
        }
    }
}

fn complex(x: &[f64]) -> Vec<Number> {
    x.iter().map(Number::from).collect()
}

/// Writes the formulas' values, and gives each of their derivatives to `record`.
fn differentiate(
    formulas: impl Fn(&[Number]) -> Vec<Number>,
    x: &[f64],
    values: &mut [f64],
    mut record: impl FnMut(Entry),
) {
    let mut point = complex(x);
    for (value, result) in values.iter_mut().zip(formulas(&point)) {
        *value = result.re;
    }
    for column in 0..x.len() {
        point[column].im = IMAGINARY_STEP;
        for (row, result) in formulas(&point).iter().enumerate() {
            record(Entry { row, column, value: result.im / IMAGINARY_STEP });
        }
        point[column].im = 0.0;
    }
}

impl Objective for Case {
    fn dimension(&self) -> usize {
        self.start.len()
    }
    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64]) -> f64 {
        let mut cost = [0.0];
        differentiate(|x| vec![self.cost_at(x)], x, &mut cost, |entry| gradient[entry.column] = entry.value);
        cost[0]
    }
    fn bounds(&self) -> Option<Bounds<'_>> {
        (!self.lower.is_empty()).then_some(Bounds { lower: &self.lower, upper: &self.upper })
    }
    fn cost(&mut self, x: &[f64]) -> f64 {
        self.cost_at(&complex(x)).re
    }
}

impl LeastSquares for Case {
    fn dimension(&self) -> usize {
        Objective::dimension(self)
    }
    fn residual_count(&self) -> usize {
        if let Cost::Squares { count, .. } = self.cost { count } else { 0 }
    }
    fn evaluate(&mut self, x: &[f64], values: &mut [f64], jacobian: &mut [f64]) {
        if let Cost::Squares { residuals, .. } = self.cost {
            differentiate(residuals, x, values, |entry| {
                jacobian[entry.row * x.len() + entry.column] = entry.value
            });
        }
    }
    fn bounds(&self) -> Option<Bounds<'_>> {
        Objective::bounds(self)
    }
}

impl Constrained for Case {
    fn equality_count(&self) -> usize {
        (self.equalities)(&complex(&self.start)).len()
    }
    fn inequality_count(&self) -> usize {
        (self.inequalities)(&complex(&self.start)).len()
    }
    fn constraints(&mut self, x: &[f64], values: &mut [f64], jacobian: &mut Vec<Entry>) {
        let both = |x: &[Number]| [(self.equalities)(x), (self.inequalities)(x)].concat();
        differentiate(both, x, values, |entry| jacobian.extend((entry.value != 0.0).then_some(entry)));
    }
}
