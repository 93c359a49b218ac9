//! Generated meshes, as the corners of their triangles.

use std::f64::consts::TAU;

use solids::Mesh;

use crate::{Point, point};

pub type Faces = Vec<[Point; 3]>;

pub fn mesh(faces: &[[Point; 3]]) -> Mesh {
    let triangles = (0..faces.len() as u32).map(|face| [0, 1, 2].map(|corner| 3 * face + corner));
    Mesh::new(faces.as_flattened().to_vec(), triangles.collect()).unwrap()
}

pub fn quad([a, b, c, d]: [Point; 4]) -> [[Point; 3]; 2] {
    [[a, b, c], [a, c, d]]
}

/// Facing outward: two triangles each for -x, +x, -y, +y, -z and +z.
pub fn cuboid(low: [f64; 3], high: [f64; 3]) -> Faces {
    let corner = |bits: usize| point([0, 1, 2].map(|axis| [low, high][bits >> axis & 1][axis]));
    let sides = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    sides.into_iter().flat_map(|side| quad(side.map(corner))).collect()
}

pub fn cube(low: f64, high: f64) -> Faces {
    cuboid([low; 3], [high; 3])
}

pub fn inverted(faces: Faces) -> Faces {
    faces.into_iter().map(|[a, b, c]| [a, c, b]).collect()
}

/// A closed pipe along z, from 0 to `length`.
pub fn tube(inner: f64, outer: f64, length: f64) -> Faces {
    const SIDES: u32 = 24;
    let section = [(inner, 0.0), (outer, 0.0), (outer, length), (inner, length)];
    let at = |side: u32, corner: usize| {
        let ((sin, cos), (radius, z)) =
            ((TAU * f64::from(side % SIDES) / f64::from(SIDES)).sin_cos(), section[corner % 4]);
        Point::new(radius * cos, radius * sin, z)
    };
    let patches = (0..SIDES).flat_map(|side| (0..4).map(move |corner| (side, corner)));
    patches.flat_map(|(s, c)| quad([at(s, c), at(s + 1, c), at(s + 1, c + 1), at(s, c + 1)])).collect()
}

/// The unit cube, as corners and as quads that face outward.
pub const CUBE_CORNERS: [[f32; 3]; 8] = [
    [0., 0., 0.],
    [1., 0., 0.],
    [1., 1., 0.],
    [0., 1., 0.],
    [0., 0., 1.],
    [1., 0., 1.],
    [1., 1., 1.],
    [0., 1., 1.],
];
pub const CUBE_QUADS: [[u8; 4]; 6] =
    [[0, 3, 2, 1], [4, 5, 6, 7], [0, 1, 5, 4], [1, 2, 6, 5], [2, 3, 7, 6], [3, 0, 4, 7]];
