//! The schema of task, robot and scene files, and their reading. TOML, YAML and JSON share it.
//! MoveIt's planning scenes, motion requests and joint limits are read into the same types.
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

mod adapt;
mod array;
mod error;
mod fault;
mod follow;
mod format;
mod forms;
mod goal;
mod joints;
mod moveit;
mod node;
mod numbers;
mod pareto;
mod pose;
mod records;
mod robot;
mod robots;
mod scene;
mod schema;
mod shape;
mod source;
mod start;
mod state;
mod step;
mod table;
mod task;
mod terms;
mod waypoints;

pub use adapt::{AdaptSpec, DemonstrationSpec, MinimizeSpec};
pub use array::Array;
pub use error::{Error, Origin, unknown_name};
pub use follow::{FollowSpec, Vectors};
pub use format::{Format, MAX_BYTES, MAX_DEPTH};
pub use goal::{GoalSpec, PoseGoalSpec, ReachSpec};
pub use joints::{ByJoint, LimitSpec, LimitsSpec};
pub use moveit::{JointLimits, JointLimitsFile, MotionRequest, RobotState, SceneContext};
pub use pareto::{ChoiceSpec, EncodingSpec, ParetoSpec, PreferenceSpec, RuleSpec};
pub use pose::{PoseSpec, unit_quaternion};
pub use records::{Record, Records};
pub use robot::{Description, FrameSpec, Planned, RobotSpec};
pub use robots::Robots;
pub use scene::{ObjectSpec, SceneSpec};
pub use schema::json_schema;
pub use shape::{CloudSpec, ExcludedBox, MeshSpec, ShapeSpec};
pub use source::Source;
pub use start::Takeover;
pub use state::State;
pub use step::{AttachSpec, StepSpec};
pub use task::{SeedingSpec, Task, timeout_from_seconds};
pub use terms::{KeepSpec, TermsSpec};
pub use waypoints::{WaypointSpec, Waypoints};
