//! The limits of the planned joints.

use curves::timing::RateLimits;
use kin::Tree;

use crate::Failure;
use crate::evidence::found_at;

/// A start or joint goal this far out of range is moved onto the limit.
const FORGIVEN_OVERSHOOT: f64 = 1e-4;
/// No joint value may be larger. Beyond it, `f32` places links too coarsely to search with.
pub(crate) const LARGEST_VALUE: f64 = 1000.0;

/// No limit on a rate may be lower. Far below it, the time of a move is too long for a number.
const LEAST_LIMIT: f64 = 1e-9;

/// One value for each planned joint, in radians or metres and seconds. Infinity means no limit.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs)]
pub struct Limits {
    pub lower: Vec<f64>,
    pub upper: Vec<f64>,
    pub velocity: Vec<f64>,
    pub acceleration: Vec<f64>,
    pub jerk: Vec<f64>,
    /// In N·m or N.
    pub effort: Vec<f64>,
}

impl Limits {
    /// The limits on derivatives 1 to 3, with their keys.
    pub(crate) fn rates(&self) -> [(&'static str, &[f64]); 3] {
        [("velocity", &self.velocity), ("acceleration", &self.acceleration), ("jerk", &self.jerk)]
    }

    /// Leaves a share of the limits on derivatives 1 to 3.
    pub(crate) fn scale_rates(&mut self, share: f64) {
        let rates = [&mut self.velocity, &mut self.acceleration, &mut self.jerk];
        rates.into_iter().flatten().for_each(|limit| *limit *= share);
    }

    pub(crate) fn rate_limits(&self) -> RateLimits<'_> {
        RateLimits { velocity: &self.velocity, acceleration: &self.acceleration, jerk: &self.jerk }
    }

    pub(crate) fn bounds(&self) -> problem::Bounds<'_> {
        problem::Bounds { lower: &self.lower, upper: &self.upper }
    }

    pub(crate) fn is_in_range(&self, q: &[f64]) -> bool {
        (0..q.len()).all(|joint| (self.lower[joint]..=self.upper[joint]).contains(&q[joint]))
    }

    pub(crate) fn has_effort(&self) -> bool {
        self.effort.iter().any(|effort| effort.is_finite())
    }

    pub(crate) fn validate(&self, tree: &Tree) -> Result<(), Failure> {
        let magnitudes = self.rates().into_iter().chain([("effort", &self.effort[..])]);
        for (key, values) in
            magnitudes.clone().chain([("lower", &self.lower[..]), ("upper", &self.upper[..])])
        {
            if values.len() != tree.dof() {
                return Err(Failure::Invalid(format!(
                    "limits.{key} has {} values for {} joints",
                    values.len(),
                    tree.dof()
                )));
            }
        }
        for (index, kin::PlannedJoint { name, .. }) in tree.joints().iter().enumerate() {
            let (lower, upper) = (self.lower[index], self.upper[index]);
            if !(lower <= upper && lower <= LARGEST_VALUE && upper >= -LARGEST_VALUE) {
                return Err(Failure::Invalid(format!(
                    "joint `{name}` has no usable value between {lower} and {upper}"
                )));
            }
            for (key, values) in magnitudes.clone() {
                let limit = values[index];
                if limit.is_nan() || limit <= 0.0 {
                    return Err(Failure::Invalid(format!(
                        "the {key} limit of joint `{name}` must be positive, not {limit}"
                    )));
                }
                if limit < LEAST_LIMIT && key != "effort" {
                    return Err(Failure::Invalid(format!(
                        "the {key} limit of joint `{name}` must be at least {LEAST_LIMIT:e}, not {limit:e}"
                    )));
                }
            }
        }
        check_effort(tree, self.has_effort())
    }

    /// Checks that there are the limits that timing needs.
    pub(crate) fn require_rates(&self, tree: &Tree) -> Result<(), Failure> {
        for (key, values) in &self.rates()[..2] {
            if let Some(joint) = values.iter().position(|limit| limit.is_infinite()) {
                let name = &tree.joints()[joint].name;
                return Err(Failure::Invalid(format!(
                    "joint `{name}` has no {key} limit, and timing needs one: under [robot], add \
                     `limits = {{ {key} = VALUE }}`, with a number, a list or a table by joint"
                )));
            }
        }
        Ok(())
    }

    /// Checks a start or a joint goal, called `what`. Values just out of range are moved and noted.
    pub(crate) fn admit(
        &self,
        tree: &Tree,
        what: &str,
        q: &[f64],
        notes: &mut Vec<String>,
    ) -> Result<Vec<f64>, Failure> {
        check_values(tree, what, q)?;
        let admit = |(index, joint): (usize, &kin::PlannedJoint)| {
            let (value, lower, upper, name) = (q[index], self.lower[index], self.upper[index], &joint.name);
            let inside = value.clamp(lower, upper);
            let excess = (value - inside).abs();
            if excess > FORGIVEN_OVERSHOOT * (1.0 + 1e-9) {
                return Err(Failure::Invalid(found_at(
                    q,
                    format!(
                        "{what}: joint `{name}` is at {value}, which is {excess:.4} outside its range of {lower} to {upper}"
                    ),
                )));
            }
            if excess > 0.0 {
                notes.push(format!(
                    "{what}: joint `{name}` was {excess:.1e} out of range, and was moved onto its limit"
                ));
            }
            Ok(inside)
        };
        tree.joints().iter().enumerate().map(admit).collect()
    }
}

/// Refuses a limit on effort that nothing could be held to.
pub(crate) fn check_effort(tree: &Tree, is_limited: bool) -> Result<(), Failure> {
    if is_limited && !tree.has_inertia() {
        return Err(Failure::Invalid(
            "limits.effort: no moving link of the URDF has an inertia, so torque cannot be computed".into(),
        ));
    }
    Ok(())
}

/// Checks that `q`, called `what`, has a usable number for each joint.
pub(crate) fn check_values(tree: &Tree, what: &str, q: &[f64]) -> Result<(), Failure> {
    if q.len() != tree.dof() {
        let names: Vec<_> = tree.joints().iter().map(|joint| joint.name.as_str()).collect();
        let (given, wanted, names) = (q.len(), names.len(), names.join(", "));
        return Err(Failure::Invalid(format!(
            "{what} has {given} values, but the robot has {wanted} planned joints: {names}"
        )));
    }
    match q.iter().zip(tree.joints()).find(|(value, _)| value.is_nan() || value.abs() > LARGEST_VALUE) {
        Some((value, kin::PlannedJoint { name, .. })) => Err(Failure::Invalid(format!(
            "{what}: joint `{name}` is at {value}, and must be within ±{LARGEST_VALUE}"
        ))),
        None => Ok(()),
    }
}

/// Checks an outside optimizer's answer to a problem of `count` variables.
pub(crate) fn check_variables(x: &[f64], count: usize) -> Result<(), Failure> {
    if x.len() == count && x.iter().all(|value| value.is_finite()) {
        return Ok(());
    }
    Err(Failure::Invalid("the variables are not finite, or not as many as the first guess's".into()))
}
