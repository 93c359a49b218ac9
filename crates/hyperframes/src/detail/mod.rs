//! Obstacles of many small items: a mesh's triangles, or a cloud's points.
//!
//! Both keep their items in the leaves of a [`BoxTree`], which serves the lanes and the exact tier alike.
//! A mesh also has a field of distances, which answers most lane queries without the tree.

mod cloud;
mod field;
mod mesh;
mod order;
mod tree;
mod triangles;

use std::ops::Range;
use std::sync::Arc;

use lanes::{Block, LANES, Lanes, Ordered, Real, Simd, Vec3};

use crate::exact::{Piece, ball, farthest};
pub(crate) use cloud::load_points;
pub use cloud::{Cloud, CloudCounts, CloudOptions};
pub(crate) use mesh::{MeshObstacle, Skin};
pub(crate) use tree::{BoxTree, Part};

/// The squared distance that stands for any beyond a query's limit.
const BEYOND: f32 = 1e30;

#[derive(Clone, Debug)]
pub(crate) enum Detail {
    Mesh(MeshObstacle),
    Cloud(Arc<Cloud>),
}

impl Detail {
    pub(crate) fn tree(&self) -> &BoxTree {
        match self {
            Self::Mesh(mesh) => mesh.tree(),
            Self::Cloud(cloud) => &cloud.tree,
        }
    }

    /// The points whose convex hull is a leaf or an item; a node has none.
    pub(crate) fn corners(&self, piece: Piece) -> impl Iterator<Item = Vec3<f64>> + Clone {
        let (mut vertices, mut points): (&[_], _) = (&[], None);
        match (self, Part::of(piece)) {
            (_, Part::Node(_)) => {}
            (Self::Mesh(mesh), part) => vertices = mesh.corners(part),
            (Self::Cloud(cloud), Part::Leaf(leaf)) => {
                points = Some((&cloud.leaves[leaf], 0..cloud.tree.count(leaf)))
            }
            (Self::Cloud(cloud), Part::Item(leaf, lane)) => {
                points = Some((&cloud.leaves[leaf], lane..lane + 1))
            }
        }
        let points = points.into_iter().flat_map(|(block, lanes)| lanes.map(|lane| block.lane(lane).widen()));
        vertices.iter().copied().chain(points)
    }

    pub(crate) fn support(&self, piece: Piece, direction: Vec3<f64>) -> Vec3<f64> {
        farthest(self.corners(piece), direction)
    }

    pub(crate) fn ball(&self, piece: Piece) -> (Vec3<f64>, f64) {
        ball(self.corners(piece))
    }

    /// A leaf's items. Nodes are opened by [`BoxTree::near_box`] instead.
    pub(crate) fn parts(&self, piece: Piece) -> Range<Piece> {
        let Part::Leaf(leaf) = Part::of(piece) else { return 0..0 };
        let first = Part::Item(leaf, 0).piece();
        first..first + self.tree().count(leaf) as Piece
    }
}

/// The distances of some lanes' points, found one at a time.
struct Distances {
    /// Negative inside a solid.
    lengths: Block,
    /// The unit directions in which they grow.
    normals: Vec3<Block>,
    lanes: u32,
}

impl Distances {
    #[inline(always)]
    fn new() -> Self {
        Self { lengths: Block::splat(BEYOND.sqrt()), normals: Vec3::default(), lanes: 0 }
    }

    /// `offset` leads from the nearest point of the surface to the lane's point.
    #[inline(always)]
    fn set(&mut self, lane: usize, offset: Vec3<f32>, sign: f32) {
        let length = (offset.x * offset.x + offset.y * offset.y + offset.z * offset.z).sqrt();
        self.lengths[lane] = sign * length;
        let scale = sign / length.max(1e-9);
        self.normals.set_lane(lane, offset.map(|part| part * scale));
        self.lanes |= 1 << lane;
    }

    #[inline(always)]
    fn load<S: Simd>(&self, simd: S) -> Option<(Lanes<S>, Vec3<Lanes<S>>)> {
        if self.lanes == 0 {
            None
        } else {
            Some((Lanes::load(simd, &self.lengths), Vec3::load(simd, &self.normals)))
        }
    }
}

/// The lowest lane that holds `least`, which is the least of them.
#[inline(always)]
fn lane_of<S: Simd>(values: Lanes<S>, least: f32) -> usize {
    Lanes::bits(Lanes::broadcast(values.token(), least).less(values)).trailing_ones() as usize % LANES
}

/// Keeps the shortest of `offsets`, and its square, if that is under `least`.
#[inline(always)]
fn keep_nearest<S: Simd>(offsets: Vec3<Lanes<S>>, least: &mut f32, nearest: &mut Option<Vec3<f32>>) {
    let squares = offsets.norm_squared();
    if Lanes::bits(squares.less(Lanes::broadcast(squares.token(), *least))) != 0 {
        *least = squares.least();
        *nearest = Some(offsets.store().lane(lane_of(squares, *least)));
    }
}
