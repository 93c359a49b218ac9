//! Timings for dense rows, from a spline through a few of them.
//!
//! Between dense rows, jerk is too sensitive to each time for local search to get far. So a sketch of the way
//! is timed instead, and each row gets the time at which the sketch passes it.

use std::sync::Arc;

use curves::BSpline;

use super::gauge::Gauge;
use super::guess::{Ranges, Timing, quickest, rules_of_thumb};
use super::layout::{Layout, Node};
use super::{Job, polish};
use crate::joints::dot;

/// A sketch keeps a row each time that the way has turned by about this many radians, or has gone this share
/// of its length. A row that turns by as much alone is a corner.
const TURN: f64 = 0.25;
const LENGTH_SHARE: f64 = 1.0 / 16.0;
/// Rows are dense if a sketch leaves out at least this share of their spans.
const LEAST_SAVING: f64 = 0.5;
/// The chords that measure the way along a span of a sketch.
const CHORDS: u32 = 32;
/// The Gauss-Newton steps from a row's share of that way to the nearest place on the sketch.
const PROJECTIONS: usize = 6;

/// What a sketch is timed for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Aim {
    Balanced,
    Fastest,
}

impl Job<'_> {
    /// Timings that are worth trying: none unless the rows are dense. If the way has corners, one sketch
    /// sweeps through them and another stops at them.
    pub(super) fn sketches(&self, layout: &Layout, aim: Aim) -> Vec<Timing> {
        let turns = turns(layout);
        let kept = kept_rows(layout, &turns);
        if (kept.len() - 1) as f64 > (1.0 - LEAST_SAVING) * layout.spans() as f64 {
            return Vec::new();
        }
        let _span = tracing::info_span!("sketch").entered();
        let sketch = |corner: f64| {
            let node = |&row: &usize| {
                let node = &layout.nodes[row];
                Node { is_stop: node.is_stop || turns[row] > corner, is_watched: false, ..node.clone() }
            };
            let sparse = Layout { nodes: kept.iter().map(node).collect(), segment_seconds: None };
            let (spline, clock) = self.time_sketch(sparse, aim)?;
            follow(layout, &kept, &spline, &clock)
        };
        let has_corners = turns.iter().any(|&turn| turn > TURN);
        [f64::INFINITY].into_iter().chain(has_corners.then_some(TURN)).filter_map(sketch).collect()
    }

    /// The spline, and when it passes each node.
    fn time_sketch(&self, sketch: Layout, aim: Aim) -> Option<(BSpline, Vec<f64>)> {
        let ranges = Ranges::of(self.robot, &sketch);
        let mut gauge = Gauge::new(self, &Arc::new(sketch), 1).ok()?;
        let rules = rules_of_thumb(self.robot, &gauge.layout);
        let first = ranges.scaled(&quickest(&mut gauge, &ranges, &rules), polish::LEISURE);
        let mut timing = polish::smoothly(&mut gauge, &ranges, polish::BALANCE, &first, &self.deadline);
        if aim == Aim::Fastest {
            timing = polish::onto_limits(&mut gauge, &ranges, polish::TIME, &timing, &self.deadline);
        }
        gauge.load(&[timing]);
        gauge.measure_rates();
        gauge.spline(0).ok()
    }
}

fn difference(from: &[f64], to: &[f64]) -> Vec<f64> {
    from.iter().zip(to).map(|(from, to)| to - from).collect()
}

/// How far along the lines through them each point is.
fn ways(points: &[impl AsRef<[f64]>]) -> Vec<f64> {
    let steps = points.windows(2).map(|pair| difference(pair[0].as_ref(), pair[1].as_ref()));
    Layout::clock(&steps.map(|step| dot(&step, &step).sqrt()).collect::<Vec<_>>())
}

fn rows(nodes: &[Node]) -> Vec<&[f64]> {
    nodes.iter().map(|node| &node.joints[..]).collect()
}

/// The angle by which the way turns at each node; 0 at a stop.
fn turns(layout: &Layout) -> Vec<f64> {
    let turn = |(row, node): (usize, &Node)| {
        if node.is_stop {
            return 0.0;
        }
        let before = difference(&layout.nodes[row - 1].joints, &node.joints);
        let after = difference(&node.joints, &layout.nodes[row + 1].joints);
        (dot(&before, &after) / (dot(&before, &before) * dot(&after, &after)).sqrt()).clamp(-1.0, 1.0).acos()
    };
    layout.nodes.iter().enumerate().map(turn).collect()
}

/// The nodes of the sketch, among them every stop and corner.
fn kept_rows(layout: &Layout, turns: &[f64]) -> Vec<usize> {
    let ways = ways(&rows(&layout.nodes));
    let stride = LENGTH_SHARE * ways[layout.spans()];
    let is_needed = |row: usize| layout.nodes[row].is_stop || turns[row] > TURN;
    let (mut kept, mut due) = (vec![0], 0.0);
    for row in 1..=layout.spans() {
        due += turns[row] / TURN + (ways[row] - ways[row - 1]) / stride;
        if is_needed(row) || due >= 1.0 {
            // A short span would make the sketch ring.
            kept.pop_if(|&mut last| due < 0.5 && !is_needed(last));
            kept.push(row);
            due = 0.0;
        }
    }
    kept
}

/// The timing that keeps to a sketch, unless that passes the rows out of order.
fn follow(layout: &Layout, kept: &[usize], sketch: &BSpline, clock: &[f64]) -> Option<Timing> {
    let mut times = vec![0.0];
    for (ends, passed) in kept.windows(2).zip(clock.windows(2)) {
        let rows = rows(&layout.nodes[ends[0]..=ends[1]]);
        let time_at = |chord: f64| passed[0] + (passed[1] - passed[0]) * chord / f64::from(CHORDS);
        let samples: Vec<_> = (0..=CHORDS).map(|chord| sketch.evaluate(time_at(chord.into()), 0)).collect();
        let (own, sketched) = (ways(&rows), ways(&samples));
        for (row, way) in rows.iter().zip(&own).take(rows.len() - 1).skip(1) {
            let way = way / own[own.len() - 1] * sketched[sketched.len() - 1];
            let chord = sketched[1..sketched.len() - 1].partition_point(|&gone| gone <= way);
            let mut time =
                time_at(chord as f64 + (way - sketched[chord]) / (sketched[chord + 1] - sketched[chord]));
            for _ in 0..PROJECTIONS {
                let (miss, velocity) = (difference(&sketch.evaluate(time, 0), row), sketch.evaluate(time, 1));
                time += dot(&miss, &velocity) / dot(&velocity, &velocity).max(f64::MIN_POSITIVE);
            }
            times.push(time);
        }
        times.push(passed[1]);
    }
    times.windows(2).map(|pair| Some((pair[1] - pair[0]).ln()).filter(|span| span.is_finite())).collect()
}
