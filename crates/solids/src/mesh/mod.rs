//! Triangle meshes, and the solid that each stands for.

mod collada;
mod file;
mod interior;
mod partition;
mod polygon;
mod shells;

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use interior::Interior;
use partition::Partition;

use crate::bounds::Bounds;
use crate::{Error, MAX_LENGTH, Point};

/// The most triangles that a mesh may have.
pub const MAX_TRIANGLES: usize = 4_000_000;

/// A triangle mesh. Its closed parts are solids, and its open parts are only their surface.
///
/// Overlapping parts form a union, however they are wound. The one exception is a closed part
/// that faces inward and lies within one that does not: it is a cavity of that part, unless either
/// shares faces with a third.
#[derive(Clone, Debug)]
pub struct Mesh {
    vertices: Vec<Point>,
    triangles: Vec<[u32; 3]>,
    part_points: Vec<Point>,
    bounds: Bounds,
    interior: OnceLock<Interior>,
    warnings: Vec<String>,
}

impl Mesh {
    /// Welds equal vertices, and drops unused ones and triangles that add no point to the surface.
    pub fn new(vertices: Vec<Point>, triangles: Vec<[u32; 3]>) -> Result<Self, Error> {
        match triangles.len() {
            0 => return Err(Error::NoTriangles),
            1..=MAX_TRIANGLES => {}
            count => return Err(Error::TooManyTriangles(count)),
        }
        for (triangle, corners) in triangles.iter().enumerate() {
            for &index in corners {
                let count = vertices.len();
                let vertex = vertices.get(index as usize).ok_or(Error::Index { triangle, index, count })?;
                if !vertex.to_array().iter().all(|value| value.abs() <= MAX_LENGTH) {
                    return Err(Error::Vertex(vertex.to_array()));
                }
            }
        }
        Ok(Self::welded(triangles.iter().map(|corners| corners.map(|index| vertices[index as usize]))))
    }

    /// From the corners of each triangle, unchecked.
    pub(crate) fn welded(corners: impl Iterator<Item = [Point; 3]>) -> Self {
        let (mut vertices, mut indices) = (Vec::new(), HashMap::new());
        let mut weld = |vertex: Point| {
            // Adding zero makes -0 and +0 the same.
            *indices.entry(vertex.to_array().map(|value| (value + 0.0).to_bits())).or_insert_with(|| {
                vertices.push(vertex);
                vertices.len() as u32 - 1
            })
        };
        let mut triangles: Vec<[u32; 3]> = corners.map(|corners| corners.map(&mut weld)).collect();
        drop_redundant(&mut triangles);

        let mut parts = Partition::new(vertices.len());
        for &[a, b, c] in &triangles {
            parts.join(a, b);
            parts.join(a, c);
        }
        let part_points = (0..)
            .zip(&vertices)
            .filter(|(index, _)| parts.root(*index) == *index)
            .map(|(_, &at)| at)
            .collect();
        let bounds = Bounds::of(vertices.iter().copied());
        Self { vertices, triangles, part_points, bounds, interior: OnceLock::new(), warnings: Vec::new() }
    }

    /// The vertices, all distinct.
    pub fn vertices(&self) -> &[Point] {
        &self.vertices
    }

    /// Indices into [`vertices`](Self::vertices). A loose edge or point is a triangle of no area.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// One vertex of each connected part. A part that does not touch another solid's surface is
    /// inside that solid exactly if this vertex is.
    pub fn part_points(&self) -> &[Point] {
        &self.part_points
    }

    /// What is doubtful about the file that the mesh came from, such as its unit or its size. Each
    /// names the file.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether every part is closed. The closed parts of a mesh are solid even if others are open.
    pub fn is_closed(&self) -> bool {
        self.interior().is_closed()
    }

    /// Whether a point is inside a closed part. Within rounding of the surface, either answer may come.
    pub fn contains(&self, point: Point) -> bool {
        self.bounds.overlaps(&Bounds { low: point, high: point }) && self.interior().contains(point)
    }

    pub(crate) fn corners(&self, triangle: [u32; 3]) -> [Point; 3] {
        triangle.map(|index| self.vertices[index as usize])
    }

    fn interior(&self) -> &Interior {
        self.interior.get_or_init(|| Interior::new(self))
    }
}

fn is_collapsed([a, b, c]: [u32; 3]) -> bool {
    a == b || b == c || c == a
}

fn sorted<const N: usize>(mut indices: [u32; N]) -> [u32; N] {
    indices.sort_unstable();
    indices
}

/// Drops repeated triangles, and those collapsed onto an edge or a vertex of a whole one.
fn drop_redundant(triangles: &mut Vec<[u32; 3]>) {
    let mut seen = HashSet::with_capacity(triangles.len());
    triangles.retain(|&triangle| seen.insert(sorted(triangle)));
    let ends = |triangle| [sorted(triangle)[0], sorted(triangle)[2]];
    let mut loose: HashSet<_> = triangles.iter().copied().filter(|&t| is_collapsed(t)).map(ends).collect();
    if loose.is_empty() {
        return;
    }
    for [a, b, c] in triangles.iter().copied().filter(|&triangle| !is_collapsed(triangle)).map(sorted) {
        for edge in [[a, b], [b, c], [a, c], [a, a], [b, b], [c, c]] {
            loose.remove(&edge);
        }
    }
    triangles.retain(|&triangle| !is_collapsed(triangle) || loose.contains(&ends(triangle)));
}
