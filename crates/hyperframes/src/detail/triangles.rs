//! Distances from one point to sixteen triangles.

use lanes::{Block, Lanes, Mat3, Ordered, Real, Simd, Vec3};

/// Each triangle has a frame in which its corners are (0, 0), (`base`, 0) and `apex`. That keeps the
/// rounding of a distance small even for a sliver, or a triangle of no area.
#[derive(Clone, Debug, Default)]
pub(super) struct Triangles {
    origin: Vec3<Block>,
    along: Vec3<Block>,
    across: Vec3<Block>,
    base: Block,
    apex: [Block; 2],
    /// One over the squared length of the side from the origin to the apex, and from the base's end.
    inverses: [Block; 2],
}

impl Triangles {
    pub(super) fn set(&mut self, lane: usize, mut corners: [Vec3<f64>; 3]) {
        let length = |first: usize| (corners[(first + 1) % 3] - corners[first]).norm_squared();
        let longest = (0..3).max_by(|&a, &b| length(a).total_cmp(&length(b))).unwrap_or(0);
        corners.rotate_left(longest);
        let (side, rise) = (corners[1] - corners[0], corners[2] - corners[0]);
        let unit =
            |vector: Vec3<f64>, least: f64| (vector.norm() > least).then(|| vector * vector.norm().recip());
        let Mat3 { x, y, .. } = Mat3::identity(());
        let along = unit(side, 1e-100).unwrap_or(x);
        let upright = |vector: Vec3<f64>| along.mul_add(-vector.dot(along), vector);
        let across = unit(upright(rise), 1e-8 * side.norm() + 1e-100)
            .or(unit(upright(x), 0.5))
            .or(unit(upright(y), 0.0))
            .unwrap_or(y);
        let (base, apex) = (side.norm(), [rise.dot(along), rise.dot(across).max(0.0)]);
        self.origin.set_lane(lane, corners[0].narrow());
        self.along.set_lane(lane, along.narrow());
        self.across.set_lane(lane, across.narrow());
        self.base[lane] = base as f32;
        for (index, run) in [apex[0], base - apex[0]].into_iter().enumerate() {
            self.apex[index][lane] = apex[index] as f32;
            self.inverses[index][lane] = (run * run + apex[1] * apex[1]).max(1e-24).recip() as f32;
        }
    }

    /// From the nearest point of each triangle to `point`.
    #[inline(always)]
    pub(super) fn offsets<S: Simd>(&self, simd: S, point: Vec3<f32>) -> Vec3<Lanes<S>> {
        let zero = Lanes::splat(simd, 0.0);
        let offset = Vec3::broadcast(simd, &point) - Vec3::load(simd, &self.origin);
        let (along, across) = (Vec3::load(simd, &self.along), Vec3::load(simd, &self.across));
        let (x, y) = (offset.dot(along), offset.dot(across));
        let (base, apex_x, apex_y) = (
            Lanes::load(simd, &self.base),
            Lanes::load(simd, &self.apex[0]),
            Lanes::load(simd, &self.apex[1]),
        );
        let (left, on_left) = from_side([x, y], [apex_x, apex_y], Lanes::load(simd, &self.inverses[0]));
        let (right, on_right) =
            from_side([x - base, y], [apex_x - base, apex_y], Lanes::load(simd, &self.inverses[1]));
        let [gap_x, gap_y] = shorter(shorter(left, right), [x - x.max(zero).min(base), y]);
        let inside = zero.less(y.min(-on_left).min(on_right));
        let (foot_x, foot_y) = (Lanes::select(inside, x, x - gap_x), Lanes::select(inside, y, y - gap_y));
        along.mul_add(-foot_x, across.mul_add(-foot_y, offset))
    }
}

/// In a plane: the offset of a point from a side that starts at the origin, and how far it is to its left.
#[inline(always)]
fn from_side<R: Ordered>([x, y]: [R; 2], [side_x, side_y]: [R; 2], inverse: R) -> ([R; 2], R) {
    let (zero, one) = (R::splat(x.token(), 0.0), R::splat(x.token(), 1.0));
    let back = -(x.mul_add(side_x, y * side_y) * inverse).max(zero).min(one);
    ([back.mul_add(side_x, x), back.mul_add(side_y, y)], side_x * y - side_y * x)
}

#[inline(always)]
fn shorter<R: Ordered>(a: [R; 2], b: [R; 2]) -> [R; 2] {
    let first = a[0].mul_add(a[0], a[1] * a[1]).less(b[0].mul_add(b[0], b[1] * b[1]));
    [R::select(first, a[0], b[0]), R::select(first, a[1], b[1])]
}
