//! A way round an obstacle, for part of a motion that another job makes.

use super::Job;
use super::validity::Strictness;
use crate::certificate::{End, Ends};
use crate::terms::Terms;
use crate::{Cell, Failure, Request};

/// The room to spare in units of the cover's excess, the batches to search for, and whether each edge is
/// proven: first for a way that a curve can round, then for any, then for one that samples misjudge.
const ATTEMPTS: [(f64, usize, bool); 3] = [(6.0, 5_000, false), (0.0, 100_000, false), (0.0, 100_000, true)];

impl Cell {
    /// The corners of proven straight lines from a request's start to `goal`, on which the robot can hold
    /// itself still. They keep the margins of a motion between `ends`, which their own ends do not relax.
    pub(crate) fn detour(
        &self,
        request: &Request,
        goal: &[f64],
        ends: [&[f64]; 2],
    ) -> Result<Vec<Vec<f64>>, Failure> {
        let (mut job, terms) = (Job::new(self, &self.robot, request, true)?, Terms::default());
        let (start, mut reason) = (&request.start[..], String::new());
        for (room, budget, proven_edges) in ATTEMPTS {
            job.strictness = Strictness { gravity: self.robot.limits.has_effort(), proven_edges };
            job.checker.set_slack(room * self.robot.model.cover_excess());
            job.checker.set_ask_solids(room == 0.0);
            terms.admit_ends(&mut job.checker, ends);
            // An end that loses a margin leaves the search stuck, which names the pair.
            let _ = [start, goal].map(|end| job.checker.admit_end(end, false));
            reason = match job.find_route([start, goal], budget, job.strictness) {
                Err(stuck) if room == 0.0 => return Err(Failure::NoSolution(job.explain(&stuck))),
                Err(_) => continue,
                Ok(route) => match job
                    .prove_route(&route, &Ends { start, goal: End::Joints(goal), terms: &terms })
                {
                    Ok(path) => return Ok(path.waypoints()[1..path.waypoints().len().max(2) - 1].to_vec()),
                    Err(refusal) => refusal.timeless_reason(&job.checker),
                },
            };
        }
        Err(Failure::NoSolution(reason))
    }
}
