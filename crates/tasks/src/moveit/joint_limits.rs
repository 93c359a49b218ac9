//! MoveIt's `joint_limits.yaml`, and the files of the same form in vendors' packages.

use std::collections::BTreeMap;
use std::path::Path;

use crate::Error;
use crate::format::Document;
use crate::joints::Named;
use crate::numbers::{Finite, NonNegative};

message!(File {
    joint_limits: Option<Named<Entry>>,
    default_velocity_scaling_factor: Option<NonNegative>,
    default_acceleration_scaling_factor: Option<NonNegative>,
} unread { cartesian_limits });

message!(Entry {
    has_position_limits: Option<bool>,
    min_position: Option<Finite>,
    max_position: Option<Finite>,
    has_velocity_limits: Option<bool>,
    max_velocity: Option<Finite>,
    has_acceleration_limits: Option<bool>,
    max_acceleration: Option<Finite>,
    has_deceleration_limits: Option<bool>,
    max_deceleration: Option<Finite>,
    has_jerk_limits: Option<bool>,
    max_jerk: Option<Finite>,
    has_effort_limits: Option<bool>,
    max_effort: Option<Finite>,
    has_soft_limits: Option<bool>,
    soft_lower_limit: Option<Finite>,
    soft_upper_limit: Option<Finite>,
} unread { angle_wraparound, k_position, k_velocity });

/// The file that a robot's `joint_limits` names.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct JointLimitsFile {
    /// By joint name.
    pub joints: BTreeMap<String, JointLimits>,
    /// What the file holds that is not applied.
    pub warnings: Vec<String>,
}

/// The limits that are in force for one joint, in radians or metres. All but the position's are positive.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct JointLimits {
    pub lower: Option<f64>,
    pub upper: Option<f64>,
    pub velocity: Option<f64>,
    /// The lesser of acceleration and deceleration.
    pub acceleration: Option<f64>,
    pub jerk: Option<f64>,
    pub effort: Option<f64>,
}

impl JointLimitsFile {
    /// Reads the file. Numbers may be tagged `!degrees` or `!radians`.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Document::read(path.as_ref(), true, |document| {
            document.get().and_then(|file: File| file.read().map_err(|why| document.error(why)))
        })
    }
}

impl File {
    fn read(self) -> Result<JointLimitsFile, String> {
        let mut read = JointLimitsFile::default();
        for (name, entry) in self.joint_limits.ok_or("the file has no `joint_limits`")?.0 {
            let mut warn = |what: String| read.warnings.push(format!("joint `{name}`: {what}"));
            let limits = entry.read(&mut warn).map_err(|why| format!("joint `{name}`: {why}"))?;
            read.joints.insert(name, limits);
        }
        let factors = [
            ("velocity", self.default_velocity_scaling_factor),
            ("acceleration", self.default_acceleration_scaling_factor),
        ];
        for (kind, factor) in factors {
            if let Some(factor) = factor.map(f64::from).filter(|&factor| factor != 1.0) {
                read.warnings.push(format!(
                    "`default_{kind}_scaling_factor: {factor}` is not applied: motions use the full limits"
                ));
            }
        }
        Ok(read)
    }
}

impl Entry {
    fn read(&self, warn: &mut dyn FnMut(String)) -> Result<JointLimits, String> {
        let mut rate = |kind: &str, flag: Option<bool>, value: Option<Finite>| {
            // Pilz writes a deceleration as a negative number.
            let value = value.map(|value| f64::from(value).abs()).filter(|&value| value > 0.0);
            match (flag, value) {
                (Some(true), None) => {
                    Err(format!("`has_{kind}_limits` is true, but `max_{kind}` is missing or 0"))
                }
                (Some(true), value) => Ok(value),
                (_, None) => Ok(None),
                (_, Some(_)) => {
                    warn(format!("`max_{kind}` is not applied without `has_{kind}_limits: true`"));
                    Ok(None)
                }
            }
        };
        let acceleration = rate("acceleration", self.has_acceleration_limits, self.max_acceleration)?;
        let deceleration = rate("deceleration", self.has_deceleration_limits, self.max_deceleration)?;
        // MoveIt applies positions without their flag; vendors turn it off for a joint without ends.
        let end = |hard: Option<Finite>, soft: Option<Finite>, stricter: fn(f64, f64) -> f64| {
            let hard = hard.filter(|_| self.has_position_limits != Some(false));
            let soft = soft.filter(|_| self.has_soft_limits == Some(true));
            hard.into_iter().chain(soft).map(f64::from).reduce(stricter)
        };
        let limits = JointLimits {
            lower: end(self.min_position, self.soft_lower_limit, f64::max),
            upper: end(self.max_position, self.soft_upper_limit, f64::min),
            velocity: rate("velocity", self.has_velocity_limits, self.max_velocity)?,
            acceleration: acceleration.into_iter().chain(deceleration).reduce(f64::min),
            jerk: rate("jerk", self.has_jerk_limits, self.max_jerk)?,
            effort: rate("effort", self.has_effort_limits, self.max_effort)?,
        };
        let is_set = |end: Option<Finite>| end.is_some_and(|end| f64::from(end) != 0.0);
        if self.has_position_limits == Some(false) && (is_set(self.min_position) || is_set(self.max_position))
        {
            warn("its positions are not applied, as `has_position_limits` is false".into());
        }
        Ok(limits)
    }
}
