//! Finding the closed surfaces among a mesh's triangles, without trusting their winding.
//!
//! Triangle `t` has two sides: `2t`, its front, and `2t + 1`. Sides that face the same wedge of
//! space around an edge are joined. Each set of sides is then a closed surface, and the outside of a
//! part is one that faces outward. An open sheet has both sides in one set, where they cancel.

use super::{Mesh, is_collapsed, sorted};
use crate::Point;

/// Disjoint sets of indices, each named by its least member.
pub(super) struct Partition(Vec<u32>);

impl Partition {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    pub fn root(&mut self, mut index: u32) -> u32 {
        while self.0[index as usize] != index {
            let grandparent = self.0[self.0[index as usize] as usize];
            self.0[index as usize] = grandparent;
            index = grandparent;
        }
        index
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
    }
}

/// A closed surface.
#[derive(Default)]
pub(super) struct Shell {
    /// Wound to face outward.
    pub triangles: Vec<[u32; 3]>,
    pub volume: f64,
    /// Whether the mesh winds any of them that way.
    pub faces_outward: bool,
}

/// A triangle at one of its edges.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Wing {
    edge: [u32; 2],
    /// The side that faces anticlockwise about the edge.
    side: u32,
    /// The vertex that is not on the edge.
    tip: u32,
}

/// The mesh's shells, largest first, and whether no triangle is part of an open sheet.
pub(super) fn shells(mesh: &Mesh) -> (Vec<Shell>, bool) {
    let mut sides = join_sides(mesh);
    let mut shells: Vec<Shell> = Vec::new();
    let mut shell_of_root = vec![None; 2 * mesh.triangles.len()];
    let mut closed = true;
    for (index, &[a, b, c]) in (0..).zip(&mesh.triangles) {
        let roots = [sides.root(2 * index), sides.root(2 * index + 1)];
        if roots[0] == roots[1] || is_collapsed([a, b, c]) {
            closed = false;
            continue;
        }
        for (root, triangle, is_front) in [(roots[0], [a, b, c], true), (roots[1], [a, c, b], false)] {
            let slot = *shell_of_root[root as usize].get_or_insert_with(|| {
                shells.push(Shell::default());
                shells.len() - 1
            });
            let shell = &mut shells[slot];
            shell.triangles.push(triangle);
            let apex = mesh.vertices[shell.triangles[0][0] as usize];
            let [p, q, r] = mesh.corners(triangle).map(|corner| corner - apex);
            shell.volume += p.dot(q.cross(r)) / 6.0;
            shell.faces_outward |= is_front;
        }
    }
    shells.retain(|shell| shell.volume > 0.0);
    shells.sort_by(|a, b| b.volume.total_cmp(&a.volume));
    let closed = closed && !shells.is_empty();
    (shells, closed)
}

fn join_sides(mesh: &Mesh) -> Partition {
    let mut wings = Vec::with_capacity(3 * mesh.triangles.len());
    for (index, &[a, b, c]) in (0..).zip(&mesh.triangles).filter(|(_, triangle)| !is_collapsed(**triangle)) {
        for [from, to, tip] in [[a, b, c], [b, c, a], [c, a, b]] {
            wings.push(Wing { edge: sorted([from, to]), side: 2 * index + u32::from(from > to), tip });
        }
    }
    wings.sort_unstable();
    let mut sides = Partition::new(2 * mesh.triangles.len());
    let edges = || wings.chunk_by(|a, b| a.edge == b.edge);
    for pair in edges().filter(|wings| wings.len() == 2) {
        join_around(pair, &mut sides);
    }
    // Where more triangles meet, two of one patch of surface continue each other. That keeps apart
    // parts that share an edge and also run through each other.
    let mut patches = Partition(sides.0.clone());
    for wings in edges().filter(|wings| wings.len() != 2) {
        let mut by_patch: Vec<(u32, Wing)> = wings
            .iter()
            .map(|&wing| (patches.root(wing.side).min(patches.root(wing.side ^ 1)), wing))
            .collect();
        by_patch.sort_unstable();
        let mut rest = Vec::new();
        for patch in by_patch.chunk_by(|a, b| a.0 == b.0) {
            match *patch {
                [(_, a), (_, b)] => join_around(&[a, b], &mut sides),
                _ => rest.extend(patch.iter().map(|&(_, wing)| wing)),
            }
        }
        sort_around(mesh, &mut rest);
        join_around(&rest, &mut sides);
    }
    sides
}

/// Joins the sides that face each other, given the wings of an edge in anticlockwise order.
fn join_around(wings: &[Wing], sides: &mut Partition) {
    for (wing, next) in wings.iter().zip(wings.iter().cycle().skip(1)) {
        sides.join(wing.side, next.side ^ 1);
    }
}

fn sort_around(mesh: &Mesh, wings: &mut [Wing]) {
    let Some(first) = wings.first() else { return };
    let [from, to] = first.edge.map(|index| mesh.vertices[index as usize]);
    let axis = to - from;
    let skew =
        if axis.x.abs() > axis.y.abs() { Point::new(0.0, 1.0, 0.0) } else { Point::new(1.0, 0.0, 0.0) };
    let across = axis.cross(skew);
    let up = axis.cross(across) * axis.norm().recip();
    let angle = |wing: &Wing| {
        let tip = mesh.vertices[wing.tip as usize] - from;
        tip.dot(up).atan2(tip.dot(across))
    };
    wings.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
}
