//! MPPI, as its users see it.

mod diffusion;

use diffusion_opt::problem::{Objective, from_fn};
use diffusion_opt::{Error, Mppi, MppiSettings, Stop};
use testbed::{Conformance, Family};

fn bowl() -> impl Objective {
    from_fn(3, |x, _| x.iter().map(|x| (x - 1.0).powi(2)).sum())
}

#[test]
fn conforms() {
    let cases = testbed::cases().into_iter().filter(|case| case.family == Family::Bounded).collect();
    let mut mppi = Mppi::default();
    let claims = Conformance { cases, max_iterations: 150, tolerance: 1e-5 };
    assert_eq!(claims.check(|problem, x, iterations| mppi.minimize(problem, x, iterations)), []);
}

#[test]
fn leaves_local_minima_from_most_seeds() {
    for mut case in testbed::cases().into_iter().filter(|case| case.family == Family::Multimodal) {
        let noise = case.bounds().unwrap().upper[0] / 2.0;
        let found = (0..10).filter(|&seed| {
            let settings = MppiSettings { samples: 256, noise, seed, ..MppiSettings::default() };
            let mut x = case.start.clone();
            let outcome = Mppi::new(settings).minimize(&mut case, &mut x, 200).unwrap();
            case.excess(outcome.cost).abs() < 1e-2
        });
        let found = found.count();
        assert!(found >= 8, "{found} of 10 on {}", case.name);
    }
}

#[test]
fn the_seed_decides_the_result_and_the_unit_of_cost_does_not() {
    let run = |seed, unit: f64| {
        let mut x = [0.0; 3];
        let mut scaled = from_fn(3, |x, _| unit * bowl().cost(x));
        Mppi::new(MppiSettings { seed, ..MppiSettings::default() })
            .minimize(&mut scaled, &mut x, 10)
            .unwrap();
        x
    };
    assert_eq!(run(1, 1.0), run(1, 1024.0));
    assert_ne!(run(1, 1.0), run(2, 1.0));
}

#[test]
fn uses_the_problems_noise_shape_and_batches() {
    struct Diagonal {
        batches: usize,
    }
    impl Objective for Diagonal {
        fn dimension(&self) -> usize {
            2
        }
        fn evaluate(&mut self, x: &[f64], _: &mut [f64]) -> f64 {
            x[0].powi(2) + (x[1] - 4.0).powi(2)
        }
        fn costs(&mut self, points: &[f64], costs: &mut [f64]) {
            self.batches += 1;
            for (x, cost) in points.chunks(2).zip(costs) {
                *cost = self.cost(x);
            }
        }
        fn shape_noise(&mut self, noise: &mut [f64]) {
            noise[1] = noise[0];
        }
    }
    let (mut problem, mut x) = (Diagonal { batches: 0 }, [0.0; 2]);
    Mppi::default().minimize(&mut problem, &mut x, 40).unwrap();
    assert_eq!((problem.batches, x[0]), (40, x[1]));
    assert!((x[0] - 2.0).abs() < 1e-2);
}

#[test]
fn stops_at_the_threshold() {
    let mut mppi = Mppi::new(MppiSettings { cost_threshold: 0.1, ..MppiSettings::default() });
    let outcome = mppi.minimize(&mut bowl(), &mut [0.0; 3], 100).unwrap();
    assert!(outcome.stop == Stop::Target && outcome.cost <= 0.1 && outcome.iterations < 20);
}

#[test]
fn iterations_allocate_nothing() {
    let mut mppi = Mppi::default();
    let [_, few, many] = [1, 1, 50].map(|iterations| {
        let solve = || {
            assert_eq!(mppi.minimize(&mut bowl(), &mut [0.0; 3], iterations).unwrap().iterations, iterations)
        };
        allocation_counter::measure(solve).count_total
    });
    assert_eq!(few, many);
}

#[test]
fn bad_settings_are_named() {
    let usual = MppiSettings::default();
    let refusal = |settings| Mppi::new(settings).minimize(&mut bowl(), &mut [0.0; 3], 1).unwrap_err();
    for (settings, expected) in [
        (MppiSettings { samples: 1, ..usual }, "samples"),
        (MppiSettings { noise: f64::NAN, ..usual }, "noise"),
        (MppiSettings { noise_decay: 1.5, ..usual }, "noise_decay"),
        (MppiSettings { temperature: 0.0, ..usual }, "temperature"),
    ] {
        assert!(matches!(refusal(settings), Error::Setting { name, .. } if name == expected));
    }
    assert!(matches!(refusal(MppiSettings { samples: usize::MAX, ..usual }), Error::TooLarge { .. }));
}
