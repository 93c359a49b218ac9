//! Limits on where the tool points and how fast it moves.

use kin::{Frame, Tree, Twist};
use lanes::{Block, Constant, Lanes, Ordered, Pose, Real, Vec3, dispatch};

use crate::joints::blend;

/// A unit vector in the tool's body frame, which stays near a unit vector of the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cone {
    pub(crate) axis: Vec3<Constant>,
    pub(crate) direction: Vec3<Constant>,
    /// The greatest distance between the two vectors' tips: the chord of the cone's half angle.
    pub(crate) chord: f64,
}

/// What a request demands of its tool throughout a motion.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ToolLimits {
    pub(crate) frame: Frame,
    pub(crate) cone: Option<Cone>,
    /// Of the tool's origin, in m/s.
    pub(crate) speed: Option<f64>,
}

impl ToolLimits {
    /// The pose of the tool's body at `q`.
    pub(crate) fn body_pose(&self, tree: &Tree, q: &[f64]) -> Pose<f64> {
        body_pose(tree, self.frame.body, q)
    }

    /// The velocity of the tool's origin. `columns` is scratch space, one for each joint.
    pub(crate) fn velocity<R: Real<Token = (), Stored = R>>(
        &self,
        tree: &Tree,
        poses: &[Pose<R>],
        rates: &[R],
        columns: &mut [Twist<R>],
    ) -> Vec3<R> {
        let origin =
            poses[self.frame.body].apply(self.frame.pose.translation.map(|&part| R::splat((), part)));
        tree.jacobian::<R>((), poses, self.frame.body, origin, columns);
        columns
            .iter()
            .zip(rates)
            .fold(Vec3::zero(()), |sum, (column, &rate)| column.linear.mul_add(rate, sum))
    }

    /// About how far the tool's origin goes along a straight line in joint space, in metres.
    pub(crate) fn travel(&self, tree: &Tree, from: &[f64], to: &[f64]) -> f64 {
        let origin = |quarter: u8| {
            let q = blend(from, to, f64::from(quarter) / 4.0);
            self.body_pose(tree, &q).apply(self.frame.pose.translation)
        };
        [0, 1, 2, 3, 4].map(origin).windows(2).map(|pair| (pair[1] - pair[0]).norm()).sum()
    }
}

/// The pose of one body at `q`.
pub(crate) fn body_pose(tree: &Tree, body: usize, q: &[f64]) -> Pose<f64> {
    let mut poses = vec![Pose::default(); tree.bodies().len()];
    tree.forward::<f64>((), q, &mut poses);
    poses[body]
}

impl Cone {
    /// From the cone's middle to the tip of the axis, for a body at `pose`.
    #[inline(always)]
    pub(crate) fn offset<R: Real>(&self, pose: &Pose<R>) -> Vec3<R> {
        let token = pose.translation.x.token();
        pose.rotation.apply(Vec3::constant(token, &self.axis)) - Vec3::constant(token, &self.direction)
    }
}

/// The chord of an angle on a unit circle.
pub(crate) fn chord_of(angle: f64) -> f64 {
    2.0 * (angle / 2.0).sin()
}

/// The angle whose chord on a unit circle is `chord`.
pub(crate) fn angle_of(chord: f64) -> f64 {
    2.0 * (chord / 2.0).min(1.0).asin()
}

/// The tool in sixteen configurations, with its derivatives by the joints.
#[derive(Clone, Debug)]
pub(crate) struct ToolLanes {
    poses: Vec<Pose<Block>>,
    /// Of the tool's origin, for each joint.
    pub(crate) columns: Vec<Twist<Block>>,
    pub(crate) origins: Vec3<Block>,
    /// The chord between the cone's axis and its middle, and the gradient of that by each joint.
    pub(crate) chords: Block,
    pub(crate) chord_slopes: Vec<Block>,
}

impl ToolLanes {
    pub(crate) fn new(tree: &Tree) -> Self {
        Self {
            poses: vec![Pose::default(); tree.bodies().len()],
            columns: vec![Twist::default(); tree.dof()],
            origins: Vec3::default(),
            chords: Block::default(),
            chord_slopes: vec![Block::default(); tree.dof()],
        }
    }

    pub(crate) fn place(&mut self, tree: &Tree, tool: &ToolLimits, joints: &[Block]) {
        dispatch!(simd => {
            tree.forward::<Lanes<_>>(simd, joints, &mut self.poses);
            let pose = Pose::<Lanes<_>>::load(simd, &self.poses[tool.frame.body]);
            let origin = pose.apply(Vec3::broadcast(simd, &tool.frame.pose.translation.narrow()));
            tree.jacobian(simd, &self.poses, tool.frame.body, origin, &mut self.columns);
            self.origins = origin.store();
            if let Some(cone) = &tool.cone {
                let offset = cone.offset(&pose);
                let chords = offset.norm_squared().sqrt().max(Lanes::splat(simd, 1e-9));
                let turn = offset.cross(Vec3::constant(simd, &cone.direction)) * (Lanes::splat(simd, -1.0) / chords);
                for (slope, column) in self.chord_slopes.iter_mut().zip(&self.columns) {
                    *slope = turn.dot(Vec3::load(simd, &column.angular)).store();
                }
                self.chords = chords.store();
            }
        });
    }
}
