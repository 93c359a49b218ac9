//! The constraints at a shape's nodes, to first order.

use hyperframes::{Checker, Penalty};
use kin::DynamicsScratch;
use lanes::{Block, LANES};

use super::Job;
use super::gauge::Gauge;
use super::shape::{Shape, Stencil, subdivide};
use crate::quadratic::{PRICE, Program};
use crate::stencil::SPAN;

/// The share of each effort limit that nodes keep to.
const EFFORT_SHARE: f64 = 0.97;
/// Efforts below this share of their limit are left out of a step.
const NEAR_EFFORT: f64 = 0.6;
/// The weight that makes a square an equality.
const STIFFNESS: f64 = 1e5;
/// The unit of the bounds on a control point, in radians or metres.
const RANGE_UNIT: f64 = 0.1;
/// How far beyond the margins the collision cost begins, and how deep in it nodes may be, in metres.
const CUSHION: f64 = 0.04;
const ALLOWED_DEPTH: f64 = 0.012;
/// Spheres overstate the solids, so a node that cannot clear them must not leave the path to try.
const COLLISION_PRICE: f64 = 0.5;

impl Job<'_> {
    /// The progress at each local peak of the offsets that leaves less room than `reserves`.
    pub(super) fn peaks(&self, shape: &Shape, reserves: f64) -> Vec<f64> {
        let mut places = subdivide(shape.breaks(), 24);
        places.retain(|progress| (0.0..=1.0).contains(progress));
        places.extend(&self.course.progress);
        places.sort_by(f64::total_cmp);
        places.dedup();
        let (mut gauge, tracks) = (Gauge::new(self.robot.tree(), &self.course), &self.course.tracks);
        let (mut peaks, mut recent) = (Vec::new(), vec![[0.0; 2]; tracks.len()]);
        for index in 0..=places.len() {
            let progress = places.get(index).inspect(|&&progress| gauge.place(&shape.at(progress, 0)));
            for (track, [earlier, last]) in tracks.iter().zip(&mut recent) {
                let now = progress.map_or(0.0, |&progress| gauge.offset(track, progress).norm());
                if *last > 1.0 - reserves * track.reserve() && *last >= now.max(*earlier) {
                    peaks.push(places[index - 1]);
                }
                (*earlier, *last) = (*last, now);
            }
        }
        peaks
    }

    /// The tracks, the rate limits and the equalities.
    pub(super) fn linearise(&self, shape: &Shape) -> Program {
        let (dof, mut program) = (shape.dof, Program::default());
        let mut gauge = Gauge::new(self.robot.tree(), &self.course);
        let mut slopes = Vec::new();
        for &progress in shape.nodes.iter().filter(|progress| (0.0..=1.0).contains(*progress)) {
            let Stencil { first, weights, .. } = shape.stencil(progress, 0);
            gauge.place(&shape.at(progress, 0));
            for track in &self.course.tracks {
                let (offset, aim) = (gauge.offset(track, progress), 1.0 - track.reserve());
                slopes.clear();
                slopes.extend(gauge.slopes(track).map(|slope| [slope.x, slope.y, slope.z]));
                let ball = [(0, offset.x), (1, offset.y), (2, offset.z)].map(|(axis, value)| {
                    let slopes = weights
                        .iter()
                        .flat_map(|weight| slopes.iter().map(move |slope| weight * slope[axis] / aim));
                    program.row(first * dof, 1, value / aim, slopes)
                });
                program.balls.push(ball);
            }
        }
        let row = |program: &mut Program, stencil: &Stencil, joint: usize, scale: f64, value: f64| {
            program.row(
                stencil.first * dof + joint,
                dof,
                value,
                stencil.weights().iter().map(|weight| weight * scale),
            )
        };
        // A speed that was asked for cannot be eased afterwards.
        let share = if self.fixed_seconds.is_some() { 0.99 } else { 1.0 };
        for ((hull, (_, limits)), order) in shape.hulls().iter().zip(self.robot.limits.rates()).zip(1..) {
            for (joint, limit) in limits.iter().enumerate().filter(|(_, limit)| limit.is_finite()) {
                let scale = 1.0 / (share * limit * shape.seconds.powi(order));
                for (stencil, scale) in hull.iter().flat_map(|stencil| [(stencil, scale), (stencil, -scale)])
                {
                    let value = scale * stencil.apply(&shape.points, dof, joint) - 1.0;
                    let mut row = row(&mut program, stencil, joint, scale, value);
                    row.by_time = -f64::from(order);
                    program.bounds.push((row, PRICE));
                }
            }
        }
        // These hold already, and a step must leave them so.
        let rests = [0, 1, shape.rows() - 3, shape.rows() - 2].into_iter().filter(|_| shape.has_ramps());
        let rests = rests.map(|first| Stencil { first, count: 2, weights: [1.0, -1.0, 0.0, 0.0] });
        for stencil in rests.chain(self.entry.as_ref().map(|_| shape.stencil(0.0, 0))) {
            for joint in 0..dof {
                let row = row(&mut program, &stencil, joint, STIFFNESS, 0.0);
                program.squares.push(row);
            }
        }
        program
    }

    /// Joint motion: ∫|q′|² over progress, as terms to be squared, each a factor on a stencil.
    fn motion_terms(shape: &Shape) -> impl Iterator<Item = (Stencil, usize, f64)> {
        let [hull, ..] = shape.hulls();
        hull.into_iter().flat_map(move |stencil| {
            (0..shape.dof).map(move |joint| (stencil, joint, stencil.weights[1].powf(-0.5)))
        })
    }

    fn motion(shape: &Shape) -> f64 {
        let terms = Self::motion_terms(shape);
        terms
            .map(|(stencil, joint, scale)| (scale * stencil.apply(&shape.points, shape.dof, joint)).powi(2))
            .sum::<f64>()
            + 1e-12
    }

    /// The logarithm of the duration or, if that is fixed, of the joints' motion.
    pub(super) fn cost(&self, shape: &Shape) -> f64 {
        if self.fixed_seconds.is_some() { Self::motion(shape).ln() / 2.0 } else { shape.seconds.ln() }
    }

    /// Adds the shape as it is now to its history.
    pub(super) fn record(&self, shape: &mut Shape, source: &'static str, violation: Option<f64>) {
        let objective = self.cost(shape).exp();
        shape.history.push(super::Iterate { source, objective, violation });
    }

    /// Adds the joints' motion, relative to what it is now.
    pub(super) fn add_motion(shape: &Shape, program: &mut Program) {
        let (dof, unit) = (shape.dof, Self::motion(shape).sqrt());
        for (stencil, joint, scale) in Self::motion_terms(shape) {
            let value = scale / unit * stencil.apply(&shape.points, dof, joint);
            let row = program.row(
                stencil.first * dof + joint,
                dof,
                value,
                stencil.weights().iter().map(|weight| weight * scale / unit),
            );
            program.squares.push(row);
        }
    }

    /// Keeps each control point in range and within `radius`, and the duration above half of what it is.
    pub(super) fn add_region(&self, shape: &Shape, radius: f64, program: &mut Program) {
        for (index, value) in shape.points.iter().enumerate() {
            let (lower, upper) =
                (self.robot.limits.lower[index % shape.dof], self.robot.limits.upper[index % shape.dof]);
            for (sign, room) in [(1.0, upper - value), (-1.0, value - lower)] {
                let row = program.row(index, 1, -room.min(radius) / RANGE_UNIT, [sign / RANGE_UNIT]);
                program.bounds.push((row, PRICE));
            }
        }
        let mut row = program.row(0, 1, -0.5, []);
        row.by_time = -1.0;
        program.bounds.push((row, PRICE));
    }

    /// Adds the efforts that are near their limits, with slopes by finite differences.
    pub(super) fn add_efforts(&self, shape: &Shape, program: &mut Program) {
        const NUDGE: f64 = 1e-6;
        let (robot, dof) = (self.robot, shape.dof);
        let mut scratch = DynamicsScratch::new(robot.tree());
        let mut shares = |[q, v, a]: &[Vec<f64>; 3], signs: &[f64]| {
            let mut efforts = vec![0.0; dof];
            robot.tree().inverse_dynamics::<f64>((), q, v, a, &mut scratch, &mut efforts);
            for (joint, effort) in efforts.iter_mut().enumerate() {
                // Dry friction keeps its sign through a nudge.
                let friction =
                    robot.friction(joint, signs[joint]) + robot.drag(joint).0 * (v[joint] - signs[joint]);
                *effort = (*effort + friction) / (EFFORT_SHARE * robot.limits.effort[joint]);
            }
            efforts
        };
        for &progress in shape.nodes.iter().filter(|_| robot.limits.has_effort()) {
            let state = [0, 1, 2].map(|order| shape.at(progress, order));
            let used = shares(&state, &state[1]);
            if used.iter().all(|share| share.abs() < NEAR_EFFORT) {
                continue;
            }
            let (mut slopes, mut by_time) = (vec![vec![0.0; SPAN * dof]; dof], vec![0.0; dof]);
            for (order, moved) in (0..3).flat_map(|order| (0..dof).map(move |joint| (order, joint))) {
                let (mut nudged, weights) = (state.clone(), shape.stencil(progress, order).weights);
                nudged[order][moved] += NUDGE;
                for (joint, share) in shares(&nudged, &state[1]).into_iter().enumerate() {
                    let slope = (share - used[joint]) / NUDGE * used[joint].signum();
                    by_time[joint] -= slope * order as f64 * state[order][moved];
                    for (point, weight) in weights.iter().enumerate() {
                        slopes[joint][point * dof + moved] +=
                            slope * weight / shape.seconds.powi(order as i32);
                    }
                }
            }
            for (joint, slopes) in
                slopes.into_iter().enumerate().filter(|(joint, _)| used[*joint].abs() >= NEAR_EFFORT)
            {
                let mut row =
                    program.row(shape.stencil(progress, 0).first * dof, 1, used[joint].abs() - 1.0, slopes);
                row.by_time = by_time[joint];
                program.bounds.push((row, PRICE));
            }
        }
    }

    /// Adds the depth of each node that is near anything.
    pub(super) fn add_clearance(shape: &Shape, checker: &mut Checker, program: &mut Program) {
        let (mut penalty, mut gradient) = (Penalty::new(CUSHION), vec![Block::default(); shape.dof]);
        for nodes in shape.nodes.chunks(LANES) {
            for (lane, &progress) in nodes.iter().enumerate() {
                checker
                    .joints_mut()
                    .iter_mut()
                    .zip(shape.at(progress, 0))
                    .for_each(|(block, value)| block[lane] = value as f32);
            }
            let costs = penalty.evaluate(checker, (1 << nodes.len()) - 1, &Default::default(), &mut gradient);
            for (lane, &progress) in nodes.iter().enumerate() {
                let depth = f64::from(costs[lane]).sqrt();
                if depth > 1e-6 && depth.is_finite() {
                    let Stencil { first, weights, .. } = shape.stencil(progress, 0);
                    let slopes = weights.iter().flat_map(|weight| {
                        gradient
                            .iter()
                            .map(move |slope| weight * f64::from(slope[lane]) / (2.0 * depth * CUSHION))
                    });
                    let row = program.row(first * shape.dof, 1, (depth - ALLOWED_DEPTH) / CUSHION, slopes);
                    program.bounds.push((row, COLLISION_PRICE));
                }
            }
        }
    }
}
