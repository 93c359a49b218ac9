//! Changing the layout until a smooth timing of it stays in range and clear of everything.
//!
//! Each repair brings a span nearer to a line that is proven clear, and from stop to stop it is that line.

use std::collections::BTreeMap;
use std::sync::Arc;

use hyperframes::{Checker, Clearance, Segment};

use super::gauge::Gauge;
use super::guess::{Ranges, Timing, quickest, rules_of_thumb};
use super::layout::{Layout, Node, room};
use super::member::Candidate;
use super::sketch::Aim;
use super::{Job, polish, segment_name, waypoint_name};
use crate::admit::gravity_overload;
use crate::certificate::Refusal;
use crate::failure::unsolved;
use crate::joints::blend;
use crate::{Failure, Request};

/// How often a span is halved before it is run from stop to stop.
const MOST_HALVINGS: u32 = 2;
/// After this many rounds, every span in trouble is made straight at once; after the most, repair gives up.
const PATIENT_ROUNDS: usize = 12;
const MOST_ROUNDS: usize = 40;
/// The places along a line at which the robot must be able to hold itself.
const GRAVITY_SAMPLES: u32 = 32;

#[derive(Clone, Copy)]
enum Trouble {
    /// This joint leaves its range.
    Overshoot(usize),
    /// It collides, or gravity is too much.
    Barred,
}

/// A layout, with a timing of it that balances time against jerk.
pub(super) struct Repaired {
    pub(super) layout: Arc<Layout>,
    pub(super) ranges: Ranges,
    pub(super) balanced: Timing,
}

impl Job<'_> {
    pub(super) fn repair(&self, mut layout: Layout, notes: &mut Vec<String>) -> Result<Repaired, Failure> {
        let _span = tracing::info_span!("repair").entered();
        for round in 0.. {
            let shared = Arc::new(layout.clone());
            let (mut gauge, ranges) = (Gauge::new(self, &shared, 1)?, Ranges::of(self.robot, &layout));
            let mut firsts = rules_of_thumb(self.robot, &layout);
            if !self.deadline.has_passed() {
                firsts.extend(self.sketches(&layout, Aim::Balanced));
            }
            let mut balanced = ranges.scaled(&quickest(&mut gauge, &ranges, &firsts), polish::LEISURE);
            if !self.deadline.has_passed() {
                balanced = polish::smoothly(&mut gauge, &ranges, polish::BALANCE, &balanced, &self.deadline);
            }
            gauge.load(&[&balanced]);
            let scale = gauge.score(true)[0].scale;
            gauge.screen(|_, _| true);
            let mut troubles = troubles(&gauge);
            if troubles.is_empty() {
                let Some((span, refusal)) = self.probe(&mut gauge, scale)? else {
                    notes.extend(layout.repairs());
                    return Ok(Repaired { layout: shared, ranges, balanced });
                };
                if layout.is_straight(span) && self.is_passable(&mut gauge.checker, &layout, span) {
                    return Err(layout.failure(span, refusal.timeless_reason(&gauge.checker)));
                }
                troubles.insert(span, Trouble::Barred);
            }
            // From the last to the first, so that added points leave the other spans' numbers alone.
            for (&span, &trouble) in troubles.iter().rev() {
                if round == MOST_ROUNDS {
                    return Err(layout.failure(span, "no spline stays in range and clear of everything"));
                }
                self.mend(&mut gauge.checker, &mut layout, span, trouble, round >= PATIENT_ROUNDS)?;
            }
        }
        unreachable!("the last round returns")
    }

    /// Proves the first lane's timing, however long it takes. Gives where and why it is refused, if it is.
    fn probe(&self, gauge: &mut Gauge, scale: f64) -> Result<Option<(usize, Refusal)>, Failure> {
        let (spline, clock) = gauge.spline(0)?;
        let mut candidate =
            Candidate { spline, times: gauge.layout.waypoint_times(&clock), segment_seconds: None };
        let outcome =
            candidate.slow(scale).and_then(|()| self.prove_slowing(&mut gauge.checker, &mut candidate));
        Ok(outcome.err().map(|refusal| (span_of(&refusal, &candidate, &clock), refusal)))
    }

    /// Whether the line along a span is clear, and the robot can hold itself on it.
    fn is_passable(&self, checker: &mut Checker, layout: &Layout, span: usize) -> bool {
        let (from, to) = (&layout.nodes[span].joints, &layout.nodes[span + 1].joints);
        let mut places =
            (1..GRAVITY_SAMPLES).map(|step| blend(from, to, f64::from(step) / f64::from(GRAVITY_SAMPLES)));
        checker.prove(&Segment(from, to), &mut Clearance::within(0.0, 0.0)).is_ok()
            && places.all(|q| gravity_overload(self.robot, &q).is_none())
    }

    fn mend(
        &self,
        checker: &mut Checker,
        layout: &mut Layout,
        span: usize,
        trouble: Trouble,
        is_hurried: bool,
    ) -> Result<(), Failure> {
        let (from, to) = (layout.nodes[span].clone(), &layout.nodes[span + 1].joints);
        let added = match trouble {
            Trouble::Overshoot(joint) => {
                let spare = |node: &&mut Node| room(self.robot, joint, node.joints[joint]);
                let moving = layout.nodes[span..=span + 1].iter_mut().filter(|node| !node.is_stop);
                moving
                    .min_by(|a, b| spare(a).total_cmp(&spare(b)))
                    .into_iter()
                    .for_each(|node| node.is_stop = true);
                return Ok(());
            }
            Trouble::Barred if !self.is_passable(checker, layout, span) => {
                let request = Request {
                    seed: self.request.seed,
                    timeout: self.request.timeout,
                    ..Request::new(from.joints.clone(), to.clone())
                };
                let corners = self.cell.detour(&request, to, layout.ends());
                let corners = corners
                    .map_err(|why| layout.failure(span, format_args!("no way through was found: {why}")))?;
                if corners.is_empty() {
                    return Err(layout.failure(span, "gravity alone is too much for a joint on the way"));
                }
                corners
            }
            Trouble::Barred if from.halvings < MOST_HALVINGS && !is_hurried => {
                let middle = blend(&from.joints, to, 0.5);
                layout.nodes[span].halvings += 1;
                vec![middle]
            }
            Trouble::Barred => {
                layout.nodes[span..=span + 1].iter_mut().for_each(|node| node.is_stop = true);
                Vec::new()
            }
        };
        layout.nodes[span].is_watched = true;
        let pattern = Node { is_stop: false, ..layout.nodes[span].clone() };
        layout
            .nodes
            .splice(span + 1..span + 1, added.into_iter().map(|joints| Node { joints, ..pattern.clone() }));
        Ok(())
    }
}

/// The span on which a candidate was refused. `clock` has the nodes' times before any slowing.
pub(super) fn span_of(refusal: &Refusal, candidate: &Candidate, clock: &[f64]) -> usize {
    let time = refusal.time().unwrap_or(0.0) * clock[clock.len() - 1] / candidate.spline.duration();
    clock[1..clock.len() - 1].partition_point(|&passed| passed <= time)
}

/// What is wrong with the first lane's timing, by span.
fn troubles(gauge: &Gauge) -> BTreeMap<usize, Trouble> {
    let (mut troubles, mut worst) = (BTreeMap::new(), vec![(0, 0.0); gauge.layout.spans()]);
    for (slice, readings) in gauge.slices.iter().zip(gauge.readings.chunks_exact(gauge.robot.dof())) {
        if slice.hits[0] + slice.overload[0] > 0.0 {
            troubles.insert(slice.span, Trouble::Barred);
        }
        for (joint, reading) in readings.iter().enumerate() {
            if reading.overshoot[0] > worst[slice.span].1 && !gauge.layout.is_straight(slice.span) {
                worst[slice.span] = (joint, reading.overshoot[0]);
            }
        }
    }
    // An overshoot rings on in the spans beside it, and one stop ends them all.
    for (span, &(joint, excess)) in worst.iter().enumerate().filter(|(_, (_, excess))| *excess > 0.0) {
        let (before, after) = (&worst[span.saturating_sub(2)..span], worst[span + 1..].iter().take(2));
        if before.iter().all(|other| other.1 < excess) && after.into_iter().all(|other| other.1 <= excess) {
            troubles.entry(span).or_insert(Trouble::Overshoot(joint));
        }
    }
    troubles
}

impl Layout {
    pub(super) fn failure(&self, span: usize, reason: impl std::fmt::Display) -> Failure {
        unsolved(reason).within(segment_name(self.nodes[span].segment))
    }

    /// A note for each stop on the way, and each segment with added points.
    fn repairs(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for spans in self.segments() {
            let (first, added) = (&self.nodes[spans.start], &self.nodes[spans.start + 1..spans.end]);
            if first.is_stop && spans.start > 0 {
                notes.push(format!("{}: the robot stops here", waypoint_name(first.segment)));
            }
            if !added.is_empty() {
                let (place, stops) =
                    (segment_name(first.segment), added.iter().filter(|node| node.is_stop).count());
                notes.push(format!(
                    "{place} was led round what is in its way; added points: {}, of them stops: {stops}",
                    added.len()
                ));
            }
        }
        notes
    }
}
