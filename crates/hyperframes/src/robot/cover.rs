//! A link's solids and the spheres that enclose them, in its own frame, so that any tree can reuse them.

use std::collections::HashMap;

use lanes::{LANES, Pose, set_lanes};
use rayon::prelude::*;
use solids::{Shape, Sphere};

use super::tiling;
use crate::exact::{self, Couple, Goal, Solid};

/// A large solid may have a coarser cover: this share of its radius.
const EXCESS_PER_EXTENT: f64 = 0.035;
/// Primitives are covered together only if they fit in a ball of this many tolerances.
const WIDEST_UNION: f64 = 60.0;

/// The solids that a sphere helps to cover: a bit for each, counted from `first`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Owners {
    pub(super) first: u32,
    bits: u32,
}

impl Owners {
    fn one(solid: usize) -> Self {
        Self { first: solid as u32, bits: 1 }
    }

    /// Takes in more solids, if they are counted from the same one.
    pub(crate) fn absorb(&mut self, other: Self) -> bool {
        if self.first == other.first {
            self.bits |= other.bits;
        }
        self.first == other.first
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = usize> {
        set_lanes(self.bits).map(move |bit| self.first as usize + bit)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Member {
    pub(super) sphere: Sphere,
    pub(super) owners: Owners,
    /// About how far it sticks out, in metres.
    pub(super) excess: f64,
}

/// Up to sixteen neighbouring spheres.
#[derive(Debug)]
pub(super) struct Cluster {
    pub(super) members: Vec<Member>,
    pub(super) ball: Sphere,
}

impl Cluster {
    fn new(members: Vec<Member>) -> Self {
        let spheres: Vec<_> = members.iter().map(|member| member.sphere).collect();
        Self { members, ball: solids::enclosing_sphere(&spheres) }
    }
}

#[derive(Debug)]
pub(super) struct Cover {
    pub(super) solids: Vec<Solid>,
    pub(super) clusters: Vec<Cluster>,
}

impl Cover {
    /// Few spheres, found by search. `shapes` are those of `solids`.
    pub(super) fn searched(shapes: &[(Shape, Pose<f64>)], solids: Vec<Solid>, tolerance: f64) -> Self {
        let members = union_members(shapes, &solids, tolerance).unwrap_or_else(|| {
            let each = shapes.par_iter().zip(&solids).enumerate();
            each.flat_map_iter(|(index, (shape, solid))| {
                let coarsened = tolerance.max(EXCESS_PER_EXTENT * solid.extent);
                let excess = if matches!(shape.0, Shape::Sphere { .. }) { 0.0 } else { coarsened };
                let spheres = solids::cover(std::slice::from_ref(shape), coarsened);
                spheres.into_iter().map(move |sphere| Member { sphere, owners: Owners::one(index), excess })
            })
            .collect()
        });
        let key = |sphere: &Sphere| {
            [sphere.centre.x, sphere.centre.y, sphere.centre.z, sphere.radius].map(f64::to_bits)
        };
        let mut by_sphere = HashMap::<_, Vec<_>>::new();
        for member in &members {
            by_sphere.entry(key(&member.sphere)).or_default().push(*member);
        }
        let mut member = |sphere| {
            by_sphere.get_mut(&key(&sphere)).and_then(Vec::pop).expect("clusters hold the spheres given")
        };
        let spheres: Vec<_> = members.iter().map(|member| member.sphere).collect();
        let clusters = solids::cluster(&spheres, LANES).into_iter();
        Self {
            solids,
            clusters: clusters
                .map(|spheres| Cluster::new(spheres.into_iter().map(&mut member).collect()))
                .collect(),
        }
    }

    /// The cover of one shape about its own origin, in closed form unless it is a mesh.
    pub(super) fn quick(shape: &Shape, tolerance: f64) -> Self {
        let shapes = [(shape.clone(), Pose::identity(()))];
        let solids = vec![Solid::new(shape, shapes[0].1)];
        let (spheres, excess) = match *shape {
            Shape::Mesh(_) => return Self::searched(&shapes, solids, tolerance),
            Shape::Box { lengths } => tiling::of_box(lengths, tolerance),
            Shape::Cylinder { radius, length } => tiling::of_cylinder(radius, length, tolerance),
            Shape::Sphere { .. } => (solids::cover(&shapes, tolerance), 0.0),
            Shape::Capsule { .. } => (solids::cover(&shapes, tolerance), tolerance),
        };
        let member = |sphere| Member { sphere, owners: Owners::one(0), excess };
        let mut clusters = Vec::new();
        halve(&mut spheres.into_iter().map(member).collect::<Vec<_>>(), &mut clusters);
        Self { solids, clusters }
    }

    pub(super) fn members(&self) -> impl Iterator<Item = &Member> {
        self.clusters.iter().flat_map(|cluster| &cluster.members)
    }
}

/// One cover for all of a link's primitives, if they are few and close. Alone, each would need many
/// small spheres along edges that its neighbours hide.
fn union_members(shapes: &[(Shape, Pose<f64>)], solids: &[Solid], tolerance: f64) -> Option<Vec<Member>> {
    let has_edges = |(shape, _): &(Shape, _)| matches!(shape, Shape::Box { .. } | Shape::Cylinder { .. });
    let has_mesh = solids.iter().any(|solid| solid.mesh.is_some());
    if !(2..=LANES).contains(&solids.len()) || has_mesh || !shapes.iter().any(has_edges) {
        return None;
    }
    let balls: Vec<_> =
        solids.iter().map(|solid| Sphere { centre: solid.pose.translation, radius: solid.extent }).collect();
    if solids::enclosing_sphere(&balls).radius > WIDEST_UNION * tolerance {
        return None;
    }
    let excess = solids.iter().fold(tolerance, |most, solid| most.max(EXCESS_PER_EXTENT * solid.extent));
    let member = |sphere: Sphere| {
        let pose = Pose { translation: sphere.centre, ..Pose::identity(()) };
        let ball = Solid::new(&Shape::Sphere { radius: sphere.radius }, pose);
        let meets = |solid: &Solid| {
            exact::distance(Couple::whole(&ball, solid), &solid.pose.relative(&pose), Goal::side_of(1e-6))
                < 1e-6
        };
        let bits = solids.iter().rev().fold(0, |bits, solid| bits << 1 | u32::from(meets(solid)));
        Member { sphere, owners: Owners { first: 0, bits }, excess }
    };
    Some(solids::cover(shapes, excess).into_iter().map(member).collect())
}

/// Clusters by cuts across the widest spread of the centres, which takes no search.
fn halve(members: &mut [Member], clusters: &mut Vec<Cluster>) {
    if members.len() <= LANES {
        return clusters.push(Cluster::new(members.to_vec()));
    }
    let axis = exact::widest_axis(members.iter().map(|member| member.sphere.centre));
    members.sort_by(|a, b| a.sphere.centre.dot(axis).total_cmp(&b.sphere.centre.dot(axis)));
    let count = members.len().div_ceil(LANES);
    let (first, second) = members.split_at_mut(members.len() * (count / 2) / count);
    halve(first, clusters);
    halve(second, clusters);
}
