//! From the ways in which a task gives joint values to a vector in the planned order.

use std::collections::BTreeMap;

use kin::Tree;
use tasks::{ByJoint, State, unknown_name};

use super::LoadedRobot;
use super::documents::Documents;

type Positions = BTreeMap<String, f64>;

/// The SRDF's states. Under one name there may be one for each group, of each robot.
#[derive(Clone, Debug)]
pub(super) struct NamedStates(pub(super) BTreeMap<String, Vec<Positions>>);

impl NamedStates {
    /// In a list of robots, `robot/state` is one robot's, and `state` is that of all that have it.
    pub(super) fn of(robots: &[Documents]) -> Self {
        let mut states = BTreeMap::<_, Vec<_>>::new();
        for robot in robots {
            let moving: std::collections::HashSet<_> = robot
                .model
                .joints
                .iter()
                .filter(|joint| joint.kind.has_axis())
                .map(|joint| &joint.name)
                .collect();
            for state in robot.srdf.iter().flat_map(kin::Srdf::states) {
                let known = state.positions.iter().filter(|(joint, _)| moving.contains(joint));
                let positions: Positions =
                    known.map(|(joint, value)| (robot.qualify(joint), *value)).collect();
                if robot.spec.name.is_some() {
                    states.entry(robot.qualify(&state.name)).or_default().push(positions.clone());
                }
                states.entry(state.name.clone()).or_default().push(positions);
            }
        }
        Self(states)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// The union of the states of that name that have a planned joint.
    fn positions(&self, name: &str, tree: &Tree) -> Result<Positions, String> {
        let states = self.0.get(name).ok_or_else(|| unknown_name("SRDF state", name, self.names()))?;
        let is_planned =
            |state: &&Positions| tree.joints().iter().any(|joint| state.contains_key(&joint.name));
        let mut union = Positions::new();
        for (joint, &value) in states.iter().filter(is_planned).flatten() {
            if let Some(other) = union.insert(joint.clone(), value).filter(|&other| other != value) {
                return Err(format!(
                    "groups disagree on state `{name}`: `{joint}` is at {other} and at {value}"
                ));
            }
        }
        if union.is_empty() { Err(format!("state `{name}` has no planned joint")) } else { Ok(union) }
    }
}

impl LoadedRobot {
    /// Joint values in the planned order. The job checks a list's length.
    /// Joints that a named or partial state leaves out are taken from `start`.
    pub(super) fn joint_values(&self, state: &State, start: Option<&[f64]>) -> Result<Vec<f64>, String> {
        let tree = self.robot.tree();
        let completed = |mut positions: Positions| {
            for (joint, &value) in tree.joints().iter().zip(start.unwrap_or_default()) {
                positions.entry(joint.name.clone()).or_insert(value);
            }
            in_order(&positions, tree)
        };
        match state {
            State::Values(ByJoint::List(list)) => Ok(list.clone()),
            State::Values(ByJoint::Table(table)) => in_order(table, tree),
            State::Partial(positions) => completed(positions.clone()),
            State::Named(name) => {
                completed(self.states.positions(name, tree)?).map_err(|why| format!("state `{name}`: {why}"))
            }
        }
    }
}

fn in_order(table: &Positions, tree: &Tree) -> Result<Vec<f64>, String> {
    tree.configuration(table.iter().map(|(name, &value)| (name.as_str(), value))).map_err(|error| {
        // A stray name is most likely a misspelling of a joint that was left out.
        let planned = || tree.joints().iter().map(|joint| &joint.name);
        let missing: Vec<_> = planned().filter(|&name| !table.contains_key(name)).collect();
        match &error {
            kin::Error::Joint { name, .. } if !missing.is_empty() && planned().all(|known| known != name) => {
                unknown_name("joint", name, missing)
            }
            _ => error.to_string(),
        }
    })
}
