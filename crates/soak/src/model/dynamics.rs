//! Inverse dynamics by Newton's and Euler's laws, all in the world's frame.

use parry3d_f64::math::{Pose, Vector};

use super::{Inertia, World};

const GRAVITY: f64 = 9.81;

/// One body's motion, and the load of all that it carries.
#[derive(Clone, Copy, Default)]
struct Flow {
    spin: Vector,
    spin_rate: Vector,
    /// Of its origin, with gravity as a lift of the world.
    acceleration: Vector,
    force: Vector,
    /// About its origin.
    moment: Vector,
}

impl Flow {
    fn acceleration_at(&self, offset: Vector) -> Vector {
        self.acceleration + self.spin_rate.cross(offset) + self.spin.cross(self.spin.cross(offset))
    }
}

/// Space to work out efforts in.
#[derive(Default)]
pub(crate) struct Loads {
    flows: Vec<Flow>,
    efforts: Vec<f64>,
}

impl Loads {
    /// Of the planned joints, where `poses` are those of their positions.
    pub fn efforts(
        &mut self,
        world: &World,
        poses: &[Pose],
        velocity: &[f64],
        acceleration: &[f64],
    ) -> &[f64] {
        let Self { flows, efforts } = self;
        flows.clear();
        for (body, pose) in world.bodies.iter().zip(poses) {
            let mut flow = Flow { acceleration: GRAVITY * Vector::Z, ..Flow::default() };
            if let Some(parent) = body.parent {
                let above = flows[parent];
                (flow.spin, flow.spin_rate) = (above.spin, above.spin_rate);
                flow.acceleration = above.acceleration_at(pose.translation - poses[parent].translation);
            }
            if let Some(joint) = &body.joint
                && let Some(index) = joint.planned
            {
                let axis = pose.rotation * joint.axis * joint.multiplier;
                let swept = flow.spin.cross(axis * velocity[index]);
                if joint.limits.slides {
                    flow.acceleration += axis * acceleration[index] + 2.0 * swept;
                } else {
                    flow.spin_rate += axis * acceleration[index] + swept;
                    flow.spin += axis * velocity[index];
                }
            }
            if let Some(Inertia { mass, pose: centre, tensor }) = body.inertia {
                let (offset, axes) = (pose.rotation * centre.translation, pose.rotation * centre.rotation);
                let momentum = |spin: Vector| axes * (tensor * (axes.inverse() * spin));
                flow.force = mass * flow.acceleration_at(offset);
                flow.moment = momentum(flow.spin_rate)
                    + flow.spin.cross(momentum(flow.spin))
                    + offset.cross(flow.force);
            }
            flows.push(flow);
        }
        efforts.clear();
        efforts.resize(velocity.len(), 0.0);
        for (index, (body, pose)) in world.bodies.iter().zip(poses).enumerate().rev() {
            let Flow { force, moment, .. } = flows[index];
            if let Some(joint) = &body.joint
                && let Some(source) = joint.planned
            {
                let load = (pose.rotation * joint.axis).dot(if joint.limits.slides { force } else { moment });
                let rate = joint.multiplier * velocity[source];
                let dry = if rate.abs() > 1e-9 { joint.friction * rate.signum() } else { 0.0 };
                efforts[source] += joint.multiplier * (load + joint.damping * rate + dry);
            }
            if let Some(parent) = body.parent {
                flows[parent].force += force;
                flows[parent].moment += moment + (pose.translation - poses[parent].translation).cross(force);
            }
        }
        efforts
    }
}

impl World {
    /// Of a body's origin, where `poses` are those of the joints' positions.
    pub fn origin_velocity(&self, body: usize, poses: &[Pose], velocity: &[f64]) -> Vector {
        let part = |mover: usize| {
            let (joint, pose) = (self.bodies[mover].joint.as_ref()?, poses[mover]);
            let rate = pose.rotation * joint.axis * joint.multiplier * velocity[joint.planned?];
            Some(if joint.limits.slides {
                rate
            } else {
                rate.cross(poses[body].translation - pose.translation)
            })
        };
        self.movers(body).filter_map(part).sum()
    }
}
