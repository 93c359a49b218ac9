//! Checking a motion from elsewhere against a process path, by finding when it is on the path.

use controller::Motion;

use super::gauge::Gauge;
use super::{FollowRequest, Job, Process};
use crate::certificate::{Curve, PROMISED_TOLERANCE};
use crate::check::TIME_TOLERANCE;
use crate::check::along::{Homes, least, state_at, visits};
use crate::joints::distance;
use crate::terms::Terms;
use crate::{Cell, Failure, Verdict};

/// How many passes by each end of the path are considered, and how many knots on either side of the best.
const MOST_VISITS: usize = 16;
const NEAR_KNOTS: usize = 4;
/// Samples along the path: to tell passes apart, and to rank windows.
const COARSE: usize = 32;
const FINE: usize = 512;
/// How many windows the certifier is given.
const MOST_WINDOWS: usize = 4;
/// Steps of the search for each end of a window.
const STEPS: usize = 14;

/// When progress is 0 and 1, in seconds.
type Window = [f64; 2];

impl Cell {
    /// As [`Cell::check`], for a motion that must run along a request's path at its speed, or else at any
    /// constant speed. A note says when it was taken to be on the path.
    pub fn check_follow(
        &self,
        request: &FollowRequest,
        motion: &Motion,
        from: Option<f64>,
    ) -> Result<Verdict, Failure> {
        let mut notes = Vec::new();
        let (job, robot) = (Job::new(self, request, &mut notes)?, &self.robot);
        let home = request.start.as_ref().filter(|_| request.from_start || request.to_start);
        let home =
            home.map(|start| robot.limits.admit(robot.tree(), "start", start, &mut notes)).transpose()?;
        let [start, goal] =
            [request.from_start, request.to_start].map(|is_asked| home.as_deref().filter(|_| is_asked));
        self.check_along((motion, from), ("follow", Homes { start, goal }), notes, |curve, notes| {
            let windows = Finder { job: &job, curve, gauge: Gauge::new(robot.tree(), &job.course) }.windows();
            let [begin, end] = windows[0];
            notes.push(format!("the tool was taken to be on the path from about {begin:.3} s to {end:.3} s"));
            let terms = |window| {
                let (course, entry) = (job.course.clone(), job.entry.clone());
                Terms {
                    process: Some(Process { course, window, entry, has_ramps: request.ramps }),
                    ..Terms::default()
                }
            };
            windows.into_iter().map(terms).collect()
        })
    }
}

struct Finder<'a> {
    job: &'a Job<'a>,
    curve: &'a Curve,
    gauge: Gauge<'a>,
}

impl Finder<'_> {
    /// The likeliest first. A result's window begins and ends at knots; any other is searched for.
    fn windows(&mut self) -> Vec<Window> {
        let passes = [0.0, 1.0].map(|progress| self.passes(progress));
        let rough = self.ranked(self.pairs(passes), COARSE)[0].1;
        let knots = rough.map(|time| {
            let (breaks, next) = (self.curve.breaks(), self.curve.locate(time) + 1);
            breaks[next.saturating_sub(NEAR_KNOTS)..breaks.len().min(next + NEAR_KNOTS)].to_vec()
        });
        let mut windows = self.pairs(knots);
        if let Some(entry) = &self.job.entry {
            windows.retain(|window| distance(&state_at(self.curve, window[0]), entry) <= PROMISED_TOLERANCE);
        }
        windows.retain(|&window| self.error(window, COARSE, true) <= 1.0);
        let fitting = self.ranked(windows, FINE).into_iter().filter(|(error, _)| *error <= 1.0);
        let windows: Vec<_> = fitting.take(MOST_WINDOWS).map(|(_, window)| window).collect();
        if windows.is_empty() { vec![self.refined(rough)] } else { windows }
    }

    /// When the motion passes one end of the path, or else when it comes nearest.
    fn passes(&mut self, progress: f64) -> Vec<f64> {
        let Self { job, curve, gauge } = self;
        let offset = |q: &[f64]| match &job.entry {
            Some(entry) if progress == 0.0 => distance(q, entry) / PROMISED_TOLERANCE,
            _ => {
                gauge.place(q);
                gauge.offset(&job.course.tracks[0], progress).norm()
            }
        };
        visits(curve, [curve.breaks()[0], curve.end()], MOST_VISITS, offset)
            .unwrap_or_else(|nearest| vec![nearest])
    }

    /// The window that begins at a time, if a speed is asked for.
    fn at_speed(&self, begin: f64) -> Option<Window> {
        let (end, last) = (begin + self.job.fixed_seconds?, self.curve.end());
        Some([begin, if end <= last + TIME_TOLERANCE { end.min(last) } else { end }])
    }

    fn pairs(&self, [begins, ends]: [Vec<f64>; 2]) -> Vec<Window> {
        let windows = |&begin: &f64| match self.at_speed(begin) {
            Some(window) => vec![window],
            None => ends.iter().map(|&end| [begin, end]).collect(),
        };
        begins.iter().flat_map(windows).collect()
    }

    /// Each with its error, from the least.
    fn ranked(&mut self, windows: Vec<Window>, samples: usize) -> Vec<(f64, Window)> {
        let mut ranked: Vec<_> =
            windows.into_iter().map(|window| (self.error(window, samples, true), window)).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked
    }

    /// The window near `rough` with the least error of position, which is nearly convex in its two times.
    fn refined(&mut self, rough: Window) -> Window {
        let (job, curve) = (self.job, self.curve);
        // The time in which the tool covers a few tolerances.
        let reach = 3.0 * job.course.tracks[0].radius / job.course.length * (rough[1] - rough[0]).abs();
        let around =
            |time: f64| [time - reach, time + reach].map(|time| time.clamp(curve.breaks()[0], curve.end()));
        let mut best_from = |begin: f64| match self.at_speed(begin) {
            Some(window) => (window[1], self.error(window, FINE, false)),
            None => least(around(rough[1]), STEPS, |end| self.error([begin, end], FINE / 2, false)),
        };
        let begin = match job.entry {
            Some(_) => rough[0],
            None => least(around(rough[0]), STEPS, |begin| best_from(begin).1).0,
        };
        [begin, best_from(begin).0]
    }

    /// The greatest offset at even samples and at about as many vertices, in units of its tolerance.
    fn error(&mut self, [begin, end]: Window, samples: usize, with_cones: bool) -> f64 {
        if end <= begin {
            return f64::INFINITY;
        }
        let course = &self.job.course;
        let even = (0..=samples).map(|index| index as f64 / samples as f64);
        let vertices = course.progress.iter().copied().step_by(course.progress.len().div_ceil(samples));
        let offset = |progress: f64| {
            self.gauge.place(&state_at(self.curve, begin + progress * (end - begin)));
            if with_cones {
                self.gauge.worst(progress).0
            } else {
                self.gauge.offset(&course.tracks[0], progress).norm()
            }
        };
        even.chain(vertices).map(offset).fold(0.0, f64::max)
    }
}
