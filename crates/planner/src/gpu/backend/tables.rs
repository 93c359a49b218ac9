//! A robot's spheres and a scene, laid out for `collision.wgsl`.

use std::collections::HashMap;
use std::sync::Arc;

use gpu::Quad;
use lanes::Pose;
use rayon::prelude::*;

use crate::gpu::cause_against;
use crate::{Cell, Robot};

/// The reach of a pair that may touch.
const NEVER: f32 = -1e30;

/// A cell's robot, and its scene.
pub(super) type Tables = [Arc<[Quad]>; 2];

/// Whole numbers, which are exact below 2²⁴.
pub(crate) fn whole(numbers: [usize; 4]) -> Quad {
    numbers.map(|number| number as f32)
}

/// Appends numbers, and zeros up to a whole quad.
pub(crate) fn append(table: &mut Vec<Quad>, numbers: impl IntoIterator<Item = f64>) {
    let first = table.len();
    for (index, number) in numbers.into_iter().enumerate() {
        table.resize(first + index / 4 + 1, [0.0; 4]);
        table[first + index / 4][index % 4] = number as f32;
    }
}

/// A quad for each column, with `extra` as the last number of each.
pub(crate) fn pose(Pose { rotation, translation }: Pose<f32>, extra: f32) -> [Quad; 4] {
    [rotation.x, rotation.y, rotation.z, translation].map(|column| [column.x, column.y, column.z, extra])
}

/// An item's first quad, from which all its random numbers come.
pub(super) fn key(seed: u64, wave: usize) -> Quad {
    let key = seed.wrapping_add((wave as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15));
    [0, 16, 32, 48].map(|shift| f32::from((key >> shift) as u16))
}

/// Where the pairs begin and end; then a ball and a range for each body and for each group; the spheres;
/// each pair's checks; and for each pair its bodies and range of checks, and its widest margin.
fn robot(robot: &Robot) -> Arc<[Quad]> {
    let cover = robot.model.flat_cover();
    let group_at = |group: usize| 1 + 2 * (cover.bodies.len() + group);
    let mut table = vec![[0.0; 4]];
    for (ball, groups) in &cover.bodies {
        table.extend([*ball, whole([group_at(groups.start), group_at(groups.end), 0, 0])]);
    }
    let mut sphere_at = group_at(cover.groups.len());
    for group in &cover.groups {
        table.extend([group.ball, whole([sphere_at, sphere_at + group.spheres.len(), group.link, 0])]);
        sphere_at += group.spheres.len();
    }
    table.extend(cover.groups.iter().flat_map(|group| &group.spheres));
    let mut pairs = Vec::new();
    for pair in &cover.pairs {
        let widest = pair.checks.iter().map(|&(_, _, margin)| margin as f32).fold(0.0, f32::max);
        pairs.extend([
            whole([pair.bodies[0], pair.bodies[1], table.len(), table.len() + pair.checks.len()]),
            [widest; 4],
        ]);
        table.extend(pair.checks.iter().map(|(group, others, margin)| {
            let [group, first, end] = [*group, others.start, others.end].map(|group| group_at(group) as f32);
            [group, first, end, *margin as f32]
        }));
    }
    table[0] = whole([table.len(), table.len() + pairs.len(), 0, 0]);
    [table, pairs].concat().into()
}

/// The number of objects and the quads of each. An object is its pose from the world with its widest reach,
/// its core, and how near each link's spheres may come to that core.
fn scene(cell: &Cell) -> Result<Arc<[Quad]>, &'static str> {
    let (links, objects) = (cell.robot.model.links().len(), cell.scene.objects().len());
    cause_against(cell).map_or(Ok(()), Err)?;
    let (checker, stride) = (cell.checker(), 5 + links.div_ceil(4));
    let mut table = Vec::with_capacity(1 + objects * stride);
    table.push(whole([objects, stride, 0, 0]));
    for object in 0..objects {
        let primitive =
            checker.flat_primitive(object).expect("a scene with meshes or clouds has been refused");
        let reach =
            |link| checker.flat_margin(link, object).map_or(NEVER, |margin| margin as f32 + primitive.radius);
        table.extend(pose(primitive.from_world, (0..links).map(reach).fold(NEVER, f32::max)));
        let [x, y, z] = primitive.half.to_array();
        table.push([x, y, z, primitive.round.into()]);
        append(&mut table, (0..links).map(|link| reach(link).into()));
    }
    Ok(table.into())
}

/// Each task's tables, or why it has none.
pub(super) fn of_batch<R>(batch: &[(&Cell, R)]) -> Vec<Result<Tables, &'static str>> {
    let robots = once_each(batch.iter().map(|(cell, _)| &*cell.robot).collect(), robot);
    let scenes = once_each(batch.iter().map(|&(cell, _)| cell).collect(), scene);
    robots.into_iter().zip(scenes).map(|(robot, scene)| Ok([robot, scene?])).collect()
}

/// Those that are at the same address share a table, which the device is then sent once.
fn once_each<T: Sync, U: Clone + Send>(all: Vec<&T>, lay_out: impl Fn(&T) -> U + Sync) -> Vec<U> {
    let address = |one: &T| std::ptr::from_ref(one).addr();
    let distinct: HashMap<_, _> = all.iter().map(|&one| (address(one), one)).collect();
    let tables: HashMap<_, _> =
        distinct.into_par_iter().map(|(address, one)| (address, lay_out(one))).collect();
    all.into_iter().map(|one| tables[&address(one)].clone()).collect()
}
