//! Checking that a model is a tree of sound parts, and indexing it.

use std::collections::HashMap;

use nalgebra::{Isometry3, Vector3};

use crate::{Error, Geometry, Joint, Link, Model};

/// Position = `multiplier` × the position of `source` + `offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Coupling {
    pub source: usize,
    pub multiplier: f64,
    pub offset: f64,
}

/// A valid model's structure, as indices into its links and joints.
pub(crate) struct Topology<'a> {
    pub links: HashMap<&'a str, usize>,
    pub joints: HashMap<&'a str, usize>,
    pub root: usize,
    /// For each joint, its parent link and its child link.
    pub ends: Vec<(usize, usize)>,
    /// For each link, the joint that carries it.
    pub carrier: Vec<Option<usize>>,
    /// The joints, depth first from the root.
    pub order: Vec<usize>,
    /// For each joint, the end of its chain of mimics: itself, if it follows none.
    pub couplings: Vec<Coupling>,
}

impl<'a> Topology<'a> {
    pub fn new(model: &'a Model) -> Result<Self, Error> {
        const TWICE: &str = "is defined twice";
        let links =
            index(model.links.iter().map(|link| &link.name)).map_err(|name| Error::link(name, TWICE))?;
        let joints =
            index(model.joints.iter().map(|joint| &joint.name)).map_err(|name| Error::joint(name, TWICE))?;
        for link in &model.links {
            check_link(link).map_err(|reason| Error::link(&link.name, reason))?;
        }

        let mut ends = Vec::with_capacity(model.joints.len());
        let mut carrier = vec![None; model.links.len()];
        let mut carried = vec![Vec::new(); model.links.len()];
        for (number, joint) in model.joints.iter().enumerate() {
            let fault = |reason: String| Error::joint(&joint.name, reason);
            check_joint(joint).map_err(fault)?;
            let find = |name: &str| {
                links.get(name).copied().ok_or_else(|| fault(format!("names the unknown link `{name}`")))
            };
            let (parent, child) = (find(&joint.parent)?, find(&joint.child)?);
            if let Some(other) = carrier[child].replace(number) {
                let other = &model.joints[other].name;
                return Err(fault(format!("shares its child `{}` with joint `{other}`", joint.child)));
            }
            carried[parent].push(number);
            ends.push((parent, child));
        }

        let root = only_root(model, &carrier)?;
        let mut order = Vec::with_capacity(ends.len());
        let mut pending: Vec<usize> = carried[root].drain(..).rev().collect();
        while let Some(joint) = pending.pop() {
            order.push(joint);
            pending.extend(carried[ends[joint].1].drain(..).rev());
        }
        if let Some(&unreached) = carried.iter().flatten().next() {
            return Err(Error::joint(&model.joints[unreached].name, "is cut off from the root by a loop"));
        }
        let couplings = couplings(&model.joints, &joints)?;
        Ok(Self { links, joints, root, ends, carrier, order, couplings })
    }
}

/// Each name's position, or the first name that repeats.
fn index<'a>(names: impl Iterator<Item = &'a String>) -> Result<HashMap<&'a str, usize>, &'a str> {
    let mut positions = HashMap::new();
    for (position, name) in names.enumerate() {
        if positions.insert(name.as_str(), position).is_some() {
            return Err(name);
        }
    }
    Ok(positions)
}

fn only_root(model: &Model, carrier: &[Option<usize>]) -> Result<usize, Error> {
    let mut roots = (0..carrier.len()).filter(|&link| carrier[link].is_none());
    match (roots.next(), roots.next()) {
        (Some(root), None) => Ok(root),
        (Some(root), Some(other)) => Err(Error::link(
            &model.links[other].name,
            format!("is not joined to `{}`: a robot has one root", model.links[root].name),
        )),
        _ if carrier.is_empty() => Err(Error::Model { reason: "has no links".into() }),
        _ => Err(Error::Model { reason: "has no root link: its joints form a loop".into() }),
    }
}

/// Follows every chain of mimics to its end, visiting each joint once.
fn couplings(joints: &[Joint], index: &HashMap<&str, usize>) -> Result<Vec<Coupling>, Error> {
    let mut couplings: Vec<_> =
        (0..joints.len()).map(|source| Coupling { source, multiplier: 1.0, offset: 0.0 }).collect();
    let mut visited_from = vec![None; joints.len()];
    for start in 0..joints.len() {
        let (mut chain, mut at) = (Vec::new(), start);
        while let Some(mimic) = joints[at].mimic.as_ref().filter(|_| joints[at].kind.has_axis()) {
            let name = &joints[at].name;
            match visited_from[at].replace(start) {
                Some(from) if from == start => return Err(Error::joint(name, "is in a cycle of mimics")),
                Some(_) => break,
                None => chain.push((at, mimic)),
            }
            let unknown = || Error::joint(name, format!("mimics the unknown joint `{}`", mimic.joint));
            at = *index.get(mimic.joint.as_str()).ok_or_else(unknown)?;
        }
        let mut coupling = couplings[at];
        for (follower, mimic) in chain.into_iter().rev() {
            coupling.multiplier *= mimic.multiplier;
            coupling.offset = mimic.multiplier * coupling.offset + mimic.offset;
            if !(coupling.multiplier.is_finite() && coupling.offset.is_finite()) {
                return Err(Error::joint(&joints[follower].name, "mimics with numbers that are not finite"));
            }
            couplings[follower] = coupling;
        }
    }
    Ok(couplings)
}

/// The unit vector along `axis`, however long or short that is.
pub(crate) fn direction(axis: Vector3<f64>) -> Option<Vector3<f64>> {
    let unit = (axis / axis.amax()).normalize();
    unit.iter().all(|value| value.is_finite()).then_some(unit)
}

/// Whether a pose is finite, with a unit quaternion.
pub(crate) fn is_rigid(pose: &Isometry3<f64>) -> bool {
    pose.translation.vector.iter().all(|value| value.is_finite()) && (pose.rotation.norm() - 1.0).abs() < 1e-9
}

fn check_link(link: &Link) -> Result<(), String> {
    if let Some(inertial) = &link.inertial {
        inertial.check()?;
    }
    for collision in &link.collisions {
        let is_length = |value: &f64| value.is_finite() && *value >= 0.0;
        let sound = match &collision.geometry {
            Geometry::Box { size } => size.iter().all(is_length),
            Geometry::Sphere { radius } => is_length(radius),
            Geometry::Cylinder { radius, length } | Geometry::Capsule { radius, length } => {
                is_length(radius) && is_length(length)
            }
            Geometry::Mesh { uri, scale } if !scale.iter().all(|factor| factor.is_normal()) => {
                return Err(format!("scales `{uri}` by {scale:?}: each factor must be finite and not zero"));
            }
            Geometry::Mesh { .. } => true,
        };
        if !sound {
            return Err(format!("has {:?}: sizes must be finite and not negative", collision.geometry));
        }
        if !is_rigid(&collision.origin) {
            return Err("has a collision origin that is not a finite, rigid pose".into());
        }
    }
    Ok(())
}

fn check_joint(joint: &Joint) -> Result<(), String> {
    if !is_rigid(&joint.origin) {
        return Err("has an origin that is not a finite, rigid pose".into());
    }
    if !joint.kind.has_axis() {
        return Ok(());
    }
    if direction(joint.axis).is_none() {
        return Err(format!("has the axis {:?}, which is no direction", joint.axis.as_slice()));
    }
    let limits = &joint.limits;
    let others = [limits.lower, limits.upper, joint.soft_lower, joint.soft_upper];
    if !others.into_iter().flatten().chain([joint.damping, joint.friction]).all(f64::is_finite) {
        return Err("has a position limit, damping or friction that is not finite".into());
    }
    let (lower, upper) = limits.range();
    if lower > upper {
        return Err(format!("has its lower limit {lower} above its upper limit {upper}"));
    }
    let rates = [limits.velocity, limits.acceleration, limits.jerk, limits.effort];
    match rates.into_iter().flatten().find(|rate| !(rate.is_finite() && *rate > 0.0)) {
        Some(rate) => Err(format!("has a rate or effort limit of {rate}, which must be finite and positive")),
        None => Ok(()),
    }
}
