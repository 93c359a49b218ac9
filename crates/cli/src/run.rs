//! One job, from the task file to the results and the summary.

use std::path::PathBuf;
use std::process::ExitCode;

use planner::Evidence;
use planner::files::{Answer, Example, Job, Overrides, Runner, Trajectories, map_in_order};
use report::Entry;
use tasks::{Format, Record, Records};

use crate::arguments::{Choosing, Options};
use crate::device;
use crate::error::Error;
use crate::output::{Exportable, Page};
use crate::session::{Place, Session, Stop, with_evidence};
use crate::summary::Summary;

/// Where the tasks come from.
pub enum Input {
    File(PathBuf),
    Example(&'static Example),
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
