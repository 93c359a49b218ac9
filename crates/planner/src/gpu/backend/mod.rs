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

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use gpu::{Device, Error, Item, Kernel, Outputs, Pass};
use rayon::prelude::*;

use super::Batch;
use crate::{Cell, Failure, GpuError, Interrupted, Origin, Solved};

/// Tasks that are laid out at a time, across threads.
const LAID_OUT_TOGETHER: usize = 2048;

/// One task on its way through the waves.
trait Search: Send + Sync {
    const WAVES: usize;

    fn cell(&self) -> &Cell;
    /// Tasks of one robot share a kernel if they have the same kind.
    fn kind(&self) -> Vec<usize>;
    /// That kernel's source and passes.
    fn program(&self) -> Result<(String, Vec<Pass>), Error>;
    /// Whether another wave would be of no use.
    fn is_settled(&self) -> bool;
    fn item(&self, wave: usize) -> Item;
    /// Certifies what the item's rows propose.
    fn take(&mut self, wave: usize, outputs: &[f32]);
}

#[derive(Debug)]
pub(crate) struct Backend {
    device: Device,
    /// By source, so that robots with the same kinematics and limits share them.
    kernels: Mutex<HashMap<String, Arc<Kernel>>>,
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

    fn kernel(&self, (source, passes): (String, Vec<Pass>)) -> Result<Arc<Kernel>, Error> {
        let mut kernels = self.kernels.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(kernel) = kernels.get(&source) {
            return Ok(kernel.clone());
        }
        let _span = tracing::info_span!("compile").entered();
        let kernel = Arc::new(self.device.compile(&source, &passes)?);
        Ok(kernels.entry(source).or_insert(kernel).clone())
    }

    fn search<'a, S: Search + 'a>(&self, searches: impl Iterator<Item = &'a mut S>) -> Result<(), Error> {
        let (mut places, mut groups) = (HashMap::new(), Vec::new());
        for search in searches.filter(|search| !search.is_settled()) {
            let place =
                *places.entry((Arc::as_ptr(&search.cell().robot), search.kind())).or_insert(groups.len());
            groups.resize_with(places.len(), Vec::new);
            groups[place].push(search);
        }
        for mut group in groups {
            let kernel = self.kernel(group[0].program()?)?;
            let robot = tables::robot(&group[0].cell().robot);
            for wave in 0..S::WAVES {
                if group.is_empty() {
                    break;
                }
                let _span = tracing::info_span!("wave", wave, tasks = group.len()).entered();
                let items = group.chunks_mut(LAID_OUT_TOGETHER).flat_map(|searches| {
                    let items: Vec<_> = searches.par_iter().map(|search| search.item(wave)).collect();
                    searches.iter_mut().zip(items)
                });
                self.device.stream(
                    &kernel,
                    &robot,
                    items,
                    |Outputs { items, numbers, reserved_bytes }| {
                        self.peak_bytes.fetch_max(reserved_bytes.unwrap_or(0), Ordering::Relaxed);
                        items.into_par_iter().for_each(|(search, range)| search.take(wave, &numbers[range]));
                    },
                )?;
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
