//! Programs: moves, grasps and waits, planned as one trajectory.

mod branches;
mod stage;

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;

use crate::certificate::ROOM_TO_JOIN;
use crate::deadline::Deadline;
use crate::plan::Candidate;
use crate::{Cell, Failure, Request, Trajectory};
pub(crate) use stage::Stage;

/// The most steps in a program.
const MOST_STEPS: usize = 1000;
/// How many choices of IK branches are kept at each move: at first, and each time that all were dead ends.
const WIDTHS: [usize; 3] = [4, 24, 200];
/// How many whole choices of branches are planned, while the best so far has failed or takes this many times
/// the next one's least time.
const MOST_CHOICES: usize = 3;
const FAR_OFF: f64 = 1.35;

/// One step of a [`Program`].
#[derive(Clone, Debug, PartialEq)]
#[allow(clippy::large_enum_variant, reason = "most steps are moves")]
pub enum Step {
    /// A motion from where the robot is. The request's start, seed and timeout are the program's to set.
    ///
    /// It leaves along its own `retreat`, or else that of the goal before. If that goal has pairs that may
    /// touch, they still may on the retreat, which by default is its approach backwards.
    Move(Request),
    /// Takes an object of the scene into the hold of a link, or of the tool.
    #[allow(missing_docs)]
    Attach { object: String, link: Option<String> },
    /// Leaves a held object where it is.
    Detach(String),
    /// Moves joints that are not planned, such as a gripper's, while the arm stands still. Their way is
    /// proven clear, but takes no time: follow it with a dwell for as long as the gripper needs.
    Lock(BTreeMap<String, f64>),
    /// Stands still for this many seconds.
    Dwell(f64),
}

impl Step {
    /// Its key in a task file.
    pub(crate) fn key(&self) -> &'static str {
        match self {
            Self::Move(_) => "goal",
            Self::Attach { .. } => "attach",
            Self::Detach(_) => "detach",
            Self::Lock(_) => "locked",
            Self::Dwell(_) => "dwell",
        }
    }

    /// Names this step, at `index`, in a failure.
    pub(crate) fn blame(&self, index: usize, failure: Failure) -> Failure {
        failure.within(format_args!("steps[{index}] ({})", self.key()))
    }
}

/// Steps that are run one after another.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    /// A value for each planned joint.
    pub start: Vec<f64>,
    /// At rest if absent. If the robot is moving, the first step must be a move.
    pub start_velocity: Option<Vec<f64>>,
    /// Zero if absent.
    pub start_acceleration: Option<Vec<f64>>,
    /// At least one.
    pub steps: Vec<Step>,
    /// With the rest of the program, it fixes the result.
    pub seed: u64,
    /// After this, each remaining move gets one brief search, and is not optimised.
    pub timeout: Option<Duration>,
}

/// When one step happens.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Event {
    /// The step's place in the program.
    pub step: usize,
    /// `goal`, `attach`, `detach`, `locked` or `dwell`.
    pub kind: &'static str,
    /// When the step begins, in seconds.
    pub start: f64,
    /// When it is done: for a goal, when the robot arrives.
    pub time: f64,
    /// The object that is attached or detached.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<String>,
    /// For a list of goals, the one that is reached.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub goal_index: Option<usize>,
}

/// A certified run of a [`Program`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Cycle {
    /// All of it, on one clock.
    pub motion: Trajectory,
    /// One for each step.
    pub events: Vec<Event>,
    /// Whether the timeout ended any work.
    pub cut_short: bool,
    /// What the caller should know.
    pub notes: Vec<String>,
    /// For each step, the cell that it runs in and its own certified motion.
    pub(crate) legs: Vec<(Cell, Trajectory)>,
}

impl Cycle {
    fn moving_time(&self) -> f64 {
        self.events.iter().filter(|event| event.kind == "goal").map(|event| event.time - event.start).sum()
    }

    /// The cell as the program leaves it.
    pub fn last_cell(&self) -> &Cell {
        &self.legs[self.legs.len() - 1].0
    }
}

/// A program being planned.
struct Run<'a> {
    program: &'a Program,
    deadline: Deadline,
}

impl Cell {
    /// Plans a program. IK branches are chosen for the least time over all of it.
    ///
    /// A failure names its step, and nothing of the program is returned.
    pub fn plan_program(&self, program: &Program) -> Result<Cycle, Failure> {
        let _span = tracing::info_span!("program").entered();
        if !(1..=MOST_STEPS).contains(&program.steps.len()) {
            return Err(Failure::Invalid(format!(
                "there must be from 1 to {MOST_STEPS} steps, not {}",
                program.steps.len()
            )));
        }
        let (run, first) =
            (Run { program, deadline: Deadline::after(program.timeout) }, Stage::first(self, program)?);
        let mut choices = run.choose_branches(&first, WIDTHS[0]);
        for width in &WIDTHS[1..] {
            if matches!(&choices, Err(dead_end) if dead_end.may_be_avoidable) && !run.deadline.has_passed() {
                choices = run.choose_branches(&first, *width);
            }
        }
        let excuse = |failure| run.excuse(failure);
        let choices = choices.map_err(|dead_end| excuse(dead_end.failure))?;
        let mut outcome = run.plan(&first, &choices[0].1);
        for (floor, ends) in choices.iter().take(MOST_CHOICES).skip(1) {
            let seconds = outcome.as_ref().map_or(f64::INFINITY, Cycle::moving_time);
            if seconds > FAR_OFF * floor && !run.deadline.has_passed() {
                let quicker = run.plan(&first, ends).ok().filter(|cycle| cycle.moving_time() < seconds);
                outcome = quicker.map_or(outcome, Ok);
            }
        }
        outcome.iter_mut().for_each(|cycle| cycle.cut_short = run.deadline.cut_short());
        outcome.map_err(excuse)
    }
}

impl Run<'_> {
    /// Tells of a timeout after the step's name, with which a reason must begin.
    fn excuse(&self, failure: Failure) -> Failure {
        if let Failure::NoSolution(reason) = &failure
            && let Some((step, why)) = reason.split_once(": ")
        {
            return self.deadline.excuse(Failure::NoSolution(why.into())).within(step);
        }
        self.deadline.excuse(failure)
    }

    /// The request for the move at `index`, from a stage.
    fn request(&self, stage: &Stage, index: usize, request: &Request) -> Request {
        let seed = self.program.seed.wrapping_mul(MOST_STEPS as u64).wrapping_add(index as u64);
        let rates = |rates: &Option<Vec<f64>>| rates.clone().filter(|_| index == 0);
        let (start_velocity, start_acceleration) =
            (rates(&self.program.start_velocity), rates(&self.program.start_acceleration));
        Request {
            seed,
            timeout: self.deadline.time_left(),
            start_velocity,
            start_acceleration,
            ..stage.request(request)
        }
    }

    /// Plans every step, with each move going to its end in `ends`.
    fn plan(&self, first: &Stage, ends: &[Candidate]) -> Result<Cycle, Failure> {
        let prove = |mut cycle: Cycle| {
            let legs = cycle.legs.iter().zip(&cycle.events);
            let parts = legs.map(|((cell, motion), event)| (cell, motion, [event.start, event.time]));
            cycle.motion.prove_joined(&first.cell, parts).map(|()| cycle)
        };
        prove(self.plan_legs(first.clone(), ends, false)?)
            .or_else(|failure| prove(self.plan_legs(first.clone(), ends, true).map_err(|_| failure)?))
    }

    /// The limits of the joined motion are still to be proven. With `leaves_room`, the moves that do not begin
    /// at time 0 stay just below their limits.
    fn plan_legs(&self, mut stage: Stage, ends: &[Candidate], leaves_room: bool) -> Result<Cycle, Failure> {
        let mut is_late = false;
        let (mut ends, mut legs, mut events) = (ends.iter(), Vec::new(), Vec::<Event>::new());
        let mut notes = std::mem::take(&mut stage.notes);
        for (index, step) in self.program.steps.iter().enumerate() {
            let (mut goal_index, mut object) = (None, None);
            let blame = |stage: &Stage, failure| {
                stage.note_failure(&failure);
                step.blame(index, failure)
            };
            let motion = if let Step::Move(request) = step {
                let mut asked = self.request(&stage, index, request);
                if leaves_room && is_late {
                    asked.speed_scale = Some(asked.speed_scale.unwrap_or(1.0) * ROOM_TO_JOIN);
                }
                let plan = stage.cell.plan_to(&asked, ends.next());
                let mut plan = plan.map_err(|failure| blame(&stage, failure))?;
                plan.motion.terms.speed_scale = request.speed_scale;
                stage.arrive(
                    &request.goals[plan.goal_index],
                    plan.motion.spline().rows().last().unwrap_or_default(),
                );
                goal_index = (request.goals.len() > 1).then_some(plan.goal_index);
                self.deadline.include(plan.cut_short);
                notes.extend(plan.notes.iter().map(|note| format!("steps[{index}]: {note}")));
                plan.motion
            } else {
                if let Step::Attach { object: name, .. } | Step::Detach(name) = step {
                    object = Some(name.clone());
                }
                stage.stand_through(step).map_err(|failure| blame(&stage, failure))?
            };
            events.push(Event { step: index, kind: step.key(), start: 0.0, time: 0.0, object, goal_index });
            is_late |= motion.duration() > 0.0;
            legs.push((stage.cell.clone(), motion));
        }
        let motion = join(&legs, &mut events)
            .ok_or_else(|| Failure::NoSolution("the steps' motions could not be joined".into()))?;
        Ok(Cycle { motion, events, cut_short: false, notes, legs })
    }
}

/// By halves, so that the time grows little faster than the number of legs. Each leg's event gets its times
/// by the same sums as its knots, so that they round alike.
fn join(legs: &[(Cell, Trajectory)], events: &mut [Event]) -> Option<Trajectory> {
    if let [(_, motion)] = legs {
        events[0].time = motion.duration();
        return Some(motion.clone());
    }
    let half = Some(legs.len() / 2).filter(|&half| half > 0)?;
    let (earlier, later) = events.split_at_mut(half);
    let (first, second) = (join(&legs[..half], earlier)?, join(&legs[half..], later)?);
    for event in later {
        event.start += first.duration();
        event.time += first.duration();
    }
    first.then(&second)
}
