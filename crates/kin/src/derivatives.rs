//! The derivatives of inverse dynamics, over any [`Real`].
//!
//! Every quantity is in the world's axes and about its origin, so a subtree's sums need no transforms, and
//! an entry is two products of six numbers.

use std::ops::Add;

use lanes::{Mat3, Pose, Real, Vec3};

use crate::inertia::BodyInertia;
use crate::{GRAVITY, Tree};

/// What [`Tree::torque_derivatives`] gives, with its working memory. `T` is the scalar's [`Real::Stored`].
#[derive(Clone, Debug)]
pub struct TorqueDerivatives<T> {
    /// The effort at each planned joint.
    pub torque: Vec<T>,
    /// By position, by velocity and by acceleration: a row for each effort, with an entry for each joint.
    /// The last is the mass matrix.
    pub by_state: [Vec<T>; 3],
    poses: Vec<Pose<T>>,
    bodies: Vec<BodyState<T>>,
}

impl<T: Copy + Default> TorqueDerivatives<T> {
    /// Enough for this tree, with any payload.
    pub fn new(tree: &Tree) -> Self {
        Self {
            torque: vec![T::default(); tree.dof()],
            by_state: std::array::from_fn(|_| vec![T::default(); tree.dof() * tree.dof()]),
            poses: vec![Pose::default(); tree.bodies.len()],
            bodies: vec![BodyState::default(); tree.bodies.len()],
        }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct BodyState<T> {
    /// The motion for a unit of the planned joint, and its first two rates as the parent carries it along.
    axis: [Spatial<T>; 3],
    velocity: Spatial<T>,
    /// Less gravity.
    acceleration: Spatial<T>,
    /// These four become sums over the body and all that it carries.
    inertia: Inertia<T>,
    inertia_rate: Inertia<T>,
    momentum: Spatial<T>,
    wrench: Spatial<T>,
}

/// A motion or a force: its angular part, then its linear one.
#[derive(Clone, Copy, Debug, Default)]
struct Spatial<T>(Vec3<T>, Vec3<T>);

impl<R: Real> Add for Spatial<R> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl<R: Real> Spatial<R> {
    #[inline(always)]
    fn load(token: R::Token, stored: &Spatial<R::Stored>) -> Self {
        Self(Vec3::load(token, &stored.0), Vec3::load(token, &stored.1))
    }

    #[inline(always)]
    fn store(self) -> Spatial<R::Stored> {
        Spatial(self.0.store(), self.1.store())
    }

    #[inline(always)]
    fn times(self, factor: R) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }

    #[inline(always)]
    fn dot(self, other: Self) -> R {
        self.0.dot(other.0) + self.1.dot(other.1)
    }

    /// The rate of a motion that is carried along by this one.
    #[inline(always)]
    fn carry_motion(self, motion: Self) -> Self {
        Self(self.0.cross(motion.0), self.0.cross(motion.1) + self.1.cross(motion.0))
    }

    /// The same for a force.
    #[inline(always)]
    fn carry_force(self, force: Self) -> Self {
        Self(self.0.cross(force.0) + self.1.cross(force.1), self.0.cross(force.1))
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Inertia<T> {
    mass: T,
    first_moment: Vec3<T>,
    tensor: Mat3<T>,
}

#[inline(always)]
fn sum<R: Real>(a: Mat3<R>, b: Mat3<R>) -> Mat3<R> {
    Mat3 { x: a.x + b.x, y: a.y + b.y, z: a.z + b.z }
}

#[inline(always)]
fn transposed<R: Real>(Mat3 { x, y, z }: Mat3<R>) -> Mat3<R> {
    Mat3 { x: Vec3::new(x.x, y.x, z.x), y: Vec3::new(x.y, y.y, z.y), z: Vec3::new(x.z, y.z, z.z) }
}

/// Half of what a tensor gains, to first order, when mass of this first moment moves by `way`. The other
/// half is its transpose.
#[inline(always)]
fn half_shift<R: Real>(way: Vec3<R>, first_moment: Vec3<R>) -> Mat3<R> {
    let (trace, Vec3 { x, y, z }) = (way.dot(first_moment), -first_moment);
    let mut half = Mat3 { x: way * x, y: way * y, z: way * z };
    (half.x.x, half.y.y, half.z.z) = (half.x.x + trace, half.y.y + trace, half.z.z + trace);
    half
}

impl<R: Real> Inertia<R> {
    #[inline(always)]
    fn placed(token: R::Token, own: &BodyInertia, Pose { rotation, translation }: Pose<R>) -> Self {
        let (mass, turned) =
            (R::constant(token, own.mass), rotation.apply(Vec3::constant(token, &own.first_moment)));
        let tensor = rotation.compose(&Mat3::constant(token, &own.tensor)).compose(&transposed(rotation));
        let half = half_shift(translation, translation.mul_add(mass * R::splat(token, 0.5), turned));
        let tensor = sum(tensor, sum(half, transposed(half)));
        Self { mass, first_moment: translation.mul_add(mass, turned), tensor }
    }

    #[inline(always)]
    fn rate(&self, Spatial(spin, speed): Spatial<R>) -> Self {
        let Mat3 { x, y, z } = self.tensor;
        let turning = Mat3 { x: spin.cross(x), y: spin.cross(y), z: spin.cross(z) };
        let half = sum(turning, half_shift(speed, self.first_moment));
        Self {
            mass: R::splat(self.mass.token(), 0.0),
            first_moment: speed.mul_add(self.mass, spin.cross(self.first_moment)),
            tensor: sum(half, transposed(half)),
        }
    }

    #[inline(always)]
    fn apply(&self, Spatial(spin, speed): Spatial<R>) -> Spatial<R> {
        Spatial(
            self.tensor.apply(spin) + self.first_moment.cross(speed),
            speed.mul_add(self.mass, spin.cross(self.first_moment)),
        )
    }

    #[inline(always)]
    fn load(token: R::Token, stored: &Inertia<R::Stored>) -> Self {
        Self {
            mass: R::load(token, &stored.mass),
            first_moment: Vec3::load(token, &stored.first_moment),
            tensor: Mat3::load(token, &stored.tensor),
        }
    }

    #[inline(always)]
    fn store(&self) -> Inertia<R::Stored> {
        Inertia {
            mass: self.mass.store(),
            first_moment: self.first_moment.store(),
            tensor: self.tensor.store(),
        }
    }

    #[inline(always)]
    fn add_to(&self, total: &mut Inertia<R::Stored>) {
        let Self { mass, first_moment, tensor } = Self::load(self.mass.token(), total);
        let (mass, first_moment) = (mass + self.mass, first_moment + self.first_moment);
        *total = Self { mass, first_moment, tensor: sum(tensor, self.tensor) }.store();
    }
}

#[inline(always)]
fn add<R: Real>(total: &mut R::Stored, term: R) {
    *total = (R::load(term.token(), total) + term).store();
}

impl Tree {
    /// The efforts of [`inverse_dynamics`](Self::inverse_dynamics) at a position, a velocity and an
    /// acceleration, with their derivatives by all three. It allocates nothing.
    ///
    /// # Panics
    /// If a slice is too short, or `out` was made for a smaller tree.
    #[inline(always)]
    pub fn torque_derivatives<R: Real>(
        &self,
        token: R::Token,
        [q, v, a]: [&[R::Stored]; 3],
        out: &mut TorqueDerivatives<R::Stored>,
    ) {
        let TorqueDerivatives { torque, by_state, poses, bodies: states } = out;
        self.forward::<R>(token, q, poses);
        states[0].acceleration.1.z = R::splat(token, GRAVITY).store();
        for (index, body) in self.bodies.iter().enumerate().skip(1) {
            let pose = Pose::<R>::load(token, &poses[index]);
            let along = pose.rotation.z * R::constant(token, body.multiplier);
            let axis = if body.prismatic {
                Spatial(Vec3::zero(token), along)
            } else {
                Spatial(along, pose.translation.cross(along))
            };
            let carrying = Spatial::<R>::load(token, &states[body.parent].velocity);
            let carrying_rate = Spatial::<R>::load(token, &states[body.parent].acceleration);
            let (speed, rate) = (R::load(token, &v[body.joint]), R::load(token, &a[body.joint]));
            let turning = carrying.carry_motion(axis);
            let turning_rate = carrying_rate.carry_motion(axis) + carrying.carry_motion(turning);
            let velocity = carrying + axis.times(speed);
            let acceleration = carrying_rate + axis.times(rate) + turning.times(speed);
            let inertia = Inertia::placed(token, &self.inertias[index], pose);
            let momentum = inertia.apply(velocity);
            states[index] = BodyState {
                axis: [axis.store(), turning.store(), turning_rate.store()],
                velocity: velocity.store(),
                acceleration: acceleration.store(),
                inertia: inertia.store(),
                inertia_rate: inertia.rate(velocity).store(),
                momentum: momentum.store(),
                wrench: (inertia.apply(acceleration) + velocity.carry_force(momentum)).store(),
            };
        }

        torque.fill(R::Stored::default());
        by_state.iter_mut().for_each(|matrix| matrix.fill(R::Stored::default()));
        let (dof, two) = (self.dof(), R::splat(token, 2.0));
        for (index, body) in self.bodies.iter().enumerate().skip(1).rev() {
            let state = &states[index];
            let (inertia, inertia_rate) =
                (Inertia::<R>::load(token, &state.inertia), Inertia::<R>::load(token, &state.inertia_rate));
            let (momentum, wrench) =
                (Spatial::load(token, &state.momentum), Spatial::load(token, &state.wrench));
            let (axis, turning, turning_rate) = load_axis::<R>(token, state);
            add(&mut torque[body.joint], axis.dot(wrench));

            // What the subtree's wrench gains from a unit of this joint's position, velocity and acceleration.
            let (heavy, swelling, swung) =
                (inertia.apply(axis), inertia_rate.apply(axis), axis.carry_force(momentum));
            let by_position = inertia_rate.apply(turning)
                + turning.carry_force(momentum)
                + inertia.apply(turning_rate)
                + axis.carry_force(wrench);
            let by_velocity = swelling + swung + inertia.apply(turning).times(two);
            let coriolis = Spatial(swelling.0 - swung.0, swelling.1 - swung.1);
            let mut ancestor = index;
            while ancestor != 0 {
                let (axis, turning, turning_rate) = load_axis::<R>(token, &states[ancestor]);
                let (joint, mass) = (self.bodies[ancestor].joint, heavy.dot(axis));
                let (own, mirrored) = (body.joint * dof + joint, joint * dof + body.joint);
                add(&mut by_state[0][own], coriolis.dot(turning) + heavy.dot(turning_rate));
                add(&mut by_state[1][own], heavy.dot(turning).mul_add(two, coriolis.dot(axis)));
                add(&mut by_state[2][own], mass);
                if ancestor != index {
                    add(&mut by_state[0][mirrored], axis.dot(by_position));
                    add(&mut by_state[1][mirrored], axis.dot(by_velocity));
                    add(&mut by_state[2][mirrored], mass);
                }
                ancestor = self.bodies[ancestor].parent;
            }
            if body.parent != 0 {
                let parent = &mut states[body.parent];
                inertia.add_to(&mut parent.inertia);
                inertia_rate.add_to(&mut parent.inertia_rate);
                parent.momentum = (momentum + Spatial::load(token, &parent.momentum)).store();
                parent.wrench = (wrench + Spatial::load(token, &parent.wrench)).store();
            }
        }
    }
}

#[inline(always)]
fn load_axis<R: Real>(token: R::Token, state: &BodyState<R::Stored>) -> (Spatial<R>, Spatial<R>, Spatial<R>) {
    let [axis, turning, turning_rate] = &state.axis;
    (Spatial::load(token, axis), Spatial::load(token, turning), Spatial::load(token, turning_rate))
}
