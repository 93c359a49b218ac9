//! `demonstration` and the `[adapt]` table.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::forms::deserialize_by_form;
use crate::numbers::{Finite, Positive};
use crate::schema::describe;
use crate::table::{Table, deserialize_as_table, named_options};

/// One recording of a taught motion.
#[derive(Clone, Debug, PartialEq)]
pub enum DemonstrationSpec {
    /// Each a time, and then a value for every planned joint.
    Rows(Vec<Vec<f64>>),
    /// The same, from memory.
    Array(crate::Array),
    /// A CSV file of such rows, or a trajectory.
    File(PathBuf),
}

/// The `[adapt]` table. Each field is the key of that name; one that is absent has the job's default.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct AdaptSpec {
    pub duration: Option<f64>,
    pub minimize: Option<MinimizeSpec>,
}

named_options! {
    /// What `adapt` keeps small.
    MinimizeSpec, "objective" {
        /// The change from the taught shape.
        Change = "change",
        /// The integral of the squared torques.
        Energy = "energy",
        /// The input of a PD controller that tracks the motion.
        Tracking = "tracking",
    }
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct AdaptKeys {
    /// The seconds that the motion must take; by default, as taught, unless the limits need more.
    duration: Option<Positive>,
    /// What is kept small; the change of shape by default.
    minimize: Option<MinimizeSpec>,
}

impl Table for AdaptSpec {
    type Keys = AdaptKeys;
    const EXPECTED: &str = "a table with `duration` or `minimize`";

    fn from_keys(keys: AdaptKeys) -> Result<Self, String> {
        Ok(Self { duration: keys.duration.map(f64::from), minimize: keys.minimize })
    }
}
deserialize_as_table!(AdaptSpec);

/// The value of `demonstration`: one recording, or a list of them.
#[derive(Deserialize)]
#[serde(try_from = "Nested")]
pub(crate) struct Demonstrations(pub(crate) Vec<DemonstrationSpec>);

describe!([] Demonstrations, |generator| {
    "anyOf": [
        generator.subschema_for::<Vec<Vec<Finite>>>(),
        { "type": "string" },
        { "type": "array", "items": { "anyOf": [generator.subschema_for::<Vec<Vec<Finite>>>(), { "type": "string" }] } }
    ]
});

/// Only the depth of its numbers tells one recording from a list of them.
enum Nested {
    Number(f64),
    File(PathBuf),
    List(Vec<Nested>),
}

const EXPECTED: &str =
    "rows of a time and joint values, or the name of a CSV file; or a list of such recordings";

impl TryFrom<Nested> for Demonstrations {
    type Error = String;

    fn try_from(value: Nested) -> Result<Self, String> {
        let is_recording = |item: &Nested| match item {
            Nested::List(rows) => matches!(rows.first(), Some(Nested::List(_))),
            item => matches!(item, Nested::File(_)),
        };
        match value {
            Nested::List(items) if items.first().is_some_and(is_recording) => {
                let recording =
                    |(index, item)| recording(item).map_err(|fault| format!("recording {index}: {fault}"));
                items.into_iter().enumerate().map(recording).collect::<Result<_, _>>().map(Self)
            }
            only => Ok(Self(vec![recording(only)?])),
        }
    }
}

fn recording(value: Nested) -> Result<DemonstrationSpec, String> {
    let number = |item| if let Nested::Number(number) = item { Some(number) } else { None };
    let row = |(index, row)| {
        let numbers = if let Nested::List(row) = row { row.into_iter().map(number).collect() } else { None };
        numbers.ok_or_else(|| format!("row {index} is not a list of numbers"))
    };
    match value {
        Nested::Number(_) => Err(format!("expected {EXPECTED}")),
        Nested::File(path) => Ok(DemonstrationSpec::File(path)),
        Nested::List(rows) => {
            rows.into_iter().enumerate().map(row).collect::<Result<_, _>>().map(DemonstrationSpec::Rows)
        }
    }
}

deserialize_by_form!(Nested, EXPECTED, {
    number(number) => Finite::deserialize(number).map(|number| Nested::Number(number.into())),
    text(path) => Ok(Nested::File(path.into())),
    list(items) => Vec::deserialize(items).map(Nested::List),
});
