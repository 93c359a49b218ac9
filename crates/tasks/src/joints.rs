//! Values that are given for each joint: states and limits.

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, Deserializer, IntoDeserializer, MapAccess, SeqAccess, Unexpected, Visitor};

use crate::numbers::{Finite, Positive};
use crate::schema::describe;
use crate::table::{Table, deserialize_as_table};

/// One value for each joint.
#[derive(Clone, Debug, PartialEq)]
pub enum ByJoint<T = f64> {
    /// In the order of the planned joints.
    List(Vec<T>),
    /// By the joint's name.
    Table(BTreeMap<String, T>),
}

impl<T> ByJoint<T> {
    pub(crate) fn into_plain(self) -> ByJoint
    where
        T: Into<f64>,
    {
        match self {
            Self::List(values) => ByJoint::List(values.into_iter().map(T::into).collect()),
            Self::Table(values) => ByJoint::Table(Named(values).convert(T::into)),
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for ByJoint<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ByJointVisitor(PhantomData))
    }
}

describe!([T: JsonSchema] ByJoint<T>, |generator| {
    "anyOf": [generator.subschema_for::<Vec<T>>(), generator.subschema_for::<Named<T>>()]
});

struct ByJointVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for ByJointVisitor<T> {
    type Value = ByJoint<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of numbers, or a table of them by joint name")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list)).map(ByJoint::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        Named::deserialize(MapAccessDeserializer::new(map)).map(|named| ByJoint::Table(named.0))
    }
}

/// A table by name. JSON allows a repeated key, and a plain map would keep the last in silence.
pub(crate) struct Named<T>(pub(crate) BTreeMap<String, T>);

describe!([T: JsonSchema] Named<T>, |generator| {
    "type": "object", "additionalProperties": generator.subschema_for::<T>()
});

impl<T> Named<T> {
    pub(crate) fn convert<U>(self, convert: impl Fn(T) -> U) -> BTreeMap<String, U> {
        self.0.into_iter().map(|(name, value)| (name, convert(value))).collect()
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(BTreeMap::new()))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Named<T> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a table by name")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(name) = map.next_key::<String>()? {
            if self.0.contains_key(&name) {
                return Err(de::Error::custom(format_args!("`{name}` is named twice")));
            }
            self.0.insert(name, map.next_value()?);
        }
        Ok(self)
    }
}

/// What replaces one kind of limit in the URDF.
#[derive(Clone, Debug, PartialEq)]
pub enum LimitSpec<T = f64> {
    /// `false`: no joint has this limit.
    None,
    /// The same for every joint.
    All(T),
    /// A list covers every joint. Joints that a table leaves out keep the URDF's limit.
    Each(ByJoint<T>),
}

impl<T: Into<f64>> LimitSpec<T> {
    fn into_plain(self) -> LimitSpec {
        match self {
            Self::None => LimitSpec::None,
            Self::All(value) => LimitSpec::All(value.into()),
            Self::Each(values) => LimitSpec::Each(values.into_plain()),
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for LimitSpec<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(LimitVisitor(PhantomData))
    }
}

describe!([T: JsonSchema] LimitSpec<T>, |generator| {
    "anyOf": [generator.subschema_for::<T>(), generator.subschema_for::<ByJoint<T>>(), { "const": false }]
});

struct LimitVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for LimitVisitor<T> {
    type Value = LimitSpec<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a number, a list, a table by joint name, or `false` for none")
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Self::Value, E> {
        if value { Err(E::invalid_value(Unexpected::Bool(true), &self)) } else { Ok(LimitSpec::None) }
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Self::Value, E> {
        T::deserialize(value.into_deserializer()).map(LimitSpec::All)
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Self::Value, E> {
        self.visit_f64(value as f64)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Self::Value, E> {
        self.visit_f64(value as f64)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self::Value, A::Error> {
        ByJointVisitor(PhantomData).visit_seq(list).map(LimitSpec::Each)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        ByJointVisitor(PhantomData).visit_map(map).map(LimitSpec::Each)
    }
}

/// Limits that replace the URDF's, in radians (metres for a prismatic joint) and seconds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LimitsSpec {
    /// The least position.
    pub lower: Option<LimitSpec>,
    /// The greatest position.
    pub upper: Option<LimitSpec>,
    /// The greatest speed.
    pub velocity: Option<LimitSpec>,
    /// The greatest magnitude of acceleration.
    pub acceleration: Option<LimitSpec>,
    /// The greatest magnitude of jerk.
    pub jerk: Option<LimitSpec>,
    /// The greatest torque in N·m, or force in N.
    pub effort: Option<LimitSpec>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct LimitsKeys {
    lower: Option<LimitSpec<Finite>>,
    upper: Option<LimitSpec<Finite>>,
    velocity: Option<LimitSpec<Positive>>,
    acceleration: Option<LimitSpec<Positive>>,
    jerk: Option<LimitSpec<Positive>>,
    effort: Option<LimitSpec<Positive>>,
}

impl Table for LimitsSpec {
    type Keys = LimitsKeys;
    const EXPECTED: &str = "a table of limits";

    fn from_keys(keys: LimitsKeys) -> Result<Self, String> {
        Ok(Self {
            lower: keys.lower.map(LimitSpec::into_plain),
            upper: keys.upper.map(LimitSpec::into_plain),
            velocity: keys.velocity.map(LimitSpec::into_plain),
            acceleration: keys.acceleration.map(LimitSpec::into_plain),
            jerk: keys.jerk.map(LimitSpec::into_plain),
            effort: keys.effort.map(LimitSpec::into_plain),
        })
    }
}
deserialize_as_table!(LimitsSpec);
