//! Trajectory optimisation, on a cubic B-spline and its duration. It only proposes.

mod constrained;
mod cost;
#[cfg(feature = "gpu")]
pub(crate) mod device;
mod knots;
mod metric;
mod rates;
mod residuals;
mod samples;
#[cfg(test)]
mod tests;
mod torque;

use curves::BSpline;
use diffusion_opt::{Mppi, MppiSettings};
use hyperframes::{Checker, Penalty};
use lanes::LANES;
use lm_lbfgs::{Lbfgs, LbfgsSettings};

use crate::tool::ToolLimits;
use crate::{Robot, State};
use cost::Cost;
pub(crate) use cost::Posed;
use knots::Guess;
pub(crate) use samples::CONTACT_DRAG;
use samples::Weights;

/// How far beyond the margin spheres are kept, and how far the robot moves between samples, in units
/// of the cover's excess.
pub(crate) const CUSHION: f64 = 2.0;
pub(crate) const SAMPLE_STEP: f64 = 20.0;

/// The weights of one round: the cost, against log T, of doubling a rate and of a depth of one cushion,
/// each for the whole duration.
#[derive(Clone, Copy)]
struct Round {
    rates: f64,
    depth: f64,
    iterations: u64,
}

/// Low weights let the path slide quickly into shape; high ones then bring it within bounds.
const SHAPING: Round = Round { rates: 4.0, depth: 0.1, iterations: 30 };
const SETTLING: Round = Round { rates: 80.0, depth: 0.7, iterations: 20 };

/// One trajectory on its way to the least time.
pub(crate) struct Optimiser<'a> {
    cost: Cost<'a>,
    x: Vec<f64>,
    solver: Lbfgs,
    /// The share of the duration between two samples.
    spacing: f64,
    /// Factors on the weights of later rounds, which grow as the certifier objects.
    repair_weight: f64,
    rate_weight: f64,
    minds_torque: bool,
}

impl<'a> Optimiser<'a> {
    /// Begins on a route between two states.
    pub(crate) fn along(
        robot: &'a Robot,
        checker: &mut Checker,
        route: &[Vec<f64>],
        ends: [&State; 2],
        tool: Option<ToolLimits>,
    ) -> Self {
        let excess = robot.model.cover_excess();
        let mut penalty = Penalty::new(CUSHION * excess);
        penalty.forgive(checker, ends.map(|end| &end.position[..]));
        let (mut cost, x) = Cost::new(robot, Guess::along(robot, route, tool.as_ref()), ends, penalty, tool);
        let travel = |pair: &[Vec<f64>]| {
            let moves = pair[0].iter().zip(&pair[1]).zip(&robot.levers);
            moves.map(|((a, b), lever)| ((a - b) * lever).powi(2)).sum::<f64>().sqrt()
        };
        let batches = (route.windows(2).map(travel).sum::<f64>() / (SAMPLE_STEP * excess * LANES as f64))
            .ceil()
            .clamp(2.0, 12.0);
        // A speed is measured between a batch's samples, so then the batches must meet.
        let capped = tool.is_some_and(|tool| tool.speed.is_some());
        let spacing = 1.0 / (batches * LANES as f64);
        let inset = if capped { 0.0 } else { spacing / 2.0 };
        for batch in 0..batches as usize {
            cost.samples.add(
                &cost.knots,
                batch as f64 / batches + inset,
                (batch + 1) as f64 / batches - inset,
                1.0,
            );
        }
        if capped {
            cost.residuals.most_coupled += 4 * LANES;
        }
        Self {
            cost,
            x,
            solver: Lbfgs::new(Self::settings()),
            spacing,
            repair_weight: 1.0,
            rate_weight: 1.0,
            minds_torque: false,
        }
    }

    /// The metric knows which limits are active at each point. Remembered steps do not, and measure
    /// slower with it, so there is no history.
    pub(crate) fn settings() -> LbfgsSettings {
        LbfgsSettings {
            history: 0,
            scaling: false,
            max_step: 0.2,
            progress_tolerance: 6e-4,
            progress_window: 3,
            cost_noise: 1e-7,
            ..LbfgsSettings::default()
        }
    }

    /// Bends the trajectory out of collision by sampling, which needs no gradient to lead the right way.
    pub(crate) fn scout(&mut self, checker: &mut Checker, seed: u64) -> Option<()> {
        let _span = tracing::info_span!("mppi").entered();
        self.weigh(Round { depth: SETTLING.depth, ..SHAPING });
        let settings =
            MppiSettings { samples: 32, noise: 0.5, noise_decay: 0.85, seed, ..MppiSettings::default() };
        Mppi::new(settings)
            .minimize(&mut Posed { cost: &mut self.cost, checker }, &mut self.x, 8)
            .ok()
            .map(drop)
    }

    /// Optimises in rounds of rising weights, for the share `aim` of the limits.
    /// None if it fails, or clearly cannot get under `to_beat` seconds.
    pub(crate) fn run(&mut self, checker: &mut Checker, to_beat: f64, aim: f64) -> Option<()> {
        self.cost.rates.allowed = aim;
        let _span = tracing::info_span!("optimise").entered();
        self.round(checker, SHAPING)?;
        // Under the low weights, rates are this much beyond their limits at least.
        (self.x[self.x.len() - 1].exp() * 1.05 < to_beat).then_some(())?;
        self.round(checker, SETTLING)?;
        if aim < 1.0 { self.tighten(checker, 1.0) } else { Some(()) }
    }

    /// Samples more densely around a share of the duration where the proof failed, and optimises again.
    pub(crate) fn repair(&mut self, checker: &mut Checker, at: f64) -> Option<()> {
        let _span = tracing::info_span!("repair").entered();
        let reach = 2.0 * self.spacing;
        self.cost.samples.add(
            &self.cost.knots,
            (at - reach).max(0.0),
            (at + reach).min(1.0),
            self.repair_weight,
        );
        self.repair_weight *= 3.0;
        self.round(checker, SETTLING)
    }

    /// Optimises again with the effort limits in the cost, where they have turned out to bind.
    pub(crate) fn respect_torque(&mut self, checker: &mut Checker) -> Option<()> {
        let _span = tracing::info_span!("torque").entered();
        self.minds_torque = true;
        self.round(checker, Round { rates: 15.0, iterations: 10, ..SETTLING })?;
        self.round(checker, Round { iterations: 8, ..SETTLING })
    }

    /// Aims for `share` of what was aimed for so far, and insists more: for a trajectory that cannot be
    /// brought within its limits by scaling time.
    pub(crate) fn tighten(&mut self, checker: &mut Checker, share: f64) -> Option<()> {
        let _span = tracing::info_span!("tighten").entered();
        self.cost.rates.allowed *= share;
        self.rate_weight *= 4.0;
        self.round(checker, SETTLING)
    }

    fn weigh(&mut self, round: Round) {
        let cushion = CUSHION * self.cost.robot.model.cover_excess();
        let rates = round.rates * self.rate_weight;
        self.cost.rates.weight = rates;
        self.cost.torques.weight = rates / self.cost.knots.len() as f64;
        let depth = round.depth * self.rate_weight.sqrt() * self.spacing;
        self.cost.samples.weights =
            Weights { depth: depth / (cushion * cushion), cone: 10.0 * depth, speed: rates * self.spacing };
    }

    fn round(&mut self, checker: &mut Checker, round: Round) -> Option<()> {
        self.weigh(round);
        if self.minds_torque {
            self.cost.freeze_dynamics(&self.x)?;
        }
        let outcome = self
            .solver
            .minimize(&mut Posed { cost: &mut self.cost, checker }, &mut self.x, round.iterations)
            .ok()?;
        tracing::debug!(
            outcome.iterations,
            outcome.evaluations,
            seconds = self.x[self.x.len() - 1].exp(),
            "round"
        );
        Some(())
    }

    /// The trajectory so far. Its rates may be a little beyond their limits.
    pub(crate) fn spline(&mut self) -> Option<BSpline> {
        self.cost.spline(&self.x)
    }

    /// The variables so far.
    pub(crate) fn variables(&self) -> &[f64] {
        &self.x
    }

    /// The problem of the last round, for another solver to work on.
    pub(crate) fn posed<'b, 'cell>(&'b mut self, checker: &'b mut Checker<'cell>) -> Posed<'b, 'a, 'cell> {
        self.weigh(SETTLING);
        Posed { cost: &mut self.cost, checker }
    }
}
