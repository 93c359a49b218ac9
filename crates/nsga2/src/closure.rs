//! Problems made of closures, whose batches are spread over threads.

use std::time::{Duration, Instant};

use problem::{Bounds, Error, MultiObjective};
use rayon::prelude::*;

use crate::{Nsga2, Population};

/// A batch that takes less than this is done before other threads would wake.
const WORTH_THREADS: Duration = Duration::from_micros(200);
/// A batch is cut this finely, so that uneven points leave no thread idle for long.
const SHARES_PER_THREAD: usize = 8;

/// The front of `objectives` in a box, from the default settings and 250 generations.
pub fn minimize<const M: usize>(
    lower: impl Into<Vec<f64>>,
    upper: impl Into<Vec<f64>>,
    objectives: impl Fn(&[f64]) -> [f64; M] + Sync,
) -> Result<Population, Error> {
    Ok(Nsga2::default().minimize(&mut from_fn(lower, upper, objectives), &[], 250)?.front)
}

/// A problem from a box, and a closure that returns the objectives.
pub fn from_fn<const M: usize>(
    lower: impl Into<Vec<f64>>,
    upper: impl Into<Vec<f64>>,
    objectives: impl Fn(&[f64]) -> [f64; M] + Sync,
) -> Closure<impl Fn(&mut [f64], &mut [f64]) -> f64 + Sync> {
    Closure::new(lower, upper, M, move |x, values| {
        values.copy_from_slice(&objectives(x));
        0.0
    })
}

/// A [`MultiObjective`] that evaluates a batch on rayon's current pool, unless the last one was too quick
/// to gain by that. The results do not depend on the threads.
#[derive(Clone, Debug)]
pub struct Closure<F> {
    lower: Vec<f64>,
    upper: Vec<f64>,
    objective_count: usize,
    evaluate: F,
    /// What the last batch took, over all threads.
    last_work: Duration,
}

impl<F: Fn(&mut [f64], &mut [f64]) -> f64 + Sync> Closure<F> {
    /// The general form of [`from_fn`]: the closure does the whole of [`MultiObjective::evaluate`].
    pub fn new(
        lower: impl Into<Vec<f64>>,
        upper: impl Into<Vec<f64>>,
        objective_count: usize,
        evaluate: F,
    ) -> Self {
        Self { lower: lower.into(), upper: upper.into(), objective_count, evaluate, last_work: Duration::MAX }
    }

    /// Adds the constraints that each value is at most zero. What they exceed it by is summed, so
    /// give them like scales.
    pub fn with_constraints<const K: usize>(
        self,
        constraints: impl Fn(&[f64]) -> [f64; K] + Sync,
    ) -> Closure<impl Fn(&mut [f64], &mut [f64]) -> f64 + Sync> {
        Closure::new(self.lower, self.upper, self.objective_count, move |x, objectives| {
            // Not `max`, which would pass NaN as met.
            let excess = |value: f64| if value <= 0.0 { 0.0 } else { value };
            excess((self.evaluate)(x, objectives)) + constraints(x).into_iter().map(excess).sum::<f64>()
        })
    }

    /// Changes each point in place before it is evaluated. The population keeps the change.
    pub fn with_repair(
        self,
        repair: impl Fn(&mut [f64]) + Sync,
    ) -> Closure<impl Fn(&mut [f64], &mut [f64]) -> f64 + Sync> {
        Closure::new(self.lower, self.upper, self.objective_count, move |x, objectives| {
            repair(x);
            (self.evaluate)(x, objectives)
        })
    }
}

impl<F: Fn(&mut [f64], &mut [f64]) -> f64 + Sync> MultiObjective for Closure<F> {
    fn bounds(&self) -> Bounds<'_> {
        Bounds { lower: &self.lower, upper: &self.upper }
    }

    fn objective_count(&self) -> usize {
        self.objective_count
    }

    fn evaluate(&mut self, x: &mut [f64], objectives: &mut [f64]) -> f64 {
        (self.evaluate)(x, objectives)
    }

    fn evaluate_batch(&mut self, points: &mut [f64], objectives: &mut [f64], violations: &mut [f64]) {
        let (dimension, width) = (self.lower.len().max(1), self.objective_count.max(1));
        let timed = |((points, objectives), violations): ((&mut [f64], &mut [f64]), &mut [f64])| {
            let began = Instant::now();
            let rows = points.chunks_exact_mut(dimension).zip(objectives.chunks_exact_mut(width));
            for ((x, objectives), violation) in rows.zip(violations) {
                *violation = (self.evaluate)(x, objectives);
            }
            began.elapsed()
        };
        let threads = rayon::current_num_threads();
        self.last_work = if threads == 1 || self.last_work < WORTH_THREADS {
            timed(((points, objectives), violations))
        } else {
            let size = (violations.len() / (SHARES_PER_THREAD * threads)).max(1);
            let shares = points.par_chunks_mut(size * dimension).zip(objectives.par_chunks_mut(size * width));
            shares.zip(violations.par_chunks_mut(size)).map(timed).sum()
        };
    }
}
