//! Proven, near time-optimal motion for robot arms.

mod cell;
mod certificate;
mod failure;
pub mod files;
mod ik;
mod limits;
mod optimise;
mod plan;
mod request;
mod robot;

pub use cell::Cell;
pub use certificate::{Certificate, PeakUse, PeakUses, ProvenPath, RelaxedMargin, Trajectory};
pub use curves::BSpline;
pub use failure::Failure;
pub use hyperframes::{Link, Mesh, Object, Pose, Scene, Shape};
pub use ik::IkSolutions;
pub use limits::Limits;
pub use nalgebra;
pub use plan::{Plan, RejectedGoal};
pub use request::{Goal, IkRequest, PoseGoal, Request, Seeding};
pub use robot::{Member, Robot, RobotParts};
