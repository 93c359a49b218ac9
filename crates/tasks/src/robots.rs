//! One robot, or several on one clock.

use std::fmt;
use std::path::Path;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::format::Document;
use crate::schema::describe;
use crate::source::{Part, anchor_source};
use crate::table::{Table, distinct};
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
        #[derive(serde::Deserialize)]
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

impl<'de> Deserialize<'de> for Robots {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(RobotsVisitor)
    }
}

describe!([] Robots, |generator| {
    "anyOf": [generator.subschema_for::<RobotSpec>(), generator.subschema_for::<Vec<RobotSpec>>()]
});

struct RobotsVisitor;

impl<'de> Visitor<'de> for RobotsVisitor {
    type Value = Robots;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(Robots::EXPECTED)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Robots, A::Error> {
        let robot = RobotSpec::from_map(map)?;
        if robot.name.is_some() || robot.parent.is_some() {
            return Err(de::Error::custom("`name` and `base.parent` are for the robots of a list"));
        }
        Ok(Robots(vec![robot]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Robots, A::Error> {
        Robots::from_list(Vec::deserialize(SeqAccessDeserializer::new(list))?).map_err(de::Error::custom)
    }
}
