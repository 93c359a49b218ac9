//! Cells to plan in, and a judge that shares no proof with the certifier: it only samples.

use std::sync::{Arc, LazyLock};

use planner::files::shelf_scene;
use planner::nalgebra::{Isometry3, Vector3};
use planner::{Cell, Failure, Object, PoseGoal, Robot, Scene, Shape, State, Trajectory};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

pub const READY: [f64; 7] = [0.0, -0.785, 0.0, -2.356, 0.0, 1.571, 0.785];

pub fn panda() -> Arc<Robot> {
    static PANDA: LazyLock<Arc<Robot>> = LazyLock::new(|| Robot::built_in("panda").unwrap().into());
    PANDA.clone()
}

pub fn shelf() -> Cell {
    Cell::new(panda(), shelf_scene())
}

pub fn empty() -> Cell {
    Cell::new(panda(), Scene::new())
}

pub fn block(name: &str, lengths: [f64; 3], [x, y, z]: [f64; 3]) -> Object {
    Object {
        name: name.into(),
        shape: Shape::Box { lengths },
        pose: Isometry3::translation(x, y, z).into(),
        margin: None,
    }
}

/// The tool at a point, facing down.
pub fn from_above(position: [f64; 3]) -> PoseGoal {
    PoseGoal::pose(Isometry3::new(position.into(), Vector3::x() * std::f64::consts::PI))
}

pub fn tool_pose(cell: &Cell, q: &[f64]) -> Isometry3<f64> {
    cell.robot().tree().link_pose(q, cell.robot().tool().unwrap()).unwrap()
}

/// Seeded states that keep the margin.
pub fn free_states(cell: &Cell, seed: u64) -> impl Iterator<Item = Vec<f64>> {
    let (mut random, limits, mut checker) =
        (Pcg64Mcg::seed_from_u64(seed), cell.robot().limits(), cell.checker());
    let state = move || {
        limits
            .lower
            .iter()
            .zip(&limits.upper)
            .map(|(&low, &high)| random.random_range(low.max(-3.2)..high.min(3.2)))
            .collect()
    };
    std::iter::repeat_with(state).filter(move |q: &Vec<f64>| checker.within(q, 0.006).is_empty())
}

pub fn samples(trajectory: &Trajectory) -> impl Iterator<Item = (f64, State)> {
    (0..=600)
        .map(|step| trajectory.duration() * f64::from(step) / 600.0)
        .map(|time| (time, State::on(trajectory.spline(), time)))
}

/// Asserts the limits at dense samples and the rest at the end, and returns the greatest share of a limit that is used.
pub fn assert_within_limits(cell: &Cell, trajectory: &Trajectory) -> f64 {
    let (limits, mut peak) = (cell.robot().limits(), 0.0_f64);
    for (time, State { position, velocity, acceleration }) in samples(trajectory) {
        let effort = cell.robot().tree().torque(&position, &velocity, &acceleration).unwrap();
        let used =
            [velocity, acceleration, trajectory.spline().evaluate(time, 3), effort.iter().copied().collect()];
        for (values, limits) in
            used.iter().zip([&limits.velocity, &limits.acceleration, &limits.jerk, &limits.effort])
        {
            peak = values.iter().zip(limits).fold(peak, |peak, (value, limit)| peak.max(value.abs() / limit));
        }
        assert!(peak <= 1.0, "{peak} of a limit at {time} s");
        assert!((0..position.len()).all(|joint| {
            (limits.lower[joint] - 1e-9..=limits.upper[joint] + 1e-9).contains(&position[joint])
        }));
    }
    let last = State::on(trajectory.spline(), trajectory.duration());
    assert!(last.velocity.iter().chain(&last.acceleration).all(|rate| rate.abs() < 1e-6));
    assert!(trajectory.spline().continuity() >= 2);
    peak
}

/// As [`assert_within_limits`], and that nothing comes nearer than the certificate says.
pub fn assert_safe(cell: &Cell, trajectory: &Trajectory) -> f64 {
    let (mut checker, certificate) = (cell.checker(), trajectory.certificate());
    let least =
        certificate.relaxed_margins.iter().map(|relaxed| relaxed.margin).fold(certificate.margin, f64::min);
    assert!(certificate.clearance.is_none_or(|clearance| clearance >= least));
    for (time, state) in samples(trajectory) {
        for near in checker.within(&state.position, certificate.clearance.unwrap_or(0.0).min(0.02)) {
            let (link, other) = checker.names(near.pair);
            let may_touch = certificate.allowed_contacts.iter().any(|allowed| {
                allowed.pair == [link, other] && (allowed.during[0]..=allowed.during[1]).contains(&time)
            });
            let is_own = cell.scene().index_of(other).is_none();
            assert!(
                may_touch || (is_own && near.distance > 0.0),
                "{link} is {} from {other} at {time} s",
                near.distance
            );
        }
    }
    assert_within_limits(cell, trajectory)
}

#[track_caller]
pub fn assert_close(first: &[f64], second: &[f64], tolerance: f64) {
    assert!(
        first.len() == second.len() && first.iter().zip(second).all(|(a, b)| (a - b).abs() <= tolerance),
        "{first:?} against {second:?}"
    );
}

#[track_caller]
pub fn assert_invalid<T>(outcome: Result<T, Failure>, words: &[&str]) {
    let failure = outcome.err();
    assert!(
        matches!(&failure, Some(Failure::Invalid(reason)) if words.iter().all(|word| reason.contains(word))),
        "{failure:?}"
    );
}

#[track_caller]
pub fn assert_unsolved<T>(outcome: Result<T, Failure>, words: &[&str]) {
    let failure = outcome.err();
    assert!(
        matches!(&failure, Some(Failure::NoSolution(reason)) if words.iter().all(|word| reason.contains(word))),
        "{failure:?}"
    );
}
