//! A task's robots and scene in `f64`, with none of the planner's code.

mod dynamics;
mod pairs;
mod solid;
mod spline;
mod urdf;

use std::iter::successors;
use std::path::Path;
use std::sync::Arc;

use parry3d_f64::math::{Matrix, Pose, Rotation, Vector};
use serde_json::Value;

use crate::json::{Finding, Json, require};
pub(crate) use dynamics::Loads;
pub(crate) use pairs::Pair;
pub(crate) use solid::read_file;
use solid::{Shape, Solid};
pub(crate) use spline::{Spline, State};
pub(crate) use urdf::{BUILT_IN, RATES};

/// How far out of range a start or a joint goal is still moved onto the limit.
const FORGIVEN: f64 = 1e-4;

/// A joint's limits. Those that it lacks are infinite.
#[derive(Clone)]
pub(crate) struct Planned {
    pub name: String,
    pub slides: bool,
    pub range: [f64; 2],
    /// Velocity, acceleration, jerk and effort.
    pub rates: [f64; 4],
}

/// It is at `multiplier` times its source, plus `offset`. A free joint is its own source.
#[derive(Clone)]
pub(crate) struct Joint {
    pub limits: Planned,
    axis: Vector,
    pub source: String,
    multiplier: f64,
    offset: f64,
    /// The source's place among the planned joints. If it has none, it stays at `resting`.
    pub planned: Option<usize>,
    pub resting: f64,
    damping: f64,
    friction: f64,
}

#[derive(Clone, Copy)]
struct Inertia {
    mass: f64,
    /// Of the centre of mass and the tensor's axes.
    pose: Pose,
    tensor: Matrix,
}

/// A link, a named frame or an object.
#[derive(Clone)]
pub(crate) struct Body {
    pub name: String,
    /// The robot that has or holds it.
    robot: usize,
    parent: Option<usize>,
    pub origin: Pose,
    pub joint: Option<Joint>,
    pub solid: Arc<Solid>,
    inertia: Option<Inertia>,
    is_object: bool,
    margin: Option<f64>,
    touch: Vec<String>,
}

impl Body {
    fn frame(name: String, robot: usize, parent: Option<usize>, origin: Pose) -> Self {
        let (joint, solid, inertia, margin, touch) = Default::default();
        Self { name, robot, parent, origin, joint, solid, inertia, is_object: false, margin, touch }
    }
}

#[derive(Clone)]
pub(crate) struct Robot {
    pub margin: f64,
    self_margin: f64,
}

#[derive(Clone, Default)]
pub(crate) struct World {
    /// Each comes after its parent.
    pub bodies: Vec<Body>,
    pub planned: Vec<Planned>,
    pub robots: Vec<Robot>,
    ignored: Vec<[String; 2]>,
    tool: Option<usize>,
    /// The length of the longest chain, in metres.
    pub size: f64,
}

impl World {
    pub fn index(&self, name: &str) -> Finding<usize> {
        self.bodies.iter().position(|body| body.name == name).ok_or_else(|| format!("there is no `{name}`"))
    }

    /// The body that a value names, or the tool if it is null.
    pub fn link_or_tool(&self, name: &Value) -> Finding<usize> {
        if name.is_null() { self.tool.ok_or("there is no tool".into()) } else { self.index(name.text()?) }
    }

    pub fn joint(&self, name: &str) -> Finding<&Joint> {
        let mut joints = self.bodies.iter().filter_map(|body| body.joint.as_ref());
        joints.find(|joint| joint.limits.name == name).ok_or_else(|| format!("there is no joint `{name}`"))
    }

    /// The bodies with moving joints, from `body` to the root.
    fn movers(&self, body: usize) -> impl Iterator<Item = usize> {
        let moves =
            |&body: &usize| self.bodies[body].joint.as_ref().is_some_and(|joint| joint.planned.is_some());
        successors(Some(body), |&body| self.bodies[body].parent).filter(moves)
    }

    /// Bodies with the same mover move as one. Those with none stand still.
    pub fn mover(&self, body: usize) -> Option<usize> {
        self.movers(body).next()
    }

    pub fn joints_carrying(&self, body: usize) -> usize {
        self.movers(body).count()
    }

    /// The length of a move of the joints, in radians. A slide counts one for the robot's size.
    pub fn length(&self, step: impl Iterator<Item = f64>) -> f64 {
        let scaled =
            step.zip(&self.planned).map(|(step, joint)| if joint.slides { step / self.size } else { step });
        scaled.map(|step| step * step).sum::<f64>().sqrt()
    }

    /// From a list, or from a table in which any joint that is left out has `default`.
    pub fn values(&self, given: &Value, default: Option<f64>) -> Finding<Vec<f64>> {
        if given.is_array() {
            require!(given.items().len() == self.planned.len(), "{given} has the wrong length");
            return given.numbers();
        }
        let value =
            |joint: &Planned| given.number_at(&joint.name)?.or(default).ok_or(format!("no `{}`", joint.name));
        self.planned.iter().map(value).collect()
    }

    /// A start or a joint goal, moved onto any limit that it is just beyond.
    pub fn admitted(&self, given: &Value) -> Finding<Vec<f64>> {
        let admit = |(value, joint): (f64, &Planned)| {
            value + (value.max(joint.range[0]).min(joint.range[1]) - value).clamp(-FORGIVEN, FORGIVEN)
        };
        Ok(self.values(given, None)?.into_iter().zip(&self.planned).map(admit).collect())
    }

    /// Forward kinematics: every body's pose in the world.
    pub fn place(&self, q: &[f64], poses: &mut Vec<Pose>) {
        poses.clear();
        for body in &self.bodies {
            let mut pose = body.parent.map_or(body.origin, |parent| poses[parent] * body.origin);
            if let Some(joint) = &body.joint {
                let value =
                    joint.multiplier * joint.planned.map_or(joint.resting, |index| q[index]) + joint.offset;
                if joint.limits.slides {
                    pose.translation += pose.rotation * joint.axis * value;
                } else {
                    pose.rotation *= Rotation::from_axis_angle(joint.axis, value);
                }
            }
            poses.push(pose);
        }
    }

    pub fn poses(&self, q: &[f64]) -> Vec<Pose> {
        let mut poses = Vec::with_capacity(self.bodies.len());
        self.place(q, &mut poses);
        poses
    }

    /// Adds an object of a scene. A cloud loses its points on the robot, if that was `seen` at some joint values.
    pub fn add_object(&mut self, object: &Value, folder: &Path, seen: Option<&[f64]>) -> Finding {
        let (mut shape, origin) = (Shape::read(object, folder)?, object.pose()?);
        if let (Shape::Cloud { points, radius }, Some(q)) = (&mut shape, seen) {
            let (poses, padding) = (self.poses(q), 0.005 + 1.1 * *radius);
            let dot = Solid::new([(Shape::Capsule { radius: 0.0, length: 0.0 }, Pose::IDENTITY)]);
            points.retain(|&point| {
                let mut own = self.bodies.iter().zip(&poses).filter(|(body, _)| !body.is_in_scene());
                own.all(|(body, pose)| {
                    let relative = pose.inv_mul(&(origin * Pose::from_parts(point, Rotation::IDENTITY)));
                    body.solid.distance(&dot, &relative, 2.0 * padding) > padding
                        && !body.solid.encloses(&dot, &relative)
                })
            });
        }
        let weigh = |mass: f64| {
            let moments = shape.unit_inertia().ok_or("only a primitive's mass can be judged")?;
            Finding::Ok(Inertia { mass, pose: Pose::IDENTITY, tensor: Matrix::from_diagonal(moments * mass) })
        };
        let parent = object.key("attached_to").map(|name| self.index(name.text()?)).transpose()?;
        let robot = parent.map_or(0, |parent| self.bodies[parent].robot);
        self.bodies.push(Body {
            inertia: object.number_at("mass")?.map(weigh).transpose()?,
            solid: Arc::new(Solid::new([(shape, Pose::IDENTITY)])),
            is_object: true,
            margin: object.number_at("margin")?,
            touch: object["touch"].items().iter().map(Json::name).collect::<Finding<_>>()?,
            ..Body::frame(object["name"].name()?, robot, parent, origin)
        });
        Ok(())
    }

    /// Hands an object to a link, or to the world, where it is when the robot is at `q`.
    pub fn hand_over(&mut self, object: usize, holder: Option<usize>, q: &[f64]) {
        let poses = self.poses(q);
        self.bodies[object].robot = holder.map_or(0, |holder| self.bodies[holder].robot);
        self.bodies[object].origin =
            holder.map_or(poses[object], |holder| poses[holder].inv_mul(&poses[object]));
        self.bodies[object].parent = holder;
    }

    /// Moves a joint that is not planned, and those that follow it.
    pub fn lock(&mut self, name: &str, value: f64) {
        let joints = self.bodies.iter_mut().filter_map(|body| body.joint.as_mut());
        joints.filter(|joint| joint.source == name).for_each(|joint| joint.resting = value);
    }
}
