//! Poses that links must reach, and whether they do.

use std::fmt;

use kin::Frame;
use lanes::{Mat3, Ordered, Pose, Vec3};
use nalgebra::{Rotation3, Vector3};
use rand::{Rng, RngExt};

use crate::terms::unit;
use crate::{PoseGoal, Robot};

/// The most poses in one goal.
const MOST_POSES: usize = 64;
/// The least tolerance that `f64` kinematics can be relied on to meet.
const LEAST_TOLERANCE: f64 = 1e-12;
/// Metres of position error that weigh as much as a radian.
pub(super) const METRES_PER_RADIAN: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Orientation {
    Free,
    Axis,
    Full,
}

/// The numbers of one link's pose, which may differ from lane to lane.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Aim<T> {
    /// The link's origin, in its body's frame.
    pub(super) origin: Vec3<T>,
    /// Where that must be in the world.
    pub(super) position: Vec3<T>,
    /// The inverse of the body's wanted rotation. Or, for an axis: in `x`, a unit vector in the body's
    /// frame, and in `y`, where it must point in the world.
    pub(super) turn: Mat3<T>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct LinkTarget {
    pub(super) body: usize,
    pub(super) orientation: Orientation,
    pub(super) aim: Aim<f64>,
    /// In metres and radians.
    tolerances: [f64; 2],
}

/// Poses that must all hold at once, checked against a robot.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Target(pub(super) Vec<LinkTarget>);

/// How far the worst link is from its pose.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Miss {
    metres: f64,
    radians: f64,
    /// The greater of those, as a multiple of its tolerance.
    pub(crate) tolerances: f64,
}

impl Miss {
    pub(crate) fn is_beyond(&self, metres: f64, radians: f64) -> bool {
        !(self.metres <= metres && self.radians <= radians)
    }

    pub(crate) fn is_within_tolerance(&self) -> bool {
        // Another program's kinematics round differently, and should agree.
        self.tolerances <= 0.999
    }
}

impl fmt::Display for Miss {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:.3} mm and {:.4} rad from the pose", self.metres * 1e3, self.radians)
    }
}

impl LinkTarget {
    fn new(robot: &Robot, goal: &PoseGoal) -> Result<Self, String> {
        let Frame { body, pose } = robot.frame(goal.link.as_deref())?;
        let tolerances = [goal.position_tolerance, goal.angle_tolerance];
        if let Some(bad) = tolerances.iter().find(|tolerance| !(LEAST_TOLERANCE..=1e6).contains(*tolerance)) {
            return Err(format!("a tolerance must be between {LEAST_TOLERANCE:e} and 1e6, not {bad}"));
        }
        if !goal.position.iter().all(|part| part.abs() <= 1e6) {
            return Err(format!(
                "the position must be finite and within 1e6 m, not {:?}",
                goal.position.as_slice()
            ));
        }
        let wanted = goal.orientation.map(|turn| Mat3::from(turn.to_rotation_matrix().into_inner()));
        let (orientation, turn) = match (wanted, goal.free_axis) {
            (Some(wanted), _) if !(0.999..1.001).contains(&wanted.x.norm()) => {
                return Err("the orientation is not a rotation".into());
            }
            (None, None) => (Orientation::Free, Mat3::default()),
            (None, Some(_)) => {
                return Err("`free_axis` needs an orientation, to say where that axis points".into());
            }
            (Some(wanted), None) => {
                (Orientation::Full, pose.rotation.compose(&wanted.relative(&Mat3::identity(()))))
            }
            (Some(wanted), Some(axis)) => {
                let axis = unit("`free_axis`", axis)?;
                let (x, y) = (pose.rotation.apply(axis), wanted.apply(axis));
                (Orientation::Axis, Mat3 { x, y, z: Vec3::default() })
            }
        };
        Ok(Self {
            body,
            orientation,
            aim: Aim { origin: pose.translation, position: goal.position.into(), turn },
            tolerances,
        })
    }

    pub(super) fn rows(&self) -> usize {
        if self.orientation == Orientation::Free { 3 } else { 6 }
    }

    fn miss(&self, pose: &Pose<f64>) -> Miss {
        let Aim { origin, position, turn } = self.aim;
        let metres = (pose.apply(origin) - position).norm();
        let (sine, cosine) = match self.orientation {
            Orientation::Free => (Vec3::default(), 1.0),
            Orientation::Axis => {
                (pose.rotation.apply(turn.x).cross(turn.y), pose.rotation.apply(turn.x).dot(turn.y))
            }
            Orientation::Full => sine_and_cosine(&pose.rotation.compose(&turn)),
        };
        let radians = sine.norm().atan2(cosine);
        let tolerances = (metres / self.tolerances[0]).max(radians / self.tolerances[1]);
        Miss {
            metres,
            radians,
            tolerances: if (metres + radians).is_nan() { f64::INFINITY } else { tolerances },
        }
    }
}

/// A rotation's axis times the sine of its angle, and the cosine.
#[inline(always)]
pub(super) fn sine_and_cosine<R: Ordered>(turn: &Mat3<R>) -> (Vec3<R>, R) {
    let half = R::splat(turn.x.x.token(), 0.5);
    let skew = Vec3::new(turn.y.z - turn.z.y, turn.z.x - turn.x.z, turn.x.y - turn.y.x);
    (skew * half, (turn.x.x + turn.y.y + turn.z.z).mul_add(half, -half))
}

impl Target {
    pub(crate) fn new(robot: &Robot, poses: &[PoseGoal]) -> Result<Self, String> {
        if !(1..=MOST_POSES).contains(&poses.len()) {
            return Err(format!("a goal must have from 1 to {MOST_POSES} poses, not {}", poses.len()));
        }
        poses.iter().map(|pose| LinkTarget::new(robot, pose)).collect::<Result<_, _>>().map(Self)
    }

    /// Whether both constrain the same bodies in the same ways, so that they can share a batch of lanes.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let kind = |link: &LinkTarget| (link.body, link.orientation);
        self.0.iter().map(kind).eq(other.0.iter().map(kind))
    }

    /// Whether a tolerance is wide enough to get out of a collision within.
    pub(super) fn has_room(&self) -> bool {
        self.0.iter().any(|link| {
            link.tolerances[0] > 1e-3 || (link.orientation != Orientation::Free && link.tolerances[1] > 1e-2)
        })
    }

    /// A random target within the tolerances of this one.
    pub(super) fn nudged(&self, random: &mut impl Rng) -> Self {
        let mut within = |radius: f64| {
            let direction = Vector3::from_fn(|_, _| random.random::<f64>() - 0.5);
            direction * (0.9 * radius * random.random::<f64>().cbrt() / direction.norm().max(1e-9))
        };
        let mut nudged = self.clone();
        for LinkTarget { aim, orientation, tolerances, .. } in &mut nudged.0 {
            aim.position = aim.position + within(tolerances[0].min(1.0)).into();
            let turn = Mat3::from(Rotation3::new(within(tolerances[1].min(3.0))).into_inner());
            match orientation {
                Orientation::Axis => aim.turn.y = turn.apply(aim.turn.y),
                _ => aim.turn = aim.turn.compose(&turn),
            }
        }
        nudged
    }

    pub(super) fn rows(&self) -> usize {
        self.0.iter().map(LinkTarget::rows).sum()
    }

    /// Whether the robot has more degrees of freedom than the poses take.
    pub(crate) fn leaves_freedom(&self, robot: &Robot) -> bool {
        let taken = |link: &LinkTarget| link.rows() - usize::from(link.orientation == Orientation::Axis);
        robot.dof() > self.0.iter().map(taken).sum()
    }

    /// A length of the residual vector that is within every tolerance.
    pub(super) fn safe_residual(&self) -> f64 {
        self.0
            .iter()
            .map(|link| link.tolerances[0].min(link.tolerances[1] * METRES_PER_RADIAN))
            .fold(f64::MAX, f64::min)
    }

    pub(crate) fn miss(&self, robot: &Robot, q: &[f64]) -> Miss {
        let mut poses = vec![Pose::default(); robot.tree().bodies().len()];
        robot.tree().forward::<f64>((), q, &mut poses);
        let misses = self.0.iter().map(|link| link.miss(&poses[link.body]));
        misses.max_by(|a, b| a.tolerances.total_cmp(&b.tolerances)).expect("a target has at least one pose")
    }
}
