//! The real kernels against the CPU. They need a GPU or lavapipe, and run with `--ignored on_device`.

mod on_device_batches;
mod on_device_values;

use std::sync::{Arc, LazyLock};

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::tables::{self, Tables};
use crate::files::shelf_scene;
use crate::{Cell, PoseGoal, Robot};

/// The straight line between these sweeps the hand through the shelf.
const ACROSS: [[f64; 7]; 2] = [[-1.2, 0.4, 0.0, -1.6, 0.0, 2.6, 0.8], [1.2, 0.5, 0.2, -1.5, 0.1, 2.4, 0.3]];

fn panda() -> Arc<Robot> {
    static PANDA: LazyLock<Arc<Robot>> = LazyLock::new(|| Robot::built_in("panda").unwrap().into());
    PANDA.clone()
}

fn shelf() -> Cell {
    Cell::new(panda(), shelf_scene())
}

fn tables_of(cell: &Cell) -> Result<Tables, &'static str> {
    tables::of_batch(&[(cell, ())]).remove(0)
}

/// Seeded, in range, and whatever they collide with.
fn states(robot: &Robot) -> impl Iterator<Item = Vec<f64>> {
    let mut random = Pcg64Mcg::seed_from_u64(1);
    std::iter::repeat_with(move || {
        let ranges = (0..robot.dof()).map(|joint| robot.sampled_range(joint, 0.0, 0.0));
        ranges.map(|(lower, upper)| random.random_range(lower..upper)).collect()
    })
}

fn tool_pose(robot: &Robot, q: &[f64]) -> PoseGoal {
    PoseGoal::pose(robot.tree().link_pose(q, robot.tool().unwrap()).unwrap())
}
