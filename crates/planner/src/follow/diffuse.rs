//! Model-based diffusion on a shape's control points, with noise that stays near the path.

use curves::Band;
use diffusion_opt::{Diffusion, DiffusionSettings};
use lanes::{Block, LANES, Lanes, Ordered, Pose, Real, Vec3, dispatch};
use problem::{Bounds, Objective};
use rayon::prelude::*;

use super::Job;
use super::shape::{Shape, Stencil};
use crate::stencil::SPAN;

/// Sampling finds nothing among more variables than this.
const MOST_VARIABLES: usize = 600;
/// The noise's standard deviation, before its schedule: for joints, rates' shares of their limits, and offsets.
const JOINT_NOISE: f64 = 0.1;
const RATE_NOISE: f64 = 0.3;
const OFFSET_NOISE: f64 = 0.3;

/// The logarithm of the least duration, under the constraint that every node is on its tracks.
struct Landscape<'a> {
    job: &'a Job<'a>,
    shape: Shape,
    hulls: [Vec<Stencil>; 3],
    /// Each node's stencil, and where each track should be there.
    nodes: Vec<(Stencil, Vec<Vec3<f32>>)>,
    ranges: [Vec<f64>; 2],
    /// The factor of the noise's inverse covariance.
    metric: Band,
}

impl Landscape<'_> {
    /// Up to sixteen samples, one in each lane.
    fn score(&self, samples: &[f64], costs: &mut [f64], violations: &mut [f64]) {
        let (robot, course, dof) = (self.job.robot, &*self.job.course, self.shape.dof);
        let mut points = vec![Block::default(); self.shape.points.len()];
        for (lane, sample) in samples.chunks_exact(points.len()).enumerate() {
            points.iter_mut().zip(sample).for_each(|(block, &value)| block[lane] = value as f32);
        }
        let (mut q, mut poses) =
            (vec![Block::default(); dof], vec![Pose::default(); robot.tree().bodies().len()]);
        let (mut shares, mut worst) = ([Block::default(); 3], Block::default());
        dispatch!(simd => {
            for ((hull, (_, limits)), share) in self.hulls.iter().zip(robot.limits.rates()).zip(&mut shares) {
                for (joint, limit) in limits.iter().enumerate().filter(|(_, limit)| limit.is_finite()) {
                    for stencil in hull {
                        let rate: Lanes<_> = apply(simd, stencil, &points[joint..], dof);
                        *share = (rate.abs() * Lanes::splat(simd, 1.0 / limit)).max(Lanes::load(simd, share)).store();
                    }
                }
            }
            for (stencil, wanted) in &self.nodes {
                for (joint, value) in q.iter_mut().enumerate() {
                    *value = apply::<Lanes<_>>(simd, stencil, &points[joint..], dof).store();
                }
                robot.tree().forward::<Lanes<_>>(simd, &q, &mut poses);
                for (track, wanted) in course.tracks.iter().zip(wanted) {
                    let offset = course.offset(track, &poses, Vec3::broadcast(simd, wanted));
                    worst = offset.norm_squared().max(Lanes::load(simd, &worst)).store();
                }
            }
        });
        for (lane, (cost, violation)) in costs.iter_mut().zip(violations).enumerate() {
            let logarithms =
                shares.iter().zip(1..).map(|(share, order)| f64::from(share[lane]).ln() / f64::from(order));
            (*cost, *violation) = (logarithms.fold(f64::MIN, f64::max), f64::from(worst[lane]).sqrt() - 1.0);
        }
    }
}

#[inline(always)]
fn apply<R: Real>(token: R::Token, stencil: &Stencil, points: &[R::Stored], dof: usize) -> R {
    let mut sum = R::splat(token, 0.0);
    for (&weight, row) in stencil.weights().iter().zip(stencil.first..) {
        sum = R::load(token, &points[row * dof]).mul_add(R::splat(token, weight), sum);
    }
    sum
}

impl Objective for Landscape<'_> {
    fn dimension(&self) -> usize {
        self.shape.points.len()
    }

    /// The cost has kinks, and diffusion reads no gradient.
    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64]) -> f64 {
        let mut cost = [0.0];
        self.score(x, &mut cost, &mut [0.0]);
        gradient.fill(f64::NAN);
        cost[0]
    }

    fn bounds(&self) -> Option<Bounds<'_>> {
        Some(Bounds { lower: &self.ranges[0], upper: &self.ranges[1] })
    }

    fn costs_and_violations(&mut self, points: &[f64], costs: &mut [f64], violations: &mut [f64]) {
        let scores = costs.par_chunks_mut(LANES).zip(violations.par_chunks_mut(LANES));
        // A thread is worth waking only for several blocks.
        let batches = points.par_chunks(LANES * self.dimension()).zip(scores).with_min_len(4);
        batches.for_each(|(samples, (costs, violations))| self.score(samples, costs, violations));
    }

    fn centre_noise(&mut self, mean: &[f64]) {
        self.shape.points.copy_from_slice(mean);
        self.shape.seconds = self.shape.least_seconds(self.job.robot);
        self.job.factor_metric(&self.shape, &mut self.metric);
    }

    fn shape_noise(&mut self, noise: &mut [f64]) {
        self.metric.backward(noise);
    }
}

impl Job<'_> {
    /// Factors the inverse covariance of steps that keep near the path and within the limits.
    pub(super) fn factor_metric(&self, shape: &Shape, metric: &mut Band) {
        metric.reset(JOINT_NOISE.powi(-2));
        self.linearise(shape).add_metric(RATE_NOISE.powi(-2), OFFSET_NOISE.powi(-2), metric);
        metric.factor();
    }

    /// The quickest sample that keeps to the path at its nodes. The shape has no ramps.
    pub(super) fn diffuse(&self, shape: &mut Shape) {
        let size = shape.points.len();
        if size > MOST_VARIABLES || self.request.skips_diffusion || self.deadline.has_passed() {
            return;
        }
        let _span = tracing::info_span!("diffuse").entered();
        let wanted = |progress| {
            self.course.tracks.iter().map(|track| self.course.wanted(track, progress).narrow()).collect()
        };
        let mut landscape = Landscape {
            job: self,
            hulls: shape.hulls(),
            nodes: shape
                .nodes
                .iter()
                .map(|&progress| (shape.stencil(progress, 0), wanted(progress)))
                .collect(),
            ranges: [&self.robot.limits.lower, &self.robot.limits.upper]
                .map(|limits| limits.repeat(shape.rows())),
            metric: Band::zeros(size, SPAN * shape.dof),
            shape: shape.clone(),
        };
        let mut diffusion = Diffusion::new(DiffusionSettings {
            steps: 12,
            beta: [0.3, 0.05],
            samples: [48, 32],
            temperature: [0.3, 0.15],
            multiplier: 0.1,
            multiplier_rate: 0.05,
            least_multiplier: 0.02,
            seed: self.request.seed,
            ..DiffusionSettings::default()
        });
        // On an error the points are as they were, which is a guess too.
        if diffusion.minimize(&mut landscape, &mut shape.points).is_ok() {
            let before = shape.seconds;
            shape.seconds = shape.least_seconds(self.robot);
            self.record(shape, "diffusion", None);
            tracing::debug!(before, after = shape.seconds, "seconds");
        }
    }
}
