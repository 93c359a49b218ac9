//! Axis-aligned boxes, sixteen at a time.

use lanes::{Block, Lanes, Ordered, Real, Simd, Vec3};
use solids::Bounds;

/// A box's lowest and highest corner.
pub(crate) type Corners = (Vec3<f32>, Vec3<f32>);

/// The box that holds nothing, and is infinitely far from everything.
pub(crate) const NOTHING: Corners = (Vec3::repeat(f32::INFINITY), Vec3::repeat(f32::NEG_INFINITY));

/// The box around two others.
#[inline(always)]
pub(crate) fn union((low, high): Corners, (other_low, other_high): Corners) -> Corners {
    // Unlike `f32::min`, these are one instruction each.
    let (min, max) = (|a, b| if a < b { a } else { b }, |a, b| if a > b { a } else { b });
    (
        Vec3::new(min(low.x, other_low.x), min(low.y, other_low.y), min(low.z, other_low.z)),
        Vec3::new(max(high.x, other_high.x), max(high.y, other_high.y), max(high.z, other_high.z)),
    )
}

/// A box rounded outward to `f32`.
pub(crate) fn outward(Bounds { low, high }: Bounds) -> Corners {
    (low.narrow().map(|part| part.next_down()), high.narrow().map(|part| part.next_up()))
}

/// One box around the balls of all lanes.
#[inline(always)]
pub(crate) fn around<S: Simd>(centres: Vec3<Lanes<S>>, radii: Lanes<S>) -> Corners {
    (
        Vec3::new((centres.x - radii).least(), (centres.y - radii).least(), (centres.z - radii).least()),
        Vec3::new(
            (centres.x + radii).greatest(),
            (centres.y + radii).greatest(),
            (centres.z + radii).greatest(),
        ),
    )
}

/// The squared distance from each lane's point to its box.
#[inline(always)]
pub(crate) fn squared_distance<S: Simd>(
    low: Vec3<Lanes<S>>,
    high: Vec3<Lanes<S>>,
    points: Vec3<Lanes<S>>,
) -> Lanes<S> {
    let (below, above, zero) = (low - points, points - high, Lanes::splat(points.x.token(), 0.0));
    Vec3::new(below.x.max(above.x).max(zero), below.y.max(above.y).max(zero), below.z.max(above.z).max(zero))
        .norm_squared()
}

/// The lanes whose point is nearer to one box than their radius.
#[inline(always)]
pub(crate) fn near<S: Simd>((low, high): &Corners, centres: Vec3<Lanes<S>>, radii: Lanes<S>) -> u32 {
    let simd = radii.token();
    crate::traverse::within(
        squared_distance(Vec3::broadcast(simd, low), Vec3::broadcast(simd, high), centres),
        radii,
    )
}

/// A box in each lane.
#[derive(Clone, Debug)]
pub(crate) struct Boxes {
    pub(crate) low: Vec3<Block>,
    pub(crate) high: Vec3<Block>,
}

impl Boxes {
    pub(crate) fn empty() -> Self {
        let (low, high) = NOTHING;
        Self { low: low.map(|&part| Block::splat(part)), high: high.map(|&part| Block::splat(part)) }
    }

    #[inline(always)]
    pub(crate) fn get(&self, lane: usize) -> Corners {
        (self.low.lane(lane), self.high.lane(lane))
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, lane: usize, (low, high): Corners) {
        self.low.set_lane(lane, low);
        self.high.set_lane(lane, high);
    }

    /// The lanes whose box overlaps another.
    #[inline(always)]
    pub(crate) fn overlapping<S: Simd>(&self, simd: S, (low, high): &Corners) -> u32 {
        let below = Vec3::load(simd, &self.low) - Vec3::broadcast(simd, high);
        let above = Vec3::broadcast(simd, low) - Vec3::load(simd, &self.high);
        let apart = below.x.max(above.x).max(below.y.max(above.y)).max(below.z.max(above.z));
        Lanes::bits(apart.less(Lanes::splat(simd, 0.0)))
    }
}
