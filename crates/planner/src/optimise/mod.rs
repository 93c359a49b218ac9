//! Trajectory optimisation: L-BFGS on a cubic B-spline and its duration. It only proposes.

mod clearance;
mod cost;
mod knots;
mod metric;
mod rates;

use curves::BSpline;
use hyperframes::{Checker, Penalty};
use lanes::LANES;
use lm_lbfgs::{Lbfgs, LbfgsSettings};
use search::tune;

use crate::Robot;
use cost::{Boundary, Cost, Posed};
use knots::Guess;

/// One trajectory on its way to the least time.
pub(crate) struct Optimiser {
    cost: Cost,
    x: Vec<f64>,
    solver: Lbfgs,
    /// The share of the duration between two samples.
    spacing: f64,
    unit: f64,
    repairs: i32,
}

impl Optimiser {
    /// Begins on a route from rest to rest.
    pub(crate) fn along(robot: &Robot, checker: &mut Checker, route: &[Vec<f64>]) -> Self {
        let ends = [&route[0][..], &route[route.len() - 1][..]];
        let excess = robot.model.cover_excess();
        let cushion = tune!("CUSHION", 2) * excess;
        let mut penalty = Penalty::new(cushion);
        penalty.forgive(checker, ends);
        let (mut cost, x) =
            Cost::new(robot, Guess::along(robot, route), &ends.map(Boundary::at_rest), penalty);
        let travel = |pair: &[Vec<f64>]| {
            pair[0]
                .iter()
                .zip(&pair[1])
                .zip(&robot.levers)
                .map(|((a, b), lever)| ((a - b) * lever).powi(2))
                .sum::<f64>()
                .sqrt()
        };
        let travel: f64 = route.windows(2).map(travel).sum();
        let batches =
            (travel / (tune!("OSTEP", 20) * excess * LANES as f64)).ceil().clamp(tune!("MINB", 2), 12.0);
        for batch in 0..batches as usize {
            cost.clearance.add_samples(
                &cost.knots,
                batch as f64 / batches,
                (batch + 1) as f64 / batches,
                1.0,
            );
        }
        let solver = Lbfgs::new(LbfgsSettings {
            history: tune!("HIST", 4) as usize,
            scaling: tune!("SCALING", 0) > 0.0,
            max_step: tune!("MAXSTEP", 0.5),
            progress_tolerance: tune!("PROG", 2e-4),
            progress_window: tune!("WINDOW", 3) as usize,
            cost_noise: 1e-7,
            ..LbfgsSettings::default()
        });
        let spacing = 1.0 / (batches * LANES as f64);
        Self { cost, x, solver, spacing, unit: spacing / (cushion * cushion), repairs: 0 }
    }

    /// Optimises in rounds of rising weights. None if it fails, or clearly cannot get under `to_beat` seconds.
    pub(crate) fn run(&mut self, checker: &mut Checker, to_beat: f64) -> Option<()> {
        let _span = tracing::info_span!("optimise").entered();
        self.round(checker, tune!("W1", 10), tune!("C1", 0.3), tune!("I1", 20) as u64)?;
        (self.x[self.x.len() - 1].exp() * tune!("GIVEUP", 1.03) < to_beat).then_some(())?;
        self.round(checker, tune!("W2", 200), tune!("C2", 2), tune!("I2", 20) as u64)
    }

    /// Samples more densely around a share of the duration where the proof failed, and optimises again.
    pub(crate) fn repair(&mut self, checker: &mut Checker, at: f64) -> Option<()> {
        let _span = tracing::info_span!("repair").entered();
        let reach = tune!("RREACH", 2) * self.spacing;
        let weight = tune!("RW", 1) * tune!("RG", 3).powi(self.repairs);
        self.repairs += 1;
        self.cost.clearance.add_samples(
            &self.cost.knots,
            (at - reach).max(0.0),
            (at + reach).min(1.0),
            weight,
        );
        self.round(checker, tune!("W2", 200), tune!("C2", 2), tune!("I3", 20) as u64)
    }

    fn round(&mut self, checker: &mut Checker, rates: f64, clearance: f64, iterations: u64) -> Option<()> {
        (self.cost.rates.weight, self.cost.clearance.weight) = (rates, clearance * self.unit);
        let outcome = self
            .solver
            .minimize(&mut Posed { cost: &mut self.cost, checker }, &mut self.x, iterations)
            .ok()?;
        tracing::debug!(
            outcome.iterations,
            outcome.evaluations,
            outcome.cost,
            seconds = self.x[self.x.len() - 1].exp(),
            "round"
        );
        Some(())
    }

    /// The trajectory so far. Its rates may be a little beyond their limits.
    pub(crate) fn spline(&mut self) -> Option<BSpline> {
        self.cost.spline(&self.x)
    }
}
