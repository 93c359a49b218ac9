//! Problems made of closures, whose batches are spread over threads.

use std::time::{Duration, Instant};

use problem::{Bounds, Error, MultiObjective};
use rayon::prelude::*;

use crate::{Nsga2, Population};

/// A batch that takes less than this is done before other threads would wake.
const WORTH_THREADS: Duration = Duration::from_micros(200);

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

/// A [`MultiObjective`] that evaluates a batch on rayon's current pool, if it takes long enough to
/// gain by that. The results do not depend on the threads.
#[derive(Clone, Debug)]
pub struct Closure<F> {
    lower: Vec<f64>,
    upper: Vec<f64>,
    objective_count: usize,
    evaluate: F,
}

impl<F: Fn(&mut [f64], &mut [f64]) -> f64 + Sync> Closure<F> {
    /// The general form of [`from_fn`]: the closure does the whole of [`MultiObjective::evaluate`].
    pub fn new(
        lower: impl Into<Vec<f64>>,
        upper: impl Into<Vec<f64>>,
        objective_count: usize,
        evaluate: F,
    ) -> Self {
        Self { lower: lower.into(), upper: upper.into(), objective_count, evaluate }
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
        let evaluate = |((x, objectives), violation): ((&mut [f64], &mut [f64]), &mut f64)| {
            *violation = (self.evaluate)(x, objectives);
        };
        let began = Instant::now();
        let mut batch =
            points.chunks_exact_mut(dimension).zip(objectives.chunks_exact_mut(width)).zip(&mut *violations);
        let mut done = 0;
        while began.elapsed() < WORTH_THREADS {
            let run = batch.by_ref().take(done + 1).map(evaluate).count();
            if run == 0 {
                return;
            }
            done += run;
        }
        let points = points.par_chunks_exact_mut(dimension);
        points.zip(objectives.par_chunks_exact_mut(width)).zip(violations).skip(done).for_each(evaluate);
    }
}
