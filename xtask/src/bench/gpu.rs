//! Large batches on a GPU, against the CPU path on all of the same host's cores.

use std::env;

use anyhow::{Context, Result, ensure};
use planner::{
    Cell, Counts, Failure, Gpu, GpuError, IkRequest, Interrupted, Plan, PoseGoal, Request, Solved,
};
use rayon::prelude::*;

use super::Source;
use super::session::Session;
use super::targets::{Measured, Target};
use crate::statistics::mean;
use crate::suites::cases::Case;
use crate::table::Unit;
use crate::timing::timed_once;
use crate::{cargo, repository};

/// The targets are for the last.
const SIZES: [usize; 9] = [1, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000];
/// Enough to show that the benchmark works, where a driver only plays a GPU.
const EMULATED_SIZES: [usize; 2] = [1, 4];
const RUNS: usize = 3;

#[derive(Clone, Copy)]
pub enum Work {
    Ik,
    Joints,
    Poses,
}

impl Work {
    pub const ALL: [Self; 3] = [Self::Ik, Self::Joints, Self::Poses];

    pub fn name(self) -> &'static str {
        match self {
            Self::Ik => "ik",
            Self::Joints => "joints",
            Self::Poses => "poses",
        }
    }
}

/// Runs this command again, built with the `gpu` feature, which no other benchmark should wait for.
pub fn run_with_feature() -> Result<()> {
    let status = cargo()
        .current_dir(env::current_dir()?)
        .args(["run", "--release", "--package", "xtask", "--features", "gpu", "--target-dir"])
        .arg(repository().join("target/gpu"))
        .arg("--")
        .args(env::args_os().skip(1))
        .status()
        .context("starting cargo")?;
    ensure!(status.success(), "the benchmarks with the `gpu` feature failed");
    Ok(())
}

/// The tasks are repeated with other seeds, each in a cell of its own.
pub(super) fn measure(session: &mut Session, name: &str, work: Work, source: Source) -> Result<()> {
    let gpu = match Gpu::open() {
        Err(GpuError::NotBuilt) => {
            session.targets.add(name, Measured::new("not run", Unit::Latency, f64::NAN), Target::Unset);
            session.targets.table.note("The `gpu` benchmarks run when asked for: `cargo xtask bench gpu`.");
            return Ok(());
        }
        opened => opened?,
    };
    let sizes = if gpu.is_emulated() { &EMULATED_SIZES[..] } else { &SIZES[..] };
    let sizes = &sizes[..sizes.len() - if session.stride > 1 && !gpu.is_emulated() { 2 } else { 0 }];
    let cases = Case::all(&source.tasks(session, None)?)?;
    // A stride that is prime spreads even a small batch over the suite's scenes.
    let picks = (0..sizes[sizes.len() - 1]).map(|index| (&cases[index * 101 % cases.len()], index as u64));
    let pose = |case: &Case| -> Result<PoseGoal> {
        let robot = case.cell.robot();
        Ok(PoseGoal::pose(robot.tree().link_pose(&case.end, robot.tool().context("the robot has no tool")?)?))
    };
    let mut race = Race { session, name, gpu: &gpu, sizes };
    if let Work::Ik = work {
        let task = |(case, seed): (&Case, _)| {
            Ok((case.cell.clone(), IkRequest { seed, ..IkRequest::new(pose(case)?) }))
        };
        let finish = race.run(&picks.map(task).collect::<Result<Vec<_>>>()?, Gpu::ik, Cell::ik)?;
        race.judge(&finish, 3.0);
        race.add(Measured::new("a pose", Unit::Latency, finish.gpu_seconds), Target::AtMost(2e-6));
        race.add(Measured::new("solved", Unit::Share, finish.solved_share()), Target::AtLeast(0.999));
        return Ok(());
    }
    let task = |(case, seed): (&Case, _)| {
        let goals =
            if let Work::Poses = work { vec![pose(case)?.into()] } else { case.request.goals.clone() };
        Ok((case.cell.clone(), Request { seed, goals, ..case.request.clone() }))
    };
    let finish = race.run(&picks.map(task).collect::<Result<Vec<_>>>()?, Gpu::plan, Cell::plan)?;
    race.judge(&finish, 2.0);
    race.add(Measured::new("solved", Unit::Share, finish.solved_share()), Target::Unset);
    let seconds = |outcome: &Result<Plan, Failure>| outcome.as_ref().ok().map(|plan| plan.motion.duration());
    let both = finish
        .on_gpu
        .iter()
        .zip(&finish.on_cpu)
        .filter_map(|(gpu, cpu)| seconds(&gpu.outcome).zip(seconds(cpu)));
    let motion = Measured::new("mean motion", Unit::Motion, mean(both.clone().map(|pair| pair.0)));
    race.add(motion.against(mean(both.map(|pair| pair.1)), "CPU"), Target::Unset);
    Ok(())
}

struct Race<'a> {
    session: &'a mut Session,
    name: &'a str,
    gpu: &'a Gpu,
    sizes: &'a [usize],
}

/// The largest batch, with the seconds for one of its tasks.
struct Finish<T> {
    on_gpu: Vec<Solved<T>>,
    on_cpu: Vec<Result<T, Failure>>,
    gpu_seconds: f64,
    cpu_seconds: f64,
    /// The least size from which the GPU won every time.
    wins_from: Option<usize>,
}

impl<T> Finish<T> {
    fn solved_share(&self) -> f64 {
        mean(self.on_gpu.iter().map(|solved| f64::from(solved.outcome.is_ok())))
    }
}

/// What `work` gives, and its least seconds. The first run also compiles the kernels.
/// A run that fails is an error, since it would pass for a quick one.
fn timed<T>(work: impl Fn() -> Result<T, GpuError>) -> Result<(T, f64)> {
    let run = || {
        let (seconds, result) = timed_once(&work);
        result.map(|result| (result, seconds))
    };
    let (result, mut seconds) = run()?;
    for _ in 1..RUNS {
        seconds = seconds.min(run()?.1);
    }
    Ok((result, seconds))
}

impl Race<'_> {
    /// An emulated GPU is held to no target.
    fn add(&mut self, measured: Measured, target: Target) {
        self.session.targets.add(
            self.name,
            measured,
            if self.gpu.is_emulated() { Target::Unset } else { target },
        );
    }

    fn run<R: Sync, T: Send>(
        &mut self,
        tasks: &[(Cell, R)],
        on_gpu: impl Fn(&Gpu, &[(&Cell, &R)]) -> Result<Vec<Solved<T>>, Interrupted<T>>,
        on_cpu: impl Fn(&Cell, &R) -> Result<T, Failure> + Sync,
    ) -> Result<Finish<T>> {
        let mut last: Option<Finish<T>> = None;
        for &size in self.sizes {
            let batch: Vec<_> = tasks[..size].iter().map(|(cell, request)| (cell, request)).collect();
            let (solved, gpu_seconds) = timed(|| on_gpu(self.gpu, &batch).map_err(|stopped| stopped.error))?;
            let (own, cpu_seconds) = timed(|| {
                Ok(batch.par_iter().with_max_len(16).map(|&(cell, request)| on_cpu(cell, request)).collect())
            })?;
            let [gpu_seconds, cpu_seconds] = [gpu_seconds, cpu_seconds].map(|seconds| seconds / size as f64);
            let each = Measured::new(format!("a task, of {size}"), Unit::Latency, gpu_seconds);
            self.add(each.against(cpu_seconds, "CPU"), Target::Unset);
            let wins_from =
                last.and_then(|last| last.wins_from).or(Some(size)).filter(|_| gpu_seconds < cpu_seconds);
            last = Some(Finish { on_gpu: solved, on_cpu: own, gpu_seconds, cpu_seconds, wins_from });
        }
        last.context("there is no size of batch")
    }

    fn judge<T>(&mut self, finish: &Finish<T>, factor: f64) {
        let (counts, size) =
            (finish.on_gpu.iter().map(|solved| solved.origin).collect::<Counts>(), finish.on_gpu.len());
        let each = Measured::new("a task, in the largest batch", Unit::Latency, finish.gpu_seconds);
        self.add(each.against(finish.cpu_seconds, "CPU"), Target::FasterBy(factor));
        let wins_from = finish.wins_from.map_or(f64::NAN, |size| size as f64);
        self.add(Measured::new("the GPU wins from a batch of", Unit::Count, wins_from), Target::Unset);
        self.add(
            Measured::new("solved with no retry", Unit::Share, counts.gpu as f64 / size as f64),
            Target::Unset,
        );
        let bytes = self.gpu.peak_bytes().map_or(f64::NAN, |bytes| bytes as f64);
        self.add(Measured::new("device memory", Unit::Bytes, bytes), Target::AtMost(4e9));
        let caveat = if self.gpu.is_emulated() {
            " That is the CPU playing a GPU, so these times say nothing of one."
        } else {
            ""
        };
        self.session.targets.table.note(format!(
            "`gpu` sets `{}` against the CPU path on {} threads, through the Rust API.{caveat} Each time is the least \
             of {RUNS} runs of the whole batch, and includes transfers, certificates and the CPU's retries.",
            self.gpu.name(),
            rayon::current_num_threads(),
        ));
    }
}
