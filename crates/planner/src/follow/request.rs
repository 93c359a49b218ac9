//! What `follow` is asked, and what it gives.

use std::time::Duration;

use nalgebra::Vector3;

use super::shape::Shape;
use crate::Trajectory;

/// What lies between a path's points.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Rounding {
    /// Straight lines.
    #[default]
    None,
    /// Straight lines, joined by arcs of this radius in metres.
    Corners(f64),
    /// A cubic spline.
    Smooth,
}

/// An axis of the tool that stays near a direction which changes along the path.
#[derive(Clone, Debug, PartialEq)]
pub struct Aim {
    /// In the tool's frame.
    pub axis: Vector3<f64>,
    /// One for each point or one for all, in the points' frame. They are interpolated linearly.
    pub directions: Vec<Vector3<f64>>,
    /// The greatest angle between the two, in radians.
    pub cone: f64,
}

/// A path for the tool to run along at constant speed.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct FollowRequest {
    /// In metres.
    pub points: Vec<Vector3<f64>>,
    /// How far the tool may be from where it should be at that instant, in metres.
    pub tolerance: f64,
    /// The link that follows the path; the robot's tool if absent.
    pub link: Option<String>,
    /// The link that the points are fixed to; the world if absent.
    pub frame: Option<String>,
    /// What lies between the points.
    pub rounding: Rounding,
    /// Whether it goes on from the last point to the first.
    pub closed: bool,
    /// Where the tool points.
    pub aim: Option<Aim>,
    /// A second axis, which with the first fixes the whole orientation.
    pub side: Option<Aim>,
    /// For a part that moves: how far the aim's direction may be from straight down, in radians.
    pub up_cone: Option<f64>,
    /// Along the path, in m/s. If absent, as fast as the limits allow.
    pub speed: Option<f64>,
    /// Whether it runs in from rest and out to rest. Otherwise it begins and ends at speed.
    pub ramps: bool,
    /// A seed for the first point, unless one of the next three gives it more to do.
    pub start: Option<Vec<f64>>,
    /// Whether the joints are exactly at `start` on the first point.
    pub pin_start: bool,
    /// Whether a planned move leads from `start` to the run-in.
    pub from_start: bool,
    /// Whether a planned move leads from the run-out back to `start`.
    pub to_start: bool,
    /// An earlier result to begin from, for a path that has moved a little.
    pub warm: Option<WarmStart>,
    /// Whether SQP begins straight from the first guess, for measuring what diffusion adds.
    #[doc(hidden)]
    pub skips_diffusion: bool,
    /// With the rest of the request, it fixes the result.
    pub seed: u64,
    /// When to stop improving the motion. Making it feasible and proving it come after that, and each
    /// planned move has as long again.
    pub timeout: Option<Duration>,
}

impl FollowRequest {
    /// The tool's origin along straight lines in the world, from rest to rest, as fast as it can.
    pub fn new(points: impl IntoIterator<Item = impl Into<Vector3<f64>>>, tolerance: f64) -> Self {
        Self {
            points: points.into_iter().map(Into::into).collect(),
            tolerance,
            ramps: true,
            ..Self::default()
        }
    }
}

/// What a later request needs of a result, to begin from it.
#[derive(Clone, Debug, PartialEq)]
pub struct WarmStart(pub(super) Shape);

/// One state of the search that led to a result.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Iterate {
    /// What gave it: `guess`, `diffusion` or `SQP`.
    pub source: &'static str,
    /// What is minimised: the seconds on the path or, at a given speed, the joints' motion.
    pub objective: f64,
    /// After SQP: the most by which a tolerance or a limit is broken at a sample, as a share of it.
    pub violation: Option<f64>,
}

/// A certified motion along a path.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Followed {
    /// The whole motion, with its certificate.
    pub motion: Trajectory,
    /// When the tool is at the first point and at the last, in seconds.
    pub process_window: [f64; 2],
    /// Along the path, in m/s.
    pub speed: f64,
    /// For [`FollowRequest::warm`].
    pub warm: WarmStart,
    /// Whether the timeout ended the work.
    pub cut_short: bool,
    /// What the caller should know, such as a corner that sets the speed.
    pub notes: Vec<String>,
}

impl Followed {
    /// How the search came from its first guess to this motion.
    pub fn history(&self) -> &[Iterate] {
        &self.warm.0.history
    }
}
