//! A cost of a trajectory, as a cost of the weights that the trajectory is affine in.

use nalgebra::{DMatrix, DMatrixView, DMatrixViewMut};
use problem::{Error, Objective};

use crate::metric::inverse;
use crate::{MAX_POINTS, Metric, count_rows};

/// A constraint adds nothing if, at unit length, it is this near a combination of the others.
const DEPENDENT: f64 = 1e-7;

/// The trajectories ξ = Aw + b, whose weights may have to keep Kw = k.
///
/// Points and weights are rows, each with a number for every coordinate. All coordinates share A and K.
#[derive(Clone, Debug, PartialEq)]
pub struct Affine {
    basis: DMatrix<f64>,
    /// These two have a column for each row that the caller sees, which is the same order in memory.
    offset: DMatrix<f64>,
    targets: DMatrix<f64>,
    /// Orthonormal rows.
    constraints: DMatrix<f64>,
}

impl Affine {
    /// `offset` is b, a row of `dimension` for each point. `basis` is A, a row for each point too.
    pub fn new(dimension: usize, basis: &[f64], offset: &[f64]) -> Result<Self, Error> {
        let points = count_rows("offset", offset, dimension)?;
        Error::check_size("points", points, MAX_POINTS)?;
        let weights = count_rows("basis", basis, points)?;
        Error::check_size("rows of weights", weights, points)?;
        Ok(Self {
            basis: DMatrix::from_row_slice(points, weights, basis),
            offset: DMatrix::from_column_slice(dimension, points, offset),
            targets: DMatrix::zeros(dimension, 0),
            constraints: DMatrix::zeros(0, weights),
        })
    }

    /// The trajectories whose weights are their points.
    pub fn of_points(dimension: usize, points: usize) -> Result<Self, Error> {
        Error::check_size("points", points, MAX_POINTS)?;
        Error::check_size("coordinates", dimension, MAX_POINTS)?;
        Self::new(dimension, DMatrix::identity(points, points).as_slice(), &vec![0.0; points * dimension])
    }

    /// Adds a linear constraint, such as an end's velocity: the rows of weights, each times its entry of
    /// `factors`, add up to `target`. It must be independent of those before it.
    pub fn constrained(mut self, factors: &[f64], target: &[f64]) -> Result<Self, Error> {
        Error::check_length("constraint", count_rows("constraint", factors, 1)?, self.basis.ncols())?;
        Error::check_length("constraint's target", count_rows("target", target, 1)?, self.offset.nrows())?;
        let mut row = DMatrix::from_row_slice(1, factors.len(), factors);
        let mut target = DMatrix::from_column_slice(target.len(), 1, target);
        let (length, parts) = (row.norm(), &row * self.constraints.transpose());
        row -= &parts * &self.constraints;
        target -= &self.targets * parts.transpose();
        let (left, count) = (row.norm(), self.constraints.nrows());
        Error::check_setting(
            "constraint",
            count as f64,
            "independent of the others",
            left > DEPENDENT * length,
        )?;
        self.constraints = self.constraints.insert_row(count, 0.0);
        self.constraints.row_mut(count).copy_from(&(row / left));
        self.targets = self.targets.insert_column(count, 0.0);
        self.targets.column_mut(count).copy_from(&(target / left));
        Ok(self)
    }

    /// Adds the constraint that one point, such as the first or the last, is at `place`.
    pub fn pinned(self, point: usize, place: &[f64]) -> Result<Self, Error> {
        Error::check_setting("point", point as f64, "one of the trajectory's", point < self.basis.nrows())?;
        Error::check_length("place", place.len(), self.offset.nrows())?;
        let factors: Vec<_> = self.basis.row(point).iter().copied().collect();
        let target: Vec<_> = place.iter().zip(&self.offset.column(point)).map(|(a, b)| a - b).collect();
        self.constrained(&factors, &target)
    }

    fn columns<'a>(&self, weights: &'a [f64]) -> Result<DMatrixView<'a, f64>, Error> {
        let (dimension, rows) = (self.offset.nrows(), self.basis.ncols());
        Error::check_length("vector of weights", weights.len(), dimension * rows)?;
        Ok(DMatrixView::from_slice(weights, dimension, rows))
    }

    /// The points that some weights give.
    pub fn trajectory(&self, weights: &[f64]) -> Result<Vec<f64>, Error> {
        Ok((self.columns(weights)? * self.basis.transpose() + &self.offset).data.into())
    }
}

/// An [`Objective`] of an [`Affine`] trajectory's weights, from an objective of its points.
///
/// Its gradient is Aᵀ∇C. Its preconditioner is (AᵀFA)⁻¹ within the constraints, so a step along it keeps
/// them. The step's effect on the trajectory does not depend on which basis spans it.
#[derive(Clone, Debug)]
pub struct Functional<C> {
    affine: Affine,
    /// Aᵀ.
    transposed: DMatrix<f64>,
    cost: C,
    /// For all the coordinates or for each: the preconditioner, and what mends a unit of each constraint.
    inverses: Vec<[DMatrix<f64>; 2]>,
    points: DMatrix<f64>,
    slopes: DMatrix<f64>,
    unchanged: Vec<f64>,
}

impl<C: Objective> Functional<C> {
    /// `cost` takes the points row after row, and has no bounds.
    pub fn new(affine: Affine, metric: &Metric, cost: C) -> Result<Self, Error> {
        let (basis, constraints) = (&affine.basis, &affine.constraints);
        Error::check_length("trajectory", affine.offset.len(), cost.dimension())?;
        Error::check_length("metric's row", metric.matrices[0].nrows(), basis.nrows())?;
        let (count, dimension) = (metric.matrices.len(), affine.offset.nrows());
        Error::check_setting(
            "metric's dimension",
            count as f64,
            "the trajectory's",
            count == 1 || count == dimension,
        )?;
        if cost.bounds().is_some() {
            return Err(Error::Library(
                "bounds on points are not bounds on weights: make them a cost".into(),
            ));
        }
        let invert = |matrix: &DMatrix<f64>| {
            let free = inverse(basis.transpose() * matrix * basis)?;
            let pulls = &free * constraints.transpose();
            let mends = &pulls * inverse(constraints * &pulls)?;
            // Projecting on both sides removes the rounding that would let many steps drift off the constraints.
            let within =
                DMatrix::identity(free.nrows(), free.nrows()) - constraints.transpose() * constraints;
            Ok([&within * (free - &mends * pulls.transpose()) * &within, mends])
        };
        Ok(Self {
            inverses: metric.matrices.iter().map(invert).collect::<Result<_, Error>>()?,
            transposed: basis.transpose(),
            points: affine.offset.clone(),
            slopes: affine.offset.clone(),
            unchanged: Vec::new(),
            affine,
            cost,
        })
    }

    /// The trajectories that it ranges over.
    pub fn affine(&self) -> &Affine {
        &self.affine
    }

    /// Makes weights meet the constraints, by the least change under the metric. Call it on a first guess.
    pub fn meet_constraints(&self, weights: &mut [f64]) -> Result<(), Error> {
        let missing =
            &self.affine.targets - self.affine.columns(weights)? * self.affine.constraints.transpose();
        for (coordinate, (missing, [_, mends])) in
            missing.row_iter().zip(self.inverses.iter().cycle()).enumerate()
        {
            let own = weights[coordinate..].iter_mut().step_by(self.points.nrows());
            own.zip(&(mends * missing.transpose())).for_each(|(weight, change)| *weight += change);
        }
        Ok(())
    }
}

impl<C: Objective> Objective for Functional<C> {
    fn dimension(&self) -> usize {
        self.points.nrows() * self.transposed.nrows()
    }

    fn evaluate(&mut self, weights: &[f64], gradient: &mut [f64]) -> f64 {
        let Ok(weights) = self.affine.columns(weights) else { return f64::NAN };
        self.points.copy_from(&self.affine.offset);
        self.points.gemm(1.0, &weights, &self.transposed, 1.0);
        let cost = self.cost.evaluate(self.points.as_slice(), self.slopes.as_mut_slice());
        let mut gradient = DMatrixViewMut::from_slice(gradient, weights.nrows(), weights.ncols());
        gradient.gemm(1.0, &self.slopes, &self.affine.basis, 0.0);
        cost
    }

    fn precondition(&mut self, vector: &mut [f64]) -> bool {
        let dimension = self.points.nrows();
        vector.clone_into(&mut self.unchanged);
        for (index, entry) in vector.iter_mut().enumerate() {
            let (row, coordinate) = (index / dimension, index % dimension);
            let [inverse, _] = &self.inverses[coordinate % self.inverses.len()];
            let own = self.unchanged[coordinate..].iter().step_by(dimension);
            *entry = inverse.column(row).iter().zip(own).map(|(a, b)| a * b).sum();
        }
        true
    }
}
