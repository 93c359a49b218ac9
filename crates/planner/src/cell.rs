//! A robot in a scene.

use std::sync::Arc;

use hyperframes::{Checker, Scene};

use crate::Robot;

/// A prepared robot and a scene. The jobs are its methods, and may run on many threads at once.
#[derive(Clone, Debug)]
pub struct Cell {
    pub(crate) robot: Arc<Robot>,
    pub(crate) scene: Scene,
}

impl Cell {
    /// Takes a [`Robot`], or an `Arc` of one that other cells share.
    pub fn new(robot: impl Into<Arc<Robot>>, scene: Scene) -> Self {
        Self { robot: robot.into(), scene }
    }

    /// The robot.
    pub fn robot(&self) -> &Arc<Robot> {
        &self.robot
    }

    /// The scene.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// Scratch space for collision queries in this cell.
    pub fn checker(&self) -> Checker<'_> {
        Checker::new(&self.robot.model, &self.scene)
    }
}
