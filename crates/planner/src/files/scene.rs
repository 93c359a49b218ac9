//! From a scene's description to a scene.

use std::path::Path;

use hyperframes::{Object, Scene, Shape};
use tasks::{SceneSpec, ShapeSpec};

use super::{invalid, invalid_at};
use crate::Failure;

/// Reads a `.toml`, `.yaml` or `.json` scene file.
pub fn scene_from_file(path: impl AsRef<Path>) -> Result<Scene, Failure> {
    let path = path.as_ref();
    scene_from_spec(&SceneSpec::read(path).map_err(invalid)?).map_err(invalid_at(path.display()))
}

/// Sets up the objects of a task's `scene`.
pub fn scene_from_spec(spec: &SceneSpec) -> Result<Scene, Failure> {
    let mut scene = Scene::new();
    for (index, object) in spec.objects.iter().enumerate() {
        let shape = match object.shape {
            ShapeSpec::Box(lengths) => Shape::Box { lengths },
            ShapeSpec::Sphere(radius) => Shape::Sphere { radius },
            ShapeSpec::Cylinder { radius, length } => Shape::Cylinder { radius, length },
            ShapeSpec::Capsule { radius, length } => Shape::Capsule { radius, length },
        };
        let object =
            Object { name: object.name.clone(), shape, pose: object.pose.into(), margin: object.margin };
        scene.add(object).map_err(invalid_at(format_args!("objects[{index}]")))?;
    }
    Ok(scene)
}
