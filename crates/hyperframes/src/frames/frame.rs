//! One frame, and the tests on the hyperplanes of those near a state.

use search::{Space, weighted_distance};
use serde::{Deserialize, Serialize};

use super::Limb;

/// How many of the frames with the nearest centres are looked at.
const NEAR_FRAMES: usize = 6;
/// A state is put this many residuals beyond a hyperplane, and must be as far behind it to count as blocked.
const STANDOFF: f32 = 1.5;

/// The boundary of an obstacle near one configuration of a limb.
///
/// Vectors have a value for each of [`Limb::joints`]. Directions and lengths are in the space where each
/// joint is multiplied by its [lever](Limb::levers), whose unit is about a metre of the robot's motion.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Frame {
    /// Joint values on the boundary. The hyperplane passes through them.
    pub centre: Vec<f32>,
    /// The hyperplane's unit normal, which points into free space.
    pub normal: Vec<f32>,
    /// Unit vectors along the hyperplane, one after another; first that along which the boundary reaches farthest.
    pub axes: Vec<f32>,
    /// How far from the centre the hyperplane stands for the boundary, in metres.
    pub radius: f32,
    /// The root mean square distance of the boundary from the hyperplane, in metres.
    pub residual: f32,
    /// The least and greatest joint values within the radius.
    pub joint_box: [Vec<f32>; 2],
    /// The lowest and highest corner of a box of the world around the limb at those values, in metres.
    pub workspace_box: [[f32; 3]; 2],
    /// Whether the boundary's points left the normal in doubt, so that the guard chose it.
    pub is_guarded: bool,
    /// Which of some states around it were free when it was fitted.
    pub(super) probes: u32,
}

impl Frame {
    /// How far a state is on the free side of the hyperplane, in metres.
    pub fn height(&self, levers: &[f32], state: &[f32]) -> f32 {
        (0..levers.len())
            .map(|joint| (state[joint] - self.centre[joint]) * levers[joint] * self.normal[joint])
            .sum()
    }

    fn is_in_box(&self, state: &[f32]) -> bool {
        let [low, high] = &self.joint_box;
        state.iter().zip(low).zip(high).all(|((value, low), high)| low <= value && value <= high)
    }

    /// Whether an edge comes within the radius.
    pub(super) fn is_crossed(&self, levers: &[f32], from: &[f32], to: &[f32]) -> bool {
        let (mut along, mut length, mut apart) = (0.0, f32::MIN_POSITIVE, 0.0);
        for (joint, lever) in levers.iter().enumerate() {
            let (edge, offset) =
                ((to[joint] - from[joint]) * lever, (self.centre[joint] - from[joint]) * lever);
            (along, length, apart) = (along + edge * offset, length + edge * edge, apart + offset * offset);
        }
        let share = (along / length).clamp(0.0, 1.0);
        apart - share * (2.0 * along - share * length) < self.radius * self.radius
    }
}

impl Limb {
    /// The frames with the nearest centres.
    pub(super) fn frames_near(&self, state: &[f32]) -> impl Iterator<Item = &Frame> + use<'_> {
        self.centres.nearest(state, NEAR_FRAMES).into_iter().map(|(_, index)| &self.frames()[index as usize])
    }

    /// The nearest frames that have a state within their radius.
    pub fn frames_at<'a>(&'a self, state: &[f32]) -> impl Iterator<Item = &'a Frame> {
        self.frames_near(state).filter(move |frame| {
            frame.is_in_box(state) && weighted_distance(self.levers(), &frame.centre, state) <= frame.radius
        })
    }
}

/// The hyperplanes around the state that a search is working at.
pub(super) struct Planes<'a> {
    limb: &'a Limb,
    space: &'a Space,
    pub(super) tests: bool,
    pub(super) steers: bool,
    state: Vec<f32>,
    frames: Vec<&'a Frame>,
}

impl<'a> Planes<'a> {
    pub(super) fn new(limb: &'a Limb, space: &'a Space, tests: bool, steers: bool) -> Self {
        Self { limb, space, tests, steers, state: Vec::new(), frames: Vec::new() }
    }

    /// A frame that has the free state behind its hyperplane is wrong here, and is left out.
    fn look_around(&mut self, free: &[f32]) {
        if self.state != free {
            let levers = self.limb.levers();
            let agrees = |frame: &&Frame| frame.height(levers, free) > -STANDOFF * frame.residual;
            self.frames =
                self.limb.frames_near(free).filter(|frame| frame.is_in_box(free)).filter(agrees).collect();
            free.clone_into(&mut self.state);
        }
    }

    /// Whether an edge from a free state goes through a hyperplane within its frame's reach.
    pub(super) fn block(&mut self, from: &[f32], to: &[f32]) -> bool {
        if !self.tests {
            return false;
        }
        self.look_around(from);
        let levers = self.limb.levers();
        let length = weighted_distance(levers, from, to);
        self.frames.iter().any(|frame| {
            let (first, last) = (frame.height(levers, from), frame.height(levers, to));
            first + (last - first) * (frame.radius / length).min(1.0) < -STANDOFF * frame.residual
        })
    }

    /// Steps a state back along the normal of each hyperplane near a free state that it is behind.
    pub(super) fn project(&mut self, free: &[f32], state: &mut [f32]) {
        if !self.steers {
            return;
        }
        self.look_around(free);
        let (levers, Space { lower, upper, .. }) = (self.limb.levers(), self.space);
        for frame in &self.frames {
            let wanted = frame.height(levers, free).min(STANDOFF * frame.residual);
            let depth = (wanted - frame.height(levers, state)).max(0.0);
            for (joint, value) in state.iter_mut().enumerate() {
                *value = (*value + depth * frame.normal[joint] / levers[joint])
                    .max(lower[joint])
                    .min(upper[joint]);
            }
        }
    }
}
