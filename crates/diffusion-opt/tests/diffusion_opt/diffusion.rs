//! Model-based diffusion, as its users see it.

use diffusion_opt::problem::Objective;
use diffusion_opt::{Diffusion, DiffusionSettings, Error, Stop};
use testbed::Family;

/// The least `2x + y` within `radius` of the origin, by a norm that is not smooth.
struct Diamond {
    radius: f64,
    batches: Vec<usize>,
}

impl Objective for Diamond {
    fn dimension(&self) -> usize {
        2
    }
    fn evaluate(&mut self, x: &[f64], _: &mut [f64]) -> f64 {
        2.0 * x[0] + x[1]
    }
    fn costs_and_violations(&mut self, points: &[f64], costs: &mut [f64], violations: &mut [f64]) {
        self.batches.push(costs.len());
        self.costs(points, costs);
        for (x, violation) in points.chunks(2).zip(violations) {
            *violation = x[0].abs() + x[1].abs() - self.radius;
        }
    }
}

#[test]
fn finds_the_global_basin_from_most_seeds() {
    for mut case in testbed::cases().into_iter().filter(|case| case.family == Family::Multimodal) {
        let noise = case.bounds().unwrap().upper[0] / 2.0;
        let found = (0..10).filter(|&seed| {
            let mut x = case.start.clone();
            // A wide run finds the basin, and a narrow one its bottom.
            let [_, outcome] = [noise, noise / 30.0].map(|noise| {
                let settings =
                    DiffusionSettings { beta: [3e-2, 1e-8], noise, seed, ..DiffusionSettings::default() };
                Diffusion::new(settings).minimize(&mut case, &mut x).unwrap()
            });
            case.excess(outcome.cost).abs() < 5e-2
        });
        let found = found.count();
        assert!(found >= 8, "{found} of 10 on {}", case.name);
    }
}

#[test]
fn the_multiplier_rises_until_the_constraint_holds() {
    let (mut problem, mut x) = (Diamond { radius: 1.0, batches: Vec::new() }, [3.0, 3.0]);
    let mut solver = Diffusion::new(DiffusionSettings { multiplier: 0.0, ..DiffusionSettings::default() });
    let outcome = solver.minimize(&mut problem, &mut x).unwrap();
    assert!(solver.violation() == 0.0 && x[0].abs() + x[1].abs() <= 1.0);
    assert!(outcome.cost < -1.95, "{x:?}");
}

#[test]
fn follows_the_sample_schedule_and_says_when_nothing_is_feasible() {
    let mut problem = Diamond { radius: -1.0, batches: Vec::new() };
    let settings = DiffusionSettings { steps: 3, samples: [30, 10], ..DiffusionSettings::default() };
    let outcome = Diffusion::new(settings).minimize(&mut problem, &mut [0.5; 2]).unwrap();
    assert_eq!((outcome.stop, problem.batches), (Stop::Infeasible, vec![1, 30, 20, 10]));
}

#[test]
fn bad_settings_are_named() {
    let usual = DiffusionSettings::default();
    for (settings, expected) in [
        (DiffusionSettings { beta: [1.0, 0.1], ..usual }, "beta"),
        (DiffusionSettings { samples: [8, 1], ..usual }, "samples"),
        (DiffusionSettings { multiplier_rate: -1.0, ..usual }, "multiplier_rate"),
    ] {
        let refusal = Diffusion::new(settings).minimize(&mut super::bowl(), &mut [0.0; 3]).unwrap_err();
        assert!(matches!(refusal, Error::Setting { name, .. } if name == expected));
    }
}
