//! From a model to a tree: merging what cannot move, and turning every axis onto z.

use std::collections::{BTreeMap, HashMap};

use lanes::{Constant, Mat3, Pose, Vec3};
use nalgebra::{Isometry3, Vector3};

use crate::drive::{self, Drive};
use crate::inertia::BodyInertia;
use crate::kinematics::place;
use crate::topology::{Coupling, Topology, direction, is_rigid};
use crate::{Body, Error, Frame, JointKind, Model, Tree};

/// Which joints of a model move, and where it stands.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TreeOptions {
    /// The joints that make up `q`, in order. By default, every free joint that is not locked.
    pub planned: Option<Vec<String>>,
    /// Positions of joints that are not planned. The rest stay at 0, or the hard limit nearest 0.
    pub locked: BTreeMap<String, f64>,
    /// The root link's pose in the world.
    pub base: Isometry3<f64>,
    /// More frames, usable wherever a link is.
    pub frames: Vec<NamedFrame>,
}

/// A frame fixed to a link, such as a tool's tip.
#[derive(Clone, Debug, PartialEq)]
pub struct NamedFrame {
    /// Unique among links and frames.
    pub name: String,
    /// A link, or an earlier named frame.
    pub link: String,
    /// In the frame of `link`.
    pub pose: Isometry3<f64>,
}

impl Tree {
    /// Checks a model and prepares it.
    pub fn new(model: &Model, options: &TreeOptions) -> Result<Self, Error> {
        let topology = Topology::new(model)?;
        if !is_rigid(&options.base) {
            return Err(Error::Model { reason: "has a base that is not a finite, rigid pose".into() });
        }
        let mut warnings = Vec::new();
        let (joints, drives) = drive::assign(model, &topology, options, &mut warnings)?;
        let (bodies, frames) = merge_links(model, &topology, &drives, options.base.into());

        let mut inertias = vec![BodyInertia::default(); bodies.len()];
        for (link, frame) in model.links.iter().zip(&frames) {
            if let Some(inertial) = &link.inertial {
                inertias[frame.body].add(inertial, &frame.pose);
            }
        }
        let moving = model.joints.iter().zip(drives).filter(|(joint, _)| joint.kind.has_axis());
        let mut tree = Self {
            joints,
            bodies,
            inertias,
            drives: moving.map(|(joint, drive)| (joint.name.clone(), drive)).collect(),
            frames: HashMap::new(),
            frame_names: Vec::new(),
            warnings,
            source: std::sync::Arc::new((model.clone(), options.clone())),
        };
        for (link, frame) in model.links.iter().zip(frames) {
            tree.add_frame(&link.name, frame)?;
        }
        for NamedFrame { name, link, pose } in &options.frames {
            let Frame { body, pose: link_pose } = tree.known_frame(link)?;
            if !is_rigid(pose) {
                return Err(Error::link(name, "has a pose that is not finite and rigid"));
            }
            tree.add_frame(name, Frame { body, pose: link_pose.compose(&(*pose).into()) })?;
        }
        Ok(tree)
    }

    fn add_frame(&mut self, name: &str, frame: Frame) -> Result<(), Error> {
        if !frame.pose.translation.norm().is_finite() {
            return Err(Error::link(name, "is too far away to compute with"));
        }
        if self.frames.insert(name.into(), frame).is_some() {
            return Err(Error::link(name, "exists already, so no frame can take that name"));
        }
        self.frame_names.push(name.into());
        Ok(())
    }
}

/// The bodies, depth first, and each link's frame on them.
fn merge_links(
    model: &Model,
    topology: &Topology,
    drives: &[Drive],
    base: Pose<f64>,
) -> (Vec<Body>, Vec<Frame>) {
    let world = Body { placement: Pose::identity(()).to_constant(), ..Body::default() };
    let mut bodies = vec![world];
    let mut frames = vec![Frame::default(); model.links.len()];
    frames[topology.root].pose = base;
    for &number in &topology.order {
        let (joint, (parent, child)) = (&model.joints[number], topology.ends[number]);
        let Frame { body, pose } = frames[parent];
        let origin = pose.compose(&joint.origin.into());
        let Some(axis) = direction(joint.axis).filter(|_| joint.kind.has_axis()) else {
            frames[child] = Frame { body, pose: origin };
            continue;
        };
        let turn = Pose { rotation: with_z_along(axis), translation: Vec3::zero(()) };
        let prismatic = joint.kind == JointKind::Prismatic;
        frames[child] = match drives[number] {
            Drive::Locked(position) => {
                let mut locked = Pose::default();
                place(&origin, &turn.to_constant(), prismatic, position, &mut locked);
                Frame { body, pose: locked.compose(&turn.inverse()) }
            }
            Drive::Moved(Coupling { source, multiplier, offset }) => {
                bodies.push(Body {
                    parent: body,
                    placement: origin.compose(&turn).to_constant(),
                    prismatic,
                    joint: source,
                    multiplier: Constant::new(multiplier),
                    offset: Constant::new(offset),
                });
                Frame { body: bodies.len() - 1, pose: turn.inverse() }
            }
        };
    }
    (bodies, frames)
}

/// A rotation whose z is the unit vector `axis`. It is exact for the coordinate axes, and the identity for z.
fn with_z_along(axis: Vector3<f64>) -> Mat3<f64> {
    let seed = if axis.x.abs() < 0.9 { Vector3::x() } else { Vector3::y() };
    let y = axis.cross(&seed).normalize();
    Mat3 { x: y.cross(&axis).into(), y: y.into(), z: axis.into() }
}
