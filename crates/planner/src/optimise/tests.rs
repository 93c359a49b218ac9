//! The cost against finite differences, with every kind of term active.

use lanes::Vec3;
use nalgebra::Vector3;
use problem::Objective;

use super::{Optimiser, SETTLING};
use crate::files::shelf_scene;
use crate::joints::dot;
use crate::tool::{Cone, ToolLimits};
use crate::{Cell, Robot, State};

#[test]
fn the_gradient_matches_finite_differences_and_the_metric_points_downhill() {
    let mut robot = Robot::built_in("panda").unwrap();
    robot.limits.effort.iter_mut().for_each(|limit| *limit *= 0.6);
    let cell = Cell::new(robot, shelf_scene());
    let moving = |position: [f64; 7], rate: f64| State {
        position: position.to_vec(),
        velocity: (0..7).map(|joint| rate * f64::from(joint).cos()).collect(),
        acceleration: (0..7).map(|joint| 3.0 * rate * f64::from(joint).sin()).collect(),
    };
    // The straight line between these sweeps the hand through the shelf.
    let ends = [
        moving([-1.2, 0.4, 0.0, -1.6, 0.0, 2.6, 0.8], 0.8),
        moving([1.2, 0.5, 0.2, -1.5, 0.1, 2.4, 0.3], -0.5),
    ];
    let frame = cell.robot.frame(None).unwrap();
    let unit = |vector: Vector3<f64>| Vec3::from(vector).to_constant();
    let cone = Cone { axis: unit(Vector3::z()), direction: unit(-Vector3::z()), chord: 0.3 };
    let tool = ToolLimits { frame, cone: Some(cone), speed: Some(0.8) };
    let (mut checker, route) = (cell.checker(), ends.each_ref().map(|end| end.position.clone()));
    let mut optimiser = Optimiser::along(&cell.robot, &mut checker, &route, ends.each_ref(), Some(tool));
    let mut x = optimiser.x.clone();
    *x.last_mut().unwrap() -= 0.3;
    optimiser.cost.freeze_dynamics(&x).unwrap();
    optimiser.weigh(SETTLING);
    let mut problem = optimiser.posed(&mut checker);
    let mut gradient = vec![0.0; x.len()];
    problem.evaluate(&x, &mut gradient);
    let kinds =
        |is_kind: fn(&super::residuals::Residual) -> bool| problem.cost.residuals.list.iter().any(is_kind);
    assert!(kinds(|contact| contact.drag > 0.0) && kinds(|speed| speed.parts.len() == 2));
    assert!(kinds(|torque| torque.parts.len() == 1 && torque.by_time != 0.0));
    assert!(kinds(|cone| cone.drag == 0.0 && cone.by_time == 0.0));

    let mut step = gradient.clone();
    assert!(problem.precondition(&mut step));
    assert!(dot(&step, &gradient) > 0.0);

    let steepest = gradient.iter().fold(0.0, |most: f64, slope| most.max(slope.abs()));
    for variable in 0..x.len() {
        let mut cost_at = |shift: f64| {
            let mut shifted = x.clone();
            shifted[variable] += shift;
            problem.cost(&shifted)
        };
        let measured = [2e-4, 4e-5].map(|step| (cost_at(step) - cost_at(-step)) / (2.0 * step));
        // Samples are placed in `f32`, which spoils short steps; long ones may cross a ridge inside a box.
        let (claimed, tolerance) =
            (gradient[variable], 0.02 * gradient[variable].abs() + 1e-5 * steepest + 0.5);
        assert!(
            measured.iter().any(|measured| (measured - claimed).abs() < tolerance),
            "variable {variable}: {measured:?} against {claimed}"
        );
    }
}
