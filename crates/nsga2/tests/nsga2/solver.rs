//! Whole solves.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::Mutex;

use argmin::core::Executor;
use nsga2::problem::Iterate;
use nsga2::{Closure, Nsga2, Nsga2Settings, Stop, from_fn, hypervolume, minimize};
use testbed::{FrontCase, FrontConformance, front_cases};

fn case(name: &str) -> FrontCase {
    front_cases().into_iter().find(|case| case.name == name).unwrap()
}

#[test]
fn it_conforms() {
    let mut solver = Nsga2::default();
    let conformance = FrontConformance { cases: front_cases(), max_iterations: 800, tolerance: 0.1 };
    let failures = conformance.check(|problem, generations| {
        let solution = solver.minimize(problem, &[], generations)?;
        Ok((solution.front.iter().map(|member| member.x.to_vec()).collect(), solution.outcome))
    });
    assert_eq!(failures, []);
}

/// The figures are pymoo 0.6.2's best of three seeds, for the same 25,000 evaluations.
#[test]
fn hypervolume_is_above_pymoos() {
    for (name, theirs) in
        [("zdt1", 0.86992), ("zdt3", 1.10330), ("dtlz5", 0.13380), ("bnh", 6461.4), ("srn", 35130.1)]
    {
        let mut case = case(name);
        let front = Nsga2::default().minimize(&mut case, &[], 249).unwrap().front;
        let ours = hypervolume(front.objectives(), &case.reference).unwrap();
        assert!(ours > theirs, "{ours} on {name}");
    }
}

#[test]
fn five_objectives_reach_each_of_their_minima() {
    let distances = |x: &[f64]| -> [f64; 5] {
        std::array::from_fn(|k| (x[0] - (k as f64).cos()).hypot(x[1] - (k as f64).sin()))
    };
    let front = minimize([-3.0; 2], [3.0; 2], distances).unwrap();
    assert!((0..5).all(|k| front.iter().any(|member| member.objectives[k] < 0.03)));
}

#[test]
fn the_seed_fixes_the_result_and_the_threads_do_not() {
    let solve = |threads, seed| {
        let used = Mutex::new(HashSet::new());
        let mut problem = from_fn([0.0; 3], [1.0; 3], |x| {
            // Slow enough to be worth threads.
            std::thread::sleep(std::time::Duration::from_micros(100));
            used.lock().unwrap().insert(rayon::current_thread_index());
            [x[0] + x[2], 1.0 - x[0] + x[1]]
        });
        let mut solver = Nsga2::new(Nsga2Settings { population: 71, seed, ..Default::default() });
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let solution = pool.install(|| solver.minimize(&mut problem, &[], 6)).unwrap();
        assert_eq!(used.lock().unwrap().len() > 1, threads > 1);
        solution
    };
    let alone = solve(1, 0);
    assert!(alone == solve(4, 0) && alone != solve(4, 1));
}

#[test]
fn the_first_population_is_the_starts_and_a_latin_hypercube() {
    let mut problem = from_fn([0.0, -10.0], [10.0, 0.0], |x| [x[0], x[1]]);
    let mut solver = Nsga2::new(Nsga2Settings { population: 12, ..Default::default() });
    solver.minimize(&mut problem, &[3.0, -4.0, 99.0, -99.0], 0).unwrap();
    let points = solver.population().iter().map(|member| member.x);
    let (starts, drawn): (Vec<_>, Vec<_>) = points.partition(|&x| x == [3.0, -4.0] || x == [10.0, -10.0]);
    assert_eq!((starts.len(), drawn.len()), (2, 10));
    for variable in 0..2 {
        assert_eq!(drawn.iter().map(|x| x[variable].floor() as i32).collect::<HashSet<_>>().len(), 10);
    }
}

#[test]
fn the_best_of_too_many_starts_survive() {
    let mut solver = Nsga2::new(Nsga2Settings { population: 2, ..Default::default() });
    let solution = solver.minimize(&mut from_fn([0.0], [9.0], |x| [x[0]]), &[5.0, 2.0, 7.0, 1.0], 0).unwrap();
    assert_eq!((solver.population().points(), solution.outcome.evaluations), (&[1.0, 2.0][..], 4));
}

#[test]
fn a_watcher_sees_each_generation_and_can_stop() {
    let mut seen = Vec::new();
    let solution =
        Nsga2::default().minimize_watching(&mut case("zdt1"), &[], 50, |generation, population| {
            seen.push((generation, population.len()));
            if generation == 2 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
    let outcome = solution.unwrap().outcome;
    assert_eq!(seen, [(0, 100), (1, 100), (2, 100)]);
    assert_eq!((outcome.stop, outcome.iterations, outcome.evaluations), (Stop::Interrupted, 2, 300));
}

#[test]
fn a_repair_comes_before_objectives_and_constraints() {
    let mut problem = from_fn([0.0; 2], [1.0; 2], |x| [x[0], x[1]])
        .with_repair(|x| x[1] = 1.0 - x[0])
        .with_constraints(|x| [(x[0] + x[1] - 1.0).abs() - 1e-12, x[0] - 0.5]);
    let front = Nsga2::default().minimize(&mut problem, &[], 20).unwrap().front;
    assert_eq!((front.len(), front.points()), (100, front.objectives()));
    assert!(front.iter().all(|member| member.x[0] <= 0.5 && member.x[1] == 1.0 - member.x[0]));
}

#[test]
fn violation_leads_the_way_where_objectives_are_undefined() {
    let mut problem = Closure::new([0.0; 4], [1.0; 4], 2, |x, objectives| {
        let violation = x[1..].iter().map(|x| (x - 0.3).abs()).sum::<f64>() - 0.01;
        objectives.copy_from_slice(&if violation > 0.0 { [f64::NAN; 2] } else { [x[0], -x[0]] });
        violation
    });
    assert_eq!(Nsga2::default().minimize(&mut problem, &[], 100).unwrap().front.len(), 100);
}

#[test]
fn argmins_executor_gives_the_same_front() {
    let direct = Nsga2::default().minimize(&mut case("bnh"), &[], 10).unwrap();
    let executor = Executor::new(case("bnh"), Nsga2::default());
    let result = executor.configure(|state: Iterate| state.start(Vec::new(), 10)).run().unwrap();
    assert_eq!((&result.state.x[..], result.state.outcome), (direct.front.points(), direct.outcome));
}

#[test]
fn generations_allocate_only_to_grow_their_buffers() {
    let (mut case, mut solver) = (case("dtlz2"), Nsga2::default());
    let mut solve = || assert!(solver.minimize(&mut case, &[], 200).is_ok());
    solve();
    // What remains is the executor's state, and the front that is returned.
    assert!(allocation_counter::measure(solve).count_total < 50);
}
