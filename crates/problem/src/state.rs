//! The argmin state that every solver shares.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::Duration;

use argmin::core::{Problem, State, TerminationReason, TerminationStatus};

use crate::{Bounds, Error, Objective};

/// Why a solver stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The gradient is within tolerance, apart from what bounds and constraints hold back.
    Gradient,
    /// The step is within tolerance.
    Step,
    /// The cost has all but ceased to fall.
    Progress,
    /// The cost is as low as was asked; in lockstep, enough lanes have converged.
    Target,
    /// No step that was tried lowers the cost. With a noisy cost, that is how a minimum looks.
    Stalled,
    /// The constraints are violated, and no small step violates them less.
    Infeasible,
    /// The iterations, or the evaluations, are used up.
    Budget,
    /// The executor's time ran out, or it was interrupted.
    Interrupted,
}

/// How a solve went.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    /// The cost at the point returned; in lockstep, the least over the lanes.
    pub cost: f64,
    /// How many iterations ran.
    pub iterations: u64,
    /// How many points were evaluated. A lockstep evaluation counts once.
    pub evaluations: u64,
    /// Why it ended.
    pub stop: Stop,
}

/// A solver's best point so far, which it updates in place.
#[derive(Clone, Debug)]
pub struct Iterate<T = f64> {
    /// The point: numbers, or blocks of lanes.
    pub x: Vec<T>,
    /// The result, were the iterations to run out now.
    pub outcome: Outcome,
    max_iterations: u64,
    best_cost: f64,
    best_iteration: u64,
    elapsed: Duration,
    status: TerminationStatus,
}

impl<T> Iterate<T> {
    /// Sets the starting point and the budget, in [`Executor::configure`](argmin::core::Executor::configure).
    pub fn start(self, x: Vec<T>, max_iterations: u64) -> Self {
        Self { x, max_iterations, ..self }
    }

    /// Ends the solve.
    pub fn finish(&mut self, stop: Stop) {
        self.outcome.stop = stop;
        self.status = TerminationStatus::Terminated(match stop {
            Stop::Gradient | Stop::Step | Stop::Progress => TerminationReason::SolverConverged,
            Stop::Target => TerminationReason::TargetCostReached,
            Stop::Stalled => TerminationReason::SolverExit("No step lowers the cost".into()),
            Stop::Infeasible => TerminationReason::SolverExit("The constraints cannot be met".into()),
            Stop::Budget => TerminationReason::MaxItersReached,
            Stop::Interrupted => TerminationReason::Interrupt,
        });
    }
}

impl Iterate {
    /// For a solver that needs no gradient: checks the start, moves it inside the bounds, and finds its cost.
    pub fn cost_start(&mut self, problem: &mut impl Objective) -> Result<(), Error> {
        Bounds::admit(problem.bounds(), problem.dimension(), &mut self.x)?;
        (self.outcome.cost, self.outcome.evaluations) = (problem.cost(&self.x), 1);
        if self.outcome.cost.is_finite() { Ok(()) } else { Err(Error::UndefinedAtStart) }
    }

    /// Keeps a point if its cost is finite and the least so far, and says whether it did.
    pub fn offer(&mut self, x: &[f64], cost: f64) -> bool {
        let is_best = cost.is_finite() && cost < self.outcome.cost;
        if is_best {
            self.x.copy_from_slice(x);
            self.outcome.cost = cost;
        }
        is_best
    }
}

impl<T> State for Iterate<T> {
    type Param = Vec<T>;
    type Float = f64;

    fn new() -> Self {
        Self {
            x: Vec::new(),
            outcome: Outcome { cost: f64::INFINITY, iterations: 0, evaluations: 0, stop: Stop::Budget },
            max_iterations: 0,
            best_cost: f64::INFINITY,
            best_iteration: 0,
            elapsed: Duration::ZERO,
            status: TerminationStatus::NotTerminated,
        }
    }
    fn update(&mut self) {
        // Under constraints the best point may cost more than the one before it.
        if self.outcome.cost != self.best_cost {
            (self.best_cost, self.best_iteration) = (self.outcome.cost, self.outcome.iterations);
        }
    }
    fn get_param(&self) -> Option<&Vec<T>> {
        Some(&self.x)
    }
    fn get_best_param(&self) -> Option<&Vec<T>> {
        Some(&self.x)
    }
    fn get_max_iters(&self) -> u64 {
        self.max_iterations
    }
    fn increment_iter(&mut self) {
        self.outcome.iterations += 1;
    }
    fn get_iter(&self) -> u64 {
        self.outcome.iterations
    }
    fn get_cost(&self) -> f64 {
        self.outcome.cost
    }
    fn get_best_cost(&self) -> f64 {
        self.best_cost
    }
    fn get_target_cost(&self) -> f64 {
        f64::NEG_INFINITY
    }
    // Solvers count in `outcome`, which takes no hashing.
    fn func_counts<O>(&mut self, _: &Problem<O>) {}
    fn get_func_counts(&self) -> &HashMap<String, u64> {
        static NONE: LazyLock<HashMap<String, u64>> = LazyLock::new(HashMap::new);
        &NONE
    }
    fn time(&mut self, time: Option<Duration>) -> &mut Self {
        self.elapsed = time.unwrap_or_default();
        self
    }
    fn get_time(&self) -> Option<Duration> {
        Some(self.elapsed).filter(|elapsed| !elapsed.is_zero())
    }
    fn get_last_best_iter(&self) -> u64 {
        self.best_iteration
    }
    fn is_best(&self) -> bool {
        self.best_iteration == self.outcome.iterations
    }
    fn terminate_with(mut self, reason: TerminationReason) -> Self {
        self.outcome.stop = match reason {
            TerminationReason::MaxItersReached => Stop::Budget,
            TerminationReason::TargetCostReached => Stop::Target,
            TerminationReason::SolverConverged => Stop::Progress,
            TerminationReason::SolverExit(_) => Stop::Stalled,
            TerminationReason::Interrupt | TerminationReason::Timeout => Stop::Interrupted,
        };
        self.status = TerminationStatus::Terminated(reason);
        self
    }
    fn get_termination_status(&self) -> &TerminationStatus {
        &self.status
    }
    fn get_termination_reason(&self) -> Option<&TerminationReason> {
        match &self.status {
            TerminationStatus::Terminated(reason) => Some(reason),
            TerminationStatus::NotTerminated => None,
        }
    }
}
