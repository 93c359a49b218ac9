//! The scene changes while the arm is on its way into a bin: is the rest still safe, can it stop, and can it go on?

use std::error::Error;
use std::time::Instant;

use planner::controller::Motion;
use planner::files::{Example, Job, Overrides, Runner, Work};
use planner::nalgebra::Isometry3;
use planner::{CheckRequest, Object, Reach, Request, Shape};

fn timed<T>(what: &str, work: impl FnOnce() -> T) -> T {
    let began = Instant::now();
    let outcome = work();
    println!("{what} took {:.1?}", began.elapsed());
    outcome
}

fn main() -> Result<(), Box<dyn Error>> {
    // A depth cloud of the bin, and 200 candidate grasps.
    let task = Example::named("bin-picking")?.unpack()?;
    let (mut cell, Work::Move(request)) = Runner::new(Job::Plan, Overrides::default()).load(&task.record)?
    else {
        return Err("the example is one move".into());
    };
    let plan = timed("planning", || cell.plan(&request))?;
    let running = plan.motion.spline();
    println!("  grasp {} in {:.3} s", plan.goal_index, running.duration());

    // A fifth of the way there, a box is set down on the chosen part. `at` is when a new motion could begin.
    let at = 0.2 * running.duration();
    let tool = cell.robot().tool().ok_or("the robot has no tool")?;
    let grasp = cell.robot().tree().link_pose(&running.evaluate(running.duration(), 0), tool)?.translation;
    let pose = Isometry3::translation(grasp.x, grasp.y, 0.075).into();
    cell.add_object(Object {
        name: "box".into(),
        shape: Shape::Box { lengths: [0.08; 3] },
        pose,
        margin: None,
    })?;

    let rest = CheckRequest { from: Some(at), ..request.clone().into() };
    let verdict = timed("checking the rest", || cell.check(&rest, &Motion::Spline(running.clone())))?;
    let Err(faults) = verdict.outcome else {
        println!("  it is still safe");
        return Ok(());
    };
    faults.iter().for_each(|fault| println!("  {}", fault.reason));

    // The stop comes first, so that there is something safe to run if no other grasp is found.
    let stop = Request::taking_over(running, at, Reach::Stop);
    println!("  at rest in {:.3} s", timed("the stop", || cell.plan(&stop))?.motion.duration());

    let replan = timed("replanning", || cell.plan(&Request { goals: request.goals, ..stop }))?;
    println!(
        "  grasp {} in {:.3} s more, with no jump in acceleration",
        replan.goal_index,
        replan.motion.duration()
    );
    println!("  {} points for the controller", cell.export(&replan.motion)?.points().as_slice().len());
    Ok(())
}
