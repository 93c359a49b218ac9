//! Straight retreats and approaches.

use parry3d_f64::math::{Pose, Vector};
use serde_json::Value;

use crate::json::{Finding, Json, require, turn};
use crate::model::World;

/// How far a link may be off its line, in metres, and turn on it, in radians.
const OFF_LINE: f64 = 5e-4;
const TURN: f64 = 5e-3;

#[derive(Clone)]
pub(super) struct Line<'a> {
    pub link: usize,
    /// From the motion's end, in the link's frame there.
    pub away: Vector,
    pub touch: Vec<[&'a str; 2]>,
}

pub(super) fn approach<'a>(world: &World, goal: &'a Value) -> Finding<Option<Line<'a>>> {
    let Some(vector) = goal.vector_at("approach")? else { return Ok(None) };
    let posed = world.link_or_tool(&goal.key("all").map_or(goal, |all| &all[0])["link"])?;
    let tool = world.link_or_tool(&Value::Null).ok().filter(|&tool| world.mover(tool) == world.mover(posed));
    Ok(Some(Line { link: tool.unwrap_or(posed), away: -vector, touch: goal["touch"].pairs()? }))
}

/// From the table that has `retreat` and its `touch`.
pub(super) fn retreat<'a>(world: &World, table: &'a Value) -> Finding<Option<Line<'a>>> {
    let Some(away) = table.vector_at("retreat")? else { return Ok(None) };
    Ok(Some(Line { link: world.link_or_tool(&Value::Null)?, away, touch: table["touch"].pairs()? }))
}

impl Line<'_> {
    /// Follows the link's poses inwards from one end of a motion, and counts those that are on the line.
    pub fn count_on(&self, world: &World, poses: impl Iterator<Item = Pose>) -> Finding<usize> {
        let (length, keeps_orientation) = (self.away.length(), world.joints_carrying(self.link) > 3);
        let (mut anchor, mut is_done, mut count) = (None, false, 0);
        for pose in poses {
            let anchor = *anchor.get_or_insert(pose);
            let offset = anchor.inv_mul(&pose).translation;
            let along = offset.dot(self.away) / length;
            let (aside, turned) =
                (offset.cross(self.away).length() / length, turn(anchor.rotation, pose.rotation));
            let is_on = aside <= OFF_LINE * (1.0 + 1e-6)
                && (-OFF_LINE..=length + OFF_LINE).contains(&along)
                && (!keeps_orientation || turned <= TURN * (1.0 + 1e-6));
            is_done |= offset.length() >= length - OFF_LINE;
            require!(is_on || is_done, "the tool is {aside:e} m and {turned:e} rad off its straight line");
            if !is_on {
                break;
            }
            count += 1;
        }
        require!(is_done, "the motion is shorter than its straight line");
        Ok(count)
    }
}
