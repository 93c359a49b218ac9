//! Kinematics, collisions and whole plans, on a Panda's reach into a shelf.

use std::hint::black_box;

use criterion::Throughput;
use hyperframes::{Checker, Clearance, Penalty, Segment, Wanted};
use kin::{DynamicsScratch, Tree};
use lanes::{Block, LANES, Lanes, Pose, WIDE_LANES, WideBlock, dispatch};
use planner::files::shelf_scene;
use planner::nalgebra::{Isometry3, UnitQuaternion, Vector3};
use planner::{BSpline, Cell, PoseGoal, Request, Robot};

use crate::Group;

const READY: [f64; 7] = [0.0, -0.785, 0.0, -2.356, 0.0, 1.571, 0.785];
const ALL_LANES: u32 = (1 << LANES) - 1;

pub struct Reach {
    cell: Cell,
    to_pose: Request,
    to_joints: Request,
    pub spline: BSpline,
}

impl Reach {
    pub fn new() -> Self {
        let cell = Cell::new(Robot::built_in("panda").expect("it is built in"), shelf_scene());
        let into_shelf = Isometry3::from_parts(
            Vector3::new(0.66, 0.22, 0.37).into(),
            UnitQuaternion::from_euler_angles(std::f64::consts::PI, -std::f64::consts::FRAC_PI_2, 0.0),
        );
        let to_pose = Request::new(READY, PoseGoal::pose(into_shelf));

        let spline = cell.plan(&to_pose).expect("the shelf is within reach").motion.spline().clone();
        let to_joints = Request::new(READY, spline.evaluate(spline.duration(), 0));
        Self { cell, to_pose, to_joints, spline }
    }

    pub fn kin(&self, group: &mut Group) {
        forward_kinematics(group, self.cell.robot().tree(), &self.spline);
        inverse_dynamics(group, self.cell.robot().tree(), &self.spline);
    }

    pub fn hyperframes(&self, group: &mut Group) {
        swept_proof(group, &self.cell, &self.to_joints);
        lane_queries(group, self.cell.checker(), &self.spline);
    }

    pub fn planner(&self, group: &mut Group) {
        let Self { cell, to_joints, to_pose, .. } = self;
        group.bench_function("path only", |bencher| bencher.iter(|| cell.plan_path(black_box(to_joints))));
        group.bench_function("joint goal", |bencher| bencher.iter(|| cell.plan(black_box(to_joints))));
        group.bench_function("pose goal", |bencher| bencher.iter(|| cell.plan(black_box(to_pose))));
    }
}

/// One joint's derivative `order` at the middle of one of `count` equal parts of a motion.
fn sample(spline: &BSpline, order: usize, joint: usize, part: usize, count: usize) -> f64 {
    spline.evaluate(spline.duration() * (part as f64 + 0.5) / count as f64, order)[joint]
}

/// Positions spread along a motion, one in each lane.
fn spread(spline: &BSpline) -> Vec<Block> {
    let block = |joint| Block::from_fn(|lane| sample(spline, 0, joint, lane, LANES) as f32);
    (0..spline.dimension()).map(block).collect()
}

fn forward_kinematics(group: &mut Group, tree: &Tree, spline: &BSpline) {
    let mut poses = vec![Pose::default(); tree.bodies().len()];
    group.throughput(Throughput::Elements(1)).bench_function("forward kinematics, f64", |bencher| {
        bencher.iter(|| dispatch!(_ => tree.forward::<f64>((), black_box(&READY), black_box(&mut poses))));
    });
    let (q, mut poses) = (spread(spline), vec![Pose::default(); tree.bodies().len()]);
    group.throughput(Throughput::Elements(LANES as u64)).bench_function(
        "forward kinematics, lanes",
        |bencher| {
            bencher.iter(
                || dispatch!(simd => tree.forward::<Lanes<_>>(simd, black_box(&q), black_box(&mut poses))),
            );
        },
    );
}

fn inverse_dynamics(group: &mut Group, tree: &Tree, spline: &BSpline) {
    let state = [0, 1, 2].map(|order| spline.evaluate(spline.duration() / 3.0, order));
    let (mut scratch, mut torque) = (DynamicsScratch::new(tree), vec![0.0; tree.dof()]);
    group.throughput(Throughput::Elements(1)).bench_function("inverse dynamics, f64", |bencher| {
        bencher.iter(|| {
            let [q, v, a] = black_box(&state);
            dispatch!(_ => tree.inverse_dynamics::<f64>((), q, v, a, &mut scratch, black_box(&mut torque)));
        });
    });
    let [q, v, a] = [0, 1, 2].map(|order| {
        let block = |joint| WideBlock::from_fn(|lane| sample(spline, order, joint, lane, WIDE_LANES));
        (0..tree.dof()).map(block).collect::<Vec<_>>()
    });
    let (mut scratch, mut torque) = (DynamicsScratch::new(tree), vec![WideBlock::default(); tree.dof()]);
    group.throughput(Throughput::Elements(WIDE_LANES as u64)).bench_function(
        "inverse dynamics, lanes",
        |bencher| {
            bencher.iter(|| tree.wide_torques(black_box([&q, &v, &a]), &mut scratch, black_box(&mut torque)));
        },
    );
}

fn lane_queries(group: &mut Group, mut checker: Checker, spline: &BSpline) {
    group.throughput(Throughput::Elements(LANES as u64));
    let q = spread(spline);
    group.bench_function("free lanes", |bencher| {
        bencher.iter(|| {
            checker.joints_mut().copy_from_slice(black_box(&q));
            checker.free_lanes(ALL_LANES, Wanted::Each)
        });
    });
    let (mut penalty, mut gradient) = (Penalty::new(0.03), q.clone());
    group.bench_function("penalty", |bencher| {
        bencher.iter(|| {
            checker.joints_mut().copy_from_slice(black_box(&q));
            penalty.evaluate(&mut checker, ALL_LANES, &[Block::default(); 2], black_box(&mut gradient))
        });
    });
}

fn swept_proof(group: &mut Group, cell: &Cell, request: &Request) {
    let path = cell.plan_path(request).expect("there is a path").motion;
    let mut checker = cell.checker();
    for end in [path.waypoints().first(), path.waypoints().last()].into_iter().flatten() {
        checker.admit_end(end, true).expect("the ends are free");
    }
    group.bench_function("swept proof", |bencher| {
        bencher.iter(|| {
            for ends in black_box(path.waypoints()).windows(2) {
                let proof = checker.prove(&Segment(&ends[0], &ends[1]), &mut Clearance::within(0.0, 0.0));
                proof.expect("the path was proven when it was planned");
            }
        });
    });
}
