//! Everything that one robot's files hold. Names are the robot's own, without a prefix.

use std::collections::HashSet;
use std::path::Path;

use hyperframes::Link;
use kin::{Model, Srdf, UrdfOptions};
use tasks::{Description, JointLimitsFile, Planned, RobotSpec, unknown_name};

use super::built_in::BuiltInRobot;
use super::geometry::{self, MeshSearch};
use super::xacro::{Xacro, is_xacro};
use super::{OnInput, invalid, invalid_at, limits};
use crate::Failure;

pub(super) struct Documents {
    pub(super) spec: RobotSpec,
    /// With the limits of `joint_limits` in place of its own.
    pub(super) model: Model,
    pub(super) srdf: Option<Srdf>,
    pub(super) joint_limits: JointLimitsFile,
    pub(super) built_in: Option<&'static BuiltInRobot>,
    /// Those that have solids.
    pub(super) links: Vec<Link>,
    pub(super) warnings: Vec<String>,
}

impl Documents {
    pub(super) fn read(spec: &RobotSpec, on_input: &OnInput) -> Result<Self, Failure> {
        let urdf = if let Description::Urdf(path) = &spec.description { Some(path) } else { None };
        urdf.into_iter().chain(&spec.srdf).chain(&spec.joint_limits).for_each(|path| on_input(path));
        let mut xacro = Xacro::new(spec, on_input);
        let options = UrdfOptions { visual_geometry: spec.visual_geometry };
        let (mut model, built_in) = match &spec.description {
            Description::Urdf(path) => {
                (read_xml(path, &mut xacro, |path| options.read(path), |text| options.parse(text))?, None)
            }
            Description::Model(name) => {
                let robot = BuiltInRobot::named(name)?;
                (options.parse(robot.urdf).map_err(invalid)?, Some(robot))
            }
        };
        let srdf = match (&spec.srdf, built_in) {
            (Some(path), _) => {
                Some(read_xml(path, &mut xacro, |path| Srdf::from_file(path), Srdf::from_xml)?)
            }
            (None, robot) => robot.map(|robot| Srdf::from_xml(robot.srdf)).transpose().map_err(invalid)?,
        };
        if let Some(name) = xacro.unused.first() {
            return Err(invalid(format_args!("xacro_args: no xacro file of the robot mentions `{name}`")));
        }

        let mut warnings = [xacro.warnings, std::mem::take(&mut model.warnings)].concat();
        warnings.extend(srdf.iter().flat_map(|srdf| srdf.warnings(&model)));
        let mut joint_limits = JointLimitsFile::default();
        if let Some(path) = &spec.joint_limits {
            joint_limits = JointLimitsFile::read(path).map_err(invalid)?;
            let doubts = limits::apply_file(&mut model, &joint_limits);
            warnings.extend(doubts.iter().map(|doubt| format!("{}: {doubt}", path.display())));
        }
        let folder = urdf.and_then(|path| path.parent()).unwrap_or(Path::new(""));
        let search = MeshSearch { folder, package_paths: &spec.package_paths, on_input };
        let links = geometry::links(&model, &search, &mut warnings)?;
        if links.is_empty() {
            warnings.push("the URDF has no collision geometry, so no collision is checked".into());
        }
        Ok(Self { spec: spec.clone(), model, srdf, joint_limits, built_in, links, warnings })
    }

    /// What the whole cell calls one of this robot's joints or links.
    pub(super) fn qualify(&self, own: &str) -> String {
        self.spec.name.as_ref().map_or_else(|| own.into(), |name| format!("{name}/{own}"))
    }

    /// The reverse of [`qualify`](Self::qualify), for a name that has this robot's prefix.
    pub(super) fn own_name<'a>(&self, qualified: &'a str) -> Option<&'a str> {
        self.spec
            .name
            .as_ref()
            .map_or(Some(qualified), |name| qualified.strip_prefix(name)?.strip_prefix('/'))
    }

    /// Whether a MoveIt request's group decides what is planned: the SRDF has it, and the robot is silent.
    pub(super) fn follows_group(&self, group: &str) -> bool {
        self.spec.planned.is_none() && self.srdf.iter().flat_map(Srdf::group_names).any(|name| name == group)
    }

    pub(super) fn planned_joints(&self, requested_group: Option<&str>) -> Result<Vec<String>, Failure> {
        let Self { spec, model, .. } = self;
        let known: HashSet<_> = model.joints.iter().map(|joint| &joint.name).collect();
        let check = |key: &str, name: &String| {
            let unknown = || unknown_name("joint", name, model.joints.iter().map(|joint| &joint.name));
            known.get(name).map(drop).ok_or_else(unknown).map_err(invalid_at(key))
        };
        spec.locked.keys().try_for_each(|name| check("locked", name))?;
        let group = match &spec.planned {
            Some(Planned::Joints(joints)) => {
                return joints.iter().try_for_each(|name| check("joints", name)).map(|()| joints.clone());
            }
            Some(Planned::Group(group)) => Some(group.as_str()),
            None => (requested_group.filter(|group| self.follows_group(group)))
                .or(self.built_in.map(|_| BuiltInRobot::GROUP)),
        };
        let mut joints = match (group, &self.srdf) {
            (Some(group), Some(srdf)) => srdf.group(group, model).map_err(invalid)?,
            (Some(group), None) => return Err(invalid(format_args!("group `{group}` needs an `srdf`"))),
            (None, _) => {
                model.joints.iter().filter(|joint| joint.is_free()).map(|joint| joint.name.clone()).collect()
            }
        };
        joints.retain(|joint| !spec.locked.contains_key(joint));
        Ok(joints)
    }
}

/// Reads a URDF or an SRDF, through xacro if its name says so.
fn read_xml<T>(
    path: &Path,
    xacro: &mut Xacro,
    read: impl Fn(&Path) -> Result<T, kin::Error>,
    parse: impl Fn(&str) -> Result<T, kin::Error>,
) -> Result<T, Failure> {
    if !is_xacro(path) {
        return read(path).map_err(invalid);
    }
    let text = xacro.expand(path).map_err(invalid_at(path.display()))?;
    parse(&text).map_err(invalid_at(format_args!("{}, as xacro expands it", path.display())))
}
