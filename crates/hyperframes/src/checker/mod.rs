//! Queries about one robot in one scene.

mod penalty;
mod rules;
mod screen;
mod standing;
mod states;
mod suspects;
mod sweep;
mod sweep_exact;

use lanes::Block;

use crate::robot::RobotModel;
use crate::scene::Scene;
use crate::traverse::Placed;
pub use penalty::Penalty;
use rules::Rules;
use suspects::{Exact, Suspects};
pub use sweep::{Clearance, Violation};

/// Solids nearer than this, in metres, count as touching. It is far above the rounding of `f64`.
const TOUCHING: f64 = 3e-6;

/// Two things that must be kept apart, by their indices.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pair {
    /// A link, and an object of the scene.
    Object(usize, usize),
    /// Two links, the later in the tree first.
    Links(usize, usize),
    /// Any two. A state of the wrong length, or with a value that is not finite or is beyond ±10,000,
    /// cannot be placed; the queries on one state report it as an infinitely deep contact of this pair.
    Unplaced,
}

/// How far apart a pair is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Proximity {
    /// Which two.
    pub pair: Pair,
    /// In metres. Where they overlap, it is minus an estimate of the depth.
    pub distance: f64,
}

impl Proximity {
    const UNPLACED: Self = Self { pair: Pair::Unplaced, distance: f64::NEG_INFINITY };
}

/// A pair that keeps less than its margin, because an end of the motion leaves it no more.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Relaxed {
    /// Which two.
    pub pair: Pair,
    /// The distance that it keeps, in metres.
    pub margin: f64,
}

/// One thread's scratch space for queries about a robot in a scene. It is cheap to make.
///
/// Joint vectors have one value for each of the tree's planned joints.
pub struct Checker<'a> {
    pub(crate) robot: &'a RobotModel,
    scene: &'a Scene,
    rules: Rules<'a>,
    placed: Placed,
    suspects: Suspects,
    exact: Exact<'a>,
    screening: screen::Settings,
    sweep: sweep::Scratch,
}

impl<'a> Checker<'a> {
    /// A checker in which every pair keeps its full margin.
    pub fn new(robot: &'a RobotModel, scene: &'a Scene) -> Self {
        Self {
            robot,
            scene,
            rules: Rules::new(robot, scene),
            placed: Placed::new(robot),
            suspects: Suspects::default(),
            exact: Exact::new(robot, scene),
            screening: screen::Settings::default(),
            sweep: sweep::Scratch::default(),
        }
    }

    /// The scene that it checks against.
    pub fn scene(&self) -> &'a Scene {
        self.scene
    }

    /// The configurations that the lane queries work on: one block for each joint.
    pub fn joints_mut(&mut self) -> &mut [Block] {
        &mut self.placed.joints
    }

    /// The pairs that [`Self::admit_end`] has allowed less than their margin.
    pub fn relaxed(&self) -> &[Relaxed] {
        &self.rules.relaxed
    }

    /// The distance that a pair must keep, in metres.
    pub fn margin(&self, pair: Pair) -> f64 {
        self.rules.margin(pair)
    }

    /// Makes every query pass over these pairs, in place of any given before, until [`Self::forbid_contact`].
    pub fn allow_contact(&mut self, pairs: &[Pair]) {
        self.rules.allow(pairs);
    }

    /// Undoes [`Self::allow_contact`]. What may always touch still may.
    pub fn forbid_contact(&mut self) {
        self.rules.allow(&[]);
    }

    /// The pair of two links, or of a link and an object, named in either order. A held object is a link.
    /// Of a name that both a link and an object have, the link is meant unless the other name is a link's.
    pub fn pair(&self, first: &str, second: &str) -> Option<Pair> {
        let (link, object) = (|name| self.robot.link_index(name), |name| self.scene.index_of(name));
        let with_object = |first, second| Some(Pair::Object(link(first)?, object(second)?));
        let links = || Some(self.rules.ordered(Pair::Links(link(first)?, link(second)?)));
        with_object(first, second).or_else(|| with_object(second, first)).or_else(links)
    }

    /// The names of a pair's two members.
    pub fn names(&self, pair: Pair) -> (&'a str, &'a str) {
        match pair {
            Pair::Object(link, object) => (self.robot.link_name(link), &self.scene.objects()[object].name),
            Pair::Links(first, second) => (self.robot.link_name(first), self.robot.link_name(second)),
            Pair::Unplaced => ("a state that cannot be placed", "anything"),
        }
    }

    /// The distance that a pair keeps unless it is relaxed; none if it may touch.
    pub(crate) fn full_margin(&self, pair: Pair) -> Option<f64> {
        (!self.rules.may_touch(pair)).then(|| self.rules.full_margin(pair))
    }

    fn set_all_lanes(&mut self, q: &[f64]) {
        for (block, &value) in self.placed.joints.iter_mut().zip(q) {
            *block = Block::splat(value as f32);
        }
    }
}
