//! From a robot's description to a prepared robot.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use etcetera::BaseStrategy;
use tasks::{Description, Format, RobotSpec, Robots, Source};

use super::compose::{self, about};
use super::documents::Documents;
use super::inspect::Provenance;
use super::moveit::Adjustments;
use super::states::NamedStates;
use super::{OnInput, invalid, invalid_at};
use crate::{Failure, Robot};

impl Robot {
    /// The robot that `model = "NAME"` stands for: `panda` or `ur5e`.
    ///
    /// The UR5e has no published acceleration limit; to time its motion, give one with [`Robot::from_spec`].
    pub fn built_in(name: &str) -> Result<Self, Failure> {
        Self::from_spec(&RobotSpec::new(Description::Model(name.into())))
    }

    /// As [`LoadedRobot::from_file`], with the warnings turned into `tracing` events.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Failure> {
        LoadedRobot::from_file(path).map(LoadedRobot::log_warnings)
    }

    /// As [`LoadedRobot::from_spec`], with the warnings turned into `tracing` events.
    pub fn from_spec(spec: &RobotSpec) -> Result<Self, Failure> {
        LoadedRobot::from_spec(spec).map(LoadedRobot::log_warnings)
    }
}

/// Where the command and the Python package [keep covers](super::keep_covers_in): in `ELBOWROOM_CACHE`, which
/// may be empty for nowhere, or else in the user's folder for caches.
pub fn usual_cover_folder() -> Option<PathBuf> {
    match std::env::var_os("ELBOWROOM_CACHE") {
        Some(folder) => std::path::absolute(folder).ok(),
        None => Some(etcetera::choose_base_strategy().ok()?.cache_dir().join("elbowroom")),
    }
}

/// A robot, and what was noticed while its files were read.
#[derive(Clone, Debug)]
pub struct LoadedRobot {
    /// Ready to be shared by cells.
    pub robot: Arc<Robot>,
    /// What was accepted but looks wrong.
    pub warnings: Vec<String>,
    pub(super) states: NamedStates,
    pub(super) provenance: Provenance,
}

impl LoadedRobot {
    /// Reads a `.toml`, `.yaml` or `.json` robot file and the files that it names.
    /// Any other file is taken as URDF or xacro, with every key at its default.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Failure> {
        RobotFiles::read(&Source::File(path.as_ref().into()), &|_| {})?.prepare(&Adjustments::default())
    }

    /// Reads the files that a task's `robot` names.
    pub fn from_spec(spec: &RobotSpec) -> Result<Self, Failure> {
        Self::from_specs(std::slice::from_ref(spec))
    }

    /// Reads the files of a list of robots, each of which has a name, and joins them.
    pub fn from_specs(specs: &[RobotSpec]) -> Result<Self, Failure> {
        compose::prepare(&read_all(specs, &|_| {})?, &Adjustments::default())?.if_movable()
    }

    fn if_movable(self) -> Result<Self, Failure> {
        self.robot.check_movable().map(|()| self)
    }

    fn log_warnings(self) -> Robot {
        self.warnings.iter().for_each(|warning| tracing::warn!("{warning}"));
        Arc::unwrap_or_clone(self.robot)
    }
}

/// All that a task's `robot` names, read but not yet prepared.
pub(super) struct RobotFiles {
    pub(super) robots: Vec<Documents>,
    /// What errors begin with: the robot file, or the key.
    place: String,
}

impl RobotFiles {
    pub(super) fn read(source: &Source<Robots>, on_input: &OnInput) -> Result<Self, Failure> {
        let _span = tracing::info_span!("robot files").entered();
        let (Robots(specs), place) = match source {
            Source::Inline(robots) => (robots.clone(), "robot".to_owned()),
            Source::File(path) if Format::of(path).is_none() => {
                (Robots(vec![RobotSpec::new(Description::Urdf(path.clone()))]), "robot".to_owned())
            }
            Source::File(path) => read_robot_file(path, on_input)?,
        };
        Ok(Self { robots: read_all(&specs, on_input).map_err(invalid_at(&place))?, place })
    }

    pub(super) fn prepare(&self, adjustments: &Adjustments) -> Result<LoadedRobot, Failure> {
        self.assemble(adjustments)?.if_movable().map_err(invalid_at(&self.place))
    }

    /// As [`prepare`](Self::prepare), for a robot that may have no joint to plan.
    pub(super) fn assemble(&self, adjustments: &Adjustments) -> Result<LoadedRobot, Failure> {
        let _span = tracing::info_span!("robot").entered();
        compose::prepare(&self.robots, adjustments).map_err(invalid_at(&self.place))
    }
}

/// A task serves as a robot file, and may name the real one.
fn read_robot_file(path: &Path, on_input: &OnInput) -> Result<(Robots, String), Failure> {
    let mut file = PathBuf::from(path);
    for _ in 0..2 {
        on_input(&file);
        match Robots::read(&file).map_err(invalid)? {
            Source::Inline(robots) => return Ok((robots, file.display().to_string())),
            Source::File(named) => file = named,
        }
    }
    Err(invalid_at(path.display())("`robot` names a file that only names another"))
}

fn read_all(specs: &[RobotSpec], on_input: &OnInput) -> Result<Vec<Documents>, Failure> {
    specs
        .iter()
        .map(|spec| Documents::read(spec, on_input).map_err(|why| invalid(about(spec, why))))
        .collect()
}
