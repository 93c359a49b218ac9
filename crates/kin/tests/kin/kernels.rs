//! The kernels against each other, against finite differences, and across scalar types.

use std::sync::LazyLock;

use kin::{DynamicsScratch, TorqueDerivatives, Tree, TreeOptions, Twist, Wrench};
use lanes::{Block, Enclosure, LANES, Lanes, Pose, Real, Vec3, Wide, WideBlock, dispatch};
use nalgebra::{Isometry3, Vector3};
use ndarray::{Array2, s};
use proptest::array::{uniform, uniform3};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{assert_close, assert_refused, branches};

const DOF: usize = 5;
const BODIES: usize = 9;

static TREE: LazyLock<Tree> = LazyLock::new(|| {
    let base = Isometry3::new(Vector3::new(0.1, 0.2, 0.3), Vector3::new(0.4, -0.5, 0.6));
    Tree::new(&branches(), &TreeOptions { base, ..Default::default() }).unwrap()
});

fn values() -> impl Strategy<Value = [f64; DOF]> {
    uniform(-2.0..2.0)
}

/// Every number that the four kernels give for positions, velocities and accelerations.
#[inline(always)]
fn outputs<R: Real>(token: R::Token, [q, v, a]: &[[R::Stored; DOF]; 3]) -> Vec<R::Stored> {
    let mut poses = [Pose::default(); BODIES];
    let mut columns = [Twist::default(); DOF];
    let [mut torque, mut forces] = [*q; 2];
    TREE.forward::<R>(token, q, &mut poses);
    TREE.inverse_dynamics::<R>(token, q, v, a, &mut DynamicsScratch::new(&TREE), &mut torque);
    let tip = TREE.frame("nail").unwrap().body;
    TREE.jacobian(token, &poses, tip, Vec3::<R>::load(token, &poses[tip].translation), &mut columns);
    let load = Wrench { force: Vec3::new(v[0], v[1], v[2]), moment: Vec3::new(a[0], a[1], a[2]) };
    TREE.joint_forces::<R>(token, &poses, &mut [load; BODIES], &mut forces);

    let poses = poses.iter().flat_map(|pose| [pose.rotation.x, pose.rotation.y, pose.translation]);
    let vectors = poses.chain(columns.iter().flat_map(|column| [column.linear, column.angular]));
    vectors.flat_map(|Vec3 { x, y, z }| [x, y, z]).chain(torque).chain(forces).collect()
}

fn state_from<T>(entry: impl Fn(usize, usize) -> T) -> [[T; DOF]; 3] {
    std::array::from_fn(|order| std::array::from_fn(|joint| entry(order, joint)))
}

fn nudged(mut q: [f64; DOF], joint: usize, step: f64) -> [f64; DOF] {
    q[joint] += step;
    q
}

const STEP: f64 = 1e-6;

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn jacobians_match_finite_differences(q in values()) {
        for link in TREE.frame_names() {
            let jacobian = TREE.link_jacobian(&q, link).unwrap();
            for joint in 0..DOF {
                let [before, after] = [-STEP, STEP].map(|step| TREE.link_pose(&nudged(q, joint, step), link).unwrap());
                let linear = (after.translation.vector - before.translation.vector) / (2.0 * STEP);
                let angular = (after.rotation / before.rotation).scaled_axis() / (2.0 * STEP);
                assert_close(jacobian.column(joint).as_slice(), &[linear.as_slice(), angular.as_slice()].concat(), 1e-7);
            }
        }
    }

    #[test]
    fn joint_forces_are_the_gradient_of_work(q in values(), loads in uniform::<_, BODIES>(uniform::<_, 6>(-1.0..1.0))) {
        let loads = loads.map(|[a, b, c, x, y, z]| (Vec3::new(a, b, c), Vec3::new(x, y, z)));
        let work = |q: [f64; DOF]| -> f64 {
            let poses = TREE.body_poses(&q).unwrap();
            poses.iter().zip(loads).map(|(pose, (force, point))| force.dot(pose.apply(point))).sum()
        };
        let poses = TREE.body_poses(&q).unwrap();
        let wrench = |(pose, (force, point)): (&Pose<f64>, _)| Wrench { force, moment: pose.apply(point).cross(force) };
        let mut wrenches: Vec<_> = poses.iter().zip(loads).map(wrench).collect();
        let mut gradient = [f64::NAN; DOF];
        TREE.joint_forces::<f64>((), &poses, &mut wrenches, &mut gradient);
        let slope = |joint| (work(nudged(q, joint, STEP)) - work(nudged(q, joint, -STEP))) / (2.0 * STEP);
        assert_close(&gradient, &(0..DOF).map(slope).collect::<Vec<_>>(), 1e-7);
    }

    #[test]
    fn torque_derivatives_match_finite_differences(state in uniform3(values())) {
        let torque = |[q, v, a]: [[f64; DOF]; 3]| TREE.torque(&q, &v, &a).unwrap();
        let mut found = TorqueDerivatives::new(&TREE);
        TREE.torque_derivatives::<f64>((), [&state[0], &state[1], &state[2]], &mut found);
        assert_close(&found.torque, torque(state).as_slice(), 1e-10);
        for (order, joint) in (0..3).flat_map(|order| (0..DOF).map(move |joint| (order, joint))) {
            let [before, after] = [-STEP, STEP].map(|step| {
                torque(state_from(|own, at| state[own][at] + if (own, at) == (order, joint) { step } else { 0.0 }))
            });
            let column: Vec<_> = found.by_state[order][joint..].iter().step_by(DOF).copied().collect();
            assert_close(&column, ((after - before) / (2.0 * STEP)).as_slice(), 1e-6);
        }
    }

    #[test]
    fn each_lane_of_torque_derivatives_matches_f64(states in uniform::<_, 8>(uniform3(values()))) {
        let [q, v, a] = state_from(|order, joint| WideBlock::from_fn(|lane| states[lane][order][joint]));
        let (mut wide, mut single) = (TorqueDerivatives::new(&TREE), TorqueDerivatives::new(&TREE));
        TREE.wide_torque_derivatives([&q, &v, &a], &mut wide);
        for (lane, [q, v, a]) in states.iter().enumerate() {
            TREE.torque_derivatives::<f64>((), [q, v, a], &mut single);
            let found: Vec<_> = wide.by_state.concat().iter().map(|block| block[lane]).collect();
            assert_close(&found, &single.by_state.concat(), 1e-10);
        }
    }

    #[test]
    fn each_lane_matches_f64(states in uniform::<_, LANES>(uniform3(values()))) {
        let blocks = state_from(|order, joint| Block::from_fn(|lane| states[lane][order][joint] as f32));
        let found = dispatch!(simd => outputs::<Lanes<_>>(simd, &blocks));
        for (lane, state) in states.iter().enumerate() {
            let found: Vec<f64> = found.iter().map(|block| block[lane].into()).collect();
            assert_close(&found, &outputs::<f64>((), state), 2e-4);
        }
    }

    #[test]
    fn enclosures_hold_and_shrink_with_the_square_of_the_width(
        centre in uniform3(values()),
        slope in uniform3(values()),
        s in -1.0..1.0,
    ) {
        let width = |lane: usize| 0.1 / 2f64.powi(lane as i32);
        let enclosures = state_from(|order, joint| Enclosure {
            centre: WideBlock::splat(centre[order][joint]),
            slope: WideBlock::from_fn(|lane| width(lane) * slope[order][joint]),
            error: WideBlock::default(),
        });
        let bounds = dispatch!(simd => outputs::<Enclosure<Wide<_>>>(simd, &enclosures));
        for (lane, s) in [s, 1.0, -1.0, s, 1.0, -1.0, s, 1.0].into_iter().enumerate() {
            let state = state_from(|order, joint| centre[order][joint] + s * width(lane) * slope[order][joint]);
            for (value, bound) in outputs::<f64>((), &state).into_iter().zip(&bounds) {
                prop_assert!((value - bound.centre[lane] - s * bound.slope[lane]).abs() <= bound.error[lane] + 1e-11);
                prop_assert!(lane == 0 || bound.error[lane] <= 0.251 * bound.error[lane - 1]);
            }
        }
    }

    #[test]
    fn batches_match_single_states(states in prop::collection::vec(uniform3(values()), 0..20)) {
        // Columns of a wider array, so the rows are not contiguous.
        let table = Array2::from_shape_fn((states.len(), 3 * DOF), |(row, at)| states[row][at / DOF][at % DOF]);
        let [q, v, a] = [0, DOF, 2 * DOF].map(|first| table.slice(s![.., first..first + DOF]));
        let poses = TREE.link_poses(q, "nail").unwrap();
        let jacobians = TREE.link_jacobians(q, "nail").unwrap();
        let torques = TREE.torques(q, v, a).unwrap();
        prop_assert_eq!([poses.len(), jacobians.dim().0, torques.nrows()], [states.len(); 3]);
        for (row, [q, v, a]) in states.iter().enumerate() {
            let pose = TREE.link_pose(q, "nail").unwrap().to_homogeneous();
            assert_close(poses[row].to_homogeneous().as_slice(), pose.as_slice(), 1e-12);
            let jacobian = TREE.link_jacobian(q, "nail").unwrap().transpose();
            assert_close(jacobians.slice(s![row, .., ..]).as_slice().unwrap(), jacobian.as_slice(), 1e-12);
            assert_close(&torques.row(row).to_vec(), TREE.torque(q, v, a).unwrap().as_slice(), 1e-11);
        }
    }
}

#[test]
fn checked_calls_name_bad_arguments() {
    let q = [0.0; DOF];
    assert_refused(TREE.link_pose(&q, "thumb"), &["`thumb`", "not in the robot"]);
    assert_refused(TREE.link_jacobian(&q[1..], "nail"), &["expected 5", "found 4"]);
    assert_refused(TREE.torque(&q, &q, &nudged(q, 2, f64::NAN)), &["`lift`", "NaN"]);

    let mut rows = Array2::zeros((3, DOF));
    assert_refused(TREE.link_poses(rows.t(), "nail"), &["expected 5", "found 3"]);
    assert_refused(TREE.torques(rows.view(), rows.slice(s![1.., ..]), rows.view()), &["3 rows", "found 2"]);
    rows[[2, 1]] = f64::INFINITY;
    assert_refused(TREE.link_jacobians(rows.view(), "nail"), &["`turn`", "row 2"]);
}
