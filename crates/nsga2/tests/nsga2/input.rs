//! Bad input, and input that is only odd.

use nsga2::{Error, Nsga2, Nsga2Settings, crowding, from_fn, hypervolume, minimize, non_dominated, thin};

fn solve(settings: Nsga2Settings, starts: &[f64]) -> Result<usize, Error> {
    let mut problem = from_fn([0.0; 2], [1.0; 2], |x| [x[0], 1.0 - x[0] + x[1]]);
    Ok(Nsga2::new(settings).minimize(&mut problem, starts, 5)?.front.len())
}

#[test]
fn bad_settings_are_named() {
    let usual = Nsga2Settings::default();
    for (settings, expected) in [
        (Nsga2Settings { population: 1, ..usual }, "population"),
        (Nsga2Settings { crossover_probability: 1.5, ..usual }, "crossover_probability"),
        (Nsga2Settings { crossover_index: -1.0, ..usual }, "crossover_index"),
        (Nsga2Settings { mutation_probability: Some(f64::NAN), ..usual }, "mutation_probability"),
        (Nsga2Settings { mutation_index: f64::INFINITY, ..usual }, "mutation_index"),
    ] {
        assert!(matches!(solve(settings, &[]), Err(Error::Setting { name, .. }) if name == expected));
    }
    assert!(matches!(
        solve(Nsga2Settings { population: usize::MAX, ..usual }, &[]),
        Err(Error::TooLarge { .. })
    ));
}

#[test]
fn bad_problems_and_starts_are_refused() {
    let both = |x: &[f64]| [x[0], -x[0]];
    assert!(matches!(minimize([], [], both), Err(Error::Empty { what: "variables" })));
    assert!(matches!(minimize([0.0], [1.0], |_| []), Err(Error::Empty { what: "objectives" })));
    assert!(matches!(minimize([0.0], [f64::INFINITY], both), Err(Error::Unbounded { index: 0, .. })));
    assert!(matches!(minimize([f64::MIN], [f64::MAX], both), Err(Error::Unbounded { .. })));
    assert!(matches!(solve(Nsga2Settings::default(), &[0.0; 3]), Err(Error::Ragged { .. })));
    let refusal = solve(Nsga2Settings::default(), &[0.0, 0.0, 0.0, f64::NAN]);
    assert!(matches!(refusal, Err(Error::StartNotFinite { index: 1, .. })));
}

#[test]
fn bad_tables_are_refused() {
    for width in [0, 2] {
        let rows = [1.0; 3];
        assert!(non_dominated(&rows, width).is_err() && crowding(&rows, width).is_err());
        assert!(thin(&rows, width, 1).is_err() && hypervolume(&rows, &vec![2.0; width]).is_err());
    }
    assert!(hypervolume(&[0.0], &[f64::NAN]).is_err());
}

#[test]
fn extreme_settings_run() {
    for population in [2, 3] {
        for (chance, index) in [(0.0, 0.0), (1.0, 0.0), (1.0, f64::MAX)] {
            let settings = Nsga2Settings {
                population,
                crossover_probability: chance,
                crossover_index: index,
                mutation_probability: Some(chance),
                mutation_index: index,
                seed: u64::MAX,
            };
            assert!((1..=population).contains(&solve(settings, &[]).unwrap()));
        }
    }
}

#[test]
fn a_box_of_one_point_has_a_front_of_one() {
    assert_eq!(minimize([2.0, 3.0], [2.0, 3.0], |x| [x[0], x[1]]).unwrap().objectives(), [2.0, 3.0]);
}

#[test]
fn one_objective_has_its_minimum_for_a_front() {
    let front = minimize([-5.0; 3], [5.0; 3], |x| [x.iter().map(|x| (x - 1.0).powi(2)).sum()]).unwrap();
    assert!(front.len() == 1 && front.objectives()[0] < 1e-5, "{front:?}");
}

#[test]
fn the_widest_box_is_kept_to() {
    let front = minimize([0.0; 2], [f64::MAX; 2], |x| {
        assert!(x.iter().all(|x| (0.0..=f64::MAX).contains(x)));
        [x[0], -x[0]]
    });
    assert_eq!(front.unwrap().len(), 100);
}

#[test]
fn what_is_undefined_everywhere_has_no_front() {
    assert!(minimize([0.0], [1.0], |x| [x[0], f64::NAN, 0.0]).unwrap().is_empty());
    let mut problem = from_fn([0.0], [1.0], |x| [x[0], -x[0]]).with_constraints(|_| [-1.0, f64::NAN]);
    let solution = Nsga2::default().minimize(&mut problem, &[], 3).unwrap();
    assert!(solution.front.is_empty() && solution.outcome.cost == f64::INFINITY);
}
