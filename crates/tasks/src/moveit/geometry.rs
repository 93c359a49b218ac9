//! Frames, poses and shapes, as ROS messages write them.

use std::path::PathBuf;

use nalgebra::{Isometry3, UnitQuaternion, Vector3};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::numbers::{Finite, NonNegative, Numbers};
use crate::{MeshSpec, ShapeSpec};

message!(Header { frame_id: String } unread { seq, stamp });
message!(Point { x: Finite, y: Finite, z: Finite });
message!(Quaternion { x: Finite, y: Finite, z: Finite, w: Finite });
message!(Pose { position: Point, orientation: Quaternion });
message!(Transform { translation: Point, rotation: Quaternion });
message!(Primitive { r#type: Constant, dimensions: Vec<NonNegative> } unread { polygon });
message!(Mesh { vertices: Vec<Point>, triangles: Vec<Triangle>, resource: String, dimensions: Option<Numbers<3>> });

/// A list whose content is not supported, so that it must be empty.
pub(super) type Unsupported = Vec<IgnoredAny>;

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected 3 vertex indices")]
pub(super) enum Triangle {
    List([u32; 3]),
    Message { vertex_indices: [u32; 3] },
}

/// One of a message's constants: its number, its name, or the one-byte string of a ROS 2 dump.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a constant's number or name")]
pub(super) enum Constant {
    Number(u8),
    Text(String),
}

impl Default for Constant {
    fn default() -> Self {
        Self::Number(0)
    }
}

impl Constant {
    /// Its name among `names`, which are numbered from `first`.
    pub(super) fn name(&self, key: &str, first: u8, names: &[&'static str]) -> Result<&'static str, String> {
        let numbered = |number: u8| names.get(usize::from(number.checked_sub(first)?));
        let (name, shown) = match self {
            Self::Number(number) => (numbered(*number), number.to_string()),
            Self::Text(text) => match text.as_bytes() {
                &[byte] => (numbered(byte), text.escape_debug().to_string()),
                _ => (names.iter().find(|name| name.eq_ignore_ascii_case(text)), text.clone()),
            },
        };
        name.copied().ok_or_else(|| crate::unknown_name(key, &shown, names))
    }
}

impl Header {
    /// Empty for the planning frame. tf1 wrote a slash in front.
    pub(super) fn frame(&self) -> &str {
        self.frame_id.trim_start_matches('/')
    }
}

impl Point {
    pub(super) fn vector(&self) -> Vector3<f64> {
        Vector3::new(self.x.into(), self.y.into(), self.z.into())
    }
}

impl Quaternion {
    /// Normalised, as MoveIt does. There is none if it is left out or all zero.
    pub(super) fn rotation(&self) -> Option<UnitQuaternion<f64>> {
        let parts = nalgebra::Vector4::from([self.x, self.y, self.z, self.w].map(f64::from));
        (parts.amax() > 0.0).then(|| UnitQuaternion::new_normalize((parts / parts.amax()).into()))
    }
}

impl Pose {
    pub(super) fn isometry(&self) -> Isometry3<f64> {
        Isometry3::from_parts(self.position.vector().into(), self.orientation.rotation().unwrap_or_default())
    }

    /// Whether it is placed somewhere, but with no orientation. Messages leave unused poses all zero.
    pub(super) fn lacks_orientation(&self) -> bool {
        self.orientation.rotation().is_none() && self.position.vector() != Vector3::zeros()
    }
}

impl Transform {
    pub(super) fn isometry(&self) -> Isometry3<f64> {
        Isometry3::from_parts(self.translation.vector().into(), self.rotation.rotation().unwrap_or_default())
    }
}

impl Primitive {
    pub(super) fn kind(&self) -> Result<&'static str, String> {
        self.r#type.name("type", 1, &["box", "sphere", "cylinder", "cone", "prism"])
    }

    /// A cone becomes the cylinder around it.
    pub(super) fn shape(&self) -> Result<ShapeSpec, String> {
        let dimensions: Vec<f64> = self.dimensions.iter().map(|&length| length.into()).collect();
        let wanted = match (self.kind()?, &dimensions[..]) {
            ("box", &[x, y, z]) => return Ok(ShapeSpec::Box([x, y, z])),
            ("sphere", &[radius]) => return Ok(ShapeSpec::Sphere(radius)),
            ("cylinder" | "cone", &[length, radius]) => return Ok(ShapeSpec::Cylinder { radius, length }),
            ("prism", _) => return Err("a prism is not supported; give a mesh or a box".into()),
            ("box", _) => "[x, y, z]",
            ("sphere", _) => "[radius]",
            _ => "[height, radius]",
        };
        Err(format!("a {}'s `dimensions` are {wanted}, but {} are given", self.kind()?, dimensions.len()))
    }
}

impl Mesh {
    pub(super) fn shape(&self) -> Result<ShapeSpec, String> {
        let indices = |(Triangle::List(vertex_indices) | Triangle::Message { vertex_indices }): &Triangle| {
            *vertex_indices
        };
        Ok(ShapeSpec::Mesh(match (self.resource.is_empty(), self.triangles.is_empty(), &self.dimensions) {
            (true, false, None) => MeshSpec::Inline {
                vertices: self.vertices.iter().map(|vertex| vertex.vector().into()).collect(),
                triangles: self.triangles.iter().map(indices).collect(),
            },
            (false, true, scale) => MeshSpec::File {
                uri: self.resource.clone(),
                folder: PathBuf::new(),
                scale: scale.as_ref().map_or([1.0; 3], |scale| scale.0),
            },
            _ => return Err("a mesh has `vertices` and `triangles`, or `resource` and `dimensions`".into()),
        }))
    }
}
