//! What `ik` is asked, and what it gives.

use std::time::Duration;

use crate::Goal;

/// A search for collision-free joint values that reach a goal.
#[derive(Clone, Debug, PartialEq)]
pub struct IkRequest {
    /// Alternatives, each of one or more poses.
    pub goals: Vec<Goal>,
    /// Solutions near these joint values come first; by default, near the middle of the ranges.
    pub start: Option<Vec<f64>>,
    /// How many distinct solutions to look for, from 1 to 1000. Fewer may exist.
    pub solutions: usize,
    /// With the rest of the request, it fixes the result.
    pub seed: u64,
    /// When to settle for the solutions found so far.
    pub timeout: Option<Duration>,
}

impl IkRequest {
    /// One solution for one goal.
    pub fn new(goal: impl Into<Goal>) -> Self {
        Self { goals: vec![goal.into()], start: None, solutions: 1, seed: 0, timeout: None }
    }
}

/// Joint values that reach a goal, are in range, and are proven free of collisions.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct IkSolutions {
    /// Nearest to the request's `start` first.
    pub solutions: Vec<Vec<f64>>,
    /// For each solution, the goal that it reaches.
    pub goal_indices: Vec<usize>,
    /// Whether the timeout ended the search.
    pub cut_short: bool,
    /// What the caller should know, such as a margin that could not be kept.
    pub notes: Vec<String>,
}

impl IkSolutions {
    /// Each solution has its distance from the seed, and its goal.
    pub(super) fn new(mut solutions: Vec<(f64, usize, Vec<f64>)>, is_relaxed: bool, cut_short: bool) -> Self {
        solutions.sort_by(|a, b| a.0.total_cmp(&b.0));
        let notes = is_relaxed
            .then(|| "no solution keeps the margin; these are free of collisions, but nearer".to_owned());
        let (goal_indices, solutions) = solutions.into_iter().map(|(_, goal, q)| (goal, q)).unzip();
        Self { solutions, goal_indices, cut_short, notes: notes.into_iter().collect() }
    }
}
