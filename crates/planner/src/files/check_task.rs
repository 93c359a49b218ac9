//! A task's cell, start and goals, without solving it.

use std::sync::Arc;

use tasks::{Source, Task};

use super::{LoadedRobot, Runner, invalid, invalid_at, request, scene_from_file, scene_from_spec};
use crate::{Cell, CheckRequest, Failure, Scene};

/// What a motion is judged against.
pub(super) struct SetUp {
    pub(super) loaded: Arc<LoadedRobot>,
    pub(super) cell: Cell,
    pub(super) request: CheckRequest,
}

impl Runner {
    pub(super) fn set_up(&self, task: &Task) -> Result<SetUp, Failure> {
        if task.request.is_some() {
            return Err(invalid("a task with a `request` cannot be checked or exported by this version"));
        }
        // A task without goals is refused before any search, and the answer has its prepared robot.
        let answer = self.answer_task(Task { goals: Vec::new(), ..task.clone() });
        let Some(loaded) = answer.robot else {
            return Err(answer.outcome.err().unwrap_or_else(|| invalid("the task has no `robot`")));
        };
        let scene = match &task.scene {
            None => Scene::new(),
            Some(Source::File(path)) => scene_from_file(path)?,
            Some(Source::Inline(spec)) => scene_from_spec(spec).map_err(invalid_at("scene"))?,
        };
        loaded.robot.check_can_avoid(&scene)?;
        let ends = request::ik(task, &loaded)?;
        let request = CheckRequest { start: ends.start, goals: ends.goals, from: None };
        Ok(SetUp { cell: Cell::new(loaded.robot.clone(), scene), loaded, request })
    }
}
