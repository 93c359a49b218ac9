//! Builds the `elbowroom` command, and runs batches through it, each in a process of its own.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use planner::files::Job;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use tempfile::NamedTempFile;

use crate::{cargo, machine};

/// How often a process is asked for its peak memory. The peak that `wait` reports would not do, since it
/// includes the parent's memory.
const MEMORY_POLL: Duration = Duration::from_millis(10);

/// A default release build of the command.
pub struct Binary(PathBuf);

/// What a whole process took.
pub struct Usage {
    pub seconds: f64,
    /// NaN where the operating system does not say.
    pub peak_bytes: f64,
}

/// The parts of a result that are measured.
#[derive(Deserialize)]
pub struct Answer {
    pub status: String,
    pub reason: Option<String>,
    pub solve_seconds: f64,
    duration: Option<f64>,
    waypoints: Option<Vec<Vec<f64>>>,
    pub goal_index: Option<usize>,
    #[serde(default)]
    pub rejected_goals: Vec<IgnoredAny>,
}

impl Answer {
    pub fn is_ok(&self) -> bool {
        self.status == "ok"
    }

    /// A trajectory's duration, or a path's length in joint space.
    pub fn cost(&self) -> Option<f64> {
        let distance =
            |ends: &[Vec<f64>]| ends[0].iter().zip(&ends[1]).fold(0.0, |sum, (a, b)| (a - b).hypot(sum));
        self.duration.or_else(|| Some(self.waypoints.as_ref()?.windows(2).map(distance).sum()))
    }
}

/// One of cargo's messages. Those on a crate name its files.
#[derive(Clone, Deserialize)]
pub struct Built {
    #[serde(default)]
    package_id: String,
    executable: Option<PathBuf>,
    #[serde(default)]
    pub filenames: Vec<PathBuf>,
}

/// What is built together. With `xtask` among them, the planner has the features that it was just compiled with.
pub const SELECTION: [&str; 8] =
    ["-p", "xtask", "-p", "elbowroom", "-p", "elbowroom-python", "-p", "benches"];

/// The files of a package's default release build. The first call builds all that the benchmarks run.
pub fn build(package: &str) -> Result<Vec<Built>> {
    static MESSAGES: LazyLock<Result<Vec<Built>>> = LazyLock::new(|| {
        let output = (cargo().args(["build", "--release"]).args(SELECTION))
            .args([
                "--bin",
                "elbowroom",
                "--bin",
                "kernels",
                "--lib",
                "--message-format=json-render-diagnostics",
            ])
            .stderr(Stdio::inherit())
            .output()
            .context("starting cargo")?;
        ensure!(output.status.success(), "the build failed");
        Ok(parse_lines(&output.stdout)?)
    });
    let messages = MESSAGES.as_ref().map_err(|error| anyhow!("{error:#}"))?;
    // An id has the package's name only where its folder has another.
    let is_own = |built: &&Built| {
        [format!("#{package}@"), format!("/{package}#")].iter().any(|name| built.package_id.contains(name))
    };
    Ok(messages.iter().filter(is_own).cloned().collect())
}

/// The program that a package builds.
pub fn executable(package: &str) -> Result<PathBuf> {
    build(package)?.into_iter().find_map(|built| built.executable).context("cargo named no executable")
}

impl Binary {
    pub fn build() -> Result<Self> {
        executable("elbowroom").map(Self)
    }

    /// The answer to each task, on one thread.
    pub fn answer<'a>(
        &self,
        job: Job,
        tasks: impl IntoIterator<Item = &'a Value>,
    ) -> Result<(Vec<Answer>, Usage)> {
        // Parsing waits until the end, so that it does not compete with what is being timed.
        let mut text = Vec::new();
        let usage = self.run(job, &Batch::write(tasks)?, 1, |line| text.extend_from_slice(line))?;
        Ok((parse_lines(&text)?, usage))
    }

    /// Hands each line of the results to `on_line`. It is an error if any task goes unanswered.
    pub fn run(
        &self,
        job: Job,
        batch: &Batch,
        threads: usize,
        mut on_line: impl FnMut(&[u8]),
    ) -> Result<Usage> {
        let log = NamedTempFile::new()?;
        let began = Instant::now();
        let mut child = Command::new(&self.0)
            .args(job.command().split(' '))
            .arg(batch.path())
            .args(["--out", "-", "--threads", &threads.to_string()])
            // No cover is kept, so that every run does the same work.
            .env("ELBOWROOM_CACHE", "")
            .stdout(Stdio::piped())
            .stderr(log.reopen()?)
            .spawn()
            .with_context(|| format!("starting {}", self.0.display()))?;
        let mut results = BufReader::with_capacity(1 << 16, child.stdout.take().expect("it is piped"));
        let (mut line, mut answered) = (Vec::new(), 0);
        let (reading, peak_bytes) = watch_memory(child.id(), || -> io::Result<()> {
            while results.read_until(b'\n', &mut line)? > 0 {
                on_line(&line);
                line.clear();
                answered += 1;
            }
            Ok(())
        });
        drop(results);
        let status = child.wait()?;
        let seconds = began.elapsed().as_secs_f64();
        reading?;
        ensure!(
            answered == batch.lines,
            "elbowroom answered {answered} of {} tasks ({status}): {}",
            batch.lines,
            fs::read_to_string(log.path())?
        );
        Ok(Usage { seconds, peak_bytes })
    }
}

/// Runs `work`, and also returns the last peak that `process` reported meanwhile.
fn watch_memory<T>(process: u32, work: impl FnOnce() -> T) -> (T, f64) {
    let (working, finished) = mpsc::channel::<()>();
    let watcher = thread::spawn(move || {
        let mut peak = f64::NAN;
        while finished.recv_timeout(MEMORY_POLL) == Err(RecvTimeoutError::Timeout) {
            peak = machine::peak_memory(process).unwrap_or(peak);
        }
        peak
    });
    let result = work();
    drop(working);
    (result, watcher.join().expect("the watcher does not panic"))
}

/// A temporary JSON Lines file.
pub struct Batch {
    file: NamedTempFile<File>,
    lines: usize,
}

impl Batch {
    pub fn write<'a>(values: impl IntoIterator<Item = &'a Value>) -> Result<Self> {
        let (mut file, mut lines) = (NamedTempFile::with_suffix(".jsonl")?, 0);
        let mut writer = BufWriter::new(&mut file);
        for value in values {
            writeln!(writer, "{value}")?;
            lines += 1;
        }
        writer.flush()?;
        drop(writer);
        Ok(Self { file, lines })
    }

    pub fn path(&self) -> &Path {
        self.file.path()
    }
}

/// Reads JSON Lines.
pub fn parse_lines<T: DeserializeOwned>(text: &[u8]) -> serde_json::Result<Vec<T>> {
    serde_json::Deserializer::from_slice(text).into_iter().collect()
}
