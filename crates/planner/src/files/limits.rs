//! The URDF's limits, with those of `joint_limits.yaml` and then the robot file in their place.

use std::collections::HashMap;
use std::f64::consts::TAU;

use kin::{JointKind, Model, Tree};
use tasks::{ByJoint, JointLimits, JointLimitsFile, LimitSpec, LimitsSpec, unknown_name};

use super::documents::Documents;
use super::invalid_at;
use crate::limits::check_effort;
use crate::{Failure, Limits};

/// The kinds of limit, in the order of every array of six.
pub const LIMIT_KEYS: [&str; 6] = ["lower", "upper", "velocity", "acceleration", "jerk", "effort"];
const NONE: [f64; 6] =
    [f64::NEG_INFINITY, f64::INFINITY, f64::INFINITY, f64::INFINITY, f64::INFINITY, f64::INFINITY];
const EFFORT: usize = 5;

/// One limit of one joint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JointLimit {
    /// Infinite if there is none.
    pub value: f64,
    /// Where it came from.
    pub source: LimitSource,
}

/// Where a limit came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LimitSource {
    /// The joint's `<limit>`.
    Urdf,
    /// Its `<safety_controller>`.
    Soft,
    /// A joint that mimics it.
    Mimic,
    /// The file that `joint_limits` names.
    JointLimits,
    /// The robot's `limits`.
    Robot,
}

fn of_urdf(limits: &kin::Limits) -> [Option<f64>; 6] {
    [limits.lower, limits.upper, limits.velocity, limits.acceleration, limits.jerk, limits.effort]
}

fn of_file(
    &JointLimits { lower, upper, velocity, acceleration, jerk, effort }: &JointLimits,
) -> [Option<f64>; 6] {
    [lower, upper, velocity, acceleration, jerk, effort]
}

/// Puts the file's limits in the model, where those of mimic joints bind their sources. Returns warnings.
pub(super) fn apply_file(model: &mut Model, file: &JointLimitsFile) -> Vec<String> {
    let mut warnings = file.warnings.clone();
    let mut joints: HashMap<_, _> =
        model.joints.iter_mut().map(|joint| (joint.name.clone(), joint)).collect();
    for (name, given) in &file.joints {
        let Some(joint) = joints.get_mut(name) else {
            warnings.push(format!("the robot has no joint `{name}`, so its limits are not applied"));
            continue;
        };
        let kin::Limits { lower, upper, velocity, acceleration, jerk, effort } = &mut joint.limits;
        for (kind, limit) in [lower, upper, velocity, acceleration, jerk, effort].into_iter().enumerate() {
            let Some(new) = of_file(given)[kind] else { continue };
            // Files round what they copy from the URDF.
            let is_looser = |old: &f64| (new - old) * NONE[kind].signum() > 1e-3;
            if let Some(old) = limit.replace(new).filter(is_looser) {
                warnings.push(format!(
                    "joint `{name}`: {} {new:?} is looser than the URDF's {old:?}",
                    LIMIT_KEYS[kind]
                ));
            }
        }
        if joint.kind == JointKind::Continuous && given.lower.or(given.upper).is_some() {
            joint.kind = JointKind::Revolute;
        }
    }
    warnings
}

/// The limits of each planned joint. None is invented: one that no file gives is infinite.
pub(super) fn merge(tree: &Tree, documents: &Documents) -> Result<Vec<[JointLimit; 6]>, Failure> {
    let joints: HashMap<_, _> = documents.model.joints.iter().map(|joint| (&joint.name, joint)).collect();
    let has_inertia = tree.has_inertia();
    let from_files = |planned: &kin::PlannedJoint| {
        let (joint, in_file) = (joints[&planned.name], documents.joint_limits.joints.get(&planned.name));
        std::array::from_fn(|kind| {
            let value = of_urdf(&planned.limits)[kind].filter(|_| kind != EFFORT || has_inertia);
            let source = match value {
                None => LimitSource::Urdf,
                _ if in_file.is_some_and(|limits| of_file(limits)[kind] == value) => LimitSource::JointLimits,
                _ if of_urdf(&joint.limits)[kind] == value => LimitSource::Urdf,
                _ if [joint.soft_lower, joint.soft_upper].get(kind) == Some(&value) => LimitSource::Soft,
                _ => LimitSource::Mimic,
            };
            JointLimit { value: value.unwrap_or(NONE[kind]), source }
        })
    };
    let mut merged: Vec<[JointLimit; 6]> = tree.joints().iter().map(from_files).collect();
    let LimitsSpec { lower, upper, velocity, acceleration, jerk, effort } = &documents.spec.limits;
    for (kind, given) in [lower, upper, velocity, acceleration, jerk, effort].into_iter().enumerate() {
        let Some(given) = given else { continue };
        let key = format!("limits.{}", LIMIT_KEYS[kind]);
        for (joint, value) in replacements(tree, given, NONE[kind]).map_err(invalid_at(key))? {
            merged[joint][kind] = JointLimit { value, source: LimitSource::Robot };
        }
    }
    check_effort(tree, merged.iter().any(|limits| limits[EFFORT].value.is_finite()))?;
    Ok(merged)
}

/// Planned joints by their index, each with its new limit.
fn replacements(tree: &Tree, given: &LimitSpec, none: f64) -> Result<Vec<(usize, f64)>, String> {
    let dof = tree.dof();
    let all = |value| Ok((0..dof).map(|joint| (joint, value)).collect());
    match given {
        LimitSpec::None => all(none),
        LimitSpec::All(value) => all(*value),
        LimitSpec::Each(ByJoint::List(list)) if list.len() == dof => {
            Ok(list.iter().copied().enumerate().collect())
        }
        LimitSpec::Each(ByJoint::List(list)) => {
            Err(format!("{} values are given for {dof} planned joints", list.len()))
        }
        LimitSpec::Each(ByJoint::Table(table)) => {
            let names = || tree.joints().iter().map(|joint| &joint.name);
            let place = |(name, &value): (&String, &f64)| {
                let index = names().position(|known| known == name);
                Ok((index.ok_or_else(|| unknown_name("planned joint", name, names()))?, value))
            };
            table.iter().map(place).collect()
        }
    }
}

/// A warning for each joint whose range or speed looks like degrees or millimetres. Nothing is converted.
pub(super) fn doubts(tree: &Tree, limits: &[[JointLimit; 6]]) -> Vec<String> {
    /// Four turns, or turns a second; and a longer rail than most, or a faster one than any.
    const PLAUSIBLE: f64 = 4.0 * TAU;
    let doubt = |(joint, limits): (&kin::PlannedJoint, &[JointLimit; 6])| {
        // The URDF's reader doubts its angles itself, and its speeds are often placeholders.
        let is_checked = |kind: usize| {
            matches!(limits[kind].source, LimitSource::Robot | LimitSource::JointLimits)
                || (joint.prismatic && kind < 2)
        };
        let is_large = |value: f64| value.is_finite() && value.abs() > PLAUSIBLE;
        let kind = (0..3).find(|&kind| is_checked(kind) && is_large(limits[kind].value))?;
        let units = if joint.prismatic { "metres, not millimetres" } else { "radians, not degrees" };
        Some(format!(
            "joint `{}`: {} {:?} is read in {units}",
            joint.name, LIMIT_KEYS[kind], limits[kind].value
        ))
    };
    tree.joints().iter().zip(limits).filter_map(doubt).collect()
}

/// `scaling` is of the velocity and the acceleration.
pub(super) fn collect(limits: &[[JointLimit; 6]], scaling: [Option<f64>; 2]) -> Limits {
    let factors = [None, None, scaling[0], scaling[1], None, None];
    let [lower, upper, velocity, acceleration, jerk, effort] = std::array::from_fn(|kind| {
        limits.iter().map(|joint| joint[kind].value * factors[kind].unwrap_or(1.0)).collect()
    });
    Limits { lower, upper, velocity, acceleration, jerk, effort }
}
