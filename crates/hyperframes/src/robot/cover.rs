//! A robot's spheres, laid out for the lane kernels.

use lanes::{Block, LANES, Vec3};
use solids::Sphere;

/// Where the unused lanes of a group lie: near nothing, yet with a finite square.
const NOWHERE: f32 = 1e15;

/// A bounding sphere, in its body's frame.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ball {
    pub(crate) centre: Vec3<f32>,
    pub(crate) radius: f32,
}

impl Ball {
    pub(super) fn around(spheres: &[Sphere]) -> Self {
        let Sphere { centre, radius } = solids::enclosing_sphere(spheres);
        Self { centre: centre.narrow(), radius: (radius as f32).next_up() }
    }
}

/// Up to sixteen neighbouring spheres of one link, one in each lane, in their body's frame.
#[derive(Clone, Debug)]
pub(crate) struct Group {
    pub(crate) centres: Vec3<Block>,
    pub(crate) radii: Block,
    pub(crate) ball: Ball,
    /// The solid that each sphere helps to cover.
    pub(crate) solids: [u32; LANES],
    /// Its place among the robot's groups.
    pub(crate) index: usize,
    pub(crate) link: usize,
    pub(crate) body: usize,
    /// About how far the spheres stick out of their solids, in metres.
    pub(crate) excess: f32,
}

/// The spheres that enclose one solid, in its body's frame.
pub(super) struct Cover {
    pub(super) solid: usize,
    pub(super) spheres: Vec<Sphere>,
    pub(super) excess: f64,
}

/// Appends the groups of one link.
pub(super) fn push_groups(groups: &mut Vec<Group>, link: usize, body: usize, covers: &[&Cover]) {
    let key = |sphere: &Sphere| {
        [sphere.centre.x, sphere.centre.y, sphere.centre.z, sphere.radius].map(f64::to_bits)
    };
    let mut owners = std::collections::HashMap::<_, Vec<_>>::new();
    let mut spheres = Vec::new();
    for cover in covers {
        for sphere in &cover.spheres {
            owners.entry(key(sphere)).or_default().push(*cover);
            spheres.push(*sphere);
        }
    }
    for cluster in solids::cluster(&spheres, LANES) {
        let mut group = Group {
            centres: Vec3::repeat(Block::splat(NOWHERE)),
            radii: Block::default(),
            ball: Ball::around(&cluster),
            solids: [0; LANES],
            index: groups.len(),
            link,
            body,
            excess: 0.0,
        };
        for (lane, sphere) in cluster.iter().enumerate() {
            let owner =
                owners.get_mut(&key(sphere)).and_then(Vec::pop).expect("clusters hold the spheres given");
            group.centres.set_lane(lane, sphere.centre.narrow());
            group.radii[lane] = (sphere.radius as f32).next_up();
            // Even the unused lanes name a solid of this link.
            group.solids[lane..].fill(owner.solid as u32);
            group.excess = group.excess.max(owner.excess as f32);
        }
        groups.push(group);
    }
}
