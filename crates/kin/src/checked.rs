//! One state at a time, in `f64` and nalgebra's types, with every argument checked.

use lanes::{Pose, Vec3};
use nalgebra::{DVector, Isometry3, Matrix6xX};

use crate::{DynamicsScratch, Error, Frame, Tree, Twist};

impl Tree {
    /// The world pose of a link or a named frame.
    pub fn link_pose(&self, q: &[f64], link: &str) -> Result<Isometry3<f64>, Error> {
        let Frame { body, pose } = self.known_frame(link)?;
        Ok(self.body_poses(q)?[body].compose(&pose).into())
    }

    /// The Jacobian at the origin of a link or a named frame, in the world's axes: three rows of
    /// linear velocity, then three of angular.
    pub fn link_jacobian(&self, q: &[f64], link: &str) -> Result<Matrix6xX<f64>, Error> {
        let Frame { body, pose } = self.known_frame(link)?;
        let poses = self.body_poses(q)?;
        let mut columns = vec![Twist::default(); self.dof()];
        self.jacobian((), &poses, body, poses[body].apply(pose.translation), &mut columns);
        let vectors = columns.iter().flat_map(|column| [column.linear, column.angular]);
        Ok(Matrix6xX::from_iterator(self.dof(), vectors.flat_map(Vec3::to_array)))
    }

    /// The efforts of [`inverse_dynamics`](Self::inverse_dynamics).
    pub fn torque(&self, q: &[f64], v: &[f64], a: &[f64]) -> Result<DVector<f64>, Error> {
        [q, v, a].into_iter().try_for_each(|values| self.check_values(values))?;
        let mut torque = DVector::zeros(self.dof());
        self.inverse_dynamics::<f64>((), q, v, a, &mut DynamicsScratch::new(self), torque.as_mut_slice());
        Ok(torque)
    }

    /// The world pose of each of the [`bodies`](Self::bodies).
    pub fn body_poses(&self, q: &[f64]) -> Result<Vec<Pose<f64>>, Error> {
        self.check_values(q)?;
        let mut poses = vec![Pose::default(); self.bodies.len()];
        self.forward::<f64>((), q, &mut poses);
        Ok(poses)
    }

    /// Accepts one finite number for each planned joint.
    pub(crate) fn check_values(&self, values: &[f64]) -> Result<(), Error> {
        self.check_width(values.len())?;
        match self.joints.iter().zip(values).find(|(_, value)| !value.is_finite()) {
            Some((joint, value)) => {
                Err(Error::joint(&joint.name, format!("is given {value}, which is not finite")))
            }
            None => Ok(()),
        }
    }

    pub(crate) fn check_width(&self, found: usize) -> Result<(), Error> {
        if found == self.dof() {
            return Ok(());
        }
        Err(Error::Length { what: "joint values", expected: self.dof(), found })
    }
}
