//! The distances and the penalty, written once for any scalar type.
//!
//! A core is a box with the half lengths `half` or, if it is `round`, a cylinder along z with the radius
//! `half.x`. Points are in its frame.

use lanes::{Ordered, Pose, Vec3};

/// The squared distance from a point to a core; zero inside.
#[inline(always)]
pub fn squared_distance<R: Ordered>(round: bool, half: Vec3<R>, point: Vec3<R>) -> R {
    let zero = R::splat(point.x.token(), 0.0);
    let along = (point.z.abs() - half.z).max(zero);
    if round {
        let across = (radial(point) - half.x).max(zero);
        return across.mul_add(across, along * along);
    }
    Vec3::new((point.x.abs() - half.x).max(zero), (point.y.abs() - half.y).max(zero), along).norm_squared()
}

/// The signed distance from a point to a core, and its gradient.
#[inline(always)]
pub fn signed_distance<R: Ordered>(round: bool, half: Vec3<R>, point: Vec3<R>) -> (R, Vec3<R>) {
    let (token, along) = (point.x.token(), point.z.abs() - half.z);
    if round {
        // A cylinder is a rectangle in the plane through its axis and the point.
        let radial = radial(point);
        let (distance, normal) = corner_distance(Vec3::new(radial - half.x, R::splat(token, -1e9), along));
        let outward = normal.x / radial.max(R::splat(token, 1e-9));
        return (distance, Vec3::new(point.x * outward, point.y * outward, normal.z.copysign(point.z)));
    }
    let (distance, normal) =
        corner_distance(Vec3::new(point.x.abs() - half.x, point.y.abs() - half.y, along));
    (distance, Vec3::new(normal.x.copysign(point.x), normal.y.copysign(point.y), normal.z.copysign(point.z)))
}

/// The length of an offset between two centres, and its gradient.
#[inline(always)]
pub fn separation<R: Ordered>(offset: Vec3<R>) -> (R, Vec3<R>) {
    let (token, distance) = (offset.x.token(), offset.norm_squared().sqrt());
    (distance, offset * (R::splat(token, 1.0) / distance.max(R::splat(token, 1e-9))))
}

/// The cost of a sphere at `centre` that gets out of `depth` along `normal`, and the gradient of that
/// cost as a force and a moment about the origin.
#[inline(always)]
pub fn push<R: Ordered>(depth: R, centre: Vec3<R>, normal: Vec3<R>) -> (R, [Vec3<R>; 2]) {
    let depth = depth.max(R::splat(depth.token(), 0.0));
    let force = normal * (depth * R::splat(depth.token(), -2.0));
    (depth * depth, [force, centre.cross(force)])
}

/// A force and a moment that are given in `frame`, in its parent.
#[inline(always)]
pub fn in_parent<R: Ordered>(frame: &Pose<R>, [force, moment]: [Vec3<R>; 2]) -> [Vec3<R>; 2] {
    let force = frame.rotation.apply(force);
    [force, frame.rotation.apply(moment) + frame.translation.cross(force)]
}

#[inline(always)]
fn radial<R: Ordered>(point: Vec3<R>) -> R {
    point.x.mul_add(point.x, point.y * point.y).sqrt()
}

/// The signed distance to the octant of negative coordinates, and its gradient.
#[inline(always)]
fn corner_distance<R: Ordered>(point: Vec3<R>) -> (R, Vec3<R>) {
    let token = point.x.token();
    let (zero, one) = (R::splat(token, 0.0), R::splat(token, 1.0));
    let shallowest = point.x.max(point.y).max(point.z);
    let outside = R::splat(token, 1e-12).less(shallowest);
    // Inside, the way out is through the nearest face.
    let direction = point.map(
        #[inline(always)]
        |&part| R::select(outside, part.max(zero), R::select(part.less(shallowest), zero, one)),
    );
    let length = direction.norm_squared().sqrt();
    (R::select(outside, length, shallowest), direction * (one / length))
}
