//! Frame libraries for task files.

use std::path::Path;
use std::sync::Arc;

use tasks::Record;

use super::cache::{Cache, Same, on_own_pool};
use super::{Runner, Work, invalid, invalid_at, request};
use crate::{Cell, Failure, FrameLibrary, Goal, Reach, Request, Robot, Step};

/// A file's tasks are hints up to this many. More would not fit in a library's lessons.
const MOST_HINTS: usize = 10_000;
/// How many cells' libraries are kept. Each has some megabytes.
const MOST_CELLS: usize = 16;

type Lent = Result<Arc<FrameLibrary>, Failure>;

/// A run's library as it is for each cell. Each is updated from the one that was given, so no task's routes
/// depend on the tasks before it.
pub(super) struct Libraries {
    cells: Cache<(Same<Robot>, Vec<u8>), Lent>,
    on_update: Box<dyn Fn() + Send + Sync>,
}

impl Libraries {
    pub(super) fn new(on_update: impl Fn() + Send + Sync + 'static) -> Self {
        Self { cells: Cache::with_capacity(MOST_CELLS), on_update: Box::new(on_update) }
    }

    /// The library for a cell that was made from the `loaded` robot.
    pub(super) fn for_cell(&self, given: &Arc<FrameLibrary>, loaded: &Arc<Robot>, cell: &Cell) -> Lent {
        self.cells.get(&(Same(loaded.clone()), cell.frames_key(loaded)), || {
            given.check_robot(&cell.robot.model)?;
            // An update can be refused, as when a fixed joint is now out of range. The task is still answered.
            let updated = on_own_pool(|| cell.update_frames(given.clone(), &[], |_| {}));
            let library = updated.unwrap_or_else(|_| given.clone());
            if !Arc::ptr_eq(&library, given) {
                (self.on_update)();
            }
            Ok(library)
        })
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
        let goals: Vec<_> = request.goals.into_iter().map(|goal| Goal::from(goal.reach)).collect();
        let has_end = goals.iter().all(|goal| goal.reach != Reach::Stop);
        has_end.then(|| Request { start: start.clone(), goals, ..Request::default() })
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
            let known = first.get_or_insert_with(|| cell.clone());
            if !known.robot.joint_names().eq(cell.robot.joint_names()) {
                return Err(invalid_at(record.origin())(
                    "its robot plans other joints than the first task's",
                ));
            }
            for hint in work.into_iter().flat_map(hints) {
                known.check_hint(&hint).map_err(invalid_at(record.origin()))?;
                all.push(hint);
            }
        }
        Ok((first.ok_or_else(|| invalid("there is no task"))?, all))
    }
}
