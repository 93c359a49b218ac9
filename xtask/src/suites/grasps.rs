//! Lists of pose goals such as a grasp planner proposes, with no regard for reach or obstacles.

use std::f64::consts::PI;

use anyhow::{Context, Result};
use planner::nalgebra::{Isometry3, Quaternion, Translation3, UnitQuaternion, Vector3};
use rand::{Rng, RngExt};
use serde::Deserialize;
use serde_json::Value;

use super::pose_goal;

#[derive(Deserialize)]
struct Goal {
    position: [f64; 3],
    quat_xyzw: [f64; 4],
}

/// `count` grasps of whatever lies `depth` metres along the tool's z at `goal`, which is one of them.
///
/// The others come from any side, tilt by up to 0.4 rad, stand back by up to 3 cm, and may swap the fingers.
pub fn candidates(goal: &Value, depth: f64, count: usize, random: &mut impl Rng) -> Result<Vec<Value>> {
    let Goal { position, quat_xyzw } = Goal::deserialize(goal).context("reading a pose goal")?;
    let rotation = UnitQuaternion::from_quaternion(Quaternion::from(quat_xyzw));
    let object = Vector3::from(position) + rotation * Vector3::z() * depth;
    let grasp = |_| {
        let side = UnitQuaternion::from_euler_angles(0.0, 0.0, random.random_range(-PI..PI));
        let swap = if random.random() { PI } else { 0.0 };
        let tilt = UnitQuaternion::from_euler_angles(0.0, random.random_range(-0.4..0.4), swap);
        let back = Translation3::new(0.0, 0.0, -depth - random.random_range(0.0..0.03));
        pose_goal(Isometry3::from_parts(object.into(), side * rotation * tilt) * back)
    };
    let mut goals: Vec<Value> = (1..count).map(grasp).collect();
    goals.insert(random.random_range(0..count), goal.clone());
    Ok(goals)
}
