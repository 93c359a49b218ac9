//! The kinds of solid.

use std::sync::Arc;

use crate::{Error, Mesh, Point};

/// The greatest plausible dimension or mesh coordinate, in metres.
pub const MAX_LENGTH: f64 = 1e5;

/// A solid in its own frame. Primitives are centred on the origin.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Shape {
    /// A box, by its full lengths along x, y and z.
    Box { lengths: [f64; 3] },
    /// A ball.
    Sphere { radius: f64 },
    /// A cylinder along z.
    Cylinder { radius: f64, length: f64 },
    /// A capsule along z; `length` is that of the straight part.
    Capsule { radius: f64, length: f64 },
    /// A triangle mesh.
    Mesh(Arc<Mesh>),
}

impl Shape {
    /// Checks that every dimension is from 0 to [`MAX_LENGTH`].
    pub fn validate(&self) -> Result<(), Error> {
        let check = |name, value| match value {
            0.0..=MAX_LENGTH => Ok(()),
            _ => Err(Error::Dimension { name, value }),
        };
        match *self {
            Self::Box { lengths } => lengths.into_iter().try_for_each(|length| check("box length", length)),
            Self::Sphere { radius } => check("sphere radius", radius),
            Self::Cylinder { radius, length } => {
                check("cylinder radius", radius).and(check("cylinder length", length))
            }
            Self::Capsule { radius, length } => {
                check("capsule radius", radius).and(check("capsule length", length))
            }
            Self::Mesh(_) => Ok(()),
        }
    }

    /// Whether a point of the shape's frame is inside it; see also [`Mesh::contains`].
    pub fn contains(&self, point: Point) -> bool {
        match *self {
            Self::Box { lengths } => {
                point.to_array().iter().zip(lengths).all(|(value, length)| value.abs() <= 0.5 * length)
            }
            Self::Sphere { radius } => point.norm() <= radius,
            Self::Cylinder { radius, length } => {
                point.z.abs() <= 0.5 * length && Point { z: 0.0, ..point }.norm() <= radius
            }
            Self::Capsule { radius, length } => {
                let beyond = point.z.abs() - 0.5 * length;
                Point { z: if beyond < 0.0 { 0.0 } else { beyond }, ..point }.norm() <= radius
            }
            Self::Mesh(ref mesh) => mesh.contains(point),
        }
    }
}
