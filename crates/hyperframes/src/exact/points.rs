//! Bounds on sets of points.

use lanes::Vec3;

/// The lowest and highest corner of the box around them.
pub(crate) fn bounds(points: impl Iterator<Item = Vec3<f64>>) -> (Vec3<f64>, Vec3<f64>) {
    points.fold((Vec3::repeat(f64::MAX), Vec3::repeat(f64::MIN)), |(low, high), Vec3 { x, y, z }| {
        (
            Vec3::new(low.x.min(x), low.y.min(y), low.z.min(z)),
            Vec3::new(high.x.max(x), high.y.max(y), high.z.max(z)),
        )
    })
}

/// The unit axis along which points spread most.
pub(crate) fn widest_axis(points: impl Iterator<Item = Vec3<f64>>) -> Vec3<f64> {
    let (low, high) = bounds(points);
    let lanes::Mat3 { x, y, z } = lanes::Mat3::identity(());
    let wider = |a: Vec3<f64>, b: Vec3<f64>| if (high - low).dot(a) >= (high - low).dot(b) { a } else { b };
    wider(wider(x, y), z)
}

/// The centre of that box, and the radius about it that holds them.
pub(crate) fn ball(points: impl Iterator<Item = Vec3<f64>> + Clone) -> (Vec3<f64>, f64) {
    let (low, high) = bounds(points.clone());
    let centre = (low + high) * 0.5;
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
