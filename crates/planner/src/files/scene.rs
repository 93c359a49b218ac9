//! From a scene's description to a scene.

use std::path::Path;
use std::sync::Arc;

use hyperframes::{Geometry, Mesh, Object, Scene, Shape, Vec3};
use solids::Points;
use tasks::{CloudSpec, MeshSpec, ObjectSpec, SceneSpec, ShapeSpec};

use super::cache::{Cache, Same, on_own_pool};
use super::cloud::{Clouds, Placement, Scanned, Seen};
use super::geometry::MeshSearch;
use super::moveit::Frames;
use super::{OnInput, held, invalid, invalid_at};
use crate::{Cell, Failure, Robot};

/// How many of a batch's meshes are kept.
const MESHES_KEPT: usize = 256;

/// Reads a `.toml`, `.yaml` or `.json` scene file, as [`scene_from_spec`] sets it up.
pub fn scene_from_file(path: impl AsRef<Path>) -> Result<Scene, Failure> {
    let path = path.as_ref();
    scene_from_spec(&SceneSpec::read(path).map_err(invalid)?).map_err(invalid_at(path.display()))
}

/// Sets up the objects of a task's `scene`, and reads the files that they name. There is no robot here,
/// so its points stay in a cloud, and its links are not known as frames. Warnings become `tracing` events.
/// `attached_to` and `mass` need a cell, which [`Runner::load`](super::Runner::load) gives.
pub fn scene_from_spec(spec: &SceneSpec) -> Result<Scene, Failure> {
    let mut notes = spec.context.warnings.clone();
    let shapes = Shapes::new();
    let objects = shapes.read(&spec.objects, &|_| {}, &mut notes)?;
    if let Some(object) =
        spec.objects.iter().find(|object| object.attached_to.is_some() || object.mass.is_some())
    {
        return Err(at(object)(
            "`attached_to` and `mass` need a robot; load the scene as part of a task".into(),
        ));
    }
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
            if matches!(&shape, Read::Solid(Shape::Mesh(mesh)) if !mesh.is_closed()) {
                notes.push(format!("object `{}`: its mesh is not closed, so an open part is only a surface, with nothing inside", object.name));
            }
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

    /// The robot takes hold of its objects first, so that clouds lose their points with its own.
    pub(super) fn cell(
        &self,
        robot: &Arc<Robot>,
        objects: Vec<(&ObjectSpec, Read)>,
        frames: &Frames,
        (start, seen): (Option<Vec<f64>>, Option<Seen>),
        notes: &mut Vec<String>,
    ) -> Result<Cell, Failure> {
        let (mut cell, all) = (Cell::new(robot.clone(), Scene::new()), specs(&objects));
        for (object, read) in &objects {
            let Some(link) = &object.attached_to else { continue };
            let Read::Solid(shape) = read else {
                return Err(at(object)("a point cloud cannot be held".into()));
            };
            let touch = held::touch(object, &all, Some(robot)).map_err(at(object))?;
            held::hold(&mut cell, (object, link), (shape.clone(), touch), frames, start.as_deref())
                .map_err(at(object))?;
        }
        let scanned = Some(Scanned { robot: Same(cell.robot().clone()), seen });
        cell.scene = self.set_up(objects, frames, scanned, notes)?;
        for object in all {
            object.mass.map_or(Ok(()), |mass| cell.set_mass(&object.name, mass))?;
        }
        Ok(cell)
    }

    /// The objects that are not held. `scanned` is the robot whose points a cloud loses.
    fn set_up(
        &self,
        objects: Vec<(&ObjectSpec, Read)>,
        frames: &Frames,
        scanned: Option<Scanned>,
        notes: &mut Vec<String>,
    ) -> Result<Scene, Failure> {
        let (mut scene, all) = (Scene::new(), specs(&objects));
        for (object, read) in objects.into_iter().filter(|(object, _)| object.attached_to.is_none()) {
            let frame =
                object.frame.as_ref().map(|frame| frames.pose(frame)).transpose().map_err(at(object))?;
            let (pose, margin) = (frame.map_or(object.pose, |frame| frame * object.pose), object.margin);
            let shape = match read {
                Read::Solid(shape) => Geometry::Solid(shape),
                Read::Scan(spec, points) => {
                    let scanned = scanned
                        .as_ref()
                        .zip(frames.robot)
                        .map(|(scanned, loaded)| scanned.for_cloud(spec, loaded));
                    let placement = Placement {
                        spec: spec.clone(),
                        pose,
                        scanned: scanned.transpose().map_err(at(object))?,
                    };
                    let (cloud, told) = self.clouds.index(&points, &placement).map_err(at(object))?;
                    notes.extend(told.iter().map(|note| format!("object `{}`: {note}", object.name)));
                    Geometry::Cloud(cloud)
                }
            };
            scene.add(Object { name: object.name.clone(), shape, pose: pose.into(), margin })?;
            let touch =
                held::touch(object, &all, frames.robot.map(|loaded| &*loaded.robot)).map_err(at(object))?;
            scene.set_touch(&object.name, touch)?;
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

fn specs<'a>(objects: &[(&'a ObjectSpec, Read)]) -> Vec<&'a ObjectSpec> {
    objects.iter().map(|(object, _)| *object).collect()
}

fn at(object: &ObjectSpec) -> impl FnOnce(String) -> Failure {
    move |why| invalid(format_args!("object `{}`: {why}", object.name))
}
