//! A robot in a scene.

use std::collections::HashMap;
use std::sync::Arc;

use hyperframes::frames::FrameLibrary;
use hyperframes::{Checker, Scene};

use crate::Robot;

/// A prepared robot and a scene. The jobs are its methods, and may run on many threads at once.
#[derive(Clone, Debug)]
pub struct Cell {
    pub(crate) robot: Arc<Robot>,
    pub(crate) scene: Scene,
    /// Of the objects that have one, whether in the scene or held, in kilograms.
    pub(crate) masses: HashMap<String, f64>,
    pub(crate) frames: Option<Arc<FrameLibrary>>,
}

impl Cell {
    /// Takes a [`Robot`], or an `Arc` of one that other cells share.
    pub fn new(robot: impl Into<Arc<Robot>>, scene: Scene) -> Self {
        Self { robot: robot.into(), scene, masses: HashMap::new(), frames: None }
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
    #[doc(hidden)]
    pub fn checker(&self) -> Checker<'_> {
        Checker::new(&self.robot.model, &self.scene)
    }
}
