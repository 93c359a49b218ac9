//! Large batches of `ik` and `plan` on a GPU. The device only proposes: the CPU certifies.

#[cfg_attr(feature = "gpu", path = "backend/mod.rs")]
#[cfg_attr(not(feature = "gpu"), path = "absent.rs")]
pub(crate) mod backend;
mod outcome;

use hyperframes::Geometry;

use crate::{Cell, IkRequest, IkSolutions, Plan, Request, Shape};
use backend::Backend;
pub use outcome::{Counts, GpuError, Interrupted, Origin, Solved};

/// Workgroup memory has room for this many joints on every device.
const MOST_JOINTS: usize = 16;
/// A float holds a bit for each of this many bodies.
const MOST_BODIES: usize = 24;
/// The kernels try each body against each object, where the CPU first sorts them out by their boxes.
const MOST_OBJECTS: usize = 256;
/// The cause for a task that the CPU refuses.
pub(crate) const INVALID: &str = "invalid input";

pub(crate) type Batch<T> = Result<Vec<Solved<T>>, Interrupted<T>>;

/// Why the kernels cannot express a cell, if they cannot.
pub(crate) fn cause_against(cell: &Cell) -> Option<&'static str> {
    let objects = cell.scene.objects();
    if cell.robot.dof() > MOST_JOINTS || cell.robot.tree().bodies().len() > MOST_BODIES {
        Some("too many joints")
    } else if objects.len() > MOST_OBJECTS {
        Some("too many objects")
    } else {
        let has_detail =
            |shape: &Geometry| matches!(shape, Geometry::Cloud(_) | Geometry::Solid(Shape::Mesh(_)));
        objects.iter().any(|object| has_detail(&object.shape)).then_some("a mesh or a cloud")
    }
}

/// A GPU, with the kernels that have been compiled for it. It needs the `gpu` feature.
///
/// A batch is a list of requests, each with its own cell. What the device does not solve, or cannot
/// express, is answered by the CPU, and each result has its [`Origin`]. The CPU's part runs on the current
/// rayon pool. On one device, a request and its seed fix the result, whatever else is in the batch.
///
/// ```no_run
/// use planner::{Cell, Counts, Gpu, IkRequest, PoseGoal, Robot, Scene};
///
/// let cell = Cell::new(Robot::built_in("panda")?, Scene::new());
/// let at_height = |step| IkRequest::new(PoseGoal::position([0.4, 0.0, 0.2 + 5e-5 * f64::from(step)]));
/// let requests: Vec<_> = (0..10_000).map(at_height).collect();
/// let batch: Vec<_> = requests.iter().map(|request| (&cell, request)).collect();
/// let solved = Gpu::open()?.ik(&batch)?;
/// println!("{}", solved.iter().map(|solved| solved.origin).collect::<Counts>());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Gpu(pub(crate) Backend);

impl Gpu {
    /// Opens the most powerful adapter. With none, that is an error, and nothing runs on the CPU instead.
    pub fn open() -> Result<Self, GpuError> {
        Backend::open().map(Self)
    }

    /// The adapter's name.
    pub fn name(&self) -> &str {
        self.0.name()
    }

    /// Whether a driver plays the GPU on the CPU, as Mesa's lavapipe does. That is far slower than the CPU path.
    pub fn is_emulated(&self) -> bool {
        self.0.is_emulated()
    }

    /// The most device memory that a batch has held so far, in bytes, where the graphics API says.
    pub fn peak_bytes(&self) -> Option<u64> {
        self.0.peak_bytes()
    }

    /// [`Cell::ik`] for each request, in order.
    pub fn ik(
        &self,
        batch: &[(&Cell, &IkRequest)],
    ) -> Result<Vec<Solved<IkSolutions>>, Interrupted<IkSolutions>> {
        self.0.ik(batch)
    }

    /// [`Cell::plan`] for each request, in order.
    pub fn plan(&self, batch: &[(&Cell, &Request)]) -> Result<Vec<Solved<Plan>>, Interrupted<Plan>> {
        self.0.plan(batch)
    }
}
