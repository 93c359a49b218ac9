//! A task's cell, start and goals, without solving it.

use std::sync::Arc;

use tasks::Task;

use super::{LoadedRobot, Runner, request};
use crate::{Cell, CheckRequest, Failure};

/// What a motion is judged against.
pub(super) struct SetUp {
    pub(super) loaded: Arc<LoadedRobot>,
    pub(super) cell: Cell,
    pub(super) request: CheckRequest,
    /// What was noticed in the task's files.
    pub(super) notes: Vec<String>,
}

impl Runner {
    pub(super) fn set_up(&self, mut task: Task) -> Result<SetUp, Failure> {
        let inputs = self.inputs(&mut task)?;
        let (cell, notes) = self.cell(&mut task, &inputs, &mut None)?;
        let ends = request::ik(&task, &inputs.robot)?;
        let request = CheckRequest { start: ends.start, goals: ends.goals, from: None };
        Ok(SetUp { loaded: inputs.robot, cell, request, notes })
    }
}
