#![doc = include_str!("../README.md")]

mod band;
mod basis;
mod bounds;
mod bspline;
mod dmp;
mod error;
mod fit;
mod interpolator;
mod peak;
mod pieces;
mod splice;
pub mod timing;

pub use band::Band;
pub use basis::basis;
pub use bounds::Range;
pub use bspline::BSpline;
pub use dmp::{AffineForm, Dmp};
pub use error::Error;
pub use interpolator::Interpolator;
pub use pieces::Pieces;

/// The highest degree of a spline. It lets every per-piece computation live on the stack.
pub const MAX_DEGREE: usize = 11;

/// Room for one number per power, or per basis function, of a piece.
type Terms = [f64; MAX_DEGREE + 1];
