//! Point containment, by the winding number of each shell along a ray towards +z.

use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::math::Vector;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};

use super::Mesh;
use super::shells::shells;
use crate::Point;
use crate::bounds::{Bounds, coordinates};

/// The closed parts of a mesh.
#[derive(Clone, Debug)]
pub(super) struct Interior {
    /// The shells' triangles, each with the index of its shell.
    faces: Vec<([Point; 3], usize)>,
    tree: Bvh,
    /// For each shell that is a cavity, the shell that it hollows.
    hosts: Vec<Option<usize>>,
    closed: bool,
}

impl Interior {
    pub fn new(mesh: &Mesh) -> Self {
        let (shells, closed) = shells(mesh);
        let mut faces = Vec::new();
        for (index, shell) in shells.iter().enumerate() {
            faces.extend(shell.triangles.iter().map(|&triangle| (mesh.corners(triangle), index)));
        }
        let boxes: Vec<Aabb> = faces.iter().map(|(corners, _)| aabb(Bounds::of(*corners))).collect();
        let tree = Bvh::from_leaves(BvhBuildStrategy::Binned, &boxes);
        let mut interior = Self { faces, tree, hosts: vec![None; shells.len()], closed };

        for (index, shell) in shells.iter().enumerate().filter(|(_, shell)| !shell.faces_outward) {
            let mut hosts = interior.shells_around(mesh.corners(shell.triangles[0])[0]);
            hosts.retain(|&host| host < index && shells[host].faces_outward);
            for corner in shell.triangles.iter().flat_map(|&triangle| mesh.corners(triangle)) {
                if !hosts.is_empty() {
                    let around = interior.shells_around(corner);
                    hosts.retain(|host| around.binary_search(host).is_ok());
                }
            }
            interior.hosts[index] = hosts.pop();
        }
        interior
    }

    pub fn is_closed(&self) -> bool {
        self.closed
    }

    pub fn contains(&self, point: Point) -> bool {
        let around = self.shells_around(point);
        let is_hollow = |shell| around.iter().any(|&cavity| self.hosts[cavity] == Some(shell));
        around.iter().any(|&shell| self.hosts[shell].is_none() && !is_hollow(shell))
    }

    /// The shells that enclose a point, largest first.
    fn shells_around(&self, point: Point) -> Vec<usize> {
        let ray = aabb(Bounds { low: point, high: Point { z: f64::MAX, ..point } });
        let mut crossings = Vec::new();
        for face in self.tree.intersect_aabb(&ray) {
            let (corners, shell) = self.faces[face as usize];
            crossings.extend(crossing(corners.map(|corner| corner - point)).map(|sign| (shell, sign)));
        }
        crossings.sort_unstable();
        crossings
            .chunk_by(|a, b| a.0 == b.0)
            .filter(|shell| shell.iter().map(|(_, sign)| sign).sum::<i32>() != 0)
            .map(|shell| shell[0].0)
            .collect()
    }
}

fn aabb(bounds: Bounds) -> Aabb {
    Aabb::new(Vector::from_array(coordinates(bounds.low)), Vector::from_array(coordinates(bounds.high)))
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
