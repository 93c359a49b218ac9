//! A long run of separate measurements, of which any may fail without losing the others.

use std::panic::{self, AssertUnwindSafe};

use anyhow::{Result, anyhow, ensure};

use crate::machine;
use crate::table::{Table, Unit};
use crate::timing::timed_once;

pub struct Progress {
    pub table: Table<4>,
    failed: Vec<String>,
}

impl Progress {
    pub fn new() -> Self {
        let mut table = Table::new("What each part took", ["part", "time", "processor time", "outcome"]);
        table.note("These include making the tasks, the peers, and any build.");
        Self { table, failed: Vec::new() }
    }

    /// Runs `measure`, and says how long it took and whether it failed.
    pub fn attempt(&mut self, name: &str, measure: impl FnOnce() -> Result<()>) {
        eprintln!("measuring {name}");
        let before = machine::cpu_seconds();
        let (seconds, outcome) = timed_once(|| panic::catch_unwind(AssertUnwindSafe(measure)));
        let busy = machine::cpu_seconds().zip(before).map_or(f64::NAN, |(after, before)| after - before);
        let outcome = match outcome.unwrap_or_else(|_| Err(anyhow!("it panicked"))) {
            Ok(()) => "done".into(),
            Err(error) => {
                self.failed.push(name.into());
                format!("**failed**: {error:#}")
            }
        };
        eprintln!("{seconds:8.1} s  {outcome}");
        let [seconds, busy] = [seconds, busy].map(|seconds| Unit::Motion.show(seconds));
        self.table.row([name.into(), seconds, busy, outcome]);
    }

    /// An error if any failed.
    pub fn finish(self) -> Result<()> {
        ensure!(self.failed.is_empty(), "these failed: {}", self.failed.join(", "));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_or_a_panic_is_named_and_stops_nothing() {
        let mut progress = Progress::new();
        progress.attempt("first", || Err(anyhow!("the cause")));
        progress.attempt("second", || panic!("on purpose"));
        progress.attempt("third", || Ok(()));
        let table = progress.table.to_string();
        assert!(["the cause", "it panicked", "done"].iter().all(|words| table.contains(words)), "{table}");
        assert_eq!(progress.finish().unwrap_err().to_string(), "these failed: first, second");
    }
}
