//! The fixed part of a motion at one end, which the free part joins: a straight line, or the way out
//! of a moving start.

use curves::BSpline;
use curves::timing::{RateLimits, stop_at_corners};
use hyperframes::{Clearance, Segment};
use nalgebra::Isometry3;

use super::Job;
use super::pace::untimable;
use crate::certificate::{End, Ends, Refusal};
use crate::ik::{Solver, Target};
use crate::terms::{Line, Terms};
use crate::{PoseGoal, State};

/// The longest piece of a line in joint space, in metres.
const LINE_PIECE: f64 = 0.04;
/// The share of the limits that a line uses, which leaves the free part room where it joins.
const LINE_SHARE: f64 = 0.95;
/// The shares of its top speed at which a line may be left. A lower one is for when braking in a
/// straight line from a higher would hit something.
const EXIT_SHARES: [f64; 4] = [1.0, 0.6, 0.35, 0.15];
/// A line is cut into twice as many pieces, this many times at most, until it strays by less than this, in metres.
const MOST_REFINEMENTS: u32 = 3;
const FIT_TOLERANCE: f64 = 1.5e-4;

/// A way between one end of a motion and its free part, in the direction that time runs.
#[derive(Clone, Debug)]
pub(super) struct Passage {
    /// The way on which the free part is joined in motion, and the state there.
    pub(super) flying: Option<BSpline>,
    pub(super) junction: State,
    /// Where the search for a route begins or ends: about where the robot would stop from the junction.
    pub(super) runout: Vec<f64>,
    /// The way on which the free part is joined at rest, or why there is none.
    pub(super) stopping: Result<Option<BSpline>, String>,
}

impl Passage {
    /// For an end at rest with no line, where there is nothing to pass.
    pub(super) fn none(q: &[f64]) -> Self {
        Self { flying: None, junction: State::at_rest(q), runout: q.to_vec(), stopping: Ok(None) }
    }

    fn reversed(self) -> Result<Self, curves::Error> {
        let reverse = |spline: Option<BSpline>| spline.map(|spline| spline.reversed()).transpose();
        let mut junction = self.junction;
        junction.velocity.iter_mut().for_each(|velocity| *velocity = -*velocity);
        let stopping = match self.stopping {
            Ok(spline) => Ok(reverse(spline)?),
            lacking => lacking,
        };
        Ok(Self { flying: reverse(self.flying)?, junction, runout: self.runout, stopping })
    }
}

/// `path` with its parameter run by `clock`, up to the time `end`, in at least `least` pieces.
pub(super) fn compose(
    path: &BSpline,
    clock: &BSpline,
    end: f64,
    least: usize,
) -> Result<BSpline, curves::Error> {
    let mut times = vec![0.0];
    for &knot in clock.knots().iter().filter(|&&knot| knot < end * (1.0 - 1e-3)).chain([&end]) {
        let last = times[times.len() - 1];
        let pieces = ((knot - last) / end * least as f64).ceil();
        times.extend((1..=pieces as usize).map(|piece| last + (knot - last) * piece as f64 / pieces));
    }
    BSpline::along_states(&times, |index| {
        let [at, speed, rate] = [0, 1, 2].map(|order| clock.evaluate(times[index], order)[0]);
        let State { position, velocity: slope, acceleration: bend } = State::on(path, at);
        let acceleration =
            slope.iter().zip(&bend).map(|(slope, bend)| slope * rate + bend * speed * speed).collect();
        [position, slope.iter().map(|slope| slope * speed).collect(), acceleration]
    })
}

impl Job<'_> {
    /// The passage at the start (0) or the goal (1) `q`. The checker has admitted that end.
    pub(super) fn passage(&mut self, terms: &Terms, end: usize, q: &[f64]) -> Result<Passage, Refusal> {
        let Some(line) = &terms.lines[end] else {
            return match terms.moving_start.as_ref().filter(|_| end == 0) {
                Some(state) => self.way_out(state),
                None => Ok(Passage::none(q)),
            };
        };
        let _span = tracing::info_span!("line").entered();
        let name = ["retreat", "approach"][end];
        let path = self
            .line_path(line, q)
            .map_err(|fault| Refusal::Other(format!("its {name} cannot be followed: {fault}")))?;
        let passage = self.leave_along(line, &path, q);
        let passage = passage.map_err(|refusal| {
            Refusal::Other(format!("on its {name}, {}", refusal.timeless_reason(&self.checker)))
        })?;
        if end == 0 { Ok(passage) } else { passage.reversed().map_err(untimable) }
    }

    /// The joints against the share of a line that has been run, from `q` at 0 to 1.
    fn line_path(&self, line: &Line, q: &[f64]) -> Result<BSpline, String> {
        let (anchor, away) = line.placed(self.robot, q);
        let fewest = (away.norm() / LINE_PIECE).ceil() as usize;
        let mut path = self.fit_line(line, q, fewest)?;
        for pieces in (1..=MOST_REFINEMENTS).map(|doublings| fewest << doublings) {
            let strays = |share: f64| {
                let (pose, _) = line.placed(self.robot, &path.evaluate(share, 0));
                (pose.translation - anchor.translation - away * share).norm() > FIT_TOLERANCE
            };
            if !(1..=2 * pieces).any(|sample| strays(sample as f64 / (2 * pieces) as f64)) {
                break;
            }
            path = self.fit_line(line, q, pieces)?;
        }
        Ok(path)
    }

    fn fit_line(&self, line: &Line, q: &[f64], pieces: usize) -> Result<BSpline, String> {
        let (anchor, away) = line.placed(self.robot, q);
        let shares: Vec<_> = (0..=3 * pieces).map(|index| index as f64 / (3 * pieces) as f64).collect();
        let mut goal = PoseGoal {
            link: line.link.clone(),
            position_tolerance: 1e-6,
            angle_tolerance: 1e-5,
            ..PoseGoal::pose(Isometry3::from(anchor))
        };
        let (mut points, mut q) = (q.to_vec(), q.to_vec());
        for &share in &shares[1..] {
            goal.position = (anchor.translation + away * share).into();
            let mut solve = |goal: &PoseGoal| {
                Target::new(self.robot, std::slice::from_ref(goal))
                    .map(|target| Solver::polish(self.robot, &target, &mut q))
            };
            let mut miss = solve(&goal)?;
            if !miss.is_within_tolerance() && !line.keeps_orientation(self.robot) {
                goal.orientation = None;
                miss = solve(&goal)?;
            }
            if !miss.is_within_tolerance() {
                return Err(format!(
                    "{:.1} mm from its end, the nearest state is {miss}",
                    share * away.norm() * 1e3
                ));
            }
            points.extend(&q);
        }
        let knots: Vec<_> =
            (0..pieces + 7).map(|index| index.saturating_sub(3).min(pieces) as f64 / pieces as f64).collect();
        let fitted = BSpline::fit(3, knots, q.len(), &shares, &points).map_err(|error| error.to_string())?;
        self.pinned_in_range(&fitted, &points[..q.len()]).map_err(|error| error.to_string())
    }

    /// A spline that begins exactly at `first`, and whose control points keep it within the joints' ranges.
    fn pinned_in_range(&self, spline: &BSpline, first: &[f64]) -> Result<BSpline, curves::Error> {
        let mut points = [first, &spline.control_points()[first.len()..]].concat();
        points.chunks_mut(first.len()).for_each(|point| self.robot.limits.bounds().clip(point));
        BSpline::new(spline.degree(), spline.knots().to_vec(), first.len(), points)
    }

    /// Times a line from rest at `q`, and certifies it.
    fn leave_along(&mut self, line: &Line, path: &BSpline, q: &[f64]) -> Result<Passage, Refusal> {
        let slopes = path.pieces().range(1);
        let [velocity, acceleration, jerk] = self.robot.limits.rates().map(|(_, limits)| {
            let allowed = slopes.iter().zip(limits).map(|(slope, limit)| limit / slope.max.max(-slope.min));
            LINE_SHARE * allowed.fold(f64::INFINITY, f64::min)
        });
        let velocity = velocity.min(
            self.terms
                .tool
                .and_then(|tool| tool.speed)
                .map_or(f64::INFINITY, |speed| LINE_SHARE * speed / line.away.norm()),
        );
        // Half of a move of twice the length ends at its top speed, with no acceleration.
        let timed = |job: &mut Self, velocity: f64, lengths: f64| {
            let limits = RateLimits { velocity: &[velocity], acceleration: &[acceleration], jerk: &[jerk] };
            let clock = stop_at_corners(1, &[0.0, lengths], limits).map_err(untimable)?;
            let spline = compose(path, &clock, clock.duration() / lengths, 2 * path.rows().len())
                .map_err(untimable)?;
            let spline = job.pinned_in_range(&spline, q).map_err(untimable)?;
            job.onto_limits(spline, if lengths > 1.0 { 1.0 / LINE_SHARE } else { 1.0 })
        };
        let stopping = timed(self, velocity, 1.0)?;
        let far = stopping.evaluate(stopping.duration(), 0);
        let terms = Terms { tool: self.terms.tool, lines: [Some(line.clone()), None], ..Terms::default() };
        let stopping = self
            .certify_slowing(stopping, &Ends { start: q, goal: End::Joints(&far), terms: &terms })?
            .spline()
            .clone();
        self.checker
            .admit_end(&far, false)
            .map_err(|near| Refusal::Other(crate::failure::describe(&self.checker, near)))?;
        for share in EXIT_SHARES {
            let flying = timed(self, share * velocity.min((2.0 * acceleration).sqrt()), 2.0)?;
            let junction = State::on(&flying, flying.duration());
            let seconds = junction
                .velocity
                .iter()
                .zip(&self.robot.limits.acceleration)
                .map(|(v, limit)| v.abs() / limit)
                .fold(0.0, f64::max);
            let runout: Vec<_> = junction
                .position
                .iter()
                .zip(&junction.velocity)
                .map(|(p, v)| p + v * seconds * 0.6)
                .collect();
            if self.is_free_runout(&junction.position, &runout) {
                return Ok(Passage { flying: Some(flying), junction, runout, stopping: Ok(Some(stopping)) });
            }
        }
        Ok(Passage {
            flying: Some(stopping.clone()),
            junction: State::at_rest(far.clone()),
            runout: far,
            stopping: Ok(Some(stopping)),
        })
    }

    fn is_free_runout(&mut self, from: &[f64], to: &[f64]) -> bool {
        let limits = &self.robot.limits;
        to.iter()
            .zip(limits.lower.iter().zip(&limits.upper))
            .all(|(value, (lower, upper))| (lower..=upper).contains(&value))
            && self.terms.outside_cone(self.robot, to).is_none()
            && self.checker.prove(&Segment(from, to), &mut Clearance::within(0.0, 0.0)).is_ok()
            && self.checker.admit_end(to, false).is_ok()
    }
}
