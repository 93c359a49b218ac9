//! The value of `robot` for a block of tasks.

use std::path::Path;

use serde_json::{Value, json};

use super::{urdf, write};
use crate::dice::Dice;
use crate::json::{Finding, Json};
use crate::model::{BUILT_IN, Loads, World, read_file};

/// Writes any URDFs into `folder`.
pub(super) fn random(dice: &mut Dice, folder: &Path) -> Finding<Value> {
    let size = match dice.count(0, 9) {
        0 => dice.magnitude(0.01, 0.1),
        1 => dice.magnitude(5.0, 100.0),
        _ => dice.between(0.6, 2.5),
    };
    let mut robots = match dice.count(0, 19) {
        0..3 => json!({ "model": BUILT_IN[*dice.pick(&[0, 0, 0, 1, 1, 1, 2, 3])][0] }),
        3..6 => {
            let [mut left, mut right] = ["left", "right"].map(|name| json!({ "name": name }));
            for robot in [&mut left, &mut right] {
                let joints = dice.count(2, 5);
                describe(robot, dice, (joints, size), folder)?;
            }
            left["tool"].take();
            right["base"] = if dice.chance(0.4) {
                json!({ "parent": "left/tool", "position": [0.0, 0.0, 0.05 * size] })
            } else {
                json!({ "position": [dice.between(0.5, 1.0) * size, 0.0, 0.0], "rpy": dice.vector(0.3).to_array() })
            };
            json!([left, right])
        }
        _ => {
            let (mut robot, joints) = (json!({}), *dice.pick(&[2, 3, 4, 5, 6, 6, 6, 7, 7, 8, 9]));
            describe(&mut robot, dice, (joints, size), folder)?;
            if dice.chance(0.3) {
                let far = size * dice.pick(&[1.0, 1.0, 20.0]);
                robot["base"] =
                    json!({ "position": dice.vector(far).to_array(), "rpy": dice.vector(3.0).to_array() });
            }
            robot
        }
    };
    let world = World::of_robots(&robots, folder)?;
    for robot in tables(&mut robots) {
        add_terms(robot, dice, &world);
    }
    set_efforts(&robots, dice, folder)?;
    ignore_contacts(&mut robots, dice, folder)?;
    super::drop_nulls(&mut robots);
    Ok(robots)
}

pub(super) fn tables(robots: &mut Value) -> &mut [Value] {
    match robots {
        Value::Array(list) => list,
        one => std::slice::from_mut(one),
    }
}

fn describe(robot: &mut Value, dice: &mut Dice, (joints, size): (usize, f64), folder: &Path) -> Finding {
    let (file, has_gripper) =
        (format!("{}.urdf", robot["name"].as_str().unwrap_or("robot")), dice.chance(0.2));
    write(folder, &file, &urdf::random(dice, joints, size, has_gripper))?;
    (robot["urdf"], robot["tool"]) = (file.into(), "tool".into());
    if has_gripper {
        robot["locked"] = json!({ "finger": dice.between(0.0, 0.009 * size) });
    }
    if dice.chance(0.15) {
        let (position, rpy) = (dice.vector(0.05 * size).to_array(), dice.vector(1.0).to_array());
        robot["frames"] = json!({ "point": { "link": "tool", "position": position, "rpy": rpy } });
        robot["tool"] = "point".into();
    }
    Ok(())
}

/// The margins, and the limits that URDFs lack.
fn add_terms(robot: &mut Value, dice: &mut Dice, world: &World) {
    let prefix = robot["name"].as_str().map_or(String::new(), |name| format!("{name}/"));
    let own = world.planned.iter().filter(|joint| joint.name.starts_with(&prefix));
    let accelerations: Vec<_> = own.map(|joint| joint.rates[0] * dice.magnitude(1.5, 12.0)).collect();
    if robot["model"] != "panda" {
        robot["limits"]["acceleration"] = json!(accelerations);
        if dice.chance(0.6) {
            robot["limits"]["jerk"] =
                accelerations.iter().map(|most| most * dice.magnitude(3.0, 300.0)).collect();
        }
    }
    if !(0.5..3.0).contains(&world.size) || dice.chance(0.5) {
        robot["margin"] = json!(world.size * dice.pick(&[0.0, 0.0005, 0.003, 0.005, 0.015]));
    }
    robot["self_margin"] = json!(dice.chance(0.2).then(|| world.size * dice.magnitude(0.0005, 0.004)));
    robot["torque_reserve"] = json!(dice.chance(0.15).then(|| dice.between(0.0, 0.2)));
    robot["friction"] = json!((robot.key("urdf").is_some() && dice.chance(0.15)).then_some(true));
}

/// Gives the URDFs effort limits that hold the arm up in most states, and often bind in motion.
fn set_efforts(robots: &Value, dice: &mut Dice, folder: &Path) -> Finding {
    let world = World::of_robots(robots, folder)?;
    let (mut loads, mut peaks) = (Loads::default(), vec![0.0_f64; world.planned.len()]);
    for poses in world.survey() {
        let [velocity, acceleration] = [0, 1].map(|order| {
            world.planned.iter().map(|joint| joint.rates[order] * dice.between(-0.3, 0.3)).collect::<Vec<_>>()
        });
        let efforts = loads.efforts(&world, &poses, &velocity, &acceleration);
        peaks.iter_mut().zip(efforts).for_each(|(peak, effort)| *peak = peak.max(effort.abs()));
    }
    for robot in robots.items() {
        let Some(file) = robot["urdf"].as_str() else { continue };
        let prefix = robot["name"].as_str().map_or(String::new(), |name| format!("{name}/"));
        let mut text = read_file(&folder.join(file))?;
        for (joint, peak) in world.planned.iter().zip(&peaks) {
            let Some(name) = joint.name.strip_prefix(&prefix) else { continue };
            let limit = format!(r#"effort="{}""#, peak * dice.magnitude(1.2, 3.0));
            text = text.replace(&format!(r#"{}"{name}""#, urdf::EFFORT), &limit);
        }
        // What is left are the joints that follow others.
        for joint in
            world.bodies.iter().filter_map(|body| body.joint.as_ref()?.limits.name.strip_prefix(&prefix))
        {
            text = text.replace(&format!(r#"{}"{joint}""#, urdf::EFFORT), r#"effort="0""#);
        }
        write(folder, file, &text)?;
    }
    Ok(())
}

/// Leaves out the pairs that often touch, but for some that always do, which the planner is to find.
fn ignore_contacts(robots: &mut Value, dice: &mut Dice, folder: &Path) -> Finding {
    let world = World::of_robots(robots, folder)?;
    let (survey, leaves_some) = (world.survey(), dice.chance(0.5));
    for pair in world.pairs() {
        let is_left = leaves_some && super::touches_by_design(&world, &pair, &survey);
        if !is_left && world.share_near(&pair, &survey, pair.margin + 1e-3 * world.size) > 0.4 {
            let [first, second] = world.names(&pair);
            let is_owner =
                |robot: &&mut Value| robot["name"].as_str().is_none_or(|name| first.starts_with(name));
            let owner = tables(robots).iter_mut().find(is_owner).ok_or("a link has no robot")?;
            let prefix = owner["name"].as_str().map_or(String::new(), |name| format!("{name}/"));
            let names = [first, second].map(|name| name.strip_prefix(&prefix).unwrap_or(name));
            owner["ignore_pairs"] = [owner["ignore_pairs"].items(), &[json!(names)]].concat().into();
        }
    }
    Ok(())
}
