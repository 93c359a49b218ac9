//! Points for a controller, certified as it will replay them.
//!
//! Quintics through the states at a spline's knots are the spline itself, up to degree 5. But a message's
//! times are whole nanoseconds, so each point is up to half of one off its knot, where the jerk steps.
//! That moves the replay's jerk by about 1e-8 s over the length of a piece, as a share of its limit,
//! and plans leave only 1e-7. So time is stretched, by ever more, until the replay is certified.

use controller::{Point, Points};

use crate::certificate::{Curve, Demands, Refusal, prove};
use crate::failure::invalid;
use crate::{Cell, Certificate, Cycle, Event, Failure, State, Trajectory};

/// The first stretch, and the most: each a share of the duration, or some seconds if that is more.
/// The seconds are for moves so small that the rounding of their positions shows in the jerk.
const FIRST_STRETCH: (f64, f64) = (1e-7, 1e-9);
const MOST_STRETCH: (f64, f64) = (0.05, 0.01);
/// Above degree 5, each piece is cut into at least and at most this many. The least keeps the replay within
/// microradians of the spline.
const LEAST_PARTS: usize = 8;
const MOST_PARTS: usize = 256;
/// How far the last point may be from the spline's end: half of what a joint goal is met within.
const MOST_DRIFT: f64 = 5e-7;

/// Two polynomials on 0 to 1, by rising power, that end with no slope or curvature. The first begins with a
/// unit slope, and the second with a unit curvature.
type Fade = [[f64; 6]; 2];
/// The first pair ends at 0. The second does not, and is gentler: a stop at its limits has no room for the first.
const FADES: [Fade; 2] = [
    [[0.0, 1.0, 0.0, -6.0, 8.0, -3.0], [0.0, 0.0, 0.5, -1.5, 1.5, -0.5]],
    [[0.0, 1.0, 0.0, -1.0, 0.5, 0.0], [0.0, 0.0, 0.5, -2.0 / 3.0, 0.25, 0.0]],
];

/// Points whose replay by a ROS controller is certified.
#[derive(Clone, Debug, PartialEq)]
pub struct Export {
    points: Points,
    certificate: Certificate,
    events: Vec<Event>,
}

impl Export {
    /// Positions, velocities and accelerations, on whole nanoseconds. The last point is exactly at rest.
    pub fn points(&self) -> &Points {
        &self.points
    }

    /// What was proven of the quintics through the points.
    pub fn certificate(&self) -> &Certificate {
        &self.certificate
    }

    /// A program's events, on the points' clock. Each is at a point.
    pub fn events(&self) -> &[Event] {
        &self.events
    }
}

impl Cell {
    /// A point at every knot of a trajectory, and above degree 5 more between them, such that the quintics
    /// through them are certified on the terms of its request. It may take some microseconds longer than
    /// the trajectory. A moving start is kept exactly. For a program, use [`Cycle::export`].
    pub fn export(&self, trajectory: &Trajectory) -> Result<Export, Failure> {
        self.export_with(trajectory, &FADES)
    }

    fn export_with(&self, trajectory: &Trajectory, fades: &[Fade]) -> Result<Export, Failure> {
        let _span = tracing::info_span!("export").entered();
        self.robot.check_can_avoid(&self.scene)?;
        let mut checker = self.checker();
        let (spline, terms) =
            (trajectory.spline(), trajectory.terms.in_cell(&self.robot, &checker).map_err(invalid)?);
        if !terms.ends_at_rest() {
            return Err(invalid("a controller's points must end at rest, so this path needs `ramps`"));
        }
        let robot = self.robot_under(terms.speed_scale)?;
        let ends = [f64::MIN, f64::MAX].map(|time| spline.evaluate(time, 0));
        self.check_ends(&ends)?;
        terms.admit_ends(&mut checker, [&ends[0], &ends[1]]);
        let start = terms.moving_start.clone().unwrap_or_else(|| State::at_rest(ends[0].clone()));
        let (duration, is_exact) = (spline.duration(), spline.degree() <= 5);
        let seconds = |(share, least): (f64, f64)| (share * duration).max(least);
        let (mut stretched, mut doublings) = (spline.clone(), 0);
        loop {
            let terms = terms.stretched(if duration > 0.0 { stretched.duration() / duration } else { 1.0 });
            let demands = Demands { start: Some(&ends[0]), goals: &[], is_result: true, terms: &terms };
            let parts = if is_exact { 1 } else { (1 << (doublings / 2)).clamp(LEAST_PARTS, MOST_PARTS) };
            let sampled = Points::at_knots(&stretched, parts).map_err(invalid)?;
            let mut refusal = Refusal::Other("it does not end where the trajectory does".into());
            for fade in &fades[..if start.is_moving() { fades.len() } else { 1 }] {
                let Some(points) = begun_in(&start, &sampled, fade) else { continue };
                let curve = Curve::of_replay(&points.replay().map_err(invalid)?);
                match prove(&robot, &mut checker, demands, &curve) {
                    Ok(certificate) => return Ok(Export { points, certificate, events: Vec::new() }),
                    Err(why) => refusal = why,
                }
            }
            let is_lasting = duration == 0.0 || is_exact && matches!(refusal, Refusal::Collision(_));
            let added = seconds(FIRST_STRETCH) * 2f64.powi(doublings);
            if is_lasting || added > seconds(MOST_STRETCH) {
                let reason = refusal.reason(&checker);
                return Err(Failure::NoSolution(format!("as a controller would replay it, {reason}")));
            }
            stretched.clone_from(spline);
            stretched.scale_time(1.0 + added / duration).map_err(invalid)?;
            doublings += 1;
        }
    }
}

/// Gives the points back the first rates that stretching took from them, by a change that fades out over
/// the whole motion. None if that moves the end too far.
fn begun_in(start: &State, sampled: &Points, fade: &Fade) -> Option<Points> {
    let (mut points, duration) = (sampled.as_slice().to_vec(), sampled.end());
    let (first, last) = (&sampled.as_slice()[0], points.len() - 1);
    for (order, polynomial) in (1..).zip(fade).filter(|_| start.is_moving() && last > 0) {
        for (joint, (wanted, had)) in start.orders()[order].iter().zip(first.fields()[order]).enumerate() {
            let size = (wanted - had) * duration.powi(order as i32);
            for Point { time, positions, velocities, accelerations } in &mut points[1..] {
                let share = *time / duration;
                let horner =
                    |[p, v, a]: [f64; 3], c: &f64| [p * share + c, v * share + p, a * share + 2.0 * v];
                let [position, velocity, acceleration] = polynomial.iter().rev().fold([0.0; 3], horner);
                positions[joint] += size * position;
                if share < 1.0 {
                    velocities[joint] += size * velocity / duration;
                    accelerations[joint] += size * acceleration / (duration * duration);
                }
            }
        }
    }
    points[0].velocities.clone_from(&start.velocity);
    points[0].accelerations.clone_from(&start.acceleration);
    let mut ends = points[last].positions.iter().zip(&sampled.as_slice()[last].positions);
    let is_near = ends.all(|(moved, end)| (moved - end).abs() <= MOST_DRIFT);
    Points::new(sampled.joints(), points).ok().filter(|_| is_near)
}

impl Cycle {
    /// As [`Cell::export`]: each step is certified in the cell that it runs in, and all are put on one clock.
    pub fn export(&self) -> Result<Export, Failure> {
        let (mut points, mut events) = (Vec::<Point>::new(), self.events.clone());
        let mut certificate = None::<Certificate>;
        for ((cell, motion), event) in self.legs.iter().zip(&mut events) {
            // The next leg begins exactly where this one ends, so the end must not move.
            let leg = cell.export_with(motion, &FADES[..1]);
            let leg = leg
                .map_err(|failure| failure.within(format_args!("steps[{}] ({})", event.step, event.kind)))?;
            let delay = points.last().map_or(0.0, |point| point.time);
            // A shift by whole nanoseconds leaves each piece of the replay as it was proven.
            let later = |time: f64| ((delay * 1e9).round() + (time * 1e9).round()) / 1e9;
            let own = leg.points.as_slice().iter().skip(usize::from(!points.is_empty()));
            points.extend(own.map(|point| Point { time: later(point.time), ..point.clone() }));
            (event.start, event.time) = (delay, later(leg.points.end()));
            certificate = Some(Certificate::after(certificate, leg.certificate, delay));
        }
        let points = Points::new(self.motion.spline().dimension(), points).map_err(invalid)?;
        Ok(Export { points, certificate: certificate.unwrap_or_default(), events })
    }
}

impl Certificate {
    /// As [`Self::then`], where there may be nothing before.
    pub(super) fn after(earlier: Option<Self>, next: Self, delay: f64) -> Self {
        let nothing = || Self { allowed_contacts: Vec::new(), ..next.clone() };
        earlier.unwrap_or_else(nothing).then(next, delay)
    }
}
