//! Inverse kinematics for `plan`: the solutions of pose goals that are quickest to get to.

use lanes::LANES;

use super::Job;
use super::goals::{Candidate, Checked, Place};
use crate::ik::{Effort, PATIENCE, Solver};
use crate::joints::differ;

/// Rounds of sixteen seeds that are shared among the goals before any solution is settled for.
const ROUNDS: usize = 4;
const THOROUGH_ROUNDS: usize = 64;
/// Solutions of one goal that differ by less than this in every joint lead to much the same motion.
const SIMILAR: f64 = 0.3;
/// How often one goal's best solution is slid toward the start, and how often those of a whole list are.
const SLIDES_PER_GOAL: usize = 2;
const MOST_SLIDES: usize = 16;

/// The search for one request's candidates.
struct PoseSearch<'a, 'job> {
    job: &'a mut Job<'job>,
    goals: &'a mut [Checked],
    solver: Solver<'a>,
    start: &'a [f64],
    relax: bool,
    found: Vec<Candidate>,
}

impl Job<'_> {
    /// Distinct collision-free solutions of the pose goals.
    pub(super) fn solve_poses(&mut self, goals: &mut [Checked], relax: bool) -> Vec<Candidate> {
        let start = self.start.clone();
        let solver = Solver::new(self.robot, &start);
        let mut search = PoseSearch { job: self, goals, solver, start: &start, relax, found: Vec::new() };
        if search.goals.len() > LANES / 2 {
            search.sweep_list();
        }
        search.seed_each();
        search.slide_best();
        search.distinct()
    }
}

impl PoseSearch<'_, '_> {
    /// A long list is first solved with a goal in each lane: from the start, and then from anywhere.
    fn sweep_list(&mut self) {
        for spread in [0.0, 0.5, 1.0] {
            let mut posed = self
                .goals
                .iter_mut()
                .enumerate()
                .filter_map(|(index, goal)| match goal {
                    Checked { place: Place::Poses(target, nearest), approach, .. } => Some((
                        index,
                        approach.as_ref().map_or(&[][..], |line| &line.contacts.pairs),
                        (&*target, nearest),
                    )),
                    _ => None,
                })
                .peekable();
            while let Some((index, contacts, first)) =
                posed.next().filter(|_| self.found.is_empty() || !self.job.deadline.has_passed())
            {
                let (mut indices, mut batch) = (vec![index], vec![first]);
                while let Some((index, _, goal)) = posed.next_if(|(_, own, goal)| {
                    batch.len() < LANES && *own == contacts && goal.0.is_like(batch[0].0)
                }) {
                    indices.push(index);
                    batch.push(goal);
                }
                self.job.checker.allow_contact(contacts);
                self.solver.scatter(self.start, |_| spread, &mut self.job.random);
                let (found, relax) = (&mut self.found, self.relax);
                self.solver.solve_each(&mut batch, &mut self.job.checker, |lane, joints| {
                    found.push(Candidate { goal: indices[lane], joints, floor: f64::NAN, relax });
                });
            }
        }
    }

    /// Gives each goal whole rounds of seeds, until there is a solution or patience runs out.
    fn seed_each(&mut self) {
        let rounds = match (self.job.is_thorough, self.found.is_empty()) {
            (true, _) => THOROUGH_ROUNDS.div_ceil(self.goals.len()),
            (false, true) => ROUNDS.div_ceil(self.goals.len()),
            (false, false) => 0,
        };
        for round in 0..PATIENCE.div_ceil(self.goals.len()).max(ROUNDS) {
            for goal in 0..self.goals.len() {
                if (round >= rounds && goal == 0 && !self.found.is_empty())
                    || ((round, goal) != (0, 0) && self.job.deadline.has_passed())
                {
                    return;
                }
                let spread = |lane: usize| if round == 0 { (lane as f32 / 10.0).min(1.0) } else { 1.0 };
                self.solver.scatter(self.start, spread, &mut self.job.random);
                self.solve(goal, Effort { wanted: LANES / 2, escape: round >= rounds });
            }
        }
    }

    /// Slides the best solutions along their poses toward the start, where the robot has the freedom to.
    fn slide_best(&mut self) {
        let mut slid: Vec<usize> = Vec::new();
        while slid.len() < MOST_SLIDES {
            self.sort();
            let has_turns =
                |best: &&Candidate| slid.iter().filter(|&&goal| goal == best.goal).count() < SLIDES_PER_GOAL;
            let Some(best) = self.found.iter().find(has_turns) else { break };
            slid.push(best.goal);
            self.solver.scatter(&best.joints, |_| 0.15, &mut self.job.random);
            self.solver.pull(|lane| 0.6 * lane as f32 / LANES as f32);
            self.solve(best.goal, Effort { wanted: 12, escape: false });
        }
    }

    fn solve(&mut self, goal: usize, effort: Effort) {
        self.job.checker.allow_contact(self.goals[goal].contacts());
        let Place::Poses(target, nearest) = &mut self.goals[goal].place else { return };
        let (found, relax) = (&mut self.found, self.relax);
        let keep = |joints| found.push(Candidate { goal, joints, floor: f64::NAN, relax });
        self.solver.solve(target, &mut self.job.checker, effort, nearest, keep);
    }

    fn sort(&mut self) {
        for candidate in self.found.iter_mut().filter(|candidate| candidate.floor.is_nan()) {
            candidate.floor = self.job.floor(&candidate.joints) + self.goals[candidate.goal].cost;
        }
        self.found.sort_by(|a, b| a.floor.total_cmp(&b.floor));
    }

    fn distinct(mut self) -> Vec<Candidate> {
        self.sort();
        self.found.sort_by_key(|candidate| candidate.goal);
        let mut distinct: Vec<Candidate> = Vec::new();
        for candidate in self.found {
            let mut same_goal = distinct.iter().rev().take_while(|known| known.goal == candidate.goal);
            if same_goal.all(|known| differ(&known.joints, &candidate.joints, SIMILAR)) {
                distinct.push(candidate);
            }
        }
        distinct
    }
}
