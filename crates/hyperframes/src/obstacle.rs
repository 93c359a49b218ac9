//! Distances from points to one object, across lanes.

use lanes::{Lanes, Pose, Simd, Vec3};
use solids::Bounds;

use crate::boxes::{self, Corners};
use crate::detail::Detail;
use crate::exact::{Core, Solid};
use crate::formulas;
use crate::traverse::within;

/// The core of an object, as the lane kernels measure it. Points are in the object's frame.
pub(crate) trait Surface {
    /// The lanes whose ball may meet it. Only the bits of `lanes` need be right.
    fn near<S: Simd>(&self, simd: S, centres: Vec3<Lanes<S>>, radii: Lanes<S>, lanes: u32) -> u32;

    /// The squared distance to each point, which is zero inside. Beyond its limit, it may be given as any
    /// that is. Once one point is shown to be `deep_enough` within its limit, the others do not matter.
    fn squared_distance<S: Simd>(
        &self,
        simd: S,
        points: Vec3<Lanes<S>>,
        limits: Lanes<S>,
        deep_enough: impl Fn() -> f32,
    ) -> Lanes<S>;

    /// The signed distance to each point within its limit, and its gradient; none if no point is.
    /// It may be off by about `excess`, but is continuous.
    fn signed_distance<S: Simd>(
        &self,
        simd: S,
        points: Vec3<Lanes<S>>,
        limits: Lanes<S>,
        excess: f32,
    ) -> Option<(Lanes<S>, Vec3<Lanes<S>>)>;
}

/// An object as the lane kernels see it: a core, grown by a radius.
#[derive(Clone, Debug)]
pub(crate) struct Obstacle {
    /// From the world to the object's frame.
    pub(crate) from_world: Pose<f32>,
    pub(crate) to_world: Pose<f32>,
    /// Absent if the core is a mesh or a cloud.
    pub(crate) primitive: Option<Primitive>,
    /// The rounding of a sphere, a capsule or a cloud, plus the pad.
    pub(crate) radius: f32,
    /// For `f32` error.
    pub(crate) pad: f32,
}

/// A box or a cylinder.
#[derive(Clone, Debug)]
pub(crate) struct Primitive {
    /// Half lengths; for a cylinder, `x` is its radius.
    pub(crate) half: Vec3<f32>,
    pub(crate) round: bool,
}

impl Obstacle {
    pub(crate) fn new(solid: &Solid) -> Self {
        let size = match solid.core {
            // Its points are exact, so a stray one far away adds no error.
            Core::Detail(Detail::Cloud(_)) => solid.rounding,
            // Finding a point's place in the field, or in a triangle's frame, takes more steps.
            Core::Detail(Detail::Mesh(_)) => 2.0 * (solid.centre.norm() + solid.extent) + 0.5,
            _ => solid.extent,
        };
        // Covers rounding the pose and the lengths, and the arithmetic on them.
        let pad = 16.0 * f64::from(f32::EPSILON) * (solid.pose.translation.norm() + size);
        let round = matches!(solid.core, Core::Cylinder { .. });
        Self {
            from_world: solid.pose.inverse().narrow(),
            to_world: solid.pose.narrow(),
            primitive: solid.detail().is_none().then(|| Primitive { half: solid.half.narrow(), round }),
            radius: (solid.rounding + pad) as f32,
            pad: pad as f32,
        }
    }

    /// A world-aligned box around the object.
    pub(crate) fn world_box(&self, solid: &Solid) -> Corners {
        let half = solid.pose.rotation.map(|entry| entry.abs()).apply(solid.half)
            + Vec3::repeat(f64::from(self.radius));
        boxes::outward(Bounds::about(solid.pose.apply(solid.centre), half))
    }
}

impl Surface for Primitive {
    #[inline(always)]
    fn near<S: Simd>(&self, simd: S, centres: Vec3<Lanes<S>>, radii: Lanes<S>, _: u32) -> u32 {
        within(self.squared(simd, centres), radii)
    }

    #[inline(always)]
    fn squared_distance<S: Simd>(
        &self,
        simd: S,
        points: Vec3<Lanes<S>>,
        _: Lanes<S>,
        _: impl Fn() -> f32,
    ) -> Lanes<S> {
        self.squared(simd, points)
    }

    #[inline(always)]
    fn signed_distance<S: Simd>(
        &self,
        simd: S,
        points: Vec3<Lanes<S>>,
        limits: Lanes<S>,
        _: f32,
    ) -> Option<(Lanes<S>, Vec3<Lanes<S>>)> {
        if within(self.squared(simd, points), limits) == 0 { None } else { Some(self.signed(simd, points)) }
    }
}

impl Primitive {
    #[inline(always)]
    fn squared<S: Simd>(&self, simd: S, points: Vec3<Lanes<S>>) -> Lanes<S> {
        formulas::squared_distance(self.round, Vec3::broadcast(simd, &self.half), points)
    }

    #[inline(always)]
    fn signed<S: Simd>(&self, simd: S, points: Vec3<Lanes<S>>) -> (Lanes<S>, Vec3<Lanes<S>>) {
        formulas::signed_distance(self.round, Vec3::broadcast(simd, &self.half), points)
    }
}
