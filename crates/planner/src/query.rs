//! Questions about states of a cell, one or many at a time. All are answered on the solids.

use std::f64::consts::PI;

use hyperframes::LANES;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use crate::interrupt::is_interrupted;
use crate::limits::check_values;
use crate::{Cell, Failure};

/// The most states that may be sampled at once.
const MOST_SAMPLES: usize = 10_000_000;
/// Sampling gives up after this many invalid states in a row.
const MOST_MISSES: usize = 100_000;

/// Two things that are near each other.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NearPair {
    /// A link or a held object, and another or an object of the scene.
    pub pair: [String; 2],
    /// In metres. Where they overlap, it is minus an estimate of the depth.
    pub distance: f64,
}

/// `states` are row after row, each with a value for every planned joint.
impl Cell {
    /// Queries on more rows than this are shared among the threads of the current rayon pool.
    #[doc(hidden)]
    pub const ROWS_PER_THREAD: usize = 256;

    /// For each state, whether any two solids touch. Margins and ranges do not count.
    pub fn collides(&self, states: &[f64]) -> Result<Vec<bool>, Failure> {
        self.for_rows(states, |rows| {
            self.checker().are_clear(rows, false).iter().map(|clear| !clear).collect()
        })
    }

    /// For each state, whether it is within the joints' ranges and keeps every margin.
    pub fn are_valid(&self, states: &[f64]) -> Result<Vec<bool>, Failure> {
        self.for_rows(states, |rows| {
            let clear = self.checker().are_clear(rows, true);
            rows.chunks(self.robot.dof())
                .zip(clear)
                .map(|(q, is_clear)| is_clear && self.robot.limits.is_in_range(q))
                .collect()
        })
    }

    /// For each state, the distance between the moving links and the scene, in metres. It is 0 where they
    /// touch, and infinite if there is nothing to hit.
    pub fn clearances(&self, states: &[f64]) -> Result<Vec<f64>, Failure> {
        self.for_rows(states, |rows| {
            let mut checker = self.checker();
            rows.chunks(self.robot.dof()).map(|q| checker.scene_distance(q)).collect()
        })
    }

    /// The checked pairs that touch at `q`, or are nearer than `distance` metres, nearest first.
    pub fn near_pairs(&self, q: &[f64], distance: f64) -> Result<Vec<NearPair>, Failure> {
        self.robot.check_can_avoid(&self.scene)?;
        check_values(self.robot.tree(), "the state", q)?;
        if distance.is_nan() || distance < 0.0 {
            return Err(Failure::Invalid(format!("the distance must be 0 or more, not {distance}")));
        }
        let mut checker = self.checker();
        let near = checker.within(q, distance).into_iter().map(|near| {
            let (first, second) = checker.names(near.pair);
            NearPair { pair: [first.into(), second.into()], distance: near.distance }
        });
        Ok(near.collect())
    }

    /// States that are uniform among the [valid](Self::are_valid) ones, row after row. A joint without ends
    /// is drawn from one turn. The seed fixes them, and a smaller count gives the first of a larger one's.
    pub fn sample_valid(&self, count: usize, seed: u64) -> Result<Vec<f64>, Failure> {
        self.robot.check_can_avoid(&self.scene)?;
        if count > MOST_SAMPLES {
            return Err(Failure::Invalid(format!(
                "at most {MOST_SAMPLES} states can be sampled, not {count}"
            )));
        }
        let ranges = self.sampled_ranges()?;
        let mut states = vec![0.0; count * ranges.len()];
        let mut seeds = Pcg64Mcg::seed_from_u64(seed);
        let runs: Vec<_> = (states.chunks_mut(Self::ROWS_PER_THREAD * ranges.len()))
            .map(|run| (run, Pcg64Mcg::from_rng(&mut seeds)))
            .collect();
        in_waves(runs, |(run, random)| self.fill_with_valid(run, &ranges, random))?;
        Ok(states)
    }

    fn sampled_ranges(&self) -> Result<Vec<(f64, f64)>, Failure> {
        let (robot, limits) = (&self.robot, &self.robot.limits);
        let range = |joint: usize| match (limits.lower[joint], limits.upper[joint]) {
            (lower, upper) if (upper - lower).is_finite() => Ok((lower, upper)),
            _ if robot.is_endless(joint) => Ok((-PI, PI)),
            _ => Err(Failure::Invalid(format!(
                "joint `{}` has no range to sample: give it `lower` and `upper` in the robot's `limits`",
                robot.joint_name(joint)
            ))),
        };
        (0..robot.dof()).map(range).collect()
    }

    fn fill_with_valid(
        &self,
        run: &mut [f64],
        ranges: &[(f64, f64)],
        mut random: Pcg64Mcg,
    ) -> Result<(), Failure> {
        let (mut checker, mut drawn) = (self.checker(), vec![0.0; LANES * ranges.len()]);
        let (mut empty, mut misses) = (run.chunks_mut(ranges.len()), 0);
        while empty.len() > 0 {
            if misses >= MOST_MISSES {
                return Err(Failure::NoSolution(format!("none of {misses} random states in a row is valid")));
            }
            for (value, &(lower, upper)) in drawn.iter_mut().zip(ranges.iter().cycle()) {
                *value = random.random_range(lower..=upper);
            }
            misses += LANES;
            let verdicts = drawn.chunks(ranges.len()).zip(checker.are_clear(&drawn, true));
            for ((q, _), row) in verdicts.filter(|&(_, is_clear)| is_clear).zip(&mut empty) {
                row.copy_from_slice(q);
                misses = 0;
            }
        }
        Ok(())
    }

    fn for_rows<T: Send>(
        &self,
        states: &[f64],
        judge: impl Fn(&[f64]) -> Vec<T> + Sync,
    ) -> Result<Vec<T>, Failure> {
        self.robot.check_can_avoid(&self.scene)?;
        let (tree, dof) = (self.robot.tree(), self.robot.dof());
        for (row, q) in states.chunks(dof).enumerate() {
            check_values(tree, "the state", q)
                .map_err(|failure| failure.within(format_args!("row {row}")))?;
        }
        let runs = in_waves(states.chunks(Self::ROWS_PER_THREAD * dof).collect(), |rows| Ok(judge(rows)))?;
        Ok(runs.into_iter().flatten().collect())
    }
}

/// Works through `runs` in parallel, some at a time, so that an interruption is noticed between them.
fn in_waves<T: Send, R: Send>(
    runs: Vec<T>,
    work: impl Fn(T) -> Result<R, Failure> + Sync,
) -> Result<Vec<R>, Failure> {
    if runs.len() <= 1 {
        return runs.into_iter().map(work).collect();
    }
    let (mut results, mut runs) = (Vec::with_capacity(runs.len()), runs.into_iter());
    while runs.len() > 0 {
        if is_interrupted() {
            return Err(Failure::NoSolution("the query was interrupted".into()));
        }
        let wave: Vec<_> = runs.by_ref().take(64 * rayon::current_num_threads()).collect();
        results.extend(wave.into_par_iter().map(&work).collect::<Result<Vec<_>, _>>()?);
    }
    Ok(results)
}
