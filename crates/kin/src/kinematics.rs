//! Poses, Jacobians and their transposes, over any [`Real`]. These kernels allocate nothing, and
//! panic if a slice is shorter than the tree needs.

use lanes::{Pose, Real, Vec3};

use crate::Tree;

/// A velocity, in the world's axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Twist<T> {
    /// Of the chosen point.
    pub linear: Vec3<T>,
    /// Of the body.
    pub angular: Vec3<T>,
}

/// A load on a body.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Wrench<T> {
    /// The net force.
    pub force: Vec3<T>,
    /// The net moment about the frame's origin.
    pub moment: Vec3<T>,
}

impl<R: Real> Wrench<R> {
    /// See [`Real::load`].
    #[inline(always)]
    pub fn load(token: R::Token, stored: &Wrench<R::Stored>) -> Self {
        Self { force: Vec3::load(token, &stored.force), moment: Vec3::load(token, &stored.moment) }
    }

    /// Adds it to a stored sum.
    #[inline(always)]
    pub fn add_to(self, sum: &mut Wrench<R::Stored>) {
        let Self { force, moment } = Self::load(self.force.x.token(), sum);
        *sum = Wrench { force: (force + self.force).store(), moment: (moment + self.moment).store() };
    }
}

/// A joint's frame after it has turned about, or slid along, its z.
#[inline(always)]
pub(crate) fn moved<R: Real>(mut pose: Pose<R>, prismatic: bool, position: R) -> Pose<R> {
    let axes = pose.rotation;
    if prismatic {
        pose.translation = axes.z.mul_add(position, pose.translation);
    } else {
        let (sin, cos) = position.sin_cos();
        pose.rotation.x = axes.x.mul_add(cos, axes.y * sin);
        pose.rotation.y = axes.y.mul_add(cos, -(axes.x * sin));
    }
    pose
}

impl Tree {
    /// Writes the world pose of each of the [`bodies`](Self::bodies); the first is the identity.
    ///
    /// # Panics
    /// If `q` has fewer entries than there are planned joints, or `poses` than there are bodies.
    #[inline(always)]
    pub fn forward<R: Real>(&self, token: R::Token, q: &[R::Stored], poses: &mut [Pose<R::Stored>]) {
        let poses = &mut poses[..self.bodies.len()];
        let mut pose = Pose::<R>::identity(token);
        poses[0] = pose.store();
        for (index, body) in self.bodies.iter().enumerate().skip(1) {
            let placement = Pose::constant(token, &body.placement);
            let joint = if body.parent == 0 {
                placement
            } else {
                // Along a chain, the parent's pose is still in registers.
                if body.parent != index - 1 {
                    pose = Pose::load(token, &poses[body.parent]);
                }
                pose.compose(&placement)
            };
            pose = moved(joint, body.prismatic, body.position(token, q));
            poses[index] = pose.store();
        }
    }

    /// Writes, for each planned joint, the velocity that a unit of its speed gives to `body` at the world
    /// point `point`. `poses` is from [`forward`](Self::forward).
    ///
    /// # Panics
    /// If there is no such body, or a slice is too short.
    #[inline(always)]
    pub fn jacobian<R: Real>(
        &self,
        token: R::Token,
        poses: &[Pose<R::Stored>],
        body: usize,
        point: Vec3<R>,
        columns: &mut [Twist<R::Stored>],
    ) {
        columns[..self.dof()].fill(Twist::default());
        let mut index = body;
        while index != 0 {
            let (body, pose) = (&self.bodies[index], &poses[index]);
            let axis = Vec3::load(token, &pose.rotation.z) * R::constant(token, body.multiplier);
            let column = &mut columns[body.joint];
            let linear = if body.prismatic {
                axis
            } else {
                column.angular = (Vec3::load(token, &column.angular) + axis).store();
                axis.cross(point - Vec3::load(token, &pose.translation))
            };
            column.linear = (Vec3::load(token, &column.linear) + linear).store();
            index = body.parent;
        }
    }

    /// Writes Jᵀf: the effort that `wrenches` exert on each planned joint. There is one wrench per body,
    /// in the world's frame; each is left holding the sum over its subtree.
    ///
    /// # Panics
    /// If a slice is too short.
    #[inline(always)]
    pub fn joint_forces<R: Real>(
        &self,
        token: R::Token,
        poses: &[Pose<R::Stored>],
        wrenches: &mut [Wrench<R::Stored>],
        out: &mut [R::Stored],
    ) {
        out[..self.dof()].fill(R::Stored::default());
        for (index, body) in self.bodies.iter().enumerate().skip(1).rev() {
            let wrench = Wrench::<R>::load(token, &wrenches[index]);
            let load = if body.prismatic {
                wrench.force
            } else {
                wrench.moment + wrench.force.cross(Vec3::load(token, &poses[index].translation))
            };
            body.add_effort(load.dot(Vec3::load(token, &poses[index].rotation.z)), out);
            wrench.add_to(&mut wrenches[body.parent]);
        }
    }
}
