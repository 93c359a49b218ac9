//! A stick figure for an arm that has no solids, and would otherwise not be seen.

use hyperframes::{Pose, Shape, Vec3};
use planner::Robot;
use planner::nalgebra::{Isometry3, UnitQuaternion, Vector3};

/// A stick's radius, as a share of the longest stick.
const THICKNESS: f64 = 0.04;

/// Each with its body, and its pose there: from a joint to the next ones, and to the body's frames.
pub(crate) fn sticks(robot: &Robot) -> Vec<(usize, Shape, Pose<f64>)> {
    let (tree, bodies) = (robot.tree(), robot.tree().bodies());
    let arm_of = |body: usize| {
        std::iter::successors(Some(body), |&body| Some(bodies[body].parent).filter(|&parent| parent > 0))
            .last()
    };
    let solid: Vec<_> =
        robot.collision_model().links().iter().map(|link| arm_of(link.frame().body)).collect();
    let joints =
        bodies[1..].iter().map(|body| (body.parent, body.placement.map(|entry| entry.get()).translation));
    let frames = tree.frame_names().filter_map(|name| tree.frame(name));
    let ends: Vec<_> = (joints.chain(frames.map(|frame| (frame.body, frame.pose.translation))))
        .filter(|&(body, _)| body > 0 && !solid.contains(&arm_of(body)))
        .collect();
    let radius = THICKNESS * ends.iter().map(|(_, end)| end.norm()).fold(0.0, f64::max);
    let stick = |(body, Vec3 { x, y, z })| {
        let end = Vector3::new(x, y, z);
        let turn = UnitQuaternion::rotation_between(&Vector3::z(), &end).unwrap_or_default();
        // A frame at the joint itself marks it with a ball.
        let radius = if end.norm() < radius { 1.6 * radius } else { radius };
        let pose = Isometry3::from_parts((end / 2.0).into(), turn).into();
        (body, Shape::Capsule { radius, length: end.norm() }, pose)
    };
    ends.into_iter().map(stick).collect()
}
