//! A position of the whole robot.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};

use crate::ByJoint;
use crate::forms::deserialize_by_form;
use crate::numbers::Finite;
use crate::schema::describe;

/// A start, or a joint goal.
#[derive(Clone, Debug, PartialEq)]
pub enum State {
    /// A value for every planned joint.
    Values(ByJoint),
    /// A state of the SRDF.
    Named(String),
    /// A MoveIt goal's values by joint name. Other joints end where they start.
    Partial(BTreeMap<String, f64>),
}

impl State {
    pub(crate) const EXPECTED: &str =
        "a list of numbers, a table of them by joint name, or the name of an SRDF state";
}

deserialize_by_form!(State, State::EXPECTED, {
    text(name) => Ok(State::Named(name.into())),
    list(list) => values(list),
    table(table) => values(table),
});

describe!([] State, |generator| {
    "anyOf": [generator.subschema_for::<ByJoint<Finite>>(), { "type": "string" }]
});

fn values<'de, D: Deserializer<'de>>(deserializer: D) -> Result<State, D::Error> {
    ByJoint::<Finite>::deserialize(deserializer).map(|values| State::Values(values.into_plain()))
}
