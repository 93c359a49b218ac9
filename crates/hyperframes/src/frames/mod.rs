//! A library of frames and routes, which makes searches in a known cell quick and repeatable.
//!
//! Each limb has [`Frame`]s, which describe the obstacles' boundary in joint space, and a graph of the free
//! space between them. The library only ever proposes: a route is checked at samples in the cell that it is
//! asked about, and is still to be proven.

mod acceptance;
mod build;
mod dodge;
mod error;
mod fingerprint;
mod fit;
mod frame;
mod graph;
mod lessons;
mod limb_space;
mod limbs;
mod options;
mod planes;
mod query;
mod site;
mod store;
mod update;
mod workshop;

use search::{Nearby, Roadmap};
use serde::{Deserialize, Serialize};

pub use acceptance::{Acceptance, LimitRegion};
pub use error::FrameError;
use fingerprint::Fingerprint;
pub use frame::Frame;
pub use graph::Edge;
use graph::Graph;
pub use options::{FrameOptions, Hyperplanes, Normals};
pub use search::{Path, Space};
pub use site::{Examples, Site};
pub use store::FORMAT_VERSION;
pub use update::Changes;

/// The lowest and the highest corner of a box that is aligned with the world, in metres.
pub type WorldBox = [[f32; 3]; 2];

/// The frames and graphs of one robot in one scene. It is read-only: share it between threads in an `Arc`.
#[derive(Clone, Debug)]
pub struct FrameLibrary {
    fingerprint: Fingerprint,
    options: FrameOptions,
    limbs: Vec<Limb>,
}

/// The part of a library for one of [`RobotModel::limbs`](crate::RobotModel::limbs).
#[derive(Clone, Debug)]
pub struct Limb {
    stored: StoredLimb,
    roadmap: Roadmap,
    centres: Nearby,
}

/// What a file holds of a limb. Its indexes are made from this.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct StoredLimb {
    joints: Vec<usize>,
    levers: Vec<f32>,
    /// Likely ends that no lesson was given. The build and every update are tested on the same ones.
    held_out: Vec<Vec<f32>>,
    graph: Graph,
    frames: Vec<Frame>,
    acceptance: Acceptance,
}

impl FrameLibrary {
    /// The robot's planned joints.
    pub fn joint_names(&self) -> impl Iterator<Item = &str> {
        self.fingerprint.joint_names()
    }

    /// Each limb's frames, graph and acceptance report.
    pub fn limbs(&self) -> &[Limb] {
        &self.limbs
    }

    /// What it was built with.
    pub fn options(&self) -> &FrameOptions {
        &self.options
    }

    /// The same frames and graphs, with the hyperplanes put to other uses.
    pub fn with_hyperplanes(mut self, hyperplanes: Hyperplanes) -> Result<Self, FrameError> {
        self.options.hyperplanes = hyperplanes;
        self.options.check(self.joint_names().count())?;
        self.limbs = self.limbs.into_iter().map(|limb| Limb::new(limb.stored, hyperplanes)).collect();
        Ok(self)
    }
}

impl Limb {
    fn new(stored: StoredLimb, hyperplanes: Hyperplanes) -> Self {
        let StoredLimb { levers, graph, frames, .. } = &stored;
        let centres =
            Nearby::new(levers, (0..frames.len() as u32).collect(), |index| &frames[index as usize].centre);
        let roadmap = graph.roadmap(levers, |_| 0.0);
        let mut limb = Self { stored, roadmap, centres };
        if hyperplanes.crossing_cost > 0.0 {
            let near: Vec<Vec<_>> = limb.nodes().map(|state| limb.frames_near(state).collect()).collect();
            let toll = |[first, second]: [u32; 2]| {
                let (from, to) = (limb.roadmap.state(first), limb.roadmap.state(second));
                let (own, other) = (&near[first as usize], &near[second as usize]);
                let other = other.iter().filter(|&&frame| !own.iter().any(|&own| std::ptr::eq(own, frame)));
                let crossed =
                    own.iter().chain(other).filter(|frame| frame.is_crossed(limb.levers(), from, to));
                hyperplanes.crossing_cost * crossed.count() as f32
            };
            limb.roadmap = limb.stored.graph.roadmap(limb.levers(), toll);
        }
        limb
    }

    /// Its joints, as indices into the robot's. Its nodes and frames have a value for each.
    pub fn joints(&self) -> &[usize] {
        &self.stored.joints
    }

    /// For each of those, the metres that a unit of it counts for.
    pub fn levers(&self) -> &[f32] {
        &self.stored.levers
    }

    /// The frames at the boundary of the obstacles.
    pub fn frames(&self) -> &[Frame] {
        &self.stored.frames
    }

    /// The joint values of the graph's nodes.
    pub fn nodes(&self) -> std::slice::ChunksExact<'_, f32> {
        self.stored.graph.states.chunks_exact(self.stored.joints.len())
    }

    /// The ends of the example tasks that it has been taught.
    pub fn anchors(&self) -> &[Vec<f32>] {
        &self.stored.graph.anchors
    }

    /// The graph's edges.
    pub fn edges(&self) -> &[Edge] {
        &self.stored.graph.edges
    }

    /// How well the frames and the graph fit the cell.
    pub fn acceptance(&self) -> &Acceptance {
        &self.stored.acceptance
    }
}
