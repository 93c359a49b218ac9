//! Which robot, which of its joints, and under what limits.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use nalgebra::Isometry3;
use serde::Deserialize;

use crate::joints::Named;
use crate::numbers::{Finite, NonNegative};
use crate::pose::{PartialPose, keys_with_pose};
use crate::source::{Part, anchor, read_part};
use crate::table::{Table, at_most_one, deserialize_as_table, distinct};
use crate::{Error, LimitsSpec};

/// The `robot` table, or a robot file.
#[derive(Clone, Debug, PartialEq)]
pub struct RobotSpec {
    /// The links and joints.
    pub description: Description,
    /// Groups, and pairs that are never checked.
    pub srdf: Option<PathBuf>,
    /// Folders in which to look for `package://` meshes.
    pub package_paths: Vec<PathBuf>,
    /// Left out: every joint that is not locked, or a built-in model's arm.
    pub planned: Option<Planned>,
    /// Where joints that are not planned stay.
    pub locked: BTreeMap<String, f64>,
    /// Frames that can be named wherever a link can.
    pub frames: BTreeMap<String, FrameSpec>,
    /// The link or frame that pose goals mean by default.
    pub tool: Option<String>,
    /// The root link, in the world frame.
    pub base: Isometry3<f64>,
    /// Links that are never checked against each other.
    pub ignore_pairs: Vec<(String, String)>,
    /// The least distance from a link to a scene object, in metres.
    pub margin: f64,
    /// The least distance between links, in metres.
    pub self_margin: f64,
    /// These replace the URDF's.
    pub limits: LimitsSpec,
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
            description,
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
        }
    }

    /// Reads a robot file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        read_part(path.as_ref())
    }
}

#[derive(Deserialize)]
pub(crate) struct RobotKeys {
    urdf: Option<PathBuf>,
    model: Option<String>,
    srdf: Option<PathBuf>,
    package_paths: Option<Vec<PathBuf>>,
    joints: Option<Vec<String>>,
    group: Option<String>,
    locked: Option<Named<Finite>>,
    frames: Option<Named<FrameSpec>>,
    tool: Option<String>,
    base: Option<PartialPose>,
    ignore_pairs: Option<Vec<Vec<String>>>,
    margin: Option<NonNegative>,
    self_margin: Option<NonNegative>,
    limits: Option<LimitsSpec>,
}

impl Table for RobotSpec {
    type Keys = RobotKeys;
    const EXPECTED: &str = "a table with `urdf` or `model`";
    const RESERVED: &[&str] = &["name", "friction"];

    fn from_keys(keys: RobotKeys) -> Result<Self, String> {
        let description = at_most_one([
            ("urdf", keys.urdf.map(Description::Urdf)),
            ("model", keys.model.map(Description::Model)),
        ])?;
        let defaults = Self::new(description.ok_or("give `urdf`, or `model` for a built-in robot")?);
        let locked = keys.locked.map_or(defaults.locked, |locked| locked.convert(f64::from));
        if let Some(joints) = &keys.joints {
            check_planned(joints, &locked)?;
        }
        let planned = at_most_one([
            ("joints", keys.joints.map(Planned::Joints)),
            ("group", keys.group.map(Planned::Group)),
        ])?;
        Ok(Self {
            description: defaults.description,
            srdf: keys.srdf,
            package_paths: keys.package_paths.unwrap_or(defaults.package_paths),
            planned,
            locked,
            frames: keys.frames.map_or(defaults.frames, |frames| frames.0),
            tool: keys.tool,
            base: keys.base.map_or(defaults.base, PartialPose::complete),
            ignore_pairs: keys.ignore_pairs.into_iter().flatten().map(pair).collect::<Result<_, _>>()?,
            margin: keys.margin.map_or(defaults.margin, f64::from),
            self_margin: keys.self_margin.map_or(defaults.self_margin, f64::from),
            limits: keys.limits.unwrap_or(defaults.limits),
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

fn pair(links: Vec<String>) -> Result<(String, String), String> {
    let links: [String; 2] =
        links.try_into().map_err(|links| format!("`ignore_pairs` has {links:?}, which is not two links"))?;
    Ok(links.into())
}

impl Part for RobotSpec {
    const SEVERAL: Option<&str> = Some("a list of robots");

    fn anchor(&mut self, file: &Path) {
        if let Description::Urdf(path) = &mut self.description {
            anchor(path, file);
        }
        self.srdf.iter_mut().chain(&mut self.package_paths).for_each(|path| anchor(path, file));
    }
}

keys_with_pose!(FrameKeys { link: String });

impl Table for FrameSpec {
    type Keys = FrameKeys;
    const EXPECTED: &str = "a table with `link` and a pose";

    fn from_keys(keys: FrameKeys) -> Result<Self, String> {
        Ok(Self { pose: keys.pose()?.complete(), link: keys.link })
    }
}
deserialize_as_table!(FrameSpec);
