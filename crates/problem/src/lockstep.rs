//! Problems that are evaluated at sixteen points at once, one in each lane of a [`Block`].
//!
//! Solvers call `evaluate` inside their own dispatch, so it must be `#[inline(always)]`.

use lanes::{Block, Simd};

use crate::Bounds;

/// [`LeastSquares`](crate::LeastSquares) across lanes.
pub trait LockstepLeastSquares {
    /// How many variables each lane has.
    fn dimension(&self) -> usize;

    /// How many residuals each lane has.
    fn residual_count(&self) -> usize;

    /// Overwrites all of `residuals` and of `jacobian`, which has one row after another, a row for
    /// each residual. Mark it `#[inline(always)]`.
    fn evaluate<S: Simd>(&mut self, simd: S, x: &[Block], residuals: &mut [Block], jacobian: &mut [Block]);

    /// The box that all lanes keep to.
    fn bounds(&self) -> Option<Bounds<'_>> {
        None
    }
}

/// [`Objective`](crate::Objective) across lanes.
pub trait LockstepObjective {
    /// How many variables each lane has.
    fn dimension(&self) -> usize;

    /// Returns each lane's cost, and overwrites all of `gradient`. Mark it `#[inline(always)]`.
    fn evaluate<S: Simd>(&mut self, simd: S, x: &[Block], gradient: &mut [Block]) -> Block;

    /// The box that all lanes keep to.
    fn bounds(&self) -> Option<Bounds<'_>> {
        None
    }
}

impl<T: LockstepLeastSquares + ?Sized> LockstepLeastSquares for &mut T {
    #[inline(always)]
    fn dimension(&self) -> usize {
        (**self).dimension()
    }
    #[inline(always)]
    fn residual_count(&self) -> usize {
        (**self).residual_count()
    }
    #[inline(always)]
    fn evaluate<S: Simd>(&mut self, simd: S, x: &[Block], residuals: &mut [Block], jacobian: &mut [Block]) {
        (**self).evaluate(simd, x, residuals, jacobian);
    }
    fn bounds(&self) -> Option<Bounds<'_>> {
        (**self).bounds()
    }
}

impl<T: LockstepObjective + ?Sized> LockstepObjective for &mut T {
    #[inline(always)]
    fn dimension(&self) -> usize {
        (**self).dimension()
    }
    #[inline(always)]
    fn evaluate<S: Simd>(&mut self, simd: S, x: &[Block], gradient: &mut [Block]) -> Block {
        (**self).evaluate(simd, x, gradient)
    }
    fn bounds(&self) -> Option<Bounds<'_>> {
        (**self).bounds()
    }
}
