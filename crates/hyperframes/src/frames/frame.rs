//! One frame, and finding those near a state.

use search::weighted_distance;
use serde::{Deserialize, Serialize};

use super::{Limb, WorldBox};

/// How many of the frames with the nearest centres are looked at.
const NEAR_FRAMES: usize = 6;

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
    /// Around the limb at those values.
    pub workspace_box: WorldBox,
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

    pub(super) fn is_in_box(&self, state: &[f32]) -> bool {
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
