//! The columns of a CSV file that hold joint values, or points.

use controller::Table;

use super::check_joints::find_columns;
use crate::Robot;

/// What a table holds of a robot's motion.
pub(super) struct JointRows<'a> {
    pub(super) times: Option<&'a [f64]>,
    /// A column for each planned joint, in the robot's order.
    columns: Vec<&'a [f64]>,
    /// The columns that are of no planned joint, with their titles.
    pub(super) others: Vec<(String, &'a [f64])>,
}

impl<'a> JointRows<'a> {
    /// Titles find their joints by name, or count them as `q1`, `q2` and so on do. Without titles the
    /// joints are in order, after a time if `is_timed`.
    pub(super) fn of(table: &'a Table, robot: &Robot, is_timed: bool) -> Result<Self, String> {
        if table.header().is_none() {
            return Self::in_order(table, robot, is_timed);
        }
        let (times, titled) = table.joint_columns().map_err(|error| error.to_string())?;
        let mut names: Vec<_> = titled.iter().map(|&(name, _)| name.to_owned()).collect();
        let is_counted = names.len() == robot.dof() && counts_up(&names);
        let places = match find_columns(robot, &mut names) {
            // A title that is one of the robot's own names is never taken for a count.
            Err(_) if is_counted && names.iter().all(|name| robot.joint_names().all(|own| own != name)) => {
                (0..robot.dof()).collect()
            }
            places => places?,
        };
        let column = |place: usize| table.column(titled[place].1).map_err(|error| error.to_string());
        let others = (0..titled.len()).filter(|place| !places.contains(place));
        Ok(Self {
            times,
            others: others.map(|place| (names[place].clone(), column(place).unwrap_or_default())).collect(),
            columns: places.into_iter().map(column).collect::<Result<_, _>>()?,
        })
    }

    fn in_order(table: &'a Table, robot: &Robot, is_timed: bool) -> Result<Self, String> {
        if table.width() != robot.dof() + usize::from(is_timed) {
            let (line, time) = (table.lines()[0], if is_timed { "a time and " } else { "" });
            return Err(format!(
                "line {line}: there are {} columns for {time}{} joints; give that many, or titles that name them",
                table.width(),
                robot.dof()
            ));
        }
        let columns: Result<Vec<_>, _> = (0..table.width()).map(|index| table.column(index)).collect();
        let mut columns = columns.map_err(|error| error.to_string())?;
        Ok(Self { times: is_timed.then(|| columns.remove(0)), columns, others: Vec::new() })
    }

    /// The planned joints' values in one row.
    pub(super) fn row(&self, row: usize) -> impl Iterator<Item = f64> {
        self.columns.iter().map(move |column| column[row])
    }
}

/// Whether the names differ only in a number, which counts from 0 or 1.
fn counts_up(names: &[String]) -> bool {
    let stem = |name: &str| name.replace(|letter: char| letter.is_ascii_digit(), "").to_lowercase();
    let number = |name: &str| name.replace(|letter: char| !letter.is_ascii_digit(), "").parse::<usize>().ok();
    names.first().and_then(|name| number(name)).is_some_and(|first| {
        let is_next =
            |(name, count): (&String, usize)| stem(name) == stem(&names[0]) && number(name) == Some(count);
        first <= 1 && names.iter().zip(first..).all(is_next)
    })
}

/// The columns titled x, y and z, in metres; or the only three, if there are no titles.
pub(super) fn points(table: &Table) -> Result<Vec<[f64; 3]>, String> {
    if table.header().is_none() && table.width() != 3 {
        return Err(format!("{} columns need the titles x, y and z", table.width()));
    }
    let mut rows = vec![[0.0; 3]; table.lines().len()];
    for axis in 0..3 {
        let (column, scale) = match table.header() {
            Some(_) => titled(table, ["x", "y", "z"][axis], &[("m", 1.0), ("mm", 1e-3)])?,
            None => (axis, 1.0),
        };
        let values = table.column(column).map_err(|error| error.to_string())?;
        rows.iter_mut().zip(values).for_each(|(row, value)| row[axis] = scale * value);
    }
    Ok(rows)
}

/// Each column with a title such as `X` or `x (mm)`, and the rest of its title.
pub(super) fn titles<'a>(table: &'a Table, name: &'a str) -> impl Iterator<Item = (usize, String)> {
    table.header().unwrap_or_default().iter().enumerate().filter_map(move |(column, title)| {
        let title = title.to_lowercase();
        let mut words = title.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty());
        (words.next() == Some(name)).then(|| (column, words.collect::<String>()))
    })
}

/// The one column with that title, and the factor of its unit, which is 1 if it names none.
pub(super) fn titled(table: &Table, name: &str, units: &[(&str, f64)]) -> Result<(usize, f64), String> {
    let mut found = titles(table, name);
    let (Some((column, unit)), None) = (found.next(), found.next()) else {
        return Err(format!("expected one column titled `{name}`"));
    };
    let known = units.iter().chain([&("", 1.0)]).find(|(known, _)| *known == unit);
    known.map(|&(_, factor)| (column, factor)).ok_or_else(|| {
        let names: Vec<_> = units.iter().map(|(name, _)| *name).collect();
        let rule =
            if names.is_empty() { "have no unit".into() } else { format!("be in {}", names.join(" or ")) };
        format!("column {} must {rule}", column + 1)
    })
}
