//! From task, robot and scene files to the planner's types, and from results back to JSON.
//!
//! ```
//! use planner::files::{Example, Job, Overrides, Runner, Status};
//!
//! let runner = Runner::new(Job::Plan, Overrides::default());
//! let answer = runner.answer(&Example::named("panda")?.unpack()?.record);
//! assert_eq!(answer.status(), Status::Ok);
//! # Ok::<(), planner::Failure>(())
//! ```

mod adapt;
mod answer;
mod batch;
mod built_in;
mod cache;
mod check;
mod check_joints;
mod cloud;
mod columns;
mod compose;
mod documents;
mod examples;
mod export;
mod follow;
mod frames;
mod geometry;
mod held;
mod inspect;
mod job;
mod json;
mod limits;
mod moveit;
mod numbering;
mod on_gpu;
mod pareto;
mod request;
mod robot;
mod runner;
mod scene;
mod setup;
mod snapshot;
mod states;
mod submission;
mod takeover;
mod unit;
mod waypoints;
mod workcell;
mod xacro;

pub use answer::{Answer, Solution, Status};
pub use batch::map_in_order;
pub use built_in::is_built_in_robot;
pub use check::CheckAnswer;
pub use examples::{EXAMPLES, Example, Unpacked, shelf_scene};
pub use export::{ExportFile, ExportFormat, part_path};
pub use frames::read_frames;
pub use inspect::{Inspection, Reason};
pub use job::Job;
pub use limits::{JointLimit, LIMIT_KEYS, LimitSource};
pub use request::Work;
pub use robot::{LoadedRobot, usual_cover_folder};
pub use runner::{Overrides, Runner};
pub use scene::{scene_from_file, scene_from_spec};
pub use solids::keep_covers_in;
pub use submission::{Submission, Trajectories};
pub use workcell::Workcell;

use std::fmt::Display;
use std::path::Path;

use crate::Failure;
use crate::failure::invalid;

/// Told of each file before it is read.
type OnInput = dyn Fn(&Path) + Send + Sync;

/// Turns an error into a failure that begins with where it is: a file, or a key.
fn invalid_at<E: Display>(place: impl Display) -> impl FnOnce(E) -> Failure {
    move |error| invalid(format_args!("{place}: {error}"))
}

/// Refuses a name that is neither a link nor a named frame.
fn check_frame(tree: &kin::Tree, name: &str) -> Result<(), String> {
    tree.frame(name).map(drop).ok_or_else(|| tasks::unknown_name("link", name, tree.frame_names()))
}
