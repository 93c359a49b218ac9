//! A front: every member's motion, waypoints and objectives.

use serde_json::Value;

use super::{Leg, SLACK, at_rest, goal, same, trajectory};
use crate::json::{Finding, Json, require};
use crate::model::{Loads, Spline, State, World};

/// Of Simpson's rule, in each piece.
const PANELS: usize = 48;
/// The share by which a stated integral may be off.
const INTEGRAL_SLACK: f64 = 1e-3;

pub(super) fn judge(world: &World, task: &Value, result: &Value) -> Finding {
    let members = result["front"].items();
    let chosen = members.get(result["chosen"].number()? as usize).ok_or("no member is chosen")?;
    require!(chosen["spline"] == result["spline"], "the spline is not the chosen member's");
    let durations = members.iter().map(|member| member["duration"].as_f64());
    require!(durations.is_sorted(), "the front is not in order of duration");
    for (index, member) in members.iter().enumerate() {
        judge_member(world, task, member).map_err(|fault| format!("front[{index}]: {fault}"))?;
    }
    Ok(())
}

fn judge_member(world: &World, task: &Value, member: &Value) -> Finding {
    let (spline, times) = (trajectory(member)?, member["waypoint_times"].numbers()?);
    let waypoints = task["waypoints"].items();
    require!(times.len() == waypoints.len() && !times.is_empty(), "not every waypoint has a time");
    same(&[times[0], times[times.len() - 1]], &spline.ends(), SLACK, "the ends of the waypoints' times")?;
    spline.ends().iter().try_for_each(|&time| at_rest(&spline.state(time)[1..3]))?;
    for (waypoint, &time) in waypoints.iter().zip(&times) {
        let q = spline.position(time);
        match waypoint {
            Value::Array(_) => same(&q, &world.admitted(waypoint)?, SLACK, "a waypoint")?,
            _ => goal::reached(world, waypoint, &q)?,
        }
    }
    let [least, most] =
        task["pareto"].key("segment_seconds").map_or(Ok([0.0, f64::INFINITY]), Json::array)?;
    for seconds in times.windows(2).map(|pair| pair[1] - pair[0]) {
        require!((least - SLACK..=most + SLACK).contains(&seconds), "a segment takes {seconds} s");
    }
    Leg::new(world, &spline, member).judge()?;
    // Dry friction makes the effort jump, which Simpson's rule cannot follow.
    let is_smooth = task["robot"].items().iter().all(|robot| robot["friction"] != true);
    for (key, found) in ["jerk", "energy"].into_iter().zip(integrals(world, &spline)) {
        if let Some(stated) = member.number_at(key)?.filter(|_| is_smooth || key == "jerk") {
            require!(
                (stated - found).abs() <= INTEGRAL_SLACK * found + SLACK,
                "its {key} is {found}, not {stated}"
            );
        }
    }
    Ok(())
}

/// Of the squared jerks and the squared efforts.
fn integrals(world: &World, spline: &Spline) -> [f64; 2] {
    let (mut sums, mut state, mut poses, mut loads) =
        ([0.0; 2], State::default(), Vec::new(), Loads::default());
    for (span, [from, to]) in spline.spans(spline.ends()) {
        let width = (to - from) / PANELS as f64;
        for node in 0..=PANELS {
            spline.state_into(span, from + width * node as f64, &mut state);
            world.place(&state[0], &mut poses);
            let weight = if node % PANELS == 0 { 1.0 } else { [2.0, 4.0][node % 2] } * width / 3.0;
            for (sum, values) in
                sums.iter_mut().zip([&state[3], loads.efforts(world, &poses, &state[1], &state[2])])
            {
                *sum += weight * values.iter().map(|value| value * value).sum::<f64>();
            }
        }
    }
    sums
}
