//! From one robot or several to a single prepared robot, on one kinematic tree.

use std::collections::HashMap;
use std::sync::Arc;

use hyperframes::{Link, Margins};
use kin::{Model, NamedFrame, Tree, TreeOptions};
use tasks::unknown_name;

use super::documents::Documents;
use super::inspect::{Provenance, Reason};
use super::moveit::Adjustments;
use super::states::NamedStates;
use super::unit::{Unit, only_tip};
use super::{LoadedRobot, check_frame, invalid, invalid_at, limits};
use crate::{Failure, Member, Robot, RobotParts};

/// The link that the robots of a list stand on. Every other has a `/` in its name.
const WORLD: &str = "world";

/// Makes an error or a warning say which robot of a list it is about.
pub(super) fn about(spec: &tasks::RobotSpec, text: impl std::fmt::Display) -> String {
    spec.name.as_ref().map_or_else(|| text.to_string(), |name| format!("`{name}`: {text}"))
}

pub(super) fn prepare(robots: &[Documents], adjustments: &Adjustments) -> Result<LoadedRobot, Failure> {
    let unit = |robot| Unit::new(robot, adjustments).map_err(|why| invalid(about(&robot.spec, why)));
    let units: Vec<_> = robots.iter().map(unit).collect::<Result<_, _>>()?;
    let (model, tree) = match &units[..] {
        [only] if only.documents.spec.name.is_none() => (only.documents.model.clone(), only.tree.clone()),
        [] => return Err(invalid("the list of robots is empty")),
        _ => join(&units)?,
    };
    let (mut links, mut members, mut warnings) = (Vec::new(), Vec::<(Member, Margins)>::new(), Vec::new());
    for (robot, Unit { documents, tree, warnings: own, .. }) in units.iter().enumerate() {
        let Documents { spec, links: own_links, .. } = documents;
        links.extend(own_links.iter().map(|link| Link {
            name: documents.qualify(&link.name),
            robot,
            ..link.clone()
        }));
        warnings.extend(own.iter().map(|warning| about(spec, warning)));
        let first = members.last().map_or(0, |(member, _)| member.joints.end);
        let member = Member {
            name: spec.name.clone().unwrap_or_default(),
            joints: first..first + tree.dof(),
            joint_names: tree.joints().iter().map(|joint| joint.name.clone()).collect(),
        };
        members
            .push((member, Margins { scene: spec.margin.max(adjustments.padding), own: spec.self_margin }));
    }
    let joint_limits: Vec<_> = units.iter().flat_map(|unit| unit.limits.iter().copied()).collect();
    let ignored = ignored_pairs(&units, &tree, adjustments)?;
    let parts = RobotParts {
        ignored_pairs: ignored.iter().map(|(one, other, _)| (one.clone(), other.clone())).collect(),
        limits: limits::collect(&joint_limits, adjustments.scaling),
        tool: tool(&units).or_else(|| only_tip(&model, &tree)),
        margin: members[0].1.scene,
        self_margin: members[0].1.own,
        links: links.clone(),
        tree,
    };
    let margins = members.iter().map(|&(_, margins)| margins).collect();
    let mut robot = Robot::of_members(parts, members)?;
    for (Documents { spec, .. }, Member { joints, .. }) in robots.iter().zip(robot.members().to_vec()) {
        if spec.friction {
            robot = robot.with_friction(joints.clone());
        }
        robot = robot
            .with_torque_reserve(joints, spec.torque_reserve)
            .map_err(|why| invalid(about(spec, why)))?;
    }
    warnings.extend(robot.collision_model().always_touching().map(|(one, other)| {
        format!("`{one}` and `{other}` always touch, so they are not checked against each other")
    }));
    let provenance = Provenance { model, links, limits: joint_limits, ignored, margins };
    Ok(LoadedRobot { robot: Arc::new(robot), warnings, states: NamedStates::of(robots), provenance })
}

fn join(units: &[Unit]) -> Result<(Model, Tree), Failure> {
    let world = kin::Link { name: WORLD.into(), ..kin::Link::default() };
    let mut model = Model { links: vec![world], ..Model::default() };
    let mut whole = TreeOptions::default();
    for Unit { documents, options, .. } in units {
        let qualify = |own: &String| documents.qualify(own);
        whole.planned.get_or_insert_default().extend(options.planned.iter().flatten().map(qualify));
        whole.locked.extend(options.locked.iter().map(|(joint, &value)| (qualify(joint), value)));
        let frame = |own: &NamedFrame| NamedFrame {
            name: qualify(&own.name),
            link: qualify(&own.link),
            pose: own.pose,
        };
        whole.frames.extend(options.frames.iter().map(frame));
    }
    let frames: HashMap<_, _> = whole.frames.iter().map(|frame| (frame.name.as_str(), frame)).collect();
    for unit in units {
        let spec = &unit.documents.spec;
        let name = spec.name.as_deref().ok_or_else(|| invalid("each robot of a list needs a `name`"))?;
        check_footing(unit, units)?;
        let (mut parent, mut pose) = (spec.parent.as_deref().unwrap_or(WORLD), spec.base);
        while let Some(frame) = frames.get(parent) {
            (parent, pose) = (&frame.link, frame.pose * pose);
        }
        model.mount(name, &unit.documents.model, parent, pose).map_err(invalid)?;
    }
    let tree = Tree::new(&model, &whole).map_err(invalid)?;
    Ok((model, tree))
}

/// The robot that has this link or frame.
fn owner<'a>(frame: &str, units: &'a [Unit]) -> Option<&'a Unit<'a>> {
    units.iter().find(|unit| unit.documents.own_name(frame).is_some_and(|own| unit.tree.frame(own).is_some()))
}

/// Follows what carries a robot down to the world.
fn check_footing(unit: &Unit, units: &[Unit]) -> Result<(), Failure> {
    let mut spec = &unit.documents.spec;
    for _ in units {
        let Some(parent) = &spec.parent else { return Ok(()) };
        let unknown = || {
            let frames =
                units.iter().flat_map(|unit| unit.tree.frame_names().map(|own| unit.documents.qualify(own)));
            invalid(about(spec, format_args!("base.parent: {}", unknown_name("link", parent, frames))))
        };
        spec = &owner(parent, units).ok_or_else(unknown)?.documents.spec;
    }
    Err(invalid(about(spec, "base.parent: it is mounted on itself, or on a robot that it carries")))
}

/// The only `tool` that is given, or else that of the only robot that carries no other.
fn tool(units: &[Unit]) -> Option<String> {
    let only = |is_wanted: &dyn Fn(&Unit) -> bool| {
        let mut wanted = units.iter().filter(|unit| is_wanted(unit));
        wanted.next().filter(|_| wanted.next().is_none())
    };
    let parents = || units.iter().filter_map(|unit| unit.documents.spec.parent.as_deref());
    only(&|unit| unit.documents.spec.tool.is_some())
        .or_else(|| only(&|unit| parents().all(|parent| unit.documents.own_name(parent).is_none())))?
        .tool()
}

fn ignored_pairs(
    units: &[Unit],
    tree: &Tree,
    adjustments: &Adjustments,
) -> Result<Vec<(String, String, Reason)>, Failure> {
    let mut ignored = Vec::new();
    for Unit { documents, tree: own_tree, .. } in units {
        // A name that the robot lacks may be another robot's, written in full.
        let resolve = |name: &String| match check_frame(own_tree, name) {
            Ok(()) => Ok(documents.qualify(name)),
            Err(_) if tree.frame(name).is_some() => Ok(name.clone()),
            Err(why) => Err(invalid_at(about(&documents.spec, "ignore_pairs"))(why)),
        };
        for (one, other) in &documents.spec.ignore_pairs {
            ignored.push((resolve(one)?, resolve(other)?, Reason::Listed));
        }
        let disabled = documents.srdf.iter().flat_map(|srdf| srdf.disabled_pairs(&documents.model));
        ignored.extend(
            disabled.map(|(one, other)| (documents.qualify(&one), documents.qualify(&other), Reason::Srdf)),
        );
    }
    ignored.extend(
        adjustments.allowed_pairs.iter().map(|(one, other)| (one.clone(), other.clone(), Reason::Listed)),
    );
    Ok(ignored)
}
