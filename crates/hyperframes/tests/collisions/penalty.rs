//! The penalty's value in closed form, and its gradient against finite differences.

use hyperframes::{Block, Checker, Geometry, Penalty, Scene, Shape};
use rand::RngExt;

use crate::robots::{ARM, HOLDERS, MARGINS, TWINS, gantry};
use crate::screening::load;
use crate::shapes::{at, ball, block, object, scene, seeded};

pub const CUSHION: f64 = 0.04;

/// The cost and gradient at `q`, put in the given lane, with shares of the start and the goal forgiven.
pub fn evaluate(
    penalty: &mut Penalty,
    checker: &mut Checker,
    q: &[f64],
    lane: usize,
    shares: [f32; 2],
) -> (f64, Vec<f64>) {
    load(checker, &vec![q.to_vec(); lane + 1]);
    let mut gradient = vec![Block::splat(f32::NAN); q.len()];
    let costs = penalty.evaluate(checker, 1 << lane, &shares.map(Block::splat), &mut gradient);
    assert!(costs.iter().enumerate().all(|(other, &cost)| other == lane || cost == 0.0));
    (costs[lane].into(), gradient.iter().map(|block| block[lane].into()).collect())
}

/// Returns whether there is any cost at `q`.
pub fn check_gradient(
    penalty: &mut Penalty,
    checker: &mut Checker,
    q: &[f64],
    seed: u64,
    shares: [f32; 2],
) -> bool {
    // A mesh or a cloud has a ridge at every facet or point, and some of many spheres are always near one.
    // Crossing it turns that sphere's force, which is at most twice the root of the cost.
    let is_one_ball = checker.pair("tool", "object 0").is_some();
    let has_ridges = |shape: &Geometry| matches!(shape, Geometry::Cloud(_) | Geometry::Solid(Shape::Mesh(_)));
    let is_rough = !is_one_ball && checker.scene().objects().iter().any(|object| has_ridges(&object.shape));
    let mut evaluate = |q: &[f64]| evaluate(penalty, checker, q, seed as usize % 16, shares);
    let (cost, gradient) = evaluate(q);
    let scale = gradient.iter().fold(0.0, |most: f64, part| most.max(part.abs()));
    let tolerance = 0.01 * scale + 2e-5 + if is_rough { 0.02 * cost.sqrt() } else { 0.0 };
    for (joint, slope) in gradient.iter().enumerate() {
        // A long step may cross a ridge inside a box, and a short one may drown in rounding.
        let errors = [2e-3, 3e-4, 4e-5].map(|step| {
            let [below, above] = [-step, step].map(|step| {
                let mut moved = q.to_vec();
                moved[joint] += step;
                evaluate(&moved).0
            });
            // On a ridge, the gradient is that of one side.
            let rises = [(above - below) / 2.0, above - cost, cost - below];
            rises.map(|rise| (rise / step - slope).abs()).into_iter().fold(f64::INFINITY, f64::min)
        });
        let close = errors.iter().any(|&error| error < tolerance);
        assert!(close, "seed {seed}, joint {joint}: {slope} is off by {errors:?}, at a cost of {cost}");
    }
    cost > 0.0
}

#[test]
fn a_ball_costs_its_squared_depth_inside_and_outside_each_shape() {
    let rig = gantry(ball(0.02), None);
    let (radius, length) = (0.1, 0.5);
    for shape in [
        block(0.2, 0.5, 0.5),
        ball(radius),
        Shape::Cylinder { radius, length },
        Shape::Capsule { radius, length },
    ] {
        let scene = scene([object(shape, at(0.0, 0.0, 0.0), None)]);
        let (mut checker, mut penalty) = (Checker::new(&rig.robot, &scene), Penalty::new(CUSHION));
        for x in [0.03, 0.09, 0.11, 0.15, 0.3] {
            let depth = (radius + 0.02 + MARGINS.scene + CUSHION - x).max(0.0);
            let (cost, gradient) = evaluate(&mut penalty, &mut checker, &[x, 0.0, 0.0], 3, [0.0; 2]);
            assert!(
                (cost - depth * depth).abs() < 1e-6 && (gradient[0] + 2.0 * depth).abs() < 1e-5,
                "at {x}"
            );
        }
    }
}

#[test]
fn gradients_near_objects_match_with_and_without_forgiveness() {
    let mut costly = 0;
    for (rig, seed) in [&*ARM, &*TWINS, &HOLDERS[0]].into_iter().cycle().zip(0..300) {
        let random = &mut seeded(seed);
        let q = rig.random_state(random);
        let scene = scene([0.03, 0.12].map(|spread| rig.object_near(random, &q, spread)));
        let (mut checker, mut penalty) = (Checker::new(&rig.robot, &scene), Penalty::new(CUSHION));
        costly += u32::from(check_gradient(&mut penalty, &mut checker, &q, seed, [0.0; 2]));

        let [start, goal]: [Vec<_>; 2] =
            std::array::from_fn(|_| q.iter().map(|value| value + random.random_range(-0.03..0.03)).collect());
        penalty.forgive(&mut checker, [&start, &goal]);
        check_gradient(&mut penalty, &mut checker, &q, seed, [0.7, 0.4]);
        assert!(evaluate(&mut penalty, &mut checker, &start, 5, [1.0, 0.0]).0 < 1e-10, "seed {seed}");
        assert!(evaluate(&mut penalty, &mut checker, &goal, 9, [0.0, 1.0]).0 < 1e-10, "seed {seed}");
    }
    assert!(costly > 250, "{costly}");
}

#[test]
fn gradients_between_links_match() {
    let empty = Scene::new();
    for rig in [&*ARM, &*TWINS] {
        let (mut checker, mut penalty) = (Checker::new(&rig.robot, &empty), Penalty::new(0.15));
        let costly = (0..400).filter(|&seed| {
            check_gradient(&mut penalty, &mut checker, &rig.random_state(&mut seeded(seed)), seed, [0.0; 2])
        });
        assert!(costly.count() > 20);
    }
}
