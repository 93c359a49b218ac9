//! Write a formula once, over [`Real`], and run it on `f64`, on 16 `f32` [`Lanes`], on 8 `f64`
//! [`Wide`] lanes, or on an [`Enclosure`] that bounds it over an interval.
//!
//! ```
//! use lanes::{Block, Lanes, Real, dispatch};
//!
//! #[inline(always)]
//! fn height<R: Real>(angle: R, length: R) -> R {
//!     angle.sin_cos().0 * length
//! }
//!
//! let angles = Block::from_fn(|lane| 0.1 * lane as f32);
//! let heights = dispatch!(simd => height(Lanes::load(simd, &angles), Lanes::splat(simd, 2.0)).store());
//! assert!((f64::from(heights[5]) - height(0.5, 2.0)).abs() < 1e-6);
//! ```
//!
//! Every function and closure between [`dispatch!`] and a lane operation must be `#[inline(always)]`
//! (or wrapped in [`Simd::vectorize`]). One that is not still works, but tens of times slower.

mod dispatch;
mod enclosure;
mod geometry;
mod real;
mod simd;
mod trig;

pub use dispatch::{InstructionSet, instruction_set};
pub use enclosure::Enclosure;
pub use fearless_simd::Simd;
pub use geometry::{Mat3, Pose, Vec3};
pub use real::{Constant, Ordered, Real};
pub use simd::{Block, LANES, Lanes, SetLanes, WIDE_LANES, Wide, WideBlock, set_lanes};
pub use trig::{SIN_COS_ERROR, narrow_sin_cos};
