//! Trajectory files, and the curve that a robot's controller makes of their points. It knows no robots.
//!
//! ```
//! use controller::{Format, Motion, Recording};
//!
//! let recording = Recording::parse(Format::Csv, "Time;Elbow\n0;0,5\n2;1,5\n")?;
//! let Motion::Points(points) = recording.motion else { unreachable!() };
//! assert_eq!(points.replay()?.velocity.evaluate(1.0, 0), [0.5]);
//! # Ok::<(), controller::Error>(())
//! ```

mod columns;
mod document;
mod error;
mod points;
mod recording;
mod replay;
mod sample;
mod table;
mod write;

pub use columns::loose_name;
pub use document::Results;
pub use error::Error;
pub use points::{Point, Points};
pub use recording::{Format, Motion, Recording, read_text};
pub use replay::Replay;
pub use sample::tick_times;
pub use table::Table;
pub use write::{is_written_csv, rows_to_csv};

/// The most bytes in a file, or in one line of a `.jsonl` file.
pub const MAX_BYTES: usize = 256 << 20;
/// The most points of a trajectory, or rows of a table.
pub const MAX_POINTS: usize = 1_000_000;
/// The latest time of a point. Up to it, `f64` tells every nanosecond from the next.
pub const MAX_SECONDS: f64 = 1e6;
/// The highest rate of samples, in hertz.
pub const MAX_RATE: f64 = 1e6;
