//! The robots, the scene and the example tasks that need no files.

use hyperframes::Scene;
use tasks::{Format, Record, Source, unknown_name};

use super::{invalid, scene_from_spec};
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
];

impl BuiltInRobot {
    /// The group that is planned by default.
    pub(super) const GROUP: &str = "arm";

    pub(super) fn named(name: &str) -> Result<&'static Self, Failure> {
        let unknown = || invalid(unknown_name("model", name, ROBOTS.iter().map(|robot| robot.name)));
        ROBOTS.iter().find(|robot| robot.name == name).ok_or_else(unknown)
    }
}

/// A task to run as a demonstration, or to start one's own from.
#[derive(Debug)]
pub struct Example {
    /// What the command line calls it.
    pub name: &'static str,
    /// What happens in it, in a few words.
    pub about: &'static str,
    /// The text of its task file, in TOML.
    pub task: &'static str,
}

/// Every example. The first is the default.
pub const EXAMPLES: &[Example] = &[
    Example {
        name: "panda",
        about: "A Panda reaches into a shelf, to a pose goal",
        task: include_str!("../../assets/panda.toml"),
    },
    Example {
        name: "ur5e",
        about: "A UR5e moves over a wall, to the quicker of two poses",
        task: include_str!("../../assets/ur5e.toml"),
    },
];

impl Example {
    /// One of [`EXAMPLES`].
    pub fn named(name: &str) -> Result<&'static Self, Failure> {
        let unknown = || invalid(unknown_name("example", name, EXAMPLES.iter().map(|example| example.name)));
        EXAMPLES.iter().find(|example| example.name == name).ok_or_else(unknown)
    }

    /// What its task file is called.
    pub fn file_name(&self) -> String {
        format!("{}.toml", self.name)
    }

    /// Its task, for a [`Runner`](super::Runner).
    pub fn record(&self) -> Record {
        Record::new(self.file_name(), Format::Toml, self.task)
    }
}

/// The table, shelf and cans of the `panda` example, for a robot at the origin.
pub fn shelf_scene() -> Scene {
    let Ok(Some(Source::Inline(spec))) = EXAMPLES[0].record().parse().map(|task| task.scene) else {
        unreachable!("the first example holds its scene");
    };
    scene_from_spec(&spec).expect("the built-in scene is valid")
}
