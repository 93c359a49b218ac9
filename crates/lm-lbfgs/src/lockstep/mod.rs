//! Sixteen solves at once, one in each `f32` lane. They branch by masks, and share each evaluation.

mod history;
mod lbfgs;
mod lm;

use lanes::{Block, LANES, Lanes, Ordered, Real, Simd};
use problem::{Bounds, Error, Iterate, Stop};

pub use lbfgs::{LockstepLbfgs, LockstepLbfgsSettings};
pub use lm::{LockstepLm, LockstepLmSettings};

const ALL_LANES: u32 = (1 << LANES) - 1;

/// Makes a solver of a type with `settings`, `standing`, `begin` and `iterate`.
///
/// The first call of `iterate` evaluates the seeds, so that the problem is inlined only once.
macro_rules! lockstep_solver {
    ($solver:ident, $name:literal, $settings:ident, $problem:ident) => {
        problem::solver!($solver, $name, $settings, $problem, Block);

        impl $solver {
            /// Each lane's cost, after a solve.
            pub fn costs(&self) -> Block {
                self.standing.costs
            }

            /// The lanes that converged, as bits for [`lanes::set_lanes`].
            pub fn converged(&self) -> u32 {
                self.standing.converged
            }

            #[inline(never)]
            fn advance(
                &mut self,
                problem: &mut impl $problem,
                state: &mut Iterate<Block>,
            ) -> Result<Option<Stop>, Error> {
                Ok(lanes::dispatch!(simd => self.iterate(simd, problem, state)))
            }
        }
    };
}

use lockstep_solver;

/// How each lane stands.
#[derive(Clone, Copy, Debug, Default)]
struct Standing {
    costs: Block,
    converged: u32,
    /// The lanes that can get no further, converged or not.
    ended: u32,
}

impl Standing {
    /// Reports the best lane, and whether to stop.
    #[inline(always)]
    fn report<S: Simd>(&self, simd: S, state: &mut Iterate<Block>, wanted: usize) -> Option<Stop> {
        state.outcome.cost = Lanes::load(simd, &self.costs).least().into();
        state.outcome.evaluations += 1;
        if self.converged.count_ones() as usize >= wanted {
            Some(Stop::Target)
        } else {
            (self.ended == ALL_LANES).then_some(Stop::Stalled)
        }
    }
}

/// Concludes the evaluation of the seeds, of which at least one must be defined.
fn after_seeds(stop: Option<Stop>, state: &mut Iterate<Block>) -> Result<(), Error> {
    if state.outcome.cost.is_infinite() {
        return Err(Error::UndefinedAtStart);
    }
    if let Some(stop) = stop {
        state.finish(stop);
    }
    Ok(())
}

/// The lanes where `value` is at most `limit`.
#[inline(always)]
fn at_most<S: Simd>(value: Lanes<S>, limit: f64) -> u32 {
    !Lanes::bits(Lanes::splat(value.token(), limit).less(value)) & ALL_LANES
}

/// Checks the seeds, the bounds and the number of lanes wanted, and moves the seeds inside the bounds.
fn admit(bounds: Option<Bounds<'_>>, dimension: usize, x: &mut [Block], wanted: usize) -> Result<(), Error> {
    Error::check_size("lanes wanted", wanted, LANES)?;
    Error::check_size("variables", dimension, usize::MAX)?;
    Error::check_length("starting point", x.len(), dimension)?;
    if let Some(bounds) = bounds {
        bounds.check(dimension)?;
    }
    for (index, block) in x.iter_mut().enumerate() {
        if let Some(&value) = block.iter().find(|value| !value.is_finite()) {
            return Err(Error::StartNotFinite { index, value: value.into() });
        }
        let (lower, upper) = narrow_range(bounds, index);
        *block = Block(block.map(|value| value.max(lower).min(upper)));
    }
    Ok(())
}

/// Writes the bounds as blocks.
fn spread_bounds(bounds: Option<Bounds<'_>>, lower: &mut [Block], upper: &mut [Block]) {
    for (index, (lower, upper)) in lower.iter_mut().zip(upper).enumerate() {
        let range = narrow_range(bounds, index);
        (*lower, *upper) = (Block::splat(range.0), Block::splat(range.1));
    }
}

/// A variable's range, rounded inwards; or the nearest `f32` to it, if it holds none.
fn narrow_range(bounds: Option<Bounds<'_>>, index: usize) -> (f32, f32) {
    let (lower, upper) = Bounds::range(bounds, index);
    let (low, high) = (lower as f32, upper as f32);
    let inner_low = if f64::from(low) < lower { low.next_up() } else { low };
    let inner_high = if f64::from(high) > upper { high.next_down() } else { high };
    if inner_low <= inner_high { (inner_low, inner_high) } else { (low, low) }
}
