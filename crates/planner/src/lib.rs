#![doc = include_str!("../README.md")]

mod adapt;
mod admit;
mod cell;
mod certificate;
mod check;
mod deadline;
mod edit;
mod evidence;
mod failure;
pub mod files;
mod follow;
mod frames;
mod gpu;
mod ik;
mod integrals;
mod interrupt;
mod joints;
mod limits;
mod optimise;
mod pace;
mod pareto;
mod plan;
mod playback;
mod program;
mod quadratic;
mod query;
mod request;
mod robot;
mod state;
mod stencil;
mod terms;
mod tool;

pub use self::gpu::{Counts, Gpu, GpuError, Interrupted, Origin, Solved};
pub use adapt::{AdaptProblem, AdaptRequest, Adapted, Demonstration, Minimize};
pub use cell::Cell;
pub use certificate::{
    AllowedContact, Certificate, Fault, PeakUse, PeakUses, ProvenPath, RelaxedMargin, Trajectory,
};
pub use check::{CheckRequest, Export, Verdict};
pub use controller;
pub use curves::BSpline;
pub use evidence::{Evidence, Place};
pub use failure::Failure;
#[doc(hidden)]
pub use follow::TrackKind;
pub use follow::{Aim, FollowProblem, FollowRequest, Followed, Iterate, Rounding, WarmStart};
pub use hyperframes::frames::{
    Acceptance, Edge, Frame, FrameError, FrameLibrary, FrameOptions, Hyperplanes, Limb, LimitRegion, Normals,
};
pub use hyperframes::{Held, Link, Mesh, Object, Pose, Scene, Shape};
pub use ik::{IkProblem, IkRequest, IkSolutions};
pub use interrupt::interruptible;
pub use limits::Limits;
pub use nalgebra;
pub use pareto::{
    Choice, Encoding, Front, FrontMember, ParetoProblem, ParetoRequest, Preference, SavedMember, Waypoint,
};
pub use plan::{Plan, RejectedGoal, TrajectoryProblem};
// Only `report` needs these, and they may change.
#[doc(hidden)]
pub use playback::{Gap, Moment, PathError, Playback, ProcessPath};
pub use problem;
pub use program::{Cycle, Event, Program, Step};
pub use query::NearPair;
pub use request::{Goal, Keep, PoseGoal, Reach, Request, Seeding};
pub use robot::{Member, Robot, RobotParts};
pub use state::State;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/optimizers.md")]
struct OpenProblems;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/frames.md")]
struct FramesPage;
