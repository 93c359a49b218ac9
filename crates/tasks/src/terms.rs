//! What is demanded of one move, besides its two ends.

use nalgebra::Vector3;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::numbers::{Numbers, Positive};
use crate::table::{Table, deserialize_as_table};

/// The keys that a task, or one of its steps, may have beside `goal`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TermsSpec {
    /// The first part of the way, as a straight line in the tool's frame.
    pub retreat: Option<Vector3<f64>>,
    /// The pairs that may touch on the retreat.
    pub touch: Vec<[String; 2]>,
    /// A cone that the tool keeps.
    pub keep: Option<KeepSpec>,
    /// In m/s.
    pub tool_speed: Option<f64>,
    /// The share of the rate limits to use.
    pub speed_scale: Option<f64>,
    /// In seconds.
    pub duration: Option<f64>,
}

/// An axis of the tool that stays near a direction of the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KeepSpec {
    /// In the tool's frame.
    pub axis: Vector3<f64>,
    /// In the world.
    pub direction: Vector3<f64>,
    /// The greatest angle between them, in radians.
    pub cone: f64,
}

/// Defines a struct of keys that has those of a [`TermsSpec`] too, as `keys_with_pose` does for a pose.
macro_rules! keys_with_terms {
    ($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty),* $(,)? }) => {
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        pub(crate) struct $name {
            $($(#[$attribute])* $field: $type,)*
            /// Leave along this straight line: a vector in the tool's frame.
            retreat: Option<$crate::numbers::Numbers<3>>,
            /// Pairs of links and objects that may touch on the retreat.
            touch: Option<Vec<Vec<String>>>,
            /// A tool axis that stays within a cone about a world direction.
            keep: Option<$crate::KeepSpec>,
            /// The most that the tool may move at, in m/s.
            tool_speed: Option<$crate::numbers::Positive>,
            /// The share of the velocity, acceleration and jerk limits to use, up to 1.
            speed_scale: Option<$crate::numbers::Positive>,
            /// The seconds that the move must take.
            duration: Option<$crate::numbers::NonNegative>,
        }

        impl $name {
            fn take_terms(&mut self) -> Result<$crate::TermsSpec, String> {
                Ok($crate::TermsSpec {
                    retreat: self.retreat.take().map(|line| line.0.into()),
                    touch: $crate::table::pairs("touch", self.touch.take())?,
                    keep: self.keep,
                    tool_speed: self.tool_speed.map(f64::from),
                    speed_scale: self.speed_scale.map(f64::from),
                    duration: self.duration.map(f64::from),
                })
            }
        }
    };
}
pub(crate) use keys_with_terms;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct KeepKeys {
    /// In the tool's frame; z by default.
    axis: Option<Numbers<3>>,
    /// In the world.
    direction: Numbers<3>,
    /// The greatest angle between them, in radians.
    cone: Positive,
}

impl Table for KeepSpec {
    type Keys = KeepKeys;
    const EXPECTED: &str = "a table with `axis`, `direction` and `cone`";

    fn from_keys(keys: KeepKeys) -> Result<Self, String> {
        let axis = keys.axis.map_or(Vector3::z(), |axis| axis.0.into());
        Ok(Self { axis, direction: keys.direction.0.into(), cone: keys.cone.into() })
    }
}
deserialize_as_table!(KeepSpec);
