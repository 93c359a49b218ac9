//! One iteration with no branch, for a loop that runs elsewhere.

use lanes::Ordered;
use problem::{Bounds, Error};

use super::model::{Damping, Model, Shape};
use crate::elementwise::replace;

/// One iteration of [`Lm`](crate::Lm) as a formula on a flat state, in any kind of number. It has no
/// branches, so it can be recorded for a GPU.
///
/// A state is the variables, their cost ½‖r‖², and then the damping and the linear model.
#[derive(Clone, Debug)]
pub struct LmStep<'a, T> {
    model: Model<T>,
    shape: Shape,
    bounds: Bounds<'a>,
    damping: Damping,
}

impl<'a, T: Copy + Default> LmStep<'a, T> {
    /// For `residuals` residuals, of as many variables as there are bounds.
    pub fn new(residuals: usize, bounds: Bounds<'a>, damping: Damping) -> Result<Self, Error> {
        damping.check()?;
        let shape = Shape { rows: residuals, columns: bounds.lower.len() };
        bounds.check(shape.columns)?;
        let mut model = Model::default();
        model.reset(&vec![T::default(); shape.columns], residuals)?;
        Ok(Self { model, shape, bounds, damping })
    }

    /// The state at `x`, which has not been evaluated. Its first iteration does only that.
    pub fn begin<R: Ordered<Stored = T>>(&mut self, token: R::Token, x: &[T]) -> Vec<T> {
        let known = |value| R::splat(token, value).store();
        let standing = [f64::INFINITY, self.damping.initial * self.damping.factor].map(known);
        x.iter().copied().chain(standing).chain(self.model.kept().map(|_| known(0.0))).collect()
    }

    /// Tries a step, and takes it if it is good. `evaluate` is given the variables, and writes the
    /// residuals and their Jacobian by rows.
    ///
    /// # Panics
    /// If `state` is shorter than [`Self::begin`] makes it.
    #[inline(always)]
    pub fn advance<R: Ordered<Stored = T>>(
        &mut self,
        token: R::Token,
        state: &mut [T],
        evaluate: impl FnOnce(&[T], &mut [T], &mut [T]),
    ) {
        let Self { model, shape, bounds, .. } = self;
        let (x, [cost, damping, kept @ ..]) = state.split_at_mut(shape.columns) else {
            panic!("the state has no cost and damping");
        };
        model.kept().zip(&*kept).for_each(|(entry, &value)| *entry = value);
        for (entries, values) in [(&mut model.lower, bounds.lower), (&mut model.upper, bounds.upper)] {
            entries
                .iter_mut()
                .zip(values)
                .for_each(|(entry, &value)| *entry = R::splat(token, value).store());
        }
        let proposal = model.propose(*shape, x, R::load(token, damping), R::splat(token, 1.0));
        evaluate(&model.trial.x, &mut model.trial.residuals, &mut model.trial.jacobian);
        let trial_cost: R = model.trial_cost(token, *shape);
        let accepted = trial_cost.less(proposal.cost_to_beat(R::load(token, cost)));
        model.accept::<R>(token, *shape, x, accepted);
        replace(accepted, cost, trial_cost);
        *damping = self.damping.after(R::load(token, damping), accepted).store();
        model.kept().zip(kept).for_each(|(entry, value)| *value = *entry);
    }
}
