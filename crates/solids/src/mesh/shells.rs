//! Finding the closed surfaces among a mesh's triangles, without trusting their winding.
//!
//! Triangles are joined into patches across the edges that only two of them share. Most parts are
//! one patch, which is either closed or has a free edge. Where parts share edges or faces, a closed
//! surface is any set of patches that meets every edge an even number of times. A point inside one
//! of those is inside some member of their basis, which elimination modulo 2 finds.

use std::collections::HashMap;

use super::partition::Partition;
use super::{Mesh, is_collapsed, sorted};

/// A connected piece of surface.
#[derive(Default)]
pub(super) struct Patch {
    /// All wound the same way, where that is possible.
    pub triangles: Vec<[u32; 3]>,
    /// How many of them the mesh winds the other way.
    reversed: usize,
    /// The indices, in order, of the edges that it meets an odd number of times.
    rim: Vec<usize>,
    has_free_edge: bool,
    /// Whether at some edge its triangles' directions do not cancel.
    unbalanced: bool,
}

/// A closed surface.
pub(super) struct Shell {
    pub patches: Vec<usize>,
    /// Known if it is one patch with two distinct sides.
    pub sides: Option<Sides>,
}

/// What a two-sided shell encloses.
#[derive(Clone, Copy)]
pub(super) struct Sides {
    pub volume: f64,
    /// Whether the mesh winds every triangle to face that volume.
    pub faces_inward: bool,
}

/// The mesh's patches, and shells that together enclose all that it does.
pub(super) fn shells(mesh: &Mesh) -> (Vec<Patch>, Vec<Shell>) {
    let patches = patches(mesh);
    let mut shells = Vec::new();
    // Sets of patches with their common rim, by its last edge.
    let mut reduced: HashMap<usize, [Vec<usize>; 2]> = HashMap::new();
    for (index, patch) in patches.iter().enumerate().filter(|(_, patch)| !patch.has_free_edge) {
        let (mut members, mut rim) = (vec![index], patch.rim.clone());
        while let Some([others, their_rim]) = rim.last().and_then(|edge| reduced.get(edge)) {
            (members, rim) = (in_either(&members, others), in_either(&rim, their_rim));
        }
        match rim.last() {
            Some(&edge) => _ = reduced.insert(edge, [members, rim]),
            None => {
                shells.push(Shell { patches: members, sides: (!patch.unbalanced).then(|| patch.sides(mesh)) })
            }
        }
    }
    (patches, shells)
}

impl Patch {
    fn sides(&self, mesh: &Mesh) -> Sides {
        let [apex, ..] = mesh.corners(self.triangles[0]);
        let cones = self.triangles.iter().map(|&triangle| mesh.corners(triangle).map(|corner| corner - apex));
        let volume: f64 = cones.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum();
        Sides { volume: volume.abs(), faces_inward: volume < 0.0 && self.reversed == 0 }
    }
}

/// The items that are in just one of two sorted lists.
fn in_either(a: &[usize], b: &[usize]) -> Vec<usize> {
    let mut both = [a, b].concat();
    both.sort();
    both.chunk_by(usize::eq).filter(|same| same.len() == 1).map(|same| same[0]).collect()
}

fn patches(mesh: &Mesh) -> Vec<Patch> {
    // Triangle `t` has the winding `2t`, as given, and `2t + 1`. Each edge lists the windings that
    // run along it from its lower vertex.
    let mut windings = Vec::with_capacity(3 * mesh.triangles.len());
    for (index, &[a, b, c]) in (0..).zip(&mesh.triangles).filter(|(_, triangle)| !is_collapsed(**triangle)) {
        windings.extend(
            [[a, b], [b, c], [c, a]].map(|edge| (sorted(edge), 2 * index + u32::from(edge[0] > edge[1]))),
        );
    }
    windings.sort_unstable();
    let edges = || windings.chunk_by(|a, b| a.0 == b.0);
    let mut agreeing = Partition::new(2 * mesh.triangles.len());
    for edge in edges() {
        if let [(_, a), (_, b)] = *edge {
            agreeing.join(a, b ^ 1);
            agreeing.join(a ^ 1, b);
        }
    }

    // A patch is named by its first triangle, and wound like it.
    let mut patches: Vec<Patch> = Vec::new();
    let mut patch_of = Vec::with_capacity(mesh.triangles.len());
    for (index, &[a, b, c]) in (0..).zip(&mesh.triangles) {
        let root = agreeing.root(2 * index);
        if root == 2 * index {
            patch_of.push(patches.len());
            patches.push(Patch { has_free_edge: is_collapsed([a, b, c]), ..Patch::default() });
        } else {
            patch_of.push(patch_of[root as usize / 2]);
        }
        let patch = &mut patches[patch_of[index as usize]];
        patch.triangles.push(if root.is_multiple_of(2) { [a, b, c] } else { [a, c, b] });
        patch.reversed += root as usize % 2;
    }

    let mut meeting = Vec::new();
    for (index, edge) in edges().enumerate() {
        meeting.clear();
        meeting.extend(
            edge.iter().map(|&(_, winding)| (patch_of[winding as usize / 2], agreeing.root(winding) % 2)),
        );
        meeting.sort_unstable();
        for same in meeting.chunk_by(|a, b| a.0 == b.0) {
            let patch = &mut patches[same[0].0];
            patch.has_free_edge |= edge.len() == 1;
            patch.unbalanced |= 2 * same.iter().filter(|(_, backward)| *backward == 1).count() != same.len();
            patch.rim.extend((same.len() % 2 == 1).then_some(index));
        }
    }
    patches
}
