//! How large a change of a trajectory is.

use nalgebra::{DMatrix, DVector};
use problem::Error;

use crate::{MAX_POINTS, count_rows};

/// The matrix F of ΔᵀFΔ, for a change Δ of one coordinate at every point of a trajectory.
#[derive(Clone, Debug, PartialEq)]
pub struct Metric {
    /// One for all the coordinates, or one for each.
    pub(crate) matrices: Vec<DMatrix<f64>>,
}

impl Metric {
    /// Every point counts alone. This gives the plain gradient, which moves only the points that have a cost.
    pub fn identity(points: usize) -> Result<Self, Error> {
        Self::smoothness(points, 0)
    }

    /// The sum of the squared differences of an `order` up to 3: 1 for velocity, 2 for acceleration.
    /// Beyond both ends the change is taken to be zero.
    pub fn smoothness(points: usize, order: usize) -> Result<Self, Error> {
        Error::check_size("points", points, MAX_POINTS)?;
        let stencils: [&[f64]; 4] = [&[1.0], &[2.0, -1.0], &[6.0, -4.0, 1.0], &[20.0, -15.0, 6.0, -1.0]];
        let stencil = stencils.get(order).ok_or(Error::Setting {
            name: "order",
            value: order as f64,
            rule: "at most 3",
        })?;
        let entry = |row: usize, column: usize| stencil.get(row.abs_diff(column)).copied().unwrap_or(0.0);
        Ok(Self { matrices: vec![DMatrix::from_fn(points, points, entry)] })
    }

    /// The Fisher matrix of a Gaussian that is fitted to each coordinate of some demonstrations: its precision.
    /// A change is then small where, and in the way that, they differ.
    ///
    /// Each demonstration has the same count of points, row after row. A few cannot span every change, so
    /// smooth changes whose standard deviation is at most `spread` are added to their covariance.
    pub fn fisher(demonstrations: &[&[f64]], dimension: usize, spread: f64) -> Result<Self, Error> {
        Error::check_size("demonstrations", demonstrations.len(), usize::MAX)?;
        Error::check_positive("spread", spread)?;
        let points = count_rows("demonstration", demonstrations[0], dimension)?;
        for demonstration in demonstrations {
            Error::check_length("demonstration", demonstration.len(), demonstrations[0].len())?;
            count_rows("demonstration", demonstration, dimension)?;
        }
        let mut prior = inverse(Self::smoothness(points, 2)?.matrices.swap_remove(0))?;
        prior *= spread * spread / prior.max();
        let count = demonstrations.len() as f64;
        let precision = |coordinate: usize| {
            let column =
                |rows: &&[f64]| DVector::from_fn(points, |point, _| rows[point * dimension + coordinate]);
            let mean = demonstrations.iter().map(column).sum::<DVector<f64>>() / count;
            let mut covariance = prior.clone();
            for offset in demonstrations.iter().map(|rows| column(rows) - &mean) {
                covariance.ger(1.0 / (count - 1.0).max(1.0), &offset, &offset, 1.0);
            }
            inverse(covariance)
        };
        Ok(Self { matrices: (0..dimension).map(precision).collect::<Result<_, _>>()? })
    }
}

/// Of a positive definite matrix.
pub(crate) fn inverse(matrix: DMatrix<f64>) -> Result<DMatrix<f64>, Error> {
    let inverse = matrix.cholesky().map(|factor| factor.inverse());
    inverse.filter(|inverse| inverse.iter().all(|entry| entry.is_finite())).ok_or_else(|| {
        Error::Library(
            "the metric is singular: some change of the weights does not change the trajectory".into(),
        )
    })
}
