//! Posts one tolerance outside a body. A ball among them keeps the tolerance if it holds none.

use lanes::{Lanes, Ordered, Real, Simd, Vec3, dispatch, set_lanes};

use super::balls::{Ball, BallTree, Balls};
use super::body::Body;
use super::grid::{Grid, SPACING};
use crate::Point;

/// How far a post's squared distance may fall short of a ball's squared radius. Without it, rounding
/// would let a post's near copy stop any ball that touches it.
const GIVE: f32 = 0.02;
/// One post in this many gives a candidate ball, or fewer if there would be more than the most.
const CANDIDATE_STRIDE: usize = 3;
const MOST_CANDIDATES: usize = 10_000;

/// The limit on a cover's balls. Cavities, and those behind gaps under two tolerances wide, are within it.
pub(super) struct Fence {
    posts: BallTree,
    grid: Grid,
}

impl Fence {
    /// The fence, and candidate balls all along its medial axis.
    pub fn new(body: &Body) -> (Self, BallTree) {
        let (grid, shore) = Grid::new(body);
        let posts =
            BallTree::new(shore.iter().map(|&[foot, normal]| Ball::new(foot + normal, 0.0)).collect());
        let size = body.bounds.size();
        let widest = 0.5 * size.x.min(size.y).min(size.z) + 1.0;
        let mut medial = Vec::new();
        for &[foot, normal] in shore.iter().step_by((shore.len() / MOST_CANDIDATES).max(CANDIDATE_STRIDE)) {
            let tangent = Tangent { post: foot + normal, direction: -normal };
            let mut ball = tangent.ball(widest);
            dispatch!(simd => posts.visit(simd, &mut ball, #[inline(always)] |ball: &mut Ball, _, posts: &Balls| {
                let radius = Lanes::broadcast(simd, ball.radius);
                let limits = tangent.limits(simd, posts);
                if Lanes::bits(limits.less(radius)) != 0 {
                    *ball = tangent.ball(limits.least().into());
                }
            }));
            medial.push(ball);
        }
        (Self { posts, grid }, BallTree::new(medial))
    }
}

/// The balls that touch a post, with their centres along a unit vector from it.
struct Tangent {
    post: Point,
    direction: Point,
}

impl Tangent {
    #[inline(always)]
    fn ball(&self, radius: f64) -> Ball {
        Ball::new(self.direction.mul_add(radius, self.post), radius)
    }

    /// The radius at which the ball meets each of some other posts.
    #[inline(always)]
    fn limits<S: Simd>(&self, simd: S, posts: &Balls) -> Lanes<S> {
        let offsets = posts.offsets(simd, self.post.narrow());
        let depths = offsets.dot(Vec3::broadcast(simd, &(self.direction * 2.0).narrow()));
        (offsets.norm_squared() + Lanes::broadcast(simd, GIVE)) / depths.max(Lanes::splat(simd, 1e-6))
    }
}

/// The part of a fence near one ball, gathered for many queries there.
pub(super) struct Stretch<'a> {
    fence: &'a Fence,
    /// Every post within this ball is in `posts`.
    known: Ball,
    posts: Vec<&'a Balls>,
}

impl<'a> Stretch<'a> {
    pub fn new(fence: &'a Fence) -> Self {
        Self { fence, known: Ball::new(Point::default(), 0.0), posts: Vec::new() }
    }

    /// Gathers the posts up to `margin` outside a ball.
    #[inline(always)]
    pub fn focus<S: Simd>(&mut self, simd: S, ball: Ball, margin: f32) {
        let (tree, posts) = (&self.fence.posts, &mut self.posts);
        self.known = Ball { radius: ball.radius + margin, ..ball };
        posts.clear();
        tree.visit(
            simd,
            &mut self.known,
            #[inline(always)]
            |known: &mut Ball, index, block: &Balls| {
                if Lanes::bits(block.overlap(simd, *known)) != 0 {
                    posts.push(&tree.blocks[index]);
                }
            },
        );
    }

    /// The radius of the largest ball about a point that is known to be within the fence, and the
    /// post that limits it, if one does.
    #[inline(always)]
    pub fn room<S: Simd>(&self, simd: S, point: Point) -> (f64, Option<Point>) {
        let known = f64::from(self.known.radius) - (point - self.known.widen().centre).norm();
        if known <= 0.0 || self.fence.grid.is_outside(point) {
            return (0.0, None);
        }
        let (mut squares, mut blocks) = (Lanes::splat(simd, f64::INFINITY), Lanes::splat(simd, 0.0));
        for (index, posts) in (0..).zip(&self.posts) {
            let next = posts.offsets(simd, point.narrow()).norm_squared();
            blocks = Lanes::select(next.less(squares), Lanes::broadcast(simd, f32::from_bits(index)), blocks);
            squares = squares.min(next);
        }
        let least = squares.least();
        let room = f64::from(least.sqrt());
        match set_lanes(!Lanes::bits(Lanes::broadcast(simd, least).less(squares))).next() {
            Some(lane) if room < known => {
                (room, Some(self.posts[blocks.store()[lane].to_bits() as usize].get(lane).widen().centre))
            }
            _ => (known, None),
        }
    }

    /// The largest known ball that holds the largest one about a point.
    #[inline(always)]
    pub fn ball_around<S: Simd>(&self, simd: S, point: Point) -> Option<Ball> {
        let (room, post) = self.room(simd, point);
        // A smaller ball could slip between the posts.
        if room < SPACING {
            return None;
        }
        let Some(post) = post else { return Some(Ball::new(point, room)) };
        let tangent = Tangent { post, direction: (point - post) * room.recip() };
        let mut limits = Lanes::splat(simd, f64::INFINITY);
        for posts in &self.posts {
            limits = limits.min(tangent.limits(simd, posts));
        }
        // The ball may grow until it touches the known ball from inside.
        let known = self.known.widen();
        let offset = post - known.centre;
        let inside = 0.5 * (known.radius.powi(2) - offset.norm_squared())
            / (known.radius + offset.dot(tangent.direction));
        Some(tangent.ball(inside.min(limits.least().into())))
    }
}
