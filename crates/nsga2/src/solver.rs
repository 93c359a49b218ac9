//! The generations of NSGA-II, as an argmin solver.

use std::ops::ControlFlow;

use argmin::core::{KV, Problem, Solver};
use problem::{Advanced, Bounds, Error, Iterate, MultiObjective, Outcome, Stop, held};

use crate::survival::Survival;
use crate::variation::Breeder;
use crate::{Nsga2Settings, Population};

/// The most variables and objectives in one generation.
const MAX_NUMBERS: usize = 1 << 24;

/// What a solve found.
#[derive(Clone, Debug, PartialEq)]
pub struct Solution {
    /// The last generation's [`front`](Population::front), which is empty if nothing was feasible.
    pub front: Population,
    /// How it went. The cost is the front's least first objective.
    pub outcome: Outcome,
}

/// NSGA-II (Deb, Pratap, Agarwal and Meyarivan, 2002) for a [`MultiObjective`].
///
/// Under argmin's executor, the state's `x` holds the starting points, if any. After each generation
/// it holds the points of the front, one after another.
#[derive(Clone, Debug, Default)]
pub struct Nsga2 {
    /// May be changed between solves.
    pub settings: Nsga2Settings,
    population: Population,
    children: Vec<f64>,
    breeder: Breeder,
    survival: Survival,
}

impl Nsga2 {
    /// A solver with these settings, which are checked when it runs.
    pub fn new(settings: Nsga2Settings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// Evaluates a first population, then breeds `generations` more.
    ///
    /// `starts` holds any number of points, one after another. They are moved inside the bounds, and
    /// a Latin hypercube fills the places that they leave. If there are too many, the best survive.
    pub fn minimize<P: MultiObjective + ?Sized>(
        &mut self,
        problem: &mut P,
        starts: &[f64],
        generations: u64,
    ) -> Result<Solution, Error> {
        self.minimize_watching(problem, starts, generations, |_, _| ControlFlow::Continue(()))
    }

    /// As [`minimize`](Self::minimize), but shows `watch` each generation and its number, which is 0
    /// for the first population. A break ends the solve as [`Stop::Interrupted`].
    pub fn minimize_watching<P: MultiObjective + ?Sized>(
        &mut self,
        problem: &mut P,
        starts: &[f64],
        generations: u64,
        watch: impl FnMut(u64, &Population) -> ControlFlow<()>,
    ) -> Result<Solution, Error> {
        let state =
            problem::run(&mut Watched { solver: self, watch }, problem, starts.to_vec(), generations)?;
        Ok(Solution { front: self.population.front(), outcome: state.outcome })
    }

    /// The latest generation, with its dominated and infeasible members.
    pub fn population(&self) -> &Population {
        &self.population
    }

    /// Evaluates the children, and keeps the best of them and their parents.
    fn advance(&mut self, problem: &mut impl MultiObjective, mut state: Iterate) -> (Iterate, Option<KV>) {
        let population = &mut self.population;
        population.admit(problem, &mut self.children);
        self.survival.select(population, self.settings.population);
        let front_len = population.front_len();
        population.points[..front_len * population.dimension()].clone_into(&mut state.x);
        state.outcome.evaluations += (self.children.len() / population.dimension()) as u64;
        state.outcome.cost = if front_len > 0 { population.objectives()[0] } else { f64::INFINITY };
        (state, None)
    }
}

/// Refuses a box that cannot be sampled, and returns its dimension.
fn check_box(bounds: Bounds) -> Result<usize, Error> {
    let dimension = bounds.lower.len();
    Error::check_size("variables", dimension, MAX_NUMBERS)?;
    bounds.check(dimension)?;
    match (0..dimension).find(|&index| (bounds.upper[index] - bounds.lower[index]).is_infinite()) {
        Some(index) => {
            Err(Error::Unbounded { index, lower: bounds.lower[index], upper: bounds.upper[index] })
        }
        None => Ok(dimension),
    }
}

impl<P: MultiObjective> Solver<P, Iterate> for Nsga2 {
    fn name(&self) -> &str {
        "NSGA-II"
    }

    fn init(&mut self, problem: &mut Problem<P>, mut state: Iterate) -> Advanced {
        let problem = held(problem)?;
        self.settings.check()?;
        let (bounds, objective_count) = (problem.bounds(), problem.objective_count());
        let dimension = check_box(bounds)?;
        Error::check_size("objectives", objective_count, MAX_NUMBERS)?;
        let size =
            Error::check_rows("starting points", state.x.len(), dimension)?.max(self.settings.population);
        Error::check_size("individuals", size, MAX_NUMBERS / (dimension + objective_count))?;
        for start in state.x.chunks_exact_mut(dimension) {
            Bounds::admit(Some(bounds), dimension, start)?;
        }
        self.population.reset(dimension, objective_count);
        self.breeder.reset(self.settings.seed);
        self.children.clone_from(&state.x);
        self.children.resize(size * dimension, 0.0);
        self.breeder.latin_hypercube(bounds, &mut self.children[state.x.len()..]);
        Ok(self.advance(problem, state))
    }

    fn next_iter(&mut self, problem: &mut Problem<P>, state: Iterate) -> Advanced {
        let problem = held(problem)?;
        let (size, dimension) = (self.population.len(), self.population.dimension());
        self.children.resize(size.next_multiple_of(2) * dimension, 0.0);
        self.breeder.breed(&self.settings, problem.bounds(), &self.population, &mut self.children);
        self.children.truncate(size * dimension);
        Ok(self.advance(problem, state))
    }
}

struct Watched<'a, W> {
    solver: &'a mut Nsga2,
    watch: W,
}

impl<W: FnMut(u64, &Population) -> ControlFlow<()>> Watched<'_, W> {
    fn show(&mut self, generation: u64, mut state: Iterate) -> (Iterate, Option<KV>) {
        if (self.watch)(generation, &self.solver.population).is_break() {
            state.finish(Stop::Interrupted);
        }
        (state, None)
    }
}

impl<P: MultiObjective, W: FnMut(u64, &Population) -> ControlFlow<()>> Solver<P, Iterate> for Watched<'_, W> {
    fn name(&self) -> &str {
        Solver::<P, Iterate>::name(self.solver)
    }

    fn init(&mut self, problem: &mut Problem<P>, state: Iterate) -> Advanced {
        let (state, _) = self.solver.init(problem, state)?;
        Ok(self.show(0, state))
    }

    fn next_iter(&mut self, problem: &mut Problem<P>, state: Iterate) -> Advanced {
        let (state, _) = self.solver.next_iter(problem, state)?;
        Ok(self.show(state.outcome.iterations + 1, state))
    }
}
