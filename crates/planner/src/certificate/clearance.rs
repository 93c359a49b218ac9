//! No two solids touch, and the margins are kept.

use std::cell::RefCell;
use std::ops::RangeInclusive;

use hyperframes::{Checker, Clearance, Motion, Pair, Violation};
use serde::Serialize;

use super::{Case, Certificate, Curve, Refusal};
use crate::Robot;
use crate::terms::Terms;

/// How far beyond the margin the first search for the nearest pair looks, in units of the cover's excess.
const FIRST_LOOK: f64 = 16.0;

/// A pair that keeps less than its margin.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RelaxedMargin {
    /// A link, and an object or another link.
    pub pair: [String; 2],
    /// What it keeps: half of its distance at the nearer end, in metres.
    pub margin: f64,
}

/// A pair that may touch for part of a motion.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct AllowedContact {
    /// A link, and an object or another link.
    pub pair: [String; 2],
    /// From when until when, in seconds.
    pub during: [f64; 2],
}

/// Part of a curve over which the velocity is continuous, as the swept proof sees it.
struct Stretch<'a> {
    curve: &'a Curve,
    pieces: RangeInclusive<usize>,
    /// On the curve's clock.
    times: [f64; 2],
    bounds: &'a RefCell<Vec<f64>>,
}

impl Stretch<'_> {
    /// The piece and the time on the curve's clock, `elapsed` after the stretch begins.
    fn place(&self, elapsed: f64) -> (usize, f64) {
        let time = (self.times[0] + elapsed).min(self.times[1]);
        (self.curve.locate(time).clamp(*self.pieces.start(), *self.pieces.end()), time)
    }
}

impl Motion for Stretch<'_> {
    fn dof(&self) -> usize {
        self.curve.ends[0].len()
    }

    fn end(&self) -> f64 {
        self.times[1] - self.times[0]
    }

    fn position(&self, t: f64, out: &mut [f64]) {
        let (piece, time) = self.place(t);
        self.curve.derivative(0).0.evaluate_into(piece, time, 0, out);
    }

    fn bound(&self, from: f64, to: f64, order: usize, out: &mut [f64]) {
        let ((pieces, order), mut bounds) = (self.curve.derivative(order), self.bounds.borrow_mut());
        let (breaks, (first, from), (last, to)) = (pieces.breaks(), self.place(from), self.place(to));
        out.fill(0.0);
        for piece in first..=last {
            pieces.magnitude_bounds(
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

/// Proves a curve clear between two times. The swept proof needs a continuous velocity, so it is run
/// from each corner to the next.
fn prove_between(
    curve: &Curve,
    [from, to]: [f64; 2],
    checker: &mut Checker,
    clearance: &mut Clearance,
) -> Result<(), Violation> {
    let (breaks, bounds) = (curve.breaks(), RefCell::new(vec![0.0; curve.ends[0].len()]));
    curve.smooth_runs(from, to).try_for_each(|pieces| {
        let times = [from.max(breaks[*pieces.start()]), to.min(breaks[pieces.end() + 1])];
        checker.prove(&Stretch { curve, pieces, times, bounds: &bounds }, clearance).map_err(
            |mut violation| {
                if let Violation::TooNear { at, .. } = &mut violation {
                    *at += times[0];
                }
                violation
            },
        )
    })
}

/// A curve, with the times at which its pairs may touch: only where a line has been proven straight, or
/// where nothing moves.
pub(super) struct Timeline<'a> {
    curve: &'a Curve,
    terms: &'a Terms,
    on_line: [Option<[f64; 2]>; 2],
}

impl<'a> Timeline<'a> {
    pub(super) fn of(case: &Case<'a, '_>) -> Self {
        Self { curve: case.curve, terms: case.demands.terms, on_line: case.on_line }
    }

    /// Each set of pairs that may touch, and when.
    fn contacts(&self) -> impl Iterator<Item = (&'a [Pair], [f64; 2])> {
        let lines = self.terms.lines.iter().zip(self.on_line);
        let standing = &self.terms.standing_contacts.pairs[..];
        let is_still = !standing.is_empty() && self.curve.is_still();
        let on_lines = lines.filter_map(|(line, times)| Some((&line.as_ref()?.contacts.pairs[..], times?)));
        on_lines.chain(is_still.then(|| (standing, [self.curve.start(), self.curve.end()])))
    }

    /// Lets the pairs touch that may do so from one time to another.
    pub(super) fn allow_contact(&self, checker: &mut Checker, [from, to]: [f64; 2]) {
        let holding = self.contacts().filter(|(_, during)| during[0] <= from && to <= during[1]);
        checker.allow_contact(&holding.flat_map(|(pairs, _)| pairs).copied().collect::<Vec<_>>());
    }

    /// Proves the curve clear between two times, from the later end, which tends to be the nearer to something.
    pub(super) fn prove(
        &self,
        [from, to]: [f64; 2],
        checker: &mut Checker,
        clearance: &mut Clearance,
    ) -> Result<(), Violation> {
        let changes = self.contacts().flat_map(|(_, during)| during).filter(|&time| from < time && time < to);
        let mut times: Vec<_> = changes.chain([from, to]).collect();
        times.sort_by(f64::total_cmp);
        let outcome = times.windows(2).rev().try_for_each(|part| {
            self.allow_contact(checker, [part[0], part[1]]);
            prove_between(self.curve, [part[0], part[1]], checker, clearance)
        });
        checker.forbid_contact();
        outcome
    }
}

pub(super) fn kept(case: &mut Case) -> Result<(), Refusal> {
    let (timeline, times) = (Timeline::of(case), [case.curve.start(), case.curve.end()]);
    let mut clearance = first_look(case.robot, 1.0);
    let prove = |checker: &mut Checker, clearance: &mut Clearance| timeline.prove(times, checker, clearance);
    prove(case.checker, &mut clearance).map_err(Refusal::Collision)?;
    for (pairs, during) in timeline.contacts() {
        let names = pairs.iter().map(|&pair| case.checker.names(pair));
        let allowed =
            names.map(|(first, second)| AllowedContact { pair: [first.into(), second.into()], during });
        case.certificate.allowed_contacts.extend(allowed);
    }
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
