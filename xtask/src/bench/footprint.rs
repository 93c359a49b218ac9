//! The memory that the library needs. Each job runs in a process of its own, which has no freed memory
//! from other benchmarks to reuse.

use std::env;
use std::process::{self, Command, Stdio};

use anyhow::{Context, Result, ensure};
use planner::nalgebra::Isometry3;
use planner::{Object, Request, Shape, Trajectory};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde::{Deserialize, Serialize};

use super::obstacles::{Form, TASKS, shelf_cases};
use super::session::Session;
use super::targets::{Measured, Target};
use crate::machine;
use crate::table::Unit;

const EDITS: usize = 100_000;
/// How many of the added objects are in the scene at once.
const VISITORS: usize = 3;

/// A job whose memory is measured.
#[derive(Serialize, Deserialize)]
pub enum Footprint {
    /// From input of this size to a path. Its figure is the most bytes that this adds.
    Obstacle(Form, usize),
    /// This many edits and replans. Its figures are the bytes resident after a tenth of them and after all,
    /// and the share of the replans that are solved.
    Edits(usize),
    /// `adapt` on a recording of this many rows. Its figure is the most bytes that the process has had.
    Recording(usize),
}

impl Footprint {
    /// Bytes are NaN where the operating system does not say.
    pub fn measure(&self) -> Result<Vec<f64>> {
        let mut command = Command::new(env::current_exe()?);
        // glibc then returns every large block once it is freed, so the making of the input leaves none to reuse.
        command.env("MALLOC_MMAP_THRESHOLD_", "65536").stderr(Stdio::inherit());
        let output = command.args(["footprint", &serde_json::to_string(self)?]).output()?;
        ensure!(output.status.success(), "measuring memory failed ({})", output.status);
        let figures: Vec<Option<f64>> = serde_json::from_slice(&output.stdout)?;
        Ok(figures.into_iter().map(|figure| figure.unwrap_or(f64::NAN)).collect())
    }
}

/// Does a job that is given as JSON, and prints its figures.
pub fn run(job: &str) -> Result<()> {
    let figures = match serde_json::from_str(job)? {
        Footprint::Obstacle(form, size) => vec![added_by_obstacle(form, size)?],
        Footprint::Edits(count) => edit_and_replan(count)?,
        Footprint::Recording(rows) => {
            let (cell, request) = super::adapt::long_recording(rows)?;
            cell.adapt(&request)?;
            vec![machine::peak_memory(process::id())]
        }
    };
    println!("{}", serde_json::to_string(&figures)?);
    Ok(())
}

fn added_by_obstacle(form: Form, size: usize) -> Result<Option<f64>> {
    let case = shelf_cases(1)?.remove(0);
    let set_up = form.input(&case, size)?;
    let before = machine::forget_own_peak().and(machine::own_memory());
    set_up()?.plan_path(&case.request)?;
    Ok(machine::peak_memory(process::id()).zip(before).map(|(peak, before)| peak - before))
}

fn edit_and_replan(count: usize) -> Result<Vec<Option<f64>>> {
    let (cases, mut random) = (shelf_cases(TASKS)?, Pcg64Mcg::seed_from_u64(0));
    let mut cell = cases[0].cell.clone();
    let (mut running, mut early, mut solved) = (None::<Trajectory>, None, 0.0);
    let name = |round: usize| format!("visitor_{round}");
    for round in 0..count {
        let mut on_table =
            || Isometry3::translation(random.random_range(0.25..0.5), random.random_range(-0.5..0.5), 0.025);
        let shape = Shape::Box { lengths: [0.05; 3] };
        cell.add_object(Object { name: name(round), shape, pose: on_table().into(), margin: None })?;
        cell.move_object(&name(round.saturating_sub(1)), on_table())?;
        if let Some(old) = round.checked_sub(VISITORS) {
            cell.remove_object(&name(old))?;
        }
        let case = &cases[round % cases.len()];
        let request = match (&running, round % 2) {
            (Some(motion), 1) => {
                Request::taking_over(motion.spline(), motion.duration() / 2.0, case.end.clone())
            }
            _ => case.request.clone(),
        };
        running = cell.plan(&request).ok().map(|plan| plan.motion);
        solved += f64::from(running.is_some());
        if round == count / 10 {
            early = machine::own_memory();
        }
    }
    Ok(vec![early, machine::own_memory(), Some(solved / count as f64)])
}

pub fn edits(session: &mut Session, name: &str) -> Result<()> {
    let count = session.thin(EDITS);
    let [early, late, solved] =
        Footprint::Edits(count).measure()?.try_into().ok().context("figures are missing")?;
    let memory = Measured::new(format!("memory after {count} rounds"), Unit::Bytes, late);
    session.targets.add(name, memory.against(early, (count / 10).to_string()), Target::Within(1.1));
    session.targets.add(name, Measured::new("replans solved", Unit::Share, solved), Target::Unset);
    session.targets.table.note(
        "Each round of edits adds an object under a new name, moves one, removes one and plans again; every other \
         plan takes over halfway through the one before. Memory is what the process has resident.",
    );
    Ok(())
}
