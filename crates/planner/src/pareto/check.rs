//! Checking a motion from elsewhere against a request's waypoints and caps.

use controller::Motion;

use super::choose::CAP_KEYS;
use super::{Job, ParetoRequest};
use crate::certificate::{Curve, PROMISED_TOLERANCE, Station};
use crate::check::TIME_TOLERANCE;
use crate::check::along::{Homes, stays, visits};
use crate::failure::invalid;
use crate::integrals::integrals;
use crate::terms::Terms;
use crate::{Cell, Failure, Fault, Verdict};

/// How far past `segment_seconds` times are looked for. The rest of the tolerance is for rounding.
const SLACK: f64 = 0.9 * TIME_TOLERANCE;

/// From one time to another, in seconds.
type Span = [f64; 2];

impl Cell {
    /// As [`Cell::check`], for a motion that must run from rest to rest through a request's waypoints, in
    /// order, and keep its `segment_seconds` and the caps of its choice.
    pub fn check_pareto(
        &self,
        request: &ParetoRequest,
        motion: &Motion,
        from: Option<f64>,
    ) -> Result<Verdict, Failure> {
        let job = Job::new(self, request, &mut Vec::new())?;
        let propose = |curve: &Curve, notes: &mut Vec<String>| {
            if request.choose.max_jerk.is_some() && !curve.is_smooth() {
                notes.push("`max_jerk` does not count any jump of acceleration between pieces".into());
            }
            let via = match (job.earliest_times(curve), request.segment_seconds) {
                (Ok(earliest), Some(bounds)) => {
                    job.via(job.bounded_times(curve, earliest, bounds), Some(bounds))
                }
                (Ok(times) | Err(times), _) => job.via(times, None),
            };
            vec![Terms { via: Some(via), ..Terms::default() }]
        };
        let mut verdict =
            self.check_along((motion, from), ("waypoints", Homes::default()), Vec::new(), propose)?;
        let over = job.over_caps(motion)?;
        if !over.is_empty() {
            verdict.outcome = Err(verdict.outcome.err().into_iter().flatten().chain(over).collect());
        }
        Ok(verdict)
    }
}

impl Job<'_> {
    /// In units of the station's tolerance.
    fn distance(&self, station: &Station, q: &[f64]) -> f64 {
        match station {
            Station::Joints(joints) => {
                let errors = q.iter().zip(joints).map(|(found, wanted)| (found - wanted).abs());
                errors.fold(0.0, f64::max) / PROMISED_TOLERANCE
            }
            Station::Pose(target) => target.miss(self.robot, q).tolerances,
        }
    }

    /// The earliest for each waypoint, which leaves the most for the rest. If one is missed, the error has
    /// the time of its nearest pass, for the certifier to refuse.
    fn earliest_times(&self, curve: &Curve) -> Result<Vec<f64>, Vec<f64>> {
        let (mut times, last) = (vec![curve.breaks()[0]], self.stations.len() - 1);
        for station in &self.stations[1..last] {
            match visits(curve, [times[times.len() - 1], curve.end()], 1, |q| self.distance(station, q)) {
                Ok(found) => times.extend(found),
                Err(nearest) => {
                    times.push(nearest);
                    times.resize(last + 1, curve.end());
                    return Err(times);
                }
            }
        }
        times.push(curve.end());
        Ok(times)
    }

    /// Times that keep the bounds on each segment, or else the earliest. A motion may wait at a waypoint, or
    /// pass it twice, so every span in which each can be reached is carried forward.
    fn bounded_times(&self, curve: &Curve, earliest: Vec<f64>, [least, most]: [f64; 2]) -> Vec<f64> {
        let (least, most, end) = ((least - SLACK).max(0.0), most + SLACK, curve.end());
        if earliest.windows(2).all(|pair| (least..=most).contains(&(pair[1] - pair[0]))) {
            return earliest;
        }
        let mut reached = vec![vec![[earliest[0]; 2]]];
        for (index, station) in self.stations.iter().enumerate().skip(1) {
            let later = reached[index - 1].iter().map(|&[from, to]| [from + least, (to + most).min(end)]);
            let passes = |span @ [_, to]: Span| match index + 1 == self.stations.len() {
                true => Vec::from_iter((to == end).then_some([end; 2])),
                false => stays(curve, span, |q| self.distance(station, q)),
            };
            let spans: Vec<_> = merged(later).into_iter().flat_map(passes).collect();
            if spans.is_empty() {
                return earliest;
            }
            reached.push(spans);
        }
        let mut times = vec![end; reached.len()];
        for index in (1..reached.len() - 1).rev() {
            let next = times[index + 1];
            let spans =
                reached[index].iter().map(|&[from, to]| [from.max(next - most), to.min(next - least)]);
            let widest = spans.max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])));
            times[index] = widest.map_or(next, |[from, to]| from.midpoint(to).min(next));
        }
        times[0] = earliest[0];
        times
    }

    /// A fault for each cap that a timed motion with the robot's joints is over.
    fn over_caps(&self, motion: &Motion) -> Result<Vec<Fault>, Failure> {
        let caps = self.request.choose.caps();
        let spline = match motion {
            _ if caps == [None; 3] => return Ok(Vec::new()),
            Motion::Spline(spline) => spline,
            Motion::Points(points) => &points.replay().map_err(invalid)?.position,
            Motion::Path(_) => return Ok(Vec::new()),
        };
        let [energy, jerk] = integrals(self.robot, spline);
        let (found, slacks) = ([spline.duration(), energy, jerk], [TIME_TOLERANCE, 0.0, 0.0]);
        let fault = |axis: usize| {
            let (key, found) = (CAP_KEYS[axis], found[axis]);
            let cap = caps[axis].filter(|cap| found.is_nan() || found > cap + slacks[axis])?;
            let reason = format!("the motion's {} is {found:.6}, and `{key}` is {cap}", &key["max_".len()..]);
            Some(Fault { condition: "cap", reason, excess: Some(found - cap), ..Fault::default() })
        };
        Ok((0..3).filter_map(fault).collect())
    }
}

/// Spans that begin in order, with the empty ones left out and those that overlap made one.
fn merged(spans: impl Iterator<Item = Span>) -> Vec<Span> {
    let mut apart = Vec::<Span>::new();
    for [from, to] in spans.filter(|[from, to]| from <= to) {
        match apart.last_mut().filter(|last| from <= last[1]) {
            Some(last) => last[1] = last[1].max(to),
            None => apart.push([from, to]),
        }
    }
    apart
}
