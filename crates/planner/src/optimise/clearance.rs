//! The cost of coming near obstacles, at samples along the spline.

use hyperframes::{Checker, Penalty};
use lanes::{Block, LANES, Real, Simd, WIDE_LANES, Wide, WideBlock, set_lanes};
use search::tune;

use super::knots::DEGREE;
use super::metric::{Metric, Variables};
use super::rates::{combine, group_block, spread};
use crate::Robot;

/// The most samples whose contacts couple the joints in the metric. The rest only stiffen each joint.
const MOST_CONTACTS: usize = 20;

#[derive(Clone, Copy, Debug, Default)]
struct Sample {
    first: usize,
    basis: [f64; DEGREE + 1],
}

/// Sixteen samples that are evaluated together.
#[derive(Clone, Debug)]
struct Batch {
    samples: [Sample; LANES],
    /// How much of the depths at the start and at the goal each is forgiven.
    forgiven: [Block; 2],
    /// Relative to an ordinary sample.
    weight: f64,
}

/// A sample with a cost at the last evaluation.
#[derive(Clone, Debug)]
struct Contact {
    sample: Sample,
    cost: f64,
    weight: f64,
    /// Where its gradient begins in `slopes`.
    slopes: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Clearance {
    penalty: Penalty,
    batches: Vec<Batch>,
    rows: usize,
    /// The square of each joint's lever, by group.
    squared_levers: Vec<WideBlock>,
    gradient: Vec<Block>,
    contacts: Vec<Contact>,
    slopes: Vec<WideBlock>,
    /// The cost of a square metre of penalty at one sample.
    pub(super) weight: f64,
}

impl Clearance {
    pub(super) fn new(robot: &Robot, penalty: Penalty, rows: usize) -> Self {
        let squared: Vec<_> = robot.levers.iter().map(|lever| lever * lever).collect();
        Self {
            penalty,
            batches: Vec::new(),
            rows,
            squared_levers: (0..robot.dof().div_ceil(WIDE_LANES))
                .map(|group| group_block(&squared, group))
                .collect(),
            gradient: vec![Block::default(); robot.dof()],
            contacts: Vec::new(),
            slopes: Vec::new(),
            weight: 0.0,
        }
    }

    /// Adds sixteen samples, evenly from one share of the duration to another.
    pub(super) fn add_samples(&mut self, knots: &[f64], from: f64, to: f64, weight: f64) {
        let mut batch = Batch { samples: Default::default(), forgiven: Default::default(), weight };
        for (lane, sample) in batch.samples.iter_mut().enumerate() {
            let at = from + (to - from) * (lane as f64 + 0.5) / LANES as f64;
            sample.first = curves::basis(DEGREE, knots, at, 0, &mut sample.basis);
            for (forgiven, from_end) in batch.forgiven.iter_mut().zip([at, 1.0 - at]) {
                forgiven[lane] = (1.0 - (from_end / tune!("FADE", 0.25)).powi(2)).max(0.0) as f32;
            }
        }
        self.batches.push(batch);
    }

    /// Returns the cost, and adds its gradient.
    #[inline(always)]
    pub(super) fn evaluate<S: Simd>(
        &mut self,
        simd: S,
        checker: &mut Checker,
        x: &Variables,
        gradient: &mut Variables,
    ) -> f64 {
        self.contacts.clear();
        self.slopes.clear();
        let mut total = 0.0;
        for batch in &self.batches {
            for (group, joints) in checker.joints_mut().chunks_mut(WIDE_LANES).enumerate() {
                for (lane, sample) in batch.samples.iter().enumerate() {
                    let values =
                        combine(simd, &x.blocks[group * self.rows + sample.first..], &sample.basis).store();
                    joints
                        .iter_mut()
                        .zip(values.iter())
                        .for_each(|(block, &value)| block[lane] = value as f32);
                }
            }
            let costs = self.penalty.evaluate(checker, (1 << LANES) - 1, &batch.forgiven, &mut self.gradient);
            let weight = self.weight * batch.weight;
            let touched = lanes::Lanes::splat(simd, 0.0);
            for lane in set_lanes(<lanes::Lanes<S> as lanes::Ordered>::bits(lanes::Ordered::less(
                touched,
                lanes::Lanes::load(simd, &costs),
            ))) {
                let (sample, cost) = (batch.samples[lane], weight * f64::from(costs[lane]));
                total += cost;
                self.contacts.push(Contact { sample, cost, weight, slopes: self.slopes.len() });
                for (group, joints) in self.gradient.chunks(WIDE_LANES).enumerate() {
                    let mut slope = WideBlock::default();
                    slope
                        .iter_mut()
                        .zip(joints)
                        .for_each(|(slope, block)| *slope = weight * f64::from(block[lane]));
                    spread(
                        &mut gradient.blocks[group * self.rows + sample.first..],
                        &sample.basis,
                        Wide::load(simd, &slope),
                    );
                    self.slopes.push(slope);
                }
            }
        }
        total
    }

    /// Adds the Gauss-Newton Hessian at the last evaluation, taking each sample's cost as one squared depth.
    #[inline(always)]
    pub(super) fn stiffen<S: Simd>(&mut self, simd: S, metric: &mut Metric) {
        let most = tune!("CONTACTS", MOST_CONTACTS) as usize;
        if self.contacts.len() > most {
            self.contacts.select_nth_unstable_by(most, |a, b| b.cost.total_cmp(&a.cost));
        }
        for (rank, Contact { sample, cost, weight, slopes }) in self.contacts.iter().enumerate() {
            let scale = Wide::broadcast(simd, (0.5 / cost).sqrt());
            let slopes = &self.slopes[*slopes..][..self.squared_levers.len()];
            for (group, (slope, squared_levers)) in slopes.iter().zip(&self.squared_levers).enumerate() {
                // Pushes from opposite sides cancel in the gradient, but still resist motion.
                let mut stiffness =
                    Wide::load(simd, squared_levers) * Wide::broadcast(simd, tune!("ISO", 0.003) * weight);
                if rank >= most {
                    let normal = Wide::load(simd, slope) * scale;
                    stiffness = normal.mul_add(normal, stiffness);
                }
                metric.add_band(group * self.rows + sample.first, &sample.basis, stiffness);
            }
            if rank < most {
                let contact = metric.add_contact();
                for (group, slope) in slopes.iter().enumerate() {
                    spread(
                        &mut contact.blocks[group * self.rows + sample.first..],
                        &sample.basis,
                        Wide::load(simd, slope) * scale,
                    );
                }
            }
        }
    }
}
