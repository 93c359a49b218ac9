//! The points that the splines pass through: the waypoints, and what repairs add between them.

use std::f64::consts::PI;
use std::ops::Range;

use lanes::WideBlock;

use super::{Job, SHORTEST, segment_name};
use crate::joints::differ;
use crate::{Failure, Robot};

/// Rows this near are one point. It is well within what the certifier asks of a waypoint.
const SAME_POINT: f64 = 2e-8;
/// A joint this near to a limit leaves no room to turn back in.
const ON_LIMIT: f64 = 1e-6;

/// A point, and the span from it to the next.
#[derive(Clone, Debug)]
pub(super) struct Node {
    pub(super) joints: Vec<f64>,
    pub(super) is_stop: bool,
    /// The last waypoint at or before it.
    pub(super) segment: usize,
    /// How often the span has been halved.
    pub(super) halvings: u32,
    /// Whether a timing has collided on the span, so that every other is screened there.
    pub(super) is_watched: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Layout {
    pub(super) nodes: Vec<Node>,
    pub(super) segment_seconds: Option<[f64; 2]>,
}

impl Job<'_> {
    /// Repeated rows are one point, or a wait if every segment must take some time.
    pub(super) fn lay_out(&self, notes: &mut Vec<String>) -> Result<Layout, Failure> {
        let (rows, segment_seconds) = (self.rows(notes)?, self.request.segment_seconds);
        self.check_rows(&rows)?;
        let must_wait = segment_seconds.is_some_and(|[least, _]| least > 0.0);
        let mut nodes: Vec<Node> = Vec::new();
        for (segment, joints) in rows.into_iter().enumerate() {
            match nodes.last_mut().filter(|last| !differ(&last.joints, &joints, SAME_POINT)) {
                Some(last) if must_wait => {
                    last.is_stop = true;
                    let again = Node { segment, ..last.clone() };
                    nodes.push(again);
                }
                Some(last) => last.segment = segment,
                None => nodes.push(Node { joints, is_stop: false, segment, halvings: 0, is_watched: false }),
            }
        }
        let mut layout = Layout { nodes, segment_seconds };
        layout.stop_on_limits(self.robot);
        notes.extend(layout.long_turn(self.robot));
        Ok(layout)
    }
}

impl Layout {
    pub(super) fn spans(&self) -> usize {
        self.nodes.len() - 1
    }

    /// The one point, if all waypoints are the same and no time need pass.
    pub(super) fn standstill(&self) -> Option<&[f64]> {
        (self.spans() == 0).then(|| &self.nodes[0].joints[..])
    }

    pub(super) fn ends(&self) -> [&[f64]; 2] {
        [&self.nodes[0].joints, &self.nodes[self.spans()].joints]
    }

    /// How far each joint moves over a span.
    pub(super) fn travel(&self, span: usize) -> impl Iterator<Item = f64> + Clone {
        self.nodes[span].joints.iter().zip(&self.nodes[span + 1].joints).map(|(from, to)| (to - from).abs())
    }

    /// Whether a span runs from stop to stop, and so along a line whatever the timing.
    pub(super) fn is_straight(&self, span: usize) -> bool {
        self.nodes[span].is_stop && self.nodes[span + 1].is_stop
    }

    /// The spans of each segment that has any.
    pub(super) fn segments(&self) -> impl Iterator<Item = Range<usize>> {
        let mut next = 0;
        self.nodes[..self.spans()].chunk_by(|a, b| a.segment == b.segment).map(move |nodes| {
            next += nodes.len();
            next - nodes.len()..next
        })
    }

    /// No span is quicker than its joints' speed limits allow.
    pub(super) fn least_seconds(&self, robot: &Robot, span: usize) -> f64 {
        self.travel(span)
            .zip(&robot.limits.velocity)
            .fold(SHORTEST, |most, (way, speed)| most.max(way / speed))
    }

    /// Scales the spans of each segment together until it is within `segment_seconds`.
    pub(super) fn fit(&self, seconds: &mut [WideBlock]) {
        let Some([least, most]) = self.segment_seconds else { return };
        for spans in self.segments() {
            let total = sum(&seconds[spans.clone()]);
            for span in &mut seconds[spans] {
                *span = WideBlock::from_fn(|lane| span[lane] / total[lane] * total[lane].clamp(least, most));
            }
        }
    }

    /// When each node is passed.
    pub(super) fn clock(seconds: &[f64]) -> Vec<f64> {
        let later = seconds.iter().scan(0.0, |clock, span| {
            *clock += span;
            Some(*clock)
        });
        std::iter::once(0.0).chain(later).collect()
    }

    /// When each waypoint is passed, from when each node is.
    pub(super) fn waypoint_times(&self, clock: &[f64]) -> Vec<f64> {
        let mut times = Vec::new();
        self.nodes.iter().zip(clock).for_each(|(node, &time)| times.resize(node.segment + 1, time));
        times
    }

    /// A joint that reaches a limit, or leaves it, has no velocity there. No timing gives it exactly that.
    fn stop_on_limits(&mut self, robot: &Robot) {
        let last = self.spans();
        for index in 0..=last {
            let beside =
                [index.saturating_sub(1), last.min(index + 1)].map(|other| &self.nodes[other].joints);
            let turns_back = self.nodes[index].joints.iter().enumerate().any(|(joint, &value)| {
                room(robot, joint, value) < ON_LIMIT && beside.iter().any(|other| other[joint] != value)
            });
            self.nodes[index].is_stop |= turns_back || index == 0 || index == last;
        }
    }

    fn long_turn(&self, robot: &Robot) -> Option<String> {
        (0..self.spans()).find_map(|span| {
            let (joint, way) =
                self.travel(span).enumerate().find(|&(joint, way)| robot.is_endless(joint) && way > PI)?;
            let (place, name) = (segment_name(self.nodes[span].segment), robot.joint_name(joint));
            Some(format!("{place}: joint `{name}` turns by {way:.3} rad, as waypoints are not wrapped"))
        })
    }
}

/// How far a value is from the nearer end of its joint's range.
pub(super) fn room(robot: &Robot, joint: usize, value: f64) -> f64 {
    (value - robot.limits.lower[joint]).min(robot.limits.upper[joint] - value)
}

/// In each lane.
pub(super) fn sum<'a>(blocks: impl IntoIterator<Item = &'a WideBlock>) -> WideBlock {
    blocks
        .into_iter()
        .fold(WideBlock::default(), |sum, block| WideBlock::from_fn(|lane| sum[lane] + block[lane]))
}
