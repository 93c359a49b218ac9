//! The prepared robot, and what can be looked up in it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use lanes::{Constant, Pose, Real};

use crate::drive::Drive;
use crate::inertia::BodyInertia;
use crate::{Error, Inertial, Limits, Model, TreeOptions};

/// A robot prepared for computing: one body for each joint that moves, and the world.
#[derive(Clone, Debug)]
pub struct Tree {
    pub(crate) joints: Vec<PlannedJoint>,
    pub(crate) bodies: Vec<Body>,
    pub(crate) inertias: Vec<BodyInertia>,
    pub(crate) drives: HashMap<String, Drive>,
    pub(crate) frames: HashMap<String, Frame>,
    pub(crate) frame_names: Vec<String>,
    pub(crate) warnings: Vec<String>,
    pub(crate) source: Arc<(Model, TreeOptions)>,
}

/// One entry of `q`.
#[derive(Clone, Debug, PartialEq)]
pub struct PlannedJoint {
    /// As in the model.
    pub name: String,
    /// Whether it slides, in metres, rather than turns, in radians.
    pub prismatic: bool,
    /// Whether it has no ends, and a whole turn leaves every link where it was.
    pub continuous: bool,
    /// The hard limits, narrowed by the soft ones and by those of the joints that mimic it.
    pub limits: Limits,
    /// Effort per unit of velocity, its followers' included.
    pub damping: f64,
    /// Coulomb friction, its followers' included.
    pub friction: f64,
}

/// Links that move as one. Its pose is its parent's × `placement` × a turn about, or a slide along,
/// z by `multiplier * q[joint] + offset`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Body {
    /// An earlier body.
    pub parent: usize,
    /// The joint's frame, in the parent's.
    pub placement: Pose<Constant>,
    /// Whether it slides rather than turns.
    pub prismatic: bool,
    /// The index into `q` of the joint that moves it.
    pub joint: usize,
    /// 1 unless it is a mimic.
    pub multiplier: Constant,
    /// 0 unless it is a mimic.
    pub offset: Constant,
}

impl Body {
    /// Its own joint's position.
    #[inline(always)]
    pub(crate) fn position<R: Real>(&self, token: R::Token, q: &[R::Stored]) -> R {
        R::load(token, &q[self.joint])
            .mul_add(R::constant(token, self.multiplier), R::constant(token, self.offset))
    }

    /// Its own joint's velocity or acceleration, from those of the planned joints.
    #[inline(always)]
    pub(crate) fn rate<R: Real>(&self, token: R::Token, rates: &[R::Stored]) -> R {
        R::load(token, &rates[self.joint]) * R::constant(token, self.multiplier)
    }

    /// Adds the effort at its own joint to that of the planned joint.
    #[inline(always)]
    pub(crate) fn add_effort<R: Real>(&self, effort: R, efforts: &mut [R::Stored]) {
        let (token, sum) = (effort.token(), &mut efforts[self.joint]);
        *sum = effort.mul_add(R::constant(token, self.multiplier), R::load(token, sum)).store();
    }
}

/// Where a link or a named frame is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// The body that carries it.
    pub body: usize,
    /// In that body's frame.
    pub pose: Pose<f64>,
}

impl Default for Frame {
    /// The world's frame.
    fn default() -> Self {
        Self { body: 0, pose: Pose::identity(()) }
    }
}

impl Tree {
    /// How many joints are planned.
    #[inline]
    pub fn dof(&self) -> usize {
        self.joints.len()
    }

    /// The planned joints, in the order of `q`.
    #[inline]
    pub fn joints(&self) -> &[PlannedJoint] {
        &self.joints
    }

    /// The bodies, depth first. Body 0 is the world: it has no joint, so its fields mean nothing.
    #[inline]
    pub fn bodies(&self) -> &[Body] {
        &self.bodies
    }

    /// Whether anything that moves has mass or inertia. If not, every torque is zero.
    pub fn has_inertia(&self) -> bool {
        self.inertias[1..].iter().any(|inertia| *inertia != BodyInertia::default())
    }

    /// A link or a named frame.
    pub fn frame(&self, name: &str) -> Option<Frame> {
        self.frames.get(name).copied()
    }

    pub(crate) fn known_frame(&self, name: &str) -> Result<Frame, Error> {
        self.frame(name).ok_or_else(|| Error::link(name, "is not in the robot"))
    }

    /// The links in the model's order, then the named frames.
    pub fn frame_names(&self) -> impl Iterator<Item = &str> {
        self.frame_names.iter().map(String::as_str)
    }

    /// Limits that conflict, and what was done about them. The model keeps its own warnings.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The model that it was made from.
    pub fn model(&self) -> &Model {
        &self.source.0
    }

    /// Options that make this tree again, with its planned joints spelled out.
    pub fn options(&self) -> TreeOptions {
        let planned = Some(self.joints.iter().map(|joint| joint.name.clone()).collect());
        TreeOptions { planned, ..self.source.1.clone() }
    }

    /// The position of a joint that turns or slides, but that no planned joint moves.
    pub fn locked_value(&self, name: &str) -> Option<f64> {
        match self.drives.get(name)? {
            Drive::Locked(value) => Some(*value),
            Drive::Moved(_) => None,
        }
    }

    /// The same robot holding a payload, which is described in the frame of `link`.
    pub fn with_payload(mut self, link: &str, payload: &Inertial) -> Result<Self, Error> {
        let Frame { body, pose } = self.known_frame(link)?;
        payload.check().map_err(|reason| Error::link(link, format!("holds a payload that {reason}")))?;
        self.inertias[body].add(payload, &pose);
        Ok(self)
    }

    /// `q` from positions by name. Every planned joint must be there once; a locked or mimic joint may
    /// be, if its position is within 1e-4 of the one that it has.
    pub fn configuration<'a>(
        &self,
        named: impl IntoIterator<Item = (&'a str, f64)>,
    ) -> Result<Vec<f64>, Error> {
        let named: Vec<_> = named.into_iter().collect();
        let mut seen = HashSet::new();
        for &(name, _) in &named {
            if !self.drives.contains_key(name) {
                return Err(Error::joint(name, "is not a moving joint of the robot"));
            }
            if !seen.insert(name) {
                return Err(Error::joint(name, "is given twice"));
            }
        }
        let given: HashMap<_, _> = named.iter().copied().collect();
        let position = |joint: &PlannedJoint| {
            given.get(joint.name.as_str()).copied().ok_or_else(|| Error::joint(&joint.name, "is not given"))
        };
        let q = self.joints.iter().map(position).collect::<Result<Vec<_>, _>>()?;
        self.check_values(&q)?;
        for (name, value) in named {
            self.drives[name].check_agrees(name, value, &q)?;
        }
        Ok(q)
    }
}
