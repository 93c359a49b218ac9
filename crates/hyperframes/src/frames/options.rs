//! How a library is built and used. The defaults are what measures best.

use serde::{Deserialize, Serialize};

use super::FrameError;

/// The most lessons or frames that a limb may be asked for.
const MOST: usize = 100_000;

/// The settings of a build. They stay with the library, for its updates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FrameOptions {
    /// How many routes each limb's graph is taught.
    pub lessons: usize,
    /// How many frames each limb gets, at most.
    pub frames: usize,
    /// Where the frames' normals come from.
    pub normals: Normals,
    /// A redundant joint, by its index, and the value that it has throughout the graph. A route leaves
    /// that value only to join its ends, and as it is smoothed.
    pub fixed_joint: Option<(usize, f64)>,
    /// What queries use the hyperplanes for.
    pub hyperplanes: Hyperplanes,
    /// With the cell and the examples, it fixes the library.
    pub seed: u64,
}

/// A way to find the normal of the boundary.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Normals {
    /// The least principal component of boundary points nearby.
    #[default]
    Pca,
    /// The gradient of the distance, and PCA where that vanishes.
    Gradient,
}

/// The uses of the frames' hyperplanes in a query.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Hyperplanes {
    /// Edges from an end to the graph that go through a hyperplane are tried last.
    pub tests: bool,
    /// What A* adds to an edge's length for each frame that it crosses.
    pub crossing_cost: f32,
    /// Smoothing steps back along the normal wherever it would go through a hyperplane.
    pub corridors: bool,
    /// So do the samples of a tree that grows out of a narrow place.
    pub guided_sampling: bool,
}

impl Default for FrameOptions {
    fn default() -> Self {
        let (normals, hyperplanes) = Default::default();
        Self { lessons: 3000, frames: 2000, normals, fixed_joint: None, hyperplanes, seed: 0 }
    }
}

impl FrameOptions {
    /// Refuses values that a robot with `dof` planned joints cannot be given.
    pub fn check(&self, dof: usize) -> Result<(), FrameError> {
        let Self { lessons, frames, hyperplanes: Hyperplanes { crossing_cost, .. }, .. } = self;
        Err(FrameError::Options(match self.fixed_joint {
            _ if !(1..=MOST).contains(lessons) => format!("lessons must be from 1 to {MOST}, not {lessons}"),
            _ if *frames > MOST => format!("frames must be at most {MOST}, not {frames}"),
            _ if !(0.0..=1e3).contains(crossing_cost) => {
                format!("crossing_cost must be from 0 to 1000, not {crossing_cost}")
            }
            Some((joint, _)) if joint >= dof => format!("fixed_joint must be below {dof}, not {joint}"),
            _ => return Ok(()),
        }))
    }
}
