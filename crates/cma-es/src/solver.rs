//! The generations and the restarts, on a problem's own variables.

use std::collections::VecDeque;

use nalgebra::{DMatrix, DVector};
use problem::{Bounds, Error, Iterate, Objective, Stop};
use rand::SeedableRng;
use rand_distr::{Distribution, StandardNormal};
use rand_pcg::Pcg64Mcg;

use crate::CmaEsSettings;
use crate::fold::Fold;
use crate::gaussian::Gaussian;

/// The matrices are dense.
const MAX_VARIABLES: usize = 2048;
/// The most numbers in one generation. Restarts stop doubling the population there.
const MAX_BATCH: usize = 1 << 24;
/// The most that a variable's standard deviation may be, as a share of its range. Wider samples fold into mere noise.
const WIDEST: f64 = 0.5;
/// How far from a bound its fold reaches, as a share of the variable's first standard deviation.
const MARGIN: f64 = 0.1;

/// CMA-ES (Hansen, arXiv:1604.00772) for an [`Objective`], of which it needs only [`costs`](Objective::costs).
///
/// Each iteration is a generation: it draws samples from a Gaussian, and adapts that to the better half of them.
/// The result is the best sample seen. Samples whose cost is not finite rank last, but the start's must be finite.
#[derive(Clone, Debug, Default)]
pub struct CmaEs {
    /// May be changed between solves.
    pub settings: CmaEsSettings,
    /// A point is `start + shape × u`, folded into the bounds. The Gaussian is over u.
    start: DVector<f64>,
    shape: DMatrix<f64>,
    folds: Vec<Fold>,
    gaussian: Gaussian,
    population: usize,
    restarts: u32,
    /// The best cost of each recent generation of this run.
    recent: VecDeque<f64>,
    random: Option<Pcg64Mcg>,
}

problem::solver!(CmaEs, "CMA-ES", CmaEsSettings, Objective, f64);

impl CmaEs {
    fn begin(&mut self, problem: &mut impl Objective, state: &mut Iterate) -> Result<(), Error> {
        self.settings.check()?;
        Error::check_size("variables", problem.dimension(), MAX_VARIABLES)?;
        state.cost_start(problem)?;
        self.shape = shape(problem, &state.x, self.settings.noise);
        let margins = self.shape.row_iter().map(|row| MARGIN * self.settings.noise * row.norm());
        let fold = |(index, margin)| Fold::new(Bounds::range(problem.bounds(), index), margin);
        self.folds = margins.enumerate().map(fold).collect();
        self.start = DVector::from_fn(state.x.len(), |index, _| self.folds[index].undo(state.x[index]));
        let usual = 4 + (3.0 * (self.shape.ncols() as f64).ln()) as usize;
        let population = self.settings.population.unwrap_or(usual);
        Error::check_size("samples", population, MAX_BATCH / state.x.len())?;
        (self.restarts, self.random) = (0, None);
        if state.outcome.cost <= self.settings.cost_threshold {
            state.finish(Stop::Target);
        } else if self.shape.is_empty() {
            state.finish(Stop::Step);
        } else {
            self.begin_run(population);
        }
        Ok(())
    }

    fn begin_run(&mut self, population: usize) {
        self.gaussian = Gaussian::new(self.shape.ncols(), population, self.settings.noise);
        self.population = population;
        self.recent.clear();
    }

    fn advance(&mut self, problem: &mut impl Objective, state: &mut Iterate) -> Result<Option<Stop>, Error> {
        if state.outcome.evaluations + self.population as u64 > self.settings.max_evaluations {
            return Ok(Some(Stop::Budget));
        }
        let ending = self.generation(problem, state);
        if state.outcome.cost <= self.settings.cost_threshold {
            return Ok(Some(Stop::Target));
        }
        if ending.is_some() && self.restarts < self.settings.restarts {
            self.restarts += 1;
            self.begin_run((2 * self.population).min(MAX_BATCH / state.x.len()));
            return Ok(None);
        }
        Ok(ending)
    }

    /// Returns why this run has ended, if it has.
    fn generation(&mut self, problem: &mut impl Objective, state: &mut Iterate) -> Option<Stop> {
        let random = self.random.get_or_insert_with(|| Pcg64Mcg::seed_from_u64(self.settings.seed));
        let normals =
            DMatrix::from_fn(self.shape.ncols(), self.population, |_, _| StandardNormal.sample(random));
        let Gaussian { mean, step, root, .. } = &self.gaussian;
        let (centre, offsets) = (&self.start + &self.shape * mean, &self.shape * (root * &normals) * *step);
        let points = DMatrix::from_fn(centre.len(), self.population, |row, column| {
            self.folds[row].apply(centre[row] + offsets[(row, column)])
        });
        if points.iter().any(|value| !value.is_finite()) {
            return Some(Stop::Stalled);
        }
        let mut costs = vec![0.0; self.population];
        problem.costs(points.as_slice(), &mut costs);
        state.outcome.evaluations += self.population as u64;
        for (point, &cost) in points.as_slice().chunks_exact(centre.len()).zip(&costs) {
            state.offer(point, cost);
        }

        costs.iter_mut().filter(|cost| !cost.is_finite()).for_each(|cost| *cost = f64::INFINITY);
        let mut order: Vec<_> = (0..self.population).collect();
        order.sort_by(|&a, &b| costs[a].total_cmp(&costs[b]));
        if costs[order[0]].is_finite() {
            self.gaussian.update(&normals, &order);
            self.recent.push_back(costs[order[0]]);
        } else {
            // No order tells the way, so it looks nearer.
            self.gaussian.step /= 2.0;
        }
        let deviations = offsets.row_iter().map(|row| row.norm() / (self.population as f64).sqrt());
        let excesses =
            deviations.zip(&self.folds).map(|(deviation, fold)| deviation / (WIDEST * fold.width()));
        self.gaussian.step /= excesses.fold(1.0, f64::max);
        self.ending()
    }

    fn ending(&mut self) -> Option<Stop> {
        if self.gaussian.widest() <= self.settings.step_tolerance * self.settings.noise {
            return Some(Stop::Step);
        }
        if self.recent.len() > 10 + (30 * self.shape.ncols()).div_ceil(self.population) {
            let [least, most] =
                [f64::min, f64::max].map(|pick| self.recent.iter().copied().fold(f64::NAN, pick));
            self.recent.pop_front();
            if most - least <= self.settings.progress_tolerance * least.abs() {
                return Some(Stop::Progress);
            }
        }
        self.gaussian.is_degenerate().then_some(Stop::Stalled)
    }
}

/// The matrix of the problem's noise shape, cut down for each variable whose range is too narrow for it. It has no
/// column that moves nothing, since learning slows with each dimension.
fn shape(problem: &mut impl Objective, start: &[f64], noise: f64) -> DMatrix<f64> {
    problem.centre_noise(start);
    let mut shape = DMatrix::identity(start.len(), start.len());
    shape.as_mut_slice().chunks_exact_mut(start.len()).for_each(|unit| problem.shape_noise(unit));
    for (index, mut row) in shape.row_iter_mut().enumerate() {
        let (lower, upper) = Bounds::range(problem.bounds(), index);
        row *= (WIDEST * (upper - lower) / (noise * row.norm())).min(1.0);
    }
    let moving: Vec<_> = (0..start.len()).filter(|&index| shape.column(index).norm() != 0.0).collect();
    shape.select_columns(&moving)
}
