//! The costs that are measured at samples of the path: nearness to obstacles, and the tool's limits.

use hyperframes::{Checker, Penalty};
use kin::Tree;
use lanes::{Block, LANES, Simd, Vec3};

use super::metric::Variables;
use super::residuals::Residuals;
use crate::stencil::Stencil;
use crate::tool::{ToolLanes, ToolLimits};

/// The depths at an end are forgiven for up to this share of the duration from it.
const FORGIVEN_SHARE: f64 = 0.25;
/// Pushes from opposite sides cancel in a contact's gradient, but still resist motion by this share of its weight.
pub(crate) const CONTACT_DRAG: f64 = 0.003;
/// The share of a cone at which its cost begins.
const CONE_SHARE: f64 = 0.8;

/// Sixteen evenly spaced samples that are evaluated together.
#[derive(Clone, Debug)]
pub(super) struct Batch {
    pub(super) samples: [Stencil; LANES],
    /// The share of the duration from each to the next.
    spacing: f64,
    /// How much of the depths at the start and at the goal each is forgiven.
    pub(super) forgiven: [Block; 2],
    /// Relative to an ordinary sample.
    weight: f64,
}

/// The cost of one ordinary sample, for a unit of each kind of excess.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Weights {
    /// Per m² of depth.
    pub(super) depth: f64,
    /// Per squared share of the cone, and of the tool's speed limit.
    pub(super) cone: f64,
    pub(super) speed: f64,
}

#[derive(Clone, Debug)]
pub(super) struct Samples {
    penalty: Penalty,
    pub(super) batches: Vec<Batch>,
    gradient: Vec<Block>,
    tool: Option<(ToolLimits, ToolLanes)>,
    pub(super) weights: Weights,
}

impl Samples {
    pub(super) fn new(tree: &Tree, penalty: Penalty, tool: Option<ToolLimits>) -> Self {
        let (gradient, tool) =
            (vec![Block::default(); tree.dof()], tool.map(|tool| (tool, ToolLanes::new(tree))));
        Self { penalty, batches: Vec::new(), gradient, tool, weights: Weights::default() }
    }

    /// Adds sixteen samples, from one share of the duration to another.
    pub(super) fn add(&mut self, knots: &[f64], from: f64, to: f64, weight: f64) {
        let spacing = (to - from) / (LANES - 1) as f64;
        let at = |lane: usize| from + spacing * lane as f64;
        let forgiven = |from_end: f64| (1.0 - (from_end / FORGIVEN_SHARE).powi(2)).max(0.0) as f32;
        self.batches.push(Batch {
            samples: std::array::from_fn(|lane| Stencil::new(knots, at(lane), 0)),
            spacing,
            forgiven: [
                Block::from_fn(|lane| forgiven(at(lane))),
                Block::from_fn(|lane| forgiven(1.0 - at(lane))),
            ],
            weight,
        });
    }

    /// Every sample, in the order in which residuals are found.
    pub(super) fn all(&self) -> impl Iterator<Item = &Stencil> {
        self.batches.iter().flat_map(|batch| &batch.samples)
    }

    /// Adds the residuals at `x`. A speed costs nothing below the share `allowed` of its limit.
    #[inline(always)]
    pub(super) fn evaluate<S: Simd>(
        &mut self,
        simd: S,
        tree: &Tree,
        checker: &mut Checker,
        x: &Variables,
        allowed: f64,
        residuals: &mut Residuals,
    ) {
        for batch in &self.batches {
            for (lane, sample) in batch.samples.iter().enumerate() {
                sample.read_groups(simd, x, checker.joints_mut(), |block, value| block[lane] = value as f32);
            }
            let squares =
                self.penalty.evaluate(checker, (1 << LANES) - 1, &batch.forgiven, &mut self.gradient);
            let weight = self.weights.depth * batch.weight;
            for (lane, &square) in squares.iter().enumerate().filter(|(_, square)| **square > 0.0) {
                let value = (weight * f64::from(square)).sqrt();
                let by_square = weight / (2.0 * value);
                residuals.push(value, 0.0, CONTACT_DRAG * weight);
                residuals
                    .depends(batch.samples[lane], |joint| by_square * f64::from(self.gradient[joint][lane]));
            }
            if let Some((tool, lanes)) = &mut self.tool {
                lanes.place(tree, tool, checker.joints_mut());
                batch.keep_cone(tool, lanes, self.weights.cone, residuals);
                batch.keep_speed(tool, lanes, self.weights.speed, (x.log_time, allowed), residuals);
            }
        }
    }
}

impl Batch {
    fn keep_cone(&self, tool: &ToolLimits, lanes: &ToolLanes, weight: f64, residuals: &mut Residuals) {
        let Some(cone) = &tool.cone else { return };
        let scale = (weight * self.weight).sqrt() / cone.chord;
        for (lane, &chord) in lanes.chords.iter().enumerate() {
            let excess = f64::from(chord) - CONE_SHARE * cone.chord;
            if excess > 0.0 {
                residuals.push(scale * excess, 0.0, 0.0);
                residuals
                    .depends(self.samples[lane], |joint| scale * f64::from(lanes.chord_slopes[joint][lane]));
            }
        }
    }

    /// The speed is that along the chord between neighbouring samples.
    fn keep_speed(
        &self,
        tool: &ToolLimits,
        lanes: &ToolLanes,
        weight: f64,
        (log_time, allowed): (f64, f64),
        residuals: &mut Residuals,
    ) {
        let Some(limit) = tool.speed else { return };
        let (scale, longest) = (weight.sqrt(), limit * self.spacing * log_time.exp());
        let widen = |vectors: &Vec3<Block>, lane: usize| vectors.lane(lane).map(|&part| f64::from(part));
        for lane in 0..LANES - 1 {
            let chord = widen(&lanes.origins, lane + 1) - widen(&lanes.origins, lane);
            let share = chord.norm() / longest;
            if share > allowed {
                residuals.push(scale * (share - allowed), -scale * share, 0.0);
                for (end, sign) in [(lane, -1.0), (lane + 1, 1.0)] {
                    let along = chord * (sign * scale / (chord.norm() * longest));
                    residuals.depends(self.samples[end], |joint| {
                        along.dot(widen(&lanes.columns[joint].linear, end))
                    });
                }
            }
        }
    }
}
