//! MoveIt's collision objects, each of which may have several shapes.

use std::collections::BTreeMap;

use super::geometry::{Constant, Header, Mesh, Pose, Primitive, Unsupported};
use crate::numbers::NonNegative;
use crate::{ObjectSpec, ShapeSpec};

message!(CollisionObject {
    header: Header,
    id: String,
    pose: Pose,
    primitives: Vec<Primitive>,
    primitive_poses: Vec<Pose>,
    meshes: Vec<Mesh>,
    mesh_poses: Vec<Pose>,
    planes: Unsupported,
    operation: Constant,
} unread { r#type, plane_poses, subframe_names, subframe_poses });

message!(AttachedObject {
    link_name: String,
    object: CollisionObject,
    touch_links: Vec<String>,
    weight: NonNegative,
} unread { detach_posture });

/// The objects that are left once each message's operation is applied: the shapes under each id.
#[derive(Default)]
pub(super) struct Objects {
    pub(super) by_id: BTreeMap<String, Vec<ObjectSpec>>,
    pub(super) warnings: Vec<String>,
}

impl Objects {
    pub(super) fn apply(&mut self, object: &CollisionObject) -> Result<(), String> {
        self.apply_unnamed(object).map_err(|why| format!("object `{}`: {why}", object.id))
    }

    pub(super) fn attach(&mut self, attached: &AttachedObject) -> Result<(), String> {
        let AttachedObject { link_name, object, touch_links, weight, .. } = attached;
        if object.operation()? != "add" || link_name.is_empty() {
            return Err(format!("attached object `{}` needs a `link_name` and the operation ADD", object.id));
        }
        self.apply(object)?;
        let shapes = self.by_id.entry(object.id.clone()).or_default();
        let share = f64::from(*weight) / shapes.len() as f64;
        for shape in shapes {
            shape.frame.take_if(|frame| frame.is_empty() || frame == link_name);
            shape.attached_to = Some(link_name.clone());
            shape.touch = touch_links.iter().filter(|&link| link != link_name).cloned().collect();
            shape.touch.push(link_name.clone());
            shape.mass = Some(share).filter(|&mass| mass > 0.0);
        }
        Ok(())
    }

    fn apply_unnamed(&mut self, object: &CollisionObject) -> Result<(), String> {
        match object.operation()? {
            "remove" if object.id.is_empty() => self.by_id.clear(),
            "remove" => drop(self.by_id.remove(&object.id)),
            "move" => return Err("the operation MOVE is not supported; ADD it in its new place".into()),
            operation => {
                let shapes = object.shapes(&mut self.warnings)?;
                let held = self.by_id.entry(object.id.clone()).or_default();
                if operation == "add" && !std::mem::take(held).is_empty() {
                    self.warnings
                        .push(format!("object `{}` is added twice; the last replaces it", object.id));
                }
                for mut shape in shapes {
                    if !held.is_empty() {
                        shape.name = format!("{}#{}", object.id, held.len() + 1);
                    }
                    held.push(shape);
                }
            }
        }
        Ok(())
    }
}

impl CollisionObject {
    fn operation(&self) -> Result<&'static str, String> {
        self.operation.name("operation", 0, &["add", "remove", "append", "move"])
    }

    fn shapes(&self, warnings: &mut Vec<String>) -> Result<Vec<ObjectSpec>, String> {
        if !self.planes.is_empty() {
            return Err("a plane is not supported; give a box that covers the robot's reach".into());
        }
        if self.id.is_empty() || self.primitives.len() + self.meshes.len() == 0 {
            return Err("it needs an `id`, and a primitive or a mesh".into());
        }
        let mut warn = |what: &str| warnings.push(format!("object `{}`: {what}", self.id));
        if self.primitives.iter().any(|primitive| primitive.kind() == Ok("cone")) {
            warn("a cone is replaced by the cylinder around it");
        }
        let mut poses = self.primitive_poses.iter().chain(&self.mesh_poses).chain([&self.pose]);
        if poses.any(Pose::lacks_orientation) {
            warn("a pose has no orientation, so it is not turned");
        }
        let primitives = self.primitives.iter().map(Primitive::shape).collect::<Result<_, _>>()?;
        let meshes = self.meshes.iter().map(Mesh::shape).collect::<Result<_, _>>()?;
        let mut shapes = self.place("primitive_poses", primitives, &self.primitive_poses)?;
        shapes.extend(self.place("mesh_poses", meshes, &self.mesh_poses)?);
        Ok(shapes)
    }

    /// Shapes without a pose of their own are at the object's.
    fn place(&self, key: &str, shapes: Vec<ShapeSpec>, poses: &[Pose]) -> Result<Vec<ObjectSpec>, String> {
        if poses.len() > shapes.len() {
            return Err(format!("`{key}` has {} poses for {} shapes", poses.len(), shapes.len()));
        }
        let place = |(index, shape)| {
            let pose = self.pose.isometry() * poses.get(index).map(Pose::isometry).unwrap_or_default();
            let frame = Some(self.header.frame().into());
            ObjectSpec { frame, is_from_moveit: true, ..ObjectSpec::new(self.id.clone(), shape, pose) }
        };
        Ok(shapes.into_iter().enumerate().map(place).collect())
    }
}
