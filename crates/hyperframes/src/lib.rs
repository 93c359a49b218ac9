#![doc = include_str!("../README.md")]

mod boxes;
mod checker;
mod detail;
mod error;
mod exact;
pub mod flat;
mod focus;
pub mod formulas;
pub mod frames;
mod motion;
mod obstacle;
mod robot;
mod scene;
mod traverse;

pub use checker::{Checker, Clearance, Pair, Penalty, Proximity, Relaxed, Violation};
pub use detail::{Cloud, CloudCounts, CloudOptions};
pub use error::Error;
pub use kin;
pub use lanes::{Block, LANES, Pose, Vec3};
pub use motion::{Motion, Segment};
pub use robot::{CoveredLink, Held, Link, Margins, RobotModel};
pub use scene::{Geometry, Object, Scene};
pub use search::Wanted;
pub use solids::{Mesh, Shape, Sphere};
