//! The argmin interface of a solver, written once.

/// What an argmin solver returns from each step.
pub type Advanced<T = f64> = Result<(crate::Iterate<T>, Option<argmin::core::KV>), argmin::core::Error>;

/// Makes an argmin solver of a type, and gives it `new` and `minimize`:
/// `solver!(Mine, "Its name", MineSettings, Objective, f64)`.
///
/// The last two are the trait that it asks of a problem, and the type of its variables. The type is `Default`,
/// has a field `settings`, and has the two methods that [`argmin_solver!`](crate::argmin_solver) calls.
#[macro_export]
macro_rules! solver {
    ($solver:ident, $name:literal, $settings:ident, $problem:ident, $number:ty) => {
        $crate::argmin_solver!($solver, $name, $problem, $number);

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
            ) -> Result<$crate::Outcome, $crate::Error> {
                $crate::minimize(self, problem, x, max_iterations)
            }
        }
    };
}

/// Only the argmin part of [`solver!`](crate::solver), for a type with another kind of `minimize`.
///
/// It calls two methods, each with `&mut self`, the problem and the [`Iterate`](crate::Iterate):
///
/// - `begin` checks the input and evaluates the start. It returns `Result<(), Error>`.
/// - `advance` runs one iteration. It returns `Result<Option<Stop>, Error>`, with a reason if it is the last.
#[macro_export]
macro_rules! argmin_solver {
    ($solver:ident, $name:literal, $problem:ident, $number:ty) => {
        impl<P: $problem> $crate::argmin::core::Solver<P, $crate::Iterate<$number>> for $solver {
            fn name(&self) -> &str {
                $name
            }

            fn init(
                &mut self,
                problem: &mut $crate::argmin::core::Problem<P>,
                mut state: $crate::Iterate<$number>,
            ) -> $crate::Advanced<$number> {
                self.begin($crate::held(problem)?, &mut state)?;
                Ok((state, None))
            }

            #[inline]
            fn next_iter(
                &mut self,
                problem: &mut $crate::argmin::core::Problem<P>,
                mut state: $crate::Iterate<$number>,
            ) -> $crate::Advanced<$number> {
                if let Some(stop) = self.advance($crate::held(problem)?, &mut state)? {
                    state.finish(stop);
                }
                Ok((state, None))
            }
        }
    };
}
