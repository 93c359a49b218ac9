//! A held part, a cone, a moving start and tight torque limits, each against the same tasks without it.

use std::sync::Arc;

use anyhow::{Context, Result};
use planner::controller::Motion;
use planner::nalgebra::{Isometry3, Point3, Vector3};
use planner::{Cell, CheckRequest, Held, Keep, Request, Robot, Shape};
use rand::{Rng, RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::json;

use super::goal_lists::HAND_TO_GRASP;
use super::session::{Session, timed};
use super::targets::Measured;
use super::targets::Target::{AtLeast, Unset, Within};
use crate::statistics::{mean, percentile};
use crate::suites::Task;
use crate::suites::cases::{self, Case};
use crate::table::Unit;

const HAND: [&str; 3] = ["panda_hand", "panda_leftfinger", "panda_rightfinger"];
/// A bar across the hand, in metres and kilograms.
const PART: [f64; 3] = [0.08, 0.03, 0.03];
const PART_MASS: f64 = 1.0;
/// MotionBenchMaker's goals have the fingers around one of these, with its centre within this many metres.
const GRASPABLE: [&str; 2] = ["Can", "Cube"];
const GRASPED: f64 = 0.08;
/// In radians.
const CONE: f64 = 0.2;
/// The most that a joint starts with, as a share of its velocity limit.
const START_SPEED: f64 = 0.5;
/// The Panda's own limits in N m, and the share of them that is left.
const TORQUES: [f64; 7] = [87.0, 87.0, 87.0, 87.0, 12.0, 12.0, 12.0];
const TORQUE_SHARE: f64 = 0.6;

/// What is added to a task of the Panda's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Demand {
    HeldPart,
    Cone,
    MovingStart,
    TakeOver,
    Torque,
}

impl Demand {
    pub const ALL: [Self; 5] = [Self::HeldPart, Self::Cone, Self::MovingStart, Self::TakeOver, Self::Torque];

    pub fn name(self) -> &'static str {
        match self {
            Self::HeldPart => "held-part",
            Self::Cone => "cone",
            Self::MovingStart => "moving-start",
            Self::TakeOver => "take-over",
            Self::Torque => "torque",
        }
    }

    fn note(self) -> String {
        match self {
            Self::HeldPart => {
                format!(
                    "The held part is a box of {PART:?} m and {PART_MASS} kg, between the fingertips. The object that \
                     a MotionBenchMaker goal grasps is taken out, with the part and without."
                )
            }
            Self::Cone => format!(
                "The cone is {CONE} rad, about the one axis of the tool that is the same at both ends."
            ),
            Self::MovingStart => format!(
                "In a moving start, each joint has a random velocity of up to {START_SPEED} of its limit. Starts from \
                 which the arm cannot brake in time still count as valid."
            ),
            Self::TakeOver => {
                "A take-over turns back to the start at a random time of the task's own trajectory. It \
                               is set beside a plan from rest at the same place."
                    .into()
            }
            Self::Torque => format!(
                "Torque limits are {TORQUE_SHARE} of the Panda's, and only the tasks whose unconstrained plan breaks \
                 them are counted."
            ),
        }
    }

    /// The case with this demand, or nothing where it does not apply. `plain` is changed to stay comparable.
    fn add(self, plain: &mut Case, weak: &Arc<Robot>, random: &mut impl Rng) -> Result<Option<Case>> {
        let (mut case, robot) = (plain.clone(), plain.cell.robot().clone());
        match self {
            Self::HeldPart => {
                let grasp =
                    robot.tree().link_pose(&plain.end, HAND[0])? * Point3::new(0.0, 0.0, HAND_TO_GRASP);
                for object in case.cell.scene().objects() {
                    let is_near =
                        (Isometry3::from(object.pose).translation.vector - grasp.coords).norm() < GRASPED;
                    if is_near && GRASPABLE.iter().any(|kind| object.name.starts_with(kind)) {
                        plain.cell.remove_object(&object.name)?;
                    }
                }
                case.cell = plain.cell.clone();
                case.cell.hold(Held {
                    name: "part".into(),
                    shape: Shape::Box { lengths: PART },
                    link: HAND[0].into(),
                    pose: Isometry3::translation(0.0, 0.0, HAND_TO_GRASP).into(),
                    touch: HAND.map(Into::into).into(),
                    margin: None,
                })?;
                case.cell.set_mass("part", PART_MASS)?;
            }
            Self::Cone => {
                let tool = robot.tool().context("the robot has no tool")?;
                let turn = |q| robot.tree().link_pose(q, tool).map(|pose| pose.rotation);
                let (first, last) = (turn(&plain.request.start)?, turn(&plain.end)?);
                let axis = *(first.inverse() * last).axis().unwrap_or(Vector3::z_axis());
                case.request.keep = Some(Keep { axis, direction: first * axis, cone: CONE });
            }
            Self::MovingStart => {
                let velocity = |limit: &f64| limit * random.random_range(-START_SPEED..START_SPEED);
                case.request.start_velocity = Some(robot.limits().velocity.iter().map(velocity).collect());
            }
            Self::TakeOver => {
                let Ok(plan) = plain.cell.plan(&plain.request) else { return Ok(None) };
                let at = plan.motion.duration() * random.random_range(0.0..1.0);
                case.end = plain.request.start.clone();
                case.request = Request::taking_over(plan.motion.spline(), at, case.end.clone());
                plain.request = Request::new(case.request.start.clone(), case.end.clone());
            }
            Self::Torque => {
                let Ok(plan) = plain.cell.plan(&plain.request) else { return Ok(None) };
                case.cell = Cell::new(weak.clone(), plain.cell.scene().clone());
                let motion = Motion::Spline(plan.motion.spline().clone());
                if case.cell.check(&CheckRequest::default(), &motion)?.outcome.is_ok() {
                    return Ok(None);
                }
            }
        }
        Ok(case.has_valid_ends(&case.cell).then_some(case))
    }

    /// The share solved has a target only on MotionBenchMaker's tasks, which are known to have solutions.
    pub fn measure(self, session: &mut Session, name: &str, tasks: &[Task], is_mbm: bool) -> Result<()> {
        let torques = TORQUES.map(|torque| TORQUE_SHARE * torque);
        let weak = cases::robot(&tasks[0], |keys| keys["limits"]["effort"] = json!(torques))?;
        let (mut random, mut runs) = (Pcg64Mcg::seed_from_u64(0), Vec::new());
        for mut plain in Case::all(tasks)? {
            let Some(case) = self.add(&mut plain, &weak, &mut random)? else { continue };
            let run = [&case, &plain]
                .map(|case| timed(|| case.cell.plan(&case.request).map(|plan| plan.motion.duration())));
            if let (Err(failure), _) = &run[0] {
                session.failed(name, &case.name, failure);
            }
            runs.push(run);
        }
        let row = |what: &str, unit, [with, without]: [f64; 2]| {
            Measured::new(what, unit, with).against(without, "without")
        };
        let latency = |percent| [0, 1].map(|side| percentile(runs.iter().map(|run| run[side].1), percent));
        let solved = [0, 1].map(|side| mean(runs.iter().map(|run| f64::from(run[side].0.is_ok()))));
        let both = || {
            runs.iter()
                .filter_map(|[with, without]| Some([*with.0.as_ref().ok()?, *without.0.as_ref().ok()?]))
        };
        let must_solve = is_mbm && !matches!(self, Self::Cone | Self::Torque);
        let rows = [
            (row("median", Unit::Latency, latency(50.0)), Within(3.0)),
            (row("95th percentile", Unit::Latency, latency(95.0)), Unset),
            (
                row(&format!("solved of {} with valid ends", runs.len()), Unit::Share, solved),
                if must_solve { AtLeast(0.98) } else { Unset },
            ),
            (row("mean motion", Unit::Motion, [0, 1].map(|side| mean(both().map(|pair| pair[side])))), Unset),
        ];
        session.library_rows(name, rows);
        session.targets.table.note(self.note());
        Ok(())
    }
}
