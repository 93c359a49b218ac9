//! Making points: the Latin hypercube, tournaments, crossover and mutation.
//!
//! A child that leaves the box is clipped. Unlike the operators that squeeze their spread to fit,
//! that reaches a bound exactly, and best points often lie on one.

use problem::Bounds;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::table::no_worse;
use crate::{Individual, Nsga2Settings, Population};

#[derive(Clone, Debug)]
pub(crate) struct Breeder {
    random: Pcg64Mcg,
    /// What is left of a shuffle of the individuals, or of the strata.
    deck: Vec<usize>,
}

impl Default for Breeder {
    fn default() -> Self {
        Self { random: Pcg64Mcg::seed_from_u64(0), deck: Vec::new() }
    }
}

impl Breeder {
    pub fn reset(&mut self, seed: u64) {
        self.random = Pcg64Mcg::seed_from_u64(seed);
        self.deck.clear();
    }

    /// Overwrites `points`, so that each variable has one of them in each equal part of its range.
    pub fn latin_hypercube(&mut self, bounds: Bounds, points: &mut [f64]) {
        let dimension = bounds.lower.len();
        let count = points.len() / dimension;
        for (variable, (&lower, &upper)) in bounds.lower.iter().zip(bounds.upper).enumerate() {
            for point in points.chunks_exact_mut(dimension) {
                let share = (self.deal(count) as f64 + self.random.random::<f64>()) / count as f64;
                point[variable] = (lower + share * (upper - lower)).min(upper);
            }
        }
    }

    /// Overwrites `children`, which has room for whole pairs.
    pub fn breed(
        &mut self,
        settings: &Nsga2Settings,
        bounds: Bounds,
        parents: &Population,
        children: &mut [f64],
    ) {
        let dimension = parents.dimension();
        let mutation = settings.mutation_probability.unwrap_or(1.0 / (dimension + 1) as f64);
        for pair in children.chunks_exact_mut(2 * dimension) {
            let (mother, father) = (self.tournament(parents), self.tournament(parents));
            let (daughter, son) = pair.split_at_mut(dimension);
            daughter.copy_from_slice(mother);
            son.copy_from_slice(father);
            if self.random.random::<f64>() < settings.crossover_probability {
                self.cross(settings.crossover_index, daughter, son);
            }
            for child in [daughter, son] {
                for variable in 0..dimension {
                    if self.random.random::<f64>() < mutation {
                        self.mutate(settings.mutation_index, bounds, child, variable);
                    }
                }
                bounds.clip(child);
                // A copy would waste an evaluation. The tries are few, as the box may be one point.
                for _ in 0..8 {
                    if mutation == 0.0 || (child != mother && child != father) {
                        break;
                    }
                    let variable = self.random.random_range(0..dimension);
                    self.mutate(settings.mutation_index, bounds, child, variable);
                    bounds.clip(child);
                }
            }
        }
    }

    /// The next of a shuffle of `0..count`, so that all are drawn equally often.
    #[inline]
    fn deal(&mut self, count: usize) -> usize {
        if self.deck.is_empty() {
            self.deck.extend(0..count);
            self.deck.shuffle(&mut self.random);
        }
        self.deck.pop().unwrap_or(0)
    }

    /// The better of two by constrained dominance, or else the less crowded.
    fn tournament<'a>(&mut self, parents: &'a Population) -> &'a [f64] {
        let [a, b] = [(); 2].map(|()| parents.at(self.deal(parents.len())));
        let dominates = |a: Individual, b: Individual| {
            a.violation < b.violation || (a.violation == b.violation && no_worse(a.objectives, b.objectives))
        };
        if dominates(a, b) || (!dominates(b, a) && a.crowding >= b.crowding) { a.x } else { b.x }
    }

    /// Simulated binary crossover. Half of the variables are spread about the parents' mean, and each
    /// of those goes to either child.
    fn cross(&mut self, index: f64, first: &mut [f64], second: &mut [f64]) {
        for (a, b) in first.iter_mut().zip(second) {
            let [crossed, widened, swapped]: [bool; 3] = self.random.random();
            if crossed && a != b {
                let narrowing = self.near_one(index);
                let spread = if widened { narrowing.recip() } else { narrowing };
                let half = 0.5 * (*b - *a);
                let (mean, offset) = (*a + half, if swapped { spread * half } else { -spread * half });
                (*a, *b) = (mean + offset, mean - offset);
            }
        }
    }

    /// Polynomial mutation.
    fn mutate(&mut self, index: f64, bounds: Bounds, x: &mut [f64], variable: usize) {
        let step = (1.0 - self.near_one(index)) * (bounds.upper[variable] - bounds.lower[variable]);
        x[variable] += if self.random.random() { step } else { -step };
    }

    /// A number above 0 and at most 1, whose density goes as its power `index`.
    #[inline]
    fn near_one(&mut self, index: f64) -> f64 {
        (1.0 - self.random.random::<f64>()).powf((index + 1.0).recip())
    }
}
