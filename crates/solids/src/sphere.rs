//! Spheres, and one sphere around many.

use crate::Point;

/// A solid ball.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Sphere {
    pub centre: Point,
    pub radius: f64,
}

impl Sphere {
    /// Whether a point is inside it or on it.
    pub fn contains(&self, point: Point) -> bool {
        (point - self.centre).norm() <= self.radius
    }

    /// The distance from a point to the sphere's far side.
    pub(crate) fn reach_from(&self, point: Point) -> f64 {
        (self.centre - point).norm() + self.radius
    }
}

/// A sphere that encloses all of `spheres`, within about 1% of the smallest; of none, the origin.
pub fn enclosing_sphere(spheres: &[Sphere]) -> Sphere {
    enclose(spheres, 400)
}

/// Bădoiu and Clarkson's iteration: ever shorter steps towards the farthest point.
pub(crate) fn enclose(spheres: &[Sphere], steps: u32) -> Sphere {
    let Some(&first) = spheres.first() else { return Sphere::default() };
    let mut centre = first.centre;
    let mut best = Sphere { centre, radius: f64::INFINITY };
    for step in 0..steps {
        let (mut radius, mut farthest) = (first.reach_from(centre), &first);
        for sphere in &spheres[1..] {
            let reach = sphere.reach_from(centre);
            if reach > radius {
                (radius, farthest) = (reach, sphere);
            }
        }
        if radius < best.radius {
            best = Sphere { centre, radius };
        }
        let offset = farthest.centre - centre;
        let distance = offset.norm();
        if distance == 0.0 {
            break;
        }
        centre = centre + offset * (radius / f64::from(step + 2) / distance).min(1.0);
    }
    best
}
