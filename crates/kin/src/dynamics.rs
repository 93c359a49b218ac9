//! Inverse dynamics by the recursive Newton-Euler method, over any [`Real`].
//!
//! Every vector is kept in its own body's frame. Inertias are then constants, and each joint's sine and
//! cosine touch a vector once on the way out and once on the way back, which keeps enclosures tight.

use lanes::{Mat3, Real, Vec3};

use crate::inertia::BodyInertia;
use crate::{Body, Tree, Wrench};

/// The acceleration of free fall in m/s², along the world's -z.
pub const GRAVITY: f64 = 9.81;

/// Working memory for [`Tree::inverse_dynamics`]. `T` is the scalar's [`Real::Stored`].
#[derive(Clone, Debug)]
pub struct DynamicsScratch<T> {
    bodies: Vec<BodyState<T>>,
}

impl<T: Copy + Default> DynamicsScratch<T> {
    /// Enough for this tree, with any payload.
    pub fn new(tree: &Tree) -> Self {
        Self { bodies: vec![BodyState::default(); tree.bodies.len()] }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct BodyState<T> {
    /// The sine and cosine of a turning joint.
    turn: (T, T),
    /// The body's origin, in its parent's frame.
    origin: Vec3<T>,
    motion: Motion<T>,
    /// What the joint passes to the body and all that it carries.
    wrench: Wrench<T>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Motion<T> {
    spin: Vec3<T>,
    spin_rate: Vec3<T>,
    /// Of the body's origin, less gravity.
    acceleration: Vec3<T>,
}

impl<R: Real> Motion<R> {
    #[inline(always)]
    fn load(token: R::Token, stored: &Motion<R::Stored>) -> Self {
        Self {
            spin: Vec3::load(token, &stored.spin),
            spin_rate: Vec3::load(token, &stored.spin_rate),
            acceleration: Vec3::load(token, &stored.acceleration),
        }
    }

    #[inline(always)]
    fn store(&self) -> Motion<R::Stored> {
        Motion {
            spin: self.spin.store(),
            spin_rate: self.spin_rate.store(),
            acceleration: self.acceleration.store(),
        }
    }

    /// How much more the body's point at `arm` accelerates than its origin.
    #[inline(always)]
    fn swing(&self, arm: Vec3<R>) -> Vec3<R> {
        self.spin_rate.cross(arm) + self.spin.cross(self.spin.cross(arm))
    }

    /// The motion of a frame that is fixed to this body.
    #[inline(always)]
    fn at(&self, origin: Vec3<R>, axes: &Mat3<R>) -> Self {
        Self {
            spin: axes.apply_transposed(self.spin),
            spin_rate: axes.apply_transposed(self.spin_rate),
            acceleration: axes.apply_transposed(self.acceleration + self.swing(origin)),
        }
    }

    /// The motion beyond a joint that slides along this frame's z.
    #[inline(always)]
    fn sliding(mut self, speed: R, rate: R) -> Self {
        let (Vec3 { x, y, z }, twice) = (self.acceleration, speed + speed);
        self.acceleration = Vec3::new(self.spin.y.mul_add(twice, x), y - self.spin.x * twice, z + rate);
        self
    }

    /// The motion beyond a joint that turns about this frame's z, in the turned frame.
    #[inline(always)]
    fn turning(self, (sin, cos): (R, R), speed: R, rate: R) -> Self {
        let back = (-sin, cos);
        let (spin, Vec3 { x, y, z }) = (self.spin, self.spin_rate);
        Self {
            spin: turned(Vec3 { z: spin.z + speed, ..spin }, back),
            spin_rate: turned(Vec3::new(spin.y.mul_add(speed, x), y - spin.x * speed, z + rate), back),
            acceleration: turned(self.acceleration, back),
        }
    }

    /// What it takes to move a body like this.
    #[inline(always)]
    fn wrench(&self, token: R::Token, inertia: &BodyInertia) -> Wrench<R::Stored> {
        let first_moment = Vec3::constant(token, &inertia.first_moment);
        let tensor = Mat3::constant(token, &inertia.tensor);
        let force = self.acceleration.mul_add(R::constant(token, inertia.mass), self.swing(first_moment));
        let moment = tensor.apply(self.spin_rate)
            + self.spin.cross(tensor.apply(self.spin))
            + first_moment.cross(self.acceleration);
        Wrench { force: force.store(), moment: moment.store() }
    }
}

/// A vector turned about z.
#[inline(always)]
fn turned<R: Real>(Vec3 { x, y, z }: Vec3<R>, (sin, cos): (R, R)) -> Vec3<R> {
    Vec3::new(x.mul_add(cos, -(y * sin)), y.mul_add(cos, x * sin), z)
}

impl Tree {
    /// Writes the effort at each planned joint for positions `q`, velocities `v` and accelerations `a`,
    /// under [`GRAVITY`] and without friction. A mimic's effort counts at its source, times its multiplier.
    ///
    /// # Panics
    /// If a slice is too short, or `scratch` was made for a smaller tree.
    #[inline(always)]
    pub fn inverse_dynamics<R: Real>(
        &self,
        token: R::Token,
        q: &[R::Stored],
        v: &[R::Stored],
        a: &[R::Stored],
        scratch: &mut DynamicsScratch<R::Stored>,
        torque: &mut [R::Stored],
    ) {
        let states = &mut scratch.bodies[..self.bodies.len()];
        states[0].motion.acceleration.z = R::splat(token, GRAVITY).store();
        for (index, body) in self.bodies.iter().enumerate().skip(1) {
            let parent = Motion::<R>::load(token, &states[body.parent].motion);
            let (position, speed, rate) =
                (body.position::<R>(token, q), body.rate(token, v), body.rate(token, a));
            let axes = Mat3::constant(token, &body.placement.rotation);
            let mut origin = Vec3::constant(token, &body.placement.translation);
            let state = &mut states[index];
            let motion = if body.prismatic {
                origin = axes.z.mul_add(position, origin);
                parent.at(origin, &axes).sliding(speed, rate)
            } else {
                let (sin, cos) = position.sin_cos();
                state.turn = (sin.store(), cos.store());
                parent.at(origin, &axes).turning((sin, cos), speed, rate)
            };
            state.origin = origin.store();
            state.motion = motion.store();
            state.wrench = motion.wrench(token, &self.inertias[index]);
        }

        torque[..self.dof()].fill(R::Stored::default());
        for (index, body) in self.bodies.iter().enumerate().skip(1).rev() {
            let wrench = Wrench::<R>::load(token, &states[index].wrench);
            body.add_effort(if body.prismatic { wrench.force.z } else { wrench.moment.z }, torque);
            if body.parent != 0 {
                in_parent(wrench, body, &states[index]).add_to(&mut states[body.parent].wrench);
            }
        }
    }
}

/// A wrench in a body's frame, in its parent's.
#[inline(always)]
fn in_parent<R: Real>(wrench: Wrench<R>, body: &Body, state: &BodyState<R::Stored>) -> Wrench<R> {
    let Wrench { mut force, mut moment } = wrench;
    let token = force.x.token();
    if !body.prismatic {
        let turn = (R::load(token, &state.turn.0), R::load(token, &state.turn.1));
        (force, moment) = (turned(force, turn), turned(moment, turn));
    }
    let axes = Mat3::constant(token, &body.placement.rotation);
    let force = axes.apply(force);
    Wrench { force, moment: axes.apply(moment) + Vec3::load(token, &state.origin).cross(force) }
}
