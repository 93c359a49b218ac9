//! Kinematics and dynamics across lanes, timed in this process.

use std::hint::black_box;
use std::time::Instant;

use anyhow::Result;
use kin::DynamicsScratch;
use lanes::{Block, LANES, Lanes, Pose, WIDE_LANES, WideBlock, dispatch};
use planner::Robot;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde::Deserialize;

use super::peers::{RECORDED, panda_urdf};
use super::session::Session;
use super::targets::{Measured, Target};
use crate::statistics::least;
use crate::table::Unit;

/// As in `time_pinocchio.py`, but for rounding to whole lanes: the time is the least over many passes.
const STATES: usize = 1024;
const PASSES: usize = 100;
/// Pinocchio 4.1's inverse dynamics for the Panda.
const RECORDED_SECONDS: f64 = 1.4e-6;
/// Lanes that have lost their inlining are slower than `f64`, and working ones are far above this.
const LEAST_LANE_GAIN: f64 = 3.0;

#[derive(Deserialize)]
struct Pinocchio {
    seconds: f64,
}

/// Times `kernel` on random inputs of `width` values, each of which holds `lanes` states.
fn seconds_per_state<T>(
    width: usize,
    lanes: usize,
    value: impl Fn(&mut dyn FnMut() -> f64) -> T,
    mut kernel: impl FnMut(&[T]),
) -> f64 {
    let mut random = Pcg64Mcg::seed_from_u64(0);
    let inputs: Vec<T> =
        (0..STATES / lanes * width).map(|_| value(&mut || random.random_range(-1.0..1.0))).collect();
    least((0..PASSES).map(|_| {
        let began = Instant::now();
        inputs.chunks(width).for_each(|input| kernel(black_box(input)));
        began.elapsed().as_secs_f64() / STATES as f64
    }))
}

pub fn kinematics(session: &mut Session, name: &str) -> Result<()> {
    let robot = Robot::built_in("panda")?;
    let (tree, dof) = (robot.tree(), robot.tree().dof());
    let mut poses = vec![Pose::default(); tree.bodies().len()];
    let scalar = seconds_per_state(
        dof,
        1,
        |draw| draw(),
        |q| dispatch!(_ => tree.forward::<f64>((), q, black_box(&mut poses))),
    );
    let mut poses = vec![Pose::default(); tree.bodies().len()];
    let lanes = seconds_per_state(
        dof,
        LANES,
        |draw| Block::from_fn(|_| draw() as f32),
        |q| dispatch!(simd => tree.forward::<Lanes<_>>(simd, q, black_box(&mut poses))),
    );
    let measured = Measured::new("Panda, per state", Unit::Latency, lanes).against(scalar, "`f64`");
    if session.targets.add(name, measured, Target::FasterBy(LEAST_LANE_GAIN)) {
        session.targets.table.note(
            "**Lanes are too slow.** Look for a function or closure under `dispatch!` that is not `#[inline(always)]`.",
        );
    }
    Ok(())
}

pub fn dynamics(session: &mut Session, name: &str) -> Result<()> {
    let robot = Robot::built_in("panda")?;
    let (tree, dof) = (robot.tree(), robot.tree().dof());
    let (mut scratch, mut torque) = (DynamicsScratch::new(tree), vec![WideBlock::default(); dof]);
    let ours = seconds_per_state(
        3 * dof,
        WIDE_LANES,
        |draw| WideBlock::from_fn(|_| draw()),
        |state| {
            tree.wide_torques(
                [0, 1, 2].map(|order| &state[order * dof..][..dof]),
                &mut scratch,
                black_box(&mut torque),
            )
        },
    );

    let urdf = panda_urdf();
    let arguments: Vec<_> =
        [urdf.as_os_str()].into_iter().chain(robot.joint_names().map(AsRef::as_ref)).collect();
    let (theirs, label) = match session.peers.time::<Pinocchio>("time_pinocchio.py", &arguments)?.as_deref() {
        Some([pinocchio]) => (pinocchio.seconds, "Pinocchio"),
        _ => {
            session.targets.table.note(RECORDED);
            (RECORDED_SECONDS, "Pinocchio, recorded")
        }
    };
    let measured = Measured::new("Panda, per state", Unit::Latency, ours).against(theirs, label);
    session.targets.add(name, measured, Target::FasterBy(4.0));
    session.targets.table.note(format!(
        "Inverse dynamics is in `f64` on both sides, each with its states in its own layout; the time is the least \
         of {PASSES} passes over about a thousand states."
    ));
    Ok(())
}
