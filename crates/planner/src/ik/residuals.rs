//! The residuals that measure how far links are from their poses, with their Jacobian.

use kin::{Tree, Twist};
use lanes::{Block, Mat3, Ordered, Pose, Vec3};

use super::target::{Aim, LinkTarget, METRES_PER_RADIAN, Orientation, Target, sine_and_cosine};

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

impl Target {
    /// Writes the residuals of the poses that `scratch` is aimed at, in metres, and their Jacobian by rows.
    /// A rotation's residual is twice the vector part of its quaternion, which keeps growing up to half a turn.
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
