#![doc = include_str!("../README.md")]

mod elementwise;
mod lbfgs;
mod lm;
mod lockstep;
#[cfg(feature = "sqp")]
mod sqp;

pub use lbfgs::{Lbfgs, LbfgsSettings, LineSearch};
pub use lm::{Damping, Lm, LmSettings, LmStep};
pub use lockstep::{LockstepLbfgs, LockstepLbfgsSettings, LockstepLm, LockstepLmSettings};
pub use problem::{self, Error, Outcome, Stop};
#[cfg(feature = "sqp")]
pub use sqp::{Sqp, SqpSettings};

/// The most bytes that a solver keeps in one matrix.
const MAX_MATRIX_BYTES: usize = 1 << 29;
