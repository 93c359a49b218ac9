//! `--device gpu`: opening the device, and answering a stream of tasks on it.

use std::io;

use planner::files::{Answer, Job, Runner};
use planner::{Gpu, GpuError};
use tasks::Record;

use crate::arguments::{Device, Options};
use crate::error::Error;
use crate::tell;

/// A file is sent to the device in parts of at most this many tasks, and about this much text.
const MOST_TASKS: usize = 32_768;
const MOST_BYTES: usize = 64 << 20;

/// The GPU, if it is asked for. `job` is absent for a command that solves nothing.
pub fn open(options: &Options, job: Option<Job>) -> Result<Option<Gpu>, Error> {
    if options.device == Device::Cpu {
        return Ok(None);
    }
    if !job.is_some_and(Job::runs_on_gpu) {
        return Err(Error::NoKernels);
    }
    let gpu = Gpu::open()?;
    if gpu.is_emulated() {
        let name = gpu.name();
        tell(
            io::stderr(),
            format_args!("warning: `{name}` only emulates a GPU, and is slower than --device cpu"),
        );
    }
    Ok(Some(gpu))
}

/// Each task with its answer. `fault` is left with the device's first failure.
pub fn answers(
    runner: &Runner,
    gpu: &Gpu,
    records: &mut impl Iterator<Item = Record>,
    fault: &mut Option<GpuError>,
) -> Vec<(Record, Answer)> {
    let (mut part, mut bytes) = (Vec::new(), 0);
    while part.len() < MOST_TASKS
        && bytes < MOST_BYTES
        && let Some(record) = records.next()
    {
        bytes += record.size();
        part.push(record);
    }
    let (answers, error) = runner.answer_on(gpu, &part);
    *fault = fault.take().or(error);
    part.into_iter().zip(answers).collect()
}
