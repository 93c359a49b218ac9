//! Where a task begins: at joint values, or on a running trajectory.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::numbers::{Finite, NonNegative};
use crate::schema::describe;
use crate::{ByJoint, State, unknown_name};

/// `start = { trajectory, at }`.
#[derive(Clone, Debug, PartialEq)]
pub struct Takeover {
    /// A result, a ROS message or a table.
    pub trajectory: PathBuf,
    /// The time on its clock, in seconds.
    pub at: f64,
}

/// The value of `start`.
pub(crate) enum Start {
    At(State),
    On(Takeover),
}

impl<'de> Deserialize<'de> for Start {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(StartVisitor)
    }
}

describe!([] Start, |generator| {
    "anyOf": [generator.subschema_for::<State>(), {
        "type": "object",
        "properties": { "trajectory": { "type": "string" }, "at": generator.subschema_for::<NonNegative>() },
        "required": ["trajectory", "at"],
        "additionalProperties": false
    }]
});

struct StartVisitor;

impl<'de> Visitor<'de> for StartVisitor {
    type Value = Start;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}; or a table with `trajectory` and `at`", State::EXPECTED)
    }

    fn visit_str<E: de::Error>(self, name: &str) -> Result<Start, E> {
        Ok(Start::At(State::Named(name.into())))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Start, A::Error> {
        State::deserialize(SeqAccessDeserializer::new(list)).map(Start::At)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Start, A::Error> {
        let (mut trajectory, mut numbers) = (None, BTreeMap::new());
        while let Some(key) = map.next_key::<String>()? {
            let is_repeated = match key.as_str() {
                "trajectory" => trajectory.replace(map.next_value::<PathBuf>()?).is_some(),
                _ => numbers.insert(key.clone(), f64::from(map.next_value::<Finite>()?)).is_some(),
            };
            if is_repeated {
                return Err(de::Error::custom(format_args!("`{key}` is named twice")));
            }
        }
        let Some(trajectory) = trajectory else {
            return Ok(Start::At(State::Values(ByJoint::Table(numbers))));
        };
        Err(de::Error::custom(match (numbers.remove("at"), numbers.keys().next()) {
            (_, Some(stray)) => unknown_name("key", stray, ["trajectory", "at"]),
            (None, None) => "`trajectory` needs `at`: the time at which to take over".into(),
            (Some(at), None) if at < 0.0 => format!("`at` must be 0 or more, not {at}"),
            (Some(at), None) => return Ok(Start::On(Takeover { trajectory, at })),
        }))
    }
}
