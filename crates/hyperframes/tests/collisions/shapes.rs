//! Poses, generated meshes and objects.

use std::f64::consts::TAU;
use std::sync::Arc;

use hyperframes::{Cloud, CloudOptions, Geometry, Mesh, Pose, Scene, Shape, Vec3};
use nalgebra::{Isometry3, Vector3};
use rand::RngExt;
pub use rand_pcg::Pcg64Mcg as Random;

pub type Object = hyperframes::Object<Geometry>;

pub fn seeded(seed: u64) -> Random {
    rand::SeedableRng::seed_from_u64(seed)
}

pub fn at(x: f64, y: f64, z: f64) -> Pose<f64> {
    turned([x, y, z], [0.0; 3])
}

/// `turn` is an axis, as long as the angle.
pub fn turned(position: [f64; 3], turn: [f64; 3]) -> Pose<f64> {
    Isometry3::new(Vector3::from(position), Vector3::from(turn)).into()
}

pub fn block(x: f64, y: f64, z: f64) -> Shape {
    Shape::Box { lengths: [x, y, z] }
}

pub fn ball(radius: f64) -> Shape {
    Shape::Sphere { radius }
}

pub fn mesh(vertices: Vec<Vec3<f64>>, triangles: Vec<[u32; 3]>) -> Shape {
    Shape::Mesh(Arc::new(Mesh::new(vertices, triangles).unwrap()))
}

/// The surface that lines of (radius, height) sweep about z. An anticlockwise line faces outward.
fn lathe(lines: &[&[(f64, f64)]], sides: u32) -> Shape {
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for line in lines {
        for (ring, &(radius, height)) in line.iter().enumerate() {
            let first = vertices.len() as u32;
            for side in 0..sides {
                let (sin, cos) = (TAU * f64::from(side) / f64::from(sides)).sin_cos();
                vertices.push(Vec3::new(radius * cos, radius * sin, height));
                let (here, next) = (first + side, first + (side + 1) % sides);
                if ring > 0 {
                    triangles.extend([[here - sides, next - sides, next], [here - sides, next, here]]);
                }
            }
        }
    }
    mesh(vertices, triangles)
}

/// A closed convex prism.
pub fn drum(radius: f64, half: f64) -> Shape {
    lathe(&[&[(0.0, -half), (radius, -half), (radius, half), (0.0, half)]], 8)
}

/// A drum with a sealed cavity of half its size.
pub fn hollow_drum(radius: f64, half: f64) -> Shape {
    let outer = [(0.0, -half), (radius, -half), (radius, half), (0.0, half)];
    lathe(&[&outer, &outer.map(|(radius, height)| (radius / 2.0, -height / 2.0))], 8)
}

/// The bore's flat walls are `bore * cos(π/12)` from the axis.
pub fn tube(bore: f64, radius: f64, half: f64) -> Shape {
    lathe(&[&[(bore, -half), (radius, -half), (radius, half), (bore, half), (bore, -half)]], 12)
}

/// An open surface: a drum without its lid.
pub fn cup(radius: f64, half: f64) -> Shape {
    lathe(&[&[(0.0, -half), (radius, -half), (radius, half)]], 8)
}

/// A torus of 384 triangles.
fn coarse_ring(radius: f64, half: f64) -> Shape {
    let corners = [(half, 0.0), (0.0, half), (-half, 0.0), (0.0, -half), (half, 0.0)];
    lathe(&[&corners.map(|(out, up)| (radius + out, up))], 48)
}

/// A torus of 2,560 triangles.
pub fn ring(radius: f64, thickness: f64) -> Shape {
    let point = |step: u32| (TAU * f64::from(step % 20) / 20.0).sin_cos();
    let line: Vec<_> =
        (0..=20).map(point).map(|(sin, cos)| (radius + thickness * cos, thickness * sin)).collect();
    lathe(&[&line], 64)
}

/// Spheres at all of `points`.
pub fn cloud(points: &[[f32; 3]], radius: f64) -> Cloud {
    Cloud::new(points, &CloudOptions { radius, thinning: Some(0.0), exclude: &[] }).unwrap()
}

pub fn object(shape: impl Into<Geometry>, pose: Pose<f64>, margin: Option<f64>) -> Object {
    Object { name: "object".into(), shape: shape.into(), pose, margin }
}

/// The objects, with their indices added to their names.
pub fn scene(objects: impl IntoIterator<Item = Object>) -> Scene {
    let mut scene = Scene::new();
    for (index, object) in objects.into_iter().enumerate() {
        scene.add(Object { name: format!("{} {index}", object.name), ..object }).unwrap();
    }
    scene
}

/// One of ten kinds, with closed and open meshes and a cloud among them, within `spread` of `near` along each axis.
/// None fits inside a test robot's mesh, nor a link inside it.
pub fn random_object(random: &mut Random, near: Vec3<f64>, spread: f64) -> Object {
    let size = random.random_range(0.15..0.3);
    let mut point = || [size, size, 0.02].map(|length| (length * random.random_range(-0.5..0.5)) as f32);
    let points = [(); 40].map(|()| point());
    let shape: Geometry = match random.random_range(0..10) {
        0 => block(size, 0.1, 0.06).into(),
        1 => block(size, size, 1e-4).into(),
        2 => ball(size / 3.0).into(),
        3 => Shape::Cylinder { radius: 0.05, length: size }.into(),
        4 => Shape::Cylinder { radius: 1e-4, length: size }.into(),
        5 => Shape::Capsule { radius: 0.02, length: size }.into(),
        6 => tube(size / 3.0, size / 3.0 + 0.004, 0.05).into(),
        7 => cup(size / 2.0, 0.04).into(),
        8 => coarse_ring(size / 2.0, 0.002).into(),
        _ => cloud(&points, 0.021).into(),
    };
    let position = [near.x, near.y, near.z].map(|part| part + random.random_range(-spread..spread));
    object(shape, turned(position, std::array::from_fn(|_| random.random_range(-2.0..2.0))), None)
}
