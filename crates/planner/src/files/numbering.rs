//! One table of `steps` may stand for several steps of a program. Users are told of their own tables.

use tasks::Task;

use super::request::actions;
use crate::{Cycle, Failure, Request, Verdict};

/// For each step of a task's program, the place of its table.
pub(super) struct Numbering(Vec<usize>);

impl Numbering {
    pub(super) fn of(task: &Task) -> Self {
        let tables = task.steps.iter().enumerate();
        Self(tables.flat_map(|(table, step)| actions(step, Request::default).map(move |_| table)).collect())
    }

    /// Whatever is said of a step begins with `steps[INDEX]`.
    fn text(&self, text: &mut String) {
        let renumbered = text.strip_prefix("steps[").and_then(|rest| {
            let (index, rest) = rest.split_once(']')?;
            Some(format!("steps[{}]{rest}", self.0.get(index.parse::<usize>().ok()?)?))
        });
        if let Some(renumbered) = renumbered {
            *text = renumbered;
        }
    }

    pub(super) fn failure(&self, mut failure: Failure) -> Failure {
        let (Failure::Invalid(reason) | Failure::NoSolution(reason)) = &mut failure;
        self.text(reason);
        failure
    }

    pub(super) fn cycle(&self, mut cycle: Cycle) -> Cycle {
        cycle.events.iter_mut().for_each(|event| event.step = self.0[event.step]);
        cycle.notes.iter_mut().for_each(|note| self.text(note));
        cycle
    }

    pub(super) fn verdict(&self, mut verdict: Verdict) -> Verdict {
        verdict.outcome.as_mut().err().into_iter().flatten().for_each(|fault| self.text(&mut fault.reason));
        verdict
    }
}
