//! The joints at one instant of a motion.

use curves::BSpline;

/// Position, velocity and acceleration, each with a value for every planned joint.
#[derive(Clone, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct State {
    pub position: Vec<f64>,
    pub velocity: Vec<f64>,
    pub acceleration: Vec<f64>,
}

impl State {
    /// Standing still at `position`.
    pub fn at_rest(position: impl Into<Vec<f64>>) -> Self {
        let position = position.into();
        Self { velocity: vec![0.0; position.len()], acceleration: vec![0.0; position.len()], position }
    }

    /// Where a spline is at `time`, or at its nearer end.
    pub fn on(spline: &BSpline, time: f64) -> Self {
        let [position, velocity, acceleration] = [0, 1, 2].map(|order| spline.evaluate(time, order));
        Self { position, velocity, acceleration }
    }

    /// Whether any joint has a velocity or an acceleration.
    pub fn is_moving(&self) -> bool {
        self.velocity.iter().chain(&self.acceleration).any(|&rate| rate != 0.0)
    }

    /// By the order of the derivative.
    pub(crate) fn orders(&self) -> [&[f64]; 3] {
        [&self.position, &self.velocity, &self.acceleration]
    }
}

/// Whether a request gives a start these rates, and not all are zero.
pub(crate) fn moves(rates: &Option<Vec<f64>>) -> bool {
    rates.iter().flatten().any(|&rate| rate != 0.0)
}
