//! The keys that place something: `position`, and one of `quat_xyzw`, `quat_wxyz` and `rpy`.

use nalgebra::{Isometry3, Quaternion, UnitQuaternion};

use crate::numbers::Numbers;
use crate::table::{Table, at_most_one, deserialize_as_table};

/// How far from 1 a quaternion's norm may be: enough for one typed with two decimals.
const NORM_TOLERANCE: f64 = 0.02;

/// Defines a struct of keys that has the pose keys too. Serde's `flatten` would lose lines and paths.
macro_rules! keys_with_pose {
    ($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty),* $(,)? }) => {
        #[derive(serde::Deserialize, schemars::JsonSchema)]
        pub(crate) struct $name {
            $($(#[$attribute])* $field: $type,)*
            /// [x, y, z], in metres.
            position: Option<$crate::numbers::Numbers<3>>,
            /// A unit quaternion, with w last.
            quat_xyzw: Option<$crate::numbers::Numbers<4>>,
            /// A unit quaternion, with w first.
            quat_wxyz: Option<$crate::numbers::Numbers<4>>,
            /// Roll, pitch and yaw about the fixed axes x, y and z, in radians.
            rpy: Option<$crate::numbers::Numbers<3>>,
        }

        impl $name {
            fn pose(&self) -> Result<$crate::pose::PoseSpec, String> {
                $crate::pose::PoseSpec::new(&self.position, &self.quat_xyzw, &self.quat_wxyz, &self.rpy)
            }
        }
    };
}
pub(crate) use keys_with_pose;

/// A pose, either half of which may be left out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PoseSpec {
    /// In metres.
    pub position: Option<[f64; 3]>,
    /// From whichever key gives it.
    pub orientation: Option<UnitQuaternion<f64>>,
}

keys_with_pose!(PoseKeys {});

impl Table for PoseSpec {
    type Keys = PoseKeys;
    const EXPECTED: &str = "a table with a `position`, an orientation or both";

    fn from_keys(keys: PoseKeys) -> Result<Self, String> {
        keys.pose()
    }
}
deserialize_as_table!(PoseSpec);

impl PoseSpec {
    pub(crate) fn new(
        position: &Option<Numbers<3>>,
        xyzw: &Option<Numbers<4>>,
        wxyz: &Option<Numbers<4>>,
        rpy: &Option<Numbers<3>>,
    ) -> Result<Self, String> {
        let orientation = at_most_one([
            ("quat_xyzw", xyzw.as_ref().map(|q| unit_quaternion("quat_xyzw", q.0.into()))),
            (
                "quat_wxyz",
                wxyz.as_ref()
                    .map(|q| unit_quaternion("quat_wxyz", Quaternion::new(q.0[0], q.0[1], q.0[2], q.0[3]))),
            ),
            ("rpy", rpy.as_ref().map(|a| Ok(UnitQuaternion::from_euler_angles(a.0[0], a.0[1], a.0[2])))),
        ])?;
        Ok(Self {
            position: position.as_ref().map(|numbers| numbers.0),
            orientation: orientation.transpose()?,
        })
    }

    /// With no offset or no turn for what is left out.
    pub(crate) fn complete(self) -> Isometry3<f64> {
        Isometry3::from_parts(self.position.unwrap_or_default().into(), self.orientation.unwrap_or_default())
    }
}

/// The rotation, if the norm is near enough to 1. `key` is what a message calls it.
pub fn unit_quaternion(key: &str, quaternion: Quaternion<f64>) -> Result<UnitQuaternion<f64>, String> {
    let norm = quaternion.norm();
    if (norm - 1.0).abs() <= NORM_TOLERANCE {
        Ok(UnitQuaternion::from_quaternion(quaternion))
    } else {
        Err(format!("`{key}` has norm {norm:?}; a rotation's is 1 (within {NORM_TOLERANCE})"))
    }
}
