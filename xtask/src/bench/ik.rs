//! Collision-free inverse kinematics, against OptIK.

use anyhow::Result;
use planner::files::Job;
use serde::Deserialize;

use super::peers::{RECORDED, panda_urdf};
use super::session::{RUNS, Session, solved_share};
use super::targets::{Measured, Target};
use crate::binary::Batch;
use crate::statistics::mean;
use crate::suites::built_in::reachable_poses;
use crate::table::Unit;

const POSES: usize = 5000;
/// OptIK 0.5's mean for a random Panda pose.
const RECORDED_SECONDS: f64 = 350e-6;

#[derive(Deserialize)]
struct Optik {
    seconds: f64,
    solved: f64,
}

pub fn measure(session: &mut Session, name: &str) -> Result<()> {
    let tasks = reachable_poses("panda", session.thin(POSES))?;
    let answers = session.suite(name, Job::Ik, &tasks)?;
    let time = Measured::new("mean", Unit::Latency, mean(session.least_seconds(Job::Ik, &tasks, &answers)?));
    let solved = Measured::new("solved", Unit::Share, solved_share(&answers));

    let (urdf, poses) = (panda_urdf(), Batch::write(tasks.iter().map(|task| &task.json["goal"]))?);
    let arguments = [urdf.as_ref(), "panda_link0".as_ref(), "panda_hand_tcp".as_ref(), poses.path().as_ref()];
    let (time, solved) = match session.peers.time::<Optik>("time_optik.py", &arguments)?.as_deref() {
        Some([optik]) => (time.against(optik.seconds, "OptIK"), solved.against(optik.solved, "OptIK")),
        _ => {
            session.targets.table.note(RECORDED);
            (time.against(RECORDED_SECONDS, "OptIK, recorded"), solved)
        }
    };
    session.targets.add(name, time, Target::FasterBy(10.0));
    session.targets.add(name, solved, Target::AtLeast(0.999));
    session.targets.table.note(format!(
        "`ik` and OptIK both start from the middle of the joint ranges and meet 0.1 mm and 1 mrad; each pose's time \
         is the least of {RUNS} runs. Our solutions are also proven free of self-collision, which OptIK does not check."
    ));
    Ok(())
}
