//! One robot, or several on one clock.

use std::path::Path;

use serde::{Deserialize, de};

use crate::format::Document;
use crate::forms::deserialize_by_form;
use crate::schema::describe;
use crate::source::{Part, anchor_source};
use crate::table::distinct;
use crate::{Error, RobotSpec, Source};

/// The most robots in a list.
const MAX_ROBOTS: usize = 64;

/// The value of `robot`: one robot without a name, or a list of robots with distinct names.
#[derive(Clone, Debug, PartialEq)]
pub struct Robots(pub Vec<RobotSpec>);

impl Robots {
    /// Reads a robot file. It holds a robot's keys, or a list of robots, or either under `robot` as a
    /// task does. There, and only there, it may name another file.
    pub fn read(path: impl AsRef<Path>) -> Result<Source<Self>, Error> {
        #[derive(Deserialize)]
        struct Holder {
            robot: Source<Robots>,
        }
        let path = path.as_ref();
        let mut source = Document::read(path, false, |document| {
            if document.has_key("robot") {
                document.get().map(|holder: Holder| holder.robot)
            } else {
                document.get().map(Source::Inline)
            }
        })?;
        anchor_source(&mut source, path);
        Ok(source)
    }

    fn from_one(robot: RobotSpec) -> Result<Self, &'static str> {
        if robot.name.is_some() || robot.parent.is_some() {
            return Err("`name` and `base.parent` are for the robots of a list");
        }
        Ok(Self(vec![robot]))
    }

    fn from_list(robots: Vec<RobotSpec>) -> Result<Self, String> {
        if !(1..=MAX_ROBOTS).contains(&robots.len()) {
            return Err(format!("a list has from 1 to {MAX_ROBOTS} robots, not {}", robots.len()));
        }
        if let Some(index) = robots.iter().position(|robot| robot.name.is_none()) {
            return Err(format!("each robot of a list needs a `name`, and robot[{index}] has none"));
        }
        distinct("robot", robots.iter().flat_map(|robot| &robot.name))?;
        Ok(Self(robots))
    }
}

impl Part for Robots {
    const EXPECTED: &str = "a table with `urdf` or `model`, or a list of them";

    fn anchor(&mut self, file: &Path) {
        self.0.iter_mut().for_each(|robot| robot.anchor(file));
    }
}

deserialize_by_form!(Robots, Robots::EXPECTED, {
    table(robot) => Robots::from_one(RobotSpec::deserialize(robot)?).map_err(de::Error::custom),
    list(robots) => Robots::from_list(Vec::deserialize(robots)?).map_err(de::Error::custom),
});

describe!([] Robots, |generator| {
    "anyOf": [generator.subschema_for::<RobotSpec>(), generator.subschema_for::<Vec<RobotSpec>>()]
});
