//! From a request's goals to the joint values that a motion might end at.

use hyperframes::Checker;

use super::Job;
use crate::certificate::{End, gravity_overload};
use crate::failure::describe;
use crate::ik::{Nearest, Solver, Target, check_goal_count, goal_name};
use crate::{Failure, Goal, Robot};

/// Joint values that reach one of the goals.
#[derive(Clone, Debug)]
pub(super) struct Candidate {
    pub(super) goal: usize,
    pub(super) joints: Vec<f64>,
    /// What reaching it would cost without obstacles.
    pub(super) floor: f64,
    /// Whether pairs that are near there may keep less than their margin.
    pub(super) relax: bool,
}

/// One of the request's goals, checked against the robot.
pub(super) enum Checked {
    Joints(Vec<f64>),
    Poses(Target, Nearest),
    /// With the reason.
    Unusable(Failure),
}

impl Checked {
    pub(super) fn end<'a>(&'a self, joints: &'a [f64]) -> End<'a> {
        match self {
            Self::Poses(target, _) => End::Poses(target),
            _ => End::Joints(joints),
        }
    }

    /// Why it gave no candidate. Naming the pair that collides takes time, so that is done only if `fully`.
    pub(super) fn fault(&self, robot: &Robot, checker: &mut Checker, name: &str, fully: bool) -> Failure {
        match self {
            Self::Unusable(failure) => failure.clone(),
            Self::Poses(_, nearest) if nearest.was_reached() && !fully => {
                Failure::NoSolution(format!("{name}: every solution that was found collides"))
            }
            Self::Poses(target, nearest) => {
                Failure::NoSolution(format!("{name}: {}", nearest.reason(robot, checker, target)))
            }
            Self::Joints(_) => Failure::NoSolution(format!("{name}: it was not reached")),
        }
    }
}

impl Job<'_> {
    /// A malformed goal is an error; one that is out of range or in collision is only unusable.
    pub(super) fn check_goals(&mut self, goals: &[Goal]) -> Result<Vec<Checked>, Failure> {
        check_goal_count(goals.len())?;
        let check = |(index, goal): (usize, &Goal)| {
            let name = goal_name(index, goals.len());
            match goal {
                Goal::Poses(poses) => match Target::new(self.robot, poses) {
                    Ok(target) => Ok(Checked::Poses(target, Nearest::default())),
                    Err(fault) => Err(Failure::Invalid(format!("{name}: {fault}"))),
                },
                Goal::Joints(joints) => {
                    crate::limits::check_values(self.robot.tree(), &name, joints)?;
                    Ok(self.admit_joint_goal(&name, joints).map_or_else(Checked::Unusable, Checked::Joints))
                }
            }
        };
        goals.iter().enumerate().map(check).collect()
    }

    fn admit_joint_goal(&mut self, name: &str, joints: &[f64]) -> Result<Vec<f64>, Failure> {
        let mut joints = self.robot.limits.admit(self.robot.tree(), name, joints, &mut self.notes)?;
        for joint in (0..joints.len()).filter(|&joint| self.robot.is_endless(joint)) {
            joints[joint] = self.robot.nearest_turn(joint, joints[joint], self.start[joint]);
        }
        Ok(joints)
    }

    /// Prepares the checker's margins for the start and one candidate.
    pub(super) fn admit_ends(&mut self, candidate: &Candidate, name: &str) -> Result<(), Failure> {
        self.checker.forget_ends();
        for (name, joints, relax) in
            [("start", &self.start, true), (name, &candidate.joints, candidate.relax)]
        {
            let contact = self.checker.admit_end(joints, relax).err();
            contact.map_or(Ok(()), |contact| {
                Err(Failure::Invalid(format!("{name}: {}", describe(&self.checker, contact))))
            })?;
            let overload = gravity_overload(self.robot, joints).filter(|_| self.timed);
            overload.map_or(Ok(()), |overload| Err(Failure::NoSolution(format!("{name}: {overload}"))))?;
        }
        Ok(())
    }

    /// Every goal's candidates, the most promising first.
    pub(super) fn candidates(&mut self, goals: &mut [Checked]) -> Vec<Candidate> {
        let joint_goals = goals.iter().enumerate().filter_map(|(goal, checked)| match checked {
            Checked::Joints(joints) => {
                Some(Candidate { goal, joints: joints.clone(), floor: self.floor(joints), relax: true })
            }
            _ => None,
        });
        let mut candidates: Vec<_> = joint_goals.collect();
        if goals.iter().any(|goal| matches!(goal, Checked::Poses(..))) {
            let _span = tracing::info_span!("ik").entered();
            self.checker.forget_ends();
            self.checker.set_ask_solids(true);

            let mut solved = self.solve_poses(goals, false);
            if solved.is_empty()
                && goals
                    .iter()
                    .any(|goal| matches!(goal, Checked::Poses(_, nearest) if nearest.was_reached()))
            {
                self.checker.set_ignore_margins(true);
                solved = self.solve_poses(goals, true);
                self.checker.set_ignore_margins(false);
            }
            candidates.extend(solved);
        }
        candidates.sort_by(|a, b| a.floor.total_cmp(&b.floor));
        candidates
    }

    /// Brings a pose's solution within tolerance in `f64`.
    pub(super) fn polish(
        &self,
        checked: &Checked,
        candidate: &mut Candidate,
        name: &str,
    ) -> Result<(), Failure> {
        let Checked::Poses(target, _) = checked else { return Ok(()) };
        if target.miss(self.robot, &self.start).is_within_tolerance() {
            (candidate.floor, candidate.relax) = (0.0, true);
            candidate.joints.copy_from_slice(&self.start);
        }
        match Solver::polish(self.robot, target, &mut candidate.joints) {
            miss if miss.is_within_tolerance() => Ok(()),
            miss => Err(Failure::NoSolution(format!("{name}: the nearest attempt was {miss}"))),
        }
    }

    /// The least time, or for a path the least length, from the start to `joints`.
    pub(super) fn floor(&self, joints: &[f64]) -> f64 {
        if self.timed {
            curves::timing::least_time(&self.start, joints, self.robot.limits.rate_limits())
        } else {
            self.start.iter().zip(joints).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
        }
    }
}
