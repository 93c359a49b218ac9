//! A robot as its URDF describes it. Units are metres, radians, seconds and kilograms.

use nalgebra::{Isometry3, Vector3};

use crate::Inertial;

/// Links and joints as read. It may be edited or put together by hand: [`Tree::new`](crate::Tree::new)
/// checks it again.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    /// The robot's name.
    pub name: String,
    /// In the file's order.
    pub links: Vec<Link>,
    /// In the file's order.
    pub joints: Vec<Joint>,
    /// What was accepted but looks wrong.
    pub warnings: Vec<String>,
}

/// A rigid part.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    /// Unique among the links.
    pub name: String,
    /// `None` if the file is silent, which is not the same as massless.
    pub inertial: Option<Inertial>,
    /// The link is the union of these.
    pub collisions: Vec<Collision>,
}

/// One solid of a link.
#[derive(Clone, Debug, PartialEq)]
pub struct Collision {
    /// The solid's frame, in the link's.
    pub origin: Isometry3<f64>,
    /// Its shape.
    pub geometry: Geometry,
}

/// A shape. Primitives are centred on their frame.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Geometry {
    /// A box, by its full side lengths.
    Box { size: Vector3<f64> },
    /// A ball.
    Sphere { radius: f64 },
    /// A cylinder along z.
    Cylinder { radius: f64, length: f64 },
    /// A capsule along z; `length` lies between the centres of its caps.
    Capsule { radius: f64, length: f64 },
    /// A file, found with [`resolve_mesh`](crate::resolve_mesh). The scale may be negative, and
    /// applies before the origin.
    Mesh { uri: String, scale: Vector3<f64> },
}

/// How a joint moves.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum JointKind {
    /// Turns within limits.
    Revolute,
    /// Turns without end.
    Continuous,
    /// Slides.
    Prismatic,
    /// Does not move.
    #[default]
    Fixed,
    /// Has six freedoms, and is held at its origin.
    Floating,
    /// Has three freedoms, and is held at its origin.
    Planar,
}

impl JointKind {
    /// Whether it turns about, or slides along, one axis.
    pub fn has_axis(self) -> bool {
        matches!(self, Self::Revolute | Self::Continuous | Self::Prismatic)
    }
}

/// Child pose = parent pose × `origin` × motion along `axis`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Joint {
    /// Unique among the joints.
    pub name: String,
    /// How it moves.
    pub kind: JointKind,
    /// The name of the link that carries it.
    pub parent: String,
    /// The name of the link that it moves.
    pub child: String,
    /// The joint's frame, in the parent link's.
    pub origin: Isometry3<f64>,
    /// In the joint's frame. Only its direction counts.
    pub axis: Vector3<f64>,
    /// The hard limits.
    pub limits: Limits,
    /// The safety controller's least position.
    pub soft_lower: Option<f64>,
    /// The safety controller's greatest position.
    pub soft_upper: Option<f64>,
    /// The joint that it follows.
    pub mimic: Option<Mimic>,
    /// Effort per unit of velocity.
    pub damping: f64,
    /// Coulomb friction, as an effort.
    pub friction: f64,
}

impl Joint {
    /// A joint that holds `child` at `origin` in the frame of `parent`.
    pub fn fixed(name: &str, parent: &str, child: &str, origin: Isometry3<f64>) -> Self {
        Self { name: name.into(), parent: parent.into(), child: child.into(), origin, ..Self::default() }
    }

    /// Whether it can be planned: it has one axis and follows no other joint.
    pub fn is_free(&self) -> bool {
        self.kind.has_axis() && self.mimic.is_none()
    }
}

/// A joint's bounds; `None` where none is given. All but the position's are positive magnitudes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Limits {
    pub lower: Option<f64>,
    pub upper: Option<f64>,
    pub velocity: Option<f64>,
    /// The lesser of the URDF's acceleration and deceleration.
    pub acceleration: Option<f64>,
    pub jerk: Option<f64>,
    pub effort: Option<f64>,
}

impl Limits {
    /// The least and the greatest position, infinite where there is no bound.
    pub fn range(&self) -> (f64, f64) {
        (self.lower.unwrap_or(f64::NEG_INFINITY), self.upper.unwrap_or(f64::INFINITY))
    }
}

/// The stricter of two optional bounds, as `choose` picks it.
pub(crate) fn stricter(one: Option<f64>, other: Option<f64>, choose: fn(f64, f64) -> f64) -> Option<f64> {
    one.into_iter().chain(other).reduce(choose)
}

/// Position = `multiplier` × the position of `joint` + `offset`.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Mimic {
    pub joint: String,
    pub multiplier: f64,
    pub offset: f64,
}

impl Model {
    /// The link of that name.
    pub fn link(&self, name: &str) -> Option<&Link> {
        self.links.iter().find(|link| link.name == name)
    }

    /// The joint of that name.
    pub fn joint(&self, name: &str) -> Option<&Joint> {
        self.joints.iter().find(|joint| joint.name == name)
    }

    /// The first link that is no joint's child. A valid model has exactly one.
    pub fn root(&self) -> Option<&Link> {
        let children: std::collections::HashSet<_> = self.joints.iter().map(|joint| &joint.child).collect();
        self.links.iter().find(|link| !children.contains(&link.name))
    }
}
