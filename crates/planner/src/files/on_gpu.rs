//! Answers many tasks at once on a GPU.

use std::borrow::Cow;
use std::sync::Arc;

use rayon::prelude::*;
use tasks::{Record, Task};

use super::setup::Inputs;
use super::{Answer, Job, Runner, Solution, Work, request};
use crate::gpu::{Batch, INVALID, cause_against};
use crate::{Cell, Failure, Gpu, GpuError, Interrupted, Origin, Solved};

/// Tasks that are read at a time, across threads.
const READ_TOGETHER: usize = 1024;
/// Tasks wait for the device until their cells hold this many objects together, which is some hundred MB.
const MOST_OBJECTS: usize = 400_000;
/// About how many objects take the memory of a robot that holds something.
const OBJECTS_PER_ROBOT: usize = 400;

/// A task's request, if the device takes its kind, or else why not.
type Asking<R> = fn(&Task, &Inputs) -> Result<Result<R, &'static str>, Failure>;

/// A task that has been read. If it has a request, its answer has no outcome yet.
struct Waiting<'a, R> {
    answer: Answer,
    work: Option<(Cow<'a, Cell>, R)>,
}

impl<R> Waiting<'_, R> {
    /// In objects.
    fn weight(&self) -> usize {
        let Some((Cow::Owned(cell), _)) = &self.work else { return 0 };
        let is_shared =
            self.answer.robot.as_ref().is_some_and(|loaded| Arc::ptr_eq(&loaded.robot, &cell.robot));
        cell.scene.objects().len() + if is_shared { 0 } else { OBJECTS_PER_ROBOT }
    }
}

impl Job {
    /// Whether [`Runner::answer_on`] has kernels for it.
    pub fn runs_on_gpu(self) -> bool {
        matches!(self, Self::Ik | Self::Plan)
    }
}

impl Runner {
    /// An answer for each task, in order, each with its [`origin`](Answer::origin).
    ///
    /// If the device fails, its error comes too. Each task that it had not finished then has that as the
    /// reason for its `no_solution`, and no origin.
    pub fn answer_on(&self, gpu: &Gpu, records: &[Record]) -> (Vec<Answer>, Option<GpuError>) {
        let plan: Asking<_> = |task, inputs| {
            let work = request::plan(task, &inputs.robot, inputs.running.as_ref())?;
            Ok(if let Work::Move(request) = work { Ok(request) } else { Err("steps") })
        };
        let ik: Asking<_> = |task, inputs| request::ik(task, &inputs.robot).map(Ok);
        match self.job {
            Job::Ik => self.answer_all(records, ik, |batch| gpu.ik(batch), Solution::Ik),
            Job::Plan => self.answer_all(records, plan, |batch| gpu.plan(batch), Solution::Plan),
            _ => {
                let origin = Some(Origin::Unsupported("a job other than ik or plan"));
                (records.par_iter().map(|record| Answer { origin, ..self.answer(record) }).collect(), None)
            }
        }
    }

    /// Goes through an answered task again, for [`Evidence::gather`](crate::Evidence::gather) to see.
    /// What a GPU solved is only read.
    pub fn revisit(&self, record: &Record, answer: &Answer) {
        self.answer_by(record, |task, inputs, cell| {
            if matches!(answer.origin, Some(Origin::Retried | Origin::Unsupported(_))) {
                return self.solve(task, inputs, cell);
            }
            let goals = match self.job {
                Job::Ik => request::ik(task, &inputs.robot)?.goals,
                _ => match request::plan(task, &inputs.robot, inputs.running.as_ref())? {
                    Work::Move(request) => request.goals,
                    Work::Program(_) => Vec::new(),
                },
            };
            crate::evidence::note(|evidence| evidence.add_goals(&goals));
            answer.outcome.clone()
        });
    }

    fn answer_all<R: Send, T>(
        &self,
        records: &[Record],
        ask: Asking<R>,
        solve: impl Fn(&[(&Cell, &R)]) -> Batch<T>,
        solution: fn(T) -> Solution,
    ) -> (Vec<Answer>, Option<GpuError>) {
        let (mut answers, mut fault, mut parts) =
            (Vec::new(), None, records.chunks(READ_TOGETHER).peekable());
        while parts.peek().is_some() {
            let (mut waiting, mut weight) = (Vec::new(), 0);
            while let Some(part) = parts.next_if(|_| weight < MOST_OBJECTS) {
                waiting.par_extend(part.par_iter().map(|record| self.read(record, ask)));
                weight += waiting[waiting.len() - part.len()..].iter().map(Waiting::weight).sum::<usize>();
            }
            let work = waiting.iter().filter_map(|waiting| waiting.work.as_ref());
            let batch: Vec<_> = work.map(|(cell, request)| (&**cell, request)).collect();
            let mut finished = match solve(&batch) {
                Ok(solved) => solved.into_iter().map(Some).collect(),
                Err(Interrupted { error, finished }) => {
                    fault.get_or_insert(error);
                    finished
                }
            }
            .into_iter();
            for Waiting { mut answer, work } in waiting {
                match (work.and_then(|_| finished.next()), &fault) {
                    (Some(Some(Solved { outcome, origin, time })), _) => {
                        let notes = &mut answer.failure_notes;
                        answer.outcome =
                            outcome.map(|found| solution(found).with_notes(std::mem::take(notes)));
                        (answer.origin, answer.solve_time) = (Some(origin), answer.solve_time + time);
                    }
                    (Some(None), Some(fault)) => answer.outcome = Err(Failure::NoSolution(fault.to_string())),
                    _ => {}
                }
                answers.push(answer);
            }
        }
        (answers, fault)
    }

    /// A task that the device cannot take is answered at once, so that its cell, which may be large, is not kept.
    fn read<R>(&self, record: &Record, ask: Asking<R>) -> Waiting<'_, R> {
        let (mut work, mut origin) = (None, Some(Origin::Unsupported(INVALID)));
        let answer = self.answer_by(record, |task, inputs, cell| {
            match ask(task, inputs)?.and_then(|request| cause_against(cell).map_or(Ok(request), Err)) {
                Ok(request) => {
                    let kept = self.workcell.as_ref().map(|workcell| workcell.cell());
                    let shared = kept.filter(|&kept| std::ptr::eq(kept, cell)).map(Cow::Borrowed);
                    (work, origin) =
                        (Some((shared.unwrap_or_else(|| Cow::Owned(cell.clone())), request)), None);
                    Err(Failure::NoSolution("the GPU has not answered".into()))
                }
                Err(cause) => {
                    origin = Some(Origin::Unsupported(cause));
                    self.solve(task, inputs, cell)
                }
            }
        });
        Waiting { answer: Answer { origin, ..answer }, work }
    }
}
