//! One job, from the task file to the results and the summary.

use std::collections::HashSet;
use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use planner::Evidence;
use planner::files::{
    Answer, Example, ExportFile, Job, LoadedRobot, Overrides, Runner, Trajectories, map_in_order,
};
use report::Entry;
use tasks::{Format, Origin, Record, Records};
use tracing_subscriber::fmt::format::FmtSpan;

use crate::arguments::{Choosing, Options};
use crate::device;
use crate::error::Error;
use crate::output::{Exportable, Guard, Outputs, Page, motion_files};
use crate::summary::{MOST_LISTED, Summary, label};
use crate::tell;

/// Where the tasks come from.
pub enum Input {
    File(PathBuf),
    Example(&'static Example),
}

/// Why a run ends before its last task.
pub enum Stop {
    NobodyReads,
    Failed(Error),
}

pub fn run(input: Input, job: Job, options: Options) -> Result<ExitCode, Error> {
    run_choosing(input, job, options, Choosing::default())
}

/// As [`run`], with the options that only `pareto` has.
pub fn run_choosing(
    input: Input,
    job: Job,
    mut options: Options,
    choosing: Choosing,
) -> Result<ExitCode, Error> {
    if let (Input::Example(example), None) = (&input, &options.report) {
        options.report = Some(Page::default_path(&format!("{}-demo.html", example.name))?);
    }
    let file = match &input {
        Input::File(path) => Some(path.as_path()),
        Input::Example(_) => None,
    };
    let batch = file.filter(|path| Format::of(path) == Some(Format::JsonLines));
    let exportable = if job.is_timed() { Exportable::Trajectories } else { Exportable::Rows };
    let inputs: Vec<_> =
        [&choosing.front, &options.frames].into_iter().filter_map(Option::as_deref).chain(file).collect();
    let overrides = Overrides { choose: choosing.choice(), ..options.overrides() };
    let mut session = Session::open(&options, &inputs, batch, exportable)?;
    let gpu = device::open(&options, Some(job))?;
    let mut runner = Runner::new(job, overrides).on_input(session.input_listener());
    let mut fronts = choosing.front.map(|path| Trajectories::open(&[path], session.input_listener()));
    let unpacked;
    let mut records: Box<dyn Iterator<Item = Record> + Send> = match &input {
        Input::File(path) => Box::new(Records::open(path)),
        Input::Example(example) => {
            unpacked = example.unpack()?;
            Box::new(std::iter::once(unpacked.record.clone()))
        }
    };
    if let Some(path) = &options.frames {
        runner = crate::frames::lend(runner, path)?;
    }

    let mut summary = Summary::new(batch.is_some());
    let (wants_json, formats) = (session.outputs.want_json(), session.outputs.formats());
    // The text is made on a worker, so that little is left to do in order.
    let write = |record: &Record, mut answer: Answer, evidence: Option<Evidence>| {
        let files = runner.export(record, &mut answer, &formats);
        let json = wants_json.then(|| serde_json::to_vec(&answer).expect("an answer has only text keys"));
        let entry = evidence.map(|evidence| Box::new(Entry::of_answer(answer.clone(), evidence)));
        (Place::of(record), answer, json.unwrap_or_default(), files, entry)
    };
    let mut deliver = |(place, answer, json, files, entry): (Place, Answer, Vec<u8>, Vec<_>, _)| {
        session.deliver(&place, answer.robot.as_deref(), &json, &files)?;
        session.show(&place, answer.name.as_deref(), entry);
        summary.add(&place.origin, answer);
        Ok(())
    };
    let mut fault = None;
    let ending = match &gpu {
        None => map_in_order(
            records.map(|record| (record, fronts.as_mut().map(Trajectories::take))),
            |(record, saved)| {
                let (answer, evidence) = with_evidence(&options, || {
                    saved.map_or_else(|| runner.answer(&record), |saved| runner.choose_again(&record, saved))
                });
                write(&record, answer, evidence)
            },
            deliver,
        ),
        Some(gpu) => {
            let parts = std::iter::repeat_with(|| device::answers(&runner, gpu, &mut records, &mut fault));
            parts.take_while(|part| !part.is_empty()).try_for_each(|part| {
                let write = |(record, answer)| {
                    let evidence = options
                        .report
                        .as_ref()
                        .map(|_| Evidence::gather(|| runner.revisit(&record, &answer)).1);
                    write(&record, answer, evidence)
                };
                map_in_order(part.into_iter(), write, &mut deliver)
            })
        }
    };
    match (ending, batch) {
        (Err(Stop::Failed(error)), _) => return Err(error),
        (Err(Stop::NobodyReads), _) => summary.stopped_early(),
        (Ok(()), Some(path)) if summary.is_empty() => return Err(Error::NoTasks(path.into())),
        (Ok(()), _) => {}
    }
    session.finish(&summary)?;
    fault.map_or(Ok(summary.exit_code()), |fault| Err(fault.into()))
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

/// What every command that answers tasks has: outputs, progress and warnings.
pub struct Session {
    outputs: Outputs,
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
