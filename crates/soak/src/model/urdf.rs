//! Reading a task's robots: their URDFs, and the keys that change them.

use std::path::Path;
use std::sync::Arc;

use parry3d_f64::math::{Matrix, Pose, Vector};
use roxmltree::{Document, Node};
use serde_json::Value;

use super::solid::{Shape, Solid, parse_numbers, parse_vector, read_file};
use super::{Body, Inertia, Joint, Planned, Robot, World};
use crate::json::{Finding, Json, from_rpy, require};

/// The name, URDF and tool of each built-in robot.
pub(crate) const BUILT_IN: [[&str; 3]; 4] = [
    ["panda", include_str!("../../../planner/assets/panda.urdf"), "panda_hand_tcp"],
    ["ur5e", include_str!("../../../planner/assets/ur5e.urdf"), "tool0"],
    ["planar", include_str!("../../../planner/assets/planar.urdf"), "tool"],
    ["positioner", include_str!("../../../planner/assets/positioner.urdf"), "tool"],
];
/// The one pair that a built-in robot's SRDF disables.
const FINGERS: [&str; 2] = ["panda_leftfinger", "panda_rightfinger"];
/// In the order of [`Planned::rates`].
pub(crate) const RATES: [&str; 4] = ["velocity", "acceleration", "jerk", "effort"];

fn children<'a>(node: Node<'a, 'a>, tag: &'a str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.children().filter(move |child| child.has_tag_name(tag))
}

fn attribute<'a>(node: Node<'a, 'a>, tag: &'a str, name: &str) -> Option<&'a str> {
    children(node, tag).next()?.attribute(name)
}

fn number(node: Node, tag: &str, name: &str) -> Finding<Option<f64>> {
    attribute(node, tag, name).map_or(Ok(None), |text| Ok(parse_numbers(text)?.first().copied()))
}

fn vector(node: Node, tag: &str, name: &str, default: Vector) -> Finding<Vector> {
    attribute(node, tag, name).map_or(Ok(default), parse_vector)
}

fn origin(node: Node) -> Finding<Pose> {
    let [xyz, rpy] = ["xyz", "rpy"].map(|name| vector(node, "origin", name, Vector::ZERO));
    Ok(Pose::from_parts(xyz?, from_rpy(rpy?)))
}

fn collision(node: Node, folder: &Path) -> Finding<(Shape, Pose)> {
    let geometry = children(node, "geometry").next().ok_or("a collision has no geometry")?;
    let kind = geometry.first_element_child().ok_or("a geometry is empty")?.tag_name().name();
    let size = |name| number(geometry, kind, name).map(Option::unwrap_or_default);
    let shape = match kind {
        "box" => Shape::Box(vector(geometry, kind, "size", Vector::ZERO)?),
        "cylinder" => Shape::Cylinder { radius: size("radius")?, length: size("length")? },
        "sphere" | "capsule" => Shape::Capsule { radius: size("radius")?, length: size("length")? },
        _ => {
            let file = attribute(geometry, "mesh", "filename").ok_or("a mesh has no file")?;
            Shape::mesh(&folder.join(file), vector(geometry, "mesh", "scale", Vector::ONE)?)?
        }
    };
    Ok((shape, origin(node)?))
}

fn inertia(node: Node) -> Finding<Inertia> {
    let entries = ["ixx", "ixy", "ixz", "ixy", "iyy", "iyz", "ixz", "iyz", "izz"];
    let entries = entries.iter().map(|name| number(node, "inertia", name).map(Option::unwrap_or_default));
    let tensor = Matrix::from_cols_slice(&entries.collect::<Finding<Vec<_>>>()?);
    Ok(Inertia { mass: number(node, "mass", "value")?.unwrap_or(0.0), pose: origin(node)?, tensor })
}

/// Nothing for a fixed joint.
fn joint(node: Node, prefix: &str, has_friction: bool) -> Finding<Option<Joint>> {
    let kind = node.attribute("type").unwrap_or_default();
    if !["revolute", "continuous", "prismatic"].contains(&kind) {
        return Ok(None);
    }
    let mut limits = Planned::unlimited(format!("{prefix}{}", node.attribute("name").unwrap_or_default()));
    limits.slides = kind == "prismatic";
    if kind != "continuous" {
        let [lower, upper] = ["lower", "upper"].map(|end| number(node, "limit", end));
        limits.range = [lower?.unwrap_or(f64::NEG_INFINITY), upper?.unwrap_or(f64::INFINITY)];
    }
    for (limit, name) in limits.rates.iter_mut().zip(RATES) {
        *limit =
            number(node, "limit", name)?.map(f64::abs).filter(|&most| most > 0.0).unwrap_or(f64::INFINITY);
    }
    let loss = |name| Finding::Ok(number(node, "dynamics", name)?.filter(|_| has_friction).unwrap_or(0.0));
    let axis = vector(node, "axis", "xyz", Vector::X)?;
    Ok(Some(Joint {
        axis: (axis / axis.abs().max_element()).normalize(),
        source: attribute(node, "mimic", "joint")
            .map_or(limits.name.clone(), |name| format!("{prefix}{name}")),
        multiplier: number(node, "mimic", "multiplier")?.unwrap_or(1.0),
        offset: number(node, "mimic", "offset")?.unwrap_or(0.0),
        planned: None,
        resting: 0.0,
        damping: loss("damping")?,
        friction: loss("friction")?,
        limits,
    }))
}

impl World {
    /// From the value of a task's `robot`.
    pub fn of_robots(robots: &Value, folder: &Path) -> Finding<Self> {
        let (mut world, mut tools, mut frames) = (Self::default(), [Vec::new(), Vec::new()], Vec::new());
        for spec in robots.items() {
            let prefix = if robots.is_array() { format!("{}/", spec["name"].name()?) } else { String::new() };
            let built_in = BUILT_IN.iter().find(|[name, ..]| spec["model"] == *name);
            let text = match built_in {
                Some([_, text, _]) => text.to_string(),
                None => read_file(&folder.join(spec["urdf"].text()?))?,
            };
            let document = Document::parse(&text).map_err(|error| error.to_string())?;
            world.add_links(document.root_element(), spec, &prefix, folder)?;
            let named = spec["frames"].as_object().map_or(0, |named| named.len());
            frames.extend(world.bodies.len() - named..world.bodies.len());
            world.plan_joints(document.root_element(), spec, &prefix)?;
            let own = |name: &str| if name.contains('/') { name.into() } else { format!("{prefix}{name}") };
            world
                .ignored
                .extend(spec["ignore_pairs"].pairs()?.iter().chain([&FINGERS]).map(|pair| pair.map(own)));
            tools[0].extend(spec["tool"].as_str().map(own));
            tools[1].extend(built_in.map(|[.., tool]| own(tool)));
        }
        world.tool = match tools.concat().first() {
            Some(name) => Some(world.index(name)?),
            None => world.only_tip(&frames),
        };
        let mut reaches: Vec<f64> = Vec::new();
        for body in &world.bodies {
            reaches
                .push(body.parent.map_or(0.0, |parent| reaches[parent] + body.origin.translation.length()));
        }
        world.size = reaches.into_iter().fold(1e-3, f64::max);
        Ok(world)
    }

    /// The link without children that the most joints move. Named `frames` are no links.
    fn only_tip(&self, frames: &[usize]) -> Option<usize> {
        let links = || (0..self.bodies.len()).filter(|index| !frames.contains(index));
        links()
            .filter(|&tip| links().all(|link| self.bodies[link].parent != Some(tip)))
            .max_by_key(|&tip| self.joints_carrying(tip))
    }

    fn add_links(&mut self, urdf: Node, spec: &Value, prefix: &str, folder: &Path) -> Finding {
        let joint_to = |link: Node| {
            children(urdf, "joint").find(|&joint| attribute(joint, "child", "link") == link.attribute("name"))
        };
        let root =
            children(urdf, "link").find(|&link| joint_to(link).is_none()).ok_or("no link is the root")?;
        let mount = spec["base"].key("parent").map(|name| self.index(name.text()?)).transpose()?;
        let (robot, mut pending) = (self.robots.len(), vec![(root, mount, spec["base"].pose()?, None)]);
        let most = self.bodies.len() + children(urdf, "link").count();
        while let Some((link, parent, placed, moved)) = pending.pop() {
            require!(self.bodies.len() < most, "the links are no tree");
            let (index, name) = (self.bodies.len(), link.attribute("name").unwrap_or_default());
            let shapes = children(link, "collision").map(|node| collision(node, folder));
            self.bodies.push(Body {
                joint: moved,
                solid: Arc::new(Solid::new(shapes.collect::<Finding<Vec<_>>>()?)),
                inertia: children(link, "inertial").next().map(inertia).transpose()?,
                ..Body::frame(format!("{prefix}{name}"), robot, parent, placed)
            });
            for node in
                children(urdf, "joint").filter(|&node| attribute(node, "parent", "link") == Some(name))
            {
                let is_child = |link: &Node| link.attribute("name") == attribute(node, "child", "link");
                let child = children(urdf, "link").find(is_child).ok_or("a joint has no child")?;
                pending.push((
                    child,
                    Some(index),
                    origin(node)?,
                    joint(node, prefix, spec["friction"] == true)?,
                ));
            }
        }
        for (name, frame) in spec["frames"].as_object().into_iter().flatten() {
            let parent = self.index(&format!("{prefix}{}", frame["link"].text()?))?;
            self.bodies.push(Body::frame(format!("{prefix}{name}"), robot, Some(parent), frame.pose()?));
        }
        let margin = spec.number_at("margin")?.unwrap_or(0.005);
        self.robots.push(Robot { margin, self_margin: spec.number_at("self_margin")?.unwrap_or(0.0) });
        Ok(())
    }

    /// Chooses the last robot's planned joints, and gives them their limits.
    fn plan_joints(&mut self, urdf: Node, spec: &Value, prefix: &str) -> Finding {
        let is_free = |node: &Node| children(*node, "mimic").next().is_none();
        let is_default =
            |name: &&str| spec["locked"].key(name).is_none() && !name.starts_with("panda_finger");
        let names: Vec<_> = match spec.key("joints") {
            Some(names) => names.items().iter().map(Json::text).collect::<Finding<_>>()?,
            None => {
                let free = children(urdf, "joint").filter(is_free).filter_map(|node| node.attribute("name"));
                free.filter(is_default)
                    .filter(|name| self.joint(&format!("{prefix}{name}")).is_ok())
                    .collect()
            }
        };
        let (robot, first) = (self.robots.len() - 1, self.planned.len());
        for name in &names {
            self.planned.push(self.joint(&format!("{prefix}{name}"))?.limits.clone());
        }
        for index in
            (0..self.bodies.len()).filter(|&index| self.bodies[index].robot == robot).collect::<Vec<_>>()
        {
            let Some(mut joint) = self.bodies[index].joint.clone() else { continue };
            let [lower, upper] = self.joint(&joint.source)?.limits.range;
            let locked = spec["locked"].number_at(&joint.source[prefix.len()..])?;
            joint.resting = locked.unwrap_or(0_f64.max(lower).min(upper));
            let source = self.planned.iter().position(|planned| planned.name == joint.source);
            joint.planned = source.filter(|_| joint.multiplier != 0.0);
            joint.planned.inspect(|&source| self.planned[source].bind(&joint));
            self.bodies[index].joint = Some(joint);
        }
        let has_mass = |(index, body): (usize, &Body)| {
            let is_moved = self.mover(index).is_some_and(|mover| self.bodies[mover].robot == robot);
            is_moved && body.inertia.is_some_and(|inertia| inertia.mass > 0.0)
        };
        let has_inertias = self.bodies.iter().enumerate().any(has_mass);
        for (place, (planned, name)) in self.planned[first..].iter_mut().zip(&names).enumerate() {
            let keys = ["lower", "upper"].into_iter().chain(RATES);
            for (limit, key) in planned.range.iter_mut().chain(&mut planned.rates).zip(keys) {
                let given = match &spec["limits"][key] {
                    Value::Array(list) => list.get(place).ok_or("a list of limits is too short")?,
                    table @ Value::Object(_) => &table[name],
                    all => all,
                };
                match given {
                    Value::Null => {}
                    Value::Bool(false) => {
                        *limit = if key == "lower" { f64::NEG_INFINITY } else { f64::INFINITY }
                    }
                    given => *limit = given.number()?,
                }
            }
            let usable = 1.0 - spec.number_at("torque_reserve")?.unwrap_or(0.0);
            planned.rates[3] = if has_inertias { planned.rates[3] * usable } else { f64::INFINITY };
        }
        Ok(())
    }
}

impl Planned {
    fn unlimited(name: String) -> Self {
        Self { name, slides: false, range: [f64::NEG_INFINITY, f64::INFINITY], rates: [f64::INFINITY; 4] }
    }

    /// Takes on the limits of a joint that follows it. A range that leaves none is ignored.
    fn bind(&mut self, follower: &Joint) {
        let [a, b] = follower.limits.range.map(|end| (end - follower.offset) / follower.multiplier);
        let range = [self.range[0].max(a.min(b)), self.range[1].min(a.max(b))];
        if range[0] < range[1] {
            self.range = range;
        }
        for (limit, theirs) in self.rates[..3].iter_mut().zip(follower.limits.rates) {
            *limit = limit.min(theirs / follower.multiplier.abs());
        }
    }
}
