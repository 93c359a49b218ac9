//! Objects that the robot holds from the start, and what objects may always touch.

use hyperframes::{Held, Shape};
use nalgebra::Isometry3;
use tasks::{ObjectSpec, unknown_name};

use super::check_frame;
use super::moveit::Frames;
use crate::{Cell, Robot};

/// An object's `touch`, checked against the robot and the other objects.
///
/// MoveIt's lists often name links that are not there, which are passed over. Its objects may have several
/// shapes, which are named `ID`, `ID#2` and so on.
pub(super) fn touch(
    object: &ObjectSpec,
    all: &[&ObjectSpec],
    robot: Option<&Robot>,
) -> Result<Vec<String>, String> {
    let (mut names, objects) = (object.touch.clone(), || all.iter().map(|object| object.name.as_str()));
    if names.is_empty() {
        return Ok(names);
    }
    if object.is_from_moveit {
        let is_part = |name: &&str| {
            name.rsplit_once('#').is_some_and(|(id, _)| object.touch.iter().any(|named| named == id))
        };
        names.extend(objects().filter(is_part).map(String::from));
    } else if let Some(robot) = robot {
        let known = || robot.tree().frame_names().chain(objects());
        if let Some(stray) = names.iter().find(|&name| known().all(|known| known != name)) {
            return Err(format!("touch: {}", unknown_name("link or object", stray, known())));
        }
    }
    Ok(names)
}

/// Has the cell's robot hold `object` with `link`. `start` is needed only if its pose is in another frame.
pub(super) fn hold(
    cell: &mut Cell,
    (object, link): (&ObjectSpec, &str),
    (shape, touch): (Shape, Vec<String>),
    frames: &Frames,
    start: Option<&[f64]>,
) -> Result<(), String> {
    let tree = cell.robot().tree();
    check_frame(tree, link).map_err(|why| format!("attached_to: {why}"))?;
    let frame = match &object.frame {
        None => Isometry3::identity(),
        Some(frame) => {
            let start = start
                .ok_or_else(|| format!("its pose is in frame `{frame}`, so placing it needs a `start`"))?;
            let holder = tree.link_pose(start, link).map_err(|why| why.to_string())?;
            holder.inverse() * tree.link_pose(start, frame).or_else(|_| frames.pose(frame))?
        }
    };
    let (name, pose) = (object.name.clone(), (frame * object.pose).into());
    cell.hold(Held { name, shape, link: link.into(), pose, touch, margin: object.margin })
        .map_err(|why| why.to_string())
}
