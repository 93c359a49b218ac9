//! What a job came across, for a person who wants to look at it: its cell, and where it failed.
//!
//! Like a `tracing` subscriber, the record belongs to a thread. Where there is none, nothing is copied.

use std::cell::RefCell;
use std::sync::Arc;

use crate::{Cell, Failure, Goal, Playback, PoseGoal, ProcessPath, Reach};

/// The most pose goals that are kept.
const MOST_GOALS: usize = 256;

thread_local! {
    static RECORD: RefCell<Option<Box<Evidence>>> = const { RefCell::new(None) };
}

/// What [`Evidence::gather`] saw of a job.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// The cell that a [`Runner`](crate::files::Runner) made for the task, unless it was refused first.
    pub cell: Option<Cell>,
    /// That task's start, if it is usable.
    pub start: Option<Vec<f64>>,
    /// The first few hundred distinct poses that were asked for.
    pub goals: Vec<PoseGoal>,
    /// The path that `follow` was given.
    #[doc(hidden)]
    pub path: Option<ProcessPath>,
    /// The motion that `check` was given, in the cells that it was judged in.
    #[doc(hidden)]
    pub checked: Option<Playback>,
    /// In a program: the cell that the steps so far have left.
    pub(crate) stage: Option<Arc<Cell>>,
    /// Each with the words that a reason has for it.
    sites: Vec<(String, Site)>,
    /// Where each step of a program that failed began, with its reason.
    step_starts: Vec<(String, Site)>,
}

/// Where a job failed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Place {
    /// A value for each planned joint.
    pub joints: Vec<f64>,
    /// A link, and the object or link that it is too near there.
    pub pair: Option<[String; 2]>,
}

type Site = (Place, Option<Arc<Cell>>);

/// Puts back the record of an outer job, even after a panic. Rayon may run one job on top of another.
struct Outer(Option<Box<Evidence>>);

impl Drop for Outer {
    fn drop(&mut self) {
        RECORD.set(self.0.take());
    }
}

impl Evidence {
    /// Runs one job, and keeps what it comes across on this thread. The result is as it would be otherwise.
    pub fn gather<T>(job: impl FnOnce() -> T) -> (T, Self) {
        let _outer = Outer(RECORD.replace(Some(Box::default())));
        let result = job();
        (result, RECORD.take().map(|evidence| *evidence).unwrap_or_default())
    }

    /// The configuration that the job's failure speaks of, if any. In a program, it comes with its step's cell.
    pub fn place_of(&self, failure: &Failure) -> Option<(&Place, Option<&Cell>)> {
        quoted(&self.sites, failure)
    }

    /// Where the step that a program's failure speaks of began, and the cell that the steps before it left.
    pub fn step_start_of(&self, failure: &Failure) -> Option<(&Place, Option<&Cell>)> {
        quoted(&self.step_starts, failure)
    }

    pub(crate) fn add_step_start(&mut self, failure: &Failure, joints: &[f64], cell: &Cell) {
        let place = Place { joints: joints.into(), pair: None };
        self.step_starts.push((failure.to_string(), (place, Some(cell.clone().into()))));
    }

    /// Files a configuration under the words that describe what is wrong with it.
    pub(crate) fn add_site(&mut self, words: String, joints: &[f64], pair: Option<(&str, &str)>) {
        let pair = pair.map(|(first, second)| [first.into(), second.into()]);
        self.sites.push((words, (Place { joints: joints.into(), pair }, self.stage.clone())));
    }

    pub(crate) fn add_goals(&mut self, goals: &[Goal]) {
        for goal in goals {
            let Reach::Poses(poses) = &goal.reach else { continue };
            for pose in poses {
                if self.goals.len() < MOST_GOALS && !self.goals.contains(pose) {
                    self.goals.push(pose.clone());
                }
            }
        }
    }
}

/// A job meets many setbacks and reports one, which quotes the words that were filed with it.
fn quoted<'a>(sites: &'a [(String, Site)], failure: &Failure) -> Option<(&'a Place, Option<&'a Cell>)> {
    let reason = failure.to_string();
    let (_, (place, cell)) = sites.iter().rfind(|(words, _)| reason.contains(words))?;
    Some((place, cell.as_deref()))
}

/// Calls `add` only if evidence is being gathered. It must not come back here.
pub(crate) fn note(add: impl FnOnce(&mut Evidence)) {
    RECORD.with_borrow_mut(|record| record.as_deref_mut().map(add));
}

/// Passes on the words for what is wrong at `joints`, and notes that place.
pub(crate) fn found_at(joints: &[f64], words: String) -> String {
    note(|evidence| evidence.add_site(words.clone(), joints, None));
    words
}
