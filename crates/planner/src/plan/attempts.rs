//! Trying candidates until the schedule is content, and saying what became of the rest.

use super::goals::{Candidate, Checked};
use super::leg::Leg;
use super::route::Stuck;
use super::schedule::Schedule;
use super::{Job, Plan, RejectedGoal};
use crate::Failure;
use crate::certificate::Refusal;
use crate::ik::goal_name;

/// How many candidates may have their other turns tried.
const MOST_TURNED: usize = 3;

/// Why an attempt gave no motion.
pub(super) enum Setback {
    Stuck(Stuck),
    Refused(Refusal),
}

/// What became of a goal's candidates, from the least telling to the most.
enum Outcome {
    /// With the least cost without obstacles.
    Untried(f64),
    /// Its end or its line is not usable.
    Barred(Failure),
    Stuck(Stuck),
    Refused(String),
    /// A motion was found that costs at least this.
    Reached(f64),
}

impl Outcome {
    fn rank(&self) -> u8 {
        match self {
            Self::Untried(_) => 0,
            Self::Barred(_) => 1,
            Self::Stuck(_) => 2,
            Self::Refused(_) => 3,
            Self::Reached(_) => 4,
        }
    }
}

/// A motion with its cost, or nothing if it could not beat the cost that was given.
pub(super) type Found<M> = Result<Option<(f64, M)>, Setback>;

impl Job<'_> {
    /// [`Self::choose`] among all the goals' candidates, and then among those that do not keep the margins.
    pub(super) fn choose_any<M>(
        &mut self,
        goals: &mut [Checked],
        retries: usize,
        attempt: impl Fn(&mut Self, &Leg, usize, f64) -> Found<M>,
    ) -> Result<(Plan<M>, Candidate), Failure> {
        let candidates = self.candidates(goals);
        let mut is_untried = vec![true; goals.len()];
        candidates.iter().for_each(|candidate| is_untried[candidate.goal] = false);
        let were_strict = candidates.iter().any(|candidate| !candidate.relax);
        let mut outcome = self.choose(goals, candidates, retries, &attempt);
        // Whether a line can be followed depends on the solution that it ends at.
        if outcome.is_err()
            && !self.deadline.cut_short()
            && goals.iter().any(|goal| goal.approach.is_some() && goal.target().is_some())
        {
            self.is_thorough = true;
            let candidates = self.candidates(goals);
            outcome = self.choose(goals, candidates, retries, &attempt).or(outcome);
        }
        let failure = match outcome {
            Err(failure @ Failure::NoSolution(_))
                if were_strict && is_untried.contains(&true) && !self.deadline.cut_short() =>
            {
                failure
            }
            outcome => return outcome,
        };
        let mut relaxed = self.pose_candidates(goals, true);
        relaxed.retain(|candidate| is_untried[candidate.goal]);
        self.choose(goals, relaxed, retries, attempt).or(Err(failure))
    }

    /// `attempt` is given a leg, the batches that its search may judge, and the cost to beat. Once there
    /// is a result, it is called up to `retries` more times. Returns the best plan, and its candidate.
    pub(super) fn choose<M>(
        &mut self,
        goals: &[Checked],
        mut candidates: Vec<Candidate>,
        retries: usize,
        attempt: impl Fn(&mut Self, &Leg, usize, f64) -> Found<M>,
    ) -> Result<(Plan<M>, Candidate), Failure> {
        let mut outcomes: Vec<Option<Outcome>> = goals.iter().map(|_| None).collect();
        for candidate in &candidates {
            outcomes[candidate.goal].get_or_insert(Outcome::Untried(candidate.floor));
        }
        let mut schedule = Schedule::new(candidates.iter().map(|candidate| candidate.floor), retries);
        let (mut best, mut first) = (None, true);
        // Only the most promising candidates are also tried the long way round, and each once.
        let given = candidates.len().min(MOST_TURNED);
        let mut turned = vec![false; given];
        while let Some(next) =
            schedule.next().filter(|_| std::mem::take(&mut first) || !self.deadline.has_passed())
        {
            let candidate = &mut candidates[next.candidate];
            let (goal, name) = (&goals[candidate.goal], goal_name(candidate.goal, goals.len()));
            self.checker.set_ask_solids(next.tight);
            let outcome = match self.leg(goal, candidate, &name) {
                Err(failure) => Outcome::Barred(failure),
                Ok(leg) => match attempt(self, &leg, next.budget, schedule.best - goal.cost) {
                    Err(Setback::Stuck(stuck)) => Outcome::Stuck(stuck),
                    Err(Setback::Refused(refusal)) => Outcome::Refused(refusal.reason(&self.checker)),
                    Ok(None) => Outcome::Reached(schedule.best.max(candidate.floor)),
                    Ok(Some((cost, motion))) => {
                        if cost + goal.cost < schedule.best {
                            best = Some((next.candidate, motion));
                        }
                        Outcome::Reached(cost + goal.cost)
                    }
                },
            };
            if self.was_held_back && matches!(outcome, Outcome::Reached(_)) {
                schedule.drop_candidate(next.candidate);
            }
            match outcome {
                Outcome::Barred(_) => schedule.drop_candidate(next.candidate),
                Outcome::Reached(cost) => {
                    schedule.record(next, std::mem::take(&mut self.searched), Some(cost))
                }
                _ => schedule.record(next, std::mem::take(&mut self.searched), None),
            }
            let (index, is_stuck) = (candidate.goal, matches!(outcome, Outcome::Stuck(_)));
            if is_stuck
                && best.is_none()
                && next.candidate < given
                && !std::mem::replace(&mut turned[next.candidate], true)
            {
                for other in self.other_turns(goal, &candidates[next.candidate]) {
                    schedule.add_candidate(other.floor);
                    candidates.push(other);
                }
            }
            let known = &mut outcomes[index];
            if known.as_ref().is_none_or(|known| known.rank() <= outcome.rank()) {
                *known = Some(outcome);
            }
        }
        let Some((chosen, motion)) = best else { return Err(self.failure(goals, &outcomes)) };
        let candidate = candidates.swap_remove(chosen);
        let reject = |index: usize| RejectedGoal {
            index,
            reason: self.fault(goals, index, outcomes[index].as_ref(), false).to_string(),
        };
        let rejected_goals = (0..goals.len()).filter(|&index| index != candidate.goal).map(reject).collect();
        let (cut_short, notes) = (self.deadline.cut_short(), std::mem::take(&mut self.notes));
        Ok((Plan { motion, goal_index: candidate.goal, rejected_goals, cut_short, notes }, candidate))
    }

    fn failure(&mut self, goals: &[Checked], outcomes: &[Option<Outcome>]) -> Failure {
        let (terms, start) = (self.terms.clone(), self.start.clone());
        if let Err(failure) = self.admit(&terms, 0, ("start", &start), true) {
            return failure;
        }
        // The goal that came nearest to success speaks for the list, so that is invalid only if all are.
        let rank = |index: &usize| {
            let (outcome, is_pose) = (outcomes[*index].as_ref(), goals[*index].target().is_some());
            let is_invalid = !is_pose && matches!(outcome, None | Some(Outcome::Barred(Failure::Invalid(_))));
            (!is_invalid, outcome.map(Outcome::rank))
        };
        let index = (0..goals.len()).rev().max_by_key(rank).unwrap_or(0);
        let mut failure = self.fault(goals, index, outcomes[index].as_ref(), true);
        if goals.len() > 1 {
            failure =
                failure.reworded(|reason| format!("none of the {} goals was reached; {reason}", goals.len()));
        }
        self.deadline.excuse(failure)
    }

    /// Why the plan does not go to a goal.
    fn fault(&mut self, goals: &[Checked], index: usize, outcome: Option<&Outcome>, fully: bool) -> Failure {
        let name = goal_name(index, goals.len());
        let (measure, unit) = if self.timed { ("takes", " s") } else { ("has a length of", "") };
        let with_cost = if goals[index].cost > 0.0 { ", with the goal's cost" } else { "" };
        let reason = match outcome {
            None => return goals[index].fault(self.robot, &mut self.checker, &name, fully),
            // The planner chose these joints, so their collision is not the user's mistake.
            Some(Outcome::Barred(failure)) if goals[index].target().is_some() => {
                return Failure::NoSolution(failure.to_string());
            }
            Some(Outcome::Barred(failure)) => return failure.clone(),
            Some(Outcome::Refused(reason)) => reason.clone(),
            Some(Outcome::Untried(floor)) => {
                format!("even without obstacles, the motion {measure} {floor:.3}{unit}{with_cost}")
            }
            Some(Outcome::Reached(cost)) => {
                format!("the motion that was found {measure} at least {cost:.3}{unit}{with_cost}")
            }
            Some(Outcome::Stuck(stuck)) => format!("no path was found: {}", self.explain(stuck)),
        };
        Failure::NoSolution(format!("{name}: {reason}"))
    }
}
