//! Non-dominated sorting.
//!
//! Rows are taken in lexicographic order, so only earlier ones can dominate a row, and its front is
//! found by bisection: the efficient non-dominated sort of Zhang, Tian, Cheng and Jin. A front answers
//! from its last member for two objectives, and from a staircase for three.

use problem::Error;

use crate::staircase::Staircase;
use crate::table::{Table, no_worse};

/// The rows of `objectives` that no other dominates, by rising first objective. A row has
/// `objective_count` numbers. Of equal rows only the first is kept, and none that is not finite.
pub fn non_dominated(objectives: &[f64], objective_count: usize) -> Result<Vec<usize>, Error> {
    let (table, mut rows) = Table::with_finite_rows(objectives, objective_count)?;
    keep_non_dominated(table, &mut rows);
    Ok(rows)
}

/// Leaves the first front of `rows`, in lexicographic order.
pub(crate) fn keep_non_dominated(table: Table, rows: &mut Vec<usize>) {
    rows.sort_unstable_by(|&a, &b| table.compare(a, b));
    let mut front = Front::default();
    for &row in rows.iter() {
        if !front.covers(table, row) {
            front.push(table, row);
        }
    }
    *rows = front.rows;
}

#[derive(Clone, Debug, Default)]
struct Front {
    rows: Vec<usize>,
    /// Their second and third objectives, where there are just three.
    staircase: Staircase,
}

impl Front {
    /// Whether a member is no worse than `row`, which comes after them all in lexicographic order.
    #[inline]
    fn covers(&self, table: Table, row: usize) -> bool {
        let values = &table.row(row)[1..];
        let covers = |&member: &usize| no_worse(&table.row(member)[1..], values);
        match *values {
            [] | [_] => self.rows.last().is_some_and(covers),
            [y, z] => self.staircase.covers([y, z]),
            _ => self.rows.iter().rev().any(covers),
        }
    }

    #[inline]
    fn push(&mut self, table: Table, row: usize) {
        self.rows.push(row);
        if let [_, y, z] = *table.row(row) {
            self.staircase.insert([y, z], [y, z]);
        }
    }
}

/// Keeps its buffers from one sort to the next.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sorter {
    fronts: Vec<Front>,
}

impl Sorter {
    /// The fronts of `rows`, best first, each in lexicographic order. A copy of a row falls in the
    /// front behind it, so that copies do not crowd out what is new.
    pub fn sort(&mut self, table: Table, rows: &mut [usize]) -> impl Iterator<Item = &mut Vec<usize>> {
        rows.sort_unstable_by(|&a, &b| table.compare(a, b));
        let mut count = 0;
        for &row in rows.iter() {
            let rank = self.fronts[..count].partition_point(|front| front.covers(table, row));
            if rank == count {
                count += 1;
                self.fronts.resize_with(self.fronts.len().max(count), Front::default);
                self.fronts[rank].rows.clear();
                self.fronts[rank].staircase.clear();
            }
            self.fronts[rank].push(table, row);
        }
        self.fronts[..count].iter_mut().map(|front| &mut front.rows)
    }
}
