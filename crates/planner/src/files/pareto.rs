//! From a task's `waypoints` and `[pareto]` table to a request.

use tasks::{
    ChoiceSpec, EncodingSpec, PreferenceSpec, Record, RuleSpec, State, Task, WaypointSpec, Waypoints,
};

use super::{Answer, LoadedRobot, OnInput, Runner, Solution, Submission, invalid, invalid_at, request};
use crate::{Cell, Choice, Encoding, Failure, ParetoRequest, Preference, Waypoint};

impl Runner {
    /// A `pareto` task's cell and request, to change before solving.
    pub fn pareto_request(&self, task: Task) -> Result<(Cell, ParetoRequest), Failure> {
        self.prepare(task, |task, inputs| to_request(task, &inputs.robot))
    }

    /// Answers a `pareto` task from the front in an earlier result, with no search. Every member is
    /// proven again in the task's cell.
    pub fn choose_again(&self, record: &Record, saved: Submission) -> Answer {
        self.answer_by(record, |task, inputs, cell| {
            let request = to_request(task, &inputs.robot)?;
            cell.choose_again(&request, saved.front(&inputs.robot.robot)?).map(Solution::Front)
        })
    }
}

/// Replaces the name of a CSV file by its rows, and gives the joint values that the motion begins at.
pub(super) fn read_file(
    task: &mut Task,
    robot: &LoadedRobot,
    on_input: &OnInput,
    notes: &mut Vec<String>,
) -> Result<Option<State>, Failure> {
    if let Some(Waypoints::File(path)) = &task.waypoints {
        on_input(path);
        let rows = super::waypoints::read(path, &robot.robot, notes).map_err(invalid_at(path.display()))?;
        task.waypoints = Some(Waypoints::Rows(rows));
    }
    let Some(Waypoints::Rows(rows)) = &task.waypoints else { return Ok(None) };
    match rows.first() {
        Some(WaypointSpec::Joints(_)) if task.start.is_some() => Err(invalid(
            "the motion begins at the first waypoint, so `start` is only a seed for one that is a pose",
        )),
        Some(WaypointSpec::Joints(first)) => Ok(Some(first.clone())),
        _ => Ok(None),
    }
}

pub(super) fn to_request(task: &Task, robot: &LoadedRobot) -> Result<ParetoRequest, Failure> {
    let Some(Waypoints::Rows(rows)) = &task.waypoints else {
        return Err(invalid("the task has no `waypoints`"));
    };
    let (start, mut waypoints) = (request::start(task, robot)?, Vec::with_capacity(rows.len()));
    for (index, row) in rows.iter().enumerate() {
        let before =
            if let Some(Waypoint::Joints(before)) = waypoints.last() { Some(&before[..]) } else { None };
        let waypoint = match row {
            WaypointSpec::Joints(state) => robot.joint_values(state, before).map(Waypoint::Joints),
            WaypointSpec::Pose(spec) => request::pose(spec, robot.robot.tree()).map(Waypoint::Pose),
        };
        waypoints.push(waypoint.map_err(invalid_at(format_args!("waypoints[{index}]")))?);
    }
    let (spec, usual) = (&task.pareto, ParetoRequest::new(waypoints));
    Ok(ParetoRequest {
        start,
        degree: spec.degree.unwrap_or(usual.degree),
        segment_seconds: spec.segment_seconds,
        population: spec.population.unwrap_or(usual.population),
        generations: spec.generations.unwrap_or(usual.generations),
        encoding: spec.encoding.map_or(usual.encoding, |encoding| match encoding {
            EncodingSpec::Segments => Encoding::Segments,
            EncodingSpec::Polynomial => Encoding::Polynomial,
        }),
        choose: spec.choose.into(),
        seed: task.seed.unwrap_or_default(),
        timeout: task.timeout,
        ..usual
    })
}

impl From<ChoiceSpec> for Choice {
    fn from(ChoiceSpec { prefer, max_duration, max_energy, max_jerk }: ChoiceSpec) -> Self {
        let prefer = prefer.map_or_else(Preference::default, |prefer| match prefer {
            PreferenceSpec::Named(RuleSpec::Fastest) => Preference::Fastest,
            PreferenceSpec::Named(RuleSpec::Smoothest) => Preference::Smoothest,
            PreferenceSpec::Named(RuleSpec::LeastEnergy) => Preference::LeastEnergy,
            PreferenceSpec::Named(RuleSpec::Knee) => Preference::Knee,
            PreferenceSpec::Weights(weights) => Preference::Weights(weights),
        });
        Self { prefer, max_duration, max_energy, max_jerk }
    }
}
