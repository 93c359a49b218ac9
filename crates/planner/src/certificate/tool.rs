//! The tool keeps its cone, its speed limit and its straight lines, by kinematics on enclosures.

use kin::Twist;
use lanes::{Enclosure, Pose, Real, Vec3};

use super::curve::Interval;
use super::fault::place;
use super::{Case, Curve, Fault, Refusal};
use crate::Robot;
use crate::terms::Line;
use crate::tool::{ToolLimits, angle_of, body_pose};

/// How far a link may be from its straight line, in metres, and how far it may turn on it, in radians.
const LINE_TOLERANCE: f64 = 5e-4;
const LINE_ANGLE_TOLERANCE: f64 = 5e-3;
/// An interval is halved until its bound is within the limit, and loose by less than this share of it.
const LOOSENESS: f64 = 0.05;
/// The share of a limit that covers `f64` rounding.
const ROUNDING: f64 = 1e-9;
/// The most intervals that are examined for each piece, on average.
const MOST_INTERVALS: usize = 4096;

type Bound = Enclosure<f64>;

/// Over one interval: the bodies' poses, and the joints' velocities.
pub(super) struct Enclosed<'a> {
    pub(super) times: [f64; 2],
    pub(super) poses: &'a [Pose<Bound>],
    velocities: &'a [Bound],
}

/// A length that is certainly reached, and one that is never passed.
fn lengths(vector: Vec3<Bound>) -> [f64; 2] {
    let (centre, slope) = (vector.map(|part| part.centre), vector.map(|part| part.slope));
    let (line, error) =
        ((centre + slope).norm().max((centre - slope).norm()), vector.map(|part| part.error).norm());
    [line - error, line + error]
}

fn constant(vector: Vec3<f64>) -> Vec3<Bound> {
    vector.map(|&part| Bound::splat((), part))
}

/// Proves that some vectors stay shorter than 1 between two times, and returns a bound on their
/// greatest length. Otherwise: when which one is too long, and a length that it reaches.
pub(super) fn prove_short<const COUNT: usize>(
    robot: &Robot,
    curve: &Curve,
    [first, last]: [f64; 2],
    mut vectors: impl FnMut(Enclosed) -> [Vec3<Bound>; COUNT],
) -> Result<f64, (f64, usize, f64)> {
    let clip = |(piece, from, to): Interval| (piece, from.max(first), to.min(last));
    let mut pending: Vec<Interval> = curve.intervals().map(clip).filter(|(_, from, to)| from <= to).collect();
    let [mut centre, mut slope, mut error] = std::array::from_fn(|_| vec![0.0; robot.dof()]);
    let mut states = [0, 1].map(|_| vec![Bound::default(); robot.dof()]);
    let mut poses = vec![Pose::default(); robot.tree().bodies().len()];
    let (mut peak, mut certain, mut work_left) = (0.0_f64, 0.0_f64, MOST_INTERVALS * pending.len());
    while let Some((piece, from, to)) = pending.pop() {
        for (order, state) in states.iter_mut().enumerate() {
            let (pieces, order) = curve.derivative(order);
            pieces.linear_enclosure(piece, from, to, order, &mut centre, &mut slope, &mut error);
            for (joint, value) in state.iter_mut().enumerate() {
                *value = Bound { centre: centre[joint], slope: slope[joint], error: error[joint] };
            }
        }
        robot.tree().forward::<Bound>((), &states[0], &mut poses);
        let (middle, mut most) = ((from + to) / 2.0, 0.0_f64);
        for (index, [low, high]) in
            vectors(Enclosed { times: [from, to], poses: &poses, velocities: &states[1] })
                .map(lengths)
                .into_iter()
                .enumerate()
        {
            if low > 1.0 || !high.is_finite() || (work_left == 0 && high + ROUNDING > 1.0) {
                return Err((middle, index, low.max(1.0)));
            }
            (certain, most) = (certain.max(low), most.max(high + ROUNDING));
        }
        if work_left == 0 || most <= (certain + LOOSENESS).min(1.0) {
            peak = peak.max(most);
        } else {
            work_left -= 1;
            pending.extend([(piece, from, middle), (piece, middle, to)]);
        }
    }
    Ok(peak)
}

pub(super) fn fault(condition: &'static str, curve: &Curve, at: f64, excess: f64, what: String) -> Refusal {
    Fault {
        at: Some(at),
        excess: Some(excess),
        ..Fault::new(condition, format!("near {}, {what}", place(curve, at)))
    }
    .into()
}

pub(super) fn within_cone(case: &mut Case) -> Result<(), Refusal> {
    let Some(ToolLimits { frame, cone: Some(cone), .. }) = case.demands.terms.tool else { return Ok(()) };
    let (curve, scale) = (case.curve, Bound::splat((), 1.0 / cone.chord));
    let offset = |state: Enclosed| [cone.offset(&state.poses[frame.body]) * scale];
    let share =
        prove_short(case.robot, curve, [curve.start(), curve.end()], offset).map_err(|(at, _, share)| {
            let (angle, most) = (angle_of(share * cone.chord), angle_of(cone.chord));
            fault(
                "keep",
                curve,
                at,
                angle - most,
                format!("the tool's axis is {angle:.4} rad off its direction, and the cone is {most:.4} rad"),
            )
        })?;
    case.certificate.tool_angle = Some(angle_of(share * cone.chord));
    Ok(())
}

pub(super) fn within_speed(case: &mut Case) -> Result<(), Refusal> {
    let (robot, curve) = (case.robot, case.curve);
    let Some(tool @ ToolLimits { speed: Some(limit), .. }) =
        case.demands.terms.tool.filter(|_| curve.is_timed)
    else {
        return Ok(());
    };
    let (mut columns, scale) = (vec![Twist::default(); robot.dof()], Bound::splat((), 1.0 / limit));
    let share =
        |state: Enclosed| [tool.velocity(robot.tree(), state.poses, state.velocities, &mut columns) * scale];
    let share =
        prove_short(robot, curve, [curve.start(), curve.end()], share).map_err(|(at, _, share)| {
            fault(
                "tool_speed",
                curve,
                at,
                (share - 1.0) * limit,
                format!("the tool moves at {:.4} m/s or more, and its limit is {limit}", share * limit),
            )
        })?;
    case.certificate.tool_speed = Some(share * limit);
    Ok(())
}

/// When a curve is on the line at its start (0) or its end (1): from that end, until the link has first
/// come the line's length, less the tolerance. None if it never does.
pub(super) fn time_on_line(robot: &Robot, curve: &Curve, line: &Line, end: usize) -> Option<[f64; 2]> {
    let (anchor, away) = line.placed(robot, &curve.ends[end]);
    let has_left = |time: f64| {
        let q = curve.joints_at(time);
        let origin = body_pose(robot.tree(), line.frame.body, &q).apply(line.frame.pose.translation);
        (origin - anchor.translation).norm() >= away.norm() - LINE_TOLERANCE
    };
    let breaks = curve.breaks();
    let nth = |count: usize| breaks[if end == 0 { count } else { breaks.len() - 1 - count }];
    let count = (1..breaks.len()).find(|&count| has_left(nth(count)))?;
    let (mut on, mut off) = (nth(count - 1), nth(count));
    for _ in 0..10 {
        let middle = (on + off) / 2.0;
        *(if has_left(middle) { &mut off } else { &mut on }) = middle;
    }
    Some(if end == 0 { [nth(0), off] } else { [off, nth(0)] })
}

/// Proves the retreat (0) or the approach (1) straight, and notes when it is, so that its pairs may touch then.
pub(super) fn straight<const END: usize>(case: &mut Case) -> Result<(), Refusal> {
    let Some(line) = &case.demands.terms.lines[END] else { return Ok(()) };
    let (robot, curve, name) = (case.robot, case.curve, ["retreat", "approach"][END]);
    let (anchor, away) = line.placed(robot, &curve.ends[END]);
    let times = time_on_line(robot, curve, line, END).ok_or_else(|| {
        Fault::new(name, format!("the motion is shorter than its {name} of {:.4} m", away.norm()))
    })?;
    let (along, half) = (away * (1.0 / away.norm()), away.norm() / 2.0);
    let turn_scale = if line.keeps_orientation(robot) { 1.0 / LINE_ANGLE_TOLERANCE } else { 0.0 };
    let scaled = |vector: Vec3<Bound>, scale: f64| vector * Bound::splat((), scale);
    let errors = |state: Enclosed| {
        let pose =
            state.poses[line.frame.body].compose(&line.frame.pose.map(|&entry| Bound::splat((), entry)));
        let offset = pose.translation - constant(anchor.translation + along * half);
        [
            scaled(offset.cross(constant(along)), 1.0 / LINE_TOLERANCE),
            scaled(constant(along) * offset.dot(constant(along)), 1.0 / (half + LINE_TOLERANCE)),
            scaled(pose.rotation.x - constant(anchor.rotation.x), turn_scale),
            scaled(pose.rotation.y - constant(anchor.rotation.y), turn_scale),
        ]
    };
    prove_short(robot, curve, times, errors).map_err(|(at, index, share)| match index {
        0 => fault(
            name,
            curve,
            at,
            (share - 1.0) * LINE_TOLERANCE,
            format!("the tool is {:.2} mm off its straight line", share * LINE_TOLERANCE * 1e3),
        ),
        1 => fault(
            name,
            curve,
            at,
            (share - 1.0) * half,
            "the tool is beyond an end of its straight line".into(),
        ),
        _ => fault(
            name,
            curve,
            at,
            (share - 1.0) * LINE_ANGLE_TOLERANCE,
            format!("the tool turns by {:.4} rad on its straight line", share * LINE_ANGLE_TOLERANCE),
        ),
    })?;
    case.on_line[END] = Some(times);
    Ok(())
}
