//! Rows of objectives, one after another.

use std::cmp::Ordering;

use problem::Error;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Table<'a> {
    pub values: &'a [f64],
    pub width: usize,
}

impl<'a> Table<'a> {
    /// A caller's objectives, and the numbers of the rows that are finite throughout.
    pub fn with_finite_rows(values: &'a [f64], width: usize) -> Result<(Self, Vec<usize>), Error> {
        Error::check_size("objectives", width, usize::MAX)?;
        let count = Error::check_rows("objectives", values.len(), width)?;
        let table = Self { values, width };
        Ok((table, (0..count).filter(|&row| all_finite(table.row(row))).collect()))
    }

    #[inline]
    pub fn row(self, row: usize) -> &'a [f64] {
        &self.values[row * self.width..][..self.width]
    }

    #[inline]
    pub fn at(self, row: usize, column: usize) -> f64 {
        self.values[row * self.width + column]
    }

    /// Orders rows without NaN by their first objective, then the next, and at last by their number.
    #[inline]
    pub fn compare(self, a: usize, b: usize) -> Ordering {
        self.row(a).partial_cmp(self.row(b)).unwrap_or(Ordering::Equal).then(a.cmp(&b))
    }
}

pub(crate) fn all_finite(values: &[f64]) -> bool {
    values.iter().all(|value| value.is_finite())
}

/// Whether `a` dominates or equals `b`.
#[inline]
pub(crate) fn no_worse(a: &[f64], b: &[f64]) -> bool {
    a.iter().zip(b).fold(true, |so_far, (a, b)| so_far & (a <= b))
}
