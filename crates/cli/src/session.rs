//! What the commands that answer tasks share: outputs, threads, progress and warnings.

use std::collections::HashSet;
use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use planner::Evidence;
use planner::files::{ExportFile, LoadedRobot};
use report::Entry;
use tasks::{Origin, Record};
use tracing_subscriber::fmt::format::FmtSpan;

use crate::arguments::Options;
use crate::error::Error;
use crate::output::{Exportable, Guard, Outputs, Page, motion_files};
use crate::summary::{MOST_LISTED, label};
use crate::tell;

/// Why a run ends before its last task.
pub enum Stop {
    NobodyReads,
    Failed(Error),
}

/// Runs a job, and gathers evidence only if a report will need it.
pub fn with_evidence<T>(options: &Options, job: impl FnOnce() -> T) -> (T, Option<Evidence>) {
    if options.report.is_none() {
        return (job(), None);
    }
    let (result, evidence) = Evidence::gather(job);
    (result, Some(evidence))
}

/// Where a task was, and how much of its file it took.
pub struct Place {
    pub origin: Origin,
    bytes: usize,
}

impl Place {
    pub fn of(record: &Record) -> Self {
        Self { origin: record.origin().clone(), bytes: record.size() }
    }
}

/// One run, from opening its outputs to its summary.
pub struct Session {
    pub outputs: Outputs,
    guard: Arc<Guard>,
    progress: ProgressBar,
    warnings: Warnings,
}

impl Session {
    /// Opens the outputs and starts the threads. `inputs` are the files that the arguments name, the task's last.
    pub fn open(
        options: &Options,
        inputs: &[&Path],
        batch: Option<&Path>,
        exportable: Exportable,
    ) -> Result<Self, Error> {
        let motions = inputs.last().filter(|_| !options.out.is_empty()).map(|task| motion_files(task));
        let motions = motions.iter().flatten().map(PathBuf::as_path);
        let inputs: Vec<_> = inputs.iter().copied().chain(options.robot.as_deref()).chain(motions).collect();
        let (outputs, guard) = Outputs::open(options, &inputs, batch, exportable)?;
        start_threads(options.threads, options.verbose)?;
        let progress = batch.filter(|_| !options.verbose).map_or_else(ProgressBar::hidden, progress_bar);
        Ok(Self { outputs, guard: Arc::new(guard), progress, warnings: Warnings::default() })
    }

    /// To be told of each file that the run reads.
    pub fn input_listener(&self) -> impl Fn(&Path) + Send + Sync + use<> {
        self.guard.listener()
    }

    /// Writes the next task's result.
    pub fn deliver(
        &mut self,
        place: &Place,
        robot: Option<&LoadedRobot>,
        json: &[u8],
        files: &[Vec<ExportFile>],
    ) -> Result<(), Stop> {
        if self.outputs.are_closed() {
            return Err(Stop::NobodyReads);
        }
        self.guard
            .check()
            .and_then(|()| self.outputs.write(place.origin.line, json, files))
            .map_err(Stop::Failed)?;
        robot.inspect(|robot| self.warnings.show_new(&robot.warnings, &self.progress));
        self.progress.inc(place.bytes as u64);
        Ok(())
    }

    /// Adds the next task to the report, if there is one.
    pub fn show(&mut self, place: &Place, name: Option<&str>, entry: Option<Box<Entry>>) {
        if let (Some(page), Some(entry)) = (&mut self.outputs.page, entry) {
            page.add(entry.labelled(label(&place.origin, name)));
        }
    }

    /// Puts the files in place, and shows the summary.
    pub fn finish(mut self, summary: impl Display) -> Result<(), Error> {
        self.progress.finish_and_clear();
        let uses_stdout = self.outputs.uses_stdout;
        let page = self.outputs.page.take();
        let parts = self.outputs.commit()?;
        let names: Vec<_> = parts.iter().take(MOST_LISTED).map(|part| part.display().to_string()).collect();
        let text = match parts.len() - names.len() {
            _ if parts.is_empty() => summary.to_string(),
            0 => format!("{summary}\nwrote {}", names.join(", ")),
            more => format!("{summary}\nwrote {} and {more} more", names.join(", ")),
        };
        let text = text + &page.map(Page::commit).transpose()?.unwrap_or_default();
        if uses_stdout {
            tell(io::stderr(), text)
        } else {
            tell(io::stdout(), text)
        }
        Ok(())
    }
}

/// Counts bytes, since a streamed batch's number of tasks is not known. It shows only on a terminal.
fn progress_bar(batch: &Path) -> ProgressBar {
    bar_of(batch.metadata().map_or(0, |found| found.len()))
}

pub fn bar_of(size: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {percent}% in {elapsed}, {eta} left")
        .expect("a valid template");
    ProgressBar::new(size).with_style(style).with_finish(ProgressFinish::AndClear)
}

pub fn start_threads(threads: Option<u16>, verbose: bool) -> Result<(), Error> {
    rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, usize::from)).build_global()?;
    if verbose {
        show_spans();
    }
    Ok(())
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
