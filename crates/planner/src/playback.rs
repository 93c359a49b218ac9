//! A motion in its cell, to be measured at any instant. These are samples to look at, and prove nothing.

use hyperframes::{Pair, Proximity};
use lanes::Vec3;

use crate::certificate::Curve;
use crate::follow::{Process, TrackKind};
use crate::{Cell, Certificate, Cycle, Limits, ProvenPath, Trajectory};

/// The first search for the nearest pair looks this far, in metres.
const FIRST_REACH: f64 = 0.01;

/// A motion, and the cells that it runs in.
#[derive(Clone, Debug)]
pub struct Playback {
    curve: Curve,
    /// Each with the time from which it holds. There is at least one.
    stages: Vec<(f64, Cell)>,
    pub(crate) speed_scale: Option<f64>,
    process: Option<Process>,
}

/// A time within one polynomial piece. Where two pieces meet, each has its own jerk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    /// Counted from 0.
    pub piece: usize,
    /// In seconds; along a path, it counts waypoints from 0.
    pub time: f64,
}

/// The nearest pair at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    /// A link, and an object or another link.
    pub pair: [String; 2],
    /// Between the solids, in metres. Where they overlap, it is minus an estimate of the depth.
    pub distance: f64,
    /// What the pair must keep, in metres.
    pub margin: f64,
}

/// How far a process path's tool is from one thing that it is held to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PathError {
    /// What is held.
    pub kind: TrackKind,
    /// In metres for the position, and otherwise in radians.
    pub error: f64,
    /// The most that is allowed.
    pub tolerance: f64,
}

/// Where a process path lies, and what runs along it.
#[derive(Clone, Debug, PartialEq)]
pub struct ProcessPath {
    /// The body of the tree that the path is fixed to.
    pub part: usize,
    /// Its vertices, in that body's frame.
    pub points: Vec<Vec3<f64>>,
    /// The body that follows it, and the point of that body.
    pub tool: (usize, Vec3<f64>),
}

impl Playback {
    pub(crate) fn of_curve(cell: &Cell, curve: Curve) -> Self {
        Self { curve, stages: vec![(0.0, cell.clone())], speed_scale: None, process: None }
    }

    /// Any spline with the robot's joints, certified or not.
    pub fn of_spline(cell: &Cell, spline: &curves::BSpline) -> Self {
        Self::of_curve(cell, Curve::of_spline(spline))
    }

    /// A trajectory that was planned in `cell`.
    pub fn of_trajectory(cell: &Cell, motion: &Trajectory) -> Self {
        let (speed_scale, process) = (motion.terms.speed_scale, motion.terms.process.clone());
        Self { speed_scale, process, ..Self::of_spline(cell, motion.spline()) }
    }

    /// A path that was planned in `cell`.
    pub fn of_path(cell: &Cell, path: &ProvenPath) -> Self {
        Self::of_curve(cell, Curve::of_path(path.waypoints()).expect("a proven path is finite"))
    }

    /// A program, with the cell of each step.
    pub fn of_cycle(cycle: &Cycle) -> Self {
        let steps = || cycle.events.iter().zip(&cycle.legs);
        let stages = steps().map(|(event, (cell, _))| (event.start, cell.clone())).collect();
        let moves = steps().filter(|(event, _)| event.kind == "goal");
        let scales = moves.map(|(_, (_, motion))| motion.terms.speed_scale.unwrap_or(1.0));
        let curve = Curve::of_spline(cycle.motion.spline());
        Self { curve, stages, speed_scale: scales.reduce(f64::max), process: None }
    }

    /// From `time` on, the motion runs in another cell.
    pub(crate) fn change_cell(&mut self, time: f64, cell: &Cell) {
        self.stages.push((time, cell.clone()));
    }

    /// Each cell, with the time from which it holds. Of several with one time, the last does.
    pub fn stages(&self) -> &[(f64, Cell)] {
        &self.stages
    }

    /// The index of the stage that holds at a time.
    fn stage_at(&self, time: f64) -> usize {
        self.stages[1..].partition_point(|(from, _)| *from <= time)
    }

    /// The cell that holds at a time.
    pub fn cell_at(&self, time: f64) -> &Cell {
        &self.stages[self.stage_at(time)].1
    }

    /// Whether it has times, unlike a path.
    pub fn is_timed(&self) -> bool {
        self.curve.is_timed
    }

    /// Where each piece begins, and where the last ends.
    pub fn breaks(&self) -> &[f64] {
        self.curve.breaks()
    }

    /// The moment at a time.
    pub fn moment(&self, time: f64) -> Moment {
        Moment { piece: self.curve.locate(time), time }
    }

    /// The robot's limits, with the rates scaled by the greatest `speed_scale` of any move.
    pub fn limits(&self) -> Limits {
        let mut limits = self.stages[0].1.robot.limits.clone();
        limits.scale_rates(self.speed_scale.unwrap_or(1.0));
        limits
    }

    /// Derivative `order` of each joint.
    pub fn joints(&self, Moment { piece, time }: Moment, order: usize) -> Vec<f64> {
        self.curve.evaluate(piece, time, order)
    }

    /// Each joint's effort as the certifier counts it. Absent for a path, or without inertias.
    pub fn torque(&self, moment: Moment) -> Option<Vec<f64>> {
        let robot = Some(self.cell_at(moment.time).robot());
        let robot = robot.filter(|robot| self.is_timed() && robot.tree().has_inertia())?;
        let [q, v, a] = [0, 1, 2].map(|order| self.joints(moment, order));
        let torque = robot.tree().torque(&q, &v, &a).ok()?;
        Some((0..v.len()).map(|joint| torque[joint] + robot.friction(joint, v[joint])).collect())
    }

    /// At each moment, the nearest link and object, and the nearest two links, if they are within `horizon`
    /// metres. The motion's certificate tells which margins are relaxed, and which pairs may touch when.
    pub fn gaps(
        &self,
        moments: &[Moment],
        horizon: f64,
        certificate: Option<&Certificate>,
    ) -> Vec<[Option<Gap>; 2]> {
        let (unproven, mut gaps) = (Certificate::default(), Vec::new());
        let Certificate { allowed_contacts, relaxed_margins, .. } = certificate.unwrap_or(&unproven);
        for moments in moments.chunk_by(|a, b| self.stage_at(a.time) == self.stage_at(b.time)) {
            let (mut checker, mut reaches) = (self.cell_at(moments[0].time).checker(), [FIRST_REACH; 2]);
            if certificate.is_none() {
                // An end in contact relaxes nothing.
                self.curve.ends.iter().for_each(|end| _ = checker.admit_end(end, true));
            }
            for &moment in moments {
                let allowed = allowed_contacts.iter().filter(|contact| {
                    (contact.during[0] - 1e-9..=contact.during[1] + 1e-9).contains(&moment.time)
                });
                let pairs = allowed.filter_map(|contact| checker.pair(&contact.pair[0], &contact.pair[1]));
                checker.allow_contact(&pairs.collect::<Vec<_>>());
                let q = self.joints(moment, 0);
                let object = nearest(&mut reaches[0], horizon, |reach| checker.nearest_object(&q, reach));
                let links = nearest(&mut reaches[1], horizon, |reach| checker.nearest_links(&q, reach));
                let gap = |Proximity { pair, distance }| {
                    let names = <[&str; 2]>::from(checker.names(pair)).map(String::from);
                    let relaxed = relaxed_margins.iter().find(|relaxed| relaxed.pair == names);
                    let margin = relaxed.map_or(checker.margin(pair), |relaxed| relaxed.margin);
                    Gap { pair: names, distance, margin }
                };
                gaps.push([object, links].map(|near| near.map(gap)));
            }
        }
        gaps
    }

    /// The path that the tool follows, and when it is at the first point and at the last.
    pub fn process(&self) -> Option<(ProcessPath, [f64; 2])> {
        self.process.as_ref().map(|process| (process.course.path(), process.window))
    }

    /// The position's error and then each cone's; none while the tool is not on a process path.
    pub fn path_errors(&self, moment: Moment) -> Vec<PathError> {
        let Some(Process { course, window: [begin, end], .. }) = &self.process else { return Vec::new() };
        if !(begin..=end).contains(&&moment.time) {
            return Vec::new();
        }
        let tree = self.cell_at(moment.time).robot.tree();
        course.errors(tree, &self.joints(moment, 0), (moment.time - begin) / (end - begin))
    }
}

/// Looks ever farther until it finds a pair, since each within reach costs an exact query.
/// It leaves `reach` ready for a state nearby.
fn nearest(
    reach: &mut f64,
    horizon: f64,
    mut within: impl FnMut(f64) -> Option<Proximity>,
) -> Option<Proximity> {
    loop {
        let near = within(reach.min(horizon));
        if near.is_some() || *reach >= horizon {
            *reach = near.map_or(horizon, |near| near.distance.max(0.0) + FIRST_REACH);
            return near.filter(|near| near.pair != Pair::Unplaced);
        }
        *reach *= 2.0;
    }
}
