//! From a scene's description to a scene.

use std::path::Path;
use std::sync::Arc;

use hyperframes::{Geometry, Mesh, Object, Scene, Shape, Vec3};
use solids::Points;
use tasks::{CloudSpec, MeshSpec, ObjectSpec, SceneSpec, ShapeSpec};

use super::cache::{Cache, on_own_pool};
use super::cloud::{Clouds, Placement, Scanned};
use super::geometry::MeshSearch;
use super::moveit::Frames;
use super::{OnInput, invalid, invalid_at};
use crate::Failure;

/// How many of a batch's meshes are kept.
const MESHES_KEPT: usize = 256;

/// Reads a `.toml`, `.yaml` or `.json` scene file, as [`scene_from_spec`] sets it up.
pub fn scene_from_file(path: impl AsRef<Path>) -> Result<Scene, Failure> {
    let path = path.as_ref();
    scene_from_spec(&SceneSpec::read(path).map_err(invalid)?).map_err(invalid_at(path.display()))
}

/// Sets up the objects of a task's `scene`, and reads the files that they name. There is no robot here,
/// so its points stay in a cloud, and its links are not known as frames. Warnings become `tracing` events.
pub fn scene_from_spec(spec: &SceneSpec) -> Result<Scene, Failure> {
    let mut notes = spec.context.warnings.clone();
    let shapes = Shapes::new();
    let objects = shapes.read(&spec.objects, &|_| {}, &mut notes)?;
    let scene = shapes.set_up(objects, &Frames { scene: &spec.context, robot: None }, None, &mut notes)?;
    notes.iter().for_each(|note| tracing::warn!("{note}"));
    Ok(scene)
}

/// The meshes and clouds of a batch, each read once.
pub(super) struct Shapes {
    meshes: Cache<MeshSpec, Result<Arc<Mesh>, String>>,
    clouds: Clouds,
}

/// An object's geometry, with its file read.
pub(super) enum Read<'a> {
    Solid(Shape),
    Scan(&'a CloudSpec, Arc<Points>),
}

impl Shapes {
    pub(super) fn new() -> Self {
        Self { meshes: Cache::with_capacity(MESHES_KEPT), clouds: Clouds::new() }
    }

    pub(super) fn read<'a>(
        &self,
        objects: impl IntoIterator<Item = &'a ObjectSpec>,
        on_input: &OnInput,
        notes: &mut Vec<String>,
    ) -> Result<Vec<(&'a ObjectSpec, Read<'a>)>, Failure> {
        let read = |object: &'a ObjectSpec| {
            let shape = self.shape(&object.shape, on_input, notes).map_err(at(object))?;
            Ok((object, shape))
        };
        objects.into_iter().map(read).collect()
    }

    fn shape<'a>(
        &self,
        spec: &'a ShapeSpec,
        on_input: &OnInput,
        notes: &mut Vec<String>,
    ) -> Result<Read<'a>, String> {
        Ok(Read::Solid(match *spec {
            ShapeSpec::Box(lengths) => Shape::Box { lengths },
            ShapeSpec::Sphere(radius) => Shape::Sphere { radius },
            ShapeSpec::Cylinder { radius, length } => Shape::Cylinder { radius, length },
            ShapeSpec::Capsule { radius, length } => Shape::Capsule { radius, length },
            ShapeSpec::Mesh(ref spec) => {
                let mesh =
                    self.meshes.get(spec, || on_own_pool(|| read_mesh(spec, on_input).map(Arc::new)))?;
                notes.extend_from_slice(mesh.warnings());
                Shape::Mesh(mesh)
            }
            ShapeSpec::Cloud(ref spec) => return Ok(Read::Scan(spec, self.clouds.read(spec, on_input)?)),
        }))
    }

    /// `scanned` is the robot whose points a cloud loses.
    pub(super) fn set_up(
        &self,
        objects: Vec<(&ObjectSpec, Read)>,
        frames: &Frames,
        scanned: Option<Scanned>,
        notes: &mut Vec<String>,
    ) -> Result<Scene, Failure> {
        let mut scene = Scene::new();
        for (object, read) in objects {
            refuse_held(object).map_err(at(object))?;
            let frame =
                object.frame.as_ref().map(|frame| frames.pose(frame)).transpose().map_err(at(object))?;
            let (pose, margin) = (frame.map_or(object.pose, |frame| frame * object.pose), object.margin);
            let shape = match read {
                Read::Solid(shape) => Geometry::Solid(shape),
                Read::Scan(spec, points) => {
                    let placement = Placement { spec: spec.clone(), pose, margin, scanned: scanned.clone() };
                    let (cloud, told) = self.clouds.index(&points, &placement).map_err(at(object))?;
                    notes.extend(told.iter().map(|note| format!("object `{}`: {note}", object.name)));
                    Geometry::Cloud(cloud)
                }
            };
            scene.add(Object { name: object.name.clone(), shape, pose: pose.into(), margin })?;
        }
        Ok(scene)
    }
}

fn read_mesh(spec: &MeshSpec, on_input: &OnInput) -> Result<Mesh, String> {
    match spec {
        MeshSpec::File { uri, folder, scale } => MeshSearch { folder, package_paths: &[], on_input }
            .read(uri, *scale)
            .map_err(|why| why.to_string()),
        MeshSpec::Inline { vertices, triangles } => {
            let vertices = vertices.iter().map(|&[x, y, z]| Vec3::new(x, y, z)).collect();
            Mesh::new(vertices, triangles.to_vec()).map_err(|why| why.to_string())
        }
    }
}

fn refuse_held(object: &ObjectSpec) -> Result<(), String> {
    let keys = [
        ("attached_to", object.attached_to.is_some()),
        ("touch", !object.touch.is_empty()),
        ("mass", object.mass.is_some()),
    ];
    match keys.into_iter().find(|&(_, is_given)| is_given) {
        Some((key, _)) => Err(format!("`{key}` is not supported by this version")),
        None => Ok(()),
    }
}

fn at(object: &ObjectSpec) -> impl FnOnce(String) -> Failure {
    move |why| invalid(format_args!("object `{}`: {why}", object.name))
}
