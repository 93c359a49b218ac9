//! Distances from points to one object, written once for any scalar type.

use lanes::{Lanes, Ordered, Pose, Real, Simd, Vec3};

use crate::exact::{Core, Solid};

/// An object as the lane kernels see it: a box or a cylinder, grown by a radius.
#[derive(Clone, Debug)]
pub(crate) struct Obstacle {
    /// From the world to the object's frame.
    pub(crate) from_world: Pose<f32>,
    pub(crate) to_world: Pose<f32>,
    /// Half lengths; for a cylinder, `x` is its radius.
    half: Vec3<f32>,
    round: bool,
    /// The rounding of a sphere or capsule, plus a pad for `f32` error.
    pub(crate) radius: f32,
    pub(crate) pad: f32,
}

impl Obstacle {
    pub(crate) fn new(solid: &Solid) -> Self {
        let (half, round) = match solid.core {
            Core::Box(half) => (half, false),
            Core::Cylinder { radius, half_length } => (Vec3::new(radius, radius, half_length), true),
            Core::Mesh(_) => (Vec3::repeat(solid.extent), false),
        };
        // Covers rounding the pose and the lengths, and the arithmetic on them.
        let pad = 16.0 * f64::from(f32::EPSILON) * (solid.pose.translation.norm() + solid.extent);
        Self {
            from_world: solid.pose.inverse().narrow(),
            to_world: solid.pose.narrow(),
            half: half.narrow(),
            round,
            radius: (solid.rounding + pad) as f32,
            pad: pad as f32,
        }
    }

    /// The lowest and highest corner of a world-aligned box around the object.
    pub(crate) fn world_box(&self, solid: &Solid) -> (Vec3<f32>, Vec3<f32>) {
        let spread = solid.pose.rotation.map(|entry| entry.abs()).apply(self.half.map(|&half| half.into()));
        let half = spread + Vec3::repeat(f64::from(self.radius));
        ((solid.pose.translation - half).narrow(), (solid.pose.translation + half).narrow())
    }

    /// The squared distance from points in the object's frame to its core; zero inside.
    #[inline(always)]
    pub(crate) fn squared_distance<S: Simd>(&self, simd: S, points: Vec3<Lanes<S>>) -> Lanes<S> {
        let half = Vec3::broadcast(simd, &self.half);
        let zero = Lanes::splat(simd, 0.0);
        let along = (points.z.abs() - half.z).max(zero);
        if self.round {
            let across = (radial(points) - half.x).max(zero);
            return across.mul_add(across, along * along);
        }
        Vec3::new((points.x.abs() - half.x).max(zero), (points.y.abs() - half.y).max(zero), along)
            .norm_squared()
    }

    /// The signed distance to the core, and its gradient in the object's frame.
    #[inline(always)]
    pub(crate) fn signed_distance<S: Simd>(
        &self,
        simd: S,
        points: Vec3<Lanes<S>>,
    ) -> (Lanes<S>, Vec3<Lanes<S>>) {
        let half = Vec3::broadcast(simd, &self.half);
        let along = points.z.abs() - half.z;
        if self.round {
            // A cylinder is a rectangle in the plane through its axis and the point.
            let radial = radial(points);
            let (distance, normal) =
                corner_distance(Vec3::new(radial - half.x, Lanes::splat(simd, -1e9), along));
            let outward = normal.x / radial.max(Lanes::splat(simd, 1e-9));
            return (
                distance,
                Vec3::new(points.x * outward, points.y * outward, normal.z.copysign(points.z)),
            );
        }
        let (distance, normal) =
            corner_distance(Vec3::new(points.x.abs() - half.x, points.y.abs() - half.y, along));
        (
            distance,
            Vec3::new(normal.x.copysign(points.x), normal.y.copysign(points.y), normal.z.copysign(points.z)),
        )
    }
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
