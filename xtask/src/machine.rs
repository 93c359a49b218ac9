//! What the operating system says of this computer. Only Linux says everything.

use std::{env, fs, thread};

/// The CPU, its number of threads, and the instruction set that the kernels use.
pub fn describe() -> String {
    let cpu = field("/proc/cpuinfo", "model name").unwrap_or_else(|| env::consts::ARCH.into());
    let threads = thread::available_parallelism().map_or(1, usize::from);
    format!("{cpu}; {threads} hardware threads; instruction set {}", lanes::instruction_set().name())
}

/// The most memory that a running process has had resident, in bytes.
pub fn peak_memory(process: u32) -> Option<f64> {
    bytes(&format!("/proc/{process}/status"), "VmHWM")
}

/// What this process has resident now, in bytes.
pub fn own_memory() -> Option<f64> {
    bytes("/proc/self/status", "VmRSS")
}

/// Has [`peak_memory`] of this process start again from what is resident now.
pub fn forget_own_peak() -> Option<()> {
    fs::write("/proc/self/clear_refs", "5").ok()
}

/// The processor time of this process and of its finished children, in seconds.
pub fn cpu_seconds() -> Option<f64> {
    const TICKS_PER_SECOND: f64 = 100.0;
    let text = fs::read_to_string("/proc/self/stat").ok()?;
    let ticks = text.rsplit_once(')')?.1.split_whitespace().skip(11).take(4);
    Some(ticks.map(|ticks| ticks.parse::<f64>().ok()).sum::<Option<f64>>()? / TICKS_PER_SECOND)
}

fn bytes(file: &str, key: &str) -> Option<f64> {
    let kibibytes = field(file, key)?;
    Some(1024.0 * kibibytes.strip_suffix(" kB")?.parse::<f64>().ok()?)
}

/// From a file of `key: value` lines.
fn field(file: &str, key: &str) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    let (_, value) =
        text.lines().filter_map(|line| line.split_once(':')).find(|(name, _)| name.trim() == key)?;
    Some(value.trim().into())
}
