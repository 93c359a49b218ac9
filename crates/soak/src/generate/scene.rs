//! Ways that a robot can go, and obstacles that leave them open.

use std::path::Path;

use parry3d_f64::math::{Pose, Vector};
use serde_json::{Value, json};

use super::files::{CLOUD, MESHES};
use crate::dice::Dice;
use crate::json::Finding;
use crate::model::{Loads, Pair, World};

/// A way is tested at states this far apart, in radians.
const STRIDE: f64 = 0.15;

pub(super) fn between(from: &[f64], to: &[f64], share: f64) -> Vec<f64> {
    from.iter().zip(to).map(|(from, to)| from + (to - from) * share).collect()
}

/// In one of the three spellings.
pub(super) fn put_pose(table: &mut Value, pose: Pose, dice: &mut Dice) {
    let [x, y, z, w] = pose.rotation.to_array();
    let (yaw, pitch, roll) = pose.rotation.to_euler(parry3d_f64::glamx::EulerRot::ZYX);
    let spellings = [
        ("quat_xyzw", json!([x, y, z, w])),
        ("quat_wxyz", json!([w, x, y, z])),
        ("rpy", json!([roll, pitch, yaw])),
    ];
    let (key, orientation) = dice.pick(&spellings).clone();
    (table["position"], table[key]) = (json!(pose.translation.to_array()), orientation);
}

/// A task's cell while it is made up.
#[derive(Clone)]
pub(super) struct Stage<'a> {
    pub world: World,
    pub objects: Vec<Value>,
    /// The pairs that a state must keep apart.
    pub pairs: Vec<Pair>,
    /// The bodies' poses in the states that obstacles are to leave free.
    pub kept_free: Vec<Vec<Pose>>,
    pub folder: &'a Path,
}

impl Stage<'_> {
    /// A robot without any is refused in a scene.
    pub fn has_solids(&self) -> bool {
        self.world.bodies.iter().any(|body| !body.solid.is_empty())
    }

    fn is_free(&self, q: &[f64]) -> bool {
        let (world, poses, rest) = (&self.world, self.world.poses(q), vec![0.0; q.len()]);
        let has_room = |pair: &Pair| {
            let room = 1.2 * pair.margin + 1e-3 * world.size;
            world.distance(pair, &poses, room) >= room
        };
        let mut loads = Loads::default();
        let mut efforts = loads.efforts(world, &poses, &rest, &rest).iter().zip(&world.planned);
        efforts.all(|(effort, joint)| effort.abs() < 0.9 * joint.rates[3]) && self.pairs.iter().all(has_room)
    }

    /// A free state, if one is soon found. Now and then, a joint is on its limit.
    pub fn state(&self, dice: &mut Dice) -> Vec<f64> {
        let mut draw = || {
            let (mut q, joint) = (self.world.random_state(dice), dice.count(0, self.world.planned.len() - 1));
            if dice.chance(0.04) {
                q[joint] = *dice.pick(&self.world.planned[joint].span());
            }
            q
        };
        (0..50).map(|_| draw()).find(|q| self.is_free(q)).unwrap_or_else(draw)
    }

    /// Goes straight towards another state for up to `most` radians, and keeps that way free.
    pub fn walk(&mut self, dice: &mut Dice, from: &[f64], most: f64) -> Vec<f64> {
        let mut best = vec![from.to_vec()];
        for _ in 0..3 {
            let target = self.state(dice);
            let length = self.world.length(from.iter().zip(&target).map(|(from, to)| to - from));
            let (share, steps) =
                ((most / length).min(1.0), (length.min(most) / STRIDE).ceil().max(1.0) as usize);
            let states = (0..=steps).map(|step| between(from, &target, share * step as f64 / steps as f64));
            let way: Vec<_> = states.take_while(|q| self.is_free(q)).collect();
            let is_long = 2 * way.len() > steps + 2;
            if way.len() > best.len() {
                best = way;
            }
            if is_long {
                break;
            }
        }
        self.kept_free.extend(best.iter().map(|q| self.world.poses(q)));
        best.swap_remove(best.len() - 1)
    }

    /// A free state, and the ends of so many walks on from it.
    pub fn way(&mut self, dice: &mut Dice, walks: usize, most: f64) -> Vec<Vec<f64>> {
        let mut corners = vec![self.state(dice)];
        for walk in 0..walks {
            corners.push(self.walk(dice, &corners[walk], most));
        }
        corners
    }

    /// A primitive of about this size.
    pub fn primitive(dice: &mut Dice, size: f64) -> Value {
        let [a, b, c] = [(); 3].map(|()| size * dice.between(0.3, 1.0));
        match dice.count(0, 3) {
            0 => json!({ "box": [a, b, c] }),
            1 => json!({ "sphere": a / 2.0 }),
            2 => json!({ "cylinder": { "radius": a / 2.0, "length": b } }),
            _ => json!({ "capsule": { "radius": a / 3.0, "length": b } }),
        }
    }

    fn obstacle(&self, dice: &mut Dice) -> Value {
        let size = self.world.size * dice.magnitude(0.04, 0.35);
        let thin = self.world.size * dice.magnitude(1e-5, 3e-3);
        let mut object = match dice.count(0, 11) {
            0 | 1 => json!({ "box": [2.0 * size, size, thin] }),
            2 => json!({ *dice.pick(&["cylinder", "capsule"]): { "radius": thin, "length": 3.0 * size } }),
            3 | 4 => {
                let scale = (size * (Vector::ONE + dice.vector(0.5))).to_array();
                json!({ "mesh": { "file": dice.pick(&MESHES), "scale": scale } })
            }
            5 if dice.chance(0.5) => {
                json!({ "cloud": { "file": CLOUD, "radius": self.world.size * dice.magnitude(0.005, 0.04) } })
            }
            _ => Self::primitive(dice, size),
        };
        object["name"] = format!("object{}", self.objects.len()).into();
        if dice.chance(0.15) {
            object["margin"] = json!(self.world.size * dice.pick(&[0.0, 0.001, 0.02]));
        }
        object
    }

    /// The middle of some moving solid.
    fn spot(&self, dice: &mut Dice, q: &[f64]) -> Vector {
        let (world, poses) = (&self.world, self.world.poses(q));
        let moving = (0..poses.len())
            .filter(|&body| world.mover(body).is_some() && !world.bodies[body].solid.is_empty());
        let spots: Vec<_> =
            moving.map(|body| poses[body].transform_point(world.bodies[body].solid.centre)).collect();
        // The outer links sweep the most, so they are chosen more often.
        let index = dice.count(0, spots.len().max(1) - 1).max(dice.count(0, spots.len().max(1) - 1));
        spots.get(index).copied().unwrap_or_default()
    }

    /// Of the last body in some states: the least distance, and the margin of the pair that has it.
    fn room(&self, states: &mut [Vec<Pose>], cap: f64) -> (f64, f64) {
        let last = self.world.bodies.len() - 1;
        let (pairs, mut least) = (self.world.pairs_of(last).collect::<Vec<_>>(), (cap, 0.0));
        for poses in states {
            // The scene's objects do not move, and may have come since the state was placed.
            poses.truncate(last);
            poses.extend(self.world.bodies[poses.len()..].iter().map(|body| body.origin));
            for pair in &pairs {
                let distance = self.world.gap(pair, poses, least.0);
                if distance < least.0 {
                    least = (distance, pair.margin);
                }
            }
        }
        least
    }

    pub fn add(&mut self, object: Value) -> Finding {
        self.world.add_object(&object, self.folder, None)?;
        self.pairs.extend(self.world.pairs_of(self.world.bodies.len() - 1));
        self.objects.push(object);
        Ok(())
    }

    /// Tries to put up to `count` obstacles on the straight line between two states.
    pub fn furnish(&mut self, dice: &mut Dice, count: usize, [from, to]: [&[f64]; 2]) -> Finding {
        let (mut states, size) = (std::mem::take(&mut self.kept_free), self.world.size);
        let has_solids = self.has_solids();
        for _ in (0..count).filter(|_| has_solids) {
            let (mut object, q) = (self.obstacle(dice), between(from, to, dice.between(0.1, 0.9)));
            self.world.add_object(&object, self.folder, None)?;
            let (spot, last) = (self.spot(dice, &q), self.world.bodies.len() - 1);
            let place = [0.02, 0.1, 0.2, 0.4].into_iter().find_map(|spread| {
                let pose = Pose::from_parts(spot + dice.vector(spread * size), dice.rotation());
                self.world.bodies[last].origin = pose;
                let (distance, margin) = self.room(&mut states, 0.04 * size);
                (distance > 1.2 * margin + 0.008 * size).then_some(pose)
            });
            self.world.bodies.pop();
            if let Some(pose) = place {
                put_pose(&mut object, pose, dice);
                self.add(object)?;
            }
        }
        self.kept_free = states;
        Ok(())
    }

    /// Slides an obstacle up to the robot in some states, until it is about so many `margins` away.
    pub fn graze(&mut self, dice: &mut Dice, states: &[Vec<f64>], margins: f64) -> Finding {
        if !self.has_solids() {
            return Ok(());
        }
        let (mut object, size) = (self.obstacle(dice), self.world.size);
        let (spot, direction, rotation) = (self.spot(dice, &states[0]), dice.direction(), dice.rotation());
        let mut states: Vec<_> = states.iter().map(|q| self.world.poses(q)).collect();
        self.world.add_object(&object, self.folder, None)?;
        let (last, hair) = (self.world.bodies.len() - 1, size * dice.magnitude(1e-5, 1e-3));
        let (mut along, mut found) = (0.8 * size, None);
        for _ in 0..12 {
            self.world.bodies[last].origin = Pose::from_parts(spot + direction * along, rotation);
            let (distance, margin) = self.room(&mut states, 0.3 * size);
            let spare = distance - margins * margin.max(hair);
            if spare < -1e-6 * size {
                break;
            }
            (found, along) = (Some(self.world.bodies[last].origin), along - spare);
        }
        self.world.bodies.pop();
        let Some(pose) = found else { return Ok(()) };
        put_pose(&mut object, pose, dice);
        self.add(object)
    }

    /// A small part, as it would be posed in the tool's frame.
    pub fn part(&self, dice: &mut Dice) -> Finding<Value> {
        let (world, tool) = (&self.world, self.world.link_or_tool(&Value::Null)?);
        let mut part = Self::primitive(dice, 0.06 * world.size);
        let weakest =
            world.planned.iter().map(|joint| joint.rates[3] / if joint.slides { 1.0 } else { world.size });
        let most = weakest.fold(f64::INFINITY, f64::min) / 10.0;
        part["name"] = "part".into();
        part["mass"] = json!((most.is_finite() && dice.chance(0.7)).then(|| most * dice.between(0.0, 0.3)));
        part["margin"] = json!(dice.chance(0.2).then_some(0.01 * world.size));
        part["attached_to"] = world.bodies[tool].name.as_str().into();
        put_pose(&mut part, Pose::from_parts(0.03 * world.size * Vector::Z, dice.rotation()), dice);
        Ok(part)
    }
}
