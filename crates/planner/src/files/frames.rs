//! Frame libraries for task files.

use std::path::Path;
use std::sync::{Arc, Mutex};

use tasks::Record;

use super::batch::lock;
use super::{Runner, Work, invalid, invalid_at, request};
use crate::{Cell, Failure, FrameLibrary, Goal, Request, Robot, Step};

/// A file's tasks are hints up to this many. More would not fit in a library's lessons.
const MOST_HINTS: usize = 10_000;

/// The robot that was last found to be a library's own, so that a batch compares them once.
#[derive(Default)]
pub(super) struct Approved(Mutex<Option<Arc<Robot>>>);

impl Approved {
    /// Gives a task's cell the library as it is, whatever the task's scene, margins and held objects.
    pub(super) fn lend(
        &self,
        library: &Arc<FrameLibrary>,
        robot: &Arc<Robot>,
        cell: &mut Cell,
    ) -> Result<(), Failure> {
        if !lock(&self.0).as_ref().is_some_and(|known| Arc::ptr_eq(known, robot)) {
            library.check_robot(&robot.model)?;
            *lock(&self.0) = Some(robot.clone());
        }
        cell.frames = Some(library.clone());
        Ok(())
    }
}

/// Reads a library's file, and names it in any failure.
pub fn read_frames(path: &Path) -> Result<Arc<FrameLibrary>, Failure> {
    FrameLibrary::load(path).map(Arc::new).map_err(invalid_at(path.display()))
}

/// Only the ends of a task's moves. Each move of a program is taken to begin at the program's start.
fn hints(work: Work) -> Vec<Request> {
    let (start, moves) = match work {
        Work::Move(request) => (request.start.clone(), vec![Step::Move(request)]),
        Work::Program(program) => (program.start, program.steps),
    };
    let hint = |step| {
        let Step::Move(request) = step else { return None };
        let goals = request.goals.into_iter().map(|goal| Goal::from(goal.reach)).collect();
        Some(Request { start: start.clone(), goals, ..Request::default() })
    };
    moves.into_iter().filter_map(hint).collect()
}

impl Runner {
    /// The cell of the first of some tasks, and the hints for [`Cell::build_frames`] that they all give.
    /// A task needs no start or goal; it then gives none.
    pub fn load_hints(&self, records: impl Iterator<Item = Record>) -> Result<(Cell, Vec<Request>), Failure> {
        let (mut first, mut all) = (None::<Cell>, Vec::new());
        for record in records.take(MOST_HINTS) {
            let task = record.parse().map_err(invalid)?;
            let (cell, work) = self
                .prepare(task, |task, inputs| {
                    let moves = !(task.goals.is_empty() && task.steps.is_empty());
                    moves.then(|| request::plan(task, &inputs.robot, inputs.running.as_ref())).transpose()
                })
                .map_err(invalid_at(record.origin()))?;
            if !first.get_or_insert_with(|| cell.clone()).robot.joint_names().eq(cell.robot.joint_names()) {
                return Err(invalid_at(record.origin())(
                    "its robot plans other joints than the first task's",
                ));
            }
            all.extend(work.into_iter().flat_map(hints));
        }
        Ok((first.ok_or_else(|| invalid("there is no task"))?, all))
    }

    /// A library brought up to date with a task's cell. If the task cannot be read, or is for another
    /// robot, it is the library as it was, and answering the task will say why.
    pub fn frames_for(
        &self,
        library: Arc<FrameLibrary>,
        record: &Record,
        progress: impl Fn(f32) + Sync,
    ) -> Arc<FrameLibrary> {
        let cell = record.parse().map_err(invalid).and_then(|task| self.prepare(task, |_, _| Ok(())));
        cell.and_then(|(cell, ())| cell.update_frames(library.clone(), &[], progress)).unwrap_or(library)
    }
}
