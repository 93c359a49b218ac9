//! B-splines by de Boor's algorithm.

use serde_json::Value;

use crate::json::{Finding, Json, require};

const HIGHEST_DEGREE: usize = 15;

/// Position, velocity, acceleration and jerk.
pub(crate) type State = [Vec<f64>; 4];

pub(crate) struct Spline {
    pub degree: usize,
    pub knots: Vec<f64>,
    /// The control points of each derivative. Point `i` of order `d` begins at knot `i + d`.
    points: Vec<Vec<Vec<f64>>>,
}

impl Spline {
    pub fn new(degree: usize, knots: Vec<f64>, points: Vec<Vec<f64>>) -> Finding<Self> {
        require!(degree <= HIGHEST_DEGREE && points.len() > degree, "the spline's degree is {degree}");
        require!(knots.len() == points.len() + degree + 1, "the spline has a wrong number of knots");
        require!(points.iter().all(|point| point.len() == points[0].len()), "the control points are ragged");
        require!(knots.is_sorted(), "the knots are not in order");
        let is_clamped = knots[0] == knots[degree] && knots.last() == Some(&knots[points.len()]);
        require!(is_clamped, "the spline is not clamped");
        let mut points = vec![points];
        for order in 1..=degree.min(3) {
            let difference = |(index, pair): (usize, &[Vec<f64>])| {
                let width = knots[index + degree + 1] - knots[index + order];
                let factor = if width > 0.0 { (degree + 1 - order) as f64 / width } else { 0.0 };
                pair[0].iter().zip(&pair[1]).map(|(a, b)| (b - a) * factor).collect()
            };
            points.push(points[order - 1].windows(2).enumerate().map(difference).collect());
        }
        Ok(Self { degree, knots, points })
    }

    pub fn read(spline: &Value) -> Finding<Self> {
        Self::new(
            spline["degree"].number()? as usize,
            spline["knots"].numbers()?,
            spline["control_points"].rows()?,
        )
    }

    /// Straight lines, one in each unit of time.
    pub fn through(mut points: Vec<Vec<f64>>) -> Finding<Self> {
        if let [only] = &points[..] {
            points.push(only.clone());
        }
        let last = points.len().saturating_sub(1);
        let knots = [0].into_iter().chain(0..=last).chain([last]).map(|knot| knot as f64);
        Self::new(1, knots.collect(), points)
    }

    pub fn control_points(&self) -> &[Vec<f64>] {
        &self.points[0]
    }

    pub fn ends(&self) -> [f64; 2] {
        [self.knots[0], self.knots[self.knots.len() - 1]]
    }

    /// The pieces between two times: the knot that each begins at, and its part of those times.
    pub fn spans(&self, [from, to]: [f64; 2]) -> impl Iterator<Item = (usize, [f64; 2])> {
        let clip = move |span: usize| (span, [self.knots[span].max(from), self.knots[span + 1].min(to)]);
        (self.degree..self.points[0].len()).map(clip).filter(|(_, [from, to])| from < to)
    }

    pub fn span_at(&self, time: f64) -> usize {
        let end = self.ends()[1];
        let passed = self.knots.partition_point(|&knot| knot <= time && knot < end);
        passed.saturating_sub(1).clamp(self.degree, self.points[0].len() - 1)
    }

    /// One derivative of one piece, which may be asked for at either of the piece's ends.
    pub fn evaluate(&self, span: usize, time: f64, order: usize, out: &mut Vec<f64>) {
        out.clear();
        out.resize(self.points[0][0].len(), 0.0);
        let Some(points) = self.points.get(order) else { return };
        // The basis functions that are not zero, by the Cox-de Boor recurrence.
        let (degree, mut basis) = (self.degree - order, [0.0; HIGHEST_DEGREE + 1]);
        basis[0] = 1.0;
        for level in 1..=degree {
            let mut carried = 0.0;
            for (index, weight) in basis[..level].iter_mut().enumerate() {
                let (left, right) = (self.knots[span + index + 1 - level], self.knots[span + index + 1]);
                let share = if right > left { (time - left) / (right - left) } else { 0.0 };
                (*weight, carried) = (carried + *weight * (1.0 - share), *weight * share);
            }
            basis[level] = carried;
        }
        for (weight, point) in basis[..=degree].iter().zip(&points[span - self.degree..]) {
            out.iter_mut().zip(point).for_each(|(sum, value)| *sum += weight * value);
        }
    }

    pub fn state_into(&self, span: usize, time: f64, state: &mut State) {
        state.iter_mut().enumerate().for_each(|(order, out)| self.evaluate(span, time, order, out));
    }

    pub fn state(&self, time: f64) -> State {
        let mut state = State::default();
        self.state_into(self.span_at(time), time, &mut state);
        state
    }

    pub fn position(&self, time: f64) -> Vec<f64> {
        let mut position = Vec::new();
        self.evaluate(self.span_at(time), time, 0, &mut position);
        position
    }
}
