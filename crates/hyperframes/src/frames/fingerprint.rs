//! What a library remembers of its robot and its scene.
//!
//! It is made of names, and of measures of what the user gave, which are compared with a tolerance. So it
//! does not depend on the sphere cover, on a hash function, or on how a processor rounds.

use std::collections::HashMap;

use lanes::{Pose, Vec3};
use serde::{Deserialize, Serialize};

use super::{FrameError, Site, WorldBox};
use crate::exact::{Core, Solid};
use crate::{Geometry, Object, RobotModel, Scene, Shape};

/// Measures that differ by less than this, or by this share of their size, are the same.
const TOLERANCE: f64 = 1e-7;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Entry {
    name: String,
    measures: Vec<f64>,
}

impl Entry {
    fn new(name: &str, measures: Vec<f64>) -> Self {
        Self { name: name.into(), measures }
    }

    fn matches(&self, other: &Self) -> bool {
        let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= TOLERANCE * a.abs().max(1.0);
        self.name == other.name
            && self.measures.len() == other.measures.len()
            && self.measures.iter().zip(&other.measures).all(is_near)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Fingerprint {
    /// The planned joints, and the links that have solids. A robot that differs in these is another.
    joints: Vec<Entry>,
    links: Vec<Entry>,
    /// What may change for one robot: ranges, margins, its base, its locked joints, and what it holds.
    setup: Vec<Entry>,
    /// Each with a box of the world around it and its margin.
    objects: Vec<(Entry, WorldBox)>,
}

/// How a cell differs from the one that a library is for.
#[derive(Default)]
pub(super) struct Difference {
    pub(super) in_setup: bool,
    /// Objects that are new where they are, by their index in the scene.
    pub(super) arrived: Vec<usize>,
    /// The boxes of those, and of the objects that are no longer where they were.
    pub(super) boxes: Vec<WorldBox>,
}

impl Fingerprint {
    pub(super) fn of(Site { robot, scene, ranges }: Site) -> Self {
        let mut poses = vec![Pose::default(); robot.bodies.len()];
        robot.tree.forward::<f64>((), &vec![0.0; robot.tree.dof()], &mut poses);
        let margins = robot.margins();
        let ranges = ranges.iter().flat_map(|&(lower, upper)| [lower, upper]);
        let mut setup =
            vec![Entry::new("", ranges.chain([margins.own, robot.checked_pairs().count() as f64]).collect())];
        for link in robot.links.iter().filter(|link| !link.solids.is_empty()) {
            let mut measures = vec![link.margins.to_object(None)];
            for placed in &robot.solids[link.solids.clone()] {
                measures.extend(of_solid(&placed.solid));
                measures.extend(of_pose(&poses[placed.body].compose(&placed.solid.pose)));
            }
            setup.push(Entry::new(link.name(), measures));
        }
        setup.sort_by(|a, b| a.name.cmp(&b.name));
        let (joints, links) = identity(robot);
        Self { joints, links, setup, objects: objects(robot, scene) }
    }

    pub(super) fn joint_names(&self) -> impl Iterator<Item = &str> {
        self.joints.iter().map(|joint| joint.name.as_str())
    }

    pub(super) fn check_robot(&self, robot: &RobotModel) -> Result<(), FrameError> {
        let (joints, links) = identity(robot);
        for (kind, known, given) in [("planned joint", &self.joints, joints), ("link", &self.links, links)] {
            let cause = match known.iter().zip(&given).find(|(known, given)| !known.matches(given)) {
                Some((known, given)) if known.name == given.name => {
                    format!("its {kind} `{}` has another geometry", known.name)
                }
                Some((known, given)) => {
                    format!("it has the {kind} `{}` where this has `{}`", known.name, given.name)
                }
                None if known.len() != given.len() => {
                    format!("it has {} {kind}s, and this has {}", known.len(), given.len())
                }
                None => continue,
            };
            return Err(FrameError::OtherRobot(cause));
        }
        Ok(())
    }

    pub(super) fn difference(&self, now: &Self) -> Difference {
        let in_setup = self.setup.len() != now.setup.len()
            || !self.setup.iter().zip(&now.setup).all(|(a, b)| a.matches(b));
        let [arrived, left] = [(now, self), (self, now)].map(|(own, other)| {
            let others: HashMap<_, _> = other.objects.iter().map(|(entry, _)| (&entry.name, entry)).collect();
            let is_new = |entry: &Entry| !others.get(&entry.name).is_some_and(|other| other.matches(entry));
            let objects = own.objects.iter().enumerate();
            objects
                .filter(|(_, (entry, _))| is_new(entry))
                .map(|(index, object)| (index, object.1))
                .collect::<Vec<_>>()
        });
        Difference {
            in_setup,
            boxes: arrived.iter().chain(&left).map(|object| object.1).collect(),
            arrived: arrived.into_iter().map(|object| object.0).collect(),
        }
    }
}

impl Site<'_> {
    /// Bytes that tell this cell from others, for keeping a library for each.
    pub fn key(self) -> Vec<u8> {
        postcard::to_stdvec(&Fingerprint::of(self)).expect("every sequence knows its length")
    }

    /// As [`Self::key`] but far quicker, for cells that are known to have the same robot.
    pub fn scene_key(self) -> Vec<u8> {
        postcard::to_stdvec(&objects(self.robot, self.scene)).expect("every sequence knows its length")
    }
}

fn objects(robot: &RobotModel, scene: &Scene) -> Vec<(Entry, WorldBox)> {
    let widest = robot.bodies.iter().map(|body| body.margin).fold(0.0, f64::max);
    let object = |(index, Object { name, shape, pose, margin }): (usize, &Object<Geometry>)| {
        let mut measures = of_geometry(shape);
        measures.extend(of_pose(pose).chain([margin.unwrap_or(-1.0)]));
        let (low, high) = scene.obstacles[index].world_box(&scene.solids[index]);
        let beyond = margin.unwrap_or(0.0).max(widest) as f32;
        let corners = [(low, -beyond), (high, beyond)].map(|(at, by)| at.to_array().map(|part| part + by));
        let names = [std::slice::from_ref(name), scene.touch(index)].concat();
        (Entry::new(&names.join("\n"), measures), corners)
    };
    scene.objects().iter().enumerate().map(object).collect()
}

/// The planned joints as the URDF gives them, and the links' solids by the links' names.
fn identity(robot: &RobotModel) -> (Vec<Entry>, Vec<Entry>) {
    let given: HashMap<_, _> = robot.tree.model().joints.iter().map(|joint| (&joint.name, joint)).collect();
    let joint = |planned: &kin::PlannedJoint| {
        let mut measures = vec![f64::from(u8::from(planned.prismatic))];
        if let Some(joint) = given.get(&planned.name) {
            measures.extend(joint.origin.to_homogeneous().iter().chain(&joint.axis.normalize()));
        }
        Entry::new(&planned.name, measures)
    };
    let link = |link: &crate::CoveredLink| {
        let solids = robot.solids[link.solids.clone()].iter();
        Entry::new(link.name(), solids.flat_map(|placed| of_solid(&placed.solid)).collect())
    };
    let own = robot.links.iter().filter(|link| link.held().is_none() && !link.solids.is_empty());
    let mut links: Vec<_> = own.map(link).collect();
    links.sort_by(|a, b| a.name.cmp(&b.name));
    (robot.tree.joints().iter().map(joint).collect(), links)
}

fn of_pose(pose: &Pose<f64>) -> impl Iterator<Item = f64> + use<> {
    [pose.translation, pose.rotation.x, pose.rotation.z].into_iter().flat_map(Vec3::to_array)
}

/// The count of some points, their mean, and their mean squared distance from the origin.
fn of_points(points: impl Iterator<Item = Vec3<f64>>) -> Vec<f64> {
    let mut sums = [0.0; 5];
    for at in points {
        sums.iter_mut().zip([1.0, at.x, at.y, at.z, at.norm_squared()]).for_each(|(sum, term)| *sum += term);
    }
    let count = sums[0].max(1.0);
    sums[1..].iter_mut().for_each(|sum| *sum /= count);
    sums.to_vec()
}

fn of_solid(solid: &Solid) -> Vec<f64> {
    match (&solid.mesh, &solid.core) {
        (Some(mesh), _) => of_points(mesh.vertices().iter().copied()),
        (None, Core::Cylinder { radius, half_length }) => vec![*radius, *half_length],
        (None, _) => vec![solid.half.x, solid.half.y, solid.half.z, solid.rounding],
    }
}

fn of_geometry(geometry: &Geometry) -> Vec<f64> {
    match geometry {
        Geometry::Solid(Shape::Mesh(mesh)) => of_points(mesh.vertices().iter().copied()),
        Geometry::Solid(shape) => of_solid(&Solid::new(shape, Pose::identity(()))),
        Geometry::Cloud(cloud) => {
            [of_points(cloud.points().map(|at| at.widen())), vec![cloud.radius()]].concat()
        }
    }
}
