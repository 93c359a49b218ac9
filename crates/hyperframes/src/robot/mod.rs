//! A robot prepared for collision queries.

mod chain;
mod cover;
mod pairs;

use std::ops::Range;

use kin::Tree;
use lanes::{Pose, Vec3};
use rayon::prelude::*;
use solids::{Shape, Sphere};

use crate::error::{Error, FARTHEST, check_margin, check_solid};
use crate::exact::Solid;
pub(crate) use chain::{Chain, JointBounds, Pace};
use cover::Cover;
pub(crate) use cover::{Ball, Group};
pub(crate) use pairs::BodyPair;

/// How far a moving link's spheres may stick out, as a share of the robot's reach.
const EXCESS_PER_REACH: f64 = 0.004;
/// A large solid may have a coarser cover: this share of its radius.
const EXCESS_PER_EXTENT: f64 = 0.035;
/// The sine's stated error holds up to this angle.
const LARGEST_POSITION: f64 = 1e4;

/// The collision geometry of one link.
#[derive(Clone, Debug)]
pub struct Link {
    /// A frame of the tree.
    pub name: String,
    /// Each with its pose in the link's frame.
    pub solids: Vec<(Shape, Pose<f64>)>,
}

/// The least distances that a robot keeps, in metres.
#[derive(Clone, Copy, Debug, Default)]
pub struct Margins {
    /// From objects that have no margin of their own.
    pub scene: f64,
    /// Between its own links.
    pub own: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct LinkSolid {
    pub(crate) solid: Solid,
    pub(crate) link: usize,
    pub(crate) body: usize,
}

/// The spheres of one body of the tree.
#[derive(Clone, Debug, Default)]
pub(crate) struct BodyCover {
    pub(crate) groups: Range<usize>,
    pub(crate) ball: Ball,
    pub(crate) least_radius: f32,
    /// The joints between it and the world.
    pub(crate) chain: Chain,
}

/// A tree with its solids, their sphere cover, and the pairs of links to check.
/// It is costly to make, immutable, and can be shared between threads.
#[derive(Clone, Debug)]
pub struct RobotModel {
    pub(crate) tree: Tree,
    link_names: Vec<String>,
    pub(crate) solids: Vec<LinkSolid>,
    pub(crate) groups: Vec<Group>,
    pub(crate) bodies: Vec<BodyCover>,
    pub(crate) pairs: Vec<BodyPair>,
    pub(crate) margins: Margins,
    /// No point is farther than this from the world's origin, with the slides at zero.
    pub(crate) span: f64,
    /// About how far the moving links' spheres stick out; the scale of what counts as near.
    pub(crate) excess: f64,
    /// The robot can be placed while no planned joint is beyond ± this.
    pub(crate) largest_value: f64,
    always_touching: Vec<(usize, usize)>,
}

impl RobotModel {
    /// Covers the links and pairs them up.
    ///
    /// A body is all the links that move as one. Links on one body, links on two bodies that are joined
    /// by one moving joint, and the `ignored` pairs are never checked against each other.
    /// Nor are those that are [`always touching`](Self::always_touching)
    /// within `ranges`, which has the lowest and highest value of each planned joint.
    pub fn new(
        tree: Tree,
        links: Vec<Link>,
        ignored: &[(String, String)],
        margins: Margins,
        ranges: &[(f64, f64)],
    ) -> Result<Self, Error> {
        let _span = tracing::info_span!("cover").entered();
        check_margin("margin", margins.scene)?;
        check_margin("self_margin", margins.own)?;
        let largest_value = largest_value(&tree)?;
        let mut placed = Vec::new();
        for (index, link) in links.iter().enumerate() {
            let frame = tree.frame(&link.name).ok_or_else(|| Error::UnknownLink(link.name.clone()))?;
            for (shape, pose) in &link.solids {
                let pose = frame.pose.compose(pose);
                check_solid(&link.name, shape, &pose)?;
                placed.push((shape.clone(), pose, index, frame.body));
            }
        }
        placed.sort_by_key(|&(_, _, link, body)| (body, link));
        let solids: Vec<_> = placed
            .into_par_iter()
            .map(|(shape, pose, link, body)| LinkSolid { solid: Solid::new(shape, pose), link, body })
            .collect();
        let (reach, span) = reach_and_span(&tree, &solids);
        let mut robot = Self {
            link_names: links.into_iter().map(|link| link.name).collect(),
            bodies: vec![BodyCover::default(); tree.bodies().len()],
            tree,
            solids,
            groups: Vec::new(),
            pairs: Vec::new(),
            margins,
            span,
            excess: (EXCESS_PER_REACH * reach).max(1e-5),
            largest_value,
            always_touching: Vec::new(),
        };
        robot.cover();
        robot.pair_up(ignored, ranges);
        Ok(robot)
    }

    fn cover(&mut self) {
        let cover = |(index, LinkSolid { solid, .. }): (usize, &LinkSolid)| {
            let excess = match solid.shape {
                Shape::Sphere { .. } => 0.0,
                _ => self.excess.max(EXCESS_PER_EXTENT * solid.extent),
            };
            let spheres = solids::cover(&[(solid.shape.clone(), solid.pose)], excess.max(self.excess));
            Cover { solid: index, spheres, excess }
        };
        let covers: Vec<_> = self.solids.par_iter().enumerate().map(cover).collect();
        let covers: Vec<_> = covers.iter().collect();
        let solids = &self.solids;
        for on_body in covers.chunk_by(|a, b| solids[a.solid].body == solids[b.solid].body) {
            let body = solids[on_body[0].solid].body;
            let first_group = self.groups.len();
            for on_link in on_body.chunk_by(|a, b| solids[a.solid].link == solids[b.solid].link) {
                cover::push_groups(&mut self.groups, solids[on_link[0].solid].link, body, on_link);
            }
            let spheres: Vec<Sphere> =
                on_body.iter().flat_map(|cover| cover.spheres.iter().copied()).collect();
            self.bodies[body] = BodyCover {
                groups: first_group..self.groups.len(),
                ball: Ball::around(&spheres),
                least_radius: spheres.iter().map(|sphere| sphere.radius as f32).fold(f32::MAX, f32::min),
                chain: Chain::default(),
            };
            self.bodies[body].chain = self.chain(body, 0);
        }
    }

    /// The joints that move the spheres of body `mover` in the frame of body `other`.
    fn chain(&self, mover: usize, other: usize) -> Chain {
        let ball = |group: &Group| (group.ball.centre.map(|&part| part.into()), f64::from(group.ball.radius));
        let balls: Vec<(Vec3<f64>, f64)> =
            self.groups[self.bodies[mover].groups.clone()].iter().map(ball).collect();
        Chain::new(&self.tree, mover, other, &balls)
    }

    pub(crate) fn has_meshes(&self) -> bool {
        self.solids.iter().any(|link| matches!(link.solid.shape, Shape::Mesh(_)))
    }

    pub(crate) fn solids_of(&self, link: usize) -> Range<usize> {
        let first = self.solids.iter().take_while(|solid| solid.link != link).count();
        first..first + self.solids[first..].iter().take_while(|solid| solid.link == link).count()
    }

    /// Whether `q` has a usable value for each planned joint.
    pub(crate) fn can_place(&self, q: &[f64]) -> bool {
        q.len() == self.tree.dof() && q.iter().all(|value| value.abs() <= self.largest_value)
    }

    /// The chain of a checked pair of bodies.
    pub(crate) fn chain_between(&self, mover: usize, other: usize) -> &Chain {
        let pair = self.pairs.iter().find(|pair| (pair.mover, pair.other) == (mover, other));
        &pair.expect("only checked pairs are walked").chain
    }

    /// The kinematics.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// The distances that it keeps.
    pub fn margins(&self) -> Margins {
        self.margins
    }

    /// The name of a link of a [`Pair`](crate::Pair).
    pub fn link_name(&self, link: usize) -> &str {
        &self.link_names[link]
    }

    /// About how far the spheres stick out of a moving link, in metres: 0.4% of the robot's reach.
    pub fn cover_excess(&self) -> f64 {
        self.excess
    }

    /// No point of the robot is farther than this from the world's origin while its slides are at zero, in metres.
    pub fn span(&self) -> f64 {
        self.span
    }

    /// For each planned joint, about how far a point of the robot can move per unit of that joint, in metres.
    pub fn levers(&self) -> Vec<f64> {
        let dof = self.tree.dof();
        let lever = |joint| {
            let mut bounds: JointBounds = std::array::from_fn(|_| vec![0.0; dof]);
            bounds[1][joint] = 1.0;
            self.bodies.iter().map(|body| body.chain.pace(&bounds).speed).fold(0.0, f64::max)
        };
        (0..dof).map(lever).collect()
    }

    /// The pairs of links that are not checked because they touched in every state that was tried.
    pub fn always_touching(&self) -> impl Iterator<Item = (&str, &str)> {
        self.always_touching.iter().map(|&(a, b)| (self.link_name(a), self.link_name(b)))
    }
}

/// The bound on the planned joints that keeps every joint, mimics included, within [`LARGEST_POSITION`].
fn largest_value(tree: &Tree) -> Result<f64, Error> {
    tree.bodies()[1..].iter().try_fold(LARGEST_POSITION, |largest, body| {
        if body.placement.translation.map(|part| part.get()).norm() > FARTHEST {
            return Err(Error::Placement(tree.joints()[body.joint].name.clone()));
        }
        Ok(largest.min((LARGEST_POSITION - body.offset.get().abs()) / body.multiplier.get().abs()))
    })
}

/// How far the moving solids can be from the first joint of their branch, and any solid from the origin.
fn reach_and_span(tree: &Tree, solids: &[LinkSolid]) -> (f64, f64) {
    let mut origins = vec![(0.0, 0.0)];
    for body in &tree.bodies()[1..] {
        let length = body.placement.translation.map(|part| part.get()).norm();
        let (reach, span) = origins[body.parent];
        origins.push((if body.parent == 0 { 0.0 } else { reach + length }, span + length));
    }
    solids.iter().fold((0.0, 0.0), |(reach, span): (f64, f64), LinkSolid { solid, body, .. }| {
        let far = solid.pose.apply(solid.centre).norm() + solid.extent;
        let moving = if *body == 0 { 0.0 } else { origins[*body].0 + far };
        (reach.max(moving), span.max(origins[*body].1 + far))
    })
}
