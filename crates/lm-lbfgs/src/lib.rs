//! Levenberg-Marquardt and box-bounded L-BFGS, as argmin solvers.

mod bound;
mod lbfgs;
mod lm;
mod lockstep;
mod solver;

pub use lbfgs::{Lbfgs, LbfgsSettings, LineSearch};
pub use lm::{Damping, Lm, LmSettings};
pub use lockstep::{LockstepLm, LockstepLmSettings};
pub use problem::{self, Error, Outcome, Stop};
