use lanes::{Block, LANES, Simd, set_lanes};
use lm_lbfgs::problem::{Bounds, LeastSquares, LockstepLeastSquares, LockstepObjective, Objective};
use lm_lbfgs::{Error, LockstepLbfgs, LockstepLm, Outcome, Stop};
use testbed::Case;

use crate::lm::Linear;
use crate::{assert_iterations_allocate_nothing, named};

/// A scalar problem, evaluated lane by lane. It takes up to 16 variables and residuals.
struct EachLane<P>(P);

fn lane_of(x: &[Block], lane: usize) -> [f64; 16] {
    std::array::from_fn(|j| x.get(j).map_or(0.0, |block| block[lane].into()))
}

fn set_lane(blocks: &mut [Block], lane: usize, values: &[f64]) {
    blocks.iter_mut().zip(values).for_each(|(block, &value)| block[lane] = value as f32);
}

impl<P: LeastSquares> LockstepLeastSquares for EachLane<P> {
    fn dimension(&self) -> usize {
        self.0.dimension()
    }
    fn residual_count(&self) -> usize {
        self.0.residual_count()
    }
    fn evaluate<S: Simd>(&mut self, _: S, x: &[Block], residuals: &mut [Block], jacobian: &mut [Block]) {
        let (values, slopes) = (&mut [0.0; 16][..residuals.len()], &mut [0.0; 256][..jacobian.len()]);
        for lane in 0..LANES {
            self.0.evaluate(&lane_of(x, lane)[..x.len()], values, slopes);
            set_lane(residuals, lane, values);
            set_lane(jacobian, lane, slopes);
        }
    }
    fn bounds(&self) -> Option<Bounds<'_>> {
        self.0.bounds()
    }
}

impl<P: Objective> LockstepObjective for EachLane<P> {
    fn dimension(&self) -> usize {
        self.0.dimension()
    }
    fn evaluate<S: Simd>(&mut self, _: S, x: &[Block], gradient: &mut [Block]) -> Block {
        let slopes = &mut [0.0; 16][..x.len()];
        Block::from_fn(|lane| {
            let cost = self.0.evaluate(&lane_of(x, lane)[..x.len()], slopes);
            set_lane(gradient, lane, slopes);
            cost as f32
        })
    }
    fn bounds(&self) -> Option<Bounds<'_>> {
        self.0.bounds()
    }
}

/// Sixteen points near the usual start.
fn seeds(case: &Case) -> Vec<Block> {
    let near =
        |(j, &x): (usize, &f64)| Block::from_fn(|lane| x as f32 + 0.1 * ((7 * lane + 3 * j) as f32).sin());
    case.start.iter().enumerate().map(near).collect()
}

/// The outcome, each lane's cost, and the lanes that converged.
type Solved = Result<(Outcome, Block, u32), Error>;
type Solve = fn(&Case, &mut [Block], usize) -> Solved;

fn by_lm(case: &Case, x: &mut [Block], wanted: usize) -> Solved {
    let mut solver = LockstepLm::default();
    solver.settings.wanted = wanted;
    Ok((solver.minimize(&mut EachLane(case.clone()), x, 400)?, solver.costs(), solver.converged()))
}

fn by_lbfgs(case: &Case, x: &mut [Block], wanted: usize) -> Solved {
    let mut solver = LockstepLbfgs::default();
    solver.settings.wanted = wanted;
    Ok((solver.minimize(&mut EachLane(case.clone()), x, 400)?, solver.costs(), solver.converged()))
}

const BOTH: [Solve; 2] = [by_lm, by_lbfgs];

#[test]
fn every_lane_finds_the_minimum_and_reports_its_cost() {
    let squares = named(&["rosenbrock", "helical-valley", "bard", "powell-singular", "broyden-tridiagonal"]);
    let all = [squares.clone(), named(&["hs4", "hs5", "hs45"])].concat();
    for (solve, cases) in BOTH.into_iter().zip([squares, all]) {
        for mut case in cases {
            let mut x = seeds(&case);
            let (outcome, costs, _) = solve(&case, &mut x, LANES).unwrap();
            assert_ne!(outcome.stop, Stop::Budget, "{}", case.name);
            for lane in 0..LANES {
                let cost = case.cost(&lane_of(&x, lane)[..x.len()]);
                assert!(case.excess(cost).abs() < 1e-5, "{cost} in lane {lane} of {}", case.name);
                assert!((cost - f64::from(costs[lane])).abs() < 1e-6);
            }
        }
    }
}

#[test]
fn stops_when_enough_lanes_have_converged_and_leaves_them_alone() {
    let case = testbed::case("rosenbrock").unwrap();
    for solve in BOTH {
        let (mut early, mut late) = (seeds(&case), seeds(&case));
        let (first, _, converged) = solve(&case, &mut early, 2).unwrap();
        let (last, ..) = solve(&case, &mut late, LANES).unwrap();
        assert!(
            first.stop == Stop::Target && first.iterations < last.iterations && converged.count_ones() >= 2
        );
        assert!(set_lanes(converged).all(|lane| lane_of(&early, lane) == lane_of(&late, lane)));
    }
}

#[test]
fn an_undefined_lane_does_not_touch_the_others() {
    let case = testbed::case("rosenbrock").unwrap();
    for solve in BOTH {
        let (mut usual, mut spoilt) = (seeds(&case), seeds(&case));
        spoilt[0][5] = 1e30;
        solve(&case, &mut usual, LANES).unwrap();
        let (outcome, costs, converged) = solve(&case, &mut spoilt, LANES).unwrap();
        assert_eq!(
            (outcome.stop, costs[5], converged & 1 << 5, spoilt[0][5]),
            (Stop::Stalled, f32::INFINITY, 0, 1e30)
        );
        assert!((0..LANES).all(|lane| lane == 5 || lane_of(&usual, lane) == lane_of(&spoilt, lane)));
    }
}

#[test]
fn bad_input_is_refused() {
    let case = testbed::case("rosenbrock").unwrap();
    for solve in BOTH {
        let refusal =
            |value, length, wanted| solve(&case, &mut vec![Block::splat(value); length], wanted).unwrap_err();
        assert_eq!(refusal(1e30, 2, 1), Error::UndefinedAtStart);
        assert!(matches!(refusal(f32::NAN, 2, 1), Error::StartNotFinite { index: 0, .. }));
        assert!(matches!(refusal(0.0, 3, 1), Error::Length { found: 3, expected: 2, .. }));
        assert!(matches!(refusal(0.0, 2, 0), Error::Empty { .. }));
        assert!(matches!(refusal(0.0, 2, 17), Error::TooLarge { .. }));
    }
}

/// The nearest `f32` to the first bound is above it.
fn underdetermined() -> Linear {
    Linear { matrix: vec![10.0, 1.0, 0.0, 5.0, 0.0, 1.0], target: vec![4.0, 2.0], upper: vec![0.1, 9.0, 9.0] }
}

#[test]
fn held_variables_stay_within_their_exact_bounds() {
    let (mut solver, mut x) = (LockstepLm::default(), [Block::from_fn(|lane| -0.1 * lane as f32); 3]);
    let outcome = solver.minimize(&mut EachLane(underdetermined()), &mut x, 10).unwrap();
    assert_eq!(outcome.stop, Stop::Target);
    assert!(x[0].iter().all(|&value| (0.0999..=0.1).contains(&f64::from(value))), "{x:?}");
}

#[test]
fn iterations_allocate_nothing() {
    let (mut lm, mut lines) = (LockstepLm::default(), EachLane(underdetermined()));
    lm.settings.damping.initial = 1e8;
    assert_iterations_allocate_nothing(10, |iterations| {
        lm.minimize(&mut lines, &mut [Block::default(); 3], iterations).unwrap()
    });
    let (mut lbfgs, mut bowl) =
        (LockstepLbfgs::default(), EachLane(lm_lbfgs::problem::SumOfSquares::new(lines.0)));
    lbfgs.settings.max_step = 0.01;
    assert_iterations_allocate_nothing(20, |iterations| {
        lbfgs.minimize(&mut bowl, &mut [Block::default(); 3], iterations).unwrap()
    });
}
