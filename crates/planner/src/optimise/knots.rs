//! The first guess at a trajectory: its knots, control points and duration.

use curves::timing::SCurve;

use crate::Robot;
use crate::stencil::DEGREE;
use crate::tool::ToolLimits;

/// No span is longer than one over this, of the duration.
pub(super) const SPANS: f64 = 16.0;

/// A cubic B-spline whose knots run from 0 to 1, and the seconds that it takes.
pub(super) struct Guess {
    pub(super) knots: Vec<f64>,
    /// A row for each control point.
    pub(super) points: Vec<f64>,
    pub(super) duration: f64,
}

impl Guess {
    /// Runs along a route at the pace of whichever joint is slowest on each segment.
    pub(super) fn along(robot: &Robot, route: &[Vec<f64>], tool: Option<&ToolLimits>) -> Self {
        // The most that a joint moves on a segment, in units of its limit.
        let effort = |pair: &[Vec<f64>], limits: &[f64]| {
            let efforts =
                pair[0].iter().zip(&pair[1]).zip(limits).map(|((a, b), limit)| (a - b).abs() / limit);
            efforts.fold(0.0, f64::max)
        };
        let cruise = |pair: &[Vec<f64>]| {
            let by_tool =
                tool.and_then(|tool| Some(tool.travel(robot.tree(), &pair[0], &pair[1]) / tool.speed?));
            effort(pair, &robot.limits.velocity).max(by_tool.unwrap_or(0.0))
        };
        let seconds: Vec<_> = route.windows(2).map(cruise).collect();
        let velocity: f64 = seconds.iter().sum();
        let [_, acceleration, jerk] = robot
            .limits
            .rates()
            .map(|(_, limits)| route.windows(2).map(|pair| effort(pair, limits)).sum::<f64>());
        let profile = SCurve::new(1.0, 1.0 / velocity, 1.0 / acceleration, 1.0 / jerk);
        let duration = profile.duration();
        let knots = knots(&profile);
        let rows = knots.len() - DEGREE - 1;
        let mut points = Vec::with_capacity(rows * robot.dof());
        let (mut segment, mut passed) = (0, 0.0);
        for row in 0..rows {
            let greville = knots[row + 1..=row + DEGREE].iter().sum::<f64>() / DEGREE as f64;
            let wanted = velocity * profile.position(greville * duration);
            while segment + 2 < route.len() && passed + seconds[segment] <= wanted {
                passed += seconds[segment];
                segment += 1;
            }
            let share = ((wanted - passed) / seconds[segment].max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
            points.extend(
                route[segment].iter().zip(&route[segment + 1]).map(|(from, to)| from + share * (to - from)),
            );
        }
        Self { knots, points, duration }
    }
}

/// Knots where the quickest profile changes its jerk, so that a spline can follow it, and evenly between.
fn knots(profile: &SCurve) -> Vec<f64> {
    let spacing = 1.0 / SPANS;
    let speed_up = (profile.speed_up_time() / profile.duration()).clamp(0.004, 0.5);
    let ramp = (profile.ramp_time() / profile.duration()).clamp(speed_up / 20.0, speed_up / 2.0);
    let mut half = vec![0.0];
    for next in [ramp, speed_up - ramp, speed_up, 0.5] {
        let last = half[half.len() - 1];
        // A span much shorter than the ramp gains nothing, and makes the problem stiff.
        if next == 0.5 || (next - last >= ramp / 2.0 && 0.5 - next >= ramp / 2.0) {
            let spans = ((next - last) / spacing).ceil().max(1.0);
            half.extend((1..=spans as usize).map(|span| last + (next - last) * span as f64 / spans));
        }
        if next == 0.5 {
            break;
        }
    }
    let mirrored = half.iter().rev().skip(1).map(|knot| 1.0 - knot);
    [0.0; DEGREE].into_iter().chain(half.iter().copied()).chain(mirrored).chain([1.0; DEGREE]).collect()
}
