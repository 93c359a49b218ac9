//! Poses, Jacobians and their transposes, over any [`Real`]. These kernels allocate nothing, and
//! panic if a slice is shorter than the tree needs.

use lanes::{Constant, Pose, Real, Vec3};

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

/// How a joint moves what lies beyond it: about, or along, its z.
#[derive(Clone, Copy)]
enum Step<R> {
    Turn { sin: R, cos: R },
    Slide(R),
}

impl<R: Real> Step<R> {
    #[inline(always)]
    fn new(prismatic: bool, position: R) -> Self {
        if prismatic {
            return Self::Slide(position);
        }
        let (sin, cos) = position.sin_cos();
        Self::Turn { sin, cos }
    }

    /// One row of the matrix parent × `placement` × step, from the same row of the parent.
    #[inline(always)]
    fn row(self, token: R::Token, parent: [&R::Stored; 4], placement: &Pose<Constant>) -> [R::Stored; 4] {
        let row = Vec3::new(R::load(token, parent[0]), R::load(token, parent[1]), R::load(token, parent[2]));
        let Pose { rotation, translation: shift } = Pose::<R>::constant(token, placement);
        let Vec3 { x, y, z } = rotation.apply_transposed(row);
        let origin = R::load(token, parent[3]);
        let origin = row.x.mul_add(shift.x, row.y.mul_add(shift.y, row.z.mul_add(shift.z, origin)));
        let (x, y, origin) = match self {
            Self::Turn { sin, cos } => (x.mul_add(cos, y * sin), y.mul_add(cos, -(x * sin)), origin),
            Self::Slide(distance) => (x, y, z.mul_add(distance, origin)),
        };
        [x.store(), y.store(), z.store(), origin.store()]
    }
}

/// Writes `parent` × `placement` × the joint's motion. It goes a row at a time, because a whole pose of
/// lanes does not fit the registers of AVX2.
#[inline(always)]
pub(crate) fn place<R: Real>(
    parent: &Pose<R::Stored>,
    placement: &Pose<Constant>,
    prismatic: bool,
    position: R,
    child: &mut Pose<R::Stored>,
) {
    let step = Step::new(prismatic, position);
    let (from, to) = (&parent.rotation, &mut child.rotation);
    macro_rules! rows {
        ($($row:ident),*) => {$(
            let row = [&from.x.$row, &from.y.$row, &from.z.$row, &parent.translation.$row];
            [to.x.$row, to.y.$row, to.z.$row, child.translation.$row] = step.row(position.token(), row, placement);
        )*};
    }
    rows!(x, y, z);
}

impl Tree {
    /// Writes the world pose of each of the [`bodies`](Self::bodies); the first is the identity.
    ///
    /// # Panics
    /// If `q` has fewer entries than there are planned joints, or `poses` than there are bodies.
    #[inline(always)]
    pub fn forward<R: Real>(&self, token: R::Token, q: &[R::Stored], poses: &mut [Pose<R::Stored>]) {
        poses[0] = Pose::<R>::identity(token).store();
        for (index, body) in self.bodies.iter().enumerate().skip(1) {
            let (placed, rest) = poses.split_at_mut(index);
            let position = body.position::<R>(token, q);
            place(&placed[body.parent], &body.placement, body.prismatic, position, &mut rest[0]);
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
