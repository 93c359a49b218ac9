//! The robots that need no files.

use tasks::unknown_name;

use super::invalid;
use crate::Failure;

/// What `model = "NAME"` stands for.
pub(super) struct BuiltInRobot {
    pub(super) name: &'static str,
    pub(super) urdf: &'static str,
    pub(super) srdf: &'static str,
    pub(super) tool: &'static str,
}

const ROBOTS: &[BuiltInRobot] = &[
    BuiltInRobot {
        name: "panda",
        urdf: include_str!("../../assets/panda.urdf"),
        srdf: include_str!("../../assets/panda.srdf"),
        tool: "panda_hand_tcp",
    },
    BuiltInRobot {
        name: "ur5e",
        urdf: include_str!("../../assets/ur5e.urdf"),
        srdf: include_str!("../../assets/ur5e.srdf"),
        tool: "tool0",
    },
    BuiltInRobot {
        name: "planar",
        urdf: include_str!("../../assets/planar.urdf"),
        srdf: include_str!("../../assets/base_to_tool.srdf"),
        tool: "tool",
    },
    BuiltInRobot {
        name: "positioner",
        urdf: include_str!("../../assets/positioner.urdf"),
        srdf: include_str!("../../assets/base_to_tool.srdf"),
        tool: "tool",
    },
];

/// Whether `model` may be this.
pub fn is_built_in_robot(name: &str) -> bool {
    BuiltInRobot::named(name).is_ok()
}

impl BuiltInRobot {
    /// The group that is planned by default.
    pub(super) const GROUP: &str = "arm";

    pub(super) fn named(name: &str) -> Result<&'static Self, Failure> {
        let unknown = || invalid(unknown_name("model", name, ROBOTS.iter().map(|robot| robot.name)));
        ROBOTS.iter().find(|robot| robot.name == name).ok_or_else(unknown)
    }
}
