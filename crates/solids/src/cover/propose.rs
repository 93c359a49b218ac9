//! Choosing the next ball: one over a given point, that holds as much uncovered weight as can be found.

use lanes::{Block, LANES, Lanes, Ordered, Real, Simd, dispatch, set_lanes};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg32;

use super::balls::{Ball, BallTree, Balls, store};
use super::fence::{Fence, Stretch};
use crate::Point;

/// Random moves from the best candidate.
const TRIES: usize = 10;
/// The greatest move along an axis, in tolerances.
const JITTER: f64 = 0.7;
/// How far beyond the candidate a moved ball may reach.
const REACH: f32 = 2.0;
/// The gain of a unit of radius, so that a tie goes to the larger ball.
const RADIUS_GAIN: f32 = 1e-3;
/// A point this far inside a ball counts for a share more, since its neighbours are then held too.
const DEPTH: f32 = 0.2;
const DEPTH_GAIN: f32 = 0.5;

/// Makes balls that stay within a fence.
pub(super) struct Proposer<'a> {
    candidates: &'a BallTree,
    random: Pcg32,
    stretch: Stretch<'a>,
    /// The uncovered points, and their weights.
    points: Vec<Balls>,
    weights: Vec<Block>,
}

impl<'a> Proposer<'a> {
    pub fn new(fence: &'a Fence, candidates: &'a BallTree) -> Self {
        let random = Pcg32::seed_from_u64(0);
        Self { candidates, random, stretch: Stretch::new(fence), points: Vec::new(), weights: Vec::new() }
    }

    /// A ball over a random one of some points with weights.
    pub fn propose(&mut self, uncovered: &[(Ball, f32)]) -> Ball {
        let (target, _) = uncovered[self.random.random_range(0..uncovered.len())];
        dispatch!(simd => {
            let candidate = self.best_candidate(simd, target, uncovered);
            self.points.clear();
            self.weights.clear();
            self.weights.resize(uncovered.len().div_ceil(LANES), Block::default());
            for (index, &(point, weight)) in uncovered.iter().enumerate() {
                store(&mut self.points, index, point);
                self.weights[index / LANES][index % LANES] = weight;
            }
            self.climb(simd, target, candidate)
        })
    }

    #[inline(always)]
    fn best_candidate<S: Simd>(&self, simd: S, mut target: Ball, uncovered: &[(Ball, f32)]) -> Ball {
        // Around any point of the body there is room for one tolerance.
        let (mut best, mut most) = (Ball { radius: 1.0, ..target }, 0.0);
        let zero = Lanes::splat(simd, 0.0);
        self.candidates.visit(
            simd,
            &mut target,
            #[inline(always)]
            |target: &mut Ball, _, candidates: &Balls| {
                let holds = candidates.overlap(simd, *target);
                if Lanes::bits(holds) == 0 {
                    return;
                }
                let mut gains = Lanes::load(simd, &candidates.radii) * Lanes::broadcast(simd, RADIUS_GAIN);
                for &(point, weight) in uncovered {
                    gains +=
                        Lanes::select(candidates.overlap(simd, point), Lanes::broadcast(simd, weight), zero);
                }
                let gains = Lanes::select(holds, gains, zero);
                for lane in set_lanes(Lanes::bits(Lanes::broadcast(simd, most).less(gains))) {
                    if gains.store()[lane] > most {
                        (best, most) = (candidates.get(lane), gains.store()[lane]);
                    }
                }
            },
        );
        best
    }

    /// Improves a ball by random moves along the medial axis.
    #[inline(always)]
    fn climb<S: Simd>(&mut self, simd: S, target: Ball, mut best: Ball) -> Ball {
        let mut most = self.gain(simd, best);
        self.stretch.focus(simd, best, REACH);
        for _ in 0..TRIES {
            let centre = random_vector(&mut self.random).mul_add(JITTER, best.widen().centre);
            let Some(ball) = self.stretch.ball_around(simd, centre) else { continue };
            let gain = self.gain(simd, ball);
            let distance = (ball.widen().centre - target.widen().centre).norm();
            if gain > most && distance < 0.9999 * f64::from(ball.radius) {
                (best, most) = (ball, gain);
            }
        }
        best
    }

    #[inline(always)]
    fn gain<S: Simd>(&self, simd: S, ball: Ball) -> f32 {
        let zero = Lanes::splat(simd, 0.0);
        let (mut held, mut deep) = (zero, zero);
        let core = Ball { radius: ball.radius - DEPTH, ..ball };
        for (points, weights) in self.points.iter().zip(&self.weights) {
            held += Lanes::select(points.overlap(simd, ball), Lanes::load(simd, weights), zero);
            deep += Lanes::select(points.overlap(simd, core), Lanes::load(simd, weights), zero);
        }
        deep.mul_add(Lanes::broadcast(simd, DEPTH_GAIN), held).sum() + RADIUS_GAIN * ball.radius
    }
}

/// A vector whose components are uniform between -1 and 1.
#[inline(always)]
pub(super) fn random_vector(random: &mut Pcg32) -> Point {
    Point::from_array(random.random()).mul_add(2.0, Point::repeat(-1.0))
}
