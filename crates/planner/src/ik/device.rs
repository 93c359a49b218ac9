//! Inverse kinematics on a GPU: the formulas that it runs, and the certifying of what it proposes.

use std::f64::consts::TAU;

use gpu::{Function, Recorded, Type, Value};
use hyperframes::Pair;
use lanes::{Mat3, Ordered, Real, Vec3};
use lm_lbfgs::LmStep;

use super::problems::{POSE_WEIGHT, SolverBox, add_pose_cost};
use super::residuals::Kinematics;
use super::solver::{ESCAPE_ITERATIONS, ITERATIONS, RETURN_ITERATIONS, damping, settle};
use super::target::{Aim, Orientation};
use super::{SAME_SOLUTION, Solver, Target, seed_in_range};
use crate::gpu::backend::source::Source;
use crate::joints::{differ, squared_distance};
use crate::{Cell, Failure, IkRequest, IkSolutions, Robot};

/// The vectors in an [`Aim`].
const AIM_VECTORS: usize = 5;

impl Target {
    /// A number for each pose. Targets that are [`Self::is_like`] each other have the same.
    pub(crate) fn kind(&self) -> impl Iterator<Item = usize> {
        self.0.iter().map(|link| 3 * link.body + link.orientation as usize)
    }

    /// The bodies that are in the same place in every solution.
    pub(crate) fn fixed_bodies(&self) -> impl Iterator<Item = usize> {
        let links = self.0.iter().filter(|link| link.orientation == Orientation::Full && !self.has_room());
        links.map(|link| link.body)
    }

    /// What the recorded functions take as `aim`.
    pub(crate) fn aim_numbers(&self) -> impl Iterator<Item = f64> {
        let vectors = |Aim { origin, position, turn }| [origin, position, turn.x, turn.y, turn.z];
        self.0.iter().flat_map(move |link| vectors(link.aim)).flat_map(Vec3::to_array)
    }

    /// Adds the parameter `aim`, and returns what writes the residuals and their Jacobian for it.
    fn recorded_residuals(
        &self,
        robot: &Robot,
        f: &Function,
    ) -> impl FnOnce(&[Value], &mut [Value], &mut [Value]) {
        let vectors = f.vectors("aim", &Type::Scalar.array(3 * AIM_VECTORS * self.0.len()));
        let aim = |&[origin, position, x, y, z]: &[Vec3<Value>; AIM_VECTORS]| Aim {
            origin,
            position,
            turn: Mat3 { x, y, z },
        };
        let mut scratch = Kinematics::new(robot.tree());
        scratch.aims = vectors.as_chunks().0.iter().map(aim).collect();
        move |q, residuals, jacobian| {
            self.residuals::<Recorded>(f, robot.tree(), &mut scratch, q, residuals, jacobian)
        }
    }

    /// The functions that `ik.wgsl` calls, for all targets that are like this one.
    pub(crate) fn record(&self, robot: &Robot) -> Result<Source, problem::Error> {
        let (dof, solver_box) = (robot.dof(), SolverBox::new(robot));
        let (joints, bounds) = (Type::Scalar.array(dof), solver_box.bounds());
        let mut source = Source::new(robot.tree(), bounds);
        source.loadable("Aim", "aim_at", "AIM_QUADS", self.aim_numbers().count());
        source.count("ITERATIONS", ITERATIONS as usize);
        source.count("RETURN_ITERATIONS", RETURN_ITERATIONS as usize);
        source.count("ESCAPE_ITERATIONS", ESCAPE_ITERATIONS as usize);
        source.number("POSE_WEIGHT", POSE_WEIGHT);

        let mut lm = LmStep::new(self.rows(), bounds, damping())?;
        let begin = Function::new("lm_begin");
        let first = lm.begin::<Recorded>(&begin, &begin.parameter("q", &joints));
        let state = Type::Scalar.array(first.len());
        source.add(&begin.returning(&state, first));
        source.record("lm_step", state.clone(), |f| {
            let mut state = f.parameter("lm", &state);
            lm.advance::<Recorded>(f, &mut state, self.recorded_residuals(robot, f));
            state
        });
        // A joint that the solver does not bound comes out on the turn that is nearest.
        source.record_joints("lm_end", |f| {
            let (state, near) = (f.parameter("lm", &state), f.scalars("near", dof));
            let turned = |joint: usize| {
                let q = Recorded::load(f, &state[joint]);
                let turns = ((near[joint] - q) * Real::splat(f, 1.0 / TAU)).round();
                let is_unbounded = robot.periodic[joint] && bounds.lower[joint].is_infinite();
                if is_unbounded { turns.mul_add(Real::splat(f, TAU), q) } else { q }
            };
            (0..dof).map(turned).collect()
        });
        source.record_several("add_pose_cost", |f| {
            let (mut residuals, mut jacobian) =
                (vec![Value::default(); self.rows()], vec![Value::default(); self.rows() * dof]);
            let q = f.parameter("q", &joints);
            self.recorded_residuals(robot, f)(&q, &mut residuals, &mut jacobian);
            let (cost, mut gradient) = (f.scalar("cost"), f.parameter("gradient", &joints));
            let cost = add_pose_cost(cost, &residuals, &jacobian, &mut gradient);
            [gradient.iter().map(|slope| Recorded::load(f, slope)).collect(), vec![cost]]
        });
        Ok(source)
    }
}

/// One request's certified solutions so far.
pub(crate) struct Gathering {
    pub(crate) near: Vec<f64>,
    pub(crate) targets: Vec<Target>,
    pub(crate) wanted: usize,
    /// Whether the pose itself puts a link within its margin, so that no solution can keep that.
    pub(crate) is_relaxed: bool,
    /// With its distance from `near`, and its goal.
    solutions: Vec<(f64, usize, Vec<f64>)>,
}

impl Gathering {
    pub(crate) fn new(cell: &Cell, request: &IkRequest) -> Result<Self, Failure> {
        let targets = cell.ik_targets(request)?;
        let near = seed_in_range(&cell.robot, request.start.as_deref());
        Ok(Self { near, targets, wanted: request.solutions, is_relaxed: false, solutions: Vec::new() })
    }

    pub(crate) fn count(&self) -> usize {
        self.solutions.len()
    }

    /// Keeps the first proposals that are new, and reach their goal clear of everything in exact arithmetic.
    pub(crate) fn certify<'a>(&mut self, cell: &Cell, proposals: impl Iterator<Item = (usize, &'a [f32])>) {
        let (robot, mut checker) = (&*cell.robot, cell.checker());
        for (goal, proposal) in proposals.filter(|(_, q)| q.iter().all(|value| value.is_finite())) {
            let (target, mut q) =
                (&self.targets[goal], proposal.iter().map(|&value| value.into()).collect::<Vec<_>>());
            settle(robot, &self.near, &mut q);
            let is_new = self.solutions.iter().all(|(_, _, known)| differ(known, &q, SAME_SOLUTION));
            if !(is_new && Solver::polish(robot, target, &mut q).is_within_tolerance()) {
                continue;
            }
            let mut admitted = checker.admit_end(&q, self.is_relaxed);
            if let Err(contact) = admitted
                && let Pair::Object(link, _) = contact.pair
                && !self.is_relaxed
                && self.solutions.is_empty()
                && self.targets.len() == 1
                && target.fixed_bodies().any(|body| body == robot.model.links()[link].frame().body)
            {
                self.is_relaxed = true;
                admitted = checker.admit_end(&q, true);
            }
            checker.forget_ends();
            if admitted.is_ok() {
                self.solutions.push((squared_distance(&q, &self.near), goal, q));
            }
            if self.solutions.len() == self.wanted {
                break;
            }
        }
    }

    pub(crate) fn into_solutions(self) -> IkSolutions {
        IkSolutions::new(self.solutions, self.is_relaxed, false)
    }
}
