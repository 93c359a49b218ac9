//! Plans the built-in Panda into the built-in shelf, and prints the joints ten times a second.

use planner::files::shelf_scene;
use planner::{Cell, Failure, PoseGoal, Request, Robot};

fn main() -> Result<(), Failure> {
    let cell = Cell::new(Robot::built_in("panda")?, shelf_scene());
    let start = [0.0, -0.785, 0.0, -2.356, 0.0, 1.571, 0.785];
    let motion = cell.plan(&Request::new(start, PoseGoal::position([0.65, 0.25, 0.37])))?.motion;
    for tenth in 0..=(motion.duration() * 10.0).ceil() as u32 {
        let time = (f64::from(tenth) / 10.0).min(motion.duration());
        println!("{time:.2} s  {:+.3?}", motion.spline().evaluate(time, 0));
    }
    println!("{:#?}", motion.certificate());
    Ok(())
}
