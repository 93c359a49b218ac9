//! Runs scalar-generic Rust on a GPU, without writing it a second time.
//!
//! A formula over [`lanes::Ordered`] is run once with [`Recorded`] numbers, which turns it into a WGSL
//! function. Hand-written WGSL puts loops around such functions, and a [`Device`] streams batches through it.
//!
//! ```
//! use gpu::{Function, Type};
//! use lanes::{Ordered, Real};
//!
//! fn hinge<R: Ordered>(value: R) -> R {
//!     (value - R::splat(value.token(), 1.0)).max(R::splat(value.token(), 0.0))
//! }
//!
//! let function = Function::new("hinge");
//! let result = hinge(function.scalar("value"));
//! let wgsl = function.returning(&Type::Scalar, [result.store()]);
//! assert!(wgsl.starts_with("fn hinge(value: f32) -> f32 {"));
//! ```

mod device;
mod error;
mod function;
mod kernel;
mod recorded;
mod stream;

pub use device::Device;
pub use error::Error;
pub use function::{Function, Type, literal, pose_values};
pub use kernel::{Kernel, Pass};
pub use recorded::{Recorded, Value};
pub use stream::{Item, Outputs, Quad};
