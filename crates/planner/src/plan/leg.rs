//! A motion whose two ends have been chosen and checked.

use curves::BSpline;

use super::Job;
use super::goals::{Candidate, Checked};
use super::passage::Passage;
use crate::Failure;
use crate::admit::{admit_clear, admit_load};
use crate::certificate::{End, Ends};
use crate::terms::Terms;

/// About the share of its time from rest to rest that a line adds to a motion that blends into it.
const BLENDED_SHARE: f64 = 0.5;

/// The start, one candidate, and the passages at both.
pub(super) struct Leg {
    start: Vec<f64>,
    goal: Checked,
    joints: Vec<f64>,
    /// The least time or length without obstacles.
    pub(super) floor: f64,
    pub(super) terms: Terms,
    pub(super) passages: [Passage; 2],
}

impl Leg {
    pub(super) fn ends(&self) -> Ends<'_> {
        let goal = self.goal.target().map_or(End::Joints(&self.joints), End::Poses);
        Ends { start: &self.start, goal, terms: &self.terms }
    }

    /// Whether the whole motion is free, from rest to rest.
    pub(super) fn is_plain(&self) -> bool {
        self.terms.moving_start.is_none() && self.terms.lines.iter().all(Option::is_none)
    }

    /// The two ends of the route.
    pub(super) fn runouts(&self) -> [&[f64]; 2] {
        self.passages.each_ref().map(|passage| &passage.runout[..])
    }

    /// The passages that meet the free part at rest.
    pub(super) fn stops(&self) -> Result<[Option<&BSpline>; 2], String> {
        let [first, last] =
            self.passages.each_ref().map(|passage| passage.stopping.as_ref().map(Option::as_ref));
        Ok([first?, last?])
    }
}

impl Job<'_> {
    /// Checks one end (0 or 1), called `name`, and prepares the checker's margins for it.
    pub(super) fn admit(
        &mut self,
        terms: &Terms,
        end: usize,
        (name, q): (&str, &[f64]),
        relax: bool,
    ) -> Result<(), Failure> {
        terms.allow_contact(&mut self.checker, end);
        let clear = admit_clear(&mut self.checker, q, relax && self.inner_end != Some(end));
        self.checker.forbid_contact();
        clear
            .and_then(|()| {
                terms.outside_cone(self.robot, q).map_or(Ok(()), |fault| Err(Failure::Invalid(fault)))
            })
            .and_then(|()| if self.timed { admit_load(self.robot, q) } else { Ok(()) })
            .map_err(|failure| failure.within(name))
    }

    /// Leaves the checker with the margins of the start and this candidate.
    pub(super) fn leg(
        &mut self,
        goal: &Checked,
        candidate: &mut Candidate,
        name: &str,
    ) -> Result<Leg, Failure> {
        self.polish(goal, candidate, name)?;
        let (start, mut terms) = (self.start.clone(), self.terms.clone());
        terms.lines[1].clone_from(&goal.approach);
        self.checker.forget_ends();
        self.admit(&terms, 0, ("start", &start), true)?;
        self.admit(&terms, 1, (name, &candidate.joints), candidate.relax)?;
        let mut passage = |end: usize, name: &str, q: &[f64]| {
            let passage = self.passage(&terms, end, q);
            passage
                .map_err(|refusal| Failure::NoSolution(format!("{name}: {}", refusal.reason(&self.checker))))
        };
        let arrival = passage(1, name, &candidate.joints)?;
        let passages = [passage(0, "start", &start)?, arrival];
        if terms.lines.iter().any(Option::is_some) && terms.moving_start.is_none() {
            // A line that passes near a singularity is slow, which the distance between the ends does not show.
            let lines = passages.iter().filter_map(|passage| passage.stopping.as_ref().ok()?.as_ref());
            let between = curves::timing::least_time(
                &passages[0].runout,
                &passages[1].runout,
                self.robot.limits.rate_limits(),
            );
            candidate.floor = candidate
                .floor
                .max(goal.cost + between + BLENDED_SHARE * lines.map(BSpline::duration).sum::<f64>());
        }
        let floor = candidate.floor - goal.cost;
        Ok(Leg { start, goal: goal.clone(), joints: candidate.joints.clone(), floor, terms, passages })
    }
}
