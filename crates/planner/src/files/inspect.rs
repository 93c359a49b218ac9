//! What was made of a robot's files, for a person to check.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use hyperframes::{Link, Margins, RobotModel};
use kin::Model;
use tasks::{Robots, Source};

use super::moveit::Adjustments;
use super::robot::RobotFiles;
use super::{JointLimit, LoadedRobot};
use crate::Failure;

/// Why two links are not checked against each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reason {
    /// They cannot move relative to each other.
    Rigid,
    /// They are a moving joint's own parent and child, or the nearest links to those that have solids.
    Adjacent,
    /// The SRDF disables the pair.
    Srdf,
    /// It is in `ignore_pairs`, or a planning scene allows it.
    Listed,
    /// They touch by design: see [`RobotModel::always_touching`].
    AlwaysTouching,
    /// They are proven never to meet: see [`RobotModel::always_apart`].
    AlwaysApart,
}

/// What a prepared robot no longer knows.
#[derive(Clone, Debug)]
pub(super) struct Provenance {
    pub(super) model: Model,
    pub(super) links: Vec<Link>,
    pub(super) limits: Vec<[JointLimit; 6]>,
    pub(super) ignored: Vec<(String, String, Reason)>,
    /// For each robot.
    pub(super) margins: Vec<Margins>,
}

/// A robot as it was understood. It need not have a joint to plan.
#[derive(Clone, Debug)]
pub struct Inspection(LoadedRobot);

impl Inspection {
    /// Reads what a task's `robot` may be, and calls `on_input` with each file before it is read.
    pub fn read(
        source: &Source<Robots>,
        on_input: impl Fn(&Path) + Send + Sync + 'static,
    ) -> Result<Self, Failure> {
        RobotFiles::read(source, &on_input)?.assemble(&Adjustments::default()).map(Self)
    }

    /// As the jobs would be given it.
    pub fn robot(&self) -> &std::sync::Arc<crate::Robot> {
        &self.0.robot
    }

    /// The kinematic tree, the cover and the checked pairs.
    pub fn collision_model(&self) -> &RobotModel {
        self.0.robot.collision_model()
    }

    /// The frame that pose goals are for by default.
    pub fn tool(&self) -> Option<&str> {
        self.0.robot.tool()
    }

    /// What was accepted but looks wrong.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// Every link and joint, with those of a list of robots joined under their prefixes.
    pub fn model(&self) -> &Model {
        &self.0.provenance.model
    }

    /// The links that have solids.
    pub fn links(&self) -> &[Link] {
        &self.0.provenance.links
    }

    /// For each planned joint, its limits in the order of [`LIMIT_KEYS`](super::LIMIT_KEYS).
    pub fn joint_limits(&self) -> &[[JointLimit; 6]] {
        &self.0.provenance.limits
    }

    /// The SRDF states that a task may name.
    pub fn state_names(&self) -> impl Iterator<Item = &str> {
        self.0.states.names()
    }

    /// Every pair of links with solids that is not checked, in the order of the reasons.
    pub fn ignored_pairs<'a>(&'a self) -> Vec<(&'a str, &'a str, Reason)> {
        let (tree, model) = (self.0.robot.tree(), self.0.robot.collision_model());
        let key = |(one, other): (&'a str, &'a str)| (one.min(other), one.max(other));
        let checked: HashSet<_> = model.checked_pairs().map(key).collect();
        let listed =
            self.0.provenance.ignored.iter().map(|(one, other, reason)| (key((one, other)), *reason));
        let given: HashMap<_, _> = listed
            .chain(model.always_touching().map(|pair| (key(pair), Reason::AlwaysTouching)))
            .chain(model.always_apart().map(|pair| (key(pair), Reason::AlwaysApart)))
            .collect();
        let body = |link| tree.frame(link).map(|frame| frame.body);
        let names: Vec<_> = self.links().iter().map(|link| link.name.as_str()).collect();
        let pairs = names
            .iter()
            .enumerate()
            .flat_map(|(index, &one)| names[index + 1..].iter().map(move |&other| (one, other)));
        let explain = |(one, other)| {
            let reason = given.get(&key((one, other))).copied().unwrap_or(Reason::Adjacent);
            (one, other, if body(one) == body(other) { Reason::Rigid } else { reason })
        };
        let mut ignored: Vec<_> = pairs.filter(|&pair| !checked.contains(&key(pair))).map(explain).collect();
        ignored.sort_by_key(|&(_, _, reason)| reason);
        ignored
    }
}
