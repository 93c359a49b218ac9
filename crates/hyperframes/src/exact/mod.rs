//! The exact tier: distances between the solids themselves, in `f64`.
//!
//! A solid is a tree of convex pieces. A primitive is one piece; a mesh's pieces are the convex hulls
//! of ever smaller sets of its triangles, so concavities are kept. An obstacle mesh or a cloud has a tree
//! of boxes above its smallest hulls.

mod gap;
mod hulls;
mod points;
mod query;

use std::ops::Range;
use std::sync::Arc;

use lanes::{Pose, Vec3};
use solids::{Bounds, Mesh, Shape};

use crate::detail::{Detail, MeshObstacle};
use crate::scene::Geometry;
pub(crate) use gap::{Couple, Goal};
use hulls::Hulls;
pub(crate) use points::{ball, farthest, widest_axis};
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
    /// Only ever the other of a [`Couple`].
    Detail(Detail),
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
    /// The half lengths of a box around the core, about the same centre.
    pub(crate) half: Vec3<f64>,
}

impl Solid {
    /// A primitive, or a mesh that moves.
    pub(crate) fn new(shape: &Shape, pose: Pose<f64>) -> Self {
        let (core, rounding) = match *shape {
            Shape::Box { lengths } => (Core::Box(Vec3::from_array(lengths) * 0.5), 0.0),
            Shape::Sphere { radius } => (Core::Box(Vec3::default()), radius),
            Shape::Capsule { radius, length } => (Core::Box(Vec3::new(0.0, 0.0, length / 2.0)), radius),
            Shape::Cylinder { radius, length } => (Core::Cylinder { radius, half_length: length / 2.0 }, 0.0),
            Shape::Mesh(ref mesh) => {
                return Self::of(Core::Mesh(Arc::new(Hulls::new(mesh))), 0.0, Some(mesh), pose);
            }
        };
        Self::of(core, rounding, None, pose)
    }

    pub(crate) fn obstacle(geometry: &Geometry, pose: Pose<f64>) -> Self {
        match geometry {
            Geometry::Solid(Shape::Mesh(mesh)) => {
                Self::of(Core::Detail(Detail::Mesh(MeshObstacle::new(mesh))), 0.0, Some(mesh), pose)
            }
            Geometry::Solid(shape) => Self::new(shape, pose),
            Geometry::Cloud(cloud) => Self::of(
                Core::Detail(Detail::Cloud(cloud.clone())),
                cloud.radius() + cloud.inflation(),
                None,
                pose,
            ),
        }
    }

    fn of(core: Core, rounding: f64, mesh: Option<&Arc<Mesh>>, pose: Pose<f64>) -> Self {
        let origin = Vec3::repeat(0.0);
        let in_box = |bounds: Bounds| {
            if bounds.low.x <= bounds.high.x {
                (bounds.centre(), bounds.size() * 0.5)
            } else {
                (origin, origin)
            }
        };
        let (centre, half) = match &core {
            Core::Box(half) => (origin, *half),
            Core::Cylinder { radius, half_length } => (origin, Vec3::new(*radius, *radius, *half_length)),
            Core::Mesh(hulls) => in_box(hulls.bounds()),
            Core::Detail(detail) => {
                let (low, high) = detail.tree().corners;
                in_box(Bounds { low: low.widen(), high: high.widen() })
            }
        };
        let extent = match &core {
            Core::Cylinder { radius, half_length } => radius.hypot(*half_length),
            Core::Mesh(hulls) => hulls.ball(WHOLE).1,
            _ => half.norm() + rounding,
        };
        Self { mesh: mesh.cloned(), pose, core, rounding, centre, half, extent }
    }

    #[inline]
    pub(crate) fn detail(&self) -> Option<&Detail> {
        if let Core::Detail(detail) = &self.core { Some(detail) } else { None }
    }

    /// Whether a point of its own frame is inside a closed part of its mesh.
    fn mesh_contains(&self, point: Vec3<f64>) -> bool {
        (point - self.centre).norm() <= self.extent
            && match self.detail() {
                Some(Detail::Mesh(mesh)) => mesh.contains(point),
                _ => self.mesh.as_ref().is_some_and(|mesh| mesh.contains(point)),
            }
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
            Core::Detail(detail) => detail.support(piece, direction),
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
            Core::Detail(detail) => detail.parts(piece),
            _ => 0..0,
        }
    }

    /// A ball around a piece.
    fn ball(&self, piece: Piece) -> (Vec3<f64>, f64) {
        match &self.core {
            Core::Mesh(hulls) => hulls.ball(piece),
            Core::Detail(detail) => detail.ball(piece),
            _ => (self.centre, self.extent),
        }
    }
}
