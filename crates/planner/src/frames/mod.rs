//! Building and using a cell's frame library.

mod ends;

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use hyperframes::frames::{Examples, FrameError, FrameLibrary, FrameOptions, Site};

use crate::{Cell, Failure, Reach, Request, Robot};
use ends::Places;

/// How many of a pose's solutions become example tasks.
const ENDS_PER_POSE: usize = 4;
/// An update looks for this share of a build's likely ends.
const UPDATE_SHARE: f64 = 0.03;
/// The share of the progress bar for finding the likely ends.
const ENDS_SHARE: f32 = 0.25;

impl From<FrameError> for Failure {
    fn from(error: FrameError) -> Self {
        Self::Invalid(error.to_string())
    }
}

/// For each joint that turns without end, the whole turns that bring a motion between `ends` nearest to zero
/// when they are taken off. A library knows such a joint only there.
pub(crate) fn whole_turns(robot: &Robot, [from, to]: [&[f64]; 2]) -> Vec<f64> {
    let turns = |joint: usize| TAU * ((from[joint] + to[joint]) / 2.0 / TAU).round();
    (0..robot.dof()).map(|joint| if robot.is_endless(joint) { turns(joint) } else { 0.0 }).collect()
}

/// The joint values that a library covers.
fn ranges(robot: &Robot) -> Vec<(f64, f64)> {
    let range = |joint: usize| {
        let middle = 0.0_f64.clamp(robot.limits.lower[joint], robot.limits.upper[joint]);
        let beyond = if robot.is_endless(joint) { PI / 2.0 } else { TAU };
        robot.sampled_range(joint, middle - beyond, middle + beyond)
    };
    (0..robot.dof()).map(range).collect()
}

/// The progress of the whole, for that of the work which follows the likely ends.
fn after_ends(share: f32) -> f32 {
    ENDS_SHARE + (1.0 - ENDS_SHARE) * share
}

impl Cell {
    /// Builds a frame library for this cell, on rayon's threads. `hints` are examples of the requests to come,
    /// and there may be none. `progress` is told the share of the work that is done.
    pub fn build_frames(
        &self,
        hints: &[Request],
        options: &FrameOptions,
        progress: impl Fn(f32) + Sync,
    ) -> Result<FrameLibrary, Failure> {
        self.robot.check_can_avoid(&self.scene)?;
        options.check(self.robot.dof())?;
        let motions = self.motions(hints)?;
        let places = Places {
            motions: &motions,
            earlier: None,
            boxes: &[],
            count: options.lessons,
            seed: options.seed,
        };
        let ends = self.likely_ends(&places, |share| progress(ENDS_SHARE * share));
        let (examples, ranges) = (Examples { ends, motions }, ranges(&self.robot));
        Ok(FrameLibrary::build(self.site(&ranges), &examples, options, &|share| progress(after_ends(share)))?)
    }

    /// A library that was built for this robot, brought up to date with this cell and any new `hints`.
    /// It is the same library if there is nothing to do.
    pub fn update_frames(
        &self,
        library: Arc<FrameLibrary>,
        hints: &[Request],
        progress: impl Fn(f32) + Sync,
    ) -> Result<Arc<FrameLibrary>, Failure> {
        self.robot.check_can_avoid(&self.scene)?;
        let ranges = ranges(&self.robot);
        let boxes = match library.changes(self.site(&ranges))? {
            None if hints.is_empty() => return Ok(library),
            changes => changes.map(|changes| changes.boxes).unwrap_or_default(),
        };
        let (motions, options) = (self.motions(hints)?, library.options());
        let share = (UPDATE_SHARE * boxes.len().div_ceil(2).max(1) as f64).min(1.0);
        let count = (share * options.lessons as f64).ceil() as usize;
        let places =
            Places { motions: &motions, earlier: Some(&library), boxes: &boxes, count, seed: options.seed };
        let ends = self.likely_ends(&places, |share| progress(ENDS_SHARE * share));
        let examples = Examples { ends, motions };
        Ok(Arc::new(library.update(self.site(&ranges), &examples, &|share| progress(after_ends(share)))?))
    }

    /// This cell, planning with a library. One for another robot is refused, and one for another scene is
    /// updated first.
    ///
    /// The library stays through later edits of the cell. Results stay safe, but it helps less the more has
    /// changed, until this is called again.
    pub fn with_frames(mut self, library: impl Into<Arc<FrameLibrary>>) -> Result<Self, Failure> {
        self.frames = Some(self.update_frames(library.into(), &[], |_| {})?);
        Ok(self)
    }

    /// The library that it plans with.
    pub fn frames(&self) -> Option<&Arc<FrameLibrary>> {
        self.frames.as_ref()
    }

    /// Tells apart the cells that are made from one `loaded` robot.
    pub(crate) fn frames_key(&self, loaded: &Arc<Robot>) -> Vec<u8> {
        let ranges = ranges(&self.robot);
        if Arc::ptr_eq(&self.robot, loaded) {
            self.site(&ranges).scene_key()
        } else {
            self.site(&ranges).key()
        }
    }

    fn site<'a>(&'a self, ranges: &'a [(f64, f64)]) -> Site<'a> {
        Site { robot: &self.robot.model, scene: &self.scene, ranges }
    }

    fn motions(&self, hints: &[Request]) -> Result<Vec<[Vec<f64>; 2]>, Failure> {
        let mut motions = Vec::new();
        let moves = |(_, hint): &(usize, &Request)| hint.goals.iter().all(|goal| goal.reach != Reach::Stop);
        for (index, hint) in hints.iter().enumerate().filter(moves) {
            let found = self.example_motions(hint, ENDS_PER_POSE);
            motions.extend(found.map_err(|failure| failure.within(format_args!("hint {}", index + 1)))?);
        }
        for motion in &mut motions {
            let turns = whole_turns(&self.robot, [&motion[0], &motion[1]]);
            motion
                .iter_mut()
                .flat_map(|end| end.iter_mut().zip(&turns))
                .for_each(|(value, turns)| *value -= turns);
        }
        Ok(motions)
    }
}
