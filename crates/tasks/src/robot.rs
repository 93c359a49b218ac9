//! Which robot, which of its joints, and under what limits.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nalgebra::Isometry3;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::LimitsSpec;
use crate::joints::Named;
use crate::numbers::{Finite, NonNegative};
use crate::pose::keys_with_pose;
use crate::source::anchor;
use crate::table::{Table, at_most_one, deserialize_as_table, distinct, pairs};

/// One robot. The joints and links that it names are its own, without a prefix.
#[derive(Clone, Debug, PartialEq)]
pub struct RobotSpec {
    /// In a list of robots, the prefix of its joints and links.
    pub name: Option<String>,
    /// The links and joints.
    pub description: Description,
    /// Groups, and pairs that are never checked.
    pub srdf: Option<PathBuf>,
    /// For a URDF or an SRDF that is xacro.
    pub xacro_args: BTreeMap<String, String>,
    /// MoveIt's `joint_limits.yaml`. It replaces the URDF's limits, and `limits` replaces it.
    pub joint_limits: Option<PathBuf>,
    /// Whether links without collision geometry take their visual geometry.
    pub visual_geometry: bool,
    /// Folders in which to look for ROS packages.
    pub package_paths: Vec<PathBuf>,
    /// Left out: every joint that is not locked, or a built-in model's arm.
    pub planned: Option<Planned>,
    /// Where joints that are not planned stay.
    pub locked: BTreeMap<String, f64>,
    /// Frames that can be named wherever a link can.
    pub frames: BTreeMap<String, FrameSpec>,
    /// The link or frame that pose goals mean by default.
    pub tool: Option<String>,
    /// The link or frame of another robot that carries this one, as `robot/link`.
    pub parent: Option<String>,
    /// The root link, in the frame of `parent` or else the world's.
    pub base: Isometry3<f64>,
    /// Links that are never checked against each other.
    pub ignore_pairs: Vec<(String, String)>,
    /// The least distance from a link to a scene object, in metres.
    pub margin: f64,
    /// The least distance between links, in metres.
    pub self_margin: f64,
    /// These replace the URDF's.
    pub limits: LimitsSpec,
    /// Whether the URDF's damping and friction count toward effort.
    pub friction: bool,
    /// The share of each effort limit that is left unused.
    pub torque_reserve: f64,
}

/// Where a robot's URDF is.
#[derive(Clone, Debug, PartialEq)]
pub enum Description {
    /// In this file.
    Urdf(PathBuf),
    /// Built in, under this name.
    Model(String),
}

/// The joints that move.
#[derive(Clone, Debug, PartialEq)]
pub enum Planned {
    /// These, in this order.
    Joints(Vec<String>),
    /// Those of this SRDF group.
    Group(String),
}

/// A named frame that is fixed to a link.
#[derive(Clone, Debug, PartialEq)]
pub struct FrameSpec {
    /// A link, or another frame.
    pub link: String,
    /// In that link's frame.
    pub pose: Isometry3<f64>,
}

impl RobotSpec {
    /// With every other key at its default.
    pub fn new(description: Description) -> Self {
        Self {
            name: None,
            description,
            xacro_args: BTreeMap::new(),
            joint_limits: None,
            visual_geometry: false,
            parent: None,
            srdf: None,
            package_paths: Vec::new(),
            planned: None,
            locked: BTreeMap::new(),
            frames: BTreeMap::new(),
            tool: None,
            base: Isometry3::identity(),
            ignore_pairs: Vec::new(),
            margin: 0.005,
            self_margin: 0.0,
            limits: LimitsSpec::default(),
            friction: false,
            torque_reserve: 0.0,
        }
    }

    /// Takes its paths as relative to `file`, which names them.
    pub(crate) fn anchor(&mut self, file: &Path) {
        if let Description::Urdf(path) = &mut self.description {
            anchor(path, file);
        }
        let paths = self.srdf.iter_mut().chain(&mut self.joint_limits).chain(&mut self.package_paths);
        paths.for_each(|path| anchor(path, file));
    }
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct RobotKeys {
    /// In a list of robots, the prefix of its joints and links.
    name: Option<String>,
    /// A URDF file, or one ending in .xacro.
    urdf: Option<PathBuf>,
    /// A built-in robot: panda or ur5e, or the examples' planar or positioner.
    model: Option<String>,
    /// An SRDF file, for its groups, named states and disabled pairs.
    srdf: Option<PathBuf>,
    /// Arguments for the xacro program.
    xacro_args: Option<Named<Argument>>,
    /// MoveIt's joint_limits.yaml.
    joint_limits: Option<PathBuf>,
    /// Whether links without collision geometry take their visual geometry.
    visual_geometry: Option<bool>,
    /// Folders that are, or hold, ROS packages.
    package_paths: Option<Vec<PathBuf>>,
    /// The planned joints; by default, all that are not locked.
    joints: Option<Vec<String>>,
    /// The SRDF group to plan.
    group: Option<String>,
    /// Where joints that are not planned stay.
    locked: Option<Named<Finite>>,
    /// Named frames, usable wherever a link is.
    frames: Option<Named<FrameSpec>>,
    /// The link or frame that pose goals are for.
    tool: Option<String>,
    /// Where the root link is.
    base: Option<Base>,
    /// Pairs of links that are never checked against each other.
    ignore_pairs: Option<Vec<Vec<String>>>,
    /// The least distance to an object or another robot; 0.005 m by default.
    margin: Option<NonNegative>,
    /// The least distance between its own links; 0 by default.
    self_margin: Option<NonNegative>,
    /// Each is a number, a list, a table by joint, or false for none.
    limits: Option<LimitsSpec>,
    /// Whether the URDF's damping and friction count toward effort; false by default.
    friction: Option<bool>,
    /// The share of each effort limit to leave unused, below 1; 0 by default.
    torque_reserve: Option<NonNegative>,
}

impl Table for RobotSpec {
    type Keys = RobotKeys;
    const EXPECTED: &str = "a table with `urdf` or `model`";

    fn from_keys(keys: RobotKeys) -> Result<Self, String> {
        let description = at_most_one([
            ("urdf", keys.urdf.map(Description::Urdf)),
            ("model", keys.model.map(Description::Model)),
        ])?;
        let defaults = Self::new(description.ok_or("give `urdf`, or `model` for a built-in robot")?);
        if let Some(name) = keys.name.as_ref().filter(|name| name.is_empty() || name.contains('/')) {
            return Err(format!("a robot's `name` is not empty and has no `/`, unlike `{name}`"));
        }
        let Base(parent, base) = keys.base.unwrap_or(Base(None, defaults.base));
        let locked = keys.locked.map_or(defaults.locked, |locked| locked.convert(f64::from));
        if let Some(joints) = &keys.joints {
            check_planned(joints, &locked)?;
        }
        let planned = at_most_one([
            ("joints", keys.joints.map(Planned::Joints)),
            ("group", keys.group.map(Planned::Group)),
        ])?;
        Ok(Self {
            name: keys.name,
            description: defaults.description,
            xacro_args: keys
                .xacro_args
                .map_or(defaults.xacro_args, |named| named.convert(Argument::into_text)),
            joint_limits: keys.joint_limits,
            visual_geometry: keys.visual_geometry.unwrap_or(defaults.visual_geometry),
            srdf: keys.srdf,
            package_paths: keys.package_paths.unwrap_or(defaults.package_paths),
            planned,
            locked,
            frames: keys.frames.map_or(defaults.frames, |frames| frames.0),
            tool: keys.tool,
            parent,
            base,
            ignore_pairs: pairs("ignore_pairs", keys.ignore_pairs)?,
            margin: keys.margin.map_or(defaults.margin, f64::from),
            self_margin: keys.self_margin.map_or(defaults.self_margin, f64::from),
            limits: keys.limits.unwrap_or(defaults.limits),
            friction: keys.friction.unwrap_or(defaults.friction),
            torque_reserve: keys.torque_reserve.map_or(defaults.torque_reserve, f64::from),
        })
    }
}
deserialize_as_table!(RobotSpec);

fn check_planned(joints: &[String], locked: &BTreeMap<String, f64>) -> Result<(), String> {
    if joints.is_empty() {
        return Err("`joints` is empty".into());
    }
    if let Some(joint) = joints.iter().find(|&joint| locked.contains_key(joint)) {
        return Err(format!("joint `{joint}` is in both `joints` and `locked`"));
    }
    distinct("joint", joints)
}

/// The value of a xacro argument, which the program takes as text.
#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected text, a number, true or false")]
#[schemars(inline)]
enum Argument {
    Flag(bool),
    Whole(i64),
    Number(Finite),
    Text(String),
}

impl Argument {
    fn into_text(self) -> String {
        match self {
            Self::Flag(flag) => flag.to_string(),
            Self::Whole(number) => number.to_string(),
            Self::Number(number) => format!("{:?}", f64::from(number)),
            Self::Text(text) => text,
        }
    }
}

/// What carries a robot, and where.
pub(crate) struct Base(Option<String>, Isometry3<f64>);

keys_with_pose!(BaseKeys {
    /// A link or frame of another robot of the list, as `robot/link`; by default, the world.
    parent: Option<String>,
});

impl Table for Base {
    type Keys = BaseKeys;
    const EXPECTED: &str = "a table with `position` and an orientation";

    fn from_keys(keys: BaseKeys) -> Result<Self, String> {
        let pose = keys.pose()?.complete();
        Ok(Self(keys.parent, pose))
    }
}
deserialize_as_table!(Base);

keys_with_pose!(FrameKeys { link: String });

impl Table for FrameSpec {
    type Keys = FrameKeys;
    const EXPECTED: &str = "a table with `link` and a pose";

    fn from_keys(keys: FrameKeys) -> Result<Self, String> {
        Ok(Self { pose: keys.pose()?.complete(), link: keys.link })
    }
}
deserialize_as_table!(FrameSpec);
