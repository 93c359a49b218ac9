//! A mesh as a tree of convex hulls.
//!
//! No hull is ever computed. A node is a run of blocks of vertices, and all that a distance query asks
//! of it is the vertex farthest in some direction.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use lanes::{Block, LANES, Lanes, Ordered, Real, Simd, Vec3, dispatch, set_lanes};
use solids::{Bounds, Mesh};

use super::{Piece, ball, farthest, widest_axis};
use crate::detail::Skin;

/// Above this many blocks, a support query first rules blocks out by their bounding balls.
const SCAN_ALL_BLOCKS: usize = 48;

#[derive(Clone, Debug, Default)]
struct Node {
    blocks: Range<usize>,
    /// Two nodes, or else a range of `triangles`.
    parts: Range<Piece>,
    is_leaf: bool,
    centre: Vec3<f64>,
    radius: f64,
}

/// Pieces are numbered nodes first, then triangles.
#[derive(Debug)]
pub(crate) struct Hulls {
    mesh: Arc<Mesh>,
    nodes: Vec<Node>,
    /// The mesh's triangles, in the order of the leaves.
    triangles: Vec<[u32; 3]>,
    /// Each leaf's vertices, relative to `origin` so that `f32` loses little.
    blocks: Vec<Vec3<Block>>,
    origin: Vec3<f64>,
    /// The centre and radius of each block, one block to a lane.
    balls: Vec<(Vec3<Block>, Block)>,
    skin: OnceLock<Skin>,
}

impl Hulls {
    pub(super) fn new(mesh: &Arc<Mesh>) -> Self {
        let mut hulls = Self {
            mesh: mesh.clone(),
            nodes: vec![Node::default()],
            triangles: mesh.triangles().to_vec(),
            blocks: Vec::new(),
            origin: Vec3::default(),
            balls: Vec::new(),
            skin: OnceLock::new(),
        };
        hulls.origin = hulls.bounds().centre();
        hulls.build(0, 0..hulls.triangles.len());
        hulls
    }

    /// The triangles as the lanes measure them, indexed when first asked for.
    pub(crate) fn skin(&self) -> &Skin {
        self.skin.get_or_init(|| Skin::new(&self.mesh))
    }

    pub(super) fn bounds(&self) -> Bounds {
        Bounds::of(self.mesh.vertices().iter().copied())
    }

    fn corners(&self, triangles: Range<usize>) -> impl Iterator<Item = Vec3<f64>> + Clone {
        self.triangles[triangles].iter().flatten().map(|&index| self.mesh.vertices()[index as usize])
    }

    fn build(&mut self, node: usize, triangles: Range<usize>) {
        let (centre, radius) = ball(self.corners(triangles.clone()));
        let first_block = self.blocks.len();
        let few = self.few_vertices(triangles.clone());
        let parts = if let Some(vertices) = &few {
            self.push_block(vertices, centre, radius);
            triangles
        } else {
            let middle = self.halve(triangles.clone());
            let left = self.nodes.len();
            self.nodes.resize(left + 2, Node::default());
            self.build(left, triangles.start..middle);
            self.build(left + 1, middle..triangles.end);
            left..left + 2
        };
        let parts = parts.start as Piece..parts.end as Piece;
        self.nodes[node] =
            Node { blocks: first_block..self.blocks.len(), parts, is_leaf: few.is_some(), centre, radius };
    }

    /// The distinct vertices of some triangles, if one block holds them.
    fn few_vertices(&self, triangles: Range<usize>) -> Option<Vec<u32>> {
        let mut vertices = Vec::with_capacity(LANES + 1);
        for &index in self.triangles[triangles].iter().flatten() {
            if !vertices.contains(&index) {
                vertices.push(index);
                if vertices.len() > LANES {
                    return None;
                }
            }
        }
        Some(vertices)
    }

    /// Splits triangles at the median along the axis where their centroids spread most.
    fn halve(&mut self, triangles: Range<usize>) -> usize {
        let vertices = self.mesh.vertices();
        let centroid =
            |&[a, b, c]: &[u32; 3]| vertices[a as usize] + vertices[b as usize] + vertices[c as usize];
        let run = &mut self.triangles[triangles.clone()];
        let axis = widest_axis(run.iter().map(centroid));
        let half = run.len() / 2;
        run.select_nth_unstable_by(half, |a, b| centroid(a).dot(axis).total_cmp(&centroid(b).dot(axis)));
        triangles.start + half
    }

    fn push_block(&mut self, vertices: &[u32], centre: Vec3<f64>, radius: f64) {
        let mut block = Vec3::<Block>::default();
        for (lane, &index) in vertices.iter().cycle().take(LANES).enumerate() {
            block.set_lane(lane, (self.mesh.vertices()[index as usize] - self.origin).narrow());
        }
        let lane = self.blocks.len() % LANES;
        if lane == 0 {
            self.balls.push(Default::default());
        }
        let (centres, radii) = &mut self.balls[self.blocks.len() / LANES];
        centres.set_lane(lane, (centre - self.origin).narrow());
        radii[lane] = (radius + 1e-6 * (radius + (centre - self.origin).norm())) as f32;
        self.blocks.push(block);
    }

    fn triangle(&self, piece: Piece) -> impl Iterator<Item = Vec3<f64>> + Clone {
        let index = piece as usize - self.nodes.len();
        self.corners(index..index + 1)
    }

    pub(super) fn parts(&self, piece: Piece) -> Range<Piece> {
        let Some(node) = self.nodes.get(piece as usize) else { return 0..0 };
        let first = if node.is_leaf { self.nodes.len() as Piece } else { 0 };
        first + node.parts.start..first + node.parts.end
    }

    pub(super) fn ball(&self, piece: Piece) -> (Vec3<f64>, f64) {
        self.nodes
            .get(piece as usize)
            .map_or_else(|| ball(self.triangle(piece)), |node| (node.centre, node.radius))
    }

    /// The vertex of a piece that lies farthest along a unit direction.
    pub(super) fn support(&self, piece: Piece, direction: Vec3<f64>) -> Vec3<f64> {
        let Some(node) = self.nodes.get(piece as usize) else {
            return farthest(self.triangle(piece), direction);
        };
        let vertex = dispatch!(simd => self.farthest(simd, node.blocks.clone(), direction.narrow()));
        self.origin + vertex.widen()
    }

    #[inline(always)]
    fn farthest<S: Simd>(&self, simd: S, blocks: Range<usize>, direction: Vec3<f32>) -> Vec3<f32> {
        let direction = Vec3::broadcast(simd, &direction);
        let mut best = Farthest {
            height: Lanes::broadcast(simd, f32::MIN),
            block: Lanes::broadcast(simd, blocks.start as f32),
        };
        if blocks.len() <= SCAN_ALL_BLOCKS {
            for index in blocks {
                best.consider(&self.blocks[index], index, direction);
            }
        } else {
            // Some vertex of a ball is at least as high as the ball's lowest point. Only whole
            // runs of sixteen balls are asked, since the others may hold another node's blocks.
            let mut floor = best.height;
            for (centres, radii) in &self.balls[blocks.start.div_ceil(LANES)..blocks.end / LANES] {
                floor = floor.max(Vec3::load(simd, centres).dot(direction) - Lanes::load(simd, radii));
            }
            let floor = Lanes::broadcast(simd, floor.greatest());
            for run in blocks.start / LANES..blocks.end.div_ceil(LANES) {
                let (centres, radii) = &self.balls[run];
                let top = Vec3::load(simd, centres).dot(direction) + Lanes::load(simd, radii);
                for lane in set_lanes(!Lanes::bits(top.less(floor)) & 0xffff) {
                    let index = run * LANES + lane;
                    if blocks.contains(&index) {
                        best.consider(&self.blocks[index], index, direction);
                    }
                }
            }
        }
        let lower = Lanes::bits(best.height.less(Lanes::broadcast(simd, best.height.greatest())));
        let lane = lower.trailing_ones() as usize % LANES;
        self.blocks[best.block.store()[lane] as usize].lane(lane)
    }
}

/// For each lane, the highest vertex seen so far and the block that holds it.
struct Farthest<S: Simd> {
    height: Lanes<S>,
    block: Lanes<S>,
}

impl<S: Simd> Farthest<S> {
    #[inline(always)]
    fn consider(&mut self, vertices: &Vec3<Block>, index: usize, direction: Vec3<Lanes<S>>) {
        let simd = direction.x.token();
        let height = Vec3::load(simd, vertices).dot(direction);
        self.block =
            Lanes::select(self.height.less(height), Lanes::broadcast(simd, index as i32 as f32), self.block);
        self.height = self.height.max(height);
    }
}
