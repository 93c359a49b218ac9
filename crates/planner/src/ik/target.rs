//! Poses that links must reach, and the residuals that measure how far off they are.

use std::fmt;

use kin::{Frame, Tree, Twist};
use lanes::{Block, Mat3, Ordered, Pose, Vec3};
use nalgebra::{Rotation3, Vector3};
use rand::{Rng, RngExt};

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
    pub(super) tolerances: f64,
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

/// The poses that are aimed at, and scratch space for their residuals, in the stored type `T`.
pub(super) struct Kinematics<T> {
    poses: Vec<Pose<T>>,
    columns: Vec<Twist<T>>,
    pub(super) aims: Vec<Aim<T>>,
}

impl<T: Copy + Default> Kinematics<T> {
    pub(super) fn new(tree: &Tree) -> Self {
        Self {
            poses: vec![Pose::default(); tree.bodies().len()],
            columns: vec![Twist::default(); tree.dof()],
            aims: Vec::new(),
        }
    }
}

impl Kinematics<f64> {
    pub(super) fn aimed_at(tree: &Tree, target: &Target) -> Self {
        Self { aims: target.0.iter().map(|link| link.aim).collect(), ..Self::new(tree) }
    }
}

impl Kinematics<Block> {
    /// Aims the lanes from `first` on. All lanes' targets must be [`Target::is_like`] each other.
    pub(super) fn aim(&mut self, target: &Target, first: usize) {
        self.aims.resize(target.0.len(), Aim::default());
        for (lanes, LinkTarget { aim, .. }) in self.aims.iter_mut().zip(&target.0) {
            let Aim { origin, position, turn: Mat3 { x, y, z } } = lanes;
            let values = [aim.origin, aim.position, aim.turn.x, aim.turn.y, aim.turn.z];
            for (blocks, value) in [origin, position, x, y, z].into_iter().zip(values) {
                for (block, part) in
                    [(&mut blocks.x, value.x), (&mut blocks.y, value.y), (&mut blocks.z, value.z)]
                {
                    *block = Block::from_fn(|lane| if lane >= first { part as f32 } else { block[lane] });
                }
            }
        }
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
                let axis = axis
                    .try_normalize(1e-9)
                    .filter(|unit| unit.norm() > 0.5)
                    .ok_or("`free_axis` must be finite and not zero")?;
                let (x, y) = (pose.rotation.apply(axis.into()), wanted.apply(axis.into()));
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

    fn rows(&self) -> usize {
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
fn sine_and_cosine<R: Ordered>(turn: &Mat3<R>) -> (Vec3<R>, R) {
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

    /// Writes the residuals of the poses that `scratch` is aimed at, in metres, and their Jacobian by rows. A rotation's residual is twice the
    /// vector part of its quaternion, which keeps growing up to half a turn.
    #[inline(always)]
    pub(super) fn residuals<R: Ordered>(
        &self,
        token: R::Token,
        tree: &Tree,
        scratch: &mut Kinematics<R::Stored>,
        q: &[R::Stored],
        residuals: &mut [R::Stored],
        jacobian: &mut [R::Stored],
    ) {
        tree.forward::<R>(token, q, &mut scratch.poses);
        let (dof, weight, half) = (tree.dof(), R::splat(token, METRES_PER_RADIAN), R::splat(token, 0.5));
        let mut row = 0;
        for (link, aim) in self.0.iter().zip(&scratch.aims) {
            let pose = Pose::<R>::load(token, &scratch.poses[link.body]);
            let origin = pose.apply(Vec3::load(token, &aim.origin));
            tree.jacobian::<R>(token, &scratch.poses, link.body, origin, &mut scratch.columns);
            write(residuals, row, 1, origin - Vec3::load(token, &aim.position));
            for (joint, column) in scratch.columns.iter().enumerate() {
                write(jacobian, row * dof + joint, dof, Vec3::<R>::load(token, &column.linear));
            }
            row += link.rows();
            // Under an angular velocity ω, the residual changes at `along` ω + ω × `across`.
            let (residual, along, across) = match link.orientation {
                Orientation::Free => continue,
                Orientation::Axis => {
                    let axis = pose.rotation.apply(Vec3::load(token, &aim.turn.x));
                    (axis - Vec3::load(token, &aim.turn.y), R::splat(token, 0.0), axis)
                }
                Orientation::Full => {
                    let (sine, cosine) =
                        sine_and_cosine(&pose.rotation.compose(&Mat3::load(token, &aim.turn)));
                    let scalar = cosine.mul_add(half, half).max(R::splat(token, 1e-6)).sqrt();
                    // At exactly half a turn the sine vanishes, which must not pass for no error.
                    let opposite = scalar.less(R::splat(token, 2e-3));
                    let mut residual = sine * (R::splat(token, 1.0) / scalar);
                    residual.x = R::select(opposite, R::splat(token, 2.0), residual.x);
                    (residual, scalar, residual * half)
                }
            };
            write(residuals, row - 3, 1, residual * weight);
            let (along, across) = (along * weight, across * weight);
            for (joint, column) in scratch.columns.iter().enumerate() {
                let turn = Vec3::<R>::load(token, &column.angular);
                write(jacobian, (row - 3) * dof + joint, dof, turn.mul_add(along, turn.cross(across)));
            }
        }
    }
}

#[inline(always)]
fn write<R: Ordered>(out: &mut [R::Stored], first: usize, stride: usize, vector: Vec3<R>) {
    (out[first], out[first + stride], out[first + 2 * stride]) =
        (vector.x.store(), vector.y.store(), vector.z.store());
}
