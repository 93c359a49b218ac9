//! A position of the whole robot.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::ByJoint;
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

impl<'de> Deserialize<'de> for State {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(StateVisitor)
    }
}

describe!([] State, |generator| {
    "anyOf": [generator.subschema_for::<ByJoint<Finite>>(), { "type": "string" }]
});

pub(crate) struct StateVisitor;

impl<'de> Visitor<'de> for StateVisitor {
    type Value = State;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of numbers, a table of them by joint name, or the name of an SRDF state")
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<State, E> {
        Ok(State::Named(name.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<State, A::Error> {
        values(SeqAccessDeserializer::new(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<State, A::Error> {
        values(MapAccessDeserializer::new(map))
    }
}

fn values<'de, D: Deserializer<'de>>(deserializer: D) -> Result<State, D::Error> {
    ByJoint::<Finite>::deserialize(deserializer).map(|values| State::Values(values.into_plain()))
}
