//! A robot, prepared once and shared by every task that uses it.

use std::f64::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

use hyperframes::{Held, Link, Margins, RobotModel, Scene};
use kin::{Frame, Tree};

use crate::limits::LARGEST_VALUE;
use crate::{Failure, Limits};

/// What a [`Robot`] is made from.
#[derive(Clone, Debug)]
pub struct RobotParts {
    /// The kinematics, with the planned joints chosen.
    pub tree: Tree,
    /// The collision geometry.
    pub links: Vec<Link>,
    /// Pairs of links that are never checked against each other.
    pub ignored_pairs: Vec<(String, String)>,
    /// For the tree's planned joints.
    pub limits: Limits,
    /// The frame that pose goals are for, unless they name another.
    pub tool: Option<String>,
    /// The least distance to the scene, in metres.
    pub margin: f64,
    /// The least distance between links, in metres.
    pub self_margin: f64,
}

/// One of the robots that make up a [`Robot`]. Each has a controller of its own.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Member {
    /// The prefix of its joints and links; empty for a robot that is not one of a list.
    pub name: String,
    /// Its entries in a joint vector.
    pub joints: Range<usize>,
    /// Those joints as its own URDF names them.
    pub joint_names: Vec<String>,
}

/// Kinematics, limits and a sphere cover. It is costly to make and immutable: share it in an `Arc`.
#[derive(Clone, Debug)]
pub struct Robot {
    pub(crate) model: RobotModel,
    links: Arc<[Link]>,
    pub(crate) limits: Limits,
    tool: Option<String>,
    members: Vec<Member>,
    /// The first member that has no collision geometry at all.
    bare_member: Option<usize>,
    /// Whether a whole turn of each joint leaves every link where it was.
    pub(crate) periodic: Vec<bool>,
    /// About how far a unit of each joint moves the robot, in metres.
    pub(crate) levers: Vec<f64>,
    /// Whether each joint's damping and friction count toward its effort.
    pub(crate) has_friction: Vec<bool>,
    /// The greatest share of an effort limit that has been set aside. `limits` has what is left.
    pub(crate) torque_reserve: f64,
}

impl Robot {
    /// Checks the parts, and covers the links with spheres.
    pub fn new(parts: RobotParts) -> Result<Self, Failure> {
        let joint_names = parts.tree.joints().iter().map(|joint| joint.name.clone()).collect();
        let member = Member { name: String::new(), joints: 0..parts.tree.dof(), joint_names };
        let margins = Margins { scene: parts.margin, own: parts.self_margin };
        let robot = Self::of_members(parts, vec![(member, margins)])?;
        robot.check_movable().map(|()| robot)
    }

    /// As [`new`](Self::new), for the robots that [`Link::robot`] counts. Their margins replace the parts'.
    /// No job may be given the result before [`check_movable`](Self::check_movable).
    pub(crate) fn of_members(parts: RobotParts, members: Vec<(Member, Margins)>) -> Result<Self, Failure> {
        let RobotParts { tree, links, ignored_pairs, limits, tool, .. } = parts;
        let (members, margins): (Vec<_>, Vec<_>) = members.into_iter().unzip();
        limits.validate(&tree)?;
        if let Some(tool) = tool.as_ref().filter(|tool| tree.frame(tool).is_none()) {
            return Err(Failure::Invalid(format!("tool: the robot has no link or frame `{tool}`")));
        }
        let mut periodic = vec![true; tree.dof()];
        for body in &tree.bodies()[1..] {
            periodic[body.joint] &= !body.prismatic && body.multiplier.get().fract() == 0.0;
        }
        let is_bare =
            |&member: &usize| links.iter().all(|link| link.robot != member || link.solids.is_empty());
        let bare_member = (0..members.len()).find(is_bare);
        let ranges: Vec<_> = limits.lower.iter().copied().zip(limits.upper.iter().copied()).collect();
        let model = RobotModel::new(tree, links.clone(), &ignored_pairs, margins, &ranges)?;
        let (levers, has_friction) = (levers(&model), vec![false; periodic.len()]);
        Ok(Self {
            model,
            links: links.into(),
            limits,
            tool,
            members,
            bare_member,
            periodic,
            levers,
            has_friction,
            torque_reserve: 0.0,
        })
    }

    /// Counts the URDF's damping and friction toward the effort of these planned joints.
    pub fn with_friction(mut self, joints: Range<usize>) -> Self {
        self.has_friction.iter_mut().take(joints.end).skip(joints.start).for_each(|counts| *counts = true);
        self
    }

    /// Leaves a share of these planned joints' effort limits unused, for the controller to correct errors with.
    pub fn with_torque_reserve(mut self, joints: Range<usize>, share: f64) -> Result<Self, Failure> {
        if !(0.0..1.0).contains(&share) {
            return Err(Failure::Invalid(format!(
                "torque_reserve must be at least 0 and below 1, not {share}"
            )));
        }
        self.limits
            .effort
            .iter_mut()
            .take(joints.end)
            .skip(joints.start)
            .for_each(|limit| *limit *= 1.0 - share);
        self.torque_reserve = self.torque_reserve.max(share);
        Ok(self)
    }

    /// The same robot with other locked joints or held objects.
    pub(crate) fn with_model(&self, model: RobotModel) -> Self {
        Self {
            levers: levers(&model),
            model,
            links: self.links.clone(),
            limits: self.limits.clone(),
            tool: self.tool.clone(),
            members: self.members.clone(),
            periodic: self.periodic.clone(),
            has_friction: self.has_friction.clone(),
            ..*self
        }
    }

    /// The links' solids, in the order of [`RobotModel::links`].
    pub fn links(&self) -> &[Link] {
        &self.links
    }

    /// The objects that it holds.
    pub fn held(&self) -> impl Iterator<Item = &Held> {
        self.model.links().iter().filter_map(|link| link.held())
    }

    pub(crate) fn holds(&self, name: &str) -> bool {
        self.held().any(|held| held.name == name)
    }

    /// A joint's effort per unit of velocity, and its dry friction; zero unless they count.
    pub(crate) fn drag(&self, joint: usize) -> (f64, f64) {
        let kin::PlannedJoint { damping, friction, .. } = self.tree().joints()[joint];
        if self.has_friction[joint] { (damping, friction) } else { (0.0, 0.0) }
    }

    /// The effort that overcomes a joint's friction at a velocity.
    pub(crate) fn friction(&self, joint: usize, velocity: f64) -> f64 {
        let (damping, dry) = self.drag(joint);
        damping * velocity + dry.copysign(velocity)
    }

    /// The kinematics and dynamics.
    pub fn tree(&self) -> &Tree {
        self.model.tree()
    }

    /// The collision geometry.
    #[doc(hidden)]
    pub fn collision_model(&self) -> &RobotModel {
        &self.model
    }

    /// The limits of the planned joints.
    pub fn limits(&self) -> &Limits {
        &self.limits
    }

    /// The planned joints, in the order of every joint vector.
    pub fn joint_names(&self) -> impl Iterator<Item = &str> {
        self.tree().joints().iter().map(|joint| joint.name.as_str())
    }

    /// The robots that this one is made of, in the order of their joints. There is at least one.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// The frame that pose goals are for, unless they name another.
    pub fn tool(&self) -> Option<&str> {
        self.tool.as_deref()
    }

    pub(crate) fn check_movable(&self) -> Result<(), Failure> {
        if self.dof() == 0 { Err(Failure::Invalid("the robot has no joint to plan".into())) } else { Ok(()) }
    }

    /// Refuses a scene with objects if a robot has no solids, since nothing could then be proven.
    pub(crate) fn check_can_avoid(&self, scene: &Scene) -> Result<(), Failure> {
        let Some(member) = self.bare_member.filter(|_| !scene.objects().is_empty()) else { return Ok(()) };
        let name = &self.members[member].name;
        let whose = if name.is_empty() { "the robot's URDF".into() } else { format!("the URDF of `{name}`") };
        Err(Failure::Invalid(format!(
            "{whose} has no collision geometry, so the scene cannot be avoided; \
             to use its visual geometry, set `visual_geometry = true` under [robot]"
        )))
    }

    pub(crate) fn dof(&self) -> usize {
        self.tree().dof()
    }

    pub(crate) fn joint_name(&self, joint: usize) -> &str {
        &self.tree().joints()[joint].name
    }

    /// The frame of `link`, or of the tool.
    pub(crate) fn frame(&self, link: Option<&str>) -> Result<Frame, String> {
        let name = link.or(self.tool()).ok_or("a pose needs a `link`, since the robot has no `tool`")?;
        self.tree().frame(name).ok_or_else(|| format!("the robot has no link or frame `{name}`"))
    }

    /// Whether a joint turns without end, so that its goals are angles and not counts of turns.
    pub(crate) fn is_endless(&self, joint: usize) -> bool {
        self.periodic[joint]
            && self.limits.lower[joint].is_infinite()
            && self.limits.upper[joint].is_infinite()
    }

    /// The value that is whole turns from `value`, in range, and nearest `near`; else `value`.
    pub(crate) fn nearest_turn(&self, joint: usize, value: f64, near: f64) -> f64 {
        let fewest = ((self.limits.lower[joint] - value) / TAU).ceil();
        let most = ((self.limits.upper[joint] - value) / TAU).floor();
        if !(self.periodic[joint] && fewest <= most) {
            return value;
        }
        value + TAU * ((near - value) / TAU).round().clamp(fewest, most)
    }

    /// Gives each joint that turns without end the turn that is nearest to `near`.
    pub(crate) fn turn_endless_toward(&self, q: &mut [f64], near: &[f64]) {
        for joint in (0..q.len()).filter(|&joint| self.is_endless(joint)) {
            q[joint] = self.nearest_turn(joint, q[joint], near[joint]);
        }
    }

    /// The first joint that is at an end of its range.
    pub(crate) fn joint_on_limit(&self, q: &[f64]) -> Option<&str> {
        let is_on_limit =
            |&joint: &usize| q[joint] <= self.limits.lower[joint] || q[joint] >= self.limits.upper[joint];
        (0..q.len()).find(is_on_limit).map(|joint| self.joint_name(joint))
    }

    /// The part of a joint's range that is worth sampling for a motion between `from` and `to`.
    pub(crate) fn sampled_range(&self, joint: usize, from: f64, to: f64) -> (f64, f64) {
        let (lower, upper) = (self.limits.lower[joint], self.limits.upper[joint]);
        // Past half a turn beyond the ends, a turning joint only repeats itself.
        let beyond = if self.periodic[joint] {
            TAU / 2.0
        } else if (upper - lower).is_finite() {
            LARGEST_VALUE
        } else {
            TAU
        };
        (lower.max(from.min(to) - beyond), upper.min(from.max(to) + beyond))
    }
}

fn levers(model: &RobotModel) -> Vec<f64> {
    model.levers().into_iter().map(|lever| lever.max(model.cover_excess())).collect()
}
