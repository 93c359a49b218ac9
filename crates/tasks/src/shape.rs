//! The shapes of obstacles.

use std::path::PathBuf;
use std::sync::Arc;

use nalgebra::Isometry3;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::State;
use crate::forms::deserialize_by_form;
use crate::numbers::{Finite, NonNegative, Numbers, Positive};
use crate::pose::keys_with_pose;
use crate::schema::describe;
use crate::table::{Table, deserialize_as_table};

/// In metres. A primitive is centred on its own origin.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum ShapeSpec {
    /// By its full side lengths.
    Box([f64; 3]),
    /// By its radius.
    Sphere(f64),
    /// Along z.
    Cylinder {
        radius: f64,
        length: f64,
    },
    /// Along z; `length` is between the centres of its caps.
    Capsule {
        radius: f64,
        length: f64,
    },
    Mesh(MeshSpec),
    Cloud(CloudSpec),
}

/// Where a mesh's triangles are.
#[derive(Clone, Debug, PartialEq)]
pub enum MeshSpec {
    /// In a file.
    File {
        /// A path or a URI, as in a URDF.
        uri: String,
        /// The folder of the file that names it.
        folder: PathBuf,
        /// Along each of the mesh's own axes.
        scale: [f64; 3],
    },
    /// In a MoveIt message.
    Inline {
        /// In the object's frame.
        vertices: Arc<[[f64; 3]]>,
        /// Indices into `vertices`, which are not yet checked.
        triangles: Arc<[[u32; 3]]>,
    },
}

/// A ball around each point of a scan.
#[derive(Clone, Debug, PartialEq)]
pub struct CloudSpec {
    /// A PCD or PLY file, with points in the object's frame.
    pub file: PathBuf,
    /// Of each ball.
    pub radius: f64,
    /// Points within these are left out.
    pub exclude: Vec<ExcludedBox>,
    /// The state that the robot was in, if it is given.
    pub scanned_at: Option<State>,
}

/// A part of the world in which a cloud's points are left out.
#[derive(Clone, Debug, PartialEq)]
pub struct ExcludedBox {
    /// Full side lengths.
    pub lengths: [f64; 3],
    /// Of its centre, in the world frame.
    pub pose: Isometry3<f64>,
}

/// A radius and a length. Other formats disagree on their order, so a list is not accepted.
pub(crate) struct Rod(pub(crate) f64, pub(crate) f64);

#[derive(Deserialize, JsonSchema)]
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

#[derive(Deserialize, JsonSchema)]
pub(crate) struct MeshKeys {
    /// An STL, OBJ, DAE or PLY file: a path, or a package:// URI.
    file: String,
    /// One factor, or one for each axis; 0.001 for a file in millimetres.
    scale: Option<Scale>,
}

impl Table for MeshSpec {
    type Keys = MeshKeys;
    const EXPECTED: &str = "a table with `file`";

    fn from_keys(keys: MeshKeys) -> Result<Self, String> {
        let scale = keys.scale.map_or([1.0; 3], |scale| scale.0);
        Ok(Self::File { uri: keys.file, folder: PathBuf::new(), scale })
    }
}
deserialize_as_table!(MeshSpec);

struct Scale([f64; 3]);

deserialize_by_form!(Scale, "a number, or a list of 3", {
    number(factor) => Finite::deserialize(factor).map(|factor| Scale([factor.into(); 3])),
    list(factors) => Numbers::<3>::deserialize(factors).map(|factors| Scale(factors.0)),
});

describe!([] Scale, |generator| { "anyOf": [{ "type": "number" }, generator.subschema_for::<Numbers<3>>()] });

#[derive(Deserialize, JsonSchema)]
pub(crate) struct CloudKeys {
    /// A PCD or PLY file.
    file: PathBuf,
    /// Of the ball around each point. It should close the gaps between points.
    radius: Positive,
    /// Boxes in the world frame whose points are left out.
    exclude: Option<Vec<ExcludedBox>>,
    /// The robot's joints during the scan, for removing its own points; by default, where the motion begins.
    scanned_at: Option<State>,
}

impl Table for CloudSpec {
    type Keys = CloudKeys;
    const EXPECTED: &str = "a table with `file` and `radius`";

    fn from_keys(keys: CloudKeys) -> Result<Self, String> {
        Ok(Self {
            file: keys.file,
            radius: keys.radius.into(),
            exclude: keys.exclude.unwrap_or_default(),
            scanned_at: keys.scanned_at,
        })
    }
}
deserialize_as_table!(CloudSpec);

keys_with_pose!(ExcludedKeys {
    /// Full side lengths.
    r#box: Numbers<3, NonNegative>,
});

impl Table for ExcludedBox {
    type Keys = ExcludedKeys;
    const EXPECTED: &str = "a table with `box` and a pose";

    fn from_keys(keys: ExcludedKeys) -> Result<Self, String> {
        Ok(Self { pose: keys.pose()?.complete(), lengths: keys.r#box.0 })
    }
}
deserialize_as_table!(ExcludedBox);
