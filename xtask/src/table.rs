//! Markdown tables, and the figures in them.

use std::fmt;

/// What stands in a cell that has no value.
pub const BLANK: &str = "-";

/// A titled table of `N` columns that also lines up as plain text. Without rows, it prints nothing.
pub struct Table<const N: usize> {
    title: String,
    header: [String; N],
    rows: Vec<[String; N]>,
    notes: Vec<String>,
}

impl<const N: usize> Table<N> {
    pub fn new(title: &str, header: [&str; N]) -> Self {
        Self { title: title.into(), header: header.map(Into::into), rows: Vec::new(), notes: Vec::new() }
    }

    pub fn row(&mut self, cells: [String; N]) {
        self.rows.push(cells.map(|cell| cell.replace('|', "\\|").replace('\n', " ")));
    }

    /// Adds a point to the list below the table, unless it is there already.
    pub fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

impl<const N: usize> fmt::Display for Table<N> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        /// One long cell does not widen its whole column.
        const WIDEST: usize = 48;
        if self.rows.is_empty() {
            return Ok(());
        }
        let widths: [usize; N] = std::array::from_fn(|column| {
            let cells = self.rows.iter().chain([&self.header]).map(|row| row[column].chars().count());
            cells.fold(3, usize::max).min(WIDEST)
        });
        writeln!(formatter, "\n## {}\n", self.title)?;
        let rule = widths.map(|width| "-".repeat(width));
        for row in [&self.header, &rule].into_iter().chain(&self.rows) {
            for (cell, width) in row.iter().zip(widths) {
                write!(formatter, "| {cell:width$} ")?;
            }
            writeln!(formatter, "|")?;
        }
        if !self.notes.is_empty() {
            writeln!(formatter)?;
        }
        self.notes.iter().try_for_each(|note| writeln!(formatter, "- {note}"))
    }
}

/// How a figure is shown. NaN, which is what a statistic of nothing comes to, is shown as [`BLANK`].
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub enum Unit {
    /// Seconds of computing, with a prefix that suits them.
    Latency,
    /// Seconds of a robot's motion.
    Motion,
    /// A distance in joint space.
    Length,
    Bytes,
    /// From 0 to 1, as a percentage.
    Share,
    Ratio,
    Count,
    /// A plain number, to six significant digits.
    Number,
}

impl Unit {
    pub fn show(self, value: f64) -> String {
        match self {
            _ if value.is_nan() => BLANK.into(),
            Self::Latency => {
                let prefixes = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
                let (scale, unit) =
                    prefixes.into_iter().find(|&(scale, _)| value >= scale).unwrap_or((1e-9, "ns"));
                let scaled = value / scale;
                let decimals = usize::from(scaled < 10.0) + usize::from(scaled < 100.0);
                format!("{scaled:.decimals$} {unit}")
            }
            Self::Motion => format!("{value:.3} s"),
            Self::Length => format!("{value:.2} rad"),
            Self::Bytes => format!("{:.1} MB", value / 1e6),
            Self::Share => format!("{:.2}%", value * 100.0),
            Self::Ratio => format!("{value:.2}×"),
            Self::Count => format!("{value:.0}"),
            Self::Number => {
                let decimals = (5.0 - value.abs().max(0.1).log10().floor()) as usize;
                format!("{value:.decimals$}")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_line_up_and_cannot_break_the_table() {
        let mut table = Table::new("Title", ["a", "time"]);
        assert_eq!(table.to_string(), "");
        table.row(["x|\ny".into(), Unit::Latency.show(23.26e-6)]);
        table.note("Once.");
        table.note("Once.");
        let expected =
            "\n## Title\n\n| a     | time    |\n| ----- | ------- |\n| x\\| y | 23.3 µs |\n\n- Once.\n";
        assert_eq!(table.to_string(), expected);
    }
}
