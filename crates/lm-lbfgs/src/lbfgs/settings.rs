//! The choices of [`Lbfgs`](crate::Lbfgs).

use problem::Error;

use crate::MAX_MATRIX_BYTES;

/// The limit on the history, the progress window and a line search's batch.
const MAX_COUNT: usize = 1024;

/// How the length of a step is found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineSearch {
    /// Tries the whole step, then shorter ones by interpolation.
    Backtracking,
    /// Tries this many lengths (2, 1, ½, …) in one call of [`costs`](problem::Objective::costs), and
    /// evaluates the gradient at the best. It pays where a batch costs little more than one point.
    Batch(usize),
}

/// The choices of [`Lbfgs`](crate::Lbfgs).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LbfgsSettings {
    /// How many steps are remembered, up to 1024. With none, the method is projected gradient descent.
    pub history: usize,
    /// Whether the first inverse Hessian is scaled to the curvature that steps meet. Turn it off if
    /// the problem's [`precondition`](problem::Objective::precondition) has the right size already.
    pub scaling: bool,
    /// How the length of a step is found.
    pub line_search: LineSearch,
    /// The most that any variable moves in one iteration; may be infinite.
    pub max_step: f64,
    /// Stops when no free variable's slope is above this.
    pub gradient_tolerance: f64,
    /// Stops when the cost falls by no more than this part of itself over `progress_window` iterations.
    pub progress_tolerance: f64,
    /// From 1 to 1024.
    pub progress_window: usize,
    /// The cost's relative rounding error, such as 1e-7 if it is summed in `f32`. The line search
    /// does not look for a smaller gain.
    pub cost_noise: f64,
}

impl Default for LbfgsSettings {
    fn default() -> Self {
        Self {
            history: 8,
            scaling: true,
            line_search: LineSearch::Backtracking,
            max_step: f64::INFINITY,
            gradient_tolerance: 1e-8,
            progress_tolerance: 1e-12,
            progress_window: 5,
            cost_noise: f64::EPSILON,
        }
    }
}

/// Refuses to keep too many vectors, each of so many bytes.
pub(crate) fn check_history(count: usize, bytes: usize) -> Result<(), Error> {
    Error::check_setting("history", count as f64, "at most 1024", count <= MAX_COUNT)?;
    Error::check_size("bytes of history", count.max(1).saturating_mul(bytes), MAX_MATRIX_BYTES)
}

impl LbfgsSettings {
    pub(super) fn check(&self) -> Result<(), Error> {
        Error::check_size("iterations in the progress window", self.progress_window, MAX_COUNT)?;
        if let LineSearch::Batch(count) = self.line_search {
            Error::check_size("steps in the line search's batch", count, MAX_COUNT)?;
        }
        Error::check_setting("max_step", self.max_step, "positive", self.max_step > 0.0)?;
        Error::check_tolerance("gradient_tolerance", self.gradient_tolerance)?;
        Error::check_tolerance("progress_tolerance", self.progress_tolerance)?;
        Error::check_tolerance("cost_noise", self.cost_noise)
    }
}
