//! What an optimizer may ask of a problem, beyond [argmin](https://argmin-rs.org)'s traits.
//!
//! argmin's traits take `&self` and return fresh vectors. These write in place and may use scratch
//! space, and add bounds, constraints, a metric, a noise shape, batches and SIMD lanes.
//!
//! | trait | the problem |
//! |---|---|
//! | [`Objective`] | a cost and its gradient |
//! | [`LeastSquares`] | residuals and their Jacobian; [`SumOfSquares`] makes it an [`Objective`] |
//! | [`Constrained`] | an objective with nonlinear equalities and inequalities |
//! | [`MultiObjective`] | several objectives in a box, with a constraint violation and a repair |
//! | [`LockstepObjective`], [`LockstepLeastSquares`] | sixteen points at once, one in each lane |
//!
//! [`from_fn`] and [`from_argmin`] make an [`Objective`], and [`ToArgmin`] hands one to argmin's own
//! solvers. Solvers share the state [`Iterate`], and [`solver!`] writes their argmin interface.
//!
//! ```
//! use problem::Objective;
//!
//! let mut bowl = problem::from_fn(1, |x, gradient| {
//!     gradient[0] = 2.0 * x[0];
//!     x[0] * x[0]
//! });
//! assert_eq!(bowl.cost(&[3.0]), 9.0);
//! ```

mod adapters;
mod bounds;
mod constrained;
mod error;
mod least_squares;
mod lockstep;
mod multi_objective;
mod objective;
mod run;
mod solver;
mod state;

pub use adapters::{Function, ToArgmin, from_argmin, from_fn};
pub use argmin;
pub use bounds::Bounds;
pub use constrained::{Constrained, Entry};
pub use error::Error;
pub use least_squares::{LeastSquares, SumOfSquares};
pub use lockstep::{LockstepLeastSquares, LockstepObjective};
pub use multi_objective::MultiObjective;
pub use objective::Objective;
pub use run::{held, minimize, run};
pub use solver::Advanced;
pub use state::{Iterate, Outcome, Stop};
