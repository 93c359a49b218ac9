//! What every optimizer of several objectives owes its caller.

use problem::{Bounds, Error, MultiObjective, Outcome};

use super::constrained::case;
use super::{Formula, FrontCase, feasible};
use crate::conformance::{Failure, Verdict, check_accounts, require};
use crate::counted::is_inside;

/// What an optimizer of several objectives claims to solve.
///
/// [`check`](Self::check) holds it to that, and to what all must do: keep to bounds and to the budget,
/// count truly, repeat itself, keep repairs, survive undefined values, refuse a bad box, and return
/// only feasible points of which none dominates another.
#[derive(Clone, Debug)]
pub struct FrontConformance {
    /// The problems whose fronts it finds.
    pub cases: Vec<FrontCase>,
    /// The iterations that it may take on each.
    pub max_iterations: u64,
    /// Each landmark needs a point that is no more than this worse in any objective, as a share of the
    /// way from the landmarks' best value to the reference.
    pub tolerance: f64,
}

/// The variables of each point of a front, and how the solve went.
type Found = (Vec<Vec<f64>>, Outcome);
type Optimizer<'a> = dyn FnMut(&mut dyn MultiObjective, u64) -> Result<Found, Error> + 'a;

impl FrontConformance {
    /// Runs every check, and returns what failed. `optimizer` takes the problem and the most iterations
    /// that it may run, and returns the variables of each point of its front.
    #[must_use]
    pub fn check(
        &self,
        mut optimizer: impl FnMut(&mut dyn MultiObjective, u64) -> Result<(Vec<Vec<f64>>, Outcome), Error>,
    ) -> Vec<Failure> {
        let optimizer: &mut Optimizer = &mut optimizer;
        let mut failures = Vec::new();
        let mut judge = |case: &FrontCase, verdict: Verdict| {
            failures.extend(verdict.err().map(|fault| Failure { case: case.name, fault }));
        };
        let undefined = line("undefined", |x, f| {
            feasible(f, [(x[0] - 0.2).sqrt(), if x[0] > 0.9 { f64::NEG_INFINITY } else { 1.0 - x[0] }]);
            if x[0] > 0.8 && x[0] <= 0.9 { f64::NAN } else { 0.0 }
        });
        let narrow = line("narrow", |x, f| feasible(f, [x[0], 1.0 - x[0]]) + (x[1] - 0.3).abs() - 1e-3);
        for case in self.cases.iter().chain([&undefined, &narrow]) {
            judge(case, self.finds_front(optimizer, case));
        }
        let impossible = line("impossible", |x, f| feasible(f, [x[0], x[1]]) + 1.0 + x[0]);
        let flat = line("flat", |_, f| feasible(f, [1.0; 2]));
        for (case, iterations) in [(&impossible, 3), (&flat, 3), (&undefined, 0), (&undefined, 1)] {
            judge(case, run(optimizer, case, |_| (), iterations).map(drop));
        }
        let repaired = FrontCase { name: "repaired", ..narrow.clone() };
        let kept = run(optimizer, &repaired, |x| x[1] = 0.3, 0).and_then(|(front, _)| {
            require(!front.is_empty() && front.iter().all(|x| x[1] == 0.3), || "lost the repairs".into())
        });
        judge(&repaired, kept);
        for (upper, flaw) in [
            (&[1.0][..], "is too short"),
            (&[1.0, -1.0, 2.0], "is below the lower"),
            (&[f64::NAN, 1.0, 2.0], "is NaN"),
        ] {
            let result = optimizer(&mut FrontCase { upper: upper.to_vec(), ..flat.clone() }, 3);
            judge(&flat, require(result.is_err(), || format!("took an upper bound that {flaw}")));
        }
        failures
    }

    fn finds_front(&self, optimizer: &mut Optimizer, case: &FrontCase) -> Verdict {
        let found = run(optimizer, case, |_| (), self.max_iterations)?;
        let [front, landmarks] = [&found.0, &case.landmarks].map(|points| objectives(case, points));
        let extent = |k: usize| landmarks.iter().map(|f| case.reference[k] - f[k]).fold(0.0, f64::max);
        for landmark in &landmarks {
            let is_near =
                |f: &Vec<f64>| (0..f.len()).all(|k| f[k] <= landmark[k] + self.tolerance * extent(k));
            require(front.iter().any(is_near), || format!("missed the front at {landmark:?}"))?;
        }
        let again = run(optimizer, case, |_| (), self.max_iterations)?;
        require(again == found, || "gave another front the second time".into())
    }
}

/// The first variable trades one objective for the other, and the third is fixed.
fn line(name: &'static str, formula: Formula) -> FrontCase {
    case(name, [[0.0, 0.0, 2.0], [1.0, 1.0, 2.0]], [1.1; 2], &[[0.25, 0.3, 2.0], [0.75, 0.3, 2.0]], formula)
}

fn objectives(case: &FrontCase, points: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let mut all = vec![case.reference.clone(); points.len()];
    for (x, objectives) in points.iter().zip(&mut all) {
        case.values(x, objectives);
    }
    all
}

/// One run, with the checks that hold however it ends.
fn run(
    optimizer: &mut Optimizer,
    case: &FrontCase,
    repair: fn(&mut [f64]),
    iterations: u64,
) -> Verdict<Found> {
    let mut watched = Watched { case, repair, evaluations: 0, strays: 0 };
    let (front, outcome) = optimizer(&mut watched, iterations).map_err(|error| format!("failed: {error}"))?;
    check_accounts(&outcome, iterations, watched.strays)?;
    require(outcome.evaluations == watched.evaluations, || {
        format!("reported {} evaluations, but made {}", outcome.evaluations, watched.evaluations)
    })?;
    let mut values = case.reference.clone();
    for x in &front {
        let fits = x.len() == case.lower.len() && is_inside(Some(case.bounds()), x);
        require(fits, || format!("returned {x:?}, which is out of bounds"))?;
        let is_feasible = case.values(x, &mut values) <= 0.0 && values.iter().all(|value| value.is_finite());
        require(is_feasible, || format!("returned {x:?}, which is not feasible"))?;
    }
    let all = objectives(case, &front);
    for b in &all {
        let dominates = |a: &Vec<f64>| a != b && a.iter().zip(b).all(|(a, b)| a <= b);
        require(!all.iter().any(dominates), || format!("returned {b:?}, and a point that dominates it"))?;
    }
    Ok((front, outcome))
}

struct Watched<'a> {
    case: &'a FrontCase,
    repair: fn(&mut [f64]),
    evaluations: u64,
    strays: u64,
}

impl MultiObjective for Watched<'_> {
    fn bounds(&self) -> Bounds<'_> {
        self.case.bounds()
    }

    fn objective_count(&self) -> usize {
        self.case.objective_count()
    }

    fn evaluate(&mut self, x: &mut [f64], objectives: &mut [f64]) -> f64 {
        self.evaluations += 1;
        self.strays += u64::from(!is_inside(Some(self.bounds()), x));
        (self.repair)(x);
        self.case.values(x, objectives)
    }
}
