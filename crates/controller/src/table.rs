//! Columns of numbers, from CSV as people and spreadsheets save it.

use csv::{ReaderBuilder, StringRecord, Trim};

use crate::error::excerpt;
use crate::recording::without_mark;
use crate::{Error, MAX_POINTS};

/// The most columns.
const MAX_COLUMNS: usize = 4096;
/// The most rows of titles and comments above the numbers.
const MAX_PREAMBLE: usize = 1000;

/// A table of numbers.
///
/// Cells are parted by commas, semicolons or tabs, and may have decimal commas. The numbers begin at the
/// first row with more numbers than words, or failing that with numbers where the next row has them too,
/// together with any rows just above that have numbers in the same columns, or are as wide and half numbers.
/// The row above those is the header. A byte order mark, titles above the header, empty rows, and comments that
/// begin with `#` are skipped.
#[derive(Clone, Debug)]
pub struct Table {
    header: Option<Vec<String>>,
    columns: Vec<Column>,
    lines: Vec<usize>,
}

#[derive(Clone, Debug, Default)]
struct Column {
    /// Up to the first cell that is not a number.
    values: Vec<f64>,
    /// That cell, unless it is empty.
    stray: String,
    has_number: bool,
}

impl Table {
    /// Splits a text into columns. A cell that is no number is an error only if its column is asked for.
    pub fn parse(text: &str) -> Result<Self, Error> {
        // The reader counts lines by their line feeds.
        let text = without_mark(text).replace("\r\n", "\n").replace('\r', "\n");
        let (delimiter, above) = layout(&text)?;
        let mut rows = rows(&text, delimiter).peekable();
        let preamble: Vec<_> = rows.by_ref().take(above).map(|(_, row)| row).collect();
        let header = header(&preamble, rows.peek().map_or(0, |(_, row)| width(row)));
        let columns = vec![Column::default(); header.as_ref().map_or(0, Vec::len).min(MAX_COLUMNS + 1)];
        let (mut table, mut marks) = (Self { header, columns, lines: Vec::new() }, Marks::default());
        for (line, row) in rows.filter(|(_, row)| !is_comment(row)) {
            table.push(line, &row, &mut marks)?;
        }
        marks.check()?;
        Ok(table)
    }

    fn push(&mut self, line: usize, row: &StringRecord, marks: &mut Marks) -> Result<(), Error> {
        let (cells, known) = (width(row), self.columns.len());
        if self.lines.len() == MAX_POINTS {
            return Err(Error::TooManyPoints);
        } else if cells.max(known) > MAX_COLUMNS {
            return Err(Error::Line { line, fault: format!("more columns than the limit of {MAX_COLUMNS}") });
        } else if self.header.is_none() && self.lines.is_empty() {
            self.columns.resize(cells, Column::default());
        } else if cells > known {
            return Err(Error::Line { line, fault: format!("there are {cells} cells for {known} columns") });
        }
        for (column, cell) in self.columns.iter_mut().zip(row) {
            let value = number(cell).inspect(|_| marks.note(line, cell));
            column.has_number |= value.is_some();
            if column.values.len() == self.lines.len() {
                match value.filter(|value| value.is_finite()) {
                    Some(value) => column.values.push(value),
                    None => column.stray = excerpt(cell),
                }
            }
        }
        self.lines.push(line);
        Ok(())
    }

    /// A title for each column, if there is a header.
    pub fn header(&self) -> Option<&[String]> {
        self.header.as_deref()
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// The line of each row of numbers, counted from 1. There is at least one.
    pub fn lines(&self) -> &[usize] {
        &self.lines
    }

    /// Whether a column has any number, unlike one of remarks. `index` is less than [`Self::width`].
    pub(crate) fn has_numbers(&self, index: usize) -> bool {
        self.columns[index].has_number
    }

    /// A finite number for each row, or the first cell that is not one. `index` is less than [`Self::width`].
    pub fn column(&self, index: usize) -> Result<&[f64], Error> {
        let Column { values, stray, .. } = &self.columns[index];
        let Some(&line) = self.lines.get(values.len()) else { return Ok(values) };
        let title = self.header().map_or(String::new(), |titles| format!(" (`{}`)", excerpt(&titles[index])));
        let fault = if stray.is_empty() {
            "the cell is empty".into()
        } else {
            format!("`{stray}` is not a finite number")
        };
        Err(Error::Line { line, fault: format!("column {}{title}: {fault}", index + 1) })
    }
}

/// The rows that are not empty, each with its line.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = (usize, StringRecord)> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).trim(Trim::All).delimiter(delimiter);
    // Text in memory, in rows of any length, gives the reader no cause to fail.
    let rows = builder.from_reader(text.as_bytes()).into_records().map_while(Result::ok);
    rows.filter(|row| width(row) > 0).map(move |row| {
        // A row's position is that of the blank lines before it.
        let (line, byte) = row.position().map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
        (line + text.bytes().skip(byte).take_while(|&byte| byte == b'\n').count(), row)
    })
}

/// The delimiter, and how many rows come before the numbers.
fn layout(text: &str) -> Result<(u8, usize), Error> {
    // A comma may be a decimal mark, so it parts cells only if nothing else does.
    let found = [true, false].into_iter().find_map(|by_majority| {
        [b'\t', b';', b',']
            .into_iter()
            .find_map(|delimiter| Some((delimiter, first_numbers(text, delimiter, by_majority)?)))
    });
    found.ok_or_else(|| {
        Error::Other("there is no row of numbers, parted by commas, semicolons or tabs".into())
    })
}

/// How many rows come before the numbers, by one of the two rules of [`Table`].
fn first_numbers(text: &str, delimiter: u8, by_majority: bool) -> Option<usize> {
    let all = rows(text, delimiter).take(MAX_PREAMBLE).map(|(_, row)| row).enumerate();
    let (mut plain, mut above) = (all.filter(|(_, row)| !is_comment(row)).peekable(), Vec::new());
    while let Some((index, row)) = plain.next() {
        let columns: Vec<_> = (0..row.len()).filter(|&column| number(&row[column]).is_some()).collect();
        let is_alike = |(_, other): &(usize, StringRecord)| {
            columns.iter().all(|&column| other.get(column).and_then(number).is_some())
        };
        let has_numbers = if by_majority {
            numbers_over_words(&row) > 0
        } else {
            !columns.is_empty() && plain.peek().is_none_or(is_alike)
        };
        if has_numbers && (delimiter == b',' || row.len() > 1) {
            // Of two cells, one that is broken is half.
            let is_broken =
                |other: &StringRecord| width(other) == width(&row) && numbers_over_words(other) == 0;
            let data = above.into_iter().rev().take_while(|other| is_alike(other) || is_broken(&other.1));
            return Some(data.last().map_or(index, |(first, _)| first));
        }
        above.push((index, row));
    }
    None
}

/// How many more of a row's cells are numbers than are words.
fn numbers_over_words(row: &StringRecord) -> isize {
    row.iter().filter(|cell| !cell.is_empty()).map(|cell| if number(cell).is_some() { 1 } else { -1 }).sum()
}

/// The last row above the numbers, or else a comment that is as wide as they are, as NumPy writes it.
/// A row of units joins the titles above it, as in `time (s)`.
fn header(preamble: &[StringRecord], cells: usize) -> Option<Vec<String>> {
    if let [above @ .., last] = preamble
        && last.iter().all(|cell| unit(cell).is_some())
        && let Some(mut titles) = header(above, cells).filter(|titles| titles.len() >= cells)
    {
        let units = last.iter().filter_map(unit);
        titles
            .iter_mut()
            .zip(units)
            .filter(|(_, unit)| !unit.is_empty())
            .for_each(|(title, unit)| *title += &format!(" ({unit})"));
        return Some(titles);
    }
    let plain = preamble.iter().rfind(|row| !is_comment(row));
    let comment = preamble.iter().rfind(|row| is_comment(row) && width(row) == cells);
    let row = plain.filter(|row| width(row) >= cells).or(comment).or(plain)?;
    let title = |cell: &str| {
        let cell = cell.trim_start_matches(['#', ' ']).trim_matches('"');
        cell.strip_prefix('\'').unwrap_or(cell).to_owned()
    };
    Some(row.iter().take(width(row)).map(title).collect())
}

/// The unit in a cell of a row of units; empty for a blank or a dash.
fn unit(cell: &str) -> Option<&str> {
    let unit = cell.trim_matches(['(', ')', '[', ']', '-']);
    let measure = unit.split('/').next().unwrap_or_default();
    ["", "s", "sec", "ms", "rad", "deg", "°", "m", "mm", "Nm"].contains(&measure).then_some(unit)
}

/// The number of cells, without empty ones at the end.
fn width(row: &StringRecord) -> usize {
    row.len() - row.iter().rev().take_while(|cell| cell.is_empty()).count()
}

/// A spreadsheet's `#N/A` or `#DIV/0!` is a broken cell, and its row must not vanish.
fn is_comment(row: &StringRecord) -> bool {
    let is_error = row[0].ends_with(['!', '?']) && !row[0].contains(' ') || row[0].starts_with("#N/A");
    row[0].starts_with('#') && !(is_error || row[0].starts_with("####") && width(row) > 1)
}

fn number(cell: &str) -> Option<f64> {
    cell.parse().ok().or_else(|| cell.replace(',', ".").replace('\u{2212}', "-").parse().ok())
}

/// The first cells that show what a comma in a number means, each with its line.
#[derive(Default)]
struct Marks {
    point: Option<(usize, String)>,
    comma: Option<(usize, String)>,
    /// Whether some comma cannot be one that groups thousands.
    comma_is_decimal: bool,
}

impl Marks {
    fn note(&mut self, line: usize, cell: &str) {
        if let Some((whole, fraction)) = cell.trim_start_matches(['-', '+', '\u{2212}']).split_once(',') {
            self.comma.get_or_insert_with(|| (line, excerpt(cell)));
            self.comma_is_decimal |= fraction.len() != 3 || whole.starts_with('0') || whole.len() > 3;
        } else if self.point.is_none() && cell.contains('.') {
            self.point = Some((line, excerpt(cell)));
        }
    }

    fn check(self) -> Result<(), Error> {
        let Some((line, cell)) = self.comma else { return Ok(()) };
        let fault = match self.point {
            Some((other_line, other)) => {
                format!("`{cell}` has a comma, but `{other}` on line {other_line} has a point")
            }
            None if self.comma_is_decimal => return Ok(()),
            None => format!("the comma in `{cell}` may mark decimals or thousands"),
        };
        Err(Error::Line {
            line,
            fault: format!("{fault}; write every number with a decimal point and no grouping"),
        })
    }
}
