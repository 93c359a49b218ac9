//! One robot, worked out by itself before it joins any others. Names are its own, without a prefix.

use std::collections::{HashMap, HashSet};

use kin::{Model, NamedFrame, Tree, TreeOptions};
use tasks::RobotSpec;

use super::documents::Documents;
use super::limits::{self, JointLimit};
use super::moveit::Adjustments;
use super::{check_frame, invalid, invalid_at};
use crate::Failure;

pub(super) struct Unit<'a> {
    pub(super) documents: &'a Documents,
    pub(super) options: TreeOptions,
    pub(super) tree: Tree,
    /// For each planned joint.
    pub(super) limits: Vec<[JointLimit; 6]>,
    pub(super) warnings: Vec<String>,
}

impl<'a> Unit<'a> {
    pub(super) fn new(documents: &'a Documents, adjustments: &Adjustments) -> Result<Self, Failure> {
        let Documents { spec, model, .. } = documents;
        let held = (adjustments.held.iter())
            .filter_map(|(name, &value)| Some((documents.own_name(name)?.into(), value)));
        let options = TreeOptions {
            planned: Some(documents.planned_joints(adjustments.group.as_deref())?),
            locked: held.chain(spec.locked.clone()).collect(),
            base: spec.base,
            frames: frames_in_order(spec).map_err(invalid_at("frames"))?,
        };
        let tree = Tree::new(model, &options).map_err(invalid)?;
        spec.tool.iter().try_for_each(|tool| check_frame(&tree, tool)).map_err(invalid_at("tool"))?;
        let limits = limits::merge(&tree, documents)?;
        let warnings = [&documents.warnings[..], tree.warnings(), &limits::doubts(&tree, &limits)].concat();
        Ok(Self { documents, options, tree, limits, warnings })
    }

    /// The tool that it has without a guess, as the whole cell calls it.
    pub(super) fn tool(&self) -> Option<String> {
        let Documents { spec, built_in, .. } = self.documents;
        spec.tool.as_deref().or(built_in.map(|robot| robot.tool)).map(|tool| self.documents.qualify(tool))
    }
}

/// The named frames, each after the one that it is fixed to.
fn frames_in_order(spec: &RobotSpec) -> Result<Vec<NamedFrame>, String> {
    let (mut ordered, mut waiting) = (Vec::new(), HashMap::<&str, Vec<NamedFrame>>::new());
    for (name, frame) in &spec.frames {
        let queue = if spec.frames.contains_key(&frame.link) {
            waiting.entry(&frame.link).or_default()
        } else {
            &mut ordered
        };
        queue.push(NamedFrame { name: name.clone(), link: frame.link.clone(), pose: frame.pose });
    }
    let mut placed = 0;
    while let Some(frame) = ordered.get(placed) {
        let carried = waiting.remove(frame.name.as_str());
        ordered.extend(carried.into_iter().flatten());
        placed += 1;
    }
    match waiting.keys().min() {
        Some(name) => Err(format!("`{name}` is fixed to a loop of frames, and so to no link")),
        None => Ok(ordered),
    }
}

/// The one link without children that every planned joint moves, if there is exactly one.
pub(super) fn only_tip(model: &Model, tree: &Tree) -> Option<String> {
    // For each body, the planned joints that move it.
    let mut moved_by = vec![HashSet::new()];
    for body in &tree.bodies()[1..] {
        let mut joints = moved_by[body.parent].clone();
        joints.insert(body.joint);
        moved_by.push(joints);
    }
    let parents: HashSet<_> = model.joints.iter().map(|joint| &joint.parent).collect();
    let is_tip = |name: &&String| {
        !parents.contains(name)
            && tree.frame(name).is_some_and(|frame| moved_by[frame.body].len() == tree.dof())
    };
    let mut tips = model.links.iter().map(|link| &link.name).filter(is_tip);
    tips.next().filter(|_| tips.next().is_none()).cloned()
}
