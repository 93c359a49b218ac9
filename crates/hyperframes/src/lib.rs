#![doc = include_str!("../README.md")]

mod checker;
mod error;
mod exact;
mod motion;
mod obstacle;
mod robot;
mod scene;
mod traverse;

pub use checker::{Checker, Clearance, Pair, Penalty, Proximity, Relaxed, Violation, Wanted};
pub use error::Error;
pub use lanes::{Block, LANES, Pose, Vec3};
pub use motion::{Motion, Segment};
pub use robot::{CoveredLink, Held, Link, Margins, RobotModel};
pub use scene::{Object, Scene};
pub use solids::{Mesh, Shape, Sphere};
