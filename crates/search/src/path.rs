//! A polyline.

use crate::edges::weighted_distance;

/// States joined by straight edges.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    pub(crate) dimension: usize,
    pub(crate) coordinates: Vec<f32>,
}

impl Path {
    /// The path through some states, of which there is at least one.
    pub fn through(states: &[impl std::borrow::Borrow<[f32]>]) -> Self {
        Self { dimension: states[0].borrow().len(), coordinates: states.concat() }
    }

    /// The states, from the start to the goal.
    pub fn states(&self) -> std::slice::ChunksExact<'_, f32> {
        self.coordinates.chunks_exact(self.dimension)
    }

    /// The Euclidean length, with each coordinate multiplied by its weight.
    pub fn length(&self, weights: &[f32]) -> f32 {
        self.states().zip(self.states().skip(1)).map(|(from, to)| weighted_distance(weights, from, to)).sum()
    }

    pub(crate) fn count(&self) -> usize {
        self.coordinates.len() / self.dimension
    }

    /// One of the states.
    pub fn state(&self, index: usize) -> &[f32] {
        &self.coordinates[index * self.dimension..][..self.dimension]
    }

    /// Replaces the states strictly between `first` and `last`.
    pub(crate) fn replace_between(&mut self, first: usize, last: usize, states: &[f32]) {
        self.coordinates.splice((first + 1) * self.dimension..last * self.dimension, states.iter().copied());
    }
}
