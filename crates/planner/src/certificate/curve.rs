//! What the conditions judge: a spline, a controller's replay of points, or a path without timing.

use std::ops::RangeInclusive;

use controller::Replay;
use curves::{BSpline, Pieces, Range};

/// A part of one piece: its index, and two times.
pub(super) type Interval = (usize, f64, f64);

/// The start of a piece, where the position, the velocity or the acceleration may jump.
#[derive(Clone, Copy, Debug)]
pub(super) struct Seam {
    pub(super) piece: usize,
    /// The highest derivative that is sure to be continuous there, from -1 to 1.
    pub(super) continuity: i32,
}

/// Polynomial pieces in joint space.
#[derive(Clone, Debug)]
pub(crate) struct Curve {
    position: Pieces,
    /// Where it is known better than by differentiating the position.
    velocity: Option<Pieces>,
    seams: Vec<Seam>,
    /// The first and the last joint values of the whole curve.
    pub(crate) ends: [Vec<f64>; 2],
    /// Whether the first and the last piece are lines, which cannot begin or end at rest.
    pub(super) straight_ends: [bool; 2],
    /// Otherwise, the parameter counts waypoints.
    pub(crate) is_timed: bool,
    /// Nothing before this is judged.
    from: f64,
}

impl Curve {
    pub(crate) fn of_spline(spline: &BSpline) -> Self {
        let (position, points, dof) = (spline.pieces(), spline.control_points(), spline.dimension());
        let runs = spline.knots().chunk_by(|a, b| a == b).enumerate().take(position.len()).skip(1);
        let seams =
            runs.map(|(piece, run)| Seam { piece, continuity: spline.degree() as i32 - run.len() as i32 });
        Self {
            seams: seams.filter(|seam| seam.continuity < 2).collect(),
            ends: [points[..dof].to_vec(), points[points.len() - dof..].to_vec()],
            straight_ends: [spline.degree() == 1; 2],
            is_timed: true,
            from: position.breaks()[0],
            velocity: None,
            position,
        }
    }

    pub(crate) fn of_replay(Replay { position, velocity, degrees }: &Replay) -> Self {
        let seam = |(pair, piece): (&[usize], _)| Seam { piece, continuity: pair[0].min(pair[1]) as i32 / 2 };
        Self {
            seams: degrees.windows(2).zip(1..).map(seam).filter(|seam| seam.continuity < 2).collect(),
            straight_ends: [degrees.first(), degrees.last()].map(|degree| degree == Some(&1)),
            velocity: Some(velocity.pieces()),
            ..Self::of_spline(position)
        }
    }

    /// There is at least one row, and all are as long.
    pub(crate) fn of_path(rows: &[Vec<f64>]) -> Result<Self, curves::Error> {
        let position = Pieces::polyline(rows[0].len(), &rows.concat())?;
        Ok(Self {
            seams: (1..position.len()).map(|piece| Seam { piece, continuity: 0 }).collect(),
            ends: [rows[0].clone(), rows[rows.len() - 1].clone()],
            straight_ends: [true; 2],
            is_timed: false,
            from: 0.0,
            velocity: None,
            position,
        })
    }

    /// Leaves what comes before `time` unjudged. Past the end, only the last state remains.
    pub(crate) fn skip_to(&mut self, time: f64) {
        self.from = time.clamp(self.breaks()[0], self.end());
    }

    /// When the judged part begins.
    pub(crate) fn start(&self) -> f64 {
        self.from
    }

    pub(crate) fn end(&self) -> f64 {
        self.breaks()[self.position.len()]
    }

    /// Whether the acceleration is sure to be continuous.
    pub(crate) fn is_smooth(&self) -> bool {
        self.seams.is_empty()
    }

    /// Whether no joint moves at all.
    pub(super) fn is_still(&self) -> bool {
        self.position.range(0).iter().all(|range| range.max - range.min <= 1e-9)
    }

    pub(crate) fn breaks(&self) -> &[f64] {
        self.position.breaks()
    }

    /// The joint values at a time.
    pub(crate) fn joints_at(&self, time: f64) -> Vec<f64> {
        self.evaluate(self.locate(time), time, 0)
    }

    pub(crate) fn locate(&self, time: f64) -> usize {
        self.position.locate(time)
    }

    /// The pieces that hold derivative `order` of the curve, and which of their derivatives it is.
    pub(super) fn derivative(&self, order: usize) -> (&Pieces, usize) {
        match &self.velocity {
            Some(velocity) if order > 0 => (velocity, order - 1),
            _ => (&self.position, order),
        }
    }

    pub(crate) fn evaluate(&self, piece: usize, time: f64, order: usize) -> Vec<f64> {
        let ((pieces, order), mut values) = (self.derivative(order), vec![0.0; self.position.dimension()]);
        pieces.evaluate_into(piece, time, order, &mut values);
        values
    }

    /// The judged part of each piece.
    pub(super) fn intervals(&self) -> impl Iterator<Item = Interval> {
        let breaks = self.breaks();
        (self.locate(self.from)..self.position.len())
            .map(|piece| (piece, breaks[piece].max(self.from), breaks[piece + 1]))
    }

    /// Those in the judged part.
    pub(super) fn seams(&self) -> &[Seam] {
        &self.seams[self.seams.partition_point(|seam| self.breaks()[seam.piece] < self.from)..]
    }

    /// The runs of pieces between two times over which the velocity is continuous.
    pub(super) fn smooth_runs(&self, from: f64, to: f64) -> impl Iterator<Item = RangeInclusive<usize>> {
        let (mut first, last) = (self.locate(from), self.locate(to));
        let later = &self.seams[self.seams.partition_point(|seam| seam.piece <= first)..];
        let corners =
            later.iter().take_while(move |seam| seam.piece <= last).filter(|seam| seam.continuity < 1);
        corners
            .map(|seam| seam.piece)
            .chain([last + 1])
            .map(move |next| std::mem::replace(&mut first, next)..=next - 1)
    }

    /// Outer bounds on each joint's derivative `order` over the judged part. Those of the whole curve
    /// are quicker to find, so they stand wherever `suffices` accepts them.
    pub(super) fn ranges(&self, order: usize, suffices: impl Fn(usize, &Range) -> bool) -> Vec<Range> {
        let (pieces, own_order) = self.derivative(order);
        let mut ranges = pieces.range(own_order);
        for (joint, range) in ranges.iter_mut().enumerate() {
            if self.from > self.breaks()[0] && !suffices(joint, range) {
                *range = self.range_of_rest(order, joint);
            }
        }
        ranges
    }

    /// Halves each interval until it cannot hold much beyond the values that have been seen.
    fn range_of_rest(&self, order: usize, joint: usize) -> Range {
        const MOST_HALVINGS: u32 = 30;
        let (pieces, order) = self.derivative(order);
        let [mut centre, mut slope, mut error] = std::array::from_fn(|_| vec![0.0; pieces.dimension()]);
        let mut enclose = |piece, from, to| {
            pieces.linear_enclosure(piece, from, to, order, &mut centre, &mut slope, &mut error);
            (centre[joint], slope[joint].abs() + error[joint])
        };
        let (min, max, mut slack) = (f64::INFINITY, f64::NEG_INFINITY, 0.0_f64);
        let mut seen = Range { min, max, time_of_min: self.from, time_of_max: self.from };
        let mut pending: Vec<_> = self.intervals().map(|interval| (interval, 0)).collect();
        while let Some(((piece, from, to), halvings)) = pending.pop() {
            let (middle, mut rounding) = ((from + to) / 2.0, 0.0_f64);
            for time in [from, middle, to] {
                let (value, error) = enclose(piece, time, time);
                rounding = rounding.max(error + f64::EPSILON * value.abs());
                if value < seen.min {
                    (seen.min, seen.time_of_min) = (value, time);
                }
                if value > seen.max {
                    (seen.max, seen.time_of_max) = (value, time);
                }
            }
            let (centre, reach) = enclose(piece, from, to);
            let beyond = (centre + reach - seen.max).max(seen.min - (centre - reach));
            if !beyond.is_finite() {
                return Range { min: f64::NEG_INFINITY, max: f64::INFINITY, ..seen };
            } else if beyond <= 4.0 * rounding || halvings == MOST_HALVINGS {
                slack = slack.max(beyond);
            } else {
                pending.extend([(piece, from, middle), (piece, middle, to)].map(|half| (half, halvings + 1)));
            }
        }
        Range { min: seen.min - slack, max: seen.max + slack, ..seen }
    }
}
