//! The part of a robot that a query looks at.

use crate::robot::{BodyCover, BodyPair, RobotModel};

/// What a query looks at. A branch is named by its first body.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Focus {
    All,
    /// One branch against the scene, itself and the links that cannot move.
    Branch(usize),
    /// Each branch against the others.
    Between,
    /// One branch, or all, against the scene.
    Scene(Option<usize>),
    /// The whole robot against itself.
    Links,
}

impl Focus {
    #[inline(always)]
    pub(crate) fn has_scene(self, body: &BodyCover) -> bool {
        match self {
            Self::All | Self::Scene(None) => true,
            Self::Branch(branch) | Self::Scene(Some(branch)) => body.branch == branch,
            Self::Between | Self::Links => false,
        }
    }

    #[inline(always)]
    pub(crate) fn has_pair(self, robot: &RobotModel, pair: &BodyPair) -> bool {
        let branches = || [robot.bodies[pair.mover].branch, robot.bodies[pair.other].branch];
        match self {
            Self::All | Self::Links => true,
            Self::Branch(branch) => branches().iter().all(|&own| own == branch || own == 0),
            Self::Between => branches()[0] != branches()[1] && !branches().contains(&0),
            Self::Scene(_) => false,
        }
    }
}
