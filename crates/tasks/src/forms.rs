//! Values that may be written in several forms, such as a list or the name of a file.
//!
//! Serde's untagged enums would drop the fault of the form that was meant, and the path to it.

use std::marker::PhantomData;

/// The visitor of a type that has [`deserialize_by_form`].
pub(crate) struct ByForm<T>(pub(crate) PhantomData<T>);

/// Implements `Deserialize` from one rule for each form that is accepted. `$expected` completes "expected ...".
///
/// A rule is given a `bool` for a `flag`, a `&str` for `text`, and a deserializer for a `number`, a `list` or a
/// `table`. With `by`, the parser is asked in another way than `deserialize_any`.
macro_rules! deserialize_by_form {
    ($type:ident $(<$element:ident: $bound:path>)?, $expected:expr, $rules:tt) => {
        deserialize_by_form!($type $(<$element: $bound>)? by deserialize_any, $expected, $rules);
    };
    ($type:ident $(<$element:ident: $bound:path>)? by $method:ident, $expected:expr,
     { $($form:ident($value:ident) => $read:expr,)+ }) => {
        impl<'de $(, $element: $bound)?> serde::Deserialize<'de> for $type $(<$element>)? {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.$method($crate::forms::ByForm::<Self>(std::marker::PhantomData))
            }
        }

        impl<'de $(, $element: $bound)?> serde::de::Visitor<'de> for $crate::forms::ByForm<$type $(<$element>)?> {
            type Value = $type $(<$element>)?;

            fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                write!(formatter, "{}", $expected)
            }

            $(deserialize_by_form!(@$form 'de, $value => $read);)+
        }
    };
    (@flag $de:lifetime, $value:ident => $read:expr) => {
        fn visit_bool<E: serde::de::Error>(self, $value: bool) -> Result<Self::Value, E> {
            $read
        }
    };
    (@text $de:lifetime, $value:ident => $read:expr) => {
        fn visit_str<E: serde::de::Error>(self, $value: &str) -> Result<Self::Value, E> {
            $read
        }
    };
    (@number $de:lifetime, $value:ident => $read:expr) => {
        fn visit_f64<E: serde::de::Error>(self, number: f64) -> Result<Self::Value, E> {
            let $value = serde::de::value::F64Deserializer::<E>::new(number);
            $read
        }

        fn visit_i64<E: serde::de::Error>(self, number: i64) -> Result<Self::Value, E> {
            self.visit_f64(number as f64)
        }

        fn visit_u64<E: serde::de::Error>(self, number: u64) -> Result<Self::Value, E> {
            self.visit_f64(number as f64)
        }
    };
    (@list $de:lifetime, $value:ident => $read:expr) => {
        fn visit_seq<A: serde::de::SeqAccess<$de>>(self, list: A) -> Result<Self::Value, A::Error> {
            let $value = serde::de::value::SeqAccessDeserializer::new(list);
            $read
        }
    };
    (@table $de:lifetime, $value:ident => $read:expr) => {
        fn visit_map<A: serde::de::MapAccess<$de>>(self, table: A) -> Result<Self::Value, A::Error> {
            let $value = serde::de::value::MapAccessDeserializer::new(table);
            $read
        }
    };
}
pub(crate) use deserialize_by_form;
