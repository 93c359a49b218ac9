//! Torque is within its limits, by inverse dynamics on enclosures of whole intervals.

use kin::DynamicsScratch;
use lanes::{Enclosure, WIDE_LANES, WideBlock};

use super::curve::Interval;
use super::{Case, Curve, Fault, PeakUse, Refusal};
use crate::Robot;

/// An interval is halved until its bound is within the limit, and loose by less than this share of it.
const LOOSENESS: f64 = 0.02;
/// How nearly the peak of an overload is found, as a share of it.
const OVERLOAD_LOOSENESS: f64 = 1e-3;
/// The share of a limit that covers `f64` rounding, which enclosures do not track.
const ROUNDING: f64 = 1e-9;
/// The most intervals that are examined for each piece, on average.
const MOST_INTERVALS: usize = 4096;

/// Bounds on the torques over up to eight intervals at a time.
struct Bounder<'a> {
    robot: &'a Robot,
    curve: &'a Curve,
    /// Position, velocity and acceleration.
    states: [Vec<Enclosure<WideBlock>>; 3],
    scratch: DynamicsScratch<Enclosure<WideBlock>>,
    /// The centre, slope and error of one derivative over one interval.
    line: [Vec<f64>; 3],
    torques: Vec<Enclosure<WideBlock>>,
}

impl<'a> Bounder<'a> {
    fn new(robot: &'a Robot, curve: &'a Curve) -> Self {
        let torques = vec![Enclosure::default(); robot.dof()];
        let (states, line) =
            (std::array::from_fn(|_| torques.clone()), std::array::from_fn(|_| vec![0.0; robot.dof()]));
        Self { robot, curve, states, scratch: DynamicsScratch::new(robot.tree()), line, torques }
    }

    fn enclose(&mut self, intervals: &[Interval]) {
        let [centre, slope, error] = &mut self.line;
        for (lane, &(piece, from, to)) in intervals.iter().enumerate() {
            for (order, state) in self.states.iter_mut().enumerate() {
                let (pieces, order) = self.curve.derivative(order);
                pieces.linear_enclosure(piece, from, to, order, centre, slope, error);
                for (joint, value) in state.iter_mut().enumerate() {
                    (value.centre[lane], value.slope[lane], value.error[lane]) =
                        (centre[joint], slope[joint], error[joint]);
                }
            }
        }
        let (tree, [q, v, a]) = (self.robot.tree(), &self.states);
        tree.torque_enclosures([q, v, a], &mut self.scratch, &mut self.torques);
        for (joint, (torque, velocity)) in self.torques.iter_mut().zip(v).enumerate() {
            let (damping, dry) = self.robot.drag(joint);
            for lane in 0..if (damping, dry) == (0.0, 0.0) { 0 } else { intervals.len() } {
                let (centre, slope, error) =
                    (velocity.centre[lane], velocity.slope[lane], velocity.error[lane]);
                torque.centre[lane] += damping * centre;
                torque.slope[lane] += damping * slope;
                torque.error[lane] += damping.abs() * error;
                // Where the joint may be at rest or turning back, dry friction is taken to add to the load.
                let sign = if centre.abs() > slope.abs() + error { centre } else { torque.centre[lane] };
                torque.centre[lane] += dry.abs().copysign(sign);
            }
        }
    }
}

pub(super) fn within_limits(case: &mut Case) -> Result<(), Refusal> {
    let (robot, limits) = (case.robot, &case.robot.limits.effort);
    if !(robot.limits.has_effort() && case.curve.is_timed) {
        return Ok(());
    }
    let mut bounder = Bounder::new(robot, case.curve);
    let mut pending: Vec<Interval> = case.curve.intervals().collect();
    let mut work_left = MOST_INTERVALS * pending.len();
    let mut peaks = vec![0.0_f64; robot.dof()];
    // No torque below the greatest that is certain needs a tight bound.
    let mut certain = 0.0_f64;
    // The share, the joint and the time of the greatest torque that was not proven within its limit.
    let mut overload: Option<(f64, usize, f64)> = None;
    'search: while !pending.is_empty() {
        let intervals = pending.split_off(pending.len().saturating_sub(WIDE_LANES));
        bounder.enclose(&intervals);
        for (lane, &(piece, from, to)) in intervals.iter().enumerate() {
            let middle = (from + to) / 2.0;
            let shares = bounder.torques.iter().zip(limits).map(|(torque, limit)| {
                let (line, error) =
                    (torque.centre[lane].abs() + torque.slope[lane].abs(), torque.error[lane]);
                ((line - error) / limit, (line + error) / limit + ROUNDING)
            });
            let mut settled = true;
            for (joint, (least, most)) in shares.clone().enumerate() {
                certain = certain.max(least);
                let enough = if certain > 1.0 {
                    certain * (1.0 + OVERLOAD_LOOSENESS)
                } else {
                    (certain + LOOSENESS).min(1.0)
                };
                settled &= most <= enough;
                let is_hopeless = !most.is_finite() || (work_left == 0 && !settled);
                if least > 1.0 || is_hopeless {
                    // The line is farthest from zero at one of its ends.
                    let torque = &bounder.torques[joint];
                    let time = if torque.centre[lane] * torque.slope[lane] > 0.0 { to } else { from };
                    overload = overload.filter(|known| known.0 >= least).or(Some((least, joint, time)));
                    if is_hopeless || !case.is_thorough {
                        break 'search;
                    }
                }
            }
            work_left = work_left.saturating_sub(1);
            if settled {
                peaks.iter_mut().zip(shares).for_each(|(peak, (_, most))| *peak = peak.max(most));
            } else {
                pending.extend([(piece, from, middle), (piece, middle, to)]);
            }
        }
    }
    if let Some((share, joint, time)) = overload {
        let (needed, limit) = (share * limits[joint], limits[joint]);
        let what = format!("needs an effort of {needed:.3} or more, and its limit is {limit}");
        return Err(Fault::of_joint(
            "effort",
            (case.curve, time),
            robot.joint_name(joint),
            needed - limit,
            what,
        )
        .into());
    }
    let limited = peaks.iter().zip(limits).map(|(&peak, limit)| limit.is_finite().then_some(peak));
    case.certificate.torque_reserve = Some(robot.torque_reserve).filter(|&share| share > 0.0);
    case.certificate.friction = robot.has_friction.contains(&true);
    case.certificate.peak_use.effort = PeakUse::greatest(robot, limited);
    Ok(())
}
