//! What can be wrong with a robot's geometry or a scene.

/// A robot or an object that cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A solid has impossible dimensions.
    #[error("`{owner}`: {cause}")]
    Shape {
        /// The link or object.
        owner: String,
        /// What is wrong with it.
        cause: solids::Error,
    },
    /// A pose is not finite, not rigid, or too far away.
    #[error("`{0}`: its pose must be a rotation and a position within {FARTHEST} m of the origin")]
    Pose(String),
    /// A joint is too far from the one before it, or from the origin.
    #[error(
        "joint `{0}` must be within {FARTHEST} m of the joint before it, or of the origin if it is the first"
    )]
    Placement(String),
    /// A margin is negative or not finite.
    #[error("`{0}`: a margin must be between 0 and {FARTHEST} m, not {1}")]
    Margin(String, f64),
    /// The tree has no link of this name.
    #[error("the robot has no link `{0}`")]
    UnknownLink(String),
    /// A link names a robot that has no margins.
    #[error("`{0}` belongs to robot {1}, for which no margins were given")]
    UnknownRobot(String, usize),
    /// Two links or held objects have one name.
    #[error("the robot already has a link or a held object named `{0}`")]
    RepeatedLink(String),
    /// The robot holds no object of this name.
    #[error("the robot does not hold `{0}`")]
    NotHeld(String),
    /// A tree cannot replace one that plans other joints.
    #[error("the new tree must have the same planned joints, in the same order")]
    OtherJoints,
    /// The scene has no object of this name.
    #[error("the scene has no object named `{0}`")]
    UnknownObject(String),
    /// Two objects have one name.
    #[error("the scene already has an object named `{0}`")]
    RepeatedObject(String),
    /// A cloud's radius or thinning is negative or not finite.
    #[error("a point cloud's {0} must be between 0 and {FARTHEST} m, not {1}")]
    CloudLength(&'static str, f64),
    /// A cloud has too many points, or only ones that are not finite.
    #[error(transparent)]
    Points(solids::Error),
    /// A point of a cloud is implausibly far away.
    #[error("the point {0:?} is {limit} m or more from the origin along an axis", limit = solids::MAX_LENGTH)]
    FarPoint([f32; 3]),
    /// The robot cannot be placed at these joint values.
    #[error("a state needs {0} finite joint values within ±10000, not {1:?}")]
    State(usize, Vec<f64>),
}

/// The most that a position or a margin may be, in metres.
pub(crate) const FARTHEST: f64 = 10_000.0;

/// A distance to look ahead, cut to what the lanes can hold. NaN becomes 0.
pub(crate) fn usable_reach(distance: f64) -> f64 {
    if distance > 0.0 { distance.min(crate::Clearance::FARTHEST) } else { 0.0 }
}

pub(crate) fn check_margin(owner: &str, margin: f64) -> Result<(), Error> {
    if (0.0..=FARTHEST).contains(&margin) { Ok(()) } else { Err(Error::Margin(owner.into(), margin)) }
}

pub(crate) fn check_solid(owner: &str, shape: &solids::Shape, pose: &lanes::Pose<f64>) -> Result<(), Error> {
    shape.validate().map_err(|cause| Error::Shape { owner: owner.into(), cause })?;
    check_pose(owner, pose)
}

pub(crate) fn check_pose(owner: &str, pose: &lanes::Pose<f64>) -> Result<(), Error> {
    let lanes::Mat3 { x, y, z } = pose.rotation;
    let skew = (x.cross(y) - z).norm() + (x.norm() - 1.0).abs() + (y.norm() - 1.0).abs() + x.dot(y).abs();
    if skew < 1e-9 && pose.translation.norm() <= FARTHEST { Ok(()) } else { Err(Error::Pose(owner.into())) }
}
