//! Where the gradient is trapped: a way around from the planner, drawn back toward the taught shape.

use std::ops::Range;

use curves::BSpline;
use problem::Objective;

use super::cost::Posed;
use super::descend::{SETTLING, timed};
use super::pace::Footing;
use super::sum::breaks;
use super::{Gap, Job};
use crate::certificate::Refusal;
use crate::joints::differ;
use crate::{Failure, Goal, Request, Trajectory};

/// The shares of the duration by which a blocked stretch is widened on each side before it is planned anew.
const WIDENINGS: [f64; 2] = [0.04, 0.15];
/// A longer motion than this may pass an obstacle many times, so it is also tried with shares of these seconds.
const ONE_STROKE: f64 = 8.0;
/// A detour's knot is dropped where it is nearer than this share of a piece to one of the taught shape's.
const CROWDED: f64 = 0.1;
/// While a detour is drawn back: the longest step in radians or metres, and the factor on the obstacles' weight.
const SHORT_STEP: f64 = 0.1;
const HEAVIER: f64 = 3.0;

/// A shape, and the same with some stretches of its phases replaced by motions, on knots that suit both.
pub(super) fn on_common_knots(
    shape: &BSpline,
    detours: &[(Range<f64>, &BSpline)],
) -> Result<(BSpline, BSpline), Refusal> {
    let own = breaks(shape.knots());
    let mut phases = own.to_vec();
    for (stretch, detour) in detours.iter().filter(|(_, detour)| detour.duration() > 0.0) {
        let phase = |time: &f64| stretch.start + (stretch.end - stretch.start) * time / detour.duration();
        phases.extend(detour.knots().iter().map(phase).filter(|&phase| {
            let next = own.partition_point(|&knot| knot < phase).clamp(1, own.len() - 1);
            (phase - own[next - 1]).min(own[next] - phase) > CROWDED * (own[next] - own[next - 1])
        }));
    }
    phases.sort_by(f64::total_cmp);
    phases.dedup_by(|later, kept| *later - *kept < 1e-5);
    let along = |detours: &[(Range<f64>, &BSpline)]| {
        BSpline::along_states(&phases, |knot| {
            let phase = phases[knot];
            match detours.iter().find(|(stretch, _)| stretch.contains(&phase)) {
                _ if phase == 0.0 || phase == 1.0 => {
                    crate::State::at_rest(shape.evaluate(phase, 0)).orders().map(<[f64]>::to_vec)
                }
                None => [0, 1, 2].map(|order| shape.evaluate(phase, order)),
                Some((stretch, detour)) => [0, 1, 2].map(|order| {
                    let pace = detour.duration() / (stretch.end - stretch.start);
                    let rates = detour.evaluate((phase - stretch.start) * pace, order);
                    rates.iter().map(|rate| rate * pace.powi(order as i32)).collect()
                }),
            }
        })
    };
    Ok((along(&[])?, along(detours)?))
}

impl Job<'_> {
    pub(super) fn plan(&mut self, start: &[f64], goal: impl Into<Goal>) -> Result<Trajectory, Failure> {
        let request = Request {
            seed: self.request.seed,
            timeout: self.deadline.time_left(),
            ..Request::new(start, goal)
        };
        let plan = self.cell.plan(&request)?;
        self.deadline.include(plan.cut_short);
        Ok(plan.motion)
    }

    /// Plans the whole way, and each blocked stretch alone. Returns whichever ends up nearest the taught shape.
    /// `whole` is a motion between the footing's ends, but for turns of endless joints.
    pub(super) fn reroute(&mut self, footing: &Footing, whole: &Trajectory) -> Result<Trajectory, Refusal> {
        let _span = tracing::info_span!("reroute").entered();
        let mut found = Vec::new();
        let stroke = Some(ONE_STROKE / footing.duration).filter(|&share| share < 1.0);
        for widening in stroke.into_iter().chain([1.0]).flat_map(|share| WIDENINGS.map(|part| part * share)) {
            if !self.deadline.has_passed() {
                found.extend(self.around_stretches(footing, widening));
            }
        }
        let mut footing = footing.clone();
        footing.replay.ends[1] = whole.spline().evaluate(f64::MAX, 0);
        let has_turned = differ(&footing.replay.ends[1], &footing.shape.evaluate(1.0, 0), 1.0);
        if !(has_turned || self.deadline.has_passed()) {
            found.extend(self.draw_back(&footing, &[(0.0..1.0, whole.spline())]));
        }
        let apart = |motion: &Trajectory| Gap::between(motion.spline(), &footing.rollout).mean;
        if let Some(nearest) = found.into_iter().min_by(|a, b| apart(a).total_cmp(&apart(b))) {
            return Ok(nearest);
        }
        // A way that was found is never lost: it is run as it is, at the taught pace.
        let (quickest, seconds) = (whole.duration(), self.request.duration.unwrap_or(f64::INFINITY));
        if seconds < quickest {
            return Err(Refusal::too_short(seconds, quickest));
        }
        if quickest == 0.0 {
            return Err(Refusal::Other("no way around keeps anything of the taught motion".into()));
        }
        let mut shape = timed(whole.spline(), 1.0 / quickest)?;
        let mut knots = shape.knots().to_vec();
        knots.iter_mut().rev().take(shape.degree() + 1).for_each(|knot| *knot = 1.0);
        shape = BSpline::new(shape.degree(), knots, shape.dimension(), shape.control_points().to_vec())?;
        self.certify(&footing, &shape, footing.duration.max(quickest))
    }

    fn around_stretches(&mut self, footing: &Footing, widening: f64) -> Option<Trajectory> {
        let mut draft = self.draft(footing, &footing.shape, &footing.shape);
        draft.spread().ok()?;
        Posed(&mut draft.cost, &mut self.checker).cost(&draft.x);
        let mut stretches: Vec<Range<f64>> = Vec::new();
        for (phase, _) in draft.cost.obstacles.as_ref()?.depths() {
            let (from, to) = (phase - widening, phase + widening);
            let (from, to) =
                (if from < widening { 0.0 } else { from }, if to > 1.0 - widening { 1.0 } else { to });
            match stretches.last_mut().filter(|last| from < last.end + widening) {
                Some(last) => last.end = to,
                None => stretches.push(from..to),
            }
        }
        if stretches.first().is_none_or(|first| *first == (0.0..1.0)) {
            return None;
        }
        let mut motions = Vec::new();
        for stretch in &stretches {
            let [from, to] = [stretch.start, stretch.end].map(|phase| footing.shape.evaluate(phase, 0));
            let motion = self.plan(&from, to.clone()).ok()?;
            motions.push(
                Some(motion).filter(|motion| !differ(&motion.spline().evaluate(f64::MAX, 0), &to, 1.0))?,
            );
        }
        let detours: Vec<_> = stretches.into_iter().zip(motions.iter().map(Trajectory::spline)).collect();
        self.draw_back(footing, &detours)
    }

    /// In short steps and with obstacles weighed heavily, so that it stays on the side that the planner chose.
    fn draw_back(&mut self, footing: &Footing, detours: &[(Range<f64>, &BSpline)]) -> Option<Trajectory> {
        let (taught, guess) = on_common_knots(&footing.shape, detours).ok()?;
        let mut draft = self.draft(footing, &taught, &guess);
        draft.max_change = SHORT_STEP;
        draft.weigh_obstacles(HEAVIER * SETTLING);
        // The second round has its samples along the shape that the first has made.
        self.descend(&mut draft, 20).ok()?;
        self.descend(&mut draft, 30).ok()?;
        self.settle(footing, &mut draft).ok()
    }
}
