//! Costs, gradients and the metric, read out of the kernels by a few more entry points.

use gpu::{Device, Item, Pass};
use nalgebra::Isometry3;
use problem::Objective;

use super::{ACROSS, panda, shelf, states, tables_of, tool_pose};
use crate::gpu::backend::Search;
use crate::gpu::backend::ik::{KEPT, Purpose, Reaching};
use crate::gpu::backend::plan::Planning;
use crate::gpu::backend::source::THREADS;
use crate::optimise::Optimiser;
use crate::{Cell, IkRequest, Object, Request, Robot, Scene, Shape, State};

/// The outputs of each search's first wave, with `probe` added to its kernel and `entries` for its passes.
fn probe(searches: &[impl Search], probe: &str, entries: &[&'static str]) -> Vec<Vec<f64>> {
    let (device, mut found) = (Device::open().unwrap(), Vec::new());
    let passes: Vec<_> = entries.iter().map(|&entry| Pass { entry, width: 1 }).collect();
    // With the CPU's own weights.
    let source = searches[0].program().unwrap().0.replace("INSISTENCE * ", "");
    let kernel = device.compile(&(source + probe), &passes).unwrap();
    let items = searches.iter().map(|search| ((), Item { rows: 1, ..search.item(0) }));
    let streamed = device.stream(&kernel, items, |outputs| {
        let widen = |(_, range): ((), std::ops::Range<usize>)| {
            outputs.numbers[range].iter().map(|&value| value.into()).collect()
        };
        found.extend(outputs.items.into_iter().map(widen));
    });
    streamed.map(|()| found).unwrap()
}

/// Within a share of the largest that is expected.
#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], share: f64) {
    let tolerance = share * expected.iter().fold(1e-3, |most: f64, value| most.max(value.abs()));
    let is_close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(is_close && found.len() == expected.len(), "{found:?}\nis not\n{expected:?}");
}

/// The shelf, and each other kind of primitive, one with a margin of its own and one that may be touched.
fn cluttered(robot: Robot) -> Cell {
    let mut scene = shelf().scene;
    let shapes = [
        ("ball", Shape::Sphere { radius: 0.15 }, [-0.3, 0.3, 0.5], Some(0.03)),
        ("bar", Shape::Capsule { radius: 0.06, length: 0.8 }, [0.1, -0.4, 0.6], None),
        ("drum", Shape::Cylinder { radius: 0.2, length: 0.3 }, [-0.4, -0.3, 0.3], None),
    ];
    for (name, shape, position, margin) in shapes {
        let pose = Isometry3::new(position.into(), [0.4, 0.9, -0.3].into()).into();
        scene.add(Object { name: name.into(), shape, pose, margin }).unwrap();
    }
    scene
        .set_touch("bar", robot.model.links().iter().step_by(2).map(|link| link.name().into()).collect())
        .unwrap();
    Cell::new(robot, scene)
}

#[test]
#[ignore = "needs a GPU or lavapipe"]
fn the_cost_of_a_pose_and_of_collisions_is_the_cpu_s() {
    const PROBE: &str = "
    @compute @workgroup_size(1) fn probe(@builtin(workgroup_id) id: vec3u) {
        let task = task_of(rows[id.x]);
        let q = joints_at(task.near);
        let depth = collide(q, Query(rows[id.x].common_at, task.escape_cushion, 0u, 0u, 0.0));
        let both = with_pose_cost(q, aim_at(task.aim), depth);
        outputs[id.x].scores[0] = depth.cost;
        outputs[id.x].count = both.cost;
        outputs[id.x].solutions[0] = both.gradient;
    }";
    for robot in [Robot::clone(&panda()), Robot::built_in("ur5e").unwrap()] {
        let cell = cluttered(robot);
        // Each goal is a little off its state, so that neither part of the cost hides the other.
        let case = |q: Vec<f64>| {
            let pose = tool_pose(&cell.robot, &q.iter().map(|value| value + 0.005).collect::<Vec<_>>());
            (IkRequest { start: Some(q.clone()), ..IkRequest::new(pose.clone()) }, q, pose)
        };
        let cases: Vec<_> = states(&cell.robot).take(200).map(case).collect();
        let search = |(request, ..): &(_, _, _)| {
            Reaching::new(&cell, tables_of(&cell), request, Purpose::Answer).unwrap()
        };
        let rows = probe(&cases.iter().map(search).collect::<Vec<_>>(), PROBE, &["probe"]);
        assert!((20..190).contains(&rows.iter().filter(|row| row[1] > 0.0).count()));
        for ((_, q, pose), row) in cases.into_iter().zip(rows) {
            let mut gradient = vec![0.0; q.len()];
            let cost = Objective::evaluate(&mut cell.ik_problem(&[pose]).unwrap(), &q, &mut gradient);
            assert_close(&row[..1], &[cost], 1e-3);
            assert_close(&row[1 + KEPT..][..q.len()], &gradient, 2e-3);
        }
    }
}

/// The first guess with less time, as `settle` makes it. The guess itself has rates exactly on their limits,
/// where the metric jumps.
fn hurried(optimiser: &Optimiser) -> Vec<f64> {
    let mut x = optimiser.variables().to_vec();
    *x.last_mut().unwrap() -= 0.1;
    x
}

/// For each move, gives `check` a row's cost and the vector in its `x`, beside the CPU's problem.
fn compare_trajectories(
    cell: &Cell,
    moves: &[[Vec<f64>; 2]],
    entries: &[&'static str],
    check: impl Fn(f64, &[f64], &mut Optimiser),
) {
    const PROBE: &str = "
    @compute @workgroup_size(1) fn settle(@builtin(workgroup_id) id: vec3u) {
        states[id.x].control.samplings = SAMPLINGS;
        states[id.x].control.round = 1u;
        outputs[id.x].x[TIME][0] -= 0.1;
    }
    @compute @workgroup_size(1) fn show_gradient(@builtin(workgroup_id) id: vec3u) {
        outputs[id.x] = Output(states[id.x].costs[0].x, states[id.x].gradients[1]);
    }
    @compute @workgroup_size(1) fn show_direction(@builtin(workgroup_id) id: vec3u) {
        outputs[id.x].x = states[id.x].direction;
    }";
    let requests: Vec<_> =
        moves.iter().map(|[start, end]| Request::new(start.clone(), end.clone())).collect();
    let search = |request| Planning::new(cell, tables_of(cell), request).unwrap();
    let rows = probe(&requests.iter().map(search).collect::<Vec<_>>(), PROBE, entries);
    for (route, row) in moves.iter().zip(rows) {
        let ends = route.clone().map(State::at_rest);
        let mut optimiser = Optimiser::along(&cell.robot, &mut cell.checker(), route, ends.each_ref(), None);
        let (dof, free) = (cell.robot.dof(), optimiser.variables().len() - 1);
        check(
            row[0],
            &[&row[1 + 3 * dof..][..free], &[row[1 + (THREADS - 1) * dof]]].concat(),
            &mut optimiser,
        );
    }
}

#[test]
#[ignore = "needs a GPU or lavapipe"]
fn the_cost_of_a_trajectory_and_its_gradient_are_the_cpu_s() {
    // Some of these ends collide, so their depths are forgiven.
    let cell = cluttered(Robot::clone(&panda()));
    let ends: Vec<_> = ACROSS.map(Vec::from).into_iter().chain(states(&cell.robot).take(22)).collect();
    let entries = ["begin", "settle", "evaluate", "show_gradient"];
    compare_trajectories(&cell, ends.as_chunks().0, &entries, |cost, gradient, optimiser| {
        let (x, mut expected) = (hurried(optimiser), vec![0.0; gradient.len()]);
        let mut checker = cell.checker();
        let mut problem = optimiser.posed(&mut checker);
        // The CPU measures the cost from the least log T that it allows.
        let least = problem.bounds().unwrap().lower[x.len() - 1];
        assert_close(&[cost], &[problem.evaluate(&x, &mut expected) + least], 2e-3);
        assert_close(gradient, &expected, 1e-2);
    });
}

#[test]
#[ignore = "needs a GPU or lavapipe"]
fn clear_of_contacts_the_first_step_is_the_cpu_s() {
    let cell = Cell::new(panda(), Scene::new());
    let entries = ["begin", "settle", "evaluate", "descend", "show_direction"];
    compare_trajectories(&cell, &[ACROSS.map(Vec::from)], &entries, |_, direction, optimiser| {
        let (x, mut expected) = (hurried(optimiser), vec![0.0; direction.len()]);
        let mut checker = cell.checker();
        let mut problem = optimiser.posed(&mut checker);
        problem.evaluate(&x, &mut expected);
        problem.precondition(&mut expected);
        assert_close(direction, &expected, 2e-2);
    });
}
