//! From a request's goals to the joint values that a motion might end at.

use hyperframes::Checker;
use nalgebra::UnitQuaternion;

use super::Job;
use crate::ik::{Nearest, Solver, Target, check_goal_count, goal_name};
use crate::joints::{differ, distance};
use crate::terms::{Line, Terms};
use crate::{Failure, Goal, Keep, PoseGoal, Reach, Request, Robot};

/// The share of a cone within which IK puts the tool's axis, where the goal leaves its orientation free.
const CONE_SHARE: f64 = 0.7;

/// A joint goal this near the start is met already. A spline so small could not be read back reliably.
const NO_MOTION: f64 = 5e-8;

/// Joint values that reach one of the goals.
#[derive(Clone, Debug)]
pub(crate) struct Candidate {
    pub(crate) goal: usize,
    pub(crate) joints: Vec<f64>,
    /// What reaching it would cost without obstacles, the goal's own cost included.
    pub(crate) floor: f64,
    /// Whether pairs that are near there may keep less than their margin.
    pub(super) relax: bool,
}

#[derive(Clone)]
pub(super) enum Place {
    Joints(Vec<f64>),
    Poses(Target, Nearest),
    /// With the reason.
    Unusable(Failure),
}

/// One of the request's goals, checked against the cell.
#[derive(Clone)]
pub(super) struct Checked {
    pub(super) place: Place,
    pub(super) approach: Option<Line>,
    pub(super) cost: f64,
}

impl Checked {
    pub(super) fn target(&self) -> Option<&Target> {
        if let Place::Poses(target, _) = &self.place { Some(target) } else { None }
    }

    /// The pairs that may touch there.
    pub(super) fn contacts(&self) -> &[hyperframes::Pair] {
        self.approach.as_ref().map_or(&[], |line| &line.contacts.pairs)
    }

    /// Why it gave no candidate. Naming the pair that collides takes time, so that is done only if `fully`.
    pub(super) fn fault(&self, robot: &Robot, checker: &mut Checker, name: &str, fully: bool) -> Failure {
        let reason = match &self.place {
            Place::Unusable(failure) => return failure.clone(),
            Place::Poses(_, nearest) if nearest.was_reached() && !fully => {
                "every solution that was found collides".into()
            }
            Place::Poses(target, nearest) => {
                checker.allow_contact(self.contacts());
                nearest.reason(robot, checker, target)
            }
            Place::Joints(_) => "it was not reached".into(),
        };
        checker.forbid_contact();
        Failure::NoSolution(format!("{name}: {reason}"))
    }
}

/// A pose of the tool that leaves its orientation free, with its axis put well inside the cone.
fn within_cone(pose: &PoseGoal, keep: &Keep, robot: &Robot) -> PoseGoal {
    if pose.orientation.is_some() || pose.link.as_deref().is_some_and(|link| Some(link) != robot.tool()) {
        return pose.clone();
    }
    let (axis, direction) = (keep.axis, keep.direction);
    let half_turn = || {
        let across =
            if axis.x.abs() < axis.z.abs() { nalgebra::Vector3::x() } else { nalgebra::Vector3::z() };
        UnitQuaternion::from_scaled_axis(axis.cross(&across).normalize() * std::f64::consts::PI)
    };
    let orientation = Some(UnitQuaternion::rotation_between(&axis, &direction).unwrap_or_else(half_turn));
    PoseGoal { orientation, free_axis: Some(axis), angle_tolerance: CONE_SHARE * keep.cone, ..pose.clone() }
}

impl Job<'_> {
    /// A malformed goal is an error; one that is out of range or in collision is only unusable.
    pub(super) fn check_goals(&mut self, request: &Request) -> Result<Vec<Checked>, Failure> {
        check_goal_count(request.goals.len())?;
        crate::evidence::note(|evidence| evidence.add_goals(&request.goals));
        let check = |(index, goal): (usize, &Goal)| {
            let name = || goal_name(index, request.goals.len());
            let invalid = |fault: String| Failure::Invalid(format!("{}: {fault}", name()));
            let place = match (&goal.reach, &request.keep) {
                (Reach::Poses(poses), keep) => {
                    let kept = keep.as_ref().map(|keep| {
                        poses.iter().map(|pose| within_cone(pose, keep, self.robot)).collect::<Vec<_>>()
                    });
                    Place::Poses(
                        Target::new(self.robot, kept.as_ref().unwrap_or(poses)).map_err(invalid)?,
                        Nearest::default(),
                    )
                }
                (Reach::Joints(joints), _) => {
                    crate::limits::check_values(self.robot.tree(), &name(), joints)?;
                    self.admit_joint_goal(&name(), joints).map_or_else(Place::Unusable, Place::Joints)
                }
                (Reach::Stop, _) => return Err(invalid("a stop must be the only goal".into())),
            };
            if !(0.0..=1e6).contains(&goal.cost) {
                return Err(invalid(format!("cost must be between 0 and 1e6 s, not {}", goal.cost)));
            }
            Ok(Checked {
                place,
                approach: Terms::approach(self.robot, &self.checker, goal).map_err(invalid)?,
                cost: goal.cost,
            })
        };
        request.goals.iter().enumerate().map(check).collect()
    }

    fn admit_joint_goal(&mut self, name: &str, joints: &[f64]) -> Result<Vec<f64>, Failure> {
        let mut joints = self.robot.limits.admit(self.robot.tree(), name, joints, &mut self.notes)?;
        self.robot.turn_endless_toward(&mut joints, &self.start);
        Ok(joints)
    }

    /// Every goal's candidates, the most promising first.
    pub(super) fn candidates(&mut self, goals: &mut [Checked]) -> Vec<Candidate> {
        let joint_goals = goals.iter().enumerate().filter_map(|(goal, checked)| match &checked.place {
            Place::Joints(joints) => Some(Candidate {
                goal,
                joints: joints.clone(),
                floor: self.floor(joints) + checked.cost,
                relax: true,
            }),
            _ => None,
        });
        let mut candidates: Vec<_> = joint_goals.collect();
        if goals.iter().any(|goal| goal.target().is_some()) {
            let strict = self.pose_candidates(goals, false);
            let was_reached =
                |goal: &Checked| matches!(&goal.place, Place::Poses(_, nearest) if nearest.was_reached());
            let must_relax = strict.is_empty() && goals.iter().any(was_reached);
            candidates.extend(if must_relax { self.pose_candidates(goals, true) } else { strict });
        }
        candidates.sort_by(|a, b| a.floor.total_cmp(&b.floor));
        candidates
    }

    /// The pose goals' solutions that keep the margins or, with `relax`, that are only free of contact.
    pub(super) fn pose_candidates(&mut self, goals: &mut [Checked], relax: bool) -> Vec<Candidate> {
        let _span = tracing::info_span!("ik").entered();
        self.checker.forget_ends();
        self.checker.set_ask_solids(true);
        self.checker.set_ignore_margins(relax);
        let candidates = self.solve_poses(goals, relax);
        self.checker.set_ignore_margins(false);
        self.checker.forbid_contact();
        candidates
    }

    /// The same end with one joint turned the long way round, for each joint where the goal allows that.
    pub(super) fn other_turns(&self, goal: &Checked, candidate: &Candidate) -> Vec<Candidate> {
        let (robot, joints) = (self.robot, &candidate.joints);
        let turn = |joint: usize| {
            let value = joints[joint] - std::f64::consts::TAU.copysign(joints[joint] - self.start[joint]);
            let may_turn =
                if goal.target().is_some() { robot.periodic[joint] } else { robot.is_endless(joint) };
            (may_turn && (robot.limits.lower[joint]..=robot.limits.upper[joint]).contains(&value)).then(
                || {
                    let mut joints = joints.clone();
                    joints[joint] = value;
                    Candidate { floor: self.floor(&joints) + goal.cost, joints, ..*candidate }
                },
            )
        };
        (0..robot.dof()).filter_map(turn).collect()
    }

    /// Brings a pose's solution within tolerance in `f64`. A start that is there already need not move.
    pub(super) fn polish(
        &self,
        checked: &Checked,
        candidate: &mut Candidate,
        name: &str,
    ) -> Result<(), Failure> {
        let Some(target) = checked.target() else {
            if !differ(&self.start, &candidate.joints, NO_MOTION) {
                candidate.joints.copy_from_slice(&self.start);
            }
            return Ok(());
        };
        if target.miss(self.robot, &self.start).is_within_tolerance() {
            (candidate.floor, candidate.relax) = (checked.cost, true);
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
            distance(&self.start, joints)
        }
    }
}
