//! Links and held objects, as they are given and as they are kept.

use std::ops::Range;
use std::sync::Arc;

use kin::Frame;
use lanes::{Ordered, Pose};
use solids::{Shape, Sphere};

use super::cover::Cover;

/// The collision geometry of one link.
#[derive(Clone, Debug, Default)]
pub struct Link {
    /// A frame of the tree.
    pub name: String,
    /// Each with its pose in the link's frame.
    pub solids: Vec<(Shape, Pose<f64>)>,
    /// Which of the tree's robots it belongs to, as an index into their [`Margins`]; 0 if there is one.
    pub robot: usize,
}

/// An object that a robot carries.
#[derive(Clone, Debug)]
pub struct Held {
    /// Unique among the links and the other held objects.
    pub name: String,
    /// Its geometry.
    pub shape: Shape,
    /// The frame of the tree that carries it.
    pub link: String,
    /// In the frame of `link`.
    pub pose: Pose<f64>,
    /// The links, held objects and scene objects that it may always touch. Other names have no effect.
    pub touch: Vec<String>,
    /// The distance to keep from the scene and other robots in metres, in place of its robot's margin.
    /// From an object with a margin of its own, it keeps the greater.
    pub margin: Option<f64>,
}

/// The least distances that a robot keeps, in metres.
#[derive(Clone, Copy, Debug, Default)]
pub struct Margins {
    /// From objects that have no margin of their own, and from other robots.
    pub scene: f64,
    /// Between its own links.
    pub own: f64,
}

/// The margins of a tree with one robot.
impl AsRef<[Margins]> for Margins {
    fn as_ref(&self) -> &[Margins] {
        std::slice::from_ref(self)
    }
}

/// The distances that one link keeps, in metres.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LinkMargins {
    pub(super) robot: usize,
    pub(super) scene: f64,
    own: f64,
    /// From an object with a margin of its own, it keeps at least this.
    least: f64,
}

impl LinkMargins {
    /// `instead` is a held object's own margin.
    pub(super) fn new(robot: usize, Margins { scene, own }: Margins, instead: Option<f64>) -> Self {
        Self { robot, scene: instead.unwrap_or(scene), own, least: instead.unwrap_or(0.0) }
    }

    #[inline(always)]
    pub(crate) fn to_object(self, margin: Option<f64>) -> f64 {
        margin.map_or(self.scene, |margin| Ordered::max(margin, self.least))
    }

    #[inline(always)]
    pub(crate) fn to_link(self, other: Self) -> f64 {
        if self.robot == other.robot { self.own } else { Ordered::max(self.scene, other.scene) }
    }
}

/// A link or a held object, as a [`RobotModel`](super::RobotModel) has prepared it.
#[derive(Clone, Debug)]
pub struct CoveredLink {
    pub(super) name: String,
    pub(super) held: Option<Held>,
    pub(super) cover: Arc<Cover>,
    pub(crate) margins: LinkMargins,
    pub(super) frame: Frame,
    /// Among the model's.
    pub(crate) solids: Range<usize>,
    pub(super) groups: Range<usize>,
}

impl CoveredLink {
    /// The link's or the held object's.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it was made from, if it is a held object.
    pub fn held(&self) -> Option<&Held> {
        self.held.as_ref()
    }

    /// The robot that it belongs to, or that holds it.
    pub fn robot(&self) -> usize {
        self.margins.robot
    }

    /// Where it is on the tree.
    pub fn frame(&self) -> Frame {
        self.frame
    }

    /// The spheres that enclose it, in its own frame.
    pub fn spheres(&self) -> impl Iterator<Item = Sphere> {
        self.cover.members().map(|member| member.sphere)
    }

    /// About how far those stick out of it, in metres.
    pub fn excess(&self) -> f64 {
        self.cover.members().map(|member| member.excess).fold(0.0, f64::max)
    }

    pub(super) fn spheres_on_body(&self) -> impl Iterator<Item = Sphere> {
        self.spheres().map(|sphere| Sphere { centre: self.frame.pose.apply(sphere.centre), ..sphere })
    }

    pub(super) fn may_touch(&self, other: &Self) -> bool {
        self.held.as_ref().is_some_and(|held| held.touch.contains(&other.name))
    }
}
