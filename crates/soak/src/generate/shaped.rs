//! Tasks that give a motion's shape: for `follow`, `pareto` and `adapt`.

use parry3d_f64::math::{Pose, Vector};
use serde_json::{Value, json};

use super::moves::rough_seconds;
use super::scene::{Stage, between};
use crate::dice::Dice;
use crate::json::{Finding, angle};

impl Stage<'_> {
    pub fn follow(&mut self, dice: &mut Dice) -> Finding<Value> {
        let (most, count) = (dice.between(0.15, 0.6), dice.count(2, 6));
        let way = self.way(dice, 1, most);
        let obstacles = dice.count(0, 2);
        self.furnish(dice, obstacles, [&way[0], &way[1]])?;
        let (world, tool) = (&self.world, self.world.link_or_tool(&Value::Null)?);
        let frame = world.index("left/tool").ok().filter(|_| dice.chance(0.5));
        let tool_at = |share: f64| -> Pose {
            let poses = world.poses(&between(&way[0], &way[1], share / (count - 1) as f64));
            frame.map_or(poses[tool], |frame| poses[frame].inv_mul(&poses[tool]))
        };
        let poses: Vec<_> = (0..count).map(|index| tool_at(index as f64)).collect();
        // With this much, the robot could keep to its own curve through the points.
        let sag = |index: usize| {
            poses[index - 1]
                .translation
                .midpoint(poses[index].translation)
                .distance(tool_at(index as f64 - 0.5).translation)
        };
        let tolerance =
            2.0 * (1..count).map(sag).fold(0.0, f64::max) + world.size * dice.magnitude(3e-4, 3e-3);
        let length = poses[0].translation.distance(poses[count - 1].translation);
        let points: Vec<_> = poses.iter().map(|pose| pose.translation.to_array()).collect();
        let mut spec = json!({ "points": points, "tolerance": tolerance });
        spec["frame"] = json!(frame.map(|frame| &world.bodies[frame].name));
        let rounding = dice.count(0, 5);
        spec["corner_radius"] = json!((rounding == 0).then(|| length * dice.between(0.05, 0.3)));
        spec["smooth"] = json!((rounding == 1).then_some(true));
        spec["closed"] = json!((rounding == 2 && count > 2 && dice.chance(0.3)).then_some(true));
        if dice.chance(0.5) {
            let sideways = dice.chance(0.2).then_some(("side_directions", Vector::X));
            let mut widest = 0.0_f64;
            for (key, axis) in [("directions", Vector::Z)].into_iter().chain(sideways) {
                let aim = |pose: &Pose| if rounding < 2 { &poses[count / 2] } else { pose }.rotation * axis;
                widest =
                    poses.iter().map(|pose| angle(aim(pose), pose.rotation * axis)).fold(widest, f64::max);
                spec[key] = poses.iter().map(|pose| json!(aim(pose).to_array())).collect();
            }
            spec["cone"] = json!(widest + dice.magnitude(0.03, 0.4));
        }
        spec["speed"] =
            json!(dice.chance(0.6).then(|| length / rough_seconds(world, &way) * dice.magnitude(0.1, 0.8)));
        match dice.count(0, 9) {
            0 => spec["ramps"] = false.into(),
            1 => spec["pin_start"] = true.into(),
            2 => spec[*dice.pick(&["from_start", "to_start"])] = true.into(),
            _ => {}
        }
        Ok(json!({ "start": way[0], "follow": spec }))
    }

    pub fn pareto(&mut self, dice: &mut Dice) -> Finding<Value> {
        let (walks, obstacles) = (dice.count(1, 3), dice.count(0, 3));
        let way = self.way(dice, walks, 0.7);
        self.furnish(dice, obstacles, [&way[0], &way[walks]])?;
        let (mut waypoints, index): (Vec<_>, _) =
            (way.iter().map(|q| json!(q)).collect(), dice.count(1, walks));
        match dice.count(0, 9) {
            0 => waypoints.insert(index, json!(way[index])),
            1 => waypoints[index] = json!({ "position": self.pose_goal(dice, &way[index])?["position"] }),
            _ => {}
        }
        let seconds = rough_seconds(&self.world, &way);
        let pareto = json!({
            "population": dice.count(4, 6),
            "generations": dice.count(1, 3),
            "degree": dice.pick(&[3, 5, 7]),
            "encoding": dice.chance(0.2).then_some("polynomial"),
            "segment_seconds": dice.chance(0.2).then(|| [seconds * dice.between(0.0, 0.8), seconds * 3.0]),
            "choose": dice.pick(&["fastest", "smoothest", "knee"]),
        });
        Ok(json!({ "waypoints": waypoints, "pareto": pareto }))
    }

    pub fn adapt(&mut self, dice: &mut Dice) -> Finding<Value> {
        let (way, obstacles) = (self.way(dice, 2, 1.0), dice.count(0, 3));
        self.furnish(dice, obstacles, [&way[0], &way[2]])?;
        let (count, seconds) =
            (dice.count(3, 50), rough_seconds(&self.world, &way) * dice.magnitude(0.7, 3.0));
        let (noise, bend) = (*dice.pick(&[0.0, 0.0, 1e-4, 1e-3]), dice.between(0.0, 1.0));
        // Less bent than the way that is kept free, so it may meet the obstacles.
        let middle = between(&between(&way[0], &way[2], 0.5), &way[1], bend);
        let row = |index: usize| {
            let time = index as f64 / (count - 1) as f64;
            let share = time.powi(3) * (10.0 - 15.0 * time + 6.0 * time * time);
            let q = between(&between(&way[0], &middle, share), &between(&middle, &way[2], share), share);
            let noisy =
                q.into_iter().map(|value| value + noise * self.world.size.min(1.0) * dice.between(-1.0, 1.0));
            [time * seconds].into_iter().chain(noisy).collect::<Value>()
        };
        let mut task = json!({ "demonstration": (0..count).map(row).collect::<Value>() });
        task["start"] = json!(dice.chance(0.8).then(|| between(&way[0], &way[1], dice.between(0.0, 0.3))));
        let end = between(&way[2], &way[1], dice.between(0.0, 0.3));
        task["goal"] = match dice.count(0, 9) {
            0 => Value::Null,
            1 | 2 => self.pose_goal(dice, &end)?,
            _ => json!({ "joints": end }),
        };
        let has_efforts = self.world.planned.iter().all(|joint| joint.rates[3].is_finite());
        task["adapt"] = json!({
            "duration": dice.chance(0.3).then(|| seconds * dice.between(1.0, 2.0)),
            "minimize": (has_efforts && dice.chance(0.2)).then(|| *dice.pick(&["energy", "energy", "tracking"])),
        });
        Ok(task)
    }
}
