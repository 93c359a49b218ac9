//! CMA-ES, as its users see it.

use cma_es::problem::{Objective, from_fn};
use cma_es::{CmaEs, CmaEsSettings, Error, Stop};
use testbed::{Conformance, Family};

fn sphere(x: &[f64]) -> f64 {
    x.iter().map(|x| x * x).sum()
}

/// Its axes are not the variables', and differ in length by over a thousand times.
fn ellipsoid(x: &[f64]) -> f64 {
    let term = |index: usize| {
        1e6_f64.powf(index as f64 / (x.len() - 1) as f64) * x[..=index].iter().sum::<f64>().powi(2)
    };
    (0..x.len()).map(term).sum()
}

#[test]
fn conforms() {
    let mut cases = testbed::cases();
    cases.retain(|case| case.family == Family::Bounded || case.name == "rosenbrock");
    let mut solver = CmaEs::default();
    let claims = Conformance { cases, max_iterations: 2000, tolerance: 1e-6 };
    assert_eq!(claims.check(|problem, x, iterations| solver.minimize(problem, x, iterations)), []);
}

/// The figures are the medians of seven seeds of the Python package `cma` 4.6, with `CMA_active` off. The rank-one
/// update does most of the work for the small population, and the rank-μ update for the large one.
#[test]
fn takes_about_as_many_evaluations_as_the_reference() {
    for (cost, population, theirs) in
        [(sphere as fn(&[f64]) -> f64, 10, 1520.0), (ellipsoid, 10, 6930.0), (ellipsoid, 80, 14_000.0)]
    {
        let mut counts = [0, 1, 2, 3, 4, 5, 6].map(|seed| {
            let settings = CmaEsSettings {
                population: Some(population),
                cost_threshold: 1e-9,
                seed,
                ..Default::default()
            };
            let outcome = CmaEs::new(settings)
                .minimize(&mut from_fn(10, |x, _| cost(x)), &mut [1.0; 10], 5000)
                .unwrap();
            assert_eq!(outcome.stop, Stop::Target);
            outcome.evaluations
        });
        counts.sort();
        println!("{counts:?} against {theirs}");
        assert!((0.8..1.2).contains(&(counts[3] as f64 / theirs)), "{counts:?} against {theirs}");
    }
}

#[test]
fn restarts_leave_local_minima_within_the_evaluations() {
    for mut case in testbed::cases().into_iter().filter(|case| case.family == Family::Multimodal) {
        let noise = case.bounds().unwrap().upper[0] / 2.0;
        let found = (0..10).filter(|&seed| {
            let settings =
                CmaEsSettings { noise, restarts: 20, max_evaluations: 30_000, seed, ..Default::default() };
            let mut x = case.start.clone();
            let outcome = CmaEs::new(settings).minimize(&mut case, &mut x, u64::MAX).unwrap();
            assert!(outcome.stop == Stop::Budget && outcome.evaluations <= 30_000, "{outcome:?}");
            case.excess(outcome.cost).abs() < 1e-2
        });
        let found = found.count();
        assert!(found >= 8, "{found} of 10 on {}", case.name);
    }
}

#[test]
fn finds_a_minimum_that_lies_on_many_bounds() {
    let wanted = |index: usize| [3.0, 0.5, -3.0][index % 3];
    let mut bowl = from_fn(12, |x, _| (0..12).map(|index| (x[index] - wanted(index)).powi(2)).sum())
        .with_bounds([-1.0; 12], [1.0; 12]);
    let mut x = [0.0; 12];
    CmaEs::default().minimize(&mut bowl, &mut x, 1000).unwrap();
    assert!((0..12).all(|index| (x[index] - wanted(index).clamp(-1.0, 1.0)).abs() < 1e-5), "{x:?}");
}

#[test]
fn the_seed_decides_the_result_and_the_unit_of_cost_does_not() {
    let run = |seed, unit: f64| {
        let (mut x, mut solver) = ([1.0; 3], CmaEs::new(CmaEsSettings { seed, ..Default::default() }));
        let mut problem = from_fn(3, |x, _| unit * sphere(x)).with_bounds([0.5, -1.0, -1.0], [2.0; 3]);
        solver.minimize(&mut problem, &mut x, 20).unwrap();
        x
    };
    assert_eq!(run(1, 1.0), run(1, 1024.0));
    assert_ne!(run(1, 1.0), run(2, 1.0));
}

#[test]
fn searches_only_the_span_of_the_noise_shape_in_batches() {
    struct Diagonal(Vec<usize>);
    impl Objective for Diagonal {
        fn dimension(&self) -> usize {
            100
        }
        fn evaluate(&mut self, x: &[f64], _: &mut [f64]) -> f64 {
            x[0].powi(2) + (x[99] - 4.0).powi(2)
        }
        fn costs(&mut self, points: &[f64], costs: &mut [f64]) {
            self.0.push(costs.len());
            points.chunks(100).zip(costs).for_each(|(x, cost)| *cost = self.cost(x));
        }
        fn shape_noise(&mut self, noise: &mut [f64]) {
            noise.fill(noise[0]);
        }
    }
    let (mut problem, mut x) = (Diagonal(Vec::new()), [0.0; 100]);
    CmaEs::default().minimize(&mut problem, &mut x, 50).unwrap();
    assert!(x.iter().all(|&value| value == x[0]) && (x[0] - 2.0).abs() < 1e-3, "{x:?}");
    // That is the population for one dimension.
    assert!(!problem.0.is_empty() && problem.0.iter().all(|&size| size == 4));
}

#[test]
fn ends_by_itself_where_there_is_nothing_to_find() {
    let stop = |cost: fn(&[f64]) -> f64, reach: f64| {
        let (mut problem, mut x) =
            (from_fn(2, |x, _| cost(x)).with_bounds([-reach; 2], [reach; 2]), [0.0; 2]);
        let outcome = CmaEs::default().minimize(&mut problem, &mut x, 100_000).unwrap();
        assert!(outcome.cost == cost(&x) && outcome.cost.is_finite());
        outcome.stop
    };
    assert_eq!(stop(|_| 1.0, f64::INFINITY), Stop::Progress);
    assert_eq!(stop(|x| x[0], f64::INFINITY), Stop::Stalled);
    assert_eq!(stop(|x| if x == [0.0; 2] { 0.0 } else { f64::NAN }, f64::INFINITY), Stop::Step);
    assert_eq!(stop(sphere, 0.0), Stop::Step);
}

#[test]
fn bad_settings_are_named() {
    let usual = CmaEsSettings::default();
    let refusal = |settings, size| {
        CmaEs::new(settings)
            .minimize(&mut from_fn(size, |x, _| sphere(x)), &mut vec![0.0; size], 1)
            .unwrap_err()
    };
    for (settings, expected) in [
        (CmaEsSettings { population: Some(1), ..usual }, "population"),
        (CmaEsSettings { noise: 0.0, ..usual }, "noise"),
        (CmaEsSettings { cost_threshold: f64::NAN, ..usual }, "cost_threshold"),
        (CmaEsSettings { step_tolerance: -1.0, ..usual }, "step_tolerance"),
    ] {
        assert!(matches!(refusal(settings, 3), Error::Setting { name, .. } if name == expected));
    }
    assert!(matches!(
        refusal(CmaEsSettings { population: Some(usize::MAX), ..usual }, 3),
        Error::TooLarge { .. }
    ));
    assert!(matches!(refusal(usual, 3000), Error::TooLarge { .. }));
}
