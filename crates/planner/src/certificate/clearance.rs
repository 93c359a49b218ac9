//! No two solids touch, and the margins are kept.

use curves::Pieces;
use hyperframes::{Checker, Clearance, Motion, Violation};
use serde::Serialize;

use super::{Case, Certificate, Refusal};
use crate::Robot;

/// How far beyond the margin the first search for the nearest pair looks, in units of the cover's excess.
const FIRST_LOOK: f64 = 16.0;

/// A pair that keeps less than its margin.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RelaxedMargin {
    /// A link, and an object or another link.
    pub pair: [String; 2],
    /// What it keeps: half of its distance at the nearer end, in metres.
    pub margin: f64,
}

/// A spline with a continuous velocity, as the swept proof sees it.
struct Curve<'a> {
    pieces: &'a Pieces,
    bounds: std::cell::RefCell<Vec<f64>>,
}

impl Motion for Curve<'_> {
    fn dof(&self) -> usize {
        self.pieces.dimension()
    }

    fn end(&self) -> f64 {
        self.pieces.breaks()[self.pieces.len()]
    }

    fn position(&self, t: f64, out: &mut [f64]) {
        self.pieces.evaluate_into(self.pieces.locate(t), t, 0, out);
    }

    fn bound(&self, from: f64, to: f64, order: usize, out: &mut [f64]) {
        let (breaks, mut bounds) = (self.pieces.breaks(), self.bounds.borrow_mut());
        out.fill(0.0);
        for piece in self.pieces.locate(from)..=self.pieces.locate(to) {
            self.pieces.magnitude_bounds(
                piece,
                from.max(breaks[piece]),
                to.min(breaks[piece + 1]),
                order,
                &mut bounds,
            );
            for (most, &bound) in out.iter_mut().zip(bounds.iter()) {
                *most = most.max(if bound.is_nan() { f64::INFINITY } else { bound });
            }
        }
    }
}

pub(super) fn kept(case: &mut Case) -> Result<(), Refusal> {
    let curve = Curve { pieces: &case.pieces, bounds: vec![0.0; case.robot.dof()].into() };
    let mut clearance = first_look(case.robot, search::tune!("SHARP", 1));
    let prove = |checker: &mut Checker, clearance: &mut Clearance| checker.prove(&curve, clearance);
    prove(case.checker, &mut clearance).map_err(Refusal::Collision)?;
    record(case.robot, case.checker, clearance, prove, &mut case.certificate).map_err(Refusal::Collision)
}

/// The start of a search for the nearest pair. `sharpness` is in units of the cover's excess.
pub(super) fn first_look(robot: &Robot, sharpness: f64) -> Clearance {
    let excess = robot.model.cover_excess();
    Clearance::within(robot.model.margins().scene + FIRST_LOOK * excess, sharpness * excess)
}

/// Writes down what a successful proof found. If nothing was near, `prove` is run again to look farther.
pub(super) fn record(
    robot: &Robot,
    checker: &mut Checker,
    mut clearance: Clearance,
    prove: impl Fn(&mut Checker, &mut Clearance) -> Result<(), Violation>,
    certificate: &mut Certificate,
) -> Result<(), Violation> {
    if clearance.pair.is_none() && !checker.scene().objects().is_empty() {
        clearance.distance = Clearance::FARTHEST;
        prove(checker, &mut clearance)?;
    }
    let owned = |(first, second): (&str, &str)| [first.to_owned(), second.to_owned()];
    certificate.clearance = clearance.pair.map(|_| clearance.distance);
    certificate.nearest_pair = clearance.pair.map(|pair| owned(checker.names(pair)));
    certificate.margin = robot.model.margins().scene;
    certificate.self_margin = robot.model.margins().own;
    let relaxed = checker.relaxed().iter();
    certificate.relaxed_margins = relaxed
        .map(|relaxed| RelaxedMargin { pair: owned(checker.names(relaxed.pair)), margin: relaxed.margin })
        .collect();
    certificate.always_touching = robot.model.always_touching().map(owned).collect();
    Ok(())
}
