//! Bounds on the distance between two convex pieces, by GJK on parry's simplex.
//!
//! The lower bound is the width of a separating slab that was measured directly. So it holds even
//! where the iteration stalls, which a distance reported by GJK itself does not.

use lanes::{Pose, Vec3};
use parry3d_f64::math::Vector;
use parry3d_f64::query::gjk::{CsoPoint, VoronoiSimplex};
use solids::Bounds;

use super::{Piece, Solid, WHOLE};
use crate::detail::Part;

/// The simplex has absolute tolerances, too coarse for metres, so it works in millimetres.
const SIMPLEX_SCALE: f64 = 1e3;
const MOST_ITERATIONS: usize = 64;
/// Bounds this close, in metres, count as equal.
const PRECISION: f64 = 1e-8;

/// Two convex pieces. Poses given with it are of the mover's solid in the other solid's frame.
#[derive(Clone, Copy)]
pub(crate) struct Couple<'a> {
    pub(crate) mover: &'a Solid,
    pub(crate) other: &'a Solid,
    pub(super) pieces: [Piece; 2],
}

/// When to stop: once the distance is known to be at least `above`, or less than `below`.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    pub(crate) above: f64,
    pub(crate) below: f64,
}

impl Goal {
    /// Only the side of `distance` matters.
    pub(crate) fn side_of(distance: f64) -> Self {
        Self { above: distance, below: distance }
    }
}

/// Bounds on a distance in metres. Where pieces overlap, both are at most 0.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gap {
    pub(crate) lower: f64,
    pub(crate) upper: f64,
}

impl<'a> Couple<'a> {
    pub(crate) fn whole(mover: &'a Solid, other: &'a Solid) -> Self {
        Self { mover, other, pieces: [WHOLE; 2] }
    }

    /// If the other piece is a node of a tree of boxes, the couples with its children that may be within
    /// `distance` of the mover's hull over `poses`, each with a lower bound on that distance.
    /// Such a couple can be asked nothing else.
    #[inline]
    pub(crate) fn open(
        &self,
        poses: &[Pose<f64>],
        distance: f64,
    ) -> Option<impl Iterator<Item = (f64, Self)> + use<'a>> {
        let (tree, Part::Node(node)) = (self.other.detail()?.tree(), Part::of(self.pieces[1])) else {
            return None;
        };
        // One box around the mover's at every pose, with the axes of the first.
        let &Solid { centre, half, .. } = self.mover;
        let later = poses[1..].iter().flat_map(|pose| {
            let pose = poses[0].relative(pose);
            let (centre, half) = (pose.apply(centre), pose.rotation.map(|entry| entry.abs()).apply(half));
            [centre - half, centre + half]
        });
        let bounds = Bounds::of([centre - half, centre + half].into_iter().chain(later));
        let pose = Pose { translation: poses[0].apply(bounds.centre()), ..poses[0] };
        let (whole, rounding) = (*self, self.mover.rounding + self.other.rounding);
        let near = tree.near_box(node, &pose, bounds.size() * 0.5, distance + rounding);
        Some(
            near.map(move |(gap, piece)| {
                (gap - rounding, Self { pieces: [whole.pieces[0], piece], ..whole })
            }),
        )
    }

    /// Whether both pieces are real geometry, and not hulls around it.
    pub(crate) fn is_exact(&self) -> bool {
        self.mover.parts(self.pieces[0]).is_empty() && self.other.parts(self.pieces[1]).is_empty()
    }

    /// The couples that the larger divisible piece splits into, likely nearest first.
    /// `away` points from the other to the mover.
    pub(crate) fn split(&self, pose: &Pose<f64>, away: Vec3<f64>) -> impl Iterator<Item = Self> + use<'a> {
        let solids = [self.mover, self.other];
        let size = |side: usize| {
            let piece = self.pieces[side];
            if solids[side].parts(piece).is_empty() { -1.0 } else { solids[side].ball(piece).1 }
        };
        let side = usize::from(size(1) > size(0));
        let parts = solids[side].parts(self.pieces[side]);
        let toward = if side == 0 { -pose.rotation.apply_transposed(away) } else { away };
        let height = |piece| solids[side].ball(piece).0.dot(toward);
        let reversed = parts.len() == 2 && height(parts.start + 1) > height(parts.start);
        let whole = *self;
        parts.clone().map(move |part| {
            let mut couple = whole;
            couple.pieces[side] = if reversed { parts.end - 1 - (part - parts.start) } else { part };
            couple
        })
    }

    /// A first guess at the direction from the other to the mover, in the other's frame.
    pub(crate) fn away(&self, pose: &Pose<f64>) -> Vec3<f64> {
        let centre = pose.apply(self.mover.centre) - self.other.centre;
        let beyond = |part: f64, half: f64| part - part.clamp(-half, half);
        let offset = match self.other.core {
            super::Core::Box(half) => {
                Vec3::new(beyond(centre.x, half.x), beyond(centre.y, half.y), beyond(centre.z, half.z))
            }
            _ => centre,
        };
        let length = offset.norm();
        if length > PRECISION { offset * (1.0 / length) } else { Vec3::new(0.0, 0.0, 1.0) }
    }

    /// The lowest point, along `away`, of the mover's core at any of `poses` minus the other's core.
    #[inline]
    pub(super) fn lowest(&self, poses: &[Pose<f64>], away: Vec3<f64>) -> Vec3<f64> {
        let at = |pose: &Pose<f64>| {
            pose.apply(self.mover.support(self.pieces[0], -pose.rotation.apply_transposed(away)))
        };
        let lowest = poses.iter().map(at).reduce(|a, b| if a.dot(away) <= b.dot(away) { a } else { b });
        lowest.unwrap_or_default() - self.other.support(self.pieces[1], away)
    }

    /// The distance from the other piece to the convex hull of the mover's piece at all of `poses`.
    /// The search starts along the unit vector `away`, and leaves the best direction there.
    pub(crate) fn gap(&self, poses: &[Pose<f64>], away: &mut Vec3<f64>, goal: Goal) -> Gap {
        let rounding = self.mover.rounding + self.other.rounding;
        let slop = self.mover.slop() + self.other.slop();
        let mut gap = Gap { lower: f64::NEG_INFINITY, upper: f64::INFINITY };
        let mut direction = *away;
        let mut simplex: Option<VoronoiSimplex> = None;
        for _ in 0..MOST_ITERATIONS {
            let point = self.lowest(poses, direction);
            let slab = point.dot(direction) - rounding - slop;
            if slab > gap.lower {
                (gap.lower, *away) = (slab, direction);
            }
            if gap.lower >= goal.above || gap.upper - gap.lower <= PRECISION + 2.0 * slop {
                break;
            }
            let vertex = CsoPoint::single_point(Vector::new(point.x, point.y, point.z) * SIMPLEX_SCALE);
            let is_first = simplex.is_none();
            let simplex = simplex.get_or_insert_with(VoronoiSimplex::new);
            if is_first {
                simplex.reset(vertex);
            } else if !simplex.add_point(vertex) {
                break;
            }
            let nearest = simplex.project_origin_and_reduce() / SIMPLEX_SCALE;
            let length = if simplex.dimension() == 3 { 0.0 } else { nearest.length() };
            gap.upper = gap.upper.min(length - rounding);
            if gap.upper < goal.below || length < PRECISION || !length.is_finite() {
                break;
            }
            direction = Vec3::new(nearest.x, nearest.y, nearest.z) * (1.0 / length);
        }
        gap
    }
}
