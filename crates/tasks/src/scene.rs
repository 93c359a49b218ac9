//! The obstacles around a robot.

use std::path::Path;

use nalgebra::Isometry3;
use serde::Deserialize;

use crate::Error;
use crate::numbers::{NonNegative, Numbers};
use crate::pose::keys_with_pose;
use crate::source::{Part, read_part};
use crate::table::{Table, at_most_one, deserialize_as_table, distinct};

/// The `scene` table, or a scene file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SceneSpec {
    /// No two share a name.
    pub objects: Vec<ObjectSpec>,
}

/// One obstacle.
#[derive(Clone, Debug, PartialEq)]
pub struct ObjectSpec {
    /// What results and errors call it.
    pub name: String,
    /// Centred on its own origin.
    pub shape: ShapeSpec,
    /// In the world frame.
    pub pose: Isometry3<f64>,
    /// Replaces the robot's margin, in metres.
    pub margin: Option<f64>,
}

/// A primitive, in metres.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum ShapeSpec {
    /// By its full side lengths.
    Box([f64; 3]),
    /// By its radius.
    Sphere(f64),
    /// Along z.
    Cylinder { radius: f64, length: f64 },
    /// Along z; `length` is between the centres of its caps.
    Capsule { radius: f64, length: f64 },
}

impl SceneSpec {
    /// Reads a scene file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        read_part(path.as_ref())
    }
}

#[derive(Deserialize)]
pub(crate) struct SceneKeys {
    objects: Option<Vec<ObjectSpec>>,
}

impl Table for SceneSpec {
    type Keys = SceneKeys;
    const EXPECTED: &str = "a table with `objects`";
    /// These mark a MoveIt planning scene.
    const RESERVED: &[&str] = &["world", "robot_state", "robot_model_name"];

    fn from_keys(keys: SceneKeys) -> Result<Self, String> {
        let objects = keys.objects.unwrap_or_default();
        distinct("object", objects.iter().map(|object| &object.name))?;
        Ok(Self { objects })
    }
}
deserialize_as_table!(SceneSpec);

impl Part for SceneSpec {
    const SEVERAL: Option<&str> = None;

    fn anchor(&mut self, _file: &Path) {}
}

keys_with_pose!(ObjectKeys {
    name: String,
    r#box: Option<Numbers<3, NonNegative>>,
    sphere: Option<NonNegative>,
    cylinder: Option<Rod>,
    capsule: Option<Rod>,
    margin: Option<NonNegative>,
});

impl Table for ObjectSpec {
    type Keys = ObjectKeys;
    const EXPECTED: &str = "a table with a `name` and a shape";
    const RESERVED: &[&str] = &["mesh", "cloud", "attached_to", "touch", "mass"];

    fn from_keys(keys: ObjectKeys) -> Result<Self, String> {
        let pose = keys.pose()?.complete();
        let shape = at_most_one([
            ("box", keys.r#box.map(|sides| ShapeSpec::Box(sides.0))),
            ("sphere", keys.sphere.map(|radius| ShapeSpec::Sphere(radius.into()))),
            ("cylinder", keys.cylinder.map(|Rod(radius, length)| ShapeSpec::Cylinder { radius, length })),
            ("capsule", keys.capsule.map(|Rod(radius, length)| ShapeSpec::Capsule { radius, length })),
        ])?;
        let shape = shape.ok_or("give a shape: `box`, `sphere`, `cylinder` or `capsule`")?;
        Ok(Self { name: keys.name, shape, pose, margin: keys.margin.map(f64::from) })
    }
}
deserialize_as_table!(ObjectSpec);

/// A radius and a length. Other formats disagree on their order, so a list is not accepted.
pub(crate) struct Rod(f64, f64);

#[derive(Deserialize)]
pub(crate) struct RodKeys {
    radius: NonNegative,
    length: NonNegative,
}

impl Table for Rod {
    type Keys = RodKeys;
    const EXPECTED: &str = "a table with `radius` and `length`";

    fn from_keys(keys: RodKeys) -> Result<Self, String> {
        Ok(Self(keys.radius.into(), keys.length.into()))
    }
}
deserialize_as_table!(Rod);
