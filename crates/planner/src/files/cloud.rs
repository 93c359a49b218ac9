//! From a scan's file to an obstacle, without the robot's own points.

use std::path::PathBuf;
use std::sync::Arc;

use hyperframes::{Cloud, CloudCounts, CloudOptions};
use nalgebra::Isometry3;
use solids::Points;
use tasks::CloudSpec;

use super::OnInput;
use super::cache::{Cache, on_own_pool};
use crate::Robot;

/// A point may be thinned out if another is within this share of the radius.
const THINNING: f64 = 0.1;

/// The robot as the scan saw it.
#[derive(Clone)]
pub(super) struct Scanned {
    pub(super) robot: Arc<Robot>,
    pub(super) start: Vec<f64>,
}

impl PartialEq for Scanned {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.robot, &other.robot) && self.start == other.start
    }
}

/// All that decides which points are kept.
#[derive(Clone, PartialEq)]
pub(super) struct Placement {
    pub(super) spec: CloudSpec,
    /// Of the file's frame, in the world.
    pub(super) pose: Isometry3<f64>,
    /// The object's own.
    pub(super) margin: Option<f64>,
    pub(super) scanned: Option<Scanned>,
}

/// An obstacle, and what to tell of its points.
type Indexed = (Arc<Cloud>, Vec<String>);

/// The clouds of a batch. Each file is read once, and indexed once for each start.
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
        let (mut points, thinning) = (read.points.clone(), THINNING * radius);
        let own = match &self.scanned {
            None => "without a start, none removed as the robot's own".into(),
            Some(Scanned { robot, start }) => {
                let model = robot.collision_model();
                // So that the start keeps its margin from the points that are left.
                let padding = radius + thinning + self.margin.unwrap_or(model.margins().scene);
                let count = model.remove_own_points(&mut points, &self.pose.into(), start, padding)?;
                format!("{count} removed as within {:.1} mm of the robot at the start", padding * 1e3)
            }
        };
        let exclude: Vec<_> =
            exclude.iter().map(|region| (region.lengths, self.pose.inv_mul(&region.pose).into())).collect();
        let cloud = Cloud::new(
            &points,
            &CloudOptions { radius: *radius, thinning: Some(thinning), exclude: &exclude },
        )?;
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
