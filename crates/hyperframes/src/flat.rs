//! A robot's spheres and a scene's primitives as plain data, for a walk that runs elsewhere, such as on a GPU.

use std::ops::Range;

use lanes::{Pose, Vec3, set_lanes};

use crate::{Checker, Pair, RobotModel};

/// A centre in its body's frame, and then a radius.
pub type Ball = [f32; 4];

/// Neighbouring spheres of one link.
#[derive(Clone, Debug)]
pub struct Group {
    /// Around all of them.
    pub ball: Ball,
    /// At most sixteen.
    pub spheres: Vec<Ball>,
    /// Among the model's [`links`](RobotModel::links).
    pub link: usize,
}

/// Two bodies with links that must be kept apart.
#[derive(Clone, Debug)]
pub struct BodyPair {
    /// The later body of the tree, and the earlier.
    pub bodies: [usize; 2],
    /// A group of the first, some of the second, and the margin between them in metres.
    pub checks: Vec<(usize, Range<usize>, f64)>,
}

/// A robot's cover.
#[derive(Clone, Debug)]
pub struct Cover {
    /// For each body of the tree, a ball around its groups, and which those are.
    pub bodies: Vec<(Ball, Range<usize>)>,
    /// Of all bodies.
    pub groups: Vec<Group>,
    /// All that are checked.
    pub pairs: Vec<BodyPair>,
}

/// An object that is a core of [`formulas`](crate::formulas), grown by a radius.
#[derive(Clone, Debug)]
pub struct Primitive {
    /// From the world to its frame.
    pub from_world: Pose<f32>,
    /// The core's half lengths.
    pub half: Vec3<f32>,
    /// Whether the core is a cylinder.
    pub round: bool,
    /// In metres.
    pub radius: f32,
}

fn ball(centre: Vec3<f32>, radius: f32) -> Ball {
    [centre.x, centre.y, centre.z, radius]
}

impl RobotModel {
    /// The spheres, and the pairs of them to check.
    pub fn flat_cover(&self) -> Cover {
        let group = |group: &crate::robot::Group| Group {
            ball: ball(group.ball.centre, group.ball.radius),
            spheres: set_lanes(group.used)
                .map(|lane| ball(group.centres.lane(lane), group.radii[lane]))
                .collect(),
            link: group.link,
        };
        let pair = |pair: &crate::robot::BodyPair| {
            let checks = pair.groups.iter().flat_map(|&(group, ref others)| {
                let links = others.chunk_by(|&a, &b| self.groups[a].link == self.groups[b].link);
                links.map(move |link| {
                    let margin = self.groups[group].margins.to_link(self.groups[link[0]].margins);
                    (group, link[0]..link[0] + link.len(), margin)
                })
            });
            BodyPair { bodies: [pair.mover, pair.other], checks: checks.collect() }
        };
        let bodies =
            self.bodies.iter().map(|body| (ball(body.ball.centre, body.ball.radius), body.groups.clone()));
        Cover {
            bodies: bodies.collect(),
            groups: self.groups.iter().map(group).collect(),
            pairs: self.pairs.iter().map(pair).collect(),
        }
    }
}

impl Checker<'_> {
    /// The scene's object at an index, unless it is a mesh or a cloud, or there is none.
    pub fn flat_primitive(&self, object: usize) -> Option<Primitive> {
        let obstacle = self.scene().obstacles.get(object)?;
        let core = obstacle.primitive.as_ref()?;
        Some(Primitive {
            from_world: obstacle.from_world,
            half: core.half,
            round: core.round,
            radius: obstacle.radius,
        })
    }

    /// The margin between a link and an object, in metres; none if they may touch.
    ///
    /// # Panics
    /// If there is no such link or object.
    pub fn flat_margin(&self, link: usize, object: usize) -> Option<f64> {
        self.full_margin(Pair::Object(link, object))
    }
}
