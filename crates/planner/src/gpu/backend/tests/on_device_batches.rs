//! Whole batches.

use std::sync::{Arc, LazyLock};

use gpu::Device;
use nalgebra::{Isometry3, Vector3};

use super::{ACROSS, panda, shelf, states, tables_of, tool_pose};
use crate::gpu::backend::plan::Planning;
use crate::gpu::backend::{Backend, Search};
use crate::joints::differ;
use crate::{
    Cell, Counts, Failure, Gpu, GpuError, IkRequest, Mesh, Object, Origin, PoseGoal, Reach, Request, Robot,
    Scene, Shape, Solved,
};

/// Its buffers are so small that every batch here is split.
static GPU: LazyLock<Gpu> = LazyLock::new(|| with_buffers(160_000));

fn with_buffers(bytes: u64) -> Gpu {
    Gpu(Backend::new(Device::open().unwrap().with_buffer_limit(bytes)))
}

fn free_states(cell: &Cell) -> impl Iterator<Item = Vec<f64>> {
    states(&cell.robot).filter(|q| cell.checker().within(q, 0.008).is_empty())
}

fn with_object(shape: Shape, [x, y, z]: [f64; 3]) -> Cell {
    let mut scene = Scene::new();
    scene
        .add(Object {
            name: "thing".into(),
            shape,
            pose: Isometry3::translation(x, y, z).into(),
            margin: None,
        })
        .unwrap();
    Cell::new(panda(), scene)
}

fn from_above(position: [f64; 3]) -> PoseGoal {
    PoseGoal::pose(Isometry3::new(position.into(), Vector3::x() * std::f64::consts::PI))
}

fn counts<T>(solved: &[Solved<T>]) -> Counts {
    solved.iter().map(|solved| solved.origin).collect()
}

#[test]
#[ignore = "needs a GPU or lavapipe"]
fn poses_in_their_own_cells_are_solved_whatever_their_place_in_the_batch() {
    let cells = [
        shelf(),
        with_object(Shape::Sphere { radius: 0.3 }, [0.5, 0.1, 0.5]),
        Cell::new(Robot::built_in("ur5e").unwrap(), Scene::new()),
    ];
    let mut tasks = Vec::new();
    for cell in &cells {
        for (q, seed) in free_states(cell).zip(0..100) {
            let request = IkRequest::new(tool_pose(&cell.robot, &q));
            tasks.push((cell, IkRequest { seed, start: (seed == 0).then_some(q), ..request }));
        }
    }
    let batch: Vec<_> = tasks.iter().map(|(cell, request)| (*cell, request)).collect();
    let solved = GPU.ik(&batch).unwrap();
    assert!(counts(&solved).gpu >= 298, "{}", counts(&solved));
    for ((cell, request), solved) in batch.iter().zip(&solved) {
        let (Reach::Poses(poses), found) = (&request.goals[0].reach, solved.outcome.as_ref().unwrap()) else {
            panic!()
        };
        cell.ik_problem(poses).unwrap().certify(&found.solutions[0]).unwrap();
        assert!(request.start.iter().all(|start| !differ(start, &found.solutions[0], 1e-3)));
    }
    let others: Vec<_> = batch.iter().copied().rev().step_by(7).collect();
    for (again, first) in GPU.ik(&others).unwrap().iter().zip(solved.iter().rev().step_by(7)) {
        assert_eq!(again.outcome, first.outcome);
    }
}

#[test]
#[ignore = "needs a GPU or lavapipe"]
fn robots_that_hold_different_things_share_a_kernel_and_keep_their_own_spheres() {
    let (gpu, ready) = (with_buffers(u64::MAX), [0.0, -0.785, 0.0, -2.356, 0.0, 1.571, 0.785]);
    let holding = |radius: f64| {
        let tip = tool_pose(&panda(), &ready).position;
        let mut cell = with_object(Shape::Sphere { radius }, [tip[0], tip[1], tip[2] - radius - 0.03]);
        cell.attach("thing", None, &ready).unwrap();
        Cell::new(cell.robot.clone(), shelf().scene)
    };
    let cells = [shelf(), holding(0.02), holding(0.12)];
    let request = |cell, q: Vec<f64>| (cell, IkRequest::new(tool_pose(&panda(), &q)));
    let tasks: Vec<_> =
        cells.iter().flat_map(|cell| free_states(cell).take(8).map(move |q| request(cell, q))).collect();
    let batch: Vec<_> = tasks.iter().map(|(cell, request)| (*cell, request)).collect();
    let solved = gpu.ik(&batch).unwrap();
    assert_eq!((counts(&solved).gpu, gpu.0.kernels.lock().unwrap().len()), (24, 1));
    for (task, together) in batch.iter().zip(&solved) {
        assert_eq!(gpu.ik(&[*task]).unwrap()[0].outcome, together.outcome);
    }
}

#[test]
#[ignore = "needs a GPU or lavapipe"]
fn what_the_device_cannot_do_is_the_cpu_s_own_answer_and_is_counted() {
    let corners = [[0.0, 0.0], [0.1, 0.0], [0.0, 0.1]].map(|[x, y]| lanes::Vec3::new(x, y, 0.0)).to_vec();
    let meshed = with_object(Shape::Mesh(Arc::new(Mesh::new(corners, vec![[0, 1, 2]]).unwrap())), [2.0; 3]);
    let (cell, pose) = (shelf(), from_above([0.4, 0.0, 0.4]));
    let far = from_above([3.0, 0.0, 0.4]);
    let requests = [
        IkRequest { solutions: 4, ..IkRequest::new(pose.clone()) },
        IkRequest { goals: vec![far.clone().into(), pose.clone().into()], ..IkRequest::new(pose.clone()) },
        IkRequest::new(far),
        IkRequest { solutions: 9, ..IkRequest::new(pose.clone()) },
        IkRequest::new(from_above([f64::NAN; 3])),
    ];
    let batch: Vec<_> =
        requests.iter().map(|request| (&cell, request)).chain([(&meshed, &requests[0])]).collect();
    let solved = GPU.ik(&batch).unwrap();
    assert_eq!(
        counts(&solved).to_string(),
        "2 solved on the GPU, 1 retried on the CPU, 1 left to the CPU (a mesh or a cloud), \
         1 left to the CPU (invalid input), 1 left to the CPU (too many solutions)"
    );
    assert_eq!(solved[0].outcome.as_ref().unwrap().solutions.len(), 4);
    assert_eq!(solved[1].outcome.as_ref().unwrap().goal_indices, [1]);
    for ((cell, request), solved) in batch.iter().zip(&solved).skip(2) {
        assert_eq!(solved.outcome, cell.ik(request));
    }
    assert_eq!(GPU.ik(&[]), Ok(Vec::new()));
}

#[test]
#[ignore = "needs a GPU or lavapipe"]
fn a_pose_that_puts_the_hand_within_the_margin_has_the_cpu_s_note() {
    let cell = with_object(Shape::Box { lengths: [0.2, 0.2, 0.1] }, [0.5, 0.0, 0.05]);
    let lowered = (0..40).map(|step| IkRequest::new(from_above([0.5, 0.0, 0.13 - 0.001 * f64::from(step)])));
    let request = lowered.into_iter().find(|request| !cell.ik(request).unwrap().notes.is_empty()).unwrap();
    let Solved { outcome, origin, .. } = GPU.ik(&[(&cell, &request)]).unwrap().remove(0);
    let found = outcome.unwrap();
    assert_eq!((origin, found.notes), (Origin::Gpu, cell.ik(&request).unwrap().notes));
    assert!(cell.checker().contacts(&found.solutions[0]).is_empty());
}

#[test]
#[ignore = "needs a GPU or lavapipe"]
fn motions_are_certified_and_about_as_quick_as_the_cpu_s() {
    let mut robot = Robot::clone(&panda());
    robot.limits.effort.fill(f64::INFINITY);
    let cell = Cell::new(robot, shelf().scene);
    let across = Request::new(ACROSS[0], ACROSS[1].to_vec());
    let requests = [
        across.clone(),
        Request { speed_scale: Some(0.5), ..across.clone() },
        Request { duration: Some(4.0), ..across.clone() },
        Request::new(ACROSS[0], from_above([0.4, 0.3, 0.3])),
        Request { tool_speed: Some(1.0), ..across.clone() },
        Request::new(ACROSS[0], vec![9.0; 7]),
    ];
    let batch: Vec<_> = requests.iter().map(|request| (&cell, request)).collect();
    let solved = GPU.plan(&batch).unwrap();
    for (request, solved) in requests.iter().zip(&solved).take(4) {
        let (motion, own) = (&solved.outcome.as_ref().unwrap().motion, cell.plan(request).unwrap().motion);
        assert_eq!(solved.origin, Origin::Gpu);
        assert!((0.9..1.15).contains(&(motion.duration() / own.duration())), "{} s", motion.duration());
        cell.certify(request, motion.spline().clone()).unwrap();
    }
    assert_eq!(
        (solved[4].origin, &solved[4].outcome),
        (Origin::Unsupported("tool_speed"), &cell.plan(&requests[4]))
    );
    assert!(matches!(solved[5].outcome, Err(Failure::Invalid(_))));
    assert_eq!(GPU.plan(&batch[3..4]).unwrap()[0].outcome, solved[3].outcome);
}

#[test]
#[ignore = "needs a GPU or lavapipe"]
fn the_seeds_of_mppi_alone_find_a_way_round_a_wall() {
    let cell = with_object(Shape::Box { lengths: [0.6, 0.01, 0.6] }, [0.65, 0.0, 0.3]);
    let mut robot = Robot::clone(&cell.robot);
    robot.limits.effort.fill(f64::INFINITY);
    let cell = Cell::new(robot, cell.scene);
    let ends = [-0.8, 0.8].map(|turn| vec![turn, 0.6, 0.0, -1.9, 0.0, 2.5, 0.8]);
    let request = Request::new(ends[0].clone(), ends[1].clone());
    let mut search = Planning::new(&cell, tables_of(&cell), &request).unwrap();
    let (kernel, item) = (GPU.0.kernel(&search).unwrap(), search.item(1));
    GPU.0.device.stream(&kernel, [((), item)], |outputs| search.take(1, &outputs.numbers)).unwrap();
    cell.certify(&request, search.ways.into_plan(3.0).unwrap().motion.spline().clone()).unwrap();
}

#[test]
#[ignore = "needs a GPU or lavapipe"]
fn a_failed_device_keeps_what_was_finished_and_the_cpu_does_not_stand_in() {
    let (gpu, cell) = (with_buffers(160_000), shelf());
    let one = IkRequest::new(from_above([0.4, 0.0, 0.4]));
    let too_large = IkRequest { goals: vec![one.goals[0].clone(); 1000], ..one.clone() };
    let stopped = gpu.ik(&[(&cell, &one), (&cell, &too_large), (&cell, &one)]).unwrap_err();
    assert_eq!(stopped.finished.iter().map(Option::is_some).collect::<Vec<_>>(), [true, false, false]);

    gpu.0.device.close();
    let stopped = gpu.ik(&[(&cell, &one)]).unwrap_err();
    assert!(matches!(&stopped.error, GpuError::Failed(reason) if reason.contains("lost")), "{stopped}");
    assert_eq!(stopped.finished, [None]);
}
