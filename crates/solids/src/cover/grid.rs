//! Distances to a body on a grid, and the layer of nodes where the space outside ends.

use lanes::{Block, LANES, Lanes, Ordered, Real, Simd, Vec3, dispatch};

use super::body::{Body, Rounded};
use super::triangle::Triangle;
use crate::Point;
use crate::bounds::Bounds;

/// The distance between nodes, in tolerances.
pub(super) const SPACING: f64 = 0.9;
/// Distances are known up to this, and the grid reaches this far beyond the body. It is a little over
/// one layer of nodes past the tolerance, so that rounding cannot lose that layer on a flat face.
const BAND: f64 = 1.02 + SPACING;
/// This bounds the time and memory that a cover takes.
const MOST_NODES: f64 = 4e6;

/// Whether a body of this size, in tolerances, can have a grid.
pub(super) fn fits(size: Point) -> bool {
    node_counts(size).iter().product::<f64>() <= MOST_NODES
}

fn node_counts(size: Point) -> [f64; 3] {
    size.to_array().map(|length| ((length + 2.0 * BAND) / SPACING).ceil() + 1.0)
}

/// Nodes are stored with x running fastest.
pub(super) struct Grid {
    origin: Point,
    counts: [usize; 3],
    distances: Vec<f32>,
    /// The index of the nearest face of each node within the band, as the bits of an `f32`.
    nearest: Vec<f32>,
    /// The nodes that can be reached from far away without coming within a tolerance of the body.
    outside: Vec<bool>,
}

impl Grid {
    /// The grid, and each outside node within the band as the nearest point of the body and the unit
    /// vector from there to the node.
    pub fn new(body: &Body) -> (Self, Vec<[Point; 2]>) {
        let counts = node_counts(body.bounds.size()).map(|count| count as usize);
        let nodes = counts.iter().product();
        let mut grid = Self {
            origin: body.bounds.low - Point::repeat(BAND),
            counts,
            distances: vec![BAND as f32; nodes + LANES],
            nearest: vec![0.0; nodes + LANES],
            outside: vec![false; nodes],
        };
        let face = |index: usize| match body.faces.get(index) {
            Some(&corners) => Rounded { corners, radius: 0.0 },
            None => body.round[index - body.faces.len()],
        };
        for index in 0..body.faces.len() + body.round.len() {
            dispatch!(simd => grid.draw(simd, face(index), index as u32));
        }
        let shore = grid.flood().into_iter().map(|node| {
            let Rounded { corners, radius } = face(grid.nearest[node].to_bits() as usize);
            let position =
                grid.position([node % counts[0], node / counts[0] % counts[1], node / counts[0] / counts[1]]);
            let offset = Triangle::new((), corners).offset(position);
            let normal = offset * offset.norm().recip();
            [position - offset + normal * radius, normal]
        });
        let shore = shore.collect();
        (grid, shore)
    }

    /// Whether the node nearest to a point is outside.
    pub fn is_outside(&self, point: Point) -> bool {
        let [x, y, z] = self.node(point, 0.5);
        self.outside[(z * self.counts[1] + y) * self.counts[0] + x]
    }

    fn node(&self, point: Point, shift: f64) -> [usize; 3] {
        let steps = ((point - self.origin) * SPACING.recip()).to_array();
        [0, 1, 2].map(|axis| ((steps[axis] + shift) as usize).min(self.counts[axis] - 1))
    }

    fn position(&self, [x, y, z]: [usize; 3]) -> Point {
        Point::new(x as f64, y as f64, z as f64).mul_add(SPACING, self.origin)
    }

    /// Lowers the distances near one face, halving its box of nodes to skip the parts far from it.
    #[inline(always)]
    fn draw<S: Simd>(&mut self, simd: S, face: Rounded, index: u32) {
        let (bounds, reach) = (Bounds::of(face.corners), BAND + face.radius);
        let exact = Triangle::new((), face.corners);
        let triangle = Triangle::<Lanes<S>>::new(simd, face.corners);
        let along = Lanes::load(simd, &Block::from_fn(|lane| lane as f32 * SPACING as f32));
        let mut boxes = Vec::new();
        let mut next = Some([
            self.node(bounds.low - Point::repeat(reach), 1.0),
            self.node(bounds.high + Point::repeat(reach), 0.0),
        ]);
        while let Some([first, last]) = next.take().or_else(|| boxes.pop()) {
            let spans = [0, 1, 2].map(|axis| last[axis].saturating_sub(first[axis]));
            let axis =
                if spans[0] >= spans[1].max(spans[2]) { 0 } else { 1 + usize::from(spans[2] > spans[1]) };
            let nodes = Bounds { low: self.position(first), high: self.position(last) };
            if exact.offset(nodes.centre()).norm() > reach + 0.5 * nodes.size().norm() {
                continue;
            }
            if spans[axis] >= LANES {
                let (mut lower, mut upper) = ([first, last], [first, last]);
                lower[1][axis] = first[axis] + spans[axis] / 2;
                upper[0][axis] = lower[1][axis] + 1;
                boxes.extend([lower, upper]);
                continue;
            }
            let in_box = along.less(Lanes::splat(simd, (spans[0] as f64 + 0.5) * SPACING));
            let radius = Lanes::select(in_box, Lanes::splat(simd, face.radius), Lanes::splat(simd, -BAND));
            for z in first[2]..=last[2] {
                for y in first[1]..=last[1] {
                    let mut row = Vec3::broadcast(simd, &self.position([first[0], y, z]).narrow());
                    row.x += along;
                    let distance = triangle.offset(row).norm_squared().sqrt() - radius;
                    let start = (z * self.counts[1] + y) * self.counts[0] + first[0];
                    let nearer = distance.less(Lanes::from_array(simd, block_at(&mut self.distances, start)));
                    let index = Lanes::broadcast(simd, f32::from_bits(index));
                    for (values, new) in [(&mut self.distances, distance), (&mut self.nearest, index)] {
                        let block = block_at(values, start);
                        *block = Lanes::select(nearer, new, Lanes::from_array(simd, block)).store().0;
                    }
                }
            }
        }
    }

    /// Marks the outside, and returns its nodes that are within the band.
    fn flood(&mut self) -> Vec<usize> {
        let [row, layer] = [self.counts[0], self.counts[0] * self.counts[1]];
        // The whole border is outside, so a step may wrap from one side of it to the other.
        let mut pending = vec![0_usize];
        while let Some(node) = pending.pop() {
            for step in [layer, row, 1] {
                for next in [node.wrapping_sub(step), node + step] {
                    if self.outside.get(next) == Some(&false) && self.distances[next] >= 1.0 {
                        self.outside[next] = true;
                        pending.push(next);
                    }
                }
            }
        }
        (0..self.outside.len())
            .filter(|&node| self.outside[node] && self.distances[node] < BAND as f32)
            .collect()
    }
}

#[inline(always)]
fn block_at(values: &mut [f32], start: usize) -> &mut [f32; LANES] {
    values[start..].first_chunk_mut().expect("the grid ends with a spare block")
}
