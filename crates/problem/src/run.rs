//! Running a solver through argmin's executor, and keeping it for the next solve.

use argmin::core::{Executor, Problem, Solver, TerminationStatus};

use crate::{Advanced, Error, Iterate, Outcome};

/// Runs `solver` from `x`, and leaves the best point there. After an error, `x` is unchanged.
pub fn minimize<P, T: Copy>(
    solver: &mut impl Solver<P, Iterate<T>>,
    problem: P,
    x: &mut [T],
    max_iterations: u64,
) -> Result<Outcome, Error> {
    let state = run(solver, problem, x.to_vec(), max_iterations)?;
    Error::check_length("solver's result", state.x.len(), x.len())?;
    x.copy_from_slice(&state.x);
    Ok(state.outcome)
}

/// Runs `solver` from `x`, and returns its last state, whose `x` may be of another length.
pub fn run<P, T>(
    solver: &mut impl Solver<P, Iterate<T>>,
    problem: P,
    x: Vec<T>,
    max_iterations: u64,
) -> Result<Iterate<T>, Error> {
    let result = Executor::new(problem, Borrowed(solver))
        .configure(|state| state.start(x, max_iterations))
        .ctrlc(false)
        .run()
        .map_err(|error| error.downcast().unwrap_or_else(|other| Error::Library(other.to_string())))?;
    Ok(result.state)
}

/// The problem inside argmin's wrapper, for a solver to evaluate in place.
#[inline]
pub fn held<P>(wrapper: &mut Problem<P>) -> Result<&mut P, Error> {
    match &mut wrapper.problem {
        Some(problem) => Ok(problem),
        None => Err(Error::Empty { what: "problems left in argmin's wrapper" }),
    }
}

/// The executor owns its solver, and would drop its buffers after an error.
struct Borrowed<'a, S>(&'a mut S);

impl<P, T, S: Solver<P, Iterate<T>>> Solver<P, Iterate<T>> for Borrowed<'_, S> {
    fn name(&self) -> &str {
        self.0.name()
    }
    fn init(&mut self, problem: &mut Problem<P>, state: Iterate<T>) -> Advanced<T> {
        self.0.init(problem, state)
    }
    #[inline]
    fn next_iter(&mut self, problem: &mut Problem<P>, state: Iterate<T>) -> Advanced<T> {
        self.0.next_iter(problem, state)
    }
    #[inline]
    fn terminate_internal(&mut self, state: &Iterate<T>) -> TerminationStatus {
        self.0.terminate_internal(state)
    }
}
