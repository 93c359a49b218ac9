//! Values that are given for each joint: states and limits.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::{self, DeserializeOwned, Deserializer, MapAccess, Unexpected, Visitor};

use crate::forms::deserialize_by_form;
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

deserialize_by_form!(ByJoint<T: DeserializeOwned>, "a list of numbers, or a table of them by joint name", {
    list(values) => Vec::deserialize(values).map(ByJoint::List),
    table(values) => Named::deserialize(values).map(|named| ByJoint::Table(named.0)),
});

describe!([T: JsonSchema] ByJoint<T>, |generator| {
    "anyOf": [generator.subschema_for::<Vec<T>>(), generator.subschema_for::<Named<T>>()]
});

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

const LIMIT: &str = "a number, a list, a table by joint name, or `false` for none";

deserialize_by_form!(LimitSpec<T: DeserializeOwned>, LIMIT, {
    flag(is_set) => match is_set {
        true => Err(de::Error::invalid_value(Unexpected::Bool(true), &LIMIT)),
        false => Ok(LimitSpec::None),
    },
    number(value) => T::deserialize(value).map(LimitSpec::All),
    list(values) => ByJoint::deserialize(values).map(LimitSpec::Each),
    table(values) => ByJoint::deserialize(values).map(LimitSpec::Each),
});

describe!([T: JsonSchema] LimitSpec<T>, |generator| {
    "anyOf": [generator.subschema_for::<T>(), generator.subschema_for::<ByJoint<T>>(), { "const": false }]
});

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
