//! What every optimizer owes its caller.

use problem::{Error, Objective, Outcome};

use crate::case::{Case, Number};
use crate::counted::{Counted, is_inside, violation};
use crate::more_garbow_hillstrom::rosenbrock;

/// How far a solution may break a constraint.
const FEASIBLE: f64 = 1e-6;

/// A promise that an optimizer broke.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("on {case}, the optimizer {fault}")]
pub struct Failure {
    /// The problem's name.
    pub case: &'static str,
    /// What the optimizer did.
    pub fault: String,
}

/// What an optimizer claims to solve.
///
/// [`check`](Self::check) holds it to that, and to what all must do: keep to bounds and to the
/// budget, report the true cost and count, repeat itself, survive undefined costs, and refuse bad
/// starts. The problems for those are small sums of squares, so that any kind of optimizer can run them.
#[derive(Clone, Debug)]
pub struct Conformance {
    /// The problems whose minima it finds.
    pub cases: Vec<Case>,
    /// The iterations that it may take on each.
    pub max_iterations: u64,
    /// The greatest [`excess`](Case::excess) of a cost that counts as the minimum.
    pub tolerance: f64,
}

/// Runs the optimizer on a problem, from a point that it overwrites, for at most so many iterations.
type Optimizer<'a> = dyn FnMut(&mut Counted<Case>, &mut [f64], u64) -> Result<Outcome, Error> + 'a;
pub(crate) type Verdict<T = ()> = Result<T, String>;

impl Conformance {
    /// Runs every check, and returns what failed. `optimizer` takes the problem, the starting point,
    /// which it overwrites with the result, and the most iterations that it may run.
    #[must_use]
    pub fn check(
        &self,
        mut optimizer: impl FnMut(&mut Counted<Case>, &mut [f64], u64) -> Result<Outcome, Error>,
    ) -> Vec<Failure> {
        let optimizer: &mut Optimizer = &mut optimizer;
        let mut failures = Vec::new();
        let mut judge = |case: &Case, verdict: Verdict| {
            failures.extend(verdict.err().map(|fault| Failure { case: case.name, fault }));
        };
        for case in self.cases.iter().chain(&[boxed_bowl(), logarithm()]) {
            judge(case, self.finds_minimum(optimizer, case));
        }
        let cliff = Case::squares("cliff", &[2.0, 1.0], 1.0, |x| vec![above(1.0, x[0]), x[1]]);
        judge(&cliff, run(optimizer, &cliff, self.max_iterations, u64::MAX).map(drop));
        let valley = Case::squares("valley", &[-1.2, 1.0], 0.0, rosenbrock);
        for (iterations, evaluations) in
            [(0, u64::MAX), (1, u64::MAX), (3, u64::MAX), (self.max_iterations, 5)]
        {
            judge(&valley, run(optimizer, &valley, iterations, evaluations).map(drop));
        }
        for (case, start, flaw) in [
            (&valley, &[][..], "is empty"),
            (&valley, &[0.0; 3], "is too long"),
            (&valley, &[0.0, f64::NAN], "is NaN"),
            (&valley, &[f64::INFINITY, 0.0], "is infinite"),
            (&cliff, &[-1e9, 0.0], "has no defined cost anywhere near"),
        ] {
            let result = optimizer(&mut Counted::new(case.clone(), u64::MAX), &mut start.to_vec(), 3);
            judge(case, require(result.is_err(), || format!("took a start that {flaw}")));
        }
        failures
    }

    fn finds_minimum(&self, optimizer: &mut Optimizer, case: &Case) -> Verdict {
        let (x, outcome) = run(optimizer, case, self.max_iterations, u64::MAX)?;
        let broken = violation(&mut case.clone(), &x);
        require(broken <= FEASIBLE, || format!("broke a constraint by {broken:e}: {outcome:?}"))?;
        let reached = case.excess(outcome.cost).abs() <= self.tolerance;
        require(reached, || format!("missed the minimum of {}: {outcome:?}", case.minimum))?;
        let again = run(optimizer, case, self.max_iterations, u64::MAX)?;
        require(again == (x, outcome), || format!("gave {outcome:?}, and then {:?}", again.1))
    }
}

/// One run, with the checks that hold however it ends.
fn run(
    optimizer: &mut Optimizer,
    case: &Case,
    iterations: u64,
    evaluations: u64,
) -> Verdict<(Vec<f64>, Outcome)> {
    let (mut counted, mut x) = (Counted::new(case.clone(), evaluations), case.start.clone());
    let outcome = optimizer(&mut counted, &mut x, iterations).map_err(|error| format!("failed: {error}"))?;
    check_accounts(&outcome, iterations, counted.strays())?;
    require(is_inside(case.bounds(), &x), || format!("returned {x:?}, which is out of bounds"))?;
    let count = counted.evaluations();
    let counts_agree = outcome.evaluations.min(evaluations) == count;
    require(counts_agree, || format!("reported {} evaluations, but made {count}", outcome.evaluations))?;
    let cost = case.clone().cost(&x);
    let costs_agree = cost.is_finite() && (cost - outcome.cost).abs() <= 1e-9 * cost.abs().max(1.0);
    require(costs_agree, || format!("reported a cost of {}, at a point that costs {cost}", outcome.cost))?;
    Ok((x, outcome))
}

/// That the optimizer kept to the bounds, and to its iterations.
pub(crate) fn check_accounts(outcome: &Outcome, iterations: u64, strays: u64) -> Verdict {
    require(strays == 0, || format!("tried {strays} points that are out of bounds or not finite"))?;
    require(outcome.iterations <= iterations, || {
        format!("ran {} iterations of {iterations}", outcome.iterations)
    })
}

pub(crate) fn require(holds: bool, fault: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(fault()) }
}

/// The start is outside the box. At the minimum, (1, ½, 2, −1), one variable is on each kind of bound,
/// one is fixed, and the free one is coupled to them: clipping the unbounded minimum does not find it.
fn boxed_bowl() -> Case {
    Case::squares("boxed-bowl", &[-4.0, 0.0, 0.0, 0.5], 5.5, |x| {
        vec![x[0] - 3.0, x[0] + x[1] - x[2], x[1], x[3] + 2.0]
    })
    .within(&[-1.0, f64::NEG_INFINITY, 2.0, -1.0], &[1.0, f64::INFINITY, 2.0, f64::INFINITY])
}

/// A whole step from the start lands where the cost is undefined.
fn logarithm() -> Case {
    Case::squares("logarithm", &[0.8, 1.0], 0.0, |x| vec![(5.0 * above(0.0, x[0])).ln(), x[1]])
}

/// `x`, or NaN unless it is above `edge`.
fn above(edge: f64, x: Number) -> Number {
    if x.re > edge { x } else { Number::new(f64::NAN, f64::NAN) }
}
