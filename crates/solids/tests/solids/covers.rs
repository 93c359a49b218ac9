//! Covers enclose their solids and keep their tolerance.

use std::sync::Arc;

use lanes::{Mat3, Pose};
use parry3d_f64::math::Vector;
use parry3d_f64::shape::SharedShape;
use proptest::collection::vec;
use proptest::prelude::*;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;
use solids::{Shape, Sphere, cover};

use crate::meshes::{cube, cuboid, inverted, mesh, tube};
use crate::{Point, point, seeded};

type Solid = (Shape, Pose<f64>);

fn shape(faces: &[[Point; 3]]) -> Shape {
    Shape::Mesh(Arc::new(mesh(faces)))
}

fn unmoved(shape: Shape) -> Solid {
    (shape, Pose::identity(()))
}

fn vector(at: Point) -> Vector {
    Vector::new(at.x, at.y, at.z)
}

/// The same shape in parry3d, as an independent measure of distance.
fn reference(shape: &Shape) -> SharedShape {
    let upright = parry3d_f64::math::Pose::rotation(Vector::X * std::f64::consts::FRAC_PI_2);
    match *shape {
        Shape::Box { lengths: [x, y, z] } => SharedShape::cuboid(0.5 * x, 0.5 * y, 0.5 * z),
        Shape::Sphere { radius } => SharedShape::ball(radius),
        Shape::Cylinder { radius, length } => {
            SharedShape::compound(vec![(upright, SharedShape::cylinder(0.5 * length, radius))])
        }
        Shape::Capsule { radius, length } => SharedShape::capsule_z(0.5 * length, radius),
        Shape::Mesh(ref mesh) => {
            let vertices = mesh.vertices().iter().map(|&at| vector(at)).collect();
            SharedShape::trimesh(vertices, mesh.triangles().to_vec()).unwrap()
        }
    }
}

fn random_point(random: &mut Pcg32) -> Point {
    point(random.random::<[f64; 3]>()) * 2.0 - Point::repeat(1.0)
}

/// Projects random points on the surface, which also finds its edges and corners.
fn assert_encloses(solids: &[Solid], spheres: &[Sphere]) {
    let mut random = Pcg32::seed_from_u64(0);
    for (shape, pose) in solids {
        let reference = reference(shape);
        let bounds = reference.compute_local_aabb();
        for _ in 0..10_000 {
            let at = bounds.center() + 1.3 * bounds.half_extents() * vector(random_point(&mut random));
            let surface = reference.project_local_point(at, false).point;
            let inside = Some(point(at.to_array())).filter(|&at| shape.contains(at));
            for at in inside.into_iter().chain([point(surface.to_array())]) {
                let holds =
                    |sphere: &Sphere| (pose.apply(at) - sphere.centre).norm() <= sphere.radius + 1e-14;
                assert!(spheres.iter().any(holds), "{at:?} of {shape:?}");
            }
        }
    }
}

/// How far the spheres stick out of the solids.
fn excess(solids: &[Solid], spheres: &[Sphere]) -> f64 {
    let mut random = Pcg32::seed_from_u64(0);
    let references: Vec<_> = solids.iter().map(|(shape, _)| reference(shape)).collect();
    let distances = spheres.iter().cycle().take(4000).map(|sphere| {
        let direction = random_point(&mut random);
        let at = sphere.centre + direction * (sphere.radius / direction.norm());
        let distances = solids.iter().zip(&references).map(|((shape, pose), reference)| {
            let at = pose.apply_inverse(at);
            if shape.contains(at) {
                0.0
            } else {
                reference.project_local_point(vector(at), true).point.distance(vector(at))
            }
        });
        distances.fold(f64::INFINITY, f64::min)
    });
    distances.fold(0.0, f64::max)
}

/// The cover, checked to enclose and to stick out by at most `factor` tolerances.
fn checked(solids: &[Solid], tolerance: f64, factor: f64) -> Vec<Sphere> {
    let spheres = cover(solids, tolerance);
    assert_encloses(solids, &spheres);
    let excess = excess(solids, &spheres) / tolerance;
    assert!(excess <= factor, "{excess} tolerances with {} spheres", spheres.len());
    spheres
}

fn poses() -> impl Strategy<Value = Pose<f64>> {
    ([-0.04..0.04, -0.04..0.04, -0.04..0.04], [-3.0..3.0f64, -3.0..3.0]).prop_map(|(at, angles)| {
        let [(sin, cos), (tilt, upright)] = angles.map(f64::sin_cos);
        let (x, level) = (Point::new(cos, sin, 0.0), Point::new(-sin, cos, 0.0));
        let y = level * upright + Point::new(0.0, 0.0, tilt);
        Pose { rotation: Mat3 { x, y, z: x.cross(y) }, translation: point(at) }
    })
}

fn primitives() -> impl Strategy<Value = Shape> {
    prop_oneof![
        [0.001..0.12, 0.001..0.12, 0.001..0.12].prop_map(|lengths| Shape::Box { lengths }),
        (0.001..0.06, 0.001..0.2).prop_map(|(radius, length)| Shape::Cylinder { radius, length }),
        (0.001..0.06, 0.001..0.2).prop_map(|(radius, length)| Shape::Capsule { radius, length }),
        (0.001..0.06).prop_map(|radius| Shape::Sphere { radius }),
    ]
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn a_primitive(solid in (primitives(), poses()), tolerance in 0.004..0.02) {
        checked(&[solid], tolerance, 1.3);
    }

    #[test]
    fn overlapping_primitives(solids in vec((primitives(), poses()), 2..4), tolerance in 0.005..0.02) {
        checked(&solids, tolerance, 2.0);
    }

    #[test]
    fn a_thin_plate(sides in [0.03..0.15, 0.03..0.15], thickness in 0.0..0.002, pose in poses()) {
        checked(&[(Shape::Box { lengths: [sides[0], sides[1], thickness] }, pose)], 0.008, 1.4);
    }

    #[test]
    fn a_long_rod(radius in 0.0005..0.02, length in 0.3..1.0, pose in poses()) {
        checked(&[(Shape::Cylinder { radius, length }, pose)], 0.008, 1.3);
    }

    #[test]
    fn a_tube(bore in 0.025..0.04, wall in 0.001..0.02, pose in poses()) {
        checked(&[(shape(&tube(bore, bore + wall, 0.08)), pose)], 0.008, 1.4);
    }

    #[test]
    fn an_open_box(size in 0.04..0.08, pose in poses()) {
        checked(&[(shape(&cube(0.0, size)[2..]), pose)], 0.008, 2.0);
    }

    #[test]
    fn a_mesh_of_overlapping_parts(shift in 0.01..0.07, pose in poses()) {
        let faces = [cube(0.0, 0.06), cuboid([shift, 0.02, 0.03], [0.12, 0.05, 0.09])].concat();
        checked(&[(shape(&faces), pose)], 0.006, 2.0);
    }
}

#[test]
fn spheres_are_their_own_cover() {
    let pose = Pose { translation: Point::new(0.1, 0.2, 0.3), ..Pose::identity(()) };
    let spheres = cover(&[0.05, 0.01].map(|radius| (Shape::Sphere { radius }, pose)), 0.005);
    assert_eq!(spheres, [0.05, 0.01].map(|radius| Sphere { centre: pose.translation, radius }));
}

#[test]
fn a_cylinder_between_spheres_needs_no_small_spheres_on_its_rims() {
    let end = |z| {
        (Shape::Sphere { radius: 0.06 }, Pose { translation: point([0.0, 0.0, z]), ..Pose::identity(()) })
    };
    let solids = [unmoved(Shape::Cylinder { radius: 0.06, length: 0.2 }), end(-0.1), end(0.1)];
    assert!(checked(&solids, 0.005, 1.2).len() <= 8);
}

#[test]
fn a_cracked_or_hollow_mesh_takes_as_few_spheres_as_a_solid() {
    let solid = cube(0.0, 0.1);
    let count = checked(&[unmoved(shape(&solid))], 0.008, 1.3).len();
    let shrunk = |[a, b, c]: [Point; 3]| [a, b, c].map(|at| at * 0.97 + (a + b + c) * 0.01);
    for faces in [solid.iter().copied().map(shrunk).collect(), [solid, inverted(cube(0.005, 0.095))].concat()]
    {
        let solids = [unmoved(shape(&faces))];
        let spheres = cover(&solids, 0.008);
        assert_encloses(&solids, &spheres);
        assert!(spheres.len() <= count * 5 / 4, "{} against {count}", spheres.len());
    }
}

#[test]
fn a_huge_solid_gets_a_coarser_tolerance() {
    let rail = Shape::Box { lengths: [5.0, 0.1, 0.1] };
    let cable = Shape::Capsule { radius: 0.001, length: 100.0 };
    for (shape, factor) in [(rail, 5.0), (cable, 20.0), (shape(&cube(0.0, 100.0)), 400.0)] {
        assert!(checked(&[unmoved(shape)], 0.005, factor).len() < 700);
    }
}

#[test]
fn solids_without_volume() {
    for lengths in [[0.0; 3], [0.1, 0.0, 0.0], [0.05, 0.05, 0.0]] {
        checked(&[unmoved(Shape::Box { lengths })], 0.005, 1.4);
    }
    checked(&[unmoved(Shape::Capsule { radius: 0.0, length: 0.0 })], 0.005, 1e-3);
}

#[test]
fn any_tolerance_encloses() {
    let solids = [unmoved(Shape::Box { lengths: [0.2, 0.001, 0.001] })];
    for tolerance in [0.0, f64::NAN, f64::INFINITY] {
        let spheres = cover(&solids, tolerance);
        assert_encloses(&solids, &spheres);
        assert!(spheres.len() < 700 && spheres.iter().all(|sphere| sphere.radius < 0.2));
    }
}

#[test]
fn nothing_has_no_cover_and_nonsense_an_infinite_one() {
    assert_eq!(cover(&[], 0.005), []);
    let nowhere = Pose { translation: Point::repeat(f64::NAN), ..Pose::identity(()) };
    for solid in [unmoved(Shape::Sphere { radius: -1.0 }), (Shape::Box { lengths: [1.0; 3] }, nowhere)] {
        assert_eq!(cover(&[solid], 0.005)[0].radius, f64::INFINITY);
    }
}

#[test]
fn the_same_input_gives_the_same_cover() {
    let run = || cover(&[unmoved(shape(&tube(0.02, 0.04, 0.05)))], 0.008);
    assert_eq!(run(), run());
}
