//! A MoveIt `PlanningScene`.

use std::collections::BTreeMap;

use nalgebra::Isometry3;
use serde::Deserialize;

use super::geometry::{Header, Transform, Unsupported};
use super::objects::{CollisionObject, Objects};
use super::state::{RobotState, StateMessage};
use crate::SceneSpec;
use crate::numbers::{Finite, NonNegative};
use crate::table::distinct;

message!(PlanningScene {
    robot_state: StateMessage,
    fixed_frame_transforms: Vec<FixedFrame>,
    allowed_collision_matrix: Matrix,
    link_padding: Vec<Padding>,
    link_scale: Vec<Scale>,
    world: World,
    is_diff: bool,
} unread { name, robot_model_name, object_colors });
message!(FixedFrame { header: Header, child_frame_id: String, transform: Transform });
message!(Matrix {
    entry_names: Vec<String>,
    entry_values: Vec<Row>,
    default_entry_names: Vec<String>,
    default_entry_values: Vec<bool>,
});
message!(Padding { padding: NonNegative } unread { link_name });
message!(Scale { link_name: String, scale: Finite });
message!(World { collision_objects: Vec<CollisionObject>, octomap: PlacedOctomap });
message!(PlacedOctomap { octomap: Octomap } unread { header, origin });
message!(Octomap { data: Unsupported } unread { header, binary, id, resolution });

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a list of true and false")]
pub(super) enum Row {
    List(Vec<bool>),
    Message { enabled: Vec<bool> },
}

/// What a MoveIt planning scene says besides its objects.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SceneContext {
    /// The frame that an empty name stands for, if the scene names it.
    pub planning_frame: Option<String>,
    /// Named poses in the planning frame.
    pub fixed_frames: BTreeMap<String, Isometry3<f64>>,
    /// A motion request's start fills in or replaces this.
    pub state: RobotState,
    /// Pairs of links that may touch.
    pub allowed_pairs: Vec<(String, String)>,
    /// The greatest padding of any link, in metres.
    pub padding: f64,
    /// What was converted or left unapplied.
    pub warnings: Vec<String>,
}

pub(crate) fn scene(message: PlanningScene) -> Result<SceneSpec, String> {
    if !message.world.octomap.octomap.data.is_empty() {
        return Err("an octomap is not supported; give its points as a `cloud`".into());
    }
    if let Some(Scale { link_name, .. }) = message.link_scale.iter().find(|link| f64::from(link.scale) != 1.0)
    {
        return Err(format!("`link_scale` scales `{link_name}`, which is not supported; use a `margin`"));
    }
    let mut objects = Objects::default();
    message.world.collision_objects.iter().try_for_each(|object| objects.apply(object))?;
    let mut context = SceneContext {
        state: message.robot_state.read(&mut objects)?,
        allowed_pairs: message.allowed_collision_matrix.read(&mut objects)?,
        padding: message.link_padding.iter().map(|link| link.padding.into()).fold(0.0, f64::max),
        warnings: objects.warnings,
        ..SceneContext::default()
    };
    // The reverse of tf: MoveIt names each frame in the header, and the planning frame as the child.
    for FixedFrame { header, child_frame_id, transform } in &message.fixed_frame_transforms {
        let child = child_frame_id.trim_start_matches('/');
        if context.planning_frame.get_or_insert_with(|| child.into()) != child {
            return Err(format!(
                "each `child_frame_id` must be the planning frame, but `{child}` is another"
            ));
        }
        context.fixed_frames.insert(header.frame().into(), transform.isometry());
    }
    if message.is_diff {
        context.warnings.push("the scene has `is_diff` set, and is read as if it were complete".into());
    }
    let objects: Vec<_> = objects.by_id.into_values().flatten().collect();
    distinct("object", objects.iter().map(|object| &object.name))?;
    Ok(SceneSpec { objects, context })
}

impl Matrix {
    /// The pairs of links that may touch. What may touch an object goes into its `touch`.
    fn read(&self, objects: &mut Objects) -> Result<Vec<(String, String)>, String> {
        let names = &self.entry_names;
        let rows: Vec<_> =
            self.entry_values.iter().map(|(Row::List(row) | Row::Message { enabled: row })| row).collect();
        if rows.len() != names.len() || rows.iter().any(|row| row.len() != names.len()) {
            return Err(format!("`allowed_collision_matrix` is not a square for its {} names", names.len()));
        }
        let mut pairs = Vec::new();
        for (row, column) in (0..names.len()).flat_map(|row| (0..row).map(move |column| (row, column))) {
            let (one, other) = (&names[column], &names[row]);
            if rows[row][column] != rows[column][row] {
                return Err(format!("`allowed_collision_matrix` is not symmetric for `{one}` and `{other}`"));
            }
            if rows[row][column] && !allow_touch(objects, one, other) {
                pairs.push((one.clone(), other.clone()));
            }
        }
        let defaults = self.default_entry_names.iter().zip(&self.default_entry_values);
        for (name, _) in defaults.filter(|&(_, &allowed)| allowed) {
            objects
                .warnings
                .push(format!("`{name}` may touch anything by default, but is checked all the same"));
        }
        Ok(pairs)
    }
}

/// Whether either is an object. If so, it may now touch the other.
fn allow_touch(objects: &mut Objects, one: &str, other: &str) -> bool {
    let is_held =
        |id| objects.by_id.get(id).map(|shapes| shapes.iter().any(|shape| shape.attached_to.is_some()));
    let (object, toucher) = match (is_held(one), is_held(other)) {
        (None, None) => return false,
        // Objects that are fixed in the world are never checked against each other.
        (Some(false), Some(false)) => return true,
        (Some(true), _) | (Some(false), None) => (one, other),
        _ => (other, one),
    };
    objects.by_id.get_mut(object).into_iter().flatten().for_each(|shape| shape.touch.push(toucher.into()));
    true
}
