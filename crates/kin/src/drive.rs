//! What moves each joint of a model, and the limits that follow for the planned ones.

use crate::model::stricter;
use crate::topology::{Coupling, Topology};
use crate::{Error, Joint, JointKind, Limits, Model, PlannedJoint, TreeOptions};

/// How far a value given for a joint that is not planned may be from the one that it has.
const AGREEMENT: f64 = 1e-4;

/// Where a joint's position comes from.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Drive {
    /// It stays at this position.
    Locked(f64),
    /// It is, or follows, a planned joint; the source is an index into `q`.
    Moved(Coupling),
}

impl Drive {
    /// Accepts a value given for a joint that is not free, if it is the one that `q` implies.
    pub fn check_agrees(self, name: &str, given: f64, q: &[f64]) -> Result<(), Error> {
        let implied = match self {
            Self::Locked(position) => position,
            Self::Moved(Coupling { source, multiplier, offset }) => multiplier * q[source] + offset,
        };
        if (given - implied).abs() <= AGREEMENT {
            return Ok(());
        }
        Err(Error::joint(name, format!("is given as {given}, but is locked or coupled at {implied}")))
    }
}

/// The planned joints, and a drive for each joint of the model.
pub(crate) fn assign(
    model: &Model,
    topology: &Topology,
    options: &TreeOptions,
    warnings: &mut Vec<String>,
) -> Result<(Vec<PlannedJoint>, Vec<Drive>), Error> {
    let find = |name: &String| {
        topology.joints.get(name.as_str()).copied().ok_or_else(|| Error::joint(name, "is not in the robot"))
    };
    let is_default = |joint: &&Joint| joint.is_free() && !options.locked.contains_key(&joint.name);
    let names: Vec<&String> = match &options.planned {
        Some(names) => names.iter().collect(),
        None => model.joints.iter().filter(is_default).map(|joint| &joint.name).collect(),
    };
    let mut slots = vec![None; model.joints.len()];
    let mut planned = Vec::with_capacity(names.len());
    for name in names {
        let number = find(name)?;
        if slots[number].replace(planned.len()).is_some() {
            return Err(Error::joint(name, "is planned twice"));
        }
        if options.locked.contains_key(name) {
            return Err(Error::joint(name, "is both planned and locked"));
        }
        planned.push(plan(&model.joints[number], warnings)?);
    }

    let mut drives = Vec::with_capacity(model.joints.len());
    for (number, (joint, &coupling)) in model.joints.iter().zip(&topology.couplings).enumerate() {
        let source = &model.joints[coupling.source];
        drives.push(match slots[coupling.source] {
            Some(slot) if coupling.multiplier != 0.0 => {
                if coupling.source != number {
                    bind_source(&mut planned[slot], joint, coupling, warnings);
                }
                Drive::Moved(Coupling { source: slot, ..coupling })
            }
            _ => Drive::Locked(coupling.multiplier * resting(source, options)? + coupling.offset),
        });
    }

    for (name, &value) in &options.locked {
        let number = find(name)?;
        match drives[number] {
            Drive::Moved(Coupling { source, .. }) => {
                let source = &planned[source].name;
                return Err(Error::joint(
                    name,
                    format!("cannot be locked: it mimics the planned `{source}`"),
                ));
            }
            Drive::Locked(_) if !model.joints[number].kind.has_axis() => {
                return Err(Error::joint(name, "cannot be locked: it does not turn or slide on one axis"));
            }
            locked => locked.check_agrees(name, value, &[])?,
        }
    }
    Ok((planned, drives))
}

fn plan(joint: &Joint, warnings: &mut Vec<String>) -> Result<PlannedJoint, Error> {
    let refuse = |reason: &str| Err(Error::joint(&joint.name, format!("cannot be planned: it {reason}")));
    match (joint.kind, &joint.mimic) {
        (JointKind::Fixed, _) => refuse("is fixed"),
        (JointKind::Floating, _) => refuse("is floating"),
        (JointKind::Planar, _) => refuse("is planar"),
        (_, Some(mimic)) => refuse(&format!("mimics `{}`", mimic.joint)),
        (kind, None) => Ok(PlannedJoint {
            name: joint.name.clone(),
            prismatic: kind == JointKind::Prismatic,
            continuous: kind == JointKind::Continuous,
            limits: working_limits(joint, warnings),
            damping: joint.damping,
            friction: joint.friction,
        }),
    }
}

/// The position of a joint that is neither planned nor a mimic.
fn resting(joint: &Joint, options: &TreeOptions) -> Result<f64, Error> {
    let (lower, upper) = hard_limits(joint).range();
    match options.locked.get(&joint.name) {
        None => Ok(0f64.clamp(lower, upper)),
        Some(&value) if value.is_finite() && (lower..=upper).contains(&value) => Ok(value),
        Some(value) => Err(Error::joint(
            &joint.name,
            format!("is locked at {value}, which is not a finite value from {lower} to {upper}"),
        )),
    }
}

fn is_bounded(joint: &Joint) -> bool {
    matches!(joint.kind, JointKind::Revolute | JointKind::Prismatic)
}

fn hard_limits(joint: &Joint) -> Limits {
    if is_bounded(joint) { joint.limits } else { Limits { lower: None, upper: None, ..joint.limits } }
}

/// The hard limits, narrowed to the soft ones.
fn working_limits(joint: &Joint, warnings: &mut Vec<String>) -> Limits {
    let mut limits = hard_limits(joint);
    if is_bounded(joint) && !narrow(&mut limits, joint.soft_lower, joint.soft_upper) {
        warnings.push(format!("joint `{}`: its soft limits leave no position, and are ignored", joint.name));
    }
    limits
}

/// Intersects the position range with another, unless that would leave it empty.
fn narrow(limits: &mut Limits, lower: Option<f64>, upper: Option<f64>) -> bool {
    let narrowed = Limits {
        lower: stricter(limits.lower, lower, f64::max),
        upper: stricter(limits.upper, upper, f64::min),
        ..*limits
    };
    let (lower, upper) = narrowed.range();
    if lower <= upper {
        *limits = narrowed;
    }
    lower <= upper
}

/// Maps a follower's limits and losses onto its source. The effort limit stays the source's own,
/// since that is where the motor is.
fn bind_source(source: &mut PlannedJoint, follower: &Joint, coupling: Coupling, warnings: &mut Vec<String>) {
    let Coupling { multiplier, offset, .. } = coupling;
    let own = working_limits(follower, warnings);
    let [mut lower, mut upper] = [own.lower, own.upper].map(|end| end.map(|end| (end - offset) / multiplier));
    if multiplier < 0.0 {
        (lower, upper) = (upper, lower);
    }
    let limits = &mut source.limits;
    let before = limits.range();
    let effect = if narrow(limits, lower, upper) {
        let (lower, upper) = limits.range();
        (lower > before.0 + AGREEMENT || upper < before.1 - AGREEMENT).then_some("narrow")
    } else {
        Some("are ignored, as they lie outside")
    };
    if let Some(effect) = effect {
        warnings
            .push(format!("joint `{}`: its limits {effect} the range of `{}`", follower.name, source.name));
    }
    let rates = [
        (&mut limits.velocity, own.velocity),
        (&mut limits.acceleration, own.acceleration),
        (&mut limits.jerk, own.jerk),
    ];
    for (limit, own) in rates {
        *limit = stricter(*limit, own.map(|rate| rate / multiplier.abs()), f64::min);
    }
    // A whole turn of the source must bring the follower back to where it was.
    source.continuous &= follower.kind == JointKind::Continuous && multiplier.fract() == 0.0;
    source.damping += multiplier * multiplier * follower.damping;
    source.friction += multiplier.abs() * follower.friction;
}
