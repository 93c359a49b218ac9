//! Every feature, small and ten times as large, through Rust, the command and Python.

mod cases;
pub mod overhead;
mod package;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use planner::files::{
    Answer, ExportFormat, Job, Overrides, Runner, Status, Trajectories, Workcell, keep_covers_in,
};
use planner::{Evidence, FrameOptions};
use report::Entry;
use serde_json::json;
use tasks::Records;

use super::session::Session;
use super::targets::{Measured, Target};
use crate::binary;
use crate::statistics::least;
use crate::table::{Table, Unit};
use crate::timing::{on_one_thread, timed_once};
use cases::{Action, CSV_RATE, FEATURES, Feature, MOTION};
use package::Package;

const GROWTH: usize = 10;
/// A case is run this often, or until it has taken this many seconds.
const MOST_RUNS: usize = 5;
const ENOUGH_SECONDS: f64 = 0.3;

pub fn table() -> Table<6> {
    let mut table =
        Table::new("Interfaces", ["feature", "size", "Rust", "command", "Python", "growth in Rust"]);
    table.note(format!(
        "Each is the least of up to {MOST_RUNS} runs, on one thread. Rust and Python have the robot prepared, unless \
         loading it is the feature, and a result at hand to write, export or report."
    ));
    table.note(
        "The command's time is its whole process: it also loads the robot and the scene, and plans what it writes. \
         Only a robot's first load searches for its sphere cover.",
    );
    table
}

/// A feature at one size, with its files.
struct Case {
    feature: &'static Feature,
    size: usize,
    folder: PathBuf,
}

pub fn measure(session: &mut Session, benchmark: &str) -> Result<()> {
    let (root, mut cases, mut for_python) = (tempfile::tempdir()?, Vec::new(), Vec::new());
    for feature in &FEATURES {
        let is_small_only = session.stride > 1 || feature.action == Action::FirstLoad;
        for size in [feature.size.0, GROWTH * feature.size.0].into_iter().take(2 - usize::from(is_small_only))
        {
            let folder = root.path().join(cases.len().to_string());
            let (task, method) = (feature.write(size, &folder)?, overhead::method(feature.job));
            for_python.push(json!({ "action": feature.action, "method": method, "size": size, "task": task, "folder": folder }));
            cases.push(Case { feature, size, folder });
        }
    }
    let covers = |interface: &str| root.path().join(interface);
    let orders = json!({ "cases": for_python, "runs": MOST_RUNS, "enough": ENOUGH_SECONDS, "motion": MOTION, "rate": CSV_RATE });
    let in_python: Vec<f64> = match Package::build()? {
        Some(package) => package.run("time_interfaces.py", &orders)?,
        None => vec![f64::NAN; cases.len()],
    };
    let binary = binary::executable("elbowroom")?;
    keep_covers_in(Some(covers("rust")));
    let mut small = f64::NAN;
    let outcome = cases.iter().zip(in_python).try_for_each(|(case, python)| {
        let Feature { name, size: (least, things), .. } = *case.feature;
        let rust = on_one_thread(|| case.in_rust()).with_context(|| format!("{name}, in Rust"))?;
        let command = case
            .by_command(&binary, &covers("command"))
            .with_context(|| format!("{name}, by the command"))?;
        let growth = if case.size == least { f64::NAN } else { rust / small };
        let size = format!("{things}: {}", case.size);
        let times = [("Rust", rust), ("command", command), ("Python", python)];
        let [in_rust, command, python] = times.map(|(interface, seconds)| {
            let measured = Measured::new(format!("{name}, {size}, {interface}"), Unit::Latency, seconds);
            session.targets.keep(benchmark, &measured, Target::Unset);
            Unit::Latency.show(seconds)
        });
        session.interfaces.row([name.into(), size, in_rust, command, python, Unit::Ratio.show(growth)]);
        small = rust;
        Ok(())
    });
    keep_covers_in(None);
    outcome
}

fn solved(answer: Answer) -> Result<Answer> {
    answer.outcome.as_ref().map_err(Clone::clone)?;
    Ok(answer)
}

impl Case {
    fn time<T>(&self, mut work: impl FnMut() -> Result<T>) -> Result<f64> {
        let (mut seconds, runs) =
            (Vec::new(), if self.feature.action == Action::FirstLoad { 1 } else { MOST_RUNS });
        while seconds.len() < runs && seconds.iter().sum::<f64>() < ENOUGH_SECONDS {
            let (taken, outcome) = timed_once(&mut work);
            seconds.push(outcome.map(|_| taken)?);
        }
        Ok(least(seconds))
    }

    fn in_rust(&self) -> Result<f64> {
        let (action, file) = (self.feature.action, |name: &str| self.folder.join(name));
        let record = Records::open(file("task.json")).next().context("there is no task")?;
        if matches!(action, Action::FirstLoad | Action::Load) {
            return self.time(|| Ok(Workcell::load(&record)?));
        }
        let runner = Runner::new(self.feature.job, Overrides::default());
        let (answer, evidence) = Evidence::gather(|| runner.answer(&record));
        let answer = solved(answer)?;
        let export = |format, name| {
            let files = runner.export(&record, &mut answer.clone(), &[format]);
            Ok(fs::write(file(name), &files.first().context("the export failed")?[0].text)?)
        };
        match action {
            Action::FirstLoad | Action::Load | Action::Solve => self.time(|| solved(runner.answer(&record))),
            Action::Batch => self.time(|| {
                Records::open(file("tasks.jsonl"))
                    .try_for_each(|record| solved(runner.answer(&record)).map(drop))
            }),
            Action::Check => self.time(|| {
                let verdict = runner.check(&record, Trajectories::open(&[file(MOTION)], |_| {}).take(), None);
                ensure!(verdict.status() == Status::Ok, "{}", verdict.reason().unwrap_or_default());
                Ok(())
            }),
            Action::Frames => {
                let (cell, options) =
                    (runner.load(&record)?.0, FrameOptions { lessons: self.size, ..Default::default() });
                self.time(|| Ok(cell.build_frames(&[], &options, |_| {})?))
            }
            Action::Json => self.time(|| Ok(fs::write(file("rust.json"), serde_json::to_vec(&answer)?)?)),
            Action::Yaml => self.time(|| export(ExportFormat::Yaml, "rust.yaml")),
            Action::Csv => self.time(|| export(ExportFormat::Csv(Some(CSV_RATE)), "rust.csv")),
            Action::Report => self.time(|| {
                Ok(fs::write(file("rust.html"), Entry::of_answer(answer.clone(), evidence.clone()).html())?)
            }),
        }
    }

    fn by_command(&self, binary: &Path, covers: &Path) -> Result<f64> {
        let job = self.feature.job.command();
        let arguments = match self.feature.action {
            Action::FirstLoad | Action::Load => format!("{} task.json", Job::Path.command()),
            Action::Solve => format!("{job} task.json"),
            Action::Batch => format!("{job} tasks.jsonl"),
            Action::Check => format!("check task.json {MOTION}"),
            Action::Frames => {
                format!("frames build task.json --no-hints --lessons {} --out cell.frames", self.size)
            }
            Action::Json => format!("{job} task.json --out command.json"),
            Action::Yaml => format!("{job} task.json --out command.yaml"),
            Action::Csv => format!("{job} task.json --out command.csv --rate {CSV_RATE}"),
            Action::Report => format!("{job} task.json --report command.html"),
        };
        let mut command = Command::new(binary);
        command
            .args(arguments.split(' '))
            .args(["--threads", "1"])
            .current_dir(&self.folder)
            .env("ELBOWROOM_CACHE", covers);
        self.time(|| {
            let output = command.output()?;
            ensure!(
                output.status.success(),
                "{}",
                String::from_utf8_lossy(&[output.stdout, output.stderr].concat())
            );
            Ok(())
        })
    }
}
