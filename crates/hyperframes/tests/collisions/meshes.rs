//! Meshes as obstacles: solids, cavities, concavities, and the field that stands in for a dense one.

use std::sync::LazyLock;

use hyperframes::{Checker, Penalty, Segment, Shape, Vec3, Wanted};
use rand::RngExt;

use crate::cells::verdicts;
use crate::motions::{assert_too_near, prove};
use crate::penalty::{CUSHION, check_gradient, evaluate};
use crate::robots::{MARGINS, gantry};
use crate::screening::load;
use crate::shapes::{
    at, ball, block, cup, drum, hollow_drum, mesh, object, ring, scene, seeded, tube, turned,
};

#[test]
fn a_link_collides_inside_a_closed_mesh_but_not_in_a_cavity_a_bore_or_an_open_mesh() {
    let shapes = [
        (drum(0.5, 0.5), false),
        (hollow_drum(0.5, 0.5), true),
        (tube(0.2, 0.5, 0.5), true),
        (cup(0.5, 0.5), true),
    ];
    for tool in [ball(0.02), block(0.04, 0.04, 0.04), drum(0.02, 0.02)] {
        let rig = gantry(tool, None);
        for (index, (shape, clear)) in shapes.iter().enumerate() {
            let scene = scene([object(shape.clone(), turned([0.01, 0.0, 0.0], [0.1, 0.0, 0.0]), None)]);
            let mut checker = Checker::new(&rig.robot, &scene);
            for ask in [false, true] {
                checker.set_ask_solids(ask);
                assert_eq!(verdicts(&mut checker, &[0.0; 3]), [*clear; 4], "shape {index}");
                assert_eq!(verdicts(&mut checker, &[0.36, 0.0, 0.0]), [index == 3; 4], "shape {index}");
            }
            assert!(checker.contacts(&[0.36, 0.0, 0.0]).iter().all(|contact| contact.distance < -0.01));
            assert_too_near(prove(&rig, &scene, &Segment(&[0.0; 3], &[0.9, 0.0, 0.0])), index);
            assert_eq!(prove(&rig, &scene, &Segment(&[0.0, 0.0, 0.9], &[0.0; 3])).is_ok(), index >= 2);
        }
    }
}

#[test]
fn any_part_of_a_mesh_collides_inside_a_link() {
    let rig = gantry(drum(0.2, 0.2), None);
    for parts in [1, 3, 100] {
        let corners =
            |part| [(0.0, 0.0), (0.01, 0.0), (0.0, 0.01)].map(|(y, z)| Vec3::new(f64::from(part), y, z));
        let triangles = (0..parts).map(|part| [0, 1, 2].map(|corner| 3 * part + corner)).collect();
        let flakes =
            scene([object(mesh((0..parts).flat_map(corners).collect(), triangles), at(0.0, 0.0, 0.0), None)]);
        let mut checker = Checker::new(&rig.robot, &flakes);
        checker.set_ask_solids(true);
        for (off, clear) in [(0.0, false), (0.5, true)] {
            assert_eq!(
                verdicts(&mut checker, &[f64::from(parts - 1) + off, 0.0, 0.0]),
                [clear; 4],
                "{parts} parts"
            );
        }
    }
}

const THICKNESS: f64 = 0.06;
static DOUGHNUT: LazyLock<Shape> = LazyLock::new(|| ring(0.2, THICKNESS));

/// The signed distance from the smooth torus, which the mesh is within a millimetre of.
fn from_doughnut(q: &[f64]) -> f64 {
    (q[0].hypot(q[1]) - 0.2).hypot(q[2]) - THICKNESS
}

#[test]
fn the_lanes_measure_a_dense_mesh_to_within_its_facets() {
    let random = &mut seeded(0);
    for (radius, x) in [(0.0, 0.0), (0.01, 0.0), (0.05, 20.0), (0.3, 0.0)] {
        let (rig, scene) =
            (gantry(ball(radius), None), scene([object(DOUGHNUT.clone(), at(x, 0.0, 0.0), None)]));
        let (mut checker, mut penalty) = (Checker::new(&rig.robot, &scene), Penalty::new(CUSHION));
        for seed in 0..2000 {
            let mut q = [0.3, 0.3, 0.1].map(|half| (half + radius) * random.random_range(-1.0..1.0));
            let spare = from_doughnut(&q) - radius - MARGINS.scene;
            q[0] += x;
            load(&mut checker, &[q.to_vec()]);
            let verdicts = [checker.free_lanes(1, Wanted::Each) == 1, checker.admit_end(&q, false).is_ok()];
            checker.forget_ends();
            assert!(
                spare.abs() < 0.0015 || verdicts == [spare > 0.0; 2],
                "{q:?}: {verdicts:?} with {spare} to spare"
            );
            let depth = evaluate(&mut penalty, &mut checker, &q, 2, [0.0; 2]).0.sqrt();
            assert!(
                (depth - (CUSHION - spare).max(0.0)).abs() < 0.015,
                "{q:?}: {depth} deep with {spare} to spare"
            );
            if x == 0.0 {
                check_gradient(&mut penalty, &mut checker, &q, seed, [0.0; 2]);
            }
        }
    }
}
