//! The obstacles around a robot.

use std::path::Path;

use nalgebra::Isometry3;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::format::Document;
use crate::moveit::{self, SceneContext};
use crate::numbers::{NonNegative, Numbers};
use crate::pose::keys_with_pose;
use crate::shape::Rod;
use crate::source::{Part, anchor};
use crate::table::{Table, at_most_one, deserialize_as_table, distinct};
use crate::{CloudSpec, Error, MeshSpec, ShapeSpec};

/// These mark a MoveIt planning scene.
const MOVEIT_KEYS: [&str; 3] = ["world", "robot_state", "robot_model_name"];

/// The `scene` table, or a scene file.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SceneSpec {
    /// No two share a name.
    pub objects: Vec<ObjectSpec>,
    /// What else a MoveIt planning scene says. It is empty for any other scene.
    pub context: SceneContext,
}

/// One obstacle.
#[derive(Clone, Debug, PartialEq)]
pub struct ObjectSpec {
    /// What results and errors call it.
    pub name: String,
    /// Its geometry.
    pub shape: ShapeSpec,
    /// In `frame`; without one, in the frame of `attached_to`, or else the world's.
    pub pose: Isometry3<f64>,
    /// A frame that a MoveIt message names: a link, or one of the [`SceneContext`].
    pub frame: Option<String>,
    /// Replaces the robot's margin, in metres.
    pub margin: Option<f64>,
    /// The link that holds it.
    pub attached_to: Option<String>,
    /// Links or objects that may always touch it.
    pub touch: Vec<String>,
    /// In kilograms.
    pub mass: Option<f64>,
    /// Whether it is a shape of a MoveIt message.
    pub is_from_moveit: bool,
}

impl ObjectSpec {
    /// Fixed in the world, with every other key at its default.
    pub fn new(name: String, shape: ShapeSpec, pose: Isometry3<f64>) -> Self {
        Self {
            name,
            shape,
            pose,
            frame: None,
            margin: None,
            attached_to: None,
            touch: Vec::new(),
            mass: None,
            is_from_moveit: false,
        }
    }
}

impl SceneSpec {
    /// Reads a scene file, or a MoveIt planning scene, which is known by its keys.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let mut scene = Document::read(path, false, |document| {
            if MOVEIT_KEYS.iter().any(|key| document.has_key(key)) {
                document.get().and_then(|message| moveit::scene(message).map_err(|why| document.error(why)))
            } else {
                document.get()
            }
        })?;
        scene.anchor(path);
        Ok(scene)
    }
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct SceneKeys {
    /// The obstacles, each with a name of its own.
    objects: Option<Vec<ObjectSpec>>,
}

impl Table for SceneSpec {
    type Keys = SceneKeys;
    const EXPECTED: &str = "a table with `objects`";

    fn misplaced(key: &str) -> Option<String> {
        let advice = "put that in a file of its own, and give the file's name as `scene`";
        MOVEIT_KEYS.contains(&key).then(|| format!("`{key}` is part of a MoveIt planning scene; {advice}"))
    }

    fn from_keys(keys: SceneKeys) -> Result<Self, String> {
        let objects = keys.objects.unwrap_or_default();
        distinct("object", objects.iter().map(|object| &object.name))?;
        Ok(Self { objects, context: SceneContext::default() })
    }
}
deserialize_as_table!(SceneSpec);

impl Part for SceneSpec {
    const EXPECTED: &str = <Self as Table>::EXPECTED;

    fn anchor(&mut self, file: &Path) {
        for object in &mut self.objects {
            match &mut object.shape {
                ShapeSpec::Mesh(MeshSpec::File { folder, .. }) => anchor(folder, file),
                ShapeSpec::Cloud(cloud) => anchor(&mut cloud.file, file),
                _ => {}
            }
        }
    }
}

keys_with_pose!(ObjectKeys {
    /// What results and errors call it.
    name: String,
    /// Full side lengths.
    r#box: Option<Numbers<3, NonNegative>>,
    /// The radius.
    sphere: Option<NonNegative>,
    /// Along z.
    cylinder: Option<Rod>,
    /// Along z; the length is between the centres of the caps.
    capsule: Option<Rod>,
    /// A solid if it is closed, and otherwise a surface.
    mesh: Option<MeshSpec>,
    /// A scan. The robot's own points at the start are left out.
    cloud: Option<CloudSpec>,
    /// Replaces the robot's margin.
    margin: Option<NonNegative>,
    /// The link that holds it, and in whose frame it is posed.
    attached_to: Option<String>,
    /// Links or objects that may always touch it.
    touch: Option<Vec<String>>,
    /// In kilograms.
    mass: Option<NonNegative>,
});

impl Table for ObjectSpec {
    type Keys = ObjectKeys;
    const EXPECTED: &str = "a table with a `name` and a shape";

    fn from_keys(keys: ObjectKeys) -> Result<Self, String> {
        let pose = keys.pose()?.complete();
        let shape = at_most_one([
            ("box", keys.r#box.map(|sides| ShapeSpec::Box(sides.0))),
            ("sphere", keys.sphere.map(|radius| ShapeSpec::Sphere(radius.into()))),
            ("cylinder", keys.cylinder.map(|Rod(radius, length)| ShapeSpec::Cylinder { radius, length })),
            ("capsule", keys.capsule.map(|Rod(radius, length)| ShapeSpec::Capsule { radius, length })),
            ("mesh", keys.mesh.map(ShapeSpec::Mesh)),
            ("cloud", keys.cloud.map(ShapeSpec::Cloud)),
        ])?;
        let shape = shape.ok_or("give a shape: `box`, `sphere`, `cylinder`, `capsule`, `mesh` or `cloud`")?;
        Ok(Self {
            margin: keys.margin.map(f64::from),
            attached_to: keys.attached_to,
            touch: keys.touch.unwrap_or_default(),
            mass: keys.mass.map(f64::from),
            ..Self::new(keys.name, shape, pose)
        })
    }
}
deserialize_as_table!(ObjectSpec);
