//! Problems with known answers, and checks that any optimizer can run.
//!
//! - [`cases`] lists the problems. A [`Case`] serves as a `dyn` [`Objective`](problem::Objective),
//!   [`Constrained`](problem::Constrained) or, if it has residuals, [`LeastSquares`](problem::LeastSquares).
//! - [`Counted`] records a run's best cost against its evaluations, and enforces a budget of them.
//! - [`gradient_error`] and its kin compare derivatives with finite differences.
//! - [`Conformance`] checks an optimizer in one call.
//! - [`front_cases`] and [`FrontConformance`] do the same for several objectives.
//!
//! ```
//! use problem::Objective;
//!
//! let mut case = testbed::case("rosenbrock").unwrap();
//! assert_eq!(case.cost(&[1.0, 1.0]), case.minimum);
//! assert!(testbed::gradient_error(&mut case, &[-1.2, 1.0], 1e-6) < 1e-7);
//! ```

mod case;
mod conformance;
mod counted;
mod differences;
mod fronts;
mod hock_schittkowski;
mod more_garbow_hillstrom;
mod multimodal;

pub use case::{Case, Family};
pub use conformance::{Conformance, Failure};
pub use counted::{Counted, Improvement, violation};
pub use differences::{constraint_error, gradient_error, jacobian_error};
pub use fronts::{FrontCase, FrontConformance, FrontFamily, front_cases};

/// Every problem.
pub fn cases() -> Vec<Case> {
    [more_garbow_hillstrom::cases(), hock_schittkowski::cases(), multimodal::cases()].concat()
}

/// The problem of that [`name`](Case::name).
pub fn case(name: &str) -> Option<Case> {
    cases().into_iter().find(|case| case.name == name)
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/add-an-optimizer.md")]
struct Guide;
