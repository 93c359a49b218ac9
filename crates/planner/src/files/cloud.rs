//! From a scan's file to an obstacle, without the robot's own points.

use std::path::PathBuf;
use std::sync::Arc;

use hyperframes::{Cloud, CloudCounts, CloudOptions};
use nalgebra::Isometry3;
use solids::Points;
use tasks::CloudSpec;

use super::cache::{Cache, Same, on_own_pool};
use super::{LoadedRobot, OnInput};
use crate::Robot;
use crate::limits::check_values;

/// The joint values at which a scan saw the robot.
#[derive(Clone, PartialEq)]
pub(super) struct Seen {
    pub(super) q: Vec<f64>,
    /// What a note calls them.
    pub(super) when: String,
}

/// The robot as the scan saw it.
#[derive(Clone, PartialEq)]
pub(super) struct Scanned {
    pub(super) robot: Same<Robot>,
    pub(super) seen: Option<Seen>,
}

impl Scanned {
    /// The same, unless the cloud has its own `scanned_at`.
    pub(super) fn for_cloud(&self, spec: &CloudSpec, loaded: &LoadedRobot) -> Result<Self, String> {
        let Some(state) = &spec.scanned_at else { return Ok(self.clone()) };
        let q = loaded.joint_values(state, None).map_err(|why| format!("scanned_at: {why}"))?;
        check_values(self.robot.0.tree(), "scanned_at", &q).map_err(|why| why.to_string())?;
        Ok(Self { robot: self.robot.clone(), seen: Some(Seen { q, when: "`scanned_at`".into() }) })
    }
}

/// All that decides which points are kept.
#[derive(Clone, PartialEq)]
pub(super) struct Placement {
    pub(super) spec: CloudSpec,
    /// Of the file's frame, in the world.
    pub(super) pose: Isometry3<f64>,
    pub(super) scanned: Option<Scanned>,
}

/// An obstacle, and what to tell of its points.
type Indexed = (Arc<Cloud>, Vec<String>);

/// The clouds of a batch. Each file is read once, and indexed once for each state of the robot.
pub(super) struct Clouds {
    files: Cache<PathBuf, Result<Arc<Points>, String>>,
    indexed: Cache<Placement, Result<Indexed, String>>,
}

impl Clouds {
    pub(super) fn new() -> Self {
        Self { files: Cache::new(), indexed: Cache::new() }
    }

    pub(super) fn read(&self, spec: &CloudSpec, on_input: &OnInput) -> Result<Arc<Points>, String> {
        self.files.get(&spec.file, || {
            on_input(&spec.file);
            on_own_pool(|| solids::read_points(&spec.file)).map(Arc::new).map_err(|why| why.to_string())
        })
    }

    pub(super) fn index(&self, points: &Points, placement: &Placement) -> Result<Indexed, String> {
        self.indexed.get(placement, || placement.index(points).map_err(|why| why.to_string()))
    }
}

impl Placement {
    fn index(&self, read: &Points) -> Result<Indexed, hyperframes::Error> {
        let CloudSpec { radius, exclude, .. } = &self.spec;
        let exclude: Vec<_> =
            exclude.iter().map(|region| (region.lengths, self.pose.inv_mul(&region.pose).into())).collect();
        let options = CloudOptions { radius: *radius, thinning: None, exclude: &exclude };
        let mut points = read.points.clone();
        let own = match &self.scanned {
            Some(Scanned { robot: Same(robot), seen: Some(Seen { q, when }) }) => {
                let padding = options.own_padding();
                let count =
                    robot.collision_model().remove_own_points(&mut points, &self.pose.into(), q, padding)?;
                format!("{count} removed as within {:.1} mm of the robot at {when}", padding * 1e3)
            }
            Some(_) => "without `scanned_at`, none removed as the robot's own".into(),
            None => "without a robot, none removed as its own".into(),
        };
        let cloud = Cloud::new(&points, &options)?;
        let CloudCounts { excluded, thinned, kept, .. } = cloud.counts();
        let counts = format!(
            "of {} points, {} not finite; {own}; {excluded} excluded; {thinned} covered by a neighbour; {kept} kept",
            read.points.len() + read.dropped,
            read.dropped
        );
        let notes = [counts].into_iter().chain(read.warnings.clone()).chain(cloud.gap_warning()).collect();
        Ok((Arc::new(cloud), notes))
    }
}
