//! One thing to report on. Making an entry samples nothing, so a batch can make one for every task.

use std::sync::Arc;
use std::time::Duration;

use planner::files::{Answer, CheckAnswer, LoadedRobot, Solution, Status};
use planner::{Cell, Certificate, Evidence, Failure, FrameLibrary, Request, Robot, Scene, Verdict};

use crate::frames::Frames;

/// A task's result, or a robot, with what is needed to show it.
#[derive(Clone, Debug)]
pub struct Entry {
    pub(crate) label: String,
    pub(crate) subject: Subject,
    pub(crate) evidence: Evidence,
    pub(crate) solve_time: Option<Duration>,
    /// A check judged only the motion from this time on.
    pub(crate) judged_from: Option<f64>,
    /// Besides those of the solution or the verdict.
    pub(crate) notes: Vec<String>,
}

#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "most are the largest")]
pub(crate) enum Subject {
    Solved(Solution),
    Failed(Failure),
    Checked(Verdict),
    Robot,
    Frames(Frames),
}

impl Entry {
    fn new(label: &str, subject: Subject, evidence: Evidence) -> Self {
        Self {
            label: label.into(),
            subject,
            evidence,
            solve_time: None,
            judged_from: None,
            notes: Vec::new(),
        }
    }

    /// A runner's answer, with the evidence that was gathered while it was made.
    pub fn of_answer(answer: Answer, evidence: Evidence) -> Self {
        let subject = answer.outcome.map_or_else(Subject::Failed, Subject::Solved);
        let entry = Self::new(answer.name.as_deref().unwrap_or("Task"), subject, evidence);
        Self { solve_time: Some(answer.solve_time), notes: answer.failure_notes, ..entry }
            .with_warnings(answer.robot)
    }

    /// A runner's check, with the evidence that was gathered while it was made.
    pub fn of_check(answer: CheckAnswer, evidence: Evidence) -> Self {
        let subject = answer.outcome.map_or_else(Subject::Failed, Subject::Checked);
        let entry = Self::new(answer.name.as_deref().unwrap_or("Check"), subject, evidence);
        Self {
            solve_time: Some(answer.solve_time),
            judged_from: answer.from,
            notes: answer.failure_notes,
            ..entry
        }
        .with_warnings(answer.robot)
    }

    /// What a job gave in `cell`. With [`Evidence::default`], the page lacks only the marks of pose goals
    /// and the place of a failure.
    ///
    /// # Panics
    /// Its page does, if the solution is of a robot with another number of joints.
    pub fn of_outcome(cell: &Cell, outcome: Result<Solution, Failure>, evidence: Evidence) -> Self {
        Self::new("Task", outcome.map_or_else(Subject::Failed, Subject::Solved), evidence).within(cell)
    }

    /// What [`Cell::check`] or [`Cell::check_program`] gave. The motion comes from the evidence.
    pub fn of_verdict(cell: &Cell, verdict: Verdict, evidence: Evidence) -> Self {
        Self::new("Check", Subject::Checked(verdict), evidence).within(cell)
    }

    /// A robot with its sphere cover, and a slider for each joint.
    pub fn of_robot(robot: Arc<Robot>) -> Self {
        Self::of_cell(&Cell::new(robot, Scene::new()))
    }

    /// As [`of_robot`](Self::of_robot), in its scene.
    pub fn of_cell(cell: &Cell) -> Self {
        Self::new("Robot", Subject::Robot, Evidence::default()).within(cell)
    }

    /// A library's frames and graph, and the routes that it gives for a few of the `hints`, and then across
    /// the graph. It plans those now. A library for another robot is a failure.
    pub fn of_frames(cell: &Cell, library: Arc<FrameLibrary>, hints: &[Request]) -> Self {
        let frames = cell.clone().with_frames(library.clone()).map(|cell| Frames::new(&cell, library, hints));
        let subject = frames.map_or_else(Subject::Failed, Subject::Frames);
        Self::new("Frame library", subject, Evidence::default()).within(cell)
    }

    fn with_warnings(self, robot: Option<Arc<LoadedRobot>>) -> Self {
        self.with_notes(robot.as_ref().map_or(&[], |robot| &robot.warnings))
    }

    fn within(mut self, cell: &Cell) -> Self {
        self.evidence.cell = Some(cell.clone());
        self
    }

    /// Gives it the name that the page shows.
    pub fn labelled(self, label: impl Into<String>) -> Self {
        Self { label: label.into(), ..self }
    }

    /// Adds remarks, such as a robot's warnings.
    pub fn with_notes(mut self, notes: &[String]) -> Self {
        self.notes.extend_from_slice(notes);
        self
    }

    /// The whole page.
    pub fn html(&self) -> String {
        crate::html::page(&self.label, &[self], None)
    }

    pub(crate) fn status(&self) -> Status {
        match &self.subject {
            Subject::Failed(Failure::Invalid(_)) => Status::Invalid,
            Subject::Failed(_) | Subject::Checked(Verdict { outcome: Err(_), .. }) => Status::NoSolution,
            _ => Status::Ok,
        }
    }

    /// The status in words. A robot or a library has none.
    pub(crate) fn wording(&self) -> Option<&'static str> {
        Some(match (&self.subject, self.status()) {
            (Subject::Robot | Subject::Frames(_), _) => return None,
            (_, Status::Ok) => "certified",
            (Subject::Checked(_), _) => "not certified",
            (_, Status::NoSolution) => "no solution",
            (_, Status::Invalid) => "invalid",
        })
    }

    /// Why it is not `ok`; of several faults, the first.
    pub(crate) fn reason(&self) -> Option<String> {
        match &self.subject {
            Subject::Failed(failure) => Some(failure.to_string()),
            Subject::Checked(verdict) => Some(verdict.outcome.as_ref().err()?.first()?.reason.clone()),
            _ => None,
        }
    }

    pub(crate) fn certificate(&self) -> Option<&Certificate> {
        match &self.subject {
            Subject::Solved(solution) => solution.certificate(),
            Subject::Checked(verdict) => verdict.outcome.as_ref().ok(),
            _ => None,
        }
    }

    /// Of the motion, in seconds.
    pub(crate) fn duration(&self) -> Option<f64> {
        match &self.subject {
            Subject::Solved(solution) => solution.trajectory().map(|motion| motion.duration()),
            Subject::Checked(verdict) => verdict.duration,
            _ => None,
        }
    }
}
