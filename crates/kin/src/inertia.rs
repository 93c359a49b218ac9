//! Mass properties: as a link states them, and summed over a body.

use lanes::{Constant, Mat3, Pose, Vec3};
use nalgebra::{Matrix3, Vector3};

/// How a link's mass is spread.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Inertial {
    /// In kilograms.
    pub mass: f64,
    /// The centre of mass, in the link's frame.
    pub centre: Vector3<f64>,
    /// The inertia tensor about the centre of mass, in the link's axes.
    pub tensor: Matrix3<f64>,
}

impl Inertial {
    /// Refuses what dynamics cannot use, with a reason that follows the link's name.
    pub(crate) fn check(&self) -> Result<(), String> {
        if !(self.mass.is_finite() && self.mass >= 0.0) {
            return Err(format!("has a mass of {}, which must be finite and not negative", self.mass));
        }
        if !self.centre.iter().chain(&self.tensor).all(|value| value.is_finite()) {
            return Err("has a centre of mass or an inertia that is not finite".into());
        }
        Ok(())
    }

    /// The rule of real bodies that the tensor breaks, if any.
    pub(crate) fn broken_rule(&self) -> Option<&'static str> {
        // Files round their entries, which takes a flat or thin body just past the rules.
        const SLACK: f64 = 1e-3;
        let scale = self.tensor.amax();
        if !scale.is_normal() {
            return None;
        }
        let moments = (self.tensor / scale).try_symmetric_eigen(f64::EPSILON, 100)?.eigenvalues;
        if moments.min() < -SLACK {
            Some("a principal moment is negative")
        } else if 2.0 * moments.max() > moments.sum() + SLACK {
            Some("one principal moment exceeds the sum of the other two")
        } else {
            None
        }
    }
}

/// Mass properties about a body's origin, in its axes. In this form, parts simply add.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct BodyInertia {
    pub mass: Constant,
    /// Mass times centre of mass.
    pub first_moment: Vec3<Constant>,
    pub tensor: Mat3<Constant>,
}

impl BodyInertia {
    /// Adds a part whose frame is at `pose` in the body's.
    pub fn add(&mut self, part: &Inertial, pose: &Pose<f64>) {
        let rotation = Matrix3::from(pose.rotation);
        let centre = Vector3::from(pose.apply(part.centre.into()));
        let shift = Matrix3::from_diagonal_element(centre.norm_squared()) - centre * centre.transpose();
        let tensor = Matrix3::from(Mat3::<f64>::constant((), &self.tensor))
            + rotation * part.tensor * rotation.transpose()
            + shift * part.mass;
        *self = Self {
            mass: Constant::new(self.mass.get() + part.mass),
            first_moment: (Vec3::constant((), &self.first_moment) + Vec3::from(centre * part.mass))
                .to_constant(),
            tensor: Mat3::from(tensor).to_constant(),
        };
    }
}
