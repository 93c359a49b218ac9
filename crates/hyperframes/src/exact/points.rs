//! Bounds on sets of points.

use lanes::Vec3;
use solids::Bounds;

/// The unit axis along which points spread most.
pub(crate) fn widest_axis(points: impl Iterator<Item = Vec3<f64>>) -> Vec3<f64> {
    let size = Bounds::of(points).size();
    let lanes::Mat3 { x, y, z } = lanes::Mat3::identity(());
    let wider = |a: Vec3<f64>, b: Vec3<f64>| if size.dot(a) >= size.dot(b) { a } else { b };
    wider(wider(x, y), z)
}

/// The centre of the box around them, and the radius about it that holds them.
pub(crate) fn ball(points: impl Iterator<Item = Vec3<f64>> + Clone) -> (Vec3<f64>, f64) {
    let centre = Bounds::of(points.clone()).centre();
    (centre, points.map(|point| (point - centre).norm_squared()).fold(0.0, f64::max).sqrt())
}

/// The one that lies farthest along a direction.
#[inline]
pub(crate) fn farthest(points: impl Iterator<Item = Vec3<f64>>, direction: Vec3<f64>) -> Vec3<f64> {
    let higher = |best: (f64, _), point: Vec3<f64>| {
        let height = point.dot(direction);
        if height > best.0 { (height, point) } else { best }
    };
    points.fold((f64::NEG_INFINITY, Vec3::default()), higher).1
}
