//! VAMP's results on a robot's sphere suite: timed now, or else as recorded.

use std::collections::HashMap;

use anyhow::Result;
use serde::Deserialize;

use super::peers::RECORDED;
use super::session::Session;
use crate::binary::Batch;
use crate::suites::Kind;
use crate::suites::mbm::Folder;

const ABSENT: &str = "VAMP was not timed, and the data has no recorded figures, so nothing is set beside it.";

#[derive(Clone, Copy)]
pub struct Solved {
    pub seconds: f64,
    pub length: f64,
}

#[derive(Clone)]
pub struct Vamp {
    /// What the table calls it.
    pub label: &'static str,
    /// By the task's name. It is empty if VAMP was neither timed nor recorded.
    pub solved: HashMap<String, Solved>,
}

#[derive(Deserialize)]
struct Line {
    name: String,
    seconds: f64,
    length: Option<f64>,
}

impl Vamp {
    /// Each robot's suite is timed once in a session.
    pub fn on(session: &mut Session, folder: &Folder) -> Result<Self> {
        if let Some(known) = session.vamp.get(folder.robot) {
            return Ok(known.clone());
        }
        let tasks = folder.tasks(Kind::Path, session.stride)?;
        let batch = Batch::write(tasks.iter().map(|task| &task.json))?;
        let (label, lines) =
            match session.peers.time("time_vamp.py", &[folder.robot.as_ref(), batch.path().as_ref()])? {
                Some(lines) => ("VAMP", lines),
                None => {
                    let rows = folder.recorded()?;
                    session.targets.table.note(if rows.is_empty() { ABSENT } else { RECORDED });
                    let rows =
                        rows.into_iter().filter(|row| tasks.iter().any(|task| task.name() == row.name));
                    let lines = rows.filter_map(|row| {
                        Some(Line { seconds: row.vamp_us? / 1e6, length: row.vamp_length, name: row.name })
                    });
                    ("VAMP, recorded", lines.collect())
                }
            };
        let solved = |Line { name, seconds, length }| Some((name, Solved { seconds, length: length? }));
        let vamp = Self { label, solved: lines.into_iter().filter_map(solved).collect() };
        session.vamp.insert(folder.robot, vamp.clone());
        Ok(vamp)
    }
}
