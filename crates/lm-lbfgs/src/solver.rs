//! What the solvers share: their argmin interface, and the limit on their memory.

/// The most bytes that a solver keeps in one matrix.
pub(crate) const MAX_MATRIX_BYTES: usize = 1 << 29;

/// Makes an argmin solver of a type with `settings`, `begin` and `advance`, and gives it `new` and
/// `minimize`.
macro_rules! solver {
    ($solver:ident, $name:literal, $settings:ident, $problem:ident, $number:ty) => {
        impl $solver {
            /// A solver with these settings, which are checked when it runs.
            pub fn new(settings: $settings) -> Self {
                Self { settings, ..Self::default() }
            }

            /// Runs from `x`, moved inside the bounds, and leaves the best point there.
            /// The solver keeps its buffers for the next call, and nothing else.
            pub fn minimize<P: $problem + ?Sized>(
                &mut self,
                problem: &mut P,
                x: &mut [$number],
                max_iterations: u64,
            ) -> Result<problem::Outcome, problem::Error> {
                problem::minimize(self, problem, x, max_iterations)
            }
        }

        impl<P: $problem> argmin::core::Solver<P, problem::Iterate<$number>> for $solver {
            fn name(&self) -> &str {
                $name
            }

            fn init(
                &mut self,
                problem: &mut argmin::core::Problem<P>,
                mut state: problem::Iterate<$number>,
            ) -> Result<(problem::Iterate<$number>, Option<argmin::core::KV>), argmin::core::Error> {
                self.begin(problem::held(problem)?, &mut state)?;
                Ok((state, None))
            }

            #[inline]
            fn next_iter(
                &mut self,
                problem: &mut argmin::core::Problem<P>,
                mut state: problem::Iterate<$number>,
            ) -> Result<(problem::Iterate<$number>, Option<argmin::core::KV>), argmin::core::Error> {
                if let Some(stop) = self.advance(problem::held(problem)?, &mut state)? {
                    state.finish(stop);
                }
                Ok((state, None))
            }
        }
    };
}

pub(crate) use solver;
