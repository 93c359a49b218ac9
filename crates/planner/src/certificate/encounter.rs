//! From any place where a margin is lost to the first such place, and how bad it gets.

use hyperframes::{Clearance, Proximity, Violation};

use super::clearance::Timeline;
use super::fault::place;
use super::{Case, Fault};
use crate::failure::describe;

/// How nearly the first loss of a margin is found, in seconds or waypoints.
const RESOLUTION: f64 = 1e-3;
/// How many states are measured in the search for the nearest approach.
const PROBES: usize = 12;

/// The first encounter. The proof found that a pair is too near at time `at`.
pub(super) fn first(case: &mut Case, at: f64, proximity: Proximity) -> Fault {
    let (curve, mut worst) = (case.curve, (at, proximity));
    let (mut clear_until, mut lost_by) = (curve.start(), at);
    loop {
        let middle = (clear_until + lost_by) / 2.0;
        if !(lost_by - clear_until > RESOLUTION && clear_until < middle && middle < lost_by) {
            break;
        }
        match Timeline::of(case).prove([clear_until, middle], case.checker, &mut Clearance::within(0.0, 0.0))
        {
            Ok(()) => clear_until = middle,
            Err(Violation::TooNear { at, proximity }) => (worst, lost_by) = ((at, proximity), at.min(middle)),
            Err(_) => break,
        }
    }
    let (at, near) = deepen(case, worst);
    let (link, other) = case.checker.names(near.pair);
    let (when, how, lost) = (place(curve, at), describe(case.checker, near), place(curve, clear_until));
    Fault {
        at: Some(at),
        clear_until: Some(clear_until),
        pair: Some([link.into(), other.into()]),
        excess: Some(shortfall(case, near)),
        ..Fault::new("clearance", format!("at {when}, {how}; a margin is first lost at {lost}"))
    }
}

fn shortfall(case: &Case, near: Proximity) -> f64 {
    case.checker.margin(near.pair) - near.distance
}

/// Climbs in time toward the greatest shortfall: on with longer steps while it grows, then to either
/// side with shorter ones.
fn deepen(case: &mut Case, mut worst: (f64, Proximity)) -> (f64, Proximity) {
    let (curve, margin) = (case.curve, case.checker.margin(worst.1.pair));
    let (mut step, mut has_passed) = ((curve.end() - worst.0).min(16.0 * RESOLUTION), false);
    for _ in 0..PROBES {
        let at = (worst.0 + step).clamp(curve.start(), curve.end());
        Timeline::of(case).allow_contact(case.checker, [at, at]);
        let near = case.checker.within(&curve.joints_at(at), margin);
        case.checker.forbid_contact();
        match near.into_iter().find(|&near| shortfall(case, near) > shortfall(case, worst.1)) {
            Some(near) => (worst, step) = ((at, near), if has_passed { step } else { 2.0 * step }),
            None => {
                (has_passed, step) = (true, if step > 0.0 && has_passed { -step } else { step.abs() / 2.0 })
            }
        }
    }
    worst
}
