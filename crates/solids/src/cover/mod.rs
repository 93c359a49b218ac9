//! Spheres that enclose a set of solids.

use lanes::Pose;

use crate::bounds::Bounds;
use crate::{Point, Shape, Sphere};

/// Spheres whose union encloses the solids: one around each.
pub fn cover(solids: &[(Shape, Pose<f64>)], _tolerance: f64) -> Vec<Sphere> {
    let enclose = |(shape, pose): &(Shape, Pose<f64>)| {
        let (centre, radius) = match *shape {
            Shape::Box { lengths: [x, y, z] } => (Point::default(), 0.5 * Point::new(x, y, z).norm()),
            Shape::Sphere { radius } => (Point::default(), radius),
            Shape::Cylinder { radius, length } => (Point::default(), radius.hypot(0.5 * length)),
            Shape::Capsule { radius, length } => (Point::default(), radius + 0.5 * length),
            Shape::Mesh(ref mesh) => {
                let bounds = Bounds::of(mesh.vertices().iter().copied());
                (bounds.centre(), 0.5 * bounds.size().norm())
            }
        };
        Sphere { centre: pose.apply(centre), radius }
    };
    solids.iter().map(enclose).collect()
}
