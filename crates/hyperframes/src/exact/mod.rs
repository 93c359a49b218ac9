//! The exact tier: distances between the solids themselves, in `f64`.
//!
//! A solid is a tree of convex pieces. A primitive is one piece; a mesh's pieces are the convex hulls
//! of ever smaller sets of its triangles, so concavities are kept.

mod gap;
mod hulls;
mod query;

use std::ops::Range;
use std::sync::Arc;

use lanes::{Pose, Vec3};
use solids::{Mesh, Shape};

pub(crate) use gap::{Couple, Goal};
use hulls::Hulls;
pub(crate) use hulls::widest_axis;
pub(crate) use query::{distance, nested, overlap_depth};

/// A convex piece of a solid.
pub(crate) type Piece = u32;
/// The piece that holds a whole solid.
pub(crate) const WHOLE: Piece = 0;

/// A solid before its rounding, in its own frame.
#[derive(Clone, Debug)]
pub(crate) enum Core {
    /// By half lengths. A sphere's core is a box of no size, and a capsule's one of no width.
    Box(Vec3<f64>),
    Cylinder {
        radius: f64,
        half_length: f64,
    },
    Mesh(Arc<Hulls>),
}

#[derive(Clone, Debug)]
pub(crate) struct Solid {
    pub(crate) mesh: Option<Arc<Mesh>>,
    /// In the frame of its body, or of the world.
    pub(crate) pose: Pose<f64>,
    pub(crate) core: Core,
    /// The solid is every point within this distance of the core.
    pub(crate) rounding: f64,
    /// A ball around the solid, in the solid's own frame.
    pub(crate) centre: Vec3<f64>,
    pub(crate) extent: f64,
}

impl Solid {
    pub(crate) fn new(shape: &Shape, pose: Pose<f64>) -> Self {
        let origin = Vec3::repeat(0.0);
        let (core, rounding) = match shape {
            &Shape::Box { lengths: [x, y, z] } => (Core::Box(Vec3::new(x, y, z) * 0.5), 0.0),
            &Shape::Sphere { radius } => (Core::Box(origin), radius),
            &Shape::Capsule { radius, length } => (Core::Box(Vec3::new(0.0, 0.0, length / 2.0)), radius),
            &Shape::Cylinder { radius, length } => {
                (Core::Cylinder { radius, half_length: length / 2.0 }, 0.0)
            }
            Shape::Mesh(mesh) => (Core::Mesh(Arc::new(Hulls::new(mesh))), 0.0),
        };
        let (centre, extent) = match &core {
            Core::Box(half) => (origin, half.norm() + rounding),
            Core::Cylinder { radius, half_length } => (origin, radius.hypot(*half_length)),
            Core::Mesh(hulls) => hulls.ball(WHOLE),
        };
        let mesh = if let Shape::Mesh(mesh) = shape { Some(mesh.clone()) } else { None };
        Self { mesh, pose, core, rounding, centre, extent }
    }

    /// The point of a piece's core that lies farthest along `direction`, to within [`Self::slop`].
    #[inline]
    fn support(&self, piece: Piece, direction: Vec3<f64>) -> Vec3<f64> {
        match &self.core {
            Core::Box(half) => Vec3::new(
                half.x.copysign(direction.x),
                half.y.copysign(direction.y),
                half.z.copysign(direction.z),
            ),
            Core::Cylinder { radius, half_length } => {
                let across = (direction.x * direction.x + direction.y * direction.y).sqrt();
                let scale = if across > 1e-100 { radius / across } else { 0.0 };
                Vec3::new(direction.x * scale, direction.y * scale, half_length.copysign(direction.z))
            }
            Core::Mesh(hulls) => hulls.support(piece, direction),
        }
    }

    /// How far short of the true extreme a support point may fall, in metres.
    fn slop(&self) -> f64 {
        if matches!(self.core, Core::Mesh(_)) { 8.0 * f64::from(f32::EPSILON) * self.extent } else { 0.0 }
    }

    /// The pieces that make up a piece; none if the piece is exact.
    fn parts(&self, piece: Piece) -> Range<Piece> {
        match &self.core {
            Core::Mesh(hulls) => hulls.parts(piece),
            _ => 0..0,
        }
    }

    /// A ball around a piece.
    fn ball(&self, piece: Piece) -> (Vec3<f64>, f64) {
        match &self.core {
            Core::Mesh(hulls) => hulls.ball(piece),
            _ => (self.centre, self.extent),
        }
    }
}
