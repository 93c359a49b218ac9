//! The schema of task, robot and scene files, and their reading. TOML, YAML and JSON share it.
//!
//! What can be judged from the text alone is judged here; what needs the robot is left to the planner.
//!
//! ```
//! use tasks::{Format, Record};
//!
//! let text = "start = [0.0, 1.0]\ngoal = { joint = [1.0, 0.0] }";
//! let error = Record::new("move.toml", Format::Toml, text).parse().unwrap_err();
//! assert_eq!(error.to_string(), "move.toml:2: goal.joint: unknown key `joint`; did you mean `joints`?");
//! ```

mod error;
mod format;
mod goal;
mod joints;
mod numbers;
mod pose;
mod records;
mod robot;
mod scene;
mod source;
mod table;
mod task;

pub use error::{Error, Origin, unknown_name};
pub use format::{Format, MAX_BYTES, MAX_DEPTH};
pub use goal::{GoalSpec, PoseGoalSpec};
pub use joints::{ByJoint, LimitSpec, LimitsSpec};
pub use records::{Record, Records};
pub use robot::{Description, FrameSpec, Planned, RobotSpec};
pub use scene::{ObjectSpec, SceneSpec, ShapeSpec};
pub use source::Source;
pub use task::{SeedingSpec, Task, timeout_from_seconds};
