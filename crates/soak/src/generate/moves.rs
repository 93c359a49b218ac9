//! Tasks for `plan`, `ik` and `check`.

use parry3d_f64::math::Vector;
use serde_json::{Value, json};

use super::scene::{Stage, between, put_pose};
use super::write;
use crate::dice::Dice;
use crate::json::{Finding, Json, angle};
use crate::model::{Planned, Spline, World};

/// About how long the joints need along straight lines, with a stop at each corner.
pub(super) fn rough_seconds(world: &World, corners: &[Vec<f64>]) -> f64 {
    let leg = |pair: &[Vec<f64>]| {
        let joints = pair[0].iter().zip(&pair[1]).zip(&world.planned);
        let seconds = joints.map(|((from, to), joint)| {
            let ([velocity, acceleration, jerk, _], distance) = (joint.rates, (to - from).abs());
            distance / velocity + velocity / acceleration + acceleration / jerk
        });
        seconds.fold(0.0, f64::max)
    };
    corners.windows(2).map(leg).sum()
}

impl Stage<'_> {
    fn tool(&self) -> Finding<usize> {
        self.world.link_or_tool(&Value::Null)
    }

    /// As a list, or now and then as a table. A joint that is on a limit is put just beyond it.
    fn joints(&self, dice: &mut Dice, q: &[f64]) -> Value {
        let beyond = |(&value, joint): (&f64, &Planned)| {
            value + joint.range.iter().position(|&end| end == value).map_or(0.0, |end| [-5e-5, 5e-5][end])
        };
        let q: Vec<_> = q.iter().zip(&self.world.planned).map(beyond).collect();
        let names = self.world.planned.iter().map(|joint| &joint.name);
        if dice.chance(0.1) { names.zip(q).collect() } else { json!(q) }
    }

    fn full_pose(&self, dice: &mut Dice, q: &[f64]) -> Finding<Value> {
        let mut goal = json!({});
        put_pose(&mut goal, self.world.poses(q)[self.tool()?], dice);
        Ok(goal)
    }

    /// A pose goal that `q` meets.
    pub fn pose_goal(&self, dice: &mut Dice, q: &[f64]) -> Finding<Value> {
        let (world, poses, mut goal) = (&self.world, self.world.poses(q), self.full_pose(dice, q)?);
        match dice.count(0, 9) {
            0 | 1 => goal = json!({ "position": goal["position"] }),
            2 => goal["free_axis"] = json!(dice.direction().to_array()),
            3 => {
                goal["position_tolerance"] = json!(world.size * dice.magnitude(1e-7, 1e-2));
                goal["angle_tolerance"] = json!(dice.magnitude(1e-6, 0.3));
            }
            4 => {
                let is_link =
                    |&body: &usize| world.mover(body).is_some() && world.bodies[body].name != "part";
                let other = *dice.pick(&(0..poses.len()).filter(is_link).collect::<Vec<_>>());
                let other = json!({ "link": world.bodies[other].name, "position": poses[other].translation.to_array() });
                goal = if dice.chance(0.5) { other } else { json!({ "all": [goal, other] }) };
            }
            _ => {}
        }
        Ok(goal)
    }

    fn goal(&self, dice: &mut Dice, q: &[f64]) -> Finding<Value> {
        if dice.chance(0.35) {
            self.pose_goal(dice, q)
        } else {
            Ok(json!({ "joints": self.joints(dice, q) }))
        }
    }

    fn hold_sometimes(&mut self, dice: &mut Dice) -> Finding {
        if self.has_solids() && dice.chance(0.15) { self.add(self.part(dice)?) } else { Ok(()) }
    }

    /// Obstacles across a way, and now and then one that nearly touches an end.
    fn obstruct(&mut self, dice: &mut Dice, way: &[Vec<f64>]) -> Finding {
        let (ends, count) = ([&way[0][..], &way[way.len() - 1]], dice.count(0, 6));
        self.furnish(dice, count, ends)?;
        if dice.chance(0.15) {
            let (end, margins) = (dice.pick(&ends).to_vec(), dice.magnitude(0.1, 3.0));
            self.graze(dice, &[end], margins)?;
        }
        Ok(())
    }

    /// A short line in the tool's frame, if the robot has the joints to keep to one.
    fn line(&self, dice: &mut Dice) -> Finding<Option<[f64; 3]>> {
        let length = (self.world.size * dice.between(0.005, 0.05)).max(0.0011);
        Ok((self.world.joints_carrying(self.tool()?) >= 6).then(|| (dice.direction() * length).to_array()))
    }

    /// Terms that the way through `corners` could keep.
    fn add_terms(&self, dice: &mut Dice, table: &mut Value, corners: &[Vec<f64>]) -> Finding {
        let (tool, seconds) = (self.tool()?, rough_seconds(&self.world, corners));
        if dice.chance(0.08) {
            let axis = if dice.chance(0.5) { Vector::Z } else { dice.direction() };
            let axes: Vec<_> = self.kept_free.iter().map(|poses| poses[tool].rotation * axis).collect();
            let direction = axes[axes.len() / 2];
            let cone = axes.iter().map(|&axis| angle(axis, direction)).fold(0.0, f64::max)
                + dice.magnitude(0.02, 0.3);
            table["keep"] =
                json!({ "axis": axis.to_array(), "direction": direction.to_array(), "cone": cone.min(3.1) });
        }
        match dice.count(0, 19) {
            0 | 1 => table["speed_scale"] = json!(dice.magnitude(0.02, 1.0)),
            2 => table["tool_speed"] = json!(self.world.size * dice.magnitude(0.05, 1.0)),
            3 => table["duration"] = json!(seconds * dice.magnitude(0.8, 5.0)),
            _ => {}
        }
        Ok(())
    }

    /// For a trajectory or a path.
    pub fn single_move(&mut self, dice: &mut Dice, is_timed: bool) -> Finding<Value> {
        self.hold_sometimes(dice)?;
        let most = dice.magnitude(0.5, 3.0);
        let way = self.way(dice, 2, most);
        self.obstruct(dice, &way)?;
        self.move_along(dice, &way, is_timed)
    }

    pub fn move_along(&self, dice: &mut Dice, way: &[Vec<f64>], is_timed: bool) -> Finding<Value> {
        // Now and then the goal is the start, or a hair from it.
        let hair = dice.chance(0.03).then(|| between(&way[0], &way[1], dice.magnitude(1e-20, 1e-2)));
        let end = hair.as_ref().unwrap_or(&way[way.len() - 1]);
        let mut task = json!({ "start": self.joints(dice, &way[0]), "goal": self.goal(dice, end)? });
        if dice.chance(0.1) {
            let mut other = self.goal(dice, &self.state(&mut dice.clone()))?;
            other["cost"] = json!((is_timed && dice.chance(0.5)).then(|| dice.between(0.0, 1.0)));
            task["goal"] = json!([other, task["goal"]]);
        } else if is_timed && dice.chance(0.12) {
            task["goal"]["approach"] = json!(self.line(dice)?);
        }
        if is_timed {
            task["retreat"] = json!(self.line(dice)?.filter(|_| dice.chance(0.08)));
            task["seeding"] = json!(dice.chance(0.005).then_some("mppi"));
            self.add_terms(dice, &mut task, way)?;
        }
        Ok(task)
    }

    /// From a moving start, to a goal or to a stop. A running trajectory goes in `file`.
    pub fn takeover(&mut self, dice: &mut Dice, file: &str) -> Finding<Value> {
        self.hold_sometimes(dice)?;
        let way = self.way(dice, 2, 2.0);
        self.obstruct(dice, &way)?;
        let slowness = dice.magnitude(1.0, 4.0);
        let running = self.spline_along(dice, &way, slowness)?;
        let at = running["duration"].number()? * dice.between(0.0, 0.6);
        let [q, velocity, acceleration, _] = Spline::read(&running["spline"])?.state(at);
        let goal = if dice.chance(0.3) { "stop".into() } else { self.goal(dice, &way[2])? };
        if dice.chance(0.3) {
            write(self.folder, file, &running.to_string())?;
            return Ok(json!({ "start": { "trajectory": file, "at": at }, "goal": goal }));
        }
        let acceleration = dice.chance(0.7).then_some(acceleration);
        let mut task = json!({ "start": q, "start_velocity": velocity, "start_acceleration": acceleration });
        if goal != "stop" && dice.chance(0.3) {
            self.add_terms(dice, &mut task, &way)?;
        }
        task["goal"] = goal;
        Ok(task)
    }

    /// Picks a part up, puts it down, and goes on.
    pub fn program(&mut self, dice: &mut Dice) -> Finding<Value> {
        if !self.has_solids() {
            return self.single_move(dice, true);
        }
        let (tool, mut part) = (self.tool()?, self.part(dice)?);
        let mut holding = self.clone();
        holding.add(part.clone())?;
        let way = holding.way(dice, 3, 1.5);
        holding.obstruct(dice, &way)?;
        self.objects = holding.objects.split_off(1);
        self.kept_free = holding.kept_free;
        let pose = self.world.poses(&way[1])[tool] * part.pose()?;
        ["attached_to", "quat_xyzw", "quat_wxyz", "rpy"].iter().for_each(|key| part[key] = Value::Null);
        put_pose(&mut part, pose, dice);
        let bodies =
            (0..self.world.bodies.len()).filter(|&body| self.world.mover(body) == self.world.mover(tool));
        let hand = bodies.map(|body| &self.world.bodies[body]).filter(|body| !body.solid.is_empty());
        let hand: Vec<_> = hand.map(|body| &body.name).collect();
        let mut goals = [json!({ "joints": way[1] }), json!({ "joints": way[2] })];
        let has_lines = self.line(dice)?.is_some() && dice.chance(0.5);
        for (goal, q) in goals.iter_mut().zip(&way[1..]) {
            if dice.chance(0.3) {
                *goal = self.full_pose(dice, q)?;
            }
            if has_lines {
                goal["approach"] = json!([0.0, 0.0, (0.06 * self.world.size).max(0.0011)]);
                goal["touch"] = hand.iter().map(|link| json!(["part", link])).collect();
            }
        }
        part["touch"] = json!((!has_lines && !hand.is_empty()).then_some(hand));
        self.objects.push(part);
        let mut grasp =
            json!({ "attach": "part", "dwell": dice.chance(0.5).then(|| dice.between(0.0, 0.5)) });
        let mut joints = self.world.bodies.iter().filter_map(|body| body.joint.as_ref());
        if let Some(finger) =
            joints.find(|joint| joint.planned.is_none() && joint.source == joint.limits.name)
        {
            grasp["locked"] = json!({ &finger.source: dice.between(0.0, finger.limits.range[1]) });
        }
        let [pick, place] = goals;
        let mut carry = json!({ "goal": place, "detach": "part" });
        self.add_terms(dice, &mut carry, &way[1..3])?;
        let steps = json!([{ "goal": pick }, grasp, carry, { "goal": self.goal(dice, &way[3])? }]);
        Ok(json!({ "start": way[0], "steps": steps }))
    }

    pub fn ik(&mut self, dice: &mut Dice) -> Finding<Value> {
        self.hold_sometimes(dice)?;
        let way = self.way(dice, 1, 0.3);
        self.obstruct(dice, &way)?;
        let mut task = json!({ "goal": self.pose_goal(dice, &way[1])? });
        if dice.chance(0.2) {
            task["goal"] = json!([self.pose_goal(dice, &self.state(&mut dice.clone()))?, task["goal"]]);
        }
        task["start"] = json!(dice.chance(0.5).then(|| self.state(dice)));
        task["solutions"] = json!(dice.chance(0.2).then(|| dice.count(2, 4)));
        Ok(task)
    }

    /// A result that rounds a way's corners, from rest to rest. At a `slowness` of 1, it just meets a rate limit.
    fn spline_along(&self, dice: &mut Dice, way: &[Vec<f64>], slowness: f64) -> Finding<Value> {
        let (degree, parts) = (*dice.pick(&[3, 3, 4, 5]), dice.count(2, 5));
        let mut points = vec![way[0].clone(); 3];
        for pair in way.windows(2) {
            points.extend((1..=parts).map(|part| between(&pair[0], &pair[1], part as f64 / parts as f64)));
        }
        points.extend(vec![points[points.len() - 1].clone(); 2]);
        let mut knots = vec![0.0; degree + 1];
        (degree..points.len()).for_each(|index| knots.push(knots[index] + dice.between(0.5, 1.5)));
        knots.extend(vec![knots[points.len()]; degree]);
        let (spline, mut stretch) = (Spline::new(degree, knots.clone(), points.clone())?, 1e-3_f64);
        for step in 0..=200 {
            let state = spline.state(spline.ends()[1] * f64::from(step) / 200.0);
            for (order, rates) in state.iter().enumerate().skip(1) {
                let shares = rates
                    .iter()
                    .zip(&self.world.planned)
                    .map(|(rate, joint)| rate.abs() / joint.rates[order - 1]);
                stretch = stretch.max(shares.fold(0.0, f64::max).powf(1.0 / order as f64));
            }
        }
        knots.iter_mut().for_each(|knot| *knot *= stretch * slowness);
        Ok(json!({
            "status": "ok",
            "joint_names": self.world.planned.iter().map(|joint| &joint.name).collect::<Vec<_>>(),
            "duration": knots.last(),
            "spline": { "degree": degree, "knots": knots, "control_points": points },
        }))
    }

    /// A task, and a motion for it that is near a limit or a margin, on either side.
    pub fn check(&mut self, dice: &mut Dice) -> Finding<(Value, Value)> {
        self.hold_sometimes(dice)?;
        let way = self.way(dice, 2, 1.5);
        let slowness = 1.0 + dice.magnitude(3e-3, 3.0);
        let motion = self.spline_along(dice, &way, slowness)?;
        let (spline, count) = (Spline::read(&motion["spline"])?, dice.count(0, 2));
        self.furnish(dice, count, [&way[0], &way[2]])?;
        if dice.chance(0.7) {
            let (middle, margins) = (dice.between(0.2, 0.8), 1.0 + dice.magnitude(1e-2, 3.0));
            let shares = [0.0, -0.02, 0.02, -0.06, 0.06, -0.15, 0.15];
            self.graze(
                dice,
                &shares.map(|share| spline.position((middle + share) * spline.ends()[1])),
                margins,
            )?;
        }
        let mut task = json!({ "start": way[0], "goal": self.goal(dice, &way[2])? });
        self.add_terms(dice, &mut task, &way)?;
        if task.key("duration").is_some() {
            task["duration"] = json!(spline.ends()[1] + dice.pick(&[0.0, 5e-7, 2e-6]));
        }
        Ok((task, motion))
    }
}
