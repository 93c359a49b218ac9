//! The factors on time that bring a motion onto its limits. They only propose: the certifier has the say.

use curves::BSpline;
use kin::{DynamicsScratch, Twist};
use lanes::{Pose, WIDE_LANES, WideBlock};

use crate::Robot;
use crate::admit::gravity_overload;
use crate::tool::ToolLimits;

/// A first estimate's samples of each piece, and the factor on time that allows for what lies between them.
pub(crate) const FIRST_SAMPLES: (usize, f64) = (2, 1.003);
/// The samples of each piece once the certifier has objected.
pub(crate) const FINE_SAMPLES: usize = 32;

/// The factor on time that brings a motion from rest to rest just inside its nearest rate limit.
pub(crate) fn time_scale(robot: &Robot, spline: &BSpline) -> f64 {
    let pieces = spline.pieces();
    let needed = robot.limits.rates().into_iter().zip(1..).map(|((_, limits), order)| {
        pieces
            .range(order)
            .iter()
            .zip(limits)
            .map(|(range, limit)| range.max.max(-range.min) / limit)
            .fold(0.0, f64::max)
            .powf(1.0 / order as f64)
    });
    // Scaled knots are rounded, which moves the bounds a little.
    needed.fold(0.0, f64::max) * (1.0 + 1e-7)
}

/// The factor on time that brings the torques of a motion from rest to rest onto their
/// limits at samples, or the overload that no slowing cures.
pub(crate) fn torque_time_scale(
    robot: &Robot,
    spline: &BSpline,
    samples_per_piece: usize,
) -> Result<f64, String> {
    let (pieces, dof) = (spline.pieces(), robot.dof());
    let samples: Vec<_> = samples(&pieces, samples_per_piece).collect();
    let mut states: [_; 3] = std::array::from_fn(|_| vec![WideBlock::default(); dof]);
    let (mut torques, mut scratch, mut row) =
        (states[0].clone(), DynamicsScratch::new(robot.tree()), vec![0.0; dof]);
    let mut scale = 0.0_f64;
    // Each sample has two lanes: one in motion, and one whose rates stay zero.
    for samples in samples.chunks(WIDE_LANES / 2) {
        for (index, &(piece, time)) in samples.iter().enumerate() {
            for (order, state) in states.iter_mut().enumerate() {
                pieces.evaluate_into(piece, time, order, &mut row);
                let lanes = 2 * index..2 * index + if order == 0 { 2 } else { 1 };
                state.iter_mut().zip(&row).for_each(|(block, &value)| block[lanes.clone()].fill(value));
            }
        }
        let [q, v, a] = &states;
        robot.tree().wide_torques([q, v, a], &mut scratch, &mut torques);
        for (index, &(_, time)) in samples.iter().enumerate() {
            for (joint, (torque, &limit)) in torques.iter().zip(&robot.limits.effort).enumerate() {
                let (damping, dry) = robot.drag(joint);
                let (gravity, motion) = (torque[2 * index + 1], torque[2 * index] - torque[2 * index + 1]);
                if gravity.abs() + dry >= limit {
                    let overload = gravity_overload(robot, &spline.evaluate(time, 0));
                    return Err(format!(
                        "on the way, {}",
                        overload.as_deref().unwrap_or("gravity and friction alone take a whole effort limit")
                    ));
                }
                scale =
                    scale.max(effort_time_scale(limit - dry, gravity, damping * v[joint][2 * index], motion));
            }
        }
    }
    Ok(scale)
}

/// The factor s on time at which an effort of `gravity + viscous / s + motion / s²` just keeps within
/// `limit`, which gravity alone does.
pub(crate) fn effort_time_scale(limit: f64, gravity: f64, viscous: f64, motion: f64) -> f64 {
    let root = |side: f64| {
        let (room, viscous) = (limit - side * gravity, side * viscous);
        (viscous + (viscous * viscous + 4.0 * room * side * motion).sqrt()) / (2.0 * room)
    };
    root(1.0).max(root(-1.0))
}

/// The tool's greatest share of its speed limit, at samples.
pub(crate) fn tool_speed_share(
    robot: &Robot,
    tool: &ToolLimits,
    spline: &BSpline,
    samples_per_piece: usize,
) -> f64 {
    let (Some(limit), pieces) = (tool.speed, spline.pieces()) else { return 0.0 };
    let (mut q, mut rates, mut columns) =
        (vec![0.0; robot.dof()], vec![0.0; robot.dof()], vec![Twist::default(); robot.dof()]);
    let mut poses = vec![Pose::default(); robot.tree().bodies().len()];
    let speed = |(piece, time)| {
        pieces.evaluate_into(piece, time, 0, &mut q);
        pieces.evaluate_into(piece, time, 1, &mut rates);
        robot.tree().forward::<f64>((), &q, &mut poses);
        tool.velocity(robot.tree(), &poses, &rates, &mut columns).norm()
    };
    samples(&pieces, samples_per_piece).map(speed).fold(0.0, f64::max) / limit
}

/// Pieces and times, evenly through each piece.
fn samples(pieces: &curves::Pieces, per_piece: usize) -> impl Iterator<Item = (usize, f64)> {
    let breaks = pieces.breaks();
    (0..=pieces.len() * per_piece).map(move |index| {
        let piece = (index / per_piece).min(pieces.len() - 1);
        let share = (index - piece * per_piece) as f64 / per_piece as f64;
        (piece, breaks[piece] + share * (breaks[piece + 1] - breaks[piece]))
    })
}
