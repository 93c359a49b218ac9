//! Sends tasks to the device in waves, and the rest to the CPU.
//!
//! A wave gives each unsettled task more seeds than the last. All its iterations stay on the device, while
//! the CPU certifies the part of the batch before, and lays out the part after.

mod ik;
mod plan;
pub(crate) mod source;
pub(crate) mod tables;
#[cfg(test)]
mod tests;

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use gpu::{Device, Error, Item, Kernel, Outputs, Pass};
use kin::Body;
use rayon::prelude::*;

use super::Batch;
use crate::{Cell, Failure, GpuError, Interrupted, Origin, Robot, Solved};

/// Tasks that are laid out at a time, across threads.
const LAID_OUT_TOGETHER: usize = 2048;

/// One task on its way through the waves.
trait Search: Send + Sync {
    const WAVES: usize;

    fn cell(&self) -> &Cell;
    /// With the robot's kinematics and limits, this fixes the kernel. Each type of search has kinds of its own.
    fn kind(&self) -> Vec<usize>;
    /// That kernel's source and passes.
    fn program(&self) -> Result<(String, Vec<Pass>), Error>;
    /// Whether another wave would be of no use.
    fn is_settled(&self) -> bool;
    fn item(&self, wave: usize) -> Item;
    /// Certifies what the item's rows propose.
    fn take(&mut self, wave: usize, outputs: &[f32]);
}

/// All that a kernel is recorded from. The spheres are data, so robots that hold different things share one.
#[derive(Debug)]
struct Recipe {
    kind: Vec<usize>,
    bodies: Vec<Body>,
    limits: [Vec<f64>; 3],
    periodic: Vec<bool>,
}

impl Recipe {
    fn new(robot: &Robot, kind: Vec<usize>) -> Self {
        let (bodies, limits) = (robot.tree().bodies().to_vec(), Self::limits(robot).map(<[f64]>::to_vec));
        Self { kind, bodies, limits, periodic: robot.periodic.clone() }
    }

    fn limits(robot: &Robot) -> [&[f64]; 3] {
        [&robot.limits.lower, &robot.limits.upper, &robot.limits.velocity]
    }

    fn suits(&self, robot: &Robot, kind: &[usize]) -> bool {
        self.kind == kind
            && self.bodies == robot.tree().bodies()
            && self.limits == Self::limits(robot)
            && self.periodic == robot.periodic
    }
}

#[derive(Debug)]
pub(crate) struct Backend {
    device: Device,
    kernels: Mutex<Vec<(Recipe, Arc<Kernel>)>>,
    peak_bytes: AtomicU64,
}

impl Backend {
    pub(super) fn open() -> Result<Self, GpuError> {
        Device::open().map(Self::new).map_err(|error| GpuError::Unavailable(error.to_string()))
    }

    fn new(device: Device) -> Self {
        Self { device, kernels: Mutex::default(), peak_bytes: AtomicU64::new(0) }
    }

    pub(super) fn name(&self) -> &str {
        self.device.name()
    }

    pub(super) fn is_emulated(&self) -> bool {
        self.device.is_emulated()
    }

    pub(super) fn peak_bytes(&self) -> Option<u64> {
        Some(self.peak_bytes.load(Ordering::Relaxed)).filter(|&bytes| bytes > 0)
    }

    fn kernel(&self, search: &impl Search) -> Result<Arc<Kernel>, Error> {
        let mut kernels = self.kernels.lock().unwrap_or_else(PoisonError::into_inner);
        let (robot, kind) = (&search.cell().robot, search.kind());
        if let Some((_, kernel)) = kernels.iter().find(|(recipe, _)| recipe.suits(robot, &kind)) {
            return Ok(kernel.clone());
        }
        let _span = tracing::info_span!("compile").entered();
        let (source, passes) = search.program()?;
        let kernel = Arc::new(self.device.compile(&source, &passes)?);
        kernels.push((Recipe::new(robot, kind), kernel.clone()));
        Ok(kernel)
    }

    fn search<'a, S: Search + 'a>(&self, searches: impl Iterator<Item = &'a mut S>) -> Result<(), Error> {
        let mut groups: Vec<(Recipe, Vec<_>)> = Vec::new();
        for search in searches.filter(|search| !search.is_settled()) {
            let (robot, kind) = (&search.cell().robot, search.kind());
            match groups.iter_mut().find(|(recipe, _)| recipe.suits(robot, &kind)) {
                Some((_, group)) => group.push(search),
                None => groups.push((Recipe::new(robot, kind), vec![search])),
            }
        }
        for (_, mut group) in groups {
            let kernel = self.kernel(&*group[0])?;
            for wave in 0..S::WAVES {
                if group.is_empty() {
                    break;
                }
                let _span = tracing::info_span!("wave", wave, tasks = group.len()).entered();
                let items = group.chunks_mut(LAID_OUT_TOGETHER).flat_map(|searches| {
                    let items: Vec<_> = searches.par_iter().map(|search| search.item(wave)).collect();
                    searches.iter_mut().zip(items)
                });
                self.device.stream(&kernel, items, |Outputs { items, numbers, reserved_bytes }| {
                    self.peak_bytes.fetch_max(reserved_bytes.unwrap_or(0), Ordering::Relaxed);
                    items.into_par_iter().for_each(|(search, range)| search.take(wave, &numbers[range]));
                })?;
                group.retain(|search| !search.is_settled());
            }
        }
        Ok(())
    }
}

/// Answers on the CPU what the device has not. `found` has each task's certified result if there is one,
/// or why the device was not asked. If the device has failed, the CPU does not stand in for it.
fn finish<T: Send>(
    began: Instant,
    searched: Result<(), Error>,
    found: Vec<Result<Option<T>, &'static str>>,
    on_cpu: impl Fn(usize) -> Result<T, Failure> + Sync,
) -> Batch<T> {
    let share = began.elapsed().div_f64(found.len().max(1) as f64);
    let from_gpu = |result| Solved { outcome: Ok(result), origin: Origin::Gpu, time: share };
    if let Err(error) = searched {
        let finished = found.into_iter().map(|found| found.ok().flatten().map(from_gpu)).collect();
        return Err(Interrupted { error: GpuError::Failed(error.to_string()), finished });
    }
    let answer = |(index, found)| {
        let origin = match found {
            Ok(Some(result)) => return from_gpu(result),
            Ok(None) => Origin::Retried,
            Err(cause) => Origin::Unsupported(cause),
        };
        let began = Instant::now();
        Solved { outcome: on_cpu(index), origin, time: share + began.elapsed() }
    };
    // The CPU's answers take far longer than the rest, and may all be in one part of the batch.
    Ok(found.into_par_iter().enumerate().with_max_len(16).map(answer).collect())
}
