//! The nearest point of a triangle, for one point or a block of them.

use lanes::{Ordered, Vec3};

use crate::Point;

/// A triangle, which may have no area, prepared for distance queries.
pub(super) struct Triangle<R> {
    /// Each edge's start, its vector, and that over its squared length.
    edges: [[Vec3<R>; 3]; 3],
    /// For each edge, a vector across it into the triangle.
    inward: [Vec3<R>; 3],
    /// Of unit length, or zero if there is no area.
    normal: Vec3<R>,
}

impl<R: Ordered> Triangle<R> {
    #[inline(always)]
    pub fn new(token: R::Token, [a, b, c]: [Point; 3]) -> Self {
        let inverse = |value: f64| if value > 1e-9 { value.recip() } else { 0.0 };
        let normal = (b - a).cross(c - a);
        let normal = normal * inverse(normal.norm());
        let zero = Vec3::zero(token);
        let mut triangle = Self {
            edges: [[zero; 3]; 3],
            inward: [zero; 3],
            normal: Vec3::constant(token, &normal.to_constant()),
        };
        for (index, (start, edge)) in [(a, b - a), (b, c - b), (c, a - c)].into_iter().enumerate() {
            for (slot, vector) in [start, edge, edge * inverse(edge.norm_squared())].iter().enumerate() {
                triangle.edges[index][slot] = Vec3::constant(token, &vector.to_constant());
            }
            triangle.inward[index] = Vec3::constant(token, &normal.cross(edge).to_constant());
        }
        triangle
    }

    /// The vector to a point from the triangle's nearest point.
    #[inline(always)]
    pub fn offset(&self, point: Vec3<R>) -> Vec3<R> {
        let token = point.x.token();
        let (zero, one) = (R::splat(token, 0.0), R::splat(token, 1.0));
        let (mut best, mut least, mut depth) = (point, R::splat(token, f64::INFINITY), one);
        for (&[start, edge, scaled], &inward) in self.edges.iter().zip(&self.inward) {
            let relative = point - start;
            let offset = edge.mul_add(-relative.dot(scaled).max(zero).min(one), relative);
            best = select(offset.norm_squared().less(least), offset, best);
            least = least.min(offset.norm_squared());
            depth = depth.min(relative.dot(inward));
        }
        select(zero.less(depth), self.normal * self.normal.dot(best), best)
    }
}

#[inline(always)]
fn select<R: Ordered>(mask: R::Mask, yes: Vec3<R>, no: Vec3<R>) -> Vec3<R> {
    Vec3::new(R::select(mask, yes.x, no.x), R::select(mask, yes.y, no.y), R::select(mask, yes.z, no.z))
}
