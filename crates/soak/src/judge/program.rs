//! A program: each action at its event, in the cell that those before it leave.

use serde_json::Value;

use super::clearance::Watch;
use super::line::{self, Line};
use super::{Leg, SLACK, at_rest, goal, same};
use crate::json::{Finding, Json, require};
use crate::model::{Spline, World};

/// In the order in which one step does them.
const ACTIONS: [&str; 5] = ["goal", "locked", "dwell", "detach", "attach"];
/// In how many steps a locked joint's way is followed.
const LOCKED_STEPS: usize = 50;

pub(super) fn judge(mut world: World, task: &Value, result: &Value, spline: &Spline) -> Finding {
    let (mut events, mut now) = (result["events"].items().iter(), 0.0);
    // The next retreat, whose pairs may touch until it is done.
    let mut retreat = line::retreat(&world, task)?;
    for (index, step) in task["steps"].items().iter().enumerate() {
        for (action, given) in ACTIONS.into_iter().filter_map(|action| Some((action, step.key(action)?))) {
            let event = events.next().filter(|event| event["step"] == index && event["kind"] == action);
            let event = event.ok_or_else(|| format!("the event of steps[{index}].{action} is missing"))?;
            let times = [event["start"].number()?, event["time"].number()?];
            require!(
                (times[0] - now).abs() <= SLACK && times[0] <= times[1],
                "the events leave a gap at {now} s"
            );
            now = times[1];
            let state = spline.state(now);
            at_rest(&state[1..3])?;
            let touch = retreat.iter().flat_map(|line| line.touch.clone()).collect::<Vec<_>>();
            match action {
                "locked" => move_locked(&mut world, given, &state[0], &touch, result)?,
                "detach" => world.hand_over(world.index(given.text()?)?, None, &state[0]),
                "attach" => {
                    let object = world.index(given.key("object").unwrap_or(given).text()?)?;
                    world.hand_over(object, Some(world.link_or_tool(&given["link"])?), &state[0]);
                }
                _ => {}
            }
            let mut leg = Leg { times, ..Leg::new(&world, spline, result) };
            if action == "goal" {
                let goal = goal::chosen(given, &event["goal_index"])?;
                goal::reached(&world, goal, &state[0])?;
                let approach = line::approach(&world, goal)?;
                leg.lines = [line::retreat(&world, step)?.or(retreat), approach.clone()];
                leg.take_terms(task).and_then(|()| leg.take_terms(step))?;
                let link = approach.as_ref().map(|line| line.link);
                let own =
                    line::retreat(&world, goal)?.map(|line| Line { link: link.unwrap_or(line.link), ..line });
                retreat = own.or(approach.filter(|line| !line.touch.is_empty()));
            } else {
                (leg.touch, leg.duration) =
                    (touch, Some(if action == "dwell" { given.number()? } else { 0.0 }));
                let stands =
                    |(_, time)| same(&spline.position(time), &state[0], SLACK, "its place in a dwell");
                leg.samples().into_iter().try_for_each(stands)?;
            }
            leg.judge().map_err(|fault| format!("steps[{index}].{action}: {fault}"))?;
        }
    }
    require!(events.next().is_none() && (now - spline.ends()[1]).abs() <= SLACK, "the events end at {now} s");
    Ok(())
}

/// Takes joints that are not planned straight to new values. Nothing may touch on the way.
fn move_locked(world: &mut World, values: &Value, q: &[f64], touch: &[[&str; 2]], result: &Value) -> Finding {
    let given = values.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
    let ways = given.map(|(name, value)| Ok((name, world.joint(name)?.resting, value.number()?)));
    let (ways, mut states): (Vec<_>, _) = (ways.collect::<Finding<_>>()?, Vec::new());
    for share in (0..=LOCKED_STEPS).map(|step| step as f64 / LOCKED_STEPS as f64) {
        ways.iter().for_each(|(name, from, to)| world.lock(name, from + (to - from) * share));
        states.push(world.poses(q));
    }
    let ends = [states[0].clone(), states[LOCKED_STEPS].clone()];
    let mut watch = Watch::new(world, &ends, result.key("certificate"))?;
    states.iter().try_for_each(|poses| watch.see(poses, touch)).map_err(|fault| format!("locked: {fault}"))
}
