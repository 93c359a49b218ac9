//! MoveIt's files: planning scenes, motion requests and `joint_limits.yaml`.
//!
//! Messages have no YAML schema. Both forms in use are read: dumps by `rostopic` and `ros2 topic`, with
//! numbered constants and tables for points, and MotionBenchMaker's, with names and lists.

/// Defines a message. A field that is left out is empty, as in ROS, but an unknown one is an error.
/// The `unread` fields bear on neither the geometry nor the motion.
macro_rules! message {
    ($name:ident { $($field:ident: $type:ty),* $(,)? } $(unread { $($unread:ident),* $(,)? })?) => {
        #[derive(Default, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub(crate) struct $name {
            $(pub(super) $field: $type,)*
            $($(#[allow(dead_code)] $unread: serde::de::IgnoredAny,)*)?
        }
    };
}

mod geometry;
mod joint_limits;
mod objects;
mod request;
mod scene;
mod state;

pub use joint_limits::{JointLimits, JointLimitsFile};
pub use request::MotionRequest;
pub use scene::SceneContext;
pub(crate) use scene::scene;
pub use state::RobotState;
