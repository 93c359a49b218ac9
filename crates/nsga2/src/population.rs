//! Individuals, stored by column so that a generation is evaluated as one batch.

use problem::MultiObjective;

use crate::table::{Table, all_finite};

/// One member of a [`Population`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Individual<'a> {
    /// Its variables, after any repair.
    pub x: &'a [f64],
    /// Its objectives. If any was not finite, all are infinity.
    pub objectives: &'a [f64],
    /// 0 if it is feasible. Infinity if the problem gave NaN, or gave no violation but an objective
    /// that is not finite.
    pub violation: f64,
    /// Its front under constrained dominance, from 0. A copy ranks behind what it copies.
    pub rank: usize,
    /// Its [`crowding`](crate::crowding) distance in that front.
    pub crowding: f64,
}

/// Individuals by rising rank, and within a rank by rising first objective.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Population {
    dimension: usize,
    objective_count: usize,
    pub(crate) points: Vec<f64>,
    objectives: Vec<f64>,
    pub(crate) violations: Vec<f64>,
    /// The rank and the crowding distance of each, but for newcomers.
    standings: Vec<(usize, f64)>,
}

impl Population {
    /// How many individuals there are.
    pub fn len(&self) -> usize {
        self.standings.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.standings.is_empty()
    }

    /// One individual, or `None` past the end.
    pub fn get(&self, index: usize) -> Option<Individual<'_>> {
        (index < self.len()).then(|| self.at(index))
    }

    /// All individuals, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Individual<'_>> + DoubleEndedIterator + Clone {
        (0..self.len()).map(|index| self.at(index))
    }

    /// The variables of one individual after another, as a solver takes its starting points.
    pub fn points(&self) -> &[f64] {
        &self.points
    }

    /// The objectives of one individual after another, as [`hypervolume`](crate::hypervolume) takes them.
    pub fn objectives(&self) -> &[f64] {
        &self.objectives
    }

    /// The feasible individuals that no other dominates, without copies. Empty if none is feasible.
    pub fn front(&self) -> Self {
        let mut front = Self::default();
        front.reset(self.dimension, self.objective_count);
        self.iter().take(self.front_len()).for_each(|member| front.push(member));
        front
    }

    pub(crate) fn front_len(&self) -> usize {
        self.iter().take_while(|member| member.rank == 0 && member.violation == 0.0).count()
    }

    #[inline]
    pub(crate) fn at(&self, index: usize) -> Individual<'_> {
        self.ranked(index, self.standings[index])
    }

    /// An individual, perhaps a newcomer, with this rank and crowding distance.
    #[inline]
    pub(crate) fn ranked(&self, index: usize, (rank, crowding): (usize, f64)) -> Individual<'_> {
        let x = &self.points[index * self.dimension..][..self.dimension];
        Individual {
            x,
            objectives: self.table().row(index),
            violation: self.violations[index],
            rank,
            crowding,
        }
    }

    #[inline]
    pub(crate) fn table(&self) -> Table<'_> {
        Table { values: &self.objectives, width: self.objective_count }
    }

    pub(crate) fn dimension(&self) -> usize {
        self.dimension
    }

    /// Empties it, and keeps the memory.
    pub(crate) fn reset(&mut self, dimension: usize, objective_count: usize) {
        (self.dimension, self.objective_count) = (dimension, objective_count);
        self.points.clear();
        self.objectives.clear();
        self.violations.clear();
        self.standings.clear();
    }

    #[inline]
    pub(crate) fn push(&mut self, individual: Individual) {
        self.points.extend_from_slice(individual.x);
        self.objectives.extend_from_slice(individual.objectives);
        self.violations.push(individual.violation);
        self.standings.push((individual.rank, individual.crowding));
    }

    /// Evaluates `points`, and appends them as newcomers, which have no standing yet.
    pub(crate) fn admit(&mut self, problem: &mut impl MultiObjective, points: &mut [f64]) {
        let (old, width) = (self.violations.len(), self.objective_count);
        let total = old + points.len() / self.dimension;
        self.objectives.resize(total * width, f64::NAN);
        self.violations.resize(total, 0.0);
        let (objectives, violations) = (&mut self.objectives[old * width..], &mut self.violations[old..]);
        problem.evaluate_batch(points, objectives, violations);
        self.points.extend_from_slice(points);
        for (objectives, violation) in objectives.chunks_exact_mut(width).zip(violations) {
            let defined = all_finite(objectives);
            if !defined {
                objectives.fill(f64::INFINITY);
            }
            *violation = match *violation {
                broken if broken > 0.0 => broken,
                met if met <= 0.0 && defined => 0.0,
                _ => f64::INFINITY,
            };
        }
    }
}
