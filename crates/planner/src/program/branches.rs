//! Choosing where each move of a program ends, by beam search on the least times between ends.

use std::sync::Arc;

use super::stage::Stage;
use super::{Run, Step};
use crate::joints::differ;
use crate::plan::Candidate;
use crate::{Failure, Reach};

/// Ends of one goal that differ by less than this in every joint are one branch.
const SAME_BRANCH: f64 = 0.3;

/// Every choice came to a step that it could not do.
pub(super) struct DeadEnd {
    pub(super) failure: Failure,
    /// Whether some choice before that step was left out.
    pub(super) may_be_avoidable: bool,
}

/// The ends that were chosen so far, the latest first.
struct Trail(Candidate, Option<Arc<Trail>>);

#[derive(Clone)]
struct Choice {
    stage: Stage,
    trail: Option<Arc<Trail>>,
    /// The least seconds so far.
    cost: f64,
}

impl Choice {
    fn ends(&self) -> Vec<Candidate> {
        let trail = std::iter::successors(self.trail.as_deref(), |trail| trail.1.as_deref());
        let mut ends: Vec<_> = trail.map(|trail| trail.0.clone()).collect();
        ends.reverse();
        ends
    }
}

impl Run<'_> {
    /// Up to `width` ways through the program, the most promising first: the least seconds that its moves
    /// take, and an end for each.
    pub(super) fn choose_branches(
        &self,
        first: &Stage,
        width: usize,
    ) -> Result<Vec<(f64, Vec<Candidate>)>, DeadEnd> {
        let _span = tracing::info_span!("branches").entered();
        let (mut choices, mut was_narrowed) =
            (vec![Choice { stage: first.clone(), trail: None, cost: 0.0 }], false);
        for (index, step) in self.program.steps.iter().enumerate() {
            let (mut next, mut failure) = (Vec::new(), None);
            for choice in std::mem::take(&mut choices) {
                if !next.is_empty() && self.deadline.has_passed() {
                    break;
                }
                match self.advance(choice, (index, step), width) {
                    Ok(children) => next.extend(children),
                    Err(cause) => drop(failure.get_or_insert(cause)),
                }
            }
            if let Some(failure) = failure.filter(|_| next.is_empty()) {
                let has_line = matches!(step, Step::Move(request) if request.goals.iter().any(|goal| goal.approach.is_some()));
                let may_be_avoidable =
                    (was_narrowed || has_line) && matches!(failure, Failure::NoSolution(_));
                return Err(DeadEnd { failure: step.blame(index, failure), may_be_avoidable });
            }
            next.sort_by(|a, b| a.cost.total_cmp(&b.cost));
            // While something is held, how it was grasped matters even between choices that have met again.
            let is_holding = next.iter().any(|choice| choice.stage.cell.robot.held().next().is_some());
            let is_last = index + 1 == self.program.steps.len();
            for choice in next {
                let goal = |choice: &Choice| choice.trail.as_ref().map(|trail| trail.0.goal);
                let is_new = |known: &Choice| {
                    goal(known) != goal(&choice)
                        || differ(&known.stage.joints, &choice.stage.joints, SAME_BRANCH)
                };
                if choices.len() < width
                    && (is_holding || is_last || !matches!(step, Step::Move(_)) || choices.iter().all(is_new))
                {
                    choices.push(choice);
                }
            }
            // A pose has more solutions than any beam has seen.
            let is_pose = |goal: &crate::Goal| matches!(goal.reach, Reach::Poses(_));
            was_narrowed |= choices.len() == width
                || matches!(step, Step::Move(request) if request.goals.iter().any(is_pose));
        }
        Ok(choices.iter().map(|choice| (choice.cost, choice.ends())).collect())
    }

    fn advance(
        &self,
        mut choice: Choice,
        (index, step): (usize, &Step),
        width: usize,
    ) -> Result<Vec<Choice>, Failure> {
        let Step::Move(request) = step else {
            choice.stage.apply(step).inspect_err(|failure| choice.stage.note_failure(failure))?;
            return Ok(vec![choice]);
        };
        if request.goals.iter().any(|goal| goal.reach == Reach::Stop) {
            return Err(Failure::Invalid("a stop cannot be a step".into()));
        }
        // The first move's ends have the beam to themselves; later ones share it.
        let most = if choice.trail.is_none() { width } else { width.div_ceil(2).min(12) };
        let ends = choice.stage.cell.ends(&self.request(&choice.stage, index, request), most);
        let ends = ends.inspect_err(|failure| choice.stage.note_failure(failure));
        let ends = ends.map_err(|failure| match failure {
            // The planner chose this start, so a collision there is not the user's mistake.
            Failure::Invalid(reason) if choice.trail.is_some() && reason.starts_with("start: ") => {
                let advice = "; a pair that is meant to touch belongs in the `touch` of the goal before";
                let names_a_pair = reason.contains("` and `");
                Failure::NoSolution(reason + if names_a_pair { advice } else { "" })
            }
            failure => failure,
        })?;
        let follow = |end: Candidate| {
            let mut stage = choice.stage.clone();
            stage.arrive(&request.goals[end.goal], &end.joints);
            Choice {
                stage,
                cost: choice.cost + end.floor,
                trail: Some(Arc::new(Trail(end, choice.trail.clone()))),
            }
        };
        Ok(ends.into_iter().map(follow).collect())
    }
}
