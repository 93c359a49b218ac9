//! Point containment, by how a ray towards +z crosses each shell.

use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::math::Vector;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};

use super::Mesh;
use super::shells::{Sides, shells};
use crate::Point;
use crate::bounds::Bounds;

/// The closed parts of a mesh.
#[derive(Clone, Debug)]
pub(super) struct Interior {
    /// The shells' triangles, each with the index of its patch.
    faces: Vec<([Point; 3], usize)>,
    tree: Bvh,
    /// For each patch, the shells that it is part of.
    shells_of: Vec<Vec<usize>>,
    /// For each shell, whether it has two sides, and so a winding number.
    two_sided: Vec<bool>,
    /// For each shell that is a cavity, the shell that it hollows.
    hosts: Vec<Option<usize>>,
}

impl Interior {
    pub fn new(mesh: &Mesh) -> Self {
        let (patches, shells) = shells(mesh);
        let mut shells_of = vec![Vec::new(); patches.len()];
        for (index, shell) in shells.iter().enumerate() {
            shell.patches.iter().for_each(|&patch| shells_of[patch].push(index));
        }
        let mut faces = Vec::new();
        for (index, patch) in patches.iter().enumerate().filter(|&(index, _)| !shells_of[index].is_empty()) {
            faces.extend(patch.triangles.iter().map(|&triangle| (mesh.corners(triangle), index)));
        }
        let boxes: Vec<Aabb> = faces.iter().map(|(corners, _)| aabb(Bounds::of(*corners))).collect();
        let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes);
        let two_sided = shells.iter().map(|shell| shell.sides.is_some()).collect();
        let mut interior = Self { faces, tree, shells_of, two_sided, hosts: vec![None; shells.len()] };

        let volume_facing = |inward: bool, shell: usize| {
            shells[shell]
                .sides
                .filter(|sides| sides.faces_inward == inward)
                .map(|Sides { volume, .. }| volume)
        };
        for cavity in (0..shells.len()).filter(|&shell| volume_facing(true, shell).is_some()) {
            let triangles = &patches[shells[cavity].patches[0]].triangles;
            let mut hosts = interior.shells_around(mesh.corners(triangles[0])[0]);
            hosts.retain(|&host| volume_facing(false, host) > volume_facing(true, cavity));
            for corner in triangles.iter().flat_map(|&triangle| mesh.corners(triangle)) {
                if !hosts.is_empty() {
                    let around = interior.shells_around(corner);
                    hosts.retain(|host| around.contains(host));
                }
            }
            // The bits of positive numbers are in their order.
            interior.hosts[cavity] =
                hosts.into_iter().min_by_key(|&host| volume_facing(false, host).map(f64::to_bits));
        }
        interior
    }

    pub fn is_closed(&self) -> bool {
        self.shells_of.iter().all(|shells| !shells.is_empty())
    }

    pub fn contains(&self, point: Point) -> bool {
        let around = self.shells_around(point);
        let is_hollow = |shell| around.iter().any(|&cavity| self.hosts[cavity] == Some(shell));
        around.iter().any(|&shell| self.hosts[shell].is_none() && !is_hollow(shell))
    }

    /// The shells that enclose a point.
    fn shells_around(&self, point: Point) -> Vec<usize> {
        let ray = aabb(Bounds { low: point, high: Point { z: f64::MAX, ..point } });
        let mut crossings = Vec::new();
        for face in self.tree.intersect_aabb(&ray) {
            let (corners, patch) = self.faces[face as usize];
            if let Some(sign) = crossing(corners.map(|corner| corner - point)) {
                crossings.extend(self.shells_of[patch].iter().map(|&shell| (shell, sign)));
            }
        }
        crossings.sort_unstable();
        // Unlike parity, the winding number also counts where a shell runs through itself.
        let encloses = |same: &&[(usize, i32)]| {
            let winding: i32 = same.iter().map(|(_, sign)| sign).sum();
            if self.two_sided[same[0].0] { winding != 0 } else { winding % 2 != 0 }
        };
        crossings.chunk_by(|a, b| a.0 == b.0).filter(encloses).map(|same| same[0].0).collect()
    }
}

fn aabb(bounds: Bounds) -> Aabb {
    Aabb::new(Vector::from_array(bounds.low.to_array()), Vector::from_array(bounds.high.to_array()))
}

/// Which way the positive z axis crosses a triangle, if it does. The axis is moved by (ε, ε²), so
/// it passes through no edge or vertex, and neighbouring triangles agree exactly on where it goes.
fn crossing([a, b, c]: [Point; 3]) -> Option<i32> {
    let edges = [(b, c), (c, a), (a, b)];
    let areas = edges.map(|(from, to)| area(from, to));
    let [first, second, third] = [0, 1, 2].map(|edge| {
        let (from, to) = edges[edge];
        let terms = [areas[edge], from.y - to.y, to.x - from.x];
        terms.into_iter().find(|&term| term != 0.0).map_or(0, |term| term.signum() as i32)
    });
    let height = areas[0] * a.z + areas[1] * b.z + areas[2] * c.z;
    (first == second && second == third && height * f64::from(first) > 0.0).then_some(first)
}

/// The z component of `a × b` by Kahan's method, whose relative error is tiny and so its sign exact.
fn area(a: Point, b: Point) -> f64 {
    let product = a.y * b.x;
    a.x.mul_add(b.y, -product) - a.y.mul_add(b.x, -product)
}
