//! The `check` command: tasks and trajectories in, verdicts out.

use std::fmt::{self, Display, Formatter};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use planner::files::{CheckAnswer, Job, Runner, Status, Trajectories, map_in_order};
use report::Entry;
use tasks::{Format, Origin, Records};

use crate::arguments::Options;
use crate::error::{Error, INVALID};
use crate::output::Exportable;
use crate::session::{Place, Session, Stop, with_evidence};
use crate::summary::{MOST_LISTED, row, write_certificate, write_failure};

pub fn run(task: &Path, files: &[PathBuf], from: Option<f64>, options: Options) -> Result<ExitCode, Error> {
    let batch = (Format::of(task) == Some(Format::JsonLines)).then_some(task);
    let inputs: Vec<_> = files.iter().map(PathBuf::as_path).chain([task]).collect();
    let mut session = Session::open(&options, &inputs, batch, Exportable::Nothing)?;
    crate::device::open(&options, None)?;
    let runner = Runner::new(Job::Plan, options.overrides()).on_input(session.input_listener());
    let mut trajectories = Trajectories::open(files, session.input_listener());
    let mut summary = Summary { is_batch: batch.is_some(), ..Summary::default() };
    let ending = map_in_order(
        Records::open(task).map(|record| (record, trajectories.take())),
        |(record, submission)| {
            let (answer, evidence) = with_evidence(&options, || runner.check(&record, submission, from));
            let entry = evidence.map(|evidence| Box::new(Entry::of_check(answer.clone(), evidence)));
            (answer, Place::of(&record), entry)
        },
        |(answer, place, entry)| {
            let json = serde_json::to_vec(&answer).expect("an answer has only text keys");
            session.deliver(&place, answer.robot.as_deref(), &json, &[])?;
            session.show(&place, answer.name.as_deref(), entry);
            summary.add(&place.origin, answer);
            Ok(())
        },
    );
    match ending {
        Err(Stop::Failed(error)) => return Err(error),
        Err(Stop::NobodyReads) => return Ok(ExitCode::FAILURE),
        Ok(()) if summary.counts == [0; 3] => return Err(Error::NoTasks(task.into())),
        // A line that is no result at all has a better message of its own.
        Ok(()) if summary.counts[Status::Invalid as usize] == 0 && trajectories.has_more() => {
            return Err(Error::SpareResults(files[0].clone()));
        }
        Ok(()) => session.finish(&summary)?,
    }
    Ok(match summary.counts {
        [_, 0, 0] => ExitCode::SUCCESS,
        [_, _, 0] => ExitCode::FAILURE,
        _ => ExitCode::from(INVALID),
    })
}

#[derive(Default)]
struct Summary {
    is_batch: bool,
    /// For each [`Status`], from best to worst.
    counts: [usize; 3],
    /// A lone task, or the first failures of a batch, each with what to call it.
    kept: Vec<(String, CheckAnswer)>,
}

impl Summary {
    fn add(&mut self, origin: &Origin, answer: CheckAnswer) {
        self.counts[answer.status() as usize] += 1;
        if !self.is_batch || answer.status() != Status::Ok && self.kept.len() < MOST_LISTED {
            self.kept.push((crate::summary::label(origin, answer.name.as_deref()), answer));
        }
    }
}

impl Display for Summary {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        if !self.is_batch {
            return self.kept.iter().try_for_each(|(label, answer)| write_answer(out, label, answer));
        }
        let [ok, failed, invalid] = self.counts;
        write!(out, "{} checked: {ok} ok, {failed} not certified, {invalid} invalid", ok + failed + invalid)?;
        for (label, answer) in &self.kept {
            write!(out, "\n{label}: {}: {}", wording(answer), answer.reason().unwrap_or_default())?;
        }
        match failed + invalid - self.kept.len() {
            0 => Ok(()),
            more => write!(out, "\nand {more} more; --out has each reason"),
        }
    }
}

fn wording(answer: &CheckAnswer) -> &'static str {
    if answer.status() == Status::NoSolution { "not certified" } else { answer.status().as_str() }
}

fn write_answer(out: &mut Formatter, label: &str, answer: &CheckAnswer) -> fmt::Result {
    write!(out, "{label}: {}", wording(answer))?;
    let verdict = match &answer.outcome {
        Ok(verdict) => verdict,
        Err(failure) => return write_failure(out, failure, &answer.failure_notes),
    };
    row(out, "checked in", format_args!("{:.1?}", answer.solve_time))?;
    if let Some(duration) = verdict.duration {
        let part = answer.from.map_or(String::new(), |from| format!(", judged from {from} s"));
        row(out, "motion", format_args!("{duration:.3} s{part}"))?;
    }
    match &verdict.outcome {
        Ok(certificate) => write_certificate(out, certificate)?,
        Err(faults) => faults.iter().try_for_each(|fault| row(out, "fault", &fault.reason))?,
    }
    verdict.notes.iter().try_for_each(|note| row(out, "note", note))
}
