//! From a robot's description to a prepared robot.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use kin::{Model, NamedFrame, Srdf, Tree, TreeOptions};
use tasks::{Description, Planned, RobotSpec, unknown_name};

use super::built_in::BuiltInRobot;
use super::geometry::{self, MeshSearch};
use super::{OnInput, check_frame, invalid, invalid_at, limits};
use crate::{Failure, Robot, RobotParts};

impl Robot {
    /// The robot that `model = "NAME"` stands for: `panda` or `ur5e`.
    ///
    /// The UR5e has no published acceleration limit; to time its motion, give one with [`Robot::from_spec`].
    pub fn built_in(name: &str) -> Result<Self, Failure> {
        Self::from_spec(&RobotSpec::new(Description::Model(name.into())))
    }

    /// Reads a `.toml`, `.yaml` or `.json` robot file, and the files that it names.
    /// Warnings become `tracing` events; [`LoadedRobot`] keeps them instead.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Failure> {
        from_file(path.as_ref(), &|_| {}).map(LoadedRobot::log_warnings)
    }

    /// Reads the files that a task's `robot` names.
    /// Warnings become `tracing` events; [`LoadedRobot`] keeps them instead.
    pub fn from_spec(spec: &RobotSpec) -> Result<Self, Failure> {
        LoadedRobot::from_spec(spec).map(LoadedRobot::log_warnings)
    }
}

/// A robot, and what was noticed while its files were read.
#[derive(Clone, Debug)]
pub struct LoadedRobot {
    /// Ready to be shared by cells.
    pub robot: Arc<Robot>,
    /// What was accepted but looks wrong.
    pub warnings: Vec<String>,
    pub(super) has_geometry: bool,
}

impl LoadedRobot {
    /// Reads the files that a task's `robot` names.
    pub fn from_spec(spec: &RobotSpec) -> Result<Self, Failure> {
        from_spec(spec, &|_| {})
    }

    fn log_warnings(self) -> Robot {
        self.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        Arc::unwrap_or_clone(self.robot)
    }
}

pub(super) fn from_file(path: &Path, on_input: &OnInput) -> Result<LoadedRobot, Failure> {
    on_input(path);
    from_spec(&RobotSpec::read(path).map_err(invalid)?, on_input).map_err(invalid_at(path.display()))
}

pub(super) fn from_spec(spec: &RobotSpec, on_input: &OnInput) -> Result<LoadedRobot, Failure> {
    let _span = tracing::info_span!("robot").entered();
    let Documents { model, srdf, folder, built_in } = Documents::read(spec, on_input)?;
    let options = TreeOptions {
        planned: planned_joints(spec, &model, srdf.as_ref(), built_in.is_some())?,
        locked: spec.locked.clone(),
        base: spec.base,
        frames: frames_in_order(spec).map_err(invalid_at("frames"))?,
    };
    let tree = Tree::new(&model, &options).map_err(invalid)?;
    let limits = limits::merge(&tree, &spec.limits)?;
    let tool = match (&spec.tool, built_in) {
        (Some(tool), _) => {
            check_frame(&tree, tool).map(|()| Some(tool.clone())).map_err(invalid_at("tool"))?
        }
        (None, Some(robot)) => Some(robot.tool.into()),
        (None, None) => only_tip(&model, &tree),
    };

    let mut warnings = [&model.warnings[..], tree.warnings()].concat();
    let mut ignored_pairs = spec.ignore_pairs.clone();
    for (one, other) in &ignored_pairs {
        check_frame(&tree, one)
            .and_then(|()| check_frame(&tree, other))
            .map_err(invalid_at("ignore_pairs"))?;
    }
    if let Some(srdf) = &srdf {
        ignored_pairs.extend(srdf.disabled_pairs(&model));
        warnings.extend(srdf.warnings(&model));
    }
    let search = MeshSearch { folder, package_paths: &spec.package_paths, on_input };
    let links = geometry::links(&model, &search, &mut warnings)?;
    let has_geometry = !links.is_empty();
    if !has_geometry {
        warnings.push("the URDF has no collision geometry, so no collision is checked".into());
    }
    let (margin, self_margin) = (spec.margin, spec.self_margin);
    let robot = Robot::new(RobotParts { tree, links, ignored_pairs, limits, tool, margin, self_margin })?;
    let touching = robot.collision_model().always_touching();
    warnings.extend(touching.map(|(one, other)| {
        format!("`{one}` and `{other}` always touch, so they are not checked against each other")
    }));
    Ok(LoadedRobot { robot: Arc::new(robot), warnings, has_geometry })
}

/// A robot's URDF and SRDF.
struct Documents<'a> {
    model: Model,
    srdf: Option<Srdf>,
    /// The URDF's folder.
    folder: &'a Path,
    built_in: Option<&'static BuiltInRobot>,
}

impl<'a> Documents<'a> {
    fn read(spec: &'a RobotSpec, on_input: &OnInput) -> Result<Self, Failure> {
        spec.srdf.as_deref().inspect(|path| on_input(path));
        let (model, folder, built_in) = match &spec.description {
            Description::Urdf(path) => {
                on_input(path);
                (Model::from_file(path), path.parent(), None)
            }
            Description::Model(name) => {
                let robot = BuiltInRobot::named(name)?;
                (Model::from_urdf(robot.urdf), None, Some(robot))
            }
        };
        let srdf = spec
            .srdf
            .as_ref()
            .map(Srdf::from_file)
            .or_else(|| built_in.map(|robot| Srdf::from_xml(robot.srdf)));
        Ok(Self {
            model: model.map_err(invalid)?,
            srdf: srdf.transpose().map_err(invalid)?,
            folder: folder.unwrap_or(Path::new("")),
            built_in,
        })
    }
}

/// `None` stands for every joint that is not locked.
fn planned_joints(
    spec: &RobotSpec,
    model: &Model,
    srdf: Option<&Srdf>,
    is_built_in: bool,
) -> Result<Option<Vec<String>>, Failure> {
    let known: HashSet<_> = model.joints.iter().map(|joint| &joint.name).collect();
    let check = |key: &str, name: &String| {
        let unknown = || unknown_name("joint", name, model.joints.iter().map(|joint| &joint.name));
        known.get(name).map(drop).ok_or_else(unknown).map_err(invalid_at(key))
    };
    spec.locked.keys().try_for_each(|name| check("locked", name))?;
    let group = match &spec.planned {
        Some(Planned::Joints(joints)) => {
            return joints.iter().try_for_each(|name| check("joints", name)).map(|()| Some(joints.clone()));
        }
        Some(Planned::Group(group)) => group,
        None if is_built_in => BuiltInRobot::GROUP,
        None => return Ok(None),
    };
    let srdf = srdf.ok_or_else(|| invalid(format_args!("group `{group}` needs an `srdf`")))?;
    let mut joints = srdf.group(group, model).map_err(invalid)?;
    joints.retain(|joint| !spec.locked.contains_key(joint));
    Ok(Some(joints))
}

/// The named frames, each after the one that it is fixed to.
fn frames_in_order(spec: &RobotSpec) -> Result<Vec<NamedFrame>, String> {
    let (mut ordered, mut waiting) = (Vec::new(), HashMap::<&str, Vec<NamedFrame>>::new());
    for (name, frame) in &spec.frames {
        let queue = if spec.frames.contains_key(&frame.link) {
            waiting.entry(&frame.link).or_default()
        } else {
            &mut ordered
        };
        queue.push(NamedFrame { name: name.clone(), link: frame.link.clone(), pose: frame.pose });
    }
    let mut placed = 0;
    while let Some(frame) = ordered.get(placed) {
        let carried = waiting.remove(frame.name.as_str());
        ordered.extend(carried.into_iter().flatten());
        placed += 1;
    }
    match waiting.keys().min() {
        Some(name) => Err(format!("`{name}` is fixed to a loop of frames, and so to no link")),
        None => Ok(ordered),
    }
}

/// The one link without children that every planned joint moves, if there is exactly one.
fn only_tip(model: &Model, tree: &Tree) -> Option<String> {
    // For each body, the planned joints that move it.
    let mut moved_by = vec![HashSet::new()];
    for body in &tree.bodies()[1..] {
        let mut joints = moved_by[body.parent].clone();
        joints.insert(body.joint);
        moved_by.push(joints);
    }
    let parents: HashSet<_> = model.joints.iter().map(|joint| &joint.parent).collect();
    let is_tip = |name: &&String| {
        !parents.contains(name)
            && tree.frame(name).is_some_and(|frame| moved_by[frame.body].len() == tree.dof())
    };
    let mut tips = model.links.iter().map(|link| &link.name).filter(is_tip);
    tips.next().filter(|_| tips.next().is_none()).cloned()
}
