//! Checking a motion from elsewhere against a request's waypoints.

use controller::Motion;

use super::{Job, ParetoRequest};
use crate::certificate::{Curve, PROMISED_TOLERANCE, Station, Via};
use crate::check::along::{Homes, visits};
use crate::terms::Terms;
use crate::{Cell, Failure, Verdict};

impl Cell {
    /// As [`Cell::check`], for a motion that must run from rest to rest through a request's waypoints, in
    /// order. It may pass them at any times.
    pub fn check_pareto(
        &self,
        request: &ParetoRequest,
        motion: &Motion,
        from: Option<f64>,
    ) -> Result<Verdict, Failure> {
        let job = Job::new(self, request, &mut Vec::new())?;
        let notes = request.segment_seconds.map(|_| "`segment_seconds` is not judged".to_owned());
        self.check_along(
            (motion, from),
            ("waypoints", Homes::default()),
            Vec::from_iter(notes),
            |curve, _| {
                let via = Via {
                    stations: job.stations.clone(),
                    times: job.passing_times(curve),
                    segment_seconds: None,
                };
                vec![Terms { via: Some(via), ..Terms::default() }]
            },
        )
    }
}

impl Job<'_> {
    /// The earliest for each waypoint, which leaves the most for the rest. One that is missed has the time
    /// of its nearest pass, for the certifier to refuse.
    fn passing_times(&self, curve: &Curve) -> Vec<f64> {
        let (mut times, last) = (vec![curve.breaks()[0]], self.stations.len() - 1);
        for station in &self.stations[1..last] {
            let distance = |q: &[f64]| match station {
                Station::Joints(joints) => {
                    let errors = q.iter().zip(joints).map(|(found, wanted)| (found - wanted).abs());
                    errors.fold(0.0, f64::max) / PROMISED_TOLERANCE
                }
                Station::Pose(target) => target.miss(self.robot, q).tolerances,
            };
            match visits(curve, times[times.len() - 1], 1, distance) {
                Ok(found) => times.extend(found),
                Err(nearest) => {
                    times.push(nearest);
                    break;
                }
            }
        }
        times.resize(last + 1, curve.end());
        times
    }
}
