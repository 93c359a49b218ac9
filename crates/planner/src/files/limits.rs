//! The URDF's limits, with those of the robot file in their place.

use kin::Tree;
use tasks::{ByJoint, LimitSpec, LimitsSpec, unknown_name};

use super::{invalid, invalid_at};
use crate::{Failure, Limits};

const NONE: f64 = f64::INFINITY;

/// No limit is invented: one that neither gives is infinite.
pub(super) fn merge(tree: &Tree, spec: &LimitsSpec) -> Result<Limits, Failure> {
    let merged =
        |key: &str, given: &Option<LimitSpec>, none: f64, in_urdf: &dyn Fn(&kin::Limits) -> Option<f64>| {
            let values = tree.joints().iter().map(|joint| in_urdf(&joint.limits).unwrap_or(none)).collect();
            replace(tree, values, given, none).map_err(invalid_at(format_args!("limits.{key}")))
        };
    let has_inertia = tree.has_inertia();
    let limits = Limits {
        lower: merged("lower", &spec.lower, -NONE, &|urdf| urdf.lower)?,
        upper: merged("upper", &spec.upper, NONE, &|urdf| urdf.upper)?,
        velocity: merged("velocity", &spec.velocity, NONE, &|urdf| urdf.velocity)?,
        acceleration: merged("acceleration", &spec.acceleration, NONE, &|urdf| urdf.acceleration)?,
        jerk: merged("jerk", &spec.jerk, NONE, &|urdf| urdf.jerk)?,
        effort: merged("effort", &spec.effort, NONE, &|urdf| urdf.effort.filter(|_| has_inertia))?,
    };
    if !has_inertia && limits.effort.iter().any(|effort| effort.is_finite()) {
        return Err(invalid(
            "limits.effort: no moving link of the URDF has an inertia, so torque cannot be computed",
        ));
    }
    Ok(limits)
}

fn replace(
    tree: &Tree,
    mut values: Vec<f64>,
    given: &Option<LimitSpec>,
    none: f64,
) -> Result<Vec<f64>, String> {
    match given {
        None => {}
        Some(LimitSpec::None) => values.fill(none),
        Some(LimitSpec::All(value)) => values.fill(*value),
        Some(LimitSpec::Each(ByJoint::List(list))) if list.len() == values.len() => values.clone_from(list),
        Some(LimitSpec::Each(ByJoint::List(list))) => {
            return Err(format!("{} values are given for {} planned joints", list.len(), values.len()));
        }
        Some(LimitSpec::Each(ByJoint::Table(table))) => {
            let names = || tree.joints().iter().map(|joint| &joint.name);
            for (name, &value) in table {
                let index = names().position(|known| known == name);
                values[index.ok_or_else(|| unknown_name("planned joint", name, names()))?] = value;
            }
        }
    }
    Ok(values)
}
