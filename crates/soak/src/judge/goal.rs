//! Whether a state meets a goal.

use std::f64::consts::{PI, TAU};

use serde_json::Value;

use super::{SLACK, same};
use crate::json::{Finding, Json, angle, require, turn};
use crate::model::World;

/// Rounding in forward kinematics, in metres and in radians.
const ROUNDING: f64 = 1e-10;

/// The goal that a result says it reached.
pub(super) fn chosen<'a>(goals: &'a Value, index: &Value) -> Finding<&'a Value> {
    let index = if goals.items().len() == 1 { 0.0 } else { index.number()? };
    goals.items().get(index as usize).ok_or_else(|| format!("there is no goal {index}"))
}

pub(super) fn reached(world: &World, goal: &Value, q: &[f64]) -> Finding {
    if goal == "stop" {
        return Ok(());
    }
    if let Some(joints) = goal.key("joints") {
        let mut wanted = world.admitted(joints)?;
        for ((wanted, value), joint) in wanted.iter_mut().zip(q).zip(&world.planned) {
            if !joint.slides && joint.range.iter().all(|end| end.is_infinite()) {
                *wanted = value + (*wanted - value + PI).rem_euclid(TAU) - PI;
            }
        }
        return same(q, &wanted, SLACK, "the goal");
    }
    if let Some(all) = goal.key("all") {
        return all.items().iter().try_for_each(|goal| reached(world, goal, q));
    }
    let pose = world.poses(q)[world.link_or_tool(&goal["link"])?];
    let miss = pose.translation.distance(goal["position"].vector()?);
    let most = goal.number_at("position_tolerance")?.unwrap_or(1e-4);
    require!(miss <= most + ROUNDING, "the goal's position is missed by {miss:e} m");
    let miss = match (goal.orientation()?, goal.vector_at("free_axis")?) {
        (None, _) => 0.0,
        (Some(wanted), None) => turn(wanted, pose.rotation),
        (Some(wanted), Some(axis)) => {
            let axis = axis / axis.abs().max_element();
            angle(wanted * axis, pose.rotation * axis)
        }
    };
    let most = goal.number_at("angle_tolerance")?.unwrap_or(1e-3);
    require!(miss <= most + ROUNDING, "the goal's orientation is missed by {miss:e} rad");
    Ok(())
}
