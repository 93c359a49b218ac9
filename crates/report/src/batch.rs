//! Many tasks on one page, whose size does not grow with their number.

use planner::files::Status;
use serde_json::{Value, json};

use crate::{Entry, facts};

/// The table has this many failures at most, and as many successes.
const MOST_ROWS: usize = 500;
/// How many tasks can be shown in 3-D, and how many of those places are kept for successes.
const MOST_SHOWN: usize = 16;
const LEAST_SUCCESSES: usize = 4;

/// The totals of a batch, a table of its first failures and successes, and a few of those to play.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    title: String,
    /// For each [`Status`], from best to worst.
    counts: [usize; 3],
    failures: Group,
    successes: Group,
}

#[derive(Clone, Debug, Default)]
struct Group {
    rows: Vec<Value>,
    /// Each with its row.
    entries: Vec<(usize, Entry)>,
}

impl Batch {
    /// With no task yet.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), ..Self::default() }
    }

    /// Counts the next task, and keeps it if there is room.
    pub fn add(&mut self, entry: Entry) {
        let status = entry.status();
        self.counts[status as usize] += 1;
        let group = if status == Status::Ok { &mut self.successes } else { &mut self.failures };
        if group.rows.len() == MOST_ROWS {
            return;
        }
        group.rows.push(json!({
            "label": entry.label,
            "status": status.as_str(),
            "wording": entry.wording(),
            "duration": entry.duration().map(facts::seconds),
            "clearance": entry.certificate().and_then(|proven| proven.clearance).map(facts::at_least),
            "solveTime": entry.solve_time.map(facts::elapsed),
            "reason": entry.reason(),
        }));
        if group.entries.len() < MOST_SHOWN && entry.evidence.cell.is_some() {
            group.entries.push((group.rows.len() - 1, entry));
        }
    }

    /// Whether the next task of this status could be shown in 3-D, and so has a use for its evidence.
    pub fn could_show(&self, status: Status) -> bool {
        let group = if status == Status::Ok { &self.successes } else { &self.failures };
        group.entries.len() < MOST_SHOWN && group.rows.len() < MOST_ROWS
    }

    /// The whole page.
    pub fn html(&self) -> String {
        let failures = MOST_SHOWN - self.successes.entries.len().min(LEAST_SUCCESSES);
        let (mut rows, mut shown) = (Vec::new(), Vec::new());
        for (group, most) in [(&self.failures, failures), (&self.successes, MOST_SHOWN)] {
            let first_row = rows.len();
            rows.extend_from_slice(&group.rows);
            for (row, entry) in group.entries.iter().take(most - shown.len()) {
                rows[first_row + row]["task"] = shown.len().into();
                shown.push(entry);
            }
        }
        crate::html::page(&self.title, &shown, Some(json!({ "counts": self.counts, "rows": rows })))
    }
}
