//! The links' solids and spheres on the bodies of one tree, laid out for the kernels.

use std::ops::Range;

use kin::Frame;
use lanes::{Block, LANES, Vec3};
use solids::Sphere;

use super::cover::{Cluster, Owners};
use super::{Chain, LinkMargins, RobotModel};
use crate::exact::Solid;

/// Where the unused lanes of a group lie: near nothing, yet with a finite square.
const NOWHERE: f32 = 1e15;

/// A bounding sphere, in its body's frame.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ball {
    pub(crate) centre: Vec3<f32>,
    pub(crate) radius: f32,
}

impl Ball {
    fn new(Sphere { centre, radius }: Sphere) -> Self {
        Self { centre: centre.narrow(), radius: (radius as f32).next_up() }
    }

    pub(super) fn widen(self) -> Sphere {
        Sphere { centre: self.centre.widen(), radius: self.radius.into() }
    }
}

/// Up to sixteen neighbouring spheres of one link, one in each lane, in their body's frame.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub(crate) centres: Vec3<Block>,
    pub(crate) radii: Block,
    /// The lanes that hold a sphere.
    pub(crate) used: u32,
    pub(crate) ball: Ball,
    /// Its place among the robot's groups.
    pub(crate) index: usize,
    pub(crate) link: usize,
    pub(crate) body: usize,
    pub(crate) margins: LinkMargins,
    /// About how far the spheres stick out of their solids, in metres.
    pub(crate) excess: f32,
    /// The solids that each sphere helps to cover. An unused lane has none.
    pub(crate) owners: [Owners; LANES],
}

/// A solid, posed in its body's frame.
#[derive(Clone, Debug)]
pub(crate) struct LinkSolid {
    pub(crate) solid: Solid,
    pub(crate) link: usize,
    pub(crate) body: usize,
}

/// The spheres of one body of the tree.
#[derive(Clone, Debug, Default)]
pub(crate) struct BodyCover {
    /// Its links that have solids.
    pub(super) links: Vec<usize>,
    pub(crate) groups: Range<usize>,
    pub(crate) ball: Ball,
    pub(crate) least_radius: f32,
    /// The widest of its links' scene margins.
    pub(crate) margin: f64,
    /// The joints between it and the world.
    pub(crate) chain: Chain,
    /// The first moving body on the way from the world to it; 0 for the world's own.
    pub(crate) branch: usize,
}

impl RobotModel {
    /// Puts the links on their bodies. `earlier` are the bodies of a model that this one is a variant of.
    pub(super) fn lay_out(&mut self, earlier: &[BodyCover]) {
        self.bodies = vec![BodyCover::default(); self.tree.bodies().len()];
        for (index, link) in self.links.iter().enumerate().filter(|(_, link)| !link.cover.solids.is_empty()) {
            self.bodies[link.frame.body].links.push(index);
        }
        for body in 0..self.bodies.len() {
            let (links, first_group) = (std::mem::take(&mut self.bodies[body].links), self.groups.len());
            links.iter().for_each(|&link| self.push_link(link));
            let spheres: Vec<_> = links.iter().flat_map(|&link| self.links[link].spheres_on_body()).collect();
            let groups = first_group..self.groups.len();
            let ball = match earlier.get(body) {
                Some(earlier) => refitted(earlier.ball, &self.groups[groups.clone()], &spheres),
                None => solids::enclosing_sphere(&spheres),
            };
            let parent = self.tree.bodies()[body].parent;
            self.bodies[body] = BodyCover {
                branch: if parent == 0 { body } else { self.bodies[parent].branch },
                groups,
                ball: Ball::new(ball),
                least_radius: spheres.iter().map(|sphere| sphere.radius as f32).fold(f32::MAX, f32::min),
                margin: links.iter().map(|&link| self.links[link].margins.scene).fold(0.0, f64::max),
                chain: Chain::default(),
                links,
            };
            self.bodies[body].chain = self.chain(body, 0);
        }
    }

    fn push_link(&mut self, index: usize) {
        let link = &mut self.links[index];
        let (Frame { body, pose }, first_solid, first_group) =
            (link.frame, self.solids.len(), self.groups.len());
        self.solids.extend(link.cover.solids.iter().map(|solid| LinkSolid {
            solid: Solid { pose: pose.compose(&solid.pose), ..solid.clone() },
            link: index,
            body,
        }));
        for Cluster { members, ball } in &link.cover.clusters {
            let mut group = Group {
                centres: Vec3::repeat(Block::splat(NOWHERE)),
                radii: Block::default(),
                used: 0,
                ball: Ball::new(Sphere { centre: pose.apply(ball.centre), ..*ball }),
                index: self.groups.len(),
                link: index,
                body,
                margins: link.margins,
                excess: 0.0,
                owners: Default::default(),
            };
            for (lane, member) in members.iter().enumerate() {
                group.used |= 1 << lane;
                group.centres.set_lane(lane, pose.apply(member.sphere.centre).narrow());
                group.radii[lane] = (member.sphere.radius as f32).next_up();
                group.owners[lane] = member.owners;
                group.owners[lane].first += first_solid as u32;
                group.excess = group.excess.max(member.excess as f32);
            }
            self.groups.push(group);
        }
        (link.solids, link.groups) = (first_solid..self.solids.len(), first_group..self.groups.len());
    }

    /// The joints that move the spheres of body `mover` in the frame of body `other`.
    pub(super) fn chain(&self, mover: usize, other: usize) -> Chain {
        let balls = self.groups[self.bodies[mover].groups.clone()].iter().map(|group| group.ball.widen());
        Chain::new(&self.tree, mover, other, balls.map(|ball| (ball.centre, ball.radius)).collect())
    }
}

/// A ball around `spheres`, without a search over all of them. An unchanged body keeps the ball that it had.
fn refitted(earlier: Ball, groups: &[Group], spheres: &[Sphere]) -> Sphere {
    let about = |centre: Vec3<f64>| {
        let reaches = spheres.iter().map(|sphere| (sphere.centre - centre).norm() + sphere.radius);
        Sphere { centre, radius: reaches.fold(0.0, f64::max) }
    };
    let kept = about(earlier.widen().centre);
    if (kept.radius - earlier.widen().radius).abs() < 1e-6 {
        return kept;
    }
    let balls: Vec<_> = groups.iter().map(|group| group.ball.widen()).collect();
    std::cmp::min_by(kept, about(solids::enclosing_sphere(&balls).centre), |a, b| {
        a.radius.total_cmp(&b.radius)
    })
}
