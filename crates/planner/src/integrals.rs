//! A motion's energy and jerk.

use curves::BSpline;
use kin::DynamicsScratch;
use lanes::{WIDE_LANES, WideBlock};

use crate::Robot;

/// Gauss-Legendre nodes and weights from 0 to 1. They are exact up to degree 9, and so for squared jerk.
pub(crate) const GAUSS: [(f64, f64); 5] = [
    (0.046_910_077_030_668, 0.118_463_442_528_094_54),
    (0.230_765_344_947_158_45, 0.239_314_335_249_683_23),
    (0.5, 64.0 / 225.0),
    (0.769_234_655_052_841_5, 0.239_314_335_249_683_23),
    (0.953_089_922_969_332, 0.118_463_442_528_094_54),
];
/// Energy is integrated over parts in which no joint travels farther than this, and at least this many of
/// them to a piece and to a motion.
const PART_TRAVEL: f64 = 0.25;
const LEAST_PARTS: (usize, usize) = (2, 12);
const MOST_PARTS: usize = 4096;

/// ∫Στ²dt and ∫Σj²dt, by Gauss quadrature with the nodes across lanes.
pub(crate) fn integrals(robot: &Robot, spline: &BSpline) -> [f64; 2] {
    let (pieces, dof) = (spline.pieces(), robot.dof());
    let (mut row, mut nodes) = (vec![0.0; dof], Vec::new());
    // Five nodes are exact for the jerk up to degree 7. A saved spline may have a higher one.
    let least =
        LEAST_PARTS.0.max(LEAST_PARTS.1.div_ceil(pieces.len())) * if spline.degree() > 7 { 4 } else { 1 };
    for (piece, ends) in pieces.breaks().windows(2).enumerate() {
        pieces.magnitude_bounds(piece, ends[0], ends[1], 1, &mut row);
        let travel = (ends[1] - ends[0]) * row.iter().copied().fold(0.0, f64::max);
        let parts = ((travel / PART_TRAVEL).ceil() as usize).clamp(least, MOST_PARTS);
        let width = (ends[1] - ends[0]) / parts as f64;
        let node = |part: usize, (place, weight): (f64, f64)| {
            (piece, ends[0] + width * (part as f64 + place), width * weight)
        };
        nodes.extend((0..parts).flat_map(|part| GAUSS.map(|rule| node(part, rule))));
    }
    let mut states: [_; 4] = std::array::from_fn(|_| vec![WideBlock::default(); dof]);
    let (mut torques, mut scratch) = (states[0].clone(), DynamicsScratch::new(robot.tree()));
    let (mut energy, mut jerk) = (0.0, 0.0);
    for nodes in nodes.chunks(WIDE_LANES) {
        for (lane, &(piece, time, _)) in nodes.iter().enumerate() {
            for (order, state) in states.iter_mut().enumerate() {
                pieces.evaluate_into(piece, time, order, &mut row);
                state.iter_mut().zip(&row).for_each(|(block, &value)| block[lane] = value);
            }
        }
        let [q, v, a, j] = &states;
        robot.tree().wide_torques([q, v, a], &mut scratch, &mut torques);
        for (lane, &(_, _, weight)) in nodes.iter().enumerate() {
            for joint in 0..dof {
                energy += weight * (torques[joint][lane] + robot.friction(joint, v[joint][lane])).powi(2);
                jerk += weight * j[joint][lane].powi(2);
            }
        }
    }
    [energy, jerk]
}
