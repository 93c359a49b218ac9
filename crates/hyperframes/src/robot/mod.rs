//! A robot prepared for collision queries.

mod chain;
mod cover;
mod layout;
mod link;
mod own_points;
mod pairs;
mod tiling;
mod touching;
mod variants;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use kin::{Frame, Tree};
use rayon::prelude::*;

use crate::error::{Error, FARTHEST, check_margin, check_pose, check_solid};
use crate::exact::Solid;
pub(crate) use chain::{Chain, JointBounds, Pace};
use cover::Cover;
use layout::LinkSolid;
pub(crate) use layout::{BodyCover, Group};
pub(crate) use link::LinkMargins;
pub use link::{CoveredLink, Held, Link, Margins};
pub(crate) use pairs::BodyPair;

/// How far a moving link's spheres may stick out, as a share of the robot's reach.
const EXCESS_PER_REACH: f64 = 0.004;
/// The sine's stated error holds up to this angle.
const LARGEST_POSITION: f64 = 1e4;

/// A tree of one or more robots with its solids, their sphere cover, and the pairs of links to check.
/// It is costly to make, immutable, and can be shared between threads.
#[derive(Clone, Debug)]
pub struct RobotModel {
    pub(crate) tree: Tree,
    /// Those given, then the held objects.
    pub(crate) links: Vec<CoveredLink>,
    link_indices: HashMap<String, usize>,
    basis: Arc<Basis>,
    /// About how far the moving links' spheres stick out; the scale of what counts as near.
    pub(crate) excess: f64,
    pub(crate) solids: Vec<LinkSolid>,
    pub(crate) groups: Vec<Group>,
    pub(crate) bodies: Vec<BodyCover>,
    pub(crate) pairs: Vec<BodyPair>,
    /// No point is farther than this from the world's origin, with the slides at zero.
    pub(crate) span: f64,
    /// The robot can be placed while no planned joint is beyond ± this.
    pub(crate) largest_value: f64,
    always_touching: Vec<(usize, usize)>,
    always_apart: Vec<(usize, usize)>,
}

/// What a model shares with its variants.
#[derive(Clone, Debug)]
struct Basis {
    /// For each robot.
    margins: Vec<Margins>,
    /// Pairs of links, in both orders.
    ignored: BTreeSet<(usize, usize)>,
    ranges: Vec<(f64, f64)>,
    /// For each link that is not a held object, the nearest one towards the root that has solids.
    carriers: Vec<Option<usize>>,
}

impl RobotModel {
    /// Covers the links and pairs them up. `margins` are one [`Margins`], or a list with one for each robot.
    /// Links of different robots keep the greater of their scene margins.
    ///
    /// A body is all the links that move as one. These are never checked against each other:
    /// - links on one body;
    /// - a moving joint's own parent and child links. A parent without solids stands for the nearest link
    ///   towards the root that has some, and a child for the nearest ones beyond it, within one robot and
    ///   across no other moving joint. The other links of those two bodies are checked;
    /// - the `ignored` pairs;
    /// - those that are [`always apart`](Self::always_apart);
    /// - those that are [`always touching`](Self::always_touching) within `ranges`, which has the lowest and
    ///   highest value of each planned joint.
    pub fn new(
        tree: Tree,
        links: Vec<Link>,
        ignored: &[(String, String)],
        margins: impl AsRef<[Margins]>,
        ranges: &[(f64, f64)],
    ) -> Result<Self, Error> {
        let _span = tracing::info_span!("cover").entered();
        let margins = margins.as_ref().to_vec();
        for Margins { scene, own } in &margins {
            check_margin("margin", *scene)?;
            check_margin("self_margin", *own)?;
        }
        let check = |link: &Link| {
            let frame = frame_of(&tree, &link.name)?;
            margins.get(link.robot).ok_or_else(|| Error::UnknownRobot(link.name.clone(), link.robot))?;
            link.solids
                .iter()
                .try_for_each(|(shape, pose)| check_solid(&link.name, shape, pose))
                .map(|()| frame)
        };
        let frames = links.iter().map(check).collect::<Result<Vec<_>, _>>()?;
        let solids: Vec<Vec<_>> = (links.par_iter())
            .map(|link| link.solids.par_iter().map(|(shape, pose)| Solid::new(shape, *pose)).collect())
            .collect();
        let (reach, _) = reach_and_span(&tree, frames.iter().copied().zip(solids.iter().map(Vec::as_slice)));
        let excess = (EXCESS_PER_REACH * reach).max(1e-5);
        let cover = |((link, solids), frame): ((Link, _), _)| CoveredLink {
            cover: Arc::new(Cover::searched(&link.solids, solids, excess)),
            margins: LinkMargins::new(link.robot, margins[link.robot], None),
            name: link.name,
            held: None,
            frame,
            solids: 0..0,
            groups: 0..0,
        };
        let links: Vec<_> =
            links.into_par_iter().zip(solids).zip(frames).with_max_len(1).map(cover).collect();
        let index: HashMap<_, _> = links.iter().map(|link| &link.name).zip(0..).collect();
        let ignored = ignored.iter().filter_map(|(a, b)| Some((*index.get(a)?, *index.get(b)?)));
        let ignored = ignored.flat_map(|(a, b)| [(a, b), (b, a)]).collect();
        let carriers = touching::carriers(&tree, &links);
        let basis = Arc::new(Basis { margins, ignored, ranges: ranges.to_vec(), carriers });
        let mut robot = Self::assemble(tree, links, basis, excess, &[])?;
        robot.pair_up(|_, _, _| true);
        Ok(robot)
    }

    /// Everything but the pairs. The links' frames are already those of `tree`.
    fn assemble(
        tree: Tree,
        links: Vec<CoveredLink>,
        basis: Arc<Basis>,
        excess: f64,
        earlier: &[BodyCover],
    ) -> Result<Self, Error> {
        let mut link_indices = HashMap::new();
        for (index, link) in links.iter().enumerate() {
            if link_indices.insert(link.name.clone(), index).is_some() {
                return Err(Error::RepeatedLink(link.name.clone()));
            }
            link.cover
                .solids
                .iter()
                .try_for_each(|solid| check_pose(&link.name, &link.frame.pose.compose(&solid.pose)))?;
        }
        let mut robot = Self {
            span: reach_and_span(&tree, links.iter().map(|link| (link.frame, &*link.cover.solids))).1,
            largest_value: largest_value(&tree)?,
            tree,
            links,
            link_indices,
            basis,
            excess,
            solids: Vec::new(),
            groups: Vec::new(),
            bodies: Vec::new(),
            pairs: Vec::new(),
            always_touching: Vec::new(),
            always_apart: Vec::new(),
        };
        robot.lay_out(earlier);
        Ok(robot)
    }

    /// Whether `q` has a usable value for each planned joint.
    pub(crate) fn can_place(&self, q: &[f64]) -> bool {
        q.len() == self.tree.dof() && q.iter().all(|value| value.abs() <= self.largest_value)
    }

    /// The kinematics.
    pub fn tree(&self) -> &Tree {
        &self.tree
    }

    /// The distances that it keeps; of several robots, the least.
    pub fn margins(&self) -> Margins {
        let least = |a: Margins, b: Margins| Margins { scene: a.scene.min(b.scene), own: a.own.min(b.own) };
        self.basis.margins.iter().copied().reduce(least).unwrap_or_default()
    }

    /// The links in the order given, then the held objects. A [`Pair`](crate::Pair) has indices into these.
    pub fn links(&self) -> &[CoveredLink] {
        &self.links
    }

    /// The index of a link or a held object.
    pub fn link_index(&self, name: &str) -> Option<usize> {
        self.link_indices.get(name).copied()
    }

    /// The name of a link of a [`Pair`](crate::Pair).
    pub fn link_name(&self, link: usize) -> &str {
        &self.links[link].name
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

    /// The pairs of links that need no check: only one turning joint is between them, and they are proven to
    /// keep their margin through its whole turn.
    pub fn always_apart(&self) -> impl Iterator<Item = (&str, &str)> {
        self.always_apart.iter().map(|&(a, b)| (self.link_name(a), self.link_name(b)))
    }

    /// The pairs of links that are not checked because they touch by design: in each of 1000 random states,
    /// or in 90 of 100 if one moving joint joins their bodies. Links of two robots are among them only if
    /// one robot carries the other.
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

fn frame_of(tree: &Tree, name: &str) -> Result<Frame, Error> {
    tree.frame(name).ok_or_else(|| Error::UnknownLink(name.into()))
}

/// How far the moving solids can be from the first joint of their branch, and any solid from the origin.
fn reach_and_span<'a>(tree: &Tree, links: impl Iterator<Item = (Frame, &'a [Solid])>) -> (f64, f64) {
    let mut origins = vec![(0.0, 0.0)];
    for body in &tree.bodies()[1..] {
        let length = body.placement.translation.map(|part| part.get()).norm();
        let (reach, span) = origins[body.parent];
        origins.push((if body.parent == 0 { 0.0 } else { reach + length }, span + length));
    }
    let solids = links.flat_map(|(frame, solids)| solids.iter().map(move |solid| (frame, solid)));
    solids.fold((0.0, 0.0), |(reach, span): (f64, f64), (Frame { body, pose }, solid)| {
        let far = pose.apply(solid.pose.apply(solid.centre)).norm() + solid.extent;
        let moving = if body == 0 { 0.0 } else { origins[body].0 + far };
        (reach.max(moving), span.max(origins[body].1 + far))
    })
}
