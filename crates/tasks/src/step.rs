//! The steps of a program.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::forms::deserialize_by_form;
use crate::goal::Goals;
use crate::joints::Named;
use crate::numbers::{Finite, NonNegative};
use crate::schema::describe;
use crate::table::{Table, deserialize_as_table};
use crate::terms::keys_with_terms;
use crate::{GoalSpec, TermsSpec};

/// One table of `steps`. What it has is done in the order of these fields.
#[derive(Clone, Debug, PartialEq)]
pub struct StepSpec {
    /// Any one of these will do. Without any, the arm stands still.
    pub goals: Vec<GoalSpec>,
    /// Of the move, with the task's defaults filled in.
    pub terms: TermsSpec,
    /// New values for joints that are not planned.
    pub locked: Option<BTreeMap<String, f64>>,
    /// In seconds.
    pub dwell: Option<f64>,
    /// The object to let go of.
    pub detach: Option<String>,
    /// The object to take hold of.
    pub attach: Option<AttachSpec>,
}

/// The value of `attach`.
#[derive(Clone, Debug, PartialEq)]
pub struct AttachSpec {
    /// An object of the scene.
    pub object: String,
    /// By default, the robot's tool.
    pub link: Option<String>,
}

keys_with_terms!(StepKeys {
    /// A goal to move to, or a list to choose from.
    goal: Option<Goals>,
    /// New values for joints that are not planned, such as a gripper's.
    locked: Option<Named<Finite>>,
    /// Seconds to stand still.
    dwell: Option<NonNegative>,
    /// A held object to leave where it is.
    detach: Option<String>,
    /// An object for the tool to hold, or a table with `object` and `link`.
    attach: Option<AttachSpec>,
});

impl Table for StepSpec {
    type Keys = StepKeys;
    const EXPECTED: &str = "a table with `goal`, `attach`, `detach`, `locked` or `dwell`";

    fn from_keys(mut keys: StepKeys) -> Result<Self, String> {
        let terms = keys.take_terms()?;
        if keys.goal.is_none() {
            let for_a_move = TermsSpec { retreat: None, touch: Vec::new(), ..terms.clone() };
            if for_a_move != TermsSpec::default() {
                return Err("`keep`, `tool_speed`, `speed_scale` and `duration` are for a step with a `goal`; to wait, give `dwell`".into());
            }
            if keys.locked.is_none() && keys.dwell.is_none() && keys.detach.is_none() && keys.attach.is_none()
            {
                return Err("give `goal`, `attach`, `detach`, `locked` or `dwell`".into());
            }
        }
        if keys.locked.as_ref().is_some_and(|locked| locked.0.is_empty()) {
            return Err("`locked` is empty".into());
        }
        Ok(Self {
            goals: keys.goal.map_or(Vec::new(), |goal| goal.goals),
            terms,
            locked: keys.locked.map(|locked| locked.convert(f64::from)),
            dwell: keys.dwell.map(f64::from),
            detach: keys.detach,
            attach: keys.attach,
        })
    }
}
deserialize_as_table!(StepSpec);

/// Gives each move the task's defaults, and any `retreat` and `touch` that come before it without a move of their own.
pub(crate) fn hand_down(task: TermsSpec, steps: &mut [StepSpec]) -> Result<(), String> {
    if task.duration.is_some() {
        return Err("`duration` is for one move: with `steps`, give it in a step".into());
    }
    if steps.is_empty() {
        return Err("`steps` is empty".into());
    }
    let (mut retreat, mut touch) = (task.retreat, task.touch);
    for (index, StepSpec { goals, terms, .. }) in steps.iter_mut().enumerate() {
        if retreat.is_some() && terms.retreat.is_some() {
            return Err(format!(
                "steps[{index}] has a `retreat`, and there is one before it for the same move"
            ));
        }
        retreat = retreat.or(terms.retreat.take());
        touch.append(&mut terms.touch);
        if !goals.is_empty() {
            *terms = TermsSpec {
                retreat: retreat.take(),
                touch: std::mem::take(&mut touch),
                keep: terms.keep.or(task.keep),
                tool_speed: terms.tool_speed.or(task.tool_speed),
                speed_scale: terms.speed_scale.or(task.speed_scale),
                duration: terms.duration,
            };
        }
    }
    if retreat.is_some() || !touch.is_empty() {
        return Err("`retreat` and `touch` begin a move, and no step with a `goal` follows them".into());
    }
    Ok(())
}

/// `attach` as a table.
struct Attachment(AttachSpec);

#[derive(Deserialize, JsonSchema)]
struct AttachKeys {
    /// An object of the scene.
    object: String,
    /// The link or frame that holds it; by default, the robot's tool.
    link: Option<String>,
}

impl Table for Attachment {
    type Keys = AttachKeys;
    const EXPECTED: &str = "an object's name, or a table with `object` and `link`";

    fn from_keys(AttachKeys { object, link }: AttachKeys) -> Result<Self, String> {
        Ok(Self(AttachSpec { object, link }))
    }
}
deserialize_as_table!(Attachment);

describe!([] AttachSpec, |generator| { "anyOf": [{ "type": "string" }, generator.subschema_for::<Attachment>()] });

deserialize_by_form!(AttachSpec by deserialize_string, Attachment::EXPECTED, {
    text(object) => Ok(AttachSpec { object: object.into(), link: None }),
    table(table) => Attachment::deserialize(table).map(|table| table.0),
});
