//! The fixed part of a motion at one end, which the free part joins: a straight line, or the way out
//! of a moving start.

use curves::BSpline;
use curves::timing::{RateLimits, stop_at_corners};
use nalgebra::Isometry3;

use super::Job;
use crate::certificate::{End, Ends, Refusal};
use crate::evidence::found_at;
use crate::failure::describe_at;
use crate::ik::{Solver, Target};
use crate::terms::{Line, Terms};
use crate::{PoseGoal, State};

/// The longest piece of a line in joint space, in metres.
const LINE_PIECE: f64 = 0.04;
/// The share of the limits at which a line meets the free part, which leaves that room to go on.
const LINE_SHARE: f64 = 0.98;
/// How far beyond a line's end the robot could stop, as a share of its length, when it leaves the line: the
/// first choice, and the others. At 1 it leaves at its top speed, and below that it is already braking.
pub(super) const FIRST_EXIT: f64 = 0.4;
pub(super) const OTHER_EXITS: [f64; 2] = [1.0, 0.1];
/// A line is cut into twice as many pieces, this many times at most, until it strays by less than this, in metres.
const MOST_REFINEMENTS: u32 = 3;
const FIT_TOLERANCE: f64 = 1.5e-4;

/// Where the free part of a motion is joined, and the way between there and the motion's end.
#[derive(Clone, Debug)]
pub(super) struct Joining {
    pub(super) way: Option<BSpline>,
    pub(super) junction: State,
}

/// A line in joint space, from the end of the motion at 0 to 1, with the limits on the rates of that parameter.
#[derive(Clone, Debug)]
pub(super) struct Track {
    path: BSpline,
    limits: [f64; 3],
    /// Whether the motion runs it backwards, as an approach.
    is_reversed: bool,
}

/// The ways between one end of a motion and its free part, in the direction that time runs.
#[derive(Clone, Debug)]
pub(super) struct Passage {
    /// How the free part is joined in motion; for a line, see [`Job::joining`].
    pub(super) flying: Joining,
    pub(super) track: Option<Track>,
    /// Where the search for a route begins or ends: where the robot would stand at the junction.
    pub(super) runout: Vec<f64>,
    /// The way on which the free part is joined at rest, or why there is none.
    pub(super) stopping: Result<Option<BSpline>, String>,
}

impl Passage {
    /// For an end at rest with no line, where there is nothing to pass.
    pub(super) fn none(q: &[f64]) -> Self {
        Self {
            flying: Joining { way: None, junction: State::at_rest(q) },
            track: None,
            runout: q.to_vec(),
            stopping: Ok(None),
        }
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
    for &knot in clock.knots().iter().filter(|&&knot| knot < end * (1.0 - 2e-3)).chain([&end]) {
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
        self.certify_line(line, path, q, end == 1).map_err(|refusal| {
            Refusal::Other(format!("on its {name}, {}", refusal.timeless_reason(&self.checker)))
        })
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
            if miss.is_beyond(FIT_TOLERANCE, 10.0 * FIT_TOLERANCE) {
                let cause = self
                    .robot
                    .joint_on_limit(&q)
                    .map_or(String::new(), |name| format!(", with joint `{name}` at its limit"));
                let distance = share * away.norm() * 1e3;
                return Err(found_at(
                    &q,
                    format!("{distance:.1} mm from its end, the nearest state is {miss}{cause}"),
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

    /// Times a line from rest at `q` to rest, and certifies it.
    fn certify_line(
        &mut self,
        line: &Line,
        path: BSpline,
        q: &[f64],
        is_reversed: bool,
    ) -> Result<Passage, Refusal> {
        let slopes = path.pieces().range(1);
        let mut limits = self.robot.limits.rates().map(|(_, limits)| {
            let allowed = slopes.iter().zip(limits).map(|(slope, limit)| limit / slope.max.max(-slope.min));
            allowed.fold(f64::INFINITY, f64::min)
        });
        let tool_speed = self.terms.tool.and_then(|tool| tool.speed).unwrap_or(f64::INFINITY);
        limits[0] = limits[0].min(tool_speed / line.away.norm());
        let track = Track { path, limits, is_reversed };
        let stopping = self.run_track(&track, 0.0)?;
        let far = stopping.evaluate(stopping.duration(), 0);
        let terms = Terms { tool: self.terms.tool, lines: [Some(line.clone()), None], ..Terms::default() };
        let stopping =
            self.certify_slowing(stopping, &Ends { start: q, goal: End::Joints(&far), terms: &terms })?;
        self.checker
            .admit_end(&far, false)
            .map_err(|near| Refusal::Other(describe_at(&self.checker, near, &far)))?;
        let stopping = if is_reversed { stopping.spline().reversed()? } else { stopping.spline().clone() };
        let flying = Joining { way: Some(stopping.clone()), junction: State::at_rest(far.clone()) };
        Ok(Passage { flying, track: Some(track), runout: far, stopping: Ok(Some(stopping)) })
    }

    /// A line from rest, timed as if to stop the share `exit` of its length beyond its end.
    fn run_track(
        &mut self,
        Track { path, limits: [velocity, acceleration, jerk], .. }: &Track,
        exit: f64,
    ) -> Result<BSpline, Refusal> {
        let limits = RateLimits { velocity: &[*velocity], acceleration: &[*acceleration], jerk: &[*jerk] };
        let clock = stop_at_corners(1, &[0.0, 1.0 + exit], limits)?;
        let (mut on, mut off, mut share) = (0.0, clock.duration(), [0.0]);
        for _ in 0..if exit > 0.0 { 30 } else { 0 } {
            let middle = (on + off) / 2.0;
            clock.evaluate_into(middle, 0, &mut share);
            *(if share[0] < 1.0 { &mut on } else { &mut off }) = middle;
        }
        let spline = compose(path, &clock, if exit > 0.0 { on } else { off }, 2 * path.rows().len())?;
        let spline = self.pinned_in_range(&spline, &path.control_points()[..path.dimension()])?;
        self.onto_limits(spline, if exit > 0.0 { 1.0 / LINE_SHARE } else { 1.0 })
    }

    /// How a passage is joined. For a line, `exit` is as [`FIRST_EXIT`].
    pub(super) fn joining(&mut self, passage: &Passage, exit: f64) -> Option<Joining> {
        let Some(track) = &passage.track else { return Some(passage.flying.clone()) };
        let way = self.run_track(track, exit).ok()?;
        let way = if track.is_reversed { way.reversed().ok()? } else { way };
        Some(Joining {
            junction: State::on(&way, if track.is_reversed { 0.0 } else { way.duration() }),
            way: Some(way),
        })
    }
}
