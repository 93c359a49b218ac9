//! The inertia of a held object, taken to be uniform.

use std::f64::consts::PI;

use hyperframes::{Mesh, Pose, Shape};
use kin::Inertial;
use nalgebra::{Matrix3, Vector3};

/// For a shape at `pose` in its link's frame.
pub(super) fn inertial(shape: &Shape, pose: &Pose<f64>, mass: f64) -> Inertial {
    let along_axes =
        |x: f64, y: f64, z: f64| (Vector3::zeros(), Matrix3::from_diagonal(&Vector3::new(x, y, z)));
    // The centre of mass, and the mean of r rᵀ about it.
    let (centre, spread) = match *shape {
        Shape::Box { lengths: [x, y, z] } => along_axes(x * x / 12.0, y * y / 12.0, z * z / 12.0),
        Shape::Sphere { radius: r } => along_axes(r * r / 5.0, r * r / 5.0, r * r / 5.0),
        Shape::Cylinder { radius: r, length } => along_axes(r * r / 4.0, r * r / 4.0, length * length / 12.0),
        Shape::Capsule { radius: r, length } => {
            let (tube, caps) = (PI * length, PI * 4.0 / 3.0 * r);
            let mean = |of_tube: f64, of_caps: f64| {
                (tube * of_tube + caps * of_caps) / (tube + caps).max(f64::MIN_POSITIVE)
            };
            let across = mean(r * r / 4.0, r * r / 5.0);
            along_axes(
                across,
                across,
                mean(length * length / 12.0, r * r / 5.0 + length * (3.0 * r / 8.0 + length / 4.0)),
            )
        }
        Shape::Mesh(ref mesh) => mesh_moments(mesh),
    };
    let rotation = Matrix3::from(pose.rotation);
    let spread = rotation * spread * rotation.transpose() * mass;
    Inertial {
        mass,
        centre: pose.apply(centre.into()).into(),
        tensor: Matrix3::identity() * spread.trace() - spread,
    }
}

/// Of the volume if the mesh is closed and wound one way, and otherwise of its surface.
fn mesh_moments(mesh: &Mesh) -> (Vector3<f64>, Matrix3<f64>) {
    let origin = Vector3::from(mesh.vertices()[0]);
    let moments = |is_solid: bool| {
        let (mut total, mut first, mut second) = (0.0, Vector3::zeros(), Matrix3::zeros());
        for triangle in mesh.triangles() {
            let [a, b, c] = triangle.map(|index| Vector3::from(mesh.vertices()[index as usize]) - origin);
            let (size, corners) =
                if is_solid { (a.dot(&b.cross(&c)), 4.0) } else { ((b - a).cross(&(c - a)).norm(), 3.0) };
            let sum = a + b + c;
            total += size;
            first += sum * (size / corners);
            second += [a, b, c, sum].iter().map(|point| point * point.transpose()).sum::<Matrix3<f64>>()
                * (size / (corners * (corners + 1.0)));
        }
        let centre = first / total;
        let spread = second / total - centre * centre.transpose();
        spread
            .cholesky()
            .map(|_| (origin + centre, spread))
            .or((!is_solid && total > 0.0).then_some((origin + centre, spread)))
    };
    mesh.is_closed()
        .then(|| moments(true))
        .flatten()
        .or_else(|| moments(false))
        .unwrap_or((origin, Matrix3::zeros()))
}
