//! The cost of nearness to obstacles, over the whole body, at samples along the way.

use curves::BSpline;
use hyperframes::{Checker, Penalty};
use lanes::{Block, LANES};

use super::sum::{Sum, breaks};
use crate::Robot;
use crate::optimise::{CONTACT_DRAG, CUSHION, SAMPLE_STEP};
use crate::stencil::Stencil;

const MOST_BATCHES: f64 = 2048.0;
/// The depths at an end are forgiven for up to this many batches of samples from it.
const FORGIVEN_BATCHES: f64 = 0.75;

/// Sixteen samples that are evaluated together.
struct Batch {
    phases: [f64; LANES],
    stencils: [Stencil; LANES],
    /// How much of the depths at the start and at the goal each is forgiven.
    forgiven: [Block; 2],
    weight: f64,
    /// Their costs at the last evaluation, in m².
    squares: Block,
}

pub(super) struct Obstacles<'a> {
    robot: &'a Robot,
    penalty: Penalty,
    knots: Vec<f64>,
    /// How far the robot has come at each distinct knot, in batches. Samples are even in that, and not in time,
    /// so that a pause takes none from a quick stroke.
    travel: Vec<f64>,
    /// The even ones, and then those that repairs have added.
    batches: Vec<Batch>,
    /// The phase of each repair, and how many came before it at that place.
    repairs: Vec<(f64, usize)>,
    gradient: Vec<Block>,
    /// The cost of a depth of one cushion all the way.
    pub(super) weight: f64,
}

/// The value in `to` that lies as `at` does in the sorted `from`.
fn interpolate(from: &[f64], to: &[f64], at: f64) -> f64 {
    let next = from.partition_point(|&value| value < at).clamp(1, from.len() - 1);
    let share = ((at - from[next - 1]) / (from[next] - from[next - 1])).clamp(0.0, 1.0);
    to[next - 1] + share * (to[next] - to[next - 1])
}

impl<'a> Obstacles<'a> {
    /// It has no samples before [`Self::spread`].
    pub(super) fn new(robot: &'a Robot, checker: &mut Checker, ends: [&[f64]; 2]) -> Self {
        let mut penalty = Penalty::new(CUSHION * robot.model.cover_excess());
        penalty.forgive(checker, ends);
        let gradient = vec![Block::default(); robot.dof()];
        let (knots, travel, batches, repairs) = Default::default();
        Self { robot, penalty, knots, travel, batches, repairs, gradient, weight: 0.0 }
    }

    /// Lays the samples along a shape, which runs over phases from 0 to 1.
    pub(super) fn spread(&mut self, shape: &BSpline) {
        let (phases, levers) = (breaks(shape.knots()), &self.robot.levers);
        let stride = SAMPLE_STEP * self.robot.model.cover_excess() * LANES as f64;
        let (mut last, mut next) = (shape.evaluate(0.0, 0), vec![0.0; levers.len()]);
        self.travel = vec![0.0];
        for (piece, pair) in phases.windows(2).enumerate() {
            shape.evaluate_into(pair[1], 0, &mut next);
            let squares = last.iter().zip(&next).zip(levers).map(|((a, b), lever)| ((a - b) * lever).powi(2));
            // Time counts for a little too: where the shape stands still now, a detour may come to move.
            self.travel
                .push(self.travel[piece] + squares.sum::<f64>().sqrt() / stride + 0.5 * (pair[1] - pair[0]));
            std::mem::swap(&mut last, &mut next);
        }
        let total = self.travel[phases.len() - 1];
        let count = total.ceil().clamp(2.0, MOST_BATCHES);
        self.travel.iter_mut().for_each(|travel| *travel *= count / total);
        self.knots = shape.knots().to_vec();
        let even = (0..count as usize).map(|batch| self.batch(batch as f64, 1.0, 1.0 / count));
        let repairs = self.repairs.iter().map(|&(phase, earlier)| {
            let (middle, width) = (interpolate(phases, &self.travel, phase), 4.0 / LANES as f64);
            self.batch(middle - width / 2.0, width, 3.0_f64.powi(earlier as i32) / count)
        });
        self.batches = even.chain(repairs).collect();
    }

    fn batch(&self, from: f64, width: f64, weight: f64) -> Batch {
        let total = self.travel[self.travel.len() - 1];
        let along = |lane: usize| from + width * (lane as f64 + 0.5) / LANES as f64;
        let phases = std::array::from_fn(|lane| interpolate(&self.travel, breaks(&self.knots), along(lane)));
        let forgiven = |from_end: f64| (1.0 - (from_end / FORGIVEN_BATCHES).powi(2)).max(0.0) as f32;
        Batch {
            stencils: phases.map(|phase| Stencil::new(&self.knots, phase, 0)),
            forgiven: [
                Block::from_fn(|lane| forgiven(along(lane))),
                Block::from_fn(|lane| forgiven(total - along(lane))),
            ],
            weight: weight / LANES as f64,
            squares: Block::default(),
            phases,
        }
    }

    /// From the next [`Self::spread`] on, samples more densely around a phase where the proof failed.
    /// Returns how often it has failed before within `reach` of there.
    pub(super) fn watch(&mut self, phase: f64, reach: f64) -> usize {
        let earlier = self.repairs.iter().filter(|(other, _)| (other - phase).abs() <= reach).count();
        self.repairs.push((phase, earlier));
        earlier
    }

    /// The phase of each sample that had a cost at the last evaluation, with its depth in cushions.
    pub(super) fn depths(&self) -> impl Iterator<Item = (f64, f64)> {
        let samples = self.batches.iter().flat_map(|batch| batch.phases.into_iter().zip(batch.squares.0));
        let cushion = CUSHION * self.robot.model.cover_excess();
        samples
            .filter(|sample| sample.1 > 0.0)
            .map(move |(phase, square)| (phase, f64::from(square).sqrt() / cushion))
    }

    #[inline(always)]
    pub(super) fn add_to(&mut self, sum: &mut Sum, checker: &mut Checker, points: &[f64]) {
        let (dof, cushion) = (sum.dof, CUSHION * self.robot.model.cover_excess());
        for batch in &mut self.batches {
            for (joint, block) in checker.joints_mut().iter_mut().enumerate() {
                *block = Block::from_fn(|lane| batch.stencils[lane].read(points, dof, joint) as f32);
            }
            batch.squares =
                self.penalty.evaluate(checker, (1 << LANES) - 1, &batch.forgiven, &mut self.gradient);
            let weight = self.weight * batch.weight / (cushion * cushion);
            for (lane, stencil) in
                batch.stencils.iter().enumerate().filter(|(lane, _)| batch.squares[*lane] > 0.0)
            {
                let depth = f64::from(batch.squares[lane]).sqrt();
                for (slopes, share) in sum.slopes.chunks_exact_mut(dof).zip(stencil.weights) {
                    let factor = share / (2.0 * depth);
                    slopes
                        .iter_mut()
                        .zip(&self.gradient)
                        .for_each(|(out, slope)| *out = factor * f64::from(slope[lane]));
                }
                sum.coupled_square(stencil.first, depth, weight);
                for (joint, lever) in self.robot.levers.iter().enumerate() {
                    sum.square(stencil, joint, 0.0, CONTACT_DRAG * weight * lever * lever);
                }
            }
        }
    }
}
