//! Changing a cell between motions, without preparing its robot again.

mod payload;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use hyperframes::{Checker, Geometry, Held, Object, Pair, Pose, RobotModel, Violation};
use kin::{Tree, TreeOptions};

use crate::certificate::{Refusal, certify_sweep};
use crate::failure::{describe_at, invalid};
use crate::limits::check_values;
use crate::terms::Contacts;
use crate::tool::body_pose;
use crate::{Cell, Certificate, Failure};

impl Cell {
    /// Adds an object to the scene.
    pub fn add_object(&mut self, object: Object<impl Into<Geometry>>) -> Result<(), Failure> {
        if self.robot.holds(&object.name) {
            return Err(invalid(format_args!("the robot already holds an object named `{}`", object.name)));
        }
        Ok(self.scene.add(object)?)
    }

    /// Gives an object of the scene a new pose in the world.
    pub fn move_object(&mut self, name: &str, pose: impl Into<Pose<f64>>) -> Result<(), Failure> {
        Ok(self.scene.move_object(name, pose.into())?)
    }

    /// Takes an object out of the scene, or out of the robot's hold.
    pub fn remove_object(&mut self, name: &str) -> Result<(), Failure> {
        if self.robot.holds(name) {
            self.rebuild(&self.robot.model.releasing(name)?, self.robot.tree().options())?;
        } else {
            self.scene.remove(name)?;
        }
        self.masses.remove(name);
        Ok(())
    }

    /// Names the links that may always touch an object of the scene.
    pub fn set_touch(&mut self, name: &str, links: Vec<String>) -> Result<(), Failure> {
        Ok(self.scene.set_touch(name, links)?)
    }

    /// Sets an object's mass in kilograms. It is spread evenly, and counts toward torque while the object is held
    /// by a robot that has inertias.
    pub fn set_mass(&mut self, name: &str, mass: f64) -> Result<(), Failure> {
        if !(0.0..=1e6).contains(&mass) {
            return Err(invalid(format_args!("`{name}`: a mass must be between 0 and 1e6 kg, not {mass}")));
        }
        if self.scene.index_of(name).is_none() && !self.robot.holds(name) {
            return Err(invalid(format_args!("there is no object `{name}`")));
        }
        self.masses.insert(name.into(), mass);
        let robot = self.robot.clone();
        if robot.holds(name) { self.rebuild(&robot.model, robot.tree().options()) } else { Ok(()) }
    }

    /// Has the robot hold an object that is not in the scene.
    pub fn hold(&mut self, held: Held) -> Result<(), Failure> {
        if self.scene.index_of(&held.name).is_some() {
            return Err(invalid(format_args!("the scene already has an object named `{}`", held.name)));
        }
        self.take(held)
    }

    fn take(&mut self, held: Held) -> Result<(), Failure> {
        let (has_mass, model) = (self.masses.contains_key(&held.name), self.robot.model.holding(held)?);
        if has_mass {
            return self.rebuild(&model, self.robot.tree().options());
        }
        self.robot = Arc::new(self.robot.with_model(model));
        Ok(())
    }

    /// Moves an object of the scene into the hold of `link`, or of the tool, where it is when the robot is at `q`.
    pub fn attach(&mut self, name: &str, link: Option<&str>, q: &[f64]) -> Result<(), Failure> {
        let Some(index) = self.scene.index_of(name) else {
            let why = if self.robot.holds(name) { "is held already" } else { "is not in the scene" };
            return Err(invalid(format_args!("the object `{name}` {why}")));
        };
        let link = link
            .or(self.robot.tool())
            .ok_or_else(|| invalid("attaching needs a `link`, since the robot has no `tool`"))?;
        let Object { name, shape, pose, margin } = self.scene.objects()[index].clone();
        let Geometry::Solid(shape) = shape else {
            return Err(invalid(format_args!("`{name}` is a point cloud, which cannot be held")));
        };
        let pose = self.link_pose(link, q)?.relative(&pose);
        self.take(Held {
            name: name.clone(),
            shape,
            link: link.into(),
            pose,
            touch: self.scene.touch(index).to_vec(),
            margin,
        })?;
        self.scene.remove(&name)?;
        Ok(())
    }

    /// Leaves a held object in the scene, where it is when the robot is at `q`.
    pub fn detach(&mut self, name: &str, q: &[f64]) -> Result<(), Failure> {
        let held = self.robot.held().find(|held| held.name == name).cloned();
        let Held { name, shape, link, pose, touch, margin } =
            held.ok_or_else(|| invalid(format_args!("the robot does not hold `{name}`")))?;
        let pose = self.link_pose(&link, q)?.compose(&pose);
        let mut changed = self.clone();
        changed.rebuild(&self.robot.model.releasing(&name)?, self.robot.tree().options())?;
        changed.scene.add(Object { name: name.clone(), shape, pose, margin })?;
        changed.scene.set_touch(&name, touch)?;
        *self = changed;
        Ok(())
    }

    /// Gives new values to joints that are not planned, such as a gripper's. The others stay as they are.
    pub fn set_locked(&mut self, values: &BTreeMap<String, f64>) -> Result<(), Failure> {
        let robot = self.robot.clone();
        let mut options = robot.tree().options();
        options.locked.extend(values.clone());
        self.rebuild(&robot.model, options)
    }

    /// Proves that the locked joints can go straight to `values` while the robot stands at `q`. The pairs
    /// in `touch` may touch on the way.
    pub(crate) fn prove_locked_change(
        &self,
        values: &BTreeMap<String, f64>,
        q: &[f64],
        touch: &[[String; 2]],
    ) -> Result<Certificate, Failure> {
        let (robot, mut options) = (&self.robot, self.robot.tree().options());
        let (mut from, mut to) = (q.to_vec(), q.to_vec());
        for (name, &value) in values {
            from.push(
                robot
                    .tree()
                    .locked_value(name)
                    .ok_or_else(|| invalid(format_args!("joint `{name}` is not a locked one")))?,
            );
            to.push(value);
            options.locked.remove(name);
            options.planned.get_or_insert_default().push(name.clone());
        }
        let model =
            robot.model.with_other_joints(Tree::new(robot.tree().model(), &options).map_err(invalid)?)?;
        let mut checker = Checker::new(&model, &self.scene);
        // Links that were not checked while these joints were locked, and that touch already, do so by design.
        let checked: HashSet<_> = robot.model.checked_pairs().flat_map(|(a, b)| [(a, b), (b, a)]).collect();
        let touching: Vec<_> = checker.contacts(&from).into_iter().map(|contact| contact.pair).collect();
        let by_design = touching
            .into_iter()
            .filter(|&pair| matches!(pair, Pair::Links(..)) && !checked.contains(&checker.names(pair)));
        let allowed: Vec<_> = by_design.chain(Contacts::new(&checker, touch).pairs).collect();
        checker.allow_contact(&allowed);
        certify_sweep(robot, &mut checker, &from, &to).map_err(|refusal| {
            let reason = match refusal {
                Refusal::Collision(Violation::TooNear { proximity, .. }) => {
                    describe_at(&checker, proximity, q)
                }
                refusal => refusal.timeless_reason(&checker),
            };
            Failure::NoSolution(format!("as the joints move, {reason}"))
        })
    }

    pub(crate) fn link_pose(&self, link: &str, q: &[f64]) -> Result<Pose<f64>, Failure> {
        check_values(self.robot.tree(), "the robot's state", q)?;
        let frame = self.robot.frame(Some(link)).map_err(invalid)?;
        Ok(body_pose(self.robot.tree(), frame.body, q).compose(&frame.pose))
    }

    /// Puts `model` on a new tree that carries the masses of what it holds.
    fn rebuild(&mut self, model: &RobotModel, options: TreeOptions) -> Result<(), Failure> {
        let mut tree = Tree::new(self.robot.tree().model(), &options).map_err(invalid)?;
        // A payload's torque alone would pass for that of a robot without inertias.
        let has_inertia = tree.has_inertia();
        for held in model.links().iter().filter_map(|link| link.held()).filter(|_| has_inertia) {
            if let Some(&mass) = self.masses.get(&held.name) {
                tree = tree
                    .with_payload(&held.link, &payload::inertial(&held.shape, &held.pose, mass))
                    .map_err(invalid)?;
            }
        }
        self.robot = Arc::new(self.robot.with_model(model.with_tree(tree)?));
        Ok(())
    }
}
