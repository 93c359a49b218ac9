//! Taking a route from the cell's frame library, and searching only if that leads nowhere.

use super::Job;
use super::attempts::Setback;
use super::leg::Leg;
use super::route::Route;
use super::validity::{narrow, widen};
use crate::certificate::Refusal;
use crate::frames::whole_turns;
use crate::{Cell, Failure, Request};

impl Cell {
    /// Refuses what [`Self::example_motions`] would, without its work.
    pub(crate) fn check_hint(&self, request: &Request) -> Result<(), Failure> {
        Job::new(self, &self.robot, request, false)?.check_goals(request).map(drop)
    }

    /// A request's start, and up to `most` of the joint values that it could end at.
    pub(crate) fn example_motions(
        &self,
        request: &Request,
        most: usize,
    ) -> Result<Vec<[Vec<f64>; 2]>, Failure> {
        let mut job = Job::new(self, &self.robot, request, false)?;
        let mut goals = job.check_goals(request)?;
        let ends = job.candidates(&mut goals).into_iter().take(most * goals.len());
        Ok(ends.map(|end| [job.start.clone(), end.joints]).collect())
    }
}

impl Job<'_> {
    /// What `finish` makes of a route for a leg. The library is asked once for each end. If its route is
    /// refused, the search goes on exactly as it would have without one, so no result is lost.
    pub(super) fn along_route<M>(
        &mut self,
        leg: &Leg,
        budget: usize,
        finish: impl Fn(&mut Self, &Route) -> Result<M, Refusal>,
    ) -> Result<M, Setback> {
        let before = (self.random.clone(), self.strictness, self.searched);
        if let Some(Ok(motion)) = self.recall(leg.runouts()).map(|route| finish(self, &route)) {
            return Ok(motion);
        }
        (self.random, self.strictness, self.searched) = before;
        let route = self.find_route(leg.runouts(), budget, self.strictness).map_err(Setback::Stuck)?;
        finish(self, &route).map_err(Setback::Refused)
    }

    fn recall(&mut self, ends @ [from, to]: [&[f64]; 2]) -> Option<Route> {
        // The library's routes know nothing of cones, nor of what the joints can bear.
        let is_plain = !self.strictness.gravity && self.terms.tool.is_none_or(|tool| tool.cone.is_none());
        let library = self.frames.filter(|_| is_plain && self.asked.iter().all(|asked| asked != to))?;
        let _span = tracing::info_span!("frames").entered();
        self.asked.push(to.to_vec());
        let turns = whole_turns(self.robot, ends);
        let turned = |mut q: Vec<f64>, sign: f64| {
            q.iter_mut().zip(&turns).for_each(|(value, turns)| *value += sign * turns);
            q
        };
        let [from, to] = [from, to].map(|end| turned(end.to_vec(), -1.0));
        let (space, weights) = (self.space([&from, &to]), self.weights());
        let path = library.route(
            &mut self.checker,
            &space,
            [&narrow(&from), &narrow(&to)],
            &weights,
            &mut self.random,
        )?;
        // The schedule takes one batch to mean a straight line, which another search would only find again.
        self.searched += path.states().len() - 1;
        Some(self.fasten(path.states().map(|state| turned(widen(state), 1.0)).collect(), ends))
    }
}
