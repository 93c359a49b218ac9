//! The volume that a set of points dominates.

use problem::Error;

use crate::sorting::keep_non_dominated;
use crate::staircase::Staircase;
use crate::table::Table;

/// The exact volume of what the rows of `objectives` dominate, short of `reference`, which is as long
/// as a row. Rows that are dominated, not finite or not below the reference add nothing.
///
/// Up to three objectives take one sweep. Each one beyond multiplies the work by up to the number of rows.
pub fn hypervolume(objectives: &[f64], reference: &[f64]) -> Result<f64, Error> {
    let (table, mut rows) = Table::with_finite_rows(objectives, reference.len())?;
    for &value in reference {
        Error::check_setting("reference", value, "finite", value.is_finite())?;
    }
    rows.retain(|&row| table.row(row).iter().zip(reference).all(|(value, limit)| value < limit));
    Ok(volume(table, rows, reference))
}

/// Sweeps along the first objective. Each row adds a prism, whose base is what it alone covers so
/// far in the other objectives.
fn volume(table: Table, mut rows: Vec<usize>, reference: &[f64]) -> f64 {
    keep_non_dominated(table, &mut rows);
    let mut staircase = Staircase::default();
    let mut total = 0.0;
    for (place, &row) in rows.iter().enumerate() {
        let (values, earlier) = (&table.row(row)[1..], &rows[..place]);
        let base = match *values {
            [] => 1.0,
            [y] => earlier.last().map_or(reference[1], |&last| table.at(last, 1)) - y,
            [y, z] => staircase.insert([y, z], [reference[1], reference[2]]),
            _ => {
                // The WFG step: its own box, less the earlier boxes as they are cut to it.
                let cut = |&other: &usize| table.row(other)[1..].iter().zip(values).map(|(a, &b)| a.max(b));
                let shared: Vec<f64> = earlier.iter().flat_map(cut).collect();
                let shared = Table { values: &shared, width: values.len() };
                let own: f64 =
                    values.iter().zip(&reference[1..]).map(|(value, limit)| limit - value).product();
                own - volume(shared, (0..place).collect(), &reference[1..])
            }
        };
        total += base * (reference[0] - table.at(row, 0));
    }
    total
}
