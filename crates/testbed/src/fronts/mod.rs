//! Problems with several objectives, and points of their true fronts.

mod conformance;
mod constrained;
mod dtlz;
mod zdt;

use problem::{Bounds, MultiObjective};

pub use conformance::FrontConformance;

/// Overwrites the objectives, and returns the violation.
type Formula = fn(&[f64], &mut [f64]) -> f64;

/// The suite that a [`FrontCase`] is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrontFamily {
    /// Zitzler, Deb and Thiele's two objectives, less the binary ZDT5.
    Zdt,
    /// Deb, Thiele, Laumanns and Zitzler's problems, with three objectives.
    Dtlz,
    /// Two objectives under inequalities, whose excesses are scaled as in pymoo and summed.
    Constrained,
}

/// A [`MultiObjective`] with a known front.
#[derive(Clone, Debug)]
pub struct FrontCase {
    /// Unique, in lower case, and the same as in pymoo.
    pub name: &'static str,
    /// Its suite.
    pub family: FrontFamily,
    /// The reference point for hypervolume: about a tenth of the front's extent beyond its worst values.
    pub reference: Vec<f64>,
    /// The variables of points on the true front, to three digits or better: at or near its ends, and between.
    pub landmarks: Vec<Vec<f64>>,
    lower: Vec<f64>,
    upper: Vec<f64>,
    formula: Formula,
}

impl FrontCase {
    /// Overwrites `objectives` and returns the violation, as [`MultiObjective::evaluate`] does, but
    /// from any number of threads.
    pub fn values(&self, x: &[f64], objectives: &mut [f64]) -> f64 {
        (self.formula)(x, objectives)
    }
}

impl MultiObjective for FrontCase {
    fn bounds(&self) -> Bounds<'_> {
        Bounds { lower: &self.lower, upper: &self.upper }
    }

    fn objective_count(&self) -> usize {
        self.reference.len()
    }

    fn evaluate(&mut self, x: &mut [f64], objectives: &mut [f64]) -> f64 {
        self.values(x, objectives)
    }
}

/// Every problem with several objectives.
pub fn front_cases() -> Vec<FrontCase> {
    [zdt::cases(), dtlz::cases(), constrained::cases()].concat()
}

/// `first`, and then `rest` up to the dimension.
fn padded(first: &[f64], rest: f64, dimension: usize) -> Vec<f64> {
    let mut x = first.to_vec();
    x.resize(dimension, rest);
    x
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// For a formula without constraints.
fn feasible<const M: usize>(objectives: &mut [f64], values: [f64; M]) -> f64 {
    objectives.copy_from_slice(&values);
    0.0
}
