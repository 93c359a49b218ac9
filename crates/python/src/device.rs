//! The GPU of this process.

use std::process;
use std::sync::{Arc, Mutex};

use planner::Gpu;
use pyo3::prelude::*;

use crate::threads::lock;

pyo3::import_exception!(elbowroom._errors, GpuError);

/// With the process that opened it. It is locked only under the GIL, so never while Python forks.
static GPU: Mutex<Option<(u32, Arc<Gpu>)>> = Mutex::new(None);

/// It is opened once, so that its kernels are compiled once.
pub fn gpu(_: Python) -> PyResult<Arc<Gpu>> {
    match &mut *lock(&GPU) {
        Some((owner, gpu)) if *owner == process::id() => Ok(gpu.clone()),
        Some(_) => {
            Err(GpuError::new_err("a GPU's driver does not survive a fork; start workers with `spawn`"))
        }
        slot => {
            let opened = Gpu::open().map_err(|error| GpuError::new_err(error.to_string()))?;
            Ok(slot.insert((process::id(), Arc::new(opened))).1.clone())
        }
    }
}

/// Lets the next batch open the device anew.
pub fn forget(_: Python) {
    let lost = lock(&GPU).take();
    drop(lost);
}
