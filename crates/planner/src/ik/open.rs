//! The `ik` job's problem, open to any optimizer.

use hyperframes::{Checker, Penalty};
use lanes::Block;
use problem::{Bounds, LeastSquares, Objective};

use super::problems::POSE_WEIGHT;
use super::residuals::Kinematics;
use super::target::Target;
use crate::failure::describe;
use crate::{Cell, Failure, PoseGoal, Robot};

/// One goal's inverse kinematics. The variables are the planned joints, within their limits.
///
/// As [`LeastSquares`], it is the pose error alone, in metres. As an [`Objective`], it also has the
/// collision penalty.
pub struct IkProblem<'a> {
    robot: &'a Robot,
    target: Target,
    scratch: Kinematics<f64>,
    checker: Checker<'a>,
    penalty: Penalty,
    slopes: Vec<Block>,
    residuals: Vec<f64>,
    jacobian: Vec<f64>,
}

impl Cell {
    /// The problem of reaching all of `poses` at once.
    pub fn ik_problem(&self, poses: &[PoseGoal]) -> Result<IkProblem<'_>, Failure> {
        let robot = &*self.robot;
        robot.check_can_avoid(&self.scene)?;
        let target = Target::new(robot, poses).map_err(|fault| Failure::Invalid(format!("goal: {fault}")))?;
        Ok(IkProblem {
            robot,
            scratch: Kinematics::aimed_at(robot.tree(), &target),
            checker: self.checker(),
            penalty: Penalty::new(robot.model.cover_excess()),
            slopes: vec![Block::default(); robot.dof()],
            residuals: vec![0.0; target.rows()],
            jacobian: vec![0.0; target.rows() * robot.dof()],
            target,
        })
    }
}

impl IkProblem<'_> {
    /// The middle of the joints' ranges.
    pub fn first_guess(&self) -> Vec<f64> {
        super::seed_in_range(self.robot, None)
    }

    /// Whether `q` reaches the poses within their tolerances, whatever it collides with.
    pub fn reaches(&self, q: &[f64]) -> bool {
        q.len() == self.robot.dof() && self.target.miss(self.robot, q).is_within_tolerance()
    }

    /// Proves that `q` is in range, reaches the poses, and keeps the margins.
    pub fn certify(&mut self, q: &[f64]) -> Result<(), Failure> {
        // A start is forgiven a slight overshoot, but this very state is what the caller will use.
        if self.robot.limits.admit(self.robot.tree(), "the solution", q, &mut Vec::new())? != q {
            return Err(Failure::Invalid("the solution is just outside a joint's range".into()));
        }
        let miss = self.target.miss(self.robot, q);
        if !miss.is_within_tolerance() {
            return Err(Failure::NoSolution(format!("the solution is {miss}")));
        }
        let admitted = self.checker.admit_end(q, false);
        self.checker.forget_ends();
        admitted.map_err(|near| Failure::NoSolution(describe(&self.checker, near)))
    }
}

impl LeastSquares for IkProblem<'_> {
    fn dimension(&self) -> usize {
        self.robot.dof()
    }

    fn residual_count(&self) -> usize {
        self.target.rows()
    }

    fn evaluate(&mut self, x: &[f64], residuals: &mut [f64], jacobian: &mut [f64]) {
        self.target.residuals::<f64>((), self.robot.tree(), &mut self.scratch, x, residuals, jacobian);
    }

    fn bounds(&self) -> Option<Bounds<'_>> {
        Some(self.robot.limits.bounds())
    }
}

impl Objective for IkProblem<'_> {
    fn dimension(&self) -> usize {
        self.robot.dof()
    }

    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64]) -> f64 {
        let Self { robot, target, scratch, checker, penalty, slopes, residuals, jacobian } = self;
        target.residuals::<f64>((), robot.tree(), scratch, x, residuals, jacobian);
        checker
            .joints_mut()
            .iter_mut()
            .zip(x)
            .for_each(|(block, &value)| *block = Block::splat(value as f32));
        let depths = penalty.evaluate(checker, 1, &Default::default(), slopes)[0];
        for (joint, (sum, slope)) in gradient.iter_mut().zip(&*slopes).enumerate() {
            let by_pose: f64 =
                residuals.iter().zip(jacobian[joint..].iter().step_by(x.len())).map(|(r, j)| r * j).sum();
            *sum = 2.0 * POSE_WEIGHT * by_pose + f64::from(slope[0]);
        }
        POSE_WEIGHT * residuals.iter().map(|residual| residual * residual).sum::<f64>() + f64::from(depths)
    }

    fn bounds(&self) -> Option<Bounds<'_>> {
        Some(self.robot.limits.bounds())
    }
}
