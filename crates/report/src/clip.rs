//! One motion or one standing state, sampled for the page.

use std::collections::BTreeSet;

use planner::{BSpline, Cell, Certificate, Gap, Limits, Moment, PathError, Playback, PoseGoal, TrackKind};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::html::{floats, times};
use crate::traces::traces;
use crate::world::World;
use crate::{facts, moments};

/// Pairs that are farther apart than this are not measured, in metres.
const HORIZON: f64 = 0.2;
/// Exact distances are costly, so they are taken at this share of the budget at most.
const SAMPLES_PER_GAP: usize = 4;

/// What can be played.
pub(crate) struct Clip<'a> {
    pub(crate) label: String,
    pub(crate) playback: Playback,
    pub(crate) certificate: Option<&'a Certificate>,
    pub(crate) marks: Vec<Mark>,
    /// Another of the task's clips, which is drawn faintly beside this one.
    pub(crate) versus: Option<usize>,
}

/// A step of a program, or a fault.
#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Mark {
    pub(crate) text: String,
    pub(crate) time: Option<f64>,
    pub(crate) is_fault: bool,
    /// What is highlighted.
    pub(crate) pair: Option<[String; 2]>,
}

impl<'a> Clip<'a> {
    pub(crate) fn new(
        label: impl ToString,
        playback: Playback,
        certificate: Option<&'a Certificate>,
    ) -> Self {
        Self { label: label.to_string(), playback, certificate, marks: Vec::new(), versus: None }
    }

    /// The robot standing at `joints`, or in the middle of its ranges if those are of no use.
    pub(crate) fn still(label: impl ToString, cell: &Cell, joints: Option<&[f64]>) -> Self {
        let mut usual = middle(cell);
        // A spline needs a dimension, even for a robot with no joint.
        usual.resize(usual.len().max(1), 0.0);
        let joints = joints.filter(|joints| joints.len() == usual.len());
        let spline = [joints, Some(&usual)].into_iter().flatten().find_map(|q| BSpline::constant(3, q).ok());
        Self::new(label, Playback::of_spline(cell, &spline.expect("limits have a finite value")), None)
    }

    /// With about `budget` samples at most.
    pub(crate) fn to_json(&self, budget: usize, goals: &[PoseGoal], world: &mut World) -> Value {
        let playback = &self.playback;
        let marked: Vec<_> = self.marks.iter().filter_map(|mark| mark.time).collect();
        let moments = moments::choose(playback, budget, &marked);
        let moves = moments.len() > 1;
        let is_timed = moves && playback.is_timed();
        let joints = |order| floats(moments.iter().flat_map(|&moment| playback.joints(moment, order)));
        let torques: Option<Vec<_>> = moments.iter().map(|&moment| playback.torque(moment)).collect();
        let Limits { lower, upper, velocity, acceleration, jerk, effort } = playback.limits();
        let has_solids = !playback.stages()[0].1.robot().collision_model().links().is_empty();
        let duration = is_timed.then(|| moments[moments.len() - 1].time);
        json!({
            "label": self.label,
            "facts": facts::of_motion(duration, self.certificate),
            "marks": self.marks,
            "versus": self.versus,
            "isTimed": is_timed,
            "isCertified": self.certificate.is_some(),
            "times": times(&moments),
            "stages": stages(playback, world),
            "position": joints(0),
            "velocity": is_timed.then(|| joints(1)),
            "acceleration": is_timed.then(|| joints(2)),
            "jerk": is_timed.then(|| joints(3)),
            "torque": torques.map(|rows| floats(rows.into_iter().flatten())),
            "limits": {
                "lower": lower, "upper": upper,
                "velocity": velocity, "acceleration": acceleration, "jerk": jerk, "torque": effort,
            },
            "gaps": (moves && has_solids).then(|| self.gaps(&moments, budget / SAMPLES_PER_GAP, &marked)),
            "errors": path_errors(playback, &moments),
            "traces": if moves { traces(playback, &moments, goals) } else { Vec::new() },
        })
    }

    fn gaps(&self, moments: &[Moment], most: usize, marked: &[f64]) -> Value {
        let (stride, last) = (moments.len().div_ceil(most), moments.len() - 1);
        let is_kept =
            |&index: &usize| index % stride == 0 || index == last || marked.contains(&moments[index].time);
        let moments: Vec<_> = (0..=last).filter(is_kept).map(|index| moments[index]).collect();
        let measure = |moments| self.playback.gaps(moments, HORIZON, self.certificate);
        let gaps: Vec<_> = moments.par_chunks(32).flat_map_iter(measure).collect();
        let pairs: BTreeSet<_> = gaps.iter().flatten().flatten().map(|gap| &gap.pair).collect();
        let pairs = Vec::from_iter(pairs);
        let series = |kind: usize| {
            let column = |value: &dyn Fn(&Gap) -> f64| {
                floats(gaps.iter().map(|gaps| gaps[kind].as_ref().map_or(f64::NAN, value)))
            };
            json!({
                "distance": column(&|gap| gap.distance),
                "margin": column(&|gap| gap.margin),
                "pair": column(&|gap| pairs.partition_point(|&pair| *pair < gap.pair) as f64),
            })
        };
        json!({
            "times": times(&moments),
            "horizon": HORIZON, "pairs": pairs, "scene": series(0), "links": series(1),
        })
    }
}

/// The middle of each joint's range, or its value nearest to zero if the range is open.
pub(crate) fn middle(cell: &Cell) -> Vec<f64> {
    let Limits { lower, upper, .. } = cell.robot().limits();
    let middle = |(&low, &high): (&f64, &f64)| {
        if (high - low).is_finite() { (low + high) / 2.0 } else { 0f64.clamp(low, high) }
    };
    lower.iter().zip(upper).map(middle).collect()
}

/// A step that changes a cell gives it another robot, so the other steps need no stage of their own.
fn stages(playback: &Playback, world: &mut World) -> Vec<Value> {
    let runs = playback.stages().chunk_by(|a, b| std::sync::Arc::ptr_eq(a.1.robot(), b.1.robot()));
    runs.map(|run| json!({ "from": run[0].0, "stage": world.add_cell(&run[0].1) })).collect()
}

fn path_errors(playback: &Playback, moments: &[Moment]) -> Vec<Value> {
    let errors: Vec<_> = moments.iter().map(|&moment| playback.path_errors(moment)).collect();
    let series = |(index, track): (usize, &PathError)| {
        let (title, unit, scale) = match track.kind {
            TrackKind::Position => ("Path error", "mm", 1e3),
            TrackKind::Direction => ("Tool axis error", "rad", 1.0),
            TrackKind::Side => ("Side axis error", "rad", 1.0),
            TrackKind::Up => ("Tilt from straight down", "rad", 1.0),
        };
        let values = errors.iter().map(|row| row.get(index).map_or(f64::NAN, |track| scale * track.error));
        json!({ "title": title, "unit": unit, "tolerance": scale * track.tolerance, "values": floats(values) })
    };
    errors.iter().find(|row| !row.is_empty()).into_iter().flatten().enumerate().map(series).collect()
}
