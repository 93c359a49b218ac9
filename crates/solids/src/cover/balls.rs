//! Balls in `f32`, packed for lanes. The search works on these; the proof does not rely on them.

use lanes::{Block, LANES, Lanes, Ordered, Real, Simd, Vec3, set_lanes};

use crate::bounds::Bounds;
use crate::{Point, Sphere};

/// Where unused lanes are: too far to be in any ball, yet with a finite square.
const FAR: f32 = 1e15;

/// A ball, or with no radius a point.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ball {
    pub centre: Vec3<f32>,
    pub radius: f32,
}

impl Ball {
    pub fn new(centre: Point, radius: f64) -> Self {
        Self { centre: centre.narrow(), radius: radius as f32 }
    }

    pub fn widen(self) -> Sphere {
        Sphere { centre: self.centre.widen(), radius: self.radius.into() }
    }
}

/// Up to a block of balls.
#[derive(Clone, Copy)]
pub(super) struct Balls {
    pub centres: Vec3<Block>,
    pub radii: Block,
}

impl Balls {
    pub const EMPTY: Self = Self { centres: Vec3::repeat(Block::splat(FAR)), radii: Block::splat(0.0) };

    pub fn get(&self, lane: usize) -> Ball {
        Ball { centre: self.centres.lane(lane), radius: self.radii[lane] }
    }

    pub fn set(&mut self, lane: usize, ball: Ball) {
        self.centres.set_lane(lane, ball.centre);
        self.radii[lane] = ball.radius;
    }

    /// The vectors from a point to the centres.
    #[inline(always)]
    pub fn offsets<S: Simd>(&self, simd: S, point: Vec3<f32>) -> Vec3<Lanes<S>> {
        Vec3::load(simd, &self.centres) - Vec3::broadcast(simd, &point)
    }

    /// The lanes that overlap a ball.
    #[inline(always)]
    pub fn overlap<S: Simd>(&self, simd: S, ball: Ball) -> <Lanes<S> as Ordered>::Mask {
        let reach = Lanes::load(simd, &self.radii) + Lanes::broadcast(simd, ball.radius);
        self.offsets(simd, ball.centre).norm_squared().less(reach * reach)
    }
}

/// Writes a ball at an index of a list of blocks, which grows by a block if the index is just past it.
pub(super) fn store(blocks: &mut Vec<Balls>, index: usize, ball: Ball) {
    if index == blocks.len() * LANES {
        blocks.push(Balls::EMPTY);
    }
    blocks[index / LANES].set(index % LANES, ball);
}

/// A fixed set of balls in spatially compact blocks, under two levels of bounding balls.
pub(super) struct BallTree {
    pub count: usize,
    pub blocks: Vec<Balls>,
    /// One ball around each of `blocks`.
    groups: Vec<Balls>,
    /// One ball around each of `groups`.
    regions: Vec<Balls>,
}

impl BallTree {
    pub fn new(mut balls: Vec<Ball>) -> Self {
        arrange(&mut balls);
        let [blocks, groups, regions] = [1, LANES, LANES * LANES].map(|size| {
            let mut level = Vec::new();
            for (index, members) in balls.chunks(size).enumerate() {
                store(&mut level, index, if size == 1 { members[0] } else { around(members) });
            }
            level
        });
        Self { count: balls.len(), blocks, groups, regions }
    }

    /// Visits each block, with its index, that may overlap a ball. The visitor may shrink the ball.
    #[inline(always)]
    pub fn visit<S: Simd>(&self, simd: S, ball: &mut Ball, mut visit: impl FnMut(&mut Ball, usize, &Balls)) {
        for (index, regions) in self.regions.iter().enumerate() {
            for lane in set_lanes(Lanes::bits(regions.overlap(simd, *ball))) {
                let group = index * LANES + lane;
                for lane in set_lanes(Lanes::bits(self.groups[group].overlap(simd, *ball))) {
                    let block = group * LANES + lane;
                    visit(ball, block, &self.blocks[block]);
                }
            }
        }
    }
}

fn around(balls: &[Ball]) -> Ball {
    let centre = Bounds::of(balls.iter().map(|ball| ball.widen().centre)).centre();
    Ball::new(centre, balls.iter().map(|ball| ball.widen().reach_from(centre)).fold(0.0, f64::max) + 1e-3)
}

/// Orders balls as the leaves of a k-d tree whose cuts fall between blocks, and between groups.
fn arrange(balls: &mut [Ball]) {
    if balls.len() <= LANES {
        return;
    }
    let some = balls.iter().step_by(balls.len() / LANES);
    let size = Bounds::of(some.map(|ball| ball.widen().centre)).size();
    let unit = if balls.len() > LANES * LANES { LANES * LANES } else { LANES };
    let cut = balls.len().div_ceil(unit) / 2 * unit;
    if size.x >= size.y.max(size.z) {
        balls.select_nth_unstable_by(cut, |a, b| a.centre.x.total_cmp(&b.centre.x));
    } else if size.y >= size.z {
        balls.select_nth_unstable_by(cut, |a, b| a.centre.y.total_cmp(&b.centre.y));
    } else {
        balls.select_nth_unstable_by(cut, |a, b| a.centre.z.total_cmp(&b.centre.z));
    }
    let (first, second) = balls.split_at_mut(cut);
    arrange(first);
    arrange(second);
}
