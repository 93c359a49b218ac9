//! A run's figures as a file, and how a later run differs from it.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::machine;
use crate::statistics::median;
use crate::table::{BLANK, Table, Unit};

/// The share by which figures may differ and still count as the same. Times and memory vary from run to run.
/// The seeds fix all else, so that only rounding is allowed for.
const TIME_NOISE: f64 = 0.1;
const MEMORY_NOISE: f64 = 0.05;
const ROUNDING: f64 = 1e-4;

/// Which way a figure improves.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Better {
    Lower,
    Higher,
    Unknown,
}

#[derive(Serialize, Deserialize)]
pub struct Figure {
    pub benchmark: String,
    pub what: String,
    pub unit: Unit,
    pub better: Better,
    /// None unless it is finite.
    pub value: Option<f64>,
}

#[derive(Serialize, Deserialize)]
pub struct Run {
    machine: String,
    is_quick: bool,
    /// Those that were started.
    benchmarks: Vec<String>,
    figures: Vec<Figure>,
}

impl Run {
    pub fn new(is_quick: bool) -> Self {
        Self { machine: machine::describe(), is_quick, benchmarks: Vec::new(), figures: Vec::new() }
    }

    pub fn add(&mut self, benchmark: &str, figures: impl IntoIterator<Item = Figure>) {
        self.benchmarks.push(benchmark.into());
        for figure in figures {
            // A figure has a row for each peer that it is set beside.
            if figure.value.is_some() && self.value(&figure).is_none() {
                self.figures.push(figure);
            }
        }
    }

    pub fn load(path: &Path, is_quick: bool) -> Result<Self> {
        let run: Self =
            serde_json::from_slice(&fs::read(path)?).context("it is not a file that --save wrote")?;
        let how = if run.is_quick { "with" } else { "without" };
        ensure!(run.is_quick == is_quick, "it was saved {how} --quick, so its figures are of other tasks");
        Ok(run)
    }

    pub fn save(&self, path: &Path) -> Result<()> {
        fs::write(path, serde_json::to_vec_pretty(self)?).with_context(|| path.display().to_string())
    }

    fn value(&self, like: &Figure) -> Option<f64> {
        self.figures.iter().find(|own| own.benchmark == like.benchmark && own.what == like.what)?.value
    }
}

const WORSE: &str = "**worse**";

fn verdict(figure: &Figure, value: f64, before: &[f64]) -> &'static str {
    let noise = match figure.unit {
        Unit::Latency | Unit::Ratio => TIME_NOISE,
        Unit::Bytes => MEMORY_NOISE,
        _ => ROUNDING,
    };
    let is_above = before.iter().all(|old| value > old + noise * old.abs());
    let is_below = before.iter().all(|old| value < old - noise * old.abs());
    match (figure.better, is_above) {
        _ if !is_above && !is_below => BLANK,
        (Better::Lower, true) | (Better::Higher, false) => WORSE,
        (Better::Lower, false) | (Better::Higher, true) => "better",
        (Better::Unknown, _) => "changed",
    }
}

/// Each figure beside the baselines'. Without any, the table is empty.
pub fn compare(run: &Run, baselines: &[Run]) -> Table<6> {
    let mut table =
        Table::new("Against the baseline", ["benchmark", "figure", "now", "baseline", "ratio", "change"]);
    let Some(first) = baselines.first() else { return table };
    let lost = first
        .figures
        .iter()
        .filter(|old| run.benchmarks.contains(&old.benchmark) && run.value(old).is_none());
    let mut worse = 0;
    for figure in run.figures.iter().chain(lost) {
        let before: Vec<_> = baselines.iter().filter_map(|baseline| baseline.value(figure)).collect();
        let change = match run.value(figure) {
            None => "**missing**",
            Some(_) if before.is_empty() => "new",
            Some(value) => verdict(figure, value, &before),
        };
        worse += usize::from(change == WORSE);
        let (now, then) = (run.value(figure).unwrap_or(f64::NAN), median(before));
        let [shown, old, ratio] =
            [figure.unit.show(now), figure.unit.show(then), Unit::Ratio.show(now / then)];
        table.row([figure.benchmark.clone(), figure.what.clone(), shown, old, ratio, change.into()]);
    }
    table.note(format!("Figures that are worse: {worse} of {}.", run.figures.len()));
    table.note(format!(
        "A figure is marked if it is beyond that of every baseline given, by over {}% for a time, {}% for memory, or \
         {}% for any other figure, which the seeds fix. The ratio is to the baselines' median. Where times vary more \
         than that, give several baselines of one build.",
        100.0 * TIME_NOISE,
        100.0 * MEMORY_NOISE,
        100.0 * ROUNDING,
    ));
    for other in baselines.iter().filter(|baseline| baseline.machine != run.machine) {
        table.note(format!("**A baseline is from another machine:** {}.", other.machine));
    }
    table
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(time: f64, solved: Option<f64>) -> Run {
        let figure = |what: &str, unit, better, value| Figure {
            benchmark: "b".into(),
            what: what.into(),
            unit,
            better,
            value,
        };
        let mut run = Run::new(false);
        let time = figure("time", Unit::Latency, Better::Lower, Some(time));
        run.add("b", [time, figure("solved", Unit::Share, Better::Higher, solved)]);
        run
    }

    fn changes(now: &Run, baselines: &[Run]) -> Vec<String> {
        let text = compare(now, baselines).to_string();
        let rows = text.lines().filter(|line| line.starts_with("| b "));
        rows.map(|row| row.rsplit('|').nth(1).unwrap().trim().into()).collect()
    }

    #[test]
    fn only_what_is_beyond_every_baseline_and_the_noise_is_marked() {
        let (one, two) = ([run(1.0, Some(0.9))], [run(1.0, Some(0.9)), run(1.2, Some(0.9))]);
        assert_eq!(changes(&run(1.09, Some(0.9)), &one), [BLANK, BLANK]);
        assert_eq!(changes(&run(1.3, Some(0.899)), &one), [WORSE, WORSE]);
        assert_eq!(changes(&run(1.3, Some(1.0)), &two), [BLANK, "better"]);
        assert_eq!(changes(&run(0.8, None), &two), ["better", "**missing**"]);
        assert_eq!(changes(&one[0], &[run(1.0, None)]), [BLANK, "new"]);
    }

    #[test]
    fn a_saved_run_loads_but_not_for_other_tasks() {
        let (file, saved) = (tempfile::NamedTempFile::new().unwrap(), run(0.1, Some(0.5)));
        saved.save(file.path()).unwrap();
        assert_eq!(changes(&saved, &[Run::load(file.path(), false).unwrap()]), [BLANK, BLANK]);
        assert!(Run::load(file.path(), true).is_err_and(|error| error.to_string().contains("--quick")));
    }
}
