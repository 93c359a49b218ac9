//! One job, from the task file to the results and the summary.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use planner::files::{Answer, Example, Job, Overrides, Runner, map_in_order};
use tasks::{Format, Origin, Record, Records};
use tracing_subscriber::fmt::format::FmtSpan;

use crate::arguments::Options;
use crate::error::Error;
use crate::output::Outputs;
use crate::summary::Summary;
use crate::tell;

/// Where the tasks come from.
pub enum Input {
    File(PathBuf),
    Example(&'static Example),
}

/// One task's result, made ready on a worker so that little is left to do in order.
struct Finished {
    origin: Origin,
    bytes_read: usize,
    json: Vec<u8>,
    answer: Answer,
}

/// Why a run ends before its last task.
enum Stop {
    NobodyReads,
    Failed(Error),
}

pub fn run(input: Input, job: Job, options: Options) -> Result<ExitCode, Error> {
    let file = match &input {
        Input::File(path) => Some(path.as_path()),
        Input::Example(_) => None,
    };
    let batch = file.filter(|path| Format::of(path) == Some(Format::JsonLines));
    let inputs: Vec<&Path> = file.into_iter().chain(options.robot.as_deref()).collect();
    let (mut outputs, guard) = Outputs::open(&options.out, &inputs, batch.is_some())?;
    let guard = Arc::new(guard);

    rayon::ThreadPoolBuilder::new().num_threads(options.threads.map_or(0, usize::from)).build_global()?;
    if options.verbose {
        show_spans();
    }
    let watcher = guard.clone();
    let runner =
        Runner::new(job, Overrides { robot: options.robot, seed: options.seed, timeout: options.timeout })
            .on_input(move |path| watcher.note_input(path));
    let records: Box<dyn Iterator<Item = Record> + Send> = match &input {
        Input::File(path) => Box::new(Records::open(path)),
        Input::Example(example) => Box::new(std::iter::once(example.record())),
    };

    let progress = batch.filter(|_| !options.verbose).map_or_else(ProgressBar::hidden, progress_bar);
    let (mut summary, mut warnings) = (Summary::new(batch.is_some()), Warnings::default());
    let wants_json = !outputs.is_empty();
    let ending = map_in_order(
        records,
        |record| finish(&runner, &record, wants_json),
        |Finished { origin, bytes_read, json, answer }| {
            if outputs.are_closed() {
                return Err(Stop::NobodyReads);
            }
            guard.check().and_then(|()| outputs.write(&json)).map_err(Stop::Failed)?;
            answer.robot.as_ref().inspect(|robot| warnings.show_new(&robot.warnings, &progress));
            progress.inc(bytes_read as u64);
            summary.add(&origin, answer);
            Ok(())
        },
    );
    progress.finish_and_clear();

    match (ending, batch) {
        (Err(Stop::Failed(error)), _) => return Err(error),
        (Err(Stop::NobodyReads), _) => summary.stopped_early(),
        (Ok(()), Some(path)) if summary.is_empty() => return Err(Error::NoTasks(path.into())),
        (Ok(()), _) => {}
    }
    let uses_stdout = outputs.uses_stdout;
    outputs.commit()?;
    if uses_stdout {
        tell(io::stderr(), &summary)
    } else {
        tell(io::stdout(), &summary)
    }
    Ok(summary.exit_code())
}

fn finish(runner: &Runner, record: &Record, wants_json: bool) -> Finished {
    let answer = runner.answer(record);
    let json = if wants_json {
        serde_json::to_vec(&answer).expect("an answer has only text keys")
    } else {
        Vec::new()
    };
    Finished { origin: record.origin().clone(), bytes_read: record.size(), json, answer }
}

/// Counts bytes, since a streamed batch's number of tasks is not known. It shows only on a terminal.
fn progress_bar(batch: &Path) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {percent}% in {elapsed}, {eta} left")
        .expect("a valid template");
    let size = batch.metadata().map_or(0, |found| found.len());
    ProgressBar::new(size).with_style(style).with_finish(ProgressFinish::AndClear)
}

fn show_spans() {
    tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_max_level(tracing::Level::TRACE)
        .with_span_events(FmtSpan::CLOSE)
        .with_timer(tracing_subscriber::fmt::time::uptime())
        .with_target(false)
        .with_level(false)
        .log_internal_errors(false)
        .init();
}

/// What has been said about the robots, so that a batch says it once.
#[derive(Default)]
struct Warnings(HashSet<String>);

impl Warnings {
    const MOST: usize = 100;

    fn show_new(&mut self, warnings: &[String], progress: &ProgressBar) {
        for warning in warnings {
            if self.0.len() <= Self::MOST && !self.0.contains(warning) {
                self.0.insert(warning.clone());
                let text = if self.0.len() > Self::MOST { "further warnings are not shown" } else { warning };
                progress.suspend(|| tell(io::stderr(), format_args!("warning: {text}")));
            }
        }
    }
}
