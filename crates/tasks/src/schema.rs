//! The JSON Schema, generated from the types that read the keys.

use schemars::generate::SchemaSettings;

use crate::Task;

/// The JSON Schema of a task, as indented text. It knows each key and the form of its value; the
/// rules that tie keys together are the reader's alone.
pub fn json_schema() -> String {
    // Draft 7 is the one that editors' TOML and YAML plug-ins all read.
    let schema = SchemaSettings::draft07().into_generator().into_root_schema_for::<Task>();
    format!("{:#}", schema.as_value())
}

/// Implements `JsonSchema` for a type that has a reader of its own. `$schema` may use `$generator`.
macro_rules! describe {
    ([$($bounds:tt)*] $type:ty, |$generator:pat_param| $schema:tt) => {
        impl<$($bounds)*> schemars::JsonSchema for $type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                std::any::type_name::<Self>().into()
            }

            fn json_schema($generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($schema)
            }
        }
    };
}
pub(crate) use describe;
