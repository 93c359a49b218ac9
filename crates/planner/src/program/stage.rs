//! The cell and the robot between two steps of a program.

use nalgebra::Vector3;

use super::{Program, Step};
use crate::admit::admit_load;
use crate::certificate::certify_standing;
use crate::state::moves;
use crate::terms::{Contacts, line_link};
use crate::{Cell, Failure, Goal, Request, Trajectory};

/// The longest dwell, in seconds.
const LONGEST_DWELL: f64 = 1e5;

#[derive(Clone)]
pub(crate) struct Stage {
    pub(crate) cell: Cell,
    pub(crate) joints: Vec<f64>,
    /// What the last goal says of leaving it, and the pairs that may touch until then.
    retreat: Option<Vector3<f64>>,
    retreat_link: Option<String>,
    touch: Vec<[String; 2]>,
    pub(super) notes: Vec<String>,
}

impl Stage {
    pub(crate) fn first(cell: &Cell, program: &Program) -> Result<Self, Failure> {
        let mut notes = Vec::new();
        let joints = cell.robot.limits.admit(cell.robot.tree(), "start", &program.start, &mut notes)?;
        let is_moving = moves(&program.start_velocity) || moves(&program.start_acceleration);
        if is_moving && !matches!(program.steps.first(), Some(Step::Move(_))) {
            return Err(Failure::Invalid("the start is moving, so the first step must have a `goal`".into()));
        }
        let last_move = program.steps.iter().enumerate().rfind(|(_, step)| matches!(step, Step::Move(_)));
        if let Some((index, step @ Step::Move(request))) = last_move
            && request.goals.iter().any(|goal| goal.retreat.is_some())
        {
            return Err(step.blame(
                index,
                Failure::Invalid("its `retreat` begins the next move, and there is none".into()),
            ));
        }
        // A part may be in contact from the outset, if the first move retreats from it.
        let first_move = program
            .steps
            .iter()
            .find_map(|step| if let Step::Move(request) = step { Some(request) } else { None });
        let touch = first_move.map(|request| request.touch.clone()).unwrap_or_default();
        Ok(Self { cell: cell.clone(), joints, retreat: None, retreat_link: None, touch, notes })
    }

    /// Notes that whatever goes wrong next does so in this cell.
    fn enter(&self) {
        crate::evidence::note(|evidence| evidence.stage = Some(self.cell.clone().into()));
    }

    /// Notes that a step which began here failed.
    pub(crate) fn note_failure(&self, failure: &Failure) {
        crate::evidence::note(|evidence| evidence.add_step_start(failure, &self.joints, &self.cell));
    }

    /// A move's request, as it is made from here.
    pub(crate) fn request(&self, request: &Request) -> Request {
        self.enter();
        let mut goals = request.goals.clone();
        goals.iter_mut().for_each(|goal| goal.retreat = None);
        let touch = request
            .touch
            .iter()
            .chain(self.touch.iter().filter(|pair| !request.touch.contains(pair)))
            .cloned()
            .collect();
        Request {
            start: self.joints.clone(),
            retreat: request.retreat.or(self.retreat),
            retreat_link: request.retreat_link.clone().or(self.retreat_link.clone()),
            touch,
            goals,
            running: None,
            ..request.clone()
        }
    }

    pub(crate) fn arrive(&mut self, goal: &Goal, joints: &[f64]) {
        self.joints = joints.to_vec();
        self.retreat =
            goal.retreat.or(goal.approach.filter(|_| !goal.touch.is_empty()).map(|approach| -approach));
        self.retreat_link = line_link(&self.cell.robot, goal).filter(|_| self.retreat.is_some());
        self.touch.clone_from(&goal.touch);
    }

    /// Changes the cell as a step says, and proves nothing.
    pub(crate) fn apply(&mut self, step: &Step) -> Result<(), Failure> {
        match step {
            Step::Attach { object, link } => self.cell.attach(object, link.as_deref(), &self.joints),
            Step::Detach(object) => self.cell.detach(object, &self.joints),
            Step::Lock(values) => self.cell.set_locked(values),
            Step::Dwell(seconds) if !(0.0..=LONGEST_DWELL).contains(seconds) => {
                Err(Failure::Invalid(format!("it must be between 0 and {LONGEST_DWELL} s, not {seconds}")))
            }
            Step::Dwell(_) | Step::Move(_) => Ok(()),
        }
    }

    /// Applies a step that is not a move, and certifies the robot standing still through it.
    pub(crate) fn stand_through(&mut self, step: &Step) -> Result<Trajectory, Failure> {
        let before = matches!(step, Step::Lock(_)).then(|| self.cell.clone());
        self.apply(step)?;
        self.enter();
        let swept = match (step, before) {
            (Step::Lock(values), Some(before)) => {
                Some(before.prove_locked_change(values, &self.joints, &self.touch)?)
            }
            _ => None,
        };
        let (robot, mut checker) = (&*self.cell.robot, self.cell.checker());
        robot.check_can_avoid(&self.cell.scene)?;
        admit_load(robot, &self.joints)?;
        let contacts = Contacts::new(&checker, &self.touch);
        let seconds = if let Step::Dwell(seconds) = step { *seconds } else { 0.0 };
        certify_standing(robot, &mut checker, &self.joints, seconds, contacts)
            .map(|standing| swept.into_iter().fold(standing, Trajectory::after))
            .map_err(|refusal| Failure::NoSolution(refusal.timeless_reason(&checker)))
    }
}
