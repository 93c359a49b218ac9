//! Numbers that are checked as they are read, so that an error carries their line and key.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, Deserialize, Deserializer, IgnoredAny, SeqAccess, Unexpected, Visitor};

use crate::schema::describe;

/// Defines a finite number that also obeys `$rule`, which JSON Schema calls a `$bound` of 0.
macro_rules! number {
    ($name:ident, $expected:literal, $rule:expr $(, $bound:literal)?) => {
        #[doc = concat!("Only ", $expected, ".")]
        #[derive(Clone, Copy, Default)]
        pub(crate) struct $name(f64);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_f64(Number { expected: $expected, rule: $rule }).map(Self)
            }
        }

        describe!([] $name, |_| { "type": "number" $(, $bound: 0)? });

        impl From<$name> for f64 {
            fn from(number: $name) -> f64 {
                number.0
            }
        }
    };
}

number!(Finite, "a finite number", |_| true);
number!(NonNegative, "a finite number that is not negative", |value| value >= 0.0, "minimum");
number!(Positive, "a finite number above 0", |value| value > 0.0, "exclusiveMinimum");

struct Number<F> {
    expected: &'static str,
    rule: F,
}

impl<F: Fn(f64) -> bool> Visitor<'_> for Number<F> {
    type Value = f64;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.expected)
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<f64, E> {
        if value.is_finite() && (self.rule)(value) {
            Ok(value)
        } else {
            Err(E::custom(format_args!("expected {}, found {value:?}", self.expected)))
        }
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<f64, E> {
        self.visit_f64(value as f64)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<f64, E> {
        self.visit_f64(value as f64)
    }
}

/// A whole number from 0. Tools that keep every number as a float write it as `2.0`.
pub(crate) struct Whole(pub(crate) u64);

impl<'de> Deserialize<'de> for Whole {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(0))
    }
}

describe!([] Whole, |_| { "type": "integer", "minimum": 0 });

impl Visitor<'_> for Whole {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a whole number that is not negative")
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Self, E> {
        Ok(Self(value))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Self, E> {
        value.try_into().map(Self).map_err(|_| E::invalid_value(Unexpected::Signed(value), &self))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Self, E> {
        // A larger float may be the rounding of another number.
        const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
        if value.fract() == 0.0 && (0.0..EXACT).contains(&value) {
            Ok(Self(value as u64))
        } else {
            Err(E::invalid_value(Unexpected::Float(value), &self))
        }
    }
}

/// A list of exactly `N` numbers of kind `T`. An array would let TOML drop the surplus in silence.
pub(crate) struct Numbers<const N: usize, T = Finite>(pub(crate) [f64; N], PhantomData<T>);

impl<'de, const N: usize, T: Deserialize<'de> + Into<f64>> Deserialize<'de> for Numbers<N, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self([0.0; N], PhantomData))
    }
}

impl<'de, const N: usize, T: Deserialize<'de> + Into<f64>> Visitor<'de> for Numbers<N, T> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "a list of {N} numbers")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<Self, A::Error> {
        let wrong_length = |found| de::Error::custom(format_args!("expected {N} numbers, found {found}"));
        for (index, value) in self.0.iter_mut().enumerate() {
            *value = list.next_element::<T>()?.ok_or_else(|| wrong_length(index))?.into();
        }
        let mut found = N;
        while list.next_element::<IgnoredAny>()?.is_some() {
            found += 1;
        }
        if found == N { Ok(self) } else { Err(wrong_length(found)) }
    }
}

describe!([const N: usize, T: schemars::JsonSchema] Numbers<N, T>, |generator| {
    "type": "array", "items": generator.subschema_for::<T>(), "minItems": N, "maxItems": N
});
