//! The trajectory problem on a GPU: the formulas that it runs, and the numbers of one problem.

use curves::BSpline;
use gpu::{Function, Quad, Recorded, Type};
use lanes::{Pose, Real, Vec3};

use super::cost::{noise_unit, wall, waves};
use super::knots::{Guess, SPANS};
use super::rates::{DAMPING, SMOOTHING, add_cost, stiffness};
use super::samples::CONTACT_DRAG;
use super::{CUSHION, Optimiser, Round, SETTLING, SHAPING};
use crate::Robot;
use crate::gpu::backend::source::{Source, THREADS};
use crate::gpu::backend::tables::{append, pose};
use crate::stencil::DEGREE;

// Each control point has a thread, and so has log T. A guess has up to eight phases, each with its spans rounded up.
const _: () = assert!(SPANS as usize + 8 + DEGREE < THREADS);

const ROUNDS: [Round; 2] = [SHAPING, SETTLING];
/// The most in each round.
pub(crate) const ITERATIONS: [usize; 2] = [SHAPING.iterations as usize, SETTLING.iterations as usize];

/// Adds the parameters `rate` and `scales`, and returns each joint's share of its limit with its scale.
fn shares(function: &Function, dof: usize) -> Vec<(Recorded<'_>, Recorded<'_>)> {
    let scaled = function.scalars("rate", dof).into_iter().zip(function.scalars("scales", dof));
    scaled.map(|(rate, scale)| (rate * scale, scale)).collect()
}

/// The functions that the trajectory kernel calls.
pub(crate) fn record(robot: &Robot) -> Source {
    let (dof, bounds) = (robot.dof(), robot.limits.bounds());
    let mut source = Source::new(robot.tree(), bounds);
    source.numbers("SMOOTHING", SMOOTHING);
    source.numbers("DAMPING", DAMPING);
    source.numbers("ROUND_ITERATIONS", ITERATIONS.map(|most| most as f64));
    // The slopes by the rate, the cost, and its slope by the logarithm of the scales.
    source.record_several("rate_cost", |f| {
        let (shares, weights) = (shares(f, dof), [f.scalar("hinge"), f.scalar("smoothing")]);
        let (mut cost, mut by_scale) = (Real::splat(f, 0.0), Real::splat(f, 0.0));
        let slopes = shares.into_iter().map(|(share, scale)| {
            let slope = add_cost(share, Real::splat(f, 1.0), weights, &mut cost);
            by_scale = slope.mul_add(share, by_scale);
            slope * scale
        });
        [slopes.collect(), vec![cost], vec![by_scale]]
    });
    // The Gauss-Newton Hessian: by the rate twice, by that and the logarithm of the scales, and by this twice.
    source.record_several("rate_stiffness", |f| {
        let (shares, weights) = (shares(f, dof), [f.scalar("hinge"), f.scalar("always")]);
        let twice_width = f.scalar("width") * Real::splat(f, 2.0);
        let stiff = shares.into_iter().map(|(share, scale)| {
            (stiffness(share, Real::splat(f, 1.0), weights) * twice_width, share, scale)
        });
        let stiff: Vec<_> = stiff.collect();
        let corner = stiff
            .iter()
            .fold(Real::splat(f, 0.0), |sum, &(stiff, share, _)| (stiff * share).mul_add(share, sum));
        let (band, border) =
            stiff.iter().map(|&(stiff, share, scale)| (stiff * scale * scale, stiff * scale * share)).unzip();
        [band, border, vec![corner]]
    });
    // The same for a sample's depth as one residual, without what couples the joints.
    source.record_joints("contact_stiffness", |f| {
        let inverse = Recorded::splat(f, 0.5) / f.scalar("cost");
        let joints = f.scalars("gradient", dof).into_iter().zip(f.scalars("squared_levers", dof));
        joints
            .map(|(slope, lever)| (slope * slope).mul_add(inverse, lever * Real::splat(f, CONTACT_DRAG)))
            .collect()
    });
    source.record_joints("walls", |f| {
        let joints = f.scalars("point", dof).into_iter().zip(f.scalars("gradient", dof)).enumerate();
        let range = |joint: usize| [bounds.lower, bounds.upper].map(|limits| Real::splat(f, limits[joint]));
        joints.map(|(joint, (point, slope))| wall(point, slope, range(joint))).collect()
    });
    source.record_joints("add_waves", |f| {
        let (point, heights) =
            (f.scalars("point", dof), f.vectors("wave_heights", &Type::Vector(3).array(dof)));
        let waves = f.vector("waves");
        point
            .into_iter()
            .zip(heights)
            .map(|(point, heights)| point + Vec3::load(f, &heights).dot(waves))
            .collect()
    });
    source
}

impl Optimiser<'_> {
    /// Appends the `Course` of `trajectory.wgsl`. The problem is from rest to rest, with no limits on the tool.
    pub(crate) fn lay_out(&mut self, ends: [&[f64]; 2], table: &mut Vec<Quad>) {
        let (robot, rows) = (self.cost.robot, self.cost.rows);
        let (free, log_time) = self.x.split_at(self.x.len() - 1);
        let points = all_points(ends, free.iter().copied());
        let samples = self.cost.samples.all().count();
        append(table, [rows as f64, samples as f64, log_time[0], CUSHION * robot.model.cover_excess()]);
        let weights = ROUNDS.map(|round| {
            self.weigh(round);
            [self.cost.rates.weight, self.cost.samples.weights.depth]
        });
        append(table, weights.into_iter().flatten());
        for (_, limits) in robot.limits.rates() {
            append(table, limits.iter().map(|limit| 1.0 / limit));
        }
        append(table, robot.levers.iter().map(|lever| lever * lever));
        append(table, (0..robot.dof()).map(|joint| noise_unit(robot, joint)));
        let mut poses = vec![Pose::default(); robot.tree().bodies().len()];
        for end in ends {
            robot.tree().forward::<f64>((), end, &mut poses);
            table.extend(poses.iter().flat_map(|placed| pose(placed.narrow(), 0.0)));
        }
        let first_entry = table.len();
        for (row, point) in points.chunks_exact(robot.dof()).enumerate() {
            table.extend([[0.0; 4]; DEGREE + 1]);
            append(table, waves(self.cost.knots[row + 2]));
            append(table, point.iter().copied());
        }
        let entry_quads = (table.len() - first_entry) / rows;
        for rate in &self.cost.rates.rates {
            let entry = &mut table[first_entry + rate.first * entry_quads..];
            entry[rate.order - 1] = rate.weights.map(|weight| weight as f32);
            entry[DEGREE][rate.order - 1] = rate.width as f32;
        }
        for batch in &self.cost.samples.batches {
            for (lane, sample) in batch.samples.iter().enumerate() {
                // No sample is near both ends.
                let end = usize::from(batch.forgiven[1][lane] > 0.0);
                append(table, sample.weights);
                table.push([sample.first as f32, end as f32, batch.forgiven[end][lane], 0.0]);
            }
        }
    }
}

fn all_points(ends: [&[f64]; 2], free: impl Iterator<Item = f64>) -> Vec<f64> {
    ends[0].repeat(DEGREE).into_iter().chain(free).chain(ends[1].repeat(DEGREE)).collect()
}

/// The spline of a row's output: its control points, and log T as the first joint of the last row. The ends
/// are exact, and nothing is left beyond a limit by rounding.
pub(crate) fn proposed_spline(robot: &Robot, ends: [&[f64]; 2], output: &[f32]) -> Option<BSpline> {
    let (dof, Guess { knots, points, .. }) =
        (robot.dof(), Guess::along(robot, &ends.map(<[f64]>::to_vec), None));
    let free = output[DEGREE * dof..points.len() - DEGREE * dof].iter().map(|&value| value.into());
    let mut points = all_points(ends, free);
    points.chunks_exact_mut(dof).for_each(|point| robot.limits.bounds().clip(point));
    let seconds = f64::from(output[output.len() - dof]).exp();
    BSpline::new(DEGREE, knots.iter().map(|knot| knot * seconds).collect(), dof, points).ok()
}
